"""From three repositories to a team's agents, by the commands that the pages print."""

import html
import json
import re

import pytest
import yaml
from git_server import git_server
from real_clients import ClaudeCode, Codex, Copilot, printed
from support import commit, git, marketplace, skill, write

FIRST, EDITED = "Use for the first edition.", "Use for the second edition."


def publish(space):
    out = space.base / "export"
    space.run("export", "-d", out)
    commit(out, {})
    git(out, "push", "-q", space.base / "remotes/catalog", "HEAD:refs/heads/marketplace")


@pytest.fixture
def remotes(space):
    folder = space.base / "remotes"
    commit(folder / "api", {f"skills/{name}/SKILL.md": skill(name, FIRST) for name in ("migrate", "unpicked")})
    commit(folder / "web", {".claude/skills/preview/SKILL.md": skill("preview", FIRST)})
    kit = {
        ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit", "version": "1.0.0"}),
        "kit/.claude-plugin/plugin.json": json.dumps({"name": "kit", "version": "1.0.0"}),
    }
    commit(folder / "tools", kit | {f"kit/skills/{name}/SKILL.md": skill(name, FIRST) for name in ("ship", "revert")})
    with git_server(folder) as address:
        space.configure(
            roots=[f"{address}/{name}.git" for name in ("api", "web", "tools")],
            collections=[{"name": "backend", "skills": ["migrate", "preview", "kit:ship"]}],
            export={"name": "acme"},
        )
        commit(space.project, {})
        git(space.base, "clone", "-q", "--bare", space.project, folder / "catalog")
        git(space.project, "remote", "add", "origin", f"{address}/catalog")  # as actions/checkout writes it
        space.run("build")
        publish(space)
        yield folder


@pytest.mark.parametrize("agent", [ClaudeCode, Codex, Copilot])
def test_a_collection_and_a_plugin_install_and_receive_an_edit(space, remotes, agent):
    users = {"backend": agent(space.base / "first"), "kit": agent(space.base / "second")}
    pages = {"backend": "catalog/collections/backend", "kit": "catalog/plugins/kit-*"}
    brings = {"backend": {"migrate", "preview", "ship"}, "kit": {"ship", "revert"}}
    for plugin, user in users.items():
        lines = printed(space.site, pages[plugin], user)
        assert lines[-1].endswith(f" {plugin}@acme")
        for line in lines:
            user.run(line)
        assert set(user.loaded()) == brings[plugin]

    commit(remotes / "tools", {"kit/skills/ship/SKILL.md": skill("ship", EDITED)})  # Its version stays.
    publish(space)
    for plugin, user in users.items():
        for line in user.update:
            user.run(line.format(plugin=plugin, market="acme"))
        loaded = user.loaded()
        assert set(loaded) == brings[plugin]
        assert [name for name, description in loaded.items() if EDITED in description] == ["ship"]

    # A library's skill and the lookup skill, from the marketplace that has been added already.
    user = users["kit"]
    install = printed(space.site, "skills/unpicked-*", user)[-1]
    for line in (install, install.replace("api-skills", "catalog-lookup")):
        user.run(line)
    assert set(user.loaded()) == {"ship", "revert", "migrate", "unpicked", "catalog-lookup"}


def test_the_settings_shown_name_the_marketplace_as_claude_code_does(space, remotes):
    page = (space.site / "catalog/collections/backend/index.html").read_text()
    shown = json.loads(html.unescape(re.search(r'id="cg-offer".*?<code[^>]*>(\{.*?)</code>', page, re.S)[1]))
    user = ClaudeCode(space.base / "user")
    for line in printed(space.site, "catalog/collections/backend", user):
        user.run(line)
    written = json.loads((user.home / ".claude/settings.json").read_text())
    assert {key: written[key] for key in shown} == shown
    write(user.home, {".claude/settings.json": "{}"})
    write(user.project, {".claude/settings.json": json.dumps(shown)})
    assert set(user.loaded()) == {"migrate", "preview", "ship"}


@pytest.mark.parametrize("agent", [ClaudeCode, Codex, Copilot])
def test_status_follows_a_plugin_until_it_is_retired(space, remotes, agent):
    user, settings = agent(space.base / "user"), yaml.safe_load((space.project / "mkdocs.yml").read_text())
    settings = next(each["catalog-gen"] for each in settings["plugins"] if "catalog-gen" in each)
    for line in printed(space.site, "catalog/plugins/kit-*", user):
        user.run(line)

    def status():
        index = space.base / "index.json"
        index.write_text(space.run("index", "--format", "json").stdout)
        place = {"cwd": user.project, "env": {"HOME": str(user.home)}}
        (row,) = json.loads(space.run("status", "--catalog", index, "--format", "json", **place).stdout)
        return row

    def follow(expected, **more):
        space.configure(**settings | more)
        publish(space)
        row = status()
        assert row["status"] == expected
        for line in row["command"].split(" && "):
            user.run(line)
        assert "command" not in status()

    assert status()["status"] == "current"
    follow("deprecated", annotations=[{"skills": ["revert"], "replacement": "ship"}])
    assert "Deprecated: Use kit:ship instead." in user.loaded()["revert"]
    follow("retired", export={"name": "acme", "retired": ["kit"]})
    assert not user.loaded()
