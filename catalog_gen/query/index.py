"""Builds the index of a snapshot."""

import dataclasses
import json
from collections.abc import Iterator, Mapping

from msgspec.structs import asdict, replace

from catalog_gen.agents.context_cost import cost_of_skill, tokens
from catalog_gen.analyse.origins.fingerprints import content_digest, copy_digest, metadata_keys
from catalog_gen.git_urls import redact
from catalog_gen.model.findings import Finding
from catalog_gen.model.flaws import fatal_flaw
from catalog_gen.model.index import (
    AgentVerdict,
    CollectionEntry,
    ComponentEntry,
    ExportedEntry,
    FindingEntry,
    Index,
    OriginEntry,
    Parameter,
    PluginEntry,
    RemovedEntry,
    RunEntry,
    SkillEntry,
    SkippedEntry,
)
from catalog_gen.model.origins import CopyOrigin, Original
from catalog_gen.model.skills import Parameter as DeclaredParameter
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog, Precedence, Related, Snapshot, Traced
from catalog_gen.model.urls import Urls
from catalog_gen.model.verdict import Verdict
from catalog_gen.parse.language.requests import examples_in
from catalog_gen.parse.text_prints import sketch_as_text, text_print
from catalog_gen.query.install.panels import Installs
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.query.status.plugins import plugin_digest


def build_index(snapshot: Snapshot, urls: Urls, agent: str | None = None) -> Index:
    installs = index_installs(snapshot, urls)
    if agent:
        skills, shadowed, skipped = _as_agent_sees_it(snapshot, urls, installs, agent)
    else:
        skills = [skill_entry(snapshot, urls, installs, skill) for skill in snapshot.active]
        shadowed = [skill_entry(snapshot, urls, installs, skill) for skill in snapshot.shadowed]
        skipped = [_skipped(skill, skill.skipped) for skill in snapshot.skipped]
    return Index(
        schema_version=1,
        skills=tuple(skills),
        shadowed=tuple(shadowed),
        skipped=tuple(skipped),
        findings=tuple(map(finding_entry, snapshot.findings)),
        plugins=_plugins(snapshot, urls),
        collections=_collections(snapshot, urls),
        removed=_removed(snapshot),
        exported=_exported(snapshot),
    )


def _collections(snapshot: Catalog, urls: Urls) -> tuple[CollectionEntry, ...]:
    return tuple(
        CollectionEntry(
            name=name, description=each.description, url=urls.url(urls.collection(name)), skills=each.skills
        )
        for name, each in snapshot.collections.items()
    )


def _removed(snapshot: Traced) -> tuple[RemovedEntry, ...]:
    """A copy that outlives its original does not keep the name in use."""
    in_use = {skill.name for id, skill in snapshot.skills.items() if id not in snapshot.origins}
    originals = {(each.name, each.removed_on): each for each in snapshot.removed_originals}
    entries: dict[str, RemovedEntry] = {}
    for former in snapshot.former:
        if not former.now and former.name not in in_use and former.name not in entries:
            original = originals.get((former.name, former.date)) or Original(former.name)
            entries[former.name] = RemovedEntry(
                name=former.name,
                date=former.date,
                repository=original.repository or None,
                repository_url=original.url or None,
                versions=tuple(version.id for version in original.versions),
                former_names=original.former_names,
                content_versions=original.content_versions,
                sketches=tuple(map(sketch_as_text, original.sketches)),
            )
    return tuple(entries.values())


def _unpublished(snapshot: Traced, skill: Skill) -> Original:
    """A project's own skill has a sketch, so that another project can tell a drifted copy from a namesake."""
    origin = snapshot.origins.get(skill.id)
    is_own = skill.tier == "project" and not (origin and origin.original)
    return Original(skill.name, sketches=(text_print(skill.document.data).sketch,) if is_own else ())


def _origin(origin: CopyOrigin | None) -> OriginEntry | None:
    if not origin:
        return None
    return OriginEntry(
        status=origin.status, repository=origin.repository or None, name=origin.name, id=origin.id or None
    )


def _exported(snapshot: Snapshot) -> tuple[ExportedEntry, ...]:
    export, settings = snapshot.export, snapshot.settings.export
    if not export or not settings:
        return ()
    skills = {plugin.name: plugin.skills for plugin in export.plugins}
    return tuple(
        ExportedEntry(
            name=name,
            marketplace=export.name,
            digest=plugin_digest(files),
            skills=skills.get(name, ()),
            retired=name in settings.retired,
        )
        for name, files in snapshot.export_digests.items()
    )


