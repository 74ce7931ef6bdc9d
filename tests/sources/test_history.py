"""History from real git repositories."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from catalog_gen.config.project import Project, open_project
from catalog_gen.config.settings import parse_settings
from catalog_gen.model.history import date_of
from catalog_gen.model.versions import version_of
from catalog_gen.pipeline import Pipeline, take_snapshot
from catalog_gen.query.health import Health
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.sources.history.past_paths import Subjects
from tests.support import checked, commit, git, needs_posix, skill, write

ATOM = "{http://www.w3.org/2005/Atom}"
STEPS = "Build the image.\nPush it to the registry.\nWatch the rollout until it is healthy.\n"


def project(folder, **settings):
    return Project(parse_settings({"roots": ["."], **settings}), str(folder), None, None)


def change(folder, subject, date, files=None, move=None, remove=None):
    if move:
        (folder / move[1]).parent.mkdir(parents=True, exist_ok=True)
        (folder / move[0]).rename(folder / move[1])
    if remove:
        shutil.rmtree(folder / remove)
    commit(folder, files or {}, date)
    git(folder, "commit", "--amend", "-qm", subject, GIT_COMMITTER_DATE=f"{date}T12:00:00Z")


def story(folder):
    first = {
        "skills/ship/SKILL.md": skill("ship", "Use when shipping.", STEPS),
        "skills/ship/.env": "KEY=1",
        "skills/old/SKILL.md": skill("old", "Use for bygone chores.", "Forgotten words.\n"),
        "skills/old/forgotten.md": "x",
        "skills/lint/SKILL.md": skill("lint"),
        "drafts/layoffs/SKILL.md": skill("layoffs", "Hush.", "Quiet.\n"),
        "tests/fixtures/dummy/SKILL.md": skill("dummy"),
    }
    change(folder, "Start", "2025-01-06", first)
    renamed = {"skills/deploy/SKILL.md": skill("deploy", "Use when shipping.", STEPS)}
    change(folder, "Rename ship", "2025-01-07", renamed, move=("skills/ship", "skills/deploy"))
    edited = {"skills/deploy/SKILL.md": skill("deploy", "Use to deploy.", STEPS), "skills/deploy/run.sh": "true\n"}
    change(folder, "Reword <b>it</b> for ann@example.com", "2026-03-02", edited | {"skills/deploy/.env": "KEY=2"})
    change(folder, "Group by team", "2026-03-10", move=("skills/deploy", "skills/ops/deploy"), remove="tests")
    new = {"skills/review/SKILL.md": skill("review", "Use on pull requests.", "Read the diff.\n")}
    change(folder, "Swap", "2026-03-11", new, remove="skills/old")
    change(folder, "Plan the cuts", "2026-03-12", {"skills/lint/a.md": "a"}, remove="drafts/layoffs")


def told(snapshot, name):
    (found,) = (each for each in snapshot.listed if each.name == name)
    return [(c.kind, c.was, *c.parts, *c.files) for c in snapshot.changes.get(found.id, ())]


def test_a_skill_is_followed_through_renames_and_moves(space):
    story(space.project)
    snapshot = take_snapshot(project(space.project, exclude=["drafts"]))
    assert told(snapshot, "deploy") == [
        ("moved", "skills/deploy"),
        ("changed", "", "description", "run.sh"),
        ("renamed", "ship"),
        ("added", ""),
    ]
    deploy = next(each.id for each in snapshot.listed if each.name == "deploy")
    assert [(each.name, each.date, each.now) for each in snapshot.former] == [
        ("old", "2026-03-11", ""),
        ("deploy", "2026-03-10", deploy),
        ("ship", "2025-01-07", deploy),
    ]
    assert min(each.time for each in snapshot.news) > 1_770_000_000
    git(space.project, "checkout", "-q", "HEAD~5")
    first = {each.name: each.id for each in take_snapshot(project(space.project)).listed}
    assert (snapshot.former[0].id, snapshot.former[2].id) == (first["old"], first["ship"])
    blob = git(space.project, "rev-parse", "HEAD:skills/ship/SKILL.md")
    assert [version.id for version in snapshot.versions[deploy][2:]] == [version_of({"SKILL.md": blob})]


def test_the_site_tells_the_news_and_nothing_private(space):
    story(space.project)
    space.configure({"site_url": "https://example.org/s/"}, roots=["."], exclude=["drafts"])
    space.run("build")
    everything = "".join(
        path.read_text() for path in space.site.rglob("*") if path.suffix in (".html", ".xml", ".json")
    )
    for private in ("layoffs", "Plan the cuts", "ann@", "tester@", "bygone", "forgotten.md", "dummy", "<b>it</b>"):
        assert private not in everything
    entries = ElementTree.parse(space.site / "changes.xml").findall(f"{ATOM}entry")
    titles = [entry.findtext(f"{ATOM}title") for entry in entries]
    assert titles == ["lint changed", "old removed", "review added", "deploy moved", "deploy changed"]
    assert len({entry.findtext(f"{ATOM}id") for entry in entries}) == 5
    assert entries[0].find(f"{ATOM}link").get("href").startswith("https://example.org/s/skills/lint-")
    news = (space.site / "catalog/changes/index.html").read_text()
    assert news.index("Week of 2026-03-09") < news.index("Week of 2026-03-02")
    assert 'href="changes.xml"' in (space.site / "index.html").read_text()
    index = json.loads((space.site / "index.json").read_text())
    assert [(each["name"], each["date"]) for each in index["removed"]] == [("old", "2026-03-11")]
    page = (space.site / index["skills"][0]["url"] / "index.html").read_text()
    assert "Rename ship" in page
    assert 'href="../../changes.xml"' in page


def test_the_news_tells_namesakes_apart_describes_them_and_links_commits(space):
    folder, ours, theirs = space.project, "ops/.claude/skills/deploy/SKILL.md", ".claude/skills/deploy/SKILL.md"
    first = {
        ours: skill("deploy", "Use for <servers>.", STEPS, deprecated=False),
        theirs: skill("deploy", "For pages."),
    }
    change(folder, "Start", "2026-03-02", first)
    for day, advice in (("03", True), ("04", "Use ship.")):
        text = skill("deploy", "Use for <servers>.", STEPS, deprecated=advice)
        change(folder, "Edit", f"2026-03-{day}", {ours: text})
    git(folder, "remote", "add", "origin", "git@gitlab.com:acme/skills.git")
    space.configure(roots=["."])
    space.run("build")
    entries = ElementTree.parse(space.site / "changes.xml").findall(f"{ATOM}entry")
    assert {each.findtext(f"{ATOM}title"): each.findtext(f"{ATOM}summary") for each in entries} == {
        "deploy (ops/.claude/skills/deploy) changed": "Changed: frontmatter. Edit",
        "deploy (ops/.claude/skills/deploy) deprecated": "Use ship. — Deprecated: frontmatter. Edit",
        "deploy (ops/.claude/skills/deploy) added": "Use for <servers>. — Added. Start",
        "deploy (.claude/skills/deploy) added": "For pages. — Added. Start",
    }
    link = f"https://gitlab.com/acme/skills/-/commit/{git(folder, 'rev-parse', 'HEAD')}"
    assert entries[0].find(f"{ATOM}link[@rel='related']").get("href") == link
    news = (space.site / "catalog/changes/index.html").read_text()
    for part in (
        f'href="{link}"',
        "1 deprecated, 2 added, 1 changed",
        "Use for &lt;servers&gt;.",
        ">.claude/skills/deploy<",
    ):
        assert part in news


def test_the_news_tells_of_a_deprecation_in_the_settings(space):
    def settings(day, **more):
        space.configure(roots=["."], **more)
        change(space.project, "Settings", f"2026-03-{day}")

    def deprecations():
        space.run("build")
        entries = ElementTree.parse(space.site / "changes.xml").findall(f"{ATOM}entry")
        assert len({each.findtext(f"{ATOM}id") for each in entries}) == len(entries)
        told = [(each.findtext(f"{ATOM}title"), each.findtext(f"{ATOM}updated")[:10]) for each in entries]
        return [each for each in told if "deprecated" in each[0]]

    space.write({f"skills/{name}/SKILL.md": skill(name) for name in ("ship", "old", "deploy")})
    first = {"skills": ["old"], "deprecated": True}
    settings("02", annotations=[first, {"skills": ["ship"], "tags": ["ops"]}])
    settings("03", annotations=[first, {"skills": ["ship"], "replacement": "deploy"}])
    change(space.project, "Break the file", "2026-03-04", {"mkdocs.yml": "plugins: ["})
    reworded = {"skills": ["sh*", "old"], "deprecated": "It skips the canary."}
    settings("05", annotations=[reworded])
    space.configure(roots=["."], annotations=[reworded, {"skills": ["deploy"], "deprecated": "Not committed."}])
    assert deprecations() == [("ship deprecated", "2026-03-03"), ("old deprecated", "2026-03-02")]
    assert "It skips the canary." in (space.site / "catalog/changes/index.html").read_text()


def test_one_setting_turns_it_off(space):
    story(space.project)
    snapshot = take_snapshot(project(space.project, history=False))
    assert not any([snapshot.former, snapshot.versions, snapshot.changes, snapshot.news])


def test_excluding_ignoring_and_restoring(space):
    folder = space.project
    texts = {f"skills/{name}/SKILL.md": skill(name, f"About {name}.", name) for name in ("a", "b", "c")}
    change(folder, "Start", "2026-03-01", texts)
    change(folder, "Hide", "2026-03-02", move=("skills/a", "drafts/a"))
    change(folder, "Drop", "2026-03-03", remove="skills/b")
    change(folder, "Ignore", "2026-03-04", {".gitignore": "skills/c/\n"}, remove="skills/c")
    change(folder, "Restore", "2026-03-05", {"skills/b/SKILL.md": texts["skills/b/SKILL.md"]})
    snapshot = take_snapshot(project(folder, exclude=["drafts"]))
    assert [(each.name, each.now) for each in snapshot.former] == [("a", "")]
    assert told(snapshot, "b") == [("added", ""), ("removed", ""), ("added", "")]


def test_a_skill_that_takes_a_removed_ones_place_keeps_its_own_history(space):
    folder = space.project
    change(folder, "Start", "2026-03-01", {"a/SKILL.md": skill("a"), "b/SKILL.md": skill("b", body=STEPS)})
    change(folder, "Drop", "2026-03-02", remove="a")
    change(folder, "Move", "2026-03-03", move=("b", "a"))
    assert told(take_snapshot(project(folder)), "b") == [("moved", "b"), ("added", "")]


def test_a_merge_is_one_change(space):
    folder = space.project
    change(folder, "Start", "2026-03-01", {"a/SKILL.md": skill("a")})
    git(folder, "checkout", "-qb", "side")
    change(folder, "Side", "2026-03-02", {"a/SKILL.md": skill("a", body="Other.\n")})
    git(folder, "checkout", "-q", "main")
    change(folder, "Main", "2026-03-03", {"a/notes.md": "x"})
    git(folder, "merge", "-qm", "Merge", "side")
    expected = [("changed", "", "instructions"), ("changed", "", "notes.md"), ("added", "")]
    snapshot = take_snapshot(project(folder))
    assert told(snapshot, "a") == expected
    assert [each.last_change for each in snapshot.provenance.values()] == ["2026-03-03"]


@pytest.mark.parametrize(
    ("option", "expected", "former"),
    [
        ("--depth=1", [], []),
        ("--depth=4", [("moved", "skills/deploy")], ["old", "deploy"]),
        ("--filter=blob:none", [("moved", "skills/deploy"), ("changed", "", "SKILL.md", "run.sh")], ["deploy"]),
        ("--filter=tree:0", [], []),
    ],
)
def test_an_incomplete_clone_gives_less(space, option, expected, former):
    story(space.project)
    git(space.project, "config", "uploadpack.allowFilter", "true")
    git(space.base, "clone", "-q", option, space.project.as_uri(), "clone", GIT_NO_LAZY_FETCH="0")
    snapshot = take_snapshot(project(space.base / "clone", exclude=["drafts"], offline=True))
    assert told(snapshot, "deploy") == expected
    assert [each.name for each in snapshot.former] == former


def test_git_runs_a_fixed_number_of_times(space, monkeypatch):
    commands, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda command, **options: commands.append(command) or run(command, **options)
    )

    def asked(work):
        commands.clear()
        work()
        return list(commands)

    folder = space.project
    story(folder)
    few = asked(lambda: take_snapshot(project(folder)))
    for number in range(5):
        commit(folder, {f"skills/s{each}/SKILL.md": skill(f"s{each}", body=str(number)) for each in range(number + 9)})
    pipeline = Pipeline(project(folder))
    assert len(asked(lambda: pipeline.snapshot(pipeline.catalog()))) == len(few)
    write(folder, {"skills/s1/SKILL.md": skill("s1", body="Saved again.")})
    assert asked(lambda: pipeline.snapshot(pipeline.catalog())) == []
    assert not any("log" in command for command in asked(lambda: checked(project(folder))))


@pytest.mark.parametrize(
    ("subject", "shown"),
    [
        ("Thanks to Ann <ann+x@mail.example.com>", "Thanks to Ann <…>"),
        ("From root@localhost and 1@163.com", "From … and …"),
        ("Pin tool@1.2.3, for @ann", "Pin tool@1.2.3, for @ann"),
        ("Prepare for Big Plan", ""),
        ("Bell\x07", "Bell\ufffd"),
    ],
)
def test_subjects(subject, shown):
    assert Subjects({"big-plan"}, ()).shown(subject) == shown


@pytest.mark.parametrize(
    "dates",
    [
        ["2026-01-01", "2037-01-02", "2026-01-03"],
        ["2026-01-01", "2037-01-02", "2037-01-03", "2026-01-04"],
        ["2026-01-01", "2026-01-02", "2037-01-03"],
        ["2026-01-01", "2026-01-02", "1999-01-03"],
    ],
)
def test_a_wrong_clock_hides_no_news(space, dates):
    for date in dates:
        commit(space.project, {f"s{date}/SKILL.md": skill(f"s{date}")}, date)
    assert {each.name for each in take_snapshot(project(space.project)).news} == {f"s{date}" for date in dates}


@pytest.mark.parametrize("route", ["committed", "merged", "in another repository"])
def test_a_future_date_neither_tops_the_news_nor_ages_other_skills(space, route):
    commit(space.project, {"a/SKILL.md": skill("a")}, "2026-01-01")
    wrong = space.base / "other" if route == "in another repository" else space.project
    if route == "merged":
        git(wrong, "checkout", "-qb", "side")
    commit(wrong, {"b/SKILL.md": skill("b")}, "2037-01-01")
    if route == "merged":
        git(wrong, "checkout", "-q", "main")
        git(wrong, "merge", "-q", "--no-ff", "-m", "Merge", "side", GIT_COMMITTER_DATE="2026-01-01T12:00:00Z")
    space.configure(roots=[str(each) for each in dict.fromkeys([space.project, wrong])])
    snapshot = take_snapshot(open_project())
    assert {each.name for each in snapshot.news} == {"a", "b"}
    assert date_of(snapshot.news[0].time) == Health(snapshot, Outcomes(snapshot)).newest == "2026-01-01"
    if wrong == space.project:
        assert {each.last_change for each in snapshot.provenance.values()} == {"2026-01-01"}


def test_a_repository_that_lay_idle_before_its_first_skill_keeps_its_dates(space):
    commit(space.project, {"README.md": "x"}, "2015-01-01")
    commit(space.project, {"a/SKILL.md": skill("a")}, "2026-01-01")
    assert [date_of(each.time) for each in take_snapshot(project(space.project)).news] == ["2026-01-01"]


def test_a_date_past_the_calendar_does_not_end_the_history(space):
    commit(space.project, {"a/SKILL.md": skill("a")})
    commit(space.project, {"a/notes.md": "x"})
    git(space.project, "commit", "--amend", "-qm", "Late", GIT_COMMITTER_DATE="@999999999999 +0000")
    commit(space.project, {"b/SKILL.md": skill("b")})
    assert told(take_snapshot(project(space.project)), "a") == [("changed", "", "notes.md"), ("added", "")]


def test_a_restored_skill_that_a_sparse_checkout_leaves_out_is_not_removed(space):
    change(space.project, "Start", "2026-03-01", {"a/SKILL.md": skill("a"), "b/SKILL.md": skill("b")})
    change(space.project, "Drop", "2026-03-02", remove="b")
    change(space.project, "Restore", "2026-03-03", {"b/SKILL.md": skill("b")})
    git(space.project, "sparse-checkout", "set", "a")
    assert take_snapshot(project(space.project)).former == ()


@pytest.mark.parametrize("lost", ["HEAD~1", "HEAD~1:a", "the branch"])
def test_a_history_that_git_cannot_read_is_warned_of_once(space, capsys, lost):
    commit(space.project, {"a/SKILL.md": skill("a")})
    commit(space.project, {"a/notes.md": "x"})
    if lost == "the branch":
        write(space.project, {".git/refs/heads/main": ""})
    else:
        id = git(space.project, "rev-parse", lost)
        (space.project / ".git/objects" / id[:2] / id[2:]).rename(space.base / "lost")
    assert [each.name for each in take_snapshot(project(space.project)).listed] == ["a"]
    assert capsys.readouterr().err.count("git cannot read the history of project") == 1


@needs_posix("a script in place of git")
def test_the_history_needs_no_option_that_git_2_30_lacks(space, monkeypatch):
    story(space.project)
    expected = take_snapshot(project(space.project)).changes
    refuse = 'case "$*" in *--diff-merges=*|*--filter-provided-objects*) exit 129;; esac'
    write(space.base, {"old/git": f'#!/bin/sh\n{refuse}\nexec "{shutil.which("git")}" "$@"\n'})
    (space.base / "old/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(space.base / "old"), prepend=":")
    assert take_snapshot(project(space.project)).changes == expected
