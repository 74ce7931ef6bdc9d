"""Patterns for paths, as in .gitignore."""

import contextlib
import os
import re
import warnings
from collections.abc import Callable, Sequence

from pathspec import GitIgnoreSpec

from catalog_gen.paths import below, is_within, relative

_ESCAPE_OR_SET = re.compile(r"\\.|(\[[!^]?+)(\]?+(?:\[:\w+:\]|[^\]/]){0,256}+)\]")
_NAMED_SETS = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": " \t",
    "digit": "0-9",
    "lower": "a-z",
    "space": " \t\r\n",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


def path_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Patterns in the settings work as in .gitignore, but `app/[id]/` also means the folder of that very name.

    Raises ValueError for one that is not valid.
    """
    lines: list[str] = []
    for typed in patterns:
        pattern = typed.strip().removeprefix("./")
        literal = re.sub(r"\\.|(\[)", lambda found: r"\[" if found[1] else found[0], pattern)
        lines += dict.fromkeys([pattern, literal])
    return _compile(lines)


def printed_path_matcher(
    patterns: Sequence[str], prefix: str, root: str, folders: Sequence[str]
) -> Callable[[str], bool]:
    """Makes a matcher for the paths of the repository at `root`.

    A pattern may also begin with `prefix`, or at one of `folders`.
    """
    lines = []
    for typed in patterns:
        sign, pattern = ("!", typed.strip()[1:]) if typed.strip().startswith("!") else ("", typed.strip())
        lines.append(typed)
        if "/" not in pattern.rstrip("/"):
            continue
        places = (os.path.normpath(os.path.join(folder, pattern)) for folder in folders)
        inner = [relative(place, root) for place in places if is_within(place, root)]
        for path in (below(pattern.rstrip("/"), prefix), *inner):
            # `skills/**` means a folder, even in a repository that is named `skills`.
            if path and not path.startswith("*"):
                lines.append(f"{sign}/{path}/" if pattern.endswith("/") else f"{sign}/{path}")
    return path_matcher(lines)


def gitignore_matcher(lines: Sequence[str]) -> Callable[[str], bool]:
    """As in git, a line that is not valid matches nothing."""
    valid = []
    for line in lines:
        with contextlib.suppress(ValueError):
            _compile([line])
            valid.append(line)
    return _compile(valid)


def _compile(lines: Sequence[str]) -> Callable[[str], bool]:
    if not lines:
        return lambda path: False
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # `re` on sets such as `[[...slug]]`
        try:
            return GitIgnoreSpec.from_lines(_ESCAPE_OR_SET.sub(_as_git_reads, line) for line in lines).match_file
        except re.error as error:
            raise ValueError(f"A pattern's brackets cannot be read ({error.msg})") from None


def _as_git_reads(found: re.Match[str]) -> str:
    """pathspec hands a set to `re`, which knows no `[:digit:]` and refuses a backward range, as in `[user-id]`."""
    if not found[1]:
        return found[0]
    members = re.sub(r"\[:(\w+):\]", lambda named: _NAMED_SETS.get(named[1], named[0]), found[2])
    members = re.sub(r"(.)-(.)", lambda ends: ends[0] if ends[1] <= ends[2] else ends[1], members)
    return f"{found[1]}{members}]"
