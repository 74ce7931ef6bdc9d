"""Tells whether a text is in a language whose triggers can be read: English, or simplified Chinese."""

import re
import unicodedata

from catalog_gen.parse.language.prose import LONGEST_TEXT

_ENGLISH = frozenset(
    """
    the and for with from that this these your you it its into or of to is are by using when how what which any all
    about across between through without like then not can has have
    """.split()  # noqa: SIM905
)
# These are function words of other languages, and no English words. They only decide short or mixed texts.
_OTHER = frozenset(
    """
    der die das und oder wenn mit von zu ein eine einen den dem des im auf aus bei beim
    el la los las de del en y para por con una un que cuando le les du et ou pour avec une dans sur quand aux
    il di che della gli e da dos em um uma quando het een voor van dan untuk yang dengan och att ve bir
    """.split()  # noqa: SIM905
)
_ENGLISH_ENDING = re.compile(r"[a-z]{3}(?:ing|ed|ly|ity|ies)$")
_CODE_OR_QUOTE = re.compile(r'`[^`]*`|"[^"]*"|https?://\S+')
_WORD = re.compile(r"[^\W\d_]+")
HAN = re.compile("[\u3400-\u9fff]")
_LONGEST_WITHOUT_GRAMMAR = 7  # An English text of more words nearly always has a sign of English.


def is_readable(text: str) -> bool:
    text = unicodedata.normalize("NFKC", text[:LONGEST_TEXT])
    text = prose if _WORD.search(prose := _CODE_OR_QUOTE.sub(" ", text)) else text
    han = "".join(HAN.findall(text))
    words = _WORD.findall(HAN.sub(" ", text).lower())
    other_script = sum(not unicodedata.name(word[-1], "").startswith("LATIN") for word in words)
    english = sum(word in _ENGLISH or bool(_ENGLISH_ENDING.search(word)) for word in words)
    if len(han) > 2 * english:
        simplified = len(han.encode("gb2312", "ignore")) // 2
        return other_script * 20 <= len(han) and simplified >= 0.9 * len(han)
    if other := sum(word in _OTHER or not word.isascii() for word in words):
        return english >= other
    return english > 0 or len(words) <= _LONGEST_WITHOUT_GRAMMAR


def differ_in_language(first: str, second: str) -> bool:
    """Tells English, Chinese, other languages in Latin letters and other scripts apart, and no more than that."""
    return _kind_of_language(first) != _kind_of_language(second)


def _kind_of_language(text: str) -> tuple[bool, bool]:
    letters = [letter for letter in text[:LONGEST_TEXT] if letter.isalpha()]
    other_script = sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters)
    return is_readable(text), other_script * 5 > len(letters)
