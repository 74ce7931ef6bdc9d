"""A site and an index of agent skills.

The names in `__all__` are the whole public API. Every module below this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.4.0"
__all__ = [
    "AgentVerdict",
    "CatalogError",
    "CollectionEntry",
    "ComponentEntry",
    "ExportedEntry",
    "FindingEntry",
    "Index",
    "OriginEntry",
    "Parameter",
    "PluginEntry",
    "RemovedEntry",
    "RequestEntry",
    "RunEntry",
    "SkillEntry",
    "SkippedEntry",
    "__version__",
    "load_index",
]

if TYPE_CHECKING:
    from catalog_gen._api import (
        AgentVerdict,
        CatalogError,
        CollectionEntry,
        ComponentEntry,
        ExportedEntry,
        FindingEntry,
        Index,
        OriginEntry,
        Parameter,
        PluginEntry,
        RemovedEntry,
        RequestEntry,
        RunEntry,
        SkillEntry,
        SkippedEntry,
        load_index,
    )
else:

    def __getattr__(name):  # imported on first use, so that the command starts quickly
        if name in __all__:
            return getattr(import_module("catalog_gen._api"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
