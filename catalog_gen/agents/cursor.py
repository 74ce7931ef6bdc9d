"""Cursor."""

from catalog_gen.agents.profile import FROM_DOCUMENTATION, NO_DESCRIPTION, NO_FRONTMATTER, Profile
from catalog_gen.agents.roots import in_home, in_project

PROFILE = Profile(
    id="cursor",
    name="Cursor",
    basis=FROM_DOCUMENTATION,
    roots=(
        in_project(".cursor/skills", own=True, nested=True),
        in_project(".agents/skills", nested=True),
        in_project(".claude/skills"),
        in_project(".codex/skills"),
        in_project(".grok/skills"),
        in_home(".cursor/skills", own=True),
        in_home(".agents/skills"),
        in_home(".claude/skills"),
        in_home(".codex/skills"),
        in_home(".grok/skills"),
        in_home(".cursor/skills-cursor", own=True, tier="builtin"),
    ),
    depth=10,
    inside_skills=True,
    reserved=("node_modules", "__pycache__", "dist", "build"),
    identity="folder",
    rejects=NO_FRONTMATTER | NO_DESCRIPTION,
    excused_if_user_only=NO_DESCRIPTION,
    clash="unknown",
    honours=("paths", "user-only"),
    installer_name="cursor",
)
