"""Kinds of host and SSH URLs: in links, in install commands, and on a runner that has no key."""

import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
import yaml
from git_server import git_server
from sites import skill_page
from support import REPOSITORY, commit, git, program, skill, write

from catalog_gen.config.settings import parse_settings
from catalog_gen.errors import CatalogError
from catalog_gen.scaffold import runner
from catalog_gen.scaffold.init import scaffold
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.owners.codeowners import read_codeowners
from catalog_gen.sources.owners.gitea import GiteaOwners

WORKFLOW = ".github/workflows/skill-catalog.yml"
HOSTS = {"git.corp.de": "gitea", "work": {"kind": "gitlab", "url": "https://code.corp.de:8443/lab"}}
AZURE = "https://dev.azure.com/o/p/_git/r"
HTTPS = {
    "git@github.com:t/r.git": "https://github.com/t/r.git",
    "org-123@github.com:t/r.git": "https://github.com/t/r.git",
    "git@github.com-work:t/r.git": "https://github.com/t/r.git",
    "ssh://git@ssh.github.com:443/t/r.git": "https://github.com/t/r.git",
    "ssh://git@gitlab.example.com:2222/t/g/r.git": "https://gitlab.example.com/t/g/r.git",
    "git@ssh.dev.azure.com:v3/o/p/r": AZURE,
    "ssh://git@ssh.dev.azure.com:22/v3/o/p/r": AZURE,
    "o@vs-ssh.visualstudio.com:v3/o/p/r": AZURE,
    "ssh://git@stash.example.com:7999/p/r.git": "https://stash.example.com/scm/p/r.git",
    "git@work:t/r.git": "https://code.corp.de:8443/lab/t/r.git",
}


def steps(space):
    return yaml.safe_load((space.project / WORKFLOW).read_text())["jobs"]["build"]["steps"]


def run_access_steps(space, **secrets):
    for step in steps(space):
        if step.get("name", "").startswith("Let git read"):
            token = secrets.get(step["env"]["TOKEN"].strip("${ }").removeprefix("secrets."), "")
            values = {"TOKEN": token, "RUNNER_TEMP": str(space.base), "GITHUB_ENV": str(space.base / "env")}
            subprocess.run([program("bash"), "-ec", step["run"]], env=os.environ | values, check=True)


@pytest.mark.parametrize(
    ("url", "view"),
    [
        ("t@t.ghe.com:t/r.git", "https://t.ghe.com/t/r/blob/{commit}/{path}"),
        ("git@work.github.com:t/r.git", "https://github.com/t/r/blob/{commit}/{path}"),
        ("git@git.corp.de-me:t/r.git", "https://git.corp.de/t/r/src/commit/{commit}/{path}"),
        ("git@work:t/r.git", "https://code.corp.de:8443/lab/t/r/-/blob/{commit}/{path}"),
        ("git@ssh.dev.azure.com:v3/o/p/r", AZURE + "?path=/{path}&version=GC{commit}"),
        ("https://o@dev.azure.com/o/p/_git/r", AZURE + "?path=/{path}&version=GC{commit}"),
        ("ssh://git@b.corp.de:7999/p/r.git", "https://b.corp.de/projects/P/repos/r/browse/{path}?at={commit}"),
        ("git@github-work:t/r.git", ""),
    ],
)
def test_view_links(url, view):
    assert GitHosts(parse_settings({"git_hosts": HOSTS}).git_hosts).page_templates(url)[0] == view


@pytest.mark.parametrize("hosts", [{"a.de": "gitlob"}, {"https://a.de": "gitlab"}, {"a": {"url": "https://u:p@a.de"}}])
def test_a_mistaken_host_is_refused(hosts):
    with pytest.raises(CatalogError, match="git_hosts"):
        parse_settings({"git_hosts": hosts})


def test_the_setting_changes_links_owners_and_commands_but_no_address(space):
    files = {"skills/a/SKILL.md": skill("a"), ".gitea/CODEOWNERS": "skills/.* @ann\n"}
    commit(space.base / "remotes/t/r.git", files)
    git(space.home, "config", "--global", f"url.{(space.base / 'remotes').as_uri()}/.insteadOf", "git@mine:")
    space.configure(roots=["git@mine:t/r.git"])
    (before,) = space.index().skills
    assert (before.repository_url, before.view_url) == (None, None)
    space.configure(roots=["git@mine:t/r.git"], git_hosts={"mine": {"kind": "gitea", "url": "https://git.corp.de"}})
    (after,) = space.index().skills
    assert (after.id, after.url, after.owner) == (before.id, before.url, "@ann")
    assert after.edit_url == "https://git.corp.de/t/r/_edit/main/skills/a/SKILL.md"
    space.run("build")
    shown = skill_page(space.site, "a")
    assert "npx skills add https://git.corp.de/t/r.git" in shown
    assert "@mine" not in shown


