"""The Health report, and its rows in the overview."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from catalog_gen.agents.context_cost import tokens
from catalog_gen.analyse.precedence import projects_of
from catalog_gen.model.sources import Repository
from catalog_gen.query.health import LONG_DAYS, Checkup, Concern, Health
from catalog_gen.render.pages.causes import Case, Causes, Detail, OverviewRow
from catalog_gen.render.pages.filters import Filter, whose
from catalog_gen.render.pages.views import Context, SkillView, Views
from catalog_gen.text import count, series

_LABELS: dict[Concern, str] = {
    "deprecated": "deprecated, still used",
    "unused": "unused",
    "twice": "in two collections",
    "unchanged": "long unchanged",
    "unowned": "unowned",
}
_MOST_PROJECTS = 10


class HealthRow(Struct, frozen=True):
    skill: SkillView
    owners: str
    concerns: tuple[Concern, ...]
    tokens: int
    uses: int | None
    changed: str
    collections: tuple[str, ...]


def _period(views: Views) -> str:
    usage = views.snapshot.usage
    if not usage:
        return ""
    names = {agent.id: agent.name for agent in views.snapshot.agents}
    agents = series((names[id] for id in usage.complete if id in names), joint="or")
    doubt = f", unless among {count(usage.hidden, 'use')} logged without a name" if usage.hidden else ""
    return f"in {agents} in {usage.period}{doubt}" if agents else ""


def health_report(views: Views) -> Context:
    snapshot, health = views.snapshot, views.health
    if not snapshot.listed:
        return {}
    rows, by_owner, weights = [], defaultdict[str, Counter[str]](Counter), Counter[str]()
    for each in views.checkups:
        owners = whose(views, each.skill).owners
        changed, collections = snapshot.provenance[each.skill.id].last_change[:10], views.collections_of(each.skill)
        about = each.concerns, tokens(each.cost), each.uses, changed, collections
        rows.append(HealthRow(views.skill(each.skill), ", ".join(owners), *about))
        for owner in owners:
            by_owner[owner].update(each.concerns)
            weights[owner] += each.cost
    tally = Counter(concern for row in rows for concern in row.concerns)
    labels = {concern: label for concern, label in _LABELS.items() if tally[concern]}
    return {
        "rows": rows,
        "labels": labels,
        "tally": tally,
        "filters": [Filter("concern", list(labels.items()))],
        "owners": [(owner, by_owner[owner], tokens(weight)) for owner, weight in weights.most_common()],
        "usage": snapshot.usage,
        "period": _period(views),
        "unchanged": f"not changed in the {LONG_DAYS} days to {health.newest}" if health.newest else "",
        "agents": [agent.name for agent in snapshot.agents],
        "totals": list(_totals(views, health)),
    }


def _totals(views: Views, health: Health) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    """Yields, for each project and agent, how many skills the model is shown, and their tokens."""
    projects: list[Repository | None] = [*projects_of(views.snapshot.listed)]
    projects.sort(key=lambda project: not project or project.key != ".")
    for project in projects[:_MOST_PROJECTS] or [None]:
        lists = [list(health.listed_now(agent.id, project)) for agent in views.snapshot.agents]
        if any(lists):
            yield project.name if project else "Any project", [(len(each), tokens(sum(each))) for each in lists]


def concern_url(views: Views, concern: Concern) -> str:
    return f"{views.urls.href(views.urls.report('health'))}?concern={concern}#cg-skills"


def rows_for_overview(views: Views, causes: Causes) -> Iterator[OverviewRow]:
    """Yields what wastes context or needs migrating. A skill that is only old or unowned is left to the report."""
    snapshot = views.snapshot
    if not snapshot.usage and len(snapshot.collections) < 2:
        return
    texts: dict[Concern, tuple[str, str]] = {
        "deprecated": ("Deprecated, and still used.", "Move its users to the replacement."),
        "unused": (f"No use {_period(views)}.", "Retire it, or fix its description if it should have fired."),
        "twice": ("Installing two collections loads it twice.", "In the catalog's `collections`, keep it in one."),
    }
    for concern, (problem, remedy) in texts.items():
        if found := sorted((each for each in views.checkups if concern in each.concerns), key=lambda each: -each.cost):
            cases = [Case(causes.subject(each.skill), (_detail(views, each, concern),)) for each in found]
            cases.sort(key=lambda case: case.distance)
            yield OverviewRow("tidy", "info", problem, remedy, cases, concern_url(views, concern))


def _detail(views: Views, checkup: Checkup, concern: Concern) -> Detail:
    skill, sentences = checkup.skill, []
    if concern == "deprecated":
        sentences.append(skill.facts.deprecated.removesuffix(".") + ".")
    if concern == "twice":
        names = views.collections_of(skill)
        sentences.append(f"It is in {series(f'`{name}`' for name in sorted(names))}.")
    sentences.append(f"Where installed, it takes about {count(tokens(checkup.cost), 'token')} in every session.")
    return Detail(skill.path, " ".join(sentences))
