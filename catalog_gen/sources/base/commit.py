"""Reads local repositories as they were at a commit. It is unpacked in the cache: the checkout is not touched."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import shareable
from catalog_gen.model.settings import SourceSettings
from catalog_gen.model.sources import Checkout, Repository, Source, Submodule
from catalog_gen.paths import below, is_within, join, relative
from catalog_gen.sources.base.sparse import LeftOut, left_out_of
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.program import GitError, ask_git, git_top
from catalog_gen.sources.git.submodules import pinned_commits
from catalog_gen.sources.locate import Kind, Locator
from catalog_gen.text import count, printable


class AtCommit(NamedTuple):
    sources: list[Source]
    base: str
    unread: tuple[str, ...] = ()  # Each source that cannot be read at the commit has a sentence here.


def has_own_base(project: Project) -> bool:
    """Tests whether the sources come from a settings file, which may have been different at the base."""
    return bool(project.config_file) and not project.is_partial


def unpacked_base(project: Project, ref: str, fetcher: Fetcher) -> tuple[Checkout, str] | None:
    """Returns the commit where the branch left `ref` and the settings' folder in it, or None if `ref` is unknown."""
    base = os.path.realpath(project.base)
    if not (top := git_top(base)) or not _checkout(top, ref):
        return None
    checkout, _ = _unpack(top, ref, fetcher, under_review=True)
    return checkout, _moved(base, top, checkout)


class BaseLocator(Locator):
    """This locator also finds the sources that a base names and the working tree no longer has."""

    def __init__(self, project: Project, disk: Disk, fetcher: Fetcher, ref: str) -> None:
        super().__init__(project, disk, fetcher)
        self._ref = ref

    def _local(self, kind: Kind, item: SourceSettings) -> Source:
        try:
            return super()._local(kind, item)
        except CatalogError:
            if not (found := unpacked_base(self.project, self._ref, self.fetcher)):
                raise
        checkout, folder = found
        then = _UnpackedLocator(dataclasses.replace(self.project, base=folder), self.disk, self.fetcher)
        then.top = checkout.folder
        source = then._local(kind, item)  # noqa: SLF001 - another of our own locators
        root = os.path.join(git_top(self.base) or self.base, relative(source.repository.root, checkout.folder))
        return replace(source, repository=self._repository(os.path.normpath(root)))


class _UnpackedLocator(Locator):
    top = ""

    def _git_top(self, folder: str) -> str | None:
        return self.top


def at_commit(sources: Sequence[Source], project: Project, ref: str, fetcher: Fetcher) -> AtCommit:
    """Returns the sources and the base folder as they were at the commit. Keys, names and ids stay the same.

    `ref` is looked up in the work tree that holds the base folder; if no source is there, in that of each local source.
    Under review, the commit is the last that it shares with the checkout, where there is one.
    """
    base = os.path.realpath(project.base)
    own = git_top(base)
    follows_pins = project.under_review and has_own_base(project)
    tops, pinned = _work_trees(sources, own, follows_pins)
    are_all_fetched = bool(sources) and all(each.repository.kind == "git" for each in sources)
    if own and not tops and (follows_pins or are_all_fetched):
        _existing(own, ref)
        return AtCommit(list(sources), base)
    if not tops:
        raise CatalogError(f"No source is in a git checkout, so `{ref}` cannot be read. Run this in one.")
    checkouts, unread = _unpack_each(dict.fromkeys(tops.values()), ref, fetcher, project.under_review)
    moved = {each: _as_unpacked(each, top, checkouts[top], pinned.get(each)) for each, top in tops.items()}
    absent = [each for each, then in moved.items() if not then.checkout]
    kept = (source for source in sources if source.repository not in absent)
    found = [replace(source, repository=moved.get(source.repository, source.repository)) for source in kept]
    unread += map(_unread_submodule, absent)
    if own and own in checkouts:
        base = _moved(base, own, checkouts[own])
    return AtCommit(found, base, tuple(unread))


def _work_trees(
    sources: Sequence[Source], own: str | None, follows_pins: bool
) -> tuple[dict[Repository, str], dict[Repository, str]]:
    """Returns the work tree to unpack for each local repository, and the own folder of each that is a submodule."""
    local = dict.fromkeys(source.repository for source in sources if source.repository.kind == "local")
    tops = {each: top for each in local if (top := _top_of(each.root, own))}
    pinned = {each: top for each, top in tops.items() if follows_pins and own and _is_submodule(top, own)}
    if own and (pinned or own in tops.values()):
        tops = {repository: own for repository, top in tops.items() if top == own or repository in pinned}
    return tops, pinned


