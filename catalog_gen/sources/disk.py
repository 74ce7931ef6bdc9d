"""Reads the file system under the privacy rules."""

import os
import re
from collections.abc import Sequence

from catalog_gen.agents.places import Places
from catalog_gen.model.files import WithheldError
from catalog_gen.model.sources import Source
from catalog_gen.model.urls import SITE_MARKER
from catalog_gen.paths import is_within, relative
from catalog_gen.sources.file_system import FileSystem, FolderEntries
from catalog_gen.sources.privacy.ignores import Ignores
from catalog_gen.sources.privacy.rules import FolderItem, Privacy, Refusal
from catalog_gen.sources.scans import Scans
from catalog_gen.text import printable

PASSED_OVER = (".git", "node_modules", "__pycache__")
# A token is a long word with digits or many capitals. Other names do not wait for the scanner to start.
_MAY_BE_TOKEN = re.compile(r"(?<![\w-])(?=[\w-]{20})(?:[\w-]*\d|(?:[a-z_-]*+[A-Z]){5})", re.A)


class RefusedError(WithheldError):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(0, refusal.value)
        self.refusal = refusal


def is_environment_or_site(listing: FolderEntries) -> bool:
    return "pyvenv.cfg" in listing.files or SITE_MARKER in listing.files or "conda-meta" in listing.folders


class Disk(FileSystem):
    def __init__(
        self,
        base: str,
        exclude: Sequence[str],
        output: str | None,
        places: Places,
        usage: str,
        scans: Scans,
    ) -> None:
        super().__init__()
        self.output, self.scans, self.masked = output, scans, scans.now
        self.sources: list[Source] = []
        self.privacy = Privacy(base, exclude, places, self.sources, Ignores(self), usage)
        self.linked_in: list[str] = []  # These skill folders were linked into a local root from outside it.
        self.refused_folders: list[str] = []  # The search for skills was kept out of these.

    def set_sources(self, sources: Sequence[Source]) -> None:
        self.sources[:] = sources
        self.privacy.index_sources()

    def read(self, source: Source, path: str, limit: int) -> bytes:
        """Reads a file of the source's repository. Raises OSError, or RefusedError if the privacy rules refuse it."""
        return self.read_in(source, source.repository.root, source.repository.absolute(path), limit)

    def shown(self, path: str, data: bytes) -> bytes:
        """Returns a file's bytes without its credentials."""
        return self.masked(path, data).data or data

    def shown_path(self, path: str) -> str:
        """Returns a path with `…` for any provider's token in it. A file whose path has one is not published."""
        if not _MAY_BE_TOKEN.search(path):
            return path
        masked = self.scans.now_or_later("path.md", printable(path).encode()).data
        return masked.decode(errors="replace") if masked else path

    def has_token(self, path: str) -> bool:
        return self.shown_path(path) != path

    def read_in(self, source: Source, top: str, file: str, limit: int) -> bytes:
        """Does what `read` does for a file anywhere in `top`, such as the work tree around the source."""
        real = self._existing(file)
        place = os.path.join(self.real(os.path.dirname(file)), os.path.basename(file))
        entry = FolderItem(source, relative(file, source.repository.root), place, real)
        tops = [self.real(source.folder)]
        if source.repository.kind != "home" or top != source.repository.root:  # A home folder is no source.
            tops.append(top)
        if source.repository.kind != "git":
            tops += self.linked_in
        if refusal := self.privacy.refusal(entry, tops):
            raise RefusedError(refusal)
        return self.read_bytes(real, limit)

    def read_found(self, file: str, limit: int) -> bytes:
        real = self._existing(file)
        around = self.privacy.sources_around(file)
        containing = [source for source in around if is_within(file, source.folder)]
        containing = containing or [source for source in around if source.repository.kind != "home"]
        if not containing:  # It is in an agent's own folders.
            return self.shown(file, self.read_bytes(real, limit))
        source = max(containing, key=lambda source: len(source.folder))
        return self.shown(file, self.read_in(source, source.repository.root, file, limit))

    def read_setting(self, file: str, limit: int) -> bytes:
        real = self._existing(file)
        around = (source.repository for source in self.privacy.sources_around(file))
        if any(each.kind == "git" and not is_within(real, each.root) for each in around):
            raise RefusedError(Refusal.OUTSIDE)
        return self.read_bytes(real, limit)

    def _existing(self, file: str) -> str:
        if not self.exists(file):
            raise FileNotFoundError(0, "there is no such file")
        return self.real(file)
