"""Makes one skill of each real file, however many paths lead to it."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from catalog_gen.agents.places import Places
from catalog_gen.model import flaws
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Facts, Skill
from catalog_gen.model.sources import TIERS, Location, Plugin, Source
from catalog_gen.model.texts import Document
from catalog_gen.parse.frontmatter.facts import read_facts
from catalog_gen.parse.text_links import link_problem, link_target
from catalog_gen.paths import join
from catalog_gen.sources.plugins.membership import Membership
from catalog_gen.sources.walk import SkillPath, Walk
from catalog_gen.text import stable_id

Strength = tuple[object, ...]


@dataclass(frozen=True, eq=False)
class SkillFile:
    """This is all that is known of a skill before its file is read."""

    locations: tuple[Location, ...]  # The strongest comes first.
    own: Location  # The id follows the real path where there is one, so that adding a link changes no URL.
    real_file: str
    real_folder: str
    capability: str
    plugins: tuple[Plugin, ...]
    ignored: bool
    skipped: str
    strength: Strength
    overlaps: tuple[Location, ...]  # These are the same paths, as the other sources that hold them see them.

    def read(self, read_document: Callable[[str, bool], tuple[Document, Facts]]) -> Skill:
        location, own = self.locations[0], self.own
        alone = location.file_name in CAPABILITY_FILES
        document, facts = read_document(self.real_file, alone)
        capability = document if alone else None
        if self.capability and not alone:
            capability = read_document(self.capability, True)[0]
        if capability or not facts.name:
            facts = read_facts(document, capability, location.folder_name)
        flaw = flaws.fatal_flaw(document)
        described_beside = capability is not None and not flaws.fatal_flaw(capability)
        is_malformed = flaw and not (described_beside and document.data)
        problem = ""
        if flaw and (target := link_target(document.shown, ".md")):
            problem = link_problem(target)
        elif flaw and is_malformed:
            problem = flaws.sentence(flaw)
        return Skill(
            id=stable_id(posixpath.basename(own.folder) or facts.name, own.source.repository.key, own.path),
            facts=facts,
            document=document,
            locations=self.locations,
            real_file=self.real_file,
            real_folder=self.real_folder,
            plugins=self.plugins,
            capability=capability,
            skipped=self.skipped or problem,
            ignored=self.ignored,
        )

    def order(self, skill: Skill) -> Strength:
        """Returns a skill's sort key. Of two in equal places, the one whose folder has its name comes first."""
        return self.strength, skill.location.folder_name != skill.name, skill.location.path


class SkillFinder:
    def __init__(self, membership: Membership, places: Places, sources: Sequence[Source]) -> None:
        self.membership, self.places = membership, places
        named_first = sorted(sources, key=lambda source: source.discovered)
        self.order = {source: number for number, source in reversed(list(enumerate(named_first)))}
        self.paths: dict[tuple[str, str], SkillPath] = {}
        self.seen: dict[str, list[Location]] = defaultdict(list)  # The key is the real file.

    def files(self, walks: Sequence[Walk]) -> list[SkillFile]:
        # Where sources overlap, a path belongs to the nearest one that was given a tier, else to the earliest.
        nearest_first = sorted(walks, key=lambda walk: -len(walk.source.folder) if walk.source.tier else 0)
        for walk in sorted(nearest_first, key=lambda walk: walk.source.discovered):
            for path in walk.skill_paths:
                if path.location.sample and self.membership.lists_sample(path.location):
                    path = replace(path, location=structs.replace(path.location, sample=""))
                self.seen[path.real_file].append(path.location)
                key = walk.source.repository.root, path.location.path
                # What is a sample to one source is a skill to another that names it.
                if self.paths.setdefault(key, path).location.sample and not path.location.sample:
                    self.paths[key] = path
        by_file = defaultdict(list)
        for path in self.paths.values():
            by_file[path.real_file].append(path)
        return list(map(self._file, by_file.values()))

    def _strength(self, location: Location) -> Strength:
        place = TIERS.index(location.tier), self.order[location.source], self.places.rank(location.path, location.tier)
        return *place, location.path.count("/")

    def _file(self, paths: list[SkillPath]) -> SkillFile:
        plugins = []
        for number, path in enumerate(paths):
            plugins += (listing := self.membership.plugins_at(path.location))
            if listing:
                paths[number] = replace(path, location=_in_plugin(path.location))
        if len(paths) > 1:
            paths = self._strongest_first(paths)
        own = next(filter(_is_real, paths), paths[0]).location
        if _is_linked_for_use(paths):
            paths.sort(key=lambda path: (bool(path.location.sample), path.location.tier == "project"))
        first = paths[0]
        owners = {path.location.source for path in paths}
        overlaps = [at for at in self.seen[first.real_file] if at.source not in owners and not at.sample]
        return SkillFile(
            locations=tuple(path.location for path in paths),
            own=own,
            real_file=first.real_file,
            real_folder=first.real_folder,
            capability=first.capability,
            plugins=tuple(sorted(set(plugins), key=self.membership.order.__getitem__)),
            ignored=all(path.ignored for path in paths),
            skipped=self._reason_to_skip(first.location),
            strength=self._strength(first.location),
            overlaps=tuple(map(_in_plugin, overlaps) if plugins else overlaps),
        )

    def _strongest_first(self, paths: list[SkillPath]) -> list[SkillPath]:
        in_plugin = any(path.location.tier == "plugin" for path in paths)

        def key(path: SkillPath) -> Strength:
            location = path.location
            # `library` means being in no plugin, so it cannot outrank a path that is in one.
            outranked = in_plugin and location.tier == "library" and not location.source.tier
            strength = self._strength(location)
            return bool(location.sample), outranked, strength[:3], not _is_real(path), strength[3:], location.path

        return sorted(paths, key=key)

    def _reason_to_skip(self, location: Location) -> str:
        repository = location.source.repository
        if (host := posixpath.dirname(location.sample)) in location.outer_skills and location.sample:
            return f"It is a sample inside the skill at {repository.show(host)}."
        if location.sample:
            return f"It is a sample under {repository.show(location.sample)}. To list it, name its folder as a root."
        misspelled = location.file_name not in (SKILL_FILE, *CAPABILITY_FILES)
        if misspelled and (repository.root, join(location.folder, SKILL_FILE)) in self.paths:
            return "The SKILL.md beside it is the skill."
        return ""


def _in_plugin(location: Location) -> Location:
    is_loose = location.tier == "library" and not location.source.tier
    return structs.replace(location, tier="plugin") if is_loose else location


def _is_linked_for_use(paths: list[SkillPath]) -> bool:
    """Tests whether a project only links to a published skill, which then keeps its tier.

    A project may also keep its own skills and its copies of others' in a neutral folder, such as `skills/`. That
    publishes nothing, unless a plugin or a source names that folder.
    """
    links = [path for path in paths if path.location.tier == "project"]
    if not links or any(map(_is_real, links)):
        return False
    linking = {path.location.source.repository for path in links}

    def is_published(location: Location) -> bool:
        source = location.source
        if location.sample or location.tier not in ("library", "plugin"):
            return False
        is_named = bool(source.path or source.tier) or source.repository not in linking
        return is_named or location.tier == "plugin"

    return any(is_published(path.location) for path in paths)


def _is_real(path: SkillPath) -> bool:
    return path.location.source.repository.absolute(path.location.path) == path.real_file
