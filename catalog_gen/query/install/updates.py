"""The command that replaces a copy with today's version of its original. The site and `status` both print it."""

import posixpath
import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from catalog_gen.agents.commands import is_argument
from catalog_gen.agents.installer import NAME_BY_ROOT
from catalog_gen.model.origins import CopyOrigin, InstallRecord
from catalog_gen.query.install.copy_commands import SITE_PLACEHOLDER
from catalog_gen.text import slug

# It matches words joined by NUL, which no word can contain.
_ADD = re.compile(r"npx\0skills\0add\0\w[^\0]*\0--skill\0\w[^\0]*(\0--full-depth)?")
_DOTAGENTS = "npx @sentry/dotagents"
_MOVED = "It becomes `{}`, in place of any folder of that name. Change any link to the old folder."
_SHARED_ROOT = ".agents/skills"


class Update(NamedTuple):
    command: str = ""
    note: str = ""


def add_arguments(installs: Iterable[str], site: str) -> list[str]:
    """Returns the first command that copies the original. An index is not trusted, so it is parsed and checked."""
    for text in (text for text in installs if len(text) < 4096 and "\n" not in text):
        try:
            words = shlex.split(text)
        except ValueError:
            continue
        if _ADD.fullmatch("\0".join(words)):
            start, slash, folder = words[3].partition("/")
            if site and start == SITE_PLACEHOLDER:
                words[3] = site.rstrip("/") + slash + folder
            return words
    return []


def update_of(origin: CopyOrigin, add: list[str], folder: str, tier: str) -> Update:
    """`add` is from `add_arguments`. `folder` is the copy's real one, from where the command will be run."""
    if origin.status not in ("outdated", "edited") or not add or tier not in ("project", "global"):
        return Update()
    is_renamed = slug(add[5]) != posixpath.basename(folder)
    if tier == "global":
        note = "It goes in a new folder, so delete this one afterwards." if is_renamed else ""
        update = Update(shlex.join([*add, "-g"]), note)
    elif posixpath.basename(folder) in ("", ".", "..") or not folder.isprintable():
        return Update()
    else:
        update = _by_own_installer(origin, folder) or _by_skills(add, origin.record, folder, is_renamed)
    loss = "Updating it loses the edits." if origin.status == "edited" else ""
    return update._replace(note=f"{loss} {update.note}".strip())


def _by_own_installer(origin: CopyOrigin, folder: str) -> Update | None:
    """Another installer would leave the record stale, and the copy's own might undo its work."""
    record, (root, old) = origin.record, posixpath.split(folder)
    if not record or not all(map(is_argument, (old, origin.name, record.name))):
        return None
    name, is_renamed = shlex.quote(origin.name), record.name != origin.name
    moved = _MOVED.format(origin.name) if is_renamed else ""
    if record.installer == "dotagents" and (project := _project_of(root, _SHARED_ROOT)):
        if not is_renamed:
            note = "The command updates every skill in `agents.toml`, and keeps to any `ref` there."
            return Update(_run_in(project, f"{_DOTAGENTS} install"), note)
        if is_argument(record.repository):
            remove = f"{_DOTAGENTS} remove {shlex.quote(record.name)}"
            return Update(_run_in(project, f"{remove} && {_DOTAGENTS} add {record.repository} {name}"), moved)
    if record.installer == "gh" and is_argument(record.repository):
        command = f"gh skill install {record.repository} {name} --dir {_path(root)} --force"
        command += f" && rm -r {_path(folder)}" if old != origin.name else ""
        return Update(command, f"It takes the latest release, if the repository has any. {moved}".strip())
    return None


def _by_skills(add: list[str], record: InstallRecord | None, folder: str, is_renamed: bool) -> Update:
    (root, old), new = posixpath.split(folder), slug(add[5])
    moved = _MOVED.format(new) if is_renamed else ""
    for known, agent in NAME_BY_ROOT.items():
        if project := _project_of(root, known):
            command = shlex.join([*add, "--agent", agent, "-y"])
            if is_renamed and record and record.installer == "skills" and is_argument(old):
                command += f" && npx skills remove {shlex.quote(old)} -y"
            elif is_renamed:
                command += f" && rm -r {_path(f'{known}/{old}')}"
            return Update(_run_in(project, command), moved)
    # The installer cannot be told a folder, so it works in a temporary one.
    fetch = shlex.join([*add, "--agent", NAME_BY_ROOT[_SHARED_ROOT], "-y"])
    before, after = (f'"$OLDPWD"/{shlex.quote(posixpath.join(root, name))}' for name in (old, new))
    remove = f"rm -rf {before} {after}" if is_renamed else f"rm -r {before}"
    return Update(f'(cd "$(mktemp -d)" && {fetch} && {remove} && mv {_SHARED_ROOT}/* {after})', moved)


def _project_of(root: str, known: str) -> str:
    """Returns the folder that contains `root`, if that is the `known` agent's folder."""
    return posixpath.normpath(root.removesuffix(known)) if f"/{root}".endswith(f"/{known}") else ""


def _run_in(project: str, command: str) -> str:
    return command if project == "." else f"(cd {_path(project)} && {command})"


def _path(path: str) -> str:
    return shlex.quote(f"./{path}" if path.startswith("-") else path or ".")
