"""The result of each stage: a plain value that can be compared and pickled, and extends those that it is made from.

No field has a default, so what was not computed cannot be read. A function takes the earliest stage that will do.
Skills refer to each other by id, and a mapping is by a skill's id unless it says otherwise.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from msgspec import Struct

from catalog_gen.model.components import Component, PluginFolder
from catalog_gen.model.export import Export
from catalog_gen.model.findings import Finding
from catalog_gen.model.history import Former, PastChange, Version
from catalog_gen.model.index import SkillEntry
from catalog_gen.model.organisations import Organisation
from catalog_gen.model.origins import CopyOrigin, InstallRecord, Original
from catalog_gen.model.rows import spread
from catalog_gen.model.runs import Hidden, Runs
from catalog_gen.model.settings import Settings
from catalog_gen.model.skills import Bundle, Licence, Skill
from catalog_gen.model.sources import Marketplace, Plugin, Provenance, Source, WorkTree
from catalog_gen.model.texts import DerivedTrigger, Outline
from catalog_gen.model.usage import Count, Usage
from catalog_gen.model.verdict import Agent, Verdict

# By a skill's or a plugin's id, then by a bundled file's path; "" is the skill's own.
Outlines = Mapping[str, Mapping[str, Outline]]


class Precedence(Struct, frozen=True):
    """How a skill ranks among the skills of the same name, in the catalog's order."""

    shadowed_by: str = ""
    overrides: tuple[str, ...] = ()
    overridden_in: tuple[str, ...] = ()  # the copies that win in some projects only
    has_namesakes: bool = False  # that it never meets: in other projects, or published elsewhere
    variant_of: str = ""  # its primary copy, which is no variant itself


class References(Struct, frozen=True):
    uses: tuple[str, ...] = ()
    used_by: tuple[str, ...] = ()


class Claim(Struct, frozen=True):
    """A declared trigger, and the skills that declare it."""

    trigger: str
    skills: tuple[str, ...]  # by priority
    competing: tuple[str, ...] = ()  # the first that can meet another, and those that it can meet
    ties: tuple[tuple[str, ...], ...] = ()  # the rivals in each project where priority does not settle it

    @property
    def is_tied(self) -> bool:
        return bool(self.ties)


class Overlap(Struct, frozen=True):
    first: str
    second: str
    shared: tuple[str, ...]


class Collection(Struct, frozen=True):
    name: str  # fit to be a plugin's name and a folder's
    description: str
    skills: tuple[str, ...]  # in the order picked; no two share a name
    left_out: tuple[tuple[str, str], ...] = ()  # each with the member that has taken its name
    unmatched: tuple[str, ...] = ()  # for each item that is unknown or ambiguous, a sentence that says so
    by_name_alone: tuple[str, ...] = ()  # the members whose item gives neither their source nor their id


class NotIncluded(Struct, frozen=True):
    """What a source's `include` leaves out. Only its amount is ever shown."""

    skills: tuple[Skill, ...]
    plugins: tuple[Plugin, ...]


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """What was found, and which copies win."""

    settings: Settings
    agents: tuple[Agent, ...]  # those that the site shows
    sources: Mapping[str, Source]
    organisations: tuple[Organisation, ...]
    marketplaces: Mapping[str, Marketplace]
    plugins: Mapping[str, Plugin]
    skills: Mapping[str, Skill]  # strongest first, skipped ones too
    source_findings: tuple[Finding, ...]  # before the settings have had their say
    precedence: Mapping[str, Precedence]  # of each listed skill
    members: Mapping[str, tuple[str, ...]]  # of each plugin, by priority
    listed: tuple[Skill, ...]  # those that get a page, strongest first
    active: tuple[Skill, ...]  # by priority
    shadowed: tuple[Skill, ...]
    skipped: tuple[Skill, ...]
    collections: Mapping[str, Collection]  # by name
    collected: Mapping[str, tuple[str, ...]]  # for a skill that is in some: their names
    not_included: Mapping[str, NotIncluded]  # by the id of each source that has `include`
    partial: frozenset[str]  # the ids of plugins of which only some skills are taken, and of marketplaces likewise

    def is_restricted(self, item: Skill | Plugin) -> bool:
        """Whether its source has `include` or is locked, so that upstream may have more than the team has approved."""
        plugins = item.plugins if isinstance(item, Skill) else (item,)
        sources = item.source, *(plugin.marketplace.source for plugin in plugins if plugin.marketplace)
        checkouts = (source.repository.checkout for source in sources)
        return any(each.id in self.not_included for each in sources) or any(each and each.locked for each in checkouts)

    def each(self, ids: Iterable[str]) -> list[Skill]:
        return [self.skills[skill] for skill in ids]


