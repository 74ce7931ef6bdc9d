"""The skills that search ranks: the listing's rows, each of which stands for its variants and copies too."""

from collections.abc import Callable, Collection, Iterable

from catalog_gen.analyse.history import former_names
from catalog_gen.analyse.precedence import projects_of
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Compared, Dated
from catalog_gen.parse.language.terms import Terms
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.query.search.word_index import Indexed
from catalog_gen.text import count

TermsOf = Callable[[Compared, Collection[Skill]], list[Terms]]


def copies_here(snapshot: Compared, agent: str | None) -> set[Skill]:
    """Returns the copies that load where the command runs.

    An agent is taken to run in the only project, if there is one.
    """
    projects = projects_of(snapshot.listed)
    inside = [each for each in projects if each.key == "." or (agent and len(projects) == 1)]

    def is_here(skill: Skill) -> bool:
        if skill.tier == "project":
            return skill.repository in inside
        return bool(inside) or skill.repository.kind == "home"

    # Among similar unpublished skills, the one that has the row is in an agent's folder too.
    copies = (s for s in snapshot.listed if snapshot.is_copy(s) or (s.tier == "project" and snapshot.copies_in_row(s)))
    return set(filter(is_here, copies))


def one_of_each(snapshot: Compared, skills: Iterable[Skill], here: Collection[Skill] = ()) -> list[Skill]:
    """Chooses among an original and its copies: the copies that are `here`, else the original, else the first copy."""
    skills = list(skills)
    chosen: dict[Skill, Skill] = {}  # It maps each row to a skill of the repository that will represent it.
    for skill in sorted(skills, key=lambda skill: (skill not in here, snapshot.is_copy(skill))):
        chosen.setdefault(snapshot.row(skill), skill)
    return [s for s in skills if s in here or snapshot.primary(s) is snapshot.primary(chosen[snapshot.row(s)])]


class SearchRows:
    def __init__(self, snapshot: Compared, here: Collection[Skill] = ()) -> None:
        """A copy that is `here` is ranked by its own words, in its original's place."""
        self._snapshot, self._here = snapshot, here
        rows = (skill for skill in snapshot.listed if self._row(skill) is skill)
        self.skills = sorted(rows, key=lambda skill: skill.name.casefold())
        self._positions = {skill.id: position for position, skill in enumerate(self.skills)}

    def position(self, skill: Skill) -> int:
        """Returns the position of the row that shows this skill."""
        return self._positions[self._row(skill).id]

    def _row(self, skill: Skill) -> Skill:
        return self._snapshot.primary(skill) if skill in self._here else self._snapshot.row(skill)

    def documents(self, terms_of: TermsOf, dated: Dated) -> list[Indexed]:
        terms, active, former = terms_of(self._snapshot, self.skills), self.active(), former_names(dated)
        return [
            Indexed(
                terms[position],
                (skill.name, skill.qualified_name, *{copy.name: None for copy in self._snapshot.copies_in_row(skill)}),
                skill.facts.triggers,
                skill.facts.priority,
                position not in active,
                tuple(former[skill.id]),
            )
            for position, skill in enumerate(self.skills)
        ]

    def active(self) -> dict[int, Skill]:
        return self._by_position(lambda skill: not self._snapshot.shadowed_by(skill))

    def offered(self, outcomes: Outcomes, agent: str) -> dict[int, Skill]:
        """Returns the skills that an agent shows its model. One that is not installed counts as if it were."""

        def is_offered(skill: Skill) -> bool:
            verdict = outcomes.of(skill, agent).first
            return verdict.loads and verdict.offered

        return self._by_position(is_offered)

    def _by_position(self, is_wanted: Callable[[Skill], bool]) -> dict[int, Skill]:
        """Returns each row's own skill if that is wanted, or else its strongest variant or copy that is."""
        found: dict[int, Skill] = {}
        for skill in one_of_each(self._snapshot, filter(is_wanted, self._snapshot.listed), self._here):
            primary = self._row(skill)
            if primary is skill or self._positions[primary.id] not in found:
                found[self._positions[primary.id]] = skill
        return found


def name_only_note(outcomes: Outcomes, agent: str, offered: Collection[Skill]) -> str:
    """Returns a warning if the agent shows its model only the names of some skills."""
    if not (unlisted := sum(outcomes.of(skill, agent).first.listing == "name-only" for skill in offered)):
        return ""
    which = "every skill" if unlisted == len(offered) else count(unlisted, "skill")
    return (
        f"{outcomes.profiles[agent].name}'s model gets only the name of {which}, with no description."
        " Words that matched elsewhere will not lead it there."
    )


def flags(snapshot: Compared, outcomes: Outcomes, skill: Skill, agent: str | None = None) -> list[str]:
    """Says where a skill is copied, and why it may go unused by the given agent or by any."""
    spread = snapshot.spread(skill)
    named: dict[str, object] = {spread: spread, "deprecated": skill.facts.deprecated}
    if agent:
        outcome = outcomes.of(skill, agent)
        named |= {"once installed": not outcome.now, "name only": outcome.first.listing == "name-only"}
    else:
        never, not_now = outcomes.missing(skill)
        named |= {"manual only": skill.facts.user_only, "shadowed": snapshot.shadowed_by(skill)}
        named |= {f"Not in {', '.join(never)}": never, f"Not in {', '.join(not_now)} now": not_now}
    return [text for text, applies in named.items() if applies]
