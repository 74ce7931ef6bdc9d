"""Parses and validates a published index, which anyone may have written."""

from typing import Any

import msgspec
import yaml

from catalog_gen import limits
from catalog_gen.model.index import Index
from catalog_gen.parse.decode import decode
from catalog_gen.text import printable, shorten

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DEPTH = 2 * limits.YAML_DEPTH  # An entry's metadata may be as deep as frontmatter.


class BadIndexError(Exception):
    """A published index cannot be used. The message is a clause that says why."""


def is_web_page(data: bytes) -> bool:
    return data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def parse_index(data: bytes) -> Index:
    text = decode(data)[0]
    try:
        found = _as_text(msgspec.json.decode(text) if text.lstrip().startswith("{") else _load_yaml(text), _DEPTH)
    except (yaml.YAMLError, ValueError, msgspec.DecodeError, RecursionError):
        raise BadIndexError("it is not valid JSON or YAML") from None
    if not isinstance(found, dict) or "schema_version" not in found:
        raise BadIndexError("it has no `schema_version`")
    if found["schema_version"] != 1:
        raise BadIndexError("its `schema_version` is not 1, so it may need a later catalog-gen")
    try:
        return msgspec.convert({"shadowed": [], "skipped": [], "findings": []} | found, Index)
    except msgspec.ValidationError as error:
        raise BadIndexError(shorten(printable(str(error)), 200)) from None


def _load_yaml(text: str) -> Any:
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent) or depth > _DEPTH:
            raise BadIndexError("it has YAML aliases, or is nested too deeply")
    return yaml.load(text, _LOADER)


def _as_text(value: Any, depth: int) -> Any:
    """Makes every string printable, since escapes can spell characters that would drive a terminal."""
    if depth < 0:
        raise BadIndexError("it is nested too deeply")
    if isinstance(value, dict):
        return {printable(str(key)): _as_text(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item, depth - 1) for item in value]
    return value if isinstance(value, int | float | None) else printable(str(value))
