"""Builds the commands of the `skills` installer (1.7.4), which copies a skill into any agent's folder."""

import re
import shlex
from urllib.parse import quote

from catalog_gen.agents import claude_code
from catalog_gen.git_urls import is_azure, repository_name, web_url, with_git_suffix

# For an agent that the installer does not know, these names make it write to that agent's folder.
NAME_BY_ROOT = {".agents/skills": "universal", ".claude/skills": claude_code.PROFILE.id}
# The installer looks in these places by default, and this deep with `--full-depth`.
_USUAL_PLACES = re.compile(r"(?:(?:skills|\.(?:claude|agents)/skills)(?:/[^/]+){1,2}|[^/]*)")
_FULL_DEPTH = 5


def add_command(*arguments: str) -> str:
    return shlex.join(["npx", "skills", "add", *arguments])


def by_folder(url: str, ref: str, folder: str) -> str:
    """Returns an address that names exactly this folder, or "" if the git host has none."""
    if not ref or not re.fullmatch(r"[\w./ +-]+", folder) or is_azure(url):
        return ""
    web, is_plain = web_url(url), re.fullmatch(r"[\w.+-]+", ref)
    if web.startswith("https://github.com/"):
        return f"{web}/tree/{ref}/{folder}" if is_plain else f"{repository_name(url)}/{folder}#{quote(ref)}"
    # The installer reads GitLab's spelling on any host, and clones what stands before `/-/`.
    base = web if web.startswith("https://gitlab.com/") else with_git_suffix(url) if url.startswith("http") else ""
    return f"{base}/-/tree/{ref}/{folder}" if base and is_plain else ""


def by_search(url: str, pin: str, folder: str, is_hidden: bool) -> list[str]:
    """Returns the arguments that make the installer search a repository, or none if it would miss the folder."""
    url = with_git_suffix(url)  # Any other HTTP URL is taken for a website.
    if folder.count("/") >= _FULL_DEPTH or (pin and not re.match(r"https?://|git@|ssh://.*\.git$", url)):
        return []
    deep = ["--full-depth"] if is_hidden or not _USUAL_PLACES.fullmatch(folder) else []
    return [f"{url}#{quote(pin)}" if pin else url, *deep]


def by_clone(url: str, branch: str, folder: str) -> str:
    """Returns the start of a command for a folder that no address reaches. It needs a POSIX shell."""
    clone = shlex.join(["git", "clone", "--branch", branch, "--", url])
    return f'clone="$(mktemp -d)" && {clone} "$clone" && {add_command()} "$clone"/{shlex.quote(folder)}'
