"""Claude Code."""

import os
import posixpath
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from catalog_gen.agents.commands import PluginAddress, PluginCommands, as_scp
from catalog_gen.agents.dialects import Dialect, Fields, ParseError, parse_strictly, quote_values
from catalog_gen.agents.listing import ListingLimits
from catalog_gen.agents.plugin_parts import PATHS, Key, Layout, PartRules
from catalog_gen.agents.plugin_scan import (
    MarketplaceFile,
    PluginRules,
    PluginScan,
    manifest_fault,
    own_manifest,
    plugin_source,
    usual_folders,
)
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.reserved_names import can_add, name_problem
from catalog_gen.agents.roots import MANAGED, in_home, in_project
from catalog_gen.agents.schemas import (
    DESCRIPTIVE,
    OBJECT,
    OWNER,
    PATH,
    TEXT,
    WORD,
    Demand,
    Schema,
    each,
    matching,
)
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
from catalog_gen.agents.telemetry import UseEvent
from catalog_gen.git_urls import repository_name, web_url, with_git_suffix
from catalog_gen.model.files import Files
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Declaration, Install, Marketplace
from catalog_gen.parse.manifests.components import Hook
from catalog_gen.parse.manifests.plugins import declaration, plugin_source_of
from catalog_gen.parse.manifests.read import list_of, mapping_of, text_of
from catalog_gen.paths import inner_path
from catalog_gen.text import printable

_ID = "claude-code"
_MANAGED_IN, _MANAGED_FOLDER = {
    "darwin": ("/Library/Application Support", "ClaudeCode"),
    "win32": ("C:\\Program Files", "ClaudeCode"),
}.get(sys.platform, ("/etc", "claude-code"))
_SETTINGS = SettingsFiles(
    ".claude/settings.json",
    (".claude/settings.json", ".claude/settings.local.json"),
    os.path.join(_MANAGED_IN, _MANAGED_FOLDER),
)
_BUDGET_FRACTION = 0.01  # of the default model's context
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
_BUNDLED_SKILLS = frozenset(
    (*LISTING.built_in, "batch", "debug", "deep-research", "doctor", "run-skill-generator", "verify")
)
_COMMANDS = frozenset(
    re.findall(
        r"\S+",
        """agents auto-mode-setup autocompact clear color compact config context effort fast focus goal heapdump
        insights list-agents mcp model output-style recap reload-plugins reload-skills rename team-onboarding usage""",
    )
)
_OFFICIAL_ORIGIN = "https://github.com/anthropics/"
_TOOLS = (
    "AskUserQuestion",
    "EnterPlanMode",
    "EnterWorktree",
    "ExitPlanMode",
    "NotebookEdit",
    "TaskCreate",
    "TaskUpdate",
    "TodoWrite",
)
_VARIABLES = ("CLAUDE_PLUGIN_ROOT", "CLAUDE_SKILL_DIR")
_PLAIN_WORD_TOOL = re.compile(r"\b(Task|Skill|Agent)`? tool\b")
_TOOL_ENDING = re.compile(r"tool(?<=[klt`] tool)")  # far quicker to look for
_COMPONENTS = {
    **dict.fromkeys(("commands", "hooks", "mcpServers"), each(PATH, inline=True)),
    "agents": each(matching("a path to a .md file that begins with `./`", r"\./.*\.md")),
    "skills": each(PATH),
    "dependencies": Demand("a list of plugins", lambda value: isinstance(value, list)),
}
_SCHEMA = Schema(
    marketplace={"name": WORD, "owner": OWNER, "metadata": OBJECT, "version": TEXT},
    entry={"name": WORD, **DESCRIPTIVE, **_COMPONENTS},
    manifest={"name": WORD, "version": TEXT, **_COMPONENTS},
    bom=True,
)


def _parse(header: str, text: str) -> Fields:
    def needs_quotes(value: str) -> object:
        return not (value[0] in "\"'" and value[-1] == value[0]) and re.search(r"[][{}*&#!|>%@`]|: ", value)

    header = re.sub("[\ufffd\u2028\u2029]", " ", printable(header.replace("\r\n", "\n")))
    try:
        return parse_strictly(header, unique=())
    except ParseError:
        quoted = quote_values(header, r"^([A-Za-z_-]+:[ \t]+)(\S[^\r\n]*)", needs_quotes)
        return parse_strictly(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), quoted), unique=())


