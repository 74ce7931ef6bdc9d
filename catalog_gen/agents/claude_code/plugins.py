"""Says how Claude Code validates, installs and scans a plugin."""

import os
import posixpath
import re
from collections.abc import Mapping
from typing import Any

from catalog_gen.agents.commands import PluginAddress, as_scp
from catalog_gen.agents.plugin_parts import PATHS, Key, Layout, PartRules
from catalog_gen.agents.plugin_scan import (
    MarketplaceFile,
    PluginRules,
    PluginScan,
    inner_paths,
    manifest_fault,
    own_manifest,
    plugin_source,
    usual_folders,
)
from catalog_gen.agents.reserved_names import name_problem
from catalog_gen.agents.schemas import DESCRIPTIVE, OBJECT, OWNER, PATH, TEXT, WORD, Constraint, Schema, each, matching
from catalog_gen.git_urls import repository_name, web_url, with_git_suffix
from catalog_gen.model.files import Files
from catalog_gen.model.sources import Declaration, Marketplace
from catalog_gen.parse.manifests.components import Hook
from catalog_gen.parse.manifests.plugins import declaration, plugin_source_of
from catalog_gen.paths import inner_path

_OFFICIAL_ORIGIN = "https://github.com/anthropics/"
_COMPONENTS = {
    **dict.fromkeys(("commands", "hooks", "mcpServers"), each(PATH, inline=True)),
    "agents": each(matching("a path to a .md file that begins with `./`", r"\./.*\.md")),
    "skills": each(PATH),
    "dependencies": Constraint("a list of plugins", lambda value: isinstance(value, list)),
}
_SCHEMA = Schema(
    marketplace={"name": WORD, "owner": OWNER, "metadata": OBJECT, "version": TEXT},
    entry={"name": WORD, **DESCRIPTIVE, **_COMPONENTS},
    manifest={"name": WORD, "version": TEXT, **_COMPONENTS},
    bom=True,
)


def _scan(files: Files, folder: str, name: str, entry: Declaration | None, manifest: Declaration | None) -> PluginScan:
    """Claude Code scans the listed folders as well as skills/."""
    prefix = manifest.name if manifest and manifest.name else name
    if failure := _declaration_failure(prefix, entry, manifest):
        return failure

    def existing(declared: Declaration | None) -> tuple[str, ...]:
        paths = inner_paths(declared.skills if declared else ())
        return tuple(path for path in paths if files.is_folder(os.path.join(folder, path)))

    listed = existing(entry) + existing(manifest)
    if entry and entry.source and inner_path(entry.source) == "" and existing(entry):
        return PluginScan(prefix, listed)
    has_list = any(each and each.lists_skills for each in (entry, manifest))
    return PluginScan(prefix, (("skills",) if has_list else usual_folders(files, folder)) + listed)


def _declaration_failure(prefix: str, entry: Declaration | None, manifest: Declaration | None) -> PluginScan | None:
    if manifest and not manifest.name:
        return PluginScan(prefix, failure="its plugin.json is not valid JSON with a `name`", fix="Correct the file.")
    if manifest and entry and not entry.strict and entry.lists_components:
        failure = "its entry says `strict: false` and lists components, though the plugin has a plugin.json"
        return PluginScan(prefix, failure=failure, fix="Remove `strict: false`, or the plugin.json.")
    paths = (path for each in (entry, manifest) if each for path in each.skills)
    if any(path != "." and not path.startswith("./") for path in paths):
        return PluginScan(prefix, failure="a path under `skills` does not begin with `./`", fix="Put `./` before it.")
    return None


def _marketplace_failure(marketplace: Marketplace) -> PluginScan | None:
    # A copy with no remote, such as an unpacked archive, is judged by the owner that it declares.
    is_owned = marketplace.owner == "Anthropic" or marketplace.owner_email.endswith("@anthropic.com")
    is_official = marketplace.origin.lower().startswith(_OFFICIAL_ORIGIN) if marketplace.origin else is_owned
    problem = name_problem(marketplace.name, is_official)
    if not problem or marketplace.source.repository.kind == "home":
        return None
    failure = f"the marketplace's name, `{marketplace.name}`, {problem}"
    return PluginScan(marketplace.name, failure=failure, fix="Give the marketplace another `name`.")


def _install_failure(files: Files, folder: str, entry: Declaration, entry_json: Mapping[str, Any]) -> PluginScan | None:
    """If a plugin has no Claude Code manifest, Claude Code validates the one at its top, and then ignores it."""
    manifest = own_manifest(files, folder, (*RULES.manifests, ""))
    if not manifest or manifest.folder:
        return None
    fault = "the JSON is not valid" if manifest.broken else manifest_fault(files, RULES, folder, manifest)
    if not fault:
        return None
    file = posixpath.normpath(posixpath.join(entry.source, "plugin.json"))
    fix = f"Correct that in `{file}`, or add a `.claude-plugin/plugin.json` with a `name`, which is read instead."
    return PluginScan(entry.name, failure=f"in the plugin.json at its top, {fault}", fix=fix)


