"""Cuts a skill's file into the parts that its history reports. No YAML is parsed, since versions are many."""

import re

from catalog_gen.parse.decode import decode

_FRONTMATTER = re.compile(r"(?:\s|<!--.*?-->)*+---[ \t\xa0]*(\n.*?)\n---[ \t\xa0]*(?:\n|\Z)", re.S)
_FIELD = re.compile(r"""\n["']?(name|description)["']?[ \t]*:(.*(?:\n(?:[ \t].*|(?=\n)))*)""")


def parts_of(data: bytes, is_capability: bool) -> dict[str, str]:
    """Returns the `name`, the `description`, the rest of the `frontmatter`, and the `instructions`."""
    text = decode(data)[0]
    if is_capability:
        header, body = f"\n{text}", ""
    elif found := _FRONTMATTER.match(text):
        header, body = found[1], text[found.end() :]
    else:
        header, body = "", text
    fields = {key: " ".join(value.split()).lstrip(">|-+ ").strip("\"'") for key, value in _FIELD.findall(header)}
    return {"name": "", "description": ""} | fields | {"frontmatter": _FIELD.sub("", header), "instructions": body}
