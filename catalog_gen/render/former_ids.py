"""The ids that things had before their repository moved. Each is made as in `sources/`, from a former key."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Marketplace, Plugin, Repository, Source
from catalog_gen.sources.locate import make_source
from catalog_gen.text import stable_id


class FormerIds:
    def __init__(self, catalog: Catalog) -> None:
        self._were: dict[str, list[Repository]] = defaultdict(list)  # by the present key
        for source in catalog.sources.values():
            now = source.repository
            self._were[now.key] += [replace(now, key=key, name=name) for key, name in source.formerly]
        for plugin in catalog.plugins.values():
            now = plugin.source.repository
            if plugin.marketplace and now != plugin.marketplace.source.repository:  # keyed by its marketplace's id
                entry = now.key.removeprefix(plugin.marketplace.id)
                self._were[now.key] += [replace(now, key=id + entry) for id in self.marketplace(plugin.marketplace)]

    def at(self, id: str, key: str, path: str) -> list[str]:
        """Returns the former ids of the skill that has or had `id` at that place."""
        label = id.rpartition("-")[0]
        return [stable_id(label, was.key, path) for was in self._were.get(key, ())]

    def skill(self, skill: Skill) -> list[str]:
        return [id for at in skill.locations for id in self._if_own(skill.id, at.source.repository.key, at.path)]

    def _if_own(self, id: str, key: str, path: str) -> list[str]:
        """Only one of the paths that reach a skill gave it its id."""
        former = self.at(id, key, path)
        return former if former and stable_id(id.rpartition("-")[0], key, path) == id else []

    def sources(self, source: Source) -> list[Source]:
        is_named = source.name != make_source(source.kind, source.repository, source.path).name
        were = self._were.get(source.repository.key, ())
        return [make_source(source.kind, was, source.path, source.name if is_named else "") for was in were]

    def marketplace(self, marketplace: Marketplace) -> list[str]:
        return [stable_id(name, key, marketplace.path) for name, key in self._names_and_keys(marketplace)]

    def plugin(self, plugin: Plugin) -> list[str]:
        places = (
            [(id, plugin.entry_name) for id in self.marketplace(plugin.marketplace)] if plugin.marketplace else [()]
        )
        names = self._names_and_keys(plugin)
        return [stable_id(name, key, plugin.path or "", *place) for name, key in names for place in places]

    def _names_and_keys(self, each: Marketplace | Plugin) -> Iterator[tuple[str, str]]:
        for was in self.sources(each.source):
            yield each.name, was.repository.key
            if each.name == each.source.name:  # It may have no name of its own.
                yield was.name, was.repository.key
