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
from catalog_gen.model.skills import Bundle, Licence, Skill, by_priority
from catalog_gen.model.sources import Marketplace, Plugin, Provenance, Source, WorkTree
from catalog_gen.model.texts import DerivedTrigger, Outline
from catalog_gen.model.usage import Count, Usage
from catalog_gen.model.verdict import Agent, Verdict

# The keys are a skill's or a plugin's id, and then a bundled file's path, which is "" for the skill file.
Outlines = Mapping[str, Mapping[str, Outline]]


class Precedence(Struct, frozen=True):
    """How a skill ranks among the skills of the same name, in the catalog's order."""

    shadowed_by: str = ""
    overrides: tuple[str, ...] = ()
    overridden_in: tuple[str, ...] = ()  # The copies that win in some projects only.
    has_namesakes: bool = False  # Skills of its name exist in other projects, or are published elsewhere.
    variant_of: str = ""  # Its primary copy, which is no variant itself.


class References(Struct, frozen=True):
    uses: tuple[str, ...] = ()
    used_by: tuple[str, ...] = ()


class Claim(Struct, frozen=True):
    """A declared trigger, and the skills that declare it."""

    trigger: str
    skills: tuple[str, ...]  # They are sorted by priority.
    competing: tuple[str, ...] = ()  # The first skill that can load beside another, and those others.
    ties: tuple[tuple[str, ...], ...] = ()  # The competing skills of each project in which priority does not decide.

    @property
    def is_tied(self) -> bool:
        return bool(self.ties)


class Overlap(Struct, frozen=True):
    first: str
    second: str
    shared: tuple[str, ...]


class Collection(Struct, frozen=True):
    name: str  # It is valid as a plugin's name and as a folder's.
    description: str
    skills: tuple[str, ...]  # They are in the order picked, and no two share a name.
    left_out: tuple[tuple[str, str], ...] = ()  # Each skill is paired with the member that has taken its name.
    unmatched: tuple[str, ...] = ()  # There is a sentence for each item that is unknown or ambiguous.
    by_name_alone: tuple[str, ...] = ()  # The members whose item gives neither their source nor their id.


class NotIncluded(Struct, frozen=True):
    """What a source's `include` leaves out. Only its amount is ever shown."""

    skills: tuple[Skill, ...]
    plugins: tuple[Plugin, ...]


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """What was found, and which copies win."""

    settings: Settings
    agents: tuple[Agent, ...]  # The agents that the site shows.
    sources: Mapping[str, Source]
    organisations: tuple[Organisation, ...]
    marketplaces: Mapping[str, Marketplace]
    plugins: Mapping[str, Plugin]
    skills: Mapping[str, Skill]  # The strongest comes first. Skipped skills are included.
    source_findings: tuple[Finding, ...]  # Their severities are not yet graded by the settings.
    precedence: Mapping[str, Precedence]  # Only listed skills have one.
    members: Mapping[str, tuple[str, ...]]  # A plugin's id leads to its skills, by priority.
    listed: tuple[Skill, ...]  # The skills that get a page, strongest first.
    active: tuple[Skill, ...]  # The listed skills that are not shadowed, by priority.
    shadowed: tuple[Skill, ...]
    skipped: tuple[Skill, ...]
    collections: Mapping[str, Collection]  # The keys are their names.
    collected: Mapping[str, tuple[str, ...]]  # The names of the collections that a skill is in, if there are any.
    not_included: Mapping[str, NotIncluded]  # The keys are the ids of the sources that have `include`.
    partial: frozenset[str]  # The ids of the plugins and marketplaces of which only a part is included.

    def is_restricted(self, item: Skill | Plugin) -> bool:
        """Returns whether its source has `include` or is locked, so that upstream may have more than was approved."""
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
    same_as: Mapping[str, str]  # An identical copy leads to the skill whose file pages it shares.
    derived_triggers: Mapping[str, tuple[DerivedTrigger, ...]]
    elsewhere: tuple[SkillEntry, ...]  # The skills of other repositories, from `--catalog`.
    # The reason why a skill or a plugin has no zip and no install command, by its id. The checks add to it.
    withheld: Mapping[str, str]

    def shown_with(self, skill: Skill) -> Skill:
        """Returns the skill under whose address this one's bundled files are shown."""
        return self.skills[self.same_as.get(skill.id, skill.id)]

    def primary(self, skill: Skill) -> Skill:
        """Returns the skill that represents this one, its variants and its identical copies in their repository."""
        return self.shown_with(self.skills[self.precedence[skill.id].variant_of or skill.id])

    def are_identical(self, first: Skill, second: Skill) -> bool:
        return self.bundles[first.id].digest == self.bundles[second.id].digest


