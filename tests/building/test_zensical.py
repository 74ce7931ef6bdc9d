"""The catalog inside a Zensical site. The link check and some browser tests run under both engines too."""

import json
import sys

import pytest
from sites import contents, dead_links, entry, eventually, fetch, index_of, page, previewing, text
from support import skill

from catalog_gen.config.project import open_project
from catalog_gen.errors import CatalogError
from catalog_gen.hosts.zensical.runner import build_site

TOML = """[project]
site_name = "Team"
repo_url = "https://github.com/example/docs"
nav = [{ Home = "index.md" }, { Agents = "catalog/index.md" }, { Last = "guide.md" }]
theme.features = ["content.action.edit"]
[project.plugins.catalog-gen]
roots = ["skills"]
"""
FILES = {
    "skills/alpha/SKILL.md": skill("alpha", body="{{ marzipan }}"),
    "docs/index.md": "# Welcome\n\n[Alpha](skill:alpha) and [all](catalog/index.md)",
    "docs/guide.md": "# Guide",
    "docs/.well-known/security.txt": "Contact",
}


@pytest.mark.parametrize("directory_urls", [True, False])
def test_both_engines_give_the_same_catalog_at_the_same_addresses(space, directory_urls):
    space.write(FILES)
    before = {}
    for engine in ("mkdocs", "zensical"):
        space.configure({"use_directory_urls": directory_urls}, roots=["skills"], engine=engine)
        before = before or set(contents(space.project))
        space.run("build", "--strict", "--site-url", "https://example.com/team/x/", "-d", f"../{engine}")
    assert set(contents(space.project)) == before
    assert not (space.project / ".cache").exists()
    one, two = contents(space.base / "mkdocs"), contents(space.base / "zensical")
    ours = [path for path in one if path.startswith(("skills/", "catalog/", ".well-known/", "index.json", "llms"))]
    assert any(path.endswith(".zip") for path in ours)
    for path in ours:
        if path.endswith(".html") and b"<article" in one[path]:
            assert text(page(space.base / "mkdocs", path)) == text(page(space.base / "zensical", path))
        else:
            assert one[path] == two[path]
    assert two[".well-known/security.txt"] == b"Contact"
    assert not any(b"fonts.googleapis" in data or b"catalog-gen-frame" in data for data in two.values())
    assert dead_links(space.base / "zensical", "/team/x/") == []


def test_a_site_in_zensical_toml_keeps_its_menu_fonts_search_and_macros(space):
    toml = TOML.replace("theme.f", 'theme.font.text = "Lato"\ntheme.f') + "[project.plugins.search]\n"
    space.write({**FILES, "zensical.toml": toml + "[project.plugins.macros]\n", "docs/guide.md": "# {{ word }}"})
    space.write({"main.py": "def define_env(env):\n    env.variables['word'] = 'Expanded'"})
    before = set(space.project.iterdir())
    space.run("build", "--strict")
    assert set(space.project.iterdir()) == before | {space.site}
    home = (space.site / "index.html").read_text("utf-8")
    menu = text(home[home.index("md-nav--primary") :])
    assert menu.index("Agents") < menu.index("Try a request") < menu.index("Reports") < menu.index("Last")
    assert "family=Lato" in home
    assert "edit/master/docs/index.md" in home
    assert "edit/master/docs" not in page(space.site, "catalog") + page(space.site, entry(space.site, "alpha")["url"])
    assert "Expanded" in page(space.site, "guide")
    found = json.loads((space.site / "search.json").read_text("utf-8"))["items"]
    assert [item["title"] for item in found if "marzipan" in item["text"]] == ["alpha"]
    assert [item.url for item in space.index().skills] == [item["url"] for item in index_of(space.site)["skills"]]


def test_python_tags_reach_zensical_and_a_skills_secrets_do_not(space):
    config = """markdown_extensions:
  - toc: {slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: none}}}
plugins: {catalog-gen: {engine: zensical, roots: [docs/skills], exclude: [secret.txt]}}
"""
    space.write({"mkdocs.yml": config, "docs/index.md": "# Big Words"})
    space.write({"docs/skills/a/SKILL.md": skill("a"), "docs/skills/a/secret.txt": "hunter2"})
    space.run("build")
    assert 'id="Big-Words"' in page(space.site, "")
    assert not any(b"hunter2" in data for data in contents(space.site).values())


@pytest.mark.parametrize(("link", "status"), [("skill:nobody", 1), ("nowhere.md", 2)])
def test_a_strict_failure_keeps_the_last_site(space, link, status):
    space.write({**FILES, "zensical.toml": TOML, "docs/guide.md": f"[x]({link})", "site/.catalog-gen": ""})
    assert link in space.run("build", "--strict", status=status).stderr
    assert list(contents(space.site)) == [".catalog-gen"]


def test_the_preview_follows_the_docs_and_outlives_broken_settings(space):
    space.write({**FILES, "zensical.toml": TOML})
    with previewing(space, "catalog_gen") as address:
        space.write({"zensical.toml": "[project"})
        eventually(lambda: "not valid TOML" in (space.base / "serve.log").read_text())
        assert "Welcome" in fetch(address)
        space.write({"docs/guide.md": "# Rewritten", "zensical.toml": TOML})
        eventually(lambda: "Rewritten" in fetch(f"{address}guide/"))


def test_mkdocs_and_a_missing_extra_say_what_to_run(space, monkeypatch):
    space.configure(engine="zensical")
    assert "catalog-gen build" in space.mkdocs("build", status=1).stderr
    monkeypatch.setitem(sys.modules, "zensical", None)
    with pytest.raises(CatalogError, match=r'pip install "\.\[zensical\]"'):
        build_site(open_project(), None, None, False)


def test_the_file_with_our_settings_is_the_one_read(space):
    space.configure(intro="yaml")
    space.write({"zensical.toml": '[project]\nsite_name = "x"'})
    assert open_project().settings.intro == "yaml"
    space.write({"zensical.toml": TOML})
    assert open_project().settings.engine == "zensical"


@pytest.mark.parametrize("table", ["catalog-gen", "plugins.catalog-gen", "project.catalog-gen"])
def test_settings_in_the_wrong_table_are_refused(space, table):
    space.write({"zensical.toml": TOML.replace("project.plugins.catalog-gen", table)})
    with pytest.raises(CatalogError, match=r"project\.plugins\.catalog-gen"):
        open_project()


def test_init_gives_the_table_to_add_and_installs_the_extra(space):
    own = '[project]\nsite_name = "Team"\n'
    space.write({**FILES, "zensical.toml": own})
    said = space.run("init", "skills").stderr
    assert "catalog-gen[diagrams,zensical]" in (space.project / ".github/workflows/skill-catalog.yml").read_text()
    assert not (space.project / "mkdocs.yml").exists()
    space.write({"zensical.toml": own + said[said.index("[project.plugins") : said.index("\n]") + 2]})
    assert [root.path for root in open_project().settings.roots] == ["skills"]
    assert '{path = "docs", repository = true},' in space.run("init", "docs").stderr
