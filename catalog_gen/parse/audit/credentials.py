"""Takes credentials out of commands, URLs and the JSON that declares them, and leaves what runs in sight.

A `${VARIABLE}` names a credential without giving it, so it stays.
"""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from catalog_gen.model.texts import Value
from catalog_gen.parse.audit.server_settings import masked_settings
from catalog_gen.parse.decode import decode
from catalog_gen.parse.manifests.json_tokens import Place, Scalar, Tokens, is_json, unescaped

HIDDEN = "…"

_SECRET = r"(?:token|secret|passw(?:or)?d|passphrase|pass|pwd|key|auth|authorization|credentials?|bearer|cookie|pat)"
_NAME = rf"(?:[\w.-]{{0,60}}?(?:[_.-]|api|access|auth|client|private))?{_SECRET}(?:[_-](?:id|value))?"
_FLAG = rf"(?i:--?(?!no-){_NAME})"
_VALUE = r"""(?P<value>"[^"]*+"|'[^']*+'|["']?[^\s"']++)"""
_SECRET_FLAG, _HEADER_FLAG = re.compile(rf"{_FLAG}|-p"), re.compile(r"-H|--headers?")
_REFERENCE = re.compile(r"""["']?(?:(?:Bearer|Basic) )?\$(?:\{[\w.:]+-?\}|[A-Z_][A-Z0-9_]*)["']?""")
_DEFAULT = re.compile(rf"(?i:(\$\{{{_NAME}:?-))[^}}]{{1,4096}}")
_ASSIGNMENT = re.compile(r"(?P<name>[A-Z_][A-Z0-9_]*=)(?P<value>.+)", re.S)
_HEADER = re.compile(r"(?P<name>(?:[\w-]+: ?)?)(?P<value>.+)", re.S)
_PATTERNS = tuple(
    map(
        re.compile,
        (
            r"(?P<name>://)(?P<value>[^\s/]+)(?=@)",
            r"(?P<name>://[^\s/:@]{0,200}:)(?!\d+/)(?P<value>[^\s@]{1,200})(?=@)",
            r"""(?P<name>[?&][\w.%\[\]-]++=)(?P<value>[^\s&"']+)""",
            r"""(?P<name>(?<!\S)(?:-H|--headers?)[ =]["'][\w-]++: ?)(?P<value>[^"']+)""",
            r"""(?P<name>(?<!\S)(?:-H|--headers?)[ =][\w-]++: ?)(?P<value>(?:Bearer |Basic )?(?:\\ |[^\s"'])+)""",
            r"""(?P<name>(?i:\b(?:bearer|basic) ))(?P<value>[^\s"']+)""",
            rf"(?P<name>(?<!\S)(?:-u|--user)[ =][^\s:]++:){_VALUE}",
            rf"(?P<name>(?<!\S){_FLAG}[ =])(?!-){_VALUE}",
            rf"""(?P<name>(?<![\w.{{-])(?i:{_NAME})(?:=|["']: ?)){_VALUE}""",
        ),
    )
)
_LONG_WORD = re.compile(r"(?<![\w-])(?<!sha256:)[\w-]{20,}", re.A)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_VARIABLE = re.compile(rf"(?P<name>(?<![\w?&-])[A-Z_][A-Z0-9_]*+=){_VALUE}")
_SECRET_NAME = re.compile(_NAME, re.I)

# These choose the program that runs, or what it loads.
_STEERING = re.compile(
    r"(?:LD_|DYLD_|PYTHON|PERL|RUBY)\w*|\w*(?:PATH|_OPTIONS|_OPTS|_COMMAND|_CMD|_BIN|_DIR|_ROOT|HOME|_PROXY|_REGISTRY"
    r"|_INDEX|_INDEX_URL)|BASH_ENV|ENV|IFS|SHELL|ZDOTDIR|EDITOR|(?:GIT_)?PAGER|GIT_SSH|\w+_ASKPASS"
)
_SCRIPT_END = r"\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|ps1|bat|cmd|exe|jar)\b"
_LOCAL = r"(?:\$\{\w+\}|\$[A-Z_]+|~|(?<![\w.])\.\.?)\"?/[\w./-]*"
_PATH = re.compile(rf"""["']?(?:{_LOCAL}|[\w./-]+{_SCRIPT_END})["']?""")
_IN_LOCAL_PATH, _SCRIPT_NAME = re.compile(rf"{_LOCAL}$"), re.compile(_SCRIPT_END)
_DIGEST = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_BEFORE_DIGEST = re.compile(r"(?:[@#]|\b(?:checkout|commit|rev|ref|sha|hard)[ =/]|\bgit(?:hub|lab)\S*/)$", re.I)
_SUBSTITUTION = re.compile(r"[$<>]\(|`")
_BEFORE_OPERATOR = re.compile(r"(?=[;|&<>`\n)]|\$\()|(?<=[;|`\n(])")
_QUOTED = re.compile(r"""\\.|"(?:[^"\\]|\\.)*+"|'[^']*+'""", re.S)
_BEFORE_VALUE = re.compile(rf"""(?:[=:]|["']: |(?:{_FLAG}|-H|--headers?|-u|--user) )$""")
_URL = re.compile(r"""["']?[a-z][\w+.-]*://(?!.*\$\{?IFS)[^\s|`]*""")
_USED = re.compile(r"\$\{?(\w+)")
_EXECUTED = re.compile(r"""(?:^|[;|&(`\n]|\b(?:eval|exec|source|\w*sh|node|python3?) |-c ) ?["']?\$\{?(\w+)""")
_SCRIPT_FLAG = re.compile(r"-[a-z]?c|/c|-command|--eval", re.I)

