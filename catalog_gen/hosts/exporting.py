"""`catalog-gen export`."""

import click

from catalog_gen.config.project import Project
from catalog_gen.hosts.report import as_text, tally
from catalog_gen.model import rules
from catalog_gen.model.export import LOOKUP
from catalog_gen.model.findings import SEVERITIES
from catalog_gen.model.settings import ExportSettings
from catalog_gen.publish.export import export_to
from catalog_gen.text import count, printable, series


def run_export(project: Project, folder: str, site_url: str | None) -> bool:
    export, written, unlocked = export_to(project, folder, site_url)
    for severity in reversed(SEVERITIES):  # Errors come last, since a vendor's plugins can give hundreds of warnings.
        findings = [finding for finding in export.findings if finding.severity == severity]
        for line in as_text(findings, findings, 0):
            click.echo(line, err=True)
    if not written:
        click.echo(f"Nothing was exported: {tally(export.findings)}.", err=True)
        if any(finding.rule == rules.AMBIGUOUS_SKILL.name for finding in export.findings):
            click.echo("An ambiguous item stops the export, so that the previous one stays.", err=True)
        elif any(map(project.settings.forbids, export.findings)):
            click.echo("A rule that the settings raise to `error` stops the export, whatever `fail_on` says.", err=True)
        return False
    settings = project.settings.export or ExportSettings()
    skills = count(len({skill for plugin in export.plugins for skill in plugin.skills}), "skill")
    plugins = count(len(export.plugins), "plugin")
    lookup = "" if settings.only or LOOKUP in settings.retired else ", and the lookup skill"
    click.echo(f"Exported {skills} in {plugins}{lookup}: {tally(export.findings)}.", err=True)
    if retired := [f"`{name}`" for name in sorted(set(settings.retired))]:
        click.echo(f"Retired, and so exported empty: {series(retired)}.", err=True)
    elif not export.plugins:
        click.echo("A project's own skills are exported only in a collection. Add `collections`.", err=True)
    if unlocked:
        names = series(f"`{printable(name)}`" for name in unlocked)
        click.echo(f"Not locked, so changes ship unreviewed: {names}. `catalog-gen update` locks them.", err=True)
    click.echo(f"The marketplace `{export.name}` is in {folder}", err=True)
    return True
