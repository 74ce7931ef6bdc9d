"""Checks against the skills of other repositories, as a published catalog lists them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from catalog_gen.analyse.candidates import active_elsewhere, published_candidate
from catalog_gen.analyse.origins.originals import INSTALLED_TIERS
from catalog_gen.analyse.overlap import name_pairs, overlaps_elsewhere
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.index import SkillEntry
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Compared, Related
from catalog_gen.model.sources import TIERS, from_elsewhere
from catalog_gen.text import one_line, series


class Meeting(NamedTuple):
    skill: Skill
    other: SkillEntry
    outcome: Literal["wins", "loses"]

    @property
    def place(self) -> str:
        return f"{self.other.path} in {from_elsewhere(self.other.repository)}"


def copies_elsewhere(snapshot: Compared) -> dict[str, list[SkillEntry]]:
    """Returns the copies that other repositories have of the skills at hand, by the original's name."""
    far, copies = {entry.id for entry in snapshot.elsewhere}, defaultdict(list)
    for entry in snapshot.elsewhere:
        if entry.origin and entry.origin.name and entry.origin.id and entry.origin.id not in far:
            copies[entry.origin.name].append(entry)
    return copies


def meetings(snapshot: Compared) -> Iterator[Meeting]:
    """Yields each local skill with a namesake in another repository that it would override or lose to.

    Two projects' skills never meet, nor do uninstalled ones. The checks on copies cover a copy and its original.
    """
    ours = {entry.id for copies in copies_elsewhere(snapshot).values() for entry in copies}
    digests = {entry.id: entry.digest for entry in snapshot.elsewhere}
    shared: dict[str, list[SkillEntry]] = defaultdict(list)
    in_projects: dict[str, list[SkillEntry]] = defaultdict(list)
    for entry in snapshot.elsewhere:
        if not entry.variant and entry.id not in ours:
            (in_projects if entry.source == "project" else shared)[entry.name].append(entry)
    for skill in snapshot.active:
        origin = snapshot.origins.get(skill.id)
        for other in shared[skill.name] + ([] if skill.tier == "project" else in_projects[skill.name]):
            stronger = min(skill.tier, other.source, key=TIERS.index)
            is_original = origin and origin.id in digests and digests[origin.id] == other.digest
            # Where two publishers share a name, that is not for each faithful copy to answer for.
            is_publishers = origin and origin.is_faithful and other.source not in INSTALLED_TIERS
            if stronger in INSTALLED_TIERS and not is_original and not is_publishers:
                yield Meeting(skill, other, "loses" if stronger == other.source else "wins")


def overlapping_elsewhere(snapshot: Related) -> Iterator[Finding]:
    copied = set()
    for skill, other in _copied_descriptions(snapshot):
        copied.add(skill)
        message = f"Its description is, word for word, that of {published_candidate(other).label}."
        yield replace(rules.OVERLAP.on(skill, message, skill.document.span_of("description")), severity="warning")
    for skill, candidate, shared in overlaps_elsewhere(snapshot):
        if skill not in copied:
            message = f"It competes with {candidate.label} for {series((f'“{phrase}”' for phrase in shared), 3)}."
            yield rules.OVERLAP.on(skill, message, skill.document.span_of("description"))


def _copied_descriptions(snapshot: Compared) -> Iterator[tuple[Skill, SkillEntry]]:
    """A skill of another project counts too, since a collection can install the two together."""
    described = {one_line(entry.description).casefold(): entry for entry in active_elsewhere(snapshot)}
    dismissed = set(map(frozenset, snapshot.settings.dismissed_overlaps))
    for skill in snapshot.active if described else ():
        other, origin = described.get(one_line(skill.facts.description).casefold()), snapshot.origins.get(skill.id)
        if origin and other and (origin.is_faithful or origin.id == other.id):
            continue  # It has its original's description.
        if other and other.description and other.name != skill.name and not name_pairs(skill, other) & dismissed:
            yield skill, other


def namesakes_elsewhere(snapshot: Compared) -> Iterator[Finding]:
    for meeting in meetings(snapshot):
        skill, other, outcome = meeting
        span, is_same = skill.document.span_of("name"), other.digest == snapshot.bundles[skill.id].digest
        if is_same:
            yield rules.DUPLICATE.on(skill, f"{meeting.place} is identical.", span)
        elif outcome == "wins":
            yield rules.SHADOWED.on(
                skill, f"This overrides the shared `{other.qualified_name}`, {meeting.place}.", span
            )
        else:
            finding = rules.SHADOWED.on(skill, f"The {other.source} copy, {meeting.place}, overrides this.", span)
            # Another project's override is for that project to answer for.
            yield replace(finding, severity="info") if other.source == "project" else finding
