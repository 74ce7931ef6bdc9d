"""The scripts that a command starts, and those that they name in turn."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping

from catalog_gen.model.skills import BundledFile
from catalog_gen.parse.audit.file_kinds import kind_of
from catalog_gen.parse.audit.paths_used import imported_modules, paths_from_plugin, possible_paths
from catalog_gen.parse.decode import decode

_PACKAGE_RUNNERS = {"npm", "pnpm", "yarn", "bun"}
_MODULE_ENDS = (".py", "/__init__.py", ".js", ".mjs", ".cjs", ".ts", "/index.js", "/index.ts", ".rb")


def named_by(commands: Iterable[tuple[str, str]], files: Mapping[str, BundledFile]) -> set[str]:
    """Returns the paths that these commands name.

    Each command comes with the file that declares it. A path with no variable counts only if it leads to code.
    """
    named = set()
    for declared_in, command in commands:
        words = possible_paths(command)
        if words & _PACKAGE_RUNNERS and "PLUGIN_ROOT" in command and words & {"run", "start"}:
            words.add("package.json")
        named |= {path for path in _resolved(words, declared_in, files) if kind_of(files[path]) == "code"}
        named |= _resolved(paths_from_plugin(command), "", files)
    return named


def reached_from(named: Iterable[str], files: Mapping[str, BundledFile]) -> set[str]:
    """Returns the other code that these scripts name or import, directly or not."""
    by_name = defaultdict(list)
    for path in files:
        by_name[posixpath.basename(path)].append(path)
    waiting = list(named)
    seen, reached = set(waiting), set()
    while waiting:
        path = waiting.pop()
        code = decode(files[path].data)[0]
        words = possible_paths(code)
        modules = (module + end for module in imported_modules(code) for end in _MODULE_ENDS)
        found = _resolved((*words, *modules, *paths_from_plugin(code)), path, files)
        # A path that is joined from its parts shows only the file's name.
        found.update(by_name[word][0] for word in words if "." in word and len(by_name.get(word, ())) == 1)
        scripts = [each for each in found - seen if kind_of(files[each]) == "code"]
        seen |= found
        reached.update(scripts)
        waiting += scripts
    return reached


def _resolved(paths: Iterable[str], beside: str, files: Mapping[str, BundledFile]) -> set[str]:
    """Returns the paths that exist, read from the top or from the folder of the file that names them."""
    folders = {"", posixpath.dirname(beside)}
    places = (posixpath.normpath(posixpath.join(folder, path)) for path in paths for folder in folders)
    return {place for place in places if place in files}
