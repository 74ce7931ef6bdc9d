"""Finds the values in JSON, YAML or TOML, with their offsets. A parser would give up on a file with a mistake."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\n]|'')*+\'"""
# YAML lets a quoted text go on over indented lines. In JSON that is a missing quote, which the next value would close.
_FOLDED = (
    r"""(?:"(?:[^"\\\r\n]|\\\r?(?s:.)|[\r\n]++[ \t])*+"|'(?:[^'\r\n]|''|[\r\n]++[ \t])*+')"""
    r"(?=[ \t\r]*+(?:[,\]}\n]|\Z))"
)
_COMMON = (
    r"(?P<comment>(?:#|//)[^\n]*+|/\*(?s:.*?)(?:\*/|\Z))|(?P<open>[\[{])|(?P<close>[\]}])"
    r"""|(?P<long>"{3}(?s:.*?)(?:"{3}|\Z)|'{3}(?s:.*?)(?:'{3}|\Z))"""
    rf"|(?P<key>(?:{_QUOTED})(?=\s*+[:=])|[\w.$-]++(?=[ \t]*+(?::(?!\S)|:[\[{{\"']|%s)))\s*+[:=]"
    rf"|(?P<quoted>{_QUOTED}|{_FOLDED})"
)
_IN_BRACKETS = r"|(?P<bare>[^\s,\"'](?:\$\{[^}\n]{0,200}\}|[^\n,\[\]{}\"])*+)"
_IN_BLOCK = r"|(?:-|[&!]\S++)(?!\S)|(?P<block>[|>][\d+-]{0,2})[ \t\r]*$|(?P<bare>\S[^\n]*+)"
# The key says whether the text is TOML, and whether a bracket is open.
_TOKENS = {
    (False, False): re.compile(_COMMON % "(?!)" + _IN_BLOCK, re.M),
    (False, True): re.compile(_COMMON % "(?!)" + _IN_BRACKETS),
    (True, False): re.compile(r"^[ \t]*+\[\[?(?P<table>[^\[\]\n]*+)\]\]?|" + _COMMON % "=" + _IN_BLOCK, re.M),
    (True, True): re.compile(_COMMON % "=" + _IN_BRACKETS),
}
_WRAPPED_LINE = re.compile(r"\n(?P<indent> ++)(?!-\s|#|[^\n]*:(?!\S))\S[^\n]*+")
_WRAP = re.compile(r"(?<=\S)[ \r]*+\n[ \t]*+(?=\S)")
_ESCAPED_WRAP = re.compile(r"\\\r?\n[ \t]*+")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")
_LETTERS = {"n": "\n", "t": "\t", "r": "\r"}
_KEYS_KEPT = 3


class Scalar(NamedTuple):
    text: str
    start: int
    end: int
    keys: tuple[str, ...]  # These are the innermost keys above the value, in lower case.
    style: str  # `quoted`, `long` for triple quotes, `bare`, `block` or `comment`


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else _LETTERS.get(found[2], found[2]), text)


def scalars_in(text: str, is_toml: bool) -> Iterator[Scalar]:
    keys: list[tuple[int, str]] = []  # Each key above the current position has its column and its name.
    brackets: list[int] = []  # Each open bracket has the number of keys above it.
    position, line_start = 0, 0
    while token := _TOKENS[is_toml, bool(brackets)].search(text, position):
        line_start = text.rfind("\n", position, token.start()) + 1 or line_start
        kind, position = token.lastgroup, token.end()
        if kind == "open":
            if not keys and token[0] == "[":
                keys.append((-1, ""))
            brackets.append(len(keys))
        elif kind == "close":
            if brackets:
                del keys[brackets.pop() :]
        elif kind == "table":
            keys = [(-1, name) for name in _names(token["table"], is_toml)]
        elif kind == "key":
            column = 0 if is_toml else token.start() - line_start
            _drop_finished_keys(keys, brackets, column)
            keys += [(column, name) for name in _names(token["key"], is_toml)]
        elif kind:
            start, position = _extent(token, keys, may_wrap=not brackets and not is_toml)
            typed = text[start:position].rstrip()
            names = tuple(name for _, name in keys[-_KEYS_KEPT:])
            yield Scalar(_value(token, typed), start, start + len(typed), names, kind)


def _drop_finished_keys(keys: list[tuple[int, str]], brackets: list[int], column: int) -> None:
    """A new key ends the earlier keys in its bracket or, outside brackets, those that are indented at least as far."""
    if brackets:
        del keys[brackets[-1] :]
        return
    while keys and keys[-1][0] >= column:
        keys.pop()


def _extent(token: re.Match[str], keys: list[tuple[int, str]], may_wrap: bool) -> tuple[int, int]:
    """Returns the start and end of the value that a token begins, which in YAML may go on over several lines."""
    column = keys[-1][0] if keys else 0
    if token.lastgroup == "block":
        return token.end(), _end_of_block(token.string, token.end(), column)
    if token.lastgroup == "bare" and keys and may_wrap:
        return token.start(), _end_of_plain(token.string, token.end(), column)
    return token.span()


def _value(token: re.Match[str], typed: str) -> str:
    kind = token.lastgroup
    if kind == "quoted" and typed[0] == '"':
        return unescaped(_unwrapped(_ESCAPED_WRAP.sub("", typed[1:-1])))
    value = typed.strip("\"'") if kind in ("quoted", "long") else typed
    is_folded = kind in ("bare", "quoted") or (kind == "block" and token[0][0] == ">")
    return _unwrapped(value) if is_folded else value


def _unwrapped(text: str) -> str:
    """YAML reads a line break in a wrapped value as a space, unless a blank line is beside it."""
    return _WRAP.sub(" ", text)


def _names(key: str, is_toml: bool) -> list[str]:
    return [unescaped(name.strip(" \"'")).lower() for name in (key.split(".") if is_toml else [key])]


def _end_of_plain(text: str, end: int, column: int) -> int:
    """YAML writers wrap a long unquoted value onto lines that are indented further than its key."""
    while (line := _WRAPPED_LINE.match(text, end)) and len(line["indent"]) > column:
        end = line.end()
    return end


def _end_of_block(text: str, start: int, column: int) -> int:
    """A YAML block of text ends at the first line that is indented no further than its key."""
    following = re.compile(rf"\n[ \t]{{0,{min(max(column, 0), 200)}}}\S").search(text, start)
    return following.start() if following else len(text)
