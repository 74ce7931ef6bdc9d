"""Works out which copy of a name each agent uses now. Findings, pages and `resolve` all print this."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from msgspec import Struct

from catalog_gen.agents.profile import Profile
from catalog_gen.agents.profiles import profiles_for
from catalog_gen.analyse.precedence import projects_of
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Judged
from catalog_gen.model.sources import Repository
from catalog_gen.model.verdict import Agent, Verdict
from catalog_gen.text import series


class Use(Struct, frozen=True):
    """What one agent does with a name, as things are installed now."""

    agent: Agent
    skills: tuple[Skill, ...]  # The skills that the name reaches. There are several if the agent does not choose.
    renamed: tuple[tuple[Skill, str], ...]  # The copies that the agent loads under another name.
    clash: str  # The `clash` rule of the agent's profile.

    def clause(self, call: Callable[[Skill], str]) -> str:
        """Says which copy the agent uses, in words that follow the agent's name. `call` names a copy."""
        others = series((f"{call(skill)} as `{name}`" for skill, name in self.renamed), 3)
        if not self.skills:
            return f"loads only {others}" if others else "uses no copy"
        copies = series(map(call, self.skills), 3)
        if len(self.skills) == 1:
            text = f"uses {copies}"
        elif self.clash == "all":
            text = f"lists {copies}, and prefers none"
        elif self.clash == "race":
            text = f"keeps whichever it happens to read last of {copies}"
        else:
            text = f"has no predictable winner among {copies}"
        return f"{text}, and loads {others}" if others else text


class Uses:
    def __init__(self, snapshot: Judged) -> None:
        self._snapshot, self._profiles = snapshot, profiles_for(snapshot.settings)
        self._projects = projects_of(snapshot.skills.values())
        self._known: dict[tuple[str, Repository | None], list[Use]] = {}
        self._named: dict[str, dict[Skill, int]] = defaultdict(dict)  # Each skill has its position.
        for agent in snapshot.agents:
            for id, verdict in snapshot.verdicts[agent.id].items():
                skill = snapshot.skills[id]
                if not verdict.once_installed:
                    for name in (skill.name, verdict.name, *verdict.aliases):
                        self._named[name].setdefault(skill, len(self._named[name]))
        # The project None means everywhere.
        self._applying: dict[tuple[str, Repository | None], set[Skill]] = defaultdict(set)
        for name, skills in self._named.items():
            for skill in skills:
                for project in skill.projects:
                    self._applying[name, project].add(skill)
                if not skill.projects:
                    self._applying[name, None].add(skill)

    def project_of(self, *skills: Skill) -> Repository | None:
        """Returns the project in which these skills are judged, or None for outside every project."""
        own = projects_of(skills)
        return own[0] if own else self._projects[0] if len(self._projects) == 1 else None

    def knows(self, name: str) -> bool:
        return name in self._named

    def of(self, name: str, project: Repository | None) -> list[Use]:
        """Returns what each agent does with the name in that project."""
        if (name, project) not in self._known:
            applying = self._applying[name, None] | self._applying[name, project]
            here = sorted(applying, key=lambda skill: self._named[name][skill])
            self._known[name, project] = [self._use(agent, name, here) for agent in self._snapshot.agents]
        return self._known[name, project]

    def _use(self, agent: Agent, name: str, skills: list[Skill]) -> Use:
        profile, verdicts = self._profiles[agent.id], self._snapshot.verdicts[agent.id]
        now = {skill: verdicts[skill.id] for skill in skills if not verdicts[skill.id].once_installed}
        now = dict(sorted(now.items(), key=lambda pair: strength(pair[1])))
        reached = reached_by(profile, now, name)
        # Among several projects, a shared copy's verdict holds only outside those that have their own.
        settled = [skill for skill in reached if skill.projects and now[skill].status != "ambiguous"]
        reached = settled[:1] or reached
        renamed = [(s, v.name) for s, v in now.items() if v.loads and v.name != name and s not in reached]
        return Use(agent, tuple(reached), tuple(renamed), profile.clash)


def strength(verdict: Verdict) -> tuple[bool, bool, tuple[int, ...], bool, str]:
    admitted = verdict.cause != "file"
    return not verdict.rank, verdict.once_installed, verdict.rank, admitted, verdict.path_in_root if admitted else ""


def is_usable(verdict: Verdict) -> bool:
    return verdict.loads or bool(verdict.winner)


def reached_by(profile: Profile, verdicts: Mapping[Skill, Verdict], name: str) -> list[Skill]:
    """Returns the skills that a name reaches. The verdicts must be given strongest first.

    A real name beats an alias, which works even for a shadowed copy; what is installed beats what is not.
    """
    # Where there are no plugin rules, a plugin's skill loses only its bare name.
    keeps_prefix = ":" in name and not profile.plugins
    ranks = (
        [skill for skill, verdict in verdicts.items() if verdict.name == name and verdict.loads],
        [skill for skill, verdict in verdicts.items() if name in verdict.aliases and is_usable(verdict)][:1],
        [skill for skill, verdict in verdicts.items() if keeps_prefix and verdict.name == name and verdict.winner][:1],
    )
    installed = ([skill for skill in rank if not verdicts[skill].once_installed] for rank in ranks)
    return next(filter(None, (*installed, *ranks)), [])


def hidden_from(snapshot: Judged, skill: Skill) -> list[tuple[Agent, Verdict]]:
    """Returns the agents in which a skill loses to a folder's name or a command, which precedence does not show."""

    def is_in_order(winner: Skill | None) -> bool:
        if not winner or winner.name != skill.name or winner.skipped:
            return False
        return any(snapshot.precedence[each.id].shadowed_by for each in (skill, winner))

    lost = (pair for pair in snapshot.verdicts_on(skill) if pair[1].status == "shadowed" or pair[1].has_lost_name)
    meant = ((agent, verdict) for agent, verdict in lost if not (verdict.once_installed and verdict.winner))
    return [(agent, verdict) for agent, verdict in meant if not is_in_order(snapshot.skills.get(verdict.winner))]
