"""Gathers every finding, and gives each the severity that the settings ask for."""

from collections.abc import Callable, Sequence
from functools import cache

from msgspec.structs import replace

from catalog_gen.analyse.checks import as_read, gate, listing, loading, manifests, single
from catalog_gen.analyse.checks.across import CATALOG_CHECKS
from catalog_gen.analyse.checks.copies import stale_copies
from catalog_gen.analyse.checks.elsewhere import namesakes_elsewhere, rivals_elsewhere
from catalog_gen.analyse.checks.empty_plugins import empty_plugins
from catalog_gen.analyse.checks.house_rules import OwnerOf, house_rules
from catalog_gen.analyse.checks.links import broken_links, broken_references
from catalog_gen.analyse.checks.named_files import missing_files
from catalog_gen.analyse.checks.outside_plugin import outside_plugins, without_lesser_notes
from catalog_gen.analyse.checks.portability import unclonable_paths
from catalog_gen.analyse.checks.preloads import lost_preloads
from catalog_gen.analyse.checks.repeats import without_repeats
from catalog_gen.analyse.checks.runs import what_it_runs, what_plugins_run
from catalog_gen.analyse.checks.translations import excuse_translations
from catalog_gen.analyse.inner_skills import meant_to_be_inside
from catalog_gen.analyse.links import Links
from catalog_gen.analyse.references import Names
from catalog_gen.analyse.third_party import for_the_team
from catalog_gen.memo import Memo
from catalog_gen.model.files import Files
from catalog_gen.model.findings import SEVERITIES, Finding
from catalog_gen.model.index import FindingEntry
from catalog_gen.model.rules import NEVER_LOADED, RULES
from catalog_gen.model.settings import Settings
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.model.sources import Repository
from catalog_gen.model.texts import Cue
from catalog_gen.model.verdict import Agent, Verdict
from catalog_gen.patterns import path_matcher

MatcherFor = Callable[[Sequence[str], Repository], Callable[[str], bool]]


def run_checks(
    snapshot: Related,
    names: Names,
    links: Links,
    files: Files,
    memo: Memo,
    matcher_for: MatcherFor,
    owner_of: OwnerOf,
    is_excluded: Callable[[str], bool],
    published: Sequence[FindingEntry],
) -> tuple[Finding, ...]:
    """`published` are the findings of the catalog that `--catalog` names."""
    found = [*snapshot.source_findings, *snapshot.count_findings, *snapshot.component_findings]
    found += snapshot.record_findings
    found += [replace(each, rival=snapshot.copy_of.get(each.skill, "")) for each in stale_copies(snapshot)]
    found += [finding for skill in snapshot.skipped for finding in loading.skipped_skill(skill)]
    for skill in snapshot.listed:
        outlines = snapshot.outlines[skill.id]
        found += memo(_alone, skill, snapshot.verdicts_on(skill), snapshot.cues[skill.id], snapshot.bundles[skill.id])
        found += house_rules(skill, snapshot.settings, owner_of)
        found += what_it_runs(skill, snapshot.runs[skill.id], snapshot.hidden[skill.id])
        found += broken_links(skill, outlines, links, files)
        found += missing_files(skill, snapshot.bundles[skill.id], outlines[""], names, files)
        found += broken_references(skill, outlines[""], names, files)
    found += [
        finding
        for check in (*CATALOG_CHECKS, namesakes_elsewhere, rivals_elsewhere, loading.refused_plugins, what_plugins_run)
        for finding in check(snapshot)
    ]
    found += [*manifests.refused_marketplaces(snapshot), *manifests.entries_against_manifests(snapshot)]
    found += as_read.hardcoded_paths(snapshot)
    found += empty_plugins(snapshot, files)
    found += [*listing.listing_budget(snapshot), *listing.replaced_built_ins(snapshot)]
    found += [*lost_preloads(snapshot, files), *unclonable_paths(snapshot, files, is_excluded)]
    found = without_lesser_notes([*found, *outside_plugins(snapshot, files)])
    shipped = gate.shipments(snapshot)
    found += gate.in_unlisted_files(shipped, memo)
    inside = meant_to_be_inside(snapshot, links)
    found = [each for each in found if each.rule != NEVER_LOADED.name or each.skill not in inside]
    found = list(map(_excused, excuse_translations(snapshot, found)))
    ours = [*for_the_team(snapshot, found), *unchecked(shipped, snapshot.settings, memo, matcher_for)]
    return without_repeats(snapshot, graded(ours, snapshot.settings, matcher_for), found, published)


def unchecked(shipped: list[gate.Shipment], settings: Settings, memo: Memo, matcher_for: MatcherFor) -> list[Finding]:
    """What could not be checked fails each rule that the settings forbid, and no other."""
    if not settings.rules and not settings.path_rules:
        return []
    found = [finding for each in shipped for finding in gate.not_checked(each, memo)]
    return list(filter(settings.forbids, graded(found, settings, matcher_for)))


def _excused(finding: Finding) -> Finding:
    """Where a check has made a note of a warning, nothing goes wrong."""
    is_excused = finding.severity == "info" and RULES[finding.rule].severity != "info"
    return replace(finding, consequence="tidy") if is_excused else finding


def _alone(
    skill: Skill, verdicts: Sequence[tuple[Agent, Verdict]], cues: Sequence[Cue], bundle: Bundle
) -> list[Finding]:
    """The checks that are not run again while these inputs stay the same."""
    return [
        *loading.file_flaws(skill, verdicts),
        *loading.reachability(skill, verdicts),
        *single.naming(skill),
        *single.description(skill, cues),
        *single.body_size(skill),
        *single.publishing(skill, bundle),
        *as_read.misspelt_keys(skill),
        *as_read.overwritten_amounts(skill),
    ]


def graded(found: list[Finding], settings: Settings, matcher_for: MatcherFor) -> tuple[Finding, ...]:
    scoped = [(tuple(item.paths), path_matcher(item.paths), item.rules) for item in settings.path_rules]
    in_repository = cache(matcher_for)
    kept: dict[tuple[object, ...], Finding] = {}
    for finding in found:
        level = settings.rules.get(finding.rule, finding.severity)
        for paths, matches, levels in scoped:
            forms = finding.path, f"{finding.repository.key}/{finding.file}"
            if in_repository(paths, finding.repository)(finding.file) or any(map(matches, forms)):
                level = levels.get(finding.rule, levels.get("all", level))
        if level != "off":
            key = (
                SEVERITIES.index(level),
                finding.repository.key,
                finding.file,
                finding.line,
                finding.rule,
                finding.message,
            )
            kept.setdefault(key, finding if level == finding.severity else replace(finding, severity=level))
    return tuple(kept[key] for key in sorted(kept, key=lambda key: (key[:4], kept[key].span.column, key[4:])))
