"""The stages, in order. A command goes only as far as it needs; the preview calls them all again after each edit."""

from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from catalog_gen.agents.profiles import profiles_for
from catalog_gen.analyse.boilerplate import without_boilerplate
from catalog_gen.analyse.containment import Containment
from catalog_gen.analyse.export_plan import plan_export, retired
from catalog_gen.analyse.history import with_past
from catalog_gen.analyse.runs import runs_of
from catalog_gen.analyse.variants import identical_copies
from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.memo import Memo
from catalog_gen.model.export import Export
from catalog_gen.model.fixes import FixPlan
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.snapshot import (
    Bundled,
    Catalog,
    Checked,
    Compared,
    Dated,
    Inspected,
    Judged,
    Routed,
    Snapshot,
    Traced,
    fields_of,
)
from catalog_gen.model.verdict import Verdict
from catalog_gen.parse.language.terms import Terms
from catalog_gen.parse.records import Records
from catalog_gen.sources.discover import Discovery
from catalog_gen.sources.editable import Editable
from catalog_gen.sources.export import ExportReader
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.install_records import InstallRecords
from catalog_gen.sources.locate import Locator
from catalog_gen.sources.privacy.leaks import refuse_to_leak
from catalog_gen.sources.published.own_copies import skills_elsewhere
from catalog_gen.sources.reader import Reader
from catalog_gen.sources.skill_licences import Licences
from catalog_gen.sources.usage.counts import read_usage
from catalog_gen.stages.catalog import catalog_of
from catalog_gen.stages.copies import compare, version_texts
from catalog_gen.stages.judges import Judges, bearing_on
from catalog_gen.stages.plugins import emptied_plugins, read_folders, read_manifests
from catalog_gen.stages.reading import read_new_files, word_counts
from catalog_gen.stages.routing import offered_export, route
from catalog_gen.stages.tracing import trace
from catalog_gen.text import suggest

if TYPE_CHECKING:
    from catalog_gen.render.bodies import Bodies


