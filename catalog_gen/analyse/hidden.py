"""What a model reads in a skill's or a plugin's files, and a reader of them does not see."""

from collections.abc import Iterator, Mapping

from catalog_gen.model.runs import Hidden
from catalog_gen.model.skills import Bundle, BundledFile, Skill
from catalog_gen.model.texts import Outline, Span
from catalog_gen.parse.decode import decode
from catalog_gen.parse.document import parse_document
from catalog_gen.parse.hidden import hidden_in, hidden_in_document


def invisible_in(bundle: Bundle, skill: Skill | None = None) -> tuple[Hidden, ...]:
    found = [(skill.location.file_name, *each) for each in hidden_in_document(skill.document)] if skill else []
    for file in bundle.files:
        if file.is_text and not file.of_inner_skill:
            found += [(file.path, *each) for each in _in_file(file)]
    return tuple(Hidden(message, path, span, is_invisible=True) for path, message, span in found)


def _in_file(file: BundledFile) -> Iterator[tuple[str, Span]]:
    may_have_escapes = b"\\u" in file.data or b"\\U" in file.data
    if file.is_markdown and may_have_escapes:
        yield from hidden_in_document(parse_document(file.data))
    elif not file.data.isascii() and (found := hidden_in(decode(file.shown)[0])):
        yield found


def unrendered_in(outlines: Mapping[str, Outline], own_file: str = "") -> tuple[Hidden, ...]:
    """`own_file` names the outline that has no path."""
    return tuple(
        Hidden(box.text, path or own_file, box.span) for path, outline in outlines.items() for box in outline.hidden
    )
