"""The list of all that a plugin ships, and the page of each file that belongs to no skill."""

from collections.abc import Mapping

from markupsafe import Markup

from catalog_gen.model.skills import BundledFile
from catalog_gen.model.sources import Marketplace, Plugin
from catalog_gen.paths import join
from catalog_gen.query.install.brought import files_in, not_exported
from catalog_gen.render.pages.files import FileView, contents_of, file_context
from catalog_gen.render.pages.views import Context, Link, Views
from catalog_gen.render.plugin_linker import PluginLinker


def plugin_tree(views: Views, plugin: Plugin, sizes: Mapping[str, int]) -> list[tuple[str, list[FileView]]]:
    """Groups the files by folder. A skill's files link to that skill's pages."""
    tree: dict[str, list[FileView]] = {}
    for path, size in sorted(sizes.items()):
        inner, _, name = path.rpartition("/")
        url = views.places.url(plugin.source.repository, join(plugin.path or "", path))
        tree.setdefault(inner, []).append(FileView(name, url, size))
    return sorted(tree.items())


def file_lists(views: Views, plugin: Plugin, is_offered: bool) -> Context:
    """Lists the files that a plugin installs.

    Its own marketplace installs the whole folder, and the export may take less.
    """
    sizes = {file.path: file.size for file in files_in(views.snapshot, plugin)}
    name = views.outcomes.export.name_of(plugin) if is_offered else ""
    left = not_exported(views.snapshot, plugin, name) if name else set()
    return {
        "tree": plugin_tree(views, plugin, {path: size for path, size in sizes.items() if path not in left}),
        "left_tree": plugin_tree(views, plugin, {path: sizes[path] for path in left}),
        "file_count": len(sizes),
        "left_count": len(left),
        "is_offered": is_offered,
        "neighbours": [] if name else neighbours(views, plugin),
    }


def neighbours(views: Views, plugin: Plugin) -> list[Link]:
    """Returns the other plugins with files in this one's folder, which its own marketplace installs too."""
    snapshot, folder = views.snapshot, views.snapshot.folders[plugin.id]
    inside = [snapshot.plugins[id] for _, id in folder.plugins]
    skills = snapshot.each(id for _, id in folder.skills)
    sharing = [skill.plugins[0] for skill in skills if skill.plugins and plugin not in skill.plugins]
    return list(map(views.link, dict.fromkeys([*inside, *sharing])))


def other_file_page(views: Views, package: Plugin | Marketplace, file: BundledFile) -> Context:
    link, urls = views.link(package), views.urls
    above = package.marketplace if isinstance(package, Plugin) else None
    context = file_context(views, package, file, [*views.crumbs(above or package.source), link])
    if file.is_markdown:
        rendered = views.bodies.of(file)
        html = rendered.html
        if isinstance(package, Plugin):
            snapshot = views.snapshot
            html = PluginLinker(snapshot.settings.remote_images, urls, views.places, package, file.path).link(html)
        context |= {"body": Markup(html), "contents": contents_of(rendered.headings)}
    all_files = Link(f"All files of {package.name}", f"{link.url}#cg-files") if isinstance(package, Plugin) else None
    return context | {"all_files": all_files}
