"""The report of skills that an agent passes over or refuses, with a card for each remedy."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from catalog_gen.analyse.causes import shared_remedy
from catalog_gen.analyse.third_party import team_remedy
from catalog_gen.analyse.verdicts.remedies import in_one_plan
from catalog_gen.model import rules
from catalog_gen.model.remedies import Remedy
from catalog_gen.model.skills import Skill, is_sample
from catalog_gen.model.verdict import Agent, Status, Verdict
from catalog_gen.render.pages.causes import Case, Causes, Detail, OverviewRow, nearest_first
from catalog_gen.render.pages.views import Context, SkillView, Views
from catalog_gen.text import series, stable_id


class Miss(NamedTuple):
    agent: Agent
    verdict: Verdict
    has_workaround: bool  # Only the plugin's own layout fails; the site's install command works.


class Step(NamedTuple):
    skill: Skill
    remedy: Remedy
    misses: list[Miss]
    follows_a_move: bool


class RemedyCard(Struct, frozen=True):
    id: str
    row: OverviewRow
    reasons: list[tuple[Status, str, bool]]  # Each has a status, a reason, and whether it supposes an install.
    workaround: str
    skills: list[tuple[SkillView, str]]  # Each skill comes with its own remedy.
    loads_nowhere: bool
    move_first: list[str]
    steps: list[Step]


def _misses(views: Views, skill: Skill, served: set[tuple[Skill, Agent]]) -> Iterator[Miss]:
    for agent, verdict in views.snapshot.verdicts_on(skill):
        outcome = views.outcomes.of(skill, agent.id)
        if not outcome.first.loads:
            miss = Miss(agent, outcome.first, False)
        else:
            miss = Miss(agent, verdict.if_installed, outcome.after.loads)
        if miss.verdict.cause in ("layout", "file", "plugin"):
            yield miss
        elif miss.verdict.cause and not miss.has_workaround and not skill.skipped:
            # An agent that loads its own build of a skill does not miss the others.
            is_served = (views.snapshot.primary(skill), agent) in served
            if miss.verdict.cause == "disabled" or not is_served:
                yield miss


def _steps(views: Views) -> Iterator[Step]:
    snapshot = views.snapshot
    served = {
        (snapshot.primary(skill), agent)
        for skill in snapshot.listed
        for agent in snapshot.agents
        if (now := views.outcomes.of(skill, agent.id).now) and now.loads
    }
    for skill in snapshot.skills.values():
        misses = [] if is_sample(skill) else list(_misses(views, skill, served))
        plan, vendor = in_one_plan(miss.verdict.fix for miss in misses), views.finder.vendor_of(skill)
        misses_by_fix = defaultdict(list)
        for miss in misses:
            misses_by_fix[miss.verdict.fix if miss.verdict.fix in plan else plan[0]].append(miss)
        for fix, its_misses in misses_by_fix.items():
            is_ours = not vendor or fix.kind == "link" or its_misses[0].verdict.cause == "disabled"
            remedy = team_remedy(fix, "load", vendor) if vendor and not is_ours else fix
            yield Step(skill, remedy, its_misses, plan[0].kind == "move" and fix.kind == "link")


def cards(views: Views, causes: Causes) -> list[RemedyCard]:
    groups = defaultdict(list)
    for step in _steps(views):
        # A remedy such as "Correct the file" is one cause only where the fault is the same.
        faults = [
            f"{miss.agent.id} {miss.has_workaround} {miss.verdict.reason if miss.verdict.status == 'rejected' else ''}"
            for miss in step.misses
        ]
        plugin = step.skill.plugin if any(miss.verdict.cause == "plugin" for miss in step.misses) else None
        pattern = str(step.remedy.for_any_skill)
        groups[pattern, plugin.id if plugin else "", *faults].append(step)
    return sorted((_card(views, causes, key, steps) for key, steps in groups.items()), key=lambda card: card.row.rank)


def _case(causes: Causes, step: Step, is_unusual: bool = False) -> Case:
    order = "Move it first, or the link will break." if step.follows_a_move else ""
    remedy = f"{step.remedy if is_unusual else ''} {order}".strip()
    alone = f"{step.remedy} {order}".strip() if step.remedy.general or is_unusual else ""
    return Case(causes.subject(step.skill), (Detail(step.skill.path, remedy=remedy, remedy_if_alone=alone),))


def _card(views: Views, causes: Causes, key: tuple[str, ...], steps: list[Step]) -> RemedyCard:
    id, misses = stable_id("cause", *key), [miss for step in steps for miss in step.misses]
    reasons = list(dict.fromkeys((m.verdict.status, m.verdict.reason, m.verdict.once_installed) for m in misses))
    problem = " ".join(dict.fromkeys(miss.verdict.reason for miss in steps[0].misses))
    helped = [miss.agent.name for miss in steps[0].misses if miss.has_workaround]
    workaround = f"The install command on this site gets around that for {series(helped)}." if helped else ""
    has_workaround = all(miss.has_workaround for miss in misses)
    row = OverviewRow(
        "tidy" if has_workaround else "load",
        "info" if has_workaround else "warning",
        f"{problem} {workaround}".strip(),
        shared_remedy([step.remedy for step in steps]),
        nearest_first(_case(causes, step) for step in steps),
        f"{views.urls.href(views.urls.report('never-loaded'))}#{id}",
        steps[0].remedy.kind,
    )
    outcomes = (views.outcomes.of(step.skill, agent.id) for step in steps for agent in views.snapshot.agents)
    loads_nowhere = not any(outcome.first.loads for outcome in outcomes)
    skills = [(views.skill(step.skill), step.remedy.sentence) for step in steps]
    move_first = [step.skill.name for step in steps if step.follows_a_move]
    return RemedyCard(id, row, reasons, workaround, skills, loads_nowhere, move_first, steps)


def rows_without_findings(views: Views, causes: Causes) -> Iterator[OverviewRow]:
    """Yields the overview's rows for skills that some agents pass over. Unlike a refusal, that has no finding."""
    names = rules.NEVER_LOADED.name, rules.FILE_NAME.name
    reported = {finding.skill for finding in views.snapshot.findings if finding.rule in names}
    by_problem = defaultdict(list)
    for card in cards(views, causes):
        # A skill that has to move is left to that row: a link to its old place would break.
        steps = [step for step in card.steps if step.skill.id not in reported]
        if steps and not {miss.verdict.cause for miss in card.steps[0].misses} <= {"file", "plugin"}:
            by_problem[card.row.problem, card.row.is_third_party].append((card.row, steps))
    for group in by_problem.values():
        usual, usual_steps = max(group, key=lambda pair: len(pair[1]))
        cases = nearest_first(_case(causes, step, row is not usual) for row, steps in group for step in steps)
        remedy = shared_remedy([step.remedy for step in usual_steps])
        if group[1:]:
            first = usual_steps[0].remedy
            placeholder = " NAME is each skill's folder." if first.general else ""
            remedy = f"For each skill with no step of its own below: {first.for_any_skill}{placeholder}"
        yield replace(usual, severity="info", remedy=remedy, cases=cases)  # `check` has no warning for it.


def never_loaded(views: Views) -> Context:
    causes = Causes(views)
    names = rules.NEVER_LOADED.name, rules.EMPTY_PLUGIN.name
    of_no_skill = causes.shown(lambda finding: finding.rule in names and not finding.skill)
    return {"causes": of_no_skill, "cards": cards(views, causes)}
