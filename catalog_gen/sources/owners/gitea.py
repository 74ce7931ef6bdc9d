"""Reads Gitea's CODEOWNERS, where each line is a regular expression for the whole path, and every match counts."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"(?:\\.|[^\s\\#])+|#.*")
_TOKEN = re.compile(r"(\((?:\?:)?|\[\^?(?:\\.|[^\]\[\\])+\]|\\.|.)([*+?]?)\??")
Tokens = list[tuple[str, str]]  # Each atom has its `*`, `+` or `?`.


class GiteaOwners:
    def __init__(self, lines: Iterable[str]) -> None:
        self._rules: list[tuple[Tokens, bool, list[str]]] = []
        for line in lines:
            words = [re.sub(r"\\(.)", r"\1", word) for word in _WORD.findall(line) if not word.startswith("#")]
            if len(words) > 1 and (tokens := _tokens(words[0].removeprefix("!").removeprefix("/"))):
                self._rules.append((tokens, words[0].startswith("!"), words[1:]))

    def owner(self, path: str) -> str:
        matching = (owners for tokens, negated, owners in self._rules if _matches(tokens, path) != negated)
        return ", ".join(dict.fromkeys(owner for owners in matching for owner in owners))


def _tokens(pattern: str) -> Tokens:
    """Splits a pattern into tokens. There are none if it is invalid, or has a count or a repeated group."""
    tokens: Tokens = _TOKEN.findall(pattern.removeprefix("^").removesuffix("$"))
    depth = 0
    for atom, repeat in tokens:
        depth += atom.startswith("(") - (atom == ")")
        if depth < 0 or atom == "{" or (atom[0] in "(|)" and repeat and atom + repeat != ")?"):
            return []
        if atom[0] not in "(|)":
            try:
                re.compile(atom)
            except re.error:
                return []
    return [] if depth else tokens


def _matches(tokens: Tokens, path: str) -> bool:
    """Follows every position at once: `re` backtracks, so one line could stall a build."""
    reached = group_start = {0}
    group_ends: set[int] = set()
    outer = []
    for atom, repeat in tokens:
        if atom[0] == "(":
            outer.append((group_start, group_ends))
            group_start, group_ends = reached, set()
        elif atom == "|":
            reached, group_ends = group_start, group_ends | reached
        elif atom == ")":
            reached = reached | group_ends | (group_start if repeat else set())
            group_start, group_ends = outer.pop()
        elif reached:
            after: set[int] = set()
            for at in range(min(reached), len(path)):
                if (at in reached or (repeat in ("*", "+") and at in after)) and re.fullmatch(atom, path[at]):
                    after.add(at + 1)
            reached = after | reached if repeat in ("*", "?") else after
    return len(path) in reached | group_ends
