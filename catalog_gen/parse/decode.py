"""Decodes bytes to text, however the file was saved."""

import codecs
import re
from functools import partial

from catalog_gen.cache import Part, Store, digest
from catalog_gen.model.texts import Flaw
from catalog_gen.text import printable

# With more to choose from, the few accents in a short Western text are taken for Greek or Hebrew.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "cp1252", "gb18030"]
_WIDE = [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
_SHOWN_AS = {"cp1252": "Windows-1252", "gb18030": "GB18030"}
_ORDINARY = bytes([9, 10, 13, *range(32, 127)])
_SUSPECT = re.compile(rb"[\0-\x7f]|\xc2[\x80-\x9f]|\xef\xbf")
_ENCODING = Part("encodings", str)
# All catalogs share this store, since the settings are decoded before a catalog is known.
ENCODINGS = Store("every catalog", spare=1000)


def encoding_of(data: bytes) -> str:
    """Returns the codec's name, or nothing if the bytes are binary."""
    return ENCODINGS.get(_ENCODING, digest(data), partial(_detect, data))


def _detect(data: bytes) -> str:
    import chardet  # noqa: PLC0415 - it takes a tenth of a second to start, which a run with nothing new is spared

    found = chardet.detect(data, include_encodings=_ENCODINGS + _WIDE, max_bytes=len(data) + 1, compat_names=False)
    return found["encoding"] or ""


def is_text(data: bytes) -> bool:
    return bool(encoding_of(data))


def wide_encoding(data: bytes) -> str | None:
    """Returns the codec's name, if the bytes are UTF-16 or UTF-32."""
    encoding = encoding_of(data)
    return encoding if encoding in _WIDE else None


def decode(data: bytes) -> tuple[str, list[Flaw]]:
    """Returns printable text with Unix line ends, and what was odd about the encoding."""
    return decode_as(data, encoding_of(data))


def decode_as(data: bytes, encoding: str) -> tuple[str, list[Flaw]]:
    # A skill's own file is read even if its control characters make it binary, as agents read it: as UTF-8.
    text = data.removeprefix(codecs.BOM_UTF8).decode(encoding or "utf-8", "replace")
    is_plain = encoding in ("ascii", "utf-8") and "\ufffd" not in text and not data.startswith(codecs.BOM_UTF8)
    flaws = [] if is_plain else _encoding_flaws(data, encoding)
    text = text.lstrip("\ufeff").rstrip("\x1a\0")
    if "\r" in text:
        if "\n" not in text:
            flaws.append(Flaw("cr-line-ends"))
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Dropping the ordinary bytes is several times quicker than the pattern, and almost no file has a control character.
    suspect = flaws or _SUSPECT.search(data.translate(None, _ORDINARY))
    return printable(text) if suspect else text, flaws


def _encoding_flaws(data: bytes, encoding: str) -> list[Flaw]:
    if encoding in _WIDE:
        return [Flaw("utf-16", detail=encoding[:6].upper())]
    flaws = []
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        flaws.append(Flaw("not-utf-8", line, _SHOWN_AS.get(encoding, "\ufffd")))
    if data.startswith(codecs.BOM_UTF8):
        flaws.append(Flaw("bom"))
    return flaws
