"""Each stage's result holds only what was computed."""

from dataclasses import MISSING, fields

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
