"""The commands that judge a catalog or a change to it: `check` and `diff`."""

from collections.abc import Callable
from dataclasses import replace

import click
import msgspec

from catalog_gen.comparing import compare
from catalog_gen.config.project import Project
from catalog_gen.hosts.report import as_annotations, as_text, inert, tally
from catalog_gen.hosts.review_report import review_as_json, review_as_markdown, review_as_text
from catalog_gen.hosts.stale import read_catalog, warn_if_stale
from catalog_gen.model.review import Comparison, Review
from catalog_gen.parse.audit.invisible import visible
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.index import finding_entry
from catalog_gen.query.review.changes import review
from catalog_gen.query.review.new_findings import new_findings
from catalog_gen.query.review.pairing import Pairing
from catalog_gen.render.formats import to_json
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.text import count, one_line, printable

_SHOWN_PER_RULE = 10


def _compare(project: Project, base: str, fetcher: Fetcher | None = None) -> Comparison:
    comparison = compare(project, base, fetcher)
    warn_if_stale(comparison.after)
    for name in comparison.unrelated:
        click.echo(
            f"Warning: {name} has no history in common with `{printable(base)}`, so others' work may show as changes."
            " In a shallow clone, run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout.",
            err=True,
        )
    return comparison


def print_review(project: Project, base: str, output_format: str, patch: bool) -> None:
    writers: dict[str, Callable[[Review], str]]
    writers = {"text": review_as_text, "markdown": review_as_markdown, "json": review_as_json}
    click.echo(writers[output_format](review(_compare(project, base), patch)), nl=False)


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
        if project.audience:  # A review leaves out some sources, so `--to` has to read the whole catalog.
            with Pipeline(project, fetcher=fetcher) as pipeline:
                pipeline.catalog()
            fetcher = pipeline.fetcher
        comparison = _compare(replace(project, audience=None), base, fetcher)
        snapshot = replace(comparison.after, findings=new_findings(comparison, Pairing(comparison)))
        for sentence in comparison.unread:
            click.echo(inert(f"Warning: {visible(one_line(sentence))}"), err=True)
        old = len(comparison.after.findings) - len(snapshot.findings)
        since = f" since {printable(base)}" + (f", besides {count(old, 'older finding')}" if old else "")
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
