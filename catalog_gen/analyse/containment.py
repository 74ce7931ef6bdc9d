"""Keeps one team's faults from stopping the catalog: what is not shipped loses its install commands instead."""

from collections import defaultdict
from collections.abc import Iterable

from catalog_gen.analyse.published import AGENT_FOLDER, PublishedSkills
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Repository
from catalog_gen.paths import path_and_parents

_Place = tuple[Repository, str]
_OF_AN_ORG = rules.NOT_SHIPPED.name, rules.UNREACHABLE_REPOSITORY.name


class Containment:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, published = catalog, PublishedSkills(catalog)
        sources = catalog.sources.values()
        self._discovered = {source.repository for source in sources}
        self._discovered -= {source.repository for source in sources if not source.discovered}

        def is_for_shipping(skill: Skill) -> bool:
            return skill.id in catalog.collected or skill.tier == "global" or published.is_offered(skill)

        named = [skill for skill in catalog.skills.values() if not skill.source.discovered]
        shipped = [skill for skill in named if is_for_shipping(skill)]
        self._shipped = {place for skill in shipped for place in _folders(skill)}
        # A plugin at the top of a repository does not take the project's own skills along.
        plugins = catalog.plugins.values()
        self._shipped |= {(p.source.repository, p.path) for p in plugins if p.path and not p.source.discovered}

        # The ids of the unshipped skills and plugins in each folder.
        self._unshipped_at: dict[_Place, list[str]] = defaultdict(list)
        self.unshipped: set[str] = set()  # The ids of all those skills and plugins.
        for skill in catalog.skills.values():
            if not any(self._is_shipped(*place) for place in _folders(skill)):
                self.unshipped.add(skill.id)
                for place in _folders(skill):
                    self._unshipped_at[place].append(skill.id)
        for plugin in plugins:
            if plugin.source.discovered and plugin.path is not None:
                self.unshipped.add(plugin.id)
                self._unshipped_at[plugin.source.repository, plugin.path].append(plugin.id)

    def contains(self, finding: Finding) -> bool:
        """Returns whether the export and the deploy go ahead in spite of this finding."""
        if finding.rule in _OF_AN_ORG or finding.repository in self._discovered:
            return True
        if finding.rule == rules.STALE_SOURCE.name:
            return not finding.repository.checkout  # The finding for an `org` points at the settings.
        if self._is_others_doing(finding):
            return True
        if finding.repository.key == "." and not self._catalog.settings.forbids(finding):
            return False  # The catalog's own team can fix it.
        if finding.skill:
            return finding.skill in self.unshipped
        is_a_projects = bool(AGENT_FOLDER.search(finding.file)) and rules.RULES[finding.rule].concerns != "settings"
        return is_a_projects and not self._is_shipped(finding.repository, finding.file)

    def withheld(self, findings: Iterable[Finding]) -> dict[str, str]:
        """Maps each unshipped skill or plugin that would install a forbidden file to the reason for withholding it."""
        reasons: dict[str, str] = {}
        for finding in filter(self._catalog.settings.forbids, findings):
            if self._is_others_doing(finding):
                continue
            places = _way_up(finding.repository, finding.file)
            ids = [id for place in places for id in self._unshipped_at.get(place, ())]
            if skill := self._catalog.skills.get(finding.skill):
                ids += [skill.id, *(plugin.id for plugin in skill.plugins)]
            reason = f"It is not offered while `{finding.path}` breaks `{finding.rule}`, which this catalog enforces."
            for id in ids:
                if id in self.unshipped:
                    reasons.setdefault(id, reason)
        return reasons

    def _is_others_doing(self, finding: Finding) -> bool:
        """Returns whether a named source has the finding only because of another team's unshipped skill."""
        if finding.caused_by not in self.unshipped or finding.repository in self._discovered:
            return False
        other = self._catalog.skills[finding.caused_by]
        is_elsewhere = other.repository.key not in (".", finding.repository.key)
        return other.source.discovered or (is_elsewhere and finding.skill not in self.unshipped)

    def _is_shipped(self, repository: Repository, path: str) -> bool:
        return not self._shipped.isdisjoint(_way_up(repository, path))


def _folders(skill: Skill) -> list[_Place]:
    return [(location.source.repository, location.folder) for location in skill.locations]


def _way_up(repository: Repository, path: str) -> list[_Place]:
    return [(repository, folder) for folder in path_and_parents(path)]
