"""Fetches the submodules that a source opts in to."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from catalog_gen.git_urls import is_local, resolve_url
from catalog_gen.model.sources import Checkout, Remote, Submodule
from catalog_gen.paths import below, inner_path, join
from catalog_gen.patterns import path_matcher
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.program import ask_git

_MOST_SUBMODULES = 256  # The limit is for one source. Nesting can multiply submodules without end.


def fetch_with_submodules(
    fetcher: Fetcher, wanted: Sequence[tuple[Remote, str, bool]], exclude: Sequence[str]
) -> dict[Remote, Checkout]:
    """`wanted` has each source's fetched remote, its folder there, and whether it opts in."""
    folders = defaultdict(list)
    for remote, typed, opted_in in wanted:
        if opted_in and (folder := inner_path(typed)) is not None:
            folders[remote].append(folder)
    checkouts = {remote: fetcher.checkouts[remote] for remote, _, _ in wanted}
    for remote in folders:
        is_wanted = partial(_is_wanted, folders[remote], path_matcher(exclude))
        checkouts[remote] = fetcher.assemble(remote, _fetch_all(fetcher, remote, is_wanted))
    return checkouts


def _is_wanted(folders: Sequence[str], is_excluded: Callable[[str], bool], path: str) -> bool:
    for folder in folders:
        spellings = filter(None, (path, below(path, folder)))  # A pattern starts at the top or at the source.
        if overlap(path, folder) and not any(is_excluded(f"{each}/") for each in spellings):
            return True
    return False


def overlap(first: str, second: str) -> bool:
    return below(first, second) is not None or below(second, first) is not None


def _fetch_all(fetcher: Fetcher, top: Remote, is_wanted: Callable[[str], bool]) -> list[Submodule]:
    found: list[Submodule] = []
    level, room = [("", top)], _MOST_SUBMODULES
    while level:
        inner = []
        for prefix, parent in level:
            checkout = fetcher.checkouts[parent]
            urls = _urls(checkout.git_dir, checkout.commit)
            for own_path, commit in pinned_commits(checkout.git_dir, checkout.commit).items():
                if not is_wanted(path := join(prefix, own_path)):
                    continue
                url = resolve_url(parent.url, urls.get(own_path, ""))
                room -= 1
                if room < 0:
                    found.append(Submodule(path, problem=f"A source may have {_MOST_SUBMODULES} at most."))
                elif not url:
                    found.append(Submodule(path, problem="`.gitmodules` gives no usable URL for it."))
                elif is_local(url) and checkout.url:
                    found.append(Submodule(path, problem="A remote source may not name a path on this machine."))
                else:
                    inner.append((path, Remote(url, commit, parent.askpass, whole_folder="").named_by(checkout.url)))
        fetched = fetcher.fetch((remote for _, remote in inner), required=False)
        found += [Submodule(path, fetched.get(remote), fetcher.failures.get(remote, "")) for path, remote in inner]
        level = [(path, remote) for path, remote in inner if remote in fetched]
    return found


def pinned_commits(git_dir: str, commit: str) -> dict[str, str]:
    """Maps each submodule's path to its commit."""
    listed = ask_git("--git-dir", git_dir, "ls-tree", "-rdz", "--full-tree", commit)
    return {path: pin for pin, path in re.findall(r"\x00160000 commit (\w+)\t([^\x00]+)", f"\0{listed}")}


def _urls(git_dir: str, commit: str) -> dict[str, str]:
    """Reads the URLs from the commit, since on disk `.gitmodules` could be a link."""
    listed = ask_git("--git-dir", git_dir, "config", "-z", "--no-includes", "--blob", f"{commit}:.gitmodules", "--list")
    values = {key: value for key, _, value in (item.partition("\n") for item in listed.split("\0"))}
    names = [key.removesuffix(".path") for key in values if key.endswith(".path")]
    return {values[f"{name}.path"].rstrip("/"): values.get(f"{name}.url", "") for name in names}
