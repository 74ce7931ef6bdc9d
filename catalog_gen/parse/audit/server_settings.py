"""Masks servers' values in TOML, YAML and frontmatter, where Codex's settings and a subagent declare them."""

import re
from collections.abc import Iterator
from contextlib import suppress

import yaml

from catalog_gen.parse.decode import decode

_DECLARES = re.compile(rb"(?i)mcp_?servers")
_GROUPS = ("env", "headers", "http_headers")
_FRONTMATTER = re.compile(r"\s*---\s*\n.*?\n(?=---)", re.S)
_GROUP = rf"(?:{'|'.join(_GROUPS)})"
# A table of its own, an inline table, or a dotted key.
_TOML_GROUP = re.compile(rf"(?m)^\[.*\.{_GROUP}\].*\n(?:(?!\[).*\n?)*|\b{_GROUP} *= *\{{.*|\b{_GROUP}\.[\w-]+ *=.*")
_TOML_VALUE = re.compile(r"""(?s)= *("{3}.*?"{3}|'{3}.*?'{3}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')""")
_REFERENCE = re.compile(r"""["']?(?:Bearer )?\$\{\w+\}["']?""")


def masked_settings(name: str, data: bytes) -> bytes:
    """The same lines without those values, or nothing if there are none."""
    extension = name.lower().rpartition(".")[2]
    if extension not in ("toml", "yaml", "yml", "md") or not _DECLARES.search(data):
        return b""
    text = decode(data)[0]
    if extension == "toml":
        groups = _TOML_GROUP.finditer(text)
        values = [value.span(1) for group in groups for value in _TOML_VALUE.finditer(text, *group.span())]
    elif extension == "md":
        values = list(_in_yaml(header[0])) if (header := _FRONTMATTER.match(text)) else []
    else:
        values = list(_in_yaml(text))
    parts, position = [], 0
    for start, end in values:
        if not _REFERENCE.fullmatch(text, start, end):
            parts += [text[position:start], '"…"', "\n" * text.count("\n", start, end)]
            position = end
    return "".join([*parts, text[position:]]).encode() if parts else b""


def _in_yaml(text: str) -> Iterator[tuple[int, int]]:
    """By tokens, so that what comes before a mistake is still masked."""
    keys, last = [""], None
    with suppress(yaml.YAMLError):
        for token in yaml.scan(text, yaml.BaseLoader):
            if isinstance(
                token, yaml.BlockMappingStartToken | yaml.FlowMappingStartToken | yaml.BlockSequenceStartToken
            ):
                keys.append("")
            elif isinstance(token, yaml.BlockEndToken | yaml.FlowMappingEndToken) and len(keys) > 1:
                keys.pop()
            elif isinstance(token, yaml.ScalarToken) and isinstance(last, yaml.KeyToken):
                keys[-1] = token.value
            elif isinstance(token, yaml.ScalarToken) and any(key in _GROUPS for key in keys):
                yield token.start_mark.index, token.end_mark.index
            last = token
