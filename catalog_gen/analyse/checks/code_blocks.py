"""Finds the code in a skill's body, as the Markdown parser sees it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog_gen.cache import Part
from catalog_gen.model.texts import Document
from catalog_gen.parse.markdown.events import parse
from catalog_gen.parse.records import Records

POSIX_SHELLS = frozenset({"sh", "bash", "zsh", "ksh", "shell", "console", "shellscript"})


class Code(NamedTuple):
    start: int  # It counts characters, and lies after the opening fence or backticks.
    end: int
    language: str | None  # It is None for a code span or an indented block, and empty for a fence with no label.


_CODE = Part("code", list[Code])


def code_in(document: Document, records: Records) -> list[Code]:
    return records.store.get(_CODE, records.document_key(document), lambda: list(_code_in(document.body)))


def _code_in(body: str) -> Iterator[Code]:
    parsed = parse(body)
    offset = passed = 0  # The same place is counted in characters and in bytes.
    for event, place in parsed.events:
        tag = event.get("Start") if isinstance(event, dict) else None
        block = tag.get("CodeBlock") if isinstance(tag, dict) else None
        if not block and "Code" not in event:
            continue
        start, end = parsed.typed_at(place["start"]), parsed.typed_at(place["end"])
        offset, passed = offset + len(parsed.typed[passed:start].decode()), start
        text = parsed.typed[start:end].decode()
        if isinstance(block, dict):
            language, inside = re.split(r"\W", block["Fenced"])[0].lower(), text.partition("\n")[2]
        else:
            language, inside = None, text.lstrip("`")
        yield Code(offset + len(text) - len(inside), offset + len(text), language)
