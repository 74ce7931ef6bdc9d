"""Checks that need nothing but the skill itself."""

import unicodedata
from collections.abc import Iterator

from catalog_gen.analyse.checks.scopes import Subject
from catalog_gen.analyse.installer import installer_refusal
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE
from catalog_gen.model.texts import Span
from catalog_gen.parse.language.recognise import is_readable
from catalog_gen.parse.language.triggers import retells_workflow
from catalog_gen.text import shorten

_SPEC_LINES = 500
_LONG_BODY_CHARS = 40_000


def naming(subject: Subject) -> Iterator[Finding]:
    skill = subject.skill
    location, span = skill.location, skill.document.span_of("name")
    if location.file_name not in (SKILL_FILE, *CAPABILITY_FILES):
        yield rules.FILE_NAME.on(skill, f"The file is named {location.file_name}, so no agent finds it on Linux.")
    field = skill.document.fields.get("name")
    if location.file_name in CAPABILITY_FILES or not field or not field.value:
        return
    name, folder = (unicodedata.normalize("NFKC", text) for text in (skill.name, location.folder_name))
    if ":" in name:
        yield rules.NAME_COLON.on(skill, f"The name `{shorten(name, 80)}` has a colon.", span)
    elif not _is_valid_name(name):
        yield rules.NAME_FORM.on(skill, f"The name `{shorten(name, 80)}` is not in the spec's form.", span)
    # A repository's top folder is named by whoever clones it.
    if name != folder and location.folder:
        message = f"The name is `{shorten(name, 80)}` and the folder `{folder}`."
        yield rules.NAME_MISMATCH.on(skill, message, span, _to_match(name, folder))


def _is_valid_name(name: str) -> bool:
    return name == name.lower() and all(word.isalnum() for word in name.split("-"))


def _to_match(name: str, folder: str) -> str:
    """Returns a remedy that leaves the skill with a name that the specification allows."""
    if _is_valid_name(name):
        return "" if _is_valid_name(folder) else "Give the folder the skill's name."
    if _is_valid_name(folder):
        return "Set `name` to the folder's name."
    return "Give both one name, of lowercase letters, digits and single hyphens."


def description(subject: Subject) -> Iterator[Finding]:
    skill = subject.skill
    facts, span = skill.facts, skill.document.span_of("description")
    if not facts.description or facts.user_only or facts.capability_type or not is_readable(facts.description):
        return
    if retells_workflow(facts.description):
        yield rules.WORKFLOW_DESCRIPTION.on(skill, "The description lists steps, not occasions.", span)
    elif not facts.triggers and not any(derived.kind != "exclusion" for derived in subject.derived_triggers):
        yield rules.NO_TRIGGER.on(skill, "Nothing says when to use the skill.", span)


def body_size(subject: Subject) -> Iterator[Finding]:
    skill = subject.skill
    body = skill.document.body.strip()
    lines = body.count("\n") + 1
    if lines > _SPEC_LINES or len(body) > _LONG_BODY_CHARS:
        message = f"The body has {lines:,} lines and {len(body):,} characters, all read on every use."
        yield rules.OVERSIZED_BODY.on(skill, message, Span(skill.document.body_line))


def publishing(subject: Subject) -> Iterator[Finding]:
    skill, bundle = subject.skill, subject.bundle
    yield from bundle.findings
    if skill.facts.internal or skill.facts.capability_type:
        return
    refusal = installer_refusal(skill, bundle)
    if refusal and not (refusal.site_only and bundle.with_credentials):  # A credential has a finding of its own.
        message = f"`npx skills` would refuse it: {refusal.problem}."
        yield rules.NOT_INSTALLABLE.on(skill, message, skill.document.span_at(refusal.line), refusal.remedy)
