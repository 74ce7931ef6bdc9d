"""Where the catalog's pages go in a site's own menu."""

import json

import pytest
from sites import dead_links
from support import skill

HOOK = """
import json, pathlib

def tree(items):
    return [[item.title, tree(item.children) if item.children else item.url] for item in items]

def on_env(env, config, files):
    pathlib.Path("menu.json").write_text(json.dumps(tree(NAV.items)))

def on_nav(nav, config, files):
    global NAV
    NAV = nav
"""


def menu_of(space, nav, pages):
    space.write({"skills/a/SKILL.md": skill("a"), "hook.py": HOOK} | {f"docs/{name}": "# Own" for name in pages})
    space.configure({"nav": nav, "hooks": ["hook.py"]}, roots=["skills"])
    space.mkdocs("build", "--strict")
    assert dead_links(space.site) == []
    return json.loads((space.project / "menu.json").read_text())


@pytest.mark.parametrize(
    ("pages", "entry", "listing", "section"),
    [
        (["index.md"], "catalog/index.md", "catalog/", "catalog"),
        (["guide.md"], "catalog/index.md", "", "catalog"),
        (["index.md", "catalog/shoes.md"], "./catalog/index.md", "skill-catalog/", "skill-catalog"),
        (["index.md", "catalog/index.md"], "skill-catalog/index.md", "skill-catalog/", "skill-catalog"),
    ],
)
def test_one_entry_places_the_whole_catalog(space, pages, entry, listing, section):
    menu = menu_of(space, [*pages, {"Tools": [{"AI": [{"Ours": entry}]}]}], pages)
    assert [title for title, _ in menu] == ["Own"] * len(pages) + ["Tools"]
    ours = dict(dict(dict(dict(menu)["Tools"])["AI"])["Ours"])
    assert list(ours) == ["Skills", "What's new", "Sources", "Try a request", "Reports"]
    assert (ours["Skills"], ours["Sources"]) == (listing, f"{section}/sources/")


def test_a_page_that_nav_names_stays_where_it_is(space):
    menu = menu_of(space, ["index.md", {"Tools": ["catalog/index.md"]}, {"Ask": "catalog/try.md"}], ["index.md"])
    assert [title for title, _ in menu] == ["Own", "Tools", "Ask"]
    assert list(dict(dict(menu)["Tools"])) == ["Skills", "What's new", "Sources", "Reports"]