@pytest.mark.parametrize(
    ("host", "place", "line"),
    [
        ("bitbucket", ".bitbucket/CODEOWNERS", "skills/ @t/a:random(2) @t/b:all"),
        ("bitbucket", ".bitbucket/CODEOWNERS", "skills/ @t/a:least_busy(10) @t/b:random"),
        ("gitea", ".forgejo/CODEOWNERS", "skills/.* @t/a @t/b"),
    ],
)
def test_a_hosts_own_codeowners_is_read_even_where_the_host_is_not_known(tmp_path, host, place, line):
    write(tmp_path, {place: line})
    for kind in (host, ""):
        owners = read_codeowners(lambda path: (tmp_path / path).read_text(), kind)
        assert owners.owner("skills/a/SKILL.md") == "@t/a, @t/b"


def test_giteas_codeowners():
    lines = [r".*\\.md @a # all", "!docs/.* @b", "(x|skills)/[^/]+/SKILL.md @c", "skills @no", "[^/]* @no", "(a @no"]
    assert GiteaOwners([*lines, ".*" * 60 + "x @no"]).owner("skills/a/SKILL.md") == "@a, @b, @c"


def test_the_runner_reads_every_ssh_form_over_https(space):
    space.configure(roots=list(HTTPS), git_hosts=HOSTS)
    commit(space.project, {})
    space.run("init", "--runner", "self-hosted", "--runner", "linux")
    jobs = yaml.safe_load((space.project / WORKFLOW).read_text())["jobs"]
    assert [job["runs-on"] for job in jobs.values()] == [["self-hosted", "linux"]] * 4
    run_access_steps(space, SKILLS_TOKEN_2="to/ken")
    wanted = {url: https.replace("//gitlab.", "//oauth2:to%2Fken@gitlab.") for url, https in HTTPS.items()}
    assert {url: git(space.project, "ls-remote", "--get-url", url) for url in HTTPS} == wanted
    assert "ken" not in (space.home / ".gitconfig").read_text()
    done = subprocess.run([program("actionlint")], cwd=space.project, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_a_public_ssh_source_is_fetched_without_a_token(space):
    commit(space.base / "remotes/api", {"skills/a/SKILL.md": skill("a")})
    with git_server(space.base / "remotes") as address:
        port = address.rpartition(":")[2]
        space.configure(roots=[f"ssh://me@127.0.0.1:{port}/api.git"], git_hosts={"127.0.0.1": {"url": address}})
        space.run("init")
        run_access_steps(space)
        assert [entry.name for entry in space.index().skills] == ["a"]


@pytest.mark.parametrize("url", ["git@work:t/r.git", "me@example.com:/srv/git/r.git"])
def test_init_stops_where_no_https_form_is_known(space, url):
    assert "HTTPS URL" in space.run("init", url, status=2).stderr
    assert list(space.project.iterdir()) == []


@pytest.mark.parametrize("host", ["github.com-work", "work"])
def test_catalog_gen_itself_is_not_installed_over_ssh(space, monkeypatch, host):
    origin = json.dumps({"url": f"ssh://git@{host}/t/catalog-gen.git", "vcs_info": {"commit_id": "abc"}})
    monkeypatch.setattr(runner, "distribution", lambda name: SimpleNamespace(read_text=lambda file: origin))
    scaffold([], [], print)
    (script,) = (step["run"] for step in steps(space) if step.get("name") == "Install catalog-gen")
    values = os.environ | {"CATALOG_GEN_URL": "ssh://git@work/t/catalog-gen.git"}
    command = [program("bash"), "-ec", 'pip() { echo "$@"; }\n' + script]
    done = subprocess.run(command, env=values, capture_output=True, text=True)
    status, said = (1, "HTTPS git URL") if host == "work" else (0, "git+https://github.com/t/catalog-gen.git@abc")
    assert done.returncode == status
    assert said in done.stdout


def test_init_prints_only_the_new_sources_and_ignores_the_site_once(space):
    space.configure(roots=["https://github.com/t/old"])
    space.write({".gitignore": "*.log\r\n.env"})
    for _ in range(2):
        said = space.run("init", "git@github.com:t/old.git", "https://github.com/t/new.git#v1").stderr
    assert yaml.safe_load(said.split("\n\n")[1]) == [{"git": "https://github.com/t/new.git", "ref": "v1"}]
    assert (space.project / ".gitignore").read_bytes() == b"*.log\r\n.env\r\n/site/\r\n"


def test_the_hook_runs_at_the_commit_stage_only():
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    assert hook["stages"] == ["pre-commit"]


def test_the_manuals_gitlab_job_builds_the_site(space):
    commit(space.project, {"skills/a/SKILL.md": skill("a")})
    space.run("init")
    manual = (REPOSITORY / "docs/deploy.md").read_text("utf-8")
    (job,) = yaml.safe_load(re.search(r"```yaml\n(.*?)```", manual, re.S)[1]).values()
    assert job["pages"] is True  # GitLab has deprecated going by the job's name.
    values = {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
        "CI_PROJECT_DIR": str(space.project),
        "CI_SERVER_FQDN": "gitlab.example.com",
        "PAGES_VISIBILITY": "private",
        "CI_PAGES_URL": "https://t.example.com/x",
    }
    script = "\n".join(["pip() { :; }", *job["script"]])
    subprocess.run([program("bash"), "-ec", script], env=os.environ | values, check=True)
    assert "https://t.example.com/x/skills/a-" in skill_page(space.project / "public", "a")
