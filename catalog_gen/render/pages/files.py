"""A skill's texts, and the page of each of its files."""

from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct

from catalog_gen.model.skills import BundledFile, Skill
from catalog_gen.model.urls import ROOT, SOURCE_TAB, Package
from catalog_gen.parse.decode import decode
from catalog_gen.parse.markdown.anchors import Heading
from catalog_gen.render.linker import SkillLinker, picture_source
from catalog_gen.render.pages.views import Context, Link, Views
from catalog_gen.render.source_view import source_view
from catalog_gen.text import count


class FileView(Struct, frozen=True):
    name: str
    url: str
    size: int
    is_current: bool = False


def contents_of(headings: list[Heading]) -> list[tuple[int, Heading]]:
    """Returns two levels of headings with their indents, leaving out a lone title at the top."""
    if headings and sum(heading.level <= headings[0].level for heading in headings) == 1:
        headings = headings[1:] or headings
    levels = sorted({heading.level for heading in headings})[:2]
    return [(levels.index(heading.level), heading) for heading in headings if heading.level in levels]


def body_of(views: Views, skill: Skill, file: BundledFile | None) -> Context:
    rendered = views.bodies.of(file or skill.document)
    outline = views.snapshot.outlines[skill.id].get(file.path if file else "")
    mentions = views.names.mentioned(outline, skill) if outline else {}
    remote_images, provenance = views.snapshot.settings.remote_images, views.snapshot.provenance[skill.id]
    linker = SkillLinker(remote_images, views.links, views.places, views.urls, skill, provenance, file, mentions)
    body = linker.link(rendered.html, in_prose=any(":" in name for name in mentions))
    return {"body": Markup(body), "contents": contents_of(rendered.headings)}


def file_tree(views: Views, skill: Skill, files: Sequence[BundledFile]) -> list[tuple[str, list[FileView]]]:
    """Groups a skill's files by folder, with the skill file first."""
    urls, original = views.urls, views.snapshot.shown_with(skill)
    source_url = f"{urls.href(urls.skill(skill))}#{SOURCE_TAB}"
    folders = {"": [FileView(skill.location.file_name, source_url, len(skill.document.data))]}
    for file in files:
        view = FileView(file.name, urls.href(urls.file(original, file.path)), file.size)
        folders.setdefault(file.folder, []).append(view)
    return sorted(folders.items())


def source_of(views: Views, skill: Skill) -> Context:
    """Returns the context for the tab that shows the skill file's source. `#L12` names a line."""
    name, document = skill.location.file_name, skill.document
    raw_url = ROOT + views.urls.raw(skill, name, is_text=True)
    view = source_view(document.text, document.shown, raw_url)
    return {"typed": {"name": name, "url": raw_url, "view": view, "is_masked": bool(document.masked.data)}}


def file_page(views: Views, skill: Skill, file: BundledFile) -> Context:
    view, amount = views.skill(skill), len(views.shown_files(skill)) + 1
    crumbs = [*views.crumbs(skill.plugin or skill.source), Link(skill.name, view.url)]
    context = file_context(views, skill, file, crumbs)
    if file.is_markdown:
        context |= body_of(views, skill, file)
    return context | {"skill": view, "all_files": Link(f"All {count(amount, 'file')}", f"{view.url}#cg-files")}


def file_context(views: Views, package: Package, file: BundledFile, crumbs: list[Link]) -> Context:
    """Returns the context for a file's page. It lacks the body of a Markdown file, whose links depend on its owner."""
    urls, body, source = views.urls, Markup(), Markup()
    download = ROOT + urls.raw(package, file.path, file.is_text)
    if file.is_text and not file.is_markdown:
        body = Markup(views.bodies.of(file).html)
    if file.is_text and not body:
        source = source_view(decode(file.shown)[0], file.shown, download)
    current = FileView(file.name, urls.href(urls.file(package, file.path)), file.size, is_current=True)
    return {
        "file": {"path": file.path, "name": file.name, "size": file.size, "is_text": file.is_text},
        "download": download,
        "crumbs": crumbs,
        "tree": [(file.folder, [current])],
        "body": body or source,
        "contents": [],
        "source": source if file.is_markdown else "",
        "picture": picture_source(views.urls, package, file),
        "is_masked": bool(file.masked),
    }
