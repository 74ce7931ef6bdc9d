"""Which copy a name reaches, in the catalog's order or in an agent's."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from catalog_gen.agents.profile import Profile
from catalog_gen.analyse.in_use import is_usable, reached_by, strength
from catalog_gen.analyse.precedence import winning_rule
from catalog_gen.model.skills import Skill, prefixed
from catalog_gen.model.snapshot import Catalog, Judged
from catalog_gen.model.verdict import Verdict, once_installed


@dataclass(frozen=True)
class Copy:
    skill: Skill
    path: str
    status: str
    reason: str
    reached: bool
    fix: str = ""
    invoke: str = ""
    goes_by: str = ""  # It is set where the copy loads under another name.
    once_installed: bool = False  # If so, no agent that was asked about has it now.


def _names(skill: Skill) -> set[str]:
    names = {skill.name, skill.location.folder_name} if skill.plugins else {skill.name}
    return {skill.name, *(prefixed(plugin.name, name) for plugin in skill.plugins for name in names)}


def nearest_names(catalog: Catalog, name: str) -> list[str]:
    known = {known.lower(): known for skill in catalog.listed for known in (skill.name, skill.qualified_name)}
    near = [*difflib.get_close_matches(name.lower(), known, 5), *(other for other in known if name.lower() in other)]
    return [known[other] for other in dict.fromkeys(near)][:5]


def in_catalog(catalog: Judged, name: str) -> list[Copy]:
    skills = _skills_called(catalog, name)
    installed = _installed(skills)
    listed = [skill for skill in skills if not skill.skipped]
    winners = {catalog.precedence[skill.id].shadowed_by for skill in listed}
    listed = [skill for skill in listed if skill.id in winners or not _is_clone_of(skill, installed)]
    named, copies = set(listed), []
    for skill in listed:
        winner = catalog.skills.get(catalog.precedence[skill.id].shadowed_by)
        if winner and winner in named:
            where = winner.repository.tell_apart(winner.path, [skill.path])
            reason = f"{where} wins: {winning_rule(winner, skill)}."
            copies.append(Copy(skill, skill.path, "shadowed", reason, False))
        else:
            reason = _why_it_wins(catalog, skill, name, is_alone=len(listed) == 1)
            is_absent = all(verdict.once_installed for _, verdict in catalog.verdicts_on(skill))
            copies.append(Copy(skill, skill.path, "wins", reason, True, once_installed=is_absent))
    return copies + [Copy(skill, skill.path, "skipped", skill.skipped, False) for skill in skills if skill.skipped]


def _skills_called(catalog: Catalog, name: str) -> list[Skill]:
    """A prefix that names no plugin may name a tier."""
    if skills := [skill for skill in catalog.skills.values() if name in _names(skill)]:
        return skills
    tier, _, bare = name.partition(":")
    return [skill for skill in catalog.skills.values() if (skill.tier, skill.name) == (tier, bare)]


def _why_it_wins(catalog: Catalog, skill: Skill, name: str, is_alone: bool) -> str:
    precedence = catalog.precedence[skill.id]
    if winner := catalog.skills.get(precedence.shadowed_by):
        return f"The prefix chooses it; the bare name means {winner.path}."
    if precedence.overridden_in:
        projects = (other.repository.name for other in catalog.each(precedence.overridden_in))
        return f"It wins except in {', '.join(projects)}."
    if precedence.has_namesakes and skill.tier == "library":
        return "It is installed nowhere, so it never meets the skills of its name that are published elsewhere."
    if precedence.has_namesakes and skill.tier == "project":
        return f"It wins in {skill.repository.name}; other projects have their own."
    if skill.tier == "plugin" and skill.qualified_name != name:
        return f"Plugins never shadow each other: this one is {skill.qualified_name}."
    return "It is the only copy." if is_alone else "No copy is stronger."


def in_agent(catalog: Catalog, profile: Profile, verdicts: Mapping[str, Verdict], name: str) -> list[Copy]:
    prefix, _, rest = name.partition(":")
    forced = [root.label for root in profile.forcing.get(prefix, ())]
    name = rest if forced else name
    named = {
        skill: verdict
        for skill, verdict in zip(catalog.each(verdicts), verdicts.values(), strict=True)
        if name in (verdict.name, *verdict.aliases, skill.location.folder_name) or name in _names(skill)
    }
    installed = _installed(named)
    named = {s: verdict for s, verdict in named.items() if not (verdict.once_installed and _is_clone_of(s, installed))}
    order = sorted(named, key=lambda skill: strength(named[skill]))
    if forced:
        reached = [skill for skill in order if named[skill].root in forced and is_usable(named[skill])][:1]
    else:
        reached = reached_by(profile, {skill: named[skill] for skill in order}, name)
    return [
        _copy(skill, named[skill], skill in reached, name) for skill in sorted(order, key=lambda s: s not in reached)
    ]


def _installed(skills: Iterable[Skill]) -> set[tuple[str, str]]:
    return {(each.plugin, each.marketplace) for skill in skills if (each := skill.source.install)}


def _is_clone_of(skill: Skill, installed: set[tuple[str, str]]) -> bool:
    """An agent runs its installed copy of a plugin, so the one in its clone of the marketplace adds nothing."""
    keys = ((plugin.entry_name, plugin.marketplace.name) for plugin in skill.plugins if plugin.marketplace)
    return not skill.source.install and skill.repository.kind == "home" and not installed.isdisjoint(keys)


def namesakes(catalog: Catalog, name: str) -> list[Skill]:
    """Returns the skills that some agent may know by this name, whatever prefix installing gives them."""
    bare = name.rpartition(":")[2]
    skills = catalog.skills.values()
    return [skill for skill in skills if {name, bare} & {skill.name, skill.location.folder_name, *_names(skill)}]


def _copy(skill: Skill, verdict: Verdict, reached: bool, name: str) -> Copy:
    status, reason, goes_by = str(verdict.status), verdict.reason, ""
    reaches, goes = ("would reach", "would go") if verdict.once_installed else ("reaches", "goes")
    if reached and not verdict.loads:
        status, reason = "loaded", f"This name {reaches} it, though under its usual one {reason}"
    elif not reached and verdict.loads and verdict.name != name:
        reason, goes_by = f"It {goes} by `{verdict.name}` here. {reason}", verdict.name
    if verdict.once_installed:
        status = once_installed(status)
    path = (verdict.location or skill.location).shown
    return Copy(
        skill, path, status, reason, reached, verdict.fix.sentence, verdict.invoke, goes_by, verdict.once_installed
    )
