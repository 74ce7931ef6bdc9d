"""Tells the HTML tags that an author meant from placeholders, such as `<name>` or a `<table>` in a sentence."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

VOID_TAGS = frozenset({"br", "hr", "img", "wbr"})
PAIRED_TAGS = frozenset(
    "a abbr b blockquote caption cite code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 i ins "  # noqa: SIM905
    "kbd li mark ol p picture pre q s samp small span strike strong sub summary sup table tbody td tfoot th thead tr "
    "tt u ul var".split()
)
COMMENT = "!--"
_KNOWN = {*VOID_TAGS, *PAIRED_TAGS, "source", COMMENT}
# These need no closing tag inside their parent.
_PARENTS = {"li": ("ul", "ol"), "dd": ("dl",), "dt": ("dl",), "source": ("picture",)} | dict.fromkeys(
    ("td", "th", "tr", "thead", "tbody", "tfoot"), ("table",)
)
_TAG = re.compile(
    rb"""<(?:(!--)|(/?)([A-Za-z][\w-]*+)(?=[\s/>])((?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|"[^"]{0,500}+")*+)>)?"""
)
_ATTRIBUTE = re.compile(r"""([^\s"'=/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++)))?""")


@dataclass
class Tag:
    """This is a tag, a comment, or any other `<` in raw HTML."""

    name: str
    start: int
    end: int
    opens_block: bool
    closes: bool = False
    attributes: dict[str, str] = field(default_factory=dict)
    is_text: bool = True
    is_empty: bool = False  # The element has no closing tag, as in `<a name="x"/>`.


def is_html(name: str) -> bool:
    """`<br>` and `<BR>` are HTML, but `<Table>` is a component."""
    return name.lower() in _KNOWN and name in (name.lower(), name.upper())


def tags_in(data: bytes, pieces: Iterable[tuple[int, int, bool]]) -> list[Tag]:
    """Finds the HTML tags. Each is judged alone, so a stray one spoils no other."""
    tags, pairing, last_comment_end = [], _Pairing(), data.rfind(b"-->")
    for start, end, is_block in pieces:
        position = start
        while found := _TAG.search(data, position, end):
            name = (found[1] or found[3] or b"").decode()
            tag = Tag(name, found.start(), found.end(), is_block and position == start, bool(found[2]))
            if found[1] and found.start() < last_comment_end:
                close = data.find(b"-->", found.start() + 2, end)
                tag.end, tag.is_text = (end, True) if close < 0 else (close + 3, False)
            elif found[3] and is_html(name):
                pairs = _ATTRIBUTE.findall(found[4].decode())
                tag.attributes = {key.lower(): html.unescape("".join(value)) for key, *value in reversed(pairs)}
                pairing.add(tag, is_block, found[4].endswith(b"/"))
            tags.append(tag)
            position = tag.end
    pairing.finish()
    return tags


class _Pairing:
    def __init__(self) -> None:
        # Blocks and sentences are kept apart: a `<div>` named inside a real one must not take its closing tag.
        self._open: defaultdict[tuple[str, bool], list[Tag]] = defaultdict(list)
        self._children: list[tuple[Tag, Tag]] = []

    def _innermost(self, names: Iterable[str]) -> Tag | None:
        found = (tag for name in names for is_block in (True, False) for tag in self._open[name, is_block][-1:])
        return max(found, key=lambda tag: tag.start, default=None)

    def add(self, tag: Tag, is_block: bool, closes_itself: bool) -> None:
        name = tag.name.lower()
        if name in VOID_TAGS:
            tag.is_text = name == "img" and "src" not in tag.attributes
        elif tag.closes:
            if stack := self._open[name, is_block] or self._open[name, not is_block]:
                opener, details = stack.pop(), self._innermost(["details"])
                opener.is_empty = False
                opener.is_text = tag.is_text = name == "source" or (name == "summary" and not details)
                if name == "summary" and details:
                    details.is_text = False
        else:
            if tag.attributes.keys() & {"id", "name"} and (closes_itself or name == "a"):
                tag.is_text, tag.is_empty = False, True
            if parent := self._innermost(_PARENTS.get(name, ())):
                self._children.append((tag, parent))
            if not (closes_itself and tag.is_empty):
                self._open[name, is_block].append(tag)

    def finish(self) -> None:
        for tag, parent in self._children:
            tag.is_text = tag.is_text and parent.is_text