def marketplace_address(url: str) -> str:
    """Claude Code refuses `ssh://` and `git://`, and takes an HTTP URL without `.git` for a JSON file."""
    if web_url(url).startswith("https://github.com/"):
        return repository_name(url)
    url = as_scp(url)
    return with_git_suffix(url) if re.match(r"https?://|[\w.-]+@[^:/]+:", url) else ""


def settings_to_offer(address: PluginAddress) -> dict[str, object]:
    """Returns the .claude/settings.json that offers the plugin to whoever opens the repository."""
    source = {"source": "git", "url": with_git_suffix(as_scp(address.url)), "ref": address.ref}
    return {
        "extraKnownMarketplaces": {address.marketplace: {"source": source}},
        "enabledPlugins": {f"{address.plugin}@{address.marketplace}": True},
    }


def dependencies(files: Files, folder: str | None, entry: Declaration | None, marketplace: str) -> list[str]:
    """Returns the plugins that this one depends on, each as `name@marketplace`."""
    manifest = own_manifest(files, folder, RULES.manifests) if folder else None
    names = [name for each in (entry, manifest) if each for name in each.dependencies]
    return [name if "@" in name else f"{name}@{marketplace}" for name in names]


def _dependency_failure(
    files: Files, listing: MarketplaceFile, marketplace: Marketplace, name: str
) -> PluginScan | None:
    """Installing brings the dependencies that the marketplace lists. What other marketplaces hold is not known."""
    top = marketplace.source.repository.absolute(marketplace.path)
    waiting, seen = [name] if name in listing.entries else [], {name}
    while waiting:
        entry_json = listing.entries[waiting.pop()]
        origin = plugin_source_of(entry_json.get("source"))
        entry = declaration("", entry_json, (origin and origin.local) or "", listing.plugin_root)
        path = plugin_source(RULES, entry) if entry.source else None
        for key in dependencies(files, None if path is None else os.path.join(top, path), entry, marketplace.name):
            needed, _, where = key.partition("@")
            if where != marketplace.name or needed in seen:
                continue
            if needed not in listing.entries:
                who = "it" if entry.name == name else f"`{entry.name}`, which it needs,"
                failure = f"{who} depends on `{needed}`, which is not a plugin of the marketplace"
                fix = f"Remove `{needed}` from `dependencies`, which is for plugins only, or add that plugin."
                return PluginScan(name, failure=failure, fix=fix)
            seen.add(needed)
            waiting.append(needed)
    return None


def _runs_hook(hook: Hook) -> bool:
    is_its_own = hook.component.name[:1].isupper() and hook.key in ("command", "prompt", "url", "tool")
    return is_its_own and hook.is_grouped and hook.is_typed


def _replaceable(key: str, folder: str) -> tuple[tuple[Key | str, ...], ...]:
    """plugin.json's list replaces the folder, and an entry's adds to either."""
    return (Key(key), folder), (Key(key, of="entry"),)


_ENTRY_HOOKS = Key("hooks", ("object",), of="entry", overrides=True)
_LAYOUT: Layout = {
    "command": _replaceable("commands", "commands"),
    "agent": _replaceable("agents", "agents"),
    "hook": (("hooks/hooks.json",), (Key("hooks", (*PATHS, "object", "[object]")),), (_ENTRY_HOOKS,)),
    "mcp-server": ((".mcp.json",), (Key("mcpServers", of="either"),)),
    "lsp-server": ((".lsp.json",), (Key("lspServers", of="either"),)),
    "module": (("hooks/hooks.json",), (Key("hooks", PATHS),)),
    "monitor": ((Key("experimental/monitors", of="either"), Key("monitors", of="either"), "monitors/monitors.json"),),
    "status-line": (("settings.json", Key("settings", ("object",), of="either")),),
    "program": (("bin",),),
    "workflow": ((Key("workflows", of="either"), "workflows"),),
    "output-style": _replaceable("outputStyles", "output-styles"),
}
RULES = PluginRules(
    parts=PartRules(_LAYOUT, _runs_hook, without_manifest={**_LAYOUT, "hook": ((_ENTRY_HOOKS, "hooks/hooks.json"),)}),
    manifests=(".claude-plugin",),
    marketplaces=(".claude-plugin",),
    naming="folder",
    root_skill=True,
    commands_win=True,
    plugin_root="bare",
    schema=_SCHEMA,
    scan=_scan,
    install_failure=_install_failure,
    marketplace_failure=_marketplace_failure,
    dependency_failure=_dependency_failure,
)
