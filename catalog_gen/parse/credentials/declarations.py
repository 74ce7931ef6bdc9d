"""Finds the literal secrets in a file that declares servers or hooks."""

import json
import re
from collections.abc import Iterator

from catalog_gen.parse.credentials.literals import (
    SECRET_FLAG,
    SECRET_NAME,
    masked_command,
    masked_secret,
    mixes_letters_and_digits,
)
from catalog_gen.parse.credentials.scalars import Scalar, scalars_in, unescaped

_FRONTMATTER = re.compile(r"(?:[\s\ufeff]|<!--.*?-->)*+---.*?(?:\n---|\Z)", re.S)
# The Markdown parser would miss the fences in scripts, in HTML, in other fences and in files over its limit.
# Each marker has its own pattern, so that a fence inside one of another kind is found too.
_FENCES = {
    marker: re.compile(
        rf"^[ \t]*+(?:[-*+] ++|\d++[.)] ++)?{pattern} *+(?P<label>\w*+)[^\n`]*+\n(?P<code>.*?)(?:^[ \t]*+{marker}|\Z)",
        re.S | re.M,
    )
    for marker, pattern in (("```", "```"), ("````", "`{4,}+"), ("~~~", "~~~"), ("~~~~", "~{4,}+"))
}
_ANCHOR = re.compile(r"&([\w-]++)\s++")
_SETTINGS_FILE = re.compile(r".*\.(?:json|toml|ya?ml).*")
_OPENS_AS_JSON = re.compile(r"""[\s\ufeff]*+(?://[^\n]*+\s*+)*+[\[\s]*+\{\s*+["'/]""")
_DECLARING_FILE = re.compile(r".*(?:mcp|lsp|marketplace|hooks|monitors).*\.json.*")
_DECLARING_KEY = re.compile(
    r"""(?<![\w-])(?:(?:mcp|lsp|context)[_-]?servers|mcp|hooks|monitors|\w{0,9}statusLine)["']?\s*+[:=.\]]"""
    r"""|\btype["']?: *+["']?(?:mcp|stdio|sse)\b""",
    re.I,
)
# In lowercase text, these rule out most files far faster than the patterns above.
_MAY_DECLARE = [
    *(re.compile(rf"""{key}["']?\s*+[:=.\]]""") for key in ("servers", "mcp", "hooks", "monitors", "statusline")),
    re.compile(r"""type["']?: *+["']?(?:mcp|stdio|sse)"""),
]
_MAY_BE_ENTRY = re.compile(r'"(?:command|bash|powershell|url)"')
_COMMAND_KEY = re.compile(
    r"command\w*|bash|powershell|exec|\w+helper|windows|linux|osx|args|if|\w*url|source|registry|\w*servers"
)
_GROUP_KEY = re.compile(r"env|environment|(?:http_)?headers")
_PLAIN_VARIABLE = re.compile(r"python\w*|.*(?:path|dir|home|root|[_-]id|model|version|region|name|user|type|agent)")


def literal_secrets(name: str, text: str) -> list[tuple[int, int, str]]:
    """Returns the start, the end and the masked text of each value that has a secret, in order."""
    secrets = set()
    for offset, part, part_name in _parts(name.lower(), text):
        secrets |= {(offset + start, offset + end, shown) for start, end, shown in _secrets(part_name, part)}
    return sorted(secrets)


def _parts(name: str, text: str) -> Iterator[tuple[int, str, str]]:
    """Yields the parts that may hold a declaration, each with its offset and a file name that gives its format."""
    if _SETTINGS_FILE.fullmatch(name) or _OPENS_AS_JSON.match(text):
        yield 0, text, name
        return
    if header := _FRONTMATTER.match(text):
        yield 0, header[0], ""
    lowercase = text.casefold()
    if not any(pattern.search(lowercase) for pattern in _MAY_DECLARE):
        return
    for marker, pattern in _FENCES.items():
        for fence in pattern.finditer(text, header.end() if header else 0) if marker in text else ():
            extension = f".{fence['label'].lower() or 'json'}"
            if _SETTINGS_FILE.fullmatch(extension) and _DECLARING_KEY.search(fence["code"]):
                yield fence.start("code"), fence["code"], extension


