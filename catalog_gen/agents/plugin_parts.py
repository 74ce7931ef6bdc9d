"""The types that say where an agent looks for a plugin's components, and which of them it loads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from catalog_gen.model.components import ComponentKind
from catalog_gen.model.texts import Document
from catalog_gen.parse.manifests.components import Hook

# A shape says how a value is written. `wrapped` is an object that repeats the key, and brackets mean a list.
Shape = Literal["path", "object", "wrapped", "[path]", "[object]", "[wrapped]"]
PATHS: tuple[Shape, ...] = ("path", "[path]")
ANY_SHAPE: tuple[Shape, ...] = (*PATHS, "object", "[object]", "wrapped", "[wrapped]")


@dataclass(frozen=True)
class Key:
    """A field of a manifest or of the marketplace's entry."""

    name: str  # `a/b` means the field b inside a.
    forms: tuple[Shape, ...] = ANY_SHAPE  # A value of any other shape counts as absent.
    # `manifest`: the agent's first plugin.json. `manifests`: the first that has the key.
    # `either`: its plugin.json, or the entry if there is none.
    of: Literal["manifest", "manifests", "entry", "either"] = "manifest"
    overrides: bool = False  # It replaces what was found earlier under the same name.


Place = str | Key  # A string is a path in the plugin.
# Of each inner tuple the first place that exists is read, and what they hold is added up.
Layout = Mapping[ComponentKind, tuple[tuple[Place, ...], ...]]


@dataclass(frozen=True)
class PartRules:
    usual: Layout
    runs_hook: Callable[[Hook], bool]
    standard: Layout | None = None  # It applies to a plugin.json of the Agent Plugins standard.
    without_manifest: Layout | None = None
    subfolders: bool = True  # The agent also reads the subfolders of commands and subagents.
    takes_command: Callable[[Document], bool] | None = None  # By default, the agent takes every command.
