"""An estimate of what a skill, a command or a subagent takes of Claude Code's context."""

from collections.abc import Iterable

from catalog_gen.agents.claude_code.settings import LISTING
from catalog_gen.agents.listing import ListingCost, listing_cost
from catalog_gen.model.components import ComponentKind, ContextCost
from catalog_gen.model.skills import Facts, Skill
from catalog_gen.model.texts import Document

_CHARACTERS_PER_TOKEN = 4


def cost_of(kind: ComponentKind, name: str, facts: Facts, document: Document) -> ContextCost:
    """A component's line in the model's list is always in context. Its body is added when it is invoked."""
    text = " - ".join(filter(None, (facts.description, facts.when_to_use)))
    line = f"{name}: {text if kind == 'agent' else text[: LISTING.cap]}"
    return ContextCost(0 if facts.user_only else len(line), len(document.body.strip()))


def cost_of_skill(skill: Skill) -> ContextCost:
    return cost_of("skill", skill.qualified_name, skill.facts, skill.document)


def cost_in_listing(skills: Iterable[Skill]) -> ListingCost:
    """Returns what these skills take of the listing budget, alone in a project with the default settings."""
    named = ((skill.qualified_name, skill) for skill in skills)
    return listing_cost(sorted(named, key=lambda pair: pair[0]), LISTING)


def tokens(characters: int) -> int:
    """Estimates tokens to two significant figures, since more would claim too much."""
    return int(float(f"{-(-characters // _CHARACTERS_PER_TOKEN):.2g}"))