def _scan(files: Files, folder: str, name: str, entry: Declaration | None, manifest: Declaration | None) -> PluginScan:
    """Listed folders are scanned as well as skills/."""
    prefix = manifest.name if manifest and manifest.name else name
    if manifest and not manifest.name:
        return PluginScan(prefix, failure="its plugin.json is not valid JSON with a `name`", fix="Correct the file.")
    if manifest and entry and not entry.strict and entry.lists_components:
        failure = "its entry says `strict: false` and lists components, though the plugin has a plugin.json"
        return PluginScan(prefix, failure=failure, fix="Remove `strict: false`, or the plugin.json.")
    in_entry, in_manifest = entry.skills if entry else (), manifest.skills if manifest else ()
    if any(path != "." and not path.startswith("./") for path in in_entry + in_manifest):
        return PluginScan(prefix, failure="a path under `skills` does not begin with `./`", fix="Put `./` before it.")

    def existing(typed: tuple[str, ...]) -> tuple[str, ...]:
        paths = (path for path in map(inner_path, typed) if path is not None)
        return tuple(path for path in paths if files.is_folder(os.path.join(folder, path)))

    listed = existing(in_entry) + existing(in_manifest)
    if entry and entry.source and inner_path(entry.source) == "" and existing(in_entry):
        return PluginScan(prefix, listed)
    declares = any(said and said.lists_skills for said in (entry, manifest))
    return PluginScan(prefix, (("skills",) if declares else usual_folders(files, folder)) + listed)


def _marketplace_failure(marketplace: Marketplace) -> PluginScan | None:
    # A copy that has no remote, such as an unpacked archive, is taken at its word.
    is_owned = marketplace.owner == "Anthropic" or marketplace.owner_email.endswith("@anthropic.com")
    is_official = marketplace.origin.lower().startswith(_OFFICIAL_ORIGIN) if marketplace.origin else is_owned
    problem = name_problem(marketplace.name, is_official)
    if not problem or marketplace.source.repository.kind == "home":
        return None
    failure = f"the marketplace's name, `{marketplace.name}`, {problem}"
    return PluginScan(marketplace.name, failure=failure, fix="Give the marketplace another `name`.")


def _install_failure(files: Files, folder: str, entry: Declaration, said: Mapping[str, Any]) -> PluginScan | None:
    """With no manifest of its own, it validates one at the plugin's top, and then makes no use of it."""
    manifest = own_manifest(files, folder, (*_PLUGINS.manifests, ""))
    if not manifest or manifest.folder:
        return None
    fault = "the JSON is not valid" if manifest.broken else manifest_fault(files, _PLUGINS, folder, manifest)
    if not fault:
        return None
    file = posixpath.normpath(posixpath.join(entry.source, "plugin.json"))
    fix = f"Correct that in `{file}`, or add a `.claude-plugin/plugin.json` with a `name`, which is read instead."
    return PluginScan(entry.name, failure=f"in the plugin.json at its top, {fault}", fix=fix)


def _spell(url: str) -> str:
    """It refuses `ssh://` and `git://`, and takes an HTTP URL without `.git` for a JSON file."""
    if web_url(url).startswith("https://github.com/"):
        return repository_name(url)
    url = as_scp(url)
    return with_git_suffix(url) if re.match(r"https?://|[\w.-]+@[^:/]+:", url) else ""


def _settings_to_offer(address: PluginAddress) -> dict[str, object]:
    """In a repository's .claude/settings.json, these offer the plugin to whoever opens it."""
    source = {"source": "git", "url": with_git_suffix(as_scp(address.url)), "ref": address.ref}
    return {
        "extraKnownMarketplaces": {address.marketplace: {"source": source}},
        "enabledPlugins": {f"{address.plugin}@{address.marketplace}": True},
    }


