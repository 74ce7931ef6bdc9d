"""From `init` to a published site, and a skill installed from it."""

import html
import re
import subprocess

import pytest
from git_server import git_server
from installer import run_installer
from sites import contents, dead_links, served, skill_page
from support import REPOSITORY, commit, git, marketplace, program, skill

WORKFLOW = ".github/workflows/skill-catalog.yml"
TOOL = {
    "SKILL.md": skill("tool", body="See [the guide](references/guide.md).\r\n").encode(),
    "references/guide.md": "# Café\r\n".encode(),
    "scripts/run.sh": b"#!/bin/sh\necho hi\n",
    "assets/blob.bin": bytes(range(256)),
}


def install_as_the_page_says(space, name, way):
    commands = re.findall(r">(npx skills add [^<]*)</code>", skill_page(space.site, name).partition("Other ways")[2])
    target = run_installer(f"{html.unescape(commands[way])} --agent codex", space.base / f"user{way}")
    return contents(target / ".agents/skills" / name)


def test_three_repositories_to_a_site_that_the_real_installer_installs_from(space):
    remotes = space.base / "remotes"
    commit(remotes / "api", {f"skills/tool/{path}": data for path, data in TOOL.items()})
    commit(remotes / "web", {".claude/skills/deploy/SKILL.md": skill("deploy")})
    plugin = {"name": "kit", "source": "./kit", "description": "A kit."}
    commit(
        remotes / "market",
        {".claude-plugin/marketplace.json": marketplace(plugin), "kit/skills/x/SKILL.md": skill("x")},
    )
    with git_server(remotes) as address, served(space.site) as site_url:
        space.run("init", *(f"{address}/{name}.git" for name in ("api", "web", "market")))
        config = space.project / "mkdocs.yml"
        config.write_text(re.sub("# site_url: .*", f"site_url: {site_url}", config.read_text()))
        space.mkdocs("build", "--strict")
        assert [entry.qualified_name for entry in space.index().skills] == ["deploy", "tool", "kit:x"]
        assert dead_links(space.site, "/team/skills/") == []
        from_repository, from_site = (install_as_the_page_says(space, "tool", way) for way in (0, 1))
    assert from_repository == from_site == TOOL


@pytest.mark.parametrize(("folder", "options"), [(".", []), ("catalog", ["--no-pages"])])
def test_the_workflows_pass_actionlint(space, folder, options):
    commit(space.project, {"catalog/.keep": ""})
    space.run(
        "init", *options, "https://github.com/team/a.git", "git@gitlab.com:team/b.git", cwd=space.project / folder
    )
    workflows = [space.project / WORKFLOW, *REPOSITORY.glob(".github/workflows/*.yml")]
    done = subprocess.run([program("actionlint"), *workflows], capture_output=True, text=True)
    assert (len(workflows), done.returncode, done.stdout) == (3, 0, "")


def test_init_overwrites_nothing(space):
    space.write({"mkdocs.yml": "site_name: Ours\n", WORKFLOW: "name: Ours\n", ".gitignore": "site/\n"})
    before = contents(space.project)
    assert "Add this under its `plugins`" in space.run("init").stderr
    assert contents(space.project) == before


def test_init_lists_no_home_folder_and_no_token(space):
    space.write({"~/.claude/skills/mine/SKILL.md": skill("mine"), "docs/private.md": "Plans"})
    done = space.run("init", space.home / ".claude/skills", "https://ci:s3cret-token@example.com/team/a.git", ".")
    config = (space.project / "mkdocs.yml").read_text()
    assert ".claude" not in config
    assert "docs_dir: catalog-docs" in config
    assert "s3cret-token" not in config + (space.project / WORKFLOW).read_text() + done.stderr


def test_gh_deploy_publishes_but_refuses_home_skills_that_were_not_named(space):
    space.write({"~/.claude/skills/mine/SKILL.md": skill("mine"), "skills/a/SKILL.md": skill("a")})
    space.configure()
    commit(space.project, {})
    git(space.base, "init", "-q", "--bare", "origin.git")
    git(space.project, "remote", "add", "origin", space.base / "origin.git")
    assert "home folder" in space.mkdocs("gh-deploy", status=1).stderr
    assert git(space.base / "origin.git", "branch") == ""
    space.configure(roots=[".", "~/.claude/skills"])
    space.mkdocs("gh-deploy")
    published = git(space.base / "origin.git", "ls-tree", "-r", "--name-only", "gh-pages").splitlines()
    assert {
        ".nojekyll",
        "index.yaml",
        ".well-known/agent-skills/index.json",
        "assets/catalog-gen/search/manifest.json",
    } <= set(published)
    assert any(path.startswith("skills/mine-") for path in published)
