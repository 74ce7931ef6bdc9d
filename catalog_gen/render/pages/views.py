"""The values that several kinds of page show."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from catalog_gen.analyse.causes import Cause, causes_of
from catalog_gen.analyse.in_use import Uses
from catalog_gen.analyse.links import Links
from catalog_gen.analyse.references import Names
from catalog_gen.analyse.third_party import SourceFinder
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import BundledFile, Facts, Skill
from catalog_gen.model.snapshot import Collection, Snapshot
from catalog_gen.model.sources import Marketplace, Plugin, Repository, Source
from catalog_gen.model.urls import ROOT, Package, Urls
from catalog_gen.model.verdict import Agent, Verdict, once_installed
from catalog_gen.paths import below
from catalog_gen.query.health import Checkup, Health
from catalog_gen.query.install.panels import Installs
from catalog_gen.query.install.updates import add_arguments
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.query.search.requests import RequestRanker, offered_here
from catalog_gen.render.archives import Archives
from catalog_gen.render.bodies import Bodies
from catalog_gen.render.copy_diffs import CopyDiffs, compared_with
from catalog_gen.render.data import ListingRow, copy_row, row_of
from catalog_gen.render.diff import compare
from catalog_gen.render.pages.places import FilePages

Context = dict[str, Any]


class Link(Struct, frozen=True):
    name: str
    url: str


class Card(Struct, frozen=True):
    """A card leads to a plugin or a collection."""

    name: str
    url: str
    contents: str
    description: str


class SkillView(Struct, frozen=True):
    """This is `skill` in a template. The manual promises `id`, `name`, `qualified_name`, `tier` and `path`."""

    id: str
    name: str
    qualified_name: str
    tier: str
    path: str
    url: str  # A skipped skill has none.
    repository: str
    within: str  # It names the repository where the path alone would be ambiguous.
    facts: Facts
    has_namesake: bool  # If so, only its path tells it apart in a list.
    replacement: Link | None = None


class VerdictView(Struct, frozen=True):
    agent: str
    basis: str
    status: str
    reason: str
    fix: str
    invoke: str
    once_installed: bool
    after: "VerdictView | None" = None  # Where this verdict is about now, that one is about after installing.

    @property
    def label(self) -> str:
        return (once_installed(self.status) if self.once_installed else self.status).replace("-", " ")


class FindingView(Struct, frozen=True):
    rule: str
    severity: str
    place: str
    url: str  # It leads to the line, if a page shows the file.
    subject: Link | None  # This is the finding's skill or plugin.
    within: str
    message: str
    remedy: str


class Views:
    """Makes the views of one snapshot, and caches what its pages share."""

    def __init__(self, snapshot: Snapshot, urls: Urls, bodies: Bodies) -> None:
        self.snapshot, self.urls, self.bodies = snapshot, urls, bodies
        self.archives = Archives(snapshot)
        self.outcomes = Outcomes(snapshot)
        self.installs = Installs(snapshot, self.outcomes, urls)
        self.compare = cache(partial(compare, snapshot))
        self.copy_diffs = CopyDiffs(snapshot)
        self.add_arguments = cache(self._add_arguments)
        self.row = cache(partial(row_of, snapshot, self.outcomes, urls))
        self._has_several_repositories = len({source.repository for source in snapshot.sources.values()}) > 1

    def skill(self, skill: Skill) -> SkillView:
        url, repository = "" if skill.skipped else self.urls.href(self.urls.skill(skill)), skill.repository
        names = skill.id, skill.name, skill.qualified_name
        place = skill.tier, skill.path, url, repository.name, self.within(repository)
        other = self.snapshot.skills.get(skill.facts.replacement)
        replacement = Link(other.qualified_name, self.urls.href(self.urls.skill(other))) if other else None
        return SkillView(*names, *place, skill.facts, self._name_counts[skill.qualified_name] > 1, replacement)

    @cached_property
    def _name_counts(self) -> Counter[str]:
        return Counter(skill.qualified_name for skill in self.snapshot.listed)

    def _add_arguments(self, original: Skill) -> list[str]:
        return add_arguments((command.text for command in self.installs.of_skill(original).distinct), "")

    @cached_property
    def copies(self) -> dict[str, list[Skill]]:
        """Maps an original's id to its copies.

        A copy's variants are here too, since each has a status and needs updating.
        """
        grouped = defaultdict(list)
        for copy in self.snapshot.each(self.snapshot.copy_of):
            if original := compared_with(self.snapshot, copy):
                grouped[original.id].append(copy)
        return dict(grouped)

    @cached_property
    def causes(self) -> list[Cause]:
        return causes_of(self.snapshot.findings)

    @cached_property
    def finder(self) -> SourceFinder:
        return SourceFinder(self.snapshot)

    @cached_property
    def health(self) -> Health:
        return Health(self.snapshot, self.outcomes)

    @cached_property
    def checkups(self) -> list[Checkup]:
        return self.health.concerning(self.equivalents[skill] for skill in self.snapshot.rows)

    @cached_property
    def ranker(self) -> RequestRanker:
        return RequestRanker(offered_here(self.snapshot))

    @cached_property
    def names_in_use(self) -> set[str]:
        return {skill.name for skill in self.snapshot.listed}

    def skills(self, ids: Iterable[str]) -> list[SkillView]:
        return list(map(self.skill, self.snapshot.each(ids)))

    def within(self, repository: Repository) -> str:
        is_unclear = repository.kind != "home" and repository.key != "." and self._has_several_repositories
        return repository.name if is_unclear else ""

    def link(self, target: Plugin | Marketplace | Source | Collection) -> Link:
        urls = self.urls
        if isinstance(target, Collection):
            return Link(target.name, urls.href(urls.collection(target.name)))
        if isinstance(target, Plugin):
            return Link(target.name, ROOT + urls.plugin_url(target))
        route = urls.marketplace(target) if isinstance(target, Marketplace) else urls.source(target)
        return Link(target.name, urls.href(route))

    def crumbs(self, *above: Plugin | Marketplace | Source | None) -> list[Link]:
        return [Link("Skills", self.urls.href(self.urls.listing)), *(self.link(each) for each in above if each)]

    def verdicts(self, skill: Skill) -> list[VerdictView]:
        outcomes = ((agent, self.outcomes.of(skill, agent.id)) for agent in self.snapshot.agents)
        return [_verdict(agent, o.first, _verdict(agent, o.after) if o.now else None) for agent, o in outcomes]

    def finding(self, finding: Finding) -> FindingView:
        package, subject = self._subject(finding), None
        if isinstance(package, Skill):
            subject = (
                None if package.skipped else Link(package.qualified_name, self.urls.href(self.urls.skill(package)))
            )
        elif package:
            subject = self.link(package)
        url = self.places.url(finding.repository, finding.file, finding.line)
        place = f"{finding.path}:{finding.line}" if url or finding.line > 1 else finding.path
        about = place, url, subject, self.within(finding.repository)
        return FindingView(finding.rule, finding.severity, *about, finding.message, finding.remedy.sentence)

    def findings(self, package: Skill | Plugin) -> list[FindingView]:
        return list(map(self.finding, self._findings_by_subject.get(package.id, ())))

    def _subject(self, finding: Finding) -> Package | None:
        return self.snapshot.skills.get(finding.skill) or self.places.package(finding.repository, finding.file)

    def shown_files(self, skill: Skill) -> list[BundledFile]:
        return [file for file in self.snapshot.bundles[skill.id].files if not file.of_inner_skill]

    @cached_property
    def _findings_by_subject(self) -> dict[str, list[Finding]]:
        grouped = defaultdict(list)
        for finding in self.snapshot.findings:
            if subject := self._subject(finding):
                grouped[subject.id].append(finding)
        return grouped

    @cached_property
    def in_order(self) -> list[Skill]:
        """The skills are sorted by name, with a winner above the copies that it shadows."""
        return sorted(self.snapshot.listed, key=lambda skill: skill.name.casefold())

    @cached_property
    def rows(self) -> list[Skill]:
        return list(filter(self.snapshot.has_row, self.in_order))

    @cached_property
    def equivalents(self) -> dict[Skill, list[Skill]]:
        """Maps each primary copy to itself, its variants and its identical copies in the same repository."""
        equivalents = {skill: [skill] for skill in self.snapshot.listed if self.snapshot.primary(skill) is skill}
        for skill in self.snapshot.listed:
            if skill not in equivalents:
                equivalents[self.snapshot.primary(skill)].append(skill)
        return equivalents

    def collections_of(self, skill: Skill) -> tuple[str, ...]:
        """Returns the collections that contain the skill or one of its equivalents."""
        equivalents, collected = self.equivalents[self.snapshot.primary(skill)], self.snapshot.collected
        return tuple(dict.fromkeys(name for other in equivalents for name in collected.get(other.id, ())))

    def listing_row(self, skill: Skill) -> ListingRow:
        equivalents = self.equivalents[skill]
        plugins = tuple(dict.fromkeys(plugin.name for other in equivalents for plugin in other.plugins))
        variants = sum(bool(self.snapshot.precedence[other.id].variant_of) for other in equivalents)
        copies = tuple(copy_row(self.snapshot, self.listing_row(each)) for each in self.snapshot.copies_in_row(skill))
        collections = self.collections_of(skill)
        row = replace(self.row(skill), plugins=plugins, variants=variants, collections=collections, copies=copies)
        return replace(row, rank=self.ranks.get(skill, 0))

    @cached_property
    def ranks(self) -> dict[Skill, int]:
        """Maps each row to its place in the suggested order. What a newcomer should try comes first."""
        usage = self.snapshot.usage

        def sort_key(skill: Skill) -> tuple[int, ...]:
            uses = (usage.uses(skill.id) or 0) if usage else 0
            return bool(skill.facts.deprecated), -uses, not self.collections_of(skill), skill.source.third_party

        return {skill: rank for rank, skill in enumerate(sorted(self.rows, key=sort_key))}

    @cached_property
    def uses(self) -> Uses:
        return Uses(self.snapshot)

    @cached_property
    def by_source(self) -> dict[str, list[Skill]]:
        grouped = defaultdict(list)
        for skill in self.in_order:
            for source in {location.source.id for location in skill.locations}:
                grouped[source].append(skill)
        return grouped

    def missing_submodules(self, repository: Repository, folder: str) -> list[str]:
        """Returns the submodules in a folder that were not fetched, by their paths from it."""
        return [inner for path in self._missing_submodules[repository] if (inner := below(path, folder))]

    @cached_property
    def places(self) -> FilePages:
        return FilePages(self.snapshot, self.urls)

    @cached_property
    def _missing_submodules(self) -> dict[Repository, list[str]]:
        paths = defaultdict(list)
        for finding in self.snapshot.source_findings:
            if finding.rule == rules.MISSING_SUBMODULE.name:
                paths[finding.repository].append(finding.file)
        return paths

    @cached_property
    def links(self) -> Links:
        return Links(self.snapshot, self.snapshot.outlines)

    @cached_property
    def names(self) -> Names:
        return Names(self.snapshot)


def _verdict(agent: Agent, verdict: Verdict, after: VerdictView | None = None) -> VerdictView:
    details = verdict.status, verdict.reason, verdict.fix.sentence, verdict.invoke
    return VerdictView(agent.name, agent.basis, *details, verdict.once_installed, after)
