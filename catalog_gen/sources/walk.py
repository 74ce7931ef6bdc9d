"""Walks one source for skill files and manifests."""

import os
import posixpath
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from catalog_gen import limits, rules
from catalog_gen.model import CAPABILITY_FILES, SKILL_FILE, Finding, Location, Source
from catalog_gen.read.document import read_document
from catalog_gen.read.files import below, is_within, join, relative
from catalog_gen.rules import Rule
from catalog_gen.sources.disk import PASSED_OVER, Disk, Listing
from catalog_gen.sources.manifests import MANIFEST_FOLDERS
from catalog_gen.sources.places import Places

SAMPLE_FOLDERS = ("assets", "templates", "examples", "references", "tests", "fixtures")
# Every path to a skill matters to some agent, but links can multiply paths without end.
_MOST_VISITS = 256
_SKILL_FILES = ("skill.md", *CAPABILITY_FILES)
_NEAR_MISSES = ("skills.md", "skill.md.txt", "skill.md.md", "skill.txt", "skill.markdown", "skill.mdx")


@dataclass(frozen=True)
class Sighting:
    location: Location
    real_file: str
    real_folder: str
    capability: str = ""  # the real path of the capability.yaml that it is, or that lies beside it


@dataclass(frozen=True)
class _Visit:
    path: str
    real: str
    depth: int = 0
    hosts: tuple[str, ...] = ()
    link_origins: tuple[str, ...] = ()
    ignored: bool = False
    descend: bool = True


def sample_host(path: str, hosts: Sequence[str]) -> str | None:
    """The skill, if any, of which `path` is only a sample."""
    return next((host for host in hosts if (below(path, host) or "").partition("/")[0] in SAMPLE_FOLDERS), None)


