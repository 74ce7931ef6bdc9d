"""A team's own rules, the other frontmatter in the index, and one file's settings on another source."""

import json

import pytest
from support import commit, marketplace, skill, write

from catalog_gen import CatalogError


def found(index, rule):
    return [(f.path.split("/")[-2], f.message.split("`")[1]) for f in index.findings if f.rule == rule]


def test_a_required_field_counts_wherever_it_may_be_given(space):
    plugin = {"name": "p", "source": "./p", "author": {"name": "Ann"}}
    files = {
        "skills/top/SKILL.md": skill("top", owner="Bo", category="x"),
        "skills/nested/SKILL.md": skill("nested", metadata={"maintainer": "Bo", "category": "x"}),
        "skills/owned/SKILL.md": skill("owned", category=[]),
        "vendor/given/SKILL.md": skill("given", category="x"),
        "p/skills/authored/SKILL.md": skill("authored", category="x", author="Ann"),
        ".claude-plugin/marketplace.json": marketplace(plugin),
        "CODEOWNERS": "/skills/owned/ @team\n",
    }
    commit(space.project, files)
    space.configure(
        require=["owner", "category"], roots=["skills", {"path": "vendor", "owner": "Cy"}], marketplaces=["."]
    )
    assert found(space.index(), "missing-field") == [("authored", "owner"), ("owned", "category")]
    trace = space.base / "trace"
    space.run("check", "--fail-on", "warning", status=1, env={"GIT_TRACE": str(trace)})
    assert "rev-parse" in trace.read_text()
    assert " log " not in trace.read_text()


def test_values_are_checked_item_by_item(space):
    space.write(
        {
            "skills/a/SKILL.md": skill("a", tags="go, rust", level=1, review={"team": "red"}),
            "skills/b/SKILL.md": skill("b", metadata={"tags": ["go"], "level": [2, 3]}),
        }
    )
    space.configure(allowed_values={"tags": ["go"], "level": [1, 2], "review.team": ["blue"]})
    assert found(space.index(), "disallowed-value") == [("a", "rust"), ("a", "red"), ("b", "3")]
    space.configure(allowed_values={"tags": []})
    with pytest.raises(CatalogError, match="at least one"):
        space.index()


def test_other_frontmatter_keeps_its_structure_and_its_text(space):
    other = "tags: [a]\nsince: 1.10\npaths: [src]\nmetadata:\n  version: 2\n  review: {by: [Ann], done: no}\n"
    space.write({"skills/a/SKILL.md": f"---\nname: a\ndescription: Use it.\n{other}---\n"})
    for _ in ("parsed", "cached"):
        metadata = space.index().skills[0].metadata
        assert metadata == {"since": "1.10", "paths": ["src"], "review": {"by": ["Ann"], "done": "no"}}


def test_a_central_file_judges_a_source_and_its_own_are_not_read(space):
    roots = [{"git": str(space.base / "absent.git")}, "absent", {"path": "../team", "owner": "Cy"}]
    space.configure(roots=roots, require=["owner", "category"], exclude=["old"], rules={"missing-field": "error"})
    team, central = space.base / "team", space.project / "mkdocs.yml"
    write(team, {f"skills/{name}/SKILL.md": skill(name) for name in ("new", "old")})
    findings = json.loads(space.run("check", ".", "-f", central, "--format", "json", cwd=team, status=1).stdout)
    assert [(f["path"], f["message"].split("`")[1]) for f in findings] == [("skills/new/SKILL.md", "category")]
    assert "not both" in space.run("build", team, "-f", central, status=2).stderr
