"""`catalog-gen init`: a configuration and a GitHub Pages workflow, or a workflow that only reviews."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import click
from jinja2 import Environment, FileSystemLoader

from catalog_gen.config.project import (
    CONFIG_FILES,
    is_toml,
    plugin_options,
    read_config,
    settings_in,
    source_options,
    usual_config,
)
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import is_ssh, redact, shareable, url_parts
from catalog_gen.hosts.runner_access import host_access
from catalog_gen.model.lock import LOCK_FILE
from catalog_gen.model.settings import Settings
from catalog_gen.paths import is_within, relative
from catalog_gen.render.environment import TEMPLATES
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.git.program import ask_git, git_top

_WORKFLOW = ".github/workflows/skill-catalog.yml"
_REVIEW_WORKFLOW = ".github/workflows/skill-review.yml"


def scaffold(sources: Sequence[str], runner: Sequence[str]) -> None:
    here = os.path.realpath(os.curdir)
    top = git_top(here) or here
    named = [root for text in sources if (root := _root(text, here, top))]
    roots = named or list(filter(None, [_root(".", here, top)]))
    if not roots:
        raise CatalogError("This is your home folder. Run `init` in the repository that will publish the catalog.")
    docs = "catalog-docs" if any(Path("docs").glob("[!.]*")) else "docs"
    configured = usual_config() or next(filter(os.path.lexists, CONFIG_FILES), "")
    config = read_config(configured) if configured else {}
    options = plugin_options(config)
    settings = settings_in(configured, options)
    extras = "diagrams,zensical" if settings.engine == "zensical" else "diagrams"
    hosts = GitHosts(settings.git_hosts)
    urls = [source.git for source in settings.sources]
    urls = list(filter(url_parts, [*urls, *(str(root.get("git", "")) for root in roots)]))
    origin, commit = _own_origin(hosts)
    access = host_access([*(urls or ["https://github.com/team/repository"]), origin], hosts)
    values: dict[str, object] = {
        "roots": roots,
        "docs": docs,
        "folder": relative(here, top),
        "lock": relative(os.path.join(here, LOCK_FILE), top),
        "hosts": access,
        "export": settings.export,
        "runner": _runs_on(runner),
        **_installing(f"catalog-gen[{extras}]", origin, commit),
    }
    if is_toml(configured) and options is None:
        _say(f"Kept {configured}. Add this at its end:\n\n{_render('plugin.toml', values)}")
    elif configured and options is None:
        _say(f"Kept {configured}. Add this under its `plugins`:\n\n{_render('plugin.yml', values)}")
    elif configured:
        _say(f"Kept {configured}.{_lines_to_add(named, settings, hosts, configured)}")
    else:
        _write(Path("mkdocs.yml"), _render("mkdocs.yml", values))
        _write(Path(docs, ".gitkeep"), "")
    _ignore(str(config.get("site_dir") or "site"), here)
    workflow = Path(os.path.relpath(top), _WORKFLOW)
    if workflow.is_file():
        kept = workflow.read_text("utf-8", "replace")
        if lacking := [url for url in urls if not _reaches(kept, url, hosts)]:
            _say(
                f"{workflow.as_posix()} has no token or HTTPS form for {redact(lacking[0])}. "
                "If it needs one, add the source, delete the workflow and run `init` again."
            )
        if "catalog-gen update" not in kept and os.path.exists(LOCK_FILE):
            _say(f"{workflow.as_posix()} does not update the lock. Delete it and run `init` again.")
    if values.get("export"):
        _say("Whoever can read this repository can read every exported skill, on the export's branch.")
        if workflow.is_file() and b"catalog-gen export" not in workflow.read_bytes():
            _say(f"{workflow.as_posix()} has no `export` job. Delete it and run `init` again.")
    _write(workflow, _render("workflow.yml", values))
    _say("Next: set Settings > Pages > Source to GitHub Actions, then commit and push.")
    _say("With a lock, also let GitHub Actions create pull requests, under Settings > Actions > General.")
    _say("The Pages site of a private repository is PUBLIC unless your plan offers private Pages.")


def scaffold_review(sources: Sequence[str], catalog: str, rules: str, runner: Sequence[str]) -> None:
    """For a repository that holds skills and publishes no site."""
    here = os.path.realpath(os.curdir)
    if not (top := git_top(here)):
        raise CatalogError("This is no git checkout. Run `init --review` in the repository that holds the skills.")
    folders = [os.path.realpath(text) for text in sources]
    for text, folder in zip(sources, folders, strict=True):
        if not os.path.exists(folder) or not is_within(folder, top):
            raise CatalogError(
                f"`{redact(text)}` is no folder of this repository. For others' skills, use `--catalog`."
            )
    if redact(catalog) != catalog or redact(rules) != rules:
        raise CatalogError(
            "The catalog's URL holds credentials. Leave them out: the workflow shows where a token goes."
        )
    rules_source = source_options(rules) if rules else {}
    if rules and "git" not in rules_source:
        raise CatalogError(f"`{rules}` is no git URL. Give `--rules` the catalog's repository, as URL or URL#REF:PATH.")
    if rules and not folders:  # or the catalog's own sources would be reviewed
        folders = [here]
    origin, commit = _own_origin(GitHosts())
    values = {
        "hosts": host_access([origin, str(rules_source.get("git", ""))], GitHosts()),
        "runner": _runs_on(runner),
        "folder": relative(here, top),
        "sources": "".join(f" {shlex.quote(relative(folder, here) or '.')}" for folder in folders),
        "catalog": catalog,
        "rules": rules_source,
        "config_files": CONFIG_FILES,
        **_installing("catalog-gen", origin, commit),
    }
    workflow = Path(os.path.relpath(top), _REVIEW_WORKFLOW)
    if rules and workflow.is_file() and b"RULES_URL" not in workflow.read_bytes():
        _say(f"{workflow.as_posix()} does not apply the catalog's rules. Delete it and run `init` again.")
    _write(workflow, _render("review.yml", values))
    _say("Next: commit and push. Each pull request's review is in the summary of its Skill review job.")


def _installing(package: str, url: str, commit: str) -> dict[str, object]:
    if not url:
        _say("CI cannot fetch this copy of catalog-gen. Set the repository variable CATALOG_GEN_URL to its HTTPS URL.")
    requirement = f"git+{url}@{commit}" if commit else url
    return {"package": package, "requirement": url and shlex.quote(f"{package} @ {requirement}")}


def _runs_on(labels: Sequence[str]) -> str:
    if not all(map(str.strip, labels)):
        raise CatalogError("`--runner` is empty. Give a label, such as `self-hosted`.")
    return json.dumps(labels[0] if len(labels) == 1 else labels) if labels else "ubuntu-latest"


def _lines_to_add(roots: Sequence[dict[str, object]], settings: Settings, hosts: GitHosts, file: str) -> str:
    def place(git: object = "", ref: object = "", path: object = "", **_: object) -> tuple[object, ...]:
        return hosts.web_url(str(git)) or git, ref, os.path.normpath(str(path))

    listed = {place(each.git, each.ref, each.path) for each in settings.sources}
    if settings.uses_defaults:
        listed.add(place())
    if not (new := [root for root in roots if place(**root) not in listed]):
        return ""
    if settings.uses_defaults:  # `roots` replaces them, and this folder would be lost.
        new.insert(0, source_options("."))
    if is_toml(file):
        lines = _render("plugin.toml", {"roots": new}).splitlines(keepends=True)
        if settings.roots is None:
            return f" Add this under `{lines[0].strip()}`:\n\n{''.join(lines[1:])}"
        return f" Add this to its `roots`:\n\n{''.join(lines[2:-1])}"
    lines = _render("plugin.yml", {"roots": new}).splitlines(keepends=True)
    if settings.roots is None:
        return f" Add this under `catalog-gen:` in its `plugins`:\n\n{''.join(lines[1:])}"
    return f" Add this under its `roots`:\n\n{''.join(lines[2:])}"


def _reaches(workflow: str, url: str, hosts: GitHosts) -> bool:
    starts = [start for access in host_access([url], hosts) for start in access.rewrites]
    return all(f'"{start}"' in workflow for start in starts if redact(url).startswith(start))


def _ignore(site_dir: str, here: str) -> None:
    """From this folder only: a bare `site/` would hide a skill of that name too."""
    folder, file = os.path.realpath(site_dir), Path(".gitignore")
    if folder == here or not is_within(folder, here) or file.is_symlink() or ask_git("ls-files", folder, cwd=here):
        return
    name = re.sub(r"[\\*?\[]", r"\\\g<0>", relative(folder, here))
    kept = file.read_bytes() if file.exists() else b""
    if name in (line.strip().strip("/") for line in kept.decode("utf-8-sig", "replace").splitlines()):
        return
    ending = b"\r\n" if b"\r\n" in kept else b"\n"
    with file.open("ab") as appended:
        appended.write((ending if kept and not kept.endswith(b"\n") else b"") + f"/{name}/".encode() + ending)
    _say(f"Added /{name}/ to .gitignore")


def _say(message: str) -> None:
    click.echo(message, err=True)


def _root(text: str, here: str, top: str) -> dict[str, object] | None:
    options = source_options(text)
    if url := str(options.get("git", "")):
        if redact(url) != url:
            _say(f"The credentials of {redact(url)} were left out. The workflow shows where the token goes.")
        return options | {"git": redact(url)}
    folder, home = os.path.realpath(os.path.expanduser(text)), os.path.realpath(os.path.expanduser("~"))
    if not os.path.exists(folder):
        raise CatalogError(f"The source `{text}` does not exist. Correct the path.")
    if folder == home or (
        is_within(folder, home) and relative(folder, home).startswith(".") and not is_within(folder, top)
    ):
        _say(f"Left out {text}: skills in your home folder are personal, and CI does not have them.")
        return None
    if not is_within(folder, top):
        origin = shareable(ask_git("config", "remote.origin.url", cwd=folder)) if git_top(folder) == folder else ""
        if origin:
            return {"git": origin}
        _say(f"{text} is outside this repository, so CI will not have it. Give its git URL instead.")
    return options | {"path": relative(folder, here) or "."}


def _own_origin(hosts: GitHosts) -> tuple[str, str]:
    """The URL and commit that pip got this copy from, in a form that CI can fetch; empty if there is none."""
    with suppress(PackageNotFoundError, ValueError):
        origin = json.loads(distribution("catalog-gen").read_text("direct_url.json") or "{}")
        url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id", "")
        if url.startswith("file:"):
            clone = url2pathname(urlsplit(url).path)
            if not os.path.isdir(clone):
                return "", ""
            url = ask_git("config", "remote.origin.url", cwd=clone)
            commit = commit or ask_git("rev-parse", "HEAD", cwd=clone)
        return hosts.https_url(url) if is_ssh(url) else shareable(url), commit
    return "", ""


def _render(name: str, values: dict[str, object]) -> str:
    # GitHub's own expressions use double braces.
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES / "init"),
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["yaml"] = lambda value: json.dumps(value, ensure_ascii=False)
    return environment.get_template(f"{name}.jinja").render(values)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
        _say(f"Wrote {path.as_posix()}")
    except FileExistsError:
        _say(f"Kept {path.as_posix()}")
