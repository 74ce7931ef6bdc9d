"""Writes the parser's events as GitHub's HTML, and marks what GitHub would hide. The HTML is not yet sanitised.

Each kind of event is handled in one place: comments in `_raw`, and fences in `_start`.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from html import escape
from typing import Any
from urllib.parse import quote

from catalog_gen import limits
from catalog_gen.model.texts import HiddenKind
from catalog_gen.parse.markdown.events import Event, Parsed, parse
from catalog_gen.parse.markdown.tags import COMMENT, VOID_TAGS
from catalog_gen.parse.markdown.unrendered import hidden, hides_attributes, is_dropped_url, with_unused_definitions

Box = tuple[str, int, int, HiddenKind]  # A box has a hidden text, its range of bytes and its kind.

_LINKS = ("Link", "Image")
_ROW_ENDS = ({"End": "TableRow"}, {"End": "TableHead"})
_INLINE = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}
_OPENINGS = {kind: f"<{tag}>" for kind, tag in _INLINE.items()}
_CLOSINGS = {kind: f"</{tag}>" for kind, tag in _INLINE.items()} | {
    "Paragraph": "</p>\n",
    "Item": "</li>\n",
    "TableRow": "</tr>\n",
}
_TAG = re.compile(r"<(/?)([A-Za-z][A-Za-z0-9]*+)(?=[\s/>])")
_BARE_URL = re.compile(
    r"(?:(?<![A-Za-z])(?:https?|ftp)://(?=[^\W_])|(?<![^\s*_~(])www\.(?=\w))[^\s<]++"
    r"|(?<![\w.+-])(?:mailto:)?(?P<email>[\w.+-]++@[\w-]++(?:\.[A-Za-z0-9][\w-]*+)++(?<=[A-Za-z]))(?!@)",
    re.ASCII,
)
_LANGUAGE = re.compile(r"[\w+#.-]{0,24}", re.ASCII)
_REST_OF_ROW = re.compile(rb"(?<!\n)\|[ \t|]*+([^\n]++)")
_URL_PIECE = re.compile(rb"[^\s<`\[]++")


def to_html(text: str) -> str:
    """Tags that are not safe HTML, such as `<name>` or `<script>`, come out as text."""
    if len(text) <= limits.MARKDOWN_CHARS:
        page = html_of(parse(text))
        if not _is_too_deep(page):
            return page
    return f"<pre><code>{escape(text)}</code></pre>"


def html_of(parsed: Parsed) -> str:
    return _Writer(parsed).write()


def hidden_boxes(parsed: Parsed) -> list[Box]:
    """Returns the boxes of hidden text that `to_html` writes for the same text, in order."""
    writer = _Writer(parsed)
    return [] if _is_too_deep(writer.write()) else sorted(writer.boxes(), key=lambda box: box[1])


def may_hide(parsed: Parsed) -> bool:
    """This test is several times quicker than writing the page, and most texts hide nothing."""
    if b"]:" in parsed.data or any(not tag.is_text for tag in parsed.tags):
        return True
    for number, (event, _) in enumerate(parsed.events):
        if "Start" in event and type(tag := event["Start"]) is dict:
            kind, detail = next(iter(tag.items()))
            if (kind == "CodeBlock" and _unseen_in_fence(detail)) or (kind in _LINKS and _unseen_in_link(kind, detail)):
                return True
        elif event in _ROW_ENDS and _REST_OF_ROW.match(parsed.data, parsed.events[number - 1][1]["end"]):
            return True
    return False


def href(url: str) -> str:
    return quote(url, safe="!#$%&'()*+,/:;=?@")


def _is_too_deep(page: str) -> bool:
    """HTML parsers, a browser's too, take time in the square of the depth."""
    if page.count("<") < 5000:
        return False
    depth = 0
    for closing, tag in _TAG.findall(page.lower()):
        if tag not in VOID_TAGS and tag not in ("input", "source"):
            depth = max(depth - 1, 0) if closing else depth + 1
            if depth > limits.HTML_DEPTH:
                return True
    return False


def _info(block: Any) -> list[str]:
    return [] if block == "Indented" else block["Fenced"].split()


