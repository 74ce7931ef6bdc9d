"""Narrows what was found to what the sources' `include` asks for, and to the plugins that are not private."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from msgspec.structs import replace

from catalog_gen.analyse.picking import BundleOf, Picker, SettingProblem, hint
from catalog_gen.git_urls import repository_name
from catalog_gen.memo import Memo
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.settings import Pick, SettingKey, Settings
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog, NotIncluded
from catalog_gen.model.sources import Location, Plugin, Repository, Source
from catalog_gen.paths import below, folders_above, is_within, path_and_parents
from catalog_gen.sources.discover import Discovery

MakeCatalog = Callable[[Discovery, Sequence[Skill]], Catalog]
_OF_THE_SOURCE = (rules.STALE_SOURCE.name, rules.EMPTY_SOURCE.name)


@dataclass
class _Offer:
    """The skills and plugins that one source's `include` can choose from."""

    skills: list[Skill] = field(default_factory=list)
    plugins: list[Plugin] = field(default_factory=list)

    def plugins_matching(self, pattern: str) -> set[Plugin]:
        return {p for p in self.plugins if fnmatchcase(p.name, pattern) or fnmatchcase(p.entry_name, pattern)}

    def without(self, skill_ids: set[str], plugins: set[Plugin]) -> NotIncluded:
        return NotIncluded(
            tuple(skill for skill in self.skills if skill.id not in skill_ids),
            tuple(plugin for plugin in self.plugins if plugin not in plugins),
        )


