"""Orders what was found into a catalog."""

from collections.abc import Sequence

from catalog_gen.agents.places import Places
from catalog_gen.analyse.precedence import precedence_of
from catalog_gen.model.settings import Settings
from catalog_gen.model.skills import Skill, by_priority
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.verdict import Agent
from catalog_gen.sources.discover import Discovery


def make_catalog(
    settings: Settings, agents: Sequence[Agent], discovery: Discovery, skills: Sequence[Skill], places: Places
) -> Catalog:
    """The skills must be given strongest first."""
    listed = tuple(skill for skill in skills if not skill.skipped)
    precedence = precedence_of(listed, places)
    ordered = sorted(listed, key=by_priority)
    members: dict[str, list[str]] = {plugin.id: [] for plugin in discovery.plugins}
    for skill in ordered:
        for plugin in skill.plugins:
            members[plugin.id].append(skill.id)
    return Catalog(
        settings=settings,
        agents=tuple(agents),
        sources={source.id: source for source in discovery.sources},
        organisations=discovery.organisations,
        marketplaces={marketplace.id: marketplace for marketplace in discovery.marketplaces},
        plugins={plugin.id: plugin for plugin in discovery.plugins},
        skills={skill.id: skill for skill in skills},
        source_findings=discovery.findings,
        precedence=precedence,
        members={plugin: tuple(ids) for plugin, ids in members.items()},
        listed=listed,
        active=tuple(skill for skill in ordered if not precedence[skill.id].shadowed_by),
        shadowed=tuple(skill for skill in ordered if precedence[skill.id].shadowed_by),
        skipped=tuple(skill for skill in skills if skill.skipped),
        collections={},
        collected={},
        not_included={},
        partial=frozenset(),
    )


def personal_skills(catalog: Catalog) -> list[Skill]:
    """Returns the skills that were found by default in the home folder, or that git ignores."""
    by_default = catalog.settings.uses_defaults
    return [
        skill
        for skill in catalog.skills.values()
        if skill.ignored or (by_default and (skill.repository.kind == "home" or skill.source.install))
    ]


def unlocked_sources(catalog: Catalog) -> list[str]:
    """Returns the names of the git sources and fetched plugins that are neither locked nor meant to follow."""
    names = (
        source.name
        for source in catalog.sources.values()
        if (checkout := source.repository.checkout) and not checkout.locked and not (source.follow or source.discovered)
    )
    return list(dict.fromkeys(names))
