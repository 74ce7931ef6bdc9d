"""The files of the exported marketplace."""

import hashlib
import os
import posixpath
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from jinja2 import Template

from catalog_gen.analyse.export_plan import can_stand_alone, plugin_folder, skill_folders, why_not_alone
from catalog_gen.analyse.lost_names import PICKED
from catalog_gen.analyse.plugin_files import borrowed_folders, files_above
from catalog_gen.model import rules
from catalog_gen.model.export import LOOKUP, Export, ExportedFiles, ExportedPlugin
from catalog_gen.model.findings import Finding
from catalog_gen.model.remedies import Remedy
from catalog_gen.model.settings import ExportSettings
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, BundledFile, Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.model.sources import Plugin, Source
from catalog_gen.model.urls import SITE_MARKER
from catalog_gen.parse.frontmatter.deprecate import with_deprecation
from catalog_gen.parse.manifests.plugins import MANIFEST_FOLDERS
from catalog_gen.paths import below, folder_for, join, not_portable
from catalog_gen.render.environment import TEMPLATES
from catalog_gen.render.export_manifests import MANIFEST, Json, manifests_of
from catalog_gen.render.formats import to_json
from catalog_gen.sources.export import ExportReader
from catalog_gen.text import printable, series, slug, stable_id

_Files = dict[str, bytes | BundledFile]
_LOOKUP_DESCRIPTION = "Lets an agent look a task up in this catalog, and propose what to install."
_RETIRED = "Retired. It holds nothing any longer, and can be uninstalled."