def _secrets(name: str, text: str) -> Iterator[tuple[int, int, str]]:
    values = _declared_values(name, text)
    masked = [_masked(scalar, before) for before, scalar in zip([None, *values], values, strict=False)]
    # A YAML alias gives a value that stands elsewhere, after its anchor.
    aliases = {each.text[1:] for each, shown in zip(values, masked, strict=True) if each.text[:1] == "*" != shown[:1]}
    anchored = {anchor.end() for anchor in _ANCHOR.finditer(text) if anchor[1] in aliases}
    for scalar, shown in zip(values, masked, strict=True):
        shown = masked_secret(scalar.text) if scalar.start in anchored else shown
        if shown == scalar.text:
            continue
        typed = text[scalar.start : scalar.end]
        if (scalar.style == "quoted" and typed[0] == '"') or (scalar.style == "bare" and typed.isdigit()):
            yield scalar.start, scalar.end, json.dumps(shown, ensure_ascii=False)
        elif scalar.style in ("bare", "block"):
            yield scalar.start, scalar.end, typed[: len(typed) - len(typed.lstrip())] + shown.strip()
        elif scalar.style == "quoted" and "\n" in typed:
            yield scalar.start, scalar.end, f"'{shown}'"
        else:
            yield scalar.start, scalar.end, typed.replace(scalar.text.strip(), shown.strip(), 1)


def _declared_values(name: str, text: str) -> list[Scalar]:
    """Returns all the values of a text that declares a server or a hook. Any other text gives none."""
    plain = unescaped(text)
    is_declared = _DECLARING_FILE.fullmatch(name) or _DECLARING_KEY.search(plain)
    if not is_declared and not _MAY_BE_ENTRY.search(plain):
        return []
    values = list(scalars_in(text, is_toml=".toml" in name))
    # A manifest may name a file that has its servers or hooks at the top. A sample request has a URL too.
    entry_keys = {scalar.keys[1] for scalar in values if len(scalar.keys) == 2}
    has_entry = entry_keys & {"command", "bash", "powershell"} or ("url" in entry_keys and "method" not in entry_keys)
    has_server = any(scalar.keys[-3::2] == ("servers", "command") for scalar in values)  # This is VS Code's layout.
    return values if is_declared or has_entry or has_server else []


def _masked(scalar: Scalar, before: Scalar | None) -> str:
    value = scalar.text
    *parents, key = scalar.keys or ("",)
    is_in_group = bool(parents and _GROUP_KEY.fullmatch(parents[-1]))
    if is_in_group and key == "value" and before:
        key = before.text.lower()  # The variables are a list of names and values.
    if scalar.style == "comment":
        return masked_command(value)
    if SECRET_NAME.fullmatch(key) and (is_in_group or key != "key"):
        return masked_secret(value)
    if _COMMAND_KEY.fullmatch(key) or _GROUP_KEY.fullmatch(key):
        return _masked_argument(value, before.text if before and before.keys == scalar.keys else "")
    if not is_in_group:
        return value
    is_password = mixes_letters_and_digits(value, 7) and not _PLAIN_VARIABLE.fullmatch(key)
    return masked_secret(value) if is_password else masked_command(value)


def _masked_argument(argument: str, flag: str) -> str:
    # `-p` is as often a package or a port as a password.
    is_password = flag == "-p" and mixes_letters_and_digits(argument, 7) and not re.search("[@/]", argument)
    if (SECRET_FLAG.fullmatch(flag) or is_password) and not argument.startswith("-"):
        return masked_secret(argument)
    name, separator, value = re.split(r"(: ?|=|\Z)", argument, maxsplit=1)
    is_named = SECRET_NAME.fullmatch(name) and flag in ("-e", "--env", "-H", "--header", "--headers")
    if separator and (is_named or flag in ("-u", "--user")):
        return name + separator + masked_secret(value)
    return masked_command(argument)
