"""Every place in a plugin that some agent loads from, gathered from the agents' files."""

from collections import defaultdict

from catalog_gen.agents.plugin_parts import Key, Place
from catalog_gen.agents.profiles import PROFILES
from catalog_gen.model.components import COMPONENT_KINDS, ComponentKind
from catalog_gen.parse.manifests.plugins import MANIFEST_FOLDERS

PLUGIN_RULES = {id: profile.plugins for id, profile in PROFILES.items() if profile.plugins and profile.plugins.parts}


def _places() -> dict[ComponentKind, tuple[Place, ...]]:
    found: dict[ComponentKind, list[Place]] = defaultdict(list)
    for parts in filter(None, (rules.parts for rules in PLUGIN_RULES.values())):
        for layout in filter(None, (parts.usual, parts.standard, parts.without_manifest)):
            for kind, chains in layout.items():
                found[kind] += [Key(at.name) if isinstance(at, Key) else at for chain in chains for at in chain]
    return {kind: tuple(dict.fromkeys(found[kind])) for kind in COMPONENT_KINDS if kind in found}


PLACES = _places()
_PATHS = (place for places in PLACES.values() for place in places if isinstance(place, str))
# The files and folders that an agent loads without being told. Beside a hooks.json or monitors.json lies what it runs.
LOADED_PATHS = tuple(
    dict.fromkeys(("skills", "SKILL.md", "themes", "hooks", "monitors", "plugin.json", *MANIFEST_FOLDERS, *_PATHS))
)
