"""Lists what a skill, a plugin or a marketplace ships, the files that the catalog does not read included."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from catalog_gen.model.components import PluginFolder
from catalog_gen.model.review import Contents, Fingerprint, Shipped, Side
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.model.sources import Plugin, Repository, Source
from catalog_gen.paths import below, is_within, join, relative
from catalog_gen.sources.disk import Disk
from catalog_gen.text import printable

# This gives the fingerprint of a file or link as a commit would hold it, or None if no commit would.
Committed = Callable[[Repository, str], Fingerprint | None]


def on_disk(place: str) -> Fingerprint | None:
    """Returns the fingerprint of a file on disk, or None for a folder or a missing path."""
    try:
        mode = os.lstat(place).st_mode
        if stat.S_ISLNK(mode):
            return Fingerprint(link=os.readlink(place))
        if not stat.S_ISREG(mode):
            return None
        with open(place, "rb") as file:
            return Fingerprint(hashlib.file_digest(file, "sha256").hexdigest(), bool(mode & stat.S_IXUSR))
    except PermissionError:
        return Fingerprint("unreadable")
    except OSError:
        return None


@dataclass
class Lister:
    """Lists the files that are shipped on one side of a comparison."""

    disk: Disk
    committed: Committed
    repinned: Mapping[str, Sequence[str]]  # Each repository's key has the submodules whose commit differs.

    def side(self, snapshot: Related, reviewed: frozenset[str]) -> Side:
        skills = {
            id: self._skill(s, snapshot.bundles[id])
            for id, s in snapshot.skills.items()
            if s.repository.key in reviewed
        }
        plugins = {
            id: self._plugin(plugin, snapshot.folders[id])
            for id, plugin in snapshot.plugins.items()
            if id in snapshot.folders and plugin.source.repository.key in reviewed
        }
        marketplaces = {
            id: self._folder(each.source, each.path, snapshot.manifests[id])
            for id, each in snapshot.marketplaces.items()
            if each.source.repository.key in reviewed
        }
        by_path = {(skill.repository.key, skill.location.path): skill.id for skill in snapshot.each(skills)}
        return Side(skills, plugins, marketplaces, by_path)

    def _skill(self, skill: Skill, bundle: Bundle) -> Contents:
        repository, location = skill.repository, skill.location
        contents = dict(self._folder(skill.source, location.folder, bundle))
        own = self._file(repository, os.path.join(skill.real_folder, location.file_name), skill.real_file)
        contents[location.file_name] = Shipped(own, printable(location.file_name))
        contents |= self._absent_submodules(skill.source, location.folder)
        return contents | self._links(repository, location.folder, ["."])

    def _plugin(self, plugin: Plugin, folder: PluginFolder) -> Contents:
        top, inner = plugin.path or "", (path for path, _ in (*folder.skills, *folder.plugins))
        contents = dict(self._folder(plugin.source, top, folder.bundle))
        contents |= self._absent_submodules(plugin.source, top)
        return contents | self._links(plugin.source.repository, top, inner)

    def _absent_submodules(self, source: Source, top: str) -> dict[str, Shipped]:
        """If a submodule is not checked out, only its pinned commit can be compared."""
        contents = {}
        for path in self.repinned.get(source.repository.key, ()):
            inner, place = below(path, top), source.repository.absolute(path)
            if inner and not self.disk.names(place) and (pin := self.committed(source.repository, place)):
                name = "" if self.disk.privacy.is_excluded(source, path, is_folder=True) else printable(inner)
                contents[inner] = Shipped(pin, name, is_read=False)
        return contents

    def _links(self, repository: Repository, top: str, paths: Iterable[str]) -> dict[str, Shipped]:
        """Returns those of `paths` that are symbolic links."""
        places = {path: self._place(repository, top if path == "." else join(top, path)) for path in paths}
        found = {path: self.committed(repository, place) for path, place in places.items()}
        return {path: Shipped(each, printable(path)) for path, each in found.items() if each and each.link}

    def _folder(self, source: Source, top: str, bundle: Bundle) -> Contents:
        repository = source.repository
        contents = self._links(repository, top, (path for path, _ in bundle.links))
        for file in bundle.files:
            place = self._place(repository, join(top, file.path))
            if self.committed(repository, place):
                contents[file.path] = Shipped(self._file(repository, place, file.real), file.path)
        for unread in bundle.unread:
            start = unread.path.rstrip("/")
            for path, place, found in self._walk(repository, start, unread.place):
                if not unread.reason or self._is_excluded(source, join(top, path), place):
                    name = ""
                else:  # A folder is named for all that is in it, as it is on the site.
                    name = f"{start}/" if start and path != start else path
                contents[path] = Shipped(found, printable(name), is_read=False)
        return contents

    def _place(self, repository: Repository, path: str) -> str:
        folder, name = os.path.split(repository.absolute(path))
        return os.path.join(self.disk.real(folder), name)

    def _file(self, repository: Repository, place: str, real: str) -> Fingerprint:
        """Behind a link, both the link and the file that it leads to count."""
        link, content = (self.committed(repository, each) or Fingerprint() for each in (place, real))
        return replace(content, link=link.link)

    def _is_excluded(self, source: Source, path: str, place: str) -> bool:
        paths = path, relative(place, source.repository.root)
        return any(self.disk.privacy.is_excluded(source, each) for each in paths)

    def _walk(self, repository: Repository, path: str, place: str) -> Iterator[tuple[str, str, Fingerprint]]:
        """A link is followed only inside the repository, and never back to a folder above it."""
        waiting, seen = [(path, place)], set()
        while waiting:
            path, place = waiting.pop()
            real = os.path.realpath(place)
            is_inside = is_within(real, repository.root) and ".git" not in relative(real, repository.root).split("/")
            if found := self.committed(repository, place):
                yield path, place, self._file(repository, place, real) if is_inside else found
            is_way_back = real != place and is_within(place, real) and path
            if is_inside and real not in seen and not is_way_back and os.path.isdir(real):
                seen.add(real)
                with suppress(OSError):
                    waiting += [(join(path, name), os.path.join(real, name)) for name in sorted(os.listdir(real))]