class Pipeline:
    def __init__(
        self,
        project: Project,
        agent: str | None = None,
        ref: str = "",
        fetcher: Fetcher | None = None,
        records: Records | None = None,
        shows_text: bool = True,
    ) -> None:
        """`agent` adds what that agent would see here. With `ref`, local repositories are read at that commit."""
        settings = project.settings
        self.project, self.profiles, self._agent = project, profiles_for(settings), agent
        if agent and agent not in self.profiles:
            raise CatalogError(f"There is no agent `{agent}`. {suggest(agent, self.profiles)}")
        self.fetcher = fetcher or Fetcher(settings.offline, settings.git_timeout)
        self.records = records or Records(repr((project.base, settings.roots, settings.marketplaces)), shows_text)
        self.reader = Reader(project, self.fetcher, self.records, agent, ref)
        self._discovery: Discovery | None = None
        self._elsewhere = skills_elsewhere(project.published, self.reader) if project.published else ()
        self._memo = Memo()
        self._judges = Judges(self.profiles, self.reader)

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(self, *_: object) -> None:
        self.save()

    def save(self) -> None:
        """Keeps what was parsed, for the next run."""
        self.records.save()

    def catalog(self, will_check: bool = False, bodies: "Bodies | None" = None) -> Catalog:
        """Finds and reads the skills as they are now, and decides which copies win.

        With `will_check`, what the checks need of each file is worked out now, on every core; with `bodies`, its HTML
        too. A preview's later rounds have few new files, and read each when it is needed.
        """
        discovery = self.reader.discover()
        self._memo.next_round()
        catalog = None
        if will_check and not self._discovery:
            catalog = self.reader.scanning_later(partial(self._read_ahead, bodies))
        catalog = catalog or self._catalog()
        if discovery is not self._discovery or catalog.not_included:  # With `include`, an edit can add a plugin.
            self._judges.forget()
        self._discovery = discovery
        refuse_to_leak(self.project, catalog, self.fetcher)
        return catalog

    def _catalog(self) -> Catalog:
        return catalog_of(self.project, self.profiles, self.reader, self._memo)

    def _read_ahead(self, bodies: "Bodies | None") -> Catalog:
        """The credential scanner takes seconds to start, so new files are read meanwhile as if they were clean."""
        catalog = self._catalog()
        read_new_files(catalog.listed, self._shipped(catalog), self.records, bodies, self.reader.scans.run_postponed)
        return catalog

    def _shipped(self, catalog: Catalog) -> list[Bundle]:
        """Returns the files of the skills, plugins and marketplaces whose files get pages."""
        bundles = [self.reader.bundle(skill) for skill in catalog.listed]
        bundles += (folder.bundle for folder in read_folders(catalog, self.reader, self._memo).values())
        return [*bundles, *read_manifests(catalog, self.reader).values()]

    def bundled(self, catalog: Catalog) -> Bundled:
        skills = catalog.skills.values()
        bundles = {skill.id: self.reader.bundle(skill) for skill in skills}
        derived_triggers = {skill.id: self._memo(self.records.derived_triggers, skill) for skill in skills}
        return Bundled(
            **fields_of(Catalog, catalog),
            bundles=bundles,
            same_as=identical_copies(catalog, bundles),
            derived_triggers=without_boilerplate(skills, derived_triggers, self._memo),
            elsewhere=self._elsewhere,
            withheld=retired(catalog),
        )

    def compared(self, catalog: Catalog) -> Compared:
        removed = self.project.published.removed if self.project.published else ()
        return compare(self.bundled(catalog), self.reader, self.records, self._memo, removed)

    def dated(self, compared: Compared) -> Dated:
        if not compared.settings.history:
            return with_past(compared, ())
        pasts = self.reader.histories().pasts(compared.skills.values(), compared.bundles, self.reader.discovery)
        config_file = self.project.config_file
        deprecates = any(skill.facts.is_deprecated_by_annotation for skill in compared.listed)
        edits = self.reader.histories().settings_edits(config_file) if config_file and deprecates else ()
        return with_past(compared, pasts, edits)

    def _judged(self, bundled: Bundled, agents: Iterable[str], among: Container[str]) -> Judged:
        return self._judges.judge(bundled, agents, among, partial(self._memo, self.records.outlines))

    def _routed(self, judged: Judged, reader: ExportReader, among: Container[str]) -> Routed:
        export = offered_export(self.export_plan(judged), self.project.base, reader) if judged.settings.export else None
        return route(judged, export, reader.histories, self._judges, among)

    def routed(self, bundled: Bundled, skills: Collection[Skill]) -> Routed:
        """Finds the install routes of these skills, for `agent` alone if there is one. It judges only what it must."""
        bundled = replace(bundled, withheld=self._withheld(bundled))
        among = bearing_on(bundled, skills)
        judged = self._judged(bundled, [self._agent] if self._agent else self._agents(bundled), among)
        return self._routed(judged, self.export_reader(bundled), among)

    def _inspected(self, compared: Compared) -> Inspected:
        judged = self._judged(compared, self._agents(compared), compared.skills)
        runs = {id: self._memo(runs_of, self.records, s, compared.bundles[id]) for id, s in compared.skills.items()}
        counts, unread = read_usage(self.project, self.reader.disk, self._memo)
        earlier = fields_of(Judged, judged) | fields_of(Compared, compared)
        return Inspected(**earlier, runs=runs, counts=tuple(counts), count_findings=tuple(unread))

    def _checked(self, inspected: Inspected) -> Checked:
        from catalog_gen.stages.checking import check  # noqa: PLC0415 - quick commands start without the rules

        return check(inspected, self.reader, self.records, self._memo, self.project.published)

    def checked(self, catalog: Catalog) -> Checked:
        return self._checked(self._inspected(self.compared(catalog)))

    def _withheld(self, bundled: Bundled) -> Mapping[str, str]:
        """Finds what gets no install command. It runs the checks only if they can change that."""
        can_matter = bundled.settings.forbids_any and Containment(bundled).unshipped
        return self.checked(bundled).withheld if can_matter else bundled.withheld

    def _traced(self, inspected: Inspected, reader: ExportReader) -> Traced:
        routed = self._routed(inspected, reader, inspected.skills)
        dated = self.dated(inspected)  # before the provenance, since its log also tells most dates of last change
        return trace(inspected, routed, dated, self.reader, self.records, self._memo)

    def traced(self, compared: Compared) -> Traced:
        compared = replace(compared, withheld=self._withheld(compared))
        return self._traced(self._inspected(compared), self.export_reader(compared))

    def snapshot(self, catalog: Catalog, will_search: bool = False) -> Snapshot:
        """With `will_search`, the other cores count the words of new skills meanwhile."""
        compared, reader = self.compared(catalog), self.export_reader(catalog)
        searched = filter(compared.has_row, compared.listed) if will_search else ()
        with self.records.making(word_counts(compared, searched, self.records)):
            inspected = self._inspected(compared)
            checked = self._checked(inspected)
            traced = self._traced(replace(inspected, withheld=checked.withheld), reader)
        licences = Licences(reader)
        return Snapshot(
            **fields_of(Checked, checked) | fields_of(Traced, traced),
            export_digests=self._export_digests(checked, reader) if catalog.settings.export else {},
            version_texts=version_texts(checked, self.records),
            licences={s.id: licences.of(s, checked.bundles[s.id]) for s in catalog.listed if not s.facts.license},
        )

    def _export_digests(self, checked: Checked, reader: ExportReader) -> Mapping[str, Mapping[str, str]]:
        from catalog_gen.render.export import Exporter  # noqa: PLC0415 - quick commands start without templates

        return Exporter(checked, self.export_plan(checked), reader, "", is_rehearsal=True).digests()

    def _agents(self, catalog: Catalog) -> list[str]:
        return list(dict.fromkeys(filter(None, (*(agent.id for agent in catalog.agents), self._agent))))

    # What single commands ask besides.

    def verdicts(self, catalog: Catalog, agent: str) -> Mapping[str, Verdict]:
        return self._judges.verdicts(catalog, agent, catalog.skills)

    def export_plan(self, bundled: Bundled) -> Export:
        only_collections = bundled.settings.export and bundled.settings.export.only
        return plan_export(bundled, () if only_collections else emptied_plugins(bundled, self.reader, self._memo))

    def export_reader(self, catalog: Catalog) -> ExportReader:
        return ExportReader(catalog, self.reader.disk, self.reader.histories(), self.reader.discovery.secrets)

    def terms(self, bundled: Bundled, skills: Collection[Skill]) -> list[Terms]:
        self.records.make_now(word_counts(bundled, skills, self.records))
        return [self.records.terms(s, bundled.derived_triggers[s.id], bundled.bundles[s.id]) for s in skills]

    def fixes(self, catalog: Catalog) -> FixPlan:
        from catalog_gen.analyse.fixes import plan_fixes  # noqa: PLC0415 - quick commands start without the rules

        disk = self.reader.disk
        rejected = {kind for agent in catalog.agents for kind in self.profiles[agent.id].rejects}
        editable = Editable(Locator(self.project, disk, self.fetcher))
        return plan_fixes(self.compared(catalog), rejected, editable, disk.privacy.matcher, InstallRecords(disk).of)


def take_snapshot(project: Project, agent: str | None = None, ref: str = "") -> Snapshot:
    with Pipeline(project, agent, ref) as pipeline:
        return pipeline.snapshot(pipeline.catalog(will_check=True))
