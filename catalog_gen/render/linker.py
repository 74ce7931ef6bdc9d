"""Points the links of a rendered text at the site's pages, and links the skills and files that it names."""

import base64
import html
import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from catalog_gen.analyse.links import Links, Target
from catalog_gen.model.skills import BundledFile, Skill
from catalog_gen.model.sources import Provenance
from catalog_gen.model.urls import PICTURES, ROOT, Package, Urls
from catalog_gen.parse.markdown.anchors import ANCHOR_PREFIX, plain_text
from catalog_gen.parse.markdown.events import is_external
from catalog_gen.paths import is_within, relative
from catalog_gen.render.diagrams import IMAGE_START
from catalog_gen.render.pages.places import FilePages

_ELEMENTS = (
    r"<(?:a\b(?P<attributes>[^>]*)>(?P<inner>.*?)</a>|(?P<image>img\b[^>]*>)"
    r"|pre>[^<]*+(?:<(?!/pre>)[^<]*+)*+</pre>|code>(?P<code>[^<]{1,200})</code>)"
)
_ELEMENT = re.compile(_ELEMENTS, re.S)
_ELEMENT_OR_NAME = re.compile(rf"{_ELEMENTS}|<[^>]*>|(?<![\w:-])(?P<name>[\w-]++:[\w-]++)", re.S)
_IMAGE = re.compile(r"<img\b[^>]*>")


def picture_source(urls: Urls, package: Package, file: BundledFile) -> str:
    """An SVG is never published as a file, where its scripts would run on the site's origin."""
    if file.path.lower().endswith(PICTURES):
        return ROOT + urls.raw(package, file.path)
    if file.path.lower().endswith(".svg") and file.is_text:
        return "data:image/svg+xml;base64," + base64.b64encode(file.data).decode()
    return ""


def _attribute(attributes: str, name: str) -> str:
    found = re.search(rf'\s{name}="([^"]*)"', attributes)
    return found[1] if found else ""


def _url(attributes: str, name: str) -> str:
    return html.unescape(_attribute(attributes, name)).strip()


def _without(attributes: str, name: str) -> str:
    return re.sub(rf'\s{name}="[^"]*"', "", attributes)


@dataclass(frozen=True)
class Linker(ABC):
    """Rewrites the HTML. A subclass knows where things are, and gives an empty address for what has none."""

    remote_images: bool

    @abstractmethod
    def _named(self, name: str) -> str:
        """Returns the address of what a code span, or a `plugin:name` in prose, names."""

    @abstractmethod
    def _linked(self, url: str) -> str:
        """Returns the address for a relative link."""

    @abstractmethod
    def _picture(self, url: str) -> str: ...

    def link(self, page: str, in_prose: bool = False) -> str:
        return (_ELEMENT_OR_NAME if in_prose else _ELEMENT).sub(self._element, page)

    def _element(self, found: re.Match[str]) -> str:
        if found["inner"] is not None:
            return self._anchor(
                found["attributes"], _IMAGE.sub(lambda image: self._image(image[0], True), found["inner"])
            )
        if found["image"]:
            return self._image(found[0], False)
        name = found["code"] or found.groupdict().get("name")
        address = self._named(html.unescape(name)) if name else ""
        return f'<a href="{address}">{found[0]}</a>' if address else found[0]

    def _anchor(self, attributes: str, inner: str) -> str:
        url, rest = _url(attributes, "href"), _without(attributes, "href")
        label = "" if plain_text(inner).strip() else f' aria-label="{_attribute(inner, "alt") or "Link"}"'
        if not url:
            return f"<a{rest}>{inner}</a>"
        address = url if is_external(url) else self._linked(url)
        if not address:
            anchor = f' id="{own}"' if (own := _attribute(rest, "id") or _attribute(rest, "name")) else ""
            return f'<span class="cg-broken"{anchor} title="Not published: {html.escape(url)}">{inner}</span>'
        outward = ' rel="noopener noreferrer"' if is_external(address) else ""
        return f'<a href="{html.escape(address)}"{rest}{outward}{label}>{inner}</a>'

    def _image(self, tag: str, inside_link: bool) -> str:
        if tag.startswith(IMAGE_START):  # An author's image has no class.
            return tag
        url, alt = _url(tag, "src"), _attribute(tag, "alt")
        source = html.escape(url) if self.remote_images else ""
        if not is_external(url):
            source = self._picture(url)
        if source:
            return f'<img src="{source}" alt="{alt}" loading="lazy"{_without(_without(tag[4:], "src"), "alt")}'
        label = f"Image: {alt or html.escape(posixpath.basename(url))}"
        if is_external(url) and not inside_link:
            return f'<a class="cg-image-link" href="{html.escape(url)}" rel="noopener noreferrer">{label}</a>'
        return f'<span class="{"cg-image-link" if is_external(url) else "cg-broken"}">{label}</span>'


