"""Splits a skill file into fields and body, and notes every flaw that an agent could trip over."""

import re
from collections.abc import Iterator, Mapping

from catalog_gen import limits
from catalog_gen.model.files import TooLargeError
from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.texts import Document, Field, Flaw
from catalog_gen.parse.decode import decode, wide_encoding
from catalog_gen.parse.frontmatter.recover import read_yaml
from catalog_gen.parse.frontmatter.yaml_fields import LimitError
from catalog_gen.text import shorten

_OPENING = re.compile(r"(?P<above>(?:\s|<!--.*?-->)*+)---(?P<space>[ \t\xa0]*)(?:\n|\Z)", re.S)
_CLOSING = re.compile(r"\n---[ \t\xa0]*(?:\n|\Z)")
_KNOWN_KEYS = ("name", "description", "triggers", "priority", "tags", "version", "allowed-tools", "when_to_use")
_DATE_OR_FIGURES = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d\S*)?|\d+(?:_\d+|:[0-5]?\d)+")
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]")
_LFS_POINTER = re.compile(rb"version https://\S+/spec/v1\r?\n(?:ext-.*\n)*oid sha256:\w+\r?\nsize \d+\s*")
_TAGGED = re.compile(r"![^!\s]")
_ASCII_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.: -]*")


def is_lfs_pointer(data: bytes) -> bool:
    return len(data) < 1024 and _LFS_POINTER.fullmatch(data) is not None


def unread_document(error: OSError) -> Document:
    kind: FlawKind = "over-limit" if isinstance(error, TooLargeError) else "unreadable"
    return Document(flaws=(Flaw(kind, detail=str(error.strerror)),))


def parse_document(data: bytes, capability: bool = False) -> Document:
    if is_lfs_pointer(data):
        return Document(flaws=(Flaw("lfs-pointer"),))
    text, flaws = decode(data)
    header, first_line, body_start = (text, 1, len(text)) if capability else _split(text, flaws)
    fields: dict[str, Field] = {}
    if header is not None:
        try:
            fields = _read_header(header, first_line, flaws)
        except LimitError as error:
            flaws.append(Flaw("over-limit", first_line, str(error)))
        # Decoding has removed these from the text, but an agent's parser meets them.
        if not wide_encoding(data) and (control := _CONTROL.search(data, 0, max(data.find(b"\n---", 3), 0))):
            flaws.append(Flaw("control-character", data.count(b"\n", 0, control.start()) + 1))
    return Document(fields, text[:body_start], text[body_start:], tuple(flaws), data)


def unmasked(document: Document) -> Document:
    """Returns the document with its credentials, for what is installed or compared and never shown."""
    return parse_document(document.data) if document.masked.data else document


def _split(text: str, flaws: list[Flaw]) -> tuple[str | None, int, int]:
    opening = _OPENING.match(text)
    if not opening:
        flaws.append(Flaw("no-frontmatter"))
        return None, 1, 0
    line = opening["above"].count("\n") + 1
    if above := opening["above"]:
        flaws.append(Flaw("text-above", detail="a comment" if above.strip() else "blank space"))
    if opening["space"]:
        flaws.append(Flaw("space-after-dashes", line))
    closing = _CLOSING.search(text, opening.end() - 1)
    if not closing:
        flaws.append(Flaw("unclosed-frontmatter", line))
        return None, 1, 0
    return text[opening.end() : closing.start() + 1], line + 1, closing.end()


def _read_header(header: str, first_line: int, flaws: list[Flaw]) -> dict[str, Field]:
    if len(header) > limits.FRONTMATTER_CHARS:
        raise LimitError(f"its frontmatter is over {limits.FRONTMATTER_CHARS:,} characters")
    fields, yaml_flaws = read_yaml(header, first_line)
    if not fields:
        flaws.append(Flaw("empty-frontmatter", first_line))
        return {}
    if "name" in fields and len(fields["name"].raw) > limits.NAME_CHARS:
        raise LimitError(f"its name is over {limits.NAME_CHARS} characters")
    flaws += yaml_flaws
    flaws += value_flaws(fields)
    for key in list(fields):
        if key not in _KNOWN_KEYS and key.lower() in _KNOWN_KEYS and key.lower() not in fields:
            flaws.append(Flaw("key-case", fields[key].line, f"`{key}`"))
            fields[key.lower()] = fields.pop(key)
    return fields


