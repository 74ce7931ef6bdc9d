"""Writes docs/schema.json, for editors: types from the settings' Structs, and descriptions from the manual's tables."""

import json
import re
from pathlib import Path
from typing import get_args

import msgspec

from catalog_gen.agents.profiles import PROFILES
from catalog_gen.model.rules import RULES
from catalog_gen.model.settings import HostKind, Settings

DOCS = Path(__file__).parents[1] / "docs"
FILE = DOCS / "schema.json"
# For each Struct, the page and the heading of its table.
TABLES = {
    "Settings": ("configuration.md", "The catalog"),
    "SourceSettings": ("configuration.md", "A source"),
    "ProfileSettings": ("agents.md", "Choosing agents and adding one"),
}
_SKILLS = "Each is a name, `plugin:name`, an id, a pattern, or a mapping of `name`, `source` and `tag`"
WITHOUT_A_TABLE = {
    "PathRules": {
        "paths": "Patterns as in `.gitignore`",
        "rules": "The severity of each rule, or of `all`, in those paths",
    },
    "Pick": {
        "name": "A skill's name, `plugin:name`, an id or a pattern",
        "source": "The name of the source that the skills come from",
        "tag": "A tag that the skills have",
    },
    "CollectionSettings": {
        "name": "Up to 64 lowercase letters, digits and single hyphens. It becomes a plugin's name",
        "skills": f"Its skills. {_SKILLS}",
        "description": "What the collection is for",
    },
    "Annotation": {
        "skills": f"The skills that it applies to. {_SKILLS}",
        "tags": "Tags to add",
        "owner": "Who owns the skills",
        "deprecated": "`true`, or the reason",
        "replacement": "The skill to use instead",
    },
    "HostSettings": {"kind": "Which kind of host it is", "url": "Its web address, where that is not its SSH name"},
    "ExportSettings": {
        "only": "`collections` ships the collections and nothing else",
        "retired": "Names of plugins that have left the export. Each stays as an empty plugin",
        "name": "The marketplace's name",
        "branch": "The branch that it is published on",
    },
}


def descriptions(struct):
    if struct not in TABLES:
        return WITHOUT_A_TABLE.get(struct, {})
    page, heading = TABLES[struct]
    section = (DOCS / page).read_text("utf-8").partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    head, _, *rows = (re.split(r"(?<!\\)\|", row) for row in re.search(r"(^\|.*\n)+", section, re.M)[0].splitlines())
    column = head.index(" Meaning ")
    return {
        key: re.sub(r"\[(.*?)\]\(.*?\)", r"\1", row[column].strip())
        for row in rows
        for key in re.findall(r"`(\w+)`", row[1])
    }


def _allow(schema, *others):
    """Other forms of a value."""
    about = {key: schema.pop(key) for key in ("description", "default") if key in schema}
    forms = schema.pop("anyOf", None) or [dict(schema)]
    schema.clear()
    schema.update(about, anyOf=forms + [other for other in others if other not in forms])


def _list_in(schema):
    return next(form for form in schema.get("anyOf", [schema]) if form.get("type") == "array")


def _add_short_forms(keys):
    """Those that `config.settings` spells out."""
    settings = keys["Settings"]
    for key in ("roots", "marketplaces"):
        _allow(_list_in(settings[key])["items"], {"type": "string", "description": "A folder, or a git URL"})
    _allow(keys["SourceSettings"]["former_urls"], {"type": "string"})
    _allow(keys["SourceSettings"]["repositories"], {"type": "string"})
    _allow(settings["git_hosts"]["additionalProperties"], {"enum": list(get_args(HostKind))})
    settings["allowed_values"]["additionalProperties"]["items"] = {"type": ["string", "integer", "boolean"]}
    for rules, more in ((settings["rules"], {}), (keys["PathRules"]["rules"], {"all": "Every rule"})):
        about = {rule.name: rule.checks for rule in RULES.values()} | more
        rules["properties"] = {
            name: {"description": text, "allOf": [{"$ref": "#/definitions/Level"}]} for name, text in about.items()
        }
        level, rules["additionalProperties"] = rules["additionalProperties"], False
    _allow(_list_in(settings["agents"])["items"], {"enum": list(PROFILES)})  # Only to offer them.
    for value in settings.values():
        _allow(value, {"type": "null"})
    return {"enum": [*level["enum"], False]}  # YAML 1.1 reads `off` as false.


def schema():
    """For a whole mkdocs.yml, of which it judges only our entry. Draft 7 is the one that all editors read."""
    structs = msgspec.json.schema_components([Settings], ref_template="#/definitions/{name}")[1]
    for name, struct in structs.items():
        struct.pop("description", None)
        about = descriptions(name)
        for key, value in struct["properties"].items():
            assert about.get(key), f"Describe `{key}` of {name} in the manual's table, or in WITHOUT_A_TABLE."
            value["description"] = about[key]
    level = _add_short_forms({name: struct["properties"] for name, struct in structs.items()})
    pair = _list_in(structs["Settings"]["properties"]["dismissed_overlaps"])["items"]
    pair["items"] = pair.pop("prefixItems")
    ours = {"description": "A catalog of agent skills", "anyOf": [{"$ref": "#/definitions/Settings"}, {"type": "null"}]}
    entry = {"properties": {"catalog-gen": ours}}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "mkdocs.yml with catalog-gen",
        "properties": {"plugins": {"items": entry, **entry}},  # MkDocs takes a list or a mapping.
        "definitions": structs | {"Level": level},
    }


def text():
    return json.dumps(schema(), indent=1) + "\n"


if __name__ == "__main__":
    FILE.write_bytes(text().encode())
