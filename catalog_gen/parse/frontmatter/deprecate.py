"""Writes a deprecation into a copy of a skill's file."""

import re
from contextlib import suppress

import yaml

from catalog_gen.model.skills import Skill
from catalog_gen.model.texts import Document, Value
from catalog_gen.parse.frontmatter.document import unmasked
from catalog_gen.parse.frontmatter.facts import read_facts
from catalog_gen.parse.frontmatter.yaml_fields import parse_fields

_DESCRIPTION_UNITS = 1024  # These are UTF-16 code units. Copilot refuses a skill with more.
_TEXT = "tag:yaml.org,2002:str"
_NOT_TEXT = re.compile(r"true|false|\d+", re.I)


def with_deprecation(skill: Skill, advice: str) -> bytes:
    """Returns the skill file marked as deprecated, in UTF-8 and strict YAML however the original was saved."""
    # With a backtick it could become an inline command, and some agents end the frontmatter at any three dashes.
    notice = _without_dashes(f"Deprecated: {advice}".replace("`", "'"))
    brief = notice if len(notice) <= 400 else f"{notice[:200]}…{notice[-200:]}"  # The replacement comes last.
    document = unmasked(skill.document)
    description = read_facts(document, skill.capability, "").description
    entries = _entries(document)
    entries.setdefault("name", _scalar(skill.name))
    entries["description"] = _scalar(_fitted(_without_dashes(f"{brief} {description}".strip())))
    header = yaml.MappingNode("tag:yaml.org,2002:map", [(_scalar(key, None), node) for key, node in entries.items()])
    text = yaml.serialize(header, Dumper=yaml.BaseDumper, allow_unicode=True, width=1 << 30)
    return f"---\n{text}---\n\n> {notice}\n\n{document.body}".encode()


def _without_dashes(text: str) -> str:
    return re.sub("-{3,}", "—", text)


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _DESCRIPTION_UNITS:
        return text
    return units[: 2 * _DESCRIPTION_UNITS - 2].decode("utf-16-le", "ignore") + "…"


def _entries(document: Document) -> dict[str, yaml.Node]:
    """Valid YAML keeps each value's type. Otherwise the values are those that were recovered."""
    first = min((field.line for field in document.fields.values()), default=1)
    header = "\n".join(document.header.rstrip().split("\n")[first - 1 : -1]) + "\n"
    with suppress(yaml.YAMLError):
        fields, flaws = parse_fields(header, first)
        if fields and fields == document.fields and not any(flaw.kind == "repeated-key" for flaw in flaws):
            (mapping,) = yaml.compose_all(header, yaml.BaseLoader)
            nodes = (node for _, node in mapping.value)
            return dict(zip(fields, nodes, strict=True))
    return {
        key: _scalar(field.value) if isinstance(field.value, str) and field.kind == "text" else _node(field.value)
        for key, field in document.fields.items()
        if field.kind != "null"
    }


def _node(value: Value) -> yaml.Node:
    if isinstance(value, list):
        return yaml.SequenceNode("tag:yaml.org,2002:seq", list(map(_node, value)))
    if isinstance(value, dict):
        return yaml.MappingNode("tag:yaml.org,2002:map", [(_scalar(k, None), _node(v)) for k, v in value.items()])
    return _scalar(value, None if _NOT_TEXT.fullmatch(value) else '"')


def _scalar(text: str, style: str | None = '"') -> yaml.Node:
    return yaml.ScalarNode(_TEXT, text, style=style)
