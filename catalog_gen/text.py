"""Small text helpers that every stage shares."""

import difflib
import hashlib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# Controls would drive a terminal, and surrogates (from undecodable file names) cannot be written as UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, length: int) -> str:
    text = one_line(text[: length * 4])
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


@lru_cache(maxsize=1 << 14)  # A build asks for each skill's about twenty times.
def slug(text: str, length: int = 64) -> str:
    """Returns lowercase ASCII that is safe in a path on any file system. It may be empty."""
    letters = unicodedata.normalize("NFKD", text[: length * 4]).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", letters.lower())[:length].strip("-")


def stable_id(label: str, *identity: str) -> str:
    """Makes a readable id that depends only on its own subject, so that its neighbours never change it."""
    digest = hashlib.sha256("\0".join(identity).encode("utf-8", "surrogateescape")).hexdigest()
    return f"{slug(label) or 'x'}-{digest[:10]}"


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + ("es" if noun.endswith("sh") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def series(words: Iterable[str], most: int = 8, joint: str = "and") -> str:
    """Joins items as `a, b and c`, and cuts the list short after `most`."""
    items = list(words)
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def byte_size(size: int) -> str:
    if size < 1024:
        return f"{size} B"
    return f"{size / 1024:.0f} KB" if size < 1024**2 else f"{size / 1024**2:.1f} MB".replace(".0", "")


def suggest(word: str, known: Iterable[str]) -> str:
    """Suggests the nearest choice for a mistyped word."""
    choices = list(known)
    near = difflib.get_close_matches(word, choices, 1)
    return f"Did you mean `{near[0]}`?" if near else f"Use one of: {', '.join(choices)}."
