"""Walks one source for skill files and manifests."""

import os
import posixpath
from collections import Counter, deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from catalog_gen import limits
from catalog_gen.agents.places import Places
from catalog_gen.errors import CatalogError
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.rules import Rule
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, SKILL_FILE_NAMES
from catalog_gen.model.sources import Location, Repository, Source
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.manifests.plugins import MANIFEST_FOLDERS
from catalog_gen.parse.text_links import LONGEST_LINK, link_problem, link_target
from catalog_gen.paths import below, is_within, join
from catalog_gen.sources.disk import PASSED_OVER, Disk, is_environment_or_site
from catalog_gen.sources.file_system import FolderEntries
from catalog_gen.sources.privacy.ignores import IgnoresUnknownError
from catalog_gen.sources.privacy.rules import FolderItem, Refusal
from catalog_gen.sources.samples import main_git_folder, sample_folder

# Every path to a skill matters to some agent, but links can multiply paths without end.
_MOST_VISITS = 256
_GIT_REMEDY = (
    "Make `git status` work there: install git, fix the repository, or list another user's under `safe.directory`."
)
_LINK_REMEDY = "Move its target to where git tracks it, or add the link to `exclude`."
_NEAR_MISSES = ("skills.md", "skill.md.txt", "skill.md.md", "skill.txt", "skill.markdown", "skill.mdx")


@dataclass(frozen=True)
class SkillPath:
    location: Location
    real_file: str
    real_folder: str
    capability: str = ""  # This is the real path of the skill's capability.yaml, if it has one.
    ignored: bool = False


@dataclass(frozen=True)
class _Visit:
    path: str
    real: str
    tops: tuple[str, ...]  # These are the source, and the folders outside it that links have led to.
    depth: int = 0
    outer_folders: tuple[str, ...] = ()
    link_origins: tuple[str, ...] = ()
    descend: bool = True


