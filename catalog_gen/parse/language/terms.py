"""Counts the words of one skill or page. The record depends on no other skill, so it is cached by content."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec import Struct

from catalog_gen.model.skills import Bundle, BundledFile, Skill
from catalog_gen.model.texts import DerivedTrigger
from catalog_gen.parse.decode import decode
from catalog_gen.parse.language.requests import is_evals_file
from catalog_gen.parse.language.wording import Wording, summary, wording_of
from catalog_gen.parse.language.words import WordCounter, term, terms, words

OPENING = 5000  # This many characters of a body count in full. Counting more ranks little better.
FILE_GROUPS = 128  # The index has room to tell this many of a skill's files apart; further ones share a number.
_LARGEST_FILE = 300_000  # A file of more bytes is data, and is too much to fetch for an excerpt.
_NOT_SEARCHED = re.compile(
    r"(^|[/._-])(licen[cs]es?|copying|ofl)([._-](mit|apache|bsd|\d)[^/]*)?(\.(txt|md|rst))?$|(^|/)notice(\.txt|\.md)?$"
    r"|third.party.notices|(^|/)(fonts|licen[cs]es)/|(^|/)schemas?/.*\.(json|xml)$|(^|[/._-])schema\.json$"
    r"|\.(xsd|dtd|rng|svg|afm|bdf|map|lock|min\.js|min\.css)$|-lock\.(json|yaml)$",
    re.IGNORECASE,
)
_REST_OF_WORD = re.compile(r"\S{0,40}")


class Terms(Struct, frozen=True, array_like=True):
    """Lists of words are joined by spaces, which loads far faster."""

    lengths: tuple[int, ...]  # These are the lengths of each field of the head, of the opening and of the rest.
    # It counts the name, the description, triggers with tags, and the body's derived triggers.
    head: tuple[dict[str, int], ...]
    opening: dict[int, str]  # The words at the start of the body are grouped by how often they occur.
    rest: dict[int, str]  # The body's further words are grouped in the same way.
    files: dict[int, str]  # Words that only bundled files have are grouped by the first file that has them.
    pairs: tuple[tuple[str, str], ...]  # These stems are neighbours in a name or trigger.
    excluded: dict[str, int]  # Each stem that occurs only under "Not for" has the length of its shortest exclusion.


def searched_files(bundle: Bundle) -> list[BundledFile]:
    """Returns the files to index: no fonts, schemas, licences, generated files or example requests.

    Prose makes the better excerpt.
    """
    files = (file for file in bundle.files if file.is_text and not file.of_inner_skill and file.size <= _LARGEST_FILE)
    files = (file for file in files if not is_evals_file(file))
    return sorted((file for file in files if not _NOT_SEARCHED.search(file.path)), key=lambda f: not f.is_markdown)


def skill_terms(
    skill: Skill, derived_triggers: tuple[DerivedTrigger, ...], files: Iterable[BundledFile], counter: WordCounter
) -> Terms:
    parameters = " ".join(f"{each.name} {each.description}" for each in skill.facts.inputs + skill.facts.outputs)
    return read_terms(
        wording_of(skill, derived_triggers), counter, [decode(file.shown)[0] for file in files], parameters
    )


def read_terms(wording: Wording, counter: WordCounter, files: Sequence[str] = (), more: str = "") -> Terms:
    """Counts the words of a skill or page. The text in `more` counts like the end of the body."""
    derived_triggers = " ".join(
        [
            derived.text
            for derived in wording.derived_triggers
            if derived.origin == "body" and derived.kind != "exclusion"
        ]
    )
    fields = (wording.name, summary(wording), " ".join(wording.triggers + wording.tags), derived_triggers)
    head = tuple(dict(counter.count(text)) for text in fields)
    cut = OPENING + len(_REST_OF_WORD.findall(wording.body[OPENING : OPENING + 40])[0])
    exclusions = [derived.text for derived in wording.derived_triggers if derived.kind == "exclusion"]
    # The index must know the words of an exclusion for them to count against the skill.
    first, last = wording.body[:cut], " ".join([wording.body[cut:], more, *exclusions])
    opening = counter.count(first)
    seen = set(opening).union(*head)
    rest = {word: count for word, count in counter.count(last).items() if word not in seen}
    seen.update(rest)
    in_files: defaultdict[int, list[str]] = defaultdict(list)
    for number, text in enumerate(files):
        if new := counter.distinct(text) - seen:
            in_files[number % FILE_GROUPS] += new
            seen |= new

    claimed = {term(word) for counts in head for word in counts}
    excluded: dict[str, int] = {}
    for length, text in sorted(((len(words(text)), text) for text in exclusions), reverse=True):
        excluded |= {stem: length for stem in terms(text) if stem not in claimed}
    return Terms(
        (*map(len, fields), len(first), len(last)),
        head,
        _by_count(opening),
        _by_count(rest),
        {group: " ".join(found) for group, found in in_files.items()},
        tuple(dict.fromkeys(pair for pair in _trigger_pairs(wording) if claimed.issuperset(pair))),
        excluded,
    )


def _by_count(counts: Mapping[str, int]) -> dict[int, str]:
    grouped = defaultdict(list)
    for word, count in counts.items():
        grouped[count].append(word)
    return {count: " ".join(found) for count, found in grouped.items()}


def _trigger_pairs(wording: Wording) -> Iterator[tuple[str, str]]:
    derived_triggers = (
        derived.text
        for derived in wording.derived_triggers
        if derived.kind == "phrase" or (derived.kind == "condition" and derived.origin != "body")
    )
    for text in (wording.name, *wording.triggers, *derived_triggers):
        yield from pairwise(terms(text))
