"""Prints which copy a name reaches."""

import click

from catalog_gen.analyse.in_use import Uses
from catalog_gen.analyse.precedence import projects_of
from catalog_gen.config.project import Project
from catalog_gen.hosts.stale import read_catalog
from catalog_gen.model import rules
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Judged
from catalog_gen.model.sources import Repository
from catalog_gen.model.verdict import Verdict
from catalog_gen.parse.audit.invisible import visible
from catalog_gen.parse.credentials.masking import masked_text
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.query.resolve import Copy, in_agent, in_catalog, namesakes, nearest_names
from catalog_gen.text import count, one_line, printable, series


def _say(line: str) -> None:
    click.echo(visible(masked_text(line)))  # To start quickly, `resolve` reads the files unmasked.


def print_resolution(project: Project, typed: str, agent: str | None) -> bool:
    """Returns true if the name reaches a skill."""
    name = printable(typed.strip().lstrip("/$"))
    with Pipeline(project, agent, shows_text=False) as pipeline:
        catalog = read_catalog(pipeline)
        skills = namesakes(catalog, name)
        snapshot = pipeline.routed(pipeline.bundled(catalog), skills)
    if profile := pipeline.profiles[agent] if agent else None:
        outcomes = Outcomes(snapshot)
        verdicts = {**snapshot.verdicts[profile.id], **{s.id: _answer(outcomes, s, profile.id) for s in skills}}
        copies = in_agent(catalog, profile, verdicts, name)
    else:
        copies = in_catalog(snapshot, name)
    if not copies:
        near = nearest_names(catalog, name)
        _say(f"No skill is named {name}." + (f" Nearest: {', '.join(near)}" if near else ""))
        for finding in catalog.source_findings:
            is_about_it = finding.rule == rules.PLUGIN_NOT_INSTALLED.name and name.startswith(f"{finding.plugin}:")
            if is_about_it and agent in (None, finding.agent):
                _say(f"{finding.path}: {finding.message}")
        return False
    reached = [copy for copy in copies if copy.reached]
    basis = f"{profile.name}, {profile.basis}" if profile else "catalog order"
    _say(f"{name} {_headline(copies)} ({basis})\n")
    if not profile:
        _print_uses(snapshot, name, [copy.skill for copy in copies])
        _say("In the catalog's order, which the index follows and an agent may not:")
    for number, copy in enumerate(copies, 1):
        status = click.style(copy.status, fg="green" if copy.reached else "yellow", bold=True)
        _say(f"{number}. {one_line(copy.path)}  [{copy.skill.tier}, {copy.skill.repository.name}]")
        _say(f"   {status}: {one_line(copy.reason)}")
        for label, text in (("deprecated", copy.skill.facts.deprecated), ("invoke", copy.invoke), ("fix", copy.fix)):
            if text:
                _say(f"   {label}: {one_line(text)}")
    return bool(reached)


def _answer(outcomes: Outcomes, skill: Skill, agent: str) -> Verdict:
    """A skill that is installed through a variant keeps its own verdict, since both are listed."""
    outcome = outcomes.of(skill, agent)
    return outcome.first if outcomes.shipped_copy(skill) is skill else outcomes.snapshot.verdicts[agent][skill.id]


def _headline(copies: list[Copy]) -> str:
    reached = [copy for copy in copies if copy.reached]
    meant = reached or [copy for copy in copies if copy.goes_by]
    if not meant:
        return "reaches nothing"
    now = [copy for copy in meant if not copy.once_installed]
    when = "" if now else " once installed"
    if not reached:
        others = series(dict.fromkeys(one_line(copy.goes_by) for copy in now or meant), 3)
        return f"{'is' if now else 'would be'} known only as {others}{when}"
    verb, reached = "reaches" if now else "would reach", now or reached
    if len(reached) > 1:
        return f"{verb} {count(len(reached), 'copy')}{when}, with no single winner"
    winner = reached[0]
    where = winner.skill.repository.tell_apart(winner.path, [copy.path for copy in copies if copy is not winner])
    return f"{verb} {one_line(where)}{when}"


def _print_uses(snapshot: Judged, name: str, skills: list[Skill]) -> None:
    uses = Uses(snapshot)
    if not uses.knows(name):  # The prefix is the catalog's own, or that of a plugin that is not installed.
        name = skills[0].name
    projects: list[Repository | None] = [*projects_of(skills)] or [None]
    for project in projects:
        _say(f"Now, in {project.name}:" if project and projects[1:] else "Now:")
        for use in uses.of(name, project or uses.project_of()):
            _say(f"  {use.agent.name} {one_line(use.clause(lambda skill: skill.path))}.")
        _say("")
