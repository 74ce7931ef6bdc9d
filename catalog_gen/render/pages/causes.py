"""A cause as the pages show it: what goes wrong, for which skills, whose they are, and the remedy."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from catalog_gen.analyse.causes import Cause, causes_of
from catalog_gen.model import rules
from catalog_gen.model.findings import CONSEQUENCES, SEVERITIES, Consequence, Finding, Severity
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Plugin, Source
from catalog_gen.render.pages.filters import Whose, whose
from catalog_gen.render.pages.views import FindingView, Views
from catalog_gen.text import count, series

TITLES: dict[Consequence, str] = {
    "load": "It does not load",
    "copy": "The wrong copy runs",
    "runs": "It runs something forbidden or unchecked, or hides text",
    "misleads": "It misleads the model",
    "tidy": "Tidiness",
}
REJECTED = "rejected"  # beside the consequences in their filter
# How near something is to the team, which orders the rows of one consequence.
_IN_USE, _HERE, _ELSEWHERE, _THIRD_PARTY = range(4)


class Subject(Struct, frozen=True):
    name: str
    url: str
    noun: str
    whose: Whose
    distance: int
    id: str


class Row(Struct, frozen=True):
    """A row of the overview. Any report can give some, with or without findings."""

    consequence: Consequence
    severity: Severity
    problem: str
    remedy: str
    subjects: list[Subject]  # the team's own first
    url: str  # of the details

    @property
    def amount(self) -> str:
        return series(count(number, noun) for noun, number in Counter(each.noun for each in self.subjects).items())

    @property
    def is_third_party(self) -> bool:
        return self.subjects[0].distance == _THIRD_PARTY

    @property
    def rank(self) -> tuple[int, ...]:
        gravity = CONSEQUENCES.index(self.consequence)
        return gravity, self.subjects[0].distance, SEVERITIES.index(self.severity), -len(self.subjects)

    @property
    def holders(self) -> list[Whose]:
        return list(dict.fromkeys(each.whose for each in self.subjects))


class CauseView(Struct, frozen=True):
    id: str
    rule: str
    row: Row
    findings: list[tuple[FindingView, Whose]]
    keys: str  # for the filters by severity, rule and consequence


def nearest_first(subjects: Iterable[Subject]) -> list[Subject]:
    return sorted(dict.fromkeys(subjects), key=lambda subject: (subject.distance, subject.name))


class Causes:
    def __init__(self, views: Views) -> None:
        self._views, self._snapshot = views, views.snapshot

    def shown(self, findings: Iterable[Finding]) -> list[CauseView]:
        return sorted(map(self._view, causes_of(findings)), key=lambda cause: cause.row.rank)

    def of_source(self, source: Source) -> list[CauseView]:
        return self.shown(self._by_source[source])

    @cached_property
    def _by_source(self) -> dict[Source | None, list[Finding]]:
        grouped = defaultdict(list)
        for finding in self._snapshot.findings:
            skill = self._snapshot.skills.get(finding.skill)
            for source in {each.source for each in skill.locations} if skill else {self._views.finder.of(finding)}:
                grouped[source].append(finding)
        return grouped

    def subject(self, skill: Skill) -> Subject:
        distance = _HERE if skill.repository.key == "." else _ELSEWHERE
        if self._views.finder.vendor_of(skill):
            distance = _THIRD_PARTY
        elif skill.projects or skill.tier in ("managed", "global"):
            distance = _IN_USE
        url = self._views.skill(skill).url
        return Subject(skill.qualified_name, url, "skill", whose(self._snapshot, skill), distance, skill.id)

    def _subject_of(self, finding: Finding) -> Subject:
        place = finding.repository, finding.file
        declared = self._declared.get((*place, finding.plugin))
        holder = self._snapshot.skills.get(finding.skill) or declared or self._views.places.holder(*place)
        if isinstance(holder, Skill):
            return self.subject(holder)
        distance = (
            _THIRD_PARTY if self._views.finder.vendor_of(finding) else _HERE if place[0].key == "." else _ELSEWHERE
        )
        if isinstance(holder, Plugin):
            members = self._snapshot.members[holder.id]
            name = f"{holder.name} ({count(len(members), 'skill')})" if members else holder.name
            url = self._views.link(holder).url
            return Subject(name, url, "plugin", whose(self._snapshot, holder), distance, holder.id)
        source = self._views.finder.of(finding)
        held_by = whose(self._snapshot, source) if source else Whose(finding.repository.name)
        return Subject(finding.path, "", "file", held_by, distance, finding.repository.key)

    @cached_property
    def _declared(self) -> dict[object, Plugin]:
        """By the file that declares each, and its name."""
        return {(*plugin.declared_at[:2], plugin.name): plugin for plugin in self._snapshot.plugins.values()}

    def _view(self, cause: Cause) -> CauseView:
        urls = self._views.urls
        about = sorted(((self._subject_of(each), each) for each in cause.findings), key=lambda pair: pair[0].distance)
        subjects, url = nearest_first(each for each, _ in about), f"{urls.href(urls.report('findings'))}#{cause.id}"
        row = Row(cause.consequence, cause.severity, _problem(cause), cause.remedy, subjects, url)
        consequences = [cause.consequence, *([REJECTED] if cause.findings[0].is_rejection else [])]
        keys = " ".join(f"{cause.severity}:{cause.rule}:{each}" for each in consequences)
        findings = [(self._views.finding(finding), subject.whose) for subject, finding in about]
        return CauseView(cause.id, cause.rule, row, findings, keys)


def _problem(cause: Cause) -> str:
    first = cause.findings[0]
    if all(finding.message == first.message for finding in cause.findings):
        return first.message
    rule = rules.RULES[cause.rule]
    sentence = rule.checks.split(". ")[0].removesuffix(".")
    return f"{sentence}. An agent refuses it." if first.is_rejection and rule.consequence != "load" else f"{sentence}."
