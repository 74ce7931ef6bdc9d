"""Reads a catalog twice, to say what a change does to it."""

import dataclasses
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from catalog_gen.analyse.checks.run import graded
from catalog_gen.analyse.third_party import for_the_team
from catalog_gen.config.lines import SettingsFile
from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.review import Comparison, Planned
from catalog_gen.model.settings import SettingKey, SourceSettings
from catalog_gen.model.snapshot import Catalog, Checked, fields_of
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.review.export_changes import not_retired
from catalog_gen.query.review.plugin_changes import stale_versions
from catalog_gen.query.review.renamed_plugins import missing_renames
from catalog_gen.query.review.taken_requests import taken_requests, unread_requests
from catalog_gen.sources.base.changes import comparison_of
from catalog_gen.sources.base.licences import licences_of
from catalog_gen.sources.base.settings import base_of
from catalog_gen.sources.git.cache import Fetcher

# These rules report something missing, which may be in a source that was not read.
_NEED_EVERY_SOURCE = rules.UNKNOWN_SKILL.name, rules.BROKEN_REFERENCE.name


def compare(project: Project, ref: str, fetcher: Fetcher | None = None) -> Comparison:
    """Compares the working tree with a commit, each under its own settings and lock."""
    if not ref:
        raise CatalogError("`--base` is empty. Name a branch, tag or commit.")
    fetcher = fetcher or Fetcher(project.settings.offline, project.settings.git_timeout)
    base = base_of(project, ref, fetcher)
    comparison = _compare(base.project, project, fetcher, ref)
    return replace(
        comparison,
        commits=tuple(dict.fromkeys((*comparison.commits, *base.commits))),
        changed_settings=base.changed_settings,
        unread=(*base.unread, *comparison.unread),
    )


def compare_projects(before: Project | None, after: Project, fetcher: Fetcher | None = None) -> Comparison:
    """Compares two configurations, reading local sources as they are now. With no `before`, everything is new."""
    if before is None:
        nothing = replace(after.settings, roots=(), marketplaces=(), collections=(), annotations=())
        before = dataclasses.replace(after, settings=nothing)
    return _compare(before, after, fetcher, "")


def _compare(old: Project, new: Project, fetcher: Fetcher | None, ref: str) -> Comparison:
    old, new = (dataclasses.replace(each, under_review=True) for each in (old, new))
    with Pipeline(new, fetcher=fetcher) as own:
        after = _planned(own)
        failed = {remote.url for remote in own.fetcher.failures} if new.skips_unreachable else set()
        base, unread = _readable(_without(old, _skipped_too(old, after)), ref, own)
        before = _planned(base)
    # A plugin that was fetched for the base alone has not been removed.
    lost = {checkout.git_dir for remote, checkout in own.fetcher.checkouts.items() if remote.url in failed}
    comparison = comparison_of(before, after, base.reader.disk, own.reader.disk, ref, lost)
    found = [*comparison.after.findings, *stale_versions(comparison), *_not_retired(comparison, new)]
    found += for_the_team(after, [*taken_requests(comparison), *missing_renames(comparison)])
    unread += unread_requests(comparison)
    if failed:
        found = [finding for finding in found if finding.rule not in _NEED_EVERY_SOURCE]
    if new.skips_unreachable:
        unread += sorted({f"Not reviewed: {problem}" for problem in own.fetcher.failures.values()})
    findings = graded(found, new.settings, own.reader.disk.privacy.matcher)
    return replace(
        comparison,
        after=dataclasses.replace(after, findings=findings),
        unread=(*base.reader.discovery.unread, *unread, *_unlocked(before, after)),
    )


def _unlocked(before: Catalog, after: Catalog) -> Iterator[str]:
    """Reports the sources that are no longer locked, since their later changes will come without a review."""
    locked = {id for id, source in before.sources.items() if (was := source.repository.checkout) and was.locked}
    for id in sorted(locked & after.sources.keys()):
        source = after.sources[id]
        if (checkout := source.repository.checkout) and not checkout.locked:
            yield f"Source {source.name} is no longer locked: from now on its changes ship without a review here."


def _planned(pipeline: Pipeline) -> Planned:
    checked = pipeline.checked(pipeline.catalog(will_check=True))
    export = pipeline.export_plan(checked) if checked.settings.export else None
    licence_files = licences_of(checked, export, pipeline.export_reader(checked)) if export else {}
    return Planned(**fields_of(Checked, checked), export=export, licence_files=licence_files)


def _not_retired(comparison: Comparison, project: Project) -> Iterator[Finding]:
    for name in not_retired(comparison):
        file = SettingsFile(project)
        message = f"Plugin `{name}` leaves the export without being retired, so Codex and Copilot keep its skills."
        yield rules.NOT_RETIRED.at(file.repository, file.name, message, file.span(("export", "retired")))


def _listed(project: Project) -> dict[SettingKey, SourceSettings]:
    lists = {"roots": project.settings.roots, "marketplaces": project.settings.marketplaces}
    return {(name, at): item for name, items in lists.items() for at, item in enumerate(items or ())}


def _without(project: Project, keys: Collection[SettingKey]) -> Project:
    if not keys:
        return project
    kept = [(key[0], item) for key, item in _listed(project).items() if key not in keys]
    lists = {name: tuple(item for kind, item in kept if kind == name) for name in ("roots", "marketplaces")}
    return dataclasses.replace(project, settings=replace(project.settings, **lists))


def _skipped_too(old: Project, after: Catalog) -> list[SettingKey]:
    """Finds the base's sources that the new side skipped. Reading them would show their skills as removed."""
    keys = {source.key for source in after.sources.values()}
    listed = _listed(dataclasses.replace(old, settings=after.settings))
    skipped = {item.git for key, item in listed.items() if item.git and key not in keys}
    read = {(item.git, item.ref) for key, item in listed.items() if key in keys}
    return [key for key, item in _listed(old).items() if item.git in skipped and (item.git, item.ref) not in read]


def _readable(project: Project, ref: str, own: Pipeline) -> tuple[Pipeline, list[str]]:
    """Returns the base without the sources that can no longer be fetched, and a sentence on each."""

    def discovered(part: Project) -> Pipeline:
        pipeline = Pipeline(part, ref=ref, fetcher=own.fetcher, records=own.records)
        pipeline.reader.discover()
        return pipeline

    try:
        return discovered(project), []
    except CatalogError:
        if project == own.project:  # Then no source is at fault, since today's side has read them all.
            raise
    listed, problems = _listed(project), {}
    for key in listed:
        try:
            discovered(_without(project, listed.keys() - {key}))
        except CatalogError as error:
            problems[key] = (
                "A source cannot be read as it was, so what it holds now shows as new, and what it lost does not show."
                f" {error}"
            )
    return discovered(_without(project, problems)), list(problems.values())
