"""Finds math where GitHub does, and rewrites it in the forms that Markdown leaves alone: code spans and fences."""

import re

from pyromark import Markdown, Options

from catalog_gen.parse.markdown.events import Event, Parsed, is_inside, parse

_PARSER = Markdown(options=Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_MATH)
# Only these characters may surround a formula, so `$5-$10` and `$HOME/${DIR}` are not math.
_OPENING = rb"\$(?<![^\s(*|\x80-\xbf]\$)"
_AFTER = rb"(?![^\s.,;:!?)*|'\"\xe2\xe3\xef-])"
_FORMULA = re.compile(_OPENING + rb"(?:[^\s$`][^$`\n]*+(?<!\s)\$|\$[^$`]++\$\$)" + _AFTER)
# A block is found by its lines, since a line of math may look like a list item or a heading's underline.
_BLOCK = re.compile(rb"^( *+)\$\$ *+\r?\n((?: *+[^\s$`][^$`\n]*+\n)++) *+\$\$ *+(?=\r?$)", re.M)


def with_math_as_code(text: str) -> str:
    data = text.encode(errors="replace")
    if b"$" not in data or not _FORMULA.search(data):
        return text
    parsed = parse(text)
    literal = _literal(parsed)
    edits = [
        (parsed.typed_at(found.start()), parsed.typed_at(found.end()))
        for found in _BLOCK.finditer(parsed.data)
        if not is_inside(literal, found.end(1))
    ]
    if edits:
        fences = [(start, end, _BLOCK.sub(rb"\1```math\n\2\1```", data[start:end])) for start, end in edits]
        parsed = parse((data := _edited(data, fences)).decode())
    return _edited(data, _spans(parsed)).decode()


def _literal(parsed: Parsed) -> list[int]:
    ranges = [*parsed.code(spans_too=True), *((start, end) for start, end, _ in parsed.raw_html)]
    return [place for pair in sorted(ranges) for place in pair]


def _spans(parsed: Parsed) -> list[tuple[int, int, bytes]]:
    data, literal, edits = parsed.data, _literal(parsed), []
    events: list[Event] = list(_PARSER.events_with_range(data.decode()))
    for event, place in events:
        if type(event) is not dict or not (tex := event.get("InlineMath") or event.get("DisplayMath", "")).strip():
            continue
        start, end = place["start"], place["end"]
        found = _FORMULA.match(data, start)
        if not found or found.end() != end or is_inside(literal, start):
            continue
        # In a sentence, `$$` with a space after it is a shell's process id or a price band.
        if tex != tex.strip() and data[end : end + 80].partition(b"\n")[0].strip(b" \r.,|"):
            continue
        mark, typed = b"$$" if "DisplayMath" in event else b"$", (parsed.typed_at(start), parsed.typed_at(end))
        inner = parsed.typed[typed[0] : typed[1]].strip(b"$")
        edits.append((*typed, mark + b"`" + inner + b"`" + mark))
    return edits


def _edited(data: bytes, edits: list[tuple[int, int, bytes]]) -> bytes:
    parts, position = [], 0
    for start, end, new in edits:
        parts += [data[position:start], new]
        position = end
    return b"".join([*parts, data[position:]])
