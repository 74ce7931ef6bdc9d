"""Works out the next lock. It takes the lock's place while the sources are discovered, and so sees every plugin."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import repository_name
from catalog_gen.model.lock import NO_COMMIT, OUTCOMES, Lock, Locked, LockKey, Move, Wanted
from catalog_gen.model.sources import Remote
from catalog_gen.paths import join
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.program import ask_git
from catalog_gen.text import printable, series, suggest


@dataclass(frozen=True)
class Update:
    lock: Lock
    before: Lock  # It has the old commits that can still be read, under today's refs.
    moves: tuple[Move, ...]


@dataclass(frozen=True, kw_only=True)
class Relock(Lock):
    """`entries` are those of the old lock. If there are `names`, only those are moved, added or dropped."""

    fetcher: Fetcher
    names: frozenset[str]
    tolerant: bool = True
    _seen: dict[LockKey, list[Wanted]] = field(default_factory=dict)
    _following: list[Wanted] = field(default_factory=list)
    _chosen: set[LockKey] = field(default_factory=set)  # These entries are to move to their newest commit.
    _kept: set[LockKey] = field(default_factory=set)  # These entries were read at their old commit instead.
    _named_in_full: set[str] = field(default_factory=set)  # These are the short names, as plugins know them.

    def pin(self, wanted: Sequence[Wanted]) -> list[Remote | None]:
        locked = [each for each in wanted if not each.follow]
        self._following.extend(each for each in wanted if each.follow)
        for each in locked:
            self._seen.setdefault(each.key, []).append(each)
            if _full_name(each.key) in self.names:
                self._named_in_full.add(each.name)
            if not self.names or self.names & _names_of(each) or each.marketplace in self._named_in_full:
                self._chosen.add(each.key)
        self._chosen.update(self._same_branch(locked))
        self._kept.update({each.key for each in locked} - self._chosen)
        self.fetcher.fetch((self._seen[each.key][0].remote for each in locked if each.key in self._chosen), False)
        entries = (self._newest(each.key) or self.entry_of(each) for each in locked)
        return Lock(tuple(filter(None, entries)), tolerant=True).pin(wanted)

    def _same_branch(self, locked: Sequence[Wanted]) -> set[LockKey]:
        """The default branch has two lines if a source also names it. They move together, being one repository."""
        olds = filter(None, (self.entry_of(each) for each in locked if not each.remote.ref))
        pairs = [{old.key, (old.repository, old.default_branch)} for old in olds]
        return {key for pair in pairs if pair & self._chosen for key in pair if key in self._seen}

    def start_again(self) -> bool:
        """Returns True if a plugin moved the repository of a source that was read, which may now list others."""
        if self._kept.isdisjoint(self._chosen):
            return False
        for noted in (self._seen, self._following, self._kept):
            noted.clear()
        return True

    def _newest(self, key: LockKey) -> Locked | None:
        checkout = self.fetcher.checkouts.get(self._seen[key][0].remote)
        if key not in self._chosen or not checkout or checkout.stale:
            return None
        branch = "" if checkout.pinned else printable(checkout.ref)
        return Locked(repository=key[0], ref=key[1], default_branch=branch, commit=checkout.commit or NO_COMMIT)

    def marketplaces(self) -> dict[LockKey, str]:
        """Maps each lock entry that only plugins need to the name of a source that lists one of them."""
        return {key: seen[0].marketplace for key, seen in self._seen.items() if seen[0].marketplace}

    def result(self, has_met_all: bool, listed_by: Mapping[LockKey, str]) -> Update:
        """Returns the new lock. If a marketplace was unreadable, any entry may be its plugin's, so only named ones go.

        `listed_by` is `marketplaces` at the old commits: a plugin that is no longer listed goes with its marketplace.
        """
        self._check_names(has_met_all)
        before, olds, unused = self._old_entries()
        remotes = {key: old.pin(self._seen[key][0].remote) for key, old in olds.items() if old}
        self.fetcher.fetch(remotes.values(), required=False)
        moves, after = [self._move(key, old, remotes.get(key)) for key, old in olds.items()], []
        for key, old in olds.items():
            new = self._newest(key)
            if entry := new or old:
                after.append(entry)
            if not old or not new:
                continue
            if remotes[key] in self.fetcher.checkouts:
                before[key] = replace(old, ref=new.ref)
            else:
                del before[old.key]
                self.fetcher.failures.pop(remotes[key], None)  # Its move says so, and the new commit is reviewed.
        for entry in unused:
            if dropped := self._drop(entry, has_met_all, listed_by):
                moves.append(dropped)
            else:
                after.append(entry)
        moves += dict.fromkeys(map(_follows, self._following))
        moves.sort(key=lambda move: (OUTCOMES.index(move.outcome), move.name, move.ref))
        return Update(Lock(tuple(after), tolerant=True), Lock(tuple(before.values()), tolerant=True), tuple(moves))

    def _old_entries(self) -> tuple[dict[LockKey, Locked], dict[LockKey, Locked | None], list[Locked]]:
        """Returns the old entries under today's keys, the old entry of each source, and those that no source needs."""
        lines = {key: line for key, sharing in self._seen.items() if (line := self.entry_of(sharing[0]))}
        used = {line.key for line in lines.values()}
        unused = [entry for entry in self.entries if entry.key not in used]
        before = {entry.key: entry for entry in unused}
        before |= {key: replace(line, repository=key[0]) for key, line in lines.items()}
        olds = {key: before.get(key) or _take(unused, key[0]) for key in self._seen}
        return before, olds, unused

    def _drop(self, entry: Locked, has_met_all: bool, listed_by: Mapping[LockKey, str]) -> Move | None:
        """Returns the move that drops a line which no source needed, or None if the line stays."""
        market = self._source_lines.get(listed_by.get(entry.key, ""))
        is_named = self.names & {self._name_of_unused(entry), _full_name(entry.key)}
        if is_named or (has_met_all and (not self.names or market in self._chosen)):
            return _dropped(entry, self._source(market) if market else self._name_of_unused(entry))
        return None

    def _move(self, key: LockKey, old: Locked | None, at_old: Remote | None) -> Move:
        fetcher, remote = self.fetcher, self._seen[key][0].remote
        name = series(dict.fromkeys(printable(each.name) for each in self._seen[key]), 3)
        was = old.commit if old else ""
        move = Move(
            name=name, source=self._source(key), repository=key[0], ref=key[1], outcome="kept", old=was, new=was
        )
        if key not in self._chosen:
            if not at_old or at_old in fetcher.checkouts:
                return move
            outcome = "lost" if at_old in fetcher.lost else "unreachable"
            return replace(move, outcome=outcome, problem=fetcher.failures[at_old])
        if not (new := self._newest(key)):
            problem = fetcher.failures.get(remote) or fetcher.checkouts[remote].stale
            return replace(move, outcome="unreachable", problem=problem)
        if not at_old or was == NO_COMMIT != new.commit:
            return replace(move, outcome="added", new=new.commit)
        move = replace(move, outcome="current" if new.commit == was else "moved", new=new.commit)
        git_dir = fetcher.checkouts[remote].git_dir
        counts = ask_git("--git-dir", git_dir, "rev-list", "--left-right", "--count", f"{was}...{new.commit}").split()
        if at_old in fetcher.checkouts and counts:
            return replace(move, commits=int(counts[1]), commits_undone=int(counts[0]))
        return move

    @cached_property
    def _lines_by_name(self) -> dict[str, set[LockKey]]:
        """Maps each name to the lines that it would move, apart from plugins. Use it once all sources are seen."""
        lines: dict[str, set[LockKey]] = {}
        for key, sharing in self._seen.items():
            for each in sharing:
                for name in _names_of(dataclasses.replace(each, marketplace="")):
                    lines.setdefault(name, set()).add(key)
        return lines

    @cached_property
    def _source_lines(self) -> dict[str, LockKey]:
        return {each.name: key for key, sharing in self._seen.items() for each in sharing if not each.marketplace}

    def _source(self, key: LockKey) -> str:
        """A plugin goes by its marketplace, whose old commit may not list it."""
        first = self._seen[key][0]
        key = self._source_lines.get(first.marketplace, key)
        names = (each.name for each in self._seen[key] if self._lines_by_name[each.name] == {key})
        return next(names, _full_name(key))

    def _name_of_unused(self, entry: Locked) -> str:
        is_shared = entry.repository in self._lines_by_name or entry.ref
        return _full_name(entry.key) if is_shared else entry.repository

    def _check_names(self, has_met_all: bool) -> None:
        seen = [*self._following, *(each for sharing in self._seen.values() for each in sharing)]
        in_lock = {name for entry in self.entries for name in (self._name_of_unused(entry), _full_name(entry.key))}
        for name in sorted(self.names.difference(in_lock, *map(_names_of, seen))):
            hint = suggest(name, dict.fromkeys(each.name for each in seen)) if seen else "The settings name none."
            unread = "" if has_met_all else " It may be in a marketplace that could not be read."
            raise CatalogError(f"There is no git source or fetched plugin `{printable(name)}`.{unread} {hint}")


def _follows(wanted: Wanted) -> Move:
    repository, ref = wanted.key
    return Move(name=wanted.name, source=wanted.name, repository=repository, ref=ref, outcome="follows")


def _dropped(entry: Locked, source: str) -> Move:
    repository, ref = entry.key
    return Move(name=repository, source=source, repository=repository, ref=ref, outcome="dropped", old=entry.commit)


def _full_name(key: LockKey) -> str:
    """Returns a name that no other line of the lock has."""
    return f"{key[0]}#{key[1] or 'HEAD'}"


def _names_of(wanted: Wanted) -> set[str]:
    """A marketplace's name stands for its plugins too."""
    repository = repository_name(wanted.remote.url)
    spellings = wanted.repository, repository, repository.rpartition("/")[2], join(repository, wanted.folder)
    return {wanted.name, wanted.marketplace, _full_name(wanted.key), *spellings} - {""}


def _take(unused: list[Locked], repository: str) -> Locked | None:
    """Removes and returns the line that a source had before its ref was changed."""
    entry = next((entry for entry in unused if entry.repository == repository), None)
    if entry:
        unused.remove(entry)
    return entry
