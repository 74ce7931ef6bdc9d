"""Decides whether a request is an exact use of a declared trigger."""

import re
from collections.abc import Collection

from catalog_gen.parse.language.words import fold, is_meaningful, words
from catalog_gen.query.search.tuning import TUNING as T

_SPACES = re.compile(r"[ \t\n\r\f\v]+")
_JOINS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789_-+#")
_COMMAND_MARKS = ("/", "@", "$")


def spelling(text: str) -> str:
    return _SPACES.sub(" ", fold(text)).strip(" ")


def filed_under(trigger: str) -> str:
    """Returns a word that every request with this trigger has, or "" if there is none."""
    return next((word for word in words(trigger) if word.isascii() and is_meaningful(word)), "")


def exactness(trigger: str, request: str, request_words: Collection[str]) -> int:
    """Returns 2 if the request is the trigger, 1 if it is mainly about it, and otherwise 0.

    Both texts come from `spelling`. A keyword that merely occurs in a long request is not exact: "docs" would otherwise
    win every paragraph.
    """
    if not trigger or not _contains(request, trigger):
        return 0
    if words(trigger) == words(request):
        return 2
    if trigger.startswith(_COMMAND_MARKS):
        return 1
    own = set(filter(is_meaningful, words(trigger)))
    if not own or not own.issubset(request_words):
        return 0
    # A lone keyword such as "module" must not beat the skill that has every word of the request.
    reach = 1 if len(own) == 1 and trigger.isascii() else T.trigger_reach
    return int(trigger.count(" ") >= 2 or reach * len(own) >= len(request_words))


def _contains(request: str, trigger: str) -> bool:
    """Whether the trigger occurs other than inside a longer word, command or path."""
    start = request.find(trigger)
    while start >= 0:
        end = start + len(trigger)
        joined_before = trigger[0].isascii() and request[start - 1 : start] in _JOINS
        joined_after = trigger[-1] in _JOINS and request[end : end + 1] in _JOINS
        if not joined_before and not joined_after:
            return True
        start = request.find(trigger, start + 1)
    return False
