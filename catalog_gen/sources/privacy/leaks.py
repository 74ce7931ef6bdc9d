"""Refuses to publish to everyone what is not known to be open to everyone already."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator

from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.model.audience import Audience
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Remote
from catalog_gen.paths import is_within, relative
from catalog_gen.sources.git.anonymous import not_public
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.git.program import ask_git, git_top
from catalog_gen.text import printable

_REASONS_SHOWN = 10
_OWN = "The catalog's repository"
_CHOICES = """Choose one:
- Publish where only your own people can read it: on private Pages, behind your login, or in a private repository.
  `--to private` tells `catalog-gen build` and `export` so, and `catalog-gen init --no-pages` writes such a workflow.
- Publish from a public repository, with only public sources.
- If anyone may read every skill and its files, add `public: true` to the catalog-gen settings."""


def gh_deploy_audience(project: Project, remote: str) -> Audience | None:
    """None unless the remote is on GitHub, where even a private repository's site is public by default."""
    # MkDocs pushes from the current folder. An address counts as it is typed, and as `insteadOf` rewrites it.
    urls = ask_git("remote", "get-url", "--push", "--all", "--", remote).splitlines() or [remote]
    urls += (ask_git("config", f"remote.{remote}.{key}") for key in ("pushurl", "url"))
    if "github" not in map(GitHosts(project.settings.git_hosts).kind, urls):
        return None
    return Audience("unknown", repository_url=_origin(project.base) or urls[0])


def refuse_to_leak(project: Project, catalog: Catalog, fetcher: Fetcher) -> None:
    """The pipeline calls this whenever it reads a catalog, so that no command can forget to."""
    audience = project.audience
    if not audience or audience.to == "private" or project.settings.public:
        return
    if reasons := _reasons(project, audience, catalog, fetcher):
        if len(reasons) > _REASONS_SHOWN:
            reasons[_REASONS_SHOWN:] = [f"And {len(reasons) - _REASONS_SHOWN:,} more."]
        where = "is public" if audience.to == "public" else "may be public"
        listed = "".join(f"- {reason}\n" for reason in reasons)
        raise CatalogError(
            f"Nothing was written: the destination {where}, and the skills may not be.\n{listed}{_CHOICES}"
        )


def _reasons(project: Project, audience: Audience, catalog: Catalog, fetcher: Fetcher) -> list[str]:
    if audience.repository == "private":
        return [f"{_OWN} is not public."]
    if audience.repository == "unknown" and not audience.repository_url:
        return [f"{_OWN} is not known to be public. If it is, pass `--repository public`."]
    # The fetcher has seen submodules and remote plugins too. A member that failed is still named in a finding.
    remotes = [*fetcher.checkouts, *(remote for remote in fetcher.failures if remote.is_discovered)]
    names = {remote.url: printable(Remote(remote.url).label) for remote in remotes}
    reasons, clones = _on_this_machine(project, catalog)
    names |= clones
    if audience.repository_url:
        names[audience.repository_url] = _OWN
    if fetcher.offline:
        closed = dict.fromkeys(names, "cannot be asked whether it is public, because of `offline`")
    else:
        closed = not_public(names, GitHosts(project.settings.git_hosts), fetcher.timeout)
    return sorted({*reasons, *(f"{names[url]} {problem}." for url, problem in closed.items())})


def _on_this_machine(project: Project, catalog: Catalog) -> tuple[list[str], dict[str, str]]:
    """Why some local folders cannot be called public, and a name for the origin of each other clone that is read."""
    base = os.path.realpath(project.base)
    own = git_top(base)
    by_top: dict[str | None, dict[str, str]] = defaultdict(dict)
    for folder, shown in _local_folders(catalog):
        by_top[git_top(folder)][folder] = shown
    reasons, clones = [], {}
    for top, folders in by_top.items():
        if top is None:  # With no git here, the folder of the settings stands for the repository.
            outside = (shown for folder, shown in folders.items() if not is_within(folder, base))
            reasons += [f"`{shown}` is outside the catalog's repository." for shown in outside]
            continue
        tracked = _tracked_folders(top)
        untracked = (shown for folder, shown in folders.items() if relative(folder, top) not in tracked)
        reasons += [f"`{shown}` is not tracked by git, so it may come from anywhere." for shown in untracked]
        if top == own:
            continue
        name = f"The clone `{printable(os.path.basename(top))}`"
        if origin := _origin(top):
            clones[origin] = name
        else:
            reasons.append(f"{name} has no `origin` to ask whether it is public.")
    return reasons, clones


def _local_folders(catalog: Catalog) -> Iterator[tuple[str, str]]:
    """Where each skill, plugin and marketplace that was not fetched really is, and what to call it."""
    for skill in catalog.skills.values():
        if skill.repository.kind != "git":
            yield skill.real_folder, skill.repository.show(posixpath.dirname(skill.path))
    holders = [(plugin.source.repository, plugin.path) for plugin in catalog.plugins.values()]
    holders += [(market.source.repository, market.path) for market in catalog.marketplaces.values()]
    for repository, path in holders:
        if repository.kind != "git" and path is not None and os.path.isdir(folder := repository.absolute(path)):
            yield os.path.realpath(folder), repository.show(path)


def _tracked_folders(top: str) -> set[str]:
    folders: set[str] = set()
    for path in filter(None, ask_git("ls-files", "-z", cwd=top).split("\0")):
        while (path := posixpath.dirname(path)) not in folders:
            folders.add(path)
    return folders


def _origin(folder: str) -> str:
    return ask_git("config", "remote.origin.url", cwd=folder)
