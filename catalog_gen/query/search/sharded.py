"""Reads what `shards.py` wrote, as `ranking.js` does: only the shards that a request needs."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from operator import attrgetter
from typing import Annotated, Any, TypeVar

import msgspec

from catalog_gen.model.urls import SEARCH
from catalog_gen.query.search.tuning import TUNING as T
from catalog_gen.query.search.tuning import Tuning
from catalog_gen.query.search.word_index import Occurrences

K = TypeVar("K")
V = TypeVar("V")
Read = Callable[[str], bytes | None]
# Shards can be read only if these settings, which shape their keys and postings, are the same as ours.
_layout = attrgetter("parts", "amounts", "head", "opening", "rest", "file", "unit", "prefix")


class UnusableShardsError(Exception):
    """The shards of the search index are missing or damaged, or another version wrote them."""


class _Manifest(msgspec.Struct):
    skills: Annotated[int, msgspec.Meta(ge=0)]
    shadowed: list[int]
    shards: list[str]
    files: list[Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]+\Z")]]
    tuning: Tuning


class Result(msgspec.Struct):
    id: str
    flags: list[str] = []


class _Lookup(Mapping[K, V]):
    """This mapping can look a key up, but cannot list its keys."""

    def __init__(self, find: Callable[[K], V | None]) -> None:
        self._find = find

    def __getitem__(self, key: K) -> V:
        if (found := self._find(key)) is None:
            raise KeyError(key)
        return found

    def __iter__(self) -> Iterator[K]:
        raise TypeError("listing it would fetch every shard")

    def __len__(self) -> int:
        raise TypeError("counting it would fetch every shard")


class ShardedIndex:
    def __init__(self, read: Read) -> None:
        self._read = read
        manifest = self._file("manifest.json", _Manifest)
        if _layout(manifest.tuning) != _layout(T) or not 0 < len(manifest.files) == len(manifest.shards):
            raise UnusableShardsError
        self._files: list[str] = manifest.files
        self.size: int = manifest.skills
        self.shadowed: list[int] = manifest.shadowed
        self._firsts = [key.encode("utf-16-be") for key in manifest.shards]
        self._shards: dict[int, dict[str, msgspec.Raw]] = {}
        self._entries: dict[str, Occurrences] = {}
        self.in_heads = _Lookup(self._head_posting)
        self.by_prefix = self._table("{} ^", list[str])
        self.by_length = self._table("~{}", list[str])
        self.names_by_length = self._table("#{}", list[str])
        self.renamed = self._table("%{}", list[tuple[int, str]])
        self.triggers = self._table("{} !", list[tuple[int, int, int, str]])

    def entries(self, wanted: Iterable[str]) -> dict[str, Occurrences]:
        return {stem: self._entry(stem) for stem in wanted}

    def stem(self, word: str) -> str | None:
        return self._value(f"{word} =", str) or (word if word in self._entry(word).forms else None)

    def named(self, text: str, or_longer: bool) -> dict[str, list[int]]:
        key = f"={text}"
        numbers = range(self._number(key), self._number(f"{key}\uffff" if or_longer else key) + 1)
        keys = (k for n in numbers for k in self._shard(n) if k == key or (or_longer and k.startswith(key)))
        return {each[1:]: self._value(each, list[int]) or [] for each in keys}

    def offered(self, agent: str) -> set[int]:
        if (marks := self._value(f"@{agent}", str)) is None:
            raise UnusableShardsError
        return {position for position, mark in enumerate(marks) if mark == "1"}

    def result(self, position: int, agent: str | None = None) -> Result:
        """Returns the result at a position. With an agent, it is the variant or copy that the agent loads."""
        loaded = agent and self._value(f"${position}@{agent}", str)
        found: Result | None = self._value(f"${loaded or position}", Result)
        if found is None:
            raise UnusableShardsError
        return found

    def _table(self, key: str, kind: Any) -> Mapping[Any, Any]:
        return _Lookup(lambda name: self._value(key.format(name), kind))

    def _head_posting(self, word: str) -> int | None:
        postings = self._entry(self.stem(word) or word).forms.get(word, ())
        return next((each for each in postings if each // T.amounts % T.parts == T.head), None)

    def _entry(self, stem: str) -> Occurrences:
        if stem not in self._entries:
            entry = self._entries[stem] = self._value(f"{stem} :", Occurrences) or Occurrences()
            entry.forms = {word: list(accumulate(steps)) for word, steps in entry.forms.items()}
        return self._entries[stem]

    def _value(self, key: str, kind: Any) -> Any:
        raw = self._shard(self._number(key)).get(key)
        return None if raw is None else _decode(bytes(raw), kind)

    def _number(self, key: str) -> int:
        return max(0, bisect_right(self._firsts, key.encode("utf-16-be")) - 1)

    def _shard(self, number: int) -> dict[str, msgspec.Raw]:
        if number not in self._shards:
            self._shards[number] = self._file(f"{self._files[number]}.json", dict[str, msgspec.Raw])
        return self._shards[number]

    def _file(self, name: str, kind: Any) -> Any:
        return _decode(self._read(f"{SEARCH}/{name}") or b"", kind)


def _decode(data: bytes, kind: Any) -> Any:
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise UnusableShardsError from None
