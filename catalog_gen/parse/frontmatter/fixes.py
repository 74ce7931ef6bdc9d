"""Fixes the flaws of a skill file that have one right answer. An edit is kept only if the file still reads the same."""

import codecs
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.flaws import fatal_flaw
from catalog_gen.model.texts import Document, Flaw
from catalog_gen.parse.decode import wide_encoding
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.frontmatter.facts import flatten, read_facts
from catalog_gen.parse.frontmatter.keys import near_misses
from catalog_gen.parse.frontmatter.quoting import quotings
from catalog_gen.parse.frontmatter.yaml_fields import PROSE_KEYS

_QUOTABLE: tuple[FlawKind, ...] = (
    *("colon", "colon-continued", "special-start", "broken-yaml", "comment"),
    *("name-collection", "description-collection", "hint-not-text"),
)
_OPENING_FLAWS: tuple[FlawKind, ...] = ("text-above", "space-after-dashes")
FIXABLE: tuple[FlawKind, ...] = ("bom", *_OPENING_FLAWS, "misspelt-key", *_QUOTABLE)
# Agents act on these, so taking in what follows a `#` could grant a tool or change a command.
_SETTINGS = (
    *("name", "allowed-tools", "allowed_tools", "disallowed-tools", "hooks", "paths"),
    *("model", "effort", "context", "agent", "shell"),
)
_LINE = re.compile(r"[^\r\n]*+(?:\r\r\n|\r\n|\r|\n)|[^\r\n]+")
_OPENING = re.compile(r"(?P<above>(?:\s|<!--.*?-->)*+)---(?P<space>[ \t\xa0]*)(?P<end>\r\r\n|\r\n|\r|\n)", re.S)
_CLOSING = re.compile(r"(?<=[\r\n])---[ \t\xa0]*(?P<end>\r\r\n|\r\n|\r|\n|\Z)")


def fix_flaws(data: bytes, kinds: Collection[FlawKind]) -> tuple[bytes, tuple[Flaw, ...]]:
    """Fixes the flaws of the given kinds. Returns the new bytes, and the flaws that are gone."""
    document = parse_document(data)
    if wide_encoding(data) or fatal_flaw(document):
        return data, ()
    document, renamed = _rename_keys(document) if "misspelt-key" in kinds else (document, [])
    text, fixed = _quote(document, kinds)
    # Bytes that are not UTF-8 pass through as they are.
    marks = text[: len(text) - len(text.lstrip("\ufeff"))]
    text, moved = _frontmatter_first(text[len(marks) :], document, kinds)
    if data.startswith(codecs.BOM_UTF8) and "bom" in kinds:
        marks, moved = "", [Flaw("bom"), *moved]
    return _bytes(marks + text), (*moved, *renamed, *fixed)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _rename_keys(document: Document) -> tuple[Document, list[Flaw]]:
    misses = list(near_misses(document.fields))
    spellings, renamed = Counter(meant for _, meant in misses), []
    for typed, meant in misses:
        # Two spellings have no one right answer, and only a person should grant tools.
        if spellings[meant] > 1 or meant == "allowed-tools":
            continue
        lines, line = _LINE.findall(document.data.decode(errors="surrogateescape")), document.fields[typed].line
        lines[line - 1] = lines[line - 1].replace(typed, meant, 1)
        after = parse_document(_bytes("".join(lines)))
        expected = {meant if key == typed else key: field.value for key, field in document.fields.items()}
        # Under its right key, a value that was ignored may make an agent refuse the skill.
        added = {flaw.kind for flaw in after.flaws if flaw.line == line} - {*_QUOTABLE}
        if not added and expected == {key: field.value for key, field in after.fields.items()}:
            document = after
            renamed.append(Flaw("misspelt-key", line, f"`{typed}` was meant to be `{meant}`"))
    return document, renamed


def _frontmatter_first(text: str, document: Document, kinds: Collection[FlawKind]) -> tuple[str, list[Flaw]]:
    """Puts the frontmatter at the top of the file. A comment that was above it moves to just below it."""
    flaws = {flaw.kind: flaw for flaw in document.flaws if flaw.kind in kinds}
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return text, []
    above, space, end = opening.groups()
    header, body = text[opening.end() : closing.end()], text[closing.end() :]
    if "space-after-dashes" in flaws:
        space = ""
    if "text-above" in flaws:
        if comments := above.strip():
            body = ("" if closing["end"] else end) + comments + end + body
        above = ""
    fixed = [flaws[kind] for kind in _OPENING_FLAWS if kind in flaws]
    return f"{above}---{space}{end}{header}{body}", fixed


