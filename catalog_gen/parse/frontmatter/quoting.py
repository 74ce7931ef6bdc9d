"""Proposes ways to quote one top-level entry of frontmatter. They add only quotes, and the caller tests them."""

import re
from collections.abc import Iterator

import yaml

from catalog_gen.parse.frontmatter.yaml_fields import PROSE_KEYS, REMARK, LimitError, parse_fields

_TEXT_KEYS = ("name", "argument-hint", *PROSE_KEYS)
_ENTRY = re.compile(r"([^:\r\n]+:\s+)(\S.*)", re.S)
_NESTED = re.compile(r"([ \t]*(?:- +|(?:- +)?(?P<key>[\w.-]+): +))(\S.*)", re.S)
_FLAT_LIST = re.compile(r"\[[^\[\]{}]*\]")
_ITEM = re.compile(r"""(?:"[^"]*"|'[^']*'|\([^()]*\)|[^,\s\[\]]|\s++(?=[^,\]]))++""")
_SPACE = " \t\r\n"


def quotings(key: str, lines: list[str], cut: set[int]) -> Iterator[str]:
    """Yields quoted versions of an entry. `cut` has the indexes of the lines where a `#` cuts a value short."""
    end = len(lines)
    while end > 1 and lines[end - 1].lstrip(_SPACE)[:1] in ("", "#"):
        end -= 1
    entry = _ENTRY.fullmatch("".join(lines[:end]))
    if entry and (key in _TEXT_KEYS or (entry[1].endswith(" ") and not re.search(r"[\r\n]", entry[1]))):
        yield entry[1] + _quoted_value(key, entry[2]) + "".join(lines[end:])
    yield lines[0] + "".join(_nested(line, number in cut) for number, line in enumerate(lines[1:], 1))


def _nested(line: str, is_cut: bool) -> str:
    found = _NESTED.fullmatch(line)
    if not found or (not is_cut and _is_valid(f"key: {found[3]}")):
        return line
    return found[1] + _quoted_value(found["key"] or "", found[3])


def _quoted_value(key: str, text: str) -> str:
    remark = None if key in PROSE_KEYS else REMARK.search(text)
    value = text[: remark.start() if remark else None].rstrip(_SPACE)
    rest = text[len(value) :]
    if value[0] in "\"'|>":
        return text
    if key not in _TEXT_KEYS and value[0] in "[{":
        if _FLAT_LIST.fullmatch(value):
            return _ITEM.sub(_quoted_item, value) + rest
        if not re.match(r"\[[^\[\]{}]*\]\s*[^\s,\]]|\{\{", value):
            return text  # A list or a mapping was meant, and text would be wrong.
    return _quoted(value) + rest


def _quoted_item(found: re.Match[str]) -> str:
    item = found[0].lstrip()
    return found[0] if _is_valid(f"key: [{item}]") else found[0].removesuffix(item) + _quoted(item)


def _quoted(value: str) -> str:
    if '"' in value or "\\" in value:
        return "'{}'".format(value.replace("'", "''"))
    return f'"{value}"'


def _is_valid(text: str) -> bool:
    try:
        parse_fields(text.encode(errors="surrogateescape").decode(errors="replace"), 1)
    except (yaml.YAMLError, LimitError):
        return False
    return True
