"""Follows each skill back through a work tree's commits, by undoing them one at a time."""

import posixpath
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

from msgspec.structs import replace

from catalog_gen import limits
from catalog_gen.git_urls import fill
from catalog_gen.model.flaws import fatal_flaw
from catalog_gen.model.history import Former, Past, PastChange, PastChangeKind, Version, date_of
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Bundle, Skill
from catalog_gen.model.sources import Source
from catalog_gen.model.versions import version_of
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.frontmatter.facts import read_facts
from catalog_gen.parse.likeness import Likeness, Renames, find_renames, lines_of
from catalog_gen.parse.revisions import parts_of
from catalog_gen.paths import folders_above, join
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.history.log import Commit, Edit, GitLog
from catalog_gen.sources.history.past_paths import PastPaths, Subjects
from catalog_gen.text import printable, stable_id


@dataclass(eq=False)
class _Trail:
    """A trail is one skill, followed back in time. `path` and `id_then` are as of the commit that was reached."""

    id: str
    name: str
    path: str
    id_then: str
    bundle: Bundle | None = None  # It is None for a removed skill.
    removed_on: str = ""
    # Each has its skill file's name and all files.
    versions: dict[str, tuple[str, dict[str, str]]] = field(default_factory=dict)
    dates: dict[str, str] = field(default_factory=dict)  # Each version has the date of its commit.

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
        tree = log.tree()
        self._log, self._commits = log, commits
        self._commit_template = commit_template
        self._skill_files = _skill_files({*tree, *(edit.path for each in commits for edit in each.edits)}, skills)
        self._folders: dict[str, dict[str, str]] = {posixpath.dirname(path): {} for path in self._skill_files}
        self._folders_of = cache(lambda path: [folder for folder in folders_above(path) if folder in self._folders])
        for path, blob in tree.items():
            self._put(path, blob)
        self._paths = PastPaths(disk, log.top, sources, self._folders)
        # A subject may speak of a skill that lies outside the sources.
        anywhere = {*tree, *(path for each in commits for path in each.paths)}
        if commits and log.folders:
            anywhere |= log.paths_anywhere()
        unlisted = _skill_files(anywhere, {}) - skills.keys()
        self._private = {posixpath.dirname(path) for path in unlisted if self._paths.is_private(path)}
        self._private -= {posixpath.dirname(path) for path in skills}
        self._absent = unlisted & tree.keys()  # These are committed but not on disk, as in a sparse checkout.
        private_names = {*map(posixpath.basename, self._private), *self._paths.uncommitted_names()}
        public_names = {skill.name for skill, _ in skills.values()}
        self._subjects = Subjects(private_names - public_names, secrets)
        # Where a folder has two skill files, the one that is not skipped comes last, and wins.
        self._trails = {
            posixpath.dirname(path): _Trail(skill.id, skill.name, path, skill.id, bundle)
            for path, (skill, bundle) in sorted(skills.items(), key=lambda item: not item[1][0].skipped)
            if path in tree
        }
        self._present = list(self._trails.values())
        self._skills = {skill.id: skill for skill, _ in skills.values()}
        self._ids = {trail.id for trail in self._present}
        self._added: dict[str, _Trail] = {}  # The key is the path. Each undid any earlier deletion there.
        self._blobs = log.blobs(self._wanted_blobs())
        self._is_published = cache(self._may_publish)
        self._removed: list[_Trail] = []
        self._former: list[Former] = []
        self._changes: list[PastChange] = []

    def run(self) -> Past:
        for trail in self._present:
            self._note_version(trail)
        for commit in self._commits:
            self._undo(commit)
        trails = [trail for trail in (*reversed(self._removed), *self._present) if trail.versions]
        # The text of a skill that has never changed is at hand.
        changed = (trail for trail in trails if len(trail.versions) > 1 or not trail.bundle)
        wanted = {files[own] for trail in changed for own, files in trail.versions.values()}
        self._blobs |= self._log.blobs(wanted - self._blobs.keys())
        versions = {trail.id: tuple(self._version(trail, id) for id in trail.versions) for trail in trails}
        return Past(tuple(self._former), versions, tuple(self._changes))

    def _version(self, trail: _Trail, id: str) -> Version:
        own, files = trail.versions[id]
        bundled = tuple((path, blob) for path, blob in files.items() if path != own)
        return Version(id, trail.dates.get(id, ""), self._blobs.get(files[own], b""), bundled)

    def _wanted_blobs(self) -> set[str]:
        """Returns the versions of skill files to read: the latest edits, and all that could be part of a rename."""
        edited: list[Edit] = []
        maybe_moved: list[Edit] = []
        for commit in self._commits:
            edits = [edit for edit in commit.edits if edit.path in self._skill_files]
            edited += [edit for edit in edits if edit.old and edit.new]
            if any(edit.deletes for edit in edits):
                maybe_moved += [edit for edit in edits if edit.adds or edit.deletes]
        wanted = [*edited[: limits.HISTORY_COMPARED], *maybe_moved]
        public = [edit for edit in wanted if posixpath.dirname(edit.path) not in self._private]
        return {blob for edit in public for blob in (edit.old, edit.new) if blob}

    def _put(self, path: str, blob: str) -> None:
        for folder in self._folders_of(path):
            inner = path[len(folder) :].lstrip("/")
            if blob:
                self._folders[folder][inner] = blob
            else:
                self._folders[folder].pop(inner, None)

    def _undo(self, commit: Commit) -> None:
        """Takes the folders and the trails back to where they were before the commit, and notes what it did."""
        commit = commit._replace(subject=self._subject(commit))
        own = [edit for edit in commit.edits if edit.path in self._skill_files]
        added = {edit.path: edit for edit in own if edit.adds}
        deleted = {edit.path: edit for edit in own if edit.deletes and self._paths.location(edit.path)}
        touched = self._touched_by(commit)
        after = {trail: self._files(trail) for trail in touched}
        renames = self._undo_edits(commit, added, deleted)
        for trail in touched:
            if trail.path not in added:
                self._note_edit(commit, trail, after[trail], trail.path)
        new_trails = [trail for trail in touched if trail.path in added]
        self._undo_additions(commit, new_trails, deleted, renames, after)
        if renames.is_complete:
            for path, edit in deleted.items():
                if path not in renames.new_paths:
                    self._undo_removal(commit, edit)

    def _undo_edits(self, commit: Commit, added: Mapping[str, Edit], deleted: Mapping[str, Edit]) -> Renames:
        """Restores the folders' files, and pairs the skills that the commit deleted with those that it added."""
        added_skills = (
            self._likenesses(edit for edit in added.values() if self._is_public(edit.path)) if deleted else {}
        )
        for edit in commit.edits:
            self._put(edit.path, edit.old)
        removed_skills = self._likenesses(deleted.values()) if added_skills else {}
        return find_renames(removed_skills, added_skills, partial(self._is_shared_line, added), limits.HISTORY_PAIRS)

    def _touched_by(self, commit: Commit) -> list[_Trail]:
        folders = dict.fromkeys(folder for edit in commit.edits for folder in self._folders_of(edit.path))
        return [self._trails[folder] for folder in folders if folder in self._trails]

    def _undo_additions(
        self,
        commit: Commit,
        new_trails: Sequence[_Trail],
        deleted: Mapping[str, Edit],
        renames: Renames,
        after: Mapping[_Trail, dict[str, str]],
    ) -> None:
        old_paths = {new: old for old, new in renames.new_paths.items()}
        for trail in new_trails:  # All are removed first, since one may go back to the folder of another.
            del self._trails[posixpath.dirname(trail.path)]
        for trail in new_trails:
            if trail.path in old_paths:
                self._undo_move(commit, trail, deleted[old_paths[trail.path]], after.get(trail, {}))
                continue
            self._added[trail.path] = trail
            trail.dates.setdefault(version_of(after[trail]), date_of(commit.time))
            if renames.is_complete and trail.bundle:
                self._note(commit, trail, "added", trail.id_then)

    def _subject(self, commit: Commit) -> str:
        if self._private and any(not self._private.isdisjoint(folders_above(path)) for path in commit.paths):
            return ""
        return self._subjects.shown(commit.subject)

    def _likenesses(self, edits: Iterable[Edit]) -> dict[str, Likeness]:
        """Describes added or deleted skills for comparison, with the files that their folders hold at this point."""
        found = {}
        for path, old, new in edits:
            blob, name, lines = old or new, _folder_name(path), []
            if parts := self._parts(path, blob):
                name = parts["name"] or name
                lines = lines_of(parts["description"], parts["instructions"])
            files = list(self._folders[posixpath.dirname(path)].values())
            found[path] = Likeness(blob, name, lines, files)
        return found

    @cached_property
    def _skills_by_line(self) -> dict[str, list[_Trail]]:
        """Indexes today's text, which is at hand. Old texts would have to be read again for each commit."""
        by_line = defaultdict(list)
        for trail in self._present:
            skill = self._skills[trail.id]
            for line in lines_of(skill.facts.description, skill.document.body):
                by_line[line].append(trail)
        return by_line

    def _is_shared_line(self, added: Container[str], path: str, line: str) -> bool:
        """Tests whether the line is in a skill that predates this commit, and is no copy of the one at `path`."""
        return any(
            self._trails.get(posixpath.dirname(trail.path)) is trail
            and trail.path not in added
            and _folder_name(trail.path) != _folder_name(path)
            for trail in self._skills_by_line.get(line, ())
        )

    def _is_public(self, path: str) -> bool:
        return posixpath.dirname(path) in self._trails or bool(self._paths.location(path))

    def _undo_move(self, commit: Commit, trail: _Trail, edit: Edit, after: dict[str, str]) -> None:
        name = self._name(edit.path, edit.old) or _folder_name(edit.path) or trail.name
        former = self._former_at(commit, edit, name)
        self._note_former(former, trail)
        later_path, later_id = trail.path, trail.id_then
        trail.path, trail.id_then = edit.path, former.id
        self._trails[posixpath.dirname(edit.path)] = trail
        self._note_edit(commit, trail, after, later_path, later_id, posixpath.dirname(former.path) or ".")

    def _undo_removal(self, commit: Commit, edit: Edit) -> None:
        if posixpath.dirname(edit.path) in self._trails or edit.path in self._absent:
            return
        if not (name := self._name(edit.path, edit.old)):
            return
        former = self._former_at(commit, edit, name)
        trail = self._added.pop(edit.path, None) or _Trail(former.id, name, edit.path, former.id, None, former.date)
        self._trails[posixpath.dirname(edit.path)] = trail
        if not trail.bundle and not trail.versions:
            self._removed.append(trail)
        if trail.bundle or trail.id not in self._ids:  # Another skill may have moved to its place.
            self._note(commit, trail, "removed", former.id)
        self._note_version(trail)
        self._note_former(former, trail)

    def _former_at(self, commit: Commit, edit: Edit, name: str) -> Former:
        location = self._paths.location(edit.path)
        assert location
        key = location.source.repository.key
        id = stable_id(posixpath.basename(location.folder) or name, key, location.path)
        return Former(id, name, location.path, key, date_of(commit.time))

    def _note_former(self, former: Former, trail: _Trail) -> None:
        if trail.bundle:
            self._former.append(replace(former, now=trail.id))
        else:
            self._former.append(replace(former, date=trail.removed_on))

    def _note_edit(
        self, commit: Commit, trail: _Trail, after: dict[str, str], path: str, id: str = "", moved_from: str = ""
    ) -> None:
        """`after`, `path` and `id` are as the commit left them."""
        before = self._files(trail)
        self._note_version(trail, before)
        if before != after:
            trail.dates.setdefault(version_of(after), date_of(commit.time))
        if not trail.bundle or (before == after and not moved_from):
            return
        old, new = before.pop(posixpath.basename(trail.path)), after.pop(posixpath.basename(path))
        files = sorted({name for name, _ in before.items() ^ after.items()})
        parts = self._changed_parts(Edit(trail.path, old, new), path)
        if old != new and not parts:
            files.insert(0, posixpath.basename(path))
        kind: PastChangeKind = "moved" if moved_from else "changed"
        was = printable(moved_from)
        if (moved_from or "name" in parts) and (old_name := self._name_before_rename(trail.path, old, path, new)):
            kind, was = "renamed", old_name
        if "frontmatter" in parts and self._is_deprecated(path, new) and not self._is_deprecated(trail.path, old):
            if kind == "changed":
                kind = "deprecated"
            else:
                parts.append("deprecation")
        parts = [part for part in parts if part != "name"]
        self._note(commit, trail, kind, id or trail.id_then, was, tuple(parts), tuple(files))

    def _name_before_rename(self, old_path: str, old_blob: str, new_path: str, new_blob: str) -> str:
        """Returns the old name if both versions have a name and the two differ, and otherwise ""."""
        old_name, new_name = self._name(old_path, old_blob), self._name(new_path, new_blob)
        return old_name if new_name and new_name != old_name else ""

    def _changed_parts(self, edit: Edit, new_path: str) -> list[str]:
        """Returns the parts of a skill file that differ, or none if either version cannot be read."""
        if edit.old == edit.new:
            return []
        first, second = self._parts(edit.path, edit.old), self._parts(new_path, edit.new)
        if not first or not second:
            return []
        return [part for part in first if first[part] != second[part]]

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
        if (trail.bundle and trail.bundle.refused) or len(trail.versions) >= limits.VERSIONS:
            return
        own, files = posixpath.basename(trail.path), dict(files or self._files(trail))
        if own in files:
            trail.versions.setdefault(version_of(files), (own, files))

    def _files(self, trail: _Trail) -> dict[str, str]:
        """Returns the skill's files that would be published, with their blob ids."""
        folder, _, own = trail.path.rpartition("/")
        return {
            path: blob
            for path, blob in self._folders[folder].items()
            if path == own or path in trail.published or self._is_published(trail, folder, path)
        }

    def _may_publish(self, trail: _Trail, folder: str, path: str) -> bool:
        folders, left_out = (folder, posixpath.dirname(trail.last_path)), trail.bundle.left_out if trail.bundle else ()
        return path not in left_out and all(self._paths.may_publish(each, path) for each in folders)

    def _parts(self, path: str, blob: str) -> dict[str, str] | None:
        return parts_of(self._blobs[blob], path.endswith(CAPABILITY_FILES)) if blob in self._blobs else None

    def _is_deprecated(self, path: str, blob: str) -> bool:
        parts = self._parts(path, blob)
        if not parts or "deprecated" not in parts["frontmatter"].lower():  # This spares nearly all the parsing.
            return False
        document = parse_document(self._blobs[blob], path.endswith(CAPABILITY_FILES))
        return bool(read_facts(document, None, _folder_name(path)).deprecated)

    def _name(self, path: str, blob: str) -> str:
        """Returns the skill's name in this version, or "" if the catalog would have skipped the file."""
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
