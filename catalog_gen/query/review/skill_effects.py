"""What a change does around a skill: who loads it, which copy wins, and who still names it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from catalog_gen.analyse.checks.copies import is_copy_of
from catalog_gen.analyse.checks.elsewhere import meetings
from catalog_gen.model.review import Comparison, Detail, Topic
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.query.review.details import itemise
from catalog_gen.query.review.pairing import Pairing
from catalog_gen.text import series

_NAME = re.compile(r"(?<![\w./-])([\w-]++)(?![./]\w)([`*]* skill\b)?")


def loading(before: Related, old: Skill, after: Related, new: Skill) -> Iterator[Detail]:
    if old.skipped != new.skipped:
        yield Detail("stops-loading", "Skipped", (new.skipped,)) if new.skipped else Detail("content", "Now listed")
    agents: dict[tuple[Topic, str, tuple[str, ...]], list[str]] = defaultdict(list)
    for (agent, then), (_, now) in zip(before.verdicts_on(old), after.verdicts_on(new), strict=True):
        where = ""
        if then.loads == now.loads:
            then, now, where = then.if_installed, now.if_installed, " once installed"
        if then.loads and not now.loads:
            agents["stops-loading", f"Stops loading{where}", (now.problem or now.reason,)].append(agent.name)
        elif now.loads and not then.loads:
            agents["starts-loading", f"Starts loading{where}", ()].append(agent.name)
    for (topic, label, reason), names in agents.items():
        yield Detail(topic, f"{label} in {series(names)}", reason)


def _where(skill: Skill, near: Skill) -> str:
    return skill.path if skill.repository.key == near.repository.key else f"{skill.repository.name}/{skill.path}"


class Winners:
    def __init__(self, comparison: Comparison, pairing: Pairing) -> None:
        self._after, self._pairing = comparison.after, pairing
        self._now, self._then = _name_conflicts(comparison.after), _name_conflicts(comparison.before)
        self._shared_now, self._shared_then = _with_shared(comparison.after), _with_shared(comparison.before)

    def of(self, old: Skill | None, new: Skill | None) -> Iterator[Detail]:
        moved = self._pairing.skills
        then = {(wins, moved[id].id) for wins, id in self._then[old.id] if id in moved} if old else set()
        now = self._now[new.id] if new else set()
        near = new or old
        for label, conflicts, side in (
            ("Now overrides", now - then, True),
            ("Now loses its name to", now - then, False),
            ("No longer overrides", then - now, True),
        ):
            others = self._after.each(sorted(id for wins, id in conflicts if wins == side))
            yield from itemise("winner", label, (_where(other, near or other) for other in others))
        former, current = self._shared_then[old.id if old else ""], self._shared_now[new.id if new else ""]
        for label, results, outcome in (
            ("Now overrides the shared", current - former, "wins"),
            ("Now loses its name to", current - former, "loses"),
            ("No longer overrides the shared", former - current, "wins"),
        ):
            yield from itemise("winner", label, sorted(other for result, other in results if result == outcome))


def _with_shared(snapshot: Related) -> dict[str, set[tuple[str, str]]]:
    """Maps each skill to whether it wins or loses against its namesakes in a published catalog."""
    found: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for meeting in meetings(snapshot):
        found[meeting.skill.id].add((meeting.outcome, f"{meeting.other.qualified_name} ({meeting.place})"))
    return found


def _name_conflicts(snapshot: Related) -> dict[str, set[tuple[bool, str]]]:
    """Maps each skill to the namesakes that it beats or loses to, in the catalog's order or in an agent's."""
    pairs = [(own.shadowed_by, id) for id, own in snapshot.precedence.items() if not own.variant_of]
    pairs += [(winner, id) for id, own in snapshot.precedence.items() for winner in own.overridden_in]
    pairs += [(verdict.winner, id) for each in snapshot.verdicts.values() for id, verdict in each.items()]
    conflicts = defaultdict(set)
    for winner, loser in pairs:
        if winner and not is_copy_of(snapshot, winner, loser):
            conflicts[winner].add((True, loser))
            conflicts[loser].add((False, winner))
    return conflicts


class Dangling:
    """Finds the skills that still refer to another by a name or path that now leads nowhere."""

    def __init__(self, comparison: Comparison, pairing: Pairing) -> None:
        self._before, self._after, self._pairing = comparison.before, comparison.after, pairing
        # Another project's own skill is of no use here.
        self._shared = {entry.qualified_name for entry in self._after.elsewhere if entry.source != "project"}
        gone = {skill.name for skill in self._before.listed} - {skill.name for skill in self._after.listed}
        gone -= {component.name for each in self._after.components.values() for component in each}
        gone -= {plugin.name for plugin in self._after.plugins.values()} | self._shared
        self._in_prose: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for user in self._after.listed if gone else ():
            for number, line in enumerate(user.document.body.split("\n"), user.document.body_line):
                for name, is_called_skill in _NAME.findall(line):
                    # One word alone, such as `deploy`, is mostly just that word.
                    if name in gone and (is_called_skill or "-" in name):
                        self._in_prose[user.repository.key, name].setdefault(user.id, f"{user.path}:{number}")

    def of(self, old: Skill) -> list[Detail]:
        places = {user.id: _where(user, old) for user in self._users(old)}
        places |= self._in_prose.get((old.repository.key, old.name), {})
        return itemise("dangling", "References left dangling in", sorted(places.values()))

    def _users(self, old: Skill) -> Iterator[Skill]:
        before, after, folder = self._before, self._after, old.location.folder_name
        for id in before.references[old.id].used_by if old.id in before.references else ():
            if not (user := self._pairing.skills.get(id)) or user.skipped:
                continue
            outline, used = after.outlines[user.id][""], after.each(after.references[user.id].uses)
            names = {*user.facts.related, *outline.code_names, *(each.text for each in outline.prefixed_names)}
            named = {name.lstrip("/@$").rpartition(":")[2] for name in names if name.lstrip("/@$") not in self._shared}
            linked = {part for link in outline.links for part in link.text.split("/")}
            reached = {name for skill in (user, *used) for name in (skill.name, skill.location.folder_name)}
            if ({old.name, folder} & named | {folder} & linked) - reached:
                yield user
