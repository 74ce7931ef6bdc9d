"""Short addresses, and links to skills from a site's own pages."""

import pytest
from sites import dead_links, entry, eventually, fetch, page, previewing, text
from support import marketplace, skill

TWO_PLUGINS = {
    ".claude-plugin/marketplace.json": marketplace({"name": "a", "source": "./a"}, {"name": "b", "source": "./b"}),
    "a/skills/review/SKILL.md": skill("review", "Use for code."),
    "b/skills/review/SKILL.md": skill("review", "Use for <prose>."),
    ".claude/skills/deploy/SKILL.md": skill("deploy"),
    ".agents/skills/deploy/SKILL.md": skill("deploy", body="Another form."),
}


@pytest.mark.parametrize("folders", [True, False])
def test_short_addresses(space, folders):
    space.configure({"use_directory_urls": folders, "site_url": "https://example.com/"}, roots=["."])
    space.write(TWO_PLUGINS)
    taken = next(each.id for each in space.index().skills if each.name == "deploy")
    odd = [
        "../../up",
        "Twin",
        "twin",
        taken,
        "guide",
        "logo.png",
        "index",
        "deploy.html",
        "nul",
        "部署",
        "x" * 300,
        "?",
    ]
    space.write({f"skills/s{n}/SKILL.md": skill(name, f"Use for {n}.") for n, name in enumerate(odd)})
    space.write({"docs/skills/guide.md": "Ours. [Go](skill:b:review) `[x](skill:no)`", "docs/skills/logo.png": "png"})
    assert "links to" not in space.run("build").stderr

    def at(name):
        return (space.site / "skills" / name / "index.html").read_text("utf-8")

    for short, name in {"up": "../../up", "部署": "部署", "index": "index", "deploy": "deploy"}.items():
        assert f'url=../../{entry(space.site, name)["url"]}"' in at(short)
    assert "fits 2 skills" in at("twin")
    assert "Use for &lt;prose&gt;." in at("review") and "Use for code." in at("review")
    assert "Do the thing." in text(page(space.site, entry(space.site, "deploy")["url"]))
    guide = page(space.site, "skills/guide/" if folders else "skills/guide.html")
    assert entry(space.site, "review", qualified_name="b:review")["url"] in guide and "[x](skill:no)" in guide
    assert (space.site / "skills/deploy.html").is_file() != folders
    assert "skills/up/" not in (space.site / "sitemap.xml").read_text()
    assert dead_links(space.site) == []


def test_a_strict_build_fails_on_a_link_that_fits_no_skill_or_several(space):
    space.configure(roots=["."])
    space.write(TWO_PLUGINS | {"docs/guide.md": "[a](skill:deplyo) [b](skill:review) [c](skill:deploy)"})
    said = space.run("build", "--strict", status=1).stderr
    assert "guide.md links to `skill:deplyo`, but no skill has that name. Nearest: `deploy`" in said
    assert "ambiguous: it fits 2 skills. Use one of `skill:a:review`" in said and "`skill:b:review`" in said
    assert "fails on 2 links" in said


def test_the_preview_follows_a_linked_skill(space):
    space.configure(roots=["skills"])
    space.write({"skills/one/SKILL.md": skill("deploy"), "docs/guide.md": "[Go](skill:deploy)"})
    with previewing(space) as address:
        assert "skills/one-" in fetch(address + "guide/")
        (space.project / "skills/one").rename(space.project / "skills/two")
        eventually(lambda: "skills/two-" in fetch(address + "guide/"))
        assert "skills/two-" in fetch(address + "skills/deploy/")
