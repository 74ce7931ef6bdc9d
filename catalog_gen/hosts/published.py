"""`index` and `match`, answered from a published catalog."""

import click
from msgspec.structs import replace

from catalog_gen.hosts.ranked import Ranked, print_corrections, print_ranked
from catalog_gen.model.rows import EntryRows
from catalog_gen.query.one_collection import only_collection
from catalog_gen.query.published import as_agent_sees_it, is_early, rank_published
from catalog_gen.render.formats import to_json, to_prompt, to_yaml
from catalog_gen.sources.published.catalog import Published
from catalog_gen.text import printable


def print_published_index(published: Published, output_format: str, agent: str | None, collection: str | None) -> None:
    index = as_agent_sees_it(published.index, agent) if agent else published.index
    entries = *published.index.skills, *published.index.shadowed
    if collection is not None:
        files = {entry.id: (entry.repository, entry.path) for entry in entries}
        index = only_collection(index, collection, files, is_agents_view=bool(agent))
    if output_format != "prompt":
        click.echo(to_json(index) if output_format == "json" else to_yaml(index), nl=False)
        return
    rows = EntryRows(entries)
    offered = list(index.skills) if collection else rows.one_of_each(index.skills) if agent else rows.active()
    pages = [(e, published.skill_file(e) or published.page(e)) for e in offered if not e.manual_only]
    click.echo(to_prompt((e.qualified_name, e, page or e.view_url or e.path) for e, page in pages), nl=False)
    if agent and published.index.skills and not index.skills:
        click.echo(f"`{agent}` loads none of these skills where they are. Leave out `--agent` for all.", err=True)
    if not all(page for _, page in pages):
        click.echo("No site is beside this index, so locations lead into the skills' repositories.", err=True)
    if is_early(published.index):
        click.echo("This index is from an earlier release, so manual-only skills cannot be left out.", err=True)


def print_published_matches(
    published: Published, request: str, output_format: str, limit: int, agent: str | None
) -> None:
    found, corrections, is_sites_own = rank_published(published.index, published.read, printable(request), limit, agent)
    if not is_sites_own:
        click.echo(
            "No search files that this release can read are beside the index. This ranks only what the index holds:"
            " names, descriptions, triggers and tags, not the skills' bodies.",
            err=True,
        )
    print_corrections(corrections)
    if output_format == "json":
        entries = [replace(e, score=m.score, matched=tuple(map(printable, m.words))) for e, _, m in found]
        click.echo(to_json(entries), nl=False)
    else:
        print_ranked([Ranked(e.qualified_name, e.source, e.description, flags, m) for e, flags, m in found])
