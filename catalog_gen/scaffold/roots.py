"""The sources given to `init`, as `roots` that CI can read."""

import os
import re
from collections.abc import Sequence

from catalog_gen.config.project import is_toml, source_options
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import redact, shareable
from catalog_gen.model.settings import Settings
from catalog_gen.paths import is_within, relative
from catalog_gen.scaffold.files import Say, render_template
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.git.program import ask_git, git_top


def root_for(text: str, here: str, top: str, say: Say) -> dict[str, object] | None:
    options = source_options(text)
    if url := str(options.get("git", "")):
        if redact(url) != url:
            say(f"The credentials of {redact(url)} were left out. The workflow shows where the token goes.")
        # On the hosts that can be listed, a repository's path has at least two parts.
        if len(options) == 1 and re.fullmatch(r"https?://[^/]+/[^/]+(?<!\.git)/?", redact(url)):
            return {"org": redact(url).rstrip("/")}
        return options | {"git": redact(url)}
    folder, home = os.path.realpath(os.path.expanduser(text)), os.path.realpath(os.path.expanduser("~"))
    if not os.path.exists(folder):
        raise CatalogError(f"The source `{text}` does not exist. Correct the path.")
    is_dot_folder = is_within(folder, home) and relative(folder, home).startswith(".")
    if folder == home or (is_dot_folder and not is_within(folder, top)):
        say(f"Left out {text}: skills in your home folder are personal, and CI does not have them.")
        return None
    if not is_within(folder, top):
        origin = shareable(ask_git("config", "remote.origin.url", cwd=folder)) if git_top(folder) == folder else ""
        if origin:
            return {"git": origin}
        say(f"{text} is outside this repository, so CI will not have it. Give its git URL instead.")
    return options | {"path": relative(folder, here) or "."}


def lines_to_add(roots: Sequence[dict[str, object]], settings: Settings, hosts: GitHosts, file: str) -> str:
    def place(git: object = "", ref: object = "", path: object = "", org: object = "", **_: object) -> object:
        return hosts.web_url(str(git or org)) or git, ref, os.path.normpath(str(path))

    listed = {place(each.git, each.ref, each.path, each.org) for each in settings.sources}
    if settings.uses_defaults:
        listed.add(place())
    if not (new := [root for root in roots if place(**root) not in listed]):
        return ""
    if settings.uses_defaults:  # `roots` replaces them, and this folder would be lost.
        new.insert(0, source_options("."))
    if is_toml(file):
        lines = render_template("plugin.toml", {"roots": new}).splitlines(keepends=True)
        if settings.roots is None:
            return f" Add this under `{lines[0].strip()}`:\n\n{''.join(lines[1:])}"
        return f" Add this to its `roots`:\n\n{''.join(lines[2:-1])}"
    lines = render_template("plugin.yml", {"roots": new}).splitlines(keepends=True)
    if settings.roots is None:
        return f" Add this under `catalog-gen:` in its `plugins`:\n\n{''.join(lines[1:])}"
    return f" Add this under its `roots`:\n\n{''.join(lines[2:])}"
