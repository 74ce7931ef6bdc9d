"""The commands that answer a question and build no site."""

import os
from collections.abc import Callable
from dataclasses import replace

import click
import msgspec

from catalog_gen.comparing import compare
from catalog_gen.config.layout import urls_of
from catalog_gen.config.project import Project
from catalog_gen.hosts.ranked import Ranked, print_corrections, print_ranked
from catalog_gen.hosts.report import as_annotations, as_text, inert, tally
from catalog_gen.hosts.review_report import review_as_json, review_as_markdown, review_as_text
from catalog_gen.model import rules
from catalog_gen.model.review import Comparison, Review
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Location
from catalog_gen.parse.audit.invisible import visible
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.index import build_index, finding_entry, index_installs, loaded_by, skill_entry
from catalog_gen.query.one_collection import only_collection, require_collection
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.query.review.changes import review
from catalog_gen.query.review.new_findings import new_findings
from catalog_gen.query.review.pairing import Pairing
from catalog_gen.query.search.ranking import rank
from catalog_gen.query.search.rows import SearchRows, copies_here, flags, name_only_note, one_of_each
from catalog_gen.query.search.word_index import WordIndex
from catalog_gen.render.formats import to_json, to_prompt, to_yaml
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.text import count, one_line, printable

_SHOWN_PER_RULE = 10


def read_catalog(pipeline: Pipeline, will_check: bool = False) -> Catalog:
    _warn_if_stale(catalog := pipeline.catalog(will_check))
    return catalog


def _warn_if_stale(catalog: Catalog) -> None:
    """Warns whatever the rule's severity is set to, since the answer itself may be out of date."""
    for finding in catalog.source_findings:
        if finding.rule == rules.STALE_SOURCE.name:
            click.echo(f"Warning: this answer is from a stale copy. {finding.message}", err=True)


def _compare(project: Project, base: str, fetcher: Fetcher | None = None) -> Comparison:
    comparison = compare(project, base, fetcher)
    _warn_if_stale(comparison.after)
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


def print_index(project: Project, output_format: str, agent: str | None, collection: str | None) -> None:
    with Pipeline(project, agent) as pipeline:
        catalog = read_catalog(pipeline)
        if collection is not None:
            require_collection(collection, catalog.collections)
        if output_format == "prompt":
            text = _prompt(pipeline, catalog, agent, collection)
        else:
            snapshot, urls = pipeline.snapshot(catalog), urls_of(project)
            index = build_index(snapshot, urls, agent)
            if collection:
                files = {skill.id: (skill.repository.name, skill.path) for skill in snapshot.listed}
                index = only_collection(index, collection, files, is_agents_view=bool(agent))
            text = to_json(index) if output_format == "json" else to_yaml(index)
    click.echo(text, nl=False)
    if catalog.skipped and output_format == "prompt":
        click.echo(f"{count(len(catalog.skipped), 'file')} skipped; `catalog-gen index` says why.", err=True)


def _prompt(pipeline: Pipeline, catalog: Catalog, agent: str | None, collection: str | None) -> str:
    # Only a second repository can hold a copy, and tracing reads every skill's files.
    compared = pipeline.compared(catalog) if len({skill.repository for skill in catalog.listed}) > 1 else None
    members = catalog.each(catalog.collections[collection].skills) if collection else []
    if agent:
        loaded = loaded_by(catalog, pipeline.verdicts(catalog, agent))
        offered = {skill: (v.name, v.location or skill.location) for skill, v in loaded if v.offered}
    else:
        skills = members if collection else compared.unshadowed if compared else catalog.active
        offered = {skill: (skill.qualified_name, skill.location) for skill in skills if not skill.facts.user_only}
    if collection:
        kept = set(members)
    else:
        kept = set(one_of_each(compared, offered, copies_here(compared, agent)) if compared else offered)
    return to_prompt((name, s.facts, _absolute(location)) for s, (name, location) in offered.items() if s in kept)


def _absolute(location: Location) -> str:
    """A worker may run in any folder, and its file tools may not expand `~`. A git source's path is in the cache."""
    return printable(os.path.normpath(location.source.repository.absolute(location.path)))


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


def print_matches(project: Project, request: str, output_format: str, limit: int, agent: str | None) -> None:
    with Pipeline(project, agent) as pipeline:
        compared = pipeline.compared(read_catalog(pipeline))
        rows = SearchRows(compared, copies_here(compared, agent))
        index = WordIndex(rows.documents(pipeline.terms, pipeline.dated(compared)))
    if agent:
        outcomes = Outcomes(pipeline.routed(compared, compared.listed))
        shown = rows.offered(outcomes, agent)
        if note := name_only_note(outcomes, agent, shown.values()):
            click.echo(note, err=True)
    else:
        shown = rows.active()
    matches, corrections = rank(printable(request), index, limit, among=shown, former_names=not agent)
    ranked = [(shown[match.position], match) for match in matches]
    print_corrections(corrections)
    if output_format == "json":
        snapshot, urls = pipeline.traced(compared), urls_of(project)
        installs = index_installs(snapshot, urls)
        entries = []
        for skill, match in ranked:
            entry = skill_entry(snapshot, urls, installs, skill)
            entries.append(msgspec.structs.replace(entry, score=match.score, matched=match.words))
        click.echo(to_json(entries), nl=False)
        return
    if not agent:
        outcomes = Outcomes(pipeline.routed(compared, [skill for skill, _ in ranked]))
    flagged = ((skill, flags(compared, outcomes, skill, agent), match) for skill, match in ranked)
    print_ranked([Ranked(s.qualified_name, s.tier, s.facts.description, notes, match) for s, notes, match in flagged])
