"""Searches any file that ships, including one that is too large or too odd to be shown as text."""

import codecs

import msgspec
from msgspec.structs import replace

from catalog_gen.cache import Part
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import BundledFile
from catalog_gen.model.texts import Span
from catalog_gen.parse.audit.hidden import hidden_in
from catalog_gen.parse.audit.runs import script_runs
from catalog_gen.parse.decode import decode, is_text, wide_encoding
from catalog_gen.parse.records import Records
from catalog_gen.sources.bundle import content_of


class Searched(msgspec.Struct, frozen=True):
    """The result of searching one file. Its paths are empty, since it is cached by content."""

    runs: Runs
    invisible: tuple[str, Span] | None = None  # What `hidden_in` found, if the bytes were searched.
    is_binary: bool = False  # Finding nothing in a binary file proves nothing.


_SEARCHES = Part("searches", Searched)


def search(records: Records, file: BundledFile) -> Searched:
    is_odd = b"\0" in file.data or file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    is_plain = file.is_text and not is_odd and not file.masked
    return Searched(records.script_runs(file)) if is_plain else search_bytes(records, file)


def search_bytes(records: Records, file: BundledFile) -> Searched:
    """What is quoted comes from the masked text, but a download that masking hides still counts."""
    if not file.masked:
        return records.store.get(_SEARCHES, file.digest, lambda: _search(content_of(file)))
    return records.store.get(_SEARCHES, f"{records.file_key(file)} {file.digest}", lambda: _search_masked(file))


def _search_masked(file: BundledFile) -> Searched:
    real, shown = _search(content_of(file)), _search(file.masked)
    lines = {each.line for each in shown.runs.piped_downloads}
    hidden = (replace(each, text="(in a masked value)") for each in real.runs.piped_downloads if each.line not in lines)
    runs = replace(shown.runs, piped_downloads=(*shown.runs.piped_downloads, *hidden))
    return Searched(runs, shown.invisible, real.is_binary)


def _search(data: bytes) -> Searched:
    # A shell drops NUL bytes and knows no wide encoding, so a file that claims one is read both ways.
    narrow, is_wide = data.replace(b"\0", b""), bool(wide_encoding(data))
    texts = [decode(data)[0]] if is_wide else []
    texts.append(narrow.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    found = [script_runs(text) for text in texts]
    downloads = {each.line: each for runs in reversed(found) for each in runs.piped_downloads}
    piped = tuple(downloads[line] for line in sorted(downloads))
    if narrow and not is_wide and not is_text(narrow):
        return Searched(Runs(piped_downloads=piped), is_binary=True)
    hosts = {host.text: host for runs in reversed(found) for host in reversed(runs.hosts)}
    return Searched(Runs(hosts=tuple(hosts.values()), piped_downloads=piped), hidden_in(texts[0]))
