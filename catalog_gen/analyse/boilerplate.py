"""Wording that many skills repeat. It came from a template, and says nothing about any one of them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec import structs

from catalog_gen.memo import Memo
from catalog_gen.model.skills import Skill
from catalog_gen.model.texts import DerivedTrigger

_MOST_USERS = 5


def repeated(sentences: Iterable[tuple[str, str]]) -> set[str]:
    """Returns the sentences that are boilerplate, given pairs of a skill's name and a sentence.

    Skills of one name count once.
    """
    return {
        sentence
        for sentence, users in Counter(sentence for _, sentence in set(sentences)).items()
        if users > _MOST_USERS
    }


def without_boilerplate(
    skills: Collection[Skill], derived_triggers: Mapping[str, tuple[DerivedTrigger, ...]], memo: Memo
) -> dict[str, tuple[DerivedTrigger, ...]]:
    """Drops boilerplate from the triggers that were derived from a body.

    Those from the frontmatter stay, since an agent chooses by it however common its words.
    """
    texts = {skill.id: memo(_all_texts, skill.name, derived_triggers[skill.id]) for skill in skills}
    common = repeated((skill.name, text) for skill in skills for both in texts[skill.id] for text in both if text)

    def kept(id: str) -> Iterator[DerivedTrigger]:
        for derived, (whole, lead_in) in zip(derived_triggers[id], texts[id], strict=True):
            if whole not in common:
                yield structs.replace(derived, text=derived.text.partition(": ")[2]) if lead_in in common else derived

    return {skill.id: tuple(kept(skill.id)) for skill in skills}


def _all_texts(name: str, triggers: tuple[DerivedTrigger, ...]) -> list[tuple[str, str]]:
    return [_texts(name, derived) for derived in triggers]


def _texts(name: str, derived: DerivedTrigger) -> tuple[str, str]:
    """Returns the trigger without the skill's name, which a template fills in, and the part before its colon."""
    if derived.origin != "body":
        return "", ""
    text = derived.text.lower().replace("-", " ").replace(name.lower().replace("-", " "), "")
    lead_in, colon, _ = text.partition(": ")
    return text, lead_in + colon if colon else ""
