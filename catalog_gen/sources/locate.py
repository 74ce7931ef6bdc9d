"""Turns settings into sources, by finding each one's folder and the repository that it belongs to."""

import os
import posixpath
import re
from collections.abc import Hashable, Iterator
from typing import Literal

from msgspec.structs import replace

from catalog_gen.agents.profiles import HOME_VARIABLES, MANAGED_FOLDERS
from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import is_local, redact, repository_name
from catalog_gen.model.lock import Wanted
from catalog_gen.model.settings import SettingKey, SourceSettings
from catalog_gen.model.skills import SKILL_FILE_NAMES
from catalog_gen.model.sources import THIS_REPOSITORY, Checkout, Remote, Repository, Source
from catalog_gen.parse.manifests.plugins import MANIFEST_FOLDERS
from catalog_gen.paths import inner_path, is_within, join, relative
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.locked import fetch_wanted, names_in_lock, repository_key
from catalog_gen.sources.git.program import git_top
from catalog_gen.sources.organisations.members import Organisations
from catalog_gen.sources.samples import main_git_folder
from catalog_gen.text import printable, stable_id

Kind = Literal["root", "marketplace"]
_HERE = ".", THIS_REPOSITORY
_COPIED_SETTINGS = "follow", "third_party", "tier", "owner", "fetch_plugins", "view_url", "edit_url", "submodules"


def remote_of(settings: SourceSettings, base: str) -> Remote:
    on_disk = is_local(settings.git) and not settings.git.startswith("file:")
    url = os.path.normpath(os.path.join(base, os.path.expanduser(settings.git))) if on_disk else settings.git
    return Remote(url, settings.ref)


def _key_and_name(url: str) -> tuple[str, str]:
    return repository_key(url), repository_name(url)


def make_source(kind: Kind, repository: Repository, path: str, name: str = "") -> Source:
    if repository.kind == "home" or (repository.key == "." and path):
        label = repository.show(path)
    else:
        label = printable(join(repository.name, path))
    return Source(stable_id(name or label, repository.key, path, kind), name or label, kind, repository, path)


