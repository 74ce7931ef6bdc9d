"""Checks that compare skills."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from catalog_gen.analyse.checks.copies import is_copy_of
from catalog_gen.analyse.in_use import Uses, hidden_from
from catalog_gen.analyse.precedence import winning_rule
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.model.verdict import Agent
from catalog_gen.text import series

_IF_MEANT = "Nothing, if they are meant to differ. Otherwise bring them in step, or rename one."
_IF_PUBLISHED = "Nothing, if one is the copy that the repository uses and the other the one that it publishes."
_FOR_BUILDS = (
    "If these are builds for different agents, keep one in the folders that {agents} and publish the other from"
    " a folder such as `dist/`, or ignore this rule for the path if the outcome suits you. Otherwise make one a link"
    " to the other."
)


def _where(skill: Skill, seen_from: Skill) -> str:
    near = skill.repository == seen_from.repository or skill.repository.kind == "home"
    return skill.path if near else f"{skill.path} in {skill.repository.name}"


def _between(finding: Finding, other_id: str) -> Finding:
    """Names the other skill in the finding. There is none if a command hides the skill."""
    return replace(finding, caused_by=other_id, others=(other_id,)) if other_id else finding


def shadowing(snapshot: Related) -> Iterator[Finding]:
    losers, uses = defaultdict(list), Uses(snapshot)
    for skill in snapshot.listed:
        if winner := snapshot.precedence[skill.id].shadowed_by:
            losers[winner].append(skill)
    for winner, skills in losers.items():
        yield from _shadowed_by(snapshot, uses, snapshot.skills[winner], skills)


def hidden_skills(snapshot: Related) -> Iterator[Finding]:
    for skill in snapshot.listed:
        if hidden := hidden_from(snapshot, skill):
            verdict = hidden[0][1]
            agents = series(agent.name for agent, each in hidden if each.winner == verdict.winner)
            message = f"It is hidden in {agents}, as `{verdict.name}`. {verdict.reason}"
            finding = rules.SHADOWED.on(skill, message, skill.document.span_of("name"), verdict.fix)
            yield _between(finding, verdict.winner)


def _shadowed_by(snapshot: Related, uses: Uses, winner: Skill, losers: list[Skill]) -> Iterator[Finding]:
    meetings, is_noted = _meetings(snapshot, [winner, *losers]), False
    for skill in losers:
        span = skill.document.span_of("name")
        # Only where an agent reads both, and they differ, is there more to say than the findings on copies do.
        is_traced = is_copy_of(snapshot, winner.id, skill.id) or is_copy_of(snapshot, skill.id, winner.id)
        if is_traced and (skill not in meetings or snapshot.are_identical(skill, meetings[skill][0])):
            continue
        if skill in meetings:
            other, agents = meetings[skill]
            yield _between(_meeting(snapshot, uses, skill, other, agents), other.id)
            continue
        same = snapshot.are_identical(skill, winner)
        if is_variant := bool(snapshot.precedence[skill.id].variant_of):
            # Variants are intended. Only the relation of the published copy to the one in use is worth a note.
            is_published = skill.tier == "plugin" or skill.location.path.startswith("skills/")
            if winner.tier != "project" or not is_published or is_noted:
                continue
            is_noted = True
        elif snapshot.shown_with(skill) is not skill:
            continue
        message = (
            f"{_where(winner, skill)} {'is identical, and wins' if same else 'wins'}: {winning_rule(winner, skill)}."
        )
        if same:
            yield _between(rules.DUPLICATE.on(skill, message, span, _IF_PUBLISHED if is_variant else ""), winner.id)
        else:
            note = rules.SHADOWED.on(
                skill, f"{message} None of this catalog's agents reads both where they are now.", span, _IF_MEANT
            )
            yield _between(replace(note, severity="info"), winner.id)


def _meeting(snapshot: Related, uses: Uses, skill: Skill, other: Skill, agents: list[Agent]) -> Finding:
    span, names = skill.document.span_of("name"), series(agent.name for agent in agents)
    if snapshot.are_identical(skill, other):
        return rules.DUPLICATE.on(skill, f"{_where(other, skill)} is identical. Both are read by {names}.", span)

    def call(copy: Skill) -> str:
        return {skill: "this one", other: "that one"}.get(copy) or _where(copy, skill)

    here = uses.of(skill.name, uses.project_of(skill, other))
    outcomes = " ".join(f"{use.agent.name} {use.clause(call)}." for use in here if use.agent in agents)
    are_builds = skill.tier == other.tier and snapshot.primary(skill) is snapshot.primary(other)
    remedy = _FOR_BUILDS.format(agents=f"{names} {'read' if agents[1:] else 'reads'}") if are_builds else ""
    return rules.SHADOWED.on(skill, f"{_where(other, skill)} has the same name, and differs. {outcomes}", span, remedy)


def _meetings(snapshot: Related, copies: list[Skill]) -> dict[Skill, tuple[Skill, list[Agent]]]:
    """Maps each copy to an earlier one that some agents read too, and those agents. A differing copy is preferred."""
    met: dict[Skill, dict[Skill, list[Agent]]] = defaultdict(dict)
    for agent in snapshot.agents:
        verdicts = ((skill, snapshot.verdicts[agent.id][skill.id]) for skill in copies)
        read = [skill for skill, v in verdicts if v.is_read and not v.once_installed]
        for skill in read[1:]:
            if _share_a_project(read[0], skill):
                met[skill].setdefault(read[0], []).append(agent)
    chosen = {skill: min(others, key=partial(snapshot.are_identical, skill)) for skill, others in met.items()}
    return {skill: (other, met[skill][other]) for skill, other in chosen.items()}


def _share_a_project(first: Skill, second: Skill) -> bool:
    return not (first.projects and second.projects) or not set(first.projects).isdisjoint(second.projects)


def trigger_clashes(snapshot: Related) -> Iterator[Finding]:
    for claim in snapshot.claims.values():
        for tie in claim.ties:
            first, skill, *others = snapshot.each(tie)
            rule = rules.TRIGGER_CLASH if claim.trigger.startswith(("/", "@", "$")) else rules.SHARED_KEYWORD
            names = series(other.qualified_name for other in (first, *others))
            message = f"`{claim.trigger}` is also a trigger of {names}."
            other_id = min((first, *others), key=lambda other: other.source.discovered)
            finding = rule.on(skill, message, skill.document.span_of("triggers"))
            yield replace(finding, caused_by=other_id.id, others=tuple(other.id for other in (first, *others)))


def overlaps(snapshot: Related) -> Iterator[Finding]:
    for pair in snapshot.overlaps:
        first, second = snapshot.each((pair.first, pair.second))
        message = f"It competes with {second.qualified_name} for {series((f'“{p}”' for p in pair.shared), 3)}."
        yield _between(rules.OVERLAP.on(first, message, first.document.span_of("description")), second.id)
