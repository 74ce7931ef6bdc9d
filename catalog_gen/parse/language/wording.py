"""A skill as ranking and overlap see it."""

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
    triggers: tuple[str, ...]  # Declared in the frontmatter.
    derived_triggers: tuple[DerivedTrigger, ...]
    tags: tuple[str, ...]
    body: str
    priority: int


def summary(document: Wording) -> str:
    """The description and `when_to_use` without their exclusions, whose words must not attract requests."""
    text = f"{document.description[:LONGEST_TEXT]} {document.when_to_use[:LONGEST_TEXT]}"
    excluded = [
        derived.text
        for derived in document.derived_triggers
        if derived.kind == "exclusion" and derived.origin != "body"
    ]
    if excluded:
        text = f"{plain(document.description)}. {plain(document.when_to_use)}"
    for row in excluded:
        # A row's first letter may have been capitalised. What follows a row names the skill to use instead.
        start = max(text.rfind(row), text.rfind(row[:1].lower() + row[1:]))
        if start >= 0:
            text = text[:start] + ". " + _REST_OF_SENTENCE.sub("", text[start + len(row) :], count=1)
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
