"""A skill's text to safe HTML. A pure function of the text, so it can be cached and run in any process."""

import html
import re
from typing import NamedTuple

import msgspec
import nh3

from catalog_gen import limits
from catalog_gen.parse.markdown.anchors import ANCHOR_PREFIX, Heading, name_headings
from catalog_gen.parse.markdown.formulas import with_math_as_code
from catalog_gen.parse.markdown.html_writer import to_html
from catalog_gen.parse.markdown.tags import PAIRED_TAGS, VOID_TAGS
from catalog_gen.parse.markdown.unrendered import HIDDEN_CLASS
from catalog_gen.render.diagrams import Diagrams
from catalog_gen.render.emoji import with_emoji
from catalog_gen.render.highlight import code_block, language_of, source_block
from catalog_gen.render.mathml import formula, with_formulas

_CODE = re.compile(r'<pre><code(?: class="language-([^"]*)")?>([^<]*)</code></pre>')
_ALERT = re.compile(r"<blockquote>\n<p>\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\][ \t]*(?:<br>)?(\n|</p>)", re.I)
_CLASSES = {"code": r"language-[^\s<>]+", "section": "footnotes", "span": HIDDEN_CLASS}
_HIDDEN_LABEL = '<small title="The model reads this. Ordinary rendering leaves it out.">Hidden</small> '
_DATA_LANGUAGES = {"json", "jsonl", "jsonld", "xml", "xslt", "yaml", "toml", "ini", "bibtex", "html"}
_INLINE_TAG = re.compile(r"</?(?:a|b|code|del|em|i|span|strong)\b[^>]*>")


class Text(NamedTuple):
    content: str
    file_name: str = ""  # given for a file that is not Markdown


class Rendered(msgspec.Struct, frozen=True):
    html: str  # its links are as the author wrote them
    headings: list[Heading]

    @property
    def words(self) -> str:
        """Returns the plain text, for a search index."""
        page = _INLINE_TAG.sub("", self.html.replace(_HIDDEN_LABEL, ""))
        return html.unescape(re.sub(r"<[^>]*>", " ", page))


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name == "class":
        return value if re.fullmatch(_CLASSES[tag], value) else None
    if name in ("href", "src"):
        value = value.replace("<", "%3C").replace(">", "%3E")
    # With no angle bracket in any attribute, later steps can find tags by pattern and cannot be fooled.
    value = value.replace("<", "‹").replace(">", "›")
    return ANCHOR_PREFIX + value if name in ("id", "name") else value


_CLEANER = nh3.Cleaner(
    tags={*PAIRED_TAGS, *VOID_TAGS, "input", "section"},
    attributes={
        "*": {"id", "title", "align"},
        "a": {"href", "name"},
        "img": {"src", "alt", "width", "height"},
        "code": {"class"},
        "section": {"class"},
        "span": {"class"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
        "details": {"open"},
        "input": {"checked"},
    },
    attribute_filter=_attribute,
    url_schemes={"http", "https", "mailto"},
    link_rel=None,
)


def render(text: Text) -> Rendered:
    if text.file_name:
        return Rendered(_coloured_file(text), [])
    page, headings = name_headings(to_html(with_math_as_code(text.content)))
    page = with_emoji(_CLEANER.clean(page))
    page = _ALERT.sub(_alert, page)
    page = page.replace(f'<span class="{HIDDEN_CLASS}">', f'<span class="{HIDDEN_CLASS}">{_HIDDEN_LABEL}')
    page = re.sub(r"<input\b", '<input type="checkbox" disabled aria-label="Task"', page)
    page = re.sub(r"<table\b", '<div class="cg-scroll" tabindex="0"><table', page).replace("</table>", "</table></div>")
    budget, diagrams = limits.HIGHLIGHT_PAGE_CHARS, Diagrams()

    def colour(block: re.Match[str]) -> str:
        nonlocal budget
        source, language = html.unescape(block[2]), html.unescape(block[1] or "")
        is_coloured = len(source) <= min(budget, limits.HIGHLIGHT_CHARS)
        budget -= len(source) if is_coloured else 0
        code = code_block(source, language, is_coloured)
        if language.lower() == "math":
            return formula(source, is_block=True) or code
        return diagrams.figure(source, code) if language.lower() == "mermaid" else code

    page = with_formulas(_CODE.sub(colour, page))
    return Rendered(page, [_shown(heading) for heading in headings if heading.text])


def _coloured_file(text: Text) -> str:
    """Returns "" for a file that gets no colour, since its page draws that from the raw file."""
    language = language_of(text.file_name)
    most = limits.HIGHLIGHT_CHARS if language in _DATA_LANGUAGES else limits.HIGHLIGHT_SCRIPT_CHARS
    is_coloured = language not in ("", "text") and len(text.content) <= most
    return source_block(text.content, language) if is_coloured else ""


def _shown(heading: Heading) -> Heading:
    return Heading(heading.level, heading.anchor, html.unescape(with_emoji(html.escape(heading.text))))


def _alert(found: re.Match[str]) -> str:
    kind, rest = found[1].lower(), "<p>" if found[2] == "\n" else ""
    return f'<blockquote class="cg-alert cg-alert--{kind}"><p class="cg-alert__title">{kind.title()}</p>{rest}'
