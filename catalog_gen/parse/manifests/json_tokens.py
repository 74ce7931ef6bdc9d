"""The values of a JSON text and where they stand, even with comments, repeated keys, mistakes or no end."""

import re
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))|(?P<mark>[{}\[\]:,])"""
    r"""|"(?P<double>(?:[^"\\\n]|\\[^\n]?)*+)"?|'(?P<single>(?:[^'\\\n]|\\[^\n]?)*+)'?|(?P<bare>[^\s{}\[\]:,"]++)""",
    re.S,
)
_OPENING = re.compile(rb"""(?:\s|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/)*+(?:\[\s*+)*+\{\s*+(?:["'/]|\w++\s*+:)""")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


@dataclass(eq=False)
class Place:
    """An object or a list, or the text around them all."""

    key: str = ""  # in lower case; what is in a list has the list's
    is_list: bool = False
    parent: "Place | None" = None
    depth: int = 0


@dataclass
class Scalar:
    text: str
    start: int
    end: int
    key: str
    place: Place
    follows_key: bool = False


def is_json(name: str, data: bytes) -> bool:
    """By its name, or by how it opens in any encoding."""
    if ".json" in name.rpartition("/")[2].lower():
        return True
    return bool(_OPENING.match(data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")))


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else _LETTERS.get(found[2], found[2]), text)


class Tokens:
    def __init__(self, text: str) -> None:
        self.places = [Place()]  # each after its parent
        self.values: list[Scalar] = []
        self.comments: list[Scalar] = []
        self.is_broken = False  # a text that only stops early is not
        place, key, before = self.places[0], "", ","
        for token in _TOKEN.finditer(text):
            mark = token["mark"]
            own_key = key if before == ":" else place.key if place.is_list else ""
            if token["comment"]:
                self.comments.append(Scalar(token[0], *token.span(), "", place))
                continue
            if mark in ("{", "["):
                self.is_broken |= bool(place.parent) and before not in (("[", ",") if place.is_list else (":",))
                place = Place(own_key, mark == "[", place, place.depth + 1)
                self.places.append(place)
            elif mark in ("}", "]"):
                self.is_broken |= not place.parent or place.is_list != (mark == "]") or before in ("key", ":")
                place = place.parent or place
            elif mark == ":":
                self.is_broken |= before != "key"
                key = self.values.pop().text.lower() if before == "key" else ""
            elif mark == ",":
                self.is_broken |= before == "key"
            else:
                is_in_order = before in ("[", ",") if place.is_list else before == ":"
                # A key is taken for a value until its colon comes.
                may_be_key = not place.is_list and before != ":" and (before in ("{", ",") or not token["bare"])
                self.is_broken |= not place.parent or not (is_in_order or (may_be_key and before in ("{", ",")))
                value = token["bare"] or unescaped(token["double"] or token["single"] or "")
                self.values.append(Scalar(value, *token.span(), own_key, place, before == ":"))
                mark = "key" if may_be_key else "value"
            before = mark
