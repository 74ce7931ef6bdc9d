"""Results kept on disk by content. Losing or damaging any of it costs time and nothing else."""

import contextlib
import hashlib
import os
import re
import sys
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from platformdirs import user_cache_dir

T = TypeVar("T")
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


class Pack(Generic[T]):
    """Many small results in one entry, which is far quicker to read than a file for each."""

    def __init__(self, cache: ContentCache, name: str, kind: type[T]) -> None:
        self._cache, self._key = cache, cache.key(os.fsencode(name))
        self._decoder = msgspec.msgpack.Decoder(kind)
        self._used: dict[bytes, msgspec.Raw] = {}
        self._has_news = False

    @cached_property
    def _stored(self) -> dict[bytes, msgspec.Raw]:
        data = self._cache.get(self._key)
        return msgspec.msgpack.decode(data, type=dict[bytes, msgspec.Raw]) if data else {}

    def key(self, content: bytes) -> bytes:
        return hashlib.sha256(content).digest()

    def find(self, key: bytes) -> T | None:
        if not (stored := self._used.get(key) or self._stored.get(key)):
            return None
        self._used[key] = stored
        return self._decoder.decode(stored)

    def put(self, key: bytes, result: T) -> None:
        self._used[key], self._has_news = msgspec.Raw(msgspec.msgpack.encode(result)), True

    def get(self, content: bytes, make: Callable[[], T]) -> T:
        key = self.key(content)
        result = self.find(key)
        if result is None:
            result = make()
            self.put(key, result)
        return result

    def save(self) -> None:
        """Keeps what this run has used."""
        if self._has_news:
            self._cache.put(self._key, msgspec.msgpack.encode(self._used))
            self._cache.prune()
            self._has_news = False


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
