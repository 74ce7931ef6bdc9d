"""`match`, for the skills at hand among those of a published catalog."""

import click
from msgspec.structs import replace

from catalog_gen.analyse.candidates import active_elsewhere, local_candidate, published_candidate
from catalog_gen.config.layout import urls_of
from catalog_gen.config.project import Project
from catalog_gen.hosts.ranked import Ranked, print_corrections, print_ranked
from catalog_gen.hosts.stale import read_catalog
from catalog_gen.model.index import SkillEntry
from catalog_gen.model.rows import EntryRows
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import from_elsewhere
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.index import index_installs, skill_entry
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.query.published import entry_flags, is_offered
from catalog_gen.query.search.ranking import rank
from catalog_gen.query.search.requests import documents_of
from catalog_gen.query.search.rows import SearchRows, copies_here
from catalog_gen.query.search.word_index import WordIndex
from catalog_gen.render.formats import to_json
from catalog_gen.text import printable


def print_draft_matches(project: Project, request: str, output_format: str, limit: int, agent: str | None) -> None:
    """Ranks without the skills' bodies, since the published index has none."""
    with Pipeline(project, agent) as pipeline:
        snapshot = pipeline.traced(pipeline.compared(read_catalog(pipeline)))
    rows, entry_rows = SearchRows(snapshot, copies_here(snapshot, agent)), EntryRows(snapshot.elsewhere)
    here = rows.offered(Outcomes(snapshot), agent) if agent else rows.active()
    candidates = [local_candidate(snapshot, skill) for skill in here.values()]
    # A local copy is what loads here, so its original does not compete.
    copied = {snapshot.origins[skill.id].id for skill in here.values() if skill.id in snapshot.origins}
    others = (entry for entry in active_elsewhere(snapshot) if entry.id not in copied)
    candidates += [published_candidate(entry) for entry in others if not agent or is_offered(entry, agent)]
    matches, corrections = rank(printable(request), WordIndex(documents_of(candidates)), limit)
    click.echo("This ranks names, descriptions and triggers, not the skills' bodies.", err=True)
    print_corrections(corrections)
    urls = urls_of(project)
    installs = index_installs(snapshot, urls)
    entries: list[SkillEntry] = []
    ranked = []
    for match in matches:
        subject = candidates[match.position].subject
        if isinstance(subject, Skill):
            entry, place = skill_entry(snapshot, urls, installs, subject), "here"
        else:
            entry, place = subject, f"in {from_elsewhere(subject.repository)}"
        entries.append(replace(entry, score=match.score, matched=match.words))
        flags = [place, *entry_flags(entry_rows, entry)]
        ranked.append(Ranked(entry.qualified_name, entry.source, entry.description, flags, match))
    if output_format == "json":
        click.echo(to_json(entries), nl=False)
    else:
        print_ranked(ranked)