def _unpack_each(
    tops: Iterable[str], ref: str, fetcher: Fetcher, under_review: bool
) -> tuple[dict[str, Checkout], list[str]]:
    """Returns each work tree's checkout, and a sentence on each sparse checkout that hides a change."""
    checkouts, unread = {}, []
    for top in tops:
        checkouts[top], left_out = _unpack(top, ref, fetcher, under_review)
        if left_out.changed:
            unread.append(
                f"Not reviewed: {count(len(left_out.changed), 'changed file')} that the sparse checkout of"
                f" {printable(os.path.basename(top))} leaves out. Run `git sparse-checkout disable`."
            )
    return checkouts, unread


def _as_unpacked(repository: Repository, top: str, outer: Checkout, submodule: str | None) -> Repository:
    """The result has no checkout if it is a submodule whose pinned commit is not here."""
    checkout = _pinned_in(outer, relative(submodule, top)) if submodule else outer
    return replace(repository, root=_moved(repository.root, top, outer), kind="git", checkout=checkout)


def _unread_submodule(repository: Repository) -> str:
    return (
        f"The submodule `{repository.name}` cannot be read as it was, so what it holds now shows as new, and what it"
        " lost does not show. Fetch the commit that the base pins."
    )


def _top_of(root: str, own: str | None) -> str | None:
    """A folder that only the base has lies in the settings' own work tree."""
    return git_top(root) if os.path.isdir(root) else own


def _moved(path: str, top: str, checkout: Checkout) -> str:
    return os.path.normpath(os.path.join(checkout.folder, relative(path, top)))


def _is_submodule(top: str, own: str) -> bool:
    return (
        top != own and is_within(top, own) and bool(ask_git("rev-parse", "--show-superproject-working-tree", cwd=top))
    )


def _pinned_in(outer: Checkout, path: str) -> Checkout | None:
    """Returns the submodule at `path`, with its folder in the unpacked commit."""
    checkout = next((each.checkout for each in outer.submodules if each.path == path), None)
    if not checkout:
        return None
    inner = tuple(replace(each, path=rest) for each in outer.submodules if (rest := below(each.path, path)))
    return replace(checkout, folder=os.path.join(outer.folder, *path.split("/")), submodules=inner, pinned=True)


def _existing(top: str, ref: str) -> Checkout:
    if not (checkout := _checkout(top, ref)):
        is_shallow = ask_git("rev-parse", "--is-shallow-repository", cwd=top) == "true"
        remedy = (
            "The clone is shallow: run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout."
            if is_shallow
            else "Check the name, or fetch it."
        )
        raise CatalogError(f"{os.path.basename(top)} has no commit `{printable(ref)}`. {remedy}")
    return checkout


def _unpack(top: str, ref: str, fetcher: Fetcher, under_review: bool) -> tuple[Checkout, LeftOut]:
    """A review's base lacks what a sparse checkout lacks, which would otherwise seem removed."""
    checkout = _existing(top, ref)
    if under_review and (shared := ask_git("merge-base", checkout.commit, "HEAD", cwd=top)):
        checkout = replace(checkout, ref=shared, commit=shared)
    submodules = tuple(_submodules(checkout, ""))
    inner = [(each.path, each.checkout.git_dir, each.checkout.commit) for each in submodules if each.checkout]
    try:
        left_out = left_out_of(top, checkout.commit) if under_review else LeftOut()
        folder = fetcher.unpack(top, [("", checkout.git_dir, checkout.commit), *inner], left_out.paths)
    except GitError as error:
        raise CatalogError(f"`{printable(ref)}` cannot be unpacked: {error}. Fetch that commit whole.") from None
    return replace(checkout, folder=folder, submodules=submodules), left_out


def _checkout(top: str, ref: str) -> Checkout | None:
    commit = ask_git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}", cwd=top)
    if not commit:
        return None
    url = shareable(ask_git("config", "remote.origin.url", cwd=top))
    return Checkout(url, commit, commit, ask_git("rev-parse", "--absolute-git-dir", cwd=top), top, pinned=False)


def _submodules(outer: Checkout, prefix: str) -> Iterator[Submodule]:
    """Yields the submodules that are initialised here, and that have the commit which the base pinned."""
    for path, commit in pinned_commits(outer.git_dir, outer.commit).items():
        folder = os.path.join(outer.folder, *path.split("/"))
        if git_top(folder) == folder and (checkout := _checkout(folder, commit)):
            yield Submodule(join(prefix, path), checkout)
            yield from _submodules(checkout, join(prefix, path))
