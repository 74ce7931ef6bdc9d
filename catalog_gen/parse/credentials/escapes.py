"""Finds the tokens that are written with YAML's or JSON's escapes, which a parser would put together again."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from catalog_gen.parse.credentials.tokens import tokens_in

# This matches the escapes of visible ASCII characters, and an escaped line break inside a word.
_ESCAPE = re.compile(r"\\(?:(?:x|u00|U000000)(?P<code>[2-7][0-9a-fA-F])|(?P<slash>/)|(?<=\S\\)\r?\n[ \t]*+)")


def escaped_tokens_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Yields the start, the end and the rule of each token that the text has once its escapes are decoded."""
    parts, position = list[str](), 0
    # After each escape, the decoded text is shorter than the typed one by more. These lists say where, and by how much.
    offsets, shifts = [0], [0]
    for escape in _ESCAPE.finditer(text):
        character = chr(int(escape["code"], 16)) if escape["code"] else escape["slash"] or ""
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
