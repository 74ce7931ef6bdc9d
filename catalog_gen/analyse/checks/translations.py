"""Translations that a plugin keeps out of an agent's scan, so that its users get each skill once."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog
from catalog_gen.parse.language.recognise import differ_in_language

_LANGUAGE_TAG = r"[a-z]{2,3}(?:[-_][a-z]{2,4})?"
_IF_MEANT = "Nothing, if it is meant to be installed on its own."


def excuse_translations(snapshot: Catalog, findings: list[Finding]) -> Iterator[Finding]:
    """Lowers `never-loaded` to a note for a skill that translates one that its plugin does load."""
    unread = {finding.skill for finding in findings if finding.rule == rules.NEVER_LOADED.name}
    shipped = {(s.plugin, s.name): s for s in snapshot.listed if s.plugin and s.id not in unread} if unread else {}
    for finding in findings:
        skill = snapshot.skills.get(finding.skill) if finding.rule == rules.NEVER_LOADED.name else None
        namesakes = (
            (shipped.get((skill.plugin, name)) for name in _untagged(skill.name)) if skill and skill.plugin else ()
        )
        if skill and (original := _original(skill, filter(None, namesakes))):
            message = f"It seems to translate {original.path}, which its plugin brings. {finding.message}"
            remedy = finding.remedy.within(f"{_IF_MEANT} Otherwise: ")
            yield replace(finding, severity="info", message=message, remedy=remedy)
        else:
            yield finding


def _untagged(name: str) -> Iterator[str]:
    """Yields the name, and what is left of it without a language's tag at either end."""
    yield name
    for separator in re.finditer(r"[-_.]", name):
        before, after = name[: separator.start()], name[separator.end() :]
        yield from (rest for tag, rest in ((after, before), (before, after)) if re.fullmatch(_LANGUAGE_TAG, tag, re.I))


def _original(skill: Skill, namesakes: Iterable[Skill]) -> Skill | None:
    """The name alone is not enough: `deploy-es` may be about Elasticsearch."""
    return next(
        (each for each in namesakes if differ_in_language(each.facts.description, skill.facts.description)), None
    )
