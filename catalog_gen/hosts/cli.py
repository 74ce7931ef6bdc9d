"""Parses the command line and delegates. Imports wait until a command needs them, so `--help` is instant."""

import gc
import io
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

import click

from catalog_gen import __version__
from catalog_gen.collector import collect_rarely
from catalog_gen.errors import CatalogError
from catalog_gen.model.audience import Audience

if TYPE_CHECKING:
    from catalog_gen.config.project import Project
    from catalog_gen.sources.published.catalog import Published

F = TypeVar("F", bound=Callable[..., Any])


def _sources(command: F) -> F:
    command = click.option("--offline", is_flag=True, help="Use cached git sources; fetch nothing.")(command)
    command = click.option("-f", "--config-file", metavar="FILE", help="Use this mkdocs.yml or zensical.toml.")(command)
    return click.argument("sources", nargs=-1, metavar="[SOURCE]...")(command)


def _format(*choices: str) -> Callable[[F], F]:
    return click.option("--format", "output_format", type=click.Choice(choices), default=choices[0], show_default=True)


class _AgentOption(click.Option):
    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from catalog_gen.agents.profiles import PROFILES

        self.help = f"Answer as this agent would: {', '.join(PROFILES)}, or your own."
        return super().get_help_record(ctx)


_agent = click.option("--agent", metavar="ID", cls=_AgentOption)


def _catalog(purpose: str, required: bool = False) -> Callable[[F], F]:
    text = f"{purpose} a published catalog: a site's URL or folder, or its index."
    return click.option("--catalog", metavar="URL_OR_FILE", required=required, help=text)


_patch = click.option("--patch", is_flag=True, help="Also print the changed lines of each file that ships.")
_skip_unreachable = click.option(
    "--skip-unreachable", is_flag=True, help="With --base: go on without the git sources that cannot be fetched."
)


def _visibility(context: click.Context, option: click.Parameter, typed: str | None) -> str | None:
    """Accepts a CI system's own word for visibility, which is empty where the system does not say."""
    if typed is None:
        return None
    word = typed.strip().lower() or "unknown"
    word = "private" if word == "internal" else word
    return str(click.Choice(["public", "private", "unknown"]).convert(word, option, context))


def _audience(command: F) -> F:
    for name, text in (
        ("--repository", "With --to: who can read the catalog's own repository.  [default: unknown]"),
        ("--to", "Who will be able to read the result. Unless private, refuse what may not be public."),
    ):
        command = click.option(name, metavar="public|private|unknown", callback=_visibility, help=text)(command)
    return command


def _published(catalog: str, options: dict[str, Any]) -> "Published":
    from catalog_gen.sources.published.catalog import Published

    if options.get("sources") or options.get("config_file"):
        raise CatalogError("This answer comes from either sources or `--catalog`, not both. Leave one out.")
    return Published(catalog, options.get("offline", False))


def _project(options: dict[str, Any]) -> "Project":
    from catalog_gen.config.project import open_project

    project = open_project(options["sources"], options["config_file"], options["offline"])
    project = replace(project, skips_unreachable=options.get("skip_unreachable", False))
    if options.get("to"):
        project = replace(project, audience=Audience(options["to"], options["repository"] or "unknown"))
    if (catalog := options.get("catalog")) is None:
        return project
    return replace(project, published=_published(catalog, {"offline": options["offline"]}).index)


def _site_project(options: dict[str, Any]) -> "Project":
    if options["sources"] and options["config_file"]:
        raise CatalogError("A site is built from either sources or a configuration file, not both.")
    return _project(options)


def _runner(project: "Project") -> ModuleType:
    runners = {"mkdocs": "mkdocs_runner", "zensical": "zensical.runner"}
    return import_module(f"catalog_gen.hosts.{runners[project.settings.engine]}")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would exit with 1, which means that there are findings.
            click.echo("\nInterrupted.", err=True)
            sys.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="catalog-gen")
def commands() -> None:
    """Find your agent skills, build a site of them, and learn which copy each agent will load.

    A SOURCE is a folder or a git URL (URL#REF:PATH for a branch and a folder in it). With none, the
    catalog-gen settings in ./zensical.toml or ./mkdocs.yml apply; without those, the current folder
    and the agents' folders in your home folder.
    """


