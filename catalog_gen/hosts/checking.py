"""Prints the findings of `check`."""

from dataclasses import replace

import click
import msgspec

from catalog_gen.config.project import Project
from catalog_gen.hosts.report import as_annotations, as_text, tally
from catalog_gen.hosts.stale import read_catalog
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.index import finding_entry
from catalog_gen.render.formats import to_json
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.text import count

_SHOWN_PER_RULE = 10


def print_findings(
    project: Project,
    output_format: str | None,
    fail_on: str | None,
    everything: bool,
    fetcher: Fetcher | None = None,
    base: str | None = None,
    only_forbidden: bool = False,
) -> bool:
    """Returns true if no finding is at the failing level.

    With no `output_format`, they are only counted. With `base`, only new ones count.
    """
    if fail_on:
        project = replace(project, settings=msgspec.structs.replace(project.settings, fail_on=fail_on))
    since = ""
    if base is None:
        with Pipeline(project, fetcher=fetcher) as pipeline:
            snapshot = pipeline.checked(read_catalog(pipeline, will_check=True))
    else:
        from catalog_gen.hosts.reviewing import new_since  # noqa: PLC0415 - a plain check starts without the review

        snapshot, since = new_since(project, base, fetcher)
    findings, failing = snapshot.findings, snapshot.failing
    if only_forbidden:
        findings = tuple(filter(project.settings.forbids, findings))
        failing = [finding for finding in findings if finding not in snapshot.contained]
    if output_format == "json":
        click.echo(to_json(list(map(finding_entry, findings))), nl=False)
    elif output_format:
        in_full = findings if everything or only_forbidden else failing
        for line in as_annotations(findings) if output_format == "github" else ():
            click.echo(line)
        # GitHub shows only ten annotations of a level, and its log shows them without their places.
        for line in as_text(findings, in_full, _SHOWN_PER_RULE):
            click.echo(line, err=output_format == "github")
    click.echo(f"Checked {count(len(snapshot.skills), 'skill')}: {tally(findings)}{since}.", err=True)
    if only_forbidden and (spared := len(findings) - len(failing)):
        click.echo(f"Not stopping for {count(spared, 'finding')} from files that are not shipped.", err=True)
    return not failing
