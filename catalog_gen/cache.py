"""Results kept on disk by content. Losing or damaging any of it costs time and nothing else."""

import contextlib
import hashlib
import os
import re
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from platformdirs import user_cache_dir

T = TypeVar("T")
Entries = dict[str, dict[bytes, msgspec.Raw]]  # by part, and by the digest of the content
UNUSED_SECONDS = 14 * 24 * 3600


def cache_folder(*parts: str) -> str:
    folder = os.environ.get("CATALOG_GEN_CACHE") or user_cache_dir("catalog-gen", appauthor=False)
    return os.path.join(os.path.abspath(os.path.expanduser(folder)), *parts)  # git is run from other folders


@dataclass(frozen=True)
class ContentCache:
    name: str

    def key(self, content: bytes) -> str:
        return hashlib.sha256(code_version() + content).hexdigest()

    def get(self, key: str) -> bytes | None:
        path = cache_folder(self.name, key)
        try:
            with open(path, "rb") as file:
                checksum, data = file.read(32), file.read()
        except OSError:
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return data if checksum == _checksum(key, data) else None

    def put(self, key: str, data: bytes) -> None:
        draft = cache_folder(self.name, f"{uuid.uuid4().hex}.tmp")
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(draft), mode=0o700, exist_ok=True)
            with open(draft, "wb") as file:
                file.write(_checksum(key, data) + data)
            os.replace(draft, cache_folder(self.name, key))

    def prune(self) -> None:
        oldest = time.time() - UNUSED_SECONDS
        with contextlib.suppress(OSError), os.scandir(cache_folder(self.name)) as entries:
            for entry in entries:
                if entry.stat().st_mtime < oldest:
                    os.unlink(entry.path)


def _checksum(key: str, data: bytes) -> bytes:
    """Covers the key too, so that an intact entry under the wrong name is refused."""
    return hashlib.sha256(key.encode() + data).digest()


_RECORDS = ContentCache("records")


class Part(Generic[T]):
    """One kind of result in a store."""

    def __init__(self, name: str, kind: type[T]) -> None:
        self.name, self.decode = name, msgspec.msgpack.Decoder(kind).decode


class Store:
    """One catalog's results, by the content that each was made from. Without a name, it is only in memory.

    Each part is one file, which is far quicker than a file for each result, and is read only if it is asked for.
    """

    def __init__(self, name: str = "") -> None:
        self._name = name
        self._stored: Entries = {}
        self._changed: set[str] = set()
        self.used: Entries = defaultdict(dict)

    def _key(self, part: str) -> str:
        return _RECORDS.key(os.fsencode(f"{part} {self._name}"))

    def packed(self, part: Part[T], content: bytes) -> msgspec.Raw | None:
        if part.name not in self._stored:
            data = self._name and _RECORDS.get(self._key(part.name))
            self._stored[part.name] = msgspec.msgpack.decode(data, type=dict[bytes, msgspec.Raw]) if data else {}
        key, used = hashlib.sha256(content).digest(), self.used[part.name]
        if found := used.get(key) or self._stored[part.name].get(key):
            used[key] = found
        return found

    def find(self, part: Part[T], content: bytes) -> T | None:
        found = self.packed(part, content)
        return part.decode(found) if found else None

    def put(self, part: Part[T], content: bytes, result: T | msgspec.Raw) -> None:
        self.add({part.name: {hashlib.sha256(content).digest(): msgspec.Raw(msgspec.msgpack.encode(result))}})

    def get(self, part: Part[T], content: bytes, make: Callable[[], T]) -> T:
        result = self.find(part, content)
        if result is None:
            result = make()
            self.put(part, content, result)
        return result

    def add(self, entries: Entries) -> None:
        """Takes what another store has worked out, perhaps in another process."""
        for part, results in entries.items():
            self.used[part] |= results
            self._changed.add(part)

    def save(self) -> None:
        """Keeps what this run has used."""
        if self._name and self._changed:
            for part in self._changed:
                _RECORDS.put(self._key(part), msgspec.msgpack.encode(self.used[part]))
            _RECORDS.prune()
            self._changed.clear()


@cache
def code_version() -> bytes:
    """Of the whole package and its dependencies. An install from git changes without changing its version number."""
    digest = hashlib.sha256(sys.version.encode())
    for file in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(file.read_bytes())
    for requirement in metadata.requires("catalog-gen") or ():
        if 'extra == "dev"' not in requirement:
            with contextlib.suppress(metadata.PackageNotFoundError):  # an extra
                name = re.split(r"[^\w.-]", requirement)[0]
                digest.update(f"{name} {metadata.version(name)}".encode())
    return digest.digest()
