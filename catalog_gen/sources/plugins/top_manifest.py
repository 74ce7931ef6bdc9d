"""Tells an agent's plugin.json at the top of a folder from the many other programs' files of that name."""

from collections.abc import Callable, Mapping
from typing import Any

from catalog_gen.agents.plugin_scan import STANDARD_HOST
from catalog_gen.parse.manifests.read import text_of

_AGENTS_KEYS = {"skills", "agents", "mcpServers", "lspServers"}
_COMMON_KEYS = {
    *("$schema", "name", "displayName", "version", "description", "author", "homepage", "repository", "license"),
    *("keywords", "category", "tags", "commands", "hooks", "extensions"),
}
_HOOK_FILES = ("hooks.json", "hooks/hooks.json", "com.github.copilot")
_PARTS = ("skills", "SKILL.md", "agents", ".mcp.json", ".github/mcp.json")


def is_agents_manifest(data: Mapping[str, Any], has: Callable[[str], bool]) -> bool:
    """`has` tests for a path beside the file. Copilot's older format has no `$schema`, so its parts identify it."""
    schema = text_of(data.get("$schema"))
    if STANDARD_HOST in schema:
        return True
    if not text_of(data.get("name")):
        return False
    if not _AGENTS_KEYS.isdisjoint(data) or any(map(has, _HOOK_FILES)):
        return True
    # Any repository may have skills or a project's servers, so those count only beside a manifest with nothing foreign.
    return not schema and data.keys() <= _COMMON_KEYS and ("hooks" in data or any(map(has, _PARTS)))
