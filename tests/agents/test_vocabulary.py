"""What mypy cannot check of the agents' vocabulary."""

from typing import get_args

from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.flaws import KINDS


def test_every_kind_of_flaw_has_a_message():
    assert set(KINDS) == set(get_args(FlawKind))
