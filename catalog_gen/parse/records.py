"""What each file says, worked out once for its content and kept on disk between runs."""

import os

from msgspec import structs

from catalog_gen.cache import ContentCache, Pack
from catalog_gen.model.credentials import Masked
from catalog_gen.model.origins import TextPrint
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Bundle, BundledFile, Facts, Skill
from catalog_gen.model.texts import Cue, Document, Outline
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


class Records:
    def __init__(self, project: str, shows_text: bool = True) -> None:
        """`project` tells one catalog's records from another's. A command that shows no text seeks no credentials."""
        cache = ContentCache("records")
        self._masks, self._shows_text = Pack(cache, f"masks {project}", Masked), shows_text
        self._headers = Pack(cache, f"headers {project}", tuple[Document, Facts, str])
        self._cues = Pack(cache, f"cues {project}", tuple[Cue, ...])
        self._outlines = Pack(cache, f"outlines {project}", Outline)
        self._runs = Pack(cache, f"runs {project}", Runs)
        self._prints = Pack(cache, f"prints {project}", TextPrint)
        self._terms, self._counter = Pack(cache, f"terms {project}", Terms), WordCounter()

    def masked(self, path: str, data: bytes) -> Masked:
        if not self._shows_text:
            return Masked()
        name = os.path.basename(path)
        return self._masks.get(os.fsencode(name) + b"\0" + data, lambda: mask(name, data))

    def document(self, data: bytes, capability: bool) -> tuple[Document, Facts]:
        """The facts are those of the file alone, so they have no name unless it gives one."""
        masked = self.masked(CAPABILITY_FILES[0] if capability else SKILL_FILE, data)
        if not masked.data:
            return self._document(data, capability)
        document, facts = self._document(masked.data, capability)
        return structs.replace(document, data=data, masked=masked), facts

    def _document(self, data: bytes, capability: bool) -> tuple[Document, Facts]:
        key = self._headers.key(b"%d" % capability + data)
        if record := self._headers.find(key):
            document, facts, encoding = record
            body = decode_as(data, encoding)[0][len(document.header) :]
            return structs.replace(document, body=body, data=data), facts
        document = parse_document(data, capability)
        facts = read_facts(document, None, "")
        if document.data:
            self._headers.put(key, (structs.replace(document, body="", data=b""), facts, encoding_of(data)))
        return document, facts

    def cues(self, skill: Skill) -> tuple[Cue, ...]:
        facts, document = skill.facts, skill.document
        content = f"{facts.description}\0{facts.when_to_use}\0".encode(errors="surrogatepass") + document.shown
        return self._cues.get(content, lambda: derive(facts.description, facts.when_to_use, document.body))

    def outlines(self, skill: Skill, bundle: Bundle) -> dict[str, Outline]:
        """Of the skill's body, under an empty path, and of the Markdown files that are shown with it."""
        document = skill.document
        content = b"%d\0" % len(document.header) + document.shown
        own = self._outlines.get(content, lambda: outline_of(document.body, document.body_line))
        return {"": own} | self.bundled_outlines(bundle)

    def bundled_outlines(self, bundle: Bundle) -> dict[str, Outline]:
        files = (file for file in bundle.files if file.is_markdown and not file.of_inner_skill)
        return {file.path: self._outline(file) for file in files}

    def _outline(self, file: BundledFile) -> Outline:
        return self._outlines.get(file.masked or file.digest.encode(), lambda: outline_of(decode(file.shown)[0]))

    def document_runs(self, document: Document) -> Runs:
        content = b"%d\0" % len(document.header) + document.shown
        return self._runs.get(content, lambda: document_runs(document))

    def script_runs(self, file: BundledFile) -> Runs:
        return self._runs.get(file.masked or file.digest.encode(), lambda: script_runs(decode(file.shown)[0]))

    def terms(self, skill: Skill, cues: tuple[Cue, ...], bundle: Bundle) -> Terms:
        files = searched_files(bundle)
        versions = [file.masked or file.digest for file in files]
        content = repr((skill.facts, cues, versions)).encode() + skill.document.shown
        return self._terms.get(content, lambda: skill_terms(skill, cues, files, self._counter))

    def text_print(self, data: bytes) -> TextPrint:
        return self._prints.get(data, lambda: text_print(data))

    def save(self) -> None:
        for pack in (self._masks, self._headers, self._cues, self._outlines, self._runs, self._prints, self._terms):
            pack.save()
