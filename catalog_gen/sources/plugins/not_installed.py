"""Finds the plugins that an agent's settings enable, and that it does not have on this machine."""

import os
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from catalog_gen.agents.profiles import PROFILES, project_of
from catalog_gen.agents.state import AgentState
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.sources import Repository, Source
from catalog_gen.paths import join

_NEVER_INSTALLED = ("", "builtin", "inline", "synced")  # These take the place of a marketplace's name.


def not_installed(state: AgentState, sources: Sequence[Source], home: Repository) -> Iterator[Finding]:
    """Reports the plugins that are enabled but not installed.

    Without the home folder, nothing is known of what is installed.
    """
    if state.home is None:
        return
    here = project_of(sources)
    installed = {(each.agent, each.plugin, each.marketplace) for each in state.installs}
    for profile in PROFILES.values():
        if not profile.enabled_in:
            continue
        for key, file in profile.enabled_in(state, here.absolute(here.start) if here else None).items():
            plugin, _, marketplace = key.partition("@")
            if marketplace in _NEVER_INSTALLED or (profile.id, plugin, marketplace) in installed:
                continue
            # Copilot reads Claude Code's files too, and they are no sign that anyone here uses Copilot.
            if file.startswith(".claude/") and not profile.plugin_home.startswith(".claude/"):
                continue
            if os.path.isabs(file):
                repository, file = (
                    Repository("managed", "managed settings", os.path.dirname(file), "managed"),
                    os.path.basename(file),
                )
            elif here and not file.startswith("~/"):
                repository, file = here, join(here.start, file)
            else:
                repository, file = home, file.removeprefix("~/")
            message = f"`{key}` is enabled, but {profile.name} has not installed it here and loads none of its skills."
            yield replace(rules.PLUGIN_NOT_INSTALLED.at(repository, file, message), plugin=plugin, agent=profile.id)
