"""Applies today's privacy rules to paths that may exist only in old commits."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from glob import glob

from catalog_gen.git_urls import redact
from catalog_gen.model.skills import SKILL_FILE
from catalog_gen.model.sources import Location, Source
from catalog_gen.parse.credentials.masking import masked_text
from catalog_gen.paths import folders_above, is_within, join, relative
from catalog_gen.sources.bundle import LITTER
from catalog_gen.sources.disk import PASSED_OVER, Disk
from catalog_gen.sources.privacy.secrets import has_secret_name, holds_secret
from catalog_gen.sources.samples import sample_folder
from catalog_gen.text import one_line, printable, shorten

_SUBJECT_CHARS = 200
_ADDRESS = re.compile(r"""(?:"[^"]*"|[^\s<>()\[\],;"@]{1,256}+)@(?!v?\d[\d.]*(?![\w.-]))[\w\[][\w.\]-]*""")


class PastPaths:
    """Judges paths relative to the work tree `top`. `skill_folders` are all that ever held a skill's file."""

    def __init__(self, disk: Disk, top: str, sources: Sequence[Source], skill_folders: Collection[str]) -> None:
        self._disk, self._top, self._skill_folders = disk, top, skill_folders
        self._sources = [(source, disk.real(source.folder)) for source in sources]
        self._is_fetched = any(source.repository.kind == "git" for source in sources)
        self.is_private = cache(self._is_private)

    def _absolute(self, path: str) -> str:
        return os.path.join(self._top, *path.split("/")) if path else self._top

    def _in_sources(self, path: str) -> Iterator[tuple[Source, str]]:
        """Yields each source that contains the path, with the path from the top of that source's repository."""
        place = self._absolute(path)
        for source, folder in self._sources:
            if is_within(place, folder):
                yield source, join(source.path, relative(place, folder))

    def _is_private(self, path: str, is_folder: bool = False) -> bool:
        parent, privacy = posixpath.dirname(path), self._disk.privacy
        if parent and self.is_private(parent, True):
            return True
        place, in_sources = self._absolute(path), list(self._in_sources(path))
        for source, inner in in_sources:
            if inner != source.path and privacy.is_excluded(source, inner, is_folder):
                return True
            if not is_folder and has_secret_name(inner[len(source.path) :]):
                return True
        if is_folder:
            return False
        if not in_sources and privacy.excludes(place):
            return True
        try:
            return privacy.ignores.would_ignore(place, self._top, self._is_fetched)
        except OSError:
            return True

    def uncommitted_names(self) -> Iterator[str]:
        """Yields the names of the skills at the top of an excluded folder, or just inside it.

        Git may never have seen them.
        """
        for folder in self._disk.refused_folders:
            if is_within(folder, self._top):
                for pattern in (SKILL_FILE, f"*/{SKILL_FILE}"):
                    for file in glob(pattern, root_dir=folder):
                        yield os.path.dirname(file) or os.path.basename(folder)

    def location(self, path: str) -> Location | None:
        """Returns where the catalog would list a skill's file, if it were there today."""
        output = self._disk.output
        if self.is_private(path) or (output and is_within(self._absolute(path), output)):
            return None
        above = [folder for folder in folders_above(posixpath.dirname(path)) if folder in self._skill_folders]
        for source, inner in self._in_sources(path):
            outer = [found for folder in above for each, found in self._in_sources(folder) if each is source]
            is_sample = sample_folder(source, posixpath.dirname(inner), outer, self._disk.privacy.places)
            if not is_sample and not any(name in PASSED_OVER for name in inner[len(source.path) :].split("/")):
                return Location(source, inner, "library")
        return None

    def may_publish(self, folder: str, path: str) -> bool:
        """Tests whether a file in a skill's folder may be published, by its name alone."""
        if any(name in PASSED_OVER or name in LITTER for name in path.split("/")):
            return False
        if path != printable(path) or "\\" in path or has_secret_name(path) or holds_secret(path, b"", ()):
            return False
        return not self._disk.has_token(path) and not self.is_private(join(folder, path))


class Subjects:
    """Makes commit subjects fit to publish. `names` are those of the skills that are kept private."""

    def __init__(self, names: Collection[str], secrets: Sequence[str]) -> None:
        self._names, self._secrets = set(filter(None, map(_words, names))), secrets
        self._lengths = set(map(len, self._names))

    def shown(self, subject: str) -> str:
        if len(subject) > 4 * _SUBJECT_CHARS:  # The cut is at a space, so that no address is cut in two.
            subject = subject[: 4 * _SUBJECT_CHARS].rpartition(" ")[0]
        words = _words(subject) if self._names else ()
        phrases = (words[start : start + length] for length in self._lengths for start in range(len(words)))
        if not self._names.isdisjoint(phrases) or any(secret in subject for secret in self._secrets):
            return ""
        if "@" in subject or "://" in subject:
            subject = _ADDRESS.sub("…", redact(subject))
        return shorten(printable(one_line(masked_text(subject))), _SUBJECT_CHARS)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))
