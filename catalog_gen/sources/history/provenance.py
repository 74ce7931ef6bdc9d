"""Finds where a skill comes from: its commit, links, last change and owner."""

import contextlib
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from catalog_gen import limits
from catalog_gen.git_urls import fill, shareable
from catalog_gen.model.export import Origin
from catalog_gen.model.history import Past, SettingsEdit, date_of
from catalog_gen.model.skills import Bundle, Skill, is_sample
from catalog_gen.model.sources import Checkout, Provenance, Repository, Source, WorkTree
from catalog_gen.parse.decode import decode
from catalog_gen.paths import FolderIndex, folders_above, is_within, relative
from catalog_gen.progress import warn
from catalog_gen.sources.discover import Discovery
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.git.program import GitError, ask_git, git, git_top
from catalog_gen.sources.history.follow import Replay
from catalog_gen.sources.history.log import Commit, GitLog
from catalog_gen.sources.history.settings import file_with_annotations, settings_edits
from catalog_gen.sources.owners.codeowners import Owners, read_codeowners
from catalog_gen.sources.skills import SkillFile
from catalog_gen.text import printable

_MOST_PATHSPECS = 100


@dataclass
class History:
    """Asks one git work tree about all its skills at once."""

    top: str
    inside: tuple[str, ...] = ()
    url: str = ""
    ref: str = ""
    commit: str = ""
    is_submodule: bool = False
    timeout: float = 0  # It means the same as in GitLog.
    pin: str = ""
    folders: set[str] = field(default_factory=set)
    commits: Sequence[Commit] = ()  # These follow first parents, and are empty until they have been read.
    has_warned: bool = False

    def ask(self, *arguments: str) -> str:
        with self.warning_on_failure():
            if self.commit:
                return git(*self.inside, *arguments, cwd=self.top).rstrip("\n")
        return ""

    @contextlib.contextmanager
    def warning_on_failure(self) -> Iterator[None]:
        """The catalog is still of use without its history."""
        try:
            yield
        except GitError as error:
            if not self.has_warned:
                _warn_unread(self.top, str(error))
            self.has_warned = True

    def log(self, folders: set[str]) -> GitLog:
        return GitLog(self.top, self.inside, self.commit, _pathspecs(folders), self.url, self.timeout)

    @cached_property
    def cut_off(self) -> list[str]:
        """Lists the oldest commits of a shallow clone."""
        with (
            contextlib.suppress(OSError),
            open(os.path.join(self.top, self.ask("rev-parse", "--git-path", "shallow")), encoding="utf-8") as file,
        ):
            return file.read().split()
        return []

    @cached_property
    def tracked(self) -> frozenset[str]:
        listed = self.ask("ls-tree", "-rz", "--name-only", self.commit, "--", *_pathspecs(self.folders))
        return frozenset(listed.split("\0"))

    @cached_property
    def changes(self) -> dict[str, str]:
        """Maps each folder to its last commit's date. A second log is read only where `commits` leave that open."""
        on_branch = _last_commits(self.commits)
        last = {folder: commit for folder, commit in on_branch.items() if not commit.is_merge}
        if unknown := self.folders - last.keys():
            with self.warning_on_failure():
                last = _last_commits(self.log(unknown).all_commits()) | last
        # A shallow clone's oldest commit seems to add every file.
        times = {folder: each.time for folder, each in last.items() if each.time and each.id not in self.cut_off}
        # A commit cannot be later than the merge that brought it in, whatever its clock said.
        return {folder: date_of(min(time, on_branch.get(folder, last[folder]).time)) for folder, time in times.items()}


def _last_commits(commits: Iterable[Commit]) -> dict[str, Commit]:
    """Maps each folder to the last commit that touched it. The commits must come newest first."""
    last: dict[str, Commit] = {}
    for commit in commits:
        for path in commit.paths:
            for folder in folders_above(path):
                if folder in last:
                    break
                last[folder] = commit
    return last


