"""The files that scripts and models read: the listing's rows and llms.txt."""

import re
from typing import NamedTuple

import msgspec

from catalog_gen.model.index import Index
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.urls import Urls
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.query.search.shards import content_name
from catalog_gen.render import assets
from catalog_gen.render.formats import to_yaml
from catalog_gen.render.owners import shown_owner
from catalog_gen.render.reveal import revealed_json
from catalog_gen.text import one_line, shorten

_RUNS_FACET = {"inline-command": "Commands on load", "hook": "Hooks", "tool": "Pre-approved tools", "script": "Scripts"}


class CopyRow(msgspec.Struct, omit_defaults=True):
    """What the listing needs to filter by a copy, and to show it in its original's place."""

    url: str
    name: str
    tier: str
    source: str
    status: str = ""
    collections: tuple[str, ...] = ()
    owner: str = ""
    owner_role: str = ""
    changed: str = ""
    refused: tuple[str, ...] = ()
    now: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()


class ListingRow(msgspec.Struct, omit_defaults=True):
    id: str
    url: str
    name: str
    description: str
    tier: str
    source: str
    priority: int
    plugins: tuple[str, ...] = ()
    collections: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    owner: str = ""
    owner_role: str = ""
    changed: str = ""
    refused: tuple[str, ...] = ()  # the agents that will not load it, even once it is installed
    not_now: tuple[str, ...] = ()  # those that do not load it where it lies, and would once it is installed
    now: tuple[str, ...] = ()  # those that load it where it lies
    winner: str = ""
    deprecated: bool = False
    variants: int = 0
    spread: str = ""
    copies: tuple[CopyRow, ...] = ()
    runs: tuple[str, ...] = ()  # its values in that facet
    uses: int | None = None
    uses_shared: bool = False
    rank: int = 0  # its place in the suggested order


def row_of(snapshot: Snapshot, outcomes: Outcomes, urls: Urls, skill: Skill) -> ListingRow:
    refused, not_now = outcomes.missing(skill)
    facts, provenance = skill.facts, snapshot.provenance[skill.id]
    owner = shown_owner(skill, provenance)
    return ListingRow(
        id=skill.id,
        url=urls.url(urls.skill(skill)),
        name=skill.name,
        description=shorten(facts.description, 400),
        tier=skill.tier,
        source=skill.source.name,
        priority=facts.priority,
        plugins=tuple(plugin.name for plugin in skill.plugins),
        tags=facts.tags,
        triggers=facts.triggers,
        owner=owner.name,
        owner_role=owner.role,
        changed=provenance.last_change,
        refused=refused,
        not_now=not_now,
        now=tuple(agent.name for agent in snapshot.agents if outcomes.loads_now(skill, agent.id)),
        winner=snapshot.shadowed_by(skill),
        spread=snapshot.spread(skill),
        deprecated=bool(facts.deprecated),
        runs=_runs_facet(snapshot.runs[skill.id], bool(snapshot.hidden[skill.id])),
        uses=snapshot.usage.uses(skill.id) if snapshot.usage else None,
        uses_shared=bool(snapshot.usage and snapshot.usage.is_shared(skill.id)),
    )


def copy_row(snapshot: Snapshot, row: ListingRow) -> CopyRow:
    origin = snapshot.origins.get(row.id)
    shared = {name: getattr(row, name) for name in CopyRow.__struct_fields__ if name != "status"}
    return CopyRow(**shared, status=origin.status if origin and origin.id else "")


def _runs_facet(runs: Runs, hides_text: bool) -> tuple[str, ...]:
    others = {
        "Piped downloads": runs.piped_downloads,
        "Hidden text": hides_text,
        "Not fully read": runs.is_partial or runs.unknown,
        "Instructions only": runs.is_instructions_only,
    }
    kinds = dict.fromkeys(_RUNS_FACET[run.kind] for run in runs.items)
    return *kinds, *(kind for kind, applies in others.items() if applies)


class ListingData(NamedTuple):
    version: str  # The word index names it, since a search's results are positions in this list.
    data: bytes


def listing_data(snapshot: Snapshot, rows: list[ListingRow]) -> ListingData:
    content = {"agents": [agent.name for agent in snapshot.agents], "skills": rows}
    version = content_name(msgspec.json.encode(content))
    return ListingData(version, revealed_json({"scripts": assets.VERSION, "version": version} | content))


def index_yaml(index: Index) -> bytes:
    return to_yaml(index).encode()


def llms_txt(snapshot: Snapshot, urls: Urls, title: str) -> bytes:
    def text(words: str) -> str:
        return re.sub(r"([\\`*\[\]<>])", r"\\\1", one_line(words))

    site = urls.site_url
    lines = [f"# {text(title)}", "", "> A catalog of agent skills. Each has a page, and its file as plain text.", ""]
    if snapshot.collections:
        lines += ["## Collections", ""]
        for name, collection in snapshot.collections.items():
            holds = f"Skills: {', '.join(skill.name for skill in snapshot.each(collection.skills)) or 'none'}."
            about = text(f"{collection.description} {holds}")
            lines.append(f"- [{name}]({site}{urls.url(urls.collection(name))}): {about}")
        lines.append("")
    lines += ["## Skills", ""]
    for skill in snapshot.unshadowed:
        if skill.id in snapshot.withheld or snapshot.is_copy(skill):
            continue
        page, name = site + urls.url(urls.skill(skill)), skill.location.file_name
        raw = f"[{text(name)}]({site}{urls.raw(skill, name, is_text=True)})"
        notes = "; ".join(filter(None, [snapshot.spread(skill), raw]))
        lines.append(f"- [{text(skill.qualified_name)}]({page}): {text(_summary(skill))} ({notes})")
    lines += ["", "## Data", "", f"- [Index]({site}index.json): every skill, with its tier, triggers and verdicts"]
    lines += [f"- [Archives]({site}.well-known/agent-skills/index.json): a zip of each skill, with its digest", ""]
    return "\n".join(lines).encode()


def _summary(skill: Skill) -> str:
    facts = skill.facts
    return f"(Deprecated: {facts.deprecated}) {facts.description}" if facts.deprecated else facts.description
