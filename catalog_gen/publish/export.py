"""Makes the export, and puts it in the place of the previous one."""

import os
from dataclasses import replace
from pathlib import Path

from catalog_gen.agents.reserved_names import is_reserved_plugin
from catalog_gen.analyse.catalog import personal_skills, unlocked_sources
from catalog_gen.analyse.checks import gate
from catalog_gen.config.project import Project, read_config
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import redact
from catalog_gen.model.export import Export, ExportedFiles
from catalog_gen.model.settings import ExportSettings
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.urls import SITE_MARKER
from catalog_gen.pipeline import Pipeline
from catalog_gen.publish.marker import marker_text
from catalog_gen.publish.output import Writer, refuse_to_hold, replacing
from catalog_gen.render.export import Exporter
from catalog_gen.sources.bundle import content_of
from catalog_gen.text import count, series


def export_to(project: Project, shown: str, site_url: str | None) -> tuple[Export, bool, list[str]]:
    """What was shipped and found, whether it was written or the previous export stays, and the unlocked sources."""
    folder = Path(os.path.realpath(shown))
    _refuse_reserved(project)
    config = read_config(project.config_file) if project.config_file else {}
    if ".git" in folder.parts:
        raise CatalogError(f"`{shown}` is git's own folder. Choose another.")
    if config and folder.is_relative_to(Path(project.base, str(config.get("docs_dir") or "docs")).resolve()):
        raise CatalogError(f"`{shown}` is inside the docs folder. Choose another folder.")
    site_url = redact(site_url or str(config.get("site_url") or "")).rstrip("/")
    with Pipeline(replace(project, output=str(folder))) as pipeline:
        catalog, reader = pipeline.catalog(), pipeline.reader
        inputs = [project.base, *(source.folder for source in catalog.sources.values())]
        inputs += [skill.real_folder for skill in catalog.skills.values()]
        refuse_to_hold(str(folder), map(os.path.realpath, inputs), shown)
        _refuse_personal(catalog)
        checked = pipeline.checked(catalog)
        plan = pipeline.export_plan(checked)
        exporter = Exporter(checked, plan, pipeline.export_reader(catalog), site_url and f"{site_url}/")
        files = exporter.files()
        plugins = (checked.plugins[each.subject] for each in exporter.shipped if each.kind == "plugin")
        contents, matcher = {each: exporter.reader.plugin(each).files for each in plugins}, reader.disk.privacy.matcher
        added = gate.check_added_files(checked, contents, pipeline.records, matcher)
    findings, passed = gate.export_findings(checked, files, [*plan.findings, *exporter.findings], added, matcher)
    if passed:
        _write(files, folder, shown)
    return Export(plan.name, tuple(exporter.shipped), findings), passed, unlocked_sources(catalog)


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
        for path, file in {**files, SITE_MARKER: marker_text(b"", files)}.items():
            writer.write(path, file if isinstance(file, bytes) else content_of(file))
            (scratch / path).chmod(0o755 if not isinstance(file, bytes) and file.executable else 0o644)