@commands.command()
@_sources
@click.option("-d", "--site-dir", metavar="DIR", help="Where to put the site.  [default: site]")
@click.option("--site-url", metavar="URL", help="Where the site will be published.")
@click.option("--strict", is_flag=True, help="Fail on the findings that fail `check`.")
@_audience
def build(site_dir: str | None, site_url: str | None, strict: bool, **options: Any) -> None:
    """Build the site."""
    project = _site_project(options)
    sys.exit(0 if _runner(project).build_site(project, site_dir, site_url, strict) else 1)


@commands.command()
@_sources
@click.option("-d", "--dir", "folder", metavar="DIR", required=True, help="Where to put the marketplace.")
@click.option("--site-url", metavar="URL", help="Where the site is published, for the lookup skill.")
@_audience
def export(folder: str, site_url: str | None, **options: Any) -> None:
    """Write the catalog as one marketplace, for Claude Code, Codex and Copilot."""
    from catalog_gen.hosts.exporting import run_export

    sys.exit(0 if run_export(_project(options), folder, site_url) else 1)


@commands.command()
@_sources
@click.option("-a", "--dev-addr", metavar="HOST:PORT", help="Where to listen.  [default: 127.0.0.1:8000]")
def serve(dev_addr: str | None, **options: Any) -> None:
    """Serve the site, and reload it when a skill changes."""
    serve_site = _runner(_site_project(options)).serve_site
    serve_site(lambda: _site_project(options), dev_addr, not options["sources"] and not options["config_file"])


@commands.command()
@_sources
@_format("yaml", "json", "prompt")
@_agent
@_catalog("Answer from")
@click.option("--collection", metavar="NAME", help="Only the skills of this collection.")
def index(output_format: str, agent: str | None, collection: str | None, catalog: str | None, **options: Any) -> None:
    """Print the index."""
    if catalog is not None:
        from catalog_gen.hosts.published import print_published_index

        print_published_index(_published(catalog, options), output_format, agent, collection)
    else:
        from catalog_gen.hosts.queries import print_index

        print_index(_project(options), output_format, agent, collection)


@commands.command()
@_sources
@_format("text", "json", "github")
@click.option("--fail-on", type=click.Choice(["error", "warning", "info", "never"]), help="[default: error]")
@click.option("--all", "everything", is_flag=True, help="List every finding, not only the first few of each rule.")
@click.option("--fix", is_flag=True, help="First fix what has one right answer, in the files themselves.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, as a patch, and write nothing.")
@click.option("--base", metavar="REF", help="Report only the findings that are new since this branch or commit.")
@click.option("--forbidden", is_flag=True, help="Report only the rules that the settings raise to `error`.")
@_skip_unreachable
@_catalog("Also see the other repositories of")
@_audience
def check(
    base: str | None, output_format: str, fail_on: str | None, everything: bool, fix: bool, diff: bool, **options: Any
) -> None:
    """Print findings. Exits 0 if none fails, 1 if any does, 2 if it could not run."""
    from catalog_gen.hosts.checking import print_findings
    from catalog_gen.hosts.fixing import apply_fixes, print_patch

    if diff and output_format != "text":
        raise CatalogError("`--diff` prints a patch. Leave out `--format`.")
    project, fetcher, written = _project(options), None, True
    if diff:  # `--to` is checked once, with the findings.
        fetcher = print_patch(replace(project, audience=None))
    elif fix:
        fetcher, written = apply_fixes(replace(project, audience=None))
    passed = print_findings(
        project, None if diff else output_format, fail_on, everything, fetcher, base, options["forbidden"]
    )
    sys.exit(2 if not written else 0 if passed else 1)


@commands.command()
@_sources
@_format("text", "markdown", "json")
@click.option("--base", metavar="REF", required=True, help="The branch, tag or commit to compare with.")
@_skip_unreachable
@_catalog("Also see the other repositories of")
@_patch
def diff(base: str, output_format: str, patch: bool, **options: Any) -> None:
    """Say what the working tree changes since REF, riskiest first."""
    from catalog_gen.hosts.reviewing import print_review

    print_review(_project(options), base, output_format, patch)


@commands.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("-f", "--config-file", metavar="FILE", help="Use this mkdocs.yml or zensical.toml.")
@_format("text", "markdown", "json")
@click.option("--dry-run", is_flag=True, help="Print the review, and write nothing.")
@_patch
def update(names: tuple[str, ...], config_file: str | None, output_format: str, dry_run: bool, patch: bool) -> None:
    """Lock git sources at their newest commits, and say what that changes.

    With NAME, only that source or fetched plugin moves.
    """
    from catalog_gen.config.project import open_project
    from catalog_gen.hosts.updating import run_update

    run_update(open_project(config_file=config_file), names, output_format, dry_run, patch)


