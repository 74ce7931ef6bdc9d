"""A catalogued plugin's manifests, as they must be in the export."""

from collections.abc import Mapping
from typing import Any

from catalog_gen.agents.plugin_scan import with_entrys_skills
from catalog_gen.agents.schemas import DESCRIPTIVE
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
    """Each manifest by its path, and the components that stay in the marketplace's entry."""
    found = {}
    for path in (join(folder, "plugin.json") for folder in (*MANIFEST_FOLDERS, "")):
        if path in files:
            try:
                found[path] = parse_manifest(files[path].data).data
            except ManifestError:
                found[path] = {}
    if "name" not in found.get("plugin.json", {}):  # It is some other program's.
        found.pop("plugin.json", None)
    # Where there is no plugin.json, the entry is the manifest.
    kept = {key: entry[key] for key in _COMPONENTS if key in entry and MANIFEST in found}
    described = {key: value for key, value in entry.items() if key not in kept and key != "skills"}
    listed = {key: data[key] for data in found.values() for key in ("skills",) if key in data}
    found[MANIFEST] = described | found.get(MANIFEST, listed)
    for path, data in found.items():
        data = {key: value for key, value in data.items() if _is_kept(key, value)}
        if skills := _skills(data, entry, files):
            data["skills"] = skills
        if "dependencies" in data:
            data["dependencies"] = dependencies
        found[path] = {"name": "", "description": plugin.description} | data | {"name": plugin.name}
    return found, kept


def _is_kept(key: str, value: object) -> bool:
    return key not in _DROPPED and (key not in DESCRIPTIVE or bool(DESCRIPTIVE[key].holds(value)))


def _skills(manifest: Json, entry: Json, files: Mapping[str, BundledFile]) -> list[str]:
    own, of_entry = (list(map(text_of, list_of(said.get("skills")))) for said in (manifest, entry))
    return with_entrys_skills(own, of_entry, any(path.startswith("skills/") for path in files))
