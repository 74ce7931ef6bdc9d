"""Narrows what was found to what the sources' `include` asks for, and to the plugins that are not private."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from msgspec.structs import replace

from catalog_gen.analyse.picking import BundleOf, Picker, Problem, hint
from catalog_gen.memo import Memo
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.settings import Pick, SettingKey, Settings
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog, NotIncluded
from catalog_gen.model.sources import Plugin, Source
from catalog_gen.paths import below
from catalog_gen.sources.discover import Discovery
from catalog_gen.sources.history.past_paths import folders_above

MakeCatalog = Callable[[Discovery, Sequence[Skill]], Catalog]
_OF_THE_SOURCE = (rules.STALE_SOURCE.name, rules.EMPTY_SOURCE.name)


@dataclass
class Including:
    settings: Settings
    discovery: Discovery
    make: MakeCatalog
    bundle_of: BundleOf
    memo: Memo
    problems: list[Problem] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._fetched_for = {
            plugin.source: plugin.marketplace.source for plugin in self.discovery.plugins if plugin.marketplace
        }
        self._whole: set[Plugin] = set()
        self._picked: dict[str, set[Plugin]] = defaultdict(set)  # by a skill's id: the plugins that it comes in

    def catalog(self, skills: Sequence[Skill], is_private: Callable[[Plugin], bool]) -> Catalog:
        found = self.discovery
        plugins = [plugin for plugin in found.plugins if not is_private(plugin)]
        picking = {source: items for source in found.sources if (items := self._items(source)) is not None}
        if not picking and len(plugins) == len(found.plugins):
            return self.make(found, skills)
        own = {source: [s for s in skills if self._comes_from(s) == {source}] for source in picking}
        for source, items in picking.items():
            self._pick(source, items, own[source], [each for each in plugins if self._named(each.source) == source])
        decided = {skill.id for each in own.values() for skill in each}
        self._whole.update(plugin for plugin in plugins if self._named(plugin.source) not in picking)
        partial = {plugin for each in self._picked.values() for plugin in each} - self._whole
        kept = self._whole | partial
        taken = [self._within(s, kept) for s in skills if s.id in self._picked or s.id not in decided]
        left = [plugin for plugin in found.plugins if plugin not in kept]
        not_included = {
            source.id: NotIncluded(
                tuple(skill for skill in own[source] if skill.id not in self._picked),
                tuple(plugin for plugin in plugins if plugin not in kept and self._named(plugin.source) == source),
            )
            for source in picking
        }
        trimmed = {plugin.marketplace.id for plugin in (*left, *partial) if plugin.marketplace}
        catalog = self.make(self._narrowed(taken, kept, picking), taken)
        return dataclasses.replace(
            catalog, not_included=not_included, partial=frozenset(trimmed | {each.id for each in partial})
        )

    def _items(self, source: Source) -> tuple[str | Pick, ...] | None:
        return self.settings.source_at(source.key).include if source.key else None

    def _named(self, source: Source) -> Source:
        """The source of the settings, which for a fetched plugin is its marketplace's."""
        return source if source.key else self._fetched_for.get(source, source)

    def _comes_from(self, skill: Skill) -> set[Source]:
        return {self._named(location.source) for location in skill.locations}

    def _pick(self, source: Source, items: Iterable[str | Pick], skills: list[Skill], plugins: list[Plugin]) -> None:
        picker = Picker(self.make(self.discovery, skills), self.bundle_of)
        for number, item in enumerate(items):
            pick, key = Pick(name=item) if isinstance(item, str) else item, (*source.key, "include", number)
            prefix, colon, name = pick.name.partition(":")
            named = {p for p in plugins if colon and any(fnmatchcase(n, prefix) for n in (p.name, p.entry_name))}
            if name == "*" and not pick.tag and named:
                self._whole |= named
                chosen = [skill for skill in skills if not named.isdisjoint(skill.plugins)]
            else:
                chosen = self._skills_for(picker, pick, key, source, plugins)
                chosen = chosen if colon else [form for skill in chosen for form in picker.forms(skill)]
            for skill in chosen:
                self._picked[skill.id] |= named.intersection(skill.plugins) or set(skill.plugins[:1])
        # A skill inside a picked one ships with its folder, so it is checked and reviewed too.
        hosts = {(at.source, at.folder): s.id for s in skills if s.id in self._picked for at in s.locations}
        for skill in skills:
            for host in filter(None, (hosts.get((at.source, above)) for at in skill.locations for above in at.hosts)):
                self._picked[skill.id] |= self._picked[host].intersection(skill.plugins)

    def _skills_for(
        self, picker: Picker, pick: Pick, key: SettingKey, source: Source, plugins: list[Plugin]
    ) -> list[Skill]:
        chosen = picker.pick(pick, key, f"`include` of {source.name}")
        wholes = [f"{plugin.entry_name}:*" for plugin in plugins]
        while picker.problems:
            problem = picker.problems.pop()
            if f"{pick.name}:*" in wholes:
                problem = replace(problem, remedy=f"For the whole plugin, write `{pick.name}:*`. {problem.remedy}")
            elif pick.name.endswith(":*"):
                problem = replace(problem, remedy=hint(pick.name, wholes, "plugins"))
            self.problems.append(problem)
        return chosen

    def _within(self, skill: Skill, kept: set[Plugin]) -> Skill:
        """A folder that several plugins share is the skill only of those that it was taken with."""
        plugins = tuple(p for p in skill.plugins if p in self._whole or p in self._picked.get(skill.id, kept))
        return skill if plugins == skill.plugins else self.memo(_in_plugins, skill, plugins)

    def _narrowed(self, skills: list[Skill], kept: set[Plugin], picking: Iterable[Source]) -> Discovery:
        found = self.discovery
        used = {plugin.source for plugin in kept} | {at.source for skill in skills for at in skill.locations}
        markets = {plugin.marketplace for plugin in kept}
        picked = [source for source in found.sources if self._named(source) in picking]
        concerns = _Concerns(picked, [s for s in found.sources if s not in picked], skills, kept, self._whole)
        return dataclasses.replace(
            found,
            sources=tuple(source for source in found.sources if source.key or source in used or source not in picked),
            marketplaces=tuple(each for each in found.marketplaces if each in markets or each.source not in picked),
            plugins=tuple(plugin for plugin in found.plugins if plugin in kept),
            findings=tuple(filter(concerns, found.findings)),
        )


def _in_plugins(skill: Skill, plugins: tuple[Plugin, ...]) -> Skill:
    return replace(skill, plugins=plugins)


class _Concerns:
    """Whether a finding from the reading of the sources is about something that was taken."""

    def __init__(
        self, picked: list[Source], others: list[Source], skills: list[Skill], kept: set[Plugin], whole: set[Plugin]
    ) -> None:
        self._picked = picked
        self._folders = {(source.repository, source.path) for source in others}
        self._folders |= {(at.source.repository, at.folder) for skill in skills for at in skill.locations}
        self._folders |= {(plugin.source.repository, plugin.path) for plugin in whole if plugin.path is not None}
        self._entries = {plugin.declared_at for plugin in kept}

    def __call__(self, finding: Finding) -> bool:
        repository, file = finding.repository, finding.file
        if finding.rule in _OF_THE_SOURCE or (repository, file, finding.line) in self._entries:
            return True
        if finding.rule == rules.INVALID_MANIFEST.name and file.endswith("marketplace.json"):
            return True  # What it fails to list may be what was asked for.
        if not any(each.repository == repository and below(file, each.path) is not None for each in self._picked):
            return True
        return any((repository, folder) in self._folders for folder in (file, *folders_above(file)))
