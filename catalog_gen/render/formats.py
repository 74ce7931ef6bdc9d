"""The index as JSON and as YAML, its schema, and the block for a prompt."""

import json
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from typing import Any

import msgspec
import yaml

from catalog_gen.model.index import Index, SkillEntry
from catalog_gen.model.skills import Facts
from catalog_gen.text import one_line

_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_MAPPING_START, _MAPPING_END = yaml.MappingStartEvent(None, None, True), yaml.MappingEndEvent()
_LIST_START, _LIST_END = yaml.SequenceStartEvent(None, None, True), yaml.SequenceEndEvent()
_WORDS = frozenset(("true", "false", "null", "yes", "no", "on", "off", "y", "n"))


def to_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode() + "\n"


def to_yaml(index: Index) -> str:
    """Feeds the emitter directly: `yaml.dump` takes five times as long, deciding what we already know."""
    events: list[yaml.Event] = [yaml.StreamStartEvent(), yaml.DocumentStartEvent()]
    _add_events(msgspec.to_builtins(index), events)
    events += yaml.DocumentEndEvent(), yaml.StreamEndEvent()
    return str(yaml.emit(events, Dumper=_DUMPER, allow_unicode=True, width=1 << 30))


def _add_events(value: Any, events: list[yaml.Event]) -> None:
    if isinstance(value, dict):
        events.append(_MAPPING_START)
        for key, item in value.items():
            events.append(_scalar(key))
            _add_events(item, events)
        events.append(_MAPPING_END)
    elif isinstance(value, list | tuple):
        events.append(_LIST_START)
        for item in value:
            _add_events(item, events)
        events.append(_LIST_END)
    else:
        events.append(_scalar(value))


@lru_cache(maxsize=4096, typed=True)  # Every entry has the same keys, and many of the same values.
def _scalar(value: object) -> yaml.ScalarEvent:
    if not isinstance(value, str):
        return yaml.ScalarEvent(None, None, (True, False), json.dumps(value))
    # Anything that some YAML version could read as a number, date, boolean or null is quoted.
    is_words = value[:1].isalpha() and value.lower() not in _WORDS and value.isprintable()
    return yaml.ScalarEvent(None, None, (True, True), value, style=None if is_words else '"')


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