def _dependencies(files: Files, folder: str | None, entry: Declaration | None, marketplace: str) -> list[str]:
    """Each as `name@marketplace`."""
    manifest = own_manifest(files, folder, _PLUGINS.manifests) if folder else None
    names = [name for said in (entry, manifest) if said for name in said.dependencies]
    return [name if "@" in name else f"{name}@{marketplace}" for name in names]


def _dependency_failure(
    files: Files, listing: MarketplaceFile, marketplace: Marketplace, name: str
) -> PluginScan | None:
    """Installing brings the dependencies that the marketplace lists. What other marketplaces hold is not known."""
    top = marketplace.source.repository.absolute(marketplace.path)
    waiting, seen = [name] if name in listing.entries else [], {name}
    while waiting:
        said = listing.entries[waiting.pop()]
        origin = plugin_source_of(said.get("source"))
        entry = declaration("", said, (origin and origin.local) or "", listing.plugin_root)
        path = plugin_source(_PLUGINS, entry) if entry.source else None
        for key in _dependencies(files, None if path is None else os.path.join(top, path), entry, marketplace.name):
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


def _installs(state: AgentState, project: str | None) -> Iterator[Install]:
    installs = [(f"{each.plugin}@{each.marketplace}", each) for each in _recorded_installs(state, project)]
    needs = {key: _dependencies(state.files, each.folder, each.entry, each.marketplace) for key, each in installs}
    loading = {key for key, each in installs if each.enabled}
    while failing := {key for key in loading if not loading.issuperset(needs[key])}:
        loading -= failing
    for key, install in installs:
        yield replace(install, lacks=next((needed for needed in needs[key] if needed not in loading), ""))


def _recorded_installs(state: AgentState, project: str | None) -> Iterator[Install]:
    enabled = state.merged(_SETTINGS, project, "enabledPlugins")
    known = state.merged(_SETTINGS, project, "extraKnownMarketplaces")
    known |= state.read(state.home, ".claude/plugins/known_marketplaces.json")
    records = mapping_of(state.read(state.home, ".claude/plugins/installed_plugins.json").get("plugins"))
    # A folder among its skills that has a plugin.json is a plugin too, with no installing.
    for top in filter(None, (state.home, project)):
        for folder in versions_in(state, state.path(top, ".claude/skills")):
            is_plugin = state.files.is_folder(os.path.join(folder, ".claude-plugin"))
            if is_plugin and (manifest := own_manifest(state.files, folder, (".claude-plugin",))) and manifest.name:
                key = f"{manifest.name}@skills-dir"
                yield make_install(state, _ID, key, folder, enabled.get(key) is not False)
    for key in dict.fromkeys([*enabled, *records]):
        plugin, _, marketplace = key.partition("@")
        local = local_marketplace(known.get(marketplace), project)
        folder = local or text_of(mapping_of(known.get(marketplace)).get("installLocation"))
        if not folder or not (listed := marketplace_entry(state, _PLUGINS, folder, plugin)):
            continue
        entry, in_place = listed
        on = enabled.get(key) is True
        if local and entry.source:
            yield from [make_install(state, _ID, key, in_place, on, entry)] if in_place else []
            continue
        mine = [
            record
            for record in map(mapping_of, list_of(records.get(key)))
            if state.files.real(text_of(record.get("projectPath")) or project or ".")
            == state.files.real(project or ".")
        ]
        if mine:
            if (kept := mine[-1].get("entryDeclarations")) is not None:
                kept = mapping_of(kept)
                entry = declaration(entry.folder, {**kept, "name": plugin}, text_of(kept.get("relativeSource")))
            yield from (
                make_install(state, _ID, key, path, on, entry)
                for path in [text_of(mine[-1].get("installPath"))]
                if path
            )
        elif not records.get(key):
            yield from (
                make_install(state, _ID, key, path, on, entry)
                for path in cached_versions(state, ".claude/plugins/cache", key)[-1:]
            )


def _switch(state: AgentState, project: str | None, names: Sequence[str], real_file: str) -> Switch | None:
    value = state.merged(_SETTINGS, project, "skillOverrides").get(names[0]) if len(names) == 1 else None
    if value not in ("off", "user-invocable-only"):
        return None
    files = state.files_where(_SETTINGS, project, lambda layer: names[0] in mapping_of(layer.get("skillOverrides")))
    return Switch(f"Remove `{names[0]}` from `skillOverrides`", files, is_user_only=value != "off")


