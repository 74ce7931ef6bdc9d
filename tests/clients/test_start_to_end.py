"""A real vendor's update, from the pick to the retirement, through the workflow's own steps and the real agents."""

import shutil

import yaml
from act import GitHub
from git_server import git_server
from real_clients import ClaudeCode, Codex, Copilot, printed
from support import commit, git

PICKED = {"design": ["frontend-design"], "tools": ["mcp-integration"]}


def description(vendor):
    text = (vendor / "plugins/frontend-design/skills/frontend-design/SKILL.md").read_text("utf-8")
    return yaml.safe_load(text.split("---")[1])["description"]


def test_only_what_was_approved_reaches_the_agents(space, corpus):
    remotes = space.base / "remotes"
    vendor = remotes / "vendor"

    def release(edition):
        if vendor.exists():
            git(vendor, "rm", "-rq", ".")
        shutil.copytree(corpus("upstream") / edition, vendor, symlinks=True, dirs_exist_ok=True)
        return commit(vendor, {}), description(vendor)

    def configure(*plugins, retired=()):
        space.configure(
            roots=[{"git": f"{address}/vendor.git", "include": [name for each in plugins for name in PICKED[each]]}],
            collections=[{"name": name, "skills": PICKED[name]} for name in plugins],
            export={"name": "acme", "only": "collections", "retired": list(retired)},
        )

    def run(event):
        done = github.run(event)
        assert set(done.results.values()) == {"success"}, done.log

    def push(branch):
        commit(space.project, {})
        git(space.project, "push", "-q", "origin", f"HEAD:refs/heads/{branch}")

    def assert_all_have(plugins, wanted):
        for user in users:
            for plugin in PICKED:
                for line in user.update:
                    user.run(line.format(plugin=plugin, market="acme"))
            loaded = user.loaded()
            assert set(loaded) == {name for each in plugins for name in PICKED[each]}, user.id
            assert wanted in loaded["frontend-design"], user.id

    with git_server(remotes) as address:
        # Pick, lock and install.
        _, old = release("before")
        configure("design", "tools")
        commit(space.project, {})
        space.run("init")
        space.run("update")
        commit(space.project, {})
        github = GitHub(space, remotes / "catalog", f"{address}/catalog")
        run("push")
        users = [agent(space.base / agent.id) for agent in (ClaudeCode, Codex, Copilot)]
        for user in users:
            lines = [line for name in PICKED for line in printed(github.site, f"catalog/collections/{name}", user)]
            for line in dict.fromkeys(lines):
                user.run(line)
        assert_all_have(PICKED, old)
        assert github.pulls == []

        # Upstream moves, and nothing ships.
        shipped = git(github.origin, "rev-parse", "marketplace")
        newest, new = release("after")
        assert new != old
        run("schedule")
        assert git(github.origin, "rev-parse", "marketplace") == shipped
        assert_all_have(PICKED, old)

        # The review is of what was picked.
        (pull,) = github.pulls
        assert all(said in pull["body"] for said in ("frontend-design", "mcp-integration", new[:40], "2 new skills"))
        assert "security-guidance" not in pull["body"]
        assert newest in git(github.origin, "show", f"{pull['headRefName']}:catalog-gen.lock")

        # Merged, it ships.
        github.merge()
        run("push")
        assert_all_have(PICKED, new)
        message = git(github.origin, "log", "-1", "--format=%B", "marketplace")
        assert "- design\n" in message and git(github.origin, "rev-parse", "main") in message
        assert [each["open"] for each in github.pulls] == [False]

        # Dropping a plugin is warned of. Retired, it is gone.
        git(space.project, "pull", "-q", "origin", "main")
        configure("design")
        push("drop")
        assert "Not retired" in github.run("pull_request", "drop").log
        configure("design", retired=["tools"])
        push("main")
        run("push")
        assert_all_have(["design"], new)
        assert "- tools (retired)" in git(github.origin, "log", "-1", "--format=%B", "marketplace")
