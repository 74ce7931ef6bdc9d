"""Reads invalid YAML one top-level entry at a time, so that a bad value costs no other."""

import re
import textwrap
from collections.abc import Iterator

import yaml
from msgspec import structs

from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.texts import Field, Flaw
from catalog_gen.parse.frontmatter.yaml_fields import PROSE_KEYS, REMARK, parse_fields
from catalog_gen.text import shorten

_ENTRY = re.compile(r"""["']?([A-Za-z_][\w.-]*)["']?[ \t\xa0]*[:：](?!//)(.*)""", re.S)
_STRAY_ESSENTIAL = re.compile(r"[ \t\xa0]+(?:name|description):\s")
_ESSENTIAL = ("name", "description")
_CLOSERS = {'"': '"', "'": "'", "[": "]", "{": "}"}


def read_yaml(text: str, first_line: int) -> tuple[dict[str, Field], list[Flaw]]:
    """Raises LimitError past a limit."""
    try:
        fields, flaws = parse_fields(text, first_line)
        # `description:text` after a valid line is an error, but `name:a` above one becomes part of a key.
        if not any(re.match(r"(?:name|description)[:：]", key) for key in fields):
            return fields, flaws
    except yaml.YAMLError:
        pass
    fields, flaws = {}, []
    for line, entry in _entries(text, first_line):
        found, noted = _read_entry(entry.lstrip(), line)
        noted += [Flaw("broken-yaml", line, f"`{key}`") for key in found if entry[0].isspace()]
        flaws += noted + [Flaw("repeated-key", line, f"`{key}`") for key in found if key in fields]
        last_line = line + entry.count("\n")
        fields |= {key: structs.replace(field, last_line=field.last_line or last_line) for key, field in found.items()}
    return fields, flaws or [Flaw("broken-yaml", first_line, "the frontmatter")]


def _entries(text: str, first_line: int) -> Iterator[tuple[int, str]]:
    lines = textwrap.dedent(text).split("\n")
    starts = [number for number, line in enumerate(lines) if _ENTRY.match(line)]
    # A stray space before `description:` would otherwise fold it into the name above.
    for number, line in enumerate(lines):
        if _STRAY_ESSENTIAL.match(line) and (not starts or number < starts[0] or lines[number - 1].startswith("name:")):
            starts.append(number)
    starts.sort()
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield first_line + start, "\n".join(lines[start:end]).rstrip()


def _read_entry(entry: str, line: int) -> tuple[dict[str, Field], list[Flaw]]:
    found = _ENTRY.match(entry)
    assert found
    key, rest = found[1], found[2]
    label = f"`{shorten(key, 40)}`"
    spaced = re.sub(r"(?m)^[ \t\xa0]+", lambda indent: indent[0].replace("\xa0", " ").expandtabs(2), entry)
    attempts: tuple[tuple[str, FlawKind | None], ...] = (
        (entry, None),
        (spaced, "tab-indent" if "\t" in entry else "broken-yaml"),
        (f"{key}: {spaced[found.start(2) :].lstrip(chr(0xA0))}", "broken-yaml"),
    )
    for attempt, kind in attempts:
        try:
            fields, flaws = parse_fields(attempt, line)
        except yaml.YAMLError:
            continue
        if key in fields:
            return fields, [*flaws, Flaw(kind, line, label)] if kind else flaws
    return _as_typed(key, rest, line, label)


def _as_typed(key: str, rest: str, line: int, label: str) -> tuple[dict[str, Field], list[Flaw]]:
    """Takes a value that YAML refuses as plain text. `rest` is what follows the key's colon."""
    lines = [text.strip() for text in rest.split("\n") if text.strip() and not text.startswith("#")]
    if not lines:
        return {key: Field("", line, "", "null")}, [Flaw("broken-yaml", line, label)]
    if not rest.split("\n")[0].strip() and key not in _ESSENTIAL:
        return {key: _nested(rest, lines, line)}, [Flaw("broken-yaml", line, label)]
    if key not in PROSE_KEYS and lines[0][0] not in "\"'|>":
        lines[-1] = REMARK.sub("", lines[-1]).rstrip()
    text = " ".join(lines)
    kind = _why_refused(key, rest, text, is_one_line=len(lines) == 1)
    value = re.sub(r"^[|>][-+]? ", "", text)
    return {key: Field(_unquote(value, kind == "broken-field"), line, text)}, [Flaw(kind, line, label)]


def _why_refused(key: str, rest: str, text: str, is_one_line: bool) -> FlawKind:
    first = text[0]
    if first in _CLOSERS and _CLOSERS[first] not in text[1:] and key in _ESSENTIAL:
        return "broken-field" if first in "\"'" or key == "name" else "special-start"
    if first in "\"'|>":
        return "broken-yaml"
    if first in "[{@`*&!%" and is_one_line:
        return "special-start"
    if re.search(r":(\s|$)", text) and all(row[:1] in " \t#" for row in rest.split("\n")[1:]):
        return "colon" if is_one_line else "colon-continued"
    return "broken-yaml"


def _nested(rest: str, lines: list[str], line: int) -> Field:
    """Reads a list or mapping that has a bad item, such as `- @ops`, by taking each item as typed."""
    raw = rest.strip()
    if all(text.startswith("-") for text in lines):
        return Field([_unquote(text[1:].strip()) for text in lines], line, raw, "list")
    pairs = [_ENTRY.match(text) for text in lines]
    if all(pairs):
        return Field({pair[1]: _unquote(pair[2].strip()) for pair in pairs if pair}, line, raw, "mapping")
    return Field(" ".join(lines), line, raw)


def _unquote(text: str, unclosed: bool = False) -> str:
    if text[:1] not in ("'", '"'):
        return text
    if unclosed:
        return text[1:]
    # In `"a" or "b"` the outer quotes are not a pair.
    wrapped = len(text) > 1 and text[-1] == text[0] and not re.match(rf".[^{text[0]}]*\w{text[0]}[\s,]", text)
    return text[1:-1] if wrapped else text
