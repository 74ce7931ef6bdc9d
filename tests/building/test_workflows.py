"""The workflows from `init`, run step by step."""

import subprocess

import pytest
import yaml
from actions import GitHub
from git_server import git_server
from sites import contents
from support import commit, git, needs_posix, program, skill

pytestmark = needs_posix("a POSIX shell")
WORKFLOW = ".github/workflows/skill-catalog.yml"
BRANCH = "catalog-gen-update"
RUNS = "Today is !`date`.\n"
FORBIDDEN = {"runs-on-load": "error"}


@pytest.fixture
def vendor(space):
    commit(space.base / "vendor", {"skills/a/SKILL.md": skill("a")})
    return space.base / "vendor"


def start(space, *options):
    commit(space.project, {})
    space.run("init", *options)
    commit(space.project, {})
    return GitHub(space, space.base / "origin.git")


def push(space, files, branch="main"):
    made = commit(space.project, files)
    git(space.project, "push", "-q", "origin", f"HEAD:refs/heads/{branch}")
    return made


def propose(github):
    run = github.run("schedule", skip=["Build", "Stop on a forbidden rule"])
    assert run.results["propose"] == "success", run.log
    return run


def test_one_pull_request_follows_upstream_with_a_lock_made_after_init(space, vendor):
    commit(space.project, {})
    folder = space.project / "the catalog"
    folder.mkdir()
    space.run("init", vendor.as_uri(), cwd=folder)
    commit(space.project, {})
    github = GitHub(space, space.base / "origin.git")
    assert github.run("schedule", skip=["Build"]).results["update"] == "skipped"
    space.run("update", cwd=folder)
    push(space, {})
    first = git(vendor, "rev-parse", "HEAD")

    text = "Use $(touch ran) `touch ran` ${{ github.token }} @everyone"
    commit(vendor, {"skills/b/SKILL.md": skill("b", text)})
    propose(github)
    assert "**Added** `b`" in github.pulls[0]["body"] and "what is new: passed" in github.pulls[0]["body"]
    assert "${{ github.token }}" in github.pulls[0]["body"] and not list(space.base.rglob("ran"))
    assert git(github.origin, "diff", "--name-only", "main", BRANCH) == "the catalog/catalog-gen.lock"
    tip = git(github.origin, "rev-parse", BRANCH)
    propose(github)
    assert git(github.origin, "rev-parse", BRANCH) == tip

    vendor.rename(space.base / "away")  # Not being able to look is not "nothing to update".
    run = github.run("schedule", skip=["Build", "Stop on a forbidden rule"])
    assert github.pulls[0]["open"] and "A source could not be reached" in run.log
    (space.base / "away").rename(vendor)

    git(vendor, "reset", "-q", "--hard", first)
    propose(github)
    assert [pull["open"] for pull in github.pulls] == [False]


def test_a_large_failing_update_fits_and_a_persons_commit_is_kept(space, vendor):
    space.configure(roots=[vendor.as_uri()], rules=FORBIDDEN)
    space.run("update")
    github = start(space)
    commit(vendor, {f"skills/s{n}/SKILL.md": skill(f"s{n}", f"Use für {n}. " * 25, RUNS) for n in range(150)})
    propose(github)
    (pull,) = github.pulls
    assert 50_000 < len(pull["body"].encode()) < 65_536
    assert "what is new: failed" in pull["body"] and "stop the deploy: failed" in pull["body"]
    assert "Left out, to fit" in pull["body"]

    git(space.project, "pull", "-q", "origin", BRANCH)
    theirs = push(space, {"note.md": "Mended"}, BRANCH)
    git(vendor, "reset", "-q", "--hard", "HEAD~")
    assert "left alone" in propose(github).log
    assert (git(github.origin, "rev-parse", BRANCH), github.pulls) == (theirs, [pull])


def test_a_forbidden_rule_keeps_the_last_site_and_marketplace_whose_commits_say_what_changed(space):
    def configure(*names):
        collections = [{"name": name, "skills": [name[0]]} for name in names]
        space.configure(
            roots=["."], rules=FORBIDDEN, export={"name": "acme", "only": "collections"}, collections=collections
        )

    space.write({f"skills/{name}/SKILL.md": skill(name) for name in "abc"})
    configure("a-kit", "b-kit")
    github = start(space)
    run = github.run("push")
    assert run.results["deploy"] == run.results["export"] == "success", run.log
    published = contents(github.site), git(github.origin, "rev-parse", "marketplace")

    push(space, {"skills/a/SKILL.md": skill("a", body=RUNS)})
    for event in ("push", "schedule"):
        run = github.run(event)
        assert run.results["build"] == "failure" and "runs-on-load" in run.log and "== Build" not in run.log
        assert (contents(github.site), git(github.origin, "rev-parse", "marketplace")) == published

    configure("a-kit", "c-kit")
    made = push(space, {"skills/a/SKILL.md": skill("a", body="New")})
    github.run("push", skip=["Build"])
    message = git(github.origin, "log", "-1", "--format=%B", "marketplace")
    assert message.startswith("Update the marketplace: 1 added, ") and message.endswith(f"catalog commit {made}.")
    for listed in ("added:\n- c-kit\n", "updated:\n- a-kit\n", "removed:\n- b-kit\n"):
        assert listed in message


