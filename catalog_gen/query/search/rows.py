"""The skills that search ranks: the listing's rows, each of which stands for its variants and identical copies too."""

from collections.abc import Callable, Collection

from catalog_gen.analyse.history import former_names
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.snapshot import Bundled, Dated
from catalog_gen.model.texts import Cue
from catalog_gen.parse.language.terms import Terms
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.query.search.word_index import Indexed
from catalog_gen.text import count

TermsOf = Callable[[Skill, tuple[Cue, ...], Bundle], Terms]


class Rows:
    def __init__(self, snapshot: Bundled) -> None:
        self._snapshot = snapshot
        self.skills = sorted(snapshot.rows, key=lambda skill: skill.name.casefold())
        self._positions = {skill.id: position for position, skill in enumerate(self.skills)}

    def documents(self, terms_of: TermsOf, dated: Dated) -> list[Indexed]:
        bundles, active, former = self._snapshot.bundles, self.active(), former_names(dated)
        return [
            Indexed(
                terms_of(skill, self._snapshot.cues[skill.id], bundles[skill.id]),
                (skill.name, skill.qualified_name),
                skill.facts.triggers,
                skill.facts.priority,
                position not in active,
                tuple(former[skill.id]),
            )
            for position, skill in enumerate(self.skills)
        ]

    def active(self) -> dict[int, Skill]:
        return self._by_position(lambda skill: not self._snapshot.precedence[skill.id].shadowed_by)

    def offered(self, outcomes: Outcomes, agent: str) -> dict[int, Skill]:
        """What an agent's model is told of. A skill that is not installed counts as it would once it is."""

        def is_offered(skill: Skill) -> bool:
            verdict = outcomes.of(skill, agent).first
            return verdict.loads and verdict.offered

        return self._by_position(is_offered)

    def _by_position(self, is_wanted: Callable[[Skill], bool]) -> dict[int, Skill]:
        """Each row's own skill if that is wanted, or else the strongest form that is."""
        found: dict[int, Skill] = {}
        for skill in filter(is_wanted, self._snapshot.listed):
            lead = self._snapshot.lead(skill)
            if lead is skill or self._positions[lead.id] not in found:
                found[self._positions[lead.id]] = skill
        return found


def name_only_note(outcomes: Outcomes, agent: str, offered: Collection[Skill]) -> str:
    """What a ranking for this agent has to own up to."""
    if not (unlisted := sum(outcomes.of(skill, agent).first.listing == "name-only" for skill in offered)):
        return ""
    which = "every skill" if unlisted == len(offered) else count(unlisted, "skill")
    return (
        f"{outcomes.profiles[agent].name}'s model gets only the name of {which}, with no description."
        " Words that matched elsewhere will not lead it there."
    )


def flags(outcomes: Outcomes, skill: Skill, agent: str | None = None) -> list[str]:
    """Why a skill that matches may still not be used: by any agent, or by one whose model is offered it."""
    named: dict[str, object] = {"deprecated": skill.facts.deprecated}
    if agent:
        outcome = outcomes.of(skill, agent)
        named |= {"once installed": not outcome.now, "name only": outcome.first.listing == "name-only"}
    else:
        never, not_now = outcomes.missing(skill)
        named |= {"manual only": skill.facts.user_only, "shadowed": outcomes.snapshot.precedence[skill.id].shadowed_by}
        named |= {f"Not in {', '.join(never)}": never, f"Not in {', '.join(not_now)} now": not_now}
    return [text for text, applies in named.items() if applies]
