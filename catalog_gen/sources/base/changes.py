"""Asks git which files of a work tree a commit could hold, and which differ from one."""

import dataclasses
import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache

from msgspec import structs

from catalog_gen.errors import CatalogError
from catalog_gen.model.review import Comparison, Fingerprint, Planned
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Repository
from catalog_gen.paths import is_within, relative
from catalog_gen.sources.base.project_files import changed_project_files, shipped_paths
from catalog_gen.sources.base.shipped import Lister, on_disk
from catalog_gen.sources.base.sparse import left_out_of
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.git.program import GitError, ask_git, git, git_top
from catalog_gen.sources.git.sparse import SUBMODULE
from catalog_gen.sources.privacy.ignores import Ignores


class Committable:
    def __init__(self, ignores: Ignores) -> None:
        self._ignores = ignores
        self._is_submodule: dict[str, bool] = {}

    def __call__(self, repository: Repository, file: str) -> bool:
        """Returns False for a local file that is ignored, linked in from outside, or inside another clone."""
        if repository.kind != "local" or not (top := git_top(repository.root)):
            return True
        if not is_within(file, top) or self._ignores.is_ignored(file, top):
            return False
        inner = git_top(os.path.dirname(file)) or top
        if inner == top or not is_within(inner, top):
            return True
        if inner not in self._is_submodule:
            self._is_submodule[inner] = bool(ask_git("rev-parse", "--show-superproject-working-tree", cwd=inner))
        return self._is_submodule[inner]


class _Edits:
    """Finds how a work tree differs from a commit. Only git can tell an edit from the effects of a checkout.

    A checkout converts line ends, fills in LFS pointers and, on some file systems, loses modes.
    """

    def __init__(self, base: Repository, own: Repository, commit: str) -> None:
        self.base, self.own = base, own
        self.modes: dict[str, tuple[str, str]] = {}  # Each tracked path that differs has its old and new mode.
        self.rewritten: dict[str, bool] = {}  # Each text file among them has whether a line differs.
        options = "-z", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--relative"
        try:
            # A partial clone could not count the lines of what it leaves out.
            unseen = (f":(exclude,literal){path}" for path in sorted(left_out_of(own.root, commit).changed))
            arguments = "diff", "--raw", "--numstat", *options, commit, "--", *unseen
            records = iter(git(*arguments, cwd=own.root, GIT_LITERAL_PATHSPECS="0").split("\0")[:-1])
            self.tracked = set(git("ls-files", "-z", cwd=own.root).split("\0"))
        except GitError as error:
            raise CatalogError(f"git cannot say what changed in {own.name}: {error}. Try `git status` there.") from None
        for record in records:
            if record.startswith(":"):
                then, now = record[1:].split()[:2]
                self.modes[next(records)] = then, now
            elif not record.startswith("-"):
                added, removed, path = record.split("\t", 2)
                self.rewritten[path] = (added, removed) != ("0", "0")
        self.keeps_modes = ask_git("config", "--bool", "core.fileMode", cwd=own.root) != "false"

    def repinned(self) -> list[str]:
        return [path for path, modes in self.modes.items() if SUBMODULE in modes]

    def untracked(self) -> list[str]:
        return ask_git("ls-files", "-z", "--others", "--exclude-standard", cwd=self.own.root).split("\0")


class _Committed:
    """Fingerprints each side's files as a commit holds them, or would."""

    def __init__(self, edits: Mapping[str, _Edits], committable: Committable) -> None:
        self._edits, self._committable, self._on_disk = edits, committable, cache(on_disk)

    def then(self, repository: Repository, place: str) -> Fingerprint | None:
        found, edits = self._on_disk(place), self._edits.get(repository.key)
        if edits and (modes := edits.modes.get(relative(place, repository.root))):
            return _with_mode(found, modes[0], "then")
        return found

    def now(self, repository: Repository, place: str) -> Fingerprint | None:
        if not (edits := self._edits.get(repository.key)):
            return self._on_disk(place)
        path = relative(place, repository.root)
        if path not in edits.tracked:
            found = self._on_disk(place) if self._committable(repository, place) else None
            is_in_submodule = git_top(os.path.dirname(place)) != git_top(repository.root)
            return found if edits.keeps_modes or is_in_submodule else _with_mode(found, "100644", "now")
        was = self._on_disk(edits.base.absolute(path))
        if path not in edits.modes:
            return was
        found = self._on_disk(place)
        if found and found.digest and was and was.digest and path in edits.rewritten:
            if not edits.rewritten[path]:
                found = was
            elif found.digest == was.digest:
                found = structs.replace(found, digest=f"{found.digest} with other line ends")
        return _with_mode(found, edits.modes[path][1], "now")


def _with_mode(found: Fingerprint | None, mode: str, side: str) -> Fingerprint | None:
    if mode == SUBMODULE:  # Its pin differs, or git would not have listed it.
        return Fingerprint(side)
    return structs.replace(found, executable=mode == "100755") if found else None


