"""Checks of what the agents make of a skill."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from catalog_gen.agents.profiles import PLUGIN_AGENT
from catalog_gen.analyse.checks.manifests import marketplace_refusals
from catalog_gen.analyse.checks.scopes import Subject
from catalog_gen.model import flaws, rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Skill, is_sample
from catalog_gen.model.snapshot import Judged
from catalog_gen.model.texts import Flaw
from catalog_gen.parse.text_links import link_problem, link_target
from catalog_gen.paths import join
from catalog_gen.text import series

_MISSING_FIELD: tuple[FlawKind, ...] = ("no-name", "no-description")
_UNDESCRIBED: tuple[FlawKind, ...] = ("no-frontmatter", *_MISSING_FIELD)


def skipped_skill(skill: Skill) -> Iterator[Finding]:
    flaw = flaws.fatal_flaw(skill.document)
    # A `skill.md` with no frontmatter, outside any agent's folder, is most likely a page about skills.
    stray = skill.location.file_name not in (SKILL_FILE, *CAPABILITY_FILES) and skill.tier == "library"
    if not flaw or is_sample(skill):
        return
    if target := link_target(skill.document.shown, ".md"):
        yield rules.LINK_AS_TEXT.on(skill, link_problem(target))
    elif not (stray and flaw.kind == "no-frontmatter"):
        yield from _flaw_finding(skill, flaw)


def _flaw_finding(skill: Skill, flaw: Flaw, file: str = "", consequence: str = "") -> Iterator[Finding]:
    if rule := flaws.KINDS[flaw.kind].rule:
        document = skill.capability if file and skill.capability else skill.document
        yield rule.on(
            skill, f"{flaws.sentence(flaw)} {consequence}", document.span_at(flaw.line), flaws.remedy(flaw), file
        )


def _rejection(finding: Finding) -> Finding:
    return replace(finding, consequence="load", is_rejection=True)


def file_flaws(subject: Subject) -> Iterator[Finding]:
    """A flaw and the agents that drop the skill for it are one finding, not several."""
    skill, verdicts = subject.skill, subject.verdicts
    refusing = defaultdict(list)
    for agent, verdict in verdicts:
        if verdict.cause == "file":
            refusing[verdict.flaw].append((agent.name, verdict))
    for flaw in skill.document.flaws:
        described_beside = skill.capability not in (None, skill.document)
        if described_beside and flaw.kind in _UNDESCRIBED:
            continue
        agents = [name for name, _ in refusing.pop(flaw, ())] if flaws.KINDS[flaw.kind].rule else []
        consequence = f"{series(agents)} will not load the skill." if agents else ""
        for finding in _flaw_finding(skill, flaw, consequence=consequence):
            yield _rejection(finding) if agents else finding
    for refused, refusals in refusing.items():
        agents, verdict = [name for name, _ in refusals], refusals[0][1]
        message = f"{series(agents)} will not load the skill: {verdict.problem}."
        span = skill.document.span_at(refused.line if refused else 1)
        yield _rejection(rules.AGENT_REJECTS.on(skill, message, span, verdict.fix))
    if skill.capability and skill.capability != skill.document:
        for flaw in skill.capability.flaws:
            if flaw.kind not in _MISSING_FIELD:
                yield from _flaw_finding(skill, flaw, join(skill.location.folder, CAPABILITY_FILES[0]))


def reachability(subject: Subject) -> Iterator[Finding]:
    """Reports a skill that no agent loads, or that is missed by the agent whose folder or plugin it is in."""
    skill, verdicts = subject.skill, subject.verdicts
    nowhere = not any(verdict.is_read for _, verdict in verdicts)
    for agent, verdict in verdicts:
        own_folder = verdict.root in agent.own_roots
        own_plugin = agent.id == PLUGIN_AGENT and skill.tier == "plugin"
        is_missed = verdict.cause == "layout" and skill.location.file_name == SKILL_FILE
        if is_missed and (nowhere or own_folder or own_plugin):
            yield rules.NEVER_LOADED.on(skill, verdict.reason, remedy=verdict.fix)
            return


def refused_plugins(snapshot: Judged) -> Iterator[Finding]:
    """Reports a refused plugin once, and not for each of its skills."""
    for plugin in snapshot.plugins.values():
        for skill in snapshot.each(snapshot.members[plugin.id][:1]):
            for agent, here in snapshot.verdicts_on(skill):
                verdict = here if here.cause == "plugin" else here.if_installed
                if plugin.displaced_by or (
                    plugin.marketplace and any(marketplace_refusals(agent.id, plugin.marketplace))
                ):
                    continue  # Another finding reports this for the whole marketplace.
                if verdict.cause == "plugin" and skill.plugin == plugin:
                    message = f"{plugin.name}: {verdict.reason}"
                    yield _rejection(rules.AGENT_REJECTS.of(plugin, message, verdict.fix))
