"""Asks each agent's judge for verdicts, and keeps the judges while the plugins and the layout stay."""

from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import replace

from catalog_gen.agents.profile import Profile
from catalog_gen.analyse.inner_skills import OutlinesOf, left_inside, meant_to_be_inside
from catalog_gen.analyse.verdicts.budget import within_budget
from catalog_gen.analyse.verdicts.judge import Judge
from catalog_gen.model.export import ExportedPlugin
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Bundled, Catalog, Judged, fields_of
from catalog_gen.model.verdict import Verdict
from catalog_gen.sources.reader import Reader


class Judges:
    def __init__(self, profiles: Mapping[str, Profile], reader: Reader) -> None:
        self.profiles, self._reader = profiles, reader
        self._judges: dict[str, Judge] = {}

    def forget(self) -> None:
        self._judges = {}

    def judge(self, bundled: Bundled, agents: Iterable[str], among: Container[str], outlines_of: OutlinesOf) -> Judged:
        """Adds these agents' verdicts on the skills with these ids."""
        by_agent = {agent: dict(self.verdicts(bundled, agent, among)) for agent in agents}
        for id in meant_to_be_inside(bundled, among, outlines_of):
            for verdicts in by_agent.values():
                verdicts[id] = left_inside(verdicts[id])
        return Judged(**fields_of(Bundled, bundled), verdicts=by_agent)

    def verdicts(self, catalog: Catalog, agent: str, among: Container[str]) -> Mapping[str, Verdict]:
        part = replace(catalog, skills={id: skill for id, skill in catalog.skills.items() if id in among})
        verdicts = self._judge(catalog, agent).verdicts(part)
        return within_budget(self.profiles[agent], part, self._reader.discovery.state, verdicts)

    def in_export(self, catalog: Catalog, agent: str, plugin: ExportedPlugin) -> Mapping[str, Verdict]:
        verdicts = self._judge(catalog, agent).in_export(catalog, plugin)
        return within_budget(self.profiles[agent], catalog, self._reader.discovery.state, verdicts, plugin.name)

    def _judge(self, catalog: Catalog, agent: str) -> Judge:
        if agent not in self._judges:
            state, places = self._reader.discovery.state, self._reader.disk.privacy.places
            self._judges[agent] = Judge(self.profiles[agent], catalog, state, places)
        return self._judges[agent]


def bearing_on(catalog: Catalog, skills: Collection[Skill]) -> set[str]:
    """Returns the ids of these skills, and of all the skills that can change their verdicts."""
    names = {name for skill in skills for name in (skill.name, skill.location.folder_name)}
    namesakes = [s for s in catalog.skills.values() if s.name in names or s.location.folder_name in names]
    plugins = {plugin for skill in namesakes for plugin in skill.plugins}
    ids = {skill.id for skill in catalog.skills.values() if _is_in_use(skill)}
    return ids | {skill.id for skill in namesakes} | {id for plugin in plugins for id in catalog.members[plugin.id]}


def _is_in_use(skill: Skill) -> bool:
    is_installed = skill.tier == "plugin" and skill.source.install
    return bool(skill.projects or is_installed) or skill.tier not in ("library", "plugin")
