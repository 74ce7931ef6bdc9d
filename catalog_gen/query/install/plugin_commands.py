"""The commands that install a plugin."""

from dataclasses import dataclass, replace

from catalog_gen.agents.commands import PluginAddress, is_argument
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.profiles import PLUGIN_AGENT
from catalog_gen.model.snapshot import Routed
from catalog_gen.model.sources import Marketplace, Plugin
from catalog_gen.paths import relative


@dataclass(frozen=True)
class InstallCommand:
    label: str
    text: str
    note: str = ""
    needs_site_url: bool = False  # If so, the browser fills it in.


def plugin_command(profile: Profile, address: PluginAddress) -> InstallCommand | None:
    """Returns the command that installs a plugin, or None if the agent takes no plugins or not this one."""
    commands = profile.plugin_commands
    if not commands or not (lines := commands.lines(address)):
        return None
    note = "Keep the clone: updates come from it." if commands.needs_clone(address) else ""
    return InstallCommand(profile.name, "\n".join(lines), note)


def _unlisted_command(snapshot: Routed, profile: Profile, plugin: Plugin) -> InstallCommand | None:
    commands, repository, tree = profile.plugin_commands, plugin.source.repository, snapshot.work_trees[plugin.id]
    if not commands or not commands.installs_unlisted or repository.kind == "home" or plugin.source.install:
        return None
    path = plugin.path or ""
    inner = path if tree.is_submodule else relative(repository.absolute(path), tree.top)
    address = PluginAddress("" if tree.is_submodule else tree.url, tree.pin, plugin.name, "", inner)
    note = "" if address.url else f"Run the install command in a clone of {repository.name}."
    return InstallCommand(profile.name, "\n".join(commands.unlisted_lines(address)), note)


def _is_in_use(snapshot: Routed, marketplace: str) -> bool:
    export = snapshot.settings.export
    named = (each.name for each in snapshot.marketplaces.values() if not each.source.discovered)
    return bool(export and export.name == marketplace) or marketplace in named


def marketplace_command(snapshot: Routed, profile: Profile, plugin: Plugin) -> InstallCommand | None:
    """Returns the command that installs a plugin from its marketplace, unless that bypasses the team's approval."""
    marketplace, folders = plugin.marketplace, profile.plugins.marketplaces if profile.plugins else ()
    entry = plugin.entry_for(folders)
    if snapshot.is_restricted(plugin):
        return None
    if not marketplace and plugin.has_top_manifest:
        return _unlisted_command(snapshot, profile, plugin)
    if not marketplace or not entry or not profile.plugin_commands or not is_argument(entry.name):
        return None
    if marketplace.source.discovered and _is_in_use(snapshot, entry.marketplace or marketplace.name):
        return None  # An agent knows a marketplace by its name, so this one would stand in for the other.
    return _listed_command(snapshot, profile, marketplace, entry.name, entry.marketplace or marketplace.name)


def _listed_command(
    snapshot: Routed, profile: Profile, marketplace: Marketplace, plugin: str, marketplace_name: str
) -> InstallCommand | None:
    """Installs from the marketplace's URL where that works, and otherwise from the folder that it is in."""
    repository, tree = marketplace.source.repository, snapshot.work_trees[marketplace.id]
    inner = relative(repository.absolute(marketplace.path), tree.top)
    address = PluginAddress(tree.url, tree.pin, plugin, marketplace_name, inner)
    if tree.url and not tree.is_submodule and not (inner and repository.kind == "home"):
        return plugin_command(profile, address)
    if repository.kind == "home":  # It has been added already.
        commands = profile.plugin_commands if profile.id == PLUGIN_AGENT else None
        return InstallCommand(profile.name, commands.install(address)) if commands else None
    command = plugin_command(profile, replace(address, url="", folder=marketplace.path if tree.is_submodule else inner))
    return command and replace(command, note=f"Run the install command in a clone of {repository.name}.")
