"""Compares a plugin that was installed from a catalog's export with that catalog."""

import re
import shlex
from collections.abc import Mapping
from typing import Literal, NamedTuple

from catalog_gen.agents.profiles import PROFILES
from catalog_gen.analyse.origins.fingerprints import LEFTOVERS, json_digest
from catalog_gen.model.export import LOOKUP
from catalog_gen.model.index import Index
from catalog_gen.model.sources import Install

# An agent adds these to an installed plugin, or they only say where the export came from or is published.
_BESIDE_PLUGIN = re.compile(
    r"(^|/)(\.git/|node_modules/|__pycache__/|\.DS_Store$|\.gitattributes$)"
    r"|^(\.in_use|\.orphaned_at|licenses/|PROVENANCE\.json$|\.codex-plugin/(?!plugin\.json$).)"
    rf"|^skills/{LOOKUP}/SKILL\.md$"
)


class PluginStatus(NamedTuple):
    status: Literal["current", "outdated", "deprecated", "retired", "removed"]
    reason: str = ""
    command: str = ""


def plugin_status(index: Index, install: Install, digest: str) -> PluginStatus:
    entry = next((e for e in index.exported if (e.name, e.marketplace) == (install.plugin, install.marketplace)), None)
    if not entry:
        return PluginStatus("removed", "The export has no plugin of this name. Uninstall it.")
    command = _update_command(install) if digest != entry.digest else ""
    if entry.retired:
        return PluginStatus("retired", "An update empties it." if command else "It is empty. Uninstall it.", command)
    members = set(entry.skills)
    reasons = [
        f"`{e.name}`: {e.deprecated}" for e in (*index.skills, *index.shadowed) if e.deprecated and e.id in members
    ]
    difference = ["Its files differ from the export's."] if command else []
    if reasons:
        return PluginStatus("deprecated", " ".join(reasons + difference), command)
    return PluginStatus("outdated", difference[0], command) if difference else PluginStatus("current")


def _update_command(install: Install) -> str:
    names = {"marketplace": install.marketplace, "plugin": f"{install.plugin}@{install.marketplace}"}
    return PROFILES[install.agent].update.format_map({key: shlex.quote(name) for key, name in names.items()})


def is_plugins_own(path: str) -> bool:
    """Whether a path counts in comparing an installed plugin with the export. A folder's ends in a slash."""
    return not _BESIDE_PLUGIN.search(path) and not LEFTOVERS.search(path)


def plugin_digest(digests: Mapping[str, str]) -> str:
    return json_digest({path: digest for path, digest in digests.items() if is_plugins_own(path)})
