"""Finds the paths that a text names outside its own folder."""

import re
from collections.abc import Iterator

_PART = r"[\w.@+-]++"
_UPWARD = re.compile(rf"\.\.(?<![\w.]\.\.)(?=/)(?:/{_PART})*+")

# Each agent has its own name for the plugin's folder. The last is Gemini CLI's.
_ROOT = re.compile(r"\b(?:[A-Z]{1,20}+_){0,2}PLUGIN_ROOT\b|\bextensionPath\b")
# A default value may itself be a variable.
_BRACED = r"\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]{0,100}+\}){0,100}+\}){1,200}+\}"
_VARIABLE = rf"\${_BRACED}|\$(?:env:)?\w++|%\w++%|\bprocess\.env\.\w++(?: ?\+ ?)?"
_QUOTE = r"""(?:\\?["'])?"""
_SLASH = rf"{_QUOTE}(?:/++|\$\{{(?:/|pathSeparator)\}}){_QUOTE}"
# A backslash is as often an escape, so such a path needs an extension.
_WINDOWS_PATH = rf"(?:[\\/]{{1,2}}+{_PART}(?=[\\/]{{1,2}}\w)){{0,40}}+[\\/]{{1,2}}+[\w@+-]++(?:\.\w++)++"
_FROM_VARIABLE = re.compile(rf"({_VARIABLE})(?=((?:{_SLASH}{_PART}){{1,40}}+|{_WINDOWS_PATH}))")
_ASSIGNED = re.compile(rf"\b(\w++)={_QUOTE}({_VARIABLE}){_QUOTE}(?![^\s;&])")
_QUOTED_REST = re.compile(r"""(?: [\w@+(][\w.@+()/-]{0,100}){1,5}\.\w++(?=\\?["'])""")
_SEPARATOR = re.compile(rf"(?:{_SLASH}|\\++)")
_NAME = re.compile(r"\w++")
_WORD = re.compile(r"[\w.@+/-]++")
_IN_PROJECT = re.compile(r"PROJECT_DIR\S*+")
_IMPORT = re.compile(r"\b(?:import|from|require|require_relative)\b")


def paths_from_plugin(text: str) -> list[str]:
    """Returns the paths after `${CLAUDE_PLUGIN_ROOT}/` and its like, or after a shell variable that is set to it."""
    if "PLUGIN_ROOT" not in text and "extensionPath" not in text:
        return []
    return [path for path in _after_root(text) if path]


def _after_root(text: str) -> Iterator[str]:
    aliases = {name for name, value in _ASSIGNED.findall(text) if _ROOT.search(value)}
    for found in _FROM_VARIABLE.finditer(text):
        if _ROOT.search(found[1]) or not aliases.isdisjoint(_NAME.findall(found[1])):
            path = _SEPARATOR.sub("/", found[2])[1:].removeprefix("./").rstrip(".")
            yield path
            # Inside quotes, a space may be part of the name.
            is_quoted = text[found.start() - 1 : found.start()] in ("'", '"')
            if is_quoted and "." not in path and (rest := _QUOTED_REST.match(text, found.end(2))):
                yield path + rest[0]


def paths_upward(text: str) -> list[str]:
    """Returns the paths in a text that begin with `../`."""
    return [path.rstrip(".") for path in _UPWARD.findall(text)]


def possible_paths(code: str) -> set[str]:
    """Returns every word that could be a relative path. The caller knows which files exist."""
    words = set(_WORD.findall(_IN_PROJECT.sub("", code)))
    # `$HERE/lib.sh` gives `lib.sh`.
    after_variable = {word.partition("/")[2] for word in words if not word.startswith(".")}
    return (words | after_variable) - {""}


def imported_modules(code: str) -> set[str]:
    """Returns the paths, without extensions, that the code's imports could refer to."""
    words = {word for line in code.split("\n") if _IMPORT.search(line) for word in _WORD.findall(line)}
    return {word if "/" in word else word.strip(".").replace(".", "/") for word in words}
