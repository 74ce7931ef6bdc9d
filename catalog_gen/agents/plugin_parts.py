"""The terms in which an agent's file says where it looks for a plugin's components, and which of them it takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from catalog_gen.model.components import ComponentKind
from catalog_gen.model.texts import Document
from catalog_gen.parse.manifests.components import Hook

# How a key's value is written. `wrapped` is an object that repeats the key, as a file would. Brackets mean a list.
Shape = Literal["path", "object", "wrapped", "[path]", "[object]", "[wrapped]"]
PATHS: tuple[Shape, ...] = ("path", "[path]")
ANY_SHAPE: tuple[Shape, ...] = (*PATHS, "object", "[object]", "wrapped", "[wrapped]")


@dataclass(frozen=True)
class Key:
    """A field of a manifest or of the marketplace's entry."""

    name: str  # `a/b` is the field b of a
    forms: tuple[Shape, ...] = ANY_SHAPE  # written any other way, it counts as absent
    # `manifest`: the agent's first plugin.json. `manifests`: the first that has the key.
    # `either`: its plugin.json, or the entry if there is none.
    of: Literal["manifest", "manifests", "entry", "either"] = "manifest"
    overrides: bool = False  # what was found before it under the same name


Place = str | Key  # text is a path in the plugin
# Of each inner tuple the first place that exists is read, and what they hold is added up.
Layout = Mapping[ComponentKind, tuple[tuple[Place, ...], ...]]


@dataclass(frozen=True)
class PartRules:
    usual: Layout
    runs_hook: Callable[[Hook], bool]
    standard: Layout | None = None  # for a plugin.json of the Agent Plugins standard
    without_manifest: Layout | None = None
    subfolders: bool = True  # of commands and subagents
    takes_command: Callable[[Document], bool] | None = None  # by default, all
