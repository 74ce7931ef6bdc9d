"""Reads frontmatter in an agent's own dialect.

The catalog recovers what the author meant. An agent has its own idea of where frontmatter ends, and its own
second try after a YAML error, so a flawed file is read again here the way that agent would read it.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

import yaml
from msgspec import structs

from catalog_gen import limits
from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.texts import Document, Field, Flaw
from catalog_gen.parse.decode import wide_encoding
from catalog_gen.parse.frontmatter.document import value_flaws
from catalog_gen.parse.frontmatter.yaml_fields import LimitError, parse_fields

Fields = dict[str, Field]
FIRST_LINE = 2
ESSENTIAL = ("name", "description")
UNREAD: tuple[FlawKind, ...] = ("unreadable", "over-limit")
# The flaws that can explain each kind of failure, likeliest first.
_FRAMING: tuple[FlawKind, ...] = (
    "utf-16",
    "cr-line-ends",
    "no-frontmatter",
    "text-above",
    "unclosed-frontmatter",
    "bom",
)
YAML_FLAWS: tuple[FlawKind, ...] = (
    "colon",
    "colon-continued",
    "special-start",
    "broken-yaml",
    "broken-field",
    "tab-indent",
)
_SYNTAX: tuple[FlawKind, ...] = (*YAML_FLAWS, "repeated-key", "control-character", "dashes", "empty-frontmatter")


class ParseError(Exception):
    def __init__(self, line: int = 0) -> None:
        self.line = line


def parse_strictly(header: str, unique: Collection[str] | None = None) -> Fields:
    """Parses strict YAML. `unique` holds the keys that may not be given twice; by default, none may."""
    try:
        fields, flaws = parse_fields(header, FIRST_LINE)
    except (yaml.YAMLError, LimitError) as error:
        if ":" not in header:  # A lone word or a list is YAML too, with no fields.
            return {}
        mark = getattr(error, "problem_mark", None)
        raise ParseError(FIRST_LINE + mark.line if mark else 0) from None
    for flaw in flaws:
        if flaw.kind == "repeated-key" and (unique is None or flaw.detail.strip("`") in unique):
            raise ParseError(flaw.line)
    return fields


def quote_values(header: str, lines: str, needs_quotes: Callable[[str], object]) -> str:
    """Quotes the values that an agent would, among lines that match as (key, value)."""

    def quote(found: re.Match[str]) -> str:
        value = found[2].rstrip()
        return "{}'{}'".format(found[1], value.replace("'", "''")) if needs_quotes(value) else found[0]

    return re.sub(lines, quote, header, flags=re.M)


@dataclass(frozen=True)
class Dialect:
    fence: str  # This pattern matches from the start of the file, and its group is the frontmatter.
    parse: Callable[[str, str], Fields]  # It takes the frontmatter and the whole text.
    wide: bool = False  # The agent reads UTF-16 and UTF-32 that have a byte order mark.


def read_as(dialect: Dialect | None, document: Document) -> Document | Flaw:
    """Returns the file as the agent reads it, or the flaw that keeps it from reading the frontmatter."""
    if not dialect or not document.flaws or _first(document, UNREAD):
        return document
    encoding = wide_encoding(document.shown) if dialect.wide else None
    text = document.shown.decode(encoding if encoding in ("utf-16", "utf-32") else "utf-8", "replace")
    found = re.match(dialect.fence, text[: 2 * limits.FRONTMATTER_CHARS], re.S | re.M)
    if not found:
        return _first(document, _FRAMING) or Flaw("no-frontmatter")
    try:
        fields = dialect.parse(found[1], text)
    except ParseError as error:
        # A parser may notice some lines late, so the cause is the last flaw up to where it stopped.
        before = [flaw for flaw in document.flaws if flaw.kind in _SYNTAX and flaw.line <= error.line]
        cause = max(before, key=lambda flaw: flaw.line, default=None) or _first(document, (*_SYNTAX, *_FRAMING))
        return cause or Flaw("broken-yaml", FIRST_LINE, "the frontmatter")
    still_true: tuple[FlawKind, ...] = ("not-utf-8",) if fields else ("not-utf-8", "empty-frontmatter")
    flaws = (*(flaw for flaw in document.flaws if flaw.kind in still_true), *value_flaws(fields))
    return structs.replace(document, fields=fields, flaws=flaws)


def _first(document: Document, kinds: tuple[FlawKind, ...]) -> Flaw | None:
    return next((flaw for kind in kinds for flaw in document.flaws if flaw.kind == kind), None)
