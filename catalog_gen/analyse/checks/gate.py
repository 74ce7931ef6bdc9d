"""Decides which findings an export reports, and whether they stop it."""

import os
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from catalog_gen.analyse.checks.run import MatcherFor, graded, unchecked
from catalog_gen.analyse.checks.shipments import Shipment, in_added_files, shipments_of
from catalog_gen.analyse.containment import Containment
from catalog_gen.analyse.runs import runs_in_files
from catalog_gen.analyse.third_party import for_the_team
from catalog_gen.memo import Memo
from catalog_gen.model import rules
from catalog_gen.model.export import ExportedFiles
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import Bundle, BundledFile
from catalog_gen.model.snapshot import Checked, Compared
from catalog_gen.model.sources import Plugin
from catalog_gen.parse.records import Records

# With these, the export holds other skills than the settings ask for.
_GAPS = {
    rule.name for rule in (rules.STALE_SOURCE, rules.MISSING_SUBMODULE, rules.UNKNOWN_SKILL, rules.COLLECTION_CLASH)
}


def export_findings(
    checked: Checked, files: ExportedFiles, own: list[Finding], added: list[Finding], matcher_for: MatcherFor
) -> tuple[tuple[Finding, ...], bool]:
    """Returns the findings to report, and whether the export may be written.

    `own` are the findings from planning and making the export, and `added` are those of `check_added_files`.
    """
    settings, containment = checked.settings, Containment(checked)
    # Any repository can make an item ambiguous. To export without it would take a skill off people's machines.
    ambiguous = [each for each in checked.source_findings if each.rule == rules.AMBIGUOUS_SKILL.name]
    ambiguous += _copies_in_collections(checked)
    gaps = [each for each in checked.source_findings if each.rule in _GAPS and not containment.contains(each)]
    findings = [replace(each, severity="error") for each in ambiguous]
    findings += graded([*gaps, *for_the_team(checked, own)], settings, matcher_for)
    reported = {*findings, *ambiguous}
    forbidden = filter(settings.forbids, (*_about_shipped_files(checked, files), *added))
    findings += [each for each in forbidden if each not in reported]
    fails = any(settings.fails(each.severity) or settings.forbids(each) for each in findings)
    return tuple(findings), not (fails or ambiguous)


def _about_shipped_files(checked: Checked, files: ExportedFiles) -> Iterator[Finding]:
    """A plugin can take a file of a project's skill along, such as a script that its hook names."""
    taken = {file.real for file in files.values() if not isinstance(file, bytes)}
    for finding in filter(checked.settings.forbids, checked.findings):
        is_taken = not finding.caused_by and os.path.realpath(finding.repository.absolute(finding.file)) in taken
        if is_taken or finding not in checked.contained:
            yield finding


def check_added_files(
    checked: Checked, plugins: Mapping[Plugin, Sequence[BundledFile]], records: Records, matcher_for: MatcherFor
) -> list[Finding]:
    """Checks the exported files that the catalog lacks, such as a hook's script in a skill that is not included."""
    seen = {file.real for each in shipments_of(checked) for file in each.bundle.files}
    seen |= {skill.real_file for skill in checked.listed}
    added = []
    for plugin, files in plugins.items():
        bundle = Bundle(tuple(file for file in files if file.real not in seen), "", ())
        added.append(Shipment(plugin.source.repository, plugin.path or "", bundle, runs_in_files(records, bundle)))
    found = [finding for each in added for finding in in_added_files(each)]
    return [*graded(found, checked.settings, matcher_for), *unchecked(added, checked.settings, Memo(), matcher_for)]


def _copies_in_collections(snapshot: Compared) -> Iterator[Finding]:
    """Once an original is renamed or removed, its name in a collection would reach some project's copy."""
    for collection in snapshot.collections.values():
        for skill in snapshot.each(collection.by_name_alone):
            origin = snapshot.origins.get(skill.id)
            if original := origin and origin.original:
                fate = "was removed" if original.removed_on else f"is now `{original.name}`"
                message = f"Collection `{collection.name}` names `{skill.name}`, which {fate}. This is only a copy."
                remedy = "Correct the collection. To ship the copy, give its `source` too."
                yield rules.AMBIGUOUS_SKILL.on(skill, message, remedy=remedy)
