"""Finds the links, anchors and skill names in a Markdown file."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from catalog_gen.model.texts import Mention, Outline, Span, Unrendered
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.markdown.anchors import name_headings, new_anchor
from catalog_gen.parse.markdown.events import Event, Parsed, is_external, is_inside, parse
from catalog_gen.parse.markdown.formulas import with_math_as_code
from catalog_gen.parse.markdown.html_writer import hidden_boxes, href, html_of, may_hide

_Found = tuple[str, int, int]  # A match is a text and its range of bytes.

_PREFIXED_NAME = re.compile(rb"(?<![\w:./@-])/?([a-z0-9][\w-]*+:[a-z0-9][\w-]*+)(?![:/(*]|\.\w)")
_COLON_INSIDE = re.compile(rb":(?<=\w:)[a-z0-9].*")
_NAME = re.compile(r"[/@$]?[\w-]{1,64}")
_SKILL = re.compile("skill|技能".encode(), re.I)
_SKILLS = re.compile("skills|技能".encode(), re.I)
_NAMED = re.compile(r"""<[a-z]\w*\s[^<>]*?\b(?:id|name)\s*=\s*["']?([^"'<>\s]+)""", re.I)
_TARGETS = {"a": "href", "img": "src"}


def outline_of(text: str, first_line: int = 1) -> Outline:
    """Returns the outline of a text that begins on `first_line` of its file."""
    parsed = parse(text)
    data, events = parsed.data, parsed.events
    links, code_names = list(_html_links(parsed)), []
    anchors: Counter[str] = Counter()
    code_edges: list[int] = []
    about_skills, has_footnotes, line_end, line_says_skill = False, False, -1, False
    for number, (event, place) in enumerate(events):
        if "Start" in event:
            tag = event["Start"]
            if type(tag) is str:
                continue
            if "Heading" in tag:
                new_anchor(_heading_text(events, number), anchors)
                about_skills = bool(_SKILLS.search(data, place["start"], place["end"]))
            elif "CodeBlock" in tag:
                code_edges += place["start"], place["end"]
            elif (link := tag.get("Link") or tag.get("Image")) and link["link_type"] != "Email":
                links.append((link["dest_url"], place["start"], place["end"]))
            elif "FootnoteDefinition" in tag:
                has_footnotes = True
        elif "Code" in event and _NAME.fullmatch(name := event["Code"]):
            if place["start"] > line_end:
                line_start, line_end = _line_around(data, place["start"])
                line_says_skill = bool(_SKILL.search(data, line_start, line_end))
            # A word such as `test` is taken for a skill only if its line or its heading speaks of skills.
            if about_skills or line_says_skill or "-" in name.strip("-"):
                code_names.append(name)
    return Outline(
        links=_mentions(parsed, _local(links), first_line),
        anchors=_all_anchors(parsed, anchors, has_footnotes),
        prefixed_names=_mentions(parsed, _prefixed_names(data, code_edges), first_line),
        code_names=tuple(dict.fromkeys(code_names)),
        hidden=_hidden(text, parsed, first_line),
    )


def _local(links: Iterable[_Found]) -> list[_Found]:
    return [(href(url.strip()), start, end) for url, start, end in links if not is_external(url.strip())]


def _hidden(text: str, parsed: Parsed, first_line: int) -> tuple[Unrendered, ...]:
    """Finds what the page would hide. It reads the text as the page does, with frontmatter and math as code."""
    if first_line == 1 and "---" in text and (document := parse_document(text.encode(errors="replace"))).fields:
        text, parsed, first_line = document.body, parse(document.body), document.body_line
    if not may_hide(parsed):
        return ()
    shown = with_math_as_code(text)
    parsed = parsed if shown == text else parse(shown)
    boxes = hidden_boxes(parsed)
    spans = parsed.spans([(start, end) for _, start, end, _ in boxes], first_line)
    if shown != text:  # Marking math keeps the lines, but moves the columns.
        spans = [Span(span.line) for span in spans]
    return tuple(Unrendered(box[0], span, box[3]) for box, span in zip(boxes, spans, strict=True))


def _heading_text(events: list[Event], start: int) -> str:
    parts, in_images = [], 0
    for number in range(start + 1, len(events)):
        event = events[number][0]
        if type(event) is str:
            parts.append("\n")
        elif "End" in event and "Heading" in event["End"]:
            break
        elif "Start" in event or "End" in event:
            in_images += ("Image" in event.get("Start", "")) - (event.get("End") == "Image")
        elif not in_images:
            parts += event.values()
    return "".join(parts)


def _all_anchors(parsed: Parsed, of_headings: Iterable[str], has_footnotes: bool) -> frozenset[str]:
    """Footnotes and the author's HTML add anchors, so a text that has either is rendered to find them."""
    if not has_footnotes and all(tag.is_text for tag in parsed.tags):
        return frozenset(of_headings)
    page = html_of(parsed)
    _, headings = name_headings(page)
    return frozenset([*(heading.anchor for heading in headings), *map(html.unescape, _NAMED.findall(page))])


def _line_around(data: bytes, place: int) -> tuple[int, int]:
    end = data.find(b"\n", place)
    return data.rfind(b"\n", 0, place) + 1, len(data) if end < 0 else end


def _html_links(parsed: Parsed) -> Iterator[_Found]:
    for tag in parsed.tags:
        if not tag.is_text and (attribute := _TARGETS.get(tag.name.lower())) in tag.attributes:
            yield tag.attributes[attribute], tag.start, tag.end


def _prefixed_names(data: bytes, code_edges: list[int]) -> Iterator[_Found]:
    for colon in _COLON_INSIDE.finditer(data):
        if not is_inside(code_edges, colon.start()):
            for found in _PREFIXED_NAME.finditer(data, *_line_around(data, colon.start())):
                yield found[1].decode(), *found.span(1)


def _mentions(parsed: Parsed, found: Iterable[_Found], first_line: int) -> tuple[Mention, ...]:
    first: dict[str, tuple[int, int]] = {}
    for text, start, end in sorted(found, key=lambda item: item[1]):
        first.setdefault(text, (start, end))
    return tuple(map(Mention, first, parsed.spans(list(first.values()), first_line)))
