"""What each file says, worked out once for its content and kept on disk between runs."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain

from msgspec import structs

from catalog_gen.cache import Entries, Part, Store
from catalog_gen.model.credentials import Masked
from catalog_gen.model.origins import TextPrint
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Bundle, BundledFile, Facts, Skill
from catalog_gen.model.texts import DerivedTrigger, Document, Outline
from catalog_gen.parse.audit.runs import document_runs, script_runs
from catalog_gen.parse.credentials.masking import mask
from catalog_gen.parse.decode import decode, decode_as, encoding_of
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.frontmatter.facts import read_facts
from catalog_gen.parse.language.terms import Terms, searched_files, skill_terms
from catalog_gen.parse.language.triggers import derive
from catalog_gen.parse.language.words import WordCounter
from catalog_gen.parse.markdown.outline import outline_of
from catalog_gen.parse.text_prints import text_print
from catalog_gen.workers import batches, in_parallel

_MASKS = Part("masks", Masked)
_HEADERS = Part("headers", tuple[Document, Facts, str])
_DERIVED_TRIGGERS = Part("derived_triggers", tuple[DerivedTrigger, ...])
_OUTLINES = Part("outlines", Outline)
_RUNS = Part("runs", Runs)
_PRINTS = Part("prints", TextPrint)
_TERMS = Part("terms", Terms)

# Below this, starting processes costs more than it saves.
MANY_FILES = 100
_FILES_IN_A_JOB = 32


def read_skill_file(data: bytes) -> Entries:
    """All that the analysis asks of a SKILL.md. It holds only if the file has no credential to mask."""
    records = Records(shows_text=False)
    document, facts = records.document(data, capability=False)
    records.document_triggers(document, facts)
    records.document_outline(document)
    records.document_runs(document)
    records.text_print(data)
    return records.store.used


def _read_each(files: Sequence[bytes]) -> list[Entries]:
    return list(map(read_skill_file, files))


def _mask_all(files: Sequence[bytes]) -> list[Entries]:
    records = Records()
    for data in files:
        records.masked(SKILL_FILE, data)
    return [records.store.used]


class Records:
    def __init__(self, project: str = "", shows_text: bool = True) -> None:
        """`project` tells one catalog's records from another's. A command that shows no text seeks no credentials."""
        self.store, self._shows_text, self._counter = Store(project), shows_text, WordCounter()

    def read_ahead(self, files: Iterable[bytes]) -> None:
        """Works out on every core what will be asked of these SKILL.md files, if many of them are new."""
        new = [data for data in dict.fromkeys(files) if not self.store.packed(_PRINTS, data)]
        if len(new) < MANY_FILES:
            return
        # One job masks them all, since the scanner takes seconds to start. The others do not wait for it.
        jobs = [partial(_mask_all, new)]
        jobs += (partial(_read_each, batch) for batch in batches(new, _FILES_IN_A_JOB))
        with in_parallel(jobs, is_worth_it=True) as results:
            self.store.add(next(results)[0])
            for data, entries in zip(new, chain.from_iterable(results), strict=True):
                if not self.masked(SKILL_FILE, data).data:  # Otherwise they could quote the credential.
                    self.store.add(entries)

    def masked(self, path: str, data: bytes) -> Masked:
        if not self._shows_text:
            return Masked()
        name = os.path.basename(path)
        return self.store.get(_MASKS, os.fsencode(name) + b"\0" + data, lambda: mask(name, data))

    def document(self, data: bytes, capability: bool) -> tuple[Document, Facts]:
        """The facts are those of the file alone, so they have no name unless it gives one."""
        masked = self.masked(CAPABILITY_FILES[0] if capability else SKILL_FILE, data)
        if not masked.data:
            return self._document(data, capability)
        document, facts = self._document(masked.data, capability)
        return structs.replace(document, data=data, masked=masked), facts

    def _document(self, data: bytes, capability: bool) -> tuple[Document, Facts]:
        content = b"%d" % capability + data
        if record := self.store.find(_HEADERS, content):
            document, facts, encoding = record
            body = decode_as(data, encoding)[0][len(document.header) :]
            return structs.replace(document, body=body, data=data), facts
        document = parse_document(data, capability)
        facts = read_facts(document, None, "")
        if document.data:
            self.store.put(_HEADERS, content, (structs.replace(document, body="", data=b""), facts, encoding_of(data)))
        return document, facts

    def derived_triggers(self, skill: Skill) -> tuple[DerivedTrigger, ...]:
        return self.document_triggers(skill.document, skill.facts)

    def document_triggers(self, document: Document, facts: Facts) -> tuple[DerivedTrigger, ...]:
        content = f"{facts.description}\0{facts.when_to_use}\0".encode(errors="surrogatepass") + document.shown
        return self.store.get(
            _DERIVED_TRIGGERS, content, lambda: derive(facts.description, facts.when_to_use, document.body)
        )

    def outlines(self, skill: Skill, bundle: Bundle) -> dict[str, Outline]:
        """Of the skill's body, under an empty path, and of the Markdown files that are shown with it."""
        return {"": self.document_outline(skill.document)} | self.bundled_outlines(bundle)

    def document_outline(self, document: Document) -> Outline:
        content = b"%d\0" % len(document.header) + document.shown
        return self.store.get(_OUTLINES, content, lambda: outline_of(document.body, document.body_line))

    def bundled_outlines(self, bundle: Bundle) -> dict[str, Outline]:
        files = (file for file in bundle.files if file.is_markdown and not file.of_inner_skill)
        return {file.path: self._outline(file) for file in files}

    def _outline(self, file: BundledFile) -> Outline:
        return self.store.get(_OUTLINES, file.masked or file.digest.encode(), lambda: outline_of(decode(file.shown)[0]))

    def document_runs(self, document: Document) -> Runs:
        content = b"%d\0" % len(document.header) + document.shown
        return self.store.get(_RUNS, content, lambda: document_runs(document))

    def script_runs(self, file: BundledFile) -> Runs:
        return self.store.get(_RUNS, file.masked or file.digest.encode(), lambda: script_runs(decode(file.shown)[0]))

    def terms(self, skill: Skill, derived_triggers: tuple[DerivedTrigger, ...], bundle: Bundle) -> Terms:
        files = searched_files(bundle)
        versions = [file.masked or file.digest for file in files]
        content = repr((skill.facts, derived_triggers, versions)).encode() + skill.document.shown
        return self.store.get(_TERMS, content, lambda: skill_terms(skill, derived_triggers, files, self._counter))

    def text_print(self, data: bytes) -> TextPrint:
        return self.store.get(_PRINTS, data, lambda: text_print(data))

    def save(self) -> None:
        self.store.save()
