"""Runs every source through the walk and the plugin reader, to learn where the skills are."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from msgspec.structs import replace

from catalog_gen.agents.profiles import read_state
from catalog_gen.agents.state import AgentState
from catalog_gen.config.project import Project
from catalog_gen.git_urls import secrets_of
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.organisations import Organisation
from catalog_gen.model.sources import Marketplace, Plugin, Repository, Source
from catalog_gen.sources.base.changes import Committable
from catalog_gen.sources.base.commit import BaseLocator, at_commit
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.missing_submodules import missing_submodules
from catalog_gen.sources.installed_plugins import matches_installed
from catalog_gen.sources.locate import Locator, make_source
from catalog_gen.sources.plugins.manifests import PluginReader
from catalog_gen.sources.plugins.membership import Membership
from catalog_gen.sources.plugins.not_installed import not_installed
from catalog_gen.sources.plugins.remote import fetch_plugins
from catalog_gen.sources.skills import SkillFile, SkillFinder
from catalog_gen.sources.walk import Walk

_FETCH_PLUGINS = "Its plugins are in other repositories. To read their skills, set `fetch_plugins` on the marketplace."


@dataclass(frozen=True, eq=False)
class Discovery:
    """A discovery says where the skills are. Nothing in it depends on what the skills say."""

    sources: tuple[Source, ...]
    configured: tuple[Source, ...]  # Each item of the settings has one, even where two name one folder.
    marketplaces: tuple[Marketplace, ...]
    plugins: tuple[Plugin, ...]
    files: tuple[SkillFile, ...]
    findings: tuple[Finding, ...]
    state: AgentState
    secrets: tuple[str, ...]
    organisations: tuple[Organisation, ...]
    unread: tuple[str, ...] = ()  # Each source that cannot be read at the `ref` has a sentence here.


def discover(project: Project, disk: Disk, fetcher: Fetcher, as_agent: str | None, ref: str) -> Discovery:
    """`as_agent` adds what that agent would see here and a catalog leaves out, such as its installed plugins.

    With `ref`, the local repositories are read at that commit.
    """
    settings, places = project.settings, disk.privacy.places
    locator, located = _locate(project, disk, fetcher, as_agent, ref)
    unread: tuple[str, ...] = ()
    if ref:
        located, disk.privacy.base, unread = at_commit(located, project, ref, fetcher)
    disk.set_sources(located)
    sources = disk.sources
    reader = PluginReader(disk)
    walks = _walk_sources(disk, as_agent)
    state = _agent_state(locator, disk)
    _read_manifests(walks, reader)
    walks = _without_empty_discovered(walks, reader)
    disk.set_sources([walk.source for walk in walks])
    added = fetch_plugins(reader, fetcher, project)
    fetcher.prune()
    if settings.uses_defaults:
        added += _installed_plugins(reader, state, locator, as_agent)
    walks += [Walk(source, disk, places, {}).run() for source in added]
    disk.set_sources([*sources, *added])

    files = SkillFinder(Membership(reader, places), places, sources).files(walks)
    if project.under_review:
        files = _committable(files, disk)
    findings = [finding for walk in walks for finding in walk.findings] + reader.findings
    findings += _source_findings(walks, reader)
    findings += locator.organisations.findings
    findings += not_installed(state, sources, locator.home)
    findings += missing_submodules(sources, disk)
    return Discovery(
        sources=_named_or_used(sources, files, reader.plugins),
        configured=tuple(source for source in sources if source.key),
        marketplaces=tuple(reader.marketplaces),
        plugins=tuple(reader.plugins),
        files=tuple(files),
        findings=tuple(findings),
        state=state,
        organisations=locator.organisations.counted(sources),
        unread=unread,
        secrets=_secrets_in_urls(project, fetcher),
    )


def _locate(
    project: Project, disk: Disk, fetcher: Fetcher, as_agent: str | None, ref: str
) -> tuple[Locator, Sequence[Source]]:
    """Finds the sources. A review leaves out those in the home folder."""
    is_base = ref and project.under_review
    locator = BaseLocator(project, disk, fetcher, ref) if is_base else Locator(project, disk, fetcher)
    located = locator.defaults(bool(as_agent)) if project.settings.uses_defaults else locator.configured()
    if project.under_review:
        located = [source for source in located if source.repository.kind != "home"]
    return locator, located


def _walk_sources(disk: Disk, as_agent: str | None) -> list[Walk]:
    by_folder = defaultdict(list)
    for source in disk.sources:
        by_folder[source.folder].append(source.repository)
    return [Walk(source, disk, disk.privacy.places, by_folder, bool(as_agent)).run() for source in disk.sources]


def _agent_state(locator: Locator, disk: Disk) -> AgentState:
    reads_home = any(source.repository.kind == "home" for source in disk.sources)
    moved = {usual: home.root for usual, home in locator.moved.items()}
    return read_state(locator.home.root if reads_home else None, moved, disk.sources, disk)


def _read_manifests(walks: Sequence[Walk], reader: PluginReader) -> None:
    """A source that was named as a marketplace goes first, because it has the settings for it."""
    for walk in sorted(walks, key=lambda walk: walk.source.kind != "marketplace"):
        reader.read_marketplaces(walk.source, walk.manifest_folders)
    for walk in walks:
        reader.read_unlisted(walk.source, walk.manifest_folders)


def _committable(files: Sequence[SkillFile], disk: Disk) -> list[SkillFile]:
    committable = Committable(disk.privacy.ignores)
    return [file for file in files if committable(file.locations[0].source.repository, file.real_file)]


def _named_or_used(
    sources: Sequence[Source], files: Sequence[SkillFile], plugins: Sequence[Plugin]
) -> tuple[Source, ...]:
    used = {location.source for file in files for location in file.locations}
    used |= {plugin.source for plugin in plugins}
    return tuple({source.id: source for source in sources if source.named or source in used}.values())


def _secrets_in_urls(project: Project, fetcher: Fetcher) -> tuple[str, ...]:
    urls = [remote.url for remote in (*fetcher.checkouts, *fetcher.failures)]
    urls += [item.org for item in project.settings.sources]
    return tuple(sorted({secret for url in urls for secret in secrets_of(url)}))


def _without_empty_discovered(walks: Sequence[Walk], reader: PluginReader) -> list[Walk]:
    """Drops an organisation's repositories that have only samples. A manifest keeps one, even if it is broken."""
    with_manifests = {each.source.repository for each in reader.plugins}
    with_manifests |= {each.source.repository for each in reader.marketplaces}
    with_manifests |= {finding.repository for finding in reader.findings}
    return [
        walk
        for walk in walks
        if not walk.source.discovered
        or walk.source.repository in with_manifests
        or any(not path.location.sample for path in walk.skill_paths)
    ]


