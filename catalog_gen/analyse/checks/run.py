"""Gathers every finding, and gives each the severity that the settings ask for."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from catalog_gen.analyse.checks import loading, registry, shipments
from catalog_gen.analyse.checks.copies import stale_copies
from catalog_gen.analyse.checks.outside_plugin import without_lesser_notes
from catalog_gen.analyse.checks.repeats import without_repeats
from catalog_gen.analyse.checks.scopes import Context, Subject
from catalog_gen.analyse.checks.translations import excuse_translations
from catalog_gen.analyse.third_party import for_the_team
from catalog_gen.memo import Memo
from catalog_gen.model.findings import SEVERITIES, Finding
from catalog_gen.model.index import FindingEntry
from catalog_gen.model.rules import RULES
from catalog_gen.model.settings import Settings
from catalog_gen.model.sources import Repository
from catalog_gen.patterns import path_matcher

MatcherFor = Callable[[Sequence[str], Repository], Callable[[str], bool]]


def run_checks(context: Context, matcher_for: MatcherFor, published: Sequence[FindingEntry]) -> tuple[Finding, ...]:
    """Runs every check. `published` are the findings of the catalog that `--catalog` names."""
    snapshot, memo = context.snapshot, context.memo
    found = [*snapshot.source_findings, *snapshot.count_findings, *snapshot.component_findings]
    found += snapshot.record_findings
    found += [replace(each, caused_by=snapshot.copy_of.get(each.skill, "")) for each in stale_copies(snapshot)]
    found += [finding for skill in snapshot.skipped for finding in loading.skipped_skill(skill)]
    found += _registered(context)
    found = without_lesser_notes(found)
    shipped = shipments.shipments_of(snapshot)
    found += shipments.in_unlisted_files(shipped, context.records, memo)
    found = list(map(_excused, excuse_translations(snapshot, found)))
    ours = [*for_the_team(snapshot, found), *unchecked(shipped, snapshot.settings, memo, matcher_for)]
    return without_repeats(snapshot, graded(ours, snapshot.settings, matcher_for), found, published)


def unchecked(
    shipped: list[shipments.Shipment], settings: Settings, memo: Memo, matcher_for: MatcherFor
) -> list[Finding]:
    """What could not be checked fails each rule that the settings forbid, and no other."""
    if not settings.rules and not settings.path_rules:
        return []
    found = [finding for each in shipped for finding in shipments.not_checked(each, memo)]
    return list(filter(settings.forbids, graded(found, settings, matcher_for)))


def _excused(finding: Finding) -> Finding:
    """A finding that its check has lowered to a note has no real consequence."""
    is_excused = finding.severity == "info" and RULES[finding.rule].severity != "info"
    return replace(finding, consequence="tidy") if is_excused else finding


def _registered(context: Context) -> Iterator[Finding]:
    snapshot = context.snapshot
    for skill in snapshot.listed:
        subject = Subject(
            skill, snapshot.verdicts_on(skill), snapshot.derived_triggers[skill.id], snapshot.bundles[skill.id]
        )
        yield from context.memo(_check_skill, subject)
        for skill_check in registry.SKILL_IN_CONTEXT_CHECKS:
            yield from skill_check(skill, context)
    for catalog_check in registry.CATALOG_CHECKS:
        yield from catalog_check(snapshot)
    for context_check in registry.CATALOG_IN_CONTEXT_CHECKS:
        yield from context_check(context)


def _check_skill(subject: Subject) -> list[Finding]:
    return [finding for check in registry.SKILL_CHECKS for finding in check(subject)]


def graded(found: list[Finding], settings: Settings, matcher_for: MatcherFor) -> tuple[Finding, ...]:
    scoped = [(tuple(item.paths), path_matcher(item.paths), item.rules) for item in settings.path_rules]
    in_repository = cache(matcher_for)
    kept: dict[tuple[object, ...], Finding] = {}
    for finding in found:
        level = settings.rules.get(finding.rule, finding.severity)
        for paths, matches, levels in scoped:
            spellings = finding.path, f"{finding.repository.key}/{finding.file}"
            if in_repository(paths, finding.repository)(finding.file) or any(map(matches, spellings)):
                level = levels.get(finding.rule, levels.get("all", level))
        if level != "off":
            place = finding.repository.key, finding.file, finding.line
            key = SEVERITIES.index(level), *place, finding.rule, finding.message
            kept.setdefault(key, finding if level == finding.severity else replace(finding, severity=level))
    return tuple(kept[key] for key in sorted(kept, key=lambda key: (key[:4], kept[key].span.column, key[4:])))
