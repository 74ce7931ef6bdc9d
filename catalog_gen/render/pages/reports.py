"""The reports. Each gives its tables by name, with one type of row in each, and is empty if they all are."""

import posixpath
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct

from catalog_gen.model import rules
from catalog_gen.model.findings import SEVERITIES
from catalog_gen.model.skills import is_sample
from catalog_gen.render.pages import rivals, runs
from catalog_gen.render.pages.audit import audit
from catalog_gen.render.pages.compatibility import compatibility
from catalog_gen.render.pages.filters import Filter
from catalog_gen.render.pages.views import Context, Link, SkillView, VerdictView, Views, verdict_view
from catalog_gen.text import count


@dataclass(frozen=True)
class Report:
    name: str
    title: str
    about: str
    all_well: str
    tables: Callable[[Views], Context]


def report_page(views: Views, report: Report) -> Context:
    tables = report.tables(views)
    about = {"title": report.title, "about": report.about, "all_well": report.all_well}
    found_nothing = not views.snapshot.listed and not views.snapshot.plugins
    return {"report": about, "found_nothing": found_nothing, "is_empty": not any(tables.values()), **tables}


def _overlap(views: Views) -> Context:
    return {"rows": [(*views.skills((pair.first, pair.second)), pair.shared) for pair in views.snapshot.overlaps]}


class BlockedRow(Struct, frozen=True):
    skills: list[SkillView]  # several where one fault of their plugin stops them all
    plugin: Link | None
    cures: list[tuple[str, list[VerdictView]]]
    everywhere: bool


class UnreadRow(Struct, frozen=True):
    """Sound skills that lie where some agents do not look, or that are switched off."""

    skills: list[SkillView]
    verdicts: list[VerdictView]
    fixes: list[str]  # for the first skill


def _unread(views: Views) -> list[UnreadRow]:
    rows: dict[object, UnreadRow] = {}
    # An agent that loads its own build of a skill does not miss the others.
    served = {
        (views.snapshot.lead(skill), agent)
        for skill in views.snapshot.listed
        for agent, verdict in views.snapshot.verdicts_on(skill)
        if verdict.loads and not verdict.once_installed
    }
    for skill in views.snapshot.listed:
        missing = [(a, v) for a, v in views.snapshot.verdicts_on(skill) if v.cause in ("elsewhere", "disabled")]
        lead = views.snapshot.lead(skill)
        missing = [(a, v) for a, v in missing if v.cause == "disabled" or (lead, a) not in served]
        if missing:
            key = tuple(verdict.reason for _, verdict in missing)
            if key not in rows:
                fixes = sorted({verdict.fix for _, verdict in missing})
                rows[key] = UnreadRow([], [verdict_view(*each) for each in missing], fixes)
            rows[key].skills.append(views.skill(skill))
    return list(rows.values())


def _never_loaded(views: Views) -> Context:
    snapshot = views.snapshot
    rows: dict[object, BlockedRow] = {}
    for skill in snapshot.skills.values():
        verdicts = snapshot.verdicts_on(skill)
        answers = {
            (agent, each.reason): each
            for agent, verdict in verdicts
            for each in (snapshot.leading_verdict(skill, verdict), verdict)
        }
        causes = [(agent, each) for (agent, _), each in answers.items() if each.cause in ("layout", "file", "plugin")]
        if causes and not is_sample(skill):
            everywhere = not any(verdict.loads for _, verdict in verdicts)
            is_shared = skill.plugin and not skill.skipped and all(verdict.cause == "plugin" for _, verdict in causes)
            key = skill.plugin if is_shared else skill, everywhere, *((v.reason, v.fix) for _, v in causes)
            fixes = sorted({verdict.fix for _, verdict in causes})
            cures = [(fix, [verdict_view(*cause) for cause in causes if cause[1].fix == fix]) for fix in fixes]
            row = BlockedRow([], views.link(skill.plugin) if skill.plugin else None, cures, everywhere)
            rows.setdefault(key, row).skills.append(views.skill(skill))
    misnamed = (f for f in snapshot.findings if f.rule == rules.NEVER_LOADED.name and not f.skill)
    return {
        "misnamed": [(posixpath.basename(f.file), f.path, views.finding(f)) for f in misnamed],
        "blocked": sorted(rows.values(), key=lambda row: not row.everywhere),
        "unread": _unread(views),
    }


