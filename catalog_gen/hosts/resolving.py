"""Prints which copy a name reaches."""

import click

from catalog_gen.config.project import Project
from catalog_gen.hosts.queries import read_catalog
from catalog_gen.parse.invisible import visible
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.resolve import in_agent, in_catalog, nearest_names
from catalog_gen.text import count, one_line, printable


def _say(line: str) -> None:
    click.echo(visible(line))


def print_resolution(project: Project, typed: str, agent: str | None) -> bool:
    """True if the name reaches a skill."""
    with Pipeline(project, agent) as pipeline:
        catalog = read_catalog(pipeline)
    profile, name = pipeline.profiles[agent] if agent else None, printable(typed.strip().lstrip("/$"))
    if profile:
        copies = in_agent(catalog, profile, pipeline.verdicts(catalog, profile.id), name)
    else:
        copies = in_catalog(catalog, name)
    if not copies:
        near = nearest_names(catalog, name)
        _say(f"No skill is named {name}." + (f" Nearest: {', '.join(near)}" if near else ""))
        return False
    reached = [copy for copy in copies if copy.reached]
    outcome = one_line(reached[0].path) if len(reached) == 1 else count(len(reached), "copy") if reached else "nothing"
    if len(reached) > 1:
        outcome += ", with no single winner"
    _say(f"{name} reaches {outcome} ({f'{profile.name}, {profile.basis}' if profile else 'catalog order'})\n")
    for number, copy in enumerate(copies, 1):
        status = click.style(copy.status, fg="green" if copy.reached else "yellow", bold=True)
        _say(f"{number}. {one_line(copy.path)}  [{copy.skill.tier}, {copy.skill.repository.name}]")
        _say(f"   {status}: {one_line(copy.reason)}")
        for label, text in (("deprecated", copy.skill.facts.deprecated), ("invoke", copy.invoke), ("fix", copy.fix)):
            if text:
                _say(f"   {label}: {one_line(text)}")
    return bool(reached)