@dataclass(frozen=True)
class SkillLinker(Linker):
    links: Links
    places: FilePages
    urls: Urls
    skill: Skill
    provenance: Provenance
    file: BundledFile | None
    mentions: Mapping[str, Skill]

    def _named(self, name: str) -> str:
        if other := self.mentions.get(name) or self.mentions.get(name.lstrip("/")):
            return self._address(Target(other))
        files, folder = self.links.files(self.skill), posixpath.dirname(self.file.path) if self.file else ""
        path = re.sub(r"^(@|\./|\$\{CLAUDE_SKILL_DIR\}/|\{baseDir\}/)", "", name) if files else ""
        file = files.get(posixpath.join(folder, path)) or files.get(path)
        is_other = file and file is not self.file and not file.of_inner_skill
        return self._address(Target(self.skill, file)) if is_other else ""

    def _linked(self, url: str) -> str:
        target = self.links.follow(self.skill, self.file, url)
        same_page = target.skill is self.skill and target.file is self.file
        if not target.skill or (target.lacks_anchor and same_page):
            return self._outside_skills(url, target) or self._on_host(url, target)
        return self._address(target)

    def _picture(self, url: str) -> str:
        target = self.links.follow(self.skill, self.file, url)
        return picture_source(self.urls, target.skill, target.file) if target.skill and target.file else ""

    def _address(self, target: Target) -> str:
        assert target.skill
        anchor = f"#{ANCHOR_PREFIX}{quote(target.anchor)}" if target.anchor else ""
        fragment = target.lines or anchor or ("#cg-files" if target.is_folder else "")
        if fragment and target.skill is self.skill and target.file is self.file:
            return fragment
        if target.file:
            return self.urls.href(self.urls.file(self.links.shown_with(target.skill), target.file.path)) + fragment
        return self.urls.href(self.urls.skill(target.skill)) + fragment

    def _outside_skills(self, url: str, target: Target) -> str:
        """A plugin's own files, such as its README, have pages too."""
        repository, fragment = self.skill.repository, url.partition("#")[2]
        paths = (relative(place, repository.root) for place in target.places)
        return next(filter(None, (self.places.link(repository, path, fragment) for path in paths)), "")

    def _on_host(self, url: str, target: Target) -> str:
        """Links to the git host from the author's text alone, so as not to reveal whether a private file exists."""
        provenance, (address, mark, fragment) = self.provenance, url.partition("#")
        is_web_address = address.startswith("/") and not posixpath.splitext(address)[1]
        if not target.places or not provenance.path or is_web_address:
            return ""
        if is_within(target.places[0], self.skill.real_folder):
            return ""
        way = relative(target.places[0], os.path.dirname(self.skill.real_file))
        path = posixpath.normpath(posixpath.join(posixpath.dirname(provenance.path), way))
        before, own, after = provenance.view_url.rpartition(quote(provenance.path, errors="surrogateescape"))
        if not own or os.path.isabs(way) or path.partition("/")[0] == "..":
            return ""
        return before + quote(path, errors="surrogateescape") + after + mark + fragment