class Histories:
    """Asks git once for each work tree, however many skills it holds."""

    def __init__(self, disk: Disk, files: Iterable[SkillFile], fetcher: Fetcher, hosts: GitHosts) -> None:
        self._disk, self.hosts = disk, hosts
        self._timeout = 0 if fetcher.offline else fetcher.timeout
        self._owners: dict[tuple[Source, str], Owners] = {}
        self._histories: dict[str, History] = {}
        self._tops: dict[str, str | None] = {}
        self._skill_tops: dict[str, str] = {}
        self._pasts: dict[str, Past] = {}
        self._pasts_for: object = None
        self._settings_edits: dict[str, list[SettingsEdit]] = {}
        for file in files:
            history = self._history_at(file.locations[0].source.repository, os.path.dirname(file.real_file))
            history.folders.add(relative(os.path.dirname(file.real_file), history.top))

    def pasts(
        self,
        skills: Collection[Skill],
        bundles: Mapping[str, Bundle],
        discovery: Discovery,
        only: Iterable[Skill] | None = None,
    ) -> list[Past]:
        """Reads the history of every work tree, or `only` of those that contain these skills."""
        # Saving a file changes no commit, so the history is read again only if what may be published changes.
        inputs = [(s.id, s.name, bool(s.skipped), bundles[s.id].refused, bundles[s.id].left_out) for s in skills]
        if inputs != self._pasts_for:
            self._pasts, self._pasts_for = {}, inputs
        by_work_tree: dict[str, dict[str, tuple[Skill, Bundle]]] = {}
        for skill in skills:
            if not is_sample(skill):
                top = self._top_for(skill)
                by_work_tree.setdefault(top, {})[relative(skill.real_file, top)] = skill, bundles[skill.id]
        for source in discovery.sources:  # Its last skill may have been removed.
            if not (source.repository.checkout and source.repository.checkout.is_blank):
                by_work_tree.setdefault(self._history_at(source.repository, self._disk.real(source.folder)).top, {})
        wanted = by_work_tree.keys() if only is None else set(map(self._top_for, only))
        tops = [top for top in by_work_tree if top in wanted and self._histories[top].commit]
        if unread := [top for top in tops if top not in self._pasts]:
            places = FolderIndex((self._disk.real(source.folder), source) for source in discovery.sources)
            for top in unread:
                self._pasts[top] = self._past(
                    self._histories[top], by_work_tree[top], places.overlapping(top), discovery
                )
        return [self._pasts[top] for top in tops]

    def settings_edits(self, config_file: str) -> list[SettingsEdit]:
        """Returns the edits to the settings, newest first. The settings need not lie in any source."""
        file = os.path.realpath(file_with_annotations(config_file))
        if file not in self._settings_edits and (top := git_top(os.path.dirname(file))):
            history = self._histories.get(top) or _local_history(top, self._timeout)
            log, page = history.log({relative(file, top)}), self.hosts.commit_template(history.url)
            with history.warning_on_failure():
                self._settings_edits[file] = settings_edits(log, history.cut_off, page) if history.commit else []
        return self._settings_edits.get(file, [])

    def _top_for(self, skill: Skill) -> str:
        if skill.real_file not in self._skill_tops:
            history = self._history_at(skill.repository, os.path.dirname(skill.real_file))
            self._skill_tops[skill.real_file] = history.top
        return self._skill_tops[skill.real_file]

    def _past(
        self, history: History, skills: Mapping[str, tuple[Skill, Bundle]], sources: list[Source], discovery: Discovery
    ) -> Past:
        top, places = history.top, {source: self._disk.real(source.folder) for source in sources}
        # A source that holds the whole work tree, as it does a submodule, is at its top.
        folders = {relative(places[source], top) if is_within(places[source], top) else "" for source in sources}
        folders |= {folder for folder in history.folders if folders.isdisjoint(folders_above(folder))}
        if not folders:
            return Past()
        log, page = history.log(folders), self.hosts.commit_template(history.url)
        with history.warning_on_failure():
            history.commits = log.commits(history.cut_off)
            return Replay(log, history.commits, skills, self._disk, sources, discovery.secrets, page).run()
        return Past()

    def work_tree(self, repository: Repository, path: str) -> WorkTree:
        history = self._history_at(repository, repository.absolute(path))
        url = self.hosts.clone_url(history.url)
        return WorkTree(history.top, url, history.ref, history.commit, _is_pinned(repository, history), history.pin)

    def origin(self, repository: Repository, real_paths: Collection[str]) -> Origin:
        """Returns the origin of paths that lie in one work tree."""
        history = self._history_at(repository, min(real_paths))
        paths = sorted({relative(path, history.top) for path in real_paths})
        commit = history.ask("rev-list", "-1", history.commit, "--", *_pathspecs(set(paths))) or history.commit
        url = self.hosts.clone_url(history.url)
        return Origin(repository.name, tuple(printable(path or ".") for path in paths), url, commit)

    def view_url(self, source: Source, real_file: str) -> str:
        """Returns the URL at its git host of a file other than a skill file."""
        history = self._history_at(source.repository, os.path.dirname(real_file))
        path = relative(real_file, history.top)
        view = self.hosts.page_templates(history.url)[0] if history.commit else ""
        if not history.is_submodule:
            view = source.view_url or view
        return fill(view, path=path, ref=history.ref or history.commit, commit=history.commit)

    def _history_at(self, repository: Repository, folder: str) -> History:
        if checkout := repository.checkout:
            top = root = checkout.folder
            for submodule in checkout.submodules:  # The innermost comes last.
                inner = os.path.join(top, *submodule.path.split("/"))
                if submodule.checkout and is_within(folder, inner):
                    root, checkout = inner, submodule.checkout
            inside = ("--git-dir", checkout.git_dir)
            known = History(root, inside, checkout.url, checkout.ref, checkout.commit, root != top, pin=_pin(checkout))
            return self._histories.setdefault(root, known)
        if not (work_tree := self._top_of(folder)):
            plain = repository.root if is_within(folder, repository.root) else folder
            return self._histories.setdefault(plain, History(plain))
        if work_tree not in self._histories:
            self._histories[work_tree] = _local_history(work_tree, self._timeout)
        return self._histories[work_tree]

    def _top_of(self, folder: str) -> str | None:
        parent = os.path.dirname(folder)
        if parent not in self._tops:
            self._tops[parent] = git_top(parent)
        return folder if os.path.lexists(os.path.join(folder, ".git")) else self._tops[parent]

    def _codeowners(self, source: Source, history: History) -> Owners:
        def read(name: str) -> str:
            path = os.path.join(history.top, *name.split("/"))
            data = self._disk.read_in(source, history.top, path, limits.MANIFEST_BYTES)
            return decode(self._disk.shown(path, data))[0]

        if (source, history.top) not in self._owners:
            self._owners[source, history.top] = read_codeowners(read, self.hosts.kind(history.url))
        return self._owners[source, history.top]

    def declared_owner(self, skill: Skill) -> str:
        """Returns a skill's owner from its frontmatter, CODEOWNERS or its source. This reads no history."""
        if vendor := next((each.source for each in skill.locations if each.source.third_party), None):
            return skill.facts.owner or vendor.owner  # Its CODEOWNERS name nobody of the team.
        history = self._history_at(skill.repository, os.path.dirname(skill.real_file))
        path = relative(skill.real_file, history.top)
        return skill.facts.owner or self._codeowners(skill.source, history).owner(path) or skill.source.owner

    def provenance(self, skill: Skill) -> Provenance:
        history = self._history_at(skill.repository, os.path.dirname(skill.real_file))
        path, source = relative(skill.real_file, history.top), skill.source
        owner = self.declared_owner(skill)
        committed = path in history.tracked
        view, edit = self.hosts.page_templates(history.url) if committed else ("", "")
        values = {"path": path, "ref": history.ref or history.commit, "commit": history.commit}
        on_branch = history.ref and not history.commit.startswith(history.ref)
        edit = edit if on_branch else ""
        # The source's own templates are for its own repository.
        if not history.is_submodule or is_within(os.path.realpath(source.folder), history.top):
            view, edit = source.view_url or view, source.edit_url or edit
        view_url, edit_url = fill(view, **values), fill(edit, **values)
        if not committed:
            return Provenance(view_url=view_url, edit_url=edit_url, owner=owner)
        return Provenance(
            clone_url=self.hosts.clone_url(history.url),
            web_url=self.hosts.web_url(history.url),
            ref=history.ref,
            commit=history.commit,
            path=path,
            view_url=view_url,
            edit_url=edit_url,
            last_change=history.changes.get(posixpath.dirname(path), ""),
            owner=owner,
            in_submodule=_is_pinned(skill.repository, history),
            pin=history.pin,
        )


