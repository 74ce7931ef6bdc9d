"""Says what invisible characters a text has, and where."""

from collections.abc import Iterator

from catalog_gen.model.texts import Document, Span
from catalog_gen.parse.audit.invisible import decoded, invisible_runs, label
from catalog_gen.text import count, shorten


def hidden_in_document(document: Document) -> Iterator[tuple[str, Span]]:
    """Yields one message for the file, and one for each field that writes invisible characters as YAML escapes."""
    if found := hidden_in(document.text):
        yield found
    for key, field in document.fields.items():
        is_escaped = "\\" in field.raw and not hidden_in(field.raw)
        if is_escaped and isinstance(field.value, str) and (found := hidden_in(field.value)):
            yield found[0], document.span_of(key)


def hidden_in(text: str) -> tuple[str, Span] | None:
    """Describes the invisible characters. The span points at the first run that spells text, or else the first run."""
    runs = list(invisible_runs(text))
    if not runs:
        return None
    start, end = next(((start, end) for start, end in runs if decoded(text[start:end])), runs[0])
    everything = "".join(text[start:end] for start, end in runs)
    if words := decoded(everything):
        message = f"Invisible tag characters spell “{shorten(words, 200)}”."
    else:
        kinds = label("".join(dict.fromkeys(everything))).strip("[]")
        message = f"The text has {count(len(everything), 'invisible character')}: {kinds}."
    if len(runs) > 1:
        message += f" This is one of {len(runs):,} places."
    line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
    return message, Span(line, column, line, column + end - start)
