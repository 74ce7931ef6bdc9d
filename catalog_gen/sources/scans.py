"""Scans files for credentials: at once, or later and beside other work."""

from contextlib import suppress
from typing import NamedTuple

from catalog_gen import limits
from catalog_gen.cache import digest
from catalog_gen.model.credentials import Masked
from catalog_gen.parse.records import Records
from catalog_gen.sources.file_system import FileSystem


class Unscanned(NamedTuple):
    path: str
    digest: str
    source: str | bytes  # A file is given by its real path, since keeping the binary ones would take much memory.


class Scans:
    def __init__(self, records: Records) -> None:
        self._records = records
        self.postponed: list[Unscanned] | None = None  # While it is None, nothing is postponed.

    def now(self, path: str, data: bytes) -> Masked:
        return self._records.masked(path, data)

    def now_or_later(self, path: str, data: bytes, real: str = "") -> Masked:
        """While scans are postponed, a new text passes for clean."""
        if self.postponed is None:
            return self.now(path, data)
        data_digest = digest(data)
        if known := self._records.known_mask(path, data_digest):
            return known
        self.postponed.append(Unscanned(path, data_digest, real or data))
        return Masked()

    def run_postponed(self) -> None:
        disk, limit = FileSystem(), max(limits.SKILL_FILE_BYTES, limits.BUNDLED_FILE_BYTES)
        for path, _, source in self.postponed or ():
            with suppress(OSError):
                self.now(path, source if isinstance(source, bytes) else disk.read_content(source, limit)[0])

    def stop_postponing(self) -> set[str]:
        """Returns the digests of the postponed texts that have a credential, or that no scan has reached."""
        postponed, self.postponed = self.postponed or [], None
        return {each.digest for each in postponed if self._records.known_mask(each.path, each.digest) != Masked()}