def _runs(views: Views) -> Context:
    tables = audit(views)
    kinds = Filter("kind", [(kind, title) for kind, (title, _) in runs.KINDS.items()])
    return {**tables, "filters": [kinds] if tables else []}


def _findings(views: Views) -> Context:
    snapshot = views.snapshot
    tally = sorted(Counter(finding.rule for finding in snapshot.findings).items())
    filters = [
        Filter("severity", [(severity, severity) for severity in SEVERITIES]),
        Filter("rule", [(rule, rule) for rule, _ in tally]),
    ]
    return {
        "skipped": [(views.skill(skill), skill.skipped) for skill in snapshot.skipped],
        "findings": list(map(views.finding, snapshot.findings)),
        "tally": tally,
        "filters": filters if tally else [],
    }


REPORTS = (
    Report(
        "overrides",
        "Overrides",
        "Each skill that wins over others of its name, and what it replaces.",
        "No skill overrides another.",
        rivals.overrides,
    ),
    Report(
        "shadowing",
        "Shadowing",
        "Each skill that loses to another of its name: to which, by what rule, and how the two differ.",
        "No skill is shadowed.",
        rivals.shadowing,
    ),
    Report(
        "copies",
        "Copies",
        "Skills of one name in different projects or libraries. They never meet, but they can drift apart.",
        "No two projects have a skill of the same name.",
        rivals.copies,
    ),
    Report(
        "triggers",
        "Triggers",
        "What sets each skill off: the triggers that it declares, and those derived from its wording.",
        "There are no skills, so no trigger can clash.",
        rivals.triggers,
    ),
    Report(
        "overlap",
        "Overlap",
        "Differently named skills that seem to compete for the same requests. It is advice, from shared wording.",
        "No two skills seem to compete.",
        _overlap,
    ),
    Report(
        "compatibility",
        "Compatibility",
        "What each agent does with each skill. Those that the agents disagree on come first.",
        "There are no skills to disagree on.",
        compatibility,
    ),
    Report(
        "never-loaded",
        "Never loaded",
        "Skills that an agent passes over or refuses, with the change that cures each.",
        "Every skill is laid out and written so that the agents can load it.",
        _never_loaded,
    ),
    Report(
        "runs",
        "What runs",
        "For a security review: what each skill and plugin runs, from an account of every file that it ships.",
        "Every file of every skill and plugin is prose, a picture, a font or plain data, and none hides text.",
        _runs,
    ),
    Report(
        "findings",
        "Skipped and findings",
        "Skill files that are not listed, and everything that `catalog-gen check` reports.",
        "Nothing was skipped, and there are no findings.",
        _findings,
    ),
)


def attention(views: Views) -> list[Link]:
    """What the first screen points at: counts of `check`'s findings, each linked to those findings."""
    findings, page = views.snapshot.findings, views.urls.href(views.urls.report("findings"))
    tally = Counter((finding.severity, rule) for finding in findings for rule in ("", finding.rule))
    nouns = {
        rules.NEVER_LOADED.name: "never-loaded skill",
        rules.AGENT_REJECTS.name: "rejection",
        rules.SHADOWED.name: "name conflict",
        rules.TRIGGER_CLASH.name: "trigger clash",
        rules.DRIFTED_COPY.name: "drifted copy",
    }
    # A note, such as that on a variant, needs no attention.
    return [
        Link(count(tally[severity, rule], nouns.get(rule, severity)), f"{page}?severity={severity}{query}#cg-findings")
        for rule, query in (("", ""), *((rule, f"&rule={rule}") for rule in nouns))
        for severity in ("error", "warning")
        if tally[severity, rule]
    ]
