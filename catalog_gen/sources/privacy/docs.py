"""Keeps private skills and plugins out of the site when they are in its docs folder, which is copied whole."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from catalog_gen import limits
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, SKILL_FILE_NAMES
from catalog_gen.model.snapshot import Bundled
from catalog_gen.model.sources import Source
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.paths import is_within, relative
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.file_system import FileSystem
from catalog_gen.sources.git.program import git_top
from catalog_gen.sources.privacy.rules import FolderItem
from catalog_gen.sources.privacy.secrets import has_secret_name, holds_secret


class PrivateDocs:
    """The site's other pages are not judged: `exclude: [docs/]` only says to look for no skills there."""

    def __init__(self, snapshot: Bundled, disk: Disk, secrets: Sequence[str], docs_dir: str) -> None:
        self._privacy, self._secrets, self._docs = disk.privacy, secrets, os.path.realpath(docs_dir)
        self._masked, self._has_token = disk.masked, disk.has_token
        self._files = FileSystem()  # A preview would take each new page that `disk` saw for a change of the sources.
        self._top = git_top(self._privacy.base) or self._privacy.base
        self._listed = {skill.real_file for skill in snapshot.skills.values()}
        self._skill_folders: set[str] = set()
        self._published: set[str] = set()
        for skill in snapshot.skills.values():
            bundle = snapshot.bundles[skill.id]
            for folder in {skill.real_folder, *(at.source.repository.absolute(at.folder) for at in skill.locations)}:
                if bundle.digest and is_within(folder, self._docs):
                    self._skill_folders.add(folder)
                    paths = {skill.location.file_name, *(file.path for file in bundle.files)}
                    paths.difference_update(bundle.with_credentials)
                    self._published.update(str(Path(folder, path)) for path in paths)
        self._plugins = {
            plugin.source.repository.absolute(plugin.path): plugin.source
            for plugin in snapshot.plugins.values()
            if plugin.path is not None
        }
        self._is_private_skill = cache(self._holds_private_skill)
        self.skills: set[str] = set()  # These are the folders of the private skills that were found.

    def withholds(self, path: str) -> bool:
        """Tests whether a path, relative to the docs folder, is kept out of the site."""
        file = str(Path(self._docs, path))
        if self._privacy.holds_usage(file, os.path.realpath(file)):
            return True
        if file in self._published:
            return False
        above = [str(folder) for folder in Path(file).parents if is_within(str(folder), self._docs)]
        if private := next(filter(self._is_private_skill, self._possible_skills(file)), None):
            self.skills.add(private)
            return True
        if not self._skill_folders.isdisjoint(above):
            return True
        return any(self._refuses(self._plugins[folder], folder, file) for folder in above if folder in self._plugins)

    def _possible_skills(self, file: str) -> Iterator[str]:
        """Yields the folders above a file, by its own path and its real one, except those that hold the whole site."""
        for place in dict.fromkeys((file, os.path.realpath(file))):
            for folder in map(str, Path(place).parents):
                if is_within(self._docs, folder):
                    break
                yield folder

    def _holds_private_skill(self, folder: str) -> bool:
        names = (name for name in self._files.names(folder) if name.lower() in SKILL_FILE_NAMES)
        return any(self._is_private_file(os.path.join(folder, name)) for name in names)

    def _is_private_file(self, file: str) -> bool:
        real, name = os.path.realpath(file), os.path.basename(file)
        if self._privacy.excludes(file):
            is_private = True
        else:
            is_private = real not in self._listed and any(map(self._is_kept_back, {file, real}))
        return is_private and (name == SKILL_FILE or self._has_skill_fields(real, name in CAPABILITY_FILES))

    def _is_kept_back(self, place: str) -> bool:
        top = next((top for top in (self._docs, self._top) if is_within(place, top)), os.path.dirname(place))
        if self._privacy.excludes(place) or has_secret_name(relative(place, top)):
            return True
        try:
            return self._privacy.ignores.is_ignored(place, top)
        except OSError:
            return True

    def _has_skill_fields(self, file: str, capability: bool) -> bool:
        """An ordinary page may be named `skill.md`."""
        try:
            return "name" in parse_document(self._files.read_bytes(file, limits.SKILL_FILE_BYTES), capability).fields
        except OSError:
            return False

    def _refuses(self, source: Source, plugin_folder: str, file: str) -> bool:
        place = os.path.join(os.path.realpath(os.path.dirname(file)), os.path.basename(file))
        entry = FolderItem(source, relative(file, source.repository.root), place, os.path.realpath(file))
        own_file = os.path.join(os.path.realpath(plugin_folder), "plugin.json")
        try:
            if self._has_token(entry.path) or self._privacy.refusal(entry, [os.path.realpath(source.folder)], own_file):
                return True
            data = self._files.read_content(file, limits.BUNDLED_FILE_BYTES)[0]
            return holds_secret(entry.real, data, self._secrets) or bool(self._masked(entry.path, data).data)
        except OSError:
            return True
