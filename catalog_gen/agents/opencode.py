"""OpenCode."""

import re

from catalog_gen.agents.dialects import Dialect, Fields, ParseError, parse_strictly
from catalog_gen.agents.profile import ANY_DEPTH, NOT_TEXT, Profile
from catalog_gen.agents.roots import in_home, in_project


def _parse(header: str, text: str) -> Fields:
    # OpenCode's parser takes a tab for no indent at all, and only CR and LF for line ends.
    header = re.sub("[\x85\u2028\u2029]", " ", re.sub(r"\n\t+", "\n", header))
    try:
        return parse_strictly(header)
    except ParseError:
        if not re.match(r"---\r?\n", text):
            raise
    # OpenCode makes a block of each top-level value that has a colon, so the indented lines below join that value.
    lines = r"(?m)^([A-Za-z_]\w*)[ \t]*:[ \t]*+(?![\"'])(.*:.*(?:\n(?:  .*|[ \r]*$))*)"
    return parse_strictly(re.sub(lines, lambda found: _block(found[1], found[2]), header))


def _block(key: str, lines: str) -> str:
    return "{}: '{}'".format(key, lines.rstrip().replace("'", "''")) + "\n" * lines[len(lines.rstrip()) :].count("\n")


PROFILE = Profile(
    id="opencode",
    name="OpenCode",
    basis="checked against 1.19.5",
    roots=(
        in_project(".opencode/skills", own=True),
        in_project(".opencode/skill", own=True),
        in_project(".agents/skills", dot_folders=True),
        in_project(".claude/skills", dot_folders=True),
        in_home(".config/opencode/skills"),
        in_home(".config/opencode/skill"),
        in_home(".opencode/skills", own=True),
        in_home(".opencode/skill", own=True),
        in_home(".agents/skills", dot_folders=True),
        in_home(".claude/skills", dot_folders=True),
    ),
    depth=ANY_DEPTH,
    inside_skills=True,
    root_file="loads",
    dialect=Dialect(r"\ufeff?---(?:ya?ml)?[^\S\n]*\n(.*?)(?:^---|\Z)", _parse),
    rejects=frozenset({*NOT_TEXT, "empty-frontmatter", "no-name", "date", "yaml-tag"}),
    clash="race",
    invoke="skill({name})",
    hides_undescribed="all",
    installer_name="opencode",
)
