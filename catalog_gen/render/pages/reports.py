"""The reports. Each gives its tables by name, with one type of row in each, and is empty if they all are."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from catalog_gen.model.findings import SEVERITIES
from catalog_gen.render.pages import conflicts
from catalog_gen.render.pages.attention import figures
from catalog_gen.render.pages.audit import audit
from catalog_gen.render.pages.causes import REJECTED, TITLES, Causes
from catalog_gen.render.pages.compatibility import compatibility
from catalog_gen.render.pages.copies import copies_report
from catalog_gen.render.pages.filters import Filter, whose_attribute
from catalog_gen.render.pages.health import health_report, rows_for_overview
from catalog_gen.render.pages.never_loaded import never_loaded, rows_without_findings
from catalog_gen.render.pages.views import Context, Views

_CASES_SHOWN = 3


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
    state = {"found_nothing": found_nothing, "is_empty": not any(tables.values())}
    return {"report": about, "whose": partial(whose_attribute, views), **state, **tables}


def _overlap(views: Views) -> Context:
    return {"rows": [(*views.skills((pair.first, pair.second)), pair.shared) for pair in views.snapshot.overlaps]}


def _overview(views: Views) -> Context:
    causes = Causes(views)
    rows = [*(cause.row for cause in causes.shown()), *rows_without_findings(views, causes)]
    rows += rows_for_overview(views, causes)
    rows.sort(key=lambda row: row.rank)
    sections = [(title, list(group)) for title, group in groupby(rows, lambda row: row.title)]
    return {"sections": sections, "cases_shown": _CASES_SHOWN, "figures": figures(views, causes)} if rows else {}


def _findings(views: Views) -> Context:
    snapshot = views.snapshot
    tally = sorted(Counter(finding.rule for finding in snapshot.findings).items())
    filters = [
        Filter("severity", [(severity, severity) for severity in SEVERITIES]),
        Filter("rule", [(rule, rule) for rule, _ in tally]),
        Filter("consequence", [*TITLES.items(), (REJECTED, "An agent rejects it")]),
    ]
    return {
        "skipped": [(views.skill(skill), skill.skipped) for skill in snapshot.skipped],
        "causes": Causes(views).shown(),
        "tally": tally,
        "filters": filters if tally else [],
    }


OVERVIEW = Report(
    "overview",
    "Overview",
    "What to fix first: one row for each cause. Warnings go by consequence, and notes follow.",
    "There are no findings, and no agent passes over a skill.",
    _overview,
)
REPORTS = (
    OVERVIEW,
    Report(
        "health",
        "Health",
        "What to keep, fix or retire, whose it is, and what it costs in context.",
        "There are no skills.",
        health_report,
    ),
    Report(
        "overrides",
        "Overrides",
        "Skills that share a name, in the catalog's order, with the copy that each agent uses now.",
        "No skill overrides another.",
        conflicts.overrides,
    ),
    Report(
        "shadowing",
        "Shadowing",
        "Skills that another skill, a folder's name or a command can hide: which copy each agent uses, and how they"
        " differ.",
        "No skill is shadowed.",
        conflicts.shadowing,
    ),
    Report(
        "copies",
        "Copies",
        "Who has which version of each shared skill, worst first, with the command that updates each copy.",
        "No repository holds a copy of another's skill.",
        copies_report,
    ),
    Report(
        "triggers",
        "Triggers",
        "Each skill's triggers: those that it declares, and those derived from its wording.",
        "There are no skills, so no trigger can clash.",
        conflicts.triggers,
    ),
    Report(
        "overlap",
        "Overlap",
        "Skills that seem to compete for the same requests. It is advice, from shared wording.",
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
        "Skills that an agent passes over or refuses, with the change that fixes each.",
        "Every skill is laid out and written so that the agents can load it.",
        never_loaded,
    ),
    Report(
        "runs",
        "What runs",
        "For a security review: what each skill and plugin runs, from an account of every file that it ships.",
        "Every file of every skill and plugin is prose, a picture, a font or plain data, and none hides text.",
        audit,
    ),
    Report(
        "findings",
        "Skipped and findings",
        "Skill files that are not listed, and everything that `catalog-gen check` reports.",
        "Nothing was skipped, and there are no findings.",
        _findings,
    ),
)
