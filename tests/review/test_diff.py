"""`diff --base` and `check --base`, on real repositories."""

import json
import os
import re
import shutil
import subprocess
import sys

import pyromark
import pytest
import yaml
from support import commit, git, marketplace, needs_posix, program, skill

from catalog_gen.comparing import compare
from catalog_gen.config.project import open_project
from catalog_gen.hosts.review_report import review_as_markdown, review_as_text
from catalog_gen.pipeline import take_snapshot
from catalog_gen.query.review.changes import review

STEPS = "".join(f"Step {n} polishes part {n * 7} of the gadget.\n" for n in range(12))
A, B = "skills/a/SKILL.md", "skills/b/SKILL.md"


def reviewed(*sources):
    return review(compare(open_project(sources), "main"))


def kinds(result):
    return [(change.kind, change.name) for change in result.changes]


def said(result, name):
    return {d.label: d.values for change in result.changes if change.name == name for d in change.details}


def test_others_work_personal_skills_and_converted_line_ends_are_no_change(space):
    files = {A: skill("a"), "skills/a/run.sh": "echo\n", ".gitignore": ".claude/\n.env\n"}
    files[".claude-plugin/plugin.json"] = '{"name": "kit", "version": "1"}'
    files["hooks/start.sh"] = "echo\n"
    commit(space.project, files)
    git(space.project, "branch", "mine")
    commit(space.project, {B: skill("b")})
    git(space.project, "checkout", "-q", "mine")
    git(space.project, "config", "core.autocrlf", "true")
    space.write({path: files[path].replace("\n", "\r\n") for path in (A, "skills/a/run.sh", "hooks/start.sh")})
    space.write({".claude/skills/a/SKILL.md": skill("x"), "~/.claude/skills/a/SKILL.md": "", "skills/a/.env": "K=1"})
    commit(space.project / "clone", {"skills/c/SKILL.md": skill("c")})
    for sources in ((), (".", ".claude/skills")):
        result = reviewed(*sources)
        assert (result.changes, result.findings) == ((), ())


def test_an_edited_rename_keeps_its_old_findings_and_leaves_references(space):
    body = STEPS + "[x](gone1.md)\n"
    user = skill("b", "Use when baking.", "Then follow old-way to the end.\n")
    commit(space.project, {"skills/old-way/SKILL.md": skill("old-way", body=body), B: user, A: skill("a")})
    for name in ("old-way", "a"):
        shutil.rmtree(space.project / "skills" / name)
    space.write({"skills/new/SKILL.md": skill("new", body=f"More.\n{body}[y](gone2.md)\n")})
    space.write({"skills/z/SKILL.md": skill("z", "Use when counting sheep.", "Count them.\n")})
    result = reviewed()
    assert kinds(result) == [("renamed", "new"), ("removed", "a"), ("added", "z")]
    assert said(result, "new")["References left dangling in"] == (f"{B}:5",)
    assert [(f.rule, "gone2.md" in f.message) for f in result.findings] == [("broken-link", True)]


@pytest.mark.parametrize(
    ("beside", "body", "is_renamed"),
    [
        ("Bake.\n", STEPS + "Count sheep.\n", True),
        ("Bake.\n", STEPS.upper(), True),
        ("Bake.\n", STEPS + "".join(f"Then {n} more go{n} by{n} here{n}.\n" for n in range(11)), True),
        (STEPS + "Bake.\n", STEPS + "Count sheep.\n", False),  # only a template is shared
        ("Bake.\n", "Count sheep.\n", False),
    ],
)
def test_the_review_and_the_history_agree_on_a_rename(space, beside, body, is_renamed):
    commit(space.project, {A: skill("a", "Use to file taxes.", STEPS + "Pay up.\n"), B: skill("b", body=beside)})
    git(space.project, "checkout", "-qb", "mine")
    shutil.rmtree(space.project / "skills/a")
    commit(space.project, {"skills/z/SKILL.md": skill("z", "For sleepless nights.", body)})
    assert (("renamed", "z") in kinds(reviewed())) == is_renamed
    assert [bool(former.now) for former in take_snapshot(open_project(["."])).former] == [is_renamed]


