"""Finds the components of plugins and the relations between skills, and then runs the checks."""

import dataclasses

from msgspec.structs import replace

from catalog_gen.analyse.checks.run import run_checks
from catalog_gen.analyse.checks.scopes import Context
from catalog_gen.analyse.clashes import trigger_claims
from catalog_gen.analyse.containment import Containment
from catalog_gen.analyse.hidden import invisible_in, unrendered_in
from catalog_gen.analyse.links import Links
from catalog_gen.analyse.lost_names import lost_names
from catalog_gen.analyse.overlap import overlaps_among, overlaps_in_collections
from catalog_gen.analyse.plugin_files import plugin_files_used
from catalog_gen.analyse.references import Names, references_among
from catalog_gen.analyse.runs import runs_of_plugin
from catalog_gen.memo import Memo
from catalog_gen.model.index import Index
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Checked, Inspected, Related, fields_of
from catalog_gen.parse.records import Records
from catalog_gen.sources.plugins.components import ComponentReader
from catalog_gen.sources.plugins.hooks import injected_skills
from catalog_gen.sources.reader import Reader
from catalog_gen.stages.plugins import components_of, read_folders, read_manifests


def check(inspected: Inspected, reader: Reader, records: Records, memo: Memo, catalog: Index | None) -> Checked:
    disk, bundles, plugins = reader.disk, inspected.bundles, inspected.plugins

    component_reader = ComponentReader(disk, memo)
    components = {id: components_of(inspected, plugin, component_reader) for id, plugin in plugins.items()}
    folders = {}
    for id, folder in read_folders(inspected, reader, memo).items():
        skills = tuple((path, bundles[skill_id]) for path, skill_id in folder.skills)
        runs = memo(runs_of_plugin, records, plugins[id], folder.bundle, components[id], skills)
        folders[id] = replace(folder, runs=runs)

    outlines, hidden = {}, {}
    for skill in inspected.listed:
        id = skill.id
        outlines[id] = memo(records.outlines, skill, bundles[id])
        hidden[id] = memo(invisible_in, bundles[id], skill) + unrendered_in(outlines[id], skill.location.file_name)
    for id, folder in folders.items():
        outlines[id] = memo(records.bundled_outlines, folder.bundle)
        hidden[id] = memo(invisible_in, folder.bundle) + unrendered_in(outlines[id])

    names, links = Names(inspected, inspected.elsewhere), Links(inspected, outlines)
    related = Related(
        **fields_of(Inspected, inspected),
        components=components,
        component_findings=tuple(component_reader.findings),
        folders=folders,
        manifests=read_manifests(inspected, reader),
        outlines=outlines,
        hidden=hidden,
        references=references_among(inspected, outlines, names, links),
        claims=trigger_claims(inspected),
        overlaps=overlaps_among(inspected, memo),
        collection_overlaps=overlaps_in_collections(inspected, memo),
        plugin_files={s.id: memo(plugin_files_used, s, bundles[s.id], disk) for s in inspected.listed},
        lost_names=lost_names(inspected, ComponentReader(disk, memo).read, memo),
        injected={id: injected_skills(disk, p, inspected.each(inspected.members[id])) for id, p in plugins.items()},
    )

    def owner_of(skill: Skill) -> str:
        return reader.histories().declared_owner(skill)

    published = catalog.findings if catalog else ()
    context = Context(related, names, links, disk, records, memo, owner_of, disk.privacy.excludes)
    findings = run_checks(context, disk.privacy.matcher, published)
    containment = Containment(related)
    related = dataclasses.replace(related, withheld={**containment.withheld(findings), **related.withheld})
    contained = frozenset(filter(containment.contains, findings))
    return Checked(**fields_of(Related, related), findings=findings, contained=contained)
