"""TeX to safe MathML."""

import html
import re
import unicodedata
from collections import Counter

import nh3
from math_core import LatexError, LatexToMathML

from catalog_gen import limits

_SPAN = re.compile(r"(\$\$?)<code>([^<]++)</code>\1")
_NOTATION = re.compile(r"\\(?:(?:begin|end)\{[A-Za-z]+\*?\}|[A-Za-z]+|.)", re.S)
_LAYOUT = re.compile(r"(?<=\\begin\{array\})\{[lcr|: ]+\}|(?<=\\hspace)\{\d(?:\.\d+)?(?:em|ex|pt|mm|cm)\}")
_WORD = re.compile(r"[^\W\d_]+|\d+|%")  # a percent sign that is not shown began a comment
_ELEMENT = re.compile(r"<(\w+)")
_TAG = re.compile(r"<[^>]*>")
_TAGS = """math merror mfrac mi mmultiscripts mn mo mover mpadded mprescripts mroot mrow mspace msqrt mstyle msub
    msubsup msup mtable mtd mtext mtr munder munderover"""
_ATTRIBUTES = """accent accentunder columnspan depth display displaystyle form height largeop linethickness lspace
    mathvariant maxsize minsize movablelimits rspace scriptlevel stretchy style symmetric width"""
_CLEANER = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"*": set(_ATTRIBUTES.split())},
    filter_style_properties={"text-align", "justify-items", "padding-left", "padding-right"},
)
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def formula(tex: str, is_block: bool) -> str:
    """Converts TeX to MathML. The result is empty if the formula is better shown as code."""
    if len(tex) > limits.FORMULA_CHARS:
        return ""
    try:
        markup = _CONVERTER.convert_with_local_state(tex, displaystyle=is_block)
    except LatexError:
        return ""
    if not set(_ELEMENT.findall(markup)) <= set(_TAGS.split()) or not _shows_every_word(tex, markup):
        return ""
    markup = _CLEANER.clean(markup)
    return f'<span class="cg-math" tabindex="0">{markup}</span>' if is_block else markup


def _shows_every_word(tex: str, markup: str) -> bool:
    """The model reads all that was typed, so a reader must see it too."""
    typed = _NOTATION.sub(lambda found: " " if _is_known(found[0]) else found[0], _LAYOUT.sub(" ", tex))
    words = _words(typed)
    shown = "".join(_words(html.unescape(_TAG.sub("", markup))))
    # The letters are counted, so that a word which is shown once cannot be hidden a second time.
    return all(word in shown for word in words) and Counter("".join(words)) <= Counter(shown)


def _words(text: str) -> list[str]:
    """Returns the words in plain letters, since bold and script ones are other characters."""
    return _WORD.findall(unicodedata.normalize("NFKD", text))


def _is_known(notation: str) -> bool:
    """A name that the author made up is one of the author's words."""
    try:
        _CONVERTER.convert_with_local_state(notation.replace("\\end{", "\\begin{"), displaystyle=False)
    except LatexError as error:
        return "Unknown" not in str(error)
    return True


def with_formulas(page: str) -> str:
    """Converts the code spans that stand between dollar signs."""
    return _SPAN.sub(lambda found: formula(html.unescape(found[2]), found[1] == "$$") or found[0], page)
