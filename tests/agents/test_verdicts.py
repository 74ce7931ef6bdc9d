"""What a verdict says beyond loading or not: conditions, invocations, reasons and fixes."""

import json

import pytest
from support import commit, marketplace, skill

from catalog_gen.agents.context_cost import cost_in_listing
from catalog_gen.agents.profiles import PLUGIN_AGENT, PROFILES
from catalog_gen.config.project import open_project
from catalog_gen.pipeline import Pipeline, take_snapshot

KIT = {"name": "kit", "source": "./kit", "description": "A kit."}


def catalog(*sources):
    return Pipeline(open_project(sources)).catalog()


def verdict(agent, folder, *sources):
    pipeline = Pipeline(open_project(sources))
    found = pipeline.catalog()
    wanted = next(each for each in found.listed + found.skipped if each.path == f"{folder}/SKILL.md")
    return pipeline.verdicts(found, agent)[wanted.id]


def publish(space, *entries, **fields):
    space.write({".claude-plugin/marketplace.json": marketplace(*entries, **fields)})
    space.write({"kit/skills/folder/SKILL.md": skill("ship")})


def test_claude_code_ranks_managed_over_personal_over_project(space):
    space.write({f"{root}/ship/SKILL.md": skill("ship") for root in ("policy", "~/.claude/skills", ".claude/skills")})
    personal = verdict("claude-code", ".claude/skills/ship")
    assert (personal.status, catalog().skills[personal.winner].path) == ("shadowed", "~/.claude/skills/ship/SKILL.md")
    space.configure(roots=[".claude/skills", "~/.claude/skills", {"path": "policy", "tier": "managed"}])
    assert verdict("claude-code", "policy/ship").status == "loaded"
    assert catalog().skills[verdict("claude-code", "~/.claude/skills/ship").winner].tier == "managed"
    assert verdict("gemini-cli", "policy/ship").status == "not-scanned"


def test_a_nested_skill_is_conditional_and_takes_its_folder_as_a_prefix_in_a_clash(space):
    nested = "apps/web/.claude/skills"
    space.write({f"{root}/SKILL.md": skill("x") for root in (".claude/skills/ship", f"{nested}/ship", f"{nested}/own")})
    clashing, alone = verdict("claude-code", f"{nested}/ship"), verdict("claude-code", f"{nested}/own")
    assert (clashing.status, clashing.invoke) == ("conditional", "/apps/web:ship")
    assert (alone.invoke, alone.reason) == ("/own", "It loads once a file under apps/web is read.")
    assert verdict("claude-code", ".claude/skills/ship").status == "loaded"
    assert "started in apps/web" in verdict("copilot", f"{nested}/own").reason


def test_an_agent_started_below_the_top_climbs_unless_it_is_gemini(space, monkeypatch):
    commit(
        space.project, {".agents/skills/top/SKILL.md": skill("top"), "web/.agents/skills/own/SKILL.md": skill("own")}
    )
    monkeypatch.chdir(space.project / "web")
    assert [entry.name for entry in space.index(agent="codex").skills] == ["own", "top"]
    assert [entry.name for entry in space.index(agent="gemini-cli").skills] == ["own"]


def test_paths_make_a_skill_conditional_only_where_they_are_honoured(space):
    space.write({".claude/skills/sql/SKILL.md": skill("sql", paths=["**/*.sql"])})
    found = verdict("claude-code", ".claude/skills/sql")
    assert (found.status, "`**/*.sql`" in found.reason) == ("conditional", True)
    assert verdict("copilot", ".claude/skills/sql").status == "loaded"


@pytest.mark.parametrize(
    ("fields", "invoke", "note"),
    [
        ({"disable-model-invocation": True}, "/ship", "Only a person"),
        ({"user-invocable": False}, "Skill(ship)", "Only the model"),
        ({"user-invocable": False, "disable-model-invocation": True}, "", "Neither"),
    ],
)
def test_user_only_and_model_only(space, fields, invoke, note):
    space.write({".claude/skills/ship/SKILL.md": skill("ship", **fields)})
    found = verdict("claude-code", ".claude/skills/ship")
    assert (found.status, found.invoke, note in found.reason) == ("loaded", invoke, True)


def test_codex_hides_a_skill_by_its_policy_file_and_not_by_frontmatter(space):
    space.write({".agents/skills/a/SKILL.md": skill("a", **{"disable-model-invocation": True})})
    space.write({".agents/skills/b/SKILL.md": skill("b")})
    space.write({".agents/skills/b/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"})
    assert ["Only a person" in verdict("codex", f".agents/skills/{name}").reason for name in "ab"] == [False, True]


def test_codex_offers_nothing_to_type_for_a_clash(space):
    space.write({f"{root}/ship/SKILL.md": skill("ship") for root in (".agents/skills", "~/.codex/skills")})
    found = verdict("codex", ".agents/skills/ship")
    assert (found.status, found.invoke) == ("ambiguous", "")


def test_a_published_skill_gets_the_verdict_it_would_have_once_installed(space):
    publish(space, KIT)
    agents = space.index().skills[0].agents
    assert {agent: found.invoke for agent, found in agents.items()} == {
        "claude-code": "/kit:folder",
        "codex": "$kit:ship",
        "gemini-cli": "/ship",
        "opencode": "skill(ship)",
        "copilot": "/ship",
    }
    assert all(found.once_installed for found in agents.values())
    assert space.index(agent="claude-code").skills == ()


