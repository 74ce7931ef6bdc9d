"""Works out which skills an item of `collections`, `annotations` or `include` means."""

import difflib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import asdict

from catalog_gen.analyse.published import PublishedSkills
from catalog_gen.model import rules
from catalog_gen.model.settings import Pick, SettingKey
from catalog_gen.model.skills import Bundle, Skill, prefixed
from catalog_gen.model.snapshot import Catalog, Precedence
from catalog_gen.text import count, series

BundleOf = Callable[[Skill], Bundle]


class SettingProblem(Struct, frozen=True):
    """A finding about a setting, before its line is known."""

    rule: rules.Rule
    key: SettingKey
    subject: str  # An example is "Collection `backend`".
    problem: str
    remedy: str = ""

    @property
    def message(self) -> str:
        return f"{self.subject}: {self.problem}"


class Picker:
    def __init__(self, catalog: Catalog, bundle_of: BundleOf) -> None:
        self._catalog, self._bundle_of = catalog, bundle_of
        self.published = PublishedSkills(catalog)
        self._named: dict[str, list[Skill]] = defaultdict(list)
        self._in_source: dict[str, set[str]] = defaultdict(set)
        self._tagged: dict[str, set[str]] = defaultdict(set)
        self._annotated: set[tuple[str, str]] = set()  # Each tag that an annotation gave, with the skill's id.
        self.problems: list[SettingProblem] = []
        self._published_names = set(self.published.skipped_names)
        for skill in catalog.listed:
            for name in {skill.name, *_plugin_names(skill)}:
                self._named[name].append(skill)
                if skill in self.published:
                    self._published_names.add(name)
            for name in _source_names(skill):
                self._in_source[name].add(skill.id)
            for tag in skill.facts.tags:
                self._tagged[tag.casefold()].add(skill.id)

    def add_tags(self, skill: Skill, tags: Iterable[str]) -> None:
        for tag in tags:
            self._tagged[tag.casefold()].add(skill.id)
            self._annotated.add((tag.casefold(), skill.id))

    def pick(self, item: str | Pick, key: SettingKey, subject: str, only_one: bool = False) -> list[Skill]:
        """Returns the skills that an item means. An unknown or ambiguous item picks none, and adds to `problems`."""
        pick = Pick(name=item) if isinstance(item, str) else item
        found = self._choices(pick)
        if not found:
            problem = f"`{spelled(pick)}` matches no skill."
            self.problems.append(SettingProblem(rules.UNKNOWN_SKILL, key, subject, problem, self._nearest(pick)))
        elif len(found) > 1 and (only_one or is_exact(pick)):
            choices = series((f"`{self.spelling(s)}` ({s.repository.name}: {s.path})" for s in found[:20]), 20)
            problem = f"`{spelled(pick)}` could mean {count(len(found), 'skill')}: {choices}."
            self.problems.append(SettingProblem(rules.AMBIGUOUS_SKILL, key, subject, problem))
            return []
        return found

    def matches(self, item: str | Pick) -> list[Skill]:
        """Returns every skill that an item could mean, and reports nothing."""
        return self._choices(Pick(name=item) if isinstance(item, str) else item)

    def knows(self, item: str | Pick) -> bool:
        """Returns whether an item matches a skill, or names a published one that is broken for now."""
        is_broken = isinstance(item, str) and item in self.published.skipped_names
        return is_broken or bool(self.matches(item))

    def equivalents(self, skill: Skill) -> list[Skill]:
        """Returns the skill, its variants and its identical copies. A copy's original is not among them."""
        namesakes = self._named[skill.name]
        if len(namesakes) == 1:
            return namesakes
        if skill not in self.published:
            namesakes = [s for s in namesakes if s not in self.published or s.repository == skill.repository]
        return [other for other in namesakes if self.are_alike(skill, other)]

    def are_alike(self, first: Skill, second: Skill) -> bool:
        if self._identity(first, self._precedence) == self._identity(second, self._precedence):
            return True
        if first in self.published and second in self.published:
            return False
        return self._identity(first, self._in_catalog) == self._identity(second, self._in_catalog)

    def spelling(self, skill: Skill) -> str:
        """Returns the plainest item that picks this skill alone."""
        names = skill.name, *_plugin_names(skill)
        picks = *(Pick(name=name) for name in names), Pick(name=skill.name, source=skill.source.name)
        return next((spelled(pick) for pick in picks if self._choices(pick) == [skill]), skill.id)

    def _choices(self, pick: Pick) -> list[Skill]:
        skills = self._by_name(pick.name)
        if pick.source:
            skills = [skill for skill in skills if skill.id in self._in_source.get(pick.source, ())]
        if pick.tag:
            skills = [skill for skill in skills if skill.id in self._tagged.get(pick.tag.casefold(), ())]
        skills = self._without_namesakes(list(skills), pick)
        ids = {skill.id for skill in skills}
        namesakes = defaultdict(list)
        for skill in skills:
            precedence = self._precedence(skill)
            if ids.isdisjoint((precedence.shadowed_by, precedence.variant_of)):
                namesakes[skill.name].append(skill)
        return [skill for name in sorted(namesakes) for skill in self._distinct(namesakes[name])]

    def _without_namesakes(self, skills: list[Skill], pick: Pick) -> list[Skill]:
        """A name means the published skill. To pick a namesake, the settings must give its source, id or a tag."""
        if is_exact(pick) or ":" in pick.name:
            skills = self.published.preferred(skills)
        found = {skill.name for skill in skills if skill in self.published}

        def is_namesake(skill: Skill) -> bool:
            is_singled_out = pick.source or pick.name == skill.id or (pick.tag.casefold(), skill.id) in self._annotated
            return skill.name in (found if is_singled_out else self._published_names)

        return [skill for skill in skills if skill in self.published or not is_namesake(skill)]

    def _in_catalog(self, skill: Skill) -> Precedence:
        return self._catalog.precedence[skill.id]

    def _precedence(self, skill: Skill) -> Precedence:
        return self.published.precedence.get(skill.id) or self._in_catalog(skill)

    def _by_name(self, name: str) -> Sequence[Skill]:
        catalog = self._catalog
        if not name:
            return catalog.listed
        if name in catalog.precedence:
            return [catalog.skills[name]]
        if name in self._published_names or not _is_pattern(name):
            return self._named.get(name, [])
        return [
            skill
            for skill in catalog.listed
            if skill.name == name
            or any(fnmatchcase(each, name) for each in (skill.name, *(_plugin_names(skill) if ":" in name else ())))
        ]

    def _distinct(self, namesakes: list[Skill]) -> list[Skill]:
        if len(namesakes) == 1:  # This spares reading its files.
            return namesakes
        first: dict[object, Skill] = {}
        for skill in namesakes:
            first.setdefault(self._identity(skill, self._precedence), skill)
        return list(first.values())

    def _identity(self, skill: Skill, precedence: Callable[[Skill], Precedence]) -> tuple[str, str]:
        primary = self._catalog.skills[precedence(skill).variant_of or skill.id]
        bundle = self._bundle_of(primary)
        return primary.name, primary.id if bundle.refused else bundle.digest

    def _nearest(self, pick: Pick) -> str:
        if pick.source and pick.source not in self._in_source:
            return hint(pick.source, self._in_source, "sources with skills")
        if pick.tag and pick.tag.casefold() not in self._tagged:
            return hint(pick.tag, self._tagged, "tags")
        if skipped := next((skill for skill in self._catalog.skipped if skill.name == pick.name), None):
            return f"Fix {skipped.path}, which is skipped: {skipped.skipped}"
        if pick.name and (elsewhere := self._choices(Pick(name=pick.name))):
            return f"The name alone matches {series(f'`{self.spelling(skill)}`' for skill in elsewhere[:8])}."
        return hint(pick.name, self._named, "names") if pick.name else ""


