"""The workflows from `init`, run under `act`."""

import re
import subprocess

import pytest
import yaml
from act import GitHub
from git_server import git_server
from sites import contents
from support import commit, git, needs_posix, program, skill

pytestmark = needs_posix("a POSIX shell")
WORKFLOW = ".github/workflows/skill-catalog.yml"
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


def test_each_source_has_a_pull_request_and_an_approved_one_is_never_pushed_to(space, vendor):
    other = space.base / "other"
    first = commit(other, {"skills/o/SKILL.md": skill("o")})
    commit(space.project, {})
    folder = space.project / "the catalog"
    folder.mkdir()
    space.run("init", vendor.as_uri(), other.as_uri(), cwd=folder)
    space.run("update", cwd=folder)
    commit(space.project, {})
    github = GitHub(space, space.base / "origin.git")

    def propose(update="success"):
        run = github.run("schedule")
        assert (run.results.get("update"), run.results.get("propose")) == (update, "success"), run.log
        return [git(github.origin, "rev-parse", pull["headRefName"]) for pull in github.pulls]

    text = "Use $(touch ran) `touch ran` ${{ github.token }} @everyone"
    commit(vendor, {"skills/b/SKILL.md": skill("b", text)})
    commit(other, {"skills/o/SKILL.md": skill("o", body="A new line")})
    tips = propose()
    of_other, of_vendor = (pull["body"] for pull in github.pulls)
    assert "+A new line" in of_other and "`b`" not in of_other
    assert all(said in of_vendor for said in ("**Added** `b`", "what is new: passed", "${{ github.token }}"))
    assert not list(space.base.rglob("ran"))
    assert git(github.origin, "diff", "--name-only", "main", tips[0]) == "the catalog/catalog-gen.lock"
    assert first in git(github.origin, "show", f"{tips[1]}:the catalog/catalog-gen.lock")

    github.change_pull(2, reviews=[{"state": "APPROVED"}])
    commit(vendor, {"skills/c/SKILL.md": skill("c")})
    commit(other, {"skills/o/SKILL.md": skill("o", body="A newer line")})
    newer = propose()
    assert newer[0] != tips[0] and "+A newer line" in github.pulls[0]["body"]
    assert (newer[1], github.pulls[1]["body"]) == (tips[1], of_vendor)

    vendor.rename(space.base / "away")  # Not being able to look is not "nothing to update".
    git(other, "reset", "-q", "--hard", first)
    propose(update="failure")
    assert [pull["open"] for pull in github.pulls] == [False, True]


def test_an_approved_pull_request_that_no_longer_merges_is_replaced(space, vendor):
    space.configure(roots=[vendor.as_uri()])
    space.run("update")
    github = start(space)
    commit(vendor, {"skills/b/SKILL.md": skill("b")})
    github.run("schedule")
    github.change_pull(1, reviews=[{"state": "APPROVED"}])
    commit(vendor, {"skills/c/SKILL.md": skill("c")})
    space.run("update")
    push(space, {})
    commit(vendor, {"skills/d/SKILL.md": skill("d")})
    run = github.run("schedule")
    assert [pull["open"] for pull in github.pulls] == [False, True], run.log


def test_a_large_failing_update_fits_and_a_persons_commit_is_kept(space, vendor):
    space.configure(roots=[vendor.as_uri()], rules=FORBIDDEN)
    space.run("update")
    github = start(space)
    commit(vendor, {f"skills/s{n}/SKILL.md": skill(f"s{n}", f"Use für {n}. " * 25, RUNS) for n in range(150)})
    run = github.run("schedule")
    assert run.results.get("propose") == "success", run.log
    (pull,) = github.pulls
    assert "what is new: failed" in pull["body"] and "stop the deploy: failed" in pull["body"]

    git(space.project, "pull", "-q", "origin", pull["headRefName"])
    theirs = push(space, {"note.md": "Fixed"}, pull["headRefName"])
    git(vendor, "reset", "-q", "--hard", "HEAD~")
    assert "left alone" in github.run("schedule").log
    assert (git(github.origin, "rev-parse", pull["headRefName"]), github.pulls) == (theirs, [pull])


def test_neither_a_forbidden_rule_nor_an_older_run_replaces_the_site_or_the_marketplace(space):
    def configure(*names):
        collections = [{"name": name, "skills": [name[0]]} for name in names]
        space.configure(
            roots=["."], rules=FORBIDDEN, export={"name": "acme", "only": "collections"}, collections=collections
        )

    def published():
        return contents(github.site), git(github.origin, "rev-parse", "marketplace")

    space.write({f"skills/{name}/SKILL.md": skill(name) for name in "abc"})
    configure("a-kit", "b-kit")
    github = start(space)
    old = git(github.origin, "rev-parse", "main")
    run = github.run("push")
    assert run.results == dict.fromkeys(["build", "deploy", "export"], "success"), run.log
    assert (run.folder / "cached").exists()

    configure("a-kit", "c-kit")
    made = push(space, {"skills/a/SKILL.md": skill("a", body="New")})
    github.run("push")
    message = git(github.origin, "log", "-1", "--format=%B", "marketplace")
    assert message.startswith("Update the marketplace: 1 added, ") and message.endswith(f"catalog commit {made}.")
    for listed in ("added:\n- c-kit\n", "updated:\n- a-kit\n", "removed:\n- b-kit\n"):
        assert listed in message

    newest = published()
    assert github.run("push", at=old).results == run.results
    assert published() == newest

    push(space, {"skills/a/SKILL.md": skill("a", body=RUNS)})
    run = github.run("push")
    assert run.results == {"build": "failure"} and "runs-on-load" in run.log
    assert published() == newest


