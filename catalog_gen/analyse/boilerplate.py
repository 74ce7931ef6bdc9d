"""Wording that many skills repeat. It came from a template, and says nothing about any one of them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec import structs

from catalog_gen.model.skills import Skill
from catalog_gen.model.texts import Cue

_MOST_USERS = 5


def repeated(said: Iterable[tuple[str, str]]) -> set[str]:
    """Returns the sentences that are boilerplate, given pairs of a skill's name and a sentence.

    Skills of one name count once.
    """
    return {
        sentence for sentence, users in Counter(sentence for _, sentence in set(said)).items() if users > _MOST_USERS
    }


def without_boilerplate(skills: Collection[Skill], cues: Mapping[str, tuple[Cue, ...]]) -> dict[str, tuple[Cue, ...]]:
    """Drops boilerplate from the triggers that were derived from a body.

    Those from the frontmatter stay, since an agent chooses by it however common its words.
    """
    forms = {skill.id: [_forms(skill, cue) for cue in cues[skill.id]] for skill in skills}
    common = repeated((skill.name, form) for skill in skills for both in forms[skill.id] for form in both if form)

    def kept(id: str) -> Iterator[Cue]:
        for cue, (whole, lead_in) in zip(cues[id], forms[id], strict=True):
            if whole not in common:
                yield structs.replace(cue, text=cue.text.partition(": ")[2]) if lead_in in common else cue

    return {skill.id: tuple(kept(skill.id)) for skill in skills}


def _forms(skill: Skill, cue: Cue) -> tuple[str, str]:
    """The cue without the skill's name, which a template fills in; and what stands before its colon."""
    if cue.origin != "body":
        return "", ""
    text = cue.text.lower().replace("-", " ").replace(skill.name.lower().replace("-", " "), "")
    lead_in, colon, _ = text.partition(": ")
    return text, lead_in + colon if colon else ""
