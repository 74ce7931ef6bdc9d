"""The commands that copy skills out of the exported branch, through git."""

import posixpath
import shlex
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from catalog_gen.agents.commands import is_argument
from catalog_gen.agents.installer import add_command, by_clone, by_folder, by_search
from catalog_gen.analyse.export_plan import plugin_folder, skill_folders
from catalog_gen.analyse.installer import installer_refusal
from catalog_gen.model.export import LOOKUP
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Collection, Routed
from catalog_gen.model.sources import Plugin
from catalog_gen.paths import join


@dataclass(frozen=True)
class ExportCopies:
    """Makes the commands that copy skills from the export.

    Each is empty where the export does not have the skill, or the installer would refuse it.
    """

    snapshot: Routed

    @cached_property
    def _folders(self) -> dict[str, str]:
        """Maps a skill's id to its folder on the branch. Collections come last, since their members change more."""
        export = self.snapshot.export
        folders: dict[str, str] = {}
        for plugin in sorted(export.plugins if export and export.url else (), key=lambda p: p.kind == "collection"):
            for id, folder in skill_folders(self.snapshot, plugin).items():
                folders.setdefault(id, join(plugin_folder(plugin.name), folder).rstrip("/"))
        return folders

    @cached_property
    def _namesakes(self) -> Counter[str]:
        return Counter([LOOKUP, *(skill.name.lower() for skill in self.snapshot.each(self._folders))])

    def takes(self, skill: Skill) -> bool:
        if skill.id not in self._folders or skill.id in self.snapshot.withheld:
            return False
        refusal = installer_refusal(skill, self.snapshot.bundles[skill.id])
        return not refusal or refusal.site_only

    def of_skill(self, skill: Skill) -> str:
        if not self.takes(skill):
            return ""
        return self._command(self._folders[skill.id], [skill], skill.name if is_argument(skill.name) else "*")

    def of_collection(self, collection: Collection) -> str:
        """Returns the command for a collection that the export has."""
        skills = list(filter(self.takes, self.snapshot.each(collection.skills)))
        return self._command(plugin_folder(collection.name), skills, "*") if skills else ""

    def of_plugin(self, plugin: Plugin, name: str) -> str:
        """Returns the command for a plugin that the export has by that name."""
        skills = list(filter(self.takes, self.snapshot.each(self.snapshot.members[plugin.id])))
        if not skills:
            return ""
        folder = plugin_folder(name)
        if all(posixpath.dirname(self._folders[skill.id]) == f"{folder}/skills" for skill in skills):
            return self._command(folder, skills, "*")
        # The installer has to search for these, and may find examples too.
        names = [skill.name for skill in skills]
        return self._command(folder, skills, *(names if all(map(is_argument, names)) else ["*"]), "--full-depth")

    def _command(self, folder: str, skills: list[Skill], *choice: str) -> str:
        export = self.snapshot.export
        assert export
        if address := by_folder(export.url, export.branch, folder):
            return add_command(address, "--skill", *choice)
        # A search of the whole branch takes the first skill of each name, wherever that is.
        names = [skill.name for skill in skills]
        deepest = max((self._folders[skill.id] for skill in skills), key=lambda each: each.count("/"))
        found = by_search(export.url, export.branch, deepest, is_hidden=True)
        if found and all(is_argument(name) and self._namesakes[name.lower()] == 1 for name in names):
            return add_command(found[0], "--skill", *names, *found[1:])
        return f"{by_clone(export.url, export.branch, folder)} --skill {shlex.join(choice)}"
