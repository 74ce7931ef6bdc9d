"""Which folders of a plugin an agent scans, and what it calls the plugin."""

import os
import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from msgspec import structs

from catalog_gen import limits
from catalog_gen.agents.plugin_parts import PartRules
from catalog_gen.agents.schemas import STANDARD, Schema, marketplace_fault, unmet
from catalog_gen.model.files import Files
from catalog_gen.model.sources import Declaration, Marketplace
from catalog_gen.parse.manifests.plugins import declaration
from catalog_gen.parse.manifests.read import Manifest, ManifestError, list_of, mapping_of, parse_manifest, text_of
from catalog_gen.paths import inner_path

STANDARD_HOST = "agent-plugins.org"


@dataclass(frozen=True)
class PluginScan:
    prefix: str
    folders: tuple[str, ...] = ()  # They are relative to the plugin.
    shallow: bool = False  # Only the children of each folder are scanned.
    failure: str = ""
    fix: str = ""
    entry: Declaration | None = None  # The marketplace entry that the scan used.


@dataclass(frozen=True)
class PluginRules:
    manifests: tuple[str, ...]  # The folders that may hold plugin.json. The first one found is used.
    marketplaces: tuple[str, ...] = ()
    # `folder` gives plugin:folder, and `name` gives plugin:name. `bare` gives no prefix, unless two plugins clash.
    naming: Literal["folder", "name", "bare"] = "bare"
    root_skill: bool = False  # The agent loads a SKILL.md at the top of a plugin that has no skills/.
    commands_win: bool = False
    plugin_root: Literal["bare", "all", "none"] = "all"  # Which sources `pluginRoot` is put before.
    schema: Schema = field(default_factory=Schema)
    parts: PartRules | None = None  # What the agent loads besides skills.
    keeps_links: bool = True  # Symbolic links survive installing.
    # It takes the plugin's folder, name, marketplace entry and plugin.json. By default, the agent scans skills/.
    scan: Callable[[Files, str, str, Declaration | None, Declaration | None], PluginScan] | None = None
    # It says why the agent will not install a plugin, given the folder, the entry, and the entry's JSON.
    install_failure: Callable[[Files, str, Declaration, Mapping[str, Any]], PluginScan | None] | None = None
    # It says why the agent will not add one.
    marketplace_failure: Callable[[Marketplace], PluginScan | None] | None = None
    # It says why an installed plugin would not load, given the marketplace's file and the entry's name.
    dependency_failure: Callable[[Files, "MarketplaceFile", Marketplace, str], PluginScan | None] | None = None


def plugin_source(rules: PluginRules, entry: Declaration) -> str | None:
    """Returns a local plugin's folder in its marketplace, or None if the agent refuses the way it is written."""
    is_dotted = entry.source == "." or entry.source.startswith("./")
    if rules.plugin_root == "all" or (
        rules.plugin_root == "bare" and "/" not in entry.source and not is_dotted and entry.plugin_root
    ):
        return inner_path(posixpath.join(entry.plugin_root, entry.source))
    return inner_path(entry.source) if is_dotted else None


def own_manifest(files: Files, folder: str, subfolders: tuple[str, ...]) -> Declaration | None:
    """Returns the first plugin.json found."""
    for subfolder in subfolders:
        try:
            manifest = parse_manifest(
                files.read_found(os.path.join(folder, subfolder, "plugin.json"), limits.MANIFEST_BYTES)
            )
        except OSError:
            continue
        except ManifestError:
            return Declaration(subfolder, "", broken=True)
        return Declaration(subfolder, "", broken=True) if manifest.is_loose else declaration(subfolder, manifest.data)
    return None


def manifest_fault(files: Files, rules: PluginRules, folder: str, manifest: Declaration) -> str:
    return unmet(rules.schema.manifest, _read(files, os.path.join(folder, manifest.folder, "plugin.json")).data)


def _standard_fault(files: Files, rules: PluginRules, folder: str, is_exported: bool) -> str:
    """The export corrects or drops every faulty field but `$schema`."""
    versions = rules.schema.standard_versions
    data = _read(files, os.path.join(folder, "plugin.json")).data if versions else {}
    schema = text_of(data.get("$schema"))
    if STANDARD_HOST not in schema:
        return ""
    if schema not in (f"https://{STANDARD_HOST}/schemas/{version}/plugin.schema.json" for version in versions):
        return f"`$schema` is not that of Agent Plugins {' or '.join(versions)}"
    return "" if is_exported else unmet(STANDARD, data)


def scan_plugin(
    files: Files,
    rules: PluginRules,
    folder: str,
    name: str,
    entry: Declaration | None,
    written: Declaration | None = None,
) -> PluginScan:
    """Scans a plugin as an agent would. For the export, `written` replaces its plugin.json's name and skills."""
    if fault := _standard_fault(files, rules, folder, is_exported=bool(written)):
        return PluginScan(name, failure=f"in the plugin.json at its top, {fault}", fix="Correct that field.")
    manifest = own_manifest(files, folder, rules.manifests)
    if manifest and not manifest.broken and (fault := manifest_fault(files, rules, folder, manifest)):
        return PluginScan(manifest.name or name, failure=f"in its plugin.json, {fault}", fix="Correct that field.")
    scan = rules.scan(files, folder, name, entry, written or manifest) if rules.scan else PluginScan(name, ("skills",))
    return replace(scan, entry=entry)


