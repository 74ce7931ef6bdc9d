"""`init` and the manual's job where the repository is not on GitHub."""

import re
import shlex

import pytest
import yaml
from support import REPOSITORY, commit, git, skill


@pytest.mark.parametrize(
    ("origin", "host"), [("git@gitlab.example.com:a/b.git", "GitLab"), ("https://bitbucket.org/a/b.git", "Bitbucket")]
)
def test_init_writes_no_workflow_and_prints_review_commands_that_run(space, origin, host):
    commit(space.project, {"skills/a/SKILL.md": skill("a")})
    git(space.project, "remote", "add", "origin", origin)
    assert f"is on {host}" in space.run("init").stderr
    commands = re.findall(r"(?m)^  catalog-gen (.*) --base", space.run("init", "--review", "skills").stderr)
    assert len(commands) == 2
    for command in commands:
        space.run(*shlex.split(command), "--base", "HEAD")
    assert (space.project / "mkdocs.yml").is_file()
    assert not (space.project / ".github").exists()


def test_init_says_what_it_assumes_and_that_plain_http_gets_no_token(space):
    commit(space.project, {"README.md": "Ours"})
    git(space.project, "remote", "add", "origin", "https://git.example.com/a/b.git")
    said = space.run("init", "http://git.example.com/acme").stderr
    assert "runs only on GitHub" in said
    assert "http://git.example.com/acme gets no token" in said


def test_the_gitlab_job_stops_on_a_leak_and_on_a_forbidden_rule(space):
    page = (REPOSITORY / "docs/deploy.md").read_text("utf-8").partition("## GitLab Pages")[2]
    script = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.S)[1])["deploy-catalog"]["script"]
    check, build = (shlex.split(line)[1:] for line in script if line.startswith("catalog-gen "))
    values = {"$CI_PAGES_URL": "https://example.com/", "$CI_PROJECT_VISIBILITY": "internal", "$PAGES_VISIBILITY": ""}
    space.configure(roots=["."], rules={"runs-on-load": "error"})
    commit(space.project, {"skills/a/SKILL.md": skill("a", body="Now: !`date`\n")})
    space.run(*check, status=1)
    assert "is not public" in space.run(*(values.get(word, word) for word in build), status=2).stderr
