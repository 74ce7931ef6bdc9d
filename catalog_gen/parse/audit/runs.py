"""Finds what one file runs. The records have an empty path, since they are cached by content."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

import yaml

from catalog_gen.model.runs import Occurrence, Run, Runs
from catalog_gen.model.texts import Document, Field, Value
from catalog_gen.parse.audit.network import Found, hosts_in, piped_downloads, with_lines
from catalog_gen.parse.audit.shell import inline_commands
from catalog_gen.parse.frontmatter.facts import flatten, tools_in
from catalog_gen.parse.markdown.events import is_inside, parse

_ACTIONS = ("command", "url", "prompt", "tool")
_ESCAPED_SIGN = re.compile(r"\\u00([2-7][0-9a-fA-F])")  # JSON may spell any character so.
_COMMENT = re.compile(r"\s*+(?:#|//|/\*|\* |<!--|-- )")


def script_runs(text: str) -> Runs:
    text = _ESCAPED_SIGN.sub(lambda escape: chr(int(escape[1], 16)), text)
    found = _occurrences(text, hosts_in(text))
    lines = text.split("\n") if found else []
    comments = {line for line in {each.line for each in found} if _COMMENT.match(lines[line - 1])}
    hosts = tuple(Occurrence(each.text, "", each.line, each.line in comments) for each in found)
    return Runs(hosts=hosts, piped_downloads=_occurrences(text, piped_downloads(text)))


def document_runs(document: Document) -> Runs:
    body, first = document.body, document.body_line
    loaded = _as_loaded(document)
    commands, hooks = list(_commands(loaded, inline_commands(loaded.body))), list(_hooks(document))
    hosts = [
        Occurrence(host, "", run.line if run.event else line)
        for run in (*hooks, *commands)
        for line, host in with_lines(run.subject, hosts_in(run.subject), run.line)
    ]
    piped = [Occurrence(text, "", hook.line) for hook in hooks for _, text in piped_downloads(hook.subject)]
    # A model reads the other fields too. A hook's download is already there, with YAML's escapes undone.
    field = document.fields.get("hooks") if piped else None
    in_hooks = range(field.line, max(field.last_line, field.line) + 1) if field else ()
    header = _occurrences(document.header, piped_downloads(document.header))
    piped += [each for each in header if each.line not in in_hooks]
    piped += _occurrences(body, piped_downloads(body), first)
    for field in filter(None, map(document.fields.get, ("hooks", "mcpServers"))):
        typed = _typed(document, field)  # A server's command, or a variable's value, may name a host too.
        hosts += _occurrences(typed, hosts_in(typed), field.line)
    return Runs((*commands, *hooks, *_tools(document)), tuple(hosts), tuple(piped))


def _as_loaded(document: Document) -> Document:
    """Claude Code's body starts after the first `---`, and is the whole file if there is text above the frontmatter."""
    is_cut = document.header.count("---") > 2 or any(flaw.kind == "text-above" for flaw in document.flaws)
    return Document(body=document.text) if is_cut else document


def _occurrences(text: str, found: Iterable[Found], first_line: int = 1) -> tuple[Occurrence, ...]:
    return tuple(Occurrence(what, "", line) for line, what in with_lines(text, found, first_line))


def _commands(document: Document, found: list[Found]) -> Iterator[Run]:
    """A command is itself a code span or block, so it is an example only if its `!` is inside other code."""
    if not found:
        return
    body = document.body
    parsed = parse(body)
    edges = [parsed.typed_at(place) for pair in parsed.code(spans_too=True) for place in pair]
    starts, before, byte = set(edges[::2]), 0, 0
    for (place, command), (line, _) in zip(found, with_lines(body, found, document.body_line), strict=True):
        byte, before = byte + len(body[before:place].encode(errors="replace")), place
        is_example = is_inside(edges, byte) and byte not in starts
        line += body.count("\n", place, max(body.find(command, place), place))
        yield Run("inline-command", command, "", line, is_example=is_example)


def _typed(document: Document, field: Field) -> str:
    return "\n".join(document.header.split("\n")[field.line - 1 : max(field.last_line, field.line)])


def _tools(document: Document) -> Iterator[Run]:
    """Under another spelling, or in `metadata`, the field approves nothing."""
    if field := document.fields.get("allowed-tools"):
        typed = re.sub(r"(?m)^[^\S\n]*+#.*", "", _typed(document, field))
        lines: dict[str, int] = {}
        for number, line in enumerate(typed.split("\n"), field.line):
            for tool in tools_in(line):
                lines.setdefault(tool, number)
        named = (tool for tool in tools_in(field.value) if tool.strip("."))  # `...` is a placeholder
        yield from (Run("tool", tool, "", lines.get(tool, field.line)) for tool in named)


def _hooks(document: Document) -> Iterator[Run]:
    if not (field := document.fields.get("hooks")) or not field.value:
        return
    lines: dict[str, deque[int]] = defaultdict(deque)
    with suppress(yaml.YAMLError):  # What was recovered from broken YAML points at the field.
        for token in yaml.scan(_typed(document, field), yaml.BaseLoader):
            if isinstance(token, yaml.ScalarToken):
                lines[token.value].append(field.line + token.start_mark.line)
    events = field.value.items() if isinstance(field.value, dict) else [("", field.value)]
    for name, groups in events:
        for event, typed, action in _handlers(name, groups):
            yield Run("hook", action, "", lines[typed].popleft() if lines[typed] else field.line, event)


def _handlers(event: str, value: Value) -> Iterator[tuple[str, str, str]]:
    """Yields each hook's event, the value that gives its action, and the action with its arguments."""
    if isinstance(value, list):
        for item in value:
            yield from _handlers(event, item)
    elif isinstance(value, str):
        if value.strip():
            yield event, value, value.strip()
    else:
        if matcher := flatten(value.get("matcher", "")):
            event = f"{event} ({matcher})"
        if key := next((key for key in _ACTIONS if value.get(key)), ""):
            typed, arguments = value[key], value.get("args", [])
            words = [flatten(typed), *map(flatten, arguments if isinstance(arguments, list) else [arguments])]
            label = "" if key == "command" else f"{key}: "
            yield event, typed if isinstance(typed, str) else "", label + " ".join(words)
        yield from _handlers(event, value.get("hooks", []))
