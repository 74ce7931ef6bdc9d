"""The word index as files for `ranking.js`: one sorted table, cut into shards that are fetched as they are needed."""

import hashlib
from collections.abc import Mapping
from operator import sub

import msgspec

from catalog_gen.model.urls import SEARCH
from catalog_gen.parse.language.words import DOTNET, LONGEST_WORD, SHORTEST_NUMBER, STOP_WORDS, UNSPACED
from catalog_gen.query.search.tuning import TUNING
from catalog_gen.query.search.word_index import WordIndex

_SHARD_BYTES = 12_000


def content_name(data: bytes) -> str:
    """Names a file by its content, so that a browser's cache cannot mistake it for another build's."""
    return hashlib.sha256(data).hexdigest()[:10]


def index_files(index: WordIndex, more: Mapping[str, object], about: Mapping[str, object]) -> dict[str, bytes]:
    """Returns the search index's files by their paths in the site. `more` joins the table, and `about` the manifest."""
    shards: list[dict[str, msgspec.Raw]] = [{}]
    size = 0
    table = _table(index) | {key: msgspec.json.encode(value) for key, value in more.items()}
    for key in sorted(table, key=lambda key: key.encode("utf-16-be")):  # JavaScript compares in this order.
        length = len(key) + len(table[key])
        if size and size + length > _SHARD_BYTES:
            shards.append({})
            size = 0
        shards[-1][key] = msgspec.Raw(table[key])
        size += length
    encoded = list(map(msgspec.json.encode, shards))
    names = list(map(content_name, encoded))
    files = {f"{SEARCH}/{name}.json": data for name, data in zip(names, encoded, strict=True)}
    manifest = {
        "version": content_name("".join(names).encode()),
        "files": names,
        "skills": index.size,
        "shadowed": index.shadowed,
        "shards": [next(iter(shard), "") for shard in shards],
        "tuning": TUNING,
        "stopWords": sorted(STOP_WORDS),
        "unspaced": UNSPACED,
        "dotnet": DOTNET.pattern,
        "longestWord": LONGEST_WORD,
        "shortestNumber": SHORTEST_NUMBER,
    }
    return files | {f"{SEARCH}/manifest.json": msgspec.json.encode(manifest | dict(about))}


def _table(index: WordIndex) -> dict[str, bytes]:
    """A mark after a word says what the key is for, so that all about one word is likely to be in one shard."""
    encode = msgspec.json.encode
    table = {f"{word} =": encode(stem) for word, stem in index.stems.items() if stem != word}
    entries = index.entries()
    while entries:
        stem, entry = entries.popitem()
        for word, postings in entry.forms.items():
            if len(postings) > 1:
                entry.forms[word] = list(map(sub, postings, [0, *postings]))  # Differences have fewer digits.
        table[f"{stem} :"] = encode(entry)
    table |= {f"{prefix} ^": encode(found) for prefix, found in index.by_prefix.items()}
    table |= {f"{word} !": encode(found) for word, found in index.triggers.items()}
    table |= {f"#{length}": encode(found) for length, found in index.names_by_length.items()}
    table |= {f"%{name}": encode(found) for name, found in index.renamed.items()}
    table |= {f"~{length}": encode(found) for length, found in index.by_length.items()}
    return table | {f"={name}": encode(found) for name, found in index.names.items()}
