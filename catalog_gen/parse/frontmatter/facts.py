"""Turns fields, in all the shapes that people write them, into the facts of a skill."""

import json
import re
import unicodedata
from collections.abc import Iterator

from catalog_gen.model.skills import Facts, Parameter
from catalog_gen.model.texts import Document, Field, Value
from catalog_gen.parse.frontmatter.document import whole_number
from catalog_gen.text import one_line

_TRUE = ("true", "yes", "on", "1")
_FALSE = ("false", "no", "off", "0", "")
_UNINDEXED = ("paths", "related-skills", "related_skills", "type")
_TOOL = re.compile(r"""[^\s,()\[\]"']+(?:\((?:[^()]|\([^()]*+\))*+\))?""")
_COMMA_ITEM = re.compile(r"(?:\{[^{}]*+\}|[^,，、\n])+")


def read_facts(document: Document, capability: Document | None, folder_name: str) -> Facts:
    """Where both files are present, capability.yaml wins field by field, as it does in Codebolt."""
    fields = {**document.fields, **(capability.fields if capability else {})}
    values = {key: field.value for key, field in fields.items()}
    metadata = values.pop("metadata") if isinstance(values.get("metadata"), dict) else {}
    if values.get("metadata") == "":
        del values["metadata"]
    assert isinstance(metadata, dict)
    metadata = dict(metadata)

    def take(*keys: str) -> Value:
        """Removes what it returns: whatever is left at the end is shown as other metadata."""
        for mapping in (values, metadata):
            for key in keys:
                if mapping.get(key):
                    return mapping.pop(key)
        return ""

    def typed(key: str) -> str:
        values.pop(key, None)
        return _typed(fields.get(key))

    # The index has no field for these, so they stay in its `metadata`.
    unindexed = {key: value for key, value in (metadata | values).items() if key in _UNINDEXED}
    priority = whole_number(take("priority"))
    return Facts(
        name=unicodedata.normalize("NFC", one_line(typed("name")) or folder_name),
        description=typed("description"),
        when_to_use=flatten(take("when_to_use", "when-to-use")),
        triggers=_unique([*_items(values.pop("triggers", "")), *_items(metadata.pop("triggers", ""))]),
        priority=100 if priority is None else priority,
        version=flatten(take("version")),
        author=person(take("author")),
        owner=person(take("owner", "owners", "maintainer", "maintainers")),
        license=flatten(take("license")),
        tags=_unique(_items(take("tags"))),
        allowed_tools=tools_in(take("allowed-tools", "allowed_tools")),
        argument_hint=typed("argument-hint"),
        paths=_unique(_items(values.pop("paths", ""))),
        related=_unique(_items(take("related-skills", "related_skills"))),
        deprecated=_deprecation(take("deprecated"), values.get("status") or metadata.get("status") or ""),
        user_only=_is_true(values.get("disable-model-invocation", "")),
        model_only=flatten(values.get("user-invocable") or "true").lower() in _FALSE,
        internal=_is_true(metadata.get("internal", "")),
        capability_type=(flatten(take("type")) or "skill") if capability else "",
        inputs=_parameters(values, "inputs"),
        outputs=_parameters(values, "outputs"),
        other=tuple((key, flatten(value)) for key, value in (*values.items(), *metadata.items()) if value),
        metadata=json.dumps(metadata | values | unindexed),
    )


def _typed(field: Field | None) -> str:
    """Text that YAML took for a collection, such as `[town]`, is given as it was typed."""
    if field is None:
        return ""
    if isinstance(field.value, str) or field.raw[:1] not in "[{":
        return flatten(field.value)
    return field.raw


def flatten(value: Value) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list):
        return ", ".join(flatten(item) for item in value)
    return "; ".join(f"{key}: {flatten(item)}" for key, item in value.items())


def person(value: Value) -> str:
    if isinstance(value, dict) and value.get("name"):
        return person(value["name"])
    return one_line(flatten(value))


def _items(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        text = value.strip()
        listed = text.startswith("[") and text.endswith("]")  # YAML refuses a list such as `[/go, @ops]`.
        for item in _COMMA_ITEM.findall(text[1:-1] if listed else text):
            yield item.strip().strip("\"'") if listed else item
    elif isinstance(value, list):
        yield from map(flatten, value)
    else:
        for group in value.values():
            yield from _items(group)


def _unique(items: Iterator[str] | list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(one_line, items))))


def tools_in(value: Value) -> tuple[str, ...]:
    return _unique(_TOOL.findall(flatten(value)))


def _is_true(value: Value) -> bool:
    return flatten(value).lower() in _TRUE


def _deprecation(deprecated: Value, status: Value) -> str:
    if flatten(deprecated).lower() not in (*_TRUE, *_FALSE):
        return flatten(deprecated)
    return "This skill is deprecated." if _is_true(deprecated) or flatten(status).lower() == "deprecated" else ""


def _parameters(values: dict[str, Value], key: str) -> tuple[Parameter, ...]:
    listed = values.get(key)
    if isinstance(listed, dict):
        listed = [
            {"name": name, **(spec if isinstance(spec, dict) else {"description": spec})}
            for name, spec in listed.items()
        ]
    if not isinstance(listed, list):
        return ()
    del values[key]
    specs = [item if isinstance(item, dict) and "name" in item else {"name": item} for item in listed]
    return tuple(
        Parameter(
            name=flatten(spec["name"]),
            type=flatten(spec.get("type", "")),
            description=flatten(spec.get("description", "")),
            required=_is_true(spec.get("required", "")),
            default=flatten(spec.get("default", "")),
        )
        for spec in specs
    )
