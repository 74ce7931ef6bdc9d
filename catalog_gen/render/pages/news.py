"""What changed: the "What's new" page, the line on the home page, and a skill's history."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby, islice

from msgspec import Struct

from catalog_gen import limits
from catalog_gen.model.history import PastChange, PastChangeKind, date_of
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.urls import FEED, ROOT
from catalog_gen.render.pages.views import Context, Link, Views
from catalog_gen.text import series, shorten

# The page follows this order.
_KINDS: tuple[PastChangeKind, ...] = ("removed", "deprecated", "renamed", "added", "moved", "changed")
_MOST_FILES, _MOST_ON_HOME = 5, 3
_ABOUT_CHARACTERS = 200


class ChangeView(Struct, frozen=True):
    kind: str
    name: str
    url: str  # A removed skill has none.
    what: str  # Names are in backticks.
    date: str
    subject: str
    commit: str
    commit_url: str
    where: str  # It is empty unless another skill has the same name.
    about: str  # It is an added skill's current description, or a deprecated one's advice.


def recent_commits(snapshot: Snapshot) -> Iterator[list[PastChange]]:
    """Yields each commit's changes, newest first. A skill and its variants count once, and its copies not at all."""
    copies = {skill.id for skill in snapshot.listed if snapshot.is_copy(skill)}
    news = (change for change in snapshot.news if change.skill not in copies)
    for _, changes in islice(groupby(news, lambda change: change.commit), limits.NEWS_COMMITS):
        distinct: dict[tuple[str, str], PastChange] = {}
        for change in changes:
            skill = snapshot.skills.get(change.skill)
            key = change.kind, snapshot.primary(skill).id if skill else change.name
            if key not in distinct or key[1] == change.skill:
                distinct[key] = change
        yield sorted(distinct.values(), key=lambda change: (_KINDS.index(change.kind), change.name))


def change_view(views: Views, change: PastChange) -> ChangeView:
    skill, urls = views.snapshot.skills.get(change.skill), views.urls
    name, url = (skill.qualified_name, urls.href(urls.skill(skill))) if skill else (change.name, "")
    edited = series([*change.parts, *(f"`{path}`" for path in change.files)], len(change.parts) + _MOST_FILES)
    what = "; also ".join(filter(None, [change.was and f"from `{change.was}`", edited]))
    if not skill and change.name in views.names_in_use:
        what = "another skill of this name remains"
    where, about = (_where(views, skill), _about(change, skill)) if skill else ("", "")
    commit = date_of(change.time), change.subject, change.commit[:10], change.commit_url
    return ChangeView(change.kind, name, url, what, *commit, where, about)


def _where(views: Views, skill: Skill) -> str:
    view = views.skill(skill)
    folder = view.path.rpartition("/")[0] or view.path
    return " in ".join(filter(None, [folder, view.within])) if view.has_namesake else ""


def _about(change: PastChange, skill: Skill) -> str:
    texts = {"added": skill.facts.description, "deprecated": skill.facts.deprecated}
    return shorten(texts.get(change.kind, ""), _ABOUT_CHARACTERS)


def skill_history(views: Views, skill: Skill) -> list[ChangeView]:
    return [change_view(views, change) for change in views.snapshot.changes.get(skill.id, ())]


def news_line(views: Views) -> Context | None:
    """Returns the latest change to each of a few skills."""
    latest: dict[str, PastChange] = {}
    for change in (change for changes in recent_commits(views.snapshot) for change in changes):
        latest.setdefault(change.skill, change)
        if len(latest) == _MOST_ON_HOME:
            break
    link = Link("What's new", views.urls.href(views.urls.page("changes")))
    return {"link": link, "changes": [change_view(views, each) for each in latest.values()]} if latest else None


def news_page(views: Views) -> Context:
    weeks, most = [], limits.NEWS_PER_COMMIT
    for monday, group in groupby(recent_commits(views.snapshot), lambda changes: _monday(changes[0])):
        commits = list(group)
        kinds = Counter(kind for kind, _ in {(c.kind, c.skill) for changes in commits for c in changes})
        summary = ", ".join(f"{kinds[kind]:,} {kind}" for kind in _KINDS if kinds[kind])
        shown = [([change_view(views, each) for each in changes[:most]], len(changes[most:])) for changes in commits]
        weeks.append({"monday": monday, "summary": summary, "commits": shown})
    return {"weeks": weeks, "feed": ROOT + FEED, "most_weeks": limits.NEWS_WEEKS, "most_commits": limits.NEWS_COMMITS}


def _monday(change: PastChange) -> str:
    day = date.fromisoformat(date_of(change.time))
    return (day - timedelta(day.weekday())).isoformat()
