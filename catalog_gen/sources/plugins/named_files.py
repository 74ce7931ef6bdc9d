"""Finds the paths that a plugin's servers and hooks may need. They are guesses: the caller keeps those that exist."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from catalog_gen.parse.audit.paths_used import paths_from_plugin
from catalog_gen.parse.manifests.read import list_of, mapping_of

# An agent's own folder in the Agent Plugins standard is named for its maker's domain, in reverse.
VENDOR_FOLDER = re.compile(r"(com|org|net|io|dev|ai|app|co|sh|[a-z]{2})(\.[a-z0-9][a-z0-9-]*)+")
_COMMAND_KEYS = ("command", "args", "bash", "powershell", "exec")
_WORD = re.compile(r"[^\s\"'`;&|()<>=,]+")
_NODE = ("package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "tsconfig.json")
_PYTHON = ("pyproject.toml", "uv.lock", "poetry.lock", "requirements.txt")
# A program reads these from the folder that it is started in.
_PROJECT_FILES = {
    **dict.fromkeys(("node", "npm", "pnpm", "yarn", "bun", "tsx"), _NODE),
    **dict.fromkeys(("uv", "poetry"), (*_PYTHON, "src")),
    "deno": ("deno.json", "deno.lock", "package.json"),
    "go": ("go.mod", "go.sum", "main.go", "internal", "pkg"),
    "cargo": ("Cargo.toml", "Cargo.lock", "src"),
}
_SCRIPTS = (".py", ".js", ".cjs", ".mjs", ".ts", ".sh", ".ps1", ".rb", ".cmd", ".bat")
_IMPORTED = ("", ".py", ".js", ".cjs", ".mjs", ".ts", ".json")
# This matches a name after `./` or a folder variable, a file's name in quotes, or a Python import.
_BESIDE = re.compile(
    r"""(?:(?<![\w.])\.|[)}]"?|\$\w+"?)/([\w.@+-]+)|["']([\w-]+\.\w+)["']|^[ \t]*(?:from|import)[ \t]+\.?(\w+)""", re.M
)
_ENTRY_POINT = re.compile(r"""["'](\w++)[\w.]*+:\w+["']""")


def paths_declared(declared: object, runs_at_top: bool = False) -> Iterator[str]:
    """Yields the paths named in the JSON of a manifest, servers or hooks.

    `runs_at_top` says that they start in the plugin's folder.
    """
    if isinstance(declared, str):
        yield from [declared] if declared.startswith("./") else paths_from_plugin(declared)
    elif isinstance(declared, dict | list):
        for item in declared.values() if isinstance(declared, dict) else declared:
            yield from paths_declared(item, runs_at_top)
    if isinstance(declared, dict):
        yield from _paths_run(declared, runs_at_top)
        yield from mapping_of(declared.get("extensions"))  # Each may have a folder of its name.
        # Copilot takes these with no `./` before them.
        for key in ("agents", "commands", "hooks", "mcpServers", "lspServers"):
            yield from (path for path in list_of(declared.get(key)) if isinstance(path, str))


def _paths_run(declared: dict[str, object], runs_at_top: bool) -> Iterator[str]:
    texts = [text for key in _COMMAND_KEYS for text in list_of(declared.get(key)) if isinstance(text, str)]
    words = [word for text in texts for word in _WORD.findall(text)]
    cwd = declared.get("cwd")
    if not texts or not (runs_at_top or isinstance(cwd, str)):
        # It may start in the user's project, where `src` or `tests` is not the plugin's.
        yield from (word for word in words if word.endswith(_SCRIPTS) or word == words[0])
        return
    folder = _working_folder(cwd)
    values = [value for value in mapping_of(declared.get("env")).values() if isinstance(value, str) and "." in value]
    yield folder
    yield from (posixpath.join(folder, path) for path in (*texts, *words, *values, *_implied_paths(words)))


def _implied_paths(words: list[str]) -> Iterator[str]:
    """Yields the files that a command reads without naming them, such as package.json or the module after `-m`."""
    for word in words:
        yield from _PROJECT_FILES.get(word, ())
    for flag, name in pairwise(words):
        if flag == "-m":
            yield from _modules(name.partition(".")[0])


def _working_folder(cwd: object) -> str:
    """Returns where a command starts, from the plugin's top. An unknown variable counts as the top."""
    if not isinstance(cwd, str):
        return ""
    return next(iter(paths_from_plugin(cwd)), "" if "$" in cwd else cwd)


def paths_in_code(path: str, text: str) -> Iterator[str]:
    """Yields the paths that a file imports or starts at the plugin's top, which is where its server runs."""
    if path == "pyproject.toml":
        yield from (each for module in _ENTRY_POINT.findall(text) for each in _modules(module))
    if not (path.endswith(_SCRIPTS) or text.startswith("#!")):
        return
    yield from (word for word in _WORD.findall(text) if word.endswith(_SCRIPTS))
    if "/" not in path:  # Elsewhere, the script's whole folder is taken.
        yield from ("".join(groups) + ending for groups in _BESIDE.findall(text) for ending in _IMPORTED)


def paths_of_package(package: dict[str, object]) -> Iterator[str]:
    """Yields the paths that a package.json starts."""
    scripts = mapping_of(package.get("scripts"))
    started = [package.get("main"), package.get("bin"), *mapping_of(package.get("bin")).values()]
    started += [command for name, command in scripts.items() if re.search("start|serve|mcp|build|install", name)]
    return _paths_run({"args": started}, runs_at_top=True)


def _modules(name: str) -> tuple[str, ...]:
    return name, f"{name}.py", f"src/{name}"
