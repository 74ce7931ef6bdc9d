"""What a plugin brings and what it costs in context, in the words of the pages."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from catalog_gen.agents.context_cost import cost_of_skill, tokens
from catalog_gen.agents.profiles import PLUGIN_AGENT, PROFILES
from catalog_gen.model.components import COMPONENT_KINDS, Component
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Plugin
from catalog_gen.parse.audit.paths_used import paths_from_plugin
from catalog_gen.paths import join
from catalog_gen.render.pages.runs import KINDS
from catalog_gen.render.pages.views import Link, Views
from catalog_gen.text import count, series

# The page follows this order, in which what runs unasked comes first.
_NOUNS = {
    "hook": "hook",
    "module": "hook module",
    "mcp-server": "MCP server",
    "lsp-server": "LSP server",
    "monitor": "monitor",
    "status-line": "status line",
    "program": "program",
    "workflow": "workflow",
    "command": "command",
    "agent": "subagent",
    "output-style": "output style",
}


class ComponentRow(Struct, frozen=True):
    name: str
    place: str
    url: str  # It leads to the line that declares the component.
    agents: str
    scripts: list[Link]
    description: str
    runs: str
    when_invoked: list[tuple[str, list[str]]]
    notes: list[tuple[str, str]]
    always: str
    invoked: str


class ComponentGroup(Struct, frozen=True):
    kind: str
    title: str
    heading: str  # It heads the first column.
    has_cost: bool
    rows: list[ComponentRow]


def counts(components: Iterable[Component]) -> list[str]:
    tally = Counter(component.kind for component in components)
    return [count(tally[kind], _NOUNS.get(kind, kind)) for kind in COMPONENT_KINDS if tally[kind]]


def agent_names(ids: Iterable[str]) -> str:
    return series(PROFILES[id].name for id in dict.fromkeys(ids))


def groups(views: Views, plugin: Plugin, components: Sequence[Component]) -> list[ComponentGroup]:
    found = []
    for kind in _NOUNS:
        if members := [each for each in components if each.kind == kind]:
            heading, has_cost = "Event" if kind == "hook" else "Name", kind in ("command", "agent")
            rows = [_row(views, plugin, each) for each in members]
            found.append(ComponentGroup(kind, counts(members)[0], heading, has_cost, rows))
    return found


def _row(views: Views, plugin: Plugin, component: Component) -> ComponentRow:
    line = component.line if component.line > 1 else 0
    url = views.places.of_component(plugin, component, line)
    named = dict.fromkeys(paths_from_plugin(f"{component.runs} {component.helper}") if plugin.path is not None else ())
    scripts = (Link(path, views.places.url(plugin.source.repository, join(plugin.path or "", path))) for path in named)
    tools = ", ".join(component.tools) or "all of the session's"
    notes = [
        ("Type", "" if component.type in ("command", "stdio") else component.type),
        ("Matches", component.matcher),
        ("Only if", component.condition),
        ("Tools", tools if component.kind == "agent" else ""),
        ("Gets its headers by running", component.helper),
        ("Variables", ", ".join(component.variables)),
        ("Headers", ", ".join(component.headers)),
    ]
    return ComponentRow(
        f"/{plugin.name}:{component.name}" if component.kind == "command" else component.name,
        component.path + (f":{line}" if line else ""),
        url,
        agent_names(component.agents) or "Not known to be read by any agent",
        [script for script in scripts if script.url],
        component.description,
        component.runs,
        [
            (title, texts)
            for kind, (title, _) in KINDS.items()
            if (texts := [run.text for run in component.when_invoked if run.kind == kind])
        ],
        [(label, value) for label, value in notes if value],
        _about(component.cost.always),
        _about(component.cost.invoked),
    )


def _about(characters: int) -> str:
    return f"~{count(tokens(characters), 'token')}" if characters else "nothing"


def plugin_cost(components: Sequence[Component]) -> list[tuple[str, str]]:
    components = [each for each in components if each.skill or PLUGIN_AGENT in each.agents]
    sizes = sorted(each.cost.invoked for each in components if each.cost.invoked)
    if not sizes:
        return []
    least, most = _about(sizes[0]), _about(sizes[-1])
    invoked = most if least == most else f"~{tokens(sizes[0]):,} to {tokens(sizes[-1]):,} tokens each"
    return [("Always", _about(sum(each.cost.always for each in components))), ("When invoked", invoked)]


def skill_cost(skill: Skill) -> str:
    cost = cost_of_skill(skill)
    return f"{_about(cost.always)} always, {_about(cost.invoked)} when invoked (estimate)"


def also_brought(views: Views, skill: Skill) -> list[tuple[Link, str]]:
    """Says what else comes with each plugin that installs the skill."""
    brought = []
    for plugin in skill.plugins:
        others = [each for each in views.snapshot.components[plugin.id] if each.skill != skill.id]
        skills = sum(each.kind == "skill" for each in others)
        words = [count(skills, "other skill")] if skills else []
        if words := words + counts(each for each in others if each.kind != "skill"):
            brought.append((views.link(plugin), series(words)))
    return brought