def _plugins_only(state: AgentState) -> Switch | None:
    """The setting is `true` or a list of what it locks. Lists in several files add up."""
    files: list[str] = []
    for file, layer in state.policy(_SETTINGS).items():
        value = layer.get("strictPluginOnlyCustomization")
        if value is False:
            files = []
        elif value is True or (isinstance(value, list) and "skills" in value):
            files.append(file)
    return Switch("lift `strictPluginOnlyCustomization`", tuple(files)) if files else None


def _own_features(skill: Skill) -> list[str]:
    """Tools and variables that the skill names and that are Claude Code's own."""
    body, allowed = skill.document.body, {tool.partition("(")[0] for tool in skill.facts.allowed_tools}
    named = [name for name in (*_TOOLS, *_VARIABLES) if name in allowed or name in body]
    plain = {
        *(_PLAIN_WORD_TOOL.findall(body) if _TOOL_ENDING.search(body) else ()),
        *allowed & {"Task", "Skill", "Agent"},
    }
    return [*sorted(plain), *named]


def _listing_limits(state: AgentState, project: str | None) -> ListingLimits:
    settings = {key: value for layer in state.layers(_SETTINGS, project) for key, value in layer.items()}
    fraction, cap = settings.get("skillListingBudgetFraction"), settings.get("skillListingMaxDescChars")
    fixed = text_of(state.merged(_SETTINGS, project, "env").get("SLASH_COMMAND_TOOL_CHAR_BUDGET"))
    budget = LISTING.budget
    if re.fullmatch(r"[1-9][0-9]{0,11}", fixed):
        budget = int(fixed)
    elif isinstance(fraction, int | float) and 0 < fraction <= 1:
        budget = round(budget * fraction / _BUDGET_FRACTION)
    overrides = state.merged(_SETTINGS, project, "skillOverrides")
    hidden = frozenset(name for name, value in overrides.items() if value in ("off", "user-invocable-only"))
    return ListingLimits(
        budget=budget,
        cap=cap if isinstance(cap, int) and cap > 0 else LISTING.cap,
        built_in={name: length for name, length in LISTING.built_in.items() if name not in hidden},
        name_only=frozenset(name for name, value in overrides.items() if value == "name-only"),
        hidden=hidden,
    )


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
_PLUGINS = PluginRules(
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


PROFILE = Profile(
    id=_ID,
    name="Claude Code",
    basis="checked against 2.1.358",
    roots=(
        MANAGED,
        in_home(".claude/skills", own=True),
        in_project(".claude/skills", own=True, nested=True),
    ),
    dot_folders=True,
    reserved=("synced", "anthropic-skills"),
    identity="folder",
    dialect=Dialect(r"\ufeff?---\s*\n(.*?)---", _parse),
    needs_frontmatter=False,
    max_bytes=1_000_000,
    clash="ordered",
    honours=("paths", "user-only", "model-only"),
    model_invoke="Skill({name})",
    plugins=_PLUGINS,
    hides_undescribed="in-plugins",
    plugin_store=".claude/plugins/marketplaces",
    plugin_home=".claude/plugins",
    commands=_COMMANDS,
    bundled_skills=_BUNDLED_SKILLS,
    managed_in=_MANAGED_IN,
    managed_folder=f"{_MANAGED_FOLDER}/.claude/skills",
    home_variable=("CLAUDE_CONFIG_DIR", ".claude"),
    listing_limits=_listing_limits,
    installs=_installs,
    update="claude plugin marketplace update {marketplace} && claude plugin update {plugin}",
    switch=_switch,
    plugins_only=_plugins_only,
    enabled_in=lambda state, project: state.enabled_in(_SETTINGS, project),
    plugin_commands=PluginCommands("claude", spell=_spell, can_add=can_add),
    settings_to_offer=_settings_to_offer,
    own_features=_own_features,
    installer_name=_ID,
    use_event=UseEvent("skill_activated", hidden_name="custom_skill", shows_names="OTEL_LOG_TOOL_DETAILS=1"),
)
