"""Decides which of the skills that share a name an agent keeps, in one project."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from catalog_gen.agents.profile import Profile
from catalog_gen.analyse.verdicts.admit import Admission, Admitted
from catalog_gen.analyse.verdicts.plugins import has_command
from catalog_gen.model.remedies import Remedy
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Repository
from catalog_gen.model.verdict import Verdict
from catalog_gen.text import count

_NO_WINNER = {
    "all": "{agent} lists all {number} named `{name}`, and typing the name then runs none of them.",
    "race": "Of {number} named `{name}`, {agent} keeps whichever it happens to read last.",
    "unknown": "There are {number} named `{name}`, and which one {agent} prefers is not known.",
    "first": "There are {number} named `{name}` that rank alike, and which one {agent} keeps is not known.",
}


def settle(
    admission: Admission, candidates: Sequence[Admitted], project: Repository | None
) -> Iterator[tuple[Skill, Verdict]]:
    """Yields the verdicts in one project. Two paths to one file count once."""
    strongest: dict[Skill, Admitted] = {}
    for candidate in sorted(candidates, key=lambda candidate: (candidate.route.rank, candidate.route.inner)):
        strongest.setdefault(candidate.route.skill, candidate)
    groups = defaultdict(list)
    for candidate in strongest.values():
        groups[candidate.key].append(candidate)
    local = {c.bare_name: c for c in reversed(strongest.values()) if c.route.installed and not c.route.plugin}
    for group in groups.values():
        namesakes = _Namesakes(admission.profile, group)
        for candidate in group:
            verdict = _among(admission, candidate, namesakes, local)
            if verdict.loads:
                verdict = _unless_name_is_taken(candidate, admission.finish(candidate, verdict, project), local)
            yield candidate.route.skill, verdict


def _unless_name_is_taken(candidate: Admitted, verdict: Verdict, local: dict[str, Admitted]) -> Verdict:
    """Where an agent goes by folders, `name` is only an alias, which another skill's folder beats."""
    route, name = candidate.route, candidate.route.skill.name
    other = local.get(name)
    is_alias = verdict.loads and route.installed and not route.plugin and name in verdict.aliases
    if not is_alias or not other or other.route.skill.name == name:
        return verdict
    reason = f"`{name}` reaches {other.route.location.shown}, by its folder, so this one goes only by `{verdict.name}`."
    fix = Remedy("Give each of the two the `name` of its folder.")
    return replace(verdict, reason=f"{verdict.reason} {reason}", fix=fix, has_lost_name=True)


class _Namesakes:
    """Groups the skills of one name by what they are installed with, and also by plugin. The strongest come first."""

    def __init__(self, profile: Profile, group: list[Admitted]) -> None:
        self.number = len(group)
        self.together: dict[tuple[object, ...], list[Admitted]] = defaultdict(list)
        for candidate in group if len(group) > 1 else ():
            route = candidate.route
            places: list[tuple[object, ...]] = [("folder", route.plugin_folder)]
            if route.installed and not (route.nested_in and profile.clash == "ordered"):
                places.append(("installed",))
            for place in places:
                self.together[place].append(candidate)
                self.together[*place, route.plugin].append(candidate)


def _among(admission: Admission, candidate: Admitted, namesakes: _Namesakes, local: dict[str, Admitted]) -> Verdict:
    profile = admission.profile
    route, verdict, rules = candidate.route, candidate.verdict, profile.plugins
    unprefixed = not rules or rules.naming == "bare"
    if route.plugin and unprefixed and candidate.bare_name in local:
        return _shadowed(profile, candidate, local[candidate.bare_name])
    if route.plugin and rules and rules.commands_win and has_command(admission.state.files, route, candidate.bare_name):
        reason = f"The plugin's commands/{candidate.bare_name}.md has the same name, and a plugin's command wins."
        return replace(verdict, status="shadowed", reason=reason, fix=Remedy("Rename or delete the command."))
    return verdict if namesakes.number == 1 else _against_namesakes(profile, candidate, namesakes)


def _against_namesakes(profile: Profile, candidate: Admitted, namesakes: _Namesakes) -> Verdict:
    """Judges a skill against the namesakes that it really meets. A prefix may keep the others apart."""
    route, verdict, rules = candidate.route, candidate.verdict, profile.plugins
    if route.nested_in and profile.clash == "ordered":
        return replace(verdict, name=f"{route.nested_in}:{verdict.name}")
    if not route.installed and not route.plugin:
        return verdict
    # A plugin that is not installed would meet only what is installed with it.
    place = ("installed",) if route.installed else ("folder", route.plugin_folder)
    clashing = namesakes.together[place]
    if route.plugin and rules and rules.naming == "bare" and rules.marketplaces:
        of_plugin = namesakes.together[*place, route.plugin]
        if len(of_plugin) < len(clashing):
            verdict = replace(verdict, name=f"{route.plugin}:{verdict.name}")
        clashing = of_plugin
    return _by_clash_rule(profile, candidate, verdict, clashing)


def _by_clash_rule(profile: Profile, candidate: Admitted, verdict: Verdict, clashing: list[Admitted]) -> Verdict:
    """Decides whether a skill wins, loses or ties. `clashing` includes it, and has the strongest first."""
    route, best = candidate.route, clashing[0]
    if profile.clash == "ordered" or (profile.clash == "first" and route.plugin):
        tied, is_beaten = 1, candidate is not best
    elif profile.clash == "first":
        tied = bisect_right(clashing, best.route.rank, key=lambda other: other.route.rank)
        is_beaten = route.rank != best.route.rank
    else:
        tied, is_beaten = len(clashing), False
    if is_beaten:
        return _shadowed(profile, candidate, best)
    if tied == 1:
        return verdict
    reason = _NO_WINNER[profile.clash].format(agent=profile.name, number=count(tied, "skill"), name=verdict.name)
    return replace(verdict, status="ambiguous", reason=reason, fix=Remedy("Rename or delete all but one."))


def _shadowed(profile: Profile, loser: Admitted, winner: Admitted) -> Verdict:
    stronger, weaker = (_place(candidate) for candidate in (winner, loser))
    why = "it comes first" if stronger == weaker else f"{profile.name} prefers {stronger} to {weaker}"
    where = winner.route.skill.repository.tell_apart(winner.route.location.shown, [loser.route.location.shown])
    label = loser.route.root.label
    forced = next((prefix for prefix, roots in profile.forcing.items() if label in (r.label for r in roots)), None)
    return replace(
        loser.verdict,
        status="shadowed",
        reason=f"{where} wins: {why}.",
        fix=Remedy("Rename or delete one of the two."),
        winner=winner.route.skill.id,
        invoke=profile.invoke.replace("{name}", f"{forced}:{loser.route.inner}") if forced else "",
    )


def _place(candidate: Admitted) -> str:
    root = candidate.route.root
    return {"plugin": "a plugin", "managed": "managed skills"}.get(root.kind, root.label)
