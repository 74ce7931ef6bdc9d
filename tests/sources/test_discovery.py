"""Which skills are found, and which copy wins."""

import pytest
from support import commit, marketplace, names, rules_of, skill

from catalog_gen import CatalogError


def test_no_skills_is_no_fault(space):
    done = space.run("index")
    assert "skills: []" in done.stdout
    assert done.stderr == ""


def test_a_named_source_that_is_missing_is_an_error(space):
    assert "`nowhere` does not exist" in space.run("index", "nowhere", status=2).stderr


def test_a_named_source_that_is_empty_is_a_finding(space):
    space.write({"empty/notes.txt": ""})
    assert rules_of(space.index("empty")) == ["empty-source"]


def test_a_marketplace_of_only_external_plugins_is_told_to_fetch_them(space):
    entry = {"name": "far", "source": {"source": "url", "url": "https://example.com/far.git"}}
    space.write({"market/.claude-plugin/marketplace.json": marketplace(entry)})
    assert "set `fetch_plugins`" in space.run("check", "market").stdout


def test_the_tier_follows_from_the_place(space):
    places = (
        "skills",
        "~/.claude/skills",
        ".agents/skills",
        ".claude/skills",
        "~/.claude/plugins/marketplaces/m/p/skills",
    )
    space.write({f"{place}/a/SKILL.md": skill("a") for place in places})
    index = space.index()
    assert [(entry.source, entry.path) for entry in index.skills + index.shadowed] == [
        ("project", ".claude/skills/a/SKILL.md"),
        ("project", ".agents/skills/a/SKILL.md"),
        ("global", "~/.claude/skills/a/SKILL.md"),
        ("library", "skills/a/SKILL.md"),
        ("plugin", "~/.claude/plugins/marketplaces/m/p/skills/a/SKILL.md"),
    ]
    assert index.skills[0].overrides == tuple(entry.id for entry in index.shadowed)
    assert {entry.shadowed_by for entry in index.shadowed} == {index.skills[0].id}


def test_a_given_tier_beats_the_order_and_the_order_settles_a_tie(space):
    space.write({f"{root}/{name}/SKILL.md": skill(name) for root in ("z", "y") for name in "ab"})
    space.write({"x/a/SKILL.md": skill("a")})
    space.configure(roots=["z", "y", {"path": "x", "tier": "managed"}])
    assert [entry.path for entry in space.index().skills] == ["x/a/SKILL.md", "z/b/SKILL.md"]


def test_links_are_followed_once_past_cycles_and_dangling_ones(space):
    space.write({"skills/a/SKILL.md": skill("a")})
    space.link(".claude/skills/a", "../../skills/a")
    space.link(".claude/skills/gone", "../../nowhere")
    space.link("skills/loop", "..")
    space.link("skills/self", "self")
    index = space.index()
    assert [(entry.name, entry.source) for entry in index.skills] == [("a", "project")]
    assert not index.shadowed
    assert ".claude/skills/gone" in [finding.path for finding in index.findings if finding.rule == "dangling-symlink"]


def test_only_excluded_folders_are_passed_over(space):
    passed_over = ("node_modules/x", "env/lib", "ignored", "old/backups")
    commit(space.project, {".gitignore": "ignored/\n.claude/\n", "env/pyvenv.cfg": ""})
    space.write({f"{place}/a/SKILL.md": skill("a") for place in passed_over})
    space.write({".claude/skills/kept/SKILL.md": skill("kept"), "skills/.curated/dot/SKILL.md": skill("dot")})
    space.configure(roots=["."], exclude=["**/backups/**"])
    index = space.index()
    assert (names(index.skills), index.skipped) == (["dot", "kept"], ())


def test_a_skill_inside_a_skill_counts_unless_it_is_a_sample(space):
    space.write({f"skills/{path}/SKILL.md": skill(path.split("/")[-1]) for path in ("a", "a/inner", "a/examples/demo")})
    index = space.index()
    assert names(index.skills) == ["a", "inner"]
    assert "sample" in index.skipped[0].reason


def test_neighbours_never_change_an_id_or_url(space):
    space.write({"skills/a/SKILL.md": skill("a")})
    (before,) = space.index().skills
    space.write({".claude/skills/a/SKILL.md": skill("a"), "more/a/SKILL.md": skill("A")})
    (after,) = space.index().shadowed
    assert (after.id, after.url) == (before.id, before.url)


@pytest.fixture
def projects(space):
    commit(space.base / "api", {".claude/skills/a/SKILL.md": skill("a"), ".claude/skills/b/SKILL.md": skill("b")})
    commit(space.base / "web", {".claude/skills/a/SKILL.md": skill("a", body="Drifted.")})
    commit(space.base / "shared", {"skills/b/SKILL.md": skill("b")})
    index = space.index("../api", "../web", "../shared")
    return index, {(entry.repository, entry.name): entry for entry in index.skills}


def test_projects_never_meet_and_are_reported_as_copies(projects):
    index, entries = projects
    assert not index.shadowed
    assert entries["api", "a"].copies == (entries["web", "a"].id,)
    assert "drifted-copy" in rules_of(index)


def test_a_shared_skill_that_only_some_projects_override_stays_active(projects):
    _, entries = projects
    assert entries["shared", "b"].overridden_in == ("api",)
    assert entries["api", "b"].overrides == (entries["shared", "b"].id,)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"root": ["."]}, "`root`: there is no such setting. Did you mean `roots`?"),
        ({"roots": "."}, "`roots`: it must be a list"),
        ({"roots": [{"path": ".", "tier": "projekt"}]}, "`roots[0].tier`: `projekt` is not allowed. Did you mean"),
        ({"roots": [{"pth": "."}]}, "`roots[0].pth`"),
        ({"roots": [{"path": ".", "ref": "main"}]}, "`roots[0].ref`"),
        ({"roots": [3]}, "`roots[0]`"),
        ({"agents": ["claude"]}, "Did you mean `claude-code`?"),
        ({"rules": {"broken-links": "off"}}, "Did you mean `broken-link`?"),
        ({"rules": {"broken-link": "loud"}}, "`loud` is not allowed"),
        ({"fail_on": "warn"}, "Did you mean `warning`?"),
        ({"git_timeout": 0}, "`git_timeout`"),
        ({"profiles": [{"id": "mine"}]}, "add `roots`, or `extends`"),
    ],
)
def test_a_mistyped_setting_names_the_key_and_the_remedy(space, settings, message):
    space.configure(**settings)
    with pytest.raises(CatalogError) as error:
        space.index()
    assert message in str(error.value)


def test_a_mistyped_setting_is_no_traceback_under_mkdocs_either(space):
    space.configure(root=["."])
    assert "Did you mean `roots`?" in space.mkdocs("build", status=1).stderr
    assert "Did you mean `roots`?" in space.run("build", status=2).stderr
