"""Findings point at the very text, and mistakes are told from data."""

import pytest

from catalog_gen.config.settings import parse_settings
from catalog_gen.errors import CatalogError
from catalog_gen.model.texts import Span
from catalog_gen.parse.decode import decode
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.markdown.outline import outline_of


def test_links_and_names_are_placed_in_characters():
    outline = outline_of('`[a](a.md)`\n\n<GATE>\n<GATE> é [a](a.md) kit:b <img src="c.png">\n', 5)
    assert [(found.text, found.span) for found in (*outline.links, *outline.prefixed_names)] == [
        ("a.md", Span(8, 10, 8, 19)),
        ("c.png", Span(8, 26, 8, 43)),
        ("kit:b", Span(8, 20, 8, 25)),
    ]


@pytest.mark.parametrize("name", ["a", "a: b"], ids=["valid", "recovered"])
def test_a_field_spans_its_key_and_value(name):
    document = parse_document(f"---\nname: {name}\ndescription: >\n  One\n  two.\n\ntags:\n  - x\n---\n".encode())
    assert document.span_of("name") == Span(2, 1, 2, 7 + len(name))
    assert document.span_of("description") == Span(3, 1, 5, 7)
    assert document.span_of("tags") == Span(7, 1, 8, 6)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Café “menü”", "cp1252"), ("用于测试的技能说明", "gbk")],
)
def test_an_older_encoding_is_read(text, encoding):
    read, (flaw,) = decode(f"name: a\ndescription: {text}\n".encode(encoding))
    assert (read, flaw.kind, flaw.line) == (f"name: a\ndescription: {text}\n", "not-utf-8", 2)


def test_a_byte_pasted_into_utf_8_is_reported_at_its_line():
    text, (flaw,) = decode("One — two\nit".encode() + b"\x92s")
    assert (text.splitlines()[1], flaw.kind, flaw.line) == ("it’s", "not-utf-8", 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"profiles": [{"name": "a"}]}, "`profiles[0]`: add `id`."),
        ({"profiles": [{"id": "a", "depth": 0}]}, "`profiles[0].depth`: it must be at least 1."),
        ({"git_timeout": True}, "`git_timeout`: it must be a number."),
        ({"roots": [{"fetch_plugins": 3}]}, "it must be true or false or a list"),
        ({"dismissed_overlaps": [["a"]]}, "`dismissed_overlaps[0]`: it must be a list of 2."),
        ({"path_rules": [{"paths": [], "rules": {"all": "of"}}]}, "`of` is not allowed. Did you mean `off`?"),
    ],
)
def test_a_mistake_in_the_settings_names_its_key(options, message):
    with pytest.raises(CatalogError) as error:
        parse_settings(options)
    assert message in str(error.value)
