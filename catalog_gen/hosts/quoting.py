"""Keeps a skill's text as text in a review, and measures what fits."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from catalog_gen.hosts.report import inert
from catalog_gen.parse.audit.invisible import label, visible
from catalog_gen.text import one_line, shorten

MOST_CHARACTERS = 300


def size_of(items: Iterable[str]) -> int:
    return sum(len(inert(item).encode()) + 1 for item in items)


def fitting(items: Iterable[str], room: int) -> Sequence[str]:
    kept = []
    for item in items:
        if (room := room - size_of([item])) < 0:
            break
        kept.append(item)
    return kept


def fitting_list(items: Sequence[str], room: int, advice: str = ", which `--format text` lists") -> str:
    """Returns a Markdown list of the items that fit, which ends by counting the others."""
    kept = fitting((f"- {item}" for item in items), room)
    more = [f"- … and {len(items) - len(kept):,} more{advice}"] if len(kept) < len(items) else []
    return "\n".join([*kept, *more])


def spelt_out(text: str) -> str:
    """Puts text on one line, and spells out the characters that hide or reorder text."""
    return "".join(label(c) if unicodedata.category(c) in ("Cc", "Cs") else c for c in visible(one_line(text)))


def code_span(text: str) -> str:
    """GitHub makes no link, mention or markup of what is in a code span."""
    text = spelt_out(shorten(text, MOST_CHARACTERS)) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
