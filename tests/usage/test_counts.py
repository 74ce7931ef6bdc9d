"""The `usage` setting: counts of use, on the skills that they mean."""

import json

import pytest
from sites import skill_page
from support import commit, git, marketplace, skill

from catalog_gen.config.project import open_project
from catalog_gen.pipeline import Pipeline, take_snapshot

HEADER = "date,agent,skill,count\n"
DEPLOY = {".claude/skills/deploy/SKILL.md": skill("deploy")}


def uses(index):
    return {entry.path.split("/")[-2]: entry.uses for entry in index.skills}


def problems(index):
    return [(each.path, each.line, each.message) for each in index.findings if each.rule == "usage-data"]


def with_counts(space, text, files=DEPLOY, **settings):
    space.write({**files, "usage.csv": text})
    space.configure(**{"roots": ["."], "usage": "usage.csv", **settings})
    return space.index()


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "2026-03-02,claude-code,deploy,1200\n" + HEADER + "2026-03-13,claude-code,'deploy,3",
        "\ufeffsep=;\r\nDate;Agent;Skill;Count\r\n02.03.2026;Claude Code;deploy;1.200\r\n"
        ";;;\r\n13.03.2026;claude-code;deploy;3,00",
        'Use\n\ncount,skill,team,agent,date\n"1,200",deploy,a,claude-code,3/2/26\n3,deploy,,claude-code,3/13/26 0:00\n',
        (HEADER + "02/03/2026,claude-code,deploy,1200\n13/03/2026,claude-code,deploy,3\n")
        .replace(",", "\t")
        .encode("utf-16"),
    ],
    ids=["joined", "german", "american", "unicode-text"],
)
def test_a_spreadsheets_forms_read_the_same(space, text):
    assert problems(with_counts(space, text)) == []
    usage = take_snapshot(open_project()).usage
    assert (usage.start, usage.end) == ("2026-03-02", "2026-03-13")
    assert [(use.recent, use.weeks) for use in usage.skills.values()] == [({"claude-code": 1203}, (1200, 3))]


def test_a_bad_row_is_a_finding_that_quotes_nothing_and_loses_nothing_else(space):
    rows = {
        "soon,codex,mine,1": "YYYY-MM-DD",
        "01/02/2026,codex,mine,1": "the day or the month",
        "2026-03-01,mine,codex,1": "its agent",
        "2026-03-01,codex,,1": "no skill",
        "2026-03-01,codex,mine,-1": "whole number",
        "2026-03-01,codex,mine,1.5": "whole number",
        "2026-03-01,codex,mine,1,200": "do not fit",
        '2026-03-01,codex,"mine,1': "quote",
    }
    index = with_counts(space, HEADER + "\n".join([*rows, "2026-03-01,claude-code,deploy,2"]))
    assert uses(index) == {"deploy": 2}
    for at, ((path, line, message), said) in enumerate(zip(problems(index), rows.values(), strict=True), 2):
        assert (path, line) == ("usage.csv", at) and said in message and "mine" not in message
    assert "10 more rows" in problems(with_counts(space, HEADER + "x\n" * 30))[-1][2]
    assert "lacks the header" in problems(with_counts(space, "a,b\n"))[0][2]
    assert problems(with_counts(space, "", usage="absent"))[0][0] == "mkdocs.yml"


def test_thirty_days_end_with_the_data_and_an_agent_without_data_leaves_its_skills_unknown(space):
    files = {**DEPLOY, ".claude/skills/idle/SKILL.md": skill("idle"), ".agents/skills/other/SKILL.md": skill("other")}
    rows = "2020-03-30,claude-code,deploy,1\n2020-03-01,claude-code,deploy,2\n2020-02-29,claude-code,deploy,4\n"
    index = with_counts(space, HEADER + rows + "2020-01-01,codex,other,8\n", files)
    assert uses(index) == {"deploy": 3, "idle": 0, "other": None}
    assert set(uses(with_counts(space, HEADER + "2020-03-30,claude-code,custom_skill,1")).values()) == {None}


def test_a_name_is_matched_as_its_agent_knows_the_skill(space):
    files = {
        "a/.claude/skills/folder/SKILL.md": skill("typed"),
        "a/.claude/skills/lint/SKILL.md": skill("lint", "Lints a.", "Run eslint on each package."),
        "b/.claude/skills/lint/SKILL.md": skill("lint", "Lints b.", "Ask ruff about Python files."),
        "m/.claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
        "m/kit/skills/lint/SKILL.md": skill("lint", "Lints the kit."),
        "m/kit/skills/old/SKILL.md": skill("old", "Takes notes."),
    }
    commit(space.project, files)
    git(space.project, "mv", "m/kit/skills/old", "m/kit/skills/notes")
    commit(space.project, {"m/kit/skills/notes/SKILL.md": skill("notes", "Takes notes.")}, "2026-03-02")
    counts = {"folder": 1, "lint": 2, "kit:lint": 4, "kit:notes": 8, "team:notes": 16, "kit:old": 32, "no:notes": 64}
    index = with_counts(
        space,
        HEADER + "".join(f"2026-03-05,claude-code,{name},{amount}\n" for name, amount in counts.items()),
        {},
        roots=[{"path": name, "repository": True} for name in "ab"],
        marketplaces=["m"],
        collections=[{"name": "team", "skills": ["kit:notes"]}],
        export={"name": "ours"},
    )
    entries = *index.skills, *index.shadowed
    assert sorted((entry.qualified_name, entry.uses, entry.uses_shared) for entry in entries) == [
        ("kit:lint", 4, False),
        ("kit:notes", 56, False),
        ("lint", 2, True),
        ("lint", 2, True),
        ("typed", 1, False),
    ]


