"""Finds the tokens that are written with the escapes of YAML, JSON, Markdown or HTML, which a parser would undo."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator

from catalog_gen.parse.credentials.tokens import tokens_in

_ESCAPE = re.compile(
    r"""
    \\(?:x|u00|U000000)(?P<code>[2-7][0-9a-fA-F])  # a visible ASCII character
    | \\(?P<punctuation>[/_.+=-])
    | \\(?<=\S\\)\r?\n[ \t]*+  # a line break inside a word
    | &(?P<entity>\#\w{2,8}|lowbar|UnderBar|period|sol|plus|equals);
    """,
    re.VERBOSE,
)


def escaped_tokens_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Yields the start, the end and the rule of each token that the text has once its escapes are decoded."""
    parts, position = list[str](), 0
    # After each escape, the decoded text is shorter than the typed one by more. These lists say where, and by how much.
    offsets, shifts = [0], [0]
    for escape in _ESCAPE.finditer(text):
        character = _unescaped(escape)
        parts += text[position : escape.start()], character
        position = escape.end()
        shifts.append(shifts[-1] + len(escape[0]) - len(character))
        offsets.append(position - shifts[-1])
    if not parts:
        return

    def typed_at(offset: int) -> int:
        return offset + shifts[bisect_right(offsets, offset) - 1]

    for start, end, rule in tokens_in("".join([*parts, text[position:]])):
        yield typed_at(start), typed_at(end), rule


def _unescaped(escape: re.Match[str]) -> str:
    if escape["code"]:
        return chr(int(escape["code"], 16))
    if escape["entity"]:
        return html.unescape(escape[0])
    return escape["punctuation"] or ""
