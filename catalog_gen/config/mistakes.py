"""Says what is wrong with a value that msgspec refused, from the type that it should have."""

import operator
import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import inspect

from catalog_gen.text import suggest

Mistake = tuple[str, str]  # The setting's key, and the problem.

_LIST = "a list, such as [a, b]", (list, tuple, set, frozenset)
_MAPPING = "a mapping, such as {key: value}", (Mapping,)
_TEXT = "text (put it in quotes)", (str,)
_KINDS: dict[type, tuple[str, tuple[type, ...]]] = {
    inspect.BoolType: ("true or false", (bool,)),
    inspect.IntType: ("a whole number", (int,)),
    inspect.FloatType: ("a number", (int, float)),
    inspect.StrType: _TEXT,
    inspect.LiteralType: _TEXT,
    inspect.StructType: _MAPPING,
    inspect.DictType: _MAPPING,
    inspect.ListType: _LIST,
    inspect.VarTupleType: _LIST,
    inspect.TupleType: _LIST,
    inspect.NoneType: ("", (type(None),)),
}
_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}


def mistakes_in(value: Any, wanted: inspect.Type, key: str = "") -> Iterator[Mistake]:
    choices = wanted.types if isinstance(wanted, inspect.UnionType) else (wanted,)
    if not all(type(choice) in _KINDS for choice in choices):
        return
    fitting = next((choice for choice in choices if _fits(value, choice)), None)
    if fitting is None:
        words = dict.fromkeys(_KINDS[type(choice)][0] for choice in choices)
        yield key, f"it must be {' or '.join(filter(None, words))}."
    else:
        yield from _inside(value, fitting, key)


def _fits(value: object, wanted: inspect.Type) -> bool:
    types = _KINDS[type(wanted)][1]
    return bool in types if isinstance(value, bool) else isinstance(value, types)


def _inside(value: Any, wanted: inspect.Type, key: str) -> Iterator[Mistake]:
    match wanted:
        case inspect.StructType():
            yield from _in_struct(value, wanted, key)
        case inspect.DictType():
            for name, item in value.items():
                yield from mistakes_in(name, wanted.key_type, f"{key}.{name}")
                yield from mistakes_in(item, wanted.value_type, f"{key}.{name}")
        case inspect.CollectionType():
            for number, item in enumerate(value):
                yield from mistakes_in(item, wanted.item_type, f"{key}[{number}]")
        case inspect.TupleType() if len(value) != len(wanted.item_types):
            yield key, f"it must be a list of {len(wanted.item_types)}."
        case inspect.TupleType():
            for number, (item, kind) in enumerate(zip(value, wanted.item_types, strict=True)):
                yield from mistakes_in(item, kind, f"{key}[{number}]")
        case inspect.LiteralType() if value not in wanted.values:
            yield key, f"`{value}` is not allowed. {suggest(value, map(str, wanted.values))}"
        case inspect.StrType() if wanted.pattern and not re.search(wanted.pattern, value):
            yield key, f"it must match `{wanted.pattern}`."
        case inspect.IntType() | inspect.FloatType():
            for bound, words in _BOUNDS.items():
                if (limit := getattr(wanted, bound)) is not None and not getattr(operator, bound)(value, limit):
                    yield key, f"it must be {words} {limit:g}."


def _in_struct(value: Mapping[Any, Any], wanted: inspect.StructType, key: str) -> Iterator[Mistake]:
    fields = {field.encode_name: field for field in wanted.fields}
    for name, item in value.items():
        place = f"{key}.{name}" if key else str(name)
        if name in fields:
            yield from mistakes_in(item, fields[name].type, place)
        else:
            yield place, f"there is no such setting. {suggest(str(name), fields)}"
    for name, field in fields.items():
        if field.required and name not in value:
            yield key, f"add `{name}`."
