"""Makes the changes and details with which a review describes a difference."""

import os
from collections.abc import Iterable

from catalog_gen.model.review import TOPICS, Change, ChangeKind, Detail, Subject, Topic
from catalog_gen.model.sources import THIS_REPOSITORY
from catalog_gen.text import one_line

_CONTEXT = 40  # This many characters are kept before the first difference.


def change_of(
    kind: ChangeKind, subject: Subject, name: str, details: Iterable[Detail], path: str = ".", at: str = THIS_REPOSITORY
) -> Change:
    """Makes a change to something `at` a repository, with its riskiest details first."""
    ordered = tuple(sorted(details, key=lambda detail: TOPICS.index(detail.topic)))
    return Change(kind=kind, name=name, subject=subject, qualified_name=name, path=path, repository=at, details=ordered)


def itemise(topic: Topic, label: str, values: Iterable[str]) -> list[Detail]:
    """Returns one detail that lists the values, or none if there are no values."""
    return [Detail(topic, label, found)] if (found := tuple(dict.fromkeys(values))) else []


def was_and_now(topic: Topic, what: str, old: str, new: str) -> list[Detail]:
    """A long beginning that they share is cut, so that the difference shows where text is shortened."""
    old, new = one_line(old), one_line(new)
    if old == new:
        return []
    same = len(os.path.commonprefix([old, new]))  # noqa: RUF071 - these are texts, not paths
    if same > 3 * _CONTEXT:
        start = old.rfind(" ", same - 2 * _CONTEXT, same - _CONTEXT) + 1 or same - _CONTEXT
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    if not old or not new:
        return [Detail(topic, f"{what} {'removed' if old else 'added'}", (old or new,))]
    return [Detail(topic, f"{what} was", (old,)), Detail(topic, f"{what} is now", (new,))]
