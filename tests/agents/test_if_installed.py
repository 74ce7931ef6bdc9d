"""The second question of a verdict, and what a plugin's explicit list leaves out."""

import json

import pytest
from support import marketplace, skill

KIT = {
    ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
}


def answers(entry, agent):
    return entry.agents[agent].status, entry.agents[agent].if_installed


def at(index, path):
    return next(entry for entry in (*index.skills, *index.shadowed) if entry.path == f"{path}/SKILL.md")


def test_a_plugin_is_the_route_whatever_else_links_to_the_skill(space):
    space.write(KIT | {"kit/skills/pack/SKILL.md": skill("pack")})
    space.link(".codex/skills/pack", "../../kit/skills/pack")
    [entry] = space.index(".").skills
    assert (entry.source, answers(entry, "claude-code")) == ("plugin", ("loaded", "loaded"))
    assert {verdict.if_installed for verdict in entry.agents.values()} == {"loaded"}
    space.run("build", ".", "-d", space.site)
    assert "claude plugin install kit@market" in (space.site / entry.url / "index.html").read_text()
    assert "cg-refused" not in (space.site / "index.html").read_text()


def test_a_copy_is_judged_by_its_file_alone(space):
    flawed = "---\nname: hint\ndescription: Use when: testing\n---\n"
    settings = json.dumps({"skillOverrides": {"hint": "off"}})
    space.write({".claude/skills/hint/SKILL.md": flawed, ".claude/settings.json": settings})
    [entry] = space.index(".").skills
    assert answers(entry, "claude-code") == answers(entry, "codex") == ("not-scanned", "loaded")
    assert answers(entry, "copilot") == ("rejected", "rejected")


def test_a_plugin_meets_its_own_skills_and_not_the_publishers(space):
    space.write(KIT | {f"{top}/pack/SKILL.md": skill("pack", body=top) for top in ("kit/skills", ".github/skills")})
    space.write({f"kit/skills/{folder}/SKILL.md": skill("twin") for folder in ("one", "two")})
    space.link(".github/skills/one", "../../kit/skills/one")
    index = space.index(".")
    assert answers(at(index, "kit/skills/pack"), "copilot") == ("shadowed", "loaded")
    assert answers(at(index, "kit/skills/one"), "codex") == ("ambiguous", "ambiguous")
    assert at(index, "kit/skills/two").agents["codex"].if_installed == "ambiguous"


@pytest.mark.parametrize(
    ("listed", "is_left_out"),
    [(["./skills/stable/pack"], True), (["./skills/stable"], True), (["./skills", "./skills/stable"], False)],
)
def test_what_an_explicit_list_leaves_out_is_no_part_of_the_plugin(space, listed, is_left_out):
    space.write(KIT | {"kit/.claude-plugin/plugin.json": json.dumps({"name": "kit", "skills": listed})})
    for folder in ("stable/pack", "drafts/sketch", "top"):
        space.write({f"kit/skills/{folder}/SKILL.md": skill(folder.rpartition("/")[2])})
    index = space.index(".")
    plugins = {entry.name: entry.plugin for entry in index.skills}
    assert plugins == {"pack": "kit", "top": "kit", "sketch": None if is_left_out else "kit"}
    assert [f.rule for f in index.findings if f.severity == "warning"] == ([] if is_left_out else ["never-loaded"])
