"""`status`: the skills that are installed here, against a published catalog."""

import os
from collections import Counter

import click

from catalog_gen.agents.profiles import PLUGIN_AGENT
from catalog_gen.config.project import Project
from catalog_gen.model.settings import Settings
from catalog_gen.model.skills import Skill, is_sample
from catalog_gen.model.sources import Install
from catalog_gen.parse.audit.invisible import visible
from catalog_gen.paths import relative
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.install.copy_commands import SITE_PLACEHOLDER
from catalog_gen.query.install.updates import add_arguments, update_of
from catalog_gen.query.published import is_early
from catalog_gen.query.status.plugins import is_plugins_own, plugin_digest, plugin_status
from catalog_gen.query.status.skills import SkillStatus, StatusChecker
from catalog_gen.render.formats import to_json
from catalog_gen.sources.install_records import InstallRecords
from catalog_gen.sources.published.catalog import Published
from catalog_gen.sources.published.installed import digests_in
from catalog_gen.sources.published.own_copies import skills_elsewhere
from catalog_gen.text import count, one_line, printable

_COLOURS = {"current": "green", "unknown": None, "removed": "red", "retired": "red"}


def print_status(published: Published, output_format: str) -> set[str]:
    """Returns the statuses that were found."""
    # With an agent, the folders above this one count too.
    pipeline = Pipeline(Project(Settings(), os.getcwd()), PLUGIN_AGENT, shows_text=False)
    checker = StatusChecker(published.index, skills_elsewhere(published.index, pipeline.reader), pipeline.records)
    records = InstallRecords(pipeline.reader.disk)
    installed = [s for s in pipeline.catalog().skills.values() if s.tier in ("project", "global") and not is_sample(s)]
    rows = [
        _row(skill, checker.of(skill, pipeline.reader.bundle(skill), records.of(skill)), published)
        for skill in sorted(installed, key=lambda skill: (skill.tier != "project", skill.name, skill.path))
    ]
    for finding in records.findings:
        click.echo(f"Warning: {finding.path}: {finding.message} {finding.remedy}", err=True)
    marketplaces = {entry.marketplace for entry in published.index.exported}
    installs = pipeline.reader.discovery.state.installs
    plugins = [_plugin_row(each, published) for each in installs if each.marketplace in marketplaces]
    if output_format == "json":
        click.echo(to_json(rows + plugins), nl=False)
    else:
        for row in rows + plugins:
            _print_row(row)
    if any(f" {SITE_PLACEHOLDER}/" in row.get("command", "") for row in rows):
        click.echo(f"Put the address of the catalog's site in place of {SITE_PLACEHOLDER}.", err=True)
    if is_early(published.index):
        click.echo(
            "This index is from an earlier release, and has no history or commands. An outdated skill cannot be told"
            " from an edited one, nor a removed one from an unknown one. Build the site again to get those.",
            err=True,
        )
    click.echo(_tally(rows, "skill") if rows else "No agent's folder here has a skill.", err=True)
    if plugins:
        click.echo(_tally(plugins, "plugin"), err=True)
    return {row["status"] for row in rows + plugins}


def _tally(rows: list[dict[str, str]], noun: str) -> str:
    tally = ", ".join(f"{number:,} {state}" for state, number in sorted(Counter(r["status"] for r in rows).items()))
    return f"{count(len(rows), noun)}: {tally}."


def _plugin_row(install: Install, published: Published) -> dict[str, str]:
    result = plugin_status(published.index, install, plugin_digest(digests_in(install.folder, is_plugins_own)))
    row = {"name": f"{install.plugin}@{install.marketplace}", "path": printable(install.folder), "agent": install.agent}
    return row | {key: one_line(value) for key, value in result._asdict().items() if value}


def _row(skill: Skill, result: SkillStatus, published: Published) -> dict[str, str]:
    row = {"name": skill.name, "path": _path_to_open(skill), "status": result.status}
    more = {"reason": one_line(result.reason)}
    if result.entry and result.status != "current":
        more["page"] = published.page(result.entry)
    if result.entry and result.origin:
        add = add_arguments(result.entry.install, published.url)
        folder = relative(skill.real_folder, os.path.realpath(os.curdir))
        more["command"], note = update_of(result.origin, add, folder, skill.tier)
        more["reason"] = one_line(f"{result.reason} {note}").strip()
    return row | {key: value for key, value in more.items() if value}


def _path_to_open(skill: Skill) -> str:
    """Returns a path from the current folder or from `~`."""
    if skill.repository.kind == "home":
        return skill.location.shown
    return printable(relative(skill.repository.absolute(skill.location.path), os.path.realpath(os.curdir)))


def _print_row(row: dict[str, str]) -> None:
    status = click.style(f"{row['status']:<10}", fg=_COLOURS.get(row["status"], "yellow"), bold=True)
    click.echo(visible(f"{status}  {one_line(row['name'])}  {one_line(row['path'])}"))
    for label, key in (("", "reason"), ("page: ", "page"), ("update: ", "command")):
        if key in row:
            click.echo(visible(f"{'':12}{label}{one_line(row[key])}"))
