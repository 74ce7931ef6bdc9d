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
# The riskiest topic comes first.
Topic = Literal[
    "runs", "dangling", "winner", "stops-loading", "no-update", "copy", "name", "trigger", "starts-loading", "content"
]
TOPICS: tuple[Topic, ...] = get_args(Topic)


class Fingerprint(Struct, frozen=True):
    """Identifies a file's state. It is only compared, and never shown."""

    digest: str = ""  # A link has the digest of the file that it leads to.
    executable: bool = False
    link: str = ""  # The link's target.


class Shipped(Struct, frozen=True):
    fingerprint: Fingerprint
    name: str  # Its path, or that of the unread folder that it is in. It is empty if the file is excluded.
    is_read: bool = True


Contents = Mapping[str, Shipped]  # The keys are paths inside the folder.


Licences = Mapping[str, Mapping[str, bytes]]  # An exported plugin's name leads to its licence files, by path.


class Side(Struct, frozen=True):
    """The contents that are shipped on one side of a comparison, by the id of their owner."""

    skills: Mapping[str, Contents]
    plugins: Mapping[str, Contents]  # These leave out the skills and plugins inside.
    marketplaces: Mapping[str, Contents]
    by_path: Mapping[tuple[str, str], str]  # A repository's key and a skill file lead to the skill's id.


@dataclass(frozen=True, kw_only=True)
class Planned(Checked):
    """One side of a comparison: a checked catalog, and what its export would ship."""

    export: Export | None  # It is None unless the settings ask for an export.
    licence_files: Licences


class Comparison(Struct, frozen=True):
    """The two catalogs that a review compares: that of the base commit, and that of the working tree."""

    before: Planned
    after: Planned
    then: Side
    now: Side
    reviewed: frozenset[str]  # The keys of the repositories under review.
    commits: tuple[str, ...]  # The commits that `before` was read at.
    unrelated: tuple[str, ...] = ()  # The names of the repositories in which no merge base was found.
    changed_settings: str = ""  # The name of the settings file, if it differs from the base's.
    absent: frozenset[str] = frozenset()  # The keys of the base's repositories that could not be fetched today.
    unread: tuple[str, ...] = ()  # There is a sentence for each thing that could not be read.
    project_files: tuple[str, ...] = ()  # A project's own hooks, servers, commands and subagents that differ.


class Detail(Struct, frozen=True):
    topic: Topic
    label: str  # It never quotes a skill.
    values: tuple[str, ...] = ()
    place: str = ""  # A file and a line.


class Change(Struct, frozen=True, kw_only=True):
    kind: ChangeKind
    name: str
    subject: Subject
    qualified_name: str
    path: str
    repository: str
    old_name: str = ""  # Only a renamed one has an old name and path.
    old_path: str = ""
    details: tuple[Detail, ...] = ()  # The riskiest comes first.
    fetched: bool = True  # It is False for an external plugin, of which only the entry is known.


class SourceChange(Struct, frozen=True):
    name: str
    old_commit: str  # It is empty for a new or a local source.
    commit: str  # It is empty for a removed or a local source.
    new_skills_not_included: int = 0
    new_plugins_not_included: int = 0


class FilePatch(Struct, frozen=True, kw_only=True):
    kind: ChangeKind
    repository: str  # It is empty for a licence file above what ships, whose path begins with the repository.
    path: str
    old_path: str  # Only a renamed file has one.
    runs: bool  # The file is code, or declares a command.
    notes: tuple[str, ...]  # They say what the diff does not show, and never quote a skill.
    diff: str  # Unified hunks, with credentials masked and invisible characters spelt out.


class HostComparison(Struct, frozen=True):
    """The host's page that compares a source's old and new commit."""

    name: str
    url: str


class Patch(Struct, frozen=True):
    files: tuple[FilePatch, ...]  # The files that run come first.
    comparisons: tuple[HostComparison, ...]


class Review(Struct, frozen=True):
    commits: tuple[str, ...]
    changes: tuple[Change, ...]  # The riskiest comes first.
    findings: tuple[Finding, ...]  # Only new findings are listed.
    changed_settings: str = ""
    sources: tuple[SourceChange, ...] = ()
    unread: tuple[str, ...] = ()
    project_files: tuple[str, ...] = ()
    patch: Patch | None = None  # It is None unless it was asked for.
