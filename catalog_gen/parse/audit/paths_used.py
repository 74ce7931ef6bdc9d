"""The paths that a text names outside its own folder."""

import re

_PATH = r"(?:/[\w.@+-]+)*+"
_FROM_PLUGIN = re.compile(rf"\$\{{?(?:CLAUDE_|CODEX_|COPILOT_|CURSOR_)?PLUGIN_ROOT\b\}}?\"?({_PATH})")
_UPWARD = re.compile(rf"\.\.(?<![\w.]\.\.)(?=/){_PATH}")


def paths_from_plugin(text: str) -> list[str]:
    """Those after `${CLAUDE_PLUGIN_ROOT}/` and its like."""
    return [path[1:].rstrip(".") for path in _FROM_PLUGIN.findall(text) if path]


def paths_upward(text: str) -> list[str]:
    """Those that begin with `../`."""
    return [path.rstrip(".") for path in _UPWARD.findall(text)]
