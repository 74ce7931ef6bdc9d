"""Real builds."""

import json
import re

import pytest
from sites import contents, dead_links, entry, index_of, page, skill_page, text
from support import REPOSITORY, commit, marketplace, skill

BODY = "[B](../b/SKILL.md#use) [Notes](docs/my%20notes.md) [Gone](gone.md) `run.sh` ![Map](map.png) [Docs](docs/)"
LINKED = {
    "skills/a/SKILL.md": skill("a", body=BODY),
    "skills/a/docs/my notes.md": "# Notes\n[Back](../SKILL.md)",
    "skills/a/README.md": "Read me",
    "skills/a/index.md": "Index",
    "skills/a/run.sh": "echo hi",
    "skills/a/map.png": b"\x89PNG\0",
    "skills/b/SKILL.md": skill("b", body="## Use"),
}


def report(site, name):
    return text(page(site, f"catalog/reports/{name}"))


def test_no_link_in_the_examples_or_the_manual_is_dead(each_example_site):
    assert dead_links(each_example_site) == []


def test_the_examples_show_every_tier(example_site):
    index = index_of(example_site)
    tiers = {item["source"] for item in index["skills"] + index["shadowed"]}
    assert tiers == {"managed", "project", "global", "library", "plugin", "builtin"}


@pytest.mark.parametrize(
    ("name", "fields", "phrases"),
    [
        ("deploy", {}, ["/ship clash with release:cut-release", "derived from description", "Not for", "rollback.md"]),
        ("reconcile-ledger", {}, ["Inputs", "day required", "Outputs", "mismatches", "Payments team"]),
        ("code-review", {"source": "project"}, ["Overrides", "What each agent uses now"]),
        ("code-review", {"source": "global"}, ["Overridden in storefront"]),
        ("commit-message", {"source": "builtin"}, ["Shadowed by", "the plugin tier is stronger"]),
        ("refund-audit", {}, ["Copilot CLI drops it", "Put the value in quotes.", "$refund-audit"]),
        ("pager-handoff", {}, ["Deprecated. The rota tool"]),
        ("postmortem", {}, ["Uses incident-triage", "Used by", "/on-call:postmortem"]),
        ("standup-notes", {}, ["Only a person can invoke it"]),
    ],
)
def test_what_a_skills_page_says(example_site, name, fields, phrases):
    shown = text(skill_page(example_site, name, **fields))
    assert [phrase for phrase in phrases if phrase not in shown] == []


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("overrides", ["code-review", "Used by", "What each agent uses now"]),
        ("shadowing", ["commit-message", "the plugin tier is stronger than the builtin tier"]),
        ("copies", ["Copied, and not published", "db-migration"]),
        ("triggers", ["/ship clash, tied", "Derived", "Not for:"]),
        ("overlap", ["All is well"]),
        ("compatibility", ["the agents disagree on", "rejected"]),
        ("never-loaded", ["refund-audit", "Put the value in quotes."]),
        ("findings", ["invalid-yaml", "SKILL.md:3"]),
    ],
)
def test_what_each_report_says(example_site, name, phrases):
    assert [phrase for phrase in phrases if phrase not in report(example_site, name)] == []


def test_never_loaded_names_a_misnamed_file_and_a_refused_plugin_once(space):
    refused = marketplace({"name": "kit", "source": "./kit", "author": {"name": "A", "email": "none"}})
    space.write({".claude/skills/loose.md": skill("loose"), ".claude-plugin/marketplace.json": refused})
    space.write({f"kit/skills/{name}/SKILL.md": skill(name) for name in ("one", "two")})
    space.run("build")
    shown = report(space.site, "never-loaded")
    assert "Rename it to loose/SKILL.md" in shown
    assert "2 skills" in shown
    assert shown.count("Correct marketplace.json") == 1


def test_a_diff_marks_the_words_that_changed(example_site):
    assert "<del>after the monthly audit</del>" in "".join(
        page(example_site, item["url"]) for item in index_of(example_site)["skills"] if item["name"] == "db-migration"
    ).replace("</del><del>", "")


@pytest.mark.parametrize("directory_urls", [True, False])
def test_links_work_under_a_sub_path_in_either_style(space, directory_urls):
    space.write(LINKED)
    space.configure({"site_url": "https://example.com/team/x/", "use_directory_urls": directory_urls}, roots=["."])
    space.mkdocs("build", "--strict")
    assert dead_links(space.site, "/team/x/") == []
    shown = skill_page(space.site, "a")
    assert re.search(r'<a href="[^"]*#s-use">B</a>', shown)
    assert re.search(r'<a href="[^"]*my-notes[^"]*">Notes</a>', shown)
    assert re.search(r'<a href="[^"]*run-sh[^"]*"><code>run.sh</code></a>', shown)
    assert re.search(r'<span class="cg-broken"[^>]*>Gone</span>', shown)
    assert entry(space.site, "a")["url"] in (space.site / "sitemap.xml").read_text()
    assert [item.url for item in space.index().skills] == [item["url"] for item in index_of(space.site)["skills"]]