@pytest.mark.parametrize("stray", ["2062-03-06", "2027-03-06", "2026-08-06", "2025-03-06", "0001-01-01", "9999-12-31"])
def test_a_stray_date_is_a_finding_and_moves_nothing(space, stray):
    files = {**DEPLOY, "counts/b.csv": f"{HEADER}{stray},claude-code,deploy,900"}
    files["counts/a.csv"] = HEADER + "".join(f"2026-03-0{day},claude-code,deploy,2\n" for day in range(1, 6))
    index = with_counts(space, "", files, usage="counts")
    assert uses(index) == {"deploy": 10}
    assert [problem[:2] for problem in problems(index)] == [("counts/b.csv", 2)]


def test_uses_outlast_a_place_in_a_collection_or_plugin(space):
    files = {"skills/undo/SKILL.md": skill("undo"), "m/kit/skills/page/SKILL.md": skill("page")}
    files["m/.claude-plugin/marketplace.json"] = marketplace({"name": "kit", "source": "./kit"})
    rows = "2026-03-02,claude-code,on-call:undo,1\n2026-03-02,claude-code,kit:undo,2\n2026-03-02,codex,kit:page,4"
    collections = [{"name": "on-call", "skills": ["kit:page"]}]
    index = with_counts(space, HEADER + rows, files, roots=["skills"], marketplaces=["m"], collections=collections)
    assert uses(index) == {"undo": 3, "page": 4}


def test_uses_go_to_the_namesake_that_the_agent_loads(space):
    files = {
        "a/.claude/skills/lint/SKILL.md": skill("lint", "Lints scripts.", "Run eslint on each package."),
        "b/.agents/skills/lint/SKILL.md": skill("lint", "Checks Python.", "Ask ruff about the changed files."),
    }
    roots = [{"path": name, "repository": True} for name in "ab"]
    index = with_counts(space, HEADER + "2026-03-02,claude-code,lint,1\n2026-03-02,codex,lint,2", files, roots=roots)
    found = {entry.description: (entry.uses, entry.uses_shared) for entry in (*index.skills, *index.shadowed)}
    assert found == {"Lints scripts.": (1, False), "Checks Python.": (2, False)}


def test_copies_add_up_on_their_original_and_one_that_is_not_counted_leaves_it_unknown(space):
    folders = "skills", "a/.agents/skills", "b/.github/skills"
    files = {f"{folder}/lint/SKILL.md": skill("lint") for folder in folders}
    roots = ["skills", *({"path": name, "repository": True} for name in "ab")]
    for rows, total in (("codex,lint,1\n2026-03-02,copilot,lint,2", 3), ("claude-code,mine,1", None)):
        index = with_counts(space, f"{HEADER}2026-03-02,{rows}", files, roots=roots)
        assert {entry.uses for entry in (*index.skills, *index.shadowed)} == {total}


def test_a_pipeline_notices_an_edit_and_a_new_file(space):
    with_counts(space, "", {**DEPLOY, "counts/a.csv": HEADER + "2026-03-01,claude-code,deploy,1"}, usage="counts")
    pipeline, totals = Pipeline(open_project()), []
    for name, amount in (("", 0), ("a", 2), ("b", 4)):
        if name:
            space.write({f"counts/{name}.csv": HEADER + f"2026-03-01,claude-code,deploy,{amount}"})
            assert any(pipeline.reader.disk.changes())
        totals += (use.total for use in pipeline.snapshot(pipeline.catalog()).usage.skills.values())
    assert totals == [1, 2, 6]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("claude-code,other:deploy,1", "its name was used under a plugin that is not in the catalog"),
        ("codex,other,1", "a project has it only for agents that have no data"),
    ],
)
def test_a_page_says_why_its_use_is_unknown(space, row, reason):
    with_counts(space, f"{HEADER}2026-03-02,{row}")
    space.run("build")
    assert f"Unknown: {reason}" in skill_page(space.site, "deploy")


@pytest.mark.parametrize("usage", ["docs/counts", ".claude/skills/deploy/counts.csv"])
def test_the_site_shows_use_and_neither_the_file_nor_other_names(space, usage):
    rows = "2026-01-01,claude-code,deploy,5\n2026-03-01,claude-code,deploy,3\n2026-03-01,codex,my-job-hunt,7\n"
    file = usage if usage.endswith(".csv") else f"{usage}/march.csv"
    with_counts(space, "", {**DEPLOY, file: HEADER + rows + "my-job-hunt\n"}, usage=usage)
    space.mkdocs("build")
    assert not [path for path in space.site.rglob("*") if path.is_file() and b"job-hunt" in path.read_bytes()]
    assert not list(space.site.rglob("*.csv*"))
    entry = json.loads((space.site / "index.json").read_text())["skills"][0]
    page = (space.site / entry["url"] / "index.html").read_text("utf-8")
    assert "<b>3 uses</b> in the 30 days to 2026-03-01" in page
    assert "oldest first: 5, 0, 0, 0, 0, 0, 0, 0, 3" in page


def test_a_review_sees_no_change_in_a_skill_that_holds_the_counts(space):
    file = ".claude/skills/deploy/counts.csv"
    with_counts(space, "", {**DEPLOY, file: HEADER}, usage=file)
    commit(space.project, {})
    assert "deploy" not in space.run("diff", "--base", "HEAD").stdout
