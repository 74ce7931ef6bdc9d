"""The commands that answer a question about the catalog: `index` and `match`."""

import os

import click
import msgspec

from catalog_gen.config.layout import urls_of
from catalog_gen.config.project import Project
from catalog_gen.hosts.ranked import Ranked, print_corrections, print_ranked
from catalog_gen.hosts.stale import read_catalog
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Location
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.index import build_index, index_installs, loaded_by, skill_entry
from catalog_gen.query.one_collection import only_collection, require_collection
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.query.search.ranking import rank
from catalog_gen.query.search.rows import SearchRows, copies_here, flags, name_only_note, one_of_each
from catalog_gen.query.search.word_index import WordIndex
from catalog_gen.render.formats import to_json, to_prompt, to_yaml
from catalog_gen.text import count, printable


def print_index(project: Project, output_format: str, agent: str | None, collection: str | None) -> None:
    with Pipeline(project, agent) as pipeline:
        catalog = read_catalog(pipeline, will_check=output_format != "prompt")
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
