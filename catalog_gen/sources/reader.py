"""Reads a catalog's sources, and remembers what it has read, so that it reads again only what has changed."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeVar
from urllib.parse import urlsplit

from catalog_gen import limits
from catalog_gen.agents.places import Places
from catalog_gen.agents.profiles import profiles_for
from catalog_gen.cache import digest
from catalog_gen.config.project import Project
from catalog_gen.model.credentials import Masked
from catalog_gen.model.settings import HostSettings
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Bundle, Facts, Skill
from catalog_gen.model.texts import Document
from catalog_gen.parse.frontmatter.document import unread_document
from catalog_gen.parse.records import Records
from catalog_gen.paths import relative
from catalog_gen.sources.bundle import Folder, read_folder
from catalog_gen.sources.discover import Discovery, discover
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.history.provenance import Histories
from catalog_gen.sources.scans import Scans
from catalog_gen.sources.skills import SkillFile

T = TypeVar("T")
_NO_FILES = Bundle((), "", ())


class Reader:
    def __init__(self, project: Project, fetcher: Fetcher, records: Records, agent: str | None, ref: str) -> None:
        self._project, self._fetcher, self._records, self._agent, self._ref = project, fetcher, records, agent, ref
        self.scans = Scans(records)
        self.disk = self._new_disk()
        self._discovery: Discovery | None = None
        self._histories: Histories | None = None
        self._skills: dict[SkillFile, Skill] = {}
        self._bundles: dict[Skill, tuple[Bundle, set[str]]] = {}
        self._folders: dict[Folder, tuple[Bundle, set[str]]] = {}
        self._texts: dict[str, bytes] = {}

    def _new_disk(self) -> Disk:
        project = self._project
        places = Places.of(profiles_for(project.settings).values())
        output = project.output and os.path.realpath(project.output)
        base = os.path.realpath(project.base)
        usage = project.usage and (relative(os.path.realpath(project.usage), base) or os.curdir)
        return Disk(base, project.settings.exclude, output, places, usage, self.scans)

    def discover(self) -> Discovery:
        """Returns the same object for as long as the layout is unchanged. It forgets each file that has changed."""
        changes = self.disk.changes()
        if changes.layout or not self._discovery:
            self.disk, self._discovery, self._histories = self._new_disk(), None, None
            self._skills, self._bundles, self._folders, self._texts = {}, {}, {}, {}
            self._discovery = discover(self._project, self.disk, self._fetcher, self._agent, self._ref)
        elif changed := changes.contents:
            self.disk.forget(changed)
            self._skills = {
                file: skill
                for file, skill in self._skills.items()
                if file.real_file not in changed and file.capability not in changed
            }
            kept = {skill.id for skill in self._skills.values()}
            self._bundles = {
                skill: read for skill, read in self._bundles.items() if skill.id in kept and changed.isdisjoint(read[1])
            }
            self._folders = {folder: read for folder, read in self._folders.items() if changed.isdisjoint(read[1])}
        return self._discovery

    def scanning_later(self, read: Callable[[], T]) -> T | None:
        """Calls `read`, which gets new files unmasked and must run the postponed scans.

        Unless those find every file clean, all that was read is forgotten and the result is None.
        """
        self.scans.postponed = []
        try:
            result = read()
        finally:
            if not_clean := self.scans.stop_postponing():
                self._skills, self._bundles, self._folders = {}, {}, {}
                self._records.discard(not_clean)
        return None if not_clean else result

    @property
    def discovery(self) -> Discovery:
        return self._discovery or self.discover()

    def skills(self) -> list[Skill]:
        """Returns the skills, strongest first."""
        unread = [file for file in self.discovery.files if file not in self._skills]
        contents = self._parse_ahead(unread) if self.scans.postponed is not None else {}
        for file in unread:
            self._skills[file] = file.read(partial(self._document, contents))
        return [skill for file, skill in sorted(self._skills.items(), key=lambda item: item[0].order(item[1]))]

    def _parse_ahead(self, files: Iterable[SkillFile]) -> dict[str, bytes]:
        """Parses the frontmatter of new SKILL.md files on every core, and returns the content of each file."""
        records, contents, tasks = self._records, {}, []
        for file in files:
            if file.locations[0].file_name == SKILL_FILE:
                with suppress(OSError):  # It is reported when the skill is read.
                    contents[file.real_file] = self._content(file.real_file)
        for data in dict.fromkeys(contents.values()):
            masked = records.known_mask(SKILL_FILE, digest(data)) or Masked()
            if not records.has_document(masked.data or data):
                tasks.append(partial(records.document, data, False, masked))
        records.make_now(tasks)
        return contents

    def _content(self, real_file: str) -> bytes:
        return self.disk.read_content(real_file, limits.SKILL_FILE_BYTES)[0]

    def _document(self, contents: Mapping[str, bytes], real_file: str, capability: bool) -> tuple[Document, Facts]:
        try:
            data = contents.get(real_file) or self._content(real_file)
        except OSError as error:
            return unread_document(error), Facts("")
        name = CAPABILITY_FILES[0] if capability else SKILL_FILE
        masked = self.scans.now_or_later(name, data, real_file)
        return self._records.document(data, capability, masked)

    def bundle(self, skill: Skill) -> Bundle:
        if skill.skipped and skill.location.file_name not in (SKILL_FILE, *CAPABILITY_FILES):
            return _NO_FILES  # A page named `skill.md` may lie among thousands, and is no skill to any agent.
        if skill not in self._bundles:
            folder = Folder(skill.source, skill.location.folder, skill.real_folder, skill)
            self._bundles[skill] = self._read_folder(folder)
        return self._bundles[skill][0]

    def folder(self, folder: Folder) -> Bundle:
        """Returns the files of a plugin or a marketplace."""
        if folder not in self._folders:
            self._folders[folder] = self._read_folder(folder)
        return self._folders[folder][0]

    def _read_folder(self, folder: Folder) -> tuple[Bundle, set[str]]:
        return read_folder(folder, self.disk, self.discovery.secrets, self._texts)

    def histories(self) -> Histories:
        if not self._histories:
            organisations = self.discovery.organisations
            listed = {urlsplit(each.url).hostname or "": HostSettings(kind=each.kind) for each in organisations}
            hosts = GitHosts(listed | self._project.settings.git_hosts)
            self._histories = Histories(self.disk, self.discovery.files, self._fetcher, hosts)
        return self._histories
