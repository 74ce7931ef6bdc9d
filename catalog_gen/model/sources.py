"""Where skills come from: repositories, sources, marketplaces and plugins."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from msgspec import Struct

from catalog_gen.git_urls import repository_name, same_host, shareable
from catalog_gen.text import printable

Tier = Literal["managed", "project", "global", "library", "plugin", "builtin"]
THIS_REPOSITORY = "this repository"  # what every catalog calls the one that holds its settings
TIERS: tuple[Tier, ...] = get_args(Tier)


class Checkout(Struct, frozen=True, cache_hash=True):
    """One commit of a remote repository, unpacked in the cache."""

    url: str  # without credentials
    ref: str  # the branch, tag or commit that was fetched
    commit: str
    git_dir: str
    folder: str
    pinned: bool  # the ref was asked for, and is not just the default branch
    stale: str = ""  # why the remote could not be reached, if this copy stands in for it
    submodules: tuple[Submodule, ...] = ()  # those that were asked for, outer ones first
    locked: bool = False  # the commit is the lock file's
    is_blank: bool = False  # it has no commit, or no file by the name of a skill or a manifest as far as was fetched
    has_submodules: bool = True  # False if it is known to have none


class Submodule(Struct, frozen=True, cache_hash=True):
    path: str  # from the top of the outermost repository
    checkout: Checkout | None = None
    problem: str = ""  # why it could not be fetched


class Repository(Struct, frozen=True, cache_hash=True):
    """The folder that paths are relative to."""

    key: str  # the same on every machine, so ids can be made from it
    name: str
    root: str
    kind: Literal["local", "git", "home", "managed"] = "local"
    checkout: Checkout | None = None
    start: str = ""  # the folder inside it where an agent would be started
    usual_folder: str = ""  # for an agent's folder that a variable has moved: its usual name, which paths begin with
    shares_name: bool = False  # with an earlier repository

    @property
    def prefix(self) -> str:
        """The prefix of this repository's paths where they are printed beside those of other repositories."""
        return printable(self.key) if self.shares_name else self.name

    def show(self, path: str) -> str:
        if self.usual_folder:
            return printable(self.key + path.removeprefix(self.usual_folder))
        return printable(f"~/{path}" if self.kind == "home" else path or ".")

    def absolute(self, path: str) -> str:
        if self.usual_folder and f"{path}/".startswith(f"{self.usual_folder}/"):
            path = path[len(self.usual_folder) + 1 :]
        return self.root.rstrip(os.sep) + os.sep + path.replace("/", os.sep) if path else self.root


class ManifestField(Struct, frozen=True, cache_hash=True):
    """One field of a manifest."""

    key: str  # such as `category` or `source.sha`
    digest: str  # of its value. It is compared, and never shown
    shown: str = ""  # its value, if that is known to be no secret


class Declaration(Struct, frozen=True, cache_hash=True):
    """What one manifest says of a plugin: its marketplace entry, or its own plugin.json."""

    folder: str  # such as `.claude-plugin`
    name: str
    skills: tuple[str, ...] = ()
    lists_skills: bool = False  # true for an empty list too
    strict: bool = True
    lists_components: bool = False
    source: str = ""  # an entry's local path, as typed
    plugin_root: str = ""
    broken: bool = False
    version: str = ""
    dependencies: tuple[str, ...] = ()  # plugins, as `name` or `name@marketplace`
    marketplace: str = ""  # for an entry: the name in its own file, which another agent's file need not share
    fields: tuple[ManifestField, ...] = ()  # all of them
    bare_url: bool = False  # an entry's `source` is a URL where an object belongs, so no agent installs it
    standard: bool = False  # a plugin.json of the Agent Plugins standard, which cannot list skills


class Install(Struct, frozen=True, cache_hash=True):
    """A plugin that an agent has installed, and the folder it loads it from."""

    agent: str
    plugin: str
    marketplace: str
    folder: str
    enabled: bool
    entry: Declaration | None = None
    lacks: str = ""  # a plugin that it depends on, and that does not load


class Source(Struct, frozen=True, cache_hash=True):
    id: str
    name: str
    kind: Literal["root", "marketplace"]
    repository: Repository
    path: str
    tier: Tier | None = None
    owner: str = ""
    view_url: str = ""
    edit_url: str = ""
    named: bool = True  # False for a default, which may be empty without a word
    plugins_only: bool = False  # a store of plugins: the agent folders in it belong to nobody's project
    manifest: str = ""  # a marketplace file in a place of its own
    fetch_plugins: bool | tuple[str, ...] = False
    submodules: bool = False
    follow: bool = False  # the lock does not hold it
    third_party: bool = False  # the team cannot edit it
    discovered: bool = False  # only an `org` names it, so it is listed and never shipped
    install: Install | None = None
    key: tuple[str | int, ...] = ()  # where it stands in the settings, such as ("roots", 2)
    formerly: tuple[tuple[str, str], ...] = ()  # the keys and names that its repository has had

    @property
    def folder(self) -> str:
        return self.repository.absolute(self.path)


