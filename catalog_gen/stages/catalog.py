"""Makes the catalog from the skills that were found, selected and annotated as the settings say."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from catalog_gen.agents.profile import Profile
from catalog_gen.agents.profiles import shown_agents
from catalog_gen.analyse.catalog import make_catalog
from catalog_gen.analyse.curation import curated
from catalog_gen.analyse.including import Including
from catalog_gen.config.lines import SettingsFile
from catalog_gen.config.project import Project
from catalog_gen.memo import Memo
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.verdict import Agent
from catalog_gen.sources.plugins.folders import is_private_plugin
from catalog_gen.sources.reader import Reader


def catalog_of(project: Project, profiles: Mapping[str, Profile], reader: Reader, memo: Memo) -> Catalog:
    settings = project.settings
    shown = (profiles[agent] for agent in shown_agents(settings))
    agents = [Agent(p.id, p.name, p.basis, tuple(root.label for root in p.roots if root.own)) for p in shown]
    make = partial(make_catalog, settings, agents, places=reader.disk.privacy.places)
    including = Including(settings, reader.discovery, make, reader.bundle, memo)
    catalog = including.catalog(reader.skills(), partial(is_private_plugin, reader.disk))
    problems = including.problems
    if settings.collections or settings.annotations:
        catalog, more = curated(catalog, reader.bundle, memo)
        problems += more
    if not problems or project.is_partial:
        return catalog
    file = SettingsFile(project)
    found = (p.rule.at(file.repository, file.name, p.message, file.span(p.key), p.remedy) for p in problems)
    return replace(catalog, source_findings=(*catalog.source_findings, *found))