def _installed_plugins(reader: PluginReader, state: AgentState, locator: Locator, agent: str | None) -> list[Source]:
    """An agent loads its installed copy. A catalog shows that only if no marketplace here has the same."""
    listed = defaultdict(list)
    for each in reader.plugins:
        if each.marketplace and each.path is not None:
            listed[each.entry_name, each.marketplace.name].append(each.source.repository.absolute(each.path))
    listed_folders = {
        reader.disk.real(p.source.repository.absolute(p.path)) for p in reader.plugins if p.path is not None
    }
    external = {(p.entry_name, p.marketplace.name): p for p in reader.plugins if p.marketplace and p.path is None}
    entries = {(entry.name, entry.marketplace.name): entry for entry in reader.remote_entries}
    sources = []
    for install in state.installs:
        key = install.plugin, install.marketplace
        if install.folder in listed_folders or (agent and install.agent != agent):
            continue
        if not agent and any(matches_installed(reader.disk, folder, install) for folder in listed[key]):
            continue
        listed[key].append(install.folder)
        listed_folders.add(install.folder)
        standalone = Repository("@".join(key), install.marketplace, install.folder), ""
        repository, path = locator.in_home(install.folder) or standalone
        source = make_source("marketplace", repository, path, "@".join(key))
        sources.append(replace(source, plugins_only=True, named=False, install=install))
        # The installed copy takes the place of its marketplace's external entry.
        if unfetched := external.pop(key, None):
            reader.plugins.remove(unfetched)
        reader.add_plugin(sources[-1], path, entries[key] if unfetched else None)
    return sources


def _source_findings(walks: Sequence[Walk], reader: PluginReader) -> list[Finding]:
    findings = []
    with_skills = [PurePath(walk.source.folder) for walk in walks if walk.skill_paths]
    above_skills = {above for folder in with_skills for above in (folder, *folder.parents)}
    with_remote_plugins = {entry.marketplace.source for entry in reader.remote_entries}
    for walk in walks:
        source, checkout = walk.source, walk.source.repository.checkout
        if checkout and checkout.stale:
            message = f"{source.name} could not be fetched ({checkout.stale}). Commit {checkout.commit[:10]} was used."
            findings.append(rules.STALE_SOURCE.at(source.repository, source.path, message))
        if not source.named or source.discovered:
            continue
        is_fetching = source in with_remote_plugins and source.fetch_plugins
        is_empty = not is_fetching and PurePath(source.folder) not in above_skills
        # Excluding a vendor's skill is what a finding advises, even if that is its only one.
        if is_empty and not (source.third_party and walk.has_excluded_skills()):
            message = f"The source {source.name} holds no skill."
            remedy = _FETCH_PLUGINS if source in with_remote_plugins else ""
            findings.append(rules.EMPTY_SOURCE.at(source.repository, source.path, message, remedy=remedy))
    return findings