@dataclass
class Including:
    settings: Settings
    discovery: Discovery
    make: MakeCatalog
    bundle_of: BundleOf
    memo: Memo
    problems: list[SettingProblem] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._fetched_for = {
            plugin.source: plugin.marketplace.source for plugin in self.discovery.plugins if plugin.marketplace
        }
        self._whole: set[Plugin] = set()
        # A skill's id leads to the plugins that it is taken with.
        self._picked: dict[str, set[Plugin]] = defaultdict(set)
        self._pickers: dict[str, set[Source]] = defaultdict(set)  # A skill's id leads to the sources that ask for it.
        self._overlaps = {file.real_file: file.overlaps for file in self.discovery.files if file.overlaps}
        self._in_repository: dict[Repository, list[Source]] = defaultdict(list)
        for source in self.discovery.configured:
            self._in_repository[source.repository].append(source)

    def catalog(self, skills: Sequence[Skill], is_private: Callable[[Plugin], bool]) -> Catalog:
        found = self.discovery
        plugins = [plugin for plugin in found.plugins if not is_private(plugin)]
        includes = {source: items for source in found.configured if (items := self._items(source)) is not None}
        if not includes and len(plugins) == len(found.plugins):
            return self.make(found, skills)

        views = {skill.id: self._views(skill) for skill in skills}
        offers = self._offers(views.values(), plugins)
        for source, items in includes.items():
            self._pick(source, items, offers[source])
        self._forgive_partial_misses(includes)
        self._whole.update(filter(self._is_taken_unasked, plugins))

        kept = self._whole.union(*self._picked.values())
        taken = []
        for skill in skills:
            if view := self._as_taken(skill, views[skill.id]):
                taken.append(self._within(view, kept))
        catalog = self.make(self._narrowed(taken, kept, includes), taken)

        taken_ids = {skill.id for skill in taken}
        not_included = {
            source.id: offers[source].without(taken_ids, kept) for source in includes if source.id in catalog.sources
        }
        return dataclasses.replace(catalog, not_included=not_included, partial=self._partial_ids(kept))

    def _offers(self, views: Iterable[dict[Source, Skill]], plugins: list[Plugin]) -> dict[Source, _Offer]:
        offers: dict[Source, _Offer] = defaultdict(_Offer)
        for view in views:
            for source, skill in view.items():
                offers[source].skills.append(skill)
        for plugin in plugins:
            for source in set(self._offering(plugin)):
                offers[source].plugins.append(plugin)
        return offers

    def _partial_ids(self, kept: set[Plugin]) -> frozenset[str]:
        """Returns the ids of the plugins and marketplaces of which something was left out."""
        partial = kept - self._whole
        dropped = [plugin for plugin in self.discovery.plugins if plugin not in kept]
        marketplaces = {plugin.marketplace.id for plugin in (*dropped, *partial) if plugin.marketplace}
        return frozenset(marketplaces | {plugin.id for plugin in partial})

    def _forgive_partial_misses(self, picking: Iterable[Source]) -> None:
        """An item of an `org`'s `include` is unknown only if none of its repositories has it, and is reported once."""
        members = Counter(source.key for source in picking if source.discovered)
        misses = [p for p in self.problems if p.rule is rules.UNKNOWN_SKILL and p.key[:2] in members]
        counts = Counter(problem.key for problem in misses)
        everywhere = {problem.key: problem for problem in misses if counts[problem.key] == members[problem.key[:2]]}
        self.problems[:] = [p for p in self.problems if p.rule is not rules.UNKNOWN_SKILL or p.key not in counts]
        self.problems += everywhere.values()

    def _items(self, source: Source) -> tuple[str | Pick, ...] | None:
        return self.settings.source_at(source.key).include if source.key else None

    def _named(self, source: Source) -> Source:
        """Returns the source that the settings name. For a fetched plugin, that is its marketplace's source."""
        return source if source.key else self._fetched_for.get(source, source)

    def _offering(self, plugin: Plugin) -> list[Source]:
        """Returns the source that read the plugin, and then every other whose folder holds it or its marketplace."""
        place = plugin.marketplace or plugin
        sharing = self._in_repository[place.source.repository]
        return [self._named(plugin.source), *(s for s in sharing if below(place.path or "", s.path) is not None)]

    def _views(self, skill: Skill) -> dict[Source, Skill]:
        """Returns the skill as each source that holds it would list it. The sources that found it come first."""
        views = {self._named(location.source): skill for location in skill.locations}
        overlaps = self._overlaps.get(skill.real_file, ())
        for source in dict.fromkeys(at.source for at in overlaps):
            locations = tuple(at for at in overlaps if at.source == source)
            views.setdefault(self._named(source), self.memo(_narrowed_to, skill, locations, skill.plugins))
        for plugin in skill.plugins:
            if not plugin.source.key:
                views |= {source: skill for source in self._offering(plugin) if source not in views}
        return views

    def _takes_all(self, source: Source, owner: Source) -> bool:
        """A source without `include` does not undo the `include` of a folder inside it."""
        return self._items(source) is None and is_within(source.folder, owner.folder)

    def _is_taken_unasked(self, plugin: Plugin) -> bool:
        owner, *others = self._offering(plugin)
        # A source that was named as a marketplace has the say over its plugins.
        return any(self._takes_all(source, owner) for source in (owner, *others) if source.kind == owner.kind)

    def _as_taken(self, skill: Skill, views: dict[Source, Skill]) -> Skill | None:
        """Returns the skill as the first source that takes it lists it, or None if no source takes it."""
        owners = {self._named(location.source) for location in skill.locations}
        for source, view in views.items():
            if source in self._pickers[skill.id] or any(self._takes_all(source, owner) for owner in owners):
                return view
        return None

    def _pick(self, source: Source, items: Iterable[str | Pick], offer: _Offer) -> None:
        # A catalog of the whole `org` for each of its repositories would be slow.
        found = self._only(source, offer) if source.discovered else self.discovery
        picker = Picker(self.make(found, offer.skills), self.bundle_of)
        for number, item in enumerate(items):
            pick = Pick(name=item) if isinstance(item, str) else item
            self._pick_item(picker, pick, (*source.key, "include", number), source, offer)
        self._pick_nested(source, offer.skills)

    def _only(self, source: Source, offer: _Offer) -> Discovery:
        """Cuts the discovery down to what one source offers."""
        plugins = dict.fromkeys(offer.plugins)
        sources = dict.fromkeys([source])
        for skill in offer.skills:
            plugins.update(dict.fromkeys(skill.plugins))
            sources.update(dict.fromkeys(at.source for at in skill.locations))
        markets = tuple(dict.fromkeys(plugin.marketplace for plugin in plugins if plugin.marketplace))
        return dataclasses.replace(self.discovery, sources=tuple(sources), marketplaces=markets, plugins=tuple(plugins))

    def _pick_item(self, picker: Picker, pick: Pick, key: SettingKey, source: Source, offer: _Offer) -> None:
        prefix, colon, name = pick.name.partition(":")
        named = offer.plugins_matching(prefix) if colon else set()
        if name == "*" and not pick.tag and named:
            self._whole |= named
            chosen = [skill for skill in offer.skills if not named.isdisjoint(skill.plugins)]
        else:
            chosen = self._skills_for(picker, pick, key, source, offer.plugins)
        if not colon:
            chosen = [other for skill in chosen for other in picker.equivalents(skill)]
        for skill in chosen:
            self._picked[skill.id] |= named.intersection(skill.plugins) or set(skill.plugins[:1])
            self._pickers[skill.id].add(source)

    def _pick_nested(self, source: Source, skills: list[Skill]) -> None:
        """A skill inside a picked one ships with its folder, so it is checked and reviewed too."""
        picked = [skill for skill in skills if source in self._pickers[skill.id]]
        id_at = {(at.source, at.folder): skill.id for skill in picked for at in skill.locations}
        for skill in skills:
            outer_ids = (id_at.get((at.source, above)) for at in skill.locations for above in at.outer_skills)
            for outer_id in filter(None, outer_ids):
                self._picked[skill.id] |= self._picked[outer_id].intersection(skill.plugins)
                self._pickers[skill.id].add(source)

    def _skills_for(
        self, picker: Picker, pick: Pick, key: SettingKey, source: Source, plugins: list[Plugin]
    ) -> list[Skill]:
        if source.discovered and (matches := picker.matches(pick)):  # One team's namesakes are no mistake of ours.
            return matches
        item = self.settings.source_at(source.key)
        name = item.name or repository_name(item.org) if item.org else source.name
        chosen = picker.pick(pick, key, f"`include` of {name}")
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
        """Keeps only the plugins that a skill was taken with, where several plugins share its folder."""
        plugins = tuple(p for p in skill.plugins if p in self._whole or p in self._picked.get(skill.id, kept))
        return skill if plugins == skill.plugins else self.memo(_narrowed_to, skill, skill.locations, plugins)

    def _narrowed(self, skills: list[Skill], kept: set[Plugin], picking: Iterable[Source]) -> Discovery:
        found = self.discovery
        used = {plugin.source for plugin in kept} | {at.source for skill in skills for at in skill.locations}
        markets = {plugin.marketplace for plugin in kept}
        picked = {source for source in (*found.sources, *found.configured) if self._named(source) in picking}
        concerns = _Concerns(picked, [s for s in found.sources if s not in picked], skills, kept, self._whole)
        return dataclasses.replace(
            found,
            sources=tuple(s for s in found.sources if (s.key and not s.discovered) or s in used or s not in picked),
            marketplaces=tuple(each for each in found.marketplaces if each in markets or each.source not in picked),
            plugins=tuple(plugin for plugin in found.plugins if plugin in kept),
            findings=tuple(filter(concerns, found.findings)),
        )


def _narrowed_to(skill: Skill, locations: tuple[Location, ...], plugins: tuple[Plugin, ...]) -> Skill:
    return replace(skill, locations=locations, plugins=plugins)


class _Concerns:
    """Tells whether a finding from the reading of the sources is about something that was taken."""

    def __init__(
        self, picked: set[Source], others: list[Source], skills: list[Skill], kept: set[Plugin], whole: set[Plugin]
    ) -> None:
        self._picked = {(source.repository, source.path) for source in picked}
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
        if not any((repository, folder) in self._picked for folder in (file, "", *folders_above(file))):
            return True
        return any((repository, folder) in self._folders for folder in path_and_parents(file))
