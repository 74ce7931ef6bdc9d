"""Reads each new file once, on every core, for all that the later stages will ask of it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from catalog_gen.model.skills import Bundle, BundledFile, Skill
from catalog_gen.model.snapshot import Bundled
from catalog_gen.parse.records import Records, Task
from catalog_gen.text import count

if TYPE_CHECKING:
    from catalog_gen.render.bodies import Bodies


def read_new_files(
    skills: Iterable[Skill], bundles: Iterable[Bundle], records: Records, bodies: Bodies | None, scan: Task
) -> None:
    """`scan` looks for credentials meanwhile. With `bodies`, each file's HTML is made from the same parse."""
    new: dict[str, tuple[int, Task]] = {}
    for skill in skills:
        document = skill.document
        key = records.document_key(document)
        if not records.has_runs(key) or (bodies and not bodies.has(document)):
            new[key] = len(document.data), partial(_read_skill, skill, records, bodies)
    for file in (file for bundle in bundles for file in bundle.files if file.is_text and not file.of_inner_skill):
        key = records.file_key(file)
        if not records.has_runs(key) or (bodies and not bodies.has(file)):
            new[f"{key} {file.name}"] = file.size, partial(_read_bundled_file, file, records, bodies)
    # The largest go first, so that no core is left with a long job at the end.
    tasks = [task for _, task in sorted(new.values(), key=lambda each: -each[0])]
    records.make_now(tasks, scan, f"Reading {count(len(tasks), 'new file')}" if bodies else "")


def word_counts(bundled: Bundled, skills: Iterable[Skill], records: Records) -> list[Task]:
    """Returns a task for each skill whose words are not yet counted.

    They are not counted with the rest, since they depend on the triggers that are left once all skills are compared.
    """
    inputs = ((skill, bundled.derived_triggers[skill.id], bundled.bundles[skill.id]) for skill in skills)
    return [partial(records.terms, *each) for each in inputs if not records.has_terms(*each)]


def _read_skill(skill: Skill, records: Records, bodies: Bodies | None) -> None:
    records.derived_triggers(skill)
    records.text_print(skill.document.data)
    records.document_runs(skill.document)
    records.document_outline(skill.document)
    if bodies:
        bodies.of(skill.document)


def _read_bundled_file(file: BundledFile, records: Records, bodies: Bodies | None) -> None:
    records.script_runs(file)
    if file.is_markdown:
        records.file_outline(file)
    if bodies:
        bodies.of(file)
