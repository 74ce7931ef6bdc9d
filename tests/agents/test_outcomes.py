"""Wherever a reader looks, one agent has one answer for one skill."""

import json
import random
import re

import pytest
from click.testing import CliRunner
from sites import text
from support import commit, git, marketplace, skill

from catalog_gen.config.project import open_project
from catalog_gen.hosts.cli import commands
from catalog_gen.model.urls import Urls
from catalog_gen.model.verdict import LOADING
from catalog_gen.pipeline import take_snapshot
from catalog_gen.query.search.rows import flags
from catalog_gen.render.bodies import Bodies
from catalog_gen.render.site import Site

PLACES = (".claude/skills", ".agents/skills", ".github/skills", "skills", "kit/skills", "kit/more", "claude-x/skills")
FLAWS = ({}, {}, {}, {"description": "x" * 1100}, {"paths": "*.py"}, {"name": "other-name"})
STATUS = r'class="cg-status" data-status="([\w-]+)"'


def random_tree(space, seed, **settings):
    chance, files = random.Random(seed), {}
    for number in range(14):
        name = f"job{number if number > 3 else 0}"
        fields = {"name": name, "description": f"Use for {name}, take {number}."} | chance.choice(FLAWS)
        files[f"{chance.choice(PLACES)}/{name}/SKILL.md"] = skill(**fields)
    entries = {"name": "kit", "source": "./kit", "skills": ["./more"]}, {"name": "claude-x", "source": "./claude-x"}
    files |= {"kit/README.md": "", "claude-x/README.md": "", ".claude-plugin/marketplace.json": marketplace(*entries)}
    space.configure(roots=["."], collections=[{"name": "crew", "skills": ["job1*", "job5"]}], **settings)
    commit(space.project, files)
    git(space.project, "remote", "add", "origin", "https://git.example.com/team/catalog.git")


def site_of(*sources):
    site = Site(take_snapshot(open_project(sources)), Urls(), "Skills", Bodies())
    pages = {page.route: page for page in (*site.menu_pages, *site.pages)}
    return site, lambda route: site.content(pages[route])


def between(markup, start, end):
    return markup.partition(start)[2].partition(end)[0]


def assert_pages_agree(site, content, skills):
    views, urls, agents = site.views, site.urls, site.snapshot.agents
    grid = content(urls.report("compatibility"))
    for each in skills:
        page = content(urls.skill(each))
        sidebar = re.findall(STATUS, between(page, 'class="cg-verdicts"', "</ul>"))
        table = [re.findall(STATUS, row) for row in between(page, 'id="cg-works-in"', "</table>").split("<tr>")[2:]]
        tabs = [re.search(STATUS, between(page, f'id="cg-for-{agent.id}"', "</p></div>"))[1] for agent in agents]
        assert sidebar == [row[0] for row in table]
        assert tabs == [row[-1] for row in table]
        assert sidebar == re.findall(STATUS, between(grid, f"{urls.url(urls.skill(each))}#cg-works-in", "</tr>"))
        absent = {agent.name for agent, status in zip(agents, sidebar, strict=True) if status not in LOADING}
        absent -= set(re.findall(r">([\w ]+)</a> <span[^>]*>[^<]*</span> <small><a[^>]*>loads a variant", page))
        row, said = views.row(each), " ".join(flags(views.snapshot, views.outcomes, each))
        assert absent == {*row.refused, *row.not_now} == {agent.name for agent in agents if agent.name in said}
        assert set(row.refused) == {a.name for a, tab in zip(agents, tabs, strict=True) if tab not in LOADING} & absent


@pytest.mark.parametrize("settings", [{}, {"export": {"name": "acme"}}], ids=["own", "export"])
@pytest.mark.parametrize("seed", range(3))
def test_on_random_trees(space, seed, settings):
    random_tree(space, seed, **settings)
    site, content = site_of()
    assert_pages_agree(site, content, site.snapshot.listed)
    collection = content(site.urls.collection("crew"))
    for agent, loading, of in re.findall(r"<li>([\w ]+) <span[^>]*>loads (\d+) of (\d+)", collection):
        assert int(of) - int(loading) == sum(agent in said for said in re.findall("Not in ([^<]*)", collection))
    for each in [each for each in site.snapshot.rows if each.name != "job0"][:3]:
        ranked = CliRunner().invoke(commands, ["match", each.name, "-n", "20"]).stdout
        line = next(line for line in ranked.splitlines() if f" {each.qualified_name} " in line and each.tier in line)
        if each.name != "other-name":
            assert re.findall(r"\((Not in .*?)\)", line) == [
                f for f in flags(site.snapshot, site.views.outcomes, each) if "Not in" in f
            ]


@pytest.mark.parametrize("name", ["bundled", "upstream"])
def test_on_real_skills(space, corpus, name):
    site, content = site_of(str(corpus(name) / ("after" if name == "upstream" else "")))
    assert_pages_agree(site, content, site.snapshot.listed[::8])


def test_the_name_to_type_is_that_after_the_offered_route(space):
    files = {"claude-x/skills/ask/SKILL.md": skill("ask"), "skills/folder/SKILL.md": skill("named")}
    commit(
        space.project,
        files | {".claude-plugin/marketplace.json": marketplace({"name": "claude-x", "source": "./claude-x"})},
    )
    git(space.project, "remote", "add", "origin", "https://git.example.com/team/catalog.git")

    def typed():
        site, content = site_of()
        pages = (content(site.urls.skill(each)) for each in sorted(site.snapshot.listed, key=lambda each: each.name))
        return [
            text(between(between(page, 'id="cg-for-claude-code"', "</p>"), "data-cg-invoke>", "<")) for page in pages
        ]

    space.configure(roots=["."])
    assert typed() == ["/claude-x:ask", "/named"]
    space.configure(roots=["."], export={"name": "acme"})
    assert typed() == ["/team-claude-x:ask", "/acme-skills:named"]
    assert (
        json.loads(space.run("index", "--format", "json").stdout)["skills"][0]["agents"]["claude-code"]["invoke"]
        == "/claude-x:ask"
    )


def test_the_install_tab_keeps_the_catch(space):
    space.configure(roots=["."], export={"name": "acme"})
    commit(
        space.project, {f"skills/s{n}/SKILL.md": skill(f"s{n}", f"Use for {n}. " + "word " * 190) for n in range(30)}
    )
    git(space.project, "remote", "add", "origin", "https://git.example.com/team/catalog.git")
    site, content = site_of()
    tabs = (between(content(site.urls.skill(each)), 'id="cg-for-claude-code"', "</p>") for each in site.snapshot.listed)
    assert any("gets its name but no description" in tab for tab in tabs)
