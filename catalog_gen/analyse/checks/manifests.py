"""Checks of what marketplaces and plugins say of themselves."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from catalog_gen.agents.profiles import PROFILES
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Marketplace
from catalog_gen.paths import join
from catalog_gen.text import series


def marketplace_refusals(agent: str, marketplace: Marketplace) -> Iterator[Finding]:
    profile = PROFILES.get(agent)
    check = profile and profile.plugins and profile.plugins.marketplace_failure
    if profile and profile.plugins and check and (refusal := check(marketplace)):
        for folder in (folder for folder in marketplace.manifests if folder in profile.plugins.marketplaces):
            file = join(marketplace.path, folder, "marketplace.json")
            message = f"{profile.name} installs none of these plugins: {refusal.failure}."
            repository = marketplace.source.repository
            remedy = f"Give the marketplace another `name` in `{repository.show(file)}`."
            yield rules.RESERVED_MARKETPLACE.at(repository, file, message, remedy=remedy)


def refused_marketplaces(snapshot: Catalog) -> Iterator[Finding]:
    for marketplace in snapshot.marketplaces.values():
        for agent in snapshot.agents:
            yield from marketplace_refusals(agent.id, marketplace)


def omitted_plugins(snapshot: Catalog) -> Iterator[Finding]:
    """Reports each marketplace file that an agent reads in place of one that lists more plugins."""
    omitted = defaultdict(list)
    for agent in snapshot.agents:
        profile = PROFILES.get(agent.id)
        folders = profile.plugins.marketplaces if profile and profile.plugins else ()
        for plugin in snapshot.plugins.values():
            marketplace, listed_in = plugin.marketplace, {entry.folder for entry in plugin.entries}
            if not marketplace or listed_in.isdisjoint(folders):
                continue
            folder = marketplace.folder_read(folders)
            if folder in marketplace.manifests and folder not in listed_in:
                omitted[agent.name, marketplace, folder].append(f"`{plugin.entry_name}`")
    for (name, marketplace, folder), plugins in omitted.items():
        file = join(marketplace.path, folder, "marketplace.json")
        message = f"{name} reads only this marketplace file, so it cannot install {series(plugins, 10)}."
        yield rules.OMITTED_PLUGIN.at(marketplace.source.repository, file, message)


def entries_against_manifests(snapshot: Catalog) -> Iterator[Finding]:
    sharing = Counter((plugin.source, plugin.path) for plugin in snapshot.plugins.values())
    for plugin in snapshot.plugins.values():
        if not plugin.entries:
            continue
        entry = plugin.entries[0]
        own = next((each for each in plugin.manifests if each.folder == entry.folder), None)
        messages = []
        if own and own.name and own.name != entry.name and sharing[plugin.source, plugin.path] == 1:
            messages.append(
                f"The entry `{entry.name}` is `{own.name}` in plugin.json, so its skills are `{own.name}:…`."
            )
        if own and own.version and entry.version and own.version != entry.version:
            messages.append(
                f"The entry gives `{entry.name}` version {entry.version}; plugin.json's {own.version} wins."
            )
        yield from (rules.ENTRY_MISMATCH.of(plugin, message) for message in messages)
        home = ("", plugin.marketplace.name if plugin.marketplace else "")
        needed = dict.fromkeys((*entry.dependencies, *(own.dependencies if own else ())))
        if foreign := [f"`{name}`" for name in needed if name.partition("@")[2] not in home]:
            message = f"`{entry.name}` does not load without {series(foreign)}, from another marketplace."
            yield rules.FOREIGN_DEPENDENCY.of(plugin, message)
