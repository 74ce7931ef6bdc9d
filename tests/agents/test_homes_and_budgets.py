"""Moved home folders, manifests that Claude Code refuses, and the listing budget. The values are the real clients'."""

import json

import pytest
from support import commit, git, marketplace, skill

from catalog_gen.config.project import open_project
from catalog_gen.pipeline import take_snapshot


def look(agent="claude-code"):
    snapshot = take_snapshot(open_project(), agent)
    return snapshot, {snapshot.skills[id].name: verdict for id, verdict in snapshot.verdicts[agent].items()}


def found(snapshot, rule):
    return [finding.message for finding in snapshot.findings if finding.rule == rule]


def plugins(space, manifests, *more, **fields):
    entries = [{"name": name, "source": f"./{name}"} for name in manifests]
    space.write({".claude-plugin/marketplace.json": marketplace(*entries, *more, **fields)})
    for name, said in manifests.items():
        manifest = json.dumps({"name": name, **said})
        space.write({f"{name}/.claude-plugin/plugin.json": manifest, f"{name}/skills/{name}/SKILL.md": skill(name)})


@pytest.mark.parametrize("place", ["home/office", "elsewhere"])
@pytest.mark.parametrize(
    ("agent", "variable", "usual"), [("claude-code", "CLAUDE_CONFIG_DIR", ".claude"), ("codex", "CODEX_HOME", ".codex")]
)
def test_a_variable_moves_the_home_folder_for_its_agent_only(space, monkeypatch, agent, variable, usual, place):
    space.write({f"~/{usual}/skills/stale/SKILL.md": skill("stale"), f"../{place}/skills/new/SKILL.md": skill("new")})
    monkeypatch.setenv(variable, str(space.base / place))
    verdicts, others = look(agent)[1], look("cursor")[1]
    assert verdicts["new"].reason.startswith(f"It is in ${variable}/skills.")
    assert verdicts["stale"].status == "not-scanned"
    assert (others["new"].status, others["stale"].status) == ("not-scanned", "loaded")
    index = space.run("index", "--agent", agent, env={variable: str(space.base / place)}).stdout
    assert f"${variable}/skills/new/SKILL.md" in index
    assert str(space.base) not in index


def test_settings_and_plugins_move_too(space, monkeypatch):
    plugins(space, {"kit": {}, "lone": {"dependencies": ["kit", "x@other"]}})
    known = {"market": {"source": {"source": "directory", "path": str(space.project)}}}
    settings = {"enabledPlugins": {"kit@market": True, "lone@market": True}, "extraKnownMarketplaces": known}
    space.write({"../office/settings.json": json.dumps(settings)})
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(space.base / "office"))
    verdicts = look()[1]
    assert verdicts["kit"].reason == "The plugin kit@market is enabled."
    assert (verdicts["lone"].status, "`x@other`" in verdicts["lone"].reason) == ("rejected", True)


@pytest.mark.parametrize(("owner", "status", "warnings"), [("acme", "rejected", 1), ("anthropics", "loaded", 0)])
def test_a_reserved_name_is_for_the_official_repository(space, owner, status, warnings):
    plugins(space, {"a": {}, "b": {}}, name="Agent-Skills")
    commit(space.project, {})
    git(space.project, "remote", "add", "origin", f"git@github.com:{owner}/skills.git")
    snapshot, verdicts = look()
    assert verdicts["a"].status == status
    assert (len(found(snapshot, "reserved-marketplace")), found(snapshot, "agent-rejects")) == (warnings, [])


def test_dependencies_must_be_plugins_of_the_marketplace(space):
    needs = {"base": [], "met": ["base"], "unmet": ["ripgrep"], "chain": [{"name": "unmet"}], "far": ["x@other"]}
    plugins(space, {name: {"dependencies": listed} for name, listed in needs.items()})
    snapshot, verdicts = look()
    assert {name for name, verdict in verdicts.items() if not verdict.loads} == {"unmet", "chain"}
    assert len(found(snapshot, "foreign-dependency")) == 1


def test_entries_that_repeat_a_name_or_disagree_with_the_plugin(space):
    plugins(
        space, {"a": {"name": "fresh"}}, {"name": "a", "source": "./b"}, {"name": "b", "source": "./b", "version": "1"}
    )
    space.write({"b/.claude-plugin/plugin.json": '{"name": "b", "version": "2"}'})
    snapshot, _ = look()
    assert found(snapshot, "duplicate-plugin") == ["Entries 1 and 2 are both `a`. Only the first can be installed."]
    assert len(found(snapshot, "entry-mismatch")) == 2


def test_codex_reads_its_policy_as_yaml(space):
    policies = {
        "chat": "policy:\n  products: [chatgpt]",
        "both": "policy: {products: [chatgpt, CODEX]}",
        "unknown": "policy: {products: [api], allow_implicit_invocation: false}",
        "quoted": 'policy:\n  allow_implicit_invocation: "false"',
        "manual": "---\npolicy: {allow_implicit_invocation: False} # typed only",
    }
    for name, text in policies.items():
        folder = f".agents/skills/{name}"
        space.write({f"{folder}/SKILL.md": skill(name), f"{folder}/agents/openai.yaml": text})
    verdicts = look("codex")[1]
    assert [name for name, verdict in verdicts.items() if not verdict.loads] == ["chat"]
    assert [name for name, verdict in verdicts.items() if "not offered" in verdict.reason] == ["manual"]


def test_a_skill_can_replace_a_built_in(space):
    space.write({f".claude/skills/{name}/SKILL.md": skill(name) for name in ("compact", "simplify", "ship")})
    snapshot, _ = look()
    assert found(snapshot, "replaces-command") == ["It replaces Claude Code's own `/compact`."]
    assert found(snapshot, "replaces-bundled-skill") == ["It replaces Claude Code's own `/simplify`."]


def test_the_listing_budget_follows_the_settings(space):
    lengths = dict.fromkeys("abcd", 900) | dict.fromkeys(("review", "clear", "cost", "simplify", "help"), 20)
    lengths |= {"e": 50, "g": 40}
    space.write({f".claude/skills/{name}/SKILL.md": skill(name, "d" * length) for name, length in lengths.items()})
    space.write({".claude/skills/f/SKILL.md": skill("other", "dddd", when_to_use="www")})
    space.write({"~/.claude/skills/z/SKILL.md": skill("z", "d" * 900)})
    assert not any(verdict.listing for verdict in look()[1].values())
    settings = {"skillListingBudgetFraction": 0.003, "skillListingMaxDescChars": 800}
    space.write({".claude/settings.json": json.dumps(settings | {"skillOverrides": {"g": "name-only"}})})
    snapshot, verdicts = look()
    dropped = {name for name, verdict in verdicts.items() if verdict.listing == "name-only"}
    assert dropped == {"e", "other", "help", "review", "simplify"}
    assert {name for name, verdict in verdicts.items() if verdict.listing == "cut"} == set("zabcd")
    assert "listing budget" in verdicts["e"].reason
    assert sum("overrun" in message for message in found(snapshot, "listing-budget")) == 1


def test_a_plugin_can_overrun_the_budget_alone(space):
    plugins(space, {"kit": {}})
    space.write({f"kit/skills/job{n}/SKILL.md": skill(f"job{n}", "d" * 950) for n in range(30)})
    [message] = found(look()[0], "listing-budget")
    assert message.startswith("kit: Claude Code's listing budget is overrun, so the model gets 6 skills")