@pytest.mark.parametrize("pages", [{"public": True}, None])
def test_a_private_repository_is_exported_but_not_deployed_to_pages_that_may_be_public(space, pages):
    space.write({"skills/a/SKILL.md": skill("a")})
    space.configure(roots=["."], export={"name": "acme"})
    github = start(space)
    github.answer(pages=pages)
    github.variables["EXPORT_APP_ID"] = "1"
    run = github.run("push")
    assert run.results == {"build": "failure", "export": "success"} and "public: true" in run.log, run.log
    assert not github.site.exists() and git(github.origin, "branch", "--list", "marketplace")
    assert (run.folder / "app").exists()


def test_without_pages_a_source_that_needs_a_token_reaches_only_a_private_repository(space, vendor):
    with git_server(space.base, "s3cret") as address:
        hosts = {"127.0.0.1": {"url": address}}
        space.configure(roots=["git@127.0.0.1:vendor.git"], git_hosts=hosts, export={"name": "acme"})
        git(
            space.base,
            "config",
            "--global",
            f"url.{address.replace('//', '//ci:s3cret@')}/.insteadOf",
            "git@127.0.0.1:",
        )
        space.run("update")
        github = start(space, "--no-pages")
        file = space.project / WORKFLOW
        push(space, {WORKFLOW: re.sub(r"TOKEN:\+[\w-]+:", "TOKEN:+ci:", file.read_text())})  # the server's one user
        github.secrets["SKILLS_TOKEN"] = "s3cret"
        github.answer(pages=None, repository={"private": False})
        run = github.run("push")
        assert run.results == {"build": "failure"} and "public: true" in run.log, run.log
        push(space, {"skills/b/SKILL.md": skill("b")}, "change")
        run = github.run("pull_request", "change")
        assert run.results == {"build": "failure"} and "public: true" in run.log and "Added" not in run.log, run.log

        github.answer(repository={"private": True})
        run = github.run("push")
    assert run.results == dict.fromkeys(["build", "deploy", "export", "update", "propose"], "success"), run.log
    assert "/a/SKILL.md" in git(github.origin, "ls-tree", "-r", "marketplace")
    assert (run.folder / "site/index.html").exists() and not (run.folder / "cached").exists()


def test_a_job_that_can_write_runs_nothing_of_the_sources(space):
    space.configure(roots=["https://git.example.com/a.git"], export={"name": "acme"})
    start(space)
    jobs = yaml.safe_load((space.project / WORKFLOW).read_text())["jobs"]
    writers = {name for name, job in jobs.items() if "write" in job["permissions"].values()}
    for word in ("pip install", "secrets.SKILLS", "catalog-gen check", "actions/cache"):
        assert {name for name, job in jobs.items() if word in str(job)} == jobs.keys() - writers == {"build", "update"}


@pytest.mark.parametrize(("options", "workflow"), [([], "skill-catalog"), (["--review"], "skill-review")])
def test_a_fork_that_was_not_reviewed_fails_and_a_merge_queue_reviews(space, options, workflow):
    github = start(space, *options)
    push(space, {"skills/a/SKILL.md": skill("a")}, "change")
    run = github.run("pull_request", "change", fork=True, workflow=workflow, variables=False)
    assert list(run.results.values()) == ["failure"] and "Nothing was reviewed" in run.log
    run = github.run("merge_group", "change", workflow=workflow)
    assert list(run.results.values()) == ["success"] and "**Added** `a`" in run.log, run.log


def test_a_fork_is_reviewed_without_the_private_source_unless_it_changes_the_sources(space, vendor):
    with git_server(space.base, "s3cret") as address:
        space.configure(roots=[".", f"{address}/vendor.git"], export={"name": "acme"})
        github = start(space)
        push(space, {"skills/b/SKILL.md": skill("b")}, "change")
        run = github.run("pull_request", "change", fork=True)
        assert run.results == {"build": "success"}, run.log
        assert all(said in run.log for said in ("**Added** `b`", "Not reviewed", "export were not built")), run.log

        space.configure(roots=[".", f"{address}/vendor.git#other"], export={"name": "acme"})
        push(space, {}, "change")
        assert github.run("pull_request", "change", fork=True).results == {"build": "failure"}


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
    assert "**Added** `a`" in run.log


def test_a_fork_is_reviewed_without_the_rules_and_the_catalog_that_it_cannot_read(space):
    gone = space.base / "gone"
    github = start(space, "--review", "--rules", gone.as_uri(), "--catalog", gone)
    done = subprocess.run([program("actionlint")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    push(space, {"skills/a/SKILL.md": skill("a")}, "change")
    run = github.run("pull_request", "change", fork=True, workflow="skill-review")
    assert run.results == {"review": "success"}, run.log
    assert all(said in run.log for said in ("rules were not applied", "skills were left out", "**Added** `a`"))
    assert github.run("pull_request", "change", workflow="skill-review").results == {"review": "failure"}


@pytest.mark.parametrize("rules", ["../catalog", "https://ci:s3cret@example.com/catalog.git"])
def test_rules_that_ci_could_not_use_are_refused(space, rules):
    commit(space.project, {})
    assert "s3cret" not in space.run("init", "--review", "--rules", rules, status=2).stderr
    assert not (space.project / ".github").exists()
