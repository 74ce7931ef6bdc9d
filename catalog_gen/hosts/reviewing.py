"""The commands that compare a catalog with an earlier commit: `diff` and `check --base`."""

from collections.abc import Callable
from dataclasses import replace

import click

from catalog_gen.comparing import compare
from catalog_gen.config.project import Project
from catalog_gen.hosts.report import inert
from catalog_gen.hosts.review_report import review_as_json, review_as_markdown, review_as_text
from catalog_gen.hosts.stale import warn_if_stale
from catalog_gen.model.review import Comparison, Review
from catalog_gen.model.snapshot import Checked
from catalog_gen.parse.audit.invisible import visible
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.review.changes import review
from catalog_gen.query.review.new_findings import new_findings
from catalog_gen.query.review.pairing import Pairing
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.text import count, one_line, printable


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


def new_since(project: Project, base: str, fetcher: Fetcher | None) -> tuple[Checked, str]:
    """Returns the catalog with only its new findings, and a clause that says so."""
    if project.audience:  # A review leaves out some sources, so `--to` has to read the whole catalog.
        with Pipeline(project, fetcher=fetcher) as pipeline:
            pipeline.catalog()
        fetcher = pipeline.fetcher
    comparison = _compare(replace(project, audience=None), base, fetcher)
    snapshot = replace(comparison.after, findings=new_findings(comparison, Pairing(comparison)))
    for sentence in comparison.unread:
        click.echo(inert(f"Warning: {visible(one_line(sentence))}"), err=True)
    old = len(comparison.after.findings) - len(snapshot.findings)
    return snapshot, f" since {printable(base)}" + (f", besides {count(old, 'older finding')}" if old else "")
