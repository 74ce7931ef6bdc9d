"""Gives each count to the skills that its agent knows by that name. A skill's variants and copies are one."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import date
from itertools import pairwise

from catalog_gen.agents.profiles import PROFILES
from catalog_gen.model.skills import Skill, prefixed
from catalog_gen.model.snapshot import Compared, Routed
from catalog_gen.model.usage import LONGEST_GAP, RECENT_DAYS, WEEKS, Count, Doubt, SkillUse, Usage
from catalog_gen.model.verdict import Verdict

_HIDDEN = {(id, profile.use_event.hidden_name) for id, profile in PROFILES.items() if profile.use_event}
_MOST_HIDDEN = 0.1  # At most this share of an agent's uses may be logged without a name.


class _Names:
    """The ids of the rows that a name means to one agent."""

    def __init__(
        self, snapshot: Routed, agent: str, rows: Mapping[str, str], former_names: Mapping[str, list[str]]
    ) -> None:
        self._ranks: list[dict[str, set[str]]] = [defaultdict(set) for _ in range(3)]
        exported = _exported_verdicts(snapshot, agent)
        for skill in snapshot.listed:
            row, own = rows[skill.id], snapshot.verdicts.get(agent, {}).get(skill.id)
            verdicts = [*filter(None, [own]), *exported[skill.id]]
            for rank, names in zip(
                self._ranks, _names_of(snapshot, skill, verdicts, former_names.get(row, [])), strict=True
            ):
                for name in names:
                    rank[name.casefold()].add(row)
        plugins = [plugin.name for plugin in snapshot.plugins.values()]
        exported_plugins = [name for _, name in snapshot.exported]
        self._prefixes = {name.casefold() for name in (*plugins, *exported_plugins, *snapshot.collections)}

    def meant_by(self, name: str) -> set[str]:
        name = name.casefold()
        for rank in self._ranks:
            if name in rank:
                return rank[name]
        # One of the catalog's collections or plugins has since dropped the skill.
        return self.under_any_prefix(name) if name.rpartition(":")[0] in self._prefixes else set()

    def under_any_prefix(self, name: str) -> set[str]:
        bare = name.rpartition(":")[2].casefold()
        return {row for rank in self._ranks for row in rank.get(bare, ())}


def usage_of(
    snapshot: Routed, compared: Compared, counts: Sequence[Count], former_names: Mapping[str, list[str]]
) -> Usage | None:
    """Sums up the counts for each skill. `former_names` is keyed by the id of a skill's row."""
    if not counts:
        return None
    start, end = min(each.day for each in counts), max(each.day for each in counts)
    rows = {skill.id: compared.row(skill).id for skill in snapshot.listed}
    by_agent = _by_agent(counts)
    names = {agent: _Names(snapshot, agent, rows, former_names) for agent in by_agent}
    recent = _recent(counts, end)
    agents = _agents_that_name_skills(recent)
    unmatched = _unmatched(recent, names)
    in_doubt: dict[str, Doubt] = dict.fromkeys(_installed_for_others(snapshot, compared, agents), "uncounted-copy")
    in_doubt |= dict.fromkeys(_under_unknown_prefixes(unmatched, names), "unknown-prefix")
    return Usage(
        end=_iso(end),
        start=_iso(start),
        agents=agents,
        complete=tuple(agent for agent in agents if _is_complete(by_agent[agent], end)),
        skills=_uses_by_skill(counts, names, rows, start, end),
        others=_total(unmatched),
        hidden=_total(filter(_is_hidden, recent)),
        counted_for=_counted_for(snapshot, rows, agents, in_doubt),
        doubts={id: in_doubt[row] for id, row in rows.items() if row in in_doubt},
    )


def _iso(day: int) -> str:
    return date.fromordinal(day).isoformat()


def _total(counts: Iterable[Count]) -> int:
    return sum(each.amount for each in counts)


def _recent(counts: Iterable[Count], end: int) -> list[Count]:
    return [each for each in counts if end - each.day < RECENT_DAYS]


def _is_hidden(count: Count) -> bool:
    return (count.agent, count.name) in _HIDDEN


def _by_agent(counts: Iterable[Count]) -> dict[str, list[Count]]:
    found = defaultdict(list)
    for each in counts:
        found[each.agent].append(each)
    return found


def _agents_that_name_skills(counts: Iterable[Count]) -> tuple[str, ...]:
    return tuple(sorted({each.agent for each in counts if not _is_hidden(each)}))


