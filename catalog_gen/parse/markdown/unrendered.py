"""Finds the parts of a Markdown text that ordinary rendering leaves out, though a model reads them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from html import escape

from catalog_gen.parse.markdown.events import Event, Parsed
from catalog_gen.parse.markdown.tags import Tag

HIDDEN_CLASS = "cg-hidden"
HIDDEN = re.compile(f'<span class="{HIDDEN_CLASS}">([^<]*)</span>')
_DEFINITION = re.compile(rb"^(?:[ \t>]|[-*+][ \t]|\d++[.)][ \t])*+(\[(?!\^)((?:[^\[\]\\]|\\.){1,999}+)\]:)", re.M)
_LEAF_BLOCKS = ("Paragraph", "Heading", "CodeBlock", "HtmlBlock", "Table")
_SHOWN_ATTRIBUTES = frozenset("align alt colspan height href id name open rowspan src start width".split())  # noqa: SIM905
_SCHEME = re.compile(r"\s*+(?!https?:|mailto:)[a-z][a-z0-9+.-]*+:", re.I)


def hidden(text: str) -> str:
    return f'<span class="{HIDDEN_CLASS}">{escape(text, False)}</span>'


def is_dropped_url(url: str) -> bool:
    """The sanitiser keeps only web and mail addresses."""
    return _SCHEME.match(url) is not None


def hides_attributes(tag: Tag) -> bool:
    attributes = tag.attributes
    if tag.closes or tag.name.lower() == "source":
        return bool(attributes)
    return bool(attributes.keys() - _SHOWN_ATTRIBUTES) or is_dropped_url(attributes.get("href", ""))


def with_unused_definitions(parsed: Parsed) -> Iterator[Event]:
    """Yields the events, and a `Hidden` one for each unused link definition, such as `[//]: # (a comment)`."""
    waiting = list(_unused_definitions(parsed))[::-1]
    for event, place in parsed.events:
        while waiting and waiting[-1][1]["start"] < place["end" if "End" in event else "start"]:
            yield waiting.pop()
        yield event, place
    yield from reversed(waiting)


def _key(label: str) -> str:
    return " ".join(label.split()).casefold()


def _unused_definitions(parsed: Parsed) -> Iterator[Event]:
    """The parser has no event for a definition, so definitions are the candidates that no event covers."""
    data = parsed.data
    candidates = list(_DEFINITION.finditer(data))
    if not candidates:
        return
    used, starts, covered = set(), [len(data)], bytearray(len(data))
    for event, place in parsed.events:
        if "End" in event:
            continue
        starts.append(start := place["start"])
        tag = event.get("Start") if isinstance(event, dict) else None
        kind = next(iter(tag)) if isinstance(tag, dict) else tag
        if isinstance(tag, dict) and kind in ("Link", "Image"):
            used.add(_key(tag[kind]["id"]))
        if kind in (None, "Link", "Image", *_LEAF_BLOCKS):
            covered[start : place["end"]] = b"\1" * (place["end"] - start)
    definitions = [found for found in candidates if not covered[found.start(1)]]
    starts = sorted([*starts, *(found.start() for found in definitions)])
    for found in definitions:
        start, key = found.start(1), _key(found[2].decode())
        if key in used:
            used.remove(key)  # Only a label's first definition counts.
            continue
        typed = data[start : starts[bisect_right(starts, start)]]
        text = "\n".join(line for line in typed.decode().split("\n") if line.strip(" \t>"))
        yield {"Hidden": text}, {"start": start, "end": start + len(typed.rstrip())}