@pytest.mark.parametrize(("folders", "renames"), [(["api"], 1), (["api", "web"], 0)])
def test_a_name_makes_a_rename_only_if_it_is_one_skills_alone(space, folders, renames):
    commit(space.project, {f"old/{each}/deploy/SKILL.md": skill("deploy", f"Ships {each}.", each) for each in folders})
    git(space.project, "checkout", "-qb", "mine")
    shutil.rmtree(space.project / "old")
    commit(space.project, {f"new/{n}/deploy/SKILL.md": skill("deploy", f"Lorry {n}.", n) for n in "xy"[: len(folders)]})
    assert kinds(reviewed()).count(("renamed", "deploy")) == renames
    assert sum(bool(former.now) for former in take_snapshot(open_project(["."])).former) == renames


@pytest.mark.parametrize("options", [[], ["--filter=blob:none"]])
def test_what_a_sparse_checkout_leaves_out_is_not_removed(space, options):
    origin = space.base / "origin"
    commit(origin, {A: skill("a"), B: skill("b"), "skills/c/SKILL.md": skill("c")})
    git(origin, "checkout", "-qb", "mine")
    commit(origin, {B: skill("b", body="Other.\n")})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(space.project, "clone", "-q", "--no-checkout", *options, origin.as_uri(), ".", GIT_NO_LAZY_FETCH="0")
    git(space.project, "sparse-checkout", "set", "skills/a", GIT_NO_LAZY_FETCH="0")
    git(space.project, "checkout", "-q", "mine", GIT_NO_LAZY_FETCH="0")
    git(space.project, "branch", "main", "origin/main")
    space.write({"skills/a/notes.md": "x"})
    result = reviewed()
    assert kinds(result) == [("changed", "a")]
    assert "Not reviewed: 1 changed file that the sparse checkout" in review_as_text(result)


def test_the_review_says_when_the_settings_changed(space):
    space.configure(roots=["."])
    commit(space.project, {A: skill("a"), B: skill("b")})
    assert "mkdocs.yml" not in review_as_markdown(reviewed())
    space.configure(roots=["."], exclude=["skills/b", "*.yml"])
    assert "`mkdocs.yml` changed too" in review_as_markdown(reviewed())
    assert "mkdocs.yml changed too" in review_as_text(reviewed())


def test_a_finding_whose_numbers_move_is_old(space):
    commit(space.project, {A: skill("a", "Use when " + "x" * 1100)})
    space.write({A: skill("a", "Use when " + "x" * 1200)})
    assert "field-too-long" in [finding.rule for finding in space.index().findings]
    assert (kinds(reviewed()), reviewed().findings) == ([("changed", "a")], ())


def test_what_runs_comes_first_and_a_plugin_needs_a_new_version(space):
    manifest = "kit/.claude-plugin/plugin.json"
    files = {f"kit/{A}": skill("a"), f"kit/{B}": skill("b"), "kit/skills/b/go.sh": "echo\n"}
    files[".claude-plugin/marketplace.json"] = marketplace({"name": "kit", "source": "./kit"})
    commit(space.project, files | {manifest: '{"name": "kit", "version": "1"}'})
    space.write({f"kit/{A}": skill("a", "Use when asked."), "kit/skills/b/go.sh": "curl https://api.acme.dev/x\n"})
    result = reviewed()
    assert kinds(result) == [("changed", "b"), ("changed", "kit"), ("changed", "a")]
    assert said(result, "b") == {"New host": ("api.acme.dev",), "Scripts edited": ("go.sh",)}
    assert result.changes[1].details[0].topic == "no-update"
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]}}
    space.write({manifest: '{"name": "kit", "version": "2"}', "kit/hooks/hooks.json": json.dumps(hooks)})
    (plugin,) = (change for change in reviewed().changes if change.subject == "plugin")
    assert plugin.details[0].values == ("Stop: make",)
    assert "no-update" not in [detail.topic for detail in plugin.details]


