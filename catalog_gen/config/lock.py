"""Reads and writes the lock file."""

import json
import os
import re
import tomllib
from collections import Counter

import msgspec

from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import is_commit, redact
from catalog_gen.model.lock import LOCK_FILE, Lock, Locked
from catalog_gen.parse.decode import decode
from catalog_gen.text import printable

_VERSION = 1
_RESTORE = "Restore it from git; or delete it and run `catalog-gen update`, which takes the newest commits."


class _File(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    git: tuple[Locked, ...] = ()


def read_lock(folder: str) -> Lock | None:
    path = os.path.join(folder, LOCK_FILE)
    if not os.path.lexists(path):
        return None
    try:
        with open(path, "rb") as file:
            return parse_lock(decode(file.read())[0])
    except OSError as error:
        raise CatalogError(f"{LOCK_FILE} cannot be read: {error.strerror}. {_RESTORE}") from None


def parse_lock(text: str) -> Lock:
    if marker := re.search(r"^(<{7}|={7}|>{7})", text, re.MULTILINE):
        line = text.count("\n", 0, marker.start()) + 1
        raise CatalogError(
            f"{LOCK_FILE}:{line} has a merge conflict. Keep either side, and run `catalog-gen update` for that source."
        )
    # The version is checked before parsing, since a later format may be anything.
    version = re.search(r"^version *= *(\d{1,9})\b", text, re.MULTILINE)
    if version and int(version[1]) > _VERSION:
        raise CatalogError(
            f"{LOCK_FILE} has format {version[1]}, and this release reads {_VERSION}. Upgrade catalog-gen."
        )
    try:
        file = msgspec.convert(tomllib.loads(text), _File)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise _damaged(str(error)) from None
    if file.version != _VERSION:
        raise _damaged(f"there is no format {file.version}")
    listed = Counter(entry.key for entry in file.git)
    for entry in file.git:
        if not is_commit(entry.commit):
            raise _damaged(f"the `commit` of {entry.repository} is not a full commit")
        if listed[entry.key] > 1:
            raise CatalogError(f"{LOCK_FILE} has {_shown(entry.repository)} twice at one ref. Delete one of the two.")
    return Lock(file.git)


def _shown(text: str) -> str:
    return printable(redact(text))


def _damaged(problem: str) -> CatalogError:
    return CatalogError(f"{LOCK_FILE} is damaged: {_shown(problem)}. {_RESTORE}")


def lock_text(lock: Lock) -> str:
    """Unchanged lines stand between any two commits, so git merges updates of different sources."""
    lines = ["# Written by `catalog-gen update`. Commit it.", f"version = {_VERSION}"]
    for entry in sorted(lock.entries, key=lambda entry: entry.key):
        fields = msgspec.structs.asdict(entry).items()
        lines += [
            "",
            "[[git]]",
            *(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in fields if value),
        ]
    return "\n".join(lines) + "\n"
