"""The names that a marketplace or a plugin may not have. Claude Code sets them, and one export serves every agent."""

import re

OFFICIAL_MARKETPLACES = frozenset(
    re.findall(
        r"\S+",
        """agent-skills anthropic-agent-skills anthropic-marketplace anthropic-plugin-directory anthropic-plugins
        claude-code-marketplace claude-code-plugins claude-community claude-for-financial-services claude-for-legal
        claude-plugins-community claude-plugins-official claude-tag-plugins financial-services-plugins
        first-party-plugins healthcare knowledge-work-plugins life-sciences""",
    )
)
_FORBIDDEN_MARKETPLACES = ("builtin", "inline", "skills-dir", "synced")
_VENDOR, _GAP = "(?:anthropic|claude)", "[^a-z0-9]*+"
_SOUNDS_OFFICIAL = re.compile(
    f"official{_GAP}{_VENDOR}|{_VENDOR}{_GAP}official|^{_VENDOR}{_GAP}(?:marketplace|plugins)"
)


def name_problem(name: str, is_official: bool) -> str:
    """Says why Claude Code will not add a marketplace of this name, if so."""
    if name.lower() in OFFICIAL_MARKETPLACES:
        return "" if is_official else "is reserved"
    if name.lower() in _FORBIDDEN_MARKETPLACES:
        return "is reserved"
    if sound := _SOUNDS_OFFICIAL.search(name.lower()):
        return f"is reserved, as `{sound[0]}` sounds official"
    return "" if name.isascii() else "has characters outside ASCII"


def can_add(name: str, place: str) -> bool:
    """Returns whether `plugin marketplace add PLACE` takes this name. A clone of an official marketplace fails."""
    return not name_problem(name, is_official=place.lower().startswith("anthropics/"))


def is_reserved_plugin(name: str) -> bool:
    """`plugin validate` fails a third party's marketplace for a name that passes as Anthropic's own."""
    return bool(re.match(r"(claude|anthropics?|cc-plugin)(-|$)", name))
