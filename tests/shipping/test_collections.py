"""Collections, and what the catalog's owner says of others' skills."""

import json

import pytest
from support import marketplace, skill

from catalog_gen import CatalogError
from catalog_gen.config.project import open_project
from catalog_gen.config.settings import parse_settings
from catalog_gen.pipeline import Pipeline

ROTATE = "Use when rotating expired database credentials in the production vault cluster."
FILES = {
    "a/.claude/skills/deploy/SKILL.md": skill("deploy", "Ships a."),
    "a/.agents/skills/deploy/SKILL.md": skill("deploy", "Ships a, for Codex."),
    "a/.claude/skills/lint/SKILL.md": skill("lint", "Lints.", tags=["Quality"]),
    "a/.claude/skills/db-keys/SKILL.md": skill("db-keys", ROTATE, "!`date`\n", triggers=["/keys"]),
    "b/.claude/skills/deploy/SKILL.md": skill("deploy", "Ships b."),
    "b/.claude/skills/lint/SKILL.md": skill("lint", "Lints.", tags=["Quality"]),
    "b/.claude/skills/db-vault/SKILL.md": skill("db-vault", ROTATE, triggers=["/keys"]),
    "policy/review/SKILL.md": skill("review", "The rule."),
    "m/.claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
    "m/kit/skills/review/SKILL.md": skill("review", "The kit's."),
}
SOURCES = {
    "roots": [
        {"path": "policy", "tier": "managed", "name": "policy"},
        *({"path": name, "repository": True, "name": name} for name in "ab"),
    ],
    "marketplaces": ["m"],
}
RULES = "unknown-skill", "ambiguous-skill", "collection-clash"


def configure(space, *items, **settings):
    space.write(FILES)
    space.configure(**SOURCES, collections=[{"name": "team", "skills": list(items)}], **settings)


def members(index):
    entries = {entry.id: entry for entry in (*index.skills, *index.shadowed)}
    assert {id for id, entry in entries.items() if entry.collections} == set(index.collections[0].skills)
    return [entries[id].description for id in index.collections[0].skills]


def problems(index):
    return [finding for finding in index.findings if finding.rule in RULES]


@pytest.mark.parametrize(
    ("items", "picked"),
    [
        (["review"], ["The rule."]),
        (["kit:review"], ["The kit's."]),
        (["kit:*", {"source": "market"}], ["The kit's."]),
        (["lint", {"tag": "quality"}, {"source": "b", "name": "lint"}], ["Lints."]),
        (["db-*"], [ROTATE, ROTATE]),
        ([{"source": "b"}], [ROTATE, "Ships b.", "Lints."]),
    ],
)
def test_items_pick_skills(space, items, picked):
    configure(space, *items)
    index = space.index()
    assert (members(index), problems(index)) == (picked, [])


@pytest.mark.parametrize(
    ("item", "line", "rule", "said"),
    [
        ("reveiw", "- reveiw", "unknown-skill", "Did you mean `review`"),
        ({"tag": "qualty"}, "- tag: qualty", "unknown-skill", "Did you mean `quality`"),
        ({"source": "polcy"}, "- source: polcy", "unknown-skill", "Did you mean `policy`"),
        ("deploy", "- deploy", "ambiguous-skill", "2 skills: `{name: deploy, source: a}`"),
        ("kit:review", "- kit:review", "collection-clash", "`review` and `kit:review` would both"),
    ],
)
def test_a_faulty_item_is_a_warning_at_its_line_and_loses_no_other(space, item, line, rule, said):
    configure(space, "review", item)
    index = space.index()
    [found] = problems(index)
    assert (found.rule, found.severity, members(index)) == (rule, "warning", ["The rule."])
    assert (space.project / found.path).read_text().splitlines()[found.line - 1].strip() == line
    assert said in f"{found.message} {found.remedy}"