def _plugins(snapshot: Related, urls: Urls) -> tuple[PluginEntry, ...]:
    return tuple(
        PluginEntry(
            name=plugin.name,
            url=urls.plugin_url(plugin),
            components=tuple(
                ComponentEntry(kind=each.kind, name=each.name, path=each.path)
                for each in snapshot.components[id]
                if each.agents or each.skill
            ),
        )
        for id, plugin in snapshot.plugins.items()
    )


def index_installs(snapshot: Traced, urls: Urls) -> Installs:
    """Its commands name the site's address where that is known, but never a password in it."""
    return Installs(snapshot, Outcomes(snapshot), dataclasses.replace(urls, site_url=redact(urls.site_url)))


def skill_entry(snapshot: Traced, urls: Urls, installs: Installs, skill: Skill) -> SkillEntry:
    facts = skill.facts
    provenance = snapshot.provenance[skill.id]
    precedence = snapshot.precedence.get(skill.id) or Precedence()
    runs = snapshot.runs[skill.id]
    bundle = snapshot.bundles[skill.id]
    original = snapshot.originals.get(skill.id) or _unpublished(snapshot, skill)
    copied = copy_digest(skill, bundle)
    keys = metadata_keys(skill)
    plugin, plugins, marketplace = _plugin_names(skill)
    derived_triggers, not_for = _triggers_and_exclusions(snapshot, skill)
    if skill.skipped:
        url, raw_url = urls.url(urls.report("findings")), None
        install: tuple[str, ...] = ()
    else:
        url, raw_url = urls.url(urls.skill(skill)), urls.raw(skill, skill.location.file_name, is_text=True)
        install = tuple(command.text for command in installs.of_skill(skill).distinct)
    return SkillEntry(
        name=skill.name,
        description=facts.description,
        triggers=facts.triggers,
        priority=facts.priority,
        path=skill.path,
        source=skill.tier,
        id=skill.id,
        qualified_name=skill.qualified_name,
        url=url,
        overrides=precedence.overrides,
        raw_url=raw_url,
        shadowed_by=_optional(precedence.shadowed_by),
        variant=bool(precedence.variant_of),
        overridden_in=tuple(other.repository.name for other in snapshot.each(precedence.overridden_in)),
        copies=snapshot.copies.get(skill.id, ()),
        origin=_origin(snapshot.origins.get(skill.id)),
        other_paths=tuple(location.shown for location in skill.locations[1:]),
        plugin=plugin,
        plugins=plugins,
        marketplace=marketplace,
        version=_optional(facts.version),
        author=_optional(facts.author),
        owner=_optional(provenance.owner),
        license=_optional(facts.license),
        deprecated=_optional(facts.deprecated),
        replacement=_optional(facts.replacement),
        tags=facts.tags,
        collections=snapshot.collected.get(skill.id, ()),
        allowed_tools=facts.allowed_tools,
        runs=tuple(RunEntry(kind=run.kind, text=run.text, path=run.path, line=run.line) for run in runs.items),
        hosts=runs.host_names,
        argument_hint=_optional(facts.argument_hint),
        when_to_use=_optional(facts.when_to_use),
        metadata=json.loads(facts.metadata),
        derived_triggers=derived_triggers,
        not_for=not_for,
        requests=examples_in(bundle).requests,
        inputs=tuple(map(_parameter, facts.inputs)),
        outputs=tuple(map(_parameter, facts.outputs)),
        repository=skill.repository.name,
        repository_url=_optional(provenance.web_url),
        commit=_optional(provenance.commit),
        view_url=_optional(provenance.view_url),
        edit_url=_optional(provenance.edit_url),
        last_change=_optional(provenance.last_change),
        digest=bundle.digest,
        copy_digest=copied if copied != bundle.digest else None,
        content_digest=content_digest(skill, bundle, keys),
        metadata_keys=keys,
        manual_only=facts.user_only,
        uses=snapshot.usage.uses(skill.id) if snapshot.usage else None,
        uses_shared=bool(snapshot.usage and snapshot.usage.is_shared(skill.id)),
        context_tokens=tokens(cost_of_skill(skill).always),
        install=install,
        versions=tuple(version.id for version in snapshot.versions.get(skill.id, ())),
        former_names=original.former_names,
        content_versions=original.content_versions,
        sketches=tuple(map(sketch_as_text, original.sketches)),
        agents={agent.id: _verdict(verdict) for agent, verdict in snapshot.verdicts_on(skill)},
    )


