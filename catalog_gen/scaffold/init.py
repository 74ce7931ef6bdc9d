"""`catalog-gen init`: a configuration and a workflow that publishes, or a workflow that only reviews."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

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
from catalog_gen.git_urls import redact, url_parts
from catalog_gen.model.lock import LOCK_FILE
from catalog_gen.model.settings import Settings
from catalog_gen.paths import is_within, relative
from catalog_gen.scaffold.files import Say, ignore_site, render_template, write_new
from catalog_gen.scaffold.other_hosts import other_host, publishing_advice, review_advice
from catalog_gen.scaffold.roots import lines_to_add, root_for
from catalog_gen.scaffold.runner import installing, own_origin, runs_on
from catalog_gen.scaffold.runner_access import host_access, reaches
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.git.program import git_top

_WORKFLOW = ".github/workflows/skill-catalog.yml"
_REVIEW_WORKFLOW = ".github/workflows/skill-review.yml"

_Root = dict[str, object]  # This is one item of the `roots` setting.


def scaffold(sources: Sequence[str], runner: Sequence[str], say: Say, pages: bool = True) -> None:
    here = os.path.realpath(os.curdir)
    top = git_top(here) or here
    named, roots = _roots(sources, here, top, say)
    docs = "catalog-docs" if any(Path("docs").glob("[!.]*")) else "docs"
    configured = usual_config() or next(filter(os.path.lexists, CONFIG_FILES), "")
    config = read_config(configured) if configured else {}
    options = plugin_options(config)
    settings = settings_in(configured, options)
    extras = "diagrams,zensical" if settings.engine == "zensical" else "diagrams"
    hosts = GitHosts(settings.git_hosts)
    urls = _remote_urls(settings, roots)
    origin, commit = own_origin(hosts)
    access = host_access([*(urls or ["https://github.com/team/repository"]), origin], hosts)
    values: dict[str, object] = {
        "roots": roots,
        "docs": docs,
        "folder": relative(here, top),
        "lock": relative(os.path.join(here, LOCK_FILE), top),
        "hosts": access,
        "export": settings.export,
        "pages": pages,
        "config_file": shlex.quote(relative(os.path.abspath(configured or "mkdocs.yml"), os.path.abspath(os.curdir))),
        "runner": runs_on(runner),
        **installing(f"catalog-gen[{extras}]", origin, commit, say),
    }
    if configured and options is None:
        say(_how_to_add_plugin(configured, values))
    elif configured:
        say(f"Kept {configured}.{lines_to_add(named, settings, hosts, configured)}")
    else:
        write_new(Path("mkdocs.yml"), render_template("mkdocs.yml", values), say)
        write_new(Path(docs, ".gitkeep"), "", say)
    ignore_site(str(config.get("site_dir") or "site"), here, say)
    if host := other_host(top, hosts, say):
        say(publishing_advice(host))
        return
    workflow = Path(os.path.relpath(top), _WORKFLOW)
    _warn_of_plain_http(urls, say)
    if workflow.is_file():
        _warn_of_outdated(workflow, urls, hosts, pages, say)
    if settings.export:
        _explain_export(workflow, say)
    _explain_organisations(roots, say)
    write_new(workflow, render_template("workflow.yml", values), say)
    _say_next_steps(pages, say)


def _roots(sources: Sequence[str], here: str, top: str, say: Say) -> tuple[list[_Root], list[_Root]]:
    """Returns the sources that were named, and those to configure. With none named, that is this folder."""
    if named := [root for text in sources if (root := root_for(text, here, top, say))]:
        return named, named
    if root := root_for(".", here, top, say):
        return [], [root]
    raise CatalogError("This is your home folder. Run `init` in the repository that will publish the catalog.")


def _remote_urls(settings: Settings, roots: Sequence[_Root]) -> list[str]:
    configured = [source.git or source.org for source in settings.sources]
    added = [str(root.get("git") or root.get("org", "")) for root in roots]
    return [url for url in (*configured, *added) if url_parts(url)]


def _how_to_add_plugin(configured: str, values: dict[str, object]) -> str:
    if is_toml(configured):
        return f"Kept {configured}. Add this at its end:\n\n{render_template('plugin.toml', values)}"
    return f"Kept {configured}. Add this under its `plugins`:\n\n{render_template('plugin.yml', values)}"


def _warn_of_plain_http(urls: Sequence[str], say: Say) -> None:
    for url in dict.fromkeys(redact(url) for url in urls if url.startswith("http://")):
        say(f"{url} gets no token: the workflow sends one only over HTTPS. If it needs one, give its https:// address.")


def _warn_of_outdated(workflow: Path, urls: Sequence[str], hosts: GitHosts, pages: bool, say: Say) -> None:
    """An existing workflow is never overwritten, so the user is told what it lacks."""
    name, kept = workflow.as_posix(), workflow.read_text("utf-8", "replace")
    if lacking := [url for url in urls if not reaches(kept, url, hosts)]:
        say(
            f"{name} has no token or HTTPS form for {redact(lacking[0])}. "
            "If it needs one, add the source, delete the workflow and run `init` again."
        )
    if "catalog-gen build" in kept and "--repository" not in kept:
        say(f"{name} may publish private skills in public. Delete it and run `init` again.")
    if not pages and "deploy-pages" in kept:
        say(f"{name} deploys to Pages. Delete it and run `init --no-pages` again.")
    if "catalog-gen update" not in kept and os.path.exists(LOCK_FILE):
        say(f"{name} does not update the lock. Delete it and run `init` again.")


def _explain_export(workflow: Path, say: Say) -> None:
    say("Whoever can read this repository can read every exported skill, on the export's branch.")
    if workflow.is_file() and b"catalog-gen export" not in workflow.read_bytes():
        say(f"{workflow.as_posix()} has no `export` job. Delete it and run `init` again.")


def _explain_organisations(roots: Sequence[_Root], say: Say) -> None:
    for org in (str(root["org"]) for root in roots if "org" in root):
        say(f"{org} was taken as an organisation. The workflow names the secret for a token that can list and read it.")


def _say_next_steps(pages: bool, say: Say) -> None:
    if pages:
        say("Next: set Settings > Pages > Source to GitHub Actions, then commit and push.")
        say("The workflow does not deploy private skills to a public site. Without private Pages, use `--no-pages`.")
    else:
        say('Next: commit and push. To host the site, fill in the workflow\'s step "Upload the site".')
    say("With a lock, also let GitHub Actions create pull requests, under Settings > Actions > General.")


def scaffold_review(sources: Sequence[str], catalog: str, rules: str, runner: Sequence[str], say: Say) -> None:
    """Writes the review workflow, for a repository that has skills and publishes no site."""
    here = os.path.realpath(os.curdir)
    if not (top := git_top(here)):
        raise CatalogError("This is no git checkout. Run `init --review` in the repository that holds the skills.")
    folders = _folders_within(top, sources)
    if redact(catalog) != catalog or redact(rules) != rules:
        raise CatalogError(
            "The catalog's URL holds credentials. Leave them out: the workflow shows where a token goes."
        )
    rules_source = source_options(rules) if rules else {}
    if rules and "git" not in rules_source:
        raise CatalogError(f"`{rules}` is no git URL. Give `--rules` the catalog's repository, as URL or URL#REF:PATH.")
    if rules and not folders:  # Otherwise, the catalog's own sources would be reviewed.
        folders = [here]
    if host := other_host(top, GitHosts(), say):
        say(review_advice(host, [relative(folder, here) or "." for folder in folders], catalog, rules))
        return
    origin, commit = own_origin(GitHosts())
    values = {
        "hosts": host_access([origin, str(rules_source.get("git", ""))], GitHosts()),
        "runner": runs_on(runner),
        "folder": relative(here, top),
        "sources": "".join(f" {shlex.quote(relative(folder, here) or '.')}" for folder in folders),
        "catalog": catalog,
        "rules": rules_source,
        "config_files": CONFIG_FILES,
        **installing("catalog-gen", origin, commit, say),
    }
    workflow = Path(os.path.relpath(top), _REVIEW_WORKFLOW)
    if rules and workflow.is_file() and b"RULES_URL" not in workflow.read_bytes():
        say(f"{workflow.as_posix()} does not apply the catalog's rules. Delete it and run `init` again.")
    write_new(workflow, render_template("review.yml", values), say)
    say("Next: commit and push. Each pull request's review is in the summary of its Skill review job.")


def _folders_within(top: str, sources: Sequence[str]) -> list[str]:
    folders = [os.path.realpath(text) for text in sources]
    for text, folder in zip(sources, folders, strict=True):
        if not os.path.exists(folder) or not is_within(folder, top):
            raise CatalogError(
                f"`{redact(text)}` is no folder of this repository. For others' skills, use `--catalog`."
            )
    return folders
