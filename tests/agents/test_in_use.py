"""The copy that each agent uses now, and the rivals that the catalog's own order does not show."""

import json
import re
import shutil

import pytest
from click.testing import CliRunner
from sites import page, text
from support import checked, git, marketplace, skill

from catalog_gen.config.project import open_project
from catalog_gen.hosts.cli import commands

STORE = "~/.claude/plugins"


def run(*arguments):
    return CliRunner().invoke(commands, arguments, catch_exceptions=False).stdout


def messages(index, rule):
    return [finding.message for finding in index.findings if finding.rule == rule]


def market(*names, top=""):
    entries = ({"name": name, "source": f"./{name}"} for name in names)
    manifests = {f"{top}{name}/.claude-plugin/plugin.json": json.dumps({"name": name}) for name in names}
    return manifests | {f"{top}.claude-plugin/marketplace.json": marketplace(*entries)}


@pytest.fixture
def three(space):
    git(space.project, "init", "-q")
    clone, cache = "marketplaces/market", "cache/market/ops/1"
    installed = {"ops@market": [{"scope": "user", "installPath": f"{space.home}/.claude/plugins/{cache}"}]}
    known = {"source": {"source": "github", "repo": "a/b"}, "installLocation": f"{space.home}/.claude/plugins/{clone}"}
    space.write(market("ops", top=f"{STORE}/{clone}/"))
    space.write(
        {
            ".claude/skills/deploy/SKILL.md": skill("deploy", body="Project."),
            "~/.claude/skills/deploy/SKILL.md": skill("deploy", body="Home."),
            f"{STORE}/{clone}/ops/skills/deploy/SKILL.md": skill("deploy"),
            f"{STORE}/{cache}/skills/deploy/SKILL.md": skill("deploy"),
            f"{STORE}/installed_plugins.json": json.dumps({"version": 2, "plugins": installed}),
            f"{STORE}/known_marketplaces.json": json.dumps({"market": known}),
            "~/.claude/settings.json": '{"enabledPlugins": {"ops@market": true}}',
        }
    )
    return space


def test_findings_and_resolve_name_one_copy_for_each_agent(three):
    said = messages(three.index(), "shadowed")
    assert len(said) == 2 and sum("Claude Code uses this one" in message for message in said) == 1
    output = run("resolve", "deploy")
    assert re.search(r"Claude Code uses ~/.claude/skills/deploy/SKILL.md, and loads \S+ as `ops:deploy`", output)
    assert "Copilot CLI uses .claude/skills/deploy/SKILL.md." in output and "Codex uses no copy." in output


def test_resolve_lists_an_installed_plugin_once(three):
    assert run("resolve", "deploy", "--agent", "claude-code").count("[plugin,") == 1


def test_an_installed_plugin_takes_the_place_of_its_external_entry(three):
    entry = {"name": "ops", "source": {"source": "github", "repo": "a/ops"}}
    three.write({f"{STORE}/marketplaces/market/.claude-plugin/marketplace.json": marketplace(entry)})
    shutil.rmtree(three.home / ".claude/plugins/marketplaces/market/ops")
    three.run("build", "-d", three.site)
    shown = text(page(three.site, "catalog/sources/"))
    assert "Marketplace market" in shown and "no marketplace" not in shown
    assert len(checked(open_project(())).plugins) == 1
    assert "as `ops:deploy`" in run("resolve", "deploy")


def test_resolve_gives_the_name_that_an_agent_needs(space):
    space.write(market("ops") | {"ops/skills/scan/SKILL.md": skill("scan")})
    output = run("resolve", "scan", ".", "--agent", "codex")
    assert output.startswith("scan would be known only as ops:scan once installed (")


def test_what_is_not_installed_is_never_said_to_be_loaded(space):
    space.write({"skills/scan/SKILL.md": skill("scan")})
    for agent in ((), ("--agent", "claude-code")):
        output = run("resolve", "scan", ".", *agent)
        assert output.startswith("scan would reach skills/scan/SKILL.md once installed (")
        assert not re.search("loaded|reaches", output)
    space.configure(roots=["."])
    space.run("build")
    cells = re.findall(r'data-status="loaded">(.*?)</td>', page(space.site, "catalog/reports/compatibility/"))
    assert {" ".join(text(cell).split()) for cell in cells} == {"loads once installed"}


