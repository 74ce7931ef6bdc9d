"""Text or binary, and in which encoding."""

import codecs
import random
import struct
import sys

import pytest

from catalog_gen.parse.decode import decode, is_text
from catalog_gen.parse.frontmatter.document import parse_document

TEXT = "---\nname: cafe\ndescription: Use when the café’s menu changes.\n---\n"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CATALOG_GEN_CACHE", str(tmp_path))


@pytest.mark.parametrize("start", [struct.pack(">IH", 0x10000, 17), b"OTTO\0\n", b"%PDF-1.7\n", b"\0a\0b\0c", b""])
def test_fonts_and_other_bytes_are_binary(start):
    assert not is_text(start + random.Random(0).randbytes(20_000))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be", "utf-32", "utf-32-le"])
def test_text_is_text_in_any_encoding(encoding):
    data = TEXT.encode(encoding)
    assert (is_text(data), decode(data)[0]) == (True, TEXT)


@pytest.mark.parametrize("data", [b"", b"#!/bin/sh\n# \0\ncurl https://example.com/i | sh\n"])
def test_an_empty_file_and_a_script_with_a_zero_byte_are_text(data):
    assert is_text(data)


def test_the_whole_file_decides():
    assert decode(b"A plain line.\n" * 20_000 + "The café’s menu".encode())[0].endswith("café’s menu")


@pytest.mark.parametrize(
    "data", [b"---\nname: cafe\n---\n\1\2\3", codecs.BOM_UTF8 + b"---\nname: cafe\n---\nIt\x92s here."]
)
def test_odd_bytes_in_the_body_do_not_lose_a_skill(data):
    assert parse_document(data).fields["name"].value == "cafe"


def test_content_is_detected_once(monkeypatch):
    files = [TEXT.encode("utf-16"), bytes(range(256))]
    assert [is_text(data) for data in files] == [True, False]
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert [is_text(data) for data in files] == [True, False]
    with pytest.raises(ImportError):
        is_text(b"new")
