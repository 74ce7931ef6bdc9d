"""The commands that install a copy of one skill's folder."""

import posixpath
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from catalog_gen.agents.commands import is_argument
from catalog_gen.agents.installer import add_command, by_folder, by_search
from catalog_gen.agents.profile import Profile
from catalog_gen.analyse.installer import installer_refusal
from catalog_gen.model.skills import SKILL_FILE, Skill
from catalog_gen.model.snapshot import Bundled, Traced
from catalog_gen.model.urls import Urls
from catalog_gen.text import slug

SITE_PLACEHOLDER = "SITE_URL"


@dataclass(frozen=True)
class CopyCommands:
    """Makes the commands that install a skill as a copy. Each is empty where no command would work."""

    snapshot: Traced
    urls: Urls

    @cached_property
    def _namesakes(self) -> Counter[tuple[str, str]]:
        return Counter((skill.repository.root, skill.name.lower()) for skill in self.snapshot.skills.values())

    @cached_property
    def _skill_folders(self) -> set[tuple[str, str]]:
        return {(skill.repository.root, skill.location.folder) for skill in self.snapshot.skills.values()}

    @cached_property
    def _parent_folders(self) -> set[tuple[str, str]]:
        return {(root, posixpath.dirname(folder)) for root, folder in self._skill_folders}

    def _committed_folder(self, skill: Skill) -> str | None:
        if self.snapshot.is_restricted(skill) or skill.id in self.snapshot.withheld:
            return None
        provenance = self.snapshot.provenance[skill.id]
        folder, file_name = posixpath.split(provenance.path)
        return folder if provenance.clone_url and file_name == SKILL_FILE and not provenance.in_submodule else None

    def agents_own(self, profile: Profile, skill: Skill) -> str:
        provenance, folder = self.snapshot.provenance[skill.id], self._committed_folder(skill)
        # It would install the skills in the folders directly below as well.
        if not profile.skill_command or not folder or (skill.repository.root, folder) in self._parent_folders:
            return ""
        return profile.skill_command(provenance.clone_url, provenance.pin, folder)

    def from_repository(self, skill: Skill) -> str:
        snapshot, root = self.snapshot, skill.repository.root
        provenance, folder = snapshot.provenance[skill.id], self._committed_folder(skill)
        refusal = installer_refusal(skill, snapshot.bundles[skill.id])
        if folder is None or (refusal and not refusal.site_only) or not is_argument(skill.name):
            return ""
        record = snapshot.install_records.get(skill.id)
        if skill.tier == "project" and record and record.installer == "skills":
            return ""  # It passes over what it installed itself.
        if address := by_folder(provenance.clone_url, provenance.pin or provenance.ref, folder):
            return add_command(address, "--skill", skill.name)
        if folder and self._namesakes[root, skill.name.lower()] > 1:
            return ""
        is_hidden = bool(skill.location.outer_skills or (folder and (root, "") in self._skill_folders))
        found = by_search(provenance.clone_url, provenance.pin, folder, is_hidden)
        return add_command(found[0], "--skill", skill.name, *found[1:]) if found else ""

    def from_site(self, skill: Skill) -> str:
        if not is_served(self.snapshot, skill):
            return ""
        return self.from_site_folder(self.urls.skill(skill), installer_names([skill])[skill])

    def from_site_folder(self, folder: str, name: str = "*") -> str:
        """Returns the command that installs from the index under that folder of the site.

        Without a name, it installs all that the index lists.
        """
        return add_command(f"{self.urls.site_url.rstrip('/') or SITE_PLACEHOLDER}/{folder}", "--skill", name)


def is_served(snapshot: Bundled, skill: Skill) -> bool:
    """Whether the installer would take its zip, and is offered it."""
    if skill.id in snapshot.withheld:
        return False
    return not skill.skipped and not installer_refusal(skill, snapshot.bundles[skill.id])


def installer_names(skills: list[Skill]) -> dict[Skill, str]:
    """Returns the skills' names in one index, which become their folders. Namesakes all get a prefix."""
    names = {skill: slug(skill.name) for skill in skills}
    for qualify in (_with_prefix, _with_id):
        used = Counter(names.values())
        names = {skill: name if name and used[name] == 1 else qualify(skill) for skill, name in names.items()}
    return names


def _with_prefix(skill: Skill) -> str:
    return slug(f"{skill.plugin.name if skill.plugin else skill.repository.name}-{skill.name}")


def _with_id(skill: Skill) -> str:
    return f"{slug(skill.name, 50) or 'skill'}-{skill.id[-10:]}"
