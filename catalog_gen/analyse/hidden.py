"""Finds the text that a model reads in a skill's or a plugin's files, and that a person does not see."""

from collections.abc import Iterable, Iterator, Mapping

from catalog_gen.model.runs import Hidden
from catalog_gen.model.skills import Bundle, BundledFile, Skill
from catalog_gen.model.texts import Flaw, Outline, Span
from catalog_gen.parse.audit.hidden import hidden_in, hidden_in_document
from catalog_gen.parse.decode import decode
from catalog_gen.parse.frontmatter.document import parse_document


def invisible_in(bundle: Bundle, skill: Skill | None = None) -> tuple[Hidden, ...]:
    found = [(skill.location.file_name, *each) for each in hidden_in_document(skill.document)] if skill else []
    if skill and not found:
        found += [(skill.location.file_name, *each) for each in _as_utf_8(skill.document.shown, skill.document.flaws)]
    for file in bundle.files:
        if file.is_text and not file.of_inner_skill:
            found += [(file.path, *each) for each in _in_file(file)]
    return tuple(Hidden(message, path, span, "invisible") for path, message, span in found)


def _in_file(file: BundledFile) -> Iterator[tuple[str, Span]]:
    may_have_escapes = file.is_markdown and (b"\\u" in file.shown or b"\\U" in file.shown)
    if may_have_escapes and (found := list(hidden_in_document(parse_document(file.shown)))):
        yield from found
    elif not file.shown.isascii():
        text, flaws = decode(file.shown)
        plain = hidden_in(text)
        yield from [plain] if plain else _as_utf_8(file.shown, flaws)


def _as_utf_8(data: bytes, flaws: Iterable[Flaw]) -> Iterator[tuple[str, Span]]:
    """One stray byte has the file taken for Windows-1252, while an agent still reads the rest as UTF-8."""
    if any(flaw.detail == "Windows-1252" for flaw in flaws):
        yield from filter(None, [hidden_in(data.decode("utf-8-sig", "replace"))])


def unrendered_in(outlines: Mapping[str, Outline], own_file: str = "") -> tuple[Hidden, ...]:
    """Returns the text that rendering leaves out. `own_file` is the path of the outline under the key ""."""
    return tuple(
        Hidden(box.text, path or own_file, box.span, box.kind)
        for path, outline in outlines.items()
        for box in outline.hidden
    )
