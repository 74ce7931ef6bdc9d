"""Scans for credentials that were put off, so that they can run beside other work."""

from contextlib import suppress
from typing import NamedTuple

from catalog_gen import limits
from catalog_gen.model.credentials import Masked
from catalog_gen.parse.records import Records
from catalog_gen.sources.file_system import FileSystem


class Unscanned(NamedTuple):
    real: str
    path: str
    digest: str


class LaterScans:
    def __init__(self, records: Records) -> None:
        self._records = records
        self.files: list[Unscanned] = []

    def run(self) -> None:
        """Reads each file again, since keeping the binary ones would take much memory."""
        disk, limit = FileSystem(), max(limits.SKILL_FILE_BYTES, limits.BUNDLED_FILE_BYTES)
        for file in self.files:
            if not self._records.known_mask(file.path, file.digest):
                with suppress(OSError):
                    self._records.masked(file.path, disk.read_bytes(file.real, limit))

    def not_clean(self) -> list[Unscanned]:
        """Returns the files that hold a credential, and any that the scan did not reach."""
        return [file for file in self.files if self._records.known_mask(file.path, file.digest) != Masked()]
