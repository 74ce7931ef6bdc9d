"""Skills that name each other."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from catalog_gen.analyse.clashes import can_meet
from catalog_gen.analyse.links import Links
from catalog_gen.model.files import Files
from catalog_gen.model.index import SkillEntry
from catalog_gen.model.skills import Skill, prefixed
from catalog_gen.model.snapshot import Catalog, Outlines, References
from catalog_gen.model.sources import Plugin, Repository
from catalog_gen.model.texts import Outline
from catalog_gen.paths import join


class Names:
    def __init__(self, catalog: Catalog, elsewhere: Iterable[SkillEntry] = ()) -> None:
        self._elsewhere = {
            prefixed(plugin, entry.name) for entry in elsewhere for plugin in (entry.plugin, *entry.plugins) if plugin
        }
        self._skills: dict[str, set[Skill]] = defaultdict(set)
        self._in_plugin: dict[tuple[str, Plugin | None], list[Skill]] = defaultdict(list)
        # The repository None means any.
        self._active: dict[tuple[str, Repository | None], list[Skill]] = defaultdict(list)
        self._plugins: dict[str, list[Plugin]] = defaultdict(list)
        for plugin in catalog.plugins.values():
            if plugin.path is not None:
                self._plugins[plugin.name].append(plugin)
        for skill in catalog.listed:
            names = {prefixed(p.name, name) for p in skill.plugins for name in (skill.name, skill.location.folder_name)}
            for name in names | {skill.name}:
                self._skills[name].add(skill)
                for plugin in set(skill.plugins):
                    self._in_plugin[name, plugin].append(skill)
                if not catalog.precedence[skill.id].shadowed_by:
                    self._active[name, skill.repository].append(skill)
                    self._active[name, None].append(skill)

    def among(self, words: Iterable[str]) -> set[str]:
        """Returns the words that are some skill's name."""
        return self._skills.keys() & words

    def find(self, name: str, near: Skill, anywhere: bool = False) -> Skill | None:
        """Returns the one skill that a name can mean: in the plugin of `near`, else its repository, else `anywhere`."""
        candidates = self._skills.get(name)
        if not candidates or near in candidates:
            return None
        for scope in (
            self._in_plugin.get((name, near.plugin), ()),
            self._active.get((name, near.repository), ()),
            self._active.get((name, None), ()),
            candidates,
        ):
            meant = (skill for skill in scope if can_meet(skill, near) and (anywhere or _are_neighbours(skill, near)))
            if found := list(islice(meant, 2)):
                return found[0] if len(found) == 1 else None
        return None

    def is_broken(self, name: str, files: Files) -> bool:
        """Commands and subagents are named `plugin:name` too, and `docker:latest` is no reference at all."""
        prefix, _, rest = name.partition(":")
        plugins = self._plugins.get(prefix)
        if not plugins or name in self._skills or not re.match(r"(?!latest$|.*-$)[a-z]", rest):
            return False
        paths = f"commands/{rest}.md", f"commands/{rest}", f"agents/{rest}.md", f"workflows/{rest}.js", f"skills/{rest}"
        places = (each.source.repository.absolute(join(each.path or "", path)) for each in plugins for path in paths)
        return name not in self._elsewhere and not any(map(files.exists, places))

    def mentioned(self, outline: Outline, near: Skill) -> dict[str, Skill]:
        """Returns the skills that a text mentions, keyed by the mention.

        Only a qualified name reaches another repository.
        """
        names = (*(mention.text for mention in outline.prefixed_names), *outline.code_names)
        return {name: skill for name in names if (skill := self.find(name.lstrip("/@$"), near, ":" in name))}


def _are_neighbours(first: Skill, second: Skill) -> bool:
    if any(plugin in second.plugins for plugin in first.plugins):
        return True
    # The plugins in a home folder come from many repositories.
    apart = first.repository.kind == "home" and (first.plugins or second.plugins) and first.source != second.source
    return first.repository == second.repository and not apart


def references_among(catalog: Catalog, outlines: Outlines, names: Names, links: Links) -> dict[str, References]:
    uses, used_by = {}, defaultdict(list)
    for skill in catalog.listed:
        outline = outlines[skill.id][""]
        related = [names.find(name, skill, anywhere=True) for name in skill.facts.related]
        linked = [links.follow(skill, None, link.text).skill for link in outline.links if not link.text.startswith("#")]
        used = dict.fromkeys([*related, *names.mentioned(outline, skill).values(), *linked])
        uses[skill.id] = tuple(other.id for other in used if other and other is not skill)
        for other in uses[skill.id]:
            used_by[other].append(skill.id)
    return {skill: References(own, tuple(used_by.get(skill, ()))) for skill, own in uses.items()}
