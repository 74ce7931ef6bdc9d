"""Each stage's result holds only what was computed."""

import json
from dataclasses import MISSING, fields

from support import commit, git, marketplace, skill

from catalog_gen.model.review import Planned
from catalog_gen.model.snapshot import Catalog, Snapshot


def stages_from(stage):
    return {stage}.union(*map(stages_from, stage.__subclasses__()))


def test_no_field_of_a_stage_has_a_default():
    stages = stages_from(Catalog)
    assert {Snapshot, Planned} <= stages
    for stage in stages:
        optional = [f.name for f in fields(stage) if f.default is not MISSING or f.default_factory is not MISSING]
        assert not optional, f"{stage.__name__} could be made without computing these"


def test_match_gives_the_index_entry_though_it_runs_no_check(space):
    """The emptied plugin is not exported, so it does not take the library's name."""
    space.configure(roots=[{"path": ".", "name": "our-skills"}], export={"name": "acme"}, exclude=["kit/agents"])
    files = {
        ".claude-plugin/marketplace.json": marketplace({"name": "our-skills", "source": "./kit"}),
        "kit/agents/helper.md": skill("helper"),
        "skills/lint/SKILL.md": skill("lint"),
    }
    commit(space.project, files)
    git(space.project, "remote", "add", "origin", "https://git.example/acme/skills.git")
    (listed,) = json.loads(space.run("index", "--format", "json").stdout)["skills"]
    (matched,) = json.loads(space.run("match", "lint", "--format", "json").stdout)
    assert any(" our-skills@acme" in command for command in matched["install"])
    assert listed.items() <= matched.items()
