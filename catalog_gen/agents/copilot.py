"""GitHub Copilot CLI."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from catalog_gen.agents.commands import PluginCommands
from catalog_gen.agents.dialects import Dialect, Fields, parse_strictly
from catalog_gen.agents.plugin_parts import PATHS, Key, PartRules
from catalog_gen.agents.plugin_scan import PluginRules, PluginScan, inner_paths, standard_name, usual_folders
from catalog_gen.agents.profile import ANY_DEPTH, NOT_TEXT, Profile
from catalog_gen.agents.roots import in_home, in_project
from catalog_gen.agents.schemas import DESCRIPTIVE, EMAIL, OBJECT, OWNER, SOURCE, URL, Schema, each, matching
from catalog_gen.agents.state import (
    AgentState,
    SettingsFiles,
    Switch,
    local_marketplace,
    make_install,
    marketplace_entry,
)
from catalog_gen.agents.telemetry import UseEvent
from catalog_gen.model.files import Files
from catalog_gen.model.sources import Declaration, Install
from catalog_gen.parse.manifests.components import Hook
from catalog_gen.parse.manifests.read import list_of, mapping_of, text_of

_ID = "copilot"
_SETTINGS = SettingsFiles(
    ".copilot/settings.json",
    (
        ".claude/settings.json",
        ".claude/settings.local.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ),
)
_MANIFESTS = (".plugin", "", ".github/plugin", ".claude-plugin")
_EVENTS = re.findall(
    r"\S+",
    """agentStop errorOccurred notification permissionRequest postToolUse postToolUseFailure preCompact preToolUse
    sessionEnd sessionStart subagentStart subagentStop userPromptSubmitted userPromptTransformed preMcpToolCall
    ErrorOccurred Notification PermissionRequest PostToolUse PostToolUseFailure PreCompact PreToolUse SessionEnd
    SessionStart Stop SubagentStart SubagentStop UserPromptSubmit""",
)
_OWN_FOLDER = "com.github.copilot"  # Copilot reads this folder in a plugin of the Agent Plugins standard.
_KEBAB = matching("a name of letters, digits, dots and hyphens", r"[A-Za-z0-9.-]+", required=True)
_SCHEMA = Schema(
    standard_versions=("1.0.0", "1.1.0"),
    marketplace={"name": _KEBAB, "owner": OWNER, "owner.email": EMAIL, "metadata": OBJECT},
    every_entry={
        "name": _KEBAB,
        "source": SOURCE,
        **DESCRIPTIVE,
        "author.email": EMAIL,
        "author.url": URL,
        "repository": URL,
        "skills": each(matching("a path", ".*")),
    },
)


def _parse(header: str, text: str) -> Fields:
    return parse_strictly(header)


def _scan(files: Files, folder: str, name: str, entry: Declaration | None, manifest: Declaration | None) -> PluginScan:
    if standard_name(files, folder):
        return PluginScan(name, ("skills",))
    if manifest and manifest.lists_skills and manifest.name:
        return PluginScan(name, tuple(inner_paths(manifest.skills)))
    return PluginScan(name, usual_folders(files, folder))


def _installs(state: AgentState, project: str | None) -> Iterator[Install]:
    enabled = state.merged(_SETTINGS, project, "enabledPlugins")
    has_switches = any("enabledPlugins" in layer for layer in state.layers(_SETTINGS, project))
    known = state.merged(_SETTINGS, project, "extraKnownMarketplaces")
    for record in map(mapping_of, list_of(state.read(state.home, ".copilot/config.json").get("installedPlugins"))):
        name, marketplace = text_of(record.get("name")), text_of(record.get("marketplace"))
        key = f"{name}@{marketplace}"
        if not local_marketplace(known.get(marketplace), project):
            usual = os.path.join(state.home or "", ".copilot", "installed-plugins", marketplace, name)
            on = enabled.get(key) if marketplace and has_switches else record.get("enabled")
            yield make_install(state, _ID, key, text_of(record.get("cache_path")) or usual, on is True)
    for key, on in enabled.items():
        plugin, _, marketplace = key.partition("@")
        folder = local_marketplace(known.get(marketplace), project)
        if folder and (listed := marketplace_entry(state, _PLUGINS, folder, plugin)) and listed[1]:
            yield make_install(state, _ID, key, listed[1], on is True)


def _switch(state: AgentState, project: str | None, names: Sequence[str], real_file: str) -> Switch | None:
    def listed(layer: Mapping[str, object]) -> list[str]:
        return [name for name in names if name in list_of(layer.get("disabledSkills"))]

    files = state.files_where(_SETTINGS, project, lambda layer: bool(listed(layer)))
    spelled = dict.fromkeys(f"`{name}`" for layer in state.layers(_SETTINGS, project) for name in listed(layer))
    return Switch(f"Remove {' and '.join(spelled)} from `disabledSkills`", files) if files else None


def _runs_hook(hook: Hook) -> bool:
    event = hook.component.name
    if hook.key == "prompt":
        return event in ("sessionStart", "SessionStart") and hook.component.type == "prompt"
    keys = ("bash" if "bash" in hook.keys else "command", "powershell", "exec", "url")
    return event in _EVENTS and hook.key in keys


_SERVERS = Key("mcpServers", ("path", "object"), of="manifests")
_LANGUAGE_SERVERS = Key("lspServers", ("path", "object"), of="manifests")
_PARTS = PartRules(
    usual={
        "command": ((Key("commands", PATHS), "commands"),),
        "agent": ((Key("agents", PATHS), "agents"),),
        "hook": ((Key("hooks", ("path", "object")), "hooks.json", "hooks/hooks.json"),),
        "mcp-server": ((".mcp.json", ".github/mcp.json", _SERVERS, Key("mcpServers", ("path", "object"), of="entry")),),
        "lsp-server": ((".lsp.json", "lsp.json", ".github/lsp.json", _LANGUAGE_SERVERS),),
    },
    standard={
        "command": ((f"{_OWN_FOLDER}/commands",),),
        "agent": ((f"{_OWN_FOLDER}/agents",),),
        "hook": ((f"{_OWN_FOLDER}/hooks/hooks.json",),),
        "mcp-server": (("mcp.json",),),
        "lsp-server": ((f"{_OWN_FOLDER}/lsp.json",),),
    },
    runs_hook=_runs_hook,
    subfolders=False,
)
_PLUGINS = PluginRules(
    parts=_PARTS, manifests=_MANIFESTS, marketplaces=_MANIFESTS, root_skill=True, schema=_SCHEMA, scan=_scan
)


PROFILE = Profile(
    id=_ID,
    name="Copilot CLI",
    basis="checked against 1.0.102",
    roots=(
        in_project(".github/skills"),
        in_project(".agents/skills"),
        in_project(".claude/skills"),
        in_home(".copilot/skills", own=True),
        in_home(".agents/skills"),
    ),
    depth=ANY_DEPTH,
    root_file="hides",
    unsafe_in_name=" ",
    dialect=Dialect(r"\ufeff?---[^\S\n]*\n(.*?)\r?\n?^---[^\S\n]*$", _parse),
    rejects=frozenset(
        {
            *NOT_TEXT,
            "null-name",
            "empty-name",
            "name-symbols",
            "long-name",
            "long-description",
            "wide-description",
            "switch-not-boolean",
            "hint-not-text",
            "tools-not-text",
        }
    ),
    max_bytes=1_048_576,
    plugins=_PLUGINS,
    installs=_installs,
    update="copilot plugin marketplace update {marketplace} && copilot plugin update {plugin}",
    switch=_switch,
    enabled_in=lambda state, project: state.enabled_in(_SETTINGS, project),
    # Copilot takes `./name` for a repository on GitHub.
    plugin_commands=PluginCommands("copilot", here="././", installs_unlisted=True),
    installer_name="github-copilot",
    use_event=UseEvent("github.copilot.skill.invoked", skill=("gen_ai.skill.name", "github.copilot.skill.name")),
)
