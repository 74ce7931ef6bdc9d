"""`status`: the skills that are installed here, against a published catalog."""

import os
from collections import Counter

import click

from catalog_gen.agents.profiles import PLUGIN_AGENT
from catalog_gen.config.project import Project
from catalog_gen.hosts.report import path_to_open
from catalog_gen.model.settings import Settings
from catalog_gen.model.skills import Skill, is_sample
from catalog_gen.parse.invisible import visible
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.copy_commands import SITE_PLACEHOLDER
from catalog_gen.query.published import is_early
from catalog_gen.query.status import Standing, Standings, update_command
from catalog_gen.render.formats import to_json
from catalog_gen.sources.published import Published
from catalog_gen.text import count, one_line

_COLOURS = {"current": "green", "unknown": None, "removed": "red"}


def print_status(published: Published, form: str) -> None:
    # With an agent, the folders above this one count too.
    pipeline, standings = Pipeline(Project(Settings(), os.getcwd()), PLUGIN_AGENT), Standings(published.index)
    installed = [s for s in pipeline.catalog().skills.values() if s.tier in ("project", "global") and not is_sample(s)]
    rows = [
        _row(skill, standings.of(skill, pipeline.reader.bundle(skill)), published)
        for skill in sorted(installed, key=lambda skill: (skill.tier != "project", skill.name, skill.path))
    ]
    if form == "json":
        click.echo(to_json(rows), nl=False)
    else:
        for row in rows:
            _print_row(row)
    if any(f" {SITE_PLACEHOLDER}/" in row.get("command", "") for row in rows):
        click.echo(f"Put the address of the catalog's site in place of {SITE_PLACEHOLDER}.", err=True)
    if is_early(published.index):
        click.echo(
            "This index is from an earlier release, and has no history or commands. An outdated skill cannot be told"
            " from an edited one, nor a removed one from an unknown one. Build the site again to get those.",
            err=True,
        )
    tally = ", ".join(f"{number:,} {state}" for state, number in sorted(Counter(r["status"] for r in rows).items()))
    click.echo(f"{count(len(rows), 'skill')}: {tally}." if rows else "No agent's folder here has a skill.", err=True)


def _row(skill: Skill, standing: Standing, published: Published) -> dict[str, str]:
    row = {"name": skill.name, "path": path_to_open(skill.location), "status": standing.status}
    more = {"reason": one_line(standing.reason)}
    if standing.entry and standing.status != "current":
        more["page"] = published.page(standing.entry)
    if standing.entry and standing.status in ("outdated", "edited"):
        more["command"] = update_command(standing.entry, published.url, skill.tier == "global")
    return row | {key: value for key, value in more.items() if value}


def _print_row(row: dict[str, str]) -> None:
    status = click.style(f"{row['status']:<10}", fg=_COLOURS.get(row["status"], "yellow"), bold=True)
    click.echo(visible(f"{status}  {one_line(row['name'])}  {one_line(row['path'])}"))
    for label, key in (("", "reason"), ("page: ", "page"), ("update: ", "command")):
        if key in row and row["status"] != "unknown":
            click.echo(visible(f"{'':12}{label}{one_line(row[key])}"))
