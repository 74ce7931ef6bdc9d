"""Checks of what a skill does to an agent's own list of skills and commands."""

from collections import defaultdict
from collections.abc import Iterator

from catalog_gen.agents.listing import listed_text
from catalog_gen.agents.profiles import PROFILES
from catalog_gen.analyse.verdicts.budget import listed_with
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Judged
from catalog_gen.model.sources import Plugin, Repository
from catalog_gen.model.verdict import Agent
from catalog_gen.text import count, series


def listing_budget(snapshot: Judged) -> Iterator[Finding]:
    """A full list is one finding for the project or plugin, since no single skill is to blame."""
    for agent in snapshot.agents:
        if agent.id in PROFILES and PROFILES[agent.id].shares_listing:
            yield from _shared_budget(snapshot, agent)
            continue
        verdicts, dropped = snapshot.verdicts[agent.id], defaultdict(list)
        for skill in snapshot.listed:
            verdict = verdicts[skill.id]
            if verdict.listing == "name-only":
                dropped[listed_with(skill, verdict)].append(skill)
            elif verdict.listing == "cut":
                length = len(listed_text(skill))
                message = f"{agent.name} cuts the end off this description of {length:,} characters for the model."
                remedy = "Shorten `description` and `when_to_use`, or put when to use the skill first."
                yield rules.LISTING_BUDGET.on(skill, message, skill.document.span_of("description"), remedy)
        for group, skills in dropped.items():
            names = series(sorted(f"`{verdicts[skill.id].name}`" for skill in skills), 4)
            message = (
                f"{agent.name}'s listing budget is overrun, so the model gets {count(len(skills), 'skill')}"
                f" with no description to choose by: {names}."
            )
            remedy = "Shorten the descriptions, or split the plugin." if isinstance(group, Plugin) else ""
            yield _on_group(group, skills[0], message, remedy)


def _shared_budget(snapshot: Judged, agent: Agent) -> Iterator[Finding]:
    """This agent gives its model only names by default, so a missing description is no fault of a skill."""
    verdicts, groups = snapshot.verdicts[agent.id], defaultdict(list)
    for skill in snapshot.listed:
        verdict = verdicts[skill.id]
        if verdict.listing == "cut" or (verdict.listing and not verdict.offered):
            groups[listed_with(skill, verdict), verdict.offered].append(skill)
    for (group, is_offered), skills in groups.items():
        names = series(sorted(f"`{verdicts[skill.id].name}`" for skill in skills), 4)
        if is_offered:
            message = f"{agent.name} cuts the end off {count(len(skills), 'description')} for the model: {names}."
            remedy = "Shorten the descriptions, or put when to use each skill first."
        else:
            amount = count(len(skills), "skill")
            message = f"{agent.name}'s listing budget is overrun, so the model is not told of {amount}: {names}."
            remedy = (
                "Install fewer skills together, or set `policy.allow_implicit_invocation: false` in the"
                " `agents/openai.yaml` of those that are only typed."
            )
        yield _on_group(group, skills[0], message, remedy)


def _on_group(group: Plugin | Repository | None, first: Skill, message: str, remedy: str) -> Finding:
    if isinstance(group, Plugin):
        return rules.LISTING_BUDGET.of(group, f"{group.name}: {message}", remedy)
    return rules.LISTING_BUDGET.on(first, message, first.document.span_of("description"), remedy)


def replaced_built_ins(snapshot: Judged) -> Iterator[Finding]:
    for profile in (PROFILES[agent.id] for agent in snapshot.agents if agent.id in PROFILES):
        for skill in snapshot.listed:
            verdict = snapshot.verdicts[profile.id][skill.id]
            if not verdict.loads or not (verdict.name in profile.commands or verdict.name in profile.bundled_skills):
                continue
            when = "Once installed, it" if verdict.once_installed else "It"
            message = f"{when} replaces {profile.name}'s own `/{verdict.name}`."
            rule = rules.REPLACES_COMMAND if verdict.name in profile.commands else rules.REPLACES_BUNDLED_SKILL
            yield rule.on(skill, message, skill.document.span_of("name"))