def test_the_command_and_mkdocs_build_the_same_site(space):
    space.write(LINKED)
    space.configure(roots=["."], index_file="data/skills.yaml")
    space.mkdocs("build", "-d", "../one")
    space.run("build", "-d", "../two")
    assert contents(space.base / "one") == contents(space.base / "two")
    assert (space.project / "data/skills.yaml").read_bytes() == (space.base / "one/index.yaml").read_bytes()


def test_an_empty_catalog_builds_and_leaves_only_the_site(space):
    space.run("build", "--strict")
    assert [path.name for path in space.project.iterdir()] == ["site"]
    assert "no skills yet" in page(space.site, "")
    assert "No skill or plugin was found" in report(space.site, "findings")
    assert dead_links(space.site) == []


def test_an_existing_site_keeps_its_pages_menu_and_plugins(space):
    space.write({**LINKED, "docs/index.md": "# Welcome", "docs/guide.md": "# Guide", "docs/catalog.md": "# Shop"})
    space.write({"skills/c/SKILL.md": skill("c", body="{{ marzipan }}")})
    space.write({"hook.py": "def on_page_markdown(markdown, **_):\n    return markdown + '\\n\\nHooked'"})
    plugins = ["search", {"catalog-gen": {"roots": ["skills"]}}]
    space.configure({"theme": "material", "plugins": plugins, "hooks": ["hook.py"], "nav": ["index.md", "guide.md"]})
    space.mkdocs("build", "--strict")
    assert "Welcome Hooked" in text(page(space.site, ""))
    assert "Shop" in page(space.site, "catalog")
    assert "3 skills" in page(space.site, "skill-catalog")
    home = text((space.site / "index.html").read_text())
    assert home.index("Guide") < home.index("Skill catalog")
    found = json.loads((space.site / "search/search_index.json").read_text())["docs"]
    assert [(doc["title"], doc["tags"]) for doc in found if "marzipan" in doc["text"]] == [("c", ["library"])]
    assert (space.site / "assets/catalog-gen/search/manifest.json").exists()
    assert dead_links(space.site) == []


def test_another_theme_shows_the_catalog_too(space):
    space.write(LINKED)
    space.configure({"theme": "readthedocs"}, roots=["skills"])
    space.mkdocs("build", "--strict")
    assert "my notes.md" in (space.site / entry(space.site, "a")["url"] / "index.html").read_text()


def test_a_plugins_page(space):
    hooks = json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "hooks/start"}]}]}})
    files = {
        ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
        "kit/hooks/hooks.json": hooks,
        "kit/hooks/start": "cat skills/a/SKILL.md",
        "kit/skills/a/SKILL.md": skill("a", "x" * 300, "Then use kit:b and TodoWrite."),
        "kit/skills/b/SKILL.md": skill("b", "y" * 300),
    }
    commit(space.project, files)
    space.run("build")
    kit = page(space.site, next(space.site.glob("catalog/plugins/kit-*")))
    assert "It injects kit:a into every session" in text(kit)
    assert "620 characters: 2.6% of the 23,684" in text(kit)
    assert kit.count("marker-end") == 1
    assert "only Claude Code has: TodoWrite" in text(skill_page(space.site, "a"))


def test_a_team_sets_its_logo_colours_introduction_and_one_block(space):
    space.run("build", "--strict", "-f", REPOSITORY / "examples/customised/mkdocs.yml", "-d", "site")
    home = (space.site / "index.html").read_text()
    assert "<strong>reviewed</strong>" in home
    assert 'src="logo.svg"' in home
    assert home.index("catalog.css") < home.index("colours.css")
    shown = text(skill_page(space.site, "api-design"))
    assert "Questions about api-design?" in shown
    assert "Page by cursor" in shown


@pytest.mark.parametrize("template", ["{% if %}", "{{ nothing.here }}", "{{ 1 / 0 }}"])
def test_a_mistake_in_a_template_is_a_message(space, template):
    space.write({**LINKED, "ours/skill.html": template})
    space.configure(roots=["skills"], templates_dir="ours")
    assert "skill.html" in space.run("build", status=2).stderr


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("notes", "not made by catalog-gen"),
        (".", "holds a source"),
        ("skills", "catalog-gen"),
        ("notes/keep.txt", "left alone"),
    ],
)
def test_build_empties_no_folder_of_yours(space, target, message):
    space.write({**LINKED, "notes/keep.txt": "Keep"})
    before = contents(space.project)
    assert message in space.run("build", "-d", target, status=2).stderr
    assert contents(space.project) == before


def test_build_refuses_its_own_folder_once_a_source_is_in_it(space):
    space.write({"site/.catalog-gen": "", "site/mine/a/SKILL.md": skill("a")})
    assert "holds a source" in space.run("build", "site/mine", status=2).stderr
    assert (space.site / "mine/a/SKILL.md").exists()
