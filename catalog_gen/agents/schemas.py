"""The constraints that a marketplace and a plugin.json must meet before an agent loads anything from them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from catalog_gen.parse.manifests.read import Manifest, list_of, mapping_of, text_of


@dataclass(frozen=True)
class Constraint:
    wanted: str
    accepts: Callable[[Any], object]
    required: bool = False


Constraints = Mapping[str, Constraint]  # The key `a.b` means the field b inside a.


def matching(wanted: str, pattern: str, required: bool = False) -> Constraint:
    return Constraint(wanted, lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.S), required)


def each(constraint: Constraint, inline: bool = False) -> Constraint:
    """Accepts one value or a list of them. With `inline`, an object may take the place of a path."""

    def accepts(value: object) -> bool:
        items = value if isinstance(value, list) else [value]
        return all(constraint.accepts(item) or (inline and isinstance(item, dict)) for item in items)

    return Constraint(constraint.wanted, accepts)


TEXT = matching("text", ".*")
WORD = matching("a name without spaces", r"\S+", required=True)
URL = matching("a URL", r"[A-Za-z][A-Za-z0-9+.-]*:.+")
EMAIL = matching("an email address", r"|[^@\s]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}")
PATH = matching("a path that begins with `./`", r"\.(?:/.*)?")
TEXTS = Constraint("a list of texts", lambda value: isinstance(value, list) and all(map(TEXT.accepts, value)))
OBJECT = Constraint("an object", lambda value: isinstance(value, dict))
_PERSON = Constraint("an object with a `name`", lambda value: TEXT.accepts(mapping_of(value).get("name")))
OWNER = Constraint(_PERSON.wanted, _PERSON.accepts, required=True)
SOURCE = Constraint("a path or an object", lambda value: isinstance(value, str | dict), required=True)

DESCRIPTIVE = {
    **dict.fromkeys(("description", "version", "license", "repository"), TEXT),
    **dict.fromkeys(("keywords", "tags"), TEXTS),
    "author": _PERSON,
    "homepage": URL,
    "strict": Constraint("true or false", lambda value: isinstance(value, bool)),
}
# The Agent Plugins standard requires these of its plugin.json, besides `$schema`.
STANDARD = {
    "name": matching(
        "a name of small letters, digits, dots and hyphens",
        r"(?!.*(?:--|\.\.))[a-z0-9](?:[a-z0-9.-]{0,62}[a-z0-9])?",
        required=True,
    ),
    **dict.fromkeys(("description", "version", "license", "repository", "homepage"), TEXT),
    "keywords": TEXTS,
    "author": Constraint(
        "an object with only `name`, `email` and `url`",
        lambda value: (
            isinstance(value, dict)
            and all(key in ("name", "email", "url") and TEXT.accepts(text) for key, text in value.items())
        ),
    ),
}


@dataclass(frozen=True)
class Schema:
    marketplace: Constraints = field(default_factory=dict)
    every_entry: Constraints = field(default_factory=dict)  # One entry that fails these voids the marketplace.
    entry: Constraints = field(default_factory=dict)
    manifest: Constraints = field(default_factory=dict)
    standard_versions: tuple[str, ...] = ()  # The versions of the Agent Plugins standard that the agent reads.
    bom: bool = False  # The agent tolerates a byte order mark.


def unmet(constraints: Constraints, data: Mapping[str, Any]) -> str:
    """Returns a clause about the first constraint that `data` fails, if there is one."""
    for name, constraint in constraints.items():
        outer, _, key = name.rpartition(".")
        fields = mapping_of(data.get(outer)) if outer else data
        if (key in fields or constraint.required) and not constraint.accepts(fields.get(key)):
            return f"`{name}` is not {constraint.wanted}"
    return ""


def marketplace_fault(schema: Schema, manifest: Manifest) -> str:
    """Says why the agent takes no plugin at all from this marketplace, if so."""
    if manifest.is_loose or (manifest.oddity and not schema.bom):
        return "marketplace.json is not plain JSON"
    if fault := unmet(schema.marketplace, manifest.data):
        return f"in marketplace.json, {fault}"
    for entry in map(mapping_of, list_of(manifest.data.get("plugins"))):
        if fault := unmet(schema.every_entry, entry):
            return f"in the marketplace's entry `{text_of(entry.get('name'))}`, {fault}, which voids every entry"
    return ""
