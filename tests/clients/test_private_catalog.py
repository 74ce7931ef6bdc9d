"""A catalog with no site address, behind a git server that needs a password, by the commands that its pages print."""

import html
import json
import os
import re
import shlex

import pytest
from git_server import git_server
from real_clients import ClaudeCode, Codex, Copilot, GeminiCli, OpenCode, printed
from support import commit, git, skill, write

AGENTS = [ClaudeCode, Codex, Copilot, GeminiCli, OpenCode]
PASSWORD, EDITED = "only-for-staff", "Use for the second edition."
COLLECTION = "catalog/collections/backend"


def publish(space):
    out = space.base / "export"
    space.run("build")
    space.run("export", "-d", out)
    commit(out, {})
    git(out, "push", "-q", space.base / "remotes/catalog", "HEAD:refs/heads/marketplace")


@pytest.fixture
def catalog(space):
    """The sources are not on the server, so only the exported branch can give their skills."""
    library, remotes = space.base / "library", space.base / "remotes"
    write(library, {"skills/migrate/run.sh": "#!/bin/sh\n"})
    (library / "skills/migrate/run.sh").chmod(0o755)
    commit(library, {f"skills/{name}/SKILL.md": skill(name) for name in ("migrate", "unpicked")})
    commit(space.base / "web", {".claude/skills/preview/SKILL.md": skill("preview")})
    remotes.mkdir()
    with git_server(remotes, PASSWORD) as address:
        space.configure(
            roots=[str(library), str(space.base / "web")],
            collections=[{"name": "backend", "skills": ["migrate", "preview"]}],
            export={"name": "acme"},
        )
        commit(space.project, {})
        git(space.base, "clone", "-q", "--bare", space.project, remotes / "catalog")
        git(space.project, "remote", "add", "origin", f"{address}/catalog")
        publish(space)
        yield address


def signed_in(user, address):
    """With git's own credential store, as on an engineer's machine."""
    credentials = address.replace("://", f"://ci:{PASSWORD}@")
    write(user.home, {".gitconfig": "[credential]\nhelper = store\n", ".git-credentials": f"{credentials}\n"})
    return user


@pytest.mark.parametrize("agent", AGENTS)
def test_a_collection_and_a_skill_load_only_with_the_password(space, catalog, agent):
    user = agent(space.base / "user")
    lines = printed(space.site, COLLECTION, user)
    with pytest.raises(AssertionError, match=re.compile("auth|username|password", re.I)):
        user.follow(lines)

    signed_in(user, catalog).follow(lines)
    assert set(user.loaded()) == {"migrate", "preview"}
    scripts = list(user.base.rglob("migrate/run.sh"))
    assert scripts and all(os.access(path, os.X_OK) for path in scripts)

    other = signed_in(agent(space.base / "other"), catalog)
    other.follow(printed(space.site, "skills/preview-*", other))
    assert set(other.loaded()) == {"preview"}


def test_a_committed_collection_loads_everywhere_and_is_kept_current(space, catalog):
    page = (space.site / COLLECTION / "index.html").read_text()
    section = re.search(r'id="cg-commit".*?</details>', page, re.S)[0]
    add, check = map(html.unescape, re.findall(r"<pre><code[^>]*>(.*?)</code>", section, re.S))
    author = signed_in(ClaudeCode(space.base / "author"), catalog)
    author.follow([add])
    commit(author.project, {})

    for agent in AGENTS:  # Each has the repository, and no password.
        cloud = agent(space.base / agent.id)
        git(cloud.project, "clone", "-q", author.project, ".")
        assert set(cloud.loaded()) == {"migrate", "preview"}, agent.id

    def status(expected):
        arguments = shlex.split(check.replace("SITE_URL", str(space.site / "index.json")))[1:]
        place = {"cwd": author.project, "env": {"HOME": str(author.home)}}
        return json.loads(space.run(*arguments, "--format", "json", status=expected, **place).stdout)

    assert [row["status"] for row in status(0)] == ["current", "current"]
    commit(space.base / "library", {"skills/migrate/SKILL.md": skill("migrate", EDITED)})
    commit(space.base / "web", {".claude/skills/preview/SKILL.md": skill("preview", EDITED)})
    publish(space)
    author.follow([row["command"] for row in status(1)])
    assert [row["status"] for row in status(0)] == ["current", "current"]
    assert [EDITED in description for description in author.loaded().values()] == [True, True]
