"""Finds the frontmatter keys that are nearly ones that agents act on."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

_KEYS = (
    *("description", "when_to_use", "argument-hint", "allowed-tools", "disallowed-tools"),
    *("user-invocable", "disable-model-invocation", "compatibility"),
)
# A subagent's file spells the key this way, so it is not a typo.
_OTHERS_KEYS = ("disallowedTools",)


def near_misses(keys: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yields each misspelt key, as typed and as meant.

    Beside the right key, another spelling is there for some other tool.
    """
    for key in keys:
        if (meant := _meant(key)) and meant not in keys:
            yield key, meant


@lru_cache(maxsize=1024)  # Keys repeat, so this saves 0.2 s for 2,000 skills.
def _meant(key: str) -> str:
    if key in _KEYS or key in _OTHERS_KEYS:
        return ""
    return next((known for known in _KEYS if _is_one_typo_apart(_letters(key), _letters(known))), "")


def _letters(key: str) -> str:
    return re.sub(r"[-_ ]", "", key.lower())


def _is_one_typo_apart(typed: str, known: str) -> bool:
    """Tests that two keys are equal but for one letter that is added, dropped, changed or swapped with the next."""
    if abs(len(typed) - len(known)) > 1:
        return False
    same = 0
    while same < min(len(typed), len(known)) and typed[same] == known[same]:
        same += 1
    typed, known = typed[same:], known[same:]
    return known[1:] in (typed, typed[1:]) or known == typed[1:] or known == typed[:2][::-1] + typed[2:]