class Marketplace(Struct, frozen=True, cache_hash=True):
    id: str
    name: str
    description: str
    owner: str
    source: Source
    path: str
    manifests: tuple[str, ...]  # folders, such as `.claude-plugin`
    owner_email: str = ""
    origin: str = ""  # the web address of its repository, where its name is one that only some may use
    unusable: tuple[str, ...] = ()  # the folders whose marketplace.json could not be read
    # From Claude Code's file: every entry's name, and what `renames` makes of former ones (empty for removed).
    entry_names: tuple[str, ...] = ()
    renames: tuple[tuple[str, str], ...] = ()

    def folder_read(self, folders: tuple[str, ...]) -> str | None:
        """Returns the folder whose manifest an agent reads. It reads the first one that exists, and no other."""
        return next((folder for folder in folders if folder in self.manifests or folder in self.unusable), None)


class Plugin(Struct, frozen=True, cache_hash=True):
    id: str
    name: str
    source: Source
    path: str | None  # None for an external plugin
    declared_at: tuple[Repository, str, int]  # the file and line that a finding about it points at
    marketplace: Marketplace | None = None
    description: str = ""
    version: str = ""
    author: str = ""
    external: str = ""  # where an external plugin lives
    external_address: tuple[str, str, str] = ("", "", "")  # its URL, ref and folder
    entries: tuple[Declaration, ...] = ()
    manifests: tuple[Declaration, ...] = ()
    start_hook: bool = False
    displaced_by: str = ""  # the name of its marketplace entry, where an earlier entry has taken that

    @property
    def has_top_manifest(self) -> bool:
        return any(not each.folder for each in self.manifests)

    def entry_for(self, folders: tuple[str, ...]) -> Declaration | None:
        """The entry that an agent which looks in these folders can install it by."""
        folder = self.marketplace.folder_read(folders) if self.marketplace else None
        return next((entry for entry in self.entries if entry.folder == folder and not entry.bare_url), None)

    @property
    def entry_name(self) -> str:
        """The name to install it by, which may differ from the prefix of its skills."""
        return self.entries[0].name if self.entries else self.name


class Location(Struct, frozen=True, cache_hash=True):
    """One path by which a skill file is reached."""

    source: Source
    path: str  # of the file, relative to the repository, links unresolved
    tier: Tier
    outer_skills: tuple[str, ...] = ()  # the folders above it that are skills themselves, outermost first
    linked_file: bool = False
    sample: str = ""  # the folder above it, such as `tests`, that makes it a sample

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder_name(self) -> str:
        return printable(self.folder.rpartition("/")[2] or os.path.basename(self.source.repository.root))

    @property
    def shown(self) -> str:
        return self.source.repository.show(self.path)


@dataclass(frozen=True)
class Remote:
    url: str = field(repr=False)
    ref: str = ""
    askpass: bool = True
    commit: str = ""  # the lock's, which is read in place of the ref's newest
    default_branch: str = ""  # likewise
    is_discovered: bool = False  # so its history is not fetched while it is blank
    whole_folder: str | None = None  # one of which every file is read, as a plugin's is, whatever its names say

    def named_by(self, url: str) -> Remote:
        """An askpass program tends to give one token to whoever asks, so a remote may not steer it to another host."""
        return self if not url or same_host(url, self.url) else replace(self, askpass=False)

    @property
    def label(self) -> str:
        return (shareable(self.url) or repository_name(self.url)) + (f" at {self.ref}" if self.ref else "")


class Provenance(Struct, frozen=True, cache_hash=True):
    clone_url: str = ""
    web_url: str = ""
    ref: str = ""
    commit: str = ""
    path: str = ""  # of the real file in that commit; empty if it is not committed
    view_url: str = ""
    edit_url: str = ""
    last_change: str = ""
    owner: str = ""
    in_submodule: bool = False
    pin: str = ""  # the branch, tag or full commit to ask for; empty for the default branch


class WorkTree(Struct, frozen=True):
    """The git checkout that a folder is in. Outside git only `top` is known."""

    top: str
    url: str = ""
    ref: str = ""
    commit: str = ""
    is_submodule: bool = False  # of the repository that it was reached from
    pin: str = ""  # as in Provenance


def from_elsewhere(repository: str | None) -> str | None:
    """Returns the name of a published catalog's repository, for a reader who is in another repository."""
    return "the catalog's repository" if repository == THIS_REPOSITORY else repository
