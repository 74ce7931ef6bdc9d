"""What a change does to a copy, and which copies it leaves behind."""

from catalog_gen.analyse.checks.copies import repository_of
from catalog_gen.analyse.checks.elsewhere import copies_elsewhere
from catalog_gen.model.origins import CopyOrigin
from catalog_gen.model.review import Comparison, Detail
from catalog_gen.model.skills import Skill
from catalog_gen.query.review.details import itemise
from catalog_gen.query.review.pairing import Pairing
from catalog_gen.text import count

_ADDED = {
    "current": "Adds a current copy of",
    "outdated": "Adds an outdated copy of",
    "edited": "Adds an edited copy of",
    "removed": "Adds a copy of the removed",
    "unknown": "Adds a copy of",
}


class Copies:
    def __init__(self, comparison: Comparison, pairing: Pairing) -> None:
        self._before, self._after, self._pairing = comparison.before, comparison.after, pairing
        self._elsewhere = copies_elsewhere(self._after)

    def of(self, old: Skill | None, new: Skill | None) -> list[Detail]:
        if old and new and self._before.bundles[old.id].digest == self._after.bundles[new.id].digest:
            return []
        was = self._before.origins.get(old.id) if old else None
        now = self._after.origins.get(new.id) if new else None
        details = self._left_behind(old, new) if old else []
        if now:
            details.append(Detail("copy", _describe(was, now) if old else _ADDED[now.status], (_label(now),)))
        elif was and new:
            details.append(Detail("copy", "No longer a copy of", (_label(was),)))
        return details

    def _left_behind(self, old: Skill, new: Skill | None) -> list[Detail]:
        before, after = self._before, self._after
        traced = (id for id in before.copies.get(old.id, ()) if id in before.origins and before.origins[id].id)
        places = []
        for copy in filter(None, map(self._pairing.skills.get, traced)):
            origin = after.origins.get(copy.id)
            if not origin or origin.status != "current":
                places.append(f"{copy.repository.name}/{copy.path}")
        digest = after.bundles[new.id].digest if new else ""
        published = (
            entry for entry in self._elsewhere.get(old.name, ()) if entry.digest != digest and not entry.variant
        )
        places += (f"{entry.repository}/{entry.path}" for entry in published)
        copies = count(len(places), "copy")
        label = f"Leaves {copies} behind" if new else f"Leaves {copies} without an original"
        return itemise("copy", label, sorted(places))


def _describe(was: CopyOrigin | None, now: CopyOrigin) -> str:
    if not was or was.repository != now.repository:
        return f"Is now {_ADDED[now.status].removeprefix('Adds ')}"
    if now.status == "edited":
        return "Edits a copy of"
    if now.status in ("unknown", "removed"):
        return "Changes a copy of"
    if was.status == "edited":
        return f"Drops its edits, and is now {_ADDED[now.status].removeprefix('Adds ')}"
    if now.status == "current":
        return "Updates a copy of"
    return "Updates a copy, which is still behind" if now.behind < was.behind else "Goes back to an earlier version of"


def _label(origin: CopyOrigin) -> str:
    return f"{origin.name} in {repository_of(origin)}"
