"""A candidate is a skill as an agent sees it when it chooses one. It is local, or from a published catalog."""

from dataclasses import dataclass

from catalog_gen.model.index import SkillEntry
from catalog_gen.model.rows import EntryRows
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Bundled
from catalog_gen.model.sources import Repository, Tier, from_elsewhere
from catalog_gen.model.texts import DerivedTrigger
from catalog_gen.parse.language.prose import plain
from catalog_gen.parse.language.wording import Wording


@dataclass(frozen=True, eq=False)
class Candidate:
    subject: Skill | SkillEntry
    tier: Tier
    repository: Repository | str | None
    wording: Wording  # It leaves out the body and the tags.

    @property
    def name(self) -> str:
        return self.subject.name

    @property
    def label(self) -> str:
        if isinstance(self.subject, Skill):
            return f"`{self.subject.qualified_name}`"
        return f"`{self.subject.qualified_name}` in {from_elsewhere(self.subject.repository)}"


def local_candidate(snapshot: Bundled, skill: Skill) -> Candidate:
    facts = skill.facts
    derived_triggers = tuple(derived for derived in snapshot.derived_triggers[skill.id] if derived.origin != "body")
    wording = Wording(
        facts.name, facts.description, facts.when_to_use, facts.triggers, derived_triggers, (), "", facts.priority
    )
    return Candidate(skill, skill.tier, skill.repository, wording)


def published_candidate(entry: SkillEntry) -> Candidate:
    when = entry.when_to_use or ""
    # The index does not say which rows came from the body.
    frontmatter = f"{plain(entry.description)} {plain(when)}".casefold()
    rows = [DerivedTrigger(text, "condition", "description") for text in entry.derived_triggers]
    rows += [DerivedTrigger(text, "exclusion", "description") for text in entry.not_for]
    derived_triggers = tuple(derived for derived in rows if derived.text.casefold() in frontmatter)
    wording = Wording(entry.name, entry.description, when, entry.triggers, derived_triggers, (), "", entry.priority)
    return Candidate(entry, entry.source, entry.repository, wording)


def active_elsewhere(snapshot: Bundled) -> list[SkillEntry]:
    """Returns the active skills of other repositories.

    Variants and copies are left out, even where the original is local.
    """
    distinct: dict[tuple[str, str], SkillEntry] = {}
    for entry in EntryRows(snapshot.elsewhere).active():
        if not entry.variant and not (entry.origin and entry.origin.id):
            distinct.setdefault((entry.qualified_name, entry.digest or entry.id), entry)
    return list(distinct.values())
