"""Finds providers' tokens with Kingfisher. It only scans: nothing here asks a provider whether a token works."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from catalog_gen.cache import cache_folder

if TYPE_CHECKING:
    from kingfisher_sdk import Finding, Scanner

# These rules go by a value's place and not by its form, so they report the examples in documentation.
_RULES_LEFT_OFF = ("betterleaks.curl-auth-", "betterleaks.generic-")
_LONG_WORD = re.compile(r"[\w-][\w-]{15,}+", re.A)  # A lone first character lets the engine skip ahead.
_URL_WITH_PASSWORD = re.compile(r"://[^\s/:@]{0,200}:[^\s/@]{1,200}@", re.A)
_WORDS = re.compile(r"[a-z]*+(?:[_-]++[a-z]*+)++|[A-Z]*+(?:[_-]++[A-Z]*+)++")
# Many rules want a space or a quote after a token, which prose and Markdown need not have.
_WITHOUT_PUNCTUATION = bytes(byte if re.match(rb"[\w\n.:/+=@-]", bytes([byte])) else 32 for byte in range(256))
_WITHOUT_JOINTS = bytes.maketrans(b".:/+=@", b" " * 6)
_AT_WORDS_EDGE = re.compile(rb"[._](?:(?=_?\s)|(?<=\s_)|(?<=\s__))")
_ESCAPED_BREAK = re.compile(rb"\\[nrt]")
_PRINTABLE = re.compile(rb"[ -~\n]{16,}")


def tokens_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Yields the start and end of each token, and the name of the rule that found it."""
    if all(_WORDS.fullmatch(word[0]) for word in _LONG_WORD.finditer(text)) and not _URL_WITH_PASSWORD.search(text):
        return  # This spares the scanner's start-up.
    data = text.encode("ascii", "replace").replace(b"\0", b" ")  # One byte for each character keeps the offsets.
    spaced = _ESCAPED_BREAK.sub(b"  ", data).translate(_WITHOUT_PUNCTUATION)
    spaced = _AT_WORDS_EDGE.sub(b" ", b" " + spaced + b" ")[1:]
    for variant in (data, spaced, spaced.translate(_WITHOUT_JOINTS)):
        found = _scanner().scan(variant)
        if any(map(_is_token, found)):
            # A token's other half, such as the secret beside an AWS key's id, is a finding that is not `visible`.
            for each in found:
                if _is_token(each) or (not each.visible and "secret" in each.rule_id):
                    yield each.location["start_offset"], each.location["end_offset"], _name(each)


def token_in_binary(name: str, data: bytes) -> str:
    """Returns the name of a rule that finds a token in the file's strings, or in an archive's members."""
    from kingfisher_sdk import ScanInput, expand_archives  # noqa: PLC0415 - only a command that scans loads it

    members = [data]
    with suppress(RuntimeError, ValueError, OSError):  # An archive that cannot be opened is scanned as it is.
        members = [each.data or b"" for each in expand_archives([ScanInput(path=name, data=data)], depth=2)]
    strings = [string for member in members for string in _PRINTABLE.findall(member)]
    # Many formats put a string's length before it, in a byte that can read as a letter.
    strings += [string[1:] for string in strings]
    return next((rule for _, _, rule in tokens_in(b"\n".join(strings).decode())), "")


def _is_token(finding: "Finding") -> bool:
    return finding.visible and not finding.rule_id.startswith(_RULES_LEFT_OFF)


def _name(finding: "Finding") -> str:
    return re.split("[./]", finding.rule_id)[-1]


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner  # noqa: PLC0415 - only a command that scans loads it

    return Scanner(Rules(cache_dir=os.environ.get("KF_RULE_CACHE_DIR") or cache_folder("scanner")))
