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
    name: str  # It has no plugin prefix. A hook's name is its event.
    path: str  # The defining file or marketplace manifest, as it is shown.
    line: int = 1
    file: str = ""  # The same path, from the top of its repository.
    in_entry: bool = False  # It is written in a marketplace entry, so its file is in the marketplace's repository.
    agents: tuple[str, ...] = ()  # The ids of the agents that would run or load it.
    description: str = ""
    runs: str = ""  # A hook's whole command, prompt or URL, or a server's command or URL.
    type: str = ""  # A hook's type, such as `command`, or a server's, such as `stdio`.
    matcher: str = ""
    condition: str = ""  # A hook's `if`, or a monitor's `when`.
    helper: str = ""  # The command that gives a server its headers.
    tools: tuple[str, ...] = ()  # A subagent's tools. If there are none, it has all.
    variables: tuple[str, ...] = ()  # Only their names are kept here.
    headers: tuple[str, ...] = ()  # Only their names are kept here.
    cost: ContextCost = ContextCost()
    values: tuple[str, ...] = ()  # The values of its variables and headers, which may name a host or a command.
    digest: str = ""  # It covers the whole declaration. It is compared, and never shown.
    when_invoked: tuple[Run, ...] = ()  # A command's inline commands, hooks and pre-approved tools.
    skill: str = ""  # The skill's id.


class PluginFolder(Struct, frozen=True):
    """All that installing a plugin puts on a machine. Each file belongs to the nearest skill or plugin above it."""

    bundle: Bundle
    skills: tuple[tuple[str, str], ...]  # The folder and the id of each listed skill in the folder.
    plugins: tuple[tuple[str, str], ...]  # The folder and the id of each other plugin in the folder.
    shown_with: str  # If plugins share the folder, this is the id of the one that has the files' pages.
    runs: Runs = Runs()  # What the files of `bundle` run.