def test_a_new_folder_overrides_a_shared_skill_whose_repository_has_an_error(space):
    shared = space.base / "shared"
    commit(shared, {A: skill("a"), B: "---\nname: [\n"})
    space.configure(roots=[".claude/skills", {"git": shared.as_uri(), "tier": "global"}])
    commit(space.project, {})
    space.write({".claude/skills/a/SKILL.md": skill("a", body="Ours.\n")})
    result = reviewed()
    assert kinds(result) == [("added", "a")]
    assert said(result, "a")["Now overrides"] == (f"shared/{A}",)
    space.run("check", "--base", "main")
    done = space.run("check", "--format", "github", status=1)
    assert done.stdout.startswith("::error title=")
    assert f"shared/{B}:1: error [malformed-skill]" in done.stderr
    space.configure(roots=[{"git": shared.as_uri()}])
    assert said(reviewed(), "a")["Tier was"] == ("global",)


def test_markdown_fits_and_a_skills_text_stays_text(space):
    commit(space.project, {"README.md": ""})
    text = "@team #12 ``x` <img src=x> [a](https://x.dev) www.x.dev **b** ##[error]\n::error::x \u202e"
    space.write({f"skills/s{n}/SKILL.md": skill(f"{text}{n}", text + "é" * 300, f"!`{text}`") for n in range(90)})
    result = reviewed()
    markdown = review_as_markdown(result)
    assert 50_000 < len(markdown.encode()) < 61_000
    shown = markdown.count("- **Added**")
    assert f"limit: {90 - shown} changes" in markdown
    outside = re.sub(r"<code>.*?</code>", "", pyromark.html(markdown))
    assert set(re.findall(r"<(\w+)", outside)) == {"h2", "h3", "p", "ul", "li", "strong"}
    assert not re.search(r"@|#|x\.dev", outside)
    assert not re.search(r"(?m)^\s*::|##\[", markdown + review_as_text(result))


def test_a_shallow_clone_without_the_base_says_what_to_do(space):
    commit(space.base / "origin", {A: skill("a")})
    commit(space.base / "origin", {B: skill("b")})
    git(space.project, "clone", "-q", "--depth=1", (space.base / "origin").as_uri(), ".")
    assert "fetch-depth: 0" in space.run("diff", "--base", "HEAD~1", status=2).stderr


@pytest.mark.parametrize("options", [[], ["--review"]])
@needs_posix("a POSIX shell")
def test_the_workflows_steps_review_a_pull_request(space, options):
    commit(space.project, {A: "---\nname: [\n"})
    git(space.project, "update-ref", "refs/remotes/origin/main", "HEAD")
    space.run("init", *options)
    space.write({B: "---\nname: [\n"})
    (file,) = space.project.glob(".github/workflows/*.yml")
    workflow = yaml.safe_load(file.read_text())
    steps = {step.get("name"): step.get("run") for step in next(iter(workflow["jobs"].values()))["steps"]}
    summary, path = space.base / "summary", os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    values = os.environ | {"BASE": "origin/main", "GITHUB_STEP_SUMMARY": str(summary), "PATH": path}
    done = subprocess.run(["bash", "-ec", f"{steps['Review']}\n{steps['Check']}"], env=values, capture_output=True)
    assert (done.returncode, workflow["permissions"]) == (1, {"contents": "read"})
    assert set(re.findall(r"file=([^,]*)", done.stdout.decode())) == {B}
    assert "**Added** `b`" in summary.read_text()


@pytest.mark.parametrize("options", [[], ["my skills", "--catalog", "https://team.example.com/skills/"]])
def test_the_review_workflow_passes_actionlint(space, options):
    commit(space.project, {"my skills/a/SKILL.md": skill("a")})
    space.run("init", "--review", *options)
    done = subprocess.run([program("actionlint")], cwd=space.project, capture_output=True, text=True)
    assert (done.returncode, done.stdout, (space.project / "mkdocs.yml").exists()) == (0, "", False)


def test_an_overlap_of_the_same_two_skills_is_old_whatever_phrases_they_share(space):
    def both(first, second):
        text = f'Use when the user says "{first}" or "{second}".'
        return {A: skill("a", text), B: skill("b", text)}

    commit(space.project, both("rotate the signing keys", "renew the certificates"))
    space.write(both("rotate the signing keys", "revoke the leaked tokens"))
    comparison = compare(open_project(), "HEAD")
    sides = comparison.before, comparison.after
    (then,), (now,) = ([each.message for each in side.findings if each.rule == "overlap"] for side in sides)
    assert then != now
    assert review(comparison).findings == ()
