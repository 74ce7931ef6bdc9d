"""A catalogued plugin's manifests, as they must be in the export."""

from collections.abc import Mapping
from typing import Any

from catalog_gen.agents.plugin_scan import dotted, name_if_standard, with_entrys_skills
from catalog_gen.agents.schemas import DESCRIPTIVE, STANDARD
from catalog_gen.model.export import ExportedPlugin
from catalog_gen.model.skills import BundledFile
from catalog_gen.parse.manifests.plugins import MANIFEST_FOLDERS
from catalog_gen.parse.manifests.read import ManifestError, list_of, parse_manifest, text_of
from catalog_gen.paths import join

MANIFEST = ".claude-plugin/plugin.json"
_COMPONENTS = ("commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles")
# Without a `version`, agents take each commit for a new one. With one, they would ignore edits until it changed.
_DROPPED = ("version", "strict", "category", "tags", "policy", "relevance")

Json = dict[str, Any]


def manifests_of(
    plugin: ExportedPlugin, files: Mapping[str, BundledFile], entry: Json, dependencies: list[str]
) -> tuple[dict[str, Json], Json]:
    """Returns each manifest by its path, and the components that stay in the marketplace's entry."""
    found = _read_manifests(files)
    # Where there is no plugin.json, the entry is the manifest.
    kept = {key: entry[key] for key in _COMPONENTS if key in entry and MANIFEST in found}
    described = {key: value for key, value in entry.items() if key not in kept and key != "skills"}
    # The standard's manifest cannot list skills.
    listing = {path: data for path, data in found.items() if path != "plugin.json" or not name_if_standard(data)}
    lists = [dotted(_listed(data)) for data in listing.values() if "skills" in data]
    listed = {"skills": list(lists[-1])} if lists else {}
    found[MANIFEST] = described | found.get(MANIFEST, listed)
    for path, data in found.items():
        can_list_skills = path in (*listing, MANIFEST)
        data = _valid_fields(data, is_standard=not can_list_skills)
        if can_list_skills and (skills := _skills(data, entry, files)):
            data["skills"] = skills
        if "dependencies" in data:
            data["dependencies"] = dependencies
        found[path] = {"name": "", "description": plugin.description} | data | {"name": plugin.name}
    return found, kept


def _read_manifests(files: Mapping[str, BundledFile]) -> dict[str, Json]:
    found = {}
    for path in (join(folder, "plugin.json") for folder in (*MANIFEST_FOLDERS, "")):
        if path in files:
            try:
                found[path] = parse_manifest(files[path].data).data
            except ManifestError:
                found[path] = {}
    if "name" not in found.get("plugin.json", {}):  # It is some other program's.
        found.pop("plugin.json", None)
    return found


def _valid_fields(manifest: Json, is_standard: bool) -> Json:
    kept = {key: value for key, value in manifest.items() if key not in _DROPPED}
    for schema in (DESCRIPTIVE, STANDARD) if is_standard else (DESCRIPTIVE,):
        kept = {key: value for key, value in kept.items() if key not in schema or schema[key].accepts(value)}
    return kept


def _skills(manifest: Json, entry: Json, files: Mapping[str, BundledFile]) -> list[str]:
    return with_entrys_skills(_listed(manifest), _listed(entry), any(path.startswith("skills/") for path in files))


def _listed(manifest: Json) -> list[str]:
    return list(map(text_of, list_of(manifest.get("skills"))))
