"""Compares an installed copy of a skill with a published catalog."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from catalog_gen.analyse.origins.originals import original_elsewhere, originals_elsewhere
from catalog_gen.analyse.origins.tracer import Tracer
from catalog_gen.model.index import Index, SkillEntry
from catalog_gen.model.origins import CopyOrigin, CopyStatus, InstallRecord
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.parse.records import Records

State = Literal[CopyStatus, "deprecated"]


class SkillStatus(NamedTuple):
    status: State
    reason: str = ""
    entry: SkillEntry | None = None  # This is its original, where that is known.
    origin: CopyOrigin | None = None


class StatusChecker:
    def __init__(self, index: Index, elsewhere: Sequence[SkillEntry], records: Records) -> None:
        """`elsewhere` are the index's entries that are not of the project at hand."""
        self._entries = {entry.id: entry for entry in (*index.skills, *index.shadowed)}
        # A skill of this very project would be called current because it equals itself.
        of_others = {entry.id for entry in elsewhere}
        entries = (entry for id, entry in self._entries.items() if id in of_others or entry.source != "project")
        self._published = Tracer(originals_elsewhere(entries, index.removed), records)
        # The site offers a project's own skill too, so someone outside the catalog may have installed one.
        offered = (entry for entry in elsewhere if entry.source == "project" and not entry.origin)
        self._offered = Tracer(map(original_elsewhere, offered), records)
        self._is_in_catalog = len(elsewhere) < len(self._entries)

    def of(self, skill: Skill, bundle: Bundle, record: InstallRecord | None) -> SkillStatus:
        origin = self._published.origin(skill, bundle, record)
        if not (origin and origin.original) and (skill.tier == "global" or not self._is_in_catalog):
            origin = self._offered.origin(skill, bundle, record)
        if not origin:
            return SkillStatus("unknown")
        entry, reason = self._entries.get(origin.id), _reason(skill, origin)
        if entry and entry.deprecated:
            return SkillStatus("deprecated", f"{entry.deprecated} {reason}".strip(), entry)
        return SkillStatus(origin.status, reason, entry, origin)


def _reason(skill: Skill, origin: CopyOrigin) -> str:
    if not (original := origin.original):
        return f"It was installed from {origin.repository}, whose skill is not in the catalog."
    if original.removed_on:
        return f"Its original was removed from the catalog on {original.removed_on}."
    sentences = []
    if origin.status == "outdated":
        sentences.append("It equals an earlier version.")
    elif origin.status == "edited" and original.versions:
        sentences.append("It equals no version in the catalog.")
    elif origin.status == "edited":
        sentences.append("It differs. The catalog has no earlier versions, so it may only be old.")
    if original.name != skill.name:
        sentences.append(f"The original is named `{original.name}`.")
    return " ".join(sentences)