@commands.command()
@click.argument("name")
@_sources
@_agent
def resolve(name: str, agent: str | None, **options: Any) -> None:
    """Say which copy NAME reaches, and why. Exits 1 if none."""
    from catalog_gen.hosts.resolving import print_resolution

    sys.exit(0 if print_resolution(_project(options), name, agent) else 1)


@commands.command()
@click.argument("request")
@_sources
@_format("text", "json")
@click.option("-n", "--limit", type=click.IntRange(1), default=10, show_default=True, help="How many to list.")
@click.option("--agent", metavar="ID", help="Rank only what this agent's model is offered.")
@_catalog("Answer from, or rank SOURCE among,")
def match(request: str, output_format: str, limit: int, agent: str | None, catalog: str | None, **options: Any) -> None:
    """Rank skills for REQUEST, by the words they share."""
    if catalog is not None and (options["sources"] or options["config_file"]):
        from catalog_gen.hosts.drafts import print_draft_matches

        print_draft_matches(_project(options | {"catalog": catalog}), request, output_format, limit, agent)
    elif catalog is not None:
        from catalog_gen.hosts.published import print_published_matches

        print_published_matches(_published(catalog, options), request, output_format, limit, agent)
    else:
        from catalog_gen.hosts.queries import print_matches

        print_matches(_project(options), request, output_format, limit, agent)


def _statuses(context: click.Context, option: click.Parameter, typed: str | None) -> set[str]:
    known = click.Choice(["outdated", "edited", "deprecated", "removed", "retired", "unknown"])
    return {known.convert(word.strip(), option, context) for word in (typed or "").split(",") if word.strip()}


@commands.command()
@_catalog("Compare with", required=True)
@_format("text", "json")
@click.option(
    "--fail-on",
    metavar="STATUS,...",
    callback=_statuses,
    help="Exit with 1 if a skill or plugin has one of these, such as outdated,removed.",
)
def status(catalog: str, output_format: str, fail_on: set[str]) -> None:
    """Say whether the skills in this project and your home folder are current. Changes nothing."""
    from catalog_gen.hosts.status import print_status

    if failing := sorted(fail_on & print_status(_published(catalog, {}), output_format)):
        click.echo(f"Failed, since something here is {' or '.join(failing)}.", err=True)
        raise SystemExit(1)


@commands.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(exists=True, dir_okay=False))
def usage(files: tuple[str, ...]) -> None:
    """Print each skill's daily uses as CSV, from agents' logs.

    A FILE holds the agents' OpenTelemetry logs and traces as OTLP/JSON lines, and may be gzipped.
    """
    from catalog_gen.hosts.counting import print_usage

    print_usage(files)


@commands.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--no-pages", is_flag=True, help="Leave the site as an artifact, for an upload step of your own.")
@click.option("--review", is_flag=True, help="Write only a workflow that reviews pull requests; no site.")
@click.option("--catalog", metavar="URL_OR_FILE", help="With --review: a published catalog to review against.")
@click.option("--rules", metavar="GIT_URL", help="With --review: the catalog's repository, whose rules apply.")
@click.option("--runner", metavar="LABEL", multiple=True, help="A label of the runner.  [default: ubuntu-latest]")
def init(
    sources: tuple[str, ...],
    no_pages: bool,
    review: bool,
    catalog: str | None,
    rules: str | None,
    runner: tuple[str, ...],
) -> None:
    """Write mkdocs.yml and a GitHub workflow. Overwrites nothing."""
    from catalog_gen.scaffold.init import scaffold, scaffold_review

    def say(message: str) -> None:
        click.echo(message, err=True)

    if review:
        scaffold_review(sources, catalog or "", rules or "", runner, say)
    elif catalog or rules:
        raise CatalogError(f"`{'--catalog' if catalog else '--rules'}` is for the review workflow. Add `--review`.")
    else:
        scaffold(sources, runner, say, pages=not no_pages)


def main() -> None:
    # Without UTF-8 mode, file names and so ids depend on the locale. Windows has neither that fault nor a true exec.
    if sys.platform != "win32" and sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "catalog_gen", *sys.argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    collect_rarely()
    try:
        commands(prog_name="catalog-gen")
    except (CatalogError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
    finally:
        gc.freeze()  # Otherwise, exiting would first search everything for garbage.
