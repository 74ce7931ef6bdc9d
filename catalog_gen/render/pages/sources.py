"""The pages of sources, marketplaces and plugins."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from catalog_gen.agents.context_cost import cost_in_listing
from catalog_gen.git_urls import is_commit
from catalog_gen.model.sources import TIERS, Marketplace, Plugin, Source, Tier
from catalog_gen.paths import join, relative
from catalog_gen.render.graph import reference_graph
from catalog_gen.render.pages.causes import Causes
from catalog_gen.render.pages.components import counts, groups, plugin_cost
from catalog_gen.render.pages.plugin_files import file_lists
from catalog_gen.render.pages.runs import plugin_runs_view, running_skills
from catalog_gen.render.pages.views import Card, Context, Link, Views
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.text import count, series, shorten


class SourceRow(Struct, frozen=True):
    link: Link
    kind: str
    tiers: list[Tier]
    skills: int
    is_discovered: bool


def _cards(views: Views, plugins: Iterable[Plugin]) -> list[Card]:
    """Plugins that have skills come first."""
    members, components = views.snapshot.members, views.snapshot.components
    return [
        Card(
            plugin.name,
            views.link(plugin).url,
            "external" if plugin.path is None else ", ".join(counts(components[plugin.id])) or "0 skills",
            shorten(plugin.description, 200),
        )
        for plugin in sorted(plugins, key=lambda plugin: (not members[plugin.id], plugin.name))
    ]


def sources_page(views: Views) -> Context:
    snapshot, rows = views.snapshot, []
    for source in snapshot.sources.values():
        skills = views.by_source[source.id]
        kind = f"{source.kind}, from git" if source.repository.checkout else source.kind
        tiers = sorted({skill.tier for skill in skills}, key=TIERS.index)
        rows.append(SourceRow(views.link(source), kind, tiers, len(skills), source.discovered))
    grouped: dict[Marketplace | None, list[Plugin]] = {each: [] for each in snapshot.marketplaces.values()}
    for plugin in snapshot.plugins.values():
        grouped.setdefault(plugin.marketplace, []).append(plugin)
    names = Counter(each.name for each in snapshot.marketplaces.values())
    marketplaces = []
    for each, plugins in grouped.items():
        link = views.link(each) if each else None
        if each and link and names[each.name] > 1:
            link = Link(f"{each.name} ({each.source.name})", link.url)
        marketplaces.append((link, _cards(views, plugins)))
    return {"sources": rows, "organisations": snapshot.organisations, "marketplaces": marketplaces}


def _included(views: Views, source: Source) -> str:
    """Returns a text such as `12 of 80 skills` for a source with `include`."""
    snapshot = views.snapshot
    if not (left := snapshot.not_included.get(source.id)):
        return ""
    plugins = (each for each in snapshot.plugins.values() if each.marketplace and each.marketplace.source == source)
    taken = {skill.id for skill in views.by_source[source.id]}
    taken.update(id for each in plugins for id in snapshot.members[each.id])
    return f"{len(taken):,} of {count(len(taken) + sum(not skill.skipped for skill in left.skills), 'skill')}"


def source_page(views: Views, causes: Causes, source: Source) -> Context:
    snapshot, work_tree = views.snapshot, views.snapshot.work_trees[source.id]
    checkout = source.repository.checkout
    return {
        "source": {"name": source.name, "kind": source.kind, "tier": source.tier, "third_party": source.third_party},
        "causes": causes.of_source(source),
        "crumbs": views.crumbs(),
        "rows": list(map(views.row, views.by_source[source.id])),
        "included": _included(views, source),
        "details": [
            ("Repository", work_tree.url or source.repository.name),
            ("Path", source.repository.show(source.path)),
            ("Ref", work_tree.ref),
            ("Locked at" if checkout and checkout.locked else "Commit", work_tree.commit[:10]),
            ("Owner", source.owner),
        ],
        "marketplaces": [views.link(each) for each in snapshot.marketplaces.values() if each.source == source],
    }


def _external_row(views: Views, plugin: Plugin) -> Context:
    components, hosts = views.snapshot.components[plugin.id], GitHosts(views.snapshot.settings.git_hosts)
    is_private = views.snapshot.is_restricted(plugin) and not is_commit(plugin.external_address[1])
    return {
        "anchor": views.urls.plugin_place(plugin)[1],
        "name": plugin.name,
        "byline": " · ".join(filter(None, (plugin.version, plugin.author))),
        "description": plugin.description,
        "declares": series(counts(components)),
        "groups": groups(views, plugin, components),
        "commands": views.installs.of_plugin(plugin).commands,
        "place": plugin.external.removeprefix("https://").removesuffix(".git"),
        "url": "" if is_private else hosts.folder_page(*plugin.external_address),
    }


def marketplace_page(views: Views, marketplace: Marketplace) -> Context:
    plugins = [each for each in views.snapshot.plugins.values() if each.marketplace == marketplace]
    external = sorted((each for each in plugins if each.path is None), key=lambda each: each.name)
    files = views.snapshot.manifests[marketplace.id].files
    manifests = [Link(file.path, views.urls.href(views.urls.file(marketplace, file.path))) for file in files]
    return {
        "marketplace": {"name": marketplace.name, "description": marketplace.description, "owner": marketplace.owner},
        "crumbs": views.crumbs(marketplace.source),
        "manifests": manifests or [Link(join(folder, "marketplace.json"), "") for folder in marketplace.manifests],
        "plugins": _cards(views, (each for each in plugins if each.path is not None)),
        "external": [_external_row(views, each) for each in external],
        "total": len(plugins),
    }


def _repository(views: Views, plugin: Plugin) -> Link | None:
    """Links to the plugin's folder on its git host, at the commit that was read."""
    tree, hosts = views.snapshot.work_trees[plugin.id], GitHosts(views.snapshot.settings.git_hosts)
    folder = relative(plugin.source.repository.absolute(plugin.path or ""), tree.top)
    url = hosts.folder_page(tree.url, tree.commit, folder)
    return Link(hosts.web_url(tree.url).partition("://")[2], url) if url else None


