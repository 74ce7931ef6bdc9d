"""Codex."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from catalog_gen import limits
from catalog_gen.agents.commands import PluginCommands
from catalog_gen.agents.dialects import ESSENTIAL, Dialect, Fields, ParseError, parse_strictly, quote_values
from catalog_gen.agents.listing import ListingLimits
from catalog_gen.agents.plugin_parts import PATHS, Key, PartRules, Shape
from catalog_gen.agents.plugin_scan import PluginRules, PluginScan, own_manifest, standard_name
from catalog_gen.agents.profile import NO_DESCRIPTION, Profile
from catalog_gen.agents.roots import MANAGED, in_home, in_project
from catalog_gen.agents.schemas import SOURCE, TEXT, TEXTS, WORD, Constraint, Schema, matching
from catalog_gen.agents.state import AgentState, SettingsFiles, Switch, cached_versions, make_install
from catalog_gen.agents.telemetry import UseEvent
from catalog_gen.model.files import Files
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Declaration, Install
from catalog_gen.model.texts import Document
from catalog_gen.parse.manifests.components import Hook
from catalog_gen.parse.manifests.read import list_of, mapping_of, text_of
from catalog_gen.paths import inner_path
from catalog_gen.text import series

_ID = "codex"
_SETTINGS = SettingsFiles(".codex/config.toml", (".codex/config.toml",))
_MANIFESTS = (".codex-plugin", ".claude-plugin", ".cursor-plugin")
_FROM_COMMANDS = ".codex-plugin/migrated-command-skills"  # Installing turns commands into skills here.
_PRODUCTS = ("atlas", "chatgpt", "codex", "ATLAS", "CHATGPT", "CODEX")
_EVENTS = re.findall(
    r"\S+",
    """Interrupt PermissionRequest PostCompact PostToolUse PreCompact PreToolUse SessionEnd SessionStart Stop
    SubagentStart SubagentStop UserPromptSubmit""",
)
_COMMAND_BYTES = 4000
_LISTING_BYTES = 21_760  # This is 2% of the default model's context.
_OWN_SKILLS = {"imagegen": 570, "openai-docs": 624, "skill-creator": 106, "skill-installer": 225}
_TEMPLATE = re.compile(r"\$ARGUMENTS|\$\d|! ?`|(?<!\S)@\S")
_SCHEMA = Schema(
    standard_versions=("1.0.0",),
    marketplace={"name": matching("a name of letters, digits, `-` and `_`", r"[A-Za-z0-9_-]+", required=True)},
    every_entry={"source": SOURCE},
    entry={"name": WORD},
    manifest={
        "version": matching("text without spaces", r"\S*"),
        "description": Constraint("text", lambda value: value is None or TEXT.accepts(value)),
        "keywords": TEXTS,
    },
)


def _parse(header: str, text: str) -> Fields:
    def needs_quotes(value: str) -> bool:
        return bool(re.search(r":\s", value)) or (value[0] in "[{@`" and not _is_yaml(value))

    def repaired() -> Fields:
        lines = r"^([^:\n]+:[ \t]+)([^\s|>'\"#](?:[^#\n]|(?<!\s)#)*)"
        # A comment after a quoted value needs its space back.
        return parse_strictly(quote_values(header, lines, needs_quotes).replace("'#", "' #"), known)

    known = (*ESSENTIAL, "metadata")
    try:
        fields = parse_strictly(header, known)
    except ParseError:
        return repaired()
    return fields if all(isinstance(fields[key].value, str) for key in ESSENTIAL if key in fields) else repaired()


def _is_yaml(value: str) -> bool:
    try:
        return bool(parse_strictly(f"key: {value}"))
    except ParseError:
        return False


def _scan(files: Files, folder: str, name: str, entry: Declaration | None, manifest: Declaration | None) -> PluginScan:
    generated = (_FROM_COMMANDS,) if files.is_folder(os.path.join(folder, _FROM_COMMANDS)) else ()
    if standard := standard_name(files, folder):
        return PluginScan(standard, ("skills", *generated), shallow=True)
    if manifest and manifest.broken:
        return PluginScan(name, failure="its plugin.json is not valid JSON", fix="Correct the JSON.")
    prefix = (manifest.name or os.path.basename(folder)) if manifest else name
    declared = manifest or entry  # With no manifest, Codex writes one from the entry.
    typed = declared.skills if declared and declared.lists_skills else ()
    listed = [inner for path in typed if path.startswith("./") and (inner := inner_path(path))]
    return PluginScan(prefix, (*(listed or ["skills"]), *generated))


def _install_failure(files: Files, folder: str, entry: Declaration, entry_json: Mapping[str, Any]) -> PluginScan | None:
    manifest = own_manifest(files, folder, _MANIFESTS)
    name = standard_name(files, folder) or (manifest.name if manifest else "")
    if name and name != entry.name:
        failure = f"plugin.json calls it `{name}` and the marketplace `{entry.name}`"
        return PluginScan(entry.name, failure=failure, fix="Use one name in both.")
    undescribed = entry_json.keys() <= {"name", "source", "policy"}
    if not manifest and undescribed and not name:
        failure = "it has no plugin.json, and its entry has nothing to make one from"
        return PluginScan(entry.name, failure=failure, fix="Add a plugin.json, or a `description` to the entry.")
    return None


def _installs(state: AgentState, project: str | None) -> Iterator[Install]:
    feature = state.merged(_SETTINGS, project, "features").get("plugins") is not False
    for key, table in state.merged(_SETTINGS, project, "plugins").items():
        for folder in cached_versions(state, ".codex/plugins/cache", key)[-1:]:
            yield make_install(state, _ID, key, folder, feature and mapping_of(table).get("enabled") is not False)


def _switch(state: AgentState, project: str | None, names: Sequence[str], real_file: str) -> Switch | None:
    off = False
    skills = mapping_of(state.read(state.home, _SETTINGS.home).get("skills"))
    for rule in map(mapping_of, list_of(skills.get("config"))):
        path = text_of(rule.get("path"))
        if rule.get("name") == names[0] or (path and state.files.real(path) == real_file):
            off = rule.get("enabled") is False
    undo = f"Remove the entries for `{names[0]}` from `skills.config`"
    return Switch(undo, (f"~/{_SETTINGS.home}",)) if off else None


def _listing_limits(state: AgentState, project: str | None) -> ListingLimits:
    describes = state.merged(_SETTINGS, project, "features").get("omit_skill_descriptions") is False
    return ListingLimits(_LISTING_BYTES, 1024, _OWN_SKILLS, describes=describes)


def _policy(files: Files, skill: Skill) -> Mapping[str, Any]:
    """Reads the policy in agents/openai.yaml. Codex ignores the whole file if it has a mistake."""
    try:
        data = files.read_setting(os.path.join(skill.real_folder, "agents", "openai.yaml"), limits.SKILL_FILE_BYTES)
        field = parse_strictly(data.decode("utf-8-sig")).get("policy")
    except (OSError, UnicodeError, ParseError):
        return {}
    policy = mapping_of(field.value if field else None)
    products = policy.get("products") or ()
    is_valid = isinstance(products, list | tuple) and all(product in _PRODUCTS for product in products)
    is_quoted = field and re.search(r"allow_implicit_invocation:\s*[\"']", field.raw)
    return policy if is_valid and not is_quoted else {}


def _hidden_by_policy(files: Files, skill: Skill) -> bool:
    return _policy(files, skill).get("allow_implicit_invocation") in ("false", "False", "FALSE")


def _for_other_products(files: Files, skill: Skill) -> str:
    products = [product.lower() for product in _policy(files, skill).get("products") or ()]
    if not products or "codex" in products:
        return ""
    return f"Its agents/openai.yaml keeps it to {series(dict.fromkeys(products))}: `policy.products` lacks `codex`."


def _runs_hook(hook: Hook) -> bool:
    """Codex runs a hook once its user trusts it, and refuses a whole file that has an unknown key."""
    is_its_own = hook.component.name in _EVENTS and hook.key in ("command", "commandWindows", "tool")
    return is_its_own and hook.is_grouped and hook.is_typed and hook.beside in ((), ("description",))


def _takes_command(document: Document) -> bool:
    """Codex makes a skill of a command that is short, has a description and is no template."""
    is_template = _TEMPLATE.search(document.body) or ("{{" in document.body and "}}" in document.body)
    return "description" in document.fields and not is_template and len(document.body.encode()) < _COMMAND_BYTES


_HOOK_SHAPES: tuple[Shape, ...] = (*PATHS, "wrapped", "[wrapped]")
_PARTS = PartRules(
    usual={
        "command": ((Key("commands", PATHS, of="either"), "commands"),),
        "hook": ((Key("hooks", _HOOK_SHAPES, of="either"), "hooks/hooks.json"),),
        "mcp-server": ((Key("mcpServers", ("path", "object", "wrapped"), of="either"), ".mcp.json"),),
    },
    standard={
        "hook": ((Key("extensions/com.openai/hooks", _HOOK_SHAPES),),),
        "mcp-server": (("mcp.json",),),
    },
    runs_hook=_runs_hook,
    takes_command=_takes_command,
)
_PLUGINS = PluginRules(
    parts=_PARTS,
    manifests=_MANIFESTS,
    marketplaces=(".agents/plugins", ".claude-plugin", ".cursor-plugin"),
    naming="name",
    plugin_root="none",
    schema=_SCHEMA,
    keeps_links=False,
    scan=_scan,
    install_failure=_install_failure,
)


PROFILE = Profile(
    id=_ID,
    name="Codex",
    basis="checked against 0.177.3",
    roots=(
        in_project(".agents/skills"),
        in_project(".codex/skills", own=True),
        in_home(".agents/skills"),
        in_home(".codex/skills/.system", own=True, tier="builtin"),
        in_home(".codex/skills", own=True),
        MANAGED,
    ),
    depth=6,
    inside_skills=True,
    root_file="loads",
    linked_files=False,
    manifest_prefix=_MANIFESTS,
    dialect=Dialect(r"[^\S\n]*---[^\S\n]*\n(.*?)^[^\S\n]*+---[^\S\n]*$", _parse),
    rejects=frozenset(
        {
            *NO_DESCRIPTION,
            "empty-frontmatter",
            "long-name",
            "name-collection",
            "description-collection",
            "metadata-not-mapping",
            "not-utf-8",
        }
    ),
    clash="all",
    invoke="${name}",
    plugins=_PLUGINS,
    hides_from_model=_hidden_by_policy,
    excludes=_for_other_products,
    managed_folder="codex/skills",
    home_variable=("CODEX_HOME", ".codex"),
    installs=_installs,
    update="codex plugin marketplace upgrade",
    switch=_switch,
    enabled_in=lambda state, project: state.enabled_in(_SETTINGS, project, "plugins"),
    listing_limits=_listing_limits,
    shares_listing=True,
    plugin_commands=PluginCommands("codex", "add"),
    installer_name=_ID,
    use_event=UseEvent("codex.skill_invocation"),  # The metric `codex.skill.injected` repeats this event.
)
