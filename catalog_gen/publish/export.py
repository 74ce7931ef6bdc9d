"""Makes the export, and puts it in the place of the previous one."""

import os
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from catalog_gen.agents.reserved_names import is_reserved_plugin
from catalog_gen.analyse.catalog import personal_skills
from catalog_gen.analyse.checks import gate
from catalog_gen.analyse.checks.run import graded, unchecked
from catalog_gen.analyse.containment import Containment
from catalog_gen.analyse.export_plan import stand_ins
from catalog_gen.analyse.runs import runs_in_files
from catalog_gen.analyse.third_party import for_the_team
from catalog_gen.analyse.unlocked import unlocked_sources
from catalog_gen.config.project import Project, read_config
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import redact
from catalog_gen.memo import Memo
from catalog_gen.model import rules
from catalog_gen.model.export import Export, ExportedFiles
from catalog_gen.model.findings import Finding
from catalog_gen.model.settings import ExportSettings
from catalog_gen.model.skills import Bundle
from catalog_gen.model.snapshot import Catalog, Checked
from catalog_gen.pipeline import Pipeline
from catalog_gen.publish.leaks import refuse_to_leak
from catalog_gen.publish.output import Writer, refuse_to_hold, replacing
from catalog_gen.render.export import Exporter
from catalog_gen.sources.bundle import content_of
from catalog_gen.text import count, series

# With these, the export holds other skills than the settings ask for.
_GAPS = {rule.name for rule in (rules.STALE_SOURCE, rules.UNKNOWN_SKILL, rules.COLLECTION_CLASH)}


def export_to(project: Project, shown: str, site_url: str | None) -> tuple[Export, bool, list[str]]:
    """What was shipped and found, whether it was written or the previous export stays, and the unlocked sources."""
    folder, settings = Path(os.path.realpath(shown)), project.settings
    _refuse_reserved(project)
    config = read_config(project.config_file) if project.config_file else {}
    if ".git" in folder.parts:
        raise CatalogError(f"`{shown}` is git's own folder. Choose another.")
    if config and folder.is_relative_to(Path(project.base, str(config.get("docs_dir") or "docs")).resolve()):
        raise CatalogError(f"`{shown}` is inside the docs folder. Choose another folder.")
    site_url = redact(site_url or str(config.get("site_url") or "")).rstrip("/")
    with Pipeline(replace(project, output=str(folder))) as pipeline:
        catalog, reader = pipeline.catalog(), pipeline.reader
        held = [project.base, *(source.folder for source in catalog.sources.values())]
        held += [skill.real_folder for skill in catalog.skills.values()]
        refuse_to_hold(str(folder), map(os.path.realpath, held), shown)
        _refuse_personal(catalog)
        refuse_to_leak(project, catalog, pipeline.fetcher)
        checked = pipeline.checked(catalog)
        plan = pipeline.export_plan(checked)
        exporter = Exporter(checked, plan, pipeline.export_reader(catalog), site_url and f"{site_url}/")
        files = exporter.files()
        forbidden = [*_bearing_on(files, checked), *_in_added_files(pipeline, checked, exporter)]
    containment = Containment(catalog)
    gaps = (each for each in catalog.source_findings if each.rule in _GAPS and not containment.contains(each))
    findings = graded(
        [*gaps, *for_the_team(checked, [*plan.findings, *exporter.findings])], settings, reader.disk.privacy.matcher
    )
    # Any repository can make an item ambiguous. To export without it would take a skill off people's machines.
    ambiguous = [each for each in catalog.source_findings if each.rule == rules.AMBIGUOUS_SKILL.name]
    ambiguous += stand_ins(checked)
    findings = (*(structs.replace(each, severity="error") for each in ambiguous), *findings)
    told = {*findings, *ambiguous}
    findings += tuple(each for each in filter(settings.forbids, forbidden) if each not in told)
    passed = not any(settings.fails(finding.severity) or settings.forbids(finding) for finding in findings)
    passed = passed and not ambiguous
    if passed:
        _write(files, folder, shown)
    return Export(plan.name, tuple(exporter.shipped), findings), passed, unlocked_sources(catalog)


def _bearing_on(files: ExportedFiles, checked: Checked) -> list[Finding]:
    """A plugin can take a file of a project's skill along, such as a script that its hook names."""
    taken = {file.real for file in files.values() if not isinstance(file, bytes)}

    def is_taken(finding: Finding) -> bool:
        return not finding.caused_by and os.path.realpath(finding.repository.absolute(finding.file)) in taken

    forbidden = filter(checked.settings.forbids, checked.findings)
    return [finding for finding in forbidden if finding not in checked.contained or is_taken(finding)]


def _in_added_files(pipeline: Pipeline, checked: Checked, exporter: Exporter) -> list[Finding]:
    """The export can hold files that the catalog does not, such as a hook's script in a skill that is not included."""
    seen = {file.real for each in gate.shipments(checked) for file in each.bundle.files}
    seen |= {skill.real_file for skill in checked.listed}
    added = []
    for plugin in (checked.plugins[each.subject] for each in exporter.shipped if each.kind == "plugin"):
        bundle = Bundle(tuple(file for file in exporter.reader.plugin(plugin).files if file.real not in seen), "", ())
        runs = runs_in_files(pipeline.records, bundle)
        added.append(gate.Shipment(plugin.source.repository, plugin.path or "", bundle, runs))
    settings, matcher = checked.settings, pipeline.reader.disk.privacy.matcher
    found = [finding for each in added for finding in gate.in_added_files(each)]
    return [*graded(found, settings, matcher), *unchecked(added, settings, Memo(), matcher)]


def _refuse_reserved(project: Project) -> None:
    for name in filter(is_reserved_plugin, (project.settings.export or ExportSettings()).retired):
        raise CatalogError(f"`export.retired`: Claude Code reserves `{name}`. It was exported as `team-{name}`.")


def _refuse_personal(catalog: Catalog) -> None:
    if personal := personal_skills(catalog):
        raise CatalogError(
            f"The export would include {count(len(personal), 'skill')} from your home folder or ignored by git: "
            f"{series((skill.path for skill in personal), 3)}. To publish those, name their folder under `roots`; "
            "to leave them out, set `roots: [.]` or list their folders under `exclude`."
        )


def _write(files: ExportedFiles, folder: Path, shown: str) -> None:
    with replacing(folder, shown, "export") as scratch:
        writer = Writer(str(scratch))
        for path, file in files.items():
            writer.write(path, file if isinstance(file, bytes) else content_of(file))
            (scratch / path).chmod(0o755 if not isinstance(file, bytes) and file.executable else 0o644)