def with_entrys_skills(own: Sequence[str], of_entry: Sequence[str], has_usual_folder: bool) -> list[str]:
    """Adds the entry's `skills` to the manifest's, as Codex and Copilot read only that. It is empty if none is new."""
    listed = inner_paths(own) or (["skills"] if has_usual_folder else [])
    added = [path for path in inner_paths(of_entry) if path not in listed and posixpath.dirname(path) not in listed]
    return [f"./{path}" for path in listed + added] if added else []


def inner_paths(typed: Iterable[str]) -> list[str]:
    """Normalises the paths of a `skills` list, and drops those that leave the plugin."""
    return [path for path in map(inner_path, typed) if path is not None]


def dotted(typed: Iterable[str]) -> tuple[str, ...]:
    """Puts `./` before each path. Only Copilot accepts a path without it."""
    return tuple(f"./{path}" for path in inner_paths(typed))


def list_to_extend(files: Files, rules: PluginRules, folder: str, scan: PluginScan, inner: str) -> Declaration | None:
    """Returns the plugin.json or entry whose `skills` list would make the agent scan `inner`, if it named it."""
    entry, manifest = scan.entry, own_manifest(files, folder, rules.manifests)
    for declared in (manifest, entry):
        if rules.scan and declared and declared.lists_skills:
            longer = structs.replace(declared, skills=(*declared.skills, f"./{inner}"))
            tried = (longer, manifest) if declared is entry else (entry, longer)
            if inner in rules.scan(files, folder, scan.prefix, *tried).folders:
                return declared
    return None


def _read(files: Files, path: str) -> Manifest:
    try:
        return parse_manifest(files.read_found(path, limits.MANIFEST_BYTES))
    except (OSError, ManifestError):
        return Manifest({}, "")


def usual_folders(files: Files, folder: str) -> tuple[str, ...]:
    """Returns skills/, or the plugin's top if that has a SKILL.md and no skills/."""
    alone = not files.is_folder(os.path.join(folder, "skills"))
    return ("",) if alone and files.exists(os.path.join(folder, "SKILL.md")) else ("skills",)


def standard_name(files: Files, folder: str) -> str:
    """Returns the name in a plugin.json of the Agent Plugins standard, which lies at the plugin's top."""
    return name_if_standard(_read(files, os.path.join(folder, "plugin.json")).data)


def name_if_standard(data: Mapping[str, Any]) -> str:
    return text_of(data.get("name")) if STANDARD_HOST in text_of(data.get("$schema")) else ""


@dataclass(frozen=True)
class MarketplaceFile:
    """One marketplace.json, as one agent reads it."""

    rules: PluginRules
    fault: str = ""
    entries: dict[str, dict[str, Any]] = field(default_factory=dict)
    plugin_root: str = ""

    @classmethod
    def read(cls, files: Files, rules: PluginRules, path: str) -> "MarketplaceFile":
        manifest = _read(files, path)
        listed = map(mapping_of, reversed(list_of(manifest.data.get("plugins"))))
        fault = marketplace_fault(rules.schema, manifest) if manifest.text else ""
        root = text_of(mapping_of(manifest.data.get("metadata")).get("pluginRoot"))
        return cls(rules, fault, {text_of(entry.get("name")): entry for entry in listed}, root)

    def refusal(self, name: str) -> str:
        fault = unmet(self.rules.schema.entry, self.entries[name]) if name in self.entries else ""
        return self.fault or (fault and f"in its marketplace entry, {fault}")


def install_failure(
    files: Files,
    listing: MarketplaceFile,
    marketplace: Marketplace,
    folder: str,
    entry: Declaration,
    found_at: str | None,
) -> PluginScan | None:
    """Says why an agent could not install the plugin of this entry, if so. `found_at` is its true folder."""
    rules = listing.rules
    if rules.marketplace_failure and (failure := rules.marketplace_failure(marketplace)):
        return failure
    if refusal := listing.refusal(entry.name):
        return PluginScan(entry.name, failure=refusal, fix="Correct marketplace.json.")
    if entry.source and found_at is not None and plugin_source(rules, entry) != found_at:
        fix = f'Write its `source` as "./{found_at}", with no `pluginRoot`.'
        return PluginScan(entry.name, failure="it does not find the plugin by the `source` in its entry", fix=fix)
    if rules.dependency_failure and (failure := rules.dependency_failure(files, listing, marketplace, entry.name)):
        return failure
    entry_json = listing.entries.get(entry.name, {})
    return rules.install_failure(files, folder, entry, entry_json) if rules.install_failure else None
