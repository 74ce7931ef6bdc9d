"""Finds a request's words in the index: as typed, in another form, completed or corrected."""

from itertools import pairwise

from msgspec import Struct

from catalog_gen.parse.language.words import is_meaningful, words
from catalog_gen.query.search.tuning import TUNING as T
from catalog_gen.query.search.word_index import Searchable, name_key, prefix_of


class Reading(Struct, frozen=True):
    typed: str
    used: str  # It differs from `typed` if the word was corrected.
    stems: tuple[str, ...]  # Its own stem comes first, then those of its completions. An unknown word has none.
    is_known: bool = False


def read_word(word: str, index: Searchable, is_lenient: bool, is_unfinished: bool) -> Reading:
    own = index.stem(word)
    longer: list[str] = []
    if is_lenient and (not own or (is_unfinished and word not in index.in_heads) or _is_one_character(word)):
        longer = [other for other in index.by_prefix.get(prefix_of(word), ()) if other.startswith(word)]
    # A typo is likelier than the start of a word that only occurs in a body.
    if not own and not (longer and longer[0] in index.in_heads):
        if stem := next(filter(None, map(index.stem, _other_forms(word))), None):
            return Reading(word, word, (stem,))
        if is_lenient and (other := _corrected(word, index)) and (stem := index.stem(other)):
            return Reading(word, other, (stem,))
    found = filter(None, map(index.stem, longer[: T.completions]))
    return Reading(word, word, tuple(dict.fromkeys([own, *found] if own else found)), bool(own))


def compounds(every: list[str], index: Searchable) -> list[Reading]:
    """Finds word pairs, such as "roll back", that some name or description writes as one word."""
    found = []
    for first, second in dict.fromkeys(pairwise(every)):
        word = first + second
        if is_meaningful(first) and len(second) > 1 and word in index.in_heads and (stem := index.stem(word)):
            found.append(Reading(first, word, (stem,)))
    return found


def is_joined(request: str) -> bool:
    """Whether the request is several words with no space between them, as in a name."""
    return len(words(request)) > 1 and " " not in request.strip(" ")


def misspelt_names(request: str, index: Searchable) -> list[str]:
    """Returns the names that the whole request is one typo from, unless it makes sense as it is."""
    every = words(request)
    key = "".join(every)
    if len(key) < T.name_typo or not _may_be_misspelt(request, every, index):
        return []
    started = index.named(key, True)
    if key in started or key in index.renamed:
        return []
    # The start of a name or of a word is unfinished, not wrong.
    longer = index.by_prefix.get(prefix_of(key), ())
    is_start = bool(started) or next((other for other in longer if other.startswith(key)), "") in index.in_heads
    names = (name for more in (1, 0, -1) for name in index.names_by_length.get(len(key) + more, ()))
    near = (name for name in names if _is_within(key, name_key(name), 1))
    return [name for name in near if not is_start or name_key(name) in started]


def _may_be_misspelt(request: str, every: list[str], index: Searchable) -> bool:
    """Real words mean themselves, as "test" does beside `jest`, unless they are joined as in a name."""
    if is_joined(request):
        return True
    meaningful = set(filter(is_meaningful, every))
    return len(meaningful) <= T.short_request and not all(map(index.stem, meaningful))


def _is_one_character(word: str) -> bool:
    """Chinese is indexed in pairs, so one character stands for the pairs that it starts."""
    return len(word) == 1 and not word.isascii()


def _other_forms(word: str) -> list[str]:
    bases = (word.removesuffix(ending) for ending in T.endings if word.endswith(ending))
    return [base + tail for base in bases if len(base) >= T.shortest_base for tail in T.tails]


def _corrected(word: str, index: Searchable) -> str | None:
    for typos in range(1, 1 + (len(word) >= T.one_typo) + (len(word) >= T.two_typos)):
        for length in (0, 1, -1, 2, -2)[: 1 + 2 * typos]:
            for other in index.by_length.get(len(word) + length, ()):
                if _is_within(word, other, typos):
                    return other
    return None


def _is_within(first: str, second: str, typos: int) -> bool:
    """A typo adds, drops or changes a letter, or swaps two."""
    if first == second or not typos:
        return first == second
    same = next(
        (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )
    first, second = first[same:], second[same:]
    rests = [(first[1:], second[1:]), (first[1:], second), (first, second[1:])]
    if first[:2] == second[:2][::-1]:
        rests.append((first[2:], second[2:]))
    return any(_is_within(a, b, typos - 1) for a, b in rests)
