"""Work is done once for a text, not once for each thing in it, and the answers stay right."""

import json

import pytest
from support import skill

from catalog_gen import limits
from catalog_gen.parse.manifests.read import parse_manifest
from catalog_gen.parse.markdown.anchors import plain_text
from catalog_gen.parse.markdown.outline import outline_of
from catalog_gen.render.highlight import code_block
from catalog_gen.render.markup import Text, render


def test_each_link_is_placed_on_its_own_line():
    links = ["[a](a.md.bak)", "[a](a.md)", "[b](<b c.md>)", "[c](é_(1).md)", "[d](d\\_&amp;.md 'T')", "[e]: e.md"]
    text = "\n\n".join([*links, '<img src="f.png">']) + "\n\n[e]"
    lines = {link.text: link.span.line for link in outline_of(f"```\n[a](a.md)\n```\n{text}", 0).links}
    assert sorted(lines.values()) == [3, 5, 7, 9, 11, 15, 17]
    assert lines["a.md"] == 5


def test_many_links_into_one_file_each_get_their_own_line(space):
    body = "".join(f"[a](b.md#h{n})\n\n" for n in range(50))
    space.write({"skills/a/SKILL.md": skill("a", body=body), "skills/a/b.md": "# h0"})
    space.configure(roots=["skills"], rules={"broken-anchor": "error"})  # Otherwise they are one finding.
    lines = [finding.line for finding in space.index().findings if finding.rule == "broken-anchor"]
    assert lines == list(range(7, 105, 2))


@pytest.mark.parametrize("comment", ["", '// "b" {'])
def test_a_manifest_line_is_that_of_the_entry_not_of_the_same_word(comment):
    lines = [
        f'{{"name": "b", {comment}',
        '"plugins": [{"name": "a", "tags": ["b", "{"], "author": {"name": "b"}},',
        '{"name": "b"},',
        f'{{"name": {json.dumps("é")}}}],',
        '"commands": "./x", "skills": [',
        '"./x"]}',
    ]
    manifest = parse_manifest("\n".join(lines).encode())
    assert [manifest.line_of(value) for value in ("a", "b", "é", "./x", "absent")] == [2, 3, 4, 6, 1]


@pytest.mark.parametrize(
    ("file", "limit"),
    [("", limits.HIGHLIGHT_CHARS), ("a.js", limits.HIGHLIGHT_SCRIPT_CHARS)],
)
def test_code_is_coloured_up_to_its_limit(file, limit):
    comment = "/*" + "a\n" * (limit // 2 - 3) + "a*/"
    for code, is_coloured in ((f"{comment}\n", True), (f"{comment};\n", False)):
        shown = render(Text(code, file) if file else Text(f"```js\n{code}```")).html
        assert ('class="cm"' in shown) == is_coloured
        assert plain_text(shown) == ("" if file and not is_coloured else code) + ("" if file else "\n")


def test_a_kind_of_token_that_has_no_colour_is_plain():
    assert plain_text(code_block("a b c", "lilypond")) == "a b c"
