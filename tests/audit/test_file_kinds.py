"""A file is prose, a picture, a font or data only if its name and its content agree."""

import pytest

from catalog_gen.model.skills import BundledFile
from catalog_gen.parse.audit.file_kinds import kind_of


def kind(path, content="words", executable=False, head=b"\x89PNG"):
    """A content of None is binary."""
    data = content.encode() if isinstance(content, str) else content or b""
    size = 9 if content is None else len(data)
    return kind_of(BundledFile(path, path, size, "", content is not None, executable, False, data, head=head))


@pytest.mark.parametrize(
    ("expected", "paths"),
    [
        ("prose", "a.md A.MD notes.txt LICENSE LICENSE-MIT Dockerfile.md a.md.template a.html a.tex"),
        ("data", "a.json a.yaml a.csv a.xsd .gitignore a.json.example"),
        ("code", "a.go .mcp.json a.RS a.ipynb x.py.template license.py Makefile Dockerfile.dev CMakeLists.txt"),
        ("code", "pyproject.toml requirements-dev.txt requirements.in requirements/a.txt compose.yaml"),
        ("code", ".github/workflows/a.yml package.json"),
        ("unknown", "a.png a.ttf a.new a tool.template .npmrc"),
    ],
)
def test_a_text_file(expected, paths):
    assert {path: kind(path) for path in paths.split()} == dict.fromkeys(paths.split(), expected)


def test_a_binary_file():
    expected = {"a.png": "picture", "a.woff2": "font", "a.exe": "code"}
    expected |= dict.fromkeys(("a.zip", "a.docx", "a.pkl", "a.pdf", "a.md", "a.json", "a.svg", "LICENSE"), "unknown")
    assert {path: kind(path, None) for path in expected} == expected
    assert kind("a.png", None, head=b"\x7fELF") == "unknown"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("path", "plain", "active"),
    [
        ("a.md", "# Title", "#!/bin/sh\nls"),
        ("a.svg", "<svg><text>one = 1</text></svg>", '<svg onload="go()"/>'),
        ("a.html", "<p>A script</p>", "<SCRIPT>go()</SCRIPT>"),
        ("a.json", '{"description": "run: a command"}', '{"a": [{"command": "go"}]}'),
        ("a.json", '{"transcript": "a"}', '{"c\\u006fmmand": "go"}'),
        ("a.yaml", "name: run", "steps:\n  - run: go"),
        ("a.toml", "[tool]\na = 1", "[tool.scripts]\na = 'go'"),
        ("a.tex", "\\input{a}", "\\write18{go}"),
    ],
)
def test_content_makes_it_code(path, plain, active, encoding):
    assert kind(path, plain.encode(encoding)) in ("prose", "picture", "data")
    assert kind(path, active.encode(encoding)) == "code"


def test_the_mode_counts_where_nothing_else_speaks():
    assert [kind(path, executable=True) for path in ("a.md", "LICENSE", "tool")] == ["prose", "prose", "code"]
    assert [kind(path, None, executable=True) for path in ("a.png", "tool")] == ["picture", "code"]
