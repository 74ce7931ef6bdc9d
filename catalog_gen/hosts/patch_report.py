"""A review's patch as text, and as Markdown that is folded and cut to fit."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import quote as quote_url

from catalog_gen.hosts.quoting import code_span, fitting, fitting_list, size_of, spelt_out
from catalog_gen.model.review import FilePatch, Patch
from catalog_gen.text import count

_NO_FILE = "No file that ships has changed."
_LEFT_OUT_BYTES = 3_000  # This is kept for the names of the files that do not fit.
_FRAME_BYTES = 400  # This is kept for the fold, and the sentence on what was left out.
_LEAST_CUT_BYTES = 1_000  # A shorter beginning tells too little.


def patch_as_text(patch: Patch) -> Iterator[str]:
    yield from ("", "Patch:" if patch.files else _NO_FILE)
    yield from (f"Compare {spelt_out(each.name)}: {spelt_out(each.url)}" for each in patch.comparisons)
    for file in patch.files:
        yield from ("", _headline(file, spelt_out), *_lines(file))


def patch_as_markdown(patch: Patch, room: int) -> str:
    urls = ((code_span(each.name), quote_url(each.url, safe=":/?&=%")) for each in patch.comparisons)
    links = [f"{name}: [compare the two commits]({url})" for name, url in urls]
    blocks = ["### Patch", fitting_list(links, room // 5)]
    if not patch.files:
        return "\n\n".join(filter(None, [*blocks, _NO_FILE]))
    shown, short = _fitted(patch, room - size_of(blocks) - _LEFT_OUT_BYTES - _FRAME_BYTES)
    blocks += [f"<details><summary>{count(len(patch.files), 'file')}, what runs first</summary>", *shown, "</details>"]
    if short:
        notice = f"**Left out, to fit GitHub's limit: all or part of {count(len(short), 'file')}.**"
        blocks += [f"{notice} `--patch --format text` prints all.", fitting_list(short, _LEFT_OUT_BYTES, advice="")]
    return "\n\n".join(filter(None, blocks))


def _fitted(patch: Patch, room: int) -> tuple[list[str], list[str]]:
    """Returns the blocks that fit, and a line on each file that is not there in full."""
    shown, short = [], []
    files = sorted(patch.files, key=lambda file: (not file.runs, len(file.diff)))
    for file in files:
        lines = _lines(file)
        block = _block(file, lines)
        if size_of([block, ""]) > room:
            # Half of the room stays for the files after it.
            share = room if file is files[-1] else room // 2
            frame = size_of([_headline(file, code_span), _fence(lines) * 2]) + 100
            kept = list(fitting(lines, share - frame)) if share >= _LEAST_CUT_BYTES else []
            amount = f": {len(lines) - len(kept):,} of {count(len(lines), 'line')}" if lines else ""
            short.append(f"{_headline(file, code_span)}{amount}")
            if not kept:
                continue
            block = f"{_block(file, kept)}\n\n**Cut here: {count(len(lines) - len(kept), 'line')} left out.**"
        shown.append(block)
        room -= size_of([block, ""])
    return shown, short


def _lines(file: FilePatch) -> list[str]:
    return file.diff.split("\n")[:-1]


def _block(file: FilePatch, lines: list[str]) -> str:
    headline, fence = _headline(file, code_span), _fence(lines)
    return "\n".join([headline, "", f"{fence}diff", *lines, fence]) if lines else headline


def _fence(lines: list[str]) -> str:
    """Returns a fence longer than any run of backticks in the lines, so that they cannot close it."""
    return "`" * (1 + max(map(len, re.findall("``+", "\n".join(lines))), default=2))


def _headline(file: FilePatch, quote: Callable[[str], str]) -> str:
    where = f" in {quote(file.repository)}" if file.repository else ""
    was = f", was {quote(file.old_path)}" if file.old_path else ""
    notes = f" ({'; '.join(file.notes)})" if file.notes else ""
    return f"{file.kind} {quote(file.path)}{where}{was}{notes}"
