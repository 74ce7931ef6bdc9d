"""Works out the next lock. It stands in for the lock while the sources are discovered, and so meets every plugin."""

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
    before: Lock  # the old commits that can still be read, under today's refs
    moves: tuple[Move, ...]


@dataclass(frozen=True, kw_only=True)
class Relock(Lock):
    """`entries` are the old ones. With `names`, only those are moved, added or dropped."""

    fetcher: Fetcher
    names: frozenset[str]
    tolerant: bool = True
    _met: dict[LockKey, list[Wanted]] = field(default_factory=dict)
    _following: list[Wanted] = field(default_factory=list)
    _chosen: set[LockKey] = field(default_factory=set)  # those whose newest commit was asked for
    _kept: set[LockKey] = field(default_factory=set)  # those that were read at their old commit instead
    _named_in_full: set[str] = field(default_factory=set)  # their short names, by which their plugins know them

    def pin(self, wanted: Sequence[Wanted]) -> list[Remote | None]:
        held = [each for each in wanted if not each.follow]
        self._following.extend(each for each in wanted if each.follow)
        for each in held:
            self._met.setdefault(each.key, []).append(each)
            if _full_name(each.key) in self.names:
                self._named_in_full.add(each.name)
            if not self.names or self.names & _names_of(each) or each.marketplace in self._named_in_full:
                self._chosen.add(each.key)
        self._chosen.update(self._same_branch(held))
        self._kept.update({each.key for each in held} - self._chosen)
        self.fetcher.fetch((self._met[each.key][0].remote for each in held if each.key in self._chosen), False)
        entries = (self._newest(each.key) or self.entry_of(each) for each in held)
        return Lock(tuple(filter(None, entries)), tolerant=True).pin(wanted)

    def _same_branch(self, held: Sequence[Wanted]) -> set[LockKey]:
        """The default branch has two lines if a source also names it. They move together, being one repository."""
        olds = filter(None, (self.entry_of(each) for each in held if not each.remote.ref))
        pairs = [{old.key, (old.repository, old.default_branch)} for old in olds]
        return {key for pair in pairs if pair & self._chosen for key in pair if key in self._met}

    def start_again(self) -> bool:
        """True if a plugin has moved the repository of a source that was already read, which may now list others."""
        if self._kept.isdisjoint(self._chosen):
            return False
        for noted in (self._met, self._following, self._kept):
            noted.clear()
        return True

    def _newest(self, key: LockKey) -> Locked | None:
        checkout = self.fetcher.checkouts.get(self._met[key][0].remote)
        if key not in self._chosen or not checkout or checkout.stale:
            return None
        branch = "" if checkout.pinned else printable(checkout.ref)
        return Locked(repository=key[0], ref=key[1], default_branch=branch, commit=checkout.commit or NO_COMMIT)

    def marketplaces(self) -> dict[LockKey, str]:
        """Maps each lock entry that only plugins need to the name of a source that lists one of them."""
        return {key: met[0].marketplace for key, met in self._met.items() if met[0].marketplace}

    def result(self, has_met_all: bool, listed_by: Mapping[LockKey, str]) -> Update:
        """Where a marketplace could not be read, any line may be one of its plugins', so only a named one is dropped.

        `listed_by` is `marketplaces` at the old commits: a plugin that is no longer listed goes with its marketplace.
        """
        self._check_names(has_met_all)
        lines = {key: line for key, sharing in self._met.items() if (line := self.entry_of(sharing[0]))}
        used = {line.key for line in lines.values()}
        spare = [entry for entry in self.entries if entry.key not in used]
        before = {entry.key: entry for entry in spare}
        before |= {key: replace(line, repository=key[0]) for key, line in lines.items()}
        olds = {key: before.get(key) or _take(spare, key[0]) for key in self._met}
        remotes = {key: old.pin(self._met[key][0].remote) for key, old in olds.items() if old}
        self.fetcher.fetch(remotes.values(), required=False)
        moves = [self._move(key, old, remotes.get(key)) for key, old in olds.items()]
        after = [entry for key, old in olds.items() if (entry := self._newest(key) or old)]
        for key, old in olds.items():
            if old and (new := self._newest(key)):
                if remotes[key] in self.fetcher.checkouts:
                    before[key] = replace(old, ref=new.ref)
                else:
                    del before[old.key]
                    self.fetcher.failures.pop(remotes[key], None)  # Its move says so, and the new commit is reviewed.
        for entry in spare:
            if dropped := self._drop(entry, has_met_all, listed_by):
                moves.append(dropped)
            else:
                after.append(entry)
        moves += dict.fromkeys(map(_follows, self._following))
        moves.sort(key=lambda move: (OUTCOMES.index(move.outcome), move.name, move.ref))
        return Update(Lock(tuple(after), tolerant=True), Lock(tuple(before.values()), tolerant=True), tuple(moves))

    def _drop(self, entry: Locked, has_met_all: bool, listed_by: Mapping[LockKey, str]) -> Move | None:
        """Returns the move that drops a line which no source needed, or None if the line stays."""
        market = self._source_lines.get(listed_by.get(entry.key, ""))
        is_named = self.names & {self._gone_name(entry), _full_name(entry.key)}
        if is_named or (has_met_all and (not self.names or market in self._chosen)):
            return _dropped(entry, self._source(market) if market else self._gone_name(entry))
        return None

    def _move(self, key: LockKey, old: Locked | None, at_old: Remote | None) -> Move:
        fetcher, remote = self.fetcher, self._met[key][0].remote
        name = series(dict.fromkeys(printable(each.name) for each in self._met[key]), 3)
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
        """The lines that each name would move, apart from a marketplace's plugins. Ask once all have been met."""
        lines: dict[str, set[LockKey]] = {}
        for key, sharing in self._met.items():
            for each in sharing:
                for name in _names_of(dataclasses.replace(each, marketplace="")):
                    lines.setdefault(name, set()).add(key)
        return lines

    @cached_property
    def _source_lines(self) -> dict[str, LockKey]:
        return {each.name: key for key, sharing in self._met.items() for each in sharing if not each.marketplace}

    def _source(self, key: LockKey) -> str:
        """A plugin goes by its marketplace, whose old commit may not list it."""
        first = self._met[key][0]
        key = self._source_lines.get(first.marketplace, key)
        names = (each.name for each in self._met[key] if self._lines_by_name[each.name] == {key})
        return next(names, _full_name(key))

    def _gone_name(self, entry: Locked) -> str:
        is_shared = entry.repository in self._lines_by_name or entry.ref
        return _full_name(entry.key) if is_shared else entry.repository

    def _check_names(self, has_met_all: bool) -> None:
        met = [*self._following, *(each for sharing in self._met.values() for each in sharing)]
        in_lock = {name for entry in self.entries for name in (self._gone_name(entry), _full_name(entry.key))}
        for name in sorted(self.names.difference(in_lock, *map(_names_of, met))):
            hint = suggest(name, dict.fromkeys(each.name for each in met)) if met else "The settings name none."
            unread = "" if has_met_all else " It may be in a marketplace that could not be read."
            raise CatalogError(f"There is no git source or fetched plugin `{printable(name)}`.{unread} {hint}")


def _follows(wanted: Wanted) -> Move:
    repository, ref = wanted.key
    return Move(name=wanted.name, source=wanted.name, repository=repository, ref=ref, outcome="follows")


def _dropped(entry: Locked, source: str) -> Move:
    repository, ref = entry.key
    return Move(name=repository, source=source, repository=repository, ref=ref, outcome="dropped", old=entry.commit)


def _full_name(key: LockKey) -> str:
    """No other line of the lock has it."""
    return f"{key[0]}#{key[1] or 'HEAD'}"


def _names_of(wanted: Wanted) -> set[str]:
    """A marketplace's name stands for its plugins too."""
    repository = repository_name(wanted.remote.url)
    spellings = wanted.repository, repository, repository.rpartition("/")[2], join(repository, wanted.folder)
    return {wanted.name, wanted.marketplace, _full_name(wanted.key), *spellings} - {""}


def _take(spare: list[Locked], repository: str) -> Locked | None:
    """The line that a source had before its ref was changed."""
    entry = next((entry for entry in spare if entry.repository == repository), None)
    if entry:
        spare.remove(entry)
    return entry
