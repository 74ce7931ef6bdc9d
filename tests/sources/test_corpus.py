"""Real repositories, where they are at hand."""

import pytest
import yaml
from sites import dead_links, index_of
from skills_ref.validator import validate, validate_metadata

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
    files = [entry.path for entry in index.skills + index.shadowed]
    theirs = {path for path in files if any("Unexpected fields" not in error for error in complaints(folder / path))}
    assert files
    assert ours == theirs


def complaints(file):
    errors = validate(file.parent)
    if any("flow mapping" in error for error in errors):
        return validate_metadata(yaml.safe_load(file.read_text("utf-8").split("\n---")[0]), file.parent)
    return errors
