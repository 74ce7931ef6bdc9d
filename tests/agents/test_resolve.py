"""`catalog-gen resolve` and `catalog-gen index --agent`."""

import json
import re

import pytest
from click.testing import CliRunner
from support import marketplace, skill

from catalog_gen.hosts.cli import commands

PROJECT, PERSONAL, SHARED = (
    f"{root}/ship/SKILL.md" for root in (".claude/skills", "~/.claude/skills", ".agents/skills")
)
PACKED = "kit/skills/ship/SKILL.md"


@pytest.fixture
def copies(space):
    space.write({path: skill("ship", body="Words of the body.") for path in (PROJECT, PERSONAL, SHARED, PACKED)})
    space.write({".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit", "version": "1"})})
    return space


def run(*arguments, status=0):
    result = CliRunner().invoke(commands, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def reached(name, agent=None):
    return re.match(
        r"\S+ (?:reaches|would reach) (.*?)(?: once installed)? \(",
        run("resolve", name, *(("--agent", agent) if agent else ())),
    )[1]


def test_resolve_lists_every_copy_in_order_with_a_reason(copies):
    output = run("resolve", "ship")
    assert output.startswith(f"ship reaches {PROJECT} (catalog order)")
    assert re.findall(r"(?m)^\d\. (\S+).*\n +(\w+): \S", output) == [
        (PROJECT, "wins"),
        (SHARED, "shadowed"),
        (PERSONAL, "shadowed"),
        (PACKED, "shadowed"),
    ]
    assert "Words of the body" not in output


@pytest.mark.parametrize(
    ("name", "agent", "expected"),
    [
        ("kit:ship", None, PACKED),
        ("global:ship", None, PERSONAL),
        ("/ship", "claude-code", PERSONAL),
        ("kit:ship", "claude-code", PACKED),
        ("$ship", "codex", SHARED),
        ("ship", "copilot", SHARED),
        ("ship", "registry", PROJECT),
        ("ship", "opencode", "3 copies, with no single winner"),
    ],
)
def test_resolve_takes_bare_and_prefixed_names(copies, name, agent, expected):
    assert reached(name, agent) == expected


def test_resolve_explains_an_agents_order(copies):
    output = run("resolve", "ship", "--agent", "claude-code")
    assert "Claude Code, checked against" in output
    assert "Claude Code prefers ~/.claude/skills to .claude/skills" in output
    assert "not-scanned: Claude Code does not read .agents/skills" in output


def test_an_alias_reaches_a_shadowed_skill_but_yields_to_a_folder(space):
    space.write({PERSONAL: skill("lint"), PROJECT: skill("release"), ".claude/skills/lint/SKILL.md": skill("lint")})
    assert reached("release", "claude-code") == PROJECT
    assert reached("lint", "claude-code") == ".claude/skills/lint/SKILL.md"


def test_a_superpowers_prefix_forces_a_tier(space):
    own, library = ".opencode/skills/plan/SKILL.md", "~/.codex/superpowers/skills/plan/SKILL.md"
    space.write({own: skill("plan"), library: skill("plan"), "~/.codex/skills/mine/SKILL.md": skill("mine")})
    assert [reached(name, "superpowers") for name in ("plan", "project:plan", "superpowers:plan")] == [
        own,
        own,
        library,
    ]
    assert "reaches nothing" in run("resolve", "project:mine", "--agent", "superpowers", status=1)


def test_a_registry_plugin_loses_its_bare_name_but_keeps_its_prefixed_one(space):
    packed = f"~/.claude/plugins/marketplaces/market/{PACKED}"
    space.write({PERSONAL: skill("ship"), packed: skill("ship")})
    assert (reached("ship", "registry"), reached("kit:ship", "registry")) == (PERSONAL, packed)


def test_resolve_fails_if_the_agent_loads_no_copy(space):
    space.write({SHARED: skill("ship")})
    output = run("resolve", "ship", "--agent", "claude-code", status=1)
    assert "reaches nothing" in output
    assert "fix: Link its folder from `.claude/skills/ship`." in output


def test_resolve_suggests_the_nearest_names(copies):
    assert copies.run("resolve", "shipp", status=1).stdout.startswith("No skill is named shipp. Nearest: ship")
    assert run("resolve", "zzz", status=1) == "No skill is named zzz.\n"


def test_an_unknown_agent_exits_2(space):
    assert "codex" in space.run("index", "--agent", "codx", status=2).stderr


def test_an_agents_index_accounts_for_every_copy(copies):
    index = json.loads(run("index", "--agent", "claude-code", "--format", "json"))
    (winner,), (loser,) = index["skills"], index["shadowed"]
    assert (winner["path"], winner["status"], winner["overrides"]) == (PERSONAL, "loaded", [loser["id"]])
    assert (loser["path"], loser["shadowed_by"]) == (PROJECT, winner["id"])
    assert {entry["path"] for entry in index["skipped"]} == {SHARED, PACKED}


def test_an_agents_prompt_has_only_what_it_loads(copies):
    prompt = run("index", "--agent", "claude-code", "--format", "prompt")
    assert f"<location>{copies.home.resolve()}{PERSONAL[1:]}<" in prompt
    assert prompt.count("SKILL.md") == 1
