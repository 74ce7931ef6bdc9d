"""What a report can be narrowed by: its own filters, and the source and owner of whatever a row is about."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup
from msgspec import Struct

from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Plugin, Source
from catalog_gen.render.owners import NO_OWNER, Owner, plugin_owner, shown_owner
from catalog_gen.render.pages.views import SkillView, Views


class Filter(Struct, frozen=True):
    name: str  # It is also the parameter in the URL.
    choices: list[tuple[str, str]]  # Each pair is a value and its label.


class Ownership(NamedTuple):
    """The source and the owners have the names that the listing shows."""

    source: str
    owners: tuple[str, ...] = (NO_OWNER,)
    is_third_party: bool = False


def whose(views: Views, subject: Skill | Plugin | Source) -> Ownership:
    if isinstance(subject, Source):
        return Ownership(subject.name, Owner(subject.owner).labels, subject.third_party)
    if isinstance(subject, Plugin):
        return Ownership(subject.source.name, plugin_owner(subject).labels, subject.source.third_party)
    owner = shown_owner(subject, views.snapshot.provenance.get(subject.id))
    return Ownership(subject.source.name, owner.labels, bool(views.finder.vendor_of(subject)))


def whose_attribute(
    views: Views, *subjects: SkillView | Ownership | Iterable[SkillView | Ownership], copies: bool = False
) -> Markup:
    """`whose` in a report's template. It marks a row for the page's filters by source and owner.

    With `copies`, the row also belongs to whoever has a copy of its skills.
    """
    snapshot = views.snapshot
    flat = [each for item in subjects for each in ([item] if isinstance(item, SkillView | Ownership) else item)]
    if copies:
        skills = snapshot.each(each.id for each in flat if isinstance(each, SkillView))
        flat += [whose(views, copy) for skill in skills for copy in snapshot.copies_in_row(skill)]
    found = (each if isinstance(each, Ownership) else whose(views, snapshot.skills[each.id]) for each in flat)
    return _attribute(tuple(dict.fromkeys(found)))


@lru_cache(maxsize=1024)  # Thousands of rows have a few owners.
def _attribute(owners: tuple[Ownership, ...]) -> Markup:
    return Markup('data-cg-whose="{}"').format(json.dumps(owners, separators=(",", ":")))
