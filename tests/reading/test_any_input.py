"""What holds for any input. Seeded: see conftest.py."""

import html
import json
import os
import random
import shlex
import shutil
from contextlib import nullcontext
from html.parser import HTMLParser
from xml.etree import ElementTree

import msgspec
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import REPOSITORY, marketplace, skill

from catalog_gen.config.project import open_project
from catalog_gen.model.flaws import fatal_flaw
from catalog_gen.model.urls import Urls
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.frontmatter.facts import read_facts
from catalog_gen.pipeline import take_snapshot
from catalog_gen.render.bodies import Bodies
from catalog_gen.render.formats import to_json, to_prompt, to_yaml
from catalog_gen.render.markup import Text, render
from catalog_gen.render.site import Site

YAML_PIECES = [
    *("name:", "description:", "metadata:", "triggers:", "inputs:", "priority:", "allowed-tools:", "---", "..."),
    *(" ", "  ", "\t", "\n", "\n", "\r", "- ", "? ", ": ", "#", "|", ">-", "&a ", "*a", "!!set ", "<<: ", "%TAG"),
    *"[]{},'\"\\@`é中😀\ufeff\x85\u2028\0",
    *("word", "1.10", "null", "\\ud800", "\\U99999999"),
]
MARKUP_PIECES = [
    *("<script>go()</script>", "<img src=x onerror=go()>", '"><svg onload=go()>', "' onfocus='go()", "</title>"),
    *("[x](javascript:go())", "<a href=", "<details open>", "</details>", "</div>", "<div>", "<table>", "</table>"),
    *("<!--", "-->", "]]>", "</skill>", "{{ 7*7 }}", "$(go)", "&lt;", "```", "`", "\n", "\n\n", " ", "# ", "> "),
    *("catalog-gen title", "no", "1e3", "中", "\\", "'", '"', ": ", "<", ">", "word"),
]


def joined(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


skill_bytes = st.binary() | joined(YAML_PIECES, 30).map(lambda header: f"---\n{header}\n---\nBody".encode())
keys = st.sampled_from(["name", "source", "skills", "plugins", "path", "url", "metadata", "strict", "hooks", "author"])
leaves = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["./", "./p", "..", "/", "p", "url", "local", "\0", "\ud800"])
)
values = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4), max_leaves=10
)
entries = st.fixed_dictionaries(
    {"name": st.just("p"), "source": st.just("./p") | values},
    optional=dict.fromkeys(["skills", "hooks", "strict"], values),
)
manifest_bytes = st.binary() | (values.map(json.dumps) | entries.map(marketplace) | entries.map(json.dumps)).map(
    str.encode
)


class Tags(HTMLParser):
    """What a page is made of."""

    def __init__(self, markup):
        super().__init__()
        self.names, self.attributes, self.depth = [], [], 0
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.names.append(tag)
        self.attributes += attributes
        self.depth += tag == "div"

    def handle_endtag(self, tag):
        self.depth -= tag == "div"

    def assert_inert(self):
        assert not {"script", "style", "iframe", "object", "form", "title"} & set(self.names)
        assert [name for name, _ in self.attributes if name.startswith("on")] == []
        assert not any(name in ("href", "src") and value.startswith("javascript:") for name, value in self.attributes)
        assert self.depth == 0


@settings(max_examples=600)
@given(skill_bytes, st.booleans())
def test_any_bytes_give_a_named_skill_or_a_fatal_flaw(data, capability):
    document = parse_document(data, capability)
    assert fatal_flaw(document) or document.fields
    assert read_facts(document, None, "folder").name.encode()


@settings(max_examples=60)
@given(st.lists(skill_bytes, min_size=3, max_size=3), manifest_bytes, manifest_bytes)
def test_no_skill_file_vanishes_whatever_it_and_the_manifests_hold(space, skills, market, plugin):
    paths = [".claude/skills/a/SKILL.md", "p/skills/a/SKILL.md", "p/skills/a/inner/SKILL.md"]
    space.write(dict(zip(paths, skills, strict=True)))
    space.write({".claude-plugin/marketplace.json": market, "p/.claude-plugin/plugin.json": plugin})
    index = space.index()
    assert sorted(entry.path for entry in index.skills + index.shadowed + index.skipped) == paths
    mirrors = {f"{folder}/SKILL.md" for each in index.findings for folder in (each.remedy or "").split("`")}
    assert {row.path for row in index.skipped} <= {finding.path for finding in index.findings} | mirrors
    assert yaml.safe_load(to_yaml(index)) == json.loads(to_json(index))


def test_the_order_of_directory_listings_changes_nothing(space, monkeypatch):
    shutil.copytree(REPOSITORY / "examples/marketplace", space.project, dirs_exist_ok=True)
    space.write({f"{root}/{name}/SKILL.md": skill("same") for root in (".agents/skills", "skills") for name in "abc"})
    space.link(".claude/skills/one", "../../skills/a")
    space.link(".claude/skills/two", "../../skills/a")
    expected, scandir, shuffler = space.index(), os.scandir, random.Random(1)

    def shuffled(folder):
        found = list(scandir(folder))
        shuffler.shuffle(found)
        return nullcontext(found)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", shuffled)
        assert [space.index() == expected for _ in range(5)] == [True] * 5


@settings(max_examples=400)
@given(joined(MARKUP_PIECES, 14))
def test_a_body_never_runs_or_breaks_out(body):
    Tags(render(Text(body)).html).assert_inert()


@settings(max_examples=25)
@given(joined(MARKUP_PIECES, 6).map(lambda words: " ".join(f"x{words}x".split())))
@example("x" + " ".join(MARKUP_PIECES[:5]))
def test_text_from_any_field_stays_text_everywhere(space, words):
    fields = dict.fromkeys(["version", "author", "owner", "license", "deprecated", "argument-hint", words], words)
    content = skill(words, words, f"# {words}\n{words}", triggers=[words], tags=[words], when_to_use=words, **fields)
    plugin = {"name": words, "source": "./p", "description": words, "version": words}
    space.write({"p/skills/a/SKILL.md": content, ".claude/skills/a/SKILL.md": content + "More"})
    space.write({".claude-plugin/marketplace.json": marketplace(plugin, name=words, description=words)})
    catalog = take_snapshot(open_project())
    site = Site(catalog, Urls(), "Skills", Bodies())
    for page in (*site.menu_pages, *site.pages):
        markup = site.content(page)
        Tags(markup).assert_inert()
        if page.template == "skill.html":
            assert words in html.unescape(markup)
    for loaded in (yaml.safe_load(to_yaml(site.index)), msgspec.json.decode(to_json(site.index))):
        assert [loaded["skills"][0][key] for key in ("name", "description", "triggers")] == [words, words, [words]]
    (offered,) = ElementTree.fromstring(to_prompt((item.name, item.facts, item.path) for item in catalog.active))
    assert (offered.findtext("name"), offered.findtext("description")) == (words, words)
    for command in (each for item in catalog.listed for each in site.views.installs.of_skill(item).commands):
        assert all(shlex.join(shlex.split(line)) == line for line in command.text.splitlines())
