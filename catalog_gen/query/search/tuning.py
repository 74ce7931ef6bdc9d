"""Every number that ranking a request depends on. The browser gets them in the index's manifest."""

from msgspec import Struct

from catalog_gen.parse.language.terms import FILE_GROUPS


class Tuning(Struct, frozen=True, rename="camel"):
    longest_request: int = 10_000
    short_request: int = 4  # A request of up to this many words is a search; a longer one is a task.
    one_sentence: int = 8  # One sentence has up to this many words, not counting stop words.

    # A posting is (position * parts + part) * amounts + amount.
    parts: int = 4
    amounts: int = FILE_GROUPS
    head: int = 0  # The amount is BM25F's frequency, in units.
    opening: int = 1  # The amount is as for the head.
    rest: int = 2  # The amount is the weight.
    file: int = 3  # The amount is the file's group.
    unit: int = 25

    # Weights are integers, so that JavaScript agrees exactly.
    full_weight: int = 310
    firm_weight: int = 95  # A word in the description reaches this; one passing mention in the body does not.
    strong_weight: int = 220  # This is about the weight of a word in the name.
    whole_name_weight: int = 120  # It is added for a word that is a skill's whole name.
    # However often a body has a word, its amount stops here: about half that of a word in the description.
    most_opening: int = 13
    pair_weight: int = 60
    file_weight: int = 2
    rarity_unit: int = 100
    body_scale: int = 100  # Rarity in bodies is as if among this many, which caps what one odd word is worth.
    once: int = 5
    repeated: int = 7  # A word that the request repeats is more likely its subject.

    # These are the percentages of a word's weight that count.
    other_form: int = 70  # In a search, the skill has the word only in another form.
    completion: int = 60  # The skill has a longer word, and what was typed is a word too.
    shadowed: int = 50
    general_verb: int = 50  # The word is in `general_verbs`, and is not alone in a request of one sentence.

    # They say that something is wanted, not what. In a small catalog they can be as rare as the request's subject.
    general_verbs: tuple[str, ...] = (
        *("add", "build", "change", "create", "find", "generate", "look", "make", "prepare", "produce", "put"),
        *("run", "see", "set", "show", "start", "take", "turn", "work", "write"),
    )
    fitting: int = 50  # From this percentage of strength, a skill outranks one that used to have the name.

    # A higher level outranks any score. An exact trigger is at `trigger` plus its exactness.
    command: int = 7
    name: int = 6
    other_name: int = 5  # The request is a former name, or a typo away from a name.
    trigger: int = 2
    trigger_reach: int = 4  # A phrase is exact in a request of up to this many times its words.
    rare_word: int = 2
    name_start: int = 1
    few: int = 2  # A word is rare if no more skills than this have it as typed.

    prefix: int = 3  # A word needs this many letters to be completed.
    completions: int = 5
    one_typo: int = 4  # A word needs this many letters to be corrected.
    two_typos: int = 9
    name_typo: int = 3  # A whole name needs this many letters to be corrected.
    # The browser has no stemmer. A word that the index lacks is tried without one of these, and then with a tail.
    endings: tuple[str, ...] = ("", "s", "es", "ies", "ed", "ied", "ing", "ly", "er", "e", "y", "ion", "ation", "ment")
    tails: tuple[str, ...] = ("", "e", "y", "s", "ing", "ed", "ment", "ement", "ion", "ation")
    shortest_base: int = 3


TUNING = Tuning()
