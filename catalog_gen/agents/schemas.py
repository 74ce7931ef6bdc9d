"""The terms for what an agent demands of a marketplace and of a plugin.json before it loads anything from them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from catalog_gen.parse.manifests.read import Manifest, list_of, mapping_of, text_of


@dataclass(frozen=True)
class Demand:
    wanted: str
    holds: Callable[[Any], object]
    required: bool = False


Demands = Mapping[str, Demand]  # `a.b` is the field b of a


def matching(wanted: str, pattern: str, required: bool = False) -> Demand:
    return Demand(wanted, lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.S), required)


def each(demand: Demand, inline: bool = False) -> Demand:
    """One value or a list of them. With `inline`, an object may stand in for a path."""

    def holds(value: object) -> bool:
        items = value if isinstance(value, list) else [value]
        return all(demand.holds(item) or (inline and isinstance(item, dict)) for item in items)

    return Demand(demand.wanted, holds)


TEXT = matching("text", ".*")
WORD = matching("a name without spaces", r"\S+", required=True)
URL = matching("a URL", r"[A-Za-z][A-Za-z0-9+.-]*:.+")
EMAIL = matching("an email address", r"|[^@\s]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}")
PATH = matching("a path that begins with `./`", r"\.(?:/.*)?")
TEXTS = Demand("a list of texts", lambda value: isinstance(value, list) and all(map(TEXT.holds, value)))
OBJECT = Demand("an object", lambda value: isinstance(value, dict))
_PERSON = Demand("an object with a `name`", lambda value: TEXT.holds(mapping_of(value).get("name")))
OWNER = Demand(_PERSON.wanted, _PERSON.holds, required=True)
SOURCE = Demand("a path or an object", lambda value: isinstance(value, str | dict), required=True)

DESCRIPTIVE = {
    **dict.fromkeys(("description", "version", "license", "repository"), TEXT),
    **dict.fromkeys(("keywords", "tags"), TEXTS),
    "author": _PERSON,
    "homepage": URL,
    "strict": Demand("true or false", lambda value: isinstance(value, bool)),
}
# What the Agent Plugins standard demands of its plugin.json, besides `$schema`.
STANDARD = {
    "name": matching(
        "a name of small letters, digits, dots and hyphens",
        r"(?!.*(?:--|\.\.))[a-z0-9](?:[a-z0-9.-]{0,62}[a-z0-9])?",
        required=True,
    ),
    **dict.fromkeys(("description", "version", "license", "repository", "homepage"), TEXT),
    "keywords": TEXTS,
    "author": Demand(
        "an object with only `name`, `email` and `url`",
        lambda value: (
            isinstance(value, dict)
            and all(key in ("name", "email", "url") and TEXT.holds(text) for key, text in value.items())
        ),
    ),
}


@dataclass(frozen=True)
class Schema:
    marketplace: Demands = field(default_factory=dict)
    every_entry: Demands = field(default_factory=dict)  # one entry that fails these voids the marketplace
    entry: Demands = field(default_factory=dict)
    manifest: Demands = field(default_factory=dict)
    standard_versions: tuple[str, ...] = ()  # of the Agent Plugins standard
    bom: bool = False  # it tolerates a byte order mark


def unmet(demands: Demands, data: Mapping[str, Any]) -> str:
    """The first demand that `data` fails, as a clause."""
    for name, demand in demands.items():
        outer, _, key = name.rpartition(".")
        fields = mapping_of(data.get(outer)) if outer else data
        if (key in fields or demand.required) and not demand.holds(fields.get(key)):
            return f"`{name}` is not {demand.wanted}"
    return ""


def marketplace_fault(schema: Schema, manifest: Manifest) -> str:
    """Why the agent takes no plugin at all from this marketplace, if so."""
    if manifest.is_loose or (manifest.oddity and not schema.bom):
        return "marketplace.json is not plain JSON"
    if fault := unmet(schema.marketplace, manifest.data):
        return f"in marketplace.json, {fault}"
    for entry in map(mapping_of, list_of(manifest.data.get("plugins"))):
        if fault := unmet(schema.every_entry, entry):
            return f"in the marketplace's entry `{text_of(entry.get('name'))}`, {fault}, which voids every entry"
    return ""
