"""Answers from a published index, with no source at hand."""

from typing import NamedTuple

from msgspec.structs import replace

from catalog_gen.errors import CatalogError
from catalog_gen.model.index import Index, SkillEntry, SkippedEntry
from catalog_gen.model.rows import EntryRows
from catalog_gen.model.texts import DerivedTrigger
from catalog_gen.model.verdict import LOADING
from catalog_gen.parse.language.terms import read_terms
from catalog_gen.parse.language.wording import Wording
from catalog_gen.parse.language.words import WordCounter
from catalog_gen.query.search.ranking import Correction, Match, rank
from catalog_gen.query.search.sharded import Read, ShardedIndex, UnusableShardsError
from catalog_gen.query.search.word_index import Indexed, WordIndex
from catalog_gen.text import one_line, suggest


class Ranking(NamedTuple):
    found: list[tuple[SkillEntry, list[str], Match]]  # Each entry comes with its flags.
    corrections: list[Correction]
    is_sites_own: bool


def is_early(index: Index) -> bool:
    """Whether the index predates install commands, earlier versions and `manual_only`."""
    entries = (*index.skills, *index.shadowed)
    later = (e.install or e.versions or any(v.if_installed for v in e.agents.values()) for e in entries)
    return bool(entries) and not any(later)


def as_agent_sees_it(index: Index, agent: str) -> Index:
    """Narrows an index to one agent's view, by the published verdicts. Names and paths stay the catalog's."""
    _require_agent(index, agent)
    skills, shadowed, skipped = [], [], list(index.skipped)
    for entry in sorted((*index.skills, *index.shadowed), key=lambda entry: (entry.priority, entry.name)):
        verdict = entry.agents.get(agent)
        if not verdict or verdict.once_installed or verdict.status not in (*LOADING, "shadowed"):
            reason = verdict.reason if verdict else "It has no verdict."
            skipped.append(SkippedEntry(path=entry.path, reason=reason, repository=entry.repository))
        elif verdict.status == "shadowed":
            shadowed.append(replace(entry, status=verdict.status))
        else:
            skills.append(replace(entry, status=verdict.status, shadowed_by=None))
    return replace(index, skills=tuple(skills), shadowed=tuple(shadowed), skipped=tuple(skipped))


def _require_agent(index: Index, agent: str) -> None:
    known = dict.fromkeys(one_line(each) for entry in index.skills for each in entry.agents)
    if index.skills and agent not in known:
        remedy = suggest(agent, known) if known else "Leave out `--agent`."
        raise CatalogError(f"The catalog has no verdicts for `{agent}`. {remedy}")


def rank_published(index: Index, read: Read, request: str, limit: int, agent: str | None) -> Ranking:
    if agent:
        _require_agent(index, agent)
    try:
        return _by_shards(index, ShardedIndex(read), request, limit, agent)
    except UnusableShardsError:
        return _by_entries(index, request, limit, agent)


def _by_shards(index: Index, shards: ShardedIndex, request: str, limit: int, agent: str | None) -> Ranking:
    entries = {entry.id: entry for entry in (*index.skills, *index.shadowed)}
    if shards.size > len(entries):
        raise UnusableShardsError
    among = shards.offered(agent) if agent else set(range(shards.size)).difference(shards.shadowed)
    matches, corrections = rank(request, shards, limit, among, former_names=not agent)
    found, rows = [], EntryRows(entries.values())
    for match in matches:
        result = shards.result(match.position, agent)
        if result.id not in entries:
            raise UnusableShardsError  # They are of another build.
        entry = entries[result.id]
        # The other flags tell why some agent does not use it, and this one does.
        flags = [flag for flag in result.flags if not agent or flag in ("deprecated", rows.spread(entry))]
        found.append((entry, flags, match))
    return Ranking(found, corrections, True)


def _by_entries(index: Index, request: str, limit: int, agent: str | None) -> Ranking:
    every = *index.skills, *index.shadowed
    rows = EntryRows(every)
    offered = rows.one_of_each(e for e in every if is_offered(e, agent)) if agent else rows.active()
    distinct: dict[tuple[str, str], SkillEntry] = {}
    for entry in offered:
        distinct.setdefault((entry.name, entry.digest or entry.id), entry)
    entries, counter = sorted(distinct.values(), key=lambda entry: entry.name.casefold()), WordCounter()
    documents = [
        Indexed(read_terms(_wording(e), counter), (e.name, e.qualified_name), e.triggers, e.priority) for e in entries
    ]
    matches, corrections = rank(request, WordIndex(documents), limit)
    found = [(entries[m.position], entry_flags(rows, entries[m.position]), m) for m in matches]
    return Ranking(found, corrections, False)


def is_offered(entry: SkillEntry, agent: str) -> bool:
    if not (verdict := entry.agents.get(agent)) or entry.manual_only:
        return False
    awaits_install = verdict.status == "not-scanned" and entry.source in ("library", "plugin") and not entry.variant
    return (verdict.if_installed if awaits_install else verdict.status) in LOADING


def _wording(entry: SkillEntry) -> Wording:
    exclusions = tuple(DerivedTrigger(text, "exclusion", "description") for text in entry.not_for)
    # Derived triggers are all that the index has of the body.
    body, when = "\n\n".join(entry.derived_triggers), entry.when_to_use or ""
    return Wording(entry.name, entry.description, when, entry.triggers, exclusions, entry.tags, body, entry.priority)


def entry_flags(rows: EntryRows, entry: SkillEntry) -> list[str]:
    spread = rows.spread(entry)
    named = {spread: spread, "deprecated": entry.deprecated, "manual only": entry.manual_only}
    return [text for text, applies in named.items() if applies]
