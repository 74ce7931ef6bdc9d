import os

from catalog_gen.config.layout import urls_of
from catalog_gen.config.project import open_project
from catalog_gen.errors import CatalogError
from catalog_gen.model.index import (
    AgentVerdict,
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
)
from catalog_gen.pipeline import take_snapshot
from catalog_gen.query.index import build_index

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
    "load_index",
]


def load_index(
    *sources: str | os.PathLike[str],
    config_file: str | os.PathLike[str] | None = None,
    agent: str | None = None,
    offline: bool = False,
) -> Index:
    """Returns the index that `catalog-gen index` prints for the same arguments.

    Raises CatalogError for a bad setting, or a source that is missing or cannot be fetched.
    """
    project = open_project(
        [os.fspath(source) for source in sources], os.fspath(config_file) if config_file else None, offline
    )
    return build_index(take_snapshot(project, agent), urls_of(project), agent)
