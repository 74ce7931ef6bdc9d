"""Keeps Python's garbage collector out of the way."""

import gc


def collect_rarely() -> None:
    """A run makes many objects and frees few, so the default thresholds spend a third of it collecting nothing."""
    gc.set_threshold(200_000, 10, 10)