def _quote(document: Document, kinds: Collection[FlawKind]) -> tuple[str, list[Flaw]]:
    """Quotes the values that need it. Returns the file's text, and the flaws that are gone."""
    text = document.data.decode(errors="surrogateescape")
    lines, fixed = _LINE.findall(text), list[Flaw]()
    expected = {key: field.value for key, field in document.fields.items()}
    for key, flaws in _quotable_fields(document, kinds):
        field = document.fields[key]
        entry = slice(field.line - 1, max(field.line, field.last_line))
        before = _parse_entry("".join(lines[entry]))
        # A flaw of the whole frontmatter, such as a line of tabs, is placed on its first entry, which may be sound.
        if not any(flaw.kind in _QUOTABLE for flaw in before.flaws):
            continue
        cut = {flaw.line - field.line for flaw in flaws if flaw.kind == "comment"}
        for attempt in quotings(key, lines[entry], cut):
            after = _parse_entry(attempt)
            if _is_fixed(key, before, after, bool(cut)):
                lines[entry] = _LINE.findall(attempt)
                fixed += flaws
                if after.fields[key].value != before.fields[key].value:
                    del expected[key]  # This value is meant to change.
                break
    quoted = "".join(lines)
    return (quoted, fixed) if fixed and _reads_the_same(quoted, document, expected) else (text, [])


def _quotable_fields(document: Document, kinds: Collection[FlawKind]) -> Iterator[tuple[str, list[Flaw]]]:
    """Yields the key of each field that quotes may fix, with its flaws."""
    by_line: dict[int, list[Flaw]] = {}
    for flaw in document.flaws:
        if flaw.kind in _QUOTABLE and flaw.kind in kinds:
            by_line.setdefault(flaw.line, []).append(flaw)
    anchors = set(re.findall(r"&([\w-]+)", document.header))  # Those in quotes count, so that a second run agrees.
    for key, field in document.fields.items():
        lines = range(field.line, max(field.line, field.last_line) + 1)
        flaws = [flaw for line in lines for flaw in by_line.get(line, ())]
        if key in _SETTINGS or (field.kind in ("boolean", "number") and key not in PROSE_KEYS):
            flaws = [flaw for flaw in flaws if flaw.kind != "comment"]
        if flaws and anchors.isdisjoint(re.findall(r"\*([\w-]+)", field.raw)):
            yield key, flaws


def _reads_the_same(text: str, original: Document, values: Mapping[str, object]) -> bool:
    """Tests that the text has the original's keys and body, and these values."""
    edited = parse_document(_bytes(text))
    if edited.fields.keys() != original.fields.keys() or edited.body != original.body:
        return False
    return all(edited.fields[key].value == value for key, value in values.items())


def _parse_entry(entry: str) -> Document:
    return parse_document(_bytes(f"---\n{entry}\n---\n"))


def _is_fixed(key: str, before: Document, after: Document, was_cut: bool) -> bool:
    if not list(before.fields) == list(after.fields) == [key]:
        return False
    old, new = (Counter(flaw.kind for flaw in document.flaws) for document in (before, after))
    # A description may turn out to be too long once it is whole, and that is reported as it should be.
    if any(kind in _QUOTABLE for kind in new) or (new - old).keys() - {"long-description", "wide-description"}:
        return False
    if was_cut:
        kept, whole = (flatten(document.fields[key].value) for document in (before, after))
        return _same_shape(before.fields[key].value, after.fields[key].value) and kept != whole
    return read_facts(before, None, "") == read_facts(after, None, "")


def _same_shape(old: object, new: object) -> bool:
    """Tests that two values are equal, except that a text in the new one may go on with a `#`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_same_shape(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same_shape, old, new))
    if isinstance(old, str) and isinstance(new, str):
        return new.startswith(old) and new[len(old) :].lstrip()[:1] in ("", "#")
    return False
