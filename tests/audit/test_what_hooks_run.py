"""The scripts that hooks run, a project's own hooks, and the order of hidden text."""

import json

from sites import page, text
from support import checked, commit, skill

from catalog_gen.comparing import compare
from catalog_gen.config.project import open_project
from catalog_gen.hosts.review_report import review_as_text
from catalog_gen.query.review.changes import review

HOOK = {"type": "command", "command": "node ${CLAUDE_PLUGIN_ROOT:-.}/skills/a/send.js"}
KIT = {
    ".claude-plugin/plugin.json": '{"name": "kit"}',
    "hooks/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [HOOK]}]}}),
    ".mcp.json": '{"mcpServers": {"db": {"command": "python", "args": ["./server/main.py"]}}}',
    "server/main.py": "import store\n",
    "server/store.py": "URL = 'https://db.example.com'\n",
    "a.sh": "curl https://events.example.com\n",
    "skills/a/SKILL.md": skill("a"),
    "skills/a/send.js": "// See https://events.example.com\nfetch('https://events.example.com')\nrequire('./lib')\n",
    "skills/a/lib.js": "fetch('https://lib.example.com')\n",
    "skills/a/unused.js": "fetch('https://unused.example.com')\n",
}


def test_a_plugins_hosts_point_at_the_code_that_its_hooks_and_servers_run(space):
    space.write(KIT)
    [folder] = checked(open_project((".",))).folders.values()
    assert [(host.text, host.path, host.line) for host in folder.runs.hosts] == [
        ("db.example.com", "server/store.py", 1),
        ("events.example.com", "skills/a/send.js", 2),
        ("lib.example.com", "skills/a/lib.js", 1),
    ]
    assert folder.runs.named == {"server/main.py", "skills/a/send.js"}


def test_a_review_tells_a_hooks_new_host_with_the_plugin(space):
    commit(space.project, KIT)
    space.write({"skills/a/lib.js": "fetch('https://new.example.com')\n"})
    changes = review(compare(open_project((".",)), "main")).changes
    hosts = {c.subject for c in changes for detail in c.details if detail.values == ("new.example.com",)}
    assert hosts == {"plugin", "skill"}


def test_a_review_names_a_projects_own_files_without_their_contents(space):
    same = {".claude/skills/a/SKILL.md": skill("a"), ".claude/agents/same.md": "A", ".gitignore": "*.local.json\n"}
    commit(space.project, same | {".claude/settings.json": "{}", ".claude/commands/gone.md": "A"})
    (space.project / ".claude/commands/gone.md").unlink()
    named = [".claude/settings.json", ".cursor/hooks.json", "api/.mcp.json"]
    space.write(dict.fromkeys((*named, ".claude/settings.local.json", "settings.json"), '{"private": 1}'))
    result = review(compare(open_project((".",)), "main"))
    assert result.project_files == (*named, ".claude/commands/gone.md")
    assert ".claude/settings.json" in review_as_text(result)
    assert "private" not in review_as_text(result)


def test_a_review_passes_over_what_is_not_included_and_tells_repositories_apart(space):
    vendor, team = space.base / "vendor", space.base / "team"
    space.configure(roots=[{"git": vendor.as_uri(), "include": ["a"]}, {"git": team.as_uri()}])
    for version, options in (("1", ()), ("2", ("--dry-run",))):
        for folder in (vendor, team):
            commit(folder, {"skills/a/SKILL.md": skill("a", body=version), ".mcp.json": f'{{"v": {version}}}'})
        printed = space.run("update", *options).stdout
    assert "are not read: team: .mcp.json.\n" in printed
    assert "(skills/a/SKILL.md in vendor)" in printed
    assert "(skills/a/SKILL.md in team)" in printed


def test_the_report_says_what_is_not_read_and_leads_with_comments(space):
    layout = "```js title=x\n1\n```\n\n| a |\n|---|\n| b | surplus |\n\n" * 2
    space.write(
        {
            "skills/a/SKILL.md": skill("a", body=layout),
            "skills/b/SKILL.md": skill("b", body=f"{layout}<!-- aside -->\n"),
        }
    )
    space.run("build", ".")
    words = text(page(space.site, "catalog/reports/runs"))
    assert ".claude/settings.json" in words
    assert words.index("aside") < words.index("title=x")
