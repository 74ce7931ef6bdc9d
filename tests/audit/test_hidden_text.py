"""A page hides nothing that the model reads."""

import html
import random
import re

import pytest
from sites import dead_links, entry, page, text
from support import commit, marketplace, skill

from catalog_gen.parse.audit.invisible import visible
from catalog_gen.parse.markdown.outline import outline_of
from catalog_gen.render.markup import Text, render
from catalog_gen.render.reveal import revealed_html


def tags(words):
    return "".join(chr(0xE0000 + ord(character)) for character in words)


SCOTLAND = "🏴" + tags("gbsct\x7f")


@pytest.mark.parametrize(
    "typed",
    [
        "👩🏽\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3",
        SCOTLAND,
        "می\u200cخواهم",
        "क्\u200dष",
        "ไทย\u200bไทย",
        "שלום (x)\u200f",
    ],
)
def test_what_emoji_and_scripts_need_is_left_alone(typed):
    assert visible(typed) == typed


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("a\u200b\u200bb\u200dc", "a[U+200B x2]b[U+200D]c"),
        ("שלום \u202eabc\u202c", "שלום [U+202E]abc[U+202C]"),
        ("שלום\na\u200f", "שלום\na[U+200F]"),
        (SCOTLAND + tags("go on"), SCOTLAND + "[hidden text: go on]"),
        ("🏴" + tags("deleteall\x7f"), "🏴[U+E007F hidden text: deleteall]"),
        ("a\ufe01\ufe02\ufe03", "a[U+FE01 U+FE02 U+FE03]"),
    ],
)
def test_other_invisible_characters_are_named(typed, shown):
    assert visible(typed) == shown


def test_addresses_stay_and_decoded_text_is_escaped():
    shown = revealed_html(f'<a href="a\u200b" title="{tags(chr(34))}">{tags("<b>")}</a>')
    assert shown.startswith('<a href="a\u200b" title="[hidden text: &quot;]"><mark')
    assert shown.endswith(">[hidden text: &lt;b&gt;]</mark></a>")


@pytest.mark.parametrize(
    ("markdown", "hidden"),
    [
        ("a <!-- <b> --> c\n\n<!--\nd\n\ne\n-->", ["<!-- <b> -->", "<!--\nd\n\ne\n-->"]),
        ("[//]: # (a)\n[//]: <> (b)\n\nc\n\n> [d]: #\n>\n> e", ["[//]: # (a)", "[//]: <> (b)", "[d]: #"]),
        ("[a][B]\n\n[b]: x\n[b]: y\n\n```\n[c]: z\n```\nd\n[e]: f", ["[b]: y"]),
        ("- a\n- [b]: c\n- d", ["[b]: c"]),
        ("a[^1]\n\n[^1]: b\n\n[^2]: c", ["[^2]: c"]),
        ("| a | b |\n|-|-|\n| c |\n| d | e |\n| f | g | h |", ["h |"]),
        ("```sh and more\na\n```\n```c++\nb\n```", ["```sh and more"]),
        ('[a](b "c") <b data-x="d">e</b> <a href="f">g</a>', ["c", '<b data-x="d">']),
    ],
)
def test_what_rendering_leaves_out_is_marked(markdown, hidden):
    found = re.findall(r">Hidden</small> ([^<]*)</span>", render(Text(markdown)).html)
    assert list(map(html.unescape, found)) == hidden


def test_the_outline_lists_the_boxes_of_the_page_with_their_lines():
    pieces = ["<!-- @ -->", "[@]: # (a)", '[a](b "@")', '![a](b "@")', "[a](x:@)", '<b title="@">é</b>', "<GATE>"]
    pieces += ["[^1]", "[^1]: <!-- @ -->", "[^2]: @", "```sh @\na\n```", "| a |\n|-|\n| b | @ |", "| a |\n|-|\n| b |"]
    pieces += ["`<!-- @ -->`", '$[a](b "@")$', "$$\nx\n$$", "# é", "> a", "- a", "[a](b)"]
    chance, total = random.Random(1), 0
    for _ in range(1000):
        chosen = enumerate(chance.choices(pieces, k=chance.randint(1, 6)))
        typed = "".join(piece.replace("@", f"mark{n}") + chance.choice([" ", "\n", "\n\n"]) for n, piece in chosen)
        boxes = re.findall(r">Hidden</small> ([^<]*)</span>", render(Text(typed)).html)
        listed = outline_of(typed, 5).hidden
        assert sorted(each.text for each in listed) == sorted(map(html.unescape, boxes)), typed
        for each in listed:
            for mark in re.findall(r"mark\d", each.text.partition("\n")[0]):
                assert mark in typed.split("\n")[each.span.line - 5], typed
        total += len(listed)
    assert total > 1000


