"""Parses GitHub's Markdown into events, each with its place in the text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from pyromark import Markdown, Options

from catalog_gen import limits
from catalog_gen.model.texts import Span
from catalog_gen.parse.markdown.tags import Tag, is_html, tags_in

# pyromark gives an event as `({"Start": "Paragraph"}, {"start": 0, "end": 5})`. The range counts bytes.
Event = tuple[Any, Any]

_PARSER = Markdown(
    options=Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
)
_MAY_OPEN_BLOCK = re.compile(
    rb"^(?:[ \t>]|[-*+][ \t]|\d++[.)][ \t])*+(?=<(?:[?!](?!--)|/?([A-Za-z][\w-]*+)(?![^\s/>])))", re.M
)
_LESS_THAN = b"&lt;"
_HTML_BLOCK = {"Start": "HtmlBlock"}


class Parsed:
    """Holds a text's events. Each `<` at an offset in `escaped` is written as an entity before parsing."""

    def __init__(self, typed: bytes, escaped: Sequence[int] = ()) -> None:
        self.typed, self.escaped = typed, sorted(escaped)
        cuts = zip([-1, *self.escaped], [*self.escaped, len(typed)], strict=True)
        self.data = _LESS_THAN.join(typed[start + 1 : end] for start, end in cuts)
        self._entities = [place + number * (len(_LESS_THAN) - 1) for number, place in enumerate(self.escaped)]
        self.events: list[Event] = list(_PARSER.events_with_range(self.data.decode(), merge_text=True))

    def typed_at(self, place: int) -> int:
        """Converts an offset in `data` to the matching offset in `typed`."""
        return place - bisect_right(self._entities, place - 1) * (len(_LESS_THAN) - 1)

    @cached_property
    def raw_html(self) -> list[tuple[int, int, bool]]:
        """Lists the start and end of each piece that the author wrote as HTML, and whether it is a block."""
        if b"<" not in self.data:
            return []
        return [
            (place["start"], place["end"], "Start" in event)
            for event, place in self.events
            if "InlineHtml" in event or event == _HTML_BLOCK
        ]

    @cached_property
    def tags(self) -> list[Tag]:
        return tags_in(self.data, self.raw_html)

    def code(self, spans_too: bool) -> Iterator[tuple[int, int]]:
        """Yields the start and end of each code block and, if asked, of each code span."""
        for event, place in self.events:
            if "Start" in event:
                if type(event["Start"]) is dict and "CodeBlock" in event["Start"]:
                    yield place["start"], place["end"]
            elif spans_too and "Code" in event:
                yield place["start"], place["end"]

    def spans(self, ranges: Sequence[tuple[int, int]], first_line: int) -> list[Span]:
        """Converts ranges of `data` to lines and columns of a file in which the text begins on `first_line`."""
        points, line, column, before = {}, first_line, 1, 0
        for place in sorted({place for pair in ranges for place in pair}):
            passed = self.typed[self.typed_at(before) : self.typed_at(place)]
            _, newline, rest = passed.rpartition(b"\n")
            line, column = line + passed.count(b"\n"), (1 if newline else column) + len(rest.decode())
            points[place], before = (line, column), place
        return [Span(*points[start], *points[end]) for start, end in ranges]


@lru_cache(maxsize=2)  # A file's outline, commands and HTML are made one after another, from one parse.
def parse(text: str) -> Parsed:
    """Parses Markdown. A text over the size limit is read as an empty one.

    A placeholder such as `<HARD-GATE>` at the start of a line would make the Markdown below it raw HTML. Only a text
    that has one is parsed again, with the placeholder escaped.
    """
    typed = text.encode(errors="replace") if len(text) <= limits.MARKDOWN_CHARS else b""
    parsed = Parsed(typed)
    if any(tag.opens_block and not is_html(tag.name) for tag in parsed.tags):
        openers = [found.end() for found in _MAY_OPEN_BLOCK.finditer(typed) if not is_html((found[1] or b"").decode())]
        parsed = Parsed(typed, openers)
        code = [parsed.typed_at(place) for pair in parsed.code(spans_too=True) for place in pair]
        in_prose = [place for place in openers if not is_inside(code, place)]
        parsed = parsed if in_prose == openers else Parsed(typed, in_prose)
    strays = [parsed.typed_at(tag.start) for tag in parsed.tags if tag.opens_block and tag.is_text]
    return Parsed(typed, [*parsed.escaped, *strays]) if strays else parsed


def is_inside(edges: Sequence[int], place: int) -> bool:
    """Tests whether an offset is in one of the ranges whose starts and ends are `edges`, in order."""
    return bisect_right(edges, place) % 2 == 1


def without_code(text: str) -> str:
    """Returns the same lines, with those of code blocks left empty."""
    parsed, parts, position = parse(text), [], 0
    for start, end in parsed.code(spans_too=False):
        start, end = parsed.typed_at(start), parsed.typed_at(end)
        parts += [parsed.typed[position:start], b"\n" * parsed.typed.count(b"\n", start, end)]
        position = end
    return b"".join([*parts, parsed.typed[position:]]).decode() if parts else text


def is_external(url: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]*:|[/\\]{2}", url))
