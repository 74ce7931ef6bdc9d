"""A skill registry, which lists every skill that has a name and a description."""

from catalog_gen.agents.profile import ANY_DEPTH, NO_DESCRIPTION, NO_FRONTMATTER, Profile
from catalog_gen.agents.roots import in_home, in_project

PROFILE = Profile(
    id="registry",
    name="Skill registry",
    basis="by definition",
    roots=(
        in_project(".claude/skills"),
        in_project(".agents/skills"),
        in_home(".claude/skills"),
        in_home(".claude/plugins/marketplaces"),
    ),
    depth=ANY_DEPTH,
    climbs=False,
    inside_skills=True,
    root_file="loads",
    dot_folders=True,
    rejects=frozenset({*NO_FRONTMATTER, "broken-field", "no-name", "empty-name", *NO_DESCRIPTION}),
    clash="ordered",
    invoke="{name}",
)
