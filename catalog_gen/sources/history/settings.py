"""Reads the settings' annotations as they were before and after each commit that changed the file."""

import os
from collections.abc import Collection

import msgspec

from catalog_gen.config.project import parent_config, parse_config, plugin_options
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import fill
from catalog_gen.model.history import SettingsEdit
from catalog_gen.model.settings import Annotation
from catalog_gen.sources.history.log import GitLog


def file_with_annotations(config_file: str) -> str:
    """Returns the settings file that has the annotations: this one, or one that it inherits from."""
    with open(config_file, "rb") as file:
        data = file.read()
    parent = parent_config(config_file, parse_config(config_file, data))
    return file_with_annotations(parent) if parent and not _annotations(config_file, data) else config_file


def settings_edits(log: GitLog, cut_off: Collection[str], commit_template: str) -> list[SettingsEdit]:
    """Returns the edits to the settings, newest first, from a log of that one file. Raises GitError."""
    edits = [(commit, edit) for commit in log.commits(cut_off) for edit in commit.edits]
    blobs = log.blobs({blob for _, edit in edits for blob in (edit.old, edit.new) if blob})
    name = os.path.basename(log.folders[0])
    by_blob = {id: _annotations(name, data) for id, data in blobs.items()} | {"": ()}
    return [
        SettingsEdit(
            each.id, each.time, fill(commit_template, commit=each.id), by_blob.get(edit.old), by_blob.get(edit.new)
        )
        for each, edit in edits
    ]


def _annotations(path: str, data: bytes) -> tuple[Annotation, ...] | None:
    """Other settings are not looked at, since an old file may have some that are refused today."""
    try:
        options = plugin_options(parse_config(path, data))
        typed = options.get("annotations") if isinstance(options, dict) else None
        return msgspec.convert(typed or (), tuple[Annotation, ...])
    except (CatalogError, msgspec.ValidationError):
        return None