def _optional(text: str) -> str | None:
    """The index has no value where the model has an empty text."""
    return text or None


def _plugin_names(skill: Skill) -> tuple[str | None, tuple[str, ...], str | None]:
    """Returns the names of its plugin, of all its plugins if it has several, and of the plugin's marketplace."""
    if not (plugin := skill.plugin):
        return None, (), None
    several = tuple(each.name for each in skill.plugins) if len(skill.plugins) > 1 else ()
    return plugin.name, several, plugin.marketplace.name if plugin.marketplace else None


def _triggers_and_exclusions(snapshot: Traced, skill: Skill) -> tuple[tuple[str, ...], tuple[str, ...]]:
    phrases = snapshot.derived_triggers[skill.id]
    triggers = tuple(phrase.text for phrase in phrases if phrase.kind != "exclusion")
    exclusions = tuple(phrase.text for phrase in phrases if phrase.kind == "exclusion")
    return triggers, exclusions


def finding_entry(finding: Finding) -> FindingEntry:
    return FindingEntry(
        rule=finding.rule,
        severity=finding.severity,
        path=finding.path,
        line=finding.line,
        message=finding.message,
        remedy=finding.remedy.sentence,
        repository=finding.repository.name,
    )


def _parameter(declared: DeclaredParameter) -> Parameter:
    return Parameter(**{key: value for key, value in asdict(declared).items() if value or key == "name"})


def _verdict(verdict: Verdict) -> AgentVerdict:
    return AgentVerdict(
        status=verdict.status,
        reason=verdict.reason,
        fix=verdict.fix.sentence or None,
        invoke=verdict.invoke or None,
        once_installed=verdict.once_installed,
        if_installed=verdict.if_installed.status,
    )


def _skipped(skill: Skill, reason: str) -> SkippedEntry:
    flaw = fatal_flaw(skill.document)
    return SkippedEntry(path=skill.path, reason=reason, line=flaw.line if flaw else 0, repository=skill.repository.name)


def loaded_by(catalog: Catalog, verdicts: Mapping[str, Verdict]) -> Iterator[tuple[Skill, Verdict]]:
    """Yields what the agent loads now, by priority and then name."""
    loaded = [(catalog.skills[id], v) for id, v in verdicts.items() if v.loads and not v.once_installed]
    yield from sorted(loaded, key=lambda item: (item[0].facts.priority, _bare(*item), item[1].rank))


def _bare(skill: Skill, verdict: Verdict) -> str:
    return skill.name if verdict.name == skill.name else verdict.name.split(":", 1)[-1]


def _why_not(verdict: Verdict) -> str:
    return f"It is not installed. {verdict.reason}" if verdict.once_installed else verdict.reason


def _as_agent_sees_it(
    snapshot: Snapshot, urls: Urls, installs: Installs, agent: str
) -> tuple[list[SkillEntry], list[SkillEntry], list[SkippedEntry]]:
    """Returns what the agent loads, what is shadowed for it, and the rest."""
    verdicts = {snapshot.skills[id]: verdict for id, verdict in snapshot.verdicts[agent].items()}
    loaded = dict(loaded_by(snapshot, snapshot.verdicts[agent]))
    losers = [
        s for s in snapshot.skills.values() if verdicts[s].status == "shadowed" and not verdicts[s].once_installed
    ]
    beaten: dict[str, list[str]] = {}
    for skill in losers:
        beaten.setdefault(verdicts[skill].winner, []).append(skill.id)

    def entry(skill: Skill) -> SkillEntry:
        verdict, plain = verdicts[skill], skill_entry(snapshot, urls, installs, skill)
        path = (verdict.location or skill.location).shown
        return replace(
            plain,
            name=_bare(skill, verdict),
            qualified_name=verdict.name,
            path=path,
            other_paths=tuple(location.shown for location in skill.locations if location.shown != path),
            status=verdict.status,
            overrides=tuple(beaten.get(skill.id, ())),
            shadowed_by=verdict.winner or None,
            overridden_in=(),
            agents={**plain.agents, agent: _verdict(verdict)},
        )

    shown = {*loaded, *losers}
    skipped = [_skipped(skill, _why_not(verdicts[skill])) for skill in snapshot.skills.values() if skill not in shown]
    return list(map(entry, loaded)), list(map(entry, losers)), skipped