@dataclass(frozen=True, kw_only=True)
class Bundled(Catalog):
    """Adds each skill's files and derived triggers.

    That is enough to tell which skills of a repository are equivalent.
    """

    bundles: Mapping[str, Bundle]
    same_as: Mapping[str, str]  # for an identical copy: the skill whose file pages it shares
    derived_triggers: Mapping[str, tuple[DerivedTrigger, ...]]
    elsewhere: tuple[SkillEntry, ...]  # with `--catalog`: the skills of other repositories
    # By the id of a skill or a plugin that has no zip and no install command: why. The checks add to it.
    withheld: Mapping[str, str]

    def shown_with(self, skill: Skill) -> Skill:
        """The skill under whose address this one's bundled files are shown."""
        return self.skills[self.same_as.get(skill.id, skill.id)]

    def primary(self, skill: Skill) -> Skill:
        """Returns the skill that represents this one, its variants and its identical copies in their repository."""
        return self.shown_with(self.skills[self.precedence[skill.id].variant_of or skill.id])

    def are_identical(self, first: Skill, second: Skill) -> bool:
        return self.bundles[first.id].digest == self.bundles[second.id].digest


@dataclass(frozen=True, kw_only=True)
class Compared(Bundled):
    """Adds the original of each skill that is a copy."""

    published: tuple[str, ...]  # the skills that can be originals
    origins: Mapping[str, CopyOrigin]  # also where the original was removed, or is not in this catalog
    # For a copy: its original, if that is listed. Of alike skills that have none, the first stands for the rest.
    copy_of: Mapping[str, str]
    copies: Mapping[str, tuple[str, ...]]  # the reverse, without the variants of a copy in its own repository
    install_records: Mapping[str, InstallRecord]
    record_findings: tuple[Finding, ...]  # before the settings have had their say

    def row(self, skill: Skill) -> Skill:
        """Returns the skill whose row shows this one in the listing and search: its primary, or that one's original."""
        primary = self.primary(skill)
        return self.primary(self.skills[self.copy_of[primary.id]]) if primary.id in self.copy_of else primary

    def has_row(self, skill: Skill) -> bool:
        return self.row(skill) is skill

    def is_copy(self, skill: Skill) -> bool:
        """Whether the row of a skill in another repository stands for it."""
        return self.primary(skill).id in self.copy_of

    @property
    def rows(self) -> list[Skill]:
        """The listed skills that have a row of their own, strongest first. Variants and copies have none."""
        return list(filter(self.has_row, self.listed))

    @cached_property
    def _copies_by_row(self) -> Mapping[str, list[Skill]]:
        found: dict[str, list[Skill]] = defaultdict(list)
        for original, copies in self.copies.items():
            found[self.primary(self.skills[original]).id] += self.each(copies)
        return found

    def copies_in_row(self, skill: Skill) -> list[Skill]:
        return self._copies_by_row.get(skill.id, [])

    def is_traced(self, skill: Skill) -> bool:
        """Whether it is a copy of a published skill, which may be in the catalog that `--catalog` names."""
        origin = self.origins.get(self.primary(skill).id)
        return bool(origin and origin.id)

    def shadowed_by(self, skill: Skill) -> str:
        """Returns the id of the skill that shadows this one, if any.

        An original is not shadowed while a copy of it is in use.
        """
        is_in_use = any(not self.precedence[copy.id].shadowed_by for copy in self.copies_in_row(skill))
        return "" if is_in_use else self.precedence[skill.id].shadowed_by

    @property
    def unshadowed(self) -> list[Skill]:
        """The active skills and the originals of active copies, by priority."""
        skills = (skill for skill in (*self.active, *self.shadowed) if not self.shadowed_by(skill))
        return sorted(skills, key=lambda skill: (skill.facts.priority, skill.name))

    def spread(self, skill: Skill) -> str:
        """Sums up a skill's copies for its row.

        A skill that represents similar ones with no original counts as one of them.
        """
        copies = self.copies_in_row(skill)
        if copies and not any(map(self.is_traced, copies)):
            copies = [skill, *copies]
        origins = ((copy.repository.name, self.origins.get(copy.id)) for copy in copies)
        return spread((name, bool(origin and origin.status == "outdated")) for name, origin in origins)


@dataclass(frozen=True, kw_only=True)
class Dated(Compared):
    """Adds the history from git's log. That is enough to rank skills, by their former names too."""

    former: tuple[Former, ...]  # newest first
    versions: Mapping[str, tuple[Version, ...]]  # newest first
    changes: Mapping[str, tuple[PastChange, ...]]  # newest first
    news: tuple[PastChange, ...]  # of all skills, removed ones too; newest first