@dataclass
class Walk:
    source: Source
    disk: Disk
    places: Places
    sources: Sequence[Source]
    as_agent: bool = False  # also go where only an agent would, such as node_modules among skills
    sightings: list[Sighting] = field(default_factory=list)
    manifest_holders: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def run(self) -> "Walk":
        source = self.source
        self.disk.watched.add(source.folder)
        if not os.path.isdir(source.folder):
            if os.path.islink(source.folder):
                self._report(rules.DANGLING_SYMLINK, source.path, "The link points at nothing.")
            return self
        self._top = os.path.realpath(source.folder)
        local = source.repository.kind != "git"
        self._ignored = self.disk.ignored_in(self._top) if local else frozenset()
        self._clones = {other.folder for other in self.sources if other.repository is not source.repository}
        # Real folders go first, so that a skill's own path is among those recorded.
        self._real: deque[_Visit] = deque([_Visit(source.path, self._top)])
        self._linked: deque[_Visit] = deque()
        visits: Counter[str] = Counter()
        while self._real or self._linked:
            visit = (self._real or self._linked).popleft()
            visits[visit.real] += 1
            if visits[visit.real] <= _MOST_VISITS:
                self._enter(visit, first=visits[visit.real] == 1)
        return self

    def _enter(self, visit: _Visit, first: bool) -> None:
        try:
            listing = self.disk.listing(visit.real)
        except OSError as error:
            self._report(rules.UNREADABLE, visit.path, f"The folder cannot be read: {error.strerror}.")
            return
        if visit.depth and listing.is_environment_or_site and SKILL_FILE not in listing.files:
            return
        hosts = (*visit.hosts, visit.path) if self._note_skill_files(visit, listing) else visit.hosts
        if not visit.descend:
            return
        if "plugin.json" in listing.files + listing.links or "marketplace.json" in listing.files + listing.links:
            self._note_manifest(visit)
        if first and hosts is visit.hosts:
            self._note_misnamed(visit, listing)
        for name in listing.folders:
            real = os.path.join(visit.real, name)
            if real not in self._clones and (child := self._child(visit, name, real, hosts, visit.link_origins)):
                (self._linked if visit.link_origins else self._real).append(child)
        for name in listing.links:
            if name.lower() not in _SKILL_FILES:
                self._follow(visit, name, hosts, first)

    def _child(
        self, parent: _Visit, name: str, real: str, hosts: tuple[str, ...], origins: tuple[str, ...], deep: bool = True
    ) -> _Visit | None:
        path = join(parent.path, name)
        if name in PASSED_OVER and not self._agent_searches(path):
            return None
        if real == self.disk.output or self.disk.is_excluded(self.source, path, is_folder=True):
            return None
        ignored = parent.ignored or below(path, self.source.path) in self._ignored
        if ignored and not (self.places.is_agent_folder(self.source, path) or self.places.leads_to_agent_folder(path)):
            return None
        if parent.depth >= limits.FOLDER_DEPTH:
            if not origins:
                self._report(rules.OVER_LIMIT, path, f"Folders over {limits.FOLDER_DEPTH} deep are not searched.")
            return None
        return _Visit(path, real, parent.depth + 1, hosts, origins, ignored, deep)

    def _agent_searches(self, path: str) -> bool:
        if self.source.install:
            return "skills" in (below(path, self.source.path) or "").split("/")
        return self.as_agent and self.places.is_agent_folder(self.source, path)

    def _follow(self, visit: _Visit, name: str, hosts: tuple[str, ...], report: bool) -> None:
        target = os.path.realpath(os.path.join(visit.real, name))
        origins = (*visit.link_origins, visit.real)
        cycle = any(is_within(origin, target) for origin in origins)
        child = None if os.path.isfile(target) else self._child(visit, name, target, hosts, origins, deep=not cycle)
        if not child:
            return
        among_skills = not hosts and self._is_among_skills(child.path)
        if not os.path.isdir(target):
            self.disk.watched.add(target)
            if report and among_skills:
                self._report(rules.DANGLING_SYMLINK, child.path, "The link points at nothing.")
        elif self._is_inside(target, visit) or self._is_linked_skill_folder(target, child.path, hosts):
            self._linked.append(child)
        elif report and among_skills:
            self._report(rules.OUTSIDE_SYMLINK, child.path, "The link leaves its source, and was not followed.")

    def _is_among_skills(self, path: str) -> bool:
        named_root = bool(self.source.path) and posixpath.dirname(path) == self.source.path
        return named_root or "skills" in path.split("/") or self.places.is_agent_folder(self.source, path)

    def _is_inside(self, target: str, visit: _Visit) -> bool:
        tops = (self._top, visit.real, *self._marketplace_above)
        return any(is_within(target, top) and ".git" not in relative(target, top).split("/") for top in tops)

    @cached_property
    def _marketplace_above(self) -> list[str]:
        """A plugin that is loaded in place may link to skills elsewhere in its marketplace."""
        above = Path(self._top).parents[:3] if self.source.install else ()
        manifests = [f"{folder}/marketplace.json" for folder in MANIFEST_FOLDERS]
        holders = [folder for folder in above if any(os.path.isfile(folder / name) for name in manifests)]
        # A personal marketplace lies in the home folder, which is no source.
        return [str(folder) for folder in holders[:1] if not is_within(str(Path.home().resolve()), str(folder))]

    @property
    def _is_local_root(self) -> bool:
        return self.source.repository.kind != "git" and self.source.kind == "root" and not self.source.plugins_only

    def _is_linked_skill_folder(self, target: str, path: str, hosts: tuple[str, ...]) -> bool:
        """The one way out of a source: a skill, or a folder of skills, that its owner linked into a local root."""
        in_agent_folder = self.places.is_agent_folder(self.source, path)
        # A skill's own links stay inside its source, except to show what an agent loads through them.
        if not self._is_local_root or (hosts and not (self.as_agent and in_agent_folder)):
            return False
        if not hosts and (in_agent_folder or self.places.leads_to_agent_folder(path)):
            return True
        try:
            folders = ["", *self.disk.listing(target).folders]
        except OSError:
            return False
        return any(os.path.isfile(os.path.join(target, folder, SKILL_FILE)) for folder in folders)

    def _note_skill_files(self, visit: _Visit, listing: Listing) -> bool:
        real_files = {}
        for name in listing.files + listing.links:
            if name.lower() in _SKILL_FILES and (real := self._real_file(visit, name, name in listing.links)):
                real_files[name] = real
        if not real_files:
            return False
        markdown = [name for name in real_files if name.lower() == "skill.md"]
        beside = next((name for name in CAPABILITY_FILES if name in real_files), "")
        if beside and not self._is_capability(visit.path, real_files[beside]):
            beside = ""
        for name in markdown or filter(None, [beside]):
            path = join(visit.path, name)
            tier = self.places.tier(self.source, path)
            location = Location(self.source, path, tier, visit.hosts, name in listing.links)
            self.sightings.append(Sighting(location, real_files[name], visit.real, real_files.get(beside, "")))
        return bool(markdown or beside)

    def _real_file(self, visit: _Visit, name: str, linked: bool) -> str | None:
        path, real = join(visit.path, name), os.path.join(visit.real, name)
        ignored = visit.ignored or below(path, self.source.path) in self._ignored
        if self.disk.is_excluded(self.source, path) or (ignored and not self.places.is_agent_folder(self.source, path)):
            return None
        real = os.path.realpath(real) if linked else real
        self.disk.watched.add(real)
        if linked and not os.path.exists(real):
            self._report(rules.DANGLING_SYMLINK, path, "The link points at nothing.")
            return None
        linked_skill = self._is_local_root and os.path.basename(real).lower() == name.lower()
        if linked and not (linked_skill or self._is_inside(real, visit)):
            self._report(rules.OUTSIDE_SYMLINK, path, "The link leaves its source, and was not followed.")
            return None
        return real

    def _is_capability(self, folder: str, real_file: str) -> bool:
        """Other programs have files of this name too."""
        if ".codebolt" in folder.split("/"):
            return True
        fields = read_document(real_file, capability=True).fields
        return not fields or ("name" in fields and ("type" in fields or "description" in fields))

    def _note_manifest(self, visit: _Visit) -> None:
        for folder in MANIFEST_FOLDERS:
            if f"/{visit.path}".endswith(f"/{folder}") and sample_host(visit.path, visit.hosts) is None:
                self.manifest_holders.append(visit.path[: -len(folder)].rstrip("/"))

    def _note_misnamed(self, visit: _Visit, listing: Listing) -> None:
        """A skill under another file name is the commonest reason that one never loads."""
        if visit.hosts or not self.places.is_agent_folder(self.source, visit.path):
            return
        loose = posixpath.basename(visit.path) == "skills"
        for name in listing.files:
            path = join(visit.path, name)
            suspect = name.lower() in _NEAR_MISSES or (loose and name.endswith(".md"))
            if suspect and not self.disk.is_excluded(self.source, path):
                fields = read_document(os.path.join(visit.real, name)).fields
                if "name" in fields and "description" in fields:
                    target = join(name.removesuffix(".md") if loose else "", SKILL_FILE)
                    message = "This looks like a skill, but agents load only files named SKILL.md."
                    self._report(rules.NEVER_LOADED, path, message, f"Rename it to `{target}`.")

    def _report(self, rule: Rule, path: str, message: str, remedy: str = "") -> None:
        self.findings.append(rule.at(self.source.repository, path, message, remedy=remedy))
