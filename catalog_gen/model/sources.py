"""Where skills come from: repositories, sources, marketplaces and plugins."""

from __future__ import annotations

import os
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from msgspec import Struct

from catalog_gen.git_urls import repository_name, same_host, shareable
from catalog_gen.text import printable

Tier = Literal["managed", "project", "global", "library", "plugin", "builtin"]
THIS_REPOSITORY = "this repository"  # Every catalog gives this name to the repository that holds its settings.
TIERS: tuple[Tier, ...] = get_args(Tier)


class Checkout(Struct, frozen=True, cache_hash=True):
    """One commit of a remote repository, unpacked in the cache."""

    url: str  # It has no credentials.
    ref: str  # The branch, tag or commit that was fetched.
    commit: str
    git_dir: str
    folder: str
    pinned: bool  # The ref was asked for, and is not just the default branch.
    stale: str = ""  # Why the remote could not be reached, if this cached copy is used instead.
    submodules: tuple[Submodule, ...] = ()  # Only those that were asked for are listed, outer ones first.
    locked: bool = False  # The commit comes from the lock file.
    is_blank: bool = False  # It has no commit, or no skill file or manifest in the part that was fetched.
    has_submodules: bool = True  # It is False only if there are known to be none.


class Submodule(Struct, frozen=True, cache_hash=True):
    path: str  # It is relative to the outermost repository.
    checkout: Checkout | None = None
    problem: str = ""  # Why it could not be fetched.


class Repository(Struct, frozen=True, cache_hash=True):
    """The folder that paths are relative to."""

    key: str  # It is the same on every machine, so ids can be made from it.
    name: str
    root: str
    kind: Literal["local", "git", "home", "managed"] = "local"
    checkout: Checkout | None = None
    start: str = ""  # The folder inside it where an agent would be started.
    usual_folder: str = ""  # If a variable has moved an agent's folder here, paths begin with its usual name.
    shares_name: bool = False  # An earlier repository has the same name.

    @property
    def prefix(self) -> str:
        """The prefix of this repository's paths where they are printed beside those of other repositories."""
        return printable(self.key) if self.shares_name else self.name

    def show(self, path: str) -> str:
        if self.usual_folder:
            return printable(self.key + path.removeprefix(self.usual_folder))
        return printable(f"~/{path}" if self.kind == "home" else path or ".")

    def tell_apart(self, shown: str, others: Container[str]) -> str:
        """Adds the repository's name to a shown path if one of the others reads the same."""
        return f"{shown} in {self.name}" if shown in others else shown

    def absolute(self, path: str) -> str:
        if self.usual_folder and f"{path}/".startswith(f"{self.usual_folder}/"):
            path = path[len(self.usual_folder) + 1 :]
        return self.root.rstrip(os.sep) + os.sep + path.replace("/", os.sep) if path else self.root


class ManifestField(Struct, frozen=True, cache_hash=True):
    """One field of a manifest."""

    key: str  # Examples are `category` and `source.sha`.
    digest: str  # The value's digest is compared, and never shown.
    shown: str = ""  # The value, if it is known to be no secret.


class Declaration(Struct, frozen=True, cache_hash=True):
    """What one manifest says of a plugin: its marketplace entry, or its own plugin.json."""

    folder: str  # The manifest's folder, such as `.claude-plugin`.
    name: str
    skills: tuple[str, ...] = ()
    lists_skills: bool = False  # It is True for an empty list too.
    strict: bool = True
    lists_components: bool = False
    source: str = ""  # An entry's local path, as it was typed.
    plugin_root: str = ""
    broken: bool = False
    version: str = ""
    dependencies: tuple[str, ...] = ()  # Each is a plugin, as `name` or `name@marketplace`.
    marketplace: str = ""  # The marketplace's name in the entry's own file. Another agent's file may differ.
    fields: tuple[ManifestField, ...] = ()
    bare_url: bool = False  # The entry's `source` is a URL where an object belongs, so no agent installs it.
    standard: bool = False  # It is a plugin.json of the Agent Plugins standard, which cannot list skills.


