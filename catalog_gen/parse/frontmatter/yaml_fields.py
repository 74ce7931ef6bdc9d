"""Reads strict YAML into fields whose scalars stay text.

It uses parser events rather than a loader. That keeps lines and typed text, and stops a
nesting or alias bomb as soon as it passes a limit.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from catalog_gen import limits
from catalog_gen.model.texts import Field, Flaw, Value
from catalog_gen.text import printable, shorten

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PLAIN_KINDS = re.compile(
    r"(?P<null>~|null|Null|NULL|)|(?P<boolean>true|True|TRUE|false|False|FALSE)"
    r"|(?P<number>[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|0x[0-9a-fA-F]+|[-+]?\.inf|\.nan)",
    re.ASCII,
)
_COMMENT = re.compile(r"[ \t]+(#.*)")
REMARK = re.compile(r"[ \t]#(?!\w)[^\r\n]*+[\r\n]*+\Z")  # This is a deliberate comment after a setting.
PROSE_KEYS = ("description", "when_to_use")


class LimitError(Exception):
    pass


def parse_fields(text: str, first_line: int) -> tuple[dict[str, Field], list[Flaw]]:
    """Raises YAMLError unless `text` is one valid mapping, and LimitError past a limit."""
    return _Builder(text, first_line).fields()


class _Builder:
    def __init__(self, text: str, first_line: int) -> None:
        self.text = text
        self.first_line = first_line
        self.events: Iterator[Any] = yaml.parse(text, _PARSER)
        self.anchors: dict[str, tuple[Value, int]] = {}
        self.size = 0
        self.end = 0
        self.flaws: list[Flaw] = []

    def fields(self) -> tuple[dict[str, Field], list[Flaw]]:
        next(self.events)
        if not isinstance(next(self.events), yaml.DocumentStartEvent):
            return {}, []
        if not isinstance(next(self.events), yaml.MappingStartEvent):
            raise yaml.YAMLError("not a mapping")
        fields = {}
        for key, key_event in self.keys(1):
            event = next(self.events)
            value = self.value(event, 1, key)
            raw = self.text[event.start_mark.index : self.end].strip()
            kind = _kind(event, value)
            last_line = self.line(event) + raw.count("\n")
            fields[key] = Field("" if kind == "null" else value, self.line(key_event), raw, kind, last_line)
        if any(isinstance(event, yaml.DocumentStartEvent) for event in self.events):
            raise yaml.YAMLError("several documents")
        return fields, self.flaws

    def keys(self, depth: int) -> Iterator[tuple[str, Any]]:
        seen = set()
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key = self.value(event, depth, "")
            key = key if isinstance(key, str) else self.text[event.start_mark.index : self.end]
            if key in seen:
                self.flaws.append(Flaw("repeated-key", self.line(event), f"`{shorten(key, 40)}`"))
            seen.add(key)
            yield key, event
        self.close(event)

    def value(self, event: Any, depth: int, key: str) -> Value:
        before = self.size
        value: Value
        if depth > limits.YAML_DEPTH:
            raise LimitError(f"its YAML nests more than {limits.YAML_DEPTH} levels deep")
        if isinstance(event, yaml.ScalarEvent):
            value = printable(event.value) if event.style == '"' else event.value
            self.size += len(value)
            self.close(event)
            if not event.style and key:
                self.note_comment(event, key)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise yaml.YAMLError("unknown alias")
            value, size = self.anchors[event.anchor]
            # An alias to a collection may nest it again, so it is charged for the depth it could add.
            self.size += size if isinstance(value, str) else size + limits.YAML_EXPANDED_SIZE // limits.YAML_DEPTH
            self.close(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                value.append(self.value(item, depth + 1, key))
            self.close(item)
        else:
            value = {name: self.value(next(self.events), depth + 1, name) for name, _ in self.keys(depth + 1)}
        self.size += 1
        if self.size > limits.YAML_EXPANDED_SIZE:
            raise LimitError(f"its YAML aliases expand to more than {limits.YAML_EXPANDED_SIZE:,} characters")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = value, self.size - before
        return value

    def close(self, event: Any) -> None:
        self.end = event.end_mark.index

    def line(self, event: Any) -> int:
        return self.first_line + int(event.start_mark.line)

    def note_comment(self, event: Any, key: str) -> None:
        """`# remark` after a setting is meant as a comment; `#4` anywhere, or any `#` in prose, is lost text."""
        comment = _COMMENT.match(self.text, self.end)
        if comment and (key in PROSE_KEYS or re.match(r"#\w", comment[1])):
            self.flaws.append(Flaw("comment", self.first_line + event.end_mark.line, shorten(comment[1], 60)))


def _kind(event: Any, value: Value) -> Any:
    if not isinstance(value, str):
        return "list" if isinstance(value, list) else "mapping"
    plain = isinstance(event, yaml.ScalarEvent) and not (event.style or event.tag) and _PLAIN_KINDS.fullmatch(value)
    return plain.lastgroup if plain else "text"
