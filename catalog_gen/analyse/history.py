"""Joins the pasts of all work trees, and keeps what is true of today's catalog and recent enough."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import nlargest

from catalog_gen import limits
from catalog_gen.analyse.picking import Picker
from catalog_gen.model.history import Former, Past, PastChange, SettingsEdit
from catalog_gen.model.settings import Annotation
from catalog_gen.model.snapshot import Compared, Dated, fields_of
from catalog_gen.sources.history.clocks import latest_credible

_WEEK = 7 * 24 * 60 * 60


def with_past(snapshot: Compared, pasts: Sequence[Past], edits: Sequence[SettingsEdit] = ()) -> Dated:
    listed = snapshot.precedence
    former = _former_skills(snapshot, pasts)
    changes = [c for past in pasts for c in past.changes if c.skill in listed or c.skill in former]
    deprecations = list(_deprecations(snapshot, edits, changes))
    return Dated(
        **fields_of(Compared, snapshot),
        former=tuple(former.values()),
        versions={id: versions for past in pasts for id, versions in past.versions.items() if id in snapshot.skills},
        changes=_changes_by_skill(snapshot, changes, deprecations),
        news=_news(changes, deprecations),
    )


def _former_skills(snapshot: Compared, pasts: Sequence[Past]) -> dict[str, Former]:
    """Returns the latest move or removal of each id that no skill has today."""
    latest: dict[str, Former] = {}
    for each in sorted((each for past in pasts for each in past.former), key=lambda each: each.date, reverse=True):
        latest.setdefault(each.id, each)
    picked = {snapshot.sources[id].repository.key for id in snapshot.not_included}

    def is_relevant(former: Former) -> bool:
        if former.now:
            return former.now in snapshot.precedence
        return former.repository not in picked  # A skill that a picked source has lost may never have been included.

    return {id: former for id, former in latest.items() if id not in snapshot.skills and is_relevant(former)}


def _changes_by_skill(
    snapshot: Compared, changes: list[PastChange], deprecations: list[PastChange]
) -> dict[str, tuple[PastChange, ...]]:
    by_skill: dict[str, list[PastChange]] = defaultdict(list)
    for change in changes:
        if change.skill in snapshot.precedence and len(by_skill[change.skill]) < limits.SKILL_CHANGES:
            by_skill[change.skill].append(change)
    for change in deprecations:
        own = by_skill[change.skill]
        own.insert(sum(other.time > change.time for other in own), change)
    return {id: tuple(own) for id, own in by_skill.items()}


def _news(changes: list[PastChange], deprecations: list[PastChange]) -> tuple[PastChange, ...]:
    """Returns the recent changes, newest first."""
    since = _latest_time(changes) - limits.NEWS_WEEKS * _WEEK
    every = changes + deprecations
    # The changes of one commit stay together, even among commits of the same second.
    order = {commit: number for number, commit in enumerate(dict.fromkeys(change.commit for change in every))}
    recent = (change for change in every if change.time >= since)
    # A repository's only commit has no neighbour to correct its time. If it is years after all others, it goes last.
    latest = latest_credible(change.time for change in every)
    return tuple(sorted(recent, key=lambda change: (change.time > latest, -change.time, order[change.commit])))


def _deprecations(
    snapshot: Compared, edits: Sequence[SettingsEdit], others: Sequence[PastChange]
) -> Iterator[PastChange]:
    """Yields, for each skill that the settings deprecate today, the commit since which they have done so."""
    if not edits:
        return
    picker = Picker(snapshot, lambda skill: snapshot.bundles[skill.id])
    # Only a subject that the skills' own history shows is known to name nothing private.
    subjects = {change.commit: change.subject for change in others}
    matches = cache(lambda item: {other.id for skill in picker.matches(item) for other in picker.equivalents(skill)})

    def deprecated_by(annotations: Sequence[Annotation]) -> set[str]:
        items = (item for each in annotations if each.deprecated or each.replacement for item in each.skills)
        return {id for item in items for id in matches(item)}

    waiting = {skill.id for skill in snapshot.listed if skill.facts.is_deprecated_by_annotation}
    waiting &= deprecated_by(edits[0].after or ())
    for edit in edits:
        if edit.before is None or edit.before == edit.after:
            continue
        new = waiting - deprecated_by(edit.before)
        waiting -= new
        for skill in snapshot.each(sorted(new)):
            yield PastChange(
                "deprecated",
                skill.id,
                skill.name,
                edit.commit,
                edit.time,
                subjects.get(edit.commit, ""),
                parts=("in the catalog's settings",),
                id_then=f"settings/{skill.id}",  # The same commit may also have changed the skill.
                commit_url=edit.commit_url,
            )


def _latest_time(changes: Sequence[PastChange]) -> int:
    """Returns the time at which the news ends. A build has no clock, and a wrong commit date must not hide the rest.

    So the very latest commit, which no later one has corrected, does not count alone.
    """
    by_commit = {change.commit: change.time for change in changes}
    return min(nlargest(2, by_commit.values()), default=0)


def former_names(snapshot: Dated) -> defaultdict[str, list[str]]:
    """Returns the former names of skills, keyed by the id of their row.

    A skill that was renamed within its folder left no former path.
    """
    were = [(former.now, former.name) for former in snapshot.former]
    were += [(id, each.was) for id, own in snapshot.changes.items() for each in own if each.kind == "renamed"]
    found = defaultdict(list)
    for id, name in were:
        if id in snapshot.precedence:
            found[snapshot.row(snapshot.skills[id]).id].append(name)
    return found
