"""The stages, in order. A quick command calls only the first few; the preview calls them all again after each edit."""

import os
from collections.abc import Collection, Container, Mapping
from functools import partial

from msgspec.structs import asdict, replace

from catalog_gen.agents.profiles import profiles_for, shown_agents
from catalog_gen.analyse.boilerplate import without_boilerplate
from catalog_gen.analyse.catalog import make_catalog
from catalog_gen.analyse.checks.run import run_checks
from catalog_gen.analyse.clashes import trigger_claims
from catalog_gen.analyse.components import inventory
from catalog_gen.analyse.curation import curated
from catalog_gen.analyse.export_plan import plan_export
from catalog_gen.analyse.fixes import plan_fixes
from catalog_gen.analyse.hidden import invisible_in, unrendered_in
from catalog_gen.analyse.history import with_past
from catalog_gen.analyse.including import Including
from catalog_gen.analyse.links import Links
from catalog_gen.analyse.lost_names import lost_names
from catalog_gen.analyse.overlap import overlaps_among, overlaps_in_collections
from catalog_gen.analyse.plugin_files import borrowed_folders, plugin_files_used
from catalog_gen.analyse.references import Names, references_among
from catalog_gen.analyse.runs import runs_of, runs_of_plugin
from catalog_gen.analyse.usage import usage_of
from catalog_gen.analyse.variants import identical_copies
from catalog_gen.analyse.verdicts.budget import within_budget
from catalog_gen.analyse.verdicts.judge import Judge
from catalog_gen.config.lines import SettingsFile
from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.memo import Memo
from catalog_gen.model.components import PluginFolder
from catalog_gen.model.fixes import Fix
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.snapshot import Catalog, Snapshot
from catalog_gen.model.sources import Provenance, Repository
from catalog_gen.model.texts import Cue
from catalog_gen.model.verdict import Agent, Verdict
from catalog_gen.parse.language.terms import Terms
from catalog_gen.parse.records import Records
from catalog_gen.sources.discover import Discovery
from catalog_gen.sources.editable import Editable
from catalog_gen.sources.export import ExportReader
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.history.provenance import Histories
from catalog_gen.sources.locate import Locator
from catalog_gen.sources.plugins.components import ComponentReader
from catalog_gen.sources.plugins.folders import is_private_plugin, manifests_of, plugin_folders
from catalog_gen.sources.plugins.hooks import injected_skills
from catalog_gen.sources.published.own_copies import skills_elsewhere
from catalog_gen.sources.reader import Reader
from catalog_gen.sources.skill_licences import Licences
from catalog_gen.sources.usage.counts import read_usage
from catalog_gen.text import suggest


