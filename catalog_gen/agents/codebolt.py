"""Codebolt, which also reads capability.yaml."""

from catalog_gen.agents.profile import FROM_DOCUMENTATION, Profile
from catalog_gen.agents.roots import in_home, in_project

PROFILE = Profile(
    id="codebolt",
    name="Codebolt",
    basis=FROM_DOCUMENTATION,
    roots=(
        in_project(".codebolt/capabilities", own=True, depth=2, capabilities=True),
        in_home(".codebolt/capabilities", own=True, depth=2, capabilities=True),
        in_project(".claude/skills"),
        in_project(".agents/skills"),
        in_home(".gemini/antigravity/skills"),
    ),
    unranked_from=2,
    climbs=False,
    invoke="codebolt.capability.startSkill({quoted}, {inputs})",
    capability_root=in_project(".codebolt/capabilities/skill", capabilities=True),
)