def _warn_unread(top: str, reason: str) -> None:
    name = printable(os.path.basename(top))
    warn(f"git cannot read the history of {name}, so news and dates may be missing: {reason}. Try `git log -p` there.")


def _pathspecs(folders: set[str]) -> list[str]:
    while len(folders) > _MOST_PATHSPECS:
        folders = {posixpath.dirname(folder) for folder in folders}
    return [] if "" in folders else sorted(folders)


def _is_pinned(repository: Repository, history: History) -> bool:
    """Tests whether it is a submodule of this repository, whose own branch need not be at the pinned commit."""
    return history.is_submodule and history.top != repository.root and is_within(history.top, repository.root)


def _pin(checkout: Checkout) -> str:
    """Clients clone a branch or a tag by its short name, and anything else only by its full commit."""
    if checkout.locked:
        return checkout.commit
    if not checkout.pinned:
        return ""
    name = re.sub(r"^refs/(heads|tags)/", "", checkout.ref)
    is_short_commit = len(name) >= 7 and checkout.commit.startswith(name.lower())
    return checkout.commit if is_short_commit or name.startswith("refs/") else name


def _local_history(top: str, timeout: float) -> History:
    def ask(*arguments: str) -> str:
        return ask_git(*arguments, cwd=top)

    default_branch = ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
    branch = ask("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    url, commit = shareable(ask("config", "remote.origin.url")), ask("rev-parse", "--verify", "HEAD")
    if not branch and not commit:  # Even a new repository has a branch.
        _warn_unread(top, "HEAD is unreadable")
    if branch:
        # A checkout in CI does not record the default branch.
        defaults = [default_branch] if default_branch else ["main", "master"]
        pin = "" if branch in defaults else branch
    elif commit == ask("rev-parse", "--verify", "refs/remotes/origin/HEAD"):
        pin = ""
    else:
        pin = ask("describe", "--tags", "--exact-match") or commit
    is_submodule = bool(ask("rev-parse", "--show-superproject-working-tree"))
    return History(top, (), url, branch or default_branch, commit, is_submodule, timeout, pin)
