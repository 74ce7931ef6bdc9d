import json
import random
import re

import pyromark
from click.testing import CliRunner
from git_server import git_server
from support import commit, git, marketplace, skill, write

from catalog_gen.config.lock import read_lock
from catalog_gen.hosts.cli import commands
from catalog_gen.sources.git.git_hosts import GitHosts

OLD = {
    "skills/a/SKILL.md": skill("a", "Use when a is needed.") + "one\n",
    "skills/a/run.sh": "echo one\n",
    "skills/a/gone.md": "gone\n",
    "skills/a/here.md": "moved\n",
    ".claude-plugin/plugin.json": '{"name": "kit"}\n',
}


def printed(*arguments):
    result = CliRunner().invoke(commands, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def vendor(space):
    commit(folder := space.base / "vendor", OLD)
    space.configure(roots=[folder.as_uri()], exclude=["**/hidden.md"])
    printed("update")
    return folder


def test_the_patch_has_every_changed_file_as_masked_and_visible_text(space):
    folder = vendor(space)
    (folder / "skills/a/gone.md").unlink()
    (folder / "skills/a/here.md").rename(folder / "skills/a/there.md")
    (folder / "skills/a/link.md").symlink_to("there.md")
    (folder / "skills/a/logo.png").write_bytes(b"\x89PNG\0\0\1")
    (folder / "skills/a/run.sh").chmod(0o755)
    server = {"command": "serve", "env": {"API_TOKEN": "hunter2hunter2hunter2"}}
    files = {
        "skills/a/SKILL.md": OLD["skills/a/SKILL.md"] + "````\n</details>\n<h1>t\u200bwo</h1>\x1b[2J\n",
        "skills/a/run.sh": "echo two\n",
        "skills/a/hidden.md": "private\n",
        ".mcp.json": json.dumps({"mcpServers": {"s": server}}),
    }
    commit(folder, files)
    text, markdown, data = (
        printed("update", "--dry-run", "--patch", "--format", form) for form in ("text", "markdown", "json")
    )
    patches = {file["path"].removeprefix("skills/a/"): file for file in json.loads(data)["patch"]["files"]}
    assert {path: (file["kind"], *file["notes"]) for path, file in patches.items()} == {
        ".mcp.json": ("added", "credentials are masked"),
        "run.sh": ("changed", "made executable"),
        "SKILL.md": ("changed",),
        "gone.md": ("removed",),
        "there.md": ("renamed",),
        "link.md": ("added", "a link"),
        "logo.png": ("added", "binary or too large, so not shown"),
    }
    assert list(patches)[:2] == [".mcp.json", "run.sh"]
    assert patches["run.sh"]["diff"] == "@@ -1 +1 @@\n-echo one\n+echo two\n"
    for output in (text, markdown, data):
        assert "+<h1>t[U+200B]wo</h1>[U+001B][2J" in output
        assert not re.search("hunter|hidden.md|\x1b|\u200b", output)
    html = pyromark.html(markdown)
    assert (html.count("</details>"), html.count("<h1>")) == (1, 0)


def test_diff_has_the_working_trees_patch_and_follows_a_renamed_skill(space):
    body = "".join(f"Step {number} of the work.\n" for number in range(20))
    space.configure(roots=["skills"])
    commit(space.project, {"skills/a/SKILL.md": skill("a", "Use when needed.") + body})
    git(space.project, "mv", "skills/a", "skills/b")
    write(space.project, {"skills/b/SKILL.md": skill("b", "Use when needed.") + body})
    text = printed("diff", "--base", "main", "--patch")
    assert "was skills/a/SKILL.md\n@@" in text
    assert "-name: a\n+name: b\n" in text
    assert "Step 19" not in text


def test_markdown_is_cut_on_whole_lines_and_keeps_what_runs(space):
    folder, chance = vendor(space), random.Random(1)
    files = {f"skills/a/{n}.md": "".join(f"é {n} {i} end\n" for i in range(chance.randrange(900))) for n in range(60)}
    files["skills/a/run.sh"] = "".join(f"echo {i} end\n" for i in range(20_000))
    commit(folder, files | {"skills/a/small.md": "small end\n"})
    markdown = printed("update", "vendor", "--patch", "--format", "markdown")
    assert 50_000 < len(markdown) <= 60_000
    assert all(line.endswith(" end") for line in markdown.split("\n") if line.startswith("+"))
    assert markdown.index("+echo 0 end") < markdown.index("+small end") < markdown.index("Left out, to fit")


def test_markdown_links_to_the_hosts_comparison(space):
    old = commit(folder := space.base / "remotes" / "vendor", OLD)
    with git_server(folder.parent) as server:
        url = f"{server.rstrip('/')}/vendor"
        space.configure(roots=[{"git": url}], git_hosts={"127.0.0.1": {"kind": "gitea"}})
        printed("update")
        new = commit(folder, {"skills/a/run.sh": "echo two\n"})
        assert f"]({url}/compare/{old}...{new})" in printed("update", "--patch", "--format", "markdown")
    assert GitHosts().comparison_page("git@gitlab.com:a/b.git", "1", "2") == "https://gitlab.com/a/b/-/compare/1...2"


def test_each_move_has_a_source_that_makes_it_alone(space):
    def add(name, file="a"):
        commit(space.base / name, {f"skills/{file}/SKILL.md": skill(file, f"Use for {name}.")})
        return (space.base / name).as_uri()

    def market(*plugins):
        entries = ({"name": name, "source": {"source": "url", "url": add(name)}} for name in plugins)
        commit(space.base / "market", {".claude-plugin/marketplace.json": marketplace(*entries)})
        return [{"git": (space.base / "market").as_uri(), "fetch_plugins": True}]

    shared = [{"git": add("shared"), "name": name, "path": f"skills/{name}"} for name in "ab"]
    add("shared", "b")
    roots = [*shared, add("x/twin"), add("y/twin")]
    space.configure(roots=[*roots, add("gone")], marketplaces=market("old"))
    printed("update")
    space.configure(roots=[*roots, add("new")], marketplaces=market("kit"))
    for name in ("shared", "x/twin", "y/twin"):
        add(name, "c")
    lock = space.project / "catalog-gen.lock"
    text, before = lock.read_text(), set(read_lock(space.project).entries)
    expected = {}
    for move in json.loads(printed("update", "--dry-run", "--format", "json"))["lock"]:
        expected.setdefault(move["source"], set()).add(move["repository"])
    assert sorted(map(sorted, expected.values())) == [
        ["gone"],
        ["kit", "market", "old"],
        ["new"],
        ["shared"],
        ["x/twin"],
        ["y/twin"],
    ]
    for source, repositories in expected.items():
        printed("update", source)
        assert {entry.repository for entry in before ^ set(read_lock(space.project).entries)} == repositories
        lock.write_text(text)
