"""Finds the characters that a model reads and a person cannot see, and names them."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

_INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufeff\uffa0"
    "\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e007f]+"
    # One selector picks a glyph, and two are a slip. A row of them spells bytes.
    "|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,}"
)
_ASCII = bytes(range(128))
_TAGS = 0xE0000
_BLACK_FLAG = "\U0001f3f4"
# A flag's tags name a country and a region, as in `gbsct`. Anything longer would let a sentence pass for a flag.
_SUBDIVISION = re.compile("[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f")
_JOINED_EMOJI = re.compile("[\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]\u200d[\u2190-\u2bff\U0001f000-\U0001faff]")
_RTL = "\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_RIGHT_TO_LEFT = re.compile(f"[{_RTL}]")
# Joiners are needed by right-to-left scripts, those of South and South-East Asia, Tibetan, Mongolian and Tifinagh.
_JOINING = re.compile(f"[{_RTL}\u0900-\u109f\u1780-\u1cff\u2d30-\u2d7f\ua800-\uabff\U00011000-\U00011fff]")
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u1950-\u1aaf]")  # Thai, Lao, Tibetan, Myanmar, Khmer, Tai
_JOINERS = "\u200c\u200d\u034f\u180e"
_DIRECTIONS = "\u061c\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_LONGEST_NEEDED = 3
_MOST_NAMED = 8


def may_hide(text: str) -> bool:
    """Dropping ASCII first is several times quicker than the pattern."""
    if text.isascii():
        return False
    rest = text.encode(errors="surrogatepass").translate(None, _ASCII)
    return _INVISIBLE.search(rest.decode(errors="surrogatepass")) is not None


def invisible_runs(text: str) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each run of invisible characters that no emoji, flag or script needs."""
    line_end, has_directions = -1, False
    for found in _INVISIBLE.finditer(text) if may_hide(text) else ():
        start, end = found.span()
        if start > line_end:
            line_end = text.find("\n", start) % (len(text) + 1)
            has_directions = _needs_directions(text[text.rfind("\n", 0, start) + 1 : line_end])
        before = text[start - 1] if start else ""
        if before == _BLACK_FLAG and (flag := _SUBDIVISION.match(text, start)):
            start = flag.end()
        if start < end and not _is_needed(before, text[start:end], text[end : end + 1], has_directions):
            yield start, end


def _needs_directions(line: str) -> bool:
    """An override, or an embedding left open, reorders text that is not its own."""
    return (
        _RIGHT_TO_LEFT.search(line) is not None
        and not any(override in line for override in "\u202d\u202e")
        and sum(map(line.count, "\u202a\u202b")) == line.count("\u202c")
        and sum(map(line.count, "\u2066\u2067\u2068")) == line.count("\u2069")
    )


def _is_needed(before: str, run: str, after: str, has_directions: bool) -> bool:
    if len(run) > _LONGEST_NEEDED:
        return False
    if run == "\xad":
        return before.isalpha() and after.isalpha()
    allowed = _DIRECTIONS if has_directions else ""
    if _JOINING.search(before + after):
        allowed += _JOINERS
    if _UNSPACED.search(before + after):
        allowed += "\u200b"
    return not run.strip(allowed) or _JOINED_EMOJI.fullmatch(before + run + after) is not None


def _spells(character: str) -> bool:
    return 0x20 <= ord(character) - _TAGS < 0x7F


def decoded(run: str) -> str:
    """Returns the text that a run's tag characters spell."""
    return "".join(chr(ord(character) - _TAGS) for character in run if _spells(character))


def label(run: str) -> str:
    """Returns a visible label for invisible characters, such as `[U+200B]` or `[hidden text: …]`."""
    repeats = [(other, len(list(same))) for other, same in groupby(each for each in run if not _spells(each))]
    names = [f"U+{ord(other):04X}" + (f" x{times}" if times > 1 else "") for other, times in repeats[:_MOST_NAMED]]
    if more := sum(times for _, times in repeats[_MOST_NAMED:]):
        names.append(f"and {more:,} more")
    if words := decoded(run):
        names.append(f"hidden text: {words}")
    return f"[{' '.join(names)}]"


def visible(text: str, show: Callable[[str], str] = label) -> str:
    parts, position = list[str](), 0
    for start, end in invisible_runs(text):
        parts += text[position:start], show(text[start:end])
        position = end
    return "".join([*parts, text[position:]])
