"""Under TechDocs and ProperDocs. `make test-hosts` installs both, in an environment of their own."""

import json

import pytest
from sites import dead_links, entry, eventually, fetch, previewing, skill_page, text
from support import skill

FILES = {"skills/a/SKILL.md": skill("a", body="First words"), "docs/index.md": "# Home\n[A](skill:a)"}
OURS = {"catalog-gen": {"roots": ["skills"]}}


@pytest.mark.parametrize(
    "plugins",
    [["techdocs-core", OURS], [OURS, "techdocs-core"], [{"techdocs-core": {"use_material_search": True}}, OURS]],
)
def test_techdocs_builds_the_catalog_and_indexes_its_skills(space, plugins):
    space.write(FILES)
    space.configure({"plugins": plugins, "nav": ["index.md", {"Skills": "catalog/index.md"}]})
    space.mkdocs("build", "--strict")
    assert "First words" in text(skill_page(space.site, "a"))
    assert json.loads((space.site / "techdocs_metadata.json").read_text())["site_name"] == "Skills"
    found = {
        each["location"]: each for each in json.loads((space.site / "search/search_index.json").read_text())["docs"]
    }
    assert "First words" in found[entry(space.site, "a")["url"]]["text"]
    home = (space.site / "index.html").read_text()
    assert "md-footer__link" in home  # as techdocs-core sets the theme
    assert "md-tabs" not in home  # The menu stays in the sidebar.
    assert dead_links(space.site) == []


def test_properdocs_builds_and_serves_from_its_own_file(space):
    space.write(FILES | {"drafts/b/SKILL.md": skill("b")})
    space.configure({"theme": "material"}, roots=["skills"])
    (space.project / "mkdocs.yml").rename(space.project / "properdocs.yml")
    space.run("build", "--strict", module="properdocs", env={})  # It must be imported before MkDocs.
    assert dead_links(space.site) == []
    assert [each.name for each in space.index().skills] == ["a"]
    with previewing(space, "properdocs") as address:
        url = address + entry(space.site, "a")["url"]
        assert "First words" in fetch(url)
        space.write({"skills/a/SKILL.md": skill("a", body="Second words")})
        eventually(lambda: "Second words" in fetch(url))
        space.write({"docs/index.md": "# Another home"})
        eventually(lambda: "Another home" in fetch(address))
