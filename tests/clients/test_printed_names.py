"""The command that a skill's page offers brings the skill, under the name that the page prints."""

import html
import re

import pytest
from git_server import git_server
from real_clients import ClaudeCode, Codex, Copilot, printed
from support import commit, git, marketplace, skill
from test_export_installs import publish


@pytest.mark.parametrize("agent", [ClaudeCode, Codex, Copilot])
def test_the_offered_command_then_the_printed_name(space, agent):
    remotes = space.base / "remotes"
    entry = {"name": "claude-kit", "source": "./kit", "skills": ["./elsewhere/ask"]}
    files = {"kit/elsewhere/ask/SKILL.md": skill("ask"), "skills/folder/SKILL.md": skill("named")}
    commit(remotes / "tools", files | {".claude-plugin/marketplace.json": marketplace(entry)})
    with git_server(remotes) as address:
        space.configure(roots=[f"{address}/tools.git"], export={"name": "acme"})
        commit(space.project, {})
        git(space.base, "clone", "-q", "--bare", space.project, remotes / "catalog")
        git(space.project, "remote", "add", "origin", f"{address}/catalog")
        space.run("build")
        publish(space)
        for folder in ("ask", "folder"):
            user = agent(space.base / folder)
            for line in printed(space.site, f"skills/{folder}-*", user):
                user.run(line)
            (page,) = space.site.glob(f"skills/{folder}-*/index.html")
            typed = re.search(rf'id="cg-for-{user.id}">.*?data-cg-invoke>(.*?)<', page.read_text(), re.S)[1]
            assert html.unescape(typed)[1:] in [each["name"] for each in user.listed()]