def _unseen_in_fence(block: Any) -> str:
    words = " ".join(_info(block))
    return "" if _LANGUAGE.fullmatch(words) else f"```{words}"


def _unseen_in_link(kind: str, link: Any) -> list[str]:
    url = link["dest_url"] if kind == "Link" and is_dropped_url(link["dest_url"]) else ""
    return [text for text in (url, link["title"]) if text]


def _text(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _linked(text: str) -> str:
    """The parser leaves bare URLs and addresses as text."""
    parts, position = [], 0
    for found in _BARE_URL.finditer(text):
        url = found[0]
        end, unopened = len(url), url.count(")") - url.count("(")
        while url[end - 1] in "?!.,:;*_~'\"" or (url[end - 1] == ")" and unopened > 0):
            end, unopened = end - 1, unopened - (url[end - 1] == ")")
        url = url[:end]
        target = f"mailto:{found['email']}" if found["email"] else f"http://{url}" if url[0] == "w" else url
        parts += [_text(text[position : found.start()]), f'<a href="{escape(href(target))}">{_text(url)}</a>']
        position = found.start() + end
    return "".join([*parts, _text(text[position:])])


def _with_whole_urls(parsed: Parsed, events: Iterator[Event]) -> Iterator[Event]:
    """The parser knows no bare URLs, so it finds emphasis in `https://example.com/__init__.py`."""
    texts, is_in_url = list[str](), False
    for event, place in events:
        if "Text" in event:
            texts.append(text := event["Text"])
            _, space, word = text.rpartition(" ")
            is_in_url = (is_in_url and not space) or "://" in word or word.startswith("www.")
        elif (
            is_in_url
            and any(event == {"Start": kind} for kind in _INLINE)
            and _URL_PIECE.fullmatch(parsed.data, place["start"], place["end"])
            and texts[-1][-1:].isascii()
        ):
            texts.append(parsed.data[place["start"] : place["end"]].decode())
            depth = 1
            while depth:
                inner, _ = next(events)
                depth += ("Start" in inner) - ("End" in inner)
        else:
            if texts:
                yield {"Text": "".join(texts)}, None
                texts, is_in_url = [], False
            yield event, place


class _Writer:
    def __init__(self, parsed: Parsed) -> None:
        has_urls = b"://" in parsed.data or b"www." in parsed.data
        events = with_unused_definitions(parsed) if b"]:" in parsed.data else iter(parsed.events)
        self._parsed, self._events = parsed, _with_whole_urls(parsed, events) if has_urls else events
        self._out = ["\n"]
        self._is_literal = 0  # It counts the open links and code blocks, in which a URL is not made a link.
        self._alignments: tuple[str, ...] = ()
        self._cell, self._column, self._has_rows = "td", 0, False
        self._outer: list[list[str]] = []  # It keeps the output that each open footnote interrupted.
        self._notes: dict[str, list[str]] = {}
        # Each footnote has its label, its output and its place.
        self._definitions: list[tuple[str, list[str], Any]] = []
        self._link_ends: list[str] = []
        self._references: Counter[str] = Counter()
        self._numbers: dict[str, int] = {}
        self._html_lines: list[Any] = []
        self._boxes: list[tuple[Box, list[str]]] = []  # Each box has the output that it was written into.

    def write(self) -> str:
        for event, place in self._events:
            if "Text" in event:
                text = event["Text"]
                may_link = ("://" in text or "@" in text or "www." in text) and not self._is_literal
                self._out.append(_linked(text) if may_link else _text(text))
            elif "Start" in event:
                tag = event["Start"]
                if type(tag) is str:
                    self._start(tag, None, place)
                else:
                    kind, detail = next(iter(tag.items()))
                    self._start(kind, detail, place)
            elif "End" in event:
                tag = event["End"]
                if type(tag) is not str:
                    kind, detail = next(iter(tag.items()))
                    self._end(kind, detail, place)
                elif tag in _CLOSINGS:
                    self._out.append(_CLOSINGS[tag])
                else:
                    self._end(tag, None, place)
            elif "Code" in event:
                self._out.append(f"<code>{_text(event['Code'])}</code>")
            else:
                self._rare_event(event, place)
        return "".join(self._out[1:]) + self._footnotes() + self._unused_footnotes()

    def _rare_event(self, event: Any, place: Any) -> None:
        """`write` handles the frequent events itself, which saves a call for each."""
        if event == "SoftBreak":
            self._out.append("\n")
        elif event == "HardBreak":
            self._out.append("<br>\n")
        elif event == "Rule":
            self._block("<hr>\n")
        elif "Html" in event:
            self._html_lines.append(place)
        elif "InlineHtml" in event:
            self._out.append(self._raw(place["start"], place["end"]))
        elif "TaskListMarker" in event:
            self._out.append('<input checked=""> ' if event["TaskListMarker"] else "<input> ")
        elif "FootnoteReference" in event:
            self._refer(event["FootnoteReference"].lower())
        elif "Hidden" in event:
            self._block(f"<p>{self._hidden(event['Hidden'], place['start'], place['end'])}</p>\n")

    def boxes(self) -> list[Box]:
        """Returns the boxes that `write` made. A footnote that nothing refers to is one box, whatever it holds."""
        shown = {id(self._out), *(id(note) for label, note in self._notes.items() if label in self._references)}
        return [box for box, out in self._boxes if id(out) in shown]

    def _hidden(self, text: str, start: int, end: int, kind: HiddenKind = "comment") -> str:
        self._boxes.append(((text, start, end, "comment" if "<!--" in text else kind), self._out))
        return hidden(text)

    def _hidden_as_typed(self, start: int, end: int, kind: HiddenKind) -> str:
        return self._hidden(self._parsed.data[start:end].decode(), start, end, kind)

    def _block(self, markup: str) -> None:
        if not self._out[-1].endswith("\n"):
            self._out.append("\n")
        self._out.append(markup)

    def _start(self, kind: str, detail: Any, place: Any) -> None:
        if kind in _OPENINGS:
            self._out.append(_OPENINGS[kind])
        elif kind == "Item":
            self._block("<li>")
        elif kind == "Paragraph":
            self._block("<p>")
        elif kind == "TableCell":
            side = self._alignments[self._column]
            self._out.append(f"<{self._cell}>" if side == "None" else f'<{self._cell} align="{side.lower()}">')
            self._column += 1
        elif kind == "Heading":
            self._block(f"<{detail['level'].lower()}>")
        elif kind == "List":
            self._block("<ul>\n" if detail is None else "<ol>\n" if detail == 1 else f'<ol start="{detail}">\n')
        elif kind == "CodeBlock":
            info = _info(detail)
            if unseen := _unseen_in_fence(detail):
                start = place["start"]
                end = start + len(self._parsed.data[start : place["end"]].partition(b"\n")[0])
                self._block(f"<p>{self._hidden(unseen, start, end, 'fence-label')}</p>\n")
            self._block(f'<pre><code class="language-{escape(info[0])}">' if info else "<pre><code>")
            self._is_literal += 1
        elif kind == "TableRow":
            self._out.append("<tr>\n" if self._has_rows else "<tbody>\n<tr>\n")
            self._column, self._has_rows = 0, True
        elif kind == "Table":
            self._block("<table>\n<thead>\n<tr>\n")
            self._alignments, self._cell, self._column, self._has_rows = detail, "th", 0, False
        elif kind in _LINKS:
            self._link(kind, detail, place)
        elif kind == "BlockQuote":
            self._block("<blockquote>\n")
        elif kind == "FootnoteDefinition":
            self._outer.append(self._out)
            self._out = ["\n"]
            self._notes.setdefault(detail.lower(), self._out)
            self._definitions.append((detail.lower(), self._out, place))

    def _end(self, kind: str, detail: Any, place: Any) -> None:
        if kind == "TableCell":
            is_last = self._column == len(self._alignments)
            if is_last and (extra_cells := _REST_OF_ROW.match(self._parsed.data, place["end"])):
                self._out.append(self._hidden_as_typed(*extra_cells.span(1), "surplus-cells"))
            self._out.append(f"</{self._cell}>\n")
        elif kind == "Heading":
            self._out.append(f"</{detail.lower()}>\n")
        elif kind == "List":
            self._out.append("</ol>\n" if detail else "</ul>\n")
        elif kind == "CodeBlock":
            is_whole = self._out[-1].endswith(("\n", ">"))
            self._out.append("</code></pre>\n" if is_whole else "\n</code></pre>\n")
            self._is_literal -= 1
        elif kind == "Link":
            self._out.append(self._link_ends.pop())
            self._is_literal -= 1
        elif kind == "TableHead":
            self._out.append("</tr>\n</thead>\n")
            self._cell = "td"
        elif kind == "Table":
            self._out.append("</tbody>\n</table>\n" if self._has_rows else "</table>\n")
        elif kind == "BlockQuote":
            self._block("</blockquote>\n")
        elif kind == "HtmlBlock":
            self._block("".join(self._raw(line["start"], line["end"]) for line in self._html_lines))
            self._html_lines = []
            if not self._out[-1].endswith("\n"):
                self._out.append("\n")
        elif kind == "FootnoteDefinition":
            self._out = self._outer.pop()

    def _link(self, kind: str, link: Any, place: Any) -> None:
        url = escape(href(f"mailto:{link['dest_url']}" if link["link_type"] == "Email" else link["dest_url"]))
        title = f' title="{escape(link["title"])}"' if link["title"] else ""
        unseen = _unseen_in_link(kind, link)
        note = "".join(self._hidden(text, place["start"], place["end"], "markup") for text in unseen)
        if kind == "Link":
            self._out.append(f'<a href="{url}"{title}>')
            self._link_ends.append(f"</a>{note}")
            self._is_literal += 1
            return
        alt, depth = [], 1
        while depth:
            event, _ = next(self._events)
            depth += ("Start" in event) - ("End" in event)
            alt.append(
                " " if type(event) is str else event.get("Text") or event.get("Code") or event.get("InlineHtml", "")
            )
        self._out.append(f'<img src="{url}" alt="{escape("".join(alt))}"{title}>{note}')

    def _raw(self, start: int, end: int) -> str:
        """Writes a line or a tag of the author's own HTML."""
        data, tags, parts = self._parsed.data, self._parsed.tags, []
        number = bisect_left(tags, start + 1, key=lambda tag: tag.end)
        while number < len(tags) and (tag := tags[number]).start < end:
            typed = data[max(start, tag.start) : min(end, tag.end)].decode()
            parts.append(data[start : tag.start].decode())
            if tag.is_text:
                parts.append(_text(typed))
            elif tag.name != COMMENT:
                parts.append(f"{typed}</{tag.name}>" if tag.is_empty and tag.end <= end else typed)
            if not tag.is_text and tag.end <= end and (tag.name == COMMENT or hides_attributes(tag)):
                parts.append(self._hidden_as_typed(tag.start, tag.end, "comment" if tag.name == COMMENT else "markup"))
            start, number = tag.end, number + 1
        return "".join([*parts, data[start:end].decode()])

    def _refer(self, label: str) -> None:
        self._references[label] += 1
        number, repeat = self._numbers.setdefault(label, len(self._numbers) + 1), self._references[label]
        own = f"fnref-{label}-{repeat}" if repeat > 1 else f"fnref-{label}"
        self._out.append(f'<sup><a href="#fn-{escape(href(label))}" id="{escape(own)}">{number}</a></sup>')

    def _unused_footnotes(self) -> str:
        parts = []
        for label, note, place in self._definitions:
            if label not in self._references or note is not self._notes[label]:
                typed = self._parsed.data[(start := place["start"]) : place["end"]]
                box = self._hidden(typed.decode().strip(), start, start + len(typed.rstrip()), "markup")
                parts.append(f"<p>{box}</p>\n")
        return "".join(parts)

    def _footnotes(self) -> str:
        items = []
        for label, repeats in self._references.items():
            note, target = "".join(self._notes.get(label, [])[1:]), f"#fnref-{escape(href(label))}"
            back = f'<a href="{target}">↩</a>'
            back += "".join(f' <a href="{target}-{n}">↩<sup>{n}</sup></a>' for n in range(2, repeats + 1))
            note = f"{note[:-5]} {back}</p>\n" if note.endswith("</p>\n") else f"{note}{back}\n"
            items.append(f'<li id="fn-{escape(label)}">\n{note}</li>\n')
        return f'<section class="footnotes">\n<ol>\n{"".join(items)}</ol>\n</section>\n' if items else ""
