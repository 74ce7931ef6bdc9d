"""Collects the parts of a skill that ranking and overlap compare."""

import re
from dataclasses import dataclass

from catalog_gen.model.skills import Skill
from catalog_gen.model.texts import DerivedTrigger
from catalog_gen.parse.language.prose import LONGEST_TEXT, plain

_REST_OF_SENTENCE = re.compile(r".*?(?:[.!?] |[。！？]|$)")


@dataclass(frozen=True)
class Wording:
    name: str
    description: str
    when_to_use: str
    triggers: tuple[str, ...]  # The frontmatter declares these.
    derived_triggers: tuple[DerivedTrigger, ...]
    tags: tuple[str, ...]
    body: str
    priority: int


def summary(wording: Wording) -> str:
    """Joins the description and `when_to_use` without their exclusions, whose words must not attract requests."""
    text = f"{wording.description[:LONGEST_TEXT]} {wording.when_to_use[:LONGEST_TEXT]}"
    excluded = [
        derived.text for derived in wording.derived_triggers if derived.kind == "exclusion" and derived.origin != "body"
    ]
    if excluded:
        text = f"{plain(wording.description)}. {plain(wording.when_to_use)}"
    for exclusion in excluded:
        # The first letter may have been capitalised. The rest of the sentence names the skill to use instead.
        start = max(text.rfind(exclusion), text.rfind(exclusion[:1].lower() + exclusion[1:]))
        if start >= 0:
            text = text[:start] + ". " + _REST_OF_SENTENCE.sub("", text[start + len(exclusion) :], count=1)
    return text


def wording_of(skill: Skill, derived_triggers: tuple[DerivedTrigger, ...]) -> Wording:
    facts, body = skill.facts, skill.document.body
    return Wording(
        facts.name,
        facts.description,
        facts.when_to_use,
        facts.triggers,
        derived_triggers,
        facts.tags,
        body,
        facts.priority,
    )
