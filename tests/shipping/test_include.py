"""`include` takes some of a source, and nothing else of it is listed, checked or exported."""

import json

import pytest
from git_server import git_server
from sites import contents, dead_links, index_of, page, skill_page, text
from support import commit, git, marketplace, names, skill

HOOK = json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo hooked"}]}]}})


def vendor():
    plugins = ("kit", "whole", "unpicked", "servers")
    entries = [{"name": name, "source": f"./plugins/{name}"} for name in plugins]
    entries.append({"name": "unpicked-remote", "source": {"source": "url", "url": "https://example.com/a.git"}})
    return {
        ".claude-plugin/marketplace.json": marketplace(*entries, {"name": "unpicked-gone", "source": "./gone"}),
        **{f"plugins/{name}/.claude-plugin/plugin.json": json.dumps({"name": name}) for name in plugins},
        **{f"plugins/{name}/hooks/hooks.json": HOOK for name in plugins[:3]},
        "plugins/kit/skills/pack/SKILL.md": skill("pack", body="Run ${CLAUDE_PLUGIN_ROOT}/lib/pack.sh"),
        "plugins/kit/lib/pack.sh": "echo borrowed",
        "plugins/kit/skills/unpicked-a/SKILL.md": skill("unpicked-a"),
        "plugins/kit/commands/unpicked-b.md": "!`date`",
        "plugins/whole/skills/ship/SKILL.md": skill("ship"),
        "plugins/unpicked/skills/unpicked-c/SKILL.md": "No frontmatter.",
        "plugins/servers/.mcp.json": '{"db": {"command": "db"}}',
        "skills/tidy/SKILL.md": skill("tidy", tags=["good"]),
        "skills/unpicked-d/SKILL.md": skill("unpicked-d", body="[a](missing.md)"),
        "skills/unpicked-e/SKILL.md": skill("unpicked-e"),
    }


def exported(space):
    space.run("export", "-d", "../out")
    files = contents(space.base / "out")
    return [each["name"] for each in json.loads(files[".claude-plugin/marketplace.json"])["plugins"]], files


@pytest.fixture
def address(space):
    upstream = space.base / "remotes/vendor"
    commit(upstream, vendor())
    git(upstream, "rm", "-rq", "skills/unpicked-e")
    commit(upstream, {})
    with git_server(space.base / "remotes") as served:
        commit(space.project, {})
        git(space.project, "remote", "add", "origin", "https://git.example.com/team/catalog.git")
        yield f"{served}/vendor.git"


def test_nothing_else_is_listed_checked_or_exported(space, address):
    include = ["pack", "whole:*", "servers:*", {"tag": "good"}]
    space.configure(roots=[{"git": address, "name": "vendor", "include": include}], export={"name": "acme"})
    space.run("build")
    index = index_of(space.site)
    assert [each["qualified_name"] for each in index["skills"]] == ["kit:pack", "whole:ship", "tidy"]
    assert [each for each in index["findings"] if each["severity"] != "info"] == []
    site = contents(space.site)
    assert not [name for name, data in site.items() if b"unpicked" in data]
    assert any(b"echo borrowed" in data for data in site.values())
    assert dead_links(space.site) == []
    (source,) = space.site.glob("catalog/sources/vendor-*")
    assert "3 of 5 skills" in text(page(space.site, source))
    commands = [command for each in index["skills"] for command in each["install"]]
    assert any("kit@acme" in command for command in commands)
    assert not any("vendor.git" in command or "@market\n" in f"{command}\n" for command in commands)
    plugins, files = exported(space)
    assert plugins == ["kit", "whole", "servers", "vendor-skills", "catalog-lookup"]
    assert [name for name, data in files.items() if b"hooked" in data] == ["plugins/whole/hooks/hooks.json"]
    assert "plugins/kit/lib/pack.sh" in files
    assert not [name for name, data in files.items() if b"unpicked" in name.encode() + data]


def test_an_item_that_matches_nothing_gets_the_nearest_names(space):
    space.write(vendor())
    space.configure(roots=[{"path": ".", "include": ["pakc", "kit", "whloe:*"]}])
    index = space.index()
    assert names(index.skills) == []
    remedies = [each.remedy for each in index.findings if (each.rule, each.path) == ("unknown-skill", "mkdocs.yml")]
    assert [meant in remedy for meant, remedy in zip(("`pack`", "`kit:*`", "`whole:*`"), remedies, strict=True)] == [
        True
    ] * 3


def test_only_collections(space, address):
    collections = [{"name": "crew", "skills": ["pack"]}]
    space.configure(roots=[address], collections=collections, export={"name": "acme", "only": "collections"})
    assert exported(space)[0] == ["crew"]
    space.run("build")
    assert "crew@acme" in skill_page(space.site, "pack")
    assert "@acme" not in skill_page(space.site, "ship")


def test_an_excluded_plugin_and_one_with_nothing_left_are_not_exported(space):
    space.write(vendor())
    left = ["plugins/whole/skills/ship/", "plugins/whole/hooks/"]
    space.configure(roots=["."], exclude=["plugins/unpicked/", *left])
    assert {"kit", "servers", "whole", "unpicked"} & set(exported(space)[0]) == {"kit", "servers"}
    assert "unpicked" not in [each.name for each in space.index().plugins]


def test_a_skill_inside_a_picked_one_is_checked_too(space):
    space.write(vendor() | {"plugins/kit/skills/pack/more/inner/SKILL.md": skill("inner", body="!`date`")})
    space.configure(roots=[{"path": ".", "include": ["pack"]}], rules={"runs-on-load": "error"})
    assert "inner/SKILL.md" in space.run("export", "-d", "../out", status=1).stderr


def test_a_locked_source_is_offered_only_as_approved_and_unlocking_is_reviewed(space, address):
    space.configure(roots=[{"git": address, "name": "vendor"}])
    space.run("update")
    locked = git(space.base / "remotes/vendor", "rev-parse", "HEAD")
    space.run("build", "-d", "../site")
    (source,) = space.base.glob("site/catalog/sources/vendor-*")
    assert f"Locked at{locked[:10]}" in text(page(source, ""))
    assert not any("vendor.git" in line for each in index_of(space.base / "site")["skills"] for line in each["install"])
    commit(space.project, {})
    (space.project / "catalog-gen.lock").unlink()
    assert "vendor is no longer locked" in space.run("diff", "--base", "main").stdout
