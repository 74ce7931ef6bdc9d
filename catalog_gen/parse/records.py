"""Works out what each file says once for its content, and keeps that on disk between runs."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial

from msgspec import structs

from catalog_gen.cache import Entries, Part, Store, digest, digest_of_values
from catalog_gen.model.credentials import Masked
from catalog_gen.model.origins import TextPrint
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import Bundle, BundledFile, Facts, Skill
from catalog_gen.model.texts import DerivedTrigger, Document, Outline
from catalog_gen.parse.audit.runs import document_runs, script_runs
from catalog_gen.parse.credentials.masking import mask
from catalog_gen.parse.decode import ENCODINGS, decode, decode_as, encoding_of
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.frontmatter.facts import read_facts
from catalog_gen.parse.language.terms import Terms, searched_files, skill_terms
from catalog_gen.parse.language.triggers import derive
from catalog_gen.parse.language.words import WordCounter
from catalog_gen.parse.markdown.outline import outline_of
from catalog_gen.parse.text_prints import text_print
from catalog_gen.progress import track
from catalog_gen.workers import batches, in_parallel

_MASKS = Part("masks", Masked)
_HEADERS = Part("headers", tuple[Document, Facts, str])
_DERIVED_TRIGGERS = Part("derived_triggers", tuple[DerivedTrigger, ...])
_OUTLINES = Part("outlines", Outline)
_RUNS = Part("runs", Runs)
_PRINTS = Part("prints", TextPrint)
_TERMS = Part("terms", Terms)

# With fewer files than this, starting processes costs more than it saves.
MANY_FILES = 50
_FILES_IN_A_JOB = 16

Task = Callable[[], object]  # It is called for the records that it leaves in the store.


class Records:
    def __init__(self, project: str = "", shows_text: bool = True) -> None:
        """`project` tells one catalog's records from another's. A command that shows no text seeks no credentials."""
        self.store, self._shows_text, self._counter = Store(project), shows_text, WordCounter()
        self._digest = cache(digest)  # A skill's own file has many records, and is hashed once for them all.
        self._terms_key = cache(self._new_terms_key)

    @contextmanager
    def making(self, tasks: Sequence[Task], long_task: Task | None = None, label: str = "") -> Iterator[None]:
        """Runs the tasks on every core during the block, if there are many. Afterwards their records are here."""
        groups = [[long_task]] if long_task else []
        jobs = [partial(self._new_records, group) for group in (*groups, *batches(tasks, _FILES_IN_A_JOB))]
        are_many = len(tasks) >= MANY_FILES
        with in_parallel(jobs, are_many) as results:
            yield
            for records, encodings in track(results, len(jobs), label) if are_many and label else results:
                self.store.add(records)
                ENCODINGS.add(encodings)

    def make_now(self, tasks: Sequence[Task], long_task: Task | None = None, label: str = "") -> None:
        with self.making(tasks, long_task, label):
            pass

    def _new_records(self, tasks: Iterable[Task]) -> tuple[Entries, Entries]:
        self.store.take_new()
        ENCODINGS.take_new()
        for task in tasks:
            task()
        return self.store.take_new(), ENCODINGS.take_new()

    def document_key(self, document: Document) -> str:
        return f"{self._digest(document.shown)} {len(document.header)}"

    def file_key(self, file: BundledFile) -> str:
        return digest(file.masked) if file.masked else file.digest

    def known_mask(self, path: str, file_digest: str) -> Masked | None:
        """Returns None for a file that has not been scanned for credentials."""
        return self.store.find(_MASKS, _mask_key(path, file_digest)) if self._shows_text else Masked()

    def masked(self, path: str, data: bytes) -> Masked:
        if not self._shows_text:
            return Masked()
        return self.store.get(_MASKS, _mask_key(path, digest(data)), lambda: mask(os.path.basename(path), data))

    def discard(self, digests: Collection[str]) -> None:
        """Drops the records of files that were read unmasked, which could quote a credential."""
        self.store.discard(digests, but=_MASKS)

    def has_document(self, data: bytes) -> bool:
        return self.store.has(_HEADERS, f"{self._digest(data)} {False}")

    def document(self, data: bytes, capability: bool, masked: Masked) -> tuple[Document, Facts]:
        """The facts are those of the file alone, so they have no name unless the file gives one."""
        if not masked.data:
            return self._document(data, capability)
        document, facts = self._document(masked.data, capability)
        return structs.replace(document, data=data, masked=masked), facts

    def _document(self, data: bytes, capability: bool) -> tuple[Document, Facts]:
        key = f"{self._digest(data)} {capability}"
        if record := self.store.find(_HEADERS, key):
            document, facts, encoding = record
            body = decode_as(data, encoding)[0][len(document.header) :]
            return structs.replace(document, body=body, data=data), facts
        document = parse_document(data, capability)
        facts = read_facts(document, None, "")
        if document.data:
            self.store.put(_HEADERS, key, (structs.replace(document, body="", data=b""), facts, encoding_of(data)))
        return document, facts

    def derived_triggers(self, skill: Skill) -> tuple[DerivedTrigger, ...]:
        facts, document = skill.facts, skill.document
        key = self.document_key(document) + digest_of_values(facts.description, facts.when_to_use)
        return self.store.get(
            _DERIVED_TRIGGERS, key, lambda: derive(facts.description, facts.when_to_use, document.body)
        )

    def outlines(self, skill: Skill, bundle: Bundle) -> dict[str, Outline]:
        """Returns the outline of the skill's body, under an empty path, and those of its Markdown files."""
        return {"": self.document_outline(skill.document)} | self.bundled_outlines(bundle)

    def document_outline(self, document: Document) -> Outline:
        key = self.document_key(document)
        return self.store.get(_OUTLINES, key, lambda: outline_of(document.body, document.body_line))

    def bundled_outlines(self, bundle: Bundle) -> dict[str, Outline]:
        files = (file for file in bundle.files if file.is_markdown and not file.of_inner_skill)
        return {file.path: self.file_outline(file) for file in files}

    def file_outline(self, file: BundledFile) -> Outline:
        return self.store.get(_OUTLINES, self.file_key(file), lambda: outline_of(decode(file.shown)[0]))

    def has_runs(self, key: str) -> bool:
        return self.store.has(_RUNS, key)

    def document_runs(self, document: Document) -> Runs:
        return self.store.get(_RUNS, self.document_key(document), lambda: document_runs(document))

    def script_runs(self, file: BundledFile) -> Runs:
        return self.store.get(_RUNS, self.file_key(file), lambda: script_runs(decode(file.shown)[0]))

    def terms(self, skill: Skill, derived_triggers: tuple[DerivedTrigger, ...], bundle: Bundle) -> Terms:
        key, files = self._terms_key(skill, derived_triggers, bundle), searched_files(bundle)
        return self.store.get(_TERMS, key, lambda: skill_terms(skill, derived_triggers, files, self._counter))

    def has_terms(self, skill: Skill, derived_triggers: tuple[DerivedTrigger, ...], bundle: Bundle) -> bool:
        return self.store.has(_TERMS, self._terms_key(skill, derived_triggers, bundle))

    def _new_terms_key(self, skill: Skill, derived_triggers: tuple[DerivedTrigger, ...], bundle: Bundle) -> str:
        files = list(map(self.file_key, searched_files(bundle)))
        return self.document_key(skill.document) + digest_of_values(skill.facts, derived_triggers, files)

    def text_print(self, data: bytes) -> TextPrint:
        return self.store.get(_PRINTS, self._digest(data), lambda: text_print(data))

    def save(self) -> None:
        self.store.save()
        ENCODINGS.save()


def _mask_key(path: str, file_digest: str) -> str:
    return file_digest + digest_of_values(os.path.basename(path))  # A name may hold a token.
