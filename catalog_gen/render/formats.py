"""The index as JSON and as YAML, its schema, and the block for a prompt."""

import json
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

import msgspec
import yaml

from catalog_gen.model.index import Index, SkillEntry
from catalog_gen.model.skills import Facts
from catalog_gen.text import one_line

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_WORDS = frozenset(("true", "false", "null", "yes", "no", "on", "off", "y", "n"))


def to_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode() + "\n"


def to_yaml(index: Index) -> str:
    """Feeds the emitter directly: `yaml.dump` takes five times as long, deciding what we already know."""
    events = [yaml.StreamStartEvent(), yaml.DocumentStartEvent()], _events(msgspec.to_builtins(index))
    closing = yaml.DocumentEndEvent(), yaml.StreamEndEvent()
    stream = (event for part in (*events, closing) for event in part)
    return str(yaml.emit(stream, Dumper=_DUMPER, allow_unicode=True, width=1 << 30))


def _events(value: Any) -> Iterator[yaml.Event]:
    if isinstance(value, str):
        # Anything that some YAML version could read as a number, date, boolean or null is quoted.
        is_words = value[:1].isalpha() and value.lower() not in _WORDS and value.isprintable()
        yield yaml.ScalarEvent(None, None, (True, True), value, style=None if is_words else '"')
    elif isinstance(value, dict):
        yield yaml.MappingStartEvent(None, None, True)
        for key, item in value.items():
            yield from _events(key)
            yield from _events(item)
        yield yaml.MappingEndEvent()
    elif isinstance(value, list | tuple):
        yield yaml.SequenceStartEvent(None, None, True)
        for item in value:
            yield from _events(item)
        yield yaml.SequenceEndEvent()
    else:
        yield yaml.ScalarEvent(None, None, (True, False), json.dumps(value))


def json_schema() -> str:
    return to_json({"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Index)})


def to_prompt(skills: Iterable[tuple[str, Facts | SkillEntry, str]]) -> str:
    """Lists skills for a prompt, from each one's name, facts and location.

    Each element has one line, so no text can pose as another.
    """
    lines = ["<available_skills>"]
    for name, skill, path in skills:
        fields = {"name": name, "description": skill.description, "when_to_use": skill.when_to_use or ""}
        fields |= {"triggers": ", ".join(skill.triggers), "deprecated": skill.deprecated or "", "location": path}
        shown = (item for item in fields.items() if item[1] or item[0] == "description")
        lines += ["<skill>", *(f"<{key}>{escape(one_line(text), False)}</{key}>" for key, text in shown), "</skill>"]
    return "\n".join([*lines, "</available_skills>\n"])
