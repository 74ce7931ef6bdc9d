"""Claude Code's profile. Its rules for plugins and its settings have modules of their own."""

import re

from catalog_gen.agents.claude_code import plugins, settings
from catalog_gen.agents.commands import PluginCommands
from catalog_gen.agents.dialects import Dialect, Fields, ParseError, parse_strictly, quote_values
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.reserved_names import can_add
from catalog_gen.agents.roots import MANAGED, in_home, in_project
from catalog_gen.agents.telemetry import UseEvent
from catalog_gen.model.skills import Skill
from catalog_gen.text import printable

_BUNDLED_SKILLS = frozenset(
    (*settings.LISTING.built_in, "batch", "debug", "deep-research", "doctor", "run-skill-generator", "verify")
)
_COMMANDS = frozenset(
    re.findall(
        r"\S+",
        """agents auto-mode-setup autocompact clear color compact config context effort fast focus goal heapdump
        insights list-agents mcp model output-style recap reload-plugins reload-skills rename team-onboarding usage""",
    )
)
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
_TOOL_ENDING = re.compile(r"tool(?<=[klt`] tool)")  # This is far quicker to search for.


def _parse(header: str, text: str) -> Fields:
    def needs_quotes(value: str) -> object:
        return not (value[0] in "\"'" and value[-1] == value[0]) and re.search(r"[][{}*&#!|>%@`]|: ", value)

    header = re.sub("[\ufffd\u2028\u2029]", " ", printable(header.replace("\r\n", "\n")))
    try:
        return parse_strictly(header, unique=())
    except ParseError:
        quoted = quote_values(header, r"^([A-Za-z_-]+:[ \t]+)(\S[^\r\n]*)", needs_quotes)
        return parse_strictly(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), quoted), unique=())


def _own_features(skill: Skill) -> list[str]:
    """Returns the tools and variables that the skill names, and that only Claude Code has."""
    body, allowed = skill.document.body, {tool.partition("(")[0] for tool in skill.facts.allowed_tools}
    named = [name for name in (*_TOOLS, *_VARIABLES) if name in allowed or name in body]
    plain = {
        *(_PLAIN_WORD_TOOL.findall(body) if _TOOL_ENDING.search(body) else ()),
        *allowed & {"Task", "Skill", "Agent"},
    }
    return [*sorted(plain), *named]


PROFILE = Profile(
    id=settings.ID,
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
    plugins=plugins.RULES,
    hides_undescribed="in-plugins",
    plugin_store=".claude/plugins/marketplaces",
    plugin_home=".claude/plugins",
    commands=_COMMANDS,
    bundled_skills=_BUNDLED_SKILLS,
    managed_in=settings.MANAGED_IN,
    managed_folder=f"{settings.MANAGED_FOLDER}/.claude/skills",
    home_variable=("CLAUDE_CONFIG_DIR", ".claude"),
    listing_limits=settings.listing_limits,
    installs=settings.installs,
    update="claude plugin marketplace update {marketplace} && claude plugin update {plugin}",
    switch=settings.switch,
    plugins_only=settings.plugins_only,
    enabled_in=lambda state, project: state.enabled_in(settings.FILES, project),
    plugin_commands=PluginCommands("claude", spell=plugins.marketplace_address, can_add=can_add),
    settings_to_offer=plugins.settings_to_offer,
    own_features=_own_features,
    installer_name=settings.ID,
    use_event=UseEvent("skill_activated", hidden_name="custom_skill", shows_names="OTEL_LOG_TOOL_DETAILS=1"),
)
