"""Reads Claude Code's settings: its installed plugins, its disabled skills and its listing budget."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from catalog_gen.agents.claude_code.plugins import RULES, dependencies
from catalog_gen.agents.listing import ListingLimits
from catalog_gen.agents.plugin_scan import own_manifest
from catalog_gen.agents.state import (
    AgentState,
    SettingsFiles,
    Switch,
    cached_versions,
    local_marketplace,
    make_install,
    marketplace_entry,
    versions_in,
)
from catalog_gen.model.files import Files
from catalog_gen.model.sources import Declaration, Install
from catalog_gen.parse.manifests.plugins import declaration
from catalog_gen.parse.manifests.read import list_of, mapping_of, text_of

ID = "claude-code"
MANAGED_IN, MANAGED_FOLDER = {
    "darwin": ("/Library/Application Support", "ClaudeCode"),
    "win32": ("C:\\Program Files", "ClaudeCode"),
}.get(sys.platform, ("/etc", "claude-code"))
FILES = SettingsFiles(
    ".claude/settings.json",
    (".claude/settings.json", ".claude/settings.local.json"),
    os.path.join(MANAGED_IN, MANAGED_FOLDER),
)
_BUDGET_FRACTION = 0.01  # The budget is this share of the default model's context.
LISTING = ListingLimits(
    budget=30_000,
    cap=1536,
    built_in={
        "claude-api": 1172,
        "code-review": 1060,
        "dataviz": 1436,
        "fewer-permission-prompts": 163,
        "keybindings-help": 228,
        "loop": 336,
        "plugin-authoring": 255,
        "run": 361,
        "simplify": 176,
        "update-config": 690,
        "workflow-authoring": 230,
        # These two come last, and give up their descriptions first.
        "init": 0,
        "security-review": 0,
    },
)


def installs(state: AgentState, project: str | None) -> Iterator[Install]:
    installs = [(f"{each.plugin}@{each.marketplace}", each) for each in _recorded_installs(state, project)]
    needs = {key: dependencies(state.files, each.folder, each.entry, each.marketplace) for key, each in installs}
    loading = {key for key, each in installs if each.enabled}
    while failing := {key for key in loading if not loading.issuperset(needs[key])}:
        loading -= failing
    for key, install in installs:
        yield replace(install, lacks=next((needed for needed in needs[key] if needed not in loading), ""))


def _recorded_installs(state: AgentState, project: str | None) -> Iterator[Install]:
    enabled = state.merged(FILES, project, "enabledPlugins")
    marketplaces = state.merged(FILES, project, "extraKnownMarketplaces")
    marketplaces |= state.read(state.home, ".claude/plugins/known_marketplaces.json")
    records = mapping_of(state.read(state.home, ".claude/plugins/installed_plugins.json").get("plugins"))
    for key, folder in _plugins_among_skills(state, project):
        yield make_install(state, ID, key, folder, enabled.get(key) is not False)
    for key in dict.fromkeys([*enabled, *records]):
        marketplace = marketplaces.get(key.partition("@")[2])
        path, entry = _installed_copy(state, project, key, marketplace, records.get(key))
        if path:
            yield make_install(state, ID, key, path, enabled.get(key) is True, entry)


def _plugins_among_skills(state: AgentState, project: str | None) -> Iterator[tuple[str, str]]:
    """Yields the key and path of each folder in `.claude/skills` that has a plugin.json. It needs no installing."""
    for top in filter(None, (state.home, project)):
        for folder in versions_in(state, state.path(top, ".claude/skills")):
            is_plugin = state.files.is_folder(os.path.join(folder, ".claude-plugin"))
            if is_plugin and (manifest := own_manifest(state.files, folder, (".claude-plugin",))) and manifest.name:
                yield f"{manifest.name}@skills-dir", folder


def _installed_copy(
    state: AgentState, project: str | None, key: str, marketplace: object, records: object
) -> tuple[str | None, Declaration | None]:
    """Returns the folder that a plugin is loaded from, if there is one, and the entry that applies to it."""
    plugin, local = key.partition("@")[0], local_marketplace(marketplace, project)
    folder = local or text_of(mapping_of(marketplace).get("installLocation"))
    if not folder or not (listed := marketplace_entry(state, RULES, folder, plugin)):
        return None, None
    entry, in_place = listed
    if local and entry.source:
        return in_place, entry
    if not records:
        return next(reversed(cached_versions(state, ".claude/plugins/cache", key)), None), entry
    record = _latest_record(state.files, project or ".", records)
    if record.get("entryDeclarations") is not None:
        saved = mapping_of(record["entryDeclarations"])
        entry = declaration(entry.folder, {**saved, "name": plugin}, text_of(saved.get("relativeSource")))
    return text_of(record.get("installPath")), entry


def _latest_record(files: Files, project: str, records: object) -> Mapping[str, Any]:
    """A record of an install applies to the project that it names, or to every project if it names none."""
    for record in map(mapping_of, reversed(list_of(records))):
        if files.real(text_of(record.get("projectPath")) or project) == files.real(project):
            return record
    return {}


def switch(state: AgentState, project: str | None, names: Sequence[str], real_file: str) -> Switch | None:
    value = state.merged(FILES, project, "skillOverrides").get(names[0]) if len(names) == 1 else None
    if value not in ("off", "user-invocable-only"):
        return None
    files = state.files_where(FILES, project, lambda layer: names[0] in mapping_of(layer.get("skillOverrides")))
    return Switch(f"Remove `{names[0]}` from `skillOverrides`", files, is_user_only=value != "off")


def plugins_only(state: AgentState) -> Switch | None:
    """The setting is `true` or a list of what it locks. Lists in several files add up."""
    files: list[str] = []
    for file, layer in state.policy(FILES).items():
        value = layer.get("strictPluginOnlyCustomization")
        if value is False:
            files = []
        elif value is True or (isinstance(value, list) and "skills" in value):
            files.append(file)
    return Switch("lift `strictPluginOnlyCustomization`", tuple(files)) if files else None


def listing_limits(state: AgentState, project: str | None) -> ListingLimits:
    settings = {key: value for layer in state.layers(FILES, project) for key, value in layer.items()}
    fraction, cap = settings.get("skillListingBudgetFraction"), settings.get("skillListingMaxDescChars")
    fixed = text_of(state.merged(FILES, project, "env").get("SLASH_COMMAND_TOOL_CHAR_BUDGET"))
    budget = LISTING.budget
    if re.fullmatch(r"[1-9][0-9]{0,11}", fixed):
        budget = int(fixed)
    elif isinstance(fraction, int | float) and 0 < fraction <= 1:
        budget = round(budget * fraction / _BUDGET_FRACTION)
    overrides = state.merged(FILES, project, "skillOverrides")
    hidden = frozenset(name for name, value in overrides.items() if value in ("off", "user-invocable-only"))
    return ListingLimits(
        budget=budget,
        cap=cap if isinstance(cap, int) and cap > 0 else LISTING.cap,
        built_in={name: length for name, length in LISTING.built_in.items() if name not in hidden},
        name_only=frozenset(name for name, value in overrides.items() if value == "name-only"),
        hidden=hidden,
    )
