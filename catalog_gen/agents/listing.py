"""The list of skills that an agent gives its model, and what a set of skills costs against its budget."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from catalog_gen.model.skills import Skill

_TOKEN_BYTES = 4


@dataclass(frozen=True)
class ListingLimits:
    budget: int  # The most characters in the whole list.
    cap: int  # The most characters in one description.
    built_in: Mapping[str, int] = field(default_factory=dict)  # The description length of each built-in skill.
    name_only: frozenset[str] = frozenset()  # The agent's settings list these without a description.
    hidden: frozenset[str] = frozenset()
    describes: bool = True  # It is False if the model gets only names, however much room there is.


@dataclass(frozen=True)
class ListingCost:
    size: int  # What the skills would take with every description.
    room: int  # What the budget leaves them, after the agent's own skills.
    dropped: tuple[Skill, ...]  # These are listed by name alone, since there is no room.
    cut: tuple[Skill, ...]  # These lose the end of their description.
    unlisted: tuple[Skill, ...] = ()  # These are not even named.


def listed_text(skill: Skill) -> str:
    return " - ".join(filter(None, (skill.facts.description, skill.facts.when_to_use)))


def listing_cost(named: Iterable[tuple[str, Skill]], limits: ListingLimits) -> ListingCost:
    """Fits skills into the budget. Each comes with the name that the agent gives it, in the agent's order.

    A line is `- name: description`. Every name is listed; then each description in turn is kept if it still fits.
    """
    offered = [(name, skill) for name, skill in named if not skill.facts.user_only and name not in limits.hidden]
    names = {name for name, _ in offered}
    own = {name: length for name, length in limits.built_in.items() if name not in names}
    taken = sum(len(f"- {name}\n") + _described(length, limits) for name, length in own.items())
    room = max(0, limits.budget + 1 - taken)  # The last line has no line end.
    size = sum(len(f"- {_label(name, skill)}\n") for name, skill in offered)
    left, dropped, cut = room - size, [], []
    for name, skill in offered:
        length = 0 if name in limits.name_only else len(listed_text(skill))
        cost = _described(length, limits)
        size += cost
        if cost > max(left, 0):
            dropped.append(skill)
            continue
        left -= cost
        if length > limits.cap:
            cut.append(skill)
    return ListingCost(size, room, tuple(dropped), tuple(cut))


def shared_cost(named: Iterable[tuple[str, str, Skill]], limits: ListingLimits) -> ListingCost:
    """Fits skills into a budget that their descriptions share. Each comes with its name and its folder.

    A line is `- name: description (file: r1/folder/SKILL.md)`, and is counted in whole tokens.
    """

    def line(name: str, folder: str, described: int = 0) -> int:
        size = len(f"- {name}: (file: r1/{folder}/SKILL.md)\n".encode()) + (described + 1 if described else 0)
        return math.ceil(size / _TOKEN_BYTES) * _TOKEN_BYTES

    room = limits.budget - sum(line(name, name) for name in limits.built_in)
    size, left, listed, unlisted = 0, room, [], []
    for name, folder, skill in named:
        size += line(name, folder)
        if line(name, folder) > left:
            unlisted.append(skill)
        else:
            left -= line(name, folder)
            listed.append((name, folder, skill))
    if unlisted or not limits.describes:
        return ListingCost(size, room, tuple(skill for _, _, skill in listed), (), tuple(unlisted))

    lines = [(name, name, length) for name, length in limits.built_in.items()]
    lines += [(name, folder, len(skill.facts.description)) for name, folder, skill in listed]

    def total(share: int) -> int:
        return sum(line(name, folder, min(length, share)) for name, folder, length in lines)

    share = bisect_right(range(limits.cap + 1), limits.budget, key=total) - 1
    short = tuple(skill for _, _, skill in listed if len(skill.facts.description) > share)
    return ListingCost(size, room, () if share else short, short if share else ())


def _described(length: int, limits: ListingLimits) -> int:
    return len(": ") + min(length, limits.cap) if length else 0


def _label(name: str, skill: Skill) -> str:
    return name if skill.name in (name, name.rpartition(":")[2]) else f"{name} ({skill.name})"
