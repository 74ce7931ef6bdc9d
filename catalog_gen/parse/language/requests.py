"""Reads the example requests that an author keeps in a skill's `evals/`."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog_gen.model.index import RequestEntry
from catalog_gen.model.skills import Bundle, BundledFile
from catalog_gen.parse.decode import decode
from catalog_gen.text import printable, shorten

MOST_REQUESTS, _LONGEST_REQUEST = 100, 1000
_TEXT_KEYS = ("prompt", "query", "user_prompt", "request", "input", "question", "task")
_ABOUT_TRIGGERING = re.compile(r"trigger|activat|(?:should|expect).{0,12}(?:invo[kc]|fire|load)|^(?:posi|nega)tive")
_NEGATION = re.compile(r"(?:^|_)(?:no[tn]?|never|anti|shouldnt|negatives?)(?:_|$)")


class Examples(NamedTuple):
    requests: tuple[RequestEntry, ...]
    left_out: int  # This many requests are over the limit.
    unread: tuple[str, ...]  # Each file that could not be read has a sentence here.


def is_evals_file(file: BundledFile) -> bool:
    return file.folder == "evals" and file.name.endswith(".json")


def examples_in(bundle: Bundle) -> Examples:
    """Files that test triggering come first, so the limit spares them and they settle a contradiction."""
    found: dict[str, bool] = {}
    unread = []
    for file in sorted(filter(is_evals_file, bundle.files), key=lambda file: file.name == "evals.json"):
        try:
            content = json.loads(decode(file.shown)[0])
        except (ValueError, RecursionError) as error:
            where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            why = f"is not valid JSON{where}. Correct it" if file.is_text else "is too large, or not text. Split it"
            unread.append(f"`{file.path}` {why}, so that its requests are read.")
            continue
        own = list(_requests(content, is_main=file.name == "evals.json"))
        if not own and file.name == "evals.json":
            example = '{"evals": [{"prompt": "…"}]}'
            unread.append(f"`{file.path}` lists no request in a supported format. Write it as `{example}`.")
        for text, should_trigger in own:
            found.setdefault(shorten(printable(text.strip()), _LONGEST_REQUEST), should_trigger)
    requests = [RequestEntry(text=text, should_trigger=should) for text, should in found.items() if text]
    return Examples(tuple(requests[:MOST_REQUESTS]), len(requests[MOST_REQUESTS:]), tuple(unread))


def _items(content: object, depth: int = 3) -> Iterator[tuple[str, object]]:
    """Yields the items of every list, each with its list's key. Lists inside a request are test data, and skipped."""
    groups = content.items() if isinstance(content, dict) else [("", content)]
    for key, group in groups if depth else ():
        if isinstance(group, dict):
            yield from _items(group, depth - 1)
        for item in group if isinstance(group, list) else ():
            yield key, item
            if isinstance(item, dict) and not _text(item, _TEXT_KEYS):
                yield from _items(item, depth - 1)


def _text(item: dict[str, object], keys: tuple[str, ...]) -> str:
    return next((text for key in keys if isinstance(text := item.get(key), str)), "")


def _requests(content: object, is_main: bool) -> Iterator[tuple[str, bool]]:
    """Outside `evals.json`, JSON may be a test's data, so an item needs a `prompt` or must say whether it triggers."""
    for key, item in _items(content):
        by_list = _says_to_trigger(key)
        if isinstance(item, str) and by_list is not None:
            yield item, by_list
        elif isinstance(item, dict):
            flags = ((_says_to_trigger(name), value) for name, value in item.items() if isinstance(value, bool))
            should = next((value == meaning for meaning, value in flags if meaning is not None), by_list)
            if text := _text(item, _TEXT_KEYS if is_main or should is not None else ("prompt",)):
                yield text, should is not False


def _says_to_trigger(key: str) -> bool | None:
    """Returns True for a key such as `should_trigger`, False for its opposite, and None for any other key."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-\s]", "_", key).lower()
    if not _ABOUT_TRIGGERING.search(words):
        return None
    return not _NEGATION.search(words)
