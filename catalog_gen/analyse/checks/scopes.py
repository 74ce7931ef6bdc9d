"""What a check is given. `registry.py` lists the checks of each scope."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from catalog_gen.analyse.links import Links
from catalog_gen.analyse.references import Names
from catalog_gen.memo import Memo
from catalog_gen.model.files import Files
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.model.texts import DerivedTrigger
from catalog_gen.model.verdict import Agent, Verdict
from catalog_gen.parse.records import Records

OwnerOf = Callable[[Skill], str]


class Subject(NamedTuple):
    """One skill with nothing around it. Its findings are reused for as long as it compares equal."""

    skill: Skill
    verdicts: tuple[tuple[Agent, Verdict], ...]
    derived_triggers: tuple[DerivedTrigger, ...]
    bundle: Bundle


@dataclass(frozen=True)
class Context:
    """The whole catalog, with the means to follow its links and to look at the disk."""

    snapshot: Related
    names: Names
    links: Links
    files: Files
    records: Records
    memo: Memo  # The preview runs every check after each edit, so one that reads a whole body goes through this.
    owner_of: OwnerOf
    is_excluded: Callable[[str], bool]
