"""Recognises a skill's own file in a copy, without parsing its YAML: a history has thousands of versions."""

import base64
import hashlib
import re
import zlib
from bisect import bisect
from contextlib import suppress
from itertools import pairwise

from catalog_gen.model.origins import Sketch, TextPrint
from catalog_gen.parse.revisions import parts_of

SKETCH_SIZE = 40
_HASH_BYTES = 3
_WORD_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256)).lower()
_ENTRY = re.compile(r"""\n(?=[ \t]*+["']?[\w-]++["']?:(?!\S))""")
_YAML_MARKS = re.compile(r"""(?m)^[ \t]*+#.*|[\s"'\[\],>|\\-]+|T00:00:00Z""")
_FROM_INSTALLER = re.compile(r"(?:github\w+|localpath):.*|metadata:", re.S)  # `gh skill install` adds these fields.
_DEPRECATION = re.compile(r"\n?> (Deprecated: .*)\n\n")  # The export adds this notice.


def text_print(data: bytes) -> TextPrint:
    parts = _parts(data)
    entries = (_YAML_MARKS.sub("", entry) for entry in _ENTRY.split(parts["frontmatter"]))
    fields = sorted(entry for entry in entries if entry and not _FROM_INSTALLER.fullmatch(entry))
    content = "\0".join([parts["description"], *fields, parts["instructions"].strip("\n")])
    digest = hashlib.sha256(content.encode(errors="replace")).hexdigest()[:12]
    return TextPrint(parts["name"], digest, tuple(sorted(_hashes(parts))[:SKETCH_SIZE]))


def word_pairs(data: bytes) -> set[int]:
    """Hashes each pair of words in a skill's description and instructions. No formatter changes these."""
    return _hashes(_parts(data))


def _parts(data: bytes) -> dict[str, str]:
    parts = parts_of(data, is_capability=False)
    parts["description"] = _YAML_MARKS.sub(" ", parts["description"]).strip()
    if notice := _DEPRECATION.match(parts["instructions"]):
        parts["instructions"] = parts["instructions"][notice.end() :]
        parts["description"] = parts["description"].removeprefix(_YAML_MARKS.sub(" ", notice[1]).strip()).strip()
    return parts


def _hashes(parts: dict[str, str]) -> set[int]:
    words = f"{parts['description']} {parts['instructions']}".encode(errors="replace").translate(_WORD_BYTES).split()
    return {checksum >> 8 for checksum in map(zlib.crc32, map(b" ".join, pairwise(words)))}


def share_in_common(first: Sketch, second: Sketch) -> float:
    """Estimates how much of two texts is the same, from 0 to 1."""
    # Only up to the last hash of a full sketch are both complete samples of their texts.
    last = min((each[-1] for each in (first, second) if len(each) >= SKETCH_SIZE), default=1 << 8 * _HASH_BYTES)
    first, second = first[: bisect(first, last)], second[: bisect(second, last)]
    return 2 * len(set(first).intersection(second)) / (len(first) + len(second) or 1)


def sketch_as_text(sketch: Sketch) -> str:
    return base64.b64encode(b"".join(value.to_bytes(_HASH_BYTES) for value in sketch)).decode()


def sketch_from_text(text: str) -> Sketch:
    with suppress(ValueError):
        data = base64.b64decode(text)[: SKETCH_SIZE * _HASH_BYTES]
        return tuple(sorted(int.from_bytes(data[at : at + _HASH_BYTES]) for at in range(0, len(data), _HASH_BYTES)))
    return ()
