"""Gives ids to a text's headings, by GitHub's rule."""

import html
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from catalog_gen.parse.markdown.unrendered import HIDDEN

ANCHOR_PREFIX = "s-"  # It keeps a skill's ids apart from the page's own.
_HEADING = re.compile(r"<h([1-6])((?:\s[^<>]*)?)>((?:[^<]++|<(?!/?h[1-6][\s>]))*+)</h\1>", re.I)
_NOT_IN_ANCHOR = re.compile(r"[^\w -]+")
_BOXED_LETTER = re.compile("[\u24b6-\u24e9\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189]")


@dataclass(frozen=True)
class Heading:
    level: int
    anchor: str
    text: str


def plain_text(fragment: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*+>", "", fragment))


def anchor_for(text: str) -> str:
    if text.isascii():
        return _NOT_IN_ANCHOR.sub("", text.strip().lower()).replace(" ", "-")
    return "".join(filter(_is_kept, text.strip().lower())).replace(" ", "-")


def _is_kept(character: str) -> bool:
    category = unicodedata.category(character)
    if category == "So":  # Unicode counts `ⓐ` and its like as letters.
        return _BOXED_LETTER.match(character) is not None
    return character in " -" or category[0] in "LM" or category in ("Nd", "Nl", "Pc")


def new_anchor(text: str, repeats: Counter[str]) -> str:
    """Makes an anchor that is not yet in `repeats`, and adds it there."""
    anchor = base = anchor_for(text)
    while anchor in repeats:
        repeats[base] += 1
        anchor = f"{base}-{repeats[base]}"
    repeats[anchor] = 0
    return anchor


def name_headings(page: str, prefix: str = "") -> tuple[str, list[Heading]]:
    headings: list[Heading] = []
    repeats: Counter[str] = Counter()

    def name(found: re.Match[str]) -> str:
        text = plain_text(HIDDEN.sub("", found[3]))
        anchor = new_anchor(text, repeats)
        headings.append(Heading(int(found[1]), anchor, " ".join(text.split())))
        own = re.search(r'\sid="([^"]*)"', found[2])
        attributes = found[2].replace(own[0], "") if own else found[2]
        alias = f'<span id="{own[1]}"></span>' if own and own[1] != prefix + anchor else ""
        return f'<h{found[1]} id="{prefix}{anchor}"{attributes}>{alias}{found[3]}</h{found[1]}>'

    return _HEADING.sub(name, page), headings


def line_fragment(fragment: str) -> str:
    """Returns `#L40` or `#L40-L45` for a fragment that names lines as a git host does, and "" for any other."""
    found = re.fullmatch(r"L(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?)?", fragment)
    return "#" + "-".join(f"L{int(number)}" for number in found.groups() if number) if found else ""