def _unmatched(counts: Iterable[Count], names: Mapping[str, _Names]) -> list[Count]:
    return [each for each in counts if each.amount and not names[each.agent].meant_by(each.name)]


def _under_unknown_prefixes(unmatched: Iterable[Count], names: Mapping[str, _Names]) -> set[str]:
    """An unknown prefix may be a stranger's plugin, or one of the catalog's that was renamed or removed."""
    return {row for each in unmatched for row in names[each.agent].under_any_prefix(each.name)}


def _installed_for_others(snapshot: Routed, compared: Compared, agents: Sequence[str]) -> set[str]:
    """Returns the rows of which some project has a copy that only agents without data load."""
    loaded_by = defaultdict(set)
    for skill in snapshot.listed:
        for agent, verdict in snapshot.verdicts_on(skill):
            if verdict.loads and not verdict.once_installed and skill.tier == "project":
                loaded_by[compared.primary(skill).id].add(agent.id)
    return {compared.row(snapshot.skills[id]).id for id, loaders in loaded_by.items() if loaders.isdisjoint(agents)}


def _is_complete(counts: Sequence[Count], end: int) -> bool:
    """Returns whether one agent's counts span the last 30 days with no long gap, and name nearly every use."""
    opening = end - RECENT_DAYS + 1
    days = {each.day for each in counts if not _is_hidden(each)}
    earlier = [day for day in days if day <= opening]
    if not earlier:
        return False
    span = [max(earlier), *sorted(day for day in days if day > opening), end]
    if any(second - first > LONGEST_GAP for first, second in pairwise(span)):
        return False
    recent = _recent(counts, end)
    return _total(filter(_is_hidden, recent)) <= _MOST_HIDDEN * _total(recent)


def _uses_by_skill(
    counts: Iterable[Count], names: Mapping[str, _Names], rows: Mapping[str, str], start: int, end: int
) -> dict[str, SkillUse]:
    by_row, shared = defaultdict(list), set()
    for each in counts:
        meant = names[each.agent].meant_by(each.name) if each.amount else set()
        for row in meant:
            by_row[row].append(each)
        if len(meant) > 1:
            shared |= meant
    uses = {row: _use(own, start, end, row in shared) for row, own in by_row.items()}
    return {id: uses[row] for id, row in rows.items() if row in uses}


def _use(counts: Sequence[Count], start: int, end: int, is_shared: bool) -> SkillUse:
    recent = {agent: _total(own) for agent, own in sorted(_by_agent(_recent(counts, end)).items())}
    by_weeks_ago = Counter[int]()
    for each in counts:
        by_weeks_ago[(end - each.day) // 7] += each.amount
    weeks = min((end - start) // 7 + 1, WEEKS)
    weekly = tuple(by_weeks_ago[ago] for ago in reversed(range(weeks)))
    return SkillUse(recent, weekly, _iso(max(each.day for each in counts)), is_shared)


def _counted_for(
    snapshot: Routed, rows: Mapping[str, str], agents: Sequence[str], in_doubt: Container[str]
) -> dict[str, tuple[str, ...]]:
    reached = set()
    for agent in agents:
        for id, verdict in snapshot.verdicts.get(agent, {}).items():
            if id in rows and rows[id] not in in_doubt and verdict.is_read:
                reached.add((rows[id], agent))
    return {id: tuple(agent for agent in agents if (row, agent) in reached) for id, row in rows.items()}


def _exported_verdicts(snapshot: Routed, agent: str) -> defaultdict[str, list[Verdict]]:
    found = defaultdict(list)
    for in_plugin in (each for (by, _), each in snapshot.exported.items() if by == agent):
        for id, verdict in in_plugin.items():
            found[id].append(verdict)
    return found


def _names_of(
    snapshot: Routed, skill: Skill, verdicts: Sequence[Verdict], former_names: Sequence[str]
) -> list[list[str]]:
    """Returns a skill's names, surest first: those that it loads under, those of a copy, and former ones."""
    loaded = [verdict.name for verdict in verdicts if verdict.is_read]
    possible = [skill.name, skill.qualified_name]
    possible += (prefixed(collection, skill.name) for collection in snapshot.collected.get(skill.id, ()))
    for verdict in verdicts:
        for each in filter(None, (verdict, verdict.in_empty_project, verdict.as_copy)):
            possible += each.name, *each.aliases
    prefixes = {"".join(name.rpartition(":")[:2]) for name in possible}
    return [loaded, possible, [prefix + name for prefix in prefixes for name in former_names]]
