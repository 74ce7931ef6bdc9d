"""The types that describe what a change does to a catalog, as `diff` reports it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from msgspec import Struct

from catalog_gen.model.export import Export
from catalog_gen.model.findings import Finding
from catalog_gen.model.snapshot import Checked

ChangeKind = Literal["removed", "renamed", "added", "changed"]
Subject = Literal["skill", "plugin", "marketplace", "collection", "exported plugin"]
# Riskiest first.
Topic = Literal[
    "runs", "dangling", "winner", "stops-loading", "no-update", "copy", "name", "trigger", "starts-loading", "content"
]
TOPICS: tuple[Topic, ...] = get_args(Topic)


class Fingerprint(Struct, frozen=True):
    """Identifies a file's state. It is only compared, and never shown."""

    digest: str = ""  # for a link, of the file that it leads to
    executable: bool = False
    link: str = ""  # its target


class Shipped(Struct, frozen=True):
    fingerprint: Fingerprint
    name: str  # its path, or that of the unread folder that it is in; empty if it is excluded
    is_read: bool = True


Contents = Mapping[str, Shipped]  # by the path inside the folder


Licences = Mapping[str, Mapping[str, bytes]]  # by an exported plugin's name: each licence file's path and text


class Side(Struct, frozen=True):
    """The contents that are shipped on one side of a comparison, by the id of their owner."""

    skills: Mapping[str, Contents]
    plugins: Mapping[str, Contents]  # without the skills and plugins inside
    marketplaces: Mapping[str, Contents]
    by_path: Mapping[tuple[str, str], str]  # the id of each of the skills, by its repository's key and its file


@dataclass(frozen=True, kw_only=True)
class Planned(Checked):
    """One side of a comparison: a checked catalog, and what its export would ship."""

    export: Export | None  # where the settings ask for one
    licence_files: Licences


class Comparison(Struct, frozen=True):
    """The two catalogs that a review compares: that of the base commit, and that of the working tree."""

    before: Planned
    after: Planned
    then: Side
    now: Side
    reviewed: frozenset[str]  # the keys of the repositories under review
    commits: tuple[str, ...]  # that `before` was read at
    unrelated: tuple[str, ...] = ()  # the names of the repositories in which no merge base was found
    changed_settings: str = ""  # the name of the settings file, if it differs from the base's
    absent: frozenset[str] = frozenset()  # the keys of the base's repositories that today's side could not fetch
    unread: tuple[str, ...] = ()  # a sentence on each thing that could not be read
    project_files: tuple[str, ...] = ()  # a project's own hooks, servers, commands and subagents that differ


class Detail(Struct, frozen=True):
    topic: Topic
    label: str  # never a skill's text
    values: tuple[str, ...] = ()
    place: str = ""  # a file and line


class Change(Struct, frozen=True, kw_only=True):
    kind: ChangeKind
    name: str
    subject: Subject
    qualified_name: str
    path: str
    repository: str
    old_name: str = ""  # this and the next only if it is renamed
    old_path: str = ""
    details: tuple[Detail, ...] = ()  # riskiest first
    fetched: bool = True  # False for an external plugin, of which only the entry is known


class SourceChange(Struct, frozen=True):
    name: str
    old_commit: str  # empty if it is new, or local
    commit: str  # empty if it is gone, or local
    new_skills_not_included: int = 0
    new_plugins_not_included: int = 0


class FilePatch(Struct, frozen=True, kw_only=True):
    kind: ChangeKind
    repository: str  # empty for a licence file above what ships, whose path begins with it
    path: str
    old_path: str  # only if it is renamed
    runs: bool  # it is code, or declares a command
    notes: tuple[str, ...]  # what the lines do not show; never a skill's text
    diff: str  # unified hunks, with credentials masked and invisible characters spelt out


class HostComparison(Struct, frozen=True):
    """The host's page that compares a source's old and new commit."""

    name: str
    url: str


class Patch(Struct, frozen=True):
    files: tuple[FilePatch, ...]  # what runs comes first
    comparisons: tuple[HostComparison, ...]


class Review(Struct, frozen=True):
    commits: tuple[str, ...]
    changes: tuple[Change, ...]  # riskiest first
    findings: tuple[Finding, ...]  # the new ones
    changed_settings: str = ""
    sources: tuple[SourceChange, ...] = ()
    unread: tuple[str, ...] = ()
    project_files: tuple[str, ...] = ()
    patch: Patch | None = None  # where it was asked for
