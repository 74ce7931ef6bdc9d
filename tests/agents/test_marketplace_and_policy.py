"""Plugins that an agent cannot install or does not have, and what an organisation's policy changes."""

import dataclasses
import json

import pytest
from support import commit, git, marketplace, skill

from catalog_gen.agents import claude_code
from catalog_gen.parse.manifests.plugins import meant_source

MARKET = ".claude-plugin/marketplace.json"
ALPHA, BETA = ({"name": name, "description": "A kit.", "source": f"./{name}"} for name in ("alpha", "beta"))
SKILLS = {"alpha/skills/weigh/SKILL.md": skill("weigh"), "beta/skills/pack/SKILL.md": skill("pack")}


def messages(index, rule):
    return [finding.message for finding in index.findings if finding.rule == rule]


@pytest.mark.parametrize(
    ("agent", "folder"), [("codex", ".agents/plugins/"), ("copilot", ".github/plugin/"), ("copilot", "")]
)
def test_no_command_is_offered_for_a_plugin_that_the_agents_own_file_omits(space, agent, folder):
    space.write({**SKILLS, MARKET: marketplace(ALPHA, BETA), f"{folder}marketplace.json": marketplace(ALPHA)})
    index = space.index()
    commands = {each.name: "\n".join(each.install) for each in index.skills}
    assert f"{agent} plugin" in commands["weigh"]
    assert f"{agent} plugin" not in commands["pack"]
    assert "claude plugin" in commands["pack"]
    (message,) = messages(index, "omitted-plugin")
    assert "`beta`" in message


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (
            "https://me:secret@git.example/a/b.git#v2",
            {"source": "url", "url": "https://git.example/a/b.git", "ref": "v2"},
        ),
        ("git.example/a/b", {"source": "url", "url": "https://git.example/a/b"}),
        (
            "https://git.example/a/b/tree/main/c",
            {"source": "git-subdir", "url": "https://git.example/a/b", "path": "c", "ref": "main"},
        ),
        ("plugins/a/b", None),
    ],
)
def test_an_address_as_a_source_is_given_its_object(typed, meant):
    assert meant_source(typed) == meant


def test_an_enabled_plugin_is_reported_until_it_is_there(space):
    settings = {"enabledPlugins": {"alpha@yard": True, "beta@yard": False}}
    space.write({**SKILLS, MARKET: marketplace(ALPHA, BETA), ".claude/settings.json": json.dumps(settings)})
    (message,) = messages(space.index(), "plugin-not-installed")
    assert "`alpha@yard`" in message
    for agent, is_told in (("claude-code", True), ("codex", False)):
        assert (message in space.run("resolve", "alpha:absent", "--agent", agent, status=1).stdout) == is_told
    settings["extraKnownMarketplaces"] = {"yard": {"source": {"source": "directory", "path": "."}}}
    space.write({".claude/settings.json": json.dumps(settings)})
    assert not messages(space.index(), "plugin-not-installed")


@pytest.mark.parametrize(
    ("locked", "status"), [(True, "not-scanned"), (["skills"], "not-scanned"), (["hooks"], "loaded")]
)
def test_a_policy_stops_project_skills(space, monkeypatch, locked, status):
    settings = dataclasses.replace(claude_code.settings.FILES, managed=str(space.project / "policy"))
    monkeypatch.setattr(claude_code.settings, "FILES", settings)
    policy = json.dumps({"strictPluginOnlyCustomization": locked})
    space.write({".claude/skills/own/SKILL.md": skill("own"), "policy/managed-settings.d/10-lock.json": policy})
    (own,) = space.index().skills
    assert own.agents["claude-code"].status == status


@pytest.mark.parametrize(
    ("renames", "is_reported"),
    [({}, True), ({"beta": "typo"}, True), ({"beta": "b", "b": "gamma"}, False), ({"beta": None}, False)],
)
def test_a_renamed_plugin_needs_a_renames_entry_that_leads_somewhere(space, renames, is_reported):
    git(space.project, "init")
    commit(space.project, {**SKILLS, MARKET: marketplace(ALPHA, BETA)})
    renamed = json.loads(marketplace(ALPHA, BETA | {"name": "gamma"}))
    space.write({MARKET: json.dumps(renamed | {"renames": renames})})
    said = space.run("check", ".", "--base", "HEAD", "--all").stdout
    assert ("`beta` is now `gamma`" in said) == is_reported
