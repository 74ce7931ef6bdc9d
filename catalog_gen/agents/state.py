"""What agents' own settings say: which plugins are installed and enabled, and which skills are switched off.

Every project is taken to be trusted. A file that cannot be read counts as empty, as it does for the agent.
"""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from catalog_gen import limits
from catalog_gen.agents.plugin_scan import MarketplaceFile, PluginRules, plugin_source
from catalog_gen.model.files import Files
from catalog_gen.model.sources import Declaration, Install
from catalog_gen.parse.manifests.plugins import declaration, plugin_source_of
from catalog_gen.parse.manifests.read import ManifestError, mapping_of, parse_manifest, text_of

Json = dict[str, Any]


@dataclass(frozen=True)
class Switch:
    """A setting that turns a skill off, or keeps it from the model."""

    undo: str  # The remedy's sentence, up to the word "in".
    files: tuple[str, ...]
    is_user_only: bool = False


@dataclass(frozen=True)
class SettingsFiles:
    home: str
    project: tuple[str, ...]  # The weakest comes first, and each beats the file in the home folder.
    managed: str = ""  # The folder of an organisation's policy, which beats all the other files.


@dataclass
class AgentState:
    home: str | None
    files: Files
    # Where environment variables have put folders such as `.claude`.
    moved: Mapping[str, str] = field(default_factory=dict)
    installs: list[Install] = field(default_factory=list)
    _read: dict[str, Json] = field(default_factory=dict)
    _policies: dict[str, dict[str, Json]] = field(default_factory=dict)
    _listings: dict[tuple[int, str], MarketplaceFile] = field(default_factory=dict)

    def path(self, folder: str, name: str) -> str:
        first, _, rest = name.partition("/")
        is_moved = folder == self.home and first in self.moved
        return os.path.join(self.moved[first], rest) if is_moved else os.path.join(folder, name)

    def shown(self, variable: tuple[str, str] | None, label: str) -> str:
        """Returns a root's label, with the agent's variable in place of the folder that it has moved."""
        if variable and variable[1] in self.moved:
            return label.replace(f"~/{variable[1]}/", f"${variable[0]}/")
        return label

    def read(self, folder: str | None, name: str) -> Json:
        if folder is None:
            return {}
        path = self.path(folder, name)
        if path not in self._read:
            try:
                content = self.files.read_setting(path, limits.MANIFEST_BYTES)
                data = tomllib.loads(content.decode()) if name.endswith(".toml") else parse_manifest(content).data
            except (OSError, ValueError, RecursionError, ManifestError):
                data = {}
            self._read[path] = data
        return self._read[path]

    def listing(self, rules: PluginRules, path: str) -> MarketplaceFile:
        key = id(rules), path
        if key not in self._listings:
            self._listings[key] = MarketplaceFile.read(self.files, rules, path)
        return self._listings[key]

    def layers(self, settings: SettingsFiles, project: str | None) -> list[Json]:
        return list(self.by_file(settings, project).values())

    def by_file(self, settings: SettingsFiles, project: str | None) -> dict[str, Json]:
        """Returns each settings file's content under the name that a person knows it by, weakest first."""
        of_project = {name: self.read(project, name) for name in settings.project}
        return {f"~/{settings.home}": self.read(self.home, settings.home), **of_project, **self.policy(settings)}

    def policy(self, settings: SettingsFiles) -> dict[str, Json]:
        """Returns the managed files, weakest first. They count only where this machine's home folder does."""
        top = settings.managed
        if not top or self.home is None:
            return {}
        if top not in self._policies:
            parts = sorted(self.files.names(os.path.join(top, "managed-settings.d")))
            names = [f"managed-settings.d/{name}" for name in parts if name.endswith(".json") and name[0] != "."]
            self._policies[top] = {
                os.path.join(top, name): self.read(top, name) for name in ("managed-settings.json", *names)
            }
        return self._policies[top]

    def files_where(
        self, settings: SettingsFiles, project: str | None, matches: Callable[[Json], bool]
    ) -> tuple[str, ...]:
        return tuple(name for name, layer in self.by_file(settings, project).items() if matches(layer))

    def enabled_in(self, settings: SettingsFiles, project: str | None, key: str = "enabledPlugins") -> dict[str, str]:
        """Returns each `plugin@marketplace` that is switched on, with the file that has the last word on it."""
        files = self.by_file(settings, project).items()
        last = {name: (file, on) for file, layer in files for name, on in mapping_of(layer.get(key)).items()}
        return {name: file for name, (file, on) in last.items() if mapping_of(on).get("enabled", on) is True}

    def merged(self, settings: SettingsFiles, project: str | None, key: str) -> Json:
        layers = self.layers(settings, project)
        return {name: value for layer in layers for name, value in mapping_of(layer.get(key)).items()}


def make_install(
    state: AgentState, agent: str, key: str, folder: str, enabled: bool, entry: Declaration | None = None
) -> Install:
    plugin, _, marketplace = text_of(key).partition("@")
    return Install(agent, plugin, marketplace, state.files.real(folder), enabled, entry)


def marketplace_entry(
    state: AgentState, rules: PluginRules, folder: str, plugin: str
) -> tuple[Declaration, str | None] | None:
    """Returns a plugin's entry in the marketplace at `folder`, and where that agent finds it if it is local."""
    for subfolder in rules.marketplaces:
        if state.read(folder, os.path.join(subfolder, "marketplace.json")):
            listing = state.listing(rules, os.path.join(folder, subfolder, "marketplace.json"))
            entry = listing.entries.get(plugin, {})
            if listing.refusal(plugin) or not (origin := plugin_source_of(entry.get("source"))):
                return None
            declared = declaration(subfolder, entry, origin.local or "", listing.plugin_root)
            path = plugin_source(rules, declared) if origin.local is not None else None
            return declared, None if path is None else os.path.join(folder, path)
    return None


def local_marketplace(known: object, project: str | None) -> str:
    source = mapping_of(mapping_of(known).get("source"))
    return os.path.join(project or "", text_of(source.get("path"))) if source.get("source") == "directory" else ""


def versions_in(state: AgentState, folder: str) -> list[str]:
    """Returns the folder's children in version order, newest last. A version named `local` beats any other."""

    def age(name: str) -> tuple[bool, list[tuple[bool, int, str]]]:
        parts = re.findall(r"[0-9]{1,9}|[^0-9]+", name)
        return name == "local", [(False, int(p), "") if p[0] in "0123456789" else (True, 0, p) for p in parts]

    names = [name for name in state.files.names(folder) if not name.startswith(".")]
    return [os.path.join(folder, name) for name in sorted(names, key=age)]


def cached_versions(state: AgentState, cache: str, key: str) -> list[str]:
    plugin, _, marketplace = text_of(key).partition("@")
    return versions_in(state, state.path(state.home, f"{cache}/{marketplace}/{plugin}")) if state.home else []
