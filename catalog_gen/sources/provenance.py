"""Where a skill comes from: commit, links, last change and owner."""

import contextlib
import os
import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from catalog_gen import limits
from catalog_gen.model import Repository, Skill
from catalog_gen.read.decode import decode
from catalog_gen.read.files import is_within, path_matcher, read_bytes, relative
from catalog_gen.sources.git import ask_git
from catalog_gen.sources.locate import git_top
from catalog_gen.sources.remote import fill, page_templates, shareable, web_url

_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_MOST_PATHSPECS = 100


@dataclass(frozen=True)
class Provenance:
    clone_url: str = ""
    web_url: str = ""
    ref: str = ""
    commit: str = ""
    path: str = ""  # of the real file in that commit; empty if it is not committed
    view_url: str = ""
    edit_url: str = ""
    last_change: str = ""
    owner: str = ""


@dataclass
class History:
    """One git work tree, asked about all its skills at once."""

    top: str
    inside: tuple[str, ...] = ()
    url: str = ""
    ref: str = ""
    commit: str = ""
    folders: set[str] = field(default_factory=set)

    def ask(self, *arguments: str) -> str:
        return ask_git(*self.inside, *arguments, cwd=self.top) if self.commit else ""

    @cached_property
    def _pathspecs(self) -> list[str]:
        folders = self.folders
        while len(folders) > _MOST_PATHSPECS:
            folders = {posixpath.dirname(folder) for folder in folders}
        return [] if "" in folders else sorted(folders)

    @cached_property
    def tracked(self) -> frozenset[str]:
        return frozenset(self.ask("ls-tree", "-rz", "--name-only", self.commit, "--", *self._pathspecs).split("\0"))

    @cached_property
    def changes(self) -> dict[str, str]:
        """The date of the last commit in each folder. A shallow clone's oldest commit seems to add every file."""
        cut_off: list[str] = []
        with (
            contextlib.suppress(OSError),
            open(os.path.join(self.top, self.ask("rev-parse", "--git-path", "shallow"))) as file,
        ):
            cut_off = file.read().split()
        options = ("-z", "--name-only", "--no-renames", "--format=%x01%H %ct")
        dates: dict[str, str] = {}
        date = ""
        for item in self.ask("log", *options, self.commit, "--", *self._pathspecs).split("\0"):
            if header := re.fullmatch(r"\n?\x01(\w+) (\d{1,11})", item):
                date = "" if header[1] in cut_off else datetime.fromtimestamp(int(header[2]), UTC).date().isoformat()
                continue
            folder = item.lstrip("\n")
            while folder and (folder := posixpath.dirname(folder)) not in dates:
                dates[folder] = date
        return dates

    @cached_property
    def _owner_rules(self) -> list[tuple[Callable[[str], bool], str]]:
        for name in _CODEOWNERS:
            path = os.path.realpath(os.path.join(self.top, name))
            with contextlib.suppress(OSError):
                if is_within(path, self.top):
                    return _parse_codeowners(decode(read_bytes(path, limits.MANIFEST_BYTES))[0])
        return []

    def owner(self, path: str) -> str:
        return next((owners for matches, owners in reversed(self._owner_rules) if matches(path)), "")


def _parse_codeowners(text: str) -> list[tuple[Callable[[str], bool], str]]:
    parsed, section_owners = [], ""
    for line in text.splitlines():
        line = re.sub(r"(^|\s)#.*", "", line).strip()
        if section := re.fullmatch(r"\^?\[[^\]]+\](?:\[\d+\])?(\s.*)?", line):  # GitLab's
            section_owners = ", ".join((section[1] or "").split())
        elif line:
            pattern, *owners = re.split(r"(?<!\\)\s+", line)
            # Unlike in .gitignore, `docs/*` does not reach into subfolders.
            patterns = [pattern, f"!{pattern}/**"] if pattern.endswith("/*") else [pattern]
            with contextlib.suppress(ValueError):
                parsed.append((path_matcher(patterns), ", ".join(owners) or section_owners))
    return parsed


class Origins:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self._histories: dict[str, History] = {}
        self._tops: dict[str, str | None] = {}
        self._known: dict[Skill, Provenance] = {}
        for skill in skills:
            history = self.history_at(skill.repository, os.path.dirname(skill.real_file))
            history.folders.add(relative(os.path.dirname(skill.real_file), history.top))

    def history_at(self, repository: Repository, folder: str) -> History:
        if checkout := repository.checkout:
            known = History(
                repository.root, ("--git-dir", checkout.git_dir), checkout.url, checkout.ref, checkout.commit
            )
            return self._histories.setdefault(repository.root, known)
        top = self._top_of(folder)
        if not top:
            plain = repository.root if is_within(folder, repository.root) else folder
            return self._histories.setdefault(plain, History(plain))
        if top not in self._histories:
            self._histories[top] = _local_history(top)
        return self._histories[top]

    def _top_of(self, folder: str) -> str | None:
        parent = os.path.dirname(folder)
        if parent not in self._tops:
            self._tops[parent] = git_top(parent)
        return folder if os.path.lexists(os.path.join(folder, ".git")) else self._tops[parent]

    def of(self, skill: Skill) -> Provenance:
        if skill not in self._known:
            self._known[skill] = self._trace(skill)
        return self._known[skill]

    def _trace(self, skill: Skill) -> Provenance:
        history = self.history_at(skill.repository, os.path.dirname(skill.real_file))
        path, source = relative(skill.real_file, history.top), skill.source
        owner = skill.facts.owner or history.owner(path) or source.owner
        committed = path in history.tracked
        view, edit = page_templates(history.url) if committed else ("", "")
        values = {"path": path, "ref": history.ref or history.commit, "commit": history.commit}
        on_branch = history.ref and not history.commit.startswith(history.ref)
        view_url = fill(source.view_url or view, **values)
        edit_url = fill(source.edit_url or (edit if on_branch else ""), **values)
        if not committed:
            return Provenance(view_url=view_url, edit_url=edit_url, owner=owner)
        return Provenance(
            clone_url=history.url,
            web_url=web_url(history.url),
            ref=history.ref,
            commit=history.commit,
            path=path,
            view_url=view_url,
            edit_url=edit_url,
            last_change=history.changes.get(posixpath.dirname(path), ""),
            owner=owner,
        )


def _local_history(top: str) -> History:
    def ask(*arguments: str) -> str:
        return ask_git(*arguments, cwd=top)

    default_branch = ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
    ref = ask("symbolic-ref", "--quiet", "--short", "HEAD") or default_branch
    return History(top, (), shareable(ask("config", "remote.origin.url")), ref, ask("rev-parse", "--verify", "HEAD"))