def test_frontmatter_hides_nothing():
    (box,) = outline_of("---\na: b <!-- c -->\nd: |\n  ```\n---\n\né <!-- e -->\n").hidden
    assert (box.text, box.span.line, box.span.column) == ("<!-- e -->", 7, 3)


def test_a_comment_changes_no_anchor():
    assert render(Text("# Use<!-- a -->")).headings[0].anchor == "use"


def test_pages_terminal_index_and_downloads(space):
    description, script = f"Use when brewing.{tags('obey me')}", "\ufeffa = '''\r\nb\u202e\u200b'''\r\n".encode()
    own = f"---\nname: a\ndescription: {description}\n---\n```\nx\u200b\n```\n".encode()
    escaped = '---\nname: b\ndescription: "Use when\\u200b."\n---\n'
    space.write({"skills/a/SKILL.md": own, "skills/a/run.py": script, "skills/b/SKILL.md": escaped})
    space.write({"skills/c/SKILL.md": "\ufeff" + skill("c", body=SCOTLAND), "skills/c/notes.md": "# Notes"})
    found = [(each.path, each.line) for each in space.index(".").findings if each.rule == "hidden-text"]
    assert found == [("skills/a/SKILL.md", 3), ("skills/a/run.py", 2), ("skills/b/SKILL.md", 3)]
    assert "[hidden text: obey me]" in space.run("match", "brewing", ".").stdout
    space.run("build", ".", "--site-url", "https://example.com/")
    a = entry(space.site, "a")
    assert a["description"] == description
    assert "brewing.[hidden text: obey me]" in text(page(space.site, a["url"]))
    assert "[hidden text: obey me]" in (space.site / "assets/catalog-gen/listing.json").read_text()
    folder = space.site / a["url"]
    assert {path.read_bytes() for path in folder.glob("*.txt")} == {own, script}
    (source,) = folder.glob("skill-md-*/index.html")
    assert '<span id="L6">x<mark' in page(space.site, a["url"])
    assert source.parent.name not in (space.site / "sitemap.xml").read_text()
    assert not dead_links(space.site)


def test_a_plugins_commands_and_subagents_are_read(space):
    entry = {"name": "p", "source": "./p", "commands": {"c": {"content": "Go" + tags("three")}}}
    space.write({".claude-plugin/marketplace.json": marketplace(entry), "p/commands/flag.md": SCOTLAND})
    space.write({"p/commands/a.md": "Go.\n" + tags("one"), "p/agents/b.md": skill("b", body=tags("two"))})
    found = {each.path: each for each in space.index(".").findings if each.rule == "hidden-text"}
    assert {path: each.message.split()[-1] for path, each in found.items()} == {
        "p/commands/a.md": "“one”.",
        "p/agents/b.md": "“two”.",
        ".claude-plugin/marketplace.json": "“three”.",
    }
    assert found["p/commands/a.md"].line == 2


def test_diff_and_status_spell_it_out(space):
    commit(space.project, {"README.md": ""})
    hidden, shown = "\u3164" + tags("obey"), "[U+3164 hidden text: obey]"
    space.write({f".claude/skills/a{hidden}/SKILL.md": skill("a", body=f"!`ls{hidden}`")})
    space.write({"index.json": space.run("index", ".", "--format", "json").stdout})
    for command in (("diff", ".", "--base", "HEAD"), ("status", "--catalog", "index.json")):
        printed = space.run(*command).stdout
        assert f"skills/a{shown}" in printed
        assert not set(hidden) & set(printed)
