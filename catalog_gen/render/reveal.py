"""Makes invisible characters visible, once, in all that the site shows."""

import re
from html import escape
from typing import Any
from urllib.parse import quote

import msgspec

from catalog_gen.parse.audit.invisible import invisible_runs, label, may_hide, visible

_SHOWN_ATTRIBUTE = re.compile(r'(\s(?:title|alt|aria-label|data-label)=")([^"]*)')
_INVISIBLE_OPERATOR = re.compile("<mo\\b[^<>]*>[\u2061-\u2064]</mo>")


def revealed_html(page: str) -> str:
    """Addresses and ids stay as they are. Every `<` and `>` that is no tag's must be escaped."""
    parts, position, tag_start = list[str](), 0, -1
    for start, end in invisible_runs(page):
        if start < position:
            continue
        tag_start = max(tag_start, page.rfind("<", position, start))
        if tag_start >= position and page.find(">", tag_start, start) < 0:
            end = page.find(">", start) + 1 or len(page)
            parts += page[position:tag_start], _SHOWN_ATTRIBUTE.sub(_attribute, page[tag_start:end])
        elif tag_start >= position and _INVISIBLE_OPERATOR.match(page, tag_start):  # MathML's own
            parts.append(page[position:end])
        else:
            parts += page[position:start], _mark(page[start:end])
        position = end
    return "".join([*parts, page[position:]])


def _attribute(found: re.Match[str]) -> str:
    return found[1] + visible(found[2], lambda run: escape(label(run)))


def _mark(run: str) -> str:
    """Copy puts back what was typed: decoded text must never become part of a command."""
    return f'<mark class="cg-invisible" data-typed="{quote(run)}">{escape(label(run))}</mark>'


def revealed_json(value: object) -> bytes:
    """Encodes the JSON from which scripts draw rows and results, with invisible characters revealed."""
    data = msgspec.json.encode(value)
    return msgspec.json.encode(_revealed(msgspec.json.decode(data))) if may_hide(data.decode()) else data


def _revealed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _revealed(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_revealed, value))
    return visible(value) if isinstance(value, str) else value
