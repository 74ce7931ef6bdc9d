"""Reads a plugin's folder in an agent's store, to compare it with the export."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress

from catalog_gen import limits
from catalog_gen.sources.file_system import FileSystem


def digests_in(folder: str, counts: Callable[[str], bool]) -> dict[str, str]:
    """Returns the digests of a folder's files by path. What cannot be read has none, and so equals no exported file."""
    found = {}
    for parent, folders, names in os.walk(folder):
        inner = "" if parent == folder else os.path.relpath(parent, folder).replace(os.sep, "/") + "/"
        folders[:] = [name for name in folders if counts(f"{inner}{name}/")]
        for name in (name for name in names if counts(inner + name)):
            found[inner + name] = ""
            with suppress(OSError):
                data = FileSystem().read_bytes(os.path.join(parent, name), limits.BUNDLED_FILE_BYTES)
                found[inner + name] = hashlib.sha256(data).hexdigest()
    return found