class Pipeline:
    def __init__(
        self,
        project: Project,
        agent: str | None = None,
        ref: str = "",
        fetcher: Fetcher | None = None,
        records: Records | None = None,
    ) -> None:
        """`agent` adds what that agent would see here. With `ref`, local repositories are read at that commit."""
        settings = project.settings
        self.project, self.profiles, self._agent = project, profiles_for(settings), agent
        if agent and agent not in self.profiles:
            raise CatalogError(f"There is no agent `{agent}`. {suggest(agent, self.profiles)}")
        self.fetcher = fetcher or Fetcher(settings.offline, settings.git_timeout)
        self.records = records or Records(repr((project.base, settings.roots, settings.marketplaces)))
        self.reader = Reader(project, self.fetcher, self.records, agent, ref)
        self._discovery: Discovery | None = None
        self._elsewhere = skills_elsewhere(project.published, self.reader) if project.published else ()
        self._memo = Memo()
        self._judges: dict[str, Judge] = {}

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(self, *_: object) -> None:
        self.save()

    def save(self) -> None:
        """Keeps what was parsed, for the next run."""
        self.records.save()

    def catalog(self) -> Catalog:
        """Finds and reads the skills as they are now, and decides which copies win."""
        discovery, settings = self.reader.discover(), self.project.settings
        if discovery is not self._discovery:
            self._discovery, self._judges = discovery, {}
        self._memo.next_round()
        shown = (self.profiles[agent] for agent in shown_agents(settings))
        agents = [Agent(p.id, p.name, p.basis, tuple(root.label for root in p.roots if root.own)) for p in shown]
        make = partial(make_catalog, settings, agents, places=self.reader.disk.privacy.places)
        including = Including(settings, discovery, make, self.reader.bundle, self._memo)
        catalog = including.catalog(self.reader.skills(), partial(is_private_plugin, self.reader.disk))
        if catalog.not_included:  # An edit can change which plugins there are.
            self._judges = {}
        problems = including.problems
        if settings.collections or settings.annotations:
            catalog, more = curated(catalog, self.reader.bundle, self._memo)
            problems += more
        if not problems or self.project.is_partial:
            return catalog
        file = SettingsFile(self.project)
        found = (p.rule.at(file.repository, file.name, p.message, file.span(p.key), p.remedy) for p in problems)
        return replace(catalog, source_findings=(*catalog.source_findings, *found))

    def unjudged(self, catalog: Catalog) -> Snapshot:
        """Enough to tell which skills have a row, and to rank them."""
        bundles = self.bundles(catalog)
        same_as = identical_copies(catalog, bundles)
        cues = self.cues(catalog.skills.values())
        return Snapshot(
            **asdict(catalog), verdicts={}, bundles=bundles, same_as=same_as, cues=cues, elsewhere=self._elsewhere
        )

    def bundles(self, catalog: Catalog) -> dict[str, Bundle]:
        return {skill.id: self.reader.bundle(skill) for skill in catalog.skills.values()}

    def shipped(self, catalog: Catalog) -> list[Bundle]:
        """All whose files get pages."""
        bundles = list(map(self.reader.bundle, catalog.listed))
        return [
            *bundles,
            *(each.bundle for each in self._folders(catalog).values()),
            *self._manifests(catalog).values(),
        ]

    def _folders(self, catalog: Catalog) -> dict[str, PluginFolder]:
        disk, borrowed = self.reader.disk, {}
        for id in catalog.partial & catalog.plugins.keys():
            plugin, skills = catalog.plugins[id], catalog.each(catalog.members[id])
            used = [path for s in skills for path in self._memo(plugin_files_used, s, self.reader.bundle(s), disk)]
            borrowed[id] = borrowed_folders(used, plugin, disk)
        return plugin_folders(catalog, borrowed, disk, self.reader.folder)

    def _manifests(self, catalog: Catalog) -> dict[str, Bundle]:
        """One that lists what the catalog leaves out is not published."""
        return {
            id: Bundle((), "", ())
            if id in catalog.partial
            else manifests_of(each, self.reader.disk, self.reader.folder)
            for id, each in catalog.marketplaces.items()
        }

    def cues(self, skills: Collection[Skill]) -> dict[str, tuple[Cue, ...]]:
        return without_boilerplate(skills, {skill.id: self._memo(self.records.cues, skill) for skill in skills})

    def snapshot(self, catalog: Catalog, *, checks: bool = True, history: bool = True) -> Snapshot:
        snapshot = replace(
            self.unjudged(catalog),
            verdicts={agent: self.verdicts(catalog, agent) for agent in self._agents(catalog)},
        )
        runs = {id: self._memo(runs_of, self.records, s, snapshot.bundles[id]) for id, s in catalog.skills.items()}
        counts, unread = read_usage(self.project, self.reader.disk, self._memo)
        snapshot = replace(snapshot, runs=runs, source_findings=(*snapshot.source_findings, *unread))
        if checks:
            snapshot = self._checked(self._with_components(snapshot))
        if not history:
            return snapshot
        snapshot = self._with_history(snapshot)
        return replace(snapshot, usage=usage_of(snapshot, counts))  # last, since it needs exported and former names

    def verdicts(self, catalog: Catalog, agent: str) -> Mapping[str, Verdict]:
        verdicts = self._judge(catalog, agent).verdicts(catalog)
        return within_budget(self.profiles[agent], catalog, self.reader.discovery.state, verdicts)

    def _judge(self, catalog: Catalog, agent: str) -> Judge:
        if agent not in self._judges:
            state, places = self.reader.discovery.state, self.reader.disk.privacy.places
            self._judges[agent] = Judge(self.profiles[agent], catalog, state, places)
        return self._judges[agent]

    def _agents(self, catalog: Catalog) -> list[str]:
        return list(dict.fromkeys(filter(None, (*(agent.id for agent in catalog.agents), self._agent))))

    def _with_components(self, snapshot: Snapshot) -> Snapshot:
        reader = ComponentReader(self.reader.disk, self._memo)
        components = {
            id: inventory(snapshot, plugin, [] if id in snapshot.partial else reader.read(plugin))
            for id, plugin in snapshot.plugins.items()
        }
        folders = {
            id: replace(
                each, runs=self._memo(runs_of_plugin, self.records, snapshot.plugins[id], each.bundle, components[id])
            )
            for id, each in self._folders(snapshot).items()
        }
        return replace(
            snapshot,
            components=components,
            folders=folders,
            manifests=self._manifests(snapshot),
            source_findings=(*snapshot.source_findings, *reader.findings),
        )

    def _checked(self, snapshot: Snapshot) -> Snapshot:
        memo, disk, bundles = self._memo, self.reader.disk, snapshot.bundles
        outlines = {skill.id: memo(self.records.outlines, skill, bundles[skill.id]) for skill in snapshot.listed}
        hidden = {
            s.id: memo(invisible_in, bundles[s.id], s) + unrendered_in(outlines[s.id], s.location.file_name)
            for s in snapshot.listed
        }
        for id, folder in snapshot.folders.items():
            outlines[id] = memo(self.records.bundled_outlines, folder.bundle)
            hidden[id] = memo(invisible_in, folder.bundle) + unrendered_in(outlines[id])
        snapshot = replace(snapshot, outlines=outlines, hidden=hidden)
        names, links = Names(snapshot, self._elsewhere), Links(snapshot)
        snapshot = replace(
            snapshot,
            references=references_among(snapshot, names, links),
            claims=trigger_claims(snapshot),
            overlaps=overlaps_among(snapshot, snapshot.cues, memo),
            collection_overlaps=overlaps_in_collections(snapshot, memo),
            plugin_files={s.id: memo(plugin_files_used, s, bundles[s.id], disk) for s in snapshot.listed},
            lost_names=lost_names(snapshot, ComponentReader(disk, memo).read, memo),
            injected={
                plugin.id: injected_skills(disk, plugin, snapshot.each(snapshot.members[plugin.id]))
                for plugin in snapshot.plugins.values()
            },
        )
        findings = run_checks(snapshot, names, links, disk, memo, disk.privacy.matcher, self._declared_owner)
        return replace(snapshot, findings=findings)

    def _declared_owner(self, skill: Skill) -> str:
        return self.reader.histories().declared_owner(skill)

    def with_past(self, snapshot: Snapshot) -> Snapshot:
        if not snapshot.settings.history:
            return snapshot
        pasts = self.reader.histories().pasts(snapshot.skills.values(), snapshot.bundles, self.reader.discovery)
        return with_past(snapshot, pasts)

    def _with_history(self, snapshot: Snapshot) -> Snapshot:
        histories, sources = self.reader.histories(), snapshot.sources.values()
        reader = ExportReader(snapshot, self.reader.disk, histories, self.reader.discovery.secrets)
        snapshot = self._with_routes(snapshot, reader, snapshot.skills)
        if snapshot.settings.export:
            snapshot = replace(snapshot, export_digests=_export_digests(snapshot, reader))
        licences = Licences(reader)
        snapshot = self.with_past(snapshot)  # first, since its log also tells most dates of last change
        return replace(
            snapshot,
            provenance={skill.id: self._provenance(snapshot, histories, skill) for skill in snapshot.skills.values()},
            licences={s.id: licences.of(s, snapshot.bundles[s.id]) for s in snapshot.listed if not s.facts.license},
            locked={source.repository.key: self.reader.locked_names(source.repository) for source in sources},
        )

    def _provenance(self, catalog: Catalog, histories: Histories, skill: Skill) -> Provenance:
        """An edit link leads to a branch, which has moved on from what was approved."""
        provenance = self._memo(histories.provenance, skill)
        return replace(provenance, edit_url="") if skill.repository.checkout and catalog.is_held(skill) else provenance

    def _with_routes(self, snapshot: Snapshot, reader: ExportReader, wanted: Container[str]) -> Snapshot:
        """Where things can be installed from, and what agents make of the `wanted` skills in the export."""
        places = [(source.id, source.repository, source.path) for source in snapshot.sources.values()]
        places += [(each.id, each.source.repository, each.path) for each in snapshot.marketplaces.values()]
        places += [(id, p.source.repository, p.path) for id, p in snapshot.plugins.items() if p.path is not None]
        trees = {id: reader.histories.work_tree(repository, path) for id, repository, path in places}
        if not snapshot.settings.export:
            return replace(snapshot, work_trees=trees)
        own = Repository(".", "", os.path.realpath(self.project.base))
        plan = plan_export(snapshot, reader.histories.work_tree(own, "").url)
        kept = tuple(p for p in plan.plugins if p.kind != "plugin" or not reader.refusal(snapshot.plugins[p.subject]))
        state, exported = self.reader.discovery.state, {}
        for agent in (agent for agent in snapshot.verdicts if self.profiles[agent].plugin_commands):
            for plugin in (each for each in kept if not each.skills or any(id in wanted for id in each.skills)):
                verdicts = self._judge(snapshot, agent).in_export(snapshot, plugin)
                exported[agent, plugin.name] = within_budget(
                    self.profiles[agent], snapshot, state, verdicts, plugin.name
                )
        return replace(snapshot, work_trees=trees, export=replace(plan, plugins=kept), exported=exported)

    # What single commands ask besides.

    def terms(self, skill: Skill, cues: tuple[Cue, ...], bundle: Bundle) -> Terms:
        return self.records.terms(skill, cues, bundle)

    def answering(self, catalog: Catalog, skills: Collection[Skill]) -> Snapshot:
        """Enough for the outcomes of a few skills. Judging only those that bear on them is far quicker."""
        names = {name for skill in skills for name in (skill.name, skill.location.folder_name)}
        namesakes = [s for s in catalog.skills.values() if s.name in names or s.location.folder_name in names]
        plugins = {plugin for skill in namesakes for plugin in skill.plugins}
        ids = {
            s.id for s in catalog.skills.values() if s.tier != "library" and (s.tier != "plugin" or s.source.install)
        }
        ids |= {skill.id for skill in namesakes} | {id for plugin in plugins for id in catalog.members[plugin.id]}
        few, state = (
            replace(catalog, skills={id: s for id, s in catalog.skills.items() if id in ids}),
            self.reader.discovery.state,
        )
        verdicts = {
            agent: within_budget(self.profiles[agent], few, state, self._judge(catalog, agent).verdicts(few))
            for agent in ([self._agent] if self._agent else self._agents(catalog))
        }
        snapshot = replace(catalog if isinstance(catalog, Snapshot) else self.unjudged(catalog), verdicts=verdicts)
        reader = ExportReader(snapshot, self.reader.disk, self.reader.histories(), self.reader.discovery.secrets)
        return self._with_routes(snapshot, reader, ids)

    def fixes(self, catalog: Catalog) -> list[Fix]:
        disk = self.reader.disk
        rejected = {kind for agent in catalog.agents for kind in self.profiles[agent.id].rejects}
        editable = Editable(Locator(self.project, disk, self.fetcher))
        return list(plan_fixes(catalog, rejected, editable, disk.privacy.matcher))


def _export_digests(snapshot: Snapshot, reader: ExportReader) -> Mapping[str, str]:
    from catalog_gen.render.export import Exporter  # noqa: PLC0415 - quick commands start without templates

    return Exporter(snapshot, plan_export(snapshot), reader, "", is_rehearsal=True).digests()


def take_snapshot(project: Project, agent: str | None = None, ref: str = "", *, history: bool = True) -> Snapshot:
    with Pipeline(project, agent, ref) as pipeline:
        return pipeline.snapshot(pipeline.catalog(), history=history)
