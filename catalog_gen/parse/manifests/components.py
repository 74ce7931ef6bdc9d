"""Reads a plugin's hooks, servers, monitors and status lines from the JSON that declares them."""

import hashlib
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from catalog_gen.model.components import Component, ComponentKind
from catalog_gen.parse.manifests.read import Manifest, mapping_of, text_of
from catalog_gen.text import printable

_COMMANDS = ("command", "bash", "powershell", "commandWindows", "exec")
_ACTIONS = (*_COMMANDS, "prompt", "url", "tool")
_WINDOWS = {"powershell": "powershell", "commandWindows": "windows"}
_NOT_EVENTS = ("description", "version", "modules")


@dataclass(frozen=True)
class Node:
    """A node is a value in a manifest, and knows its line."""

    manifest: Manifest
    path: str  # This is the file's path as findings show it.
    value: Any
    keys: tuple[str | int, ...] = ()

    @property
    def line(self) -> int:
        return self.manifest.line_at(self.keys)

    def get(self, key: str) -> "Node":
        return Node(self.manifest, self.path, mapping_of(self.value).get(key), (*self.keys, key))

    def inside(self, key: str) -> "Node":
        """Returns the value under an optional wrapper key, or this node if the wrapper is left out."""
        return self.get(key) if key in mapping_of(self.value) else self

    def each(self) -> list["Node"]:
        """A lone value counts as a list of one."""
        if not isinstance(self.value, list):
            return [] if self.value is None else [self]
        return [Node(self.manifest, self.path, item, (*self.keys, at)) for at, item in enumerate(self.value)]

    def named(self) -> list[tuple[str, "Node"]]:
        return [(text_of(key), self.get(key)) for key in mapping_of(self.value) if key != "$schema"]

    @property
    def text(self) -> str:
        return printable(self.value) if isinstance(self.value, str) else text_of(self.value)


@dataclass(frozen=True)
class InvalidComponent:
    line: int
    message: str


class Hook(Struct, frozen=True):
    """A hook is one action. How it is written decides which agents accept it."""

    component: Component
    key: str  # This key, such as `command`, gives the action.
    keys: tuple[str, ...]  # These are all the action keys of the same object.
    is_grouped: bool  # It is in a `hooks` list under its event.
    is_typed: bool
    is_stray: bool  # It is in a hooks file, but outside the `hooks` object.
    beside: tuple[str, ...]  # These keys are siblings of the `hooks` object.


def hooks_in(node: Node) -> Iterator[Hook | InvalidComponent]:
    events = node.inside("hooks")
    if not isinstance(events.value, dict):
        yield InvalidComponent(events.line, "`hooks` is not an object with a list for each event.")
    beside = tuple(key for key in mapping_of(node.value) if key != "hooks") if events is not node else ()
    for event, groups in events.named():
        if event in _NOT_EVENTS:
            continue
        for group in groups.each():
            shared = {key: value for key, value in mapping_of(group.value).items() if key != "hooks"}
            context, matcher = digest_of(event, shared), group.get("matcher").text
            for hook in group.inside("hooks").each():
                actions = _actions(event, matcher, context, hook)
                if not actions:
                    yield InvalidComponent(hook.line, f"A `{event}` hook has no `command`, `prompt` or `url`.")
                is_grouped, is_typed = hook.keys != group.keys, bool(hook.get("type").text)
                for key, component in actions.items():
                    yield Hook(component, key, tuple(actions), is_grouped, is_typed, not events.keys, beside)


def _actions(event: str, matcher: str, context: str, hook: Node) -> dict[str, Component]:
    """Returns a hook's actions by key. Keys with the same text share one component."""
    by_key: dict[str, Component] = {}
    by_text: dict[str, Component] = {}
    for key in (key for key in _ACTIONS if hook.get(key).text):
        runs = _action(hook, key)
        component = Component(
            kind="hook",
            name=event,
            path=hook.path,
            line=hook.get(key).line,
            runs=runs,
            type=_WINDOWS.get(key) or hook.get("type").text or "command",
            matcher=matcher or hook.get("matcher").text,
            condition=hook.get("if").text,
            variables=_names(hook.get("env")),
            headers=_names(hook.get("headers")),
            values=_values(hook),
            digest=digest_of(context, hook.value),
        )
        by_key[key] = by_text.setdefault(runs, component)
    return by_key


def _action(hook: Node, key: str) -> str:
    text = hook.get(key).text
    if key in _COMMANDS:
        return _command_line(text, hook)
    return f"{hook.get('server').text} {text}".lstrip() if key == "tool" else text


def servers_in(node: Node, kind: ComponentKind) -> Iterator[Component | InvalidComponent]:
    servers = node.inside("mcpServers" if kind == "mcp-server" else "lspServers")
    if not isinstance(servers.value, dict):
        yield InvalidComponent(servers.line, "The servers are not an object with a key for each one's name.")
    for name, server in servers.named():
        commands = [server.get(key).text for key in _COMMANDS if server.get(key).text]
        runs = [_command_line(command, server) for command in commands]
        runs += filter(None, [server.get("url").text])
        if not runs:
            # An empty `url` is a placeholder, which Claude Code accepts and shows as not configured.
            if not isinstance(server.get("url").value, str):
                yield InvalidComponent(server.line, f"The server `{name}` has no `command` or `url`.")
            continue
        yield Component(
            kind=kind,
            name=name,
            path=server.path,
            line=server.line,
            runs="\n".join(dict.fromkeys(runs)),
            type=server.get("type").text or server.get("transport").text or ("stdio" if commands else "http"),
            helper=server.get("headersHelper").text,
            variables=_names(server.get("env")),
            headers=_names(server.get("headers")) + _names(server.get("http_headers")),
            values=_values(server),
            digest=digest_of(server.value),
        )


def monitors_in(node: Node) -> Iterator[Component | InvalidComponent]:
    for monitor in node.inside("monitors").each():
        yield _command("monitor", monitor.get("name").text or "monitor", monitor)


def status_lines_in(settings: Node) -> Iterator[Component | InvalidComponent]:
    for name, value in settings.named():
        if name in ("statusLine", "subagentStatusLine"):
            yield _command("status-line", name, value)


def _command(kind: ComponentKind, name: str, node: Node) -> Component | InvalidComponent:
    command = node.get("command")
    if not command.text:
        return InvalidComponent(node.line, f"`{name}` has no `command`.")
    return Component(
        kind=kind,
        name=name,
        path=node.path,
        line=command.line,
        description=node.get("description").text,
        runs=command.text,
        condition=node.get("when").text,
        digest=digest_of(node.value),
    )


def digest_of(*values: object) -> str:
    """Returns a digest of JSON that ignores its layout and the order of its keys.

    It does not recurse, since the author decides how deep the nesting is.
    """
    digest, waiting = hashlib.sha256(), list(values)
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting += value if isinstance(value, list) else [[key, value[key]] for key in sorted(value)]
            value = type(value).__name__, len(value)
        digest.update(f"{value!a}\n".encode())
    return digest.hexdigest()


def _command_line(command: str, node: Node) -> str:
    arguments = [argument.text for argument in node.get("args").each()]
    return " ".join([command, *(word if re.fullmatch(r"\S+", word) else shlex.quote(word) for word in arguments)])


def _values(node: Node) -> tuple[str, ...]:
    return tuple(value.text for key in ("env", "headers", "http_headers") for _, value in node.get(key).named())


def _names(node: Node) -> tuple[str, ...]:
    return tuple(name for name, _ in node.named())