def test_a_job_that_can_write_runs_nothing_of_the_sources(space):
    space.configure(roots=["https://git.example.com/a.git"], export={"name": "acme"})
    start(space)
    jobs = yaml.safe_load((space.project / WORKFLOW).read_text())["jobs"]
    writers = {name for name, job in jobs.items() if "write" in job["permissions"].values()}
    for word in ("pip install", "secrets.", "catalog-gen check", "actions/cache"):
        assert {name for name, job in jobs.items() if word in str(job)} == jobs.keys() - writers == {"build", "update"}


@pytest.mark.parametrize("options", [[], ["--review"]])
def test_a_fork_without_catalog_gens_address_is_told_that_nothing_was_reviewed(space, options):
    github = start(space, *options)
    (file,) = space.project.glob(".github/workflows/*.yml")
    push(space, {"skills/a/SKILL.md": skill("a")}, "change")
    (github.base / "bin/pip").write_text("#!/bin/sh\nexit 1\n")
    run = github.run("pull_request", "change", fork=True, workflow=file.stem)
    assert "failure" not in run.results.values() and "Nothing was reviewed" in run.summary
    assert "failure" in github.run("pull_request", "change", workflow=file.stem).results.values()


def installable(space):
    """As if `init` had known where catalog-gen comes from."""
    (file,) = space.project.glob(".github/workflows/*.yml")
    file.write_text(file.read_text().replace("${{ vars.CATALOG_GEN_URL }}", "https://example.com/catalog-gen"))
    push(space, {})


def test_a_fork_is_reviewed_without_the_private_source(space, vendor):
    with git_server(space.base, "s3cret") as address:
        space.configure(roots=[".", f"{address}/vendor.git"], export={"name": "acme"})
        github = start(space)
        installable(space)
        push(space, {"skills/b/SKILL.md": skill("b")}, "change")
        run = github.run("pull_request", "change", fork=True)
        assert run.results["build"] == "success", run.log
        assert all(said in run.summary for said in ("**Added** `b`", "Not reviewed", "export were not built")), (
            run.summary
        )
        assert github.run("pull_request", "change").results["build"] == "failure"


@pytest.mark.parametrize("place", ["", "#main:site", "#main:site/mkdocs.yml"])
def test_a_teams_repository_applies_the_catalogs_rules(space, vendor, place):
    settings = {"roots": [vendor.as_uri()], "rules": FORBIDDEN, "export": {"name": "acme"}}
    config = yaml.safe_dump({"plugins": [{"catalog-gen": settings}]})
    file = "site/mkdocs.yml" if place else "mkdocs.yml"
    commit(space.base / "catalog", {file: config})
    space.run("update", "-f", space.base / "catalog" / file)
    commit(space.base / "catalog", {})
    vendor.rename(space.base / "away")  # The catalog's own sources are not read.
    space.write({"skills/old/SKILL.md": skill("old", body=RUNS)})
    github = start(space, "--review", "--rules", (space.base / "catalog").as_uri() + place)
    push(space, {"skills/a/SKILL.md": skill("a", body=RUNS)}, "change")
    run = github.run("pull_request", "change", workflow="skill-review")
    assert run.results == {"review": "failure"}
    assert run.log.count("::error file=") == run.log.count("::error file=skills/a/SKILL.md") == 1, run.log
    assert "**Added** `a`" in run.summary


def test_a_fork_is_reviewed_without_the_rules_and_the_catalog_that_it_cannot_read(space):
    gone = space.base / "gone"
    github = start(space, "--review", "--rules", gone.as_uri(), "--catalog", gone)
    done = subprocess.run([program("actionlint")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    installable(space)
    push(space, {"skills/a/SKILL.md": skill("a")}, "change")
    run = github.run("pull_request", "change", fork=True, workflow="skill-review")
    assert run.results == {"review": "success"}, run.log
    assert all(said in run.summary for said in ("rules were not applied", "skills were left out", "**Added** `a`"))
    assert github.run("pull_request", "change", workflow="skill-review").results == {"review": "failure"}


@pytest.mark.parametrize("rules", ["../catalog", "https://ci:s3cret@example.com/catalog.git"])
def test_rules_that_ci_could_not_use_are_refused(space, rules):
    commit(space.project, {})
    assert "s3cret" not in space.run("init", "--review", "--rules", rules, status=2).stderr
    assert not (space.project / ".github").exists()
