"""A team's own rules: the fields that a skill must have, and the values that a field may take."""

from collections.abc import Iterator

from msgspec.structs import replace

from catalog_gen.analyse.checks.scopes import Context, OwnerOf
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import CAPABILITY_FILES, Skill
from catalog_gen.model.texts import Span, Value
from catalog_gen.parse.frontmatter.facts import flatten
from catalog_gen.paths import join
from catalog_gen.text import shorten, suggest


def house_rules(skill: Skill, context: Context) -> Iterator[Finding]:
    settings, owner_of = context.snapshot.settings, context.owner_of
    for field in settings.require:
        if not _values(skill, field, owner_of):
            remedy = "Add `owner:` to the frontmatter, or a line to CODEOWNERS." if field == "owner" else ""
            message = f"There is no `{field}`, which this catalog requires."
            yield replace(rules.MISSING_FIELD.on(skill, message, remedy=remedy), field=field)
    for field, allowed in settings.allowed_values.items():
        for value in _values(skill, field, owner_of):
            if value not in allowed:
                span, file = _place(skill, field)
                message = f"`{shorten(value, 80)}` is not an allowed value of `{field}`."
                finding = rules.DISALLOWED_VALUE.on(skill, message, span, suggest(value, allowed), file)
                yield replace(finding, field=field)


def _values(skill: Skill, field: str, owner_of: OwnerOf) -> list[str]:
    """Returns a field's values, one for each list item. A known field counts in every shape and spelling."""
    facts = skill.facts
    known = {
        "tags": facts.tags,
        "triggers": facts.triggers,
        "paths": facts.paths,
        "allowed_tools": facts.allowed_tools,
        "related_skills": facts.related,
        "author": (facts.author,),
        "when_to_use": (facts.when_to_use,),
    }
    found = owner_of(skill).split(",") if field == "owner" else known.get(field.replace("-", "_"))
    if found is None:
        fields = {**skill.document.fields, **(skill.capability.fields if skill.capability else {})}
        top: Value = {key: each.value for key, each in fields.items()}
        values = _at(top, field), _at(_at(top, "metadata"), field)
        found = [flatten(item) for value in values for item in (value if isinstance(value, list) else [value])]
    return list(dict.fromkeys(filter(None, map(str.strip, found))))


def _at(mapping: Value, field: str) -> Value:
    """Looks up a field. `review.team` is a key of that name, or else `team` inside `review`."""
    if not isinstance(mapping, dict):
        return ""
    outer, _, inner = field.partition(".")
    return mapping[field] if field in mapping else _at(mapping.get(outer, ""), inner)


def _place(skill: Skill, field: str) -> tuple[Span, str]:
    beside = "" if skill.capability is skill.document else join(skill.location.folder, CAPABILITY_FILES[0])
    for key in (field, field.partition(".")[0], "metadata"):
        for document, file in ((skill.capability, beside), (skill.document, "")):
            if document and key in document.fields:
                return document.span_of(key), file
    return Span(), ""