def plugin_page(views: Views, plugin: Plugin) -> Context:
    snapshot = views.snapshot
    skills = snapshot.each(snapshot.members[plugin.id])
    cost, components = cost_in_listing(skills), snapshot.components[plugin.id]
    panel = views.installs.of_plugin(plugin)
    return {
        **file_lists(views, plugin, is_offered=bool(panel.commands)),
        "runs": plugin_runs_view(views, plugin),
        "running": running_skills(views, skills),
        "findings": views.findings(snapshot.plugins[snapshot.folders[plugin.id].shown_with]),
        "repository": _repository(views, plugin),
        "plugin": {"name": plugin.name, "description": plugin.description},
        "crumbs": views.crumbs(plugin.marketplace or plugin.source),
        "is_partial": plugin.id in snapshot.partial,
        "has_start_hook": plugin.start_hook and plugin.id not in snapshot.partial,
        "injected": views.skills(snapshot.injected[plugin.id]),
        "commands": panel,
        "rows": list(map(views.row, skills)),
        "brings": series(counts(components)),
        "groups": groups(views, plugin, components),
        "context_cost": plugin_cost(components),
        "has_mcp_server": any(each.kind == "mcp-server" for each in components),
        "graph": reference_graph(snapshot, views.urls, skills),
        "marketplace": views.link(plugin.marketplace) if plugin.marketplace else None,
        "source": views.link(plugin.source),
        "details": [
            ("Path", plugin.source.repository.show(plugin.path or "")),
            ("Lives at", plugin.external),
            ("Version", plugin.version),
            ("Author", plugin.author),
        ],
        "listing_size": cost.size,
        "listing_budget": cost.room,
    }
