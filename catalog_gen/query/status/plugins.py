"""How a plugin that was installed from a catalog's export stands to that catalog."""

import shlex
from typing import Literal, NamedTuple

from catalog_gen.agents.profiles import PROFILES
from catalog_gen.model.index import Index
from catalog_gen.model.sources import Install


class PluginStanding(NamedTuple):
    status: Literal["current", "outdated", "deprecated", "retired", "removed"]
    reason: str = ""
    command: str = ""


def plugin_standing(index: Index, install: Install, digest: str) -> PluginStanding:
    entry = next((e for e in index.exported if (e.name, e.marketplace) == (install.plugin, install.marketplace)), None)
    if not entry:
        return PluginStanding("removed", "The export has no plugin of this name. Uninstall it.")
    command = _update_command(install) if digest != entry.digest else ""
    if entry.retired:
        return PluginStanding("retired", "An update empties it." if command else "It is empty. Uninstall it.", command)
    held = set(entry.skills)
    reasons = [f"`{e.name}`: {e.deprecated}" for e in (*index.skills, *index.shadowed) if e.deprecated and e.id in held]
    difference = ["Its files differ from the export's."] if command else []
    if reasons:
        return PluginStanding("deprecated", " ".join(reasons + difference), command)
    return PluginStanding("outdated", difference[0], command) if difference else PluginStanding("current")


def _update_command(install: Install) -> str:
    names = {"marketplace": install.marketplace, "plugin": f"{install.plugin}@{install.marketplace}"}
    return PROFILES[install.agent].update.format_map({key: shlex.quote(name) for key, name in names.items()})