@dataclass
class Walk:
    source: Source
    disk: Disk
    places: Places
    repositories: Mapping[str, Collection[Repository]]  # The key is a source's folder.
    as_agent: bool = False  # The walk also goes where only an agent would, such as node_modules among skills.
    skill_paths: list[SkillPath] = field(default_factory=list)
    manifest_folders: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)  # These are the real folders that `exclude` kept it from reading.
    _skill_folders: set[str] = field(default_factory=set)

    def run(self) -> "Walk":
        source = self.source
        if not self.disk.is_folder(source.folder):
            if os.path.islink(source.folder):
                self._report(rules.DANGLING_SYMLINK, source.path, "The link points at nothing.")
            return self
        self._top = self.disk.real(source.folder)
        if source.repository.kind != "git" and not self._git_answers():
            return self
        # Real folders go first, so that a skill's own path is among those recorded.
        self._real: deque[_Visit] = deque([_Visit(source.path, self._top, (self._top, *self._marketplace_above))])
        self._linked: deque[_Visit] = deque()
        visits: Counter[str] = Counter()
        while self._real or self._linked:
            visit = (self._real or self._linked).popleft()
            visits[visit.real] += 1
            if visits[visit.real] <= _MOST_VISITS:
                try:
                    self._enter(visit, first=visits[visit.real] == 1)
                except OSError as error:
                    self._report_unreadable(visit.path, error)
        return self

    def has_excluded_skills(self) -> bool:
        """It looks as deep as a plugin keeps its skills."""
        folders = self.excluded
        for _ in range(3):
            if any(self.disk.is_file(os.path.join(folder, SKILL_FILE)) for folder in folders):
                return True
            folders = [os.path.join(folder, name) for folder in folders for name in self.disk.names(folder)]
        return False

    def _git_answers(self) -> bool:
        """A catalog that lacks its own repository, or one that was named, would be worse than none."""
        source = self.source
        try:
            self.disk.privacy.ignores.is_wholly_ignored(self._top)
        except IgnoresUnknownError as error:
            if source.named or source.repository.key == ".":
                problem = f"The source {source.name} is not read, as {error.strerror}."
                raise CatalogError(f"{problem} {_GIT_REMEDY}") from None
            self._report_unreadable(source.path, error)
            return False
        return True

    def _report_unreadable(self, path: str, error: OSError) -> None:
        if isinstance(error, IgnoresUnknownError):
            # Git's own words may name an absolute path, which a finding must not.
            message = "The folder is left out, as git cannot say which of its files it ignores."
            self._report(rules.UNREADABLE, path, message, _GIT_REMEDY)
        else:
            self._report(rules.UNREADABLE, path, f"The folder cannot be read: {error.strerror}.")

    def _enter(self, visit: _Visit, first: bool) -> None:
        listing = self.disk.listing(visit.real)
        if visit.depth and is_environment_or_site(listing) and SKILL_FILE not in listing.files:
            return
        if ".git" in listing.files and self._is_other_checkout(visit):
            return
        outer_folders = (
            (*visit.outer_folders, visit.path) if self._note_skill_files(visit, listing) else visit.outer_folders
        )
        if not visit.descend:
            return
        if "plugin.json" in listing.files + listing.links or "marketplace.json" in listing.files + listing.links:
            self._note_manifest(visit)
        if first:
            if outer_folders is visit.outer_folders:
                self._note_misnamed(visit, listing)
            self._note_text_links(visit, listing, outer_folders)
        for name in listing.folders:
            self._queue_folder(visit, name, outer_folders)
        for name in listing.links:
            if name.lower() not in SKILL_FILE_NAMES:
                try:
                    self._follow(visit, name, outer_folders, first)
                except IgnoresUnknownError as error:
                    self._report_unreadable(join(visit.path, name), error)

    def _queue_folder(self, visit: _Visit, name: str, outer_folders: tuple[str, ...]) -> None:
        entry = self._entry(visit, name, is_folder=True)
        if self._is_other_repository(entry.real) or self._is_passed_over(entry):
            return
        if refusal := self.disk.privacy.refusal(entry, visit.tops):
            self.disk.refused_folders.append(entry.real)
            if refusal is Refusal.EXCLUDED:
                self.excluded.append(entry.real)
        elif visit.depth < limits.FOLDER_DEPTH:
            child = _Visit(entry.path, entry.real, visit.tops, visit.depth + 1, outer_folders, visit.link_origins)
            (self._linked if visit.link_origins else self._real).append(child)
        elif not visit.link_origins:
            self._report(rules.OVER_LIMIT, entry.path, f"Folders over {limits.FOLDER_DEPTH} deep are not searched.")

    def _is_other_repository(self, folder: str) -> bool:
        return any(each is not self.source.repository for each in self.repositories.get(folder, ()))

    def _is_other_checkout(self, visit: _Visit) -> bool:
        """A linked worktree is read where it is the source, or where an agent reads it as skills."""
        wanted = not visit.depth or self.places.is_agent_folder(self.source, visit.path)
        return not wanted and bool(main_git_folder(self.disk, visit.real))

    def _entry(self, visit: _Visit, name: str, is_folder: bool = False, linked: bool = False) -> FolderItem:
        place = os.path.join(visit.real, name)
        return FolderItem(
            self.source, join(visit.path, name), place, self.disk.real(place) if linked else place, is_folder
        )

    def _is_passed_over(self, entry: FolderItem) -> bool:
        usual = posixpath.basename(entry.path) in PASSED_OVER and not self._agent_searches(entry.path)
        return usual or entry.real == self.disk.output

    def _agent_searches(self, path: str) -> bool:
        if self.source.install:
            return "skills" in (below(path, self.source.path) or "").split("/")
        return self.as_agent and self.places.is_agent_folder(self.source, path)

    def _follow(self, visit: _Visit, name: str, outer_folders: tuple[str, ...], report: bool) -> None:
        entry = self._entry(visit, name, is_folder=True, linked=True)
        if self.disk.is_file(entry.real) or self._is_passed_over(entry) or visit.depth >= limits.FOLDER_DEPTH:
            return
        report = report and not outer_folders and self._is_among_skills(entry.path)
        leads_out = not any(is_within(entry.real, top) for top in visit.tops)
        linked_in = leads_out and self._is_linked_skill_folder(entry.real, entry.path, outer_folders)
        tops = (*visit.tops, entry.real) if linked_in else visit.tops
        if self._may_follow(entry, visit, tops, report):
            origins = (*visit.link_origins, visit.real)
            cycle = any(is_within(origin, entry.real) for origin in origins)
            self._linked.append(
                _Visit(entry.path, entry.real, tops, visit.depth + 1, outer_folders, origins, not cycle)
            )
            if linked_in:
                self.disk.linked_in.append(entry.real)

    def _may_follow(self, link: FolderItem, visit: _Visit, tops: tuple[str, ...], report: bool) -> bool:
        """A link that is itself excluded or ignored is skipped silently."""
        if self.disk.privacy.refusal(replace(link, real=link.place), visit.tops):
            return False
        if not self.disk.exists(link.real):
            finding = rules.DANGLING_SYMLINK, "The link points at nothing."
        elif (refusal := self.disk.privacy.refusal(link, tops)) is Refusal.OUTSIDE:
            finding = rules.OUTSIDE_SYMLINK, "The link leaves its source, and was not followed."
        elif refusal is Refusal.LINK_TO_EXCLUDED:
            return False
        elif refusal:
            finding = rules.PRIVATE_FILE, f"It was not followed: {refusal.value}."
        else:
            return True
        if report:
            self._report(finding[0], link.path, finding[1], _LINK_REMEDY if finding[0] is rules.PRIVATE_FILE else "")
        return False

    def _is_among_skills(self, path: str) -> bool:
        named_root = bool(self.source.path) and posixpath.dirname(path) == self.source.path
        return named_root or "skills" in path.split("/") or self.places.is_agent_folder(self.source, path)

    @cached_property
    def _marketplace_above(self) -> list[str]:
        """A plugin that is loaded in place may link to skills elsewhere in its marketplace."""
        above = Path(self._top).parents[:3] if self.source.install else ()
        manifests = [f"{folder}/marketplace.json" for folder in MANIFEST_FOLDERS]
        marketplaces = [folder for folder in above if any(self.disk.is_file(str(folder / name)) for name in manifests)]
        # A personal marketplace lies in the home folder, which is no source.
        return [str(folder) for folder in marketplaces[:1] if not is_within(str(Path.home().resolve()), str(folder))]

    @property
    def _is_local_root(self) -> bool:
        return self.source.repository.kind != "git" and self.source.kind == "root" and not self.source.plugins_only

    def _is_linked_skill_folder(self, target: str, path: str, outer_folders: tuple[str, ...]) -> bool:
        """Tests for the only link that may leave a source: one to skills, which their owner put in a local root."""
        in_agent_folder = self.places.is_agent_folder(self.source, path)
        # A skill's own links stay inside its source, except to show what an agent loads through them.
        if not self._is_local_root or (outer_folders and not (self.as_agent and in_agent_folder)):
            return False
        if not outer_folders and (in_agent_folder or self.places.leads_to_agent_folder(path)):
            return True
        try:
            folders = ["", *self.disk.listing(target).folders]
        except OSError:
            return False
        return any(self.disk.is_file(os.path.join(target, folder, SKILL_FILE)) for folder in folders)

    def _note_skill_files(self, visit: _Visit, listing: FolderEntries) -> bool:
        real_files, ignored = {}, {}
        for name in listing.files + listing.links:
            if name.lower() in SKILL_FILE_NAMES and (found := self._skill_file(visit, name, name in listing.links)):
                real_files[name], ignored[name] = found
        if not real_files:
            return False
        markdown = [name for name in real_files if name.lower() == "skill.md"]
        beside = next((name for name in CAPABILITY_FILES if name in real_files), "")
        if beside and not self._is_capability(visit.path, real_files[beside]):
            beside = ""
        for name in markdown or filter(None, [beside]):
            path = join(visit.path, name)
            tier = self.places.tier(self.source, path)
            sample = sample_folder(self.source, visit.path, visit.outer_folders, self.places)
            location = Location(self.source, path, tier, visit.outer_folders, name in listing.links, sample)
            self._skill_folders.add(visit.path)
            capability = real_files.get(beside, "")
            self.skill_paths.append(SkillPath(location, real_files[name], visit.real, capability, ignored[name]))
        return bool(markdown or beside)

    def _skill_file(self, visit: _Visit, name: str, linked: bool) -> tuple[str, bool] | None:
        """Returns a skill file's real path and whether git ignores it, or None if it may not be read."""
        entry, tops = self._entry(visit, name, linked=linked), visit.tops
        if linked and self._is_local_root and os.path.basename(entry.real).lower() == name.lower():
            tops = (*tops, os.path.dirname(entry.real))
        refusal = self.disk.privacy.refusal(replace(entry, real=entry.place), visit.tops)
        if refusal is Refusal.EXCLUDED:
            self.excluded.append(visit.real)
        if refusal is Refusal.SECRET:
            message = "The skill is not published: it lies in a folder whose name suggests secrets."
            self._report(rules.PRIVATE_FILE, entry.path, message, "Move it, or add it to `exclude`.")
        if refusal or (linked and not self._may_follow(entry, visit, tops, True)):
            return None
        return entry.real, self.disk.privacy.is_personal(entry, tops)

    def _is_capability(self, folder: str, real_file: str) -> bool:
        """Other programs have files of this name too."""
        if ".codebolt" in folder.split("/"):
            return True
        fields = self._fields(real_file, capability=True)
        return not fields or ("name" in fields and ("type" in fields or "description" in fields))

    def _fields(self, real_file: str, capability: bool = False) -> Collection[str]:
        try:
            return parse_document(self.disk.read_bytes(real_file, limits.SKILL_FILE_BYTES), capability).fields
        except OSError:
            return ()

    def _note_manifest(self, visit: _Visit) -> None:
        folder = next((folder for folder in MANIFEST_FOLDERS if f"/{visit.path}".endswith(f"/{folder}")), "")
        if not folder and visit.depth and posixpath.basename(visit.path).startswith("."):
            return  # It is the manifest's folder of an agent that we do not know.
        top = visit.path.removesuffix(folder).rstrip("/")
        if not sample_folder(self.source, top, visit.outer_folders, self.places):
            self.manifest_folders.append(top)

    def _note_text_links(self, visit: _Visit, listing: FolderEntries, outer_folders: tuple[str, ...]) -> None:
        """Reports links to folders that were checked out as text. Those to files are reported when they are parsed."""
        for name in listing.files:
            if posixpath.splitext(name)[1][1:].isalpha():
                continue
            path = join(visit.path, name)
            is_known = name in MANIFEST_FOLDERS or self.places.leads_to_agent_folder(path)
            if not is_known and (
                (outer_folders and outer_folders[-1])
                or not (self._is_among_skills(path) or "plugins" in path.split("/"))
            ):
                continue
            try:
                target = link_target(self.disk.read(self.source, path, LONGEST_LINK))
            except OSError:
                continue
            place = os.path.join(visit.real, target)
            if target and (self.disk.is_folder(place) or (target.startswith("../") and not self.disk.exists(place))):
                self._report(rules.LINK_AS_TEXT, path, link_problem(target))

    def _note_misnamed(self, visit: _Visit, listing: FolderEntries) -> None:
        """A skill under another file name is the commonest reason that one never loads."""
        if visit.outer_folders or not self.places.is_agent_folder(self.source, visit.path):
            return
        loose = posixpath.basename(visit.path) == "skills"
        for name in listing.files:
            path = join(visit.path, name)
            suspect = name.lower() in _NEAR_MISSES or (loose and name.endswith(".md"))
            if suspect and not self.disk.privacy.refusal(self._entry(visit, name), visit.tops):
                fields = self._fields(os.path.join(visit.real, name))
                if "name" in fields and "description" in fields:
                    target = join(name.removesuffix(".md") if loose else "", SKILL_FILE)
                    message = "This looks like a skill, but agents load only files named SKILL.md."
                    self._report(rules.NEVER_LOADED, path, message, f"Rename it to `{target}`.")

    def _report(self, rule: Rule, path: str, message: str, remedy: str = "") -> None:
        # What cannot be read may be missing from a skill's files, wherever it lies.
        is_lost = rule in (rules.UNREADABLE, rules.OVER_LIMIT)
        if is_lost or not sample_folder(
            self.source, path.removesuffix(f"/{SKILL_FILE}"), self._skill_folders, self.places
        ):
            self.findings.append(rule.at(self.source.repository, path, message, remedy=remedy))
