"""The components that a plugin installs, such as skills, hooks and servers."""

from typing import Literal, get_args

from msgspec import Struct

from catalog_gen.model.runs import Run, Runs
from catalog_gen.model.skills import Bundle

ComponentKind = Literal[
    "skill",
    "command",
    "agent",
    "hook",
    "mcp-server",
    "lsp-server",
    "module",
    "monitor",
    "status-line",
    "program",
    "workflow",
    "output-style",
]
COMPONENT_KINDS: tuple[ComponentKind, ...] = get_args(ComponentKind)


class ContextCost(Struct, frozen=True):
    """How many characters a component adds to the model's context."""

    always: int = 0
    invoked: int = 0


class Component(Struct, frozen=True, kw_only=True):
    kind: ComponentKind
    name: str  # without the plugin's prefix; a hook's is its event
    path: str  # of the file that defines it, as shown. For one written in a marketplace's entry, that manifest
    line: int = 1
    file: str = ""  # the same, from the top of its repository
    in_entry: bool = False  # so that file is in the marketplace's repository
    agents: tuple[str, ...] = ()  # the ids of those that would run or load it; none if it is declared where none looks
    description: str = ""
    runs: str = ""  # a hook's whole command, prompt or URL; a server's command or URL
    type: str = ""  # of a hook, such as `command` or `prompt`; of a server, such as `stdio` or `http`
    matcher: str = ""  # of a hook
    condition: str = ""  # a hook's `if`; a monitor's `when`
    helper: str = ""  # the command that gives a server its headers
    tools: tuple[str, ...] = ()  # of a subagent; none means all
    variables: tuple[str, ...] = ()  # names only
    headers: tuple[str, ...] = ()  # names only
    cost: ContextCost = ContextCost()
    values: tuple[str, ...] = ()  # of its variables and headers, which may name a host or a command
    digest: str = ""  # of all that declares it. It is compared, and never shown
    when_invoked: tuple[Run, ...] = ()  # a command's inline commands, hooks and pre-approved tools
    skill: str = ""  # its id


class PluginFolder(Struct, frozen=True):
    """All that installing a plugin puts on a machine. Each file belongs to the nearest skill or plugin above it."""

    bundle: Bundle
    skills: tuple[tuple[str, str], ...]  # the folder and the id of each listed skill in it, its own or not
    plugins: tuple[tuple[str, str], ...]  # likewise, of other plugins
    shown_with: str  # of the plugins that share the folder, the id of the one that has its files' pages
    runs: Runs = Runs()  # of `bundle`