@dataclass
class Exporter:
    snapshot: Related
    export: Export
    reader: ExportReader
    site_url: str
    is_rehearsal: bool = False  # A rehearsal gives only digests, so git is not asked and nothing is checked.
    findings: list[Finding] = field(default_factory=list)
    shipped: list[ExportedPlugin] = field(default_factory=list)

    def files(self) -> ExportedFiles:
        # Git must not convert line ends on the way to a user.
        files: _Files = {SITE_MARKER: b"", ".gitattributes": b"* -text\n"}
        entries = []
        for name, description, own, entry in self._plugins():
            folder = plugin_folder(name)
            files.update({f"{folder}/{p}": f for p, f in own.items() if posixpath.basename(p) != ".gitattributes"})
            entries.append({"name": name, "source": f"./{folder}", "description": description, **entry})
        about = {"description": "Every plugin, collection and library of a skill catalog."}
        marketplace = {"name": self.export.name, "owner": {"name": self.export.name}, "metadata": about}
        return files | {".claude-plugin/marketplace.json": _json(marketplace | {"plugins": entries})}

    def digests(self) -> dict[str, dict[str, str]]:
        """Returns the digests of the exported files, by a plugin's name and then by a file's path."""
        return {name: {path: _digest(file) for path, file in own.items()} for name, _, own, _ in self._plugins()}

    def _plugins(self) -> Iterator[tuple[str, str, _Files, Json]]:
        """Yields each plugin's name, description and files, and the rest of its marketplace entry."""
        settings = self.snapshot.settings.export or ExportSettings()
        for plugin in self.export.plugins:
            own, entry = self._whole(plugin) if plugin.kind == "plugin" else (self._assembled(plugin), {})
            if own:
                self.shipped.append(plugin)
                yield plugin.name, plugin.description, own, entry
        name = stable_id(LOOKUP) if LOOKUP in self.snapshot.collections else LOOKUP
        if not settings.only and name not in settings.retired:
            yield name, _LOOKUP_DESCRIPTION, self._lookup(name), {}
        # Codex and Copilot keep the skills of a plugin that is deleted, but update to one that is empty.
        for name in sorted(set(settings.retired)):
            yield name, _RETIRED, {MANIFEST: _json({"name": name, "description": _RETIRED})}, {}

    def _whole(self, exported: ExportedPlugin) -> tuple[_Files, Json]:
        plugin = self.snapshot.plugins[exported.subject]
        bundle, entry, top = self.reader.plugin(plugin), self.reader.entry(plugin), self.reader.folder(plugin)
        self.findings += bundle.findings
        if reason := self.reader.refusal(plugin):
            self._report(plugin, f"Plugin `{plugin.name}` is not exported: {reason}.", "Take that out of the plugin.")
            return {}, {}
        read = {file.path: file for file in bundle.files}
        if problem := _portability(read):
            self.findings.append(rules.EXPORT_NOT_PORTABLE.at(*plugin.declared_at[:2], problem))
        manifests, entry = manifests_of(exported, read, entry, self._dependencies(plugin))
        files: _Files = {**read, **{path: _json(data) for path, data in manifests.items()}}
        for skill in self.snapshot.each(exported.skills):
            folders = (below(place.folder, plugin.path or "") for place in skill.locations)
            folder = next((folder for folder in folders if folder is not None), "")
            self._check(skill, folder, exported, files)
        for skill in self.snapshot.each(exported.skills):
            paths = (below(place.path, plugin.path or "") for place in skill.locations)
            self._deprecate(skill, [path for path in paths if path and path in read], files)
        parts = {top} if plugin.path else {os.path.join(top, path.partition("/")[0]) for path in read} or {top}
        credits = self._credits([(plugin.source, top)], [(plugin.source, part) for part in parts], plugin.version)
        return credits | files, entry

    def _dependencies(self, plugin: Plugin) -> list[str]:
        """Returns a plugin's dependencies by their names in the export, which has one version of each."""
        names = []
        for needed in dict.fromkeys(n for each in (*plugin.entries, *plugin.manifests) for n in each.dependencies):
            name, _, where = needed.partition("@")
            for exported in self.export.plugins:
                other = self.snapshot.plugins[exported.subject] if exported.kind == "plugin" else None
                if other and other.entry_name == name:
                    market = other.marketplace
                    if (market and market.name == where) if where else market == plugin.marketplace:
                        names.append(exported.name)
                        break
            else:
                names.append(needed)
                message = f"Plugin `{plugin.name}` depends on `{needed}`, which is not in the export."
                self._report(plugin, message, Remedy("Add that plugin to the catalog's sources.", "settings"))
        return names

    def _assembled(self, exported: ExportedPlugin) -> _Files:
        """Returns the files of a plugin that is assembled from single skills."""
        files: _Files = {}
        placed: dict[str, Skill] = {}
        folders = skill_folders(self.snapshot, exported)
        for skill in self.snapshot.each(exported.skills):
            bundle = self.snapshot.bundles[skill.id]
            self.findings += bundle.findings
            if not can_stand_alone(self.snapshot, skill):
                message = f"It is left out of `{exported.name}`: {why_not_alone(self.snapshot, skill)}."
                self.findings.append(rules.EXPORT_INCOMPLETE.on(skill, message, remedy="Fix that, or leave it out."))
                continue
            name = posixpath.basename(folders[skill.id])
            if name != folder_for(slug(skill.name) or skill.id):
                message = f"Its folder in `{exported.name}` is `{name}`, since another skill has `{slug(skill.name)}`."
                self.findings.append(rules.EXPORT_RENAMED.on(skill, message))
            placed[f"skills/{name}"] = skill
            files[f"skills/{name}/{SKILL_FILE}"] = skill.document.data
            # A manifest above a skill would give it another plugin's name in Codex.
            files |= {f"skills/{name}/{f.path}": f for f in bundle.files if f.folder not in MANIFEST_FOLDERS}
            if problem := _portability([SKILL_FILE, *(file.path for file in bundle.files)]):
                self.findings.append(rules.EXPORT_NOT_PORTABLE.on(skill, problem))
            if inner := [f"`{file.folder}`" for file in bundle.files if file.name == SKILL_FILE]:
                message = f"Codex also loads the skills inside it from `{exported.name}`: {series(inner)}."
                remedy = "Move them out of its folder. If it uses them, rename each SKILL.md and its links instead."
                self.findings.append(rules.EXPORT_INCOMPLETE.on(skill, message, remedy=remedy))
        if not placed:
            return {}
        group = exported.subject if exported.kind == "collection" else PICKED
        for folder, skill in placed.items():
            borrowed = self._borrow(skill, files)
            if self._check(skill, folder, exported, files) and borrowed:
                message = (
                    f"`{exported.name}` has copies of {series(f'`{path}`' for path in borrowed)} for it, "
                    "but not its plugin's hooks, servers or other files, which those may need."
                )
                self.findings.append(rules.EXPORT_INCOMPLETE.on(skill, message))
            if lost := self.snapshot.lost_names.get(skill.id, {}).get(group):
                message = f"It names {series(lost)}, which `{exported.name}` does not have."
                remedy = "Ship its whole plugin, or change what it names."
                self.findings.append(rules.EXPORT_INCOMPLETE.on(skill, message, remedy=remedy))
            self._deprecate(skill, [f"{folder}/{SKILL_FILE}"], files)
        places = [(skill.source, skill.real_folder) for skill in placed.values()]
        manifest = {"name": exported.name, "description": exported.description}
        return self._credits(places, places) | files | {MANIFEST: _json(manifest)}

    def _deprecate(self, skill: Skill, paths: Iterable[str], files: _Files) -> None:
        """Writes the deprecation into the exported copy, since its users never see the catalog's settings."""
        if not skill.facts.is_deprecated_by_annotation or skill.location.file_name in CAPABILITY_FILES:
            return
        advice = skill.facts.deprecated
        if replacement := self.snapshot.skills.get(skill.facts.replacement):
            if plugin := next((each for each in self.export.plugins if replacement.id in each.skills), None):
                advice += f" It is in the plugin {plugin.name}@{self.export.name}."
            else:
                message = f"Its replacement, `{replacement.qualified_name}`, is not in the export."
                step = Remedy("Add that to a collection.", "settings")
                self.findings.append(rules.EXPORT_INCOMPLETE.on(skill, message, remedy=step))
        files.update(dict.fromkeys(paths, with_deprecation(skill, advice)))

    def _borrow(self, skill: Skill, files: _Files) -> list[str]:
        """Adds the files of its plugin that it names, with their neighbours, unless an agent would load them."""
        borrowed = []
        for path in self.snapshot.plugin_files[skill.id]:
            assert skill.plugin
            theirs = self.reader.plugin(skill.plugin).files
            folders = borrowed_folders([path], skill.plugin, self.reader.disk)
            wanted = {file.path: file for folder in folders for file in theirs if below(file.path, folder) is not None}
            if wanted and not any(_is_taken(files, file) for file in wanted.values()):
                files.update(wanted)
                borrowed.append(path)
        return borrowed

    def _check(self, skill: Skill, folder: str, exported: ExportedPlugin, files: _Files) -> bool:
        """Reports the files outside its folder that a skill names and will not find. Returns true if there are none."""
        if self.is_rehearsal:
            return True
        missing = []
        for path in self.snapshot.plugin_files[skill.id]:
            assert skill.plugin
            is_there = self.reader.disk.exists(os.path.join(self.reader.folder(skill.plugin), path))
            if not is_there:
                continue  # It is an example, or is made later: the original lacks it too.
            needed = [file for file in self.reader.plugin(skill.plugin).files if below(file.path, path) is not None]
            if not needed or any(file.path not in files or _is_taken(files, file) for file in needed):
                missing.append(path)
        for path in files_above(skill, self.snapshot.bundles[skill.id], self.reader.disk):
            is_reported = any(path.endswith(f"/{other}") for other in missing)
            if not is_reported and posixpath.normpath(join(folder, path)) not in files:
                missing.append(path)
        if missing:
            message = f"In `{exported.name}` it lacks {series(f'`{path}`' for path in missing)}, which it uses."
            self.findings.append(rules.EXPORT_INCOMPLETE.on(skill, message))
        return not missing

    def _credits(
        self, folders: Iterable[tuple[Source, str]], parts: Iterable[tuple[Source, str]], version: str = ""
    ) -> _Files:
        files: _Files = {}
        if self.is_rehearsal:
            return files
        for source, folder in folders:
            repository = stable_id(source.repository.name, source.repository.key)
            files |= {
                f"licenses/{repository}/{path}": data for path, data in self.reader.licences_above(source, folder)
            }
        provenance = {"origins": self.reader.origins(parts), **({"version": version} if version else {})}
        return files | {"PROVENANCE.json": _json(provenance)}

    def _lookup(self, name: str) -> _Files:
        plugins = defaultdict(list)
        for plugin in sorted(self.shipped, key=lambda plugin: plugin.kind == "collection"):
            for skill in self.snapshot.each(plugin.skills):
                if plugin.kind == "plugin" or can_stand_alone(self.snapshot, skill):
                    plugins[skill].append(plugin.name)
        listed = [
            {"name": skill.qualified_name, "id": skill.id, "description": skill.facts.description, "plugins": names}
            | ({"deprecated": skill.facts.deprecated} if skill.facts.deprecated else {})
            | ({"replacement": skill.facts.replacement} if skill.facts.replacement else {})
            for skill, names in plugins.items()
        ]
        url = self.site_url
        template = Template(
            (TEMPLATES / "export/lookup.md.jinja").read_text("utf-8"), trim_blocks=True, keep_trailing_newline=True
        )
        text = template.render(name=LOOKUP, marketplace=self.export.name, site_url=url, argument=shlex.quote(url))
        return {
            MANIFEST: _json({"name": name, "description": _LOOKUP_DESCRIPTION}),
            f"skills/{LOOKUP}/{SKILL_FILE}": text.encode(),
            f"skills/{LOOKUP}/skills.json": _json(listed),
        }

    def _report(self, plugin: Plugin, message: str, remedy: str | Remedy) -> None:
        self.findings.append(rules.EXPORT_INCOMPLETE.at(*plugin.declared_at[:2], message, remedy=remedy))


def _json(value: object) -> bytes:
    return to_json(value).encode()


def _digest(file: bytes | BundledFile) -> str:
    return hashlib.sha256(file).hexdigest() if isinstance(file, bytes) else file.digest


def _portability(paths: Collection[str]) -> str:
    found = [f"`{printable(path)}`" for path in not_portable(paths)]
    return f"Not every system can check out {series(found)}." if found else ""


def _is_taken(files: _Files, file: BundledFile) -> bool:
    """Whether the file's path has other content, or a file or folder is in its way."""
    if (there := files.get(file.path)) is not None:
        return there.digest != file.digest if isinstance(there, BundledFile) else there != file.data
    return any(below(path, file.path) or below(file.path, path) for path in files)