@dataclass(frozen=True, kw_only=True)
class Compared(Bundled):
    """Adds the original of each skill that is a copy."""

    published: tuple[str, ...]  # The skills that can be originals.
    origins: Mapping[str, CopyOrigin]  # A copy has one even if its original was removed, or is not in this catalog.
    # Each copy leads to its listed original. Similar skills that have no original lead to the first of them.
    copy_of: Mapping[str, str]
    copies: Mapping[str, tuple[str, ...]]  # It reverses `copy_of`, without the variants of a copy.
    install_records: Mapping[str, InstallRecord]
    record_findings: tuple[Finding, ...]  # They are not yet graded by the settings.

    def row(self, skill: Skill) -> Skill:
        """Returns the skill whose row shows this one in the listing and search: its primary, or that one's original."""
        primary = self.primary(skill)
        return self.primary(self.skills[self.copy_of[primary.id]]) if primary.id in self.copy_of else primary

    def has_row(self, skill: Skill) -> bool:
        return self.row(skill) is skill

    def is_copy(self, skill: Skill) -> bool:
        """Returns whether the skill is shown in the row of a skill in another repository."""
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
        """Returns whether the skill is a copy of a published skill, which may be in the catalog of `--catalog`."""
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
        return sorted(skills, key=by_priority)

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

    former: tuple[Former, ...]  # The newest comes first, as in the fields below.
    versions: Mapping[str, tuple[Version, ...]]
    changes: Mapping[str, tuple[PastChange, ...]]
    news: tuple[PastChange, ...]  # The recent changes to all skills, including removed ones.


@dataclass(frozen=True, kw_only=True)
class Judged(Bundled):
    """Adds the verdicts: what each agent does with each skill."""

    verdicts: Mapping[str, Mapping[str, Verdict]]  # The keys are an agent's id, and then a skill's.

    def verdicts_on(self, skill: Skill) -> tuple[tuple[Agent, Verdict], ...]:
        return tuple((agent, self.verdicts[agent.id][skill.id]) for agent in self.agents)


@dataclass(frozen=True, kw_only=True)
class Routed(Judged):
    """Adds where skills and plugins can be installed from. That is enough for a skill's outcomes."""

    work_trees: Mapping[str, WorkTree]  # The keys are the ids of sources, marketplaces and plugins.
    export: Export | None  # It is None unless the settings ask for an export.
    # The first key is an agent's id with an exported plugin's name.
    exported: Mapping[tuple[str, str], Mapping[str, Verdict]]


@dataclass(frozen=True, kw_only=True)
class Inspected(Judged, Compared):
    """Adds what each skill runs, and the usage counts. The checks and the index both need these."""

    runs: Mapping[str, Runs]
    counts: tuple[Count, ...]
    count_findings: tuple[Finding, ...]  # They are not yet graded by the settings.


@dataclass(frozen=True, kw_only=True)
class Related(Inspected):
    """Adds the components of plugins and the relations between skills. That is all that the checks need."""

    components: Mapping[str, tuple[Component, ...]]  # A plugin's id leads to all that it installs, skills first.
    component_findings: tuple[Finding, ...]  # They are not yet graded by the settings.
    folders: Mapping[str, PluginFolder]  # The keys are the ids of the plugins that are not external.
    manifests: Mapping[str, Bundle]  # The keys are marketplaces' ids.
    outlines: Outlines
    hidden: Mapping[str, tuple[Hidden, ...]]  # The keys include plugins' ids.
    references: Mapping[str, References]
    claims: Mapping[str, Claim]  # The keys are triggers in lowercase.
    overlaps: tuple[Overlap, ...]
    collection_overlaps: Mapping[str, tuple[Overlap, ...]]  # The keys are collections' names.
    # The files of its plugin that a skill uses from outside its own folder.
    plugin_files: Mapping[str, tuple[str, ...]]
    # The second key is the collection that installs it without its plugin.
    lost_names: Mapping[str, Mapping[str, tuple[str, ...]]]
    injected: Mapping[str, tuple[str, ...]]  # A plugin's id leads to the skills that its start-up hook names.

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
    contained: frozenset[Finding]  # These come from files that are not shipped, so they stop no export or deploy.

    @property
    def failing(self) -> list[Finding]:
        return [finding for finding in self.findings if self.settings.fails(finding.severity)]


@dataclass(frozen=True, kw_only=True)
class Traced(Inspected, Routed, Dated):
    """Adds each skill's provenance and usage. That is enough for its entry in the index, with no check run."""

    provenance: Mapping[str, Provenance]
    originals: Mapping[str, Original]  # Each published skill has one.
    removed_originals: tuple[Original, ...]
    usage: Usage | None  # It is None unless the settings name usage counts, and there are some.


@dataclass(frozen=True, kw_only=True)
class Snapshot(Checked, Traced):
    """All that is known of a catalog at one moment: enough for the site and the index."""

    # The keys are an exported or retired plugin's name, and then a path.
    export_digests: Mapping[str, Mapping[str, str]]
    version_texts: Mapping[str, bytes]  # The masked skill file of each version that a copy came from, by version id.
    licences: Mapping[str, Licence | None]  # Only a skill with no `license` field is looked up.


def fields_of(stage: type[Catalog], result: Catalog) -> dict[str, Any]:
    """Returns the fields of `stage` from `result`, which may have more, so that a later stage can be made from them."""
    return {field.name: getattr(result, field.name) for field in fields(stage)}
