"""Which copy leads, which get a row, and that the reports agree with `resolve`."""

import json
import random
import re

import pytest
from support import commit, marketplace, names, skill

from catalog_gen.agents.profiles import profiles_for
from catalog_gen.config.project import open_project
from catalog_gen.model.urls import Urls
from catalog_gen.pipeline import take_snapshot
from catalog_gen.query.resolve import in_agent, in_catalog
from catalog_gen.render.bodies import Bodies
from catalog_gen.render.pages import conflicts
from catalog_gen.render.pages.namesakes import namesakes_of
from catalog_gen.render.pages.views import Views

MARKET = ".claude-plugin/marketplace.json"


def plugins(*named):
    return {MARKET: marketplace(*({"name": name, "source": f"./{name}"} for name in named))}


def differing(*folders):
    return {f"{folder}/brew/SKILL.md": skill("brew", body=folder) for folder in folders}


def shadowing(index):
    return [(f.rule, f.severity) for f in index.findings if f.rule in ("shadowed", "duplicate", "drifted-copy")]


@pytest.mark.parametrize("folders", [("kit/skills", "skills", "ja"), ("skills/tea", "ja"), ("ja", "docs/de")])
def test_the_shipped_copy_leads_then_skills_then_the_shallowest(space, folders):
    space.write(differing(*folders) | (plugins("kit") if "kit/skills" in folders else {}))
    index = space.index(".")
    assert [entry.path for entry in index.skills] == [f"{folders[0]}/brew/SKILL.md"]
    assert {(entry.variant, entry.shadowed_by) for entry in index.shadowed} == {(True, index.skills[0].id)}
    assert not shadowing(index)


def test_builds_for_each_agent_warn_only_where_one_agent_reads_two(space):
    commit(space.project, differing(".claude/skills", ".codex/skills", ".gemini/skills"))
    assert not shadowing(space.index("."))
    space.write(differing(".agents/skills"))
    assert ("shadowed", "warning") in shadowing(space.index("."))


def test_unrelated_namesakes_are_no_copies(space):
    commit(space.base / "a", differing("skills"))
    commit(space.base / "b", differing("kit/skills") | plugins("kit"))
    index = space.index("../a", "../b")
    first, second = index.skills
    assert (names(index.skills), first.copies, second.copies) == (["brew", "kit:brew"], (), ())
    assert not shadowing(index)


def test_a_shadowed_skill_that_still_loads_can_clash(space):
    space.write(plugins("ops") | {".claude/skills/deploy/SKILL.md": skill("deploy", "Publishes the docs.")})
    space.write({"ops/skills/deploy/SKILL.md": skill("deploy", triggers=["/ship"])})
    space.write({".claude/skills/send/SKILL.md": skill("send", triggers=["/ship"])})
    (clash,) = (finding for finding in space.index(".").findings if finding.rule == "trigger-clash")
    assert "ops:deploy" in clash.message


def test_identical_copies_share_a_row_and_file_pages(space):
    for name, notes in (("a", "Same."), ("b", "Same."), ("c", "Other.")):
        folder = f"{name}/skills/brew"
        space.write({f"{folder}/SKILL.md": skill("brew", body="[Notes](notes.md)"), f"{folder}/notes.md": notes})
    space.write(plugins("a", "b", "c"))
    space.run("build", ".", "--site-url", "https://example.com/")
    rows = json.loads((space.site / "assets/catalog-gen/listing.json").read_text())["skills"]
    assert [row["plugins"] for row in rows] == [["a", "b"], ["c"]]
    first, second, _ = (space.site / entry.url for entry in space.index(".").skills)
    (old,) = second.glob("notes-*/index.html")
    target = re.search(r'url=([^"]+)', old.read_text())[1]
    assert (old.parent / target).resolve() == first / old.parent.name
    assert f"{first.name}/{old.parent.name}/" in (second / "index.html").read_text()
    assert f"{second.name}/{old.parent.name}" not in (space.site / "sitemap.xml").read_text()


@pytest.mark.parametrize("seed", range(25))
def test_reports_and_pages_agree_with_resolve(space, seed):
    chance = random.Random(seed)
    places = [f"{home}.{agent}/skills" for home in ("", "~/") for agent in ("claude", "agents", "codex", "gemini")]
    places += ["skills", "docs/ja", "ops/skills", "web/skills"]
    commit(space.project, plugins("ops", "web"))
    for place in chance.sample(places, chance.randint(2, 6)):
        space.write({f"{place}/brew/SKILL.md": skill("brew", chance.choice(["One.", "Another."]))})
    snapshot = take_snapshot(open_project((".", str(space.home))))
    views = Views(snapshot, Urls(), Bodies())
    shown = [row.conflict for report in (conflicts.shadowing, conflicts.overrides) for row in report(views)["rows"]]
    shown += filter(None, (namesakes_of(views, each)["conflict"] for each in snapshot.listed))
    assert bool(shown) == bool(snapshot.shadowed) or snapshot.origins
    assert all(snapshot.has_row(snapshot.row(each)) for each in snapshot.listed)
    for contest in shown:
        assert contest.winner.id in [copy.skill.id for copy in in_catalog(snapshot, "brew") if copy.reached]
        for agent in snapshot.agents:
            copies = in_agent(snapshot, profiles_for(snapshot.settings)[agent.id], snapshot.verdicts[agent.id], "brew")
            verdicts = snapshot.verdicts[agent.id]
            reached = [copy.skill for copy in copies if copy.reached and not verdicts[copy.skill.id].once_installed]
            said = dict(contest.lines)[agent.name].partition("loads ")[0]
            assert re.findall("`(.*?)`", said) == [each.path for each in reached[:3]]
            assert [id for id, users in contest.users.items() if agent.name in users] == [
                each.id for each in reached if len(reached) == 1
            ]