@pytest.mark.parametrize(
    ("entry", "refusing", "why"),
    [
        ({**KIT, "author": {"name": "A", "email": "a@b"}}, {"copilot"}, "`author.email`"),
        ({**KIT, "author": "A"}, {"claude-code", "copilot"}, "`author`"),
        ({**KIT, "agents": "./agents"}, {"claude-code"}, "`agents`"),
        ({"name": "kit", "source": "./kit"}, {"codex"}, "no plugin.json"),
    ],
)
def test_a_plugin_that_would_not_install_is_rejected(space, entry, refusing, why):
    publish(space, entry)
    rejected = {agent: v for agent, v in space.index().skills[0].agents.items() if v.status == "rejected"}
    assert rejected.keys() == refusing
    assert all(why in found.reason and found.fix for found in rejected.values())


@pytest.mark.parametrize("fields", [{"keywords": "one"}, {"description": 5}, {"version": "v one"}, {"name": "other"}])
def test_codex_alone_refuses_these_manifests(space, fields):
    publish(space, KIT)
    space.write({"kit/.claude-plugin/plugin.json": json.dumps({"name": "kit", **fields})})
    assert [agent for agent, v in space.index().skills[0].agents.items() if v.status != "loaded"] == ["codex"]


def test_codex_leaves_links_out_of_an_installed_plugin(space):
    publish(space, KIT)
    space.write({"common/lint/SKILL.md": skill("lint")})
    space.link("kit/skills/lint", "../../common/lint")
    lint = next(entry for entry in space.index().skills if entry.name == "lint")
    assert (lint.agents["claude-code"].status, lint.agents["codex"].status) == ("loaded", "not-scanned")


@pytest.mark.parametrize(
    ("path", "fix"),
    [
        ("group/ship/SKILL.md", "Move it to `.claude/skills/ship`."),
        ("host/ship/SKILL.md", "Move it to `.claude/skills/ship`."),
        ("ship/skill.md", "Rename it to `SKILL.md`."),
        ("synced/SKILL.md", "Rename the folder."),
    ],
)
def test_a_misplaced_skill_is_told_where_to_go(space, path, fix):
    space.write({".claude/skills/host/SKILL.md": skill("host"), f".claude/skills/{path}": skill("ship")})
    found = next(entry for entry in space.index().skills if entry.name == "ship").agents["claude-code"]
    assert (found.status, found.fix) == ("not-scanned", fix)


def test_each_agent_blames_the_flaw_that_it_trips_over(space):
    header = "name: ship\ndescription: Use when: asked\nargument-hint: [a] [b]\n"
    space.write({".agents/skills/ship/SKILL.md": f"---\n{header}---\n"})
    blamed = {agent: verdict(agent, ".agents/skills/ship").flaw for agent in ("codex", "opencode", "copilot")}
    assert {agent: flaw and (flaw.kind, flaw.line) for agent, flaw in blamed.items()} == {
        "codex": None,
        "opencode": ("special-start", 4),
        "copilot": ("colon", 3),
    }


def test_claude_code_loads_the_body_when_it_cannot_parse_the_frontmatter(space):
    space.write({".claude/skills/ship/SKILL.md": '---\nname: other\npaths: src/**\ndescription: "a" b\n---\n'})
    found = verdict("claude-code", ".claude/skills/ship")
    assert (found.status, found.aliases, "ignores its frontmatter" in found.reason) == ("loaded", (), True)


def test_size_limits_differ(space):
    space.write({".claude/skills/big/SKILL.md": skill("big", body="x" * 1_010_000)})
    assert [verdict(agent, ".claude/skills/big").status for agent in ("claude-code", "copilot")] == [
        "rejected",
        "loaded",
    ]


def test_projects_never_meet_and_a_personal_skill_says_where_it_loses(space):
    for name in ("api", "web"):
        commit(space.project / name, {".agents/skills/own/SKILL.md": skill("own")})
    space.write({"api/.agents/skills/ship/SKILL.md": skill("ship"), "~/.agents/skills/ship/SKILL.md": skill("ship")})
    snapshot = take_snapshot(open_project(["api", "web", "~/.agents/skills"]))
    verdicts = {snapshot.skills[id]: found for id, found in snapshot.verdicts["gemini-cli"].items()}
    assert [found.status for found in verdicts.values()] == ["loaded"] * 4
    assert next(v for each, v in verdicts.items() if each.tier == "global").reason.endswith("It is shadowed in api.")


def test_needs_and_listing_size(space):
    body = "Call TodoWrite, then the Task tool. Run ${CLAUDE_PLUGIN_ROOT}/go. Finish the task."
    space.write({"skills/a/SKILL.md": skill("a", "x" * 2000, body), "skills/b/SKILL.md": skill("b", "Short.")})
    first, second = catalog().active
    assert (PROFILES[PLUGIN_AGENT].own_features(first), cost_in_listing([first]).size) == (
        ["Task", "TodoWrite", "CLAUDE_PLUGIN_ROOT"],
        len("- a: \n") + 1536,
    )
    assert (PROFILES[PLUGIN_AGENT].own_features(second), cost_in_listing([second]).size) == ([], len("- b: Short.\n"))