_SERVERS = r"(?:mcp|lsp|context)?_?servers"
_DECLARES = re.compile(
    rf"""(?<![\w-])(?:{_SERVERS}|hooks|monitors|\w{{0,9}}statusLine|command|bash|powershell|headersHelper|oauth)["']?\s*+:"""
    r"""|\b(?:env|headers)["']?\s*+:\s*+\{|\btype["']?\s*+:\s*+["'](?:[\w-]{0,12}http|sse|ws|stdio)\b"""
    r"""|\A\s*+\{\s*+"(?!author"|repository")[^"]*+"\s*+:\s*+\{\s*+"url"\s*+:""",
    re.I,
)
_SERVERS_KEY, _SERVERS_FILE = re.compile(_SERVERS), re.compile(r"mcp|lsp|marketplace", re.I)
_SECRET_GROUPS = {"env", "environment", "headers", "http_headers"}
_COMMANDS = {"command", "bash", "powershell", "headershelper", "apikeyhelper", "windows", "linux", "osx"}
_LABELS = {"name", "description", "type", "matcher", "version", "timeout", "prompt"}
_COMMENTED_VALUE = re.compile(r"""(?P<name>["']\s*+:\s*+["'])(?P<value>(?:[^"\\\n]|\\.)++)""")


def without_credentials(text: str) -> str:
    """The text may be a shell's script, so no value reaches past an operator or into a substitution."""
    if _URL.fullmatch(text) and not _SUBSTITUTION.search(text):
        return _masked(text)
    in_use = {name for name in _USED.findall(text) if not _SECRET_NAME.fullmatch(name)} | {*_EXECUTED.findall(text)}
    cuts = [0, *_cuts(text, 0, len(text)), len(text)]
    return "".join(_masked(text[start:end], in_use) for start, end in pairwise(cuts))


def command_line(command: str, arguments: Sequence[str]) -> str:
    words = (word if re.fullmatch(r"\S+", word) else shlex.quote(word) for word in _arguments(command, arguments))
    return " ".join([without_credentials(command), *words])


def masked_hooks(value: Value) -> Value:
    """A frontmatter's `hooks`."""
    if isinstance(value, dict):
        return {key: masked_hooks(item) for key, item in value.items()}
    return list(map(masked_hooks, value)) if isinstance(value, list) else without_credentials(value)


def masked_file(name: str, data: bytes) -> bytes:
    """The same lines without their secret values, or nothing if the file is not such JSON or has none."""
    if not is_json(name, data):
        return masked_settings(name, data)
    text, lists_servers = decode(data)[0], bool(_SERVERS_FILE.search(name.rpartition("/")[2]))
    if not lists_servers and not _DECLARES.search(unescaped(text)):
        return b""
    tokens = Tokens(text)
    edits = [
        (scalar.start, scalar.end, json.dumps(shown, ensure_ascii=False))
        for scalar, shown in _shown_values(tokens, lists_servers)
        if shown != scalar.text
    ]
    for comment in tokens.comments:
        lines = (_COMMENTED_VALUE.sub(_hide_value, line) for line in comment.text.split("\n"))
        edits.append((comment.start, comment.end, "\n".join(map(without_credentials, lines))))
    parts, position = [], 0
    for start, end, new in sorted(edits):
        parts += [text[position:start], new]
        position = end
    masked = "".join([*parts, text[position:]])
    return b"" if masked == text else masked.encode(errors="backslashreplace")


