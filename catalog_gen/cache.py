"""Results kept on disk by content. Losing or damaging any of it costs time and nothing else."""

import contextlib
import hashlib
import os
import re
import sys
import time
import uuid
import zlib
from collections import defaultdict
from collections.abc import Callable, Container
from functools import cache
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from platformdirs import user_cache_dir

T = TypeVar("T")
Shard = tuple[str, str]  # It is a part's name, and the first character of its keys.
Entries = dict[Shard, dict[str, msgspec.Raw]]
_FOLDER = "records"
_DIGEST_LENGTH = 64
UNUSED_SECONDS = 14 * 24 * 3600


def cache_folder(*parts: str) -> str:
    folder = os.environ.get("CATALOG_GEN_CACHE") or user_cache_dir("catalog-gen", appauthor=False)
    return os.path.join(os.path.abspath(os.path.expanduser(folder)), *parts)  # git is run from other folders


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of_values(*values: object) -> str:
    return digest(ascii(values).encode())


def read_cached(name: str) -> bytes | None:
    """Returns what was last written under this name, unless it is damaged or another version wrote it."""
    path = _path(name)
    try:
        with open(path, "rb") as file:
            checksum, data = file.read(4), file.read()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return data if checksum == _checksum(path, data) else None


def write_cached(name: str, data: bytes) -> None:
    path, draft = _path(name), cache_folder(_FOLDER, f"{uuid.uuid4().hex}.tmp")
    with contextlib.suppress(OSError):
        os.makedirs(os.path.dirname(draft), mode=0o700, exist_ok=True)
        with open(draft, "wb") as file:
            file.writelines([_checksum(path, data), data])
        os.replace(draft, path)


def _path(name: str) -> str:
    return cache_folder(_FOLDER, digest(code_version() + os.fsencode(name)))


def _checksum(path: str, data: bytes) -> bytes:
    """It covers the file's name too, so that an intact file under the wrong name is refused."""
    return zlib.crc32(data, zlib.crc32(os.path.basename(path).encode())).to_bytes(4)


def _delete_unused() -> None:
    oldest = time.time() - UNUSED_SECONDS
    with contextlib.suppress(OSError), os.scandir(cache_folder(_FOLDER)) as entries:
        for entry in entries:
            if entry.stat().st_mtime < oldest:
                os.unlink(entry.path)


class Part(Generic[T]):
    """One kind of result in a store."""

    def __init__(self, name: str, kind: type[T]) -> None:
        self.name, self.decode = name, msgspec.msgpack.Decoder(kind).decode

    def shard(self, key: str) -> Shard:
        return self.name, key[0]


class Store:
    """Results by key. A key begins with the digest of the file that the result was made from.

    Each part is kept in sixteen shards, which is far quicker than a file for each result. A shard is read only if it
    is asked for, and written only if it has changed. A store without a name is only in memory.
    """

    def __init__(self, name: str = "", spare: int = 0) -> None:
        """A shard keeps the results that a run has used, and up to `spare` of the others."""
        self._name, self._spare = name, spare
        self._stored: Entries = {}
        self._used: Entries = defaultdict(dict)
        self._changed: set[Shard] = set()
        self._new: Entries = defaultdict(dict)

    def _packed(self, shard: Shard, key: str) -> msgspec.Raw | None:
        if shard not in self._stored:
            data = self._name and read_cached(f"{shard} {self._name}")
            self._stored[shard] = msgspec.msgpack.decode(data, type=dict[str, msgspec.Raw]) if data else {}
        used = self._used[shard]
        if found := used.get(key) or self._stored[shard].get(key):
            used[key] = found
        return found

    def has(self, part: Part[T], key: str) -> bool:
        return self._packed(part.shard(key), key) is not None

    def find(self, part: Part[T], key: str) -> T | None:
        found = self._packed(part.shard(key), key)
        return part.decode(found) if found else None

    def put(self, part: Part[T], key: str, result: T) -> None:
        self.add({part.shard(key): {key: msgspec.Raw(msgspec.msgpack.encode(result))}})

    def get(self, part: Part[T], key: str, make: Callable[[], T]) -> T:
        result = self.find(part, key)
        if result is None:
            result = make()
            self.put(part, key, result)
        return result

    def add(self, entries: Entries) -> None:
        for shard, results in entries.items():
            self._used[shard] |= results
            self._new[shard] |= results
            self._changed.add(shard)

    def take_new(self) -> Entries:
        """Returns what was added since the last call, so that a child can hand it to its parent."""
        new, self._new = self._new, defaultdict(dict)
        return new

    def discard(self, digests: Container[str], but: Part[T]) -> None:
        """Drops what was made from these files."""
        for (part, _), results in self._used.items():
            for key in [key for key in results if key[:_DIGEST_LENGTH] in digests and part != but.name]:
                del results[key]

    def save(self) -> None:
        if self._name and self._changed:
            for shard in self._changed:
                spare = dict(islice(reversed(self._stored.get(shard, {}).items()), self._spare))
                write_cached(f"{shard} {self._name}", msgspec.msgpack.encode(spare | self._used[shard]))
            _delete_unused()
            self._changed.clear()


@cache
def code_version() -> bytes:
    """Hashes the package and its dependencies, since an install from git changes while its version number stays."""
    version = hashlib.sha256(sys.version.encode())
    for file in sorted(Path(__file__).parent.rglob("*.py")):
        version.update(file.read_bytes())
    for requirement in metadata.requires("catalog-gen") or ():
        if 'extra == "dev"' not in requirement:
            with contextlib.suppress(metadata.PackageNotFoundError):  # an extra
                name = re.split(r"[^\w.-]", requirement)[0]
                version.update(f"{name} {metadata.version(name)}".encode())
    return version.digest()
