"""Turns text into comparable terms. `site_templates/assets/ranking.js` does the same to a request."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from Stemmer import Stemmer

# These words are grammar or the small talk of a request. Neither says what the request is about.
STOP_WORDS = frozenset(
    """
    a about above actually after again all almost already also although always am an and another any anyone anything
    are aren around as ask asked asking asks at be because been before being below between both but by can cannot
    could couldn currently d did didn do does doesn doing don done e each eg either else especially etc even ever
    every everything few for from g get gets getting give going gonna got had has hasn have haven having he
    hello help helps her here hey hi him his how however i ie if in including instead into is isn it its itself just
    keep keeps kind know let lets like ll lot lots m many may maybe me mention mentions might more most much must my
    myself need needed needs no nor not nothing now of off often ok okay on once one only onto or other others our
    ours ourselves out over own per please pretty probably quite rather re really right s said same say says shall
    she should shouldn since so some somehow someone something still such sure t tell than thank thanks that the
    their them themselves then there these they thing things think this those though through to too tried try trying
    under until up upon us use used user users uses using ve very via want wanted wants was wasn way we well were
    what whatever when whenever where whether which while who whom whose why will with within without won would
    wouldn yet you your yours
    com con da das de del dos el em en la las los para por que um uma un una
    使用 时使 用户 我们 一个 这个 那个 帮我 请帮 一下 可以 需要 什么 怎么 如何 任何 我想 我要 之前 之后
    """.split()  # noqa: SIM905
)

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Kana and Han are written without spaces.
WORD = re.compile(rf"[{UNSPACED}]+|[cC]\+\+|[cfCF]#|[^\W_{UNSPACED}]+")
# This matches .NET and ASP.NET, but not example.net. It is read as the word "dotnet".
DOTNET = re.compile(r"\.(?:NET|(?:(?<![A-Za-z0-9]\.)|(?<=[aA][sS][pP]\.))[nN]et)(?![A-Za-z0-9])")
LONGEST_WORD = 40  # Anything longer is a hash or a key.
SHORTEST_NUMBER = 3
_ACCENTS = re.compile("[\u0300-\u036f]")
_BRITISH = re.compile(r"(?<=...[iy])s(?=(?:e[sdr]?|ing|ations?)$)|(?<=aly)sis$")  # Snowball knows only -ize.
# Snowball parts "verification" from "verify" and "debugger" from "debug". Short roots mislead: "letter", "banner".
# "failure" stays apart from "fail", since a rule for "-ure" would also join "feature" to "feat".
_NOUN_ENDING = re.compile(r"(?<=..if)ications?$|(?<=....([bdgmnpt]))\1ers?$")
# This table lowercases ASCII and turns its punctuation into spaces, several times faster than a regex can split.
_SPACED = bytes(
    ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else code if code > 127 or code in b"+#" else 32
    for code in range(256)
)


def fold(text: str) -> str:
    """Drops case, accents and character width."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).lower()


def is_unspaced(word: str) -> bool:
    return "\u3040" <= word[0] <= "\u30ff" or "\u3400" <= word[0] <= "\u9fff"


def words(text: str) -> list[str]:
    """Returns the folded words of a text. Chinese has no spaces, so each pair of neighbouring characters is a word."""
    found: list[str] = WORD.findall(fold(DOTNET.sub(" dotnet", text)))
    if text.isascii():
        return found
    result: list[str] = []
    for word in found:
        if len(word) > 2 and is_unspaced(word):
            result.extend(word[start : start + 2] for start in range(len(word) - 1))
        else:
            result.append(word)
    return result


def is_meaningful(word: str) -> bool:
    is_small_number = len(word) < SHORTEST_NUMBER and is_number(word)
    return word not in STOP_WORDS and len(word) <= LONGEST_WORD and not is_small_number


def is_number(word: str) -> bool:
    return word.isascii() and word.isdigit()


def stems(folded: Iterable[str]) -> list[str]:
    """Returns the Snowball stems. A stemmer is not safe to share between threads, and costs little to make."""
    american = [_BRITISH.sub(_with_z, word) if "is" in word or "ys" in word else word for word in folded]
    verbs = [_as_verb(word) if word.endswith(("ion", "ions", "er", "ers")) else word for word in american]
    found: list[str] = Stemmer("english", 0).stemWords(verbs)
    return found


def _as_verb(word: str) -> str:
    return _NOUN_ENDING.sub(lambda ending: "" if ending[1] else "y", word)


def _with_z(ending: re.Match[str]) -> str:
    return "z" if ending[0] == "s" else "ze"


@lru_cache(maxsize=1 << 16)  # Words repeat, so this more than doubles the speed of `terms`.
def term(word: str) -> str:
    """Returns the stem of a folded word, or "" if the word carries no meaning."""
    return stems([word])[0] if is_meaningful(word) and not is_number(word) else ""


def terms(text: str) -> list[str]:
    """Returns the meaningful stems of a text, in order."""
    return list(filter(None, map(term, words(text))))


class WordCounter(dict[bytes, tuple[str, ...]]):
    """Counts the meaningful words of many texts. It remembers each chunk, so that none is looked at twice."""

    def __missing__(self, chunk: bytes) -> tuple[str, ...]:
        text = chunk.decode()
        found = self[chunk] = tuple(filter(is_meaningful, [text] if chunk.isalnum() else words(text)))
        return found

    def count(self, text: str) -> Counter[str]:
        return Counter(chain.from_iterable(map(self.__getitem__, _chunks(text))))

    def distinct(self, text: str) -> set[str]:
        return set(chain.from_iterable(map(self.__getitem__, set(_chunks(text)))))


def _chunks(text: str) -> list[bytes]:
    return DOTNET.sub(" dotnet", text).encode(errors="replace").translate(_SPACED).split()