def _shown_values(tokens: Tokens, lists_servers: bool) -> Iterator[tuple[Scalar, str]]:
    secret: set[Place] = set()
    for place in tokens.places:
        # A server may itself be called `env`.
        is_server = place.parent and (_SERVERS_KEY.fullmatch(place.parent.key) or (lists_servers and place.depth == 2))
        if place.parent in secret or (place.key in _SECRET_GROUPS and not is_server):
            secret.add(place)
    commands = {scalar.place: scalar.text for scalar in tokens.values if scalar.key == "command"}
    lists: dict[Place, list[Scalar]] = defaultdict(list)
    for scalar in tokens.values:
        key, value = scalar.key, scalar.text
        is_command = key in _COMMANDS or key.endswith("url")
        # Where the structure is broken, any value may have strayed from `env`.
        is_stray = tokens.is_broken and not (scalar.follows_key and (key in _LABELS or is_command))
        if scalar.place in secret or key in _SECRET_GROUPS or _SECRET_NAME.fullmatch(key) or is_stray:
            yield scalar, value if value in ("", "true", "false", "null") or _REFERENCE.fullmatch(value) else HIDDEN
        elif scalar.place.is_list and (is_command or key == "args"):
            lists[scalar.place].append(scalar)
        elif is_command or key == "args" or _URL.fullmatch(value):
            yield scalar, without_credentials(value)
    for place, scalars in lists.items():
        words = [scalar.text for scalar in scalars]
        yield from zip(scalars, _arguments(commands.get(place.parent or place, words[0]), words), strict=True)


def _arguments(command: str, arguments: Sequence[str]) -> Iterator[str]:
    for before, argument in zip(["", *arguments], arguments, strict=False):
        # `-p` is as often a package or a port as a password.
        is_package_or_port = before == "-p" and (command == "npx" or re.fullmatch(r"[\d:.]+", argument))
        is_plain = is_package_or_port or argument.startswith("-") or _gives_nothing_away(argument)
        is_script = _SCRIPT_FLAG.fullmatch(before) or (before == "-e" and command in ("node", "bun", "perl", "ruby"))
        if is_script or "$(" in argument:
            yield without_credentials(argument)
        elif _SECRET_FLAG.fullmatch(before) and not is_plain:
            yield HIDDEN
        elif before in ("-u", "--user") and ":" in argument:
            yield f"{argument.partition(':')[0]}:{HIDDEN}"
        elif named := (_HEADER if _HEADER_FLAG.fullmatch(before) else _ASSIGNMENT).fullmatch(argument):
            yield _masked(argument) if _steers(named["name"][:-1]) else _hide_value(named)
        else:
            yield _masked(argument)


def _cuts(text: str, start: int, end: int) -> Iterator[int]:
    """Where a command may end or begin. A quoted text may be a script too, unless it stands as a value."""
    for quoted in _QUOTED.finditer(text, start, end):
        yield from (found.start() for found in _BEFORE_OPERATOR.finditer(text, start, quoted.start()))
        start, typed = quoted.end(), quoted[0]
        is_value = _BEFORE_VALUE.search(text, max(quoted.start() - 80, 0), quoted.start()) or _URL.fullmatch(typed)
        if typed[0] != "\\" and (not is_value or (typed[0] == '"' and _SUBSTITUTION.search(typed))):
            yield from _cuts(text, quoted.start() + 1, start - 1)
            yield start
    yield from (found.start() for found in _BEFORE_OPERATOR.finditer(text, start, end))


def _masked(text: str, in_use: Container[str] = ()) -> str:
    """`in_use` are the variables whose values the script goes on to use."""

    def hide(found: re.Match[str]) -> str:
        name = found["name"].removesuffix("=")
        return found[0] if name in in_use or _steers(name) else _hide_value(found)

    text = _DEFAULT.sub(rf"\1{HIDDEN}", text)
    for pattern in (*_PATTERNS, _VARIABLE):
        text = pattern.sub(hide, text)
    return _LONG_WORD.sub(lambda word: HIDDEN if _looks_random(word[0]) and not _is_a_place(word) else word[0], text)


def _steers(variable: str) -> bool:
    return bool(_STEERING.fullmatch(variable)) and not _SECRET_NAME.fullmatch(variable)


def _gives_nothing_away(value: str) -> bool:
    return bool(_REFERENCE.fullmatch(value) or _PATH.fullmatch(value))


def _hide_value(found: re.Match[str]) -> str:
    return found[0] if _gives_nothing_away(found["value"]) else found["name"] + HIDDEN


def _is_a_place(word: re.Match[str]) -> bool:
    """A script's name, a part of a local path, or a commit."""
    before = word.string[max(word.start() - 200, 0) : word.start()]
    is_commit = _DIGEST.fullmatch(word[0]) and _BEFORE_DIGEST.search(before)
    return bool(is_commit or _SCRIPT_NAME.match(word.string, word.end()) or _IN_LOCAL_PATH.search(before))


def _looks_random(word: str) -> bool:
    mixed = (len(part) >= 16 and re.search(r"\d[A-Za-z]", part) for part in re.split("[_-]", word))
    return bool(_UUID.search(word)) or any(mixed)
