"""Reads the JSON files of marketplaces, plugins and agents."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from catalog_gen.model import flaws
from catalog_gen.parse.decode import decode
from catalog_gen.text import one_line, printable

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)|\xa0", re.S)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.S)
_TOKEN = re.compile(rf"({_STRING})(\s*+:)?|[{{}}\[\],]", re.S)
_DEEPEST_PLACE = 12


class ManifestError(Exception):
    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Manifest:
    value: Any
    text: str
    oddity: str = ""  # It describes what a strict parser might refuse.
    is_loose: bool = False  # The text is not strict JSON.
    unmasked: dict[str, Any] | None = None  # It is set if `value` had credentials taken out, and is never shown.

    @property
    def data(self) -> dict[str, Any]:
        return mapping_of(self.value)

    def line_of(self, value: str) -> int:
        """Returns the line where a marketplace's plugin has this name, or a plugin lists this skill folder, or 1."""
        return self._lines.get(text_of(value), 1)

    def line_at(self, keys: tuple[str | int, ...]) -> int:
        """Returns the line of the value that these keys and positions lead to, or else 1."""
        return self._places.get(keys, 1)

    @cached_property
    def _places(self) -> dict[tuple[str | int, ...], int]:
        text = _COMMENT.sub(_blank, self.text) if self.is_loose else self.text
        places: dict[tuple[str | int, ...], int] = {}
        keys: list[str | int] = []
        line, position = 1, 0
        for token in _TOKEN.finditer(text):
            line, position = line + text.count("\n", position, token.start()), token.start()
            if token[0] in ("}", "]"):
                keys.pop()
            elif token[0] == ",":
                keys[-1] = keys[-1] + 1 if isinstance(keys[-1], int) else ""
            else:
                if token[2]:
                    keys[-1] = json.loads(token[1])
                if len(keys) <= _DEEPEST_PLACE:
                    places.setdefault(tuple(keys), line)
                if not token[1]:
                    keys.append(0 if token[0] == "[" else "")
        return places

    @cached_property
    def _lines(self) -> dict[str, int]:
        names = {("plugins", at, "name"): each for at, each in enumerate(list_of(self.data.get("plugins")))}
        folders = {("skills", at): each for at, each in enumerate(list_of(self.data.get("skills")))}
        lines = {text_of(self.data.get("skills")): self.line_at(("skills",))}
        for keys, value in (*names.items(), *folders.items()):
            lines.setdefault(text_of(value), self.line_at(keys))
        return lines | {"": 1}


def parse_manifest(content: bytes) -> Manifest:
    manifest = parse_json(content)
    if not isinstance(manifest.value, dict):
        raise ManifestError("The manifest is not a JSON object.")
    return manifest


def parse_json(content: bytes) -> Manifest:
    text, encoding = decode(content)
    oddity, is_loose = flaws.sentence(encoding[0]) if encoding else "", False
    try:
        try:
            data = json.loads(text)
        except json.JSONDecodeError:
            data = json.loads(_TRAILING_COMMA.sub(_blank, _COMMENT.sub(_blank, text)))
            oddity, is_loose = "The file has a comment, a trailing comma or a no-break space.", True
    except json.JSONDecodeError as error:
        raise ManifestError(f"The manifest is not valid JSON: {error.msg}.", error.lineno) from None
    except (RecursionError, ValueError):
        raise ManifestError("The manifest nests too deeply, or holds a huge number.") from None
    return Manifest(data, text, oddity, is_loose)


def _blank(found: re.Match[str]) -> str:
    """Keeps strings, and the line ends of what it removes."""
    return found[1] or " " + "\n" * found[0].count("\n")


def text_of(value: object) -> str:
    """Returns a manifest's value as one printable line, which is empty unless the value is text or a number."""
    if isinstance(value, dict):
        value = value.get("name")
    return one_line(printable(str(value))) if type(value) in (str, int, float) else ""


def mapping_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