def lacks_history(repository: Repository, ref: str) -> bool:
    """Tests whether the checkout has no commit in common with `ref`, as in a shallow clone."""
    return not ask_git("merge-base", "--end-of-options", ref, "HEAD", cwd=repository.root)


def commits_present(repository: Repository, commits: Collection[str]) -> set[str]:
    """Returns those of these full commit ids that the checkout has. A partial clone fetches none."""
    options = "--no-walk", "--ignore-missing", "--missing=allow-any"
    return set(ask_git("rev-list", *options, *sorted(commits), "--", cwd=repository.root).split()) if commits else set()


def _contents_by_repository(snapshot: Catalog) -> dict[str, list[object]]:
    """Maps each repository's key to its commit and to what the settings take from it, for comparing two sides."""
    contents: dict[str, list[object]] = defaultdict(list)
    for source in snapshot.sources.values():
        contents[source.repository.key] += [source.id, source.repository.root, snapshot.settings.exclude]
    for skill in snapshot.skills.values():
        contents[skill.repository.key].append((skill.id, skill.tier, skill.facts))
    for plugin in snapshot.plugins.values():
        contents[plugin.source.repository.key].append((plugin.id, plugin.id in snapshot.partial))
    return contents


def comparison_of(
    before: Planned, after: Planned, base: Disk, own: Disk, ref: str, lost: Collection[str]
) -> Comparison:
    """Adds what git knows to the two snapshots. `base` and `own` are the disks that they were read from.

    `lost` has the git folders of the remotes that today's side could not fetch.
    """
    bases = {source.repository.key: source.repository for source in base.sources}
    commits = _base_commits(own, bases)
    committable = Committable(own.privacy.ignores)
    edits = {each.key: _Edits(bases[each.key], each, commit) for each, commit in commits.items()}
    committed = _Committed(edits, committable)
    repinned = {key: each.repinned() for key, each in edits.items()}
    new_contents = _contents_by_repository(after)
    absent = _not_fetched_again(bases, new_contents, lost)
    reviewed = _under_review(before, after, new_contents, commits) - absent
    old_lister, new_lister = Lister(base, committed.then, repinned), Lister(own, committed.now, repinned)
    then, now = old_lister.side(before, reviewed), new_lister.side(after, reviewed)
    findings = tuple(f for f in after.findings if committable(f.repository, f.repository.absolute(f.file)))
    # A submodule's base is the commit that was pinned, whatever `ref` means inside it.
    outer = [each for each in commits if (checkout := bases[each.key].checkout) and not checkout.pinned]
    unrelated = tuple(repository.name for repository in outer if lacks_history(repository, ref))
    after = dataclasses.replace(after, findings=findings)
    read_at = tuple(dict.fromkeys(commits[each] for each in outer))
    paths = {key: each.modes.keys() | each.untracked() for key, each in edits.items()}
    changed = changed_project_files(old_lister, new_lister, paths)
    reviewed_paths = {*shipped_paths(before, then), *shipped_paths(after, now)}
    # Of a source with `include`, nothing else is in the catalog or ships.
    whole = {source.repository.key for id, source in after.sources.items() if id not in after.not_included}
    project_files = tuple(name for key, path, name in changed if key in whole and (key, path) not in reviewed_paths)
    return Comparison(
        before, after, then, now, reviewed, read_at, unrelated, absent=absent, project_files=project_files
    )


def _base_commits(own: Disk, bases: Mapping[str, Repository]) -> dict[Repository, str]:
    """Returns the commit that each local repository is compared with."""
    local = dict.fromkeys(source.repository for source in own.sources if source.repository.kind == "local")
    return {each: checkout.commit for each in local if (checkout := bases.get(each.key, each).checkout)}


def _not_fetched_again(
    bases: Mapping[str, Repository], new_contents: Collection[str], lost: Collection[str]
) -> frozenset[str]:
    """Returns the keys of the base's repositories that are missing today only because fetching failed."""
    gone = (each for key, each in bases.items() if key not in new_contents)
    return frozenset(each.key for each in gone if each.checkout and each.checkout.git_dir in lost)


def _under_review(
    before: Planned, after: Planned, new_contents: Mapping[str, list[object]], local: Collection[Repository]
) -> frozenset[str]:
    """Returns the keys of the local repositories, and of the others whose commit or settings changed."""
    old_contents = _contents_by_repository(before)
    keys = {repository.key for repository in local}
    keys |= {key for key in (*old_contents, *new_contents) if old_contents.get(key) != new_contents.get(key)}
    # A fetched plugin is under review with the entry that pins it.
    plugins = (*before.plugins.values(), *after.plugins.values())
    return frozenset(keys | {each.source.repository.key for each in plugins if each.declared_at[0].key in keys})
