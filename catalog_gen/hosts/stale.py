"""Warns when a command answers from a stale copy of a source."""

import click

from catalog_gen.model import rules
from catalog_gen.model.snapshot import Catalog
from catalog_gen.pipeline import Pipeline


def read_catalog(pipeline: Pipeline, will_check: bool = False) -> Catalog:
    warn_if_stale(catalog := pipeline.catalog(will_check))
    return catalog


def warn_if_stale(catalog: Catalog) -> None:
    """Warns whatever the rule's severity is set to, since the answer itself may be out of date."""
    for finding in catalog.source_findings:
        if finding.rule == rules.STALE_SOURCE.name:
            click.echo(f"Warning: this answer is from a stale copy. {finding.message}", err=True)
