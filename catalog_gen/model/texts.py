"""What is read from one text: its frontmatter, its flaws, its links and its triggers."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from msgspec import Struct

from catalog_gen.model.credentials import Masked
from catalog_gen.model.flaw_kinds import FlawKind

if TYPE_CHECKING:
    Value: TypeAlias = "str | list[Value] | dict[str, Value]"
else:
    Value = Any  # msgspec cannot decode a type that contains itself


class Span(Struct, frozen=True, order=True):
    """A stretch of a file. Lines and columns count from 1, in characters, and the end is exclusive; 0 is unknown."""

    line: int = 1
    column: int = 0
    end_line: int = 0
    end_column: int = 0


class Field(Struct, frozen=True):
    value: Value  # A scalar stays the text that was typed.
    line: int
    raw: str
    kind: Literal["text", "null", "number", "boolean", "list", "mapping"] = "text"
    last_line: int = 0  # It is 0 if it is not known.


class Flaw(Struct, frozen=True, cache_hash=True):
    """A defect in a file that at least one agent cannot handle. `flaws.py` lists the kinds."""

    kind: FlawKind
    line: int = 1
    detail: str = ""


class Document(Struct, frozen=True):
    fields: Mapping[str, Field] = {}
    header: str = ""  # All the text before the body.
    body: str = ""
    flaws: tuple[Flaw, ...] = ()
    data: bytes = b""  # The bytes on disk. The other fields are read from the masked text.
    masked: Masked = Masked()

    @property
    def shown(self) -> bytes:
        return self.masked.data or self.data

    @property
    def text(self) -> str:
        return self.header + self.body

    @property
    def body_line(self) -> int:
        return self.header.count("\n") + 1

    def span_of(self, key: str) -> Span:
        return self.span_at(self.fields[key].line if key in self.fields else 1)

    def span_at(self, line: int) -> Span:
        """Returns the span of the field that begins on this line, or else the span of the line."""
        last = max([line, *(field.last_line for field in self.fields.values() if field.line == line)])
        lines = self.header.split("\n", last)[line - 1 : last]
        if len(lines) <= last - line or not lines[0].strip():
            return Span(line)
        return Span(line, len(lines[0]) - len(lines[0].lstrip()) + 1, last, len(lines[-1].rstrip()) + 1)

    def __hash__(self) -> int:
        return hash(self.data)


DerivedTriggerKind = Literal["condition", "phrase", "exclusion"]
DerivedTriggerOrigin = Literal["description", "when_to_use", "body"]


class DerivedTrigger(Struct, frozen=True, cache_hash=True):
    text: str
    kind: DerivedTriggerKind
    origin: DerivedTriggerOrigin


class Mention(Struct, frozen=True):
    text: str
    span: Span


# Most suspect first. A comment may be a link definition. Markup is an attribute, a title or an unused footnote.
HiddenKind = Literal["invisible", "comment", "markup", "fence-label", "surplus-cells"]
HIDDEN_KINDS: tuple[HiddenKind, ...] = get_args(HiddenKind)


class Unrendered(Mention, frozen=True):
    kind: HiddenKind


class Outline(Struct, frozen=True, cache_hash=True):
    """What other files need to know of a Markdown file. Each thing is listed once, where it first stands."""

    links: tuple[Mention, ...] = ()  # The link targets that name no scheme or host.
    anchors: frozenset[str] = frozenset()
    prefixed_names: tuple[Mention, ...] = ()  # Names such as `plugin:skill`.
    code_names: tuple[str, ...] = ()  # Words in backticks that may name a skill.
    hidden: tuple[Unrendered, ...] = ()  # Every text that the file's page shows in a Hidden box.