def test_an_installed_plugin_that_is_behind_its_marketplace_is_the_copy_in_use(three):
    newer = f"{STORE}/marketplaces/market/ops/skills"
    three.write({f"{newer}/deploy/SKILL.md": skill("deploy", body="Newer."), f"{newer}/scan/SKILL.md": skill("scan")})
    in_use = f"loads {STORE}/cache/market/ops/1/skills/deploy/SKILL.md as `ops:deploy`"
    assert in_use in run("resolve", "deploy")
    assert "Claude Code uses no copy" in run("resolve", "scan")
    assert f"version installed, in {STORE}/cache/market/ops/1." in run("resolve", "ops:scan", "--agent", "claude-code")
    three.run("build", "-d", three.site)
    assert "cache/market/ops/1/skills/deploy" in text(page(three.site, "catalog/reports/shadowing/"))


def test_shadowing_shows_what_a_folder_or_a_command_hides(space):
    space.write(market("ops") | {"ops/skills/scan/SKILL.md": skill("scan"), "ops/commands/scan.md": "Scan."})
    space.write({".claude/skills/ship/SKILL.md": skill("ship"), "~/.claude/skills/ship/SKILL.md": skill("mine")})
    assert sum("hidden in Claude Code" in message for message in messages(space.index(), "shadowed")) == 2
    space.run("build", "-d", space.site)
    shown = text(page(space.site, "catalog/reports/shadowing/"))
    assert "commands/scan.md" in shown and "~/.claude/skills/ship/SKILL.md wins" in shown


@pytest.mark.parametrize(
    ("folder", "is_misplaced"),
    [
        (".claude/skill/x", True),
        (".claude/x", True),
        ("web/.agents/Skill/group/x", True),
        ("skill/x", False),
        (".claude/vendor/kit/skills/x", False),
    ],
)
def test_a_skill_beside_an_agents_folder_is_never_loaded(space, folder, is_misplaced):
    space.write({f"{folder}/SKILL.md": skill("x")})
    assert bool(messages(space.index("."), "never-loaded")) == is_misplaced


@pytest.mark.parametrize(("other", "overlaps"), [("Use when merging PDF files.", 1), ("Use when baking rye bread.", 0)])
def test_namesakes_in_two_plugins_compete_if_described_alike(space, other, overlaps):
    space.write(market("one", "two") | {"one/skills/pdf/SKILL.md": skill("pdf", "Use when merging PDF files.")})
    space.write({"two/skills/pdf/SKILL.md": skill("pdf", other, "Another way.")})
    assert len(messages(space.index("."), "overlap")) == overlaps


def test_namesakes_that_name_their_own_plugins_do_not_compete(space):
    space.write(market("pigeon", "semaphore"))
    for name in ("pigeon", "semaphore"):
        space.write({f"{name}/skills/access/SKILL.md": skill("access", f"Use when approving {name} channel pairings.")})
    assert not messages(space.index("."), "overlap")


def test_a_priority_settles_a_tie_in_its_own_project_only(space):
    for project, name, more in (("a", "a1", {"priority": 1}), ("a", "a2", {}), ("b", "b1", {}), ("b", "b2", {})):
        space.write({f"{project}/.claude/skills/{name}/SKILL.md": skill(name, triggers=["/go"], **more)})
    space.configure(roots=[{"path": name, "repository": True} for name in "ab"])
    assert messages(space.index(), "trigger-clash") == ["`/go` is also a trigger of b1."]


@pytest.mark.parametrize(
    ("amount", "describes", "listing", "offered", "findings"),
    [(3, False, "name-only", 3, 0), (3, True, "", 3, 0), (119, True, "cut", 119, 1), (560, False, "name-only", 539, 1)],
)
def test_codex_lists_what_the_real_client_did(space, amount, describes, listing, offered, findings):
    names = [f"job{1000 + number}" for number in range(amount)]
    space.write({f".agents/skills/{name}/SKILL.md": skill(name, "word " * 66 + "x") for name in names})
    if describes:
        space.write({"~/.codex/config.toml": "[features]\nomit_skill_descriptions = false\n"})
    snapshot = checked(open_project(()))
    verdicts = snapshot.verdicts["codex"].values()
    assert {verdict.listing for verdict in verdicts} == {listing}
    assert sorted(verdict.name for verdict in verdicts if verdict.offered) == names[:offered]
    assert sum(finding.rule == "listing-budget" for finding in snapshot.findings) == findings
