"""Whom the site names as a skill's owner. The index and the checks count only `Provenance.owner`."""

import re
from typing import NamedTuple

from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Plugin, Provenance

NO_OWNER = "No owner"


class Owner(NamedTuple):
    name: str = ""
    role: str = ""  # of one who stands in for a skill's own owner

    @property
    def labels(self) -> tuple[str, ...]:
        """Returns the owner's values in a filter, as in facets.js. A line of CODEOWNERS can name several."""
        if self.role:
            return (f"{self.name} ({self.role})",)
        return tuple(re.split(r", (?=\S*@)", self.name or NO_OWNER))


def shown_owner(skill: Skill, provenance: Provenance | None) -> Owner:
    return _first(provenance.owner if provenance else skill.source.owner, *skill.plugins)


def plugin_owner(plugin: Plugin) -> Owner:
    return _first(plugin.source.owner, plugin)


def _first(declared: str, *plugins: Plugin) -> Owner:
    owners = [
        Owner(declared),
        *(Owner(plugin.author, "plugin author") for plugin in plugins),
        *(Owner(plugin.marketplace.owner, "marketplace owner") for plugin in plugins if plugin.marketplace),
    ]
    return next((owner for owner in owners if owner.name), Owner())