@pytest.mark.parametrize(
    ("collections", "said"),
    [
        ([{"name": "Back End", "skills": ["a"]}], "as in `back-end`"),
        ([{"name": "../x", "skills": ["a"]}], "plugin's name"),
        ([{"name": "claude-tools", "skills": ["a"]}], "reserves `claude-tools`.*`team-claude-tools`"),
        ([{"name": "x", "skills": ["a"]}] * 2, "already a collection"),
        ([{"name": "x", "skills": [{}]}], r"skills\[0\]`: it is empty"),
        ([{"name": "x", "skills": [{"tags": "a"}]}], "Did you mean `tag`"),
    ],
)
def test_a_bad_collection_is_refused(collections, said):
    with pytest.raises(CatalogError, match=said):
        parse_settings({"collections": collections})


def test_annotations_count_as_frontmatter_does(space):
    annotations = [
        {"skills": [{"source": "a"}], "tags": ["ours"], "owner": "Ops"},
        {"skills": ["db-*"], "deprecated": "Too slow", "replacement": "db-vault"},
        {"skills": ["review"], "replacement": "nothing"},
    ]
    configure(space, {"tag": "ours", "name": "db-*"}, annotations=annotations, require=["owner"])
    index = space.index()
    entries = {entry.name: entry for entry in index.skills}
    keys, vault = entries["db-keys"], entries["db-vault"]
    assert (keys.tags, keys.owner, keys.collections) == (("ours",), "Ops", ("team",))
    assert (keys.deprecated, keys.replacement, vault.deprecated) == ("Too slow. Use db-vault instead.", vault.id, None)
    assert entries["review"].deprecated
    assert [found.message for found in problems(index)] == ["The replacement: `nothing` matches no skill."]
    assert {found.repository for found in index.findings if found.rule == "missing-field"} == {"b", "this repository"}


def test_one_repository_is_not_blamed_for_the_names_of_the_central_catalog(space):
    configure(space, "review", annotations=[{"skills": ["review", "db-keys"], "owner": "Ops"}])
    index = space.index("a", config_file="mkdocs.yml")
    assert (problems(index), index.skills[0].owner) == ([], "Ops")


def test_the_preview_keeps_an_annotated_skill_that_did_not_change(space):
    configure(space, {"tag": "x"}, annotations=[{"skills": ["db-keys"], "tags": ["x"]}])
    pipeline = Pipeline(open_project())
    before = pipeline.catalog()
    space.write({"policy/review/SKILL.md": skill("review", "The new rule.", tags=["x"])})
    after = pipeline.catalog()
    [id] = before.collections["team"].skills
    assert after.skills[id] is before.skills[id]
    assert [each.name for each in after.each(after.collections["team"].skills)] == ["db-keys", "review"]


def test_the_site_shows_collections_and_deprecation(space):
    configure(space, "db-*", annotations=[{"skills": ["db-keys"], "replacement": "db-vault"}])
    space.run("build")
    index = json.loads((space.site / "index.json").read_text())
    url, urls = index["collections"][0]["url"], {entry["name"]: entry["url"] for entry in index["skills"]}

    def page(url):
        return (space.site / url / "index.html").read_text()

    assert url in page("")
    assert url in page(urls["db-keys"])
    assert f'{urls["db-vault"]}">Go to db-vault' in page(urls["db-keys"])
    # The two are in different projects, so only the collection brings them together.
    for text in ("<code>date</code>", "The trigger <code>/keys</code>", "<mark>", "Listing budget", "Go to db-vault"):
        assert text in page(url)
    assert f"npx skills add SITE_URL/{url.rstrip('/')} " in page(url)
    folder = space.site / url / ".well-known/agent-skills"
    offered = json.loads((folder / "index.json").read_text())["skills"]
    assert [each["name"] for each in offered if (folder / each["url"]).is_file()] == ["db-keys", "db-vault"]
    assert ">deprecated<" in page("catalog/reports/runs")
    rows = json.loads((space.site / "assets/catalog-gen/listing.json").read_text())["skills"]
    assert [row["name"] for row in rows if row.get("collections") == ["team"]] == ["db-keys", "db-vault"]
    assert "(Deprecated: Use db-vault instead.)" in (space.site / "llms.txt").read_text()
    assert "deprecated: Use db-vault instead." in space.run("resolve", "db-keys").stdout