class Locator:
    def __init__(self, project: Project, disk: Disk, fetcher: Fetcher) -> None:
        self.project, self.disk, self.places, self.fetcher = project, disk, disk.privacy.places, fetcher
        self.base = os.path.realpath(project.base)
        self.organisations = Organisations(project, fetcher)
        self.home = Repository("~", "home folder", os.path.realpath(os.path.expanduser("~")), "home")
        self.repositories = {self.home.root: self.home}
        self._fetched: dict[Hashable, Repository] = {}  # The key is the URL, `follow` and the ref.
        self._keys, self._names = {self.home.key}, {self.home.name}
        self.moved: dict[str, Repository] = {}  # The key is the folder's usual name.
        for variable, usual in HOME_VARIABLES.items():
            root = os.path.realpath(os.environ.get(variable) or self.home.absolute(usual))
            if root != os.path.realpath(self.home.absolute(usual)):
                self.moved[usual] = Repository(f"${variable}", f"${variable}", root, "home", usual_folder=usual)

    def in_home(self, folder: str) -> tuple[Repository, str] | None:
        """Returns the home folder, or the agent's moved folder, that holds `folder`, and the path in it."""
        for home in (*self.moved.values(), self.home):
            if is_within(folder, home.root):
                return home, join(home.usual_folder, relative(folder, home.root))
        return None

    def configured(self) -> list[Source]:
        settings = self.project.settings
        listed: list[tuple[Kind, SourceSettings]] = [("root", item) for item in settings.roots or ()]
        keys = [(name, at) for name in ("roots", "marketplaces") for at in range(len(getattr(settings, name) or ()))]
        listed += [("marketplace", item) for item in settings.marketplaces or ()]
        checkouts = self._fetch([item for _, item in listed if item.git])
        sources: dict[SettingKey, list[Source]] = {key: [] for key in keys}
        # An `org` comes last here, so that a repository that appears in it takes no named source's key.
        for key, (kind, item) in sorted(zip(keys, listed, strict=True), key=lambda each: bool(each[1][1].org)):
            if item.org:
                for member, fetched in self.organisations.members(key, item):
                    source = replace(self._remote(kind, member, fetched), discovered=True)
                    sources[key] += self._with_settings(source, key, member)
            elif not item.git:
                sources[key] = self._with_settings(self._local(kind, item), key, item)
            elif checkout := checkouts[item]:
                sources[key] = self._with_settings(self._remote(kind, item, checkout), key, item)
            else:
                self._git_repository(item, None)  # It keeps its key, which a namesake would otherwise take.
        return [source for each in sources.values() for source in each]

    def _with_settings(self, source: Source, key: SettingKey, item: SourceSettings) -> list[Source]:
        """Returns the source with its settings applied, followed by the clones in it."""
        source = replace(source, key=key, **{name: getattr(item, name) for name in _COPIED_SETTINGS})
        clones = self._clones_in(source) if item.repository and not item.git else ()
        return [replace(source, formerly=self._formerly(source.repository, item)), *clones]

    def _fetch(self, items: list[SourceSettings]) -> dict[SourceSettings, Checkout | None]:
        remotes = [remote_of(item, self.base) for item in items]
        in_lock = names_in_lock(remote.url for remote in remotes)
        wanted = []
        for item, remote in zip(items, remotes, strict=True):
            name = item.name or printable(join(repository_name(remote.url), inner_path(item.path) or ""))
            wanted.append(Wanted(name, in_lock[remote.url], remote, item.path, item.submodules, item.follow))
        return dict(zip(items, fetch_wanted(self.project, self.fetcher, wanted), strict=True))

    def _formerly(self, now: Repository, item: SourceSettings) -> tuple[tuple[str, str], ...]:
        """Returns a repository's former keys and names. Any `@ref` that ends today's is added to them too."""
        key, name = _key_and_name(remote_of(item, self.base).url) if item.git else (now.key, now.name)
        key_end, name_end = now.key.removeprefix(key), now.name.removeprefix(name)
        formers = (_HERE if url == "." else _key_and_name(url) for url in map(str.strip, item.former_urls))
        return tuple((key + key_end, name + name_end) for key, name in formers)

    def defaults(self, as_agent: bool) -> list[Source]:
        """Returns the default sources.

        `as_agent` adds what only an agent started here would read: parent folders and managed skills.
        """
        top = self._git_top(self.base) if as_agent else None
        repository = self._repository(top or self.base, relative(self.base, top) if top else "")
        here = make_source("root", repository, repository.start)
        sources = [] if repository is self.home else [here, *self._clones_in(here)]
        above = repository.start
        while above:
            above = posixpath.dirname(above)
            sources += [make_source("root", repository, join(above, folder)) for folder in self.places.project]
        for folder in self.places.home:
            store = folder in self.places.plugin_stores
            moved = self.moved.get(folder.partition("/")[0])
            homes = [moved] if moved else []
            if not (moved and store):  # Other agents still read the skills in the usual folder.
                homes.append(self.home)
            for home in homes:
                source = make_source("marketplace" if store else "root", home, folder)
                sources.append(replace(source, plugins_only=store))
        if as_agent:
            for system, folder in MANAGED_FOLDERS:
                managed = Repository("managed", "managed settings", os.path.realpath(system), "managed")
                sources.append(replace(make_source("root", managed, folder), tier="managed"))
        return [replace(source, named=False) for source in sources]

    def _git_repository(self, item: SourceSettings, checkout: Checkout | None) -> Repository:
        """Two refs are two repositories even at one commit, so that no id changes when they part."""
        remote = remote_of(item, self.base)
        # The default branch is one ref, whether or not a source names it.
        read = (checkout.ref, checkout.commit, checkout.submodules) if checkout else remote.ref
        identity = redact(remote.url), item.follow, read
        if identity not in self._fetched:
            key, name = _key_and_name(remote.url)
            if key in self._keys:
                key, name = f"{key}@{remote.ref or item.name}", f"{name}@{remote.ref}" if remote.ref else name
            repository = Repository(key, name, checkout.folder if checkout else "", "git", checkout)
            self._fetched[identity] = self._distinct(repository)
        return self._fetched[identity]

    def _remote(self, kind: Kind, item: SourceSettings, checkout: Checkout) -> Source:
        remote = remote_of(item, self.base)
        repository, path = self._git_repository(item, checkout), inner_path(item.path)
        real = os.path.realpath(repository.absolute(path or ""))
        if path is None or not self.disk.is_folder(real) or not is_within(real, repository.root):
            raise CatalogError(f"{remote.label} has no folder `{item.path}`. Correct the source's `path`.")
        return make_source(kind, repository, path, item.name)

    def _local(self, kind: Kind, item: SourceSettings) -> Source:
        folder, manifest = self._existing(item.path), ""
        if not os.path.isdir(folder):
            folder, file_name = os.path.split(folder)
            if file_name.endswith(".json"):
                kind, manifest = "marketplace", os.path.join(folder, file_name)
                inner = next((name for name in MANIFEST_FOLDERS if folder.replace(os.sep, "/").endswith(name)), "")
                folder = os.path.normpath(folder[: len(folder) - len(inner)])
            elif file_name.lower() not in SKILL_FILE_NAMES:
                raise CatalogError(f"The source `{item.path}` is a file. Name the folder that holds the skills.")
        found = self.in_home(folder)
        if found and found[0].usual_folder and self._is_agents_at_home(found[1]):
            repository, path = found
        else:
            root = self._root_of(folder, item)
            repository, path = self._repository(os.path.realpath(root)), relative(folder, root)
        store = repository.kind == "home" and path.startswith(self.places.plugin_homes)
        source = make_source(kind, repository, path, item.name)
        return replace(source, plugins_only=store, manifest=join(path, relative(manifest, folder)) if manifest else "")

    def _existing(self, typed: str) -> str:
        for path in (typed, typed.strip().replace("\\", "/")):
            expanded = self.home.root + path[1:] if re.match(r"~(/|$)", path) else path
            if self.disk.exists(folder := os.path.normpath(os.path.join(self.base, expanded))):
                return folder
        where = os.path.basename(self.project.config_file) if self.project.config_file else "the current folder"
        raise CatalogError(f"The source `{typed}` does not exist. Correct the path, which is relative to {where}.")

    def _is_agents_at_home(self, path: str) -> bool:
        leads_to_one = any(f"{known}/".startswith(f"{path}/") for known in self.places.home)
        return leads_to_one or bool(self.places.home_folder(path))

    def _root_of(self, folder: str, item: SourceSettings) -> str:
        in_home = relative(folder, self.home.root) if is_within(folder, self.home.root) else None
        if in_home is not None and self._is_agents_at_home(in_home):
            return self.home.root
        agents = self.places.split(folder.replace(os.sep, "/"))
        own = os.path.normpath(agents[0] or os.sep) if agents else folder
        if self.places.leads_to_agent_folder(folder.replace(os.sep, "/")):
            own = os.path.dirname(folder)
        if item.repository:
            return own
        top = self._git_top(folder) or (self.base if is_within(folder, self.base) else None)
        return top or (self.home.root if item.path.startswith("~") and not agents else own)

    def _git_top(self, folder: str) -> str | None:
        """A home folder kept in git is still not a project."""
        top = git_top(folder)
        return None if top == self.home.root else top

    def _repository(self, root: str, start: str = "") -> Repository:
        if root not in self.repositories:
            if root in (self.base, self._git_top(self.base)):
                key, name = _HERE
            else:
                name = os.path.basename(root)
                key = relative(root, self.base) if is_within(root, self.base) else name
                if key in self._keys:
                    key = name = f"{os.path.basename(os.path.dirname(root))}/{name}"
            self.repositories[root] = self._distinct(Repository(key, printable(name), root, start=start))
        return self.repositories[root]

    def _distinct(self, repository: Repository) -> Repository:
        key = repository.key
        while key in self._keys:
            key += "+"
        repository = replace(repository, key=key, shares_name=repository.name in self._names)
        self._keys.add(key)
        self._names.add(repository.name)
        return repository

    def _clones_in(self, source: Source) -> Iterator[Source]:
        """Yields a source for each clone in a plain folder of clones, such as ~/code."""
        if source.path or source.repository is self.home or self._git_top(source.folder):
            return
        for name in self.disk.names(source.folder):
            clone = os.path.join(source.folder, name)
            if not name.startswith(".") and not os.path.islink(clone) and os.path.lexists(os.path.join(clone, ".git")):
                if is_within(main_git_folder(self.disk, clone), source.folder):
                    continue  # It is another checkout of a clone that is here.
                made = make_source(source.kind, self._repository(clone), "")
                yield replace(source, id=made.id, name=made.name, repository=made.repository, named=False)
