"""Real repositories, where they are at hand."""

import pytest
from sites import dead_links, index_of
from skills_ref import validate

SPEC_RULES = {"name-form", "name-colon", "name-mismatch", "field-too-long", "missing-name", "missing-description"}
SMALL = ["superpowers", "superpowers-zh", "openhands-extensions", "plugins-official"]


@pytest.mark.parametrize("name", SMALL)
def test_every_skill_is_accounted_for_and_no_link_is_dead(space, corpus, name):
    folder = corpus(name)
    space.run("build", folder)
    index = index_of(space.site)
    listed = {(folder / row["path"]).resolve() for key in ("skills", "shadowed", "skipped") for row in index[key]}
    assert listed >= {path.resolve() for path in folder.rglob("SKILL.md")} != set()
    assert dead_links(space.site) == []


@pytest.mark.parametrize("name", [*SMALL, "wshobson-agents", "jeffallan-skills", "large"])
def test_the_spec_rules_agree_with_the_reference_validator(space, corpus, name):
    """It also refuses unknown fields and flow-style YAML, which we allow on purpose: see docs/check.md."""
    folder = corpus(name)
    index = space.index(folder)
    ours = {finding.path for finding in index.findings if finding.rule in SPEC_RULES}
    verdicts = {entry.path: validate((folder / entry.path).parent) for entry in index.skills + index.shadowed}
    parsed = {path: errors for path, errors in verdicts.items() if not any("YAML" in error for error in errors)}
    theirs = {path for path, errors in parsed.items() if any("Unexpected fields" not in error for error in errors)}
    assert parsed
    assert ours & parsed.keys() == theirs
