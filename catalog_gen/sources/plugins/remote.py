"""Fetches the remote plugins that a marketplace opts in to, and lists the others as external."""

import dataclasses
import os
from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import is_local, repository_name
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.lock import Wanted
from catalog_gen.model.sources import Remote, Repository, Source
from catalog_gen.model.texts import Span
from catalog_gen.paths import inner_path, is_within
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.locked import fetch_wanted, names_in_lock
from catalog_gen.sources.locate import make_source, remote_of
from catalog_gen.sources.plugins.manifests import MarketplaceEntry, PluginReader
from catalog_gen.text import suggest


def _is_wanted(fetching: Mapping[str, list[Source]], entry: MarketplaceEntry) -> bool:
    """A marketplace is read once, however many sources name its folder."""
    asked = (source.fetch_plugins for source in fetching.get(entry.marketplace.source.folder, ()))
    return entry.origin.remote is not None and any(isinstance(names, bool) or entry.name in names for names in asked)


def fetch_plugins(reader: PluginReader, fetcher: Fetcher, project: Project) -> list[Source]:
    _check_wanted_names(reader)
    fetched = _without_unreachable(_to_fetch(reader), reader, fetcher)
    in_lock = names_in_lock(remote.url for _, remote in fetched)
    wanted = [_as_wanted(entry, remote, in_lock[remote.url]) for entry, remote in fetched]
    sources, added = [], set()
    locked = [remote_of(item, project.base) for item in project.settings.sources if item.git and not item.follow]
    for (entry, remote), checkout in zip(fetched, fetch_wanted(project, fetcher, wanted, locked), strict=True):
        if not checkout:
            continue
        path = inner_path(entry.origin.remote_path)
        # Keyed by the entry, so that moving the pin to a new commit keeps every id.
        repository = Repository(
            f"{entry.marketplace.id}/{entry.name}", repository_name(remote.url), checkout.folder, "git", checkout
        )
        real = os.path.realpath(repository.absolute(path or ""))
        if path is None or not reader.disk.is_folder(real) or not is_within(real, repository.root):
            reader.findings.append(_at_entry(entry, f"{remote.label} lacks the folder of plugin `{entry.name}`."))
            continue
        market = entry.marketplace.source
        source = replace(make_source("marketplace", repository, path), follow=market.follow, owner=market.owner)
        source = replace(source, discovered=market.discovered)
        sources.append(replace(source, plugins_only=True, named=False, third_party=market.third_party))
        reader.add_plugin(sources[-1], path, entry)
        added.add(id(entry))
    for entry in reader.remote_entries:
        if id(entry) not in added:
            reader.add_plugin(entry.marketplace.source, None, entry)
    _drop_rediscovered(reader)
    return sources


def _to_fetch(reader: PluginReader) -> list[tuple[MarketplaceEntry, Remote]]:
    """Returns the entries that a source opts in to, each with its remote."""
    fetched = []
    fetching = defaultdict(list)
    for source in reader.disk.sources:
        if source.fetch_plugins:
            fetching[source.folder].append(source)
    for entry in filter(partial(_is_wanted, fetching), reader.remote_entries):
        assert entry.origin.remote
        checkout = entry.marketplace.source.repository.checkout
        if is_local(entry.origin.remote.url) and checkout and checkout.url:
            message = f"Plugin `{entry.name}` is at a path on this machine, which a remote marketplace may not name."
            reader.findings.append(_at_entry(entry, message, "Give the plugin an https or ssh URL."))
        else:
            remote = entry.origin.remote.named_by(checkout.url if checkout else "")
            fetched.append((entry, dataclasses.replace(remote, whole_folder=inner_path(entry.origin.remote_path))))
    return fetched


def _drop_rediscovered(reader: PluginReader) -> None:
    """An `org` also finds the repository that a named marketplace fetches a plugin from. It is one plugin."""
    folders = {p: p.source.repository.absolute(p.path) for p in reader.plugins if p.path is not None}
    named = {folder for plugin, folder in folders.items() if not plugin.source.discovered}
    reader.plugins[:] = [p for p in reader.plugins if not (p.source.discovered and folders.get(p) in named)]


def _without_unreachable(
    wanted: list[tuple[MarketplaceEntry, Remote]], reader: PluginReader, fetcher: Fetcher
) -> list[tuple[MarketplaceEntry, Remote]]:
    """A plugin that only a discovered marketplace lists may not stop the catalog. It stays external."""
    fetcher.fetch((remote for entry, remote in wanted if entry.marketplace.source.discovered), required=False)
    kept = []
    for entry, remote in wanted:
        source = entry.marketplace.source
        if source.discovered and remote not in fetcher.checkouts:
            message = f"Plugin `{entry.name}` was not fetched. {fetcher.failures[remote]}"
            remedy = "Correct the plugin's `source`, or give the token access to it."
            finding = rules.UNREACHABLE_REPOSITORY.at(source.repository, entry.file, message, Span(entry.line), remedy)
            reader.findings.append(finding)
        else:
            kept.append((entry, remote))
    return kept


def _as_wanted(entry: MarketplaceEntry, remote: Remote, repository: str) -> Wanted:
    source = entry.marketplace.source
    return Wanted(
        entry.name, repository, remote, entry.origin.remote_path, source.submodules, source.follow, source.name
    )


def _at_entry(entry: MarketplaceEntry, message: str, remedy: str = "") -> Finding:
    return rules.MISSING_PLUGIN_PATH.at(
        entry.marketplace.source.repository, entry.file, message, Span(entry.line), remedy
    )


def _check_wanted_names(reader: PluginReader) -> None:
    listed = defaultdict(list)
    for entry in reader.remote_entries:
        listed[entry.marketplace.source].append(entry.name)
    for plugin in reader.plugins:
        listed[plugin.source].append(plugin.entry_name)
    for source, names in listed.items():
        if source.discovered:  # The names are for all the repositories of its `org`.
            continue
        for name in () if isinstance(source.fetch_plugins, bool) else source.fetch_plugins:
            if name not in names:
                raise CatalogError(
                    f"catalog-gen setting `fetch_plugins`: {source.name} has no plugin `{name}`. {suggest(name, names)}"
                )