class Install(Struct, frozen=True, cache_hash=True):
    """A plugin that an agent has installed, and the folder it loads it from."""

    agent: str
    plugin: str
    marketplace: str
    folder: str
    enabled: bool
    entry: Declaration | None = None
    lacks: str = ""  # A plugin that it depends on, and that does not load.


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
    named: bool = True  # It is False for a default source, which gets no finding for being empty.
    plugins_only: bool = False  # It is a store of plugins, so the agent folders in it belong to no project.
    manifest: str = ""  # The path of a marketplace file that is not in a usual place.
    fetch_plugins: bool | tuple[str, ...] = False
    submodules: bool = False
    follow: bool = False  # The lock does not pin it.
    third_party: bool = False  # The team cannot edit it.
    discovered: bool = False  # Only an `org` names it, so it is listed and never shipped.
    install: Install | None = None
    key: tuple[str | int, ...] = ()  # Its place in the settings, such as ("roots", 2).
    formerly: tuple[tuple[str, str], ...] = ()  # The keys and names that its repository has had.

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
    manifests: tuple[str, ...]  # The folders that have a marketplace.json, such as `.claude-plugin`.
    owner_email: str = ""
    origin: str = ""  # Its repository's web address. It is known only if the name is a reserved one.
    unusable: tuple[str, ...] = ()  # The folders whose marketplace.json could not be read.
    # These come from Claude Code's file. `renames` leads from a former name to the new one, or to "" if it was removed.
    entry_names: tuple[str, ...] = ()
    renames: tuple[tuple[str, str], ...] = ()

    def folder_read(self, folders: tuple[str, ...]) -> str | None:
        """Returns the folder whose manifest an agent reads. It reads the first one that exists, and no other."""
        return next((folder for folder in folders if folder in self.manifests or folder in self.unusable), None)


class Plugin(Struct, frozen=True, cache_hash=True):
    id: str
    name: str
    source: Source
    path: str | None  # It is None for an external plugin.
    declared_at: tuple[Repository, str, int]  # The file and line that a finding about the plugin points at.
    marketplace: Marketplace | None = None
    description: str = ""
    version: str = ""
    author: str = ""
    external: str = ""  # Where an external plugin lives.
    external_address: tuple[str, str, str] = ("", "", "")  # An external plugin's URL, ref and folder.
    entries: tuple[Declaration, ...] = ()
    manifests: tuple[Declaration, ...] = ()
    start_hook: bool = False
    displaced_by: str = ""  # The name of its marketplace entry, if an earlier entry has taken that name.

    @property
    def folder(self) -> str:
        return self.source.repository.absolute(self.path or "")

    @property
    def has_top_manifest(self) -> bool:
        return any(not each.folder for each in self.manifests)

    def entry_for(self, folders: tuple[str, ...]) -> Declaration | None:
        """Returns the entry by which an agent that looks in these folders can install the plugin."""
        folder = self.marketplace.folder_read(folders) if self.marketplace else None
        return next((entry for entry in self.entries if entry.folder == folder and not entry.bare_url), None)

    @property
    def entry_name(self) -> str:
        """The name to install it by, which may differ from the prefix of its skills."""
        return self.entries[0].name if self.entries else self.name


class Location(Struct, frozen=True, cache_hash=True):
    """One path by which a skill file is reached."""

    source: Source
    path: str  # The file's path in the repository, with links unresolved.
    tier: Tier
    outer_skills: tuple[str, ...] = ()  # The folders above it that are skills themselves, outermost first.
    linked_file: bool = False
    sample: str = ""  # The folder above it, such as `tests`, that makes it a sample.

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
    commit: str = ""  # The lock's commit, which is read in place of the ref's newest.
    default_branch: str = ""  # It comes from the lock too.
    is_discovered: bool = False  # If so, its history is not fetched while it has no skills.
    whole_folder: str | None = None  # Every file in this folder is read, as in a plugin.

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
    path: str = ""  # The real file's path in that commit. It is empty if the file is not committed.
    view_url: str = ""
    edit_url: str = ""
    last_change: str = ""
    owner: str = ""
    in_submodule: bool = False
    pin: str = ""  # The branch, tag or full commit to ask for. It is empty for the default branch.


class WorkTree(Struct, frozen=True):
    """The git checkout that a folder is in. Outside git only `top` is known."""

    top: str
    url: str = ""
    ref: str = ""
    commit: str = ""
    is_submodule: bool = False  # It is a submodule of the repository that it was reached from.
    pin: str = ""  # It means the same as `Provenance.pin`.


def from_elsewhere(repository: str | None) -> str:
    """Returns the name of a published catalog's repository, for a reader who is in another repository."""
    return "the catalog's repository" if repository == THIS_REPOSITORY else repository or "the catalog"
