"""Gives each count to the skills that its agent knows by that name. A skill's variants and copies are one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from catalog_gen.agents.profiles import PROFILES
from catalog_gen.model.skills import Skill, prefixed
from catalog_gen.model.snapshot import Compared, Routed
from catalog_gen.model.usage import RECENT_DAYS, WEEKS, Count, SkillUse, Usage
from catalog_gen.model.verdict import Verdict

_HIDDEN = {(id, profile.use_event.hidden_name) for id, profile in PROFILES.items() if profile.use_event}


@dataclass
class _Tally:
    weeks: list[int]
    recent: Counter[str] = field(default_factory=Counter)
    last: int = 0
    is_shared: bool = False


def usage_of(
    snapshot: Routed, compared: Compared, counts: Sequence[Count], were: Mapping[str, list[str]]
) -> Usage | None:
    """`were` has each row's former names."""
    if not counts:
        return None
    start, end = min(each.day for each in counts), max(each.day for each in counts)
    weeks = min((end - start) // 7 + 1, WEEKS)
    leads = {skill.id: compared.row(skill).id for skill in snapshot.listed}
    known = {agent: _known_names(snapshot, agent, leads, were) for agent in {each.agent for each in counts}}
    tallies: dict[str, _Tally] = defaultdict(lambda: _Tally([0] * weeks))
    agents, others, hidden = set(), 0, 0
    for day, agent, name, amount in counts:
        rows, age = known[agent].get(name.casefold(), set()), end - day
        if age < RECENT_DAYS and (agent, name) in _HIDDEN:
            hidden += amount
        elif age < RECENT_DAYS:
            agents.add(agent)
        if age < RECENT_DAYS and not rows:
            others += amount
        for tally in (tallies[row] for row in rows if amount):
            tally.last = max(tally.last, day)
            tally.is_shared |= len(rows) > 1
            if age < RECENT_DAYS:
                tally.recent[agent] += amount
            if age // 7 < weeks:
                tally.weeks[-1 - age // 7] += amount
    uses = {
        row: SkillUse(dict(sorted(each.recent.items())), tuple(each.weeks), _iso(each.last), each.is_shared)
        for row, each in tallies.items()
    }
    reached = {(row, agent) for id, row in leads.items() for agent in agents if _can_reach(snapshot, agent, id)}
    in_order = tuple(sorted(agents))
    return Usage(
        end=_iso(end),
        start=_iso(start),
        agents=in_order,
        skills={id: uses[row] for id, row in leads.items() if row in uses},
        others=others,
        hidden=hidden,
        counted_for={id: tuple(agent for agent in in_order if (row, agent) in reached) for id, row in leads.items()},
    )


def _iso(day: int) -> str:
    return date.fromordinal(day).isoformat()


def _is_found(verdict: Verdict) -> bool:
    """One that is shadowed here may win on a colleague's machine."""
    return verdict.loads or verdict.status == "shadowed"


def _can_reach(snapshot: Routed, agent: str, skill: str) -> bool:
    return agent in snapshot.verdicts and _is_found(snapshot.verdicts[agent][skill])


def _known_names(
    snapshot: Routed, agent: str, rows: Mapping[str, str], were: Mapping[str, list[str]]
) -> dict[str, set[str]]:
    """The ids of the rows that each name means: by the names it loads, else by those of copies, else by former ones."""
    exported = defaultdict(list)
    for in_plugin in (each for (by, _), each in snapshot.exported.items() if by == agent):
        for id, verdict in in_plugin.items():
            exported[id].append(verdict)
    ranks: list[dict[str, set[str]]] = [defaultdict(set) for _ in range(3)]
    for skill in snapshot.listed:
        row, own = rows[skill.id], snapshot.verdicts.get(agent, {}).get(skill.id)
        verdicts = [*filter(None, [own]), *exported[skill.id]]
        loaded = [verdict.name for verdict in verdicts if _is_found(verdict)]
        possible = _possible_names(snapshot, skill, verdicts)
        prefixes = {"".join(name.rpartition(":")[:2]) for name in (*loaded, *possible)}
        former = [prefix + name for prefix in prefixes for name in were.get(row, ())]
        for rank, names in zip(ranks, (loaded, possible, former), strict=True):
            for name in names:
                rank[name.casefold()].add(row)
    return ranks[2] | ranks[1] | ranks[0]


def _possible_names(snapshot: Routed, skill: Skill, verdicts: Iterable[Verdict]) -> list[str]:
    names = [skill.name, skill.qualified_name]
    names += (prefixed(collection, skill.name) for collection in snapshot.collected.get(skill.id, ()))
    for verdict in verdicts:
        for form in filter(None, (verdict, verdict.in_empty_project, verdict.as_copy)):
            names += form.name, *form.aliases
    return names