def value_flaws(fields: Mapping[str, Field]) -> Iterator[Flaw]:
    yield from _name_flaws(fields.get("name"))
    yield from _description_flaws(fields.get("description"))
    yield from _other_flaws(fields)


def _name_flaws(name: Field | None) -> Iterator[Flaw]:
    if name is None or name.kind == "null":
        yield Flaw("no-name", name.line if name else 1)
        if name:
            yield Flaw("null-name", name.line)
    elif not isinstance(name.value, str):
        yield Flaw("name-collection", name.line, name.kind)
    elif name.kind != "text":
        yield Flaw("name-not-text", name.line, name.kind)
    elif not (text := name.value.strip()):
        yield Flaw("empty-name", name.line)
    else:
        yield from spelling_flaws(text, name.line)


def spelling_flaws(name: str, line: int = 1) -> Iterator[Flaw]:
    if len(name) > 64:
        yield Flaw("long-name", line, str(len(name)))
    if not _ASCII_NAME.fullmatch(name):
        yield Flaw("name-symbols", line)


def _description_flaws(description: Field | None) -> Iterator[Flaw]:
    if description is None:
        yield Flaw("no-description")
    elif description.kind == "null":
        yield Flaw("null-description", description.line)
    elif not isinstance(description.value, str):
        yield Flaw("description-collection", description.line, description.kind)
    elif description.kind != "text":
        yield Flaw("description-not-text", description.line, description.kind)
    elif not (text := description.value.strip()):
        yield Flaw("empty-description", description.line)
    elif len(text) > 1024:
        yield Flaw("long-description", description.line, f"{len(text):,}")
    elif (units := len(description.value.encode("utf-16-le", "replace")) // 2) > 1024:
        yield Flaw("wide-description", description.line, f"{units:,}")


def _other_flaws(fields: Mapping[str, Field]) -> Iterator[Flaw]:
    for key, field in fields.items():
        if key in ("name", "description") and "---" in field.raw:
            yield Flaw("dashes", field.line, f"`{key}`")
        elif key in ("name", "description") and _DATE_OR_FIGURES.fullmatch(field.raw):
            yield Flaw("date", field.line, f"`{key}`")
        elif _TAGGED.match(field.raw):
            yield Flaw("yaml-tag", field.line, f"`{shorten(key, 40)}`")
        elif flaw := _optional_field_flaw(key, field):
            yield flaw


def _optional_field_flaw(key: str, field: Field) -> Flaw | None:
    match key:
        case "argument-hint" if field.kind not in ("text", "null"):
            return Flaw("hint-not-text", field.line, field.kind)
        case "allowed-tools" if field.kind not in ("text", "list"):
            return Flaw("tools-not-text", field.line, field.kind)
        case "allowed-tools" if not all(isinstance(tool, str) for tool in field.value):
            return Flaw("tools-not-text", field.line, "list of mappings")
        case "metadata" if field.kind not in ("mapping", "null"):
            return Flaw("metadata-not-mapping", field.line)
        case "user-invocable" | "disable-model-invocation" if field.kind != "boolean":
            return Flaw("switch-not-boolean", field.line, f"`{key}`")
        case "compatibility" if isinstance(field.value, str) and len(field.value) > 500:
            return Flaw("long-compatibility", field.line, f"{len(field.value):,}")
        case "priority" if field.kind != "null" and whole_number(field.value) is None:
            return Flaw("priority-not-number", field.line)
    return None


def whole_number(value: object) -> int | None:
    found = isinstance(value, str) and re.fullmatch(r"([-+]?[0-9]{1,9})(\.0*)?", value.strip())
    return int(found[1]) if found else None
