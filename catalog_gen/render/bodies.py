"""The HTML of each skill's body and of each bundled file, kept with the file's other records."""

import re
from functools import partial

from catalog_gen.cache import Part, digest_of_values
from catalog_gen.model.skills import BundledFile
from catalog_gen.model.texts import Document
from catalog_gen.parse.decode import decode
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.records import Records
from catalog_gen.render.markup import Rendered, Text, render

_HTML = Part("html", Rendered)


class Bodies:
    def __init__(self, records: Records | None = None) -> None:
        self._records = records or Records()

    def has(self, file: Document | BundledFile) -> bool:
        return self._records.store.has(_HTML, self._key(file))

    def of(self, file: Document | BundledFile) -> Rendered:
        return self._records.store.get(_HTML, self._key(file), partial(_rendered, file))

    def _key(self, file: Document | BundledFile) -> str:
        if isinstance(file, Document):
            return self._records.document_key(file)
        return self._records.file_key(file) + digest_of_values(file.name)  # The name decides the language.


def _rendered(file: Document | BundledFile) -> Rendered:
    if isinstance(file, Document):
        return render(Text(file.body))
    if not file.is_markdown:
        return render(Text(decode(file.shown)[0], file.name))
    document = parse_document(file.shown)
    if not document.fields:
        return render(Text(document.text))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", document.header))])
    return render(Text(f"{fence}yaml\n{document.header.strip()}\n{fence}\n{document.body}"))