def hint(typed: str, known: Iterable[str], plural: str) -> str:
    choices = sorted(known)
    if near := difflib.get_close_matches(typed.lower(), choices, 3, 0.5):
        return f"Did you mean {' or '.join(f'`{each}`' for each in near)}?"
    return f"The {plural} are {series(f'`{each}`' for each in choices)}." if choices else f"There are no {plural}."


def is_exact(item: str | Pick) -> bool:
    """Returns whether an item asks for one skill, and not for all that match."""
    name = item if isinstance(item, str) else item.name
    return bool(name) and not _is_pattern(name)


def _is_pattern(name: str) -> bool:
    return any(mark in name for mark in "*?[")


def _plugin_names(skill: Skill) -> list[str]:
    names = (name for plugin in skill.plugins for name in (plugin.name, plugin.entry_name))
    return [prefixed(name, skill.name) for name in dict.fromkeys(names)]


def _source_names(skill: Skill) -> set[str]:
    """A plugin that was fetched from elsewhere belongs to its marketplace's source too."""
    markets = [plugin.marketplace for plugin in skill.plugins if plugin.marketplace]
    sources = *(location.source for location in skill.locations), *(market.source for market in markets)
    return {source.name for source in sources} | {market.name for market in markets}


def spelled(item: str | Pick) -> str:
    """Returns the item as it is written in mkdocs.yml."""
    pick = Pick(name=item) if isinstance(item, str) else item
    if not pick.source and not pick.tag:
        return pick.name
    given = {key: value for key, value in asdict(pick).items() if value}
    quoted = {key: v if re.fullmatch(r"[^\W\d][\w ./-]*", v) else json.dumps(v) for key, v in given.items()}
    return "{" + ", ".join(f"{key}: {value}" for key, value in quoted.items()) + "}"
