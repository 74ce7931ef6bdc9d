"""What `init` says in a repository that is not on GitHub, where its workflows cannot run."""

import os
import shlex
from collections.abc import Sequence

from catalog_gen.git_urls import url_parts
from catalog_gen.scaffold.files import Say
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.git.program import ask_git

_GITLAB = "GitLab"
_NAMES = {"gitlab": _GITLAB, "bitbucket": "Bitbucket", "gitea": "Gitea or Forgejo", "azure": "Azure DevOps"}


def other_host(top: str, hosts: GitHosts, say: Say) -> str:
    """Returns the name of the repository's host, or an empty string if that is or may be GitHub."""
    urls = {name: ask_git("config", f"remote.{name}.url", cwd=top) for name in ask_git("remote", cwd=top).split()}
    url = urls.get("origin") or next(iter(urls.values()), "")
    if kind := hosts.kind(url):
        return _NAMES.get(kind, "")
    if os.path.isfile(os.path.join(top, ".gitlab-ci.yml")):
        return _GITLAB
    if parts := url_parts(url):
        say(
            f"The workflow runs only on GitHub, and {parts['host']} was taken for it. "
            'For GitLab or another host, delete the workflow and see "Publish the site" in the manual.'
        )
    return ""


def publishing_advice(host: str) -> str:
    if host == _GITLAB:
        step = 'Next: copy the job under "GitLab Pages" on the manual\'s page "Publish the site" into .gitlab-ci.yml.'
    else:
        step = (
            "Next: have your CI run these on the default branch, and put site/ behind your login:\n\n"
            "  catalog-gen check --forbidden\n"
            "  catalog-gen build --site-url URL --to private\n"
        )
    return f"{_no_workflow(host)}\n{step}\nWith a lock, run `catalog-gen update` yourself to propose sources' changes."


def review_advice(host: str, folders: Sequence[str], catalog: str, rules: str) -> str:
    words = [*folders, *(("--catalog", catalog) if catalog else ())]
    options = "".join(f" {shlex.quote(word)}" for word in words) + (" -f RULES_FILE" if rules else "")
    if host == _GITLAB:
        where = "in a .gitlab-ci.yml job for merge requests, with `GIT_DEPTH: 0`"
        base = '"$CI_MERGE_REQUEST_DIFF_BASE_SHA"'
    else:
        where, base = "in your CI for each pull request, in a clone with its whole history", "origin/TARGET_BRANCH"
    lines = [_no_workflow(host), f"To review changes there, install catalog-gen and run these {where}:", ""]
    lines += [f"  catalog-gen {command}{options} --base {base}" for command in ("diff", "check")]
    if rules:
        lines += ["", f"First clone {rules} outside the checkout. RULES_FILE is its mkdocs.yml or zensical.toml."]
    return "\n".join(lines)


def _no_workflow(host: str) -> str:
    return f"This repository is on {host}. `init` has workflows only for GitHub, so it wrote none."
