"""Example requests: where they are shown, and when a review says that one was taken."""

import json
import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest
from sites import dead_links, entry, skill_page, text
from support import commit, skill, write

REQUEST = "Roll back the canary release on staging"
UNWANTED = "Write the changelog for the release"
DEPLOY, NOTES = "skills/deploy/SKILL.md", "skills/notes/SKILL.md"
DEPLOYS = "Use when shipping a canary build to servers."
GREEDY = "Use to roll back a canary release on staging."
TEAM = {
    DEPLOY: skill("deploy", DEPLOYS),
    "skills/deploy/evals/evals.json": json.dumps({"evals": [{"prompt": REQUEST}, {"prompt": "Bake <b>rye</b> & #1"}]}),
    "skills/deploy/evals/triggers.json": json.dumps([{"query": UNWANTED, "should_trigger": False}]),
    "skills/deploy/evals/data.json": '[1, {"query": 2}]',
    NOTES: skill("notes", "Use when drafting a changelog.", body=REQUEST),
}


def found(space, *options, rule="request-taken", **more):
    done = space.run("diff", "--base", "main", "--format", "json", *options, **more)
    return [(each["path"], each["message"]) for each in json.loads(done.stdout)["findings"] if each["rule"] == rule]


def test_the_page_and_the_index_have_them_and_search_does_not(space):
    space.write(TEAM | {"skills/notes/evals/evals.json": '[\n{"prompt": }]'})
    space.write({"skills/oven/SKILL.md": skill("oven"), "skills/oven/evals/evals.json": '[{"title": "Bake"}]'})
    space.run("build")
    assert "lists no request" in text(skill_page(space.site, "oven"))
    requests = [(each["text"], each["should_trigger"]) for each in entry(space.site, "deploy")["requests"]]
    assert requests == [(UNWANTED, False), (REQUEST, True), ("Bake <b>rye</b> & #1", True)]
    row = r'(?s)([^>]*)</summary>\s*<ol>(.*?)</ol>\s*<p><a href="([^"]*\?request=[^"]*)">.*?</td>(.*?)</tr>'
    rows = re.findall(row, skill_page(space.site, "deploy"))
    said = [" ".join(text(reached).split()) for *_, reached in rows]
    assert said == ["as meant notes", "as meant this skill", "miss no skill"]
    assert [text(ranking).split()[:1] for _, ranking, _, _ in rows] == [["notes"], ["this"], []]
    for (shown, _, url, _), (request, _) in zip(rows, requests, strict=True):
        assert [unescape(shown).strip()] == parse_qs(urlsplit(unescape(url)).query)["request"] == [request]
        assert "<" not in shown
    assert "is not valid JSON at line 2" in text(skill_page(space.site, "notes"))
    assert not dead_links(space.site)
    assert json.loads(space.run("match", "rye", "--format", "json").stdout) == []


@pytest.mark.parametrize(
    ("change", "path", "message"),
    [
        (
            {"skills/undo/SKILL.md": skill("undo", GREEDY)},
            "skills/undo/SKILL.md",
            f"It takes 1 example request from `deploy`: “{REQUEST}”."
            " It wins by “Roll”, “back”, “canary”, “release” and “staging”.",
        ),
        (
            {DEPLOY: skill("deploy", f"{DEPLOYS} Also to write a release's changelog.")},
            DEPLOY,
            f"It now wins 1 example request that it must not: “{UNWANTED}”."
            " It wins by “Write”, “changelog” and “release”.",
        ),
        ({"skills/oven/SKILL.md": skill("oven", "Use to bake rye.")}, None, None),  # It never won that one.
        (
            {"skills/twin/SKILL.md": skill("twin", "Use when feeding a canary its seeds.")},
            None,
            None,
        ),  # The margin is not clear.
        ({"skills/undo/SKILL.md": skill("undo", GREEDY, **{"disable-model-invocation": True})}, None, None),
        ({"skills/undo/SKILL.md": skill("undo", "Use for typos.", body=REQUEST)}, None, None),
    ],
)
def test_a_review_says_which_words_took_a_request(space, change, path, message):
    commit(space.project, TEAM)
    space.write(change)
    assert found(space) == ([(path, message)] if path else [])


def test_a_renamed_skill_that_drops_a_word_loses_its_request(space):
    commit(
        space.project,
        TEAM | {"skills/db/SKILL.md": skill("db", "Use to copy tables and rows from production to staging.")},
    )
    space.write({DEPLOY: skill("ship", "Use when shipping a build to servers."), "skills/db/evals/evals.json": "["})
    done = space.run("check", "--base", "main", "--fail-on", "warning", status=1)
    assert f"It loses 1 example request to `db`: “{REQUEST}”. It no longer matches “canary”." in done.stdout
    assert "In `db`, `evals/evals.json` is not valid JSON" in done.stderr


@pytest.mark.parametrize(("folder", "meet"), [("skills", True), (".claude/skills", False)])
def test_skills_compete_with_those_of_other_repositories(space, folder, meet):
    commit(space.base / "platform", {path.replace("skills", folder, 1): content for path, content in TEAM.items()})
    write(space.base, {"index.json": space.run("index", space.base / "platform").stdout})
    catalog = "--catalog", space.base / "index.json"
    commit(space.project, {f"{folder}/old/SKILL.md": skill("old", "Use when drafting a changelog.")})
    space.write({f"{folder}/undo/SKILL.md": skill("undo", GREEDY), f"{folder}/copy/SKILL.md": skill("copy", DEPLOYS)})
    taken = [
        (path, "It takes 1 example request from `deploy` in platform" in message)
        for path, message in found(space, *catalog, rule="request-taken")
    ]
    assert taken == [(f"{folder}/undo/SKILL.md", True)] * meet
    assert found(space, *catalog, rule="overlap") == [
        (f"{folder}/copy/SKILL.md", "Its description is, word for word, that of `deploy` in platform.")
    ]
    ranked = re.findall(r"\d\. (\w+) .*\((.*)\)", space.run("match", REQUEST, ".", *catalog).stdout)
    assert (ranked[0], set(ranked[1:])) == (("undo", "here"), {("copy", "here"), ("deploy", "in platform")})


def test_a_request_finds_the_noun_of_its_verb(space):
    space.write({"skills/expenses/SKILL.md": skill("expenses", "Use when the user wants reimbursement.")})
    assert "expenses" in space.run("match", "get my taxi reimbursed", ".").stdout


def test_namesakes_that_declare_one_trigger_are_told_apart(space):
    paths = [f"{team}/skills/deploy/SKILL.md" for team in ("web", "ops")]
    for team, path in zip(("web", "ops"), paths, strict=True):
        space.write({f"{team}/.claude-plugin/plugin.json": '{"name": "kit"}'})
        space.write({path: skill("deploy", f"Use for {team}.", triggers="[ship it]")})
    space.configure(roots=["."])
    space.run("build")
    declared = (space.site / "catalog/reports/triggers/index.html").read_text().partition("<h2>Derived")[0]
    assert all(path in declared for path in paths)
