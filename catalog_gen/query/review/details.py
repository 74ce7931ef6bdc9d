"""The forms in which a review tells of a difference."""

from collections.abc import Iterable

from catalog_gen.model.review import Detail, Topic
from catalog_gen.text import one_line

_CONTEXT = 40  # characters before the first difference


def listing(topic: Topic, label: str, values: Iterable[str]) -> list[Detail]:
    """No detail if there is nothing to list."""
    return [Detail(topic, label, found)] if (found := tuple(dict.fromkeys(values))) else []


def was_and_now(topic: Topic, what: str, old: str, new: str) -> list[Detail]:
    """A long beginning that they share is cut, so that the difference shows where text is shortened."""
    old, new = one_line(old), one_line(new)
    if old == new:
        return []
    same = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    if same > 3 * _CONTEXT:
        start = old.rfind(" ", same - 2 * _CONTEXT, same - _CONTEXT) + 1 or same - _CONTEXT
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    if not old or not new:
        return [Detail(topic, f"{what} {'removed' if old else 'added'}", (old or new,))]
    return [Detail(topic, f"{what} was", (old,)), Detail(topic, f"{what} is now", (new,))]
