"""A cause as the pages show it: what goes wrong, for which skills, whose they are, and the remedy."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from catalog_gen.analyse.causes import Cause
from catalog_gen.model import rules
from catalog_gen.model.findings import CONSEQUENCES, SEVERITIES, Consequence, Finding, Severity
from catalog_gen.model.remedies import Kind
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Plugin, Source
from catalog_gen.render.pages.filters import Ownership, whose
from catalog_gen.render.pages.views import FindingView, Views
from catalog_gen.text import count, series

TITLES: dict[Consequence, str] = {
    "load": "It does not load",
    "copy": "The wrong copy runs",
    "runs": "It leaks a credential, hides text, or runs something forbidden or unchecked",
    "misleads": "It misleads the model",
    "tidy": "Tidiness",
}
REJECTED = "rejected"  # The filter by consequence offers this too.
# The rows of one consequence are sorted by how near they are to the team.
_IN_USE, _HERE, _ELSEWHERE, _THIRD_PARTY = range(4)


class Subject(Struct, frozen=True):
    name: str
    url: str
    noun: str
    whose: Ownership
    distance: int
    id: str
    path: str = ""  # Only a skill has one.


class Detail(NamedTuple):
    """A detail is true of one case only. A part is empty where the row has already said it."""

    place: str = ""
    message: str = ""
    remedy: str = ""
    remedy_if_alone: str = ""  # It replaces the row's remedy when a filter leaves only this case.


class Case(Struct, frozen=True):
    """A case is one skill, plugin or file in a row, or several skills that conflict."""

    subject: Subject
    details: tuple[Detail, ...] = ()
    others: tuple[Subject, ...] = ()

    @property
    def noun(self) -> str:
        return "group" if self.others[1:] else "pair" if self.others else self.subject.noun

    @property
    def distance(self) -> int:
        return min(each.distance for each in (self.subject, *self.others))

    @property
    def ownerships(self) -> tuple[Ownership, ...]:
        return tuple(each.whose for each in (self.subject, *self.others))


class OverviewRow(Struct, frozen=True):
    """Any report can add such a row to the overview, with or without findings."""

    consequence: Consequence
    severity: Severity
    problem: str
    remedy: str
    cases: list[Case]  # The team's own come first.
    url: str  # It leads to the details.
    kind: Kind = "edit"  # This is the kind of the remedy.

    @property
    def amount(self) -> str:
        return series(count(number, noun) for noun, number in Counter(each.noun for each in self.cases).items())

    @property
    def is_third_party(self) -> bool:
        return self.cases[0].distance == _THIRD_PARTY

    @property
    def title(self) -> str:
        return "Notes" if self.severity == "info" else TITLES[self.consequence]

    @property
    def rank(self) -> tuple[int, ...]:
        """Notes come last. A link comes after the moves, since it would break if its folder moved afterwards."""
        section = self.severity == "info", CONSEQUENCES.index(self.consequence)
        return (
            *section,
            self.kind == "link",
            self.cases[0].distance,
            SEVERITIES.index(self.severity),
            -len(self.cases),
        )


class CauseView(Struct, frozen=True):
    id: str
    rule: str
    row: OverviewRow
    findings: list[tuple[FindingView, tuple[Ownership, ...]]]
    keys: str  # The filters by severity, rule and consequence read these.


def nearest_first(cases: Iterable[Case]) -> list[Case]:
    """Merges the cases of each subject, and puts those nearest to the team first."""
    details: dict[tuple[Subject, tuple[Subject, ...]], list[Detail]] = defaultdict(list)
    for case in cases:
        details[case.subject, case.others] += case.details
    merged = (Case(subject, tuple(dict.fromkeys(own)), others) for (subject, others), own in details.items())
    return sorted(merged, key=lambda case: (case.distance, case.subject.name))


class Causes:
    def __init__(self, views: Views) -> None:
        self._views, self._snapshot = views, views.snapshot

    def shown(self, wanted: Callable[[Finding], bool] = lambda _: True) -> list[CauseView]:
        return self._in_order(
            replace(cause, findings=tuple(filter(wanted, cause.findings))) for cause in self._views.causes
        )

    def of_source(self, source: Source) -> list[CauseView]:
        return self._in_order(self._by_source[source])

    def _in_order(self, causes: Iterable[Cause]) -> list[CauseView]:
        return sorted((self._view(cause) for cause in causes if cause.findings), key=lambda cause: cause.row.rank)

    @cached_property
    def _by_source(self) -> dict[Source | None, list[Cause]]:
        grouped = defaultdict(list)
        for cause in self._views.causes:
            by_source = defaultdict(list)
            for finding in cause.findings:
                skills = self._skills(finding.skill, *finding.others)
                sources: set[Source | None] = {each.source for skill in skills for each in skill.locations}
                for source in sources or {self._views.finder.of(finding)}:
                    by_source[source].append(finding)
            for source, findings in by_source.items():
                grouped[source].append(replace(cause, findings=tuple(findings)))
        return grouped

    def _skills(self, *ids: str) -> list[Skill]:
        return [self._snapshot.skills[id] for id in ids if id in self._snapshot.skills]

    def subject(self, skill: Skill) -> Subject:
        distance = _HERE if skill.repository.key == "." else _ELSEWHERE
        if self._views.finder.vendor_of(skill):
            distance = _THIRD_PARTY
        elif skill.projects or skill.tier in ("managed", "global"):
            distance = _IN_USE
        url = self._views.skill(skill).url
        return Subject(skill.qualified_name, url, "skill", whose(self._views, skill), distance, skill.id, skill.path)

    def _subject_of(self, finding: Finding) -> Subject:
        place = finding.repository, finding.file
        declared = self._declared.get((*place, finding.plugin))
        package = self._snapshot.skills.get(finding.skill) or declared or self._views.places.package(*place)
        if isinstance(package, Skill):
            return self.subject(package)
        distance = (
            _THIRD_PARTY if self._views.finder.vendor_of(finding) else _HERE if place[0].key == "." else _ELSEWHERE
        )
        if isinstance(package, Plugin):
            members = self._snapshot.members[package.id]
            name = f"{package.name} ({count(len(members), 'skill')})" if members else package.name
            url = self._views.link(package).url
            return Subject(name, url, "plugin", whose(self._views, package), distance, package.id)
        source = self._views.finder.of(finding)
        ownership = whose(self._views, source) if source else Ownership(finding.repository.name)
        return Subject(finding.path, "", "file", ownership, distance, finding.repository.key)

    @cached_property
    def _declared(self) -> dict[object, Plugin]:
        """Maps a repository, a manifest and a name to the plugin that is declared there."""
        return {(*plugin.declared_at[:2], plugin.name): plugin for plugin in self._snapshot.plugins.values()}

    def case(self, finding: Finding, heading: str = "", remedy: str = "") -> Case:
        """The case leaves out the `heading` and the `remedy` that its row shows."""
        place = f"{finding.path}:{finding.line}" if finding.line > 1 else finding.path
        message = "" if finding.message == heading else finding.message
        detail = Detail(
            place, message, remedy_if_alone="" if finding.remedy.sentence == remedy else str(finding.remedy)
        )
        return Case(self._subject_of(finding), (detail,), tuple(map(self.subject, self._skills(*finding.others))))

    def _view(self, cause: Cause) -> CauseView:
        urls = self._views.urls
        problem, remedy = _problem(cause), cause.remedy
        about = [(self.case(finding, problem, remedy), finding) for finding in cause.findings]
        about.sort(key=lambda pair: pair[0].distance)
        cases, url = nearest_first(each for each, _ in about), f"{urls.href(urls.report('findings'))}#{cause.id}"
        row = OverviewRow(cause.consequence, cause.severity, problem, remedy, cases, url, cause.findings[0].remedy.kind)
        consequences = [cause.consequence, *([REJECTED] if cause.findings[0].is_rejection else [])]
        keys = " ".join(f"{cause.severity}:{cause.rule}:{each}" for each in consequences)
        findings = [(self._views.finding(finding), case.ownerships) for case, finding in about]
        return CauseView(cause.id, cause.rule, row, findings, keys)


def _problem(cause: Cause) -> str:
    first = cause.findings[0]
    if all(finding.message == first.message for finding in cause.findings):
        return first.message
    rule = rules.RULES[cause.rule]
    sentence = rule.checks.split(". ")[0].removesuffix(".")
    return f"{sentence}. An agent refuses it." if first.is_rejection and rule.consequence != "load" else f"{sentence}."
