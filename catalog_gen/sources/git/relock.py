"""Works out the next lock. It stands in for the lock while the sources are discovered, and so meets every plugin."""

from collections.abc import Sequence
from dataclasses import dataclass, field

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
    """`entries` are the old ones. With `names`, only those move, and what the lock has no commit for."""

    fetcher: Fetcher
    names: frozenset[str]
    tolerant: bool = True
    _met: dict[LockKey, list[Wanted]] = field(default_factory=dict)
    _following: list[Wanted] = field(default_factory=list)
    _chosen: set[LockKey] = field(default_factory=set)  # those whose newest commit was asked for
    _kept: set[LockKey] = field(default_factory=set)  # those that were read at their old commit instead

    def hold(self, wanted: Sequence[Wanted]) -> list[Remote | None]:
        held = [each for each in wanted if not each.follow]
        self._following.extend(each for each in wanted if each.follow)
        for each in held:
            self._met.setdefault(each.key, []).append(each)
            old = self.entry_of(each)
            if not self.names or self.names & _names_of(each) or not old or old.contradicts_ref:
                self._chosen.add(each.key)
        self._chosen.update(self._same_branch(held))
        self._kept.update({each.key for each in held} - self._chosen)
        self.fetcher.fetch((self._met[each.key][0].remote for each in held if each.key in self._chosen), False)
        entries = (self._newest(each.key) or self.entry_of(each) for each in held)
        return Lock(tuple(filter(None, entries)), tolerant=True).hold(wanted)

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

    def result(self, has_met_all: bool) -> Update:
        """Where a marketplace could not be read, any line may be one of its plugins', so none is dropped."""
        self._check_names(has_met_all)
        lines = {key: line for key, sharing in self._met.items() if (line := self.entry_of(sharing[0]))}
        used = {line.key for line in lines.values()}
        spare = [entry for entry in self.entries if entry.key not in used]
        before = {entry.key: entry for entry in spare}
        before |= {key: replace(line, repository=key[0]) for key, line in lines.items()}
        olds = {key: before.get(key) or _take(spare, key[0]) for key in self._met}
        remotes = {key: old.hold(self._met[key][0].remote) for key, old in olds.items() if old}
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
        if has_met_all:
            moves += map(_dropped, spare)
        else:
            after += spare
        moves += dict.fromkeys(map(_follows, self._following))
        moves.sort(key=lambda move: (OUTCOMES.index(move.outcome), move.name, move.ref))
        return Update(Lock(tuple(after), tolerant=True), Lock(tuple(before.values()), tolerant=True), tuple(moves))

    def _move(self, key: LockKey, old: Locked | None, at_old: Remote | None) -> Move:
        fetcher, remote = self.fetcher, self._met[key][0].remote
        name = series(dict.fromkeys(printable(each.name) for each in self._met[key]), 3)
        was = old.commit if old else ""
        move = Move(name=name, repository=key[0], ref=key[1], outcome="kept", old=was, new=was)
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

    def _check_names(self, has_met_all: bool) -> None:
        met = [*self._following, *(each for sharing in self._met.values() for each in sharing)]
        for name in sorted(self.names.difference(*map(_names_of, met))):
            hint = suggest(name, dict.fromkeys(each.name for each in met)) if met else "The settings name none."
            unread = "" if has_met_all else " It may be in a marketplace that could not be read."
            raise CatalogError(f"There is no git source or fetched plugin `{printable(name)}`.{unread} {hint}")


def _follows(wanted: Wanted) -> Move:
    repository, ref = wanted.key
    return Move(name=wanted.name, repository=repository, ref=ref, outcome="follows")


def _dropped(entry: Locked) -> Move:
    return Move(name=entry.repository, repository=entry.repository, ref=entry.ref, outcome="dropped", old=entry.commit)


def _names_of(wanted: Wanted) -> set[str]:
    """A marketplace's name stands for its plugins too."""
    repository = repository_name(wanted.remote.url)
    spellings = wanted.repository, repository, repository.rpartition("/")[2], join(repository, wanted.folder)
    return {wanted.name, wanted.marketplace, *spellings} - {""}


def _take(spare: list[Locked], repository: str) -> Locked | None:
    """The line that a source had before its ref was changed."""
    entry = next((entry for entry in spare if entry.repository == repository), None)
    if entry:
        spare.remove(entry)
    return entry
