"""The list of all that a plugin ships, and the page of each file that belongs to no skill."""

from collections.abc import Iterator

from markupsafe import Markup

from catalog_gen.model.skills import BundledFile, Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.sources import Marketplace, Plugin
from catalog_gen.paths import join
from catalog_gen.render.pages.files import FileView, contents_of, file_context, file_text
from catalog_gen.render.pages.views import Context, Link, Views
from catalog_gen.render.plugin_linker import PluginLinker


def plugin_tree(views: Views, plugin: Plugin) -> list[tuple[str, list[FileView]]]:
    """By folder. The files of its skills lead to those skills' pages."""
    snapshot, folder = views.snapshot, views.snapshot.folders[plugin.id]
    sizes = {file.path: file.size for file in folder.bundle.files}
    for path, skill in _skills_in(snapshot, plugin):
        sizes[join(path, skill.location.file_name)] = len(skill.document.data)
        sizes |= {join(path, file.path): file.size for file in snapshot.bundles[skill.id].files}
    tree: dict[str, list[FileView]] = {}
    for path, size in sorted(sizes.items()):
        inner, _, name = path.rpartition("/")
        url = views.places.url(plugin.source.repository, join(plugin.path or "", path))
        tree.setdefault(inner, []).append(FileView(name, url, size))
    return sorted(tree.items())


def _skills_in(snapshot: Snapshot, plugin: Plugin) -> Iterator[tuple[str, Skill]]:
    """Without those of other plugins, whose pages list them."""
    for path, id in snapshot.folders[plugin.id].skills:
        skill = snapshot.skills[id]
        if plugin in skill.plugins or not skill.plugins:
            yield path, skill


def neighbours(views: Views, plugin: Plugin) -> list[Link]:
    """The other plugins whose files lie in its folder, and so come with it from its own marketplace."""
    snapshot, folder = views.snapshot, views.snapshot.folders[plugin.id]
    inside = [snapshot.plugins[id] for _, id in folder.plugins]
    skills = snapshot.each(id for _, id in folder.skills)
    sharing = [skill.plugins[0] for skill in skills if skill.plugins and plugin not in skill.plugins]
    return list(map(views.link, dict.fromkeys([*inside, *sharing])))


def other_file_page(views: Views, holder: Plugin | Marketplace, file: BundledFile) -> Context:
    link, urls = views.link(holder), views.urls
    above = holder.marketplace if isinstance(holder, Plugin) else None
    context = file_context(views, holder, file, [*views.crumbs(above or holder.source), link])
    if file.is_markdown:
        rendered = views.bodies[file_text(file)]
        html = rendered.html
        if isinstance(holder, Plugin):
            snapshot = views.snapshot
            html = PluginLinker(snapshot.settings.remote_images, urls, snapshot, views.places, holder, file.path).link(
                html
            )
        context |= {"body": Markup(html), "contents": contents_of(rendered.headings)}
    all_files = Link(f"All files of {holder.name}", f"{link.url}#cg-files") if isinstance(holder, Plugin) else None
    return context | {"all_files": all_files}
