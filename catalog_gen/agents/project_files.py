"""Where a project keeps its own hooks, servers, commands and subagents. They are no skills, and are never read."""

import re

_FILES = (
    ".mcp.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".github/lsp.json",
    ".github/mcp.json",
    ".vscode/mcp.json",
    "opencode.json",
    "opencode.jsonc",
)
_FOLDERS = {
    ".claude": "agents commands hooks output-styles workflows",
    ".codex": "agents hooks prompts rules",
    ".cursor": "agents commands hooks",
    ".gemini": "agents commands hooks",
    ".github": "agents hooks prompts",
    ".opencode": "agent agents command commands plugin plugins tool tools",
}
_INSIDE = (f"{re.escape(top)}/{name}/" for top, names in _FOLDERS.items() for name in names.split())
_PROJECT_FILE = re.compile(rf"(?:^|/)(?:(?:{'|'.join(map(re.escape, _FILES))})\Z|{'|'.join(_INSIDE)})")


def is_project_file(path: str) -> bool:
    """A file counts at any depth, since an agent may be started in any folder."""
    return _PROJECT_FILE.search(path) is not None
