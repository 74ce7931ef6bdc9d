"""Remedies say what to do about a finding or a verdict.

Code decides by a remedy's kind, and never by its sentence.
"""

import posixpath
from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

# `move` and `link` put the skill's folder elsewhere. `list` names its present place in a manifest.
# `settings` changes the team's own settings, and `edit` is any other change to files.
Kind = Literal["edit", "move", "link", "list", "settings"]


class Remedy(Struct, frozen=True, cache_hash=True):
    sentence: str = ""
    kind: Kind = "edit"
    general: str = ""  # The sentence with NAME in place of the skill's folder, so that several skills can share it.

    def __str__(self) -> str:
        return self.sentence

    def __bool__(self) -> bool:
        return bool(self.sentence)

    @property
    def for_any_skill(self) -> "Remedy":
        """Returns the remedy without the skill's own name, so that a report can group the skills that share it."""
        return Remedy(self.general or self.sentence, self.kind)

    def reworded(self, word: Callable[[str], str]) -> "Remedy":
        return replace(self, sentence=word(self.sentence), general=self.general and word(self.general))

    def within(self, before: str, after: str = "") -> "Remedy":
        return self.reworded(lambda sentence: f"{before}{sentence}{after}")

    def then(self, step: "str | Remedy") -> "Remedy":
        if not step:
            return self
        step = as_remedy(step)
        general = f"{self.for_any_skill} {step.for_any_skill}" if self.general or step.general else ""
        return replace(self, sentence=f"{self} {step}", general=general)


def as_remedy(remedy: str | Remedy) -> Remedy:
    return Remedy(remedy) if isinstance(remedy, str) else remedy


def path_remedy(target: str, folder: str, word: Callable[[str], str], kind: Kind = "edit") -> Remedy:
    """Makes a remedy whose sentence names a path, which may end in the skill's folder or in a file there."""
    parent, last = posixpath.split(target)
    above, middle = posixpath.split(parent)
    if last == folder and parent:
        return Remedy(word(target), kind, word(f"{parent}/NAME"))
    if middle == folder and above:
        return Remedy(word(target), kind, word(f"{above}/NAME/{last}"))
    return Remedy(word(target), kind)
