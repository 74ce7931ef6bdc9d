"""A skill and its copies share one row of the listing. This words that row, and finds the rows of a published index."""

from collections import defaultdict
from collections.abc import Iterable

from catalog_gen.model.index import SkillEntry
from catalog_gen.text import count


def spread(copies: Iterable[tuple[str, bool]]) -> str:
    """Sums up a skill's copies, as in "in 12 repositories, 5 outdated".

    Each copy is given as its repository and whether it is outdated.
    """
    copies = list(copies)
    repositories = len({repository for repository, _ in copies})
    outdated = len({repository for repository, is_outdated in copies if is_outdated})
    where = f"in {count(repositories, 'repository')}" if repositories else ""
    return f"{where}, {outdated:,} outdated" if outdated else where


class EntryRows:
    """Groups the entries of a published index into rows, as `Compared` does for local skills."""

    def __init__(self, entries: Iterable[SkillEntry]) -> None:
        self._entries = {entry.id: entry for entry in entries}
        self._originals: dict[str, SkillEntry] = {}
        self._copies: dict[str, list[SkillEntry]] = defaultdict(list)
        for entry in self._entries.values():
            original = self._primary(entry)
            for copy in filter(None, map(self._entries.get, entry.copies)):
                if not copy.copies:  # Before 0.4, namesakes listed each other.
                    self._originals[copy.id] = original
                    self._copies[original.id].append(copy)

    def _primary(self, entry: SkillEntry) -> SkillEntry:
        winner = self._entries.get(entry.shadowed_by or "")
        return winner if winner and entry.variant and winner.repository == entry.repository else entry

    def row(self, entry: SkillEntry) -> SkillEntry:
        """Returns the original if the entry is a copy, or else the entry itself."""
        traced = self._entries.get(entry.origin.id or "") if entry.origin else None
        return self._originals.get(self._primary(entry).id) or (self._primary(traced) if traced else entry)

    def active(self) -> list[SkillEntry]:
        """Returns the entries in use, by priority and without copies. An original is in use if a copy of it is."""
        rows = {row.id: row for row in (self.row(e) for e in self._entries.values() if not e.shadowed_by)}
        return sorted(rows.values(), key=lambda entry: (entry.priority, entry.name))

    def one_of_each(self, entries: Iterable[SkillEntry]) -> list[SkillEntry]:
        """Keeps one entry for each skill: the original if it is among these, or else its first copy."""
        found: dict[str, SkillEntry] = {}
        for entry in entries:
            row = self.row(entry).id
            if row == entry.id or row not in found:
                found[row] = entry
        return list(found.values())

    def spread(self, entry: SkillEntry) -> str:
        copies = self._copies.get(entry.id, [])
        if copies and not any(copy.origin and copy.origin.id for copy in copies):
            copies = [entry, *copies]
        return spread((e.repository or "", bool(e.origin and e.origin.status == "outdated")) for e in copies)
