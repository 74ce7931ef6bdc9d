"""Follows each skill back through a work tree's commits, by undoing them one at a time."""

import posixpath
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

from catalog_gen import limits
from catalog_gen.git_urls import fill
from catalog_gen.model.flaws import fatal_flaw
from catalog_gen.model.history import Former, Past, PastChange, PastChangeKind, date_of
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Bundle, Skill
from catalog_gen.model.sources import Source
from catalog_gen.model.versions import version_of
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.frontmatter.facts import read_facts
from catalog_gen.parse.likeness import lines_of
from catalog_gen.parse.revisions import parts_of
from catalog_gen.paths import join
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.history.log import Commit, Edit, GitLog
from catalog_gen.sources.history.moves import find_moves
from catalog_gen.sources.history.past_paths import PastPaths, Subjects, folders_above
from catalog_gen.text import printable, stable_id


@dataclass(eq=False)
class _Trail:
    """One skill on the way back. `path` and `id_then` are those at the commit that has been reached."""

    id: str
    name: str
    path: str
    id_then: str
    bundle: Bundle | None = None  # None for a removed skill
    removed_on: str = ""
    versions: dict[str, None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.last_path = self.path
        self.published = {file.path for file in self.bundle.files} if self.bundle else set()


class Replay:
    def __init__(
        self,
        log: GitLog,
        commits: Sequence[Commit],
        skills: Mapping[str, tuple[Skill, Bundle]],
        disk: Disk,
        sources: Sequence[Source],
        secrets: Sequence[str],
        commit_template: str,
    ) -> None:
        """`skills` are today's, by the path of their file in the work tree. Raises GitError."""
        self._commits, tree = commits, log.tree()
        self._commit_template = commit_template
        self._skill_files = _skill_files({*tree, *(edit.path for each in commits for edit in each.edits)}, skills)
        self._folders: dict[str, dict[str, str]] = {posixpath.dirname(path): {} for path in self._skill_files}
        self._holders = cache(lambda path: [folder for folder in folders_above(path) if folder in self._folders])
        for path, blob in tree.items():
            self._put(path, blob)
        self._paths = PastPaths(disk, log.top, sources, self._folders)
        # A subject may speak of a skill that lies outside the sources.
        anywhere = {*tree, *(path for each in commits for path in each.paths)}
        if commits and log.folders:
            anywhere |= log.paths_anywhere()
        private = (path for path in _skill_files(anywhere, {}) if path not in skills and self._paths.is_private(path))
        self._private = set(map(posixpath.dirname, private)) - set(map(posixpath.dirname, skills))
        public = {skill.name for skill, _ in skills.values()}
        names = {*map(posixpath.basename, self._private), *self._paths.uncommitted_names()}
        self._subjects = Subjects(names - public, secrets)
        self._trails = {
            posixpath.dirname(path): _Trail(skill.id, skill.name, path, skill.id, bundle)
            for path, (skill, bundle) in sorted(skills.items(), key=lambda item: not item[1][0].skipped)
            if path in tree
        }
        self._present = list(self._trails.values())
        self._skills = {skill.id: skill for skill, _ in skills.values()}
        self._ids = {trail.id for trail in self._present}
        self._added: dict[str, _Trail] = {}  # by path; an earlier deletion there was undone by it
        self._blobs = log.blobs(self._wanted_blobs())
        self._is_published = cache(self._may_publish)
        self._former: list[Former] = []
        self._changes: list[PastChange] = []

    def run(self) -> Past:
        for trail in self._present:
            self._note_version(trail)
        for commit in self._commits:
            self._undo(commit)
        versions = {trail.id: tuple(trail.versions) for trail in self._present if trail.versions}
        return Past(tuple(self._former), versions, tuple(self._changes))

    def _wanted_blobs(self) -> set[str]:
        wanted, room = set(), limits.HISTORY_COMPARED
        for commit in self._commits:
            edits = [edit for edit in commit.edits if edit.path in self._skill_files]
            deletes = any(not edit.new for edit in edits)
            for path, old, new in edits:
                is_wanted = (room := room - 1) >= 0 if old and new else deletes
                if is_wanted and posixpath.dirname(path) not in self._private:
                    wanted |= {old, new}
        return wanted - {""}

    def _put(self, path: str, blob: str) -> None:
        for folder in self._holders(path):
            inner = path[len(folder) :].lstrip("/")
            if blob:
                self._folders[folder][inner] = blob
            else:
                self._folders[folder].pop(inner, None)

    def _undo(self, commit: Commit) -> None:
        touched = dict.fromkeys(folder for edit in commit.edits for folder in self._holders(edit.path))
        trails = [self._trails[folder] for folder in touched if folder in self._trails]
        after = {trail: self._files(trail) for trail in trails if trail.bundle}
        own = [edit for edit in commit.edits if edit.path in self._skill_files]
        files = {edit.path: self._blobs_beside(edit.path) for edit in own if not edit.old}
        for edit in commit.edits:
            self._put(edit.path, edit.old)
        files |= {edit.path: self._blobs_beside(edit.path) for edit in own if not edit.new}
        deleted = [edit for edit in own if not edit.new and self._paths.location(edit.path)]
        added = {edit.path: edit for edit in own if not edit.old}
        public = [edit for path, edit in added.items() if deleted and self._is_public(path)]
        others_say = partial(self._others_say, added)
        moves, is_known = find_moves(deleted, public, self._parts, files, others_say) if public else ({}, True)
        commit = commit._replace(subject=self._subject(commit))
        arrived = [trail for trail in trails if trail.path in added]
        for trail in trails:
            if trail.bundle and trail.path not in added:
                self._note_edit(commit, trail, after[trail], trail.path)
        for trail in arrived:
            del self._trails[posixpath.dirname(trail.path)]
        for trail in arrived:
            if trail.path in moves:
                self._move_back(commit, trail, moves[trail.path], after.get(trail, {}))
            else:
                self._added[trail.path] = trail
                if is_known and trail.bundle:
                    self._note(commit, trail, "added", trail.id_then)
        moved = set(moves.values())
        for edit in deleted:
            if is_known and edit not in moved and posixpath.dirname(edit.path) not in self._trails:
                self._bring_back(commit, edit)

    def _subject(self, commit: Commit) -> str:
        if self._private and any(not self._private.isdisjoint(folders_above(path)) for path in commit.paths):
            return ""
        return self._subjects.shown(commit.subject)

    def _blobs_beside(self, path: str) -> list[str]:
        return list(self._folders[posixpath.dirname(path)].values())

    @cached_property
    def _sayers(self) -> dict[str, list[_Trail]]:
        """By today's text, which is at hand: every skill's old text would have to be read for each commit."""
        sayers = defaultdict(list)
        for trail in self._present:
            skill = self._skills[trail.id]
            for line in lines_of(skill.facts.description, skill.document.body):
                sayers[line].append(trail)
        return sayers

    def _others_say(self, added: Container[str], path: str, line: str) -> bool:
        """Whether a skill has the line that was there before this commit, and is no copy of the one at `path`."""
        return any(
            self._trails.get(posixpath.dirname(trail.path)) is trail
            and trail.path not in added
            and _folder_name(trail.path) != _folder_name(path)
            for trail in self._sayers.get(line, ())
        )

    def _is_public(self, path: str) -> bool:
        return posixpath.dirname(path) in self._trails or bool(self._paths.location(path))

    def _move_back(self, commit: Commit, trail: _Trail, edit: Edit, after: dict[str, str]) -> None:
        former = self._former_at(commit, edit, self._name(edit.path, edit.old) or _folder_name(edit.path) or trail.name)
        self._leave(former, trail)
        later_path, later_id = trail.path, trail.id_then
        trail.path, trail.id_then = edit.path, former.id
        self._trails[posixpath.dirname(edit.path)] = trail
        if trail.bundle:
            self._note_edit(commit, trail, after, later_path, later_id, posixpath.dirname(former.path) or ".")

    def _bring_back(self, commit: Commit, edit: Edit) -> None:
        if not (name := self._name(edit.path, edit.old)):
            return
        former = self._former_at(commit, edit, name)
        trail = self._added.pop(edit.path, None) or _Trail(former.id, name, edit.path, former.id, None, former.date)
        self._trails[posixpath.dirname(edit.path)] = trail
        if trail.bundle or trail.id not in self._ids:  # Another skill may have moved to its place.
            self._note(commit, trail, "removed", former.id)
        self._note_version(trail)
        self._leave(former, trail)

    def _former_at(self, commit: Commit, edit: Edit, name: str) -> Former:
        location = self._paths.location(edit.path)
        assert location
        key = location.source.repository.key
        id = stable_id(posixpath.basename(location.folder) or name, key, location.path)
        return Former(id, name, location.path, key, date_of(commit.time))

    def _leave(self, former: Former, trail: _Trail) -> None:
        now, date = (trail.id, former.date) if trail.bundle else ("", trail.removed_on)
        self._former.append(Former(former.id, former.name, former.path, former.repository, date, now))

    def _note_edit(
        self, commit: Commit, trail: _Trail, after: dict[str, str], path: str, id: str = "", moved_from: str = ""
    ) -> None:
        """`after`, `path` and `id` are as the commit left them."""
        before = self._files(trail)
        self._note_version(trail, before)
        if before == after and not moved_from:
            return
        old, new = before.pop(posixpath.basename(trail.path)), after.pop(posixpath.basename(path))
        files = sorted({name for name, _ in before.items() ^ after.items()})
        parts: list[str] = []
        if old != new:
            first, second = self._parts(trail.path, old), self._parts(path, new)
            parts = [part for part in first if first[part] != second[part]] if first and second else []
            files = files if parts else [posixpath.basename(path), *files]
        kind: PastChangeKind = "moved" if moved_from else "changed"
        was = printable(moved_from)
        if moved_from or "name" in parts:
            name = self._name(trail.path, old)
            if name and (later := self._name(path, new)) and later != name:
                kind, was = "renamed", name
        if "frontmatter" in parts and self._is_deprecated(path, new) and not self._is_deprecated(trail.path, old):
            if kind == "changed":
                kind = "deprecated"
            else:
                parts.append("deprecation")
        parts = [part for part in parts if part != "name"]
        self._note(commit, trail, kind, id or trail.id_then, was, tuple(parts), tuple(files))

    def _note(
        self,
        commit: Commit,
        trail: _Trail,
        kind: PastChangeKind,
        id_then: str,
        was: str = "",
        parts: tuple[str, ...] = (),
        files: tuple[str, ...] = (),
    ) -> None:
        about = commit.id, commit.time, commit.subject
        url = fill(self._commit_template, commit=commit.id)
        self._changes.append(PastChange(kind, trail.id, trail.name, *about, was, parts, files, id_then, url))

    def _note_version(self, trail: _Trail, files: dict[str, str] | None = None) -> None:
        if trail.bundle and not trail.bundle.refused and len(trail.versions) < limits.VERSIONS:
            trail.versions[version_of(files or self._files(trail))] = None

    def _files(self, trail: _Trail) -> dict[str, str]:
        """Those that would be published."""
        folder, _, own = trail.path.rpartition("/")
        return {
            path: blob
            for path, blob in self._folders[folder].items()
            if path == own or path in trail.published or self._is_published(trail, folder, path)
        }

    def _may_publish(self, trail: _Trail, folder: str, path: str) -> bool:
        assert trail.bundle
        folders = folder, posixpath.dirname(trail.last_path)
        return path not in trail.bundle.left_out and all(self._paths.may_publish(each, path) for each in folders)

    def _parts(self, path: str, blob: str) -> dict[str, str] | None:
        return parts_of(self._blobs[blob], path.endswith(CAPABILITY_FILES)) if blob in self._blobs else None

    def _is_deprecated(self, path: str, blob: str) -> bool:
        parts = self._parts(path, blob)
        if not parts or "deprecated" not in parts["frontmatter"].lower():  # Spares nearly all the parsing.
            return False
        document = parse_document(self._blobs[blob], path.endswith(CAPABILITY_FILES))
        return bool(read_facts(document, None, _folder_name(path)).deprecated)

    def _name(self, path: str, blob: str) -> str:
        """Empty if the catalog would have skipped the file."""
        if blob not in self._blobs:
            return _folder_name(path)
        document = parse_document(self._blobs[blob], path.endswith(CAPABILITY_FILES))
        return "" if fatal_flaw(document) else read_facts(document, None, _folder_name(path)).name


def _folder_name(path: str) -> str:
    return printable(posixpath.basename(posixpath.dirname(path)))


def _skill_files(paths: set[str], known: Mapping[str, object]) -> set[str]:
    """Other programs have a capability.yaml too, and beside a SKILL.md it is no skill of its own."""
    found = set(known)
    for path in paths:
        folder, _, name = path.rpartition("/")
        is_capability = name in CAPABILITY_FILES and ".codebolt" in folder.split("/")
        if name.lower() == "skill.md" or (is_capability and join(folder, SKILL_FILE) not in paths):
            found.add(path)
    return found
