"""Reads a catalog twice, to say what a change does to it."""

import dataclasses

from msgspec.structs import replace

from catalog_gen.analyse.checks.run import graded
from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.model.review import Comparison
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.plugin_changes import stale_versions
from catalog_gen.sources.changes import comparison_of
from catalog_gen.sources.git_cache import Fetcher


def compare(project: Project, ref: str, fetcher: Fetcher | None = None) -> Comparison:
    if not ref:
        raise CatalogError("`--base` is empty. Name a branch, tag or commit.")
    project = dataclasses.replace(project, under_review=True)
    with Pipeline(project, fetcher=fetcher) as own:
        base = Pipeline(project, ref=ref, fetcher=own.fetcher, records=own.records)
        before, after = (each.snapshot(each.catalog(), history=False) for each in (base, own))
    comparison = comparison_of(before, after, base.reader.disk, own.reader.disk, project, ref)
    found = [*comparison.after.findings, *stale_versions(comparison)]
    findings = graded(found, project.settings, own.reader.disk.privacy.matcher)
    return replace(comparison, after=replace(after, findings=findings))