@dataclass(frozen=True, kw_only=True)
class Judged(Bundled):
    """Adds the verdicts: what each agent does with each skill."""

    verdicts: Mapping[str, Mapping[str, Verdict]]  # by the agent's id first

    def verdicts_on(self, skill: Skill) -> tuple[tuple[Agent, Verdict], ...]:
        return tuple((agent, self.verdicts[agent.id][skill.id]) for agent in self.agents)


@dataclass(frozen=True, kw_only=True)
class Routed(Judged):
    """Adds where skills and plugins can be installed from. That is enough for a skill's outcomes."""

    work_trees: Mapping[str, WorkTree]  # by the id of a source or a marketplace
    export: Export | None  # where the settings ask for one
    exported: Mapping[tuple[str, str], Mapping[str, Verdict]]  # by an agent's id and an exported plugin's name


@dataclass(frozen=True, kw_only=True)
class Inspected(Judged, Compared):
    """Adds what each skill runs, and the usage counts. The checks and the index both need these."""

    runs: Mapping[str, Runs]
    counts: tuple[Count, ...]
    count_findings: tuple[Finding, ...]  # before the settings have had their say


@dataclass(frozen=True, kw_only=True)
class Related(Inspected):
    """Adds the components of plugins and the relations between skills. That is all that the checks need."""

    components: Mapping[str, tuple[Component, ...]]  # by a plugin's id: all that it brings, skills first
    component_findings: tuple[Finding, ...]  # before the settings have had their say
    folders: Mapping[str, PluginFolder]  # by the id of a plugin that is not external
    manifests: Mapping[str, Bundle]  # by a marketplace's id
    outlines: Outlines
    hidden: Mapping[str, tuple[Hidden, ...]]  # by a plugin's id too
    references: Mapping[str, References]
    claims: Mapping[str, Claim]  # by the trigger in lowercase
    overlaps: tuple[Overlap, ...]
    collection_overlaps: Mapping[str, tuple[Overlap, ...]]  # by a collection's name
    plugin_files: Mapping[str, tuple[str, ...]]  # those outside its own folder that a skill uses
    lost_names: Mapping[str, Mapping[str, tuple[str, ...]]]  # then by where it is installed apart
    injected: Mapping[str, tuple[str, ...]]  # by a plugin's id: the skills that its start-up hook names

    def bundle_of(self, package: Skill | Plugin | Marketplace) -> Bundle:
        if isinstance(package, Plugin):
            return self.folders[package.id].bundle
        return (self.bundles if isinstance(package, Skill) else self.manifests)[package.id]

    @property
    def other_packages(self) -> list[tuple[Plugin | Marketplace, Bundle]]:
        """The plugins and marketplaces that have files outside any skill, with those files. No file is listed twice."""
        plugins = [(self.plugins[id], each.bundle) for id, each in self.folders.items() if each.shown_with == id]
        return [*plugins, *((self.marketplaces[id], bundle) for id, bundle in self.manifests.items())]


@dataclass(frozen=True, kw_only=True)
class Checked(Related):
    """Adds the findings. That is enough for `check` and `export`, which read only the git logs of originals."""

    findings: tuple[Finding, ...]
    contained: frozenset[Finding]  # those that come of files that are not shipped, and so stop no export or deploy

    @property
    def failing(self) -> list[Finding]:
        return [finding for finding in self.findings if self.settings.fails(finding.severity)]


@dataclass(frozen=True, kw_only=True)
class Traced(Inspected, Routed, Dated):
    """Adds each skill's provenance and usage. That is enough for its entry in the index, with no check run."""

    provenance: Mapping[str, Provenance]
    originals: Mapping[str, Original]  # of each published skill
    removed_originals: tuple[Original, ...]
    usage: Usage | None  # where the settings name counts, and there are some


@dataclass(frozen=True, kw_only=True)
class Snapshot(Checked, Traced):
    """All that is known of a catalog at one moment: enough for the site and the index."""

    export_digests: Mapping[str, Mapping[str, str]]  # by an exported plugin's name, retired ones too, then by path
    version_texts: Mapping[str, bytes]  # by the id of a version that a copy came from: its own file, masked
    licences: Mapping[str, Licence | None]  # for a skill with no `license`


def fields_of(stage: type[Catalog], result: Catalog) -> dict[str, Any]:
    """Returns the fields of `stage` from `result`, which may have more, so that a later stage can be made from them."""
    return {field.name: getattr(result, field.name) for field in fields(stage)}
