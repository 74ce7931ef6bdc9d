"""What the `skills` installer (1.7.4) refuses."""

from dataclasses import dataclass

from catalog_gen import limits
from catalog_gen.agents.dialects import YAML_FLAWS
from catalog_gen.agents.profile import NO_DESCRIPTION, NOT_TEXT
from catalog_gen.model import flaws, rules
from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.skills import SKILL_FILE, Bundle, Skill

_FRAMING: set[FlawKind] = {"text-above", "space-after-dashes", "cr-line-ends", "bom", "utf-16"}
# The installer refuses these flaws, and the fatal ones too.
_REJECTS: set[FlawKind] = {*_FRAMING, *YAML_FLAWS, "repeated-key", *NO_DESCRIPTION, *NOT_TEXT, "no-name", "empty-name"}
_MOST_FILES = 1000
_MOST_BYTES = 50 * limits.MB


@dataclass(frozen=True)
class Refusal:
    problem: str
    remedy: str
    line: int = 1
    site_only: bool = False  # The skill would still install from its repository.


def installer_refusal(skill: Skill, bundle: Bundle) -> Refusal | None:
    if skill.location.file_name != SKILL_FILE:
        return Refusal("there is no file named SKILL.md", "Name the file `SKILL.md`.")
    for flaw in skill.document.flaws:
        if flaw.kind in _REJECTS or flaws.KINDS[flaw.kind].fatal:
            return Refusal(flaws.problem(flaw), flaws.remedy(flaw), flaw.line)
    if skill.facts.internal:
        return Refusal("`metadata.internal` hides it", "Remove that field.")
    if bundle.with_credentials:
        return Refusal("the site has no zip of a skill with a credential", rules.CREDENTIAL.remedy, site_only=True)
    size = len(skill.document.data) + sum(file.size for file in bundle.files)
    if bundle.refused or len(bundle.files) >= _MOST_FILES or size > _MOST_BYTES:
        problem = f"from a site it takes at most {_MOST_FILES:,} files and 50 MB"
        return Refusal(problem, "Make the skill's folder smaller.", site_only=True)
    return None
