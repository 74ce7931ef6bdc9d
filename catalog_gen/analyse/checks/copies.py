"""Compares each copy with its original, or with similar skills if it has no original."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from catalog_gen.analyse.origins.tracer import MOSTLY_THE_SAME
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.index import SkillEntry
from catalog_gen.model.origins import CopyOrigin
from catalog_gen.model.remedies import Remedy, path_remedy
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Compared
from catalog_gen.model.sources import from_elsewhere
from catalog_gen.parse.text_prints import share_in_common, sketch_from_text, text_print

_COMMAND = "`catalog-gen status --catalog URL`, run in its repository, prints the command."
_IF_REMOVED = "Delete it, or keep it as your own and turn this rule off for its path under `path_rules`."
_IF_ALIKE = "Publish one version in a library for all to install, or rename this one if it is meant to differ."


def original_label(origin: CopyOrigin) -> str:
    return f"`{origin.name}` in {repository_of(origin)}"


def repository_of(origin: CopyOrigin) -> str:
    return from_elsewhere(origin.repository)


def is_copy_of(snapshot: Compared, copy: str, other: str) -> bool:
    """Returns whether `other` is the copy's original, or a variant of that."""
    origin = snapshot.origins.get(copy)
    if not origin or origin.id not in snapshot.precedence or other not in snapshot.precedence:
        return False
    return snapshot.primary(snapshot.skills[origin.id]) is snapshot.primary(snapshot.skills[other])


def stale_copies(snapshot: Compared) -> Iterator[Finding]:
    folders = {entry.id: posixpath.dirname(entry.path) for entry in snapshot.elsewhere}
    folders |= {skill.id: skill.location.folder for skill in snapshot.listed}
    unpublished = _UnpublishedElsewhere(snapshot)
    for skill in snapshot.listed:
        origin = snapshot.origins.get(skill.id)
        if not origin or not origin.original:
            first = snapshot.skills.get(snapshot.copy_of.get(skill.id, ""))
            if first and not snapshot.are_identical(skill, first):
                yield _alike(skill, first.path, first.repository.name)
            elif not first and (entry := unpublished.commoner_version(skill)):
                yield _alike(skill, entry.path, from_elsewhere(entry.repository))
        elif origin.status == "removed":
            message = f"It is a copy of {original_label(origin)}, which was removed on {origin.original.removed_on}."
            yield rules.OUTDATED_COPY.on(skill, message, skill.document.span_of("name"), _IF_REMOVED)
        elif origin.status == "outdated":
            message = f"It is {_version(origin)} of {original_label(origin)}, which has changed since."
            remedy = _update(skill, origin, folders[origin.id])
            yield rules.OUTDATED_COPY.on(skill, message, skill.document.span_of("name"), remedy)
        elif origin.status == "edited":
            yield _edited(skill, origin)


class _UnpublishedElsewhere:
    """The skills that the other projects of a published catalog have, and that nobody publishes."""

    def __init__(self, snapshot: Compared) -> None:
        self._bundles = snapshot.bundles
        self._versions: dict[str, dict[str | None, list[SkillEntry]]] = defaultdict(lambda: defaultdict(list))
        for entry in snapshot.elsewhere:
            if entry.source == "project" and entry.sketches and not entry.variant and not entry.content_versions:
                self._versions[entry.name][entry.digest].append(entry)

    def commoner_version(self, skill: Skill) -> SkillEntry | None:
        """Finds a skill much like this one, in a version that more projects have."""
        if skill.tier != "project" or not (versions := self._versions.get(skill.name)):
            return None
        sketch, same = text_print(skill.document.data).sketch, versions.get(self._bundles[skill.id].digest, ())
        for first, *_ in sorted((each for each in versions.values() if len(each) > len(same)), key=len, reverse=True):
            if share_in_common(sketch, sketch_from_text(first.sketches[0])) >= MOSTLY_THE_SAME:
                return first
        return None


def _alike(skill: Skill, path: str, repository: str) -> Finding:
    message = f"It is much like {path} in {repository}, but differs. Nobody publishes it."
    return rules.DRIFTED_COPY.on(skill, message, skill.document.span_of("name"), _IF_ALIKE)


def _version(origin: CopyOrigin) -> str:
    date = origin.version.date if origin.version else ""
    return f"the {date} version" if date else "an earlier version"


def _update(skill: Skill, origin: CopyOrigin, folder: str) -> Remedy:
    if origin.record:
        remedy = Remedy(f"Install `{origin.name}` again with {origin.record.program}, so that its record stays right.")
    elif folder:
        home = repository_of(origin)
        remedy = path_remedy(
            folder, skill.location.folder_name, lambda path: f"Replace its folder with `{path}` of {home}."
        )
    else:
        remedy = Remedy(f"Replace its folder with the top folder of {repository_of(origin)}.")
    if origin.name != skill.name:
        remedy = remedy.then(f"It is now named `{origin.name}`, so delete the old folder.")
    return remedy.then(_COMMAND)


def _edited(skill: Skill, origin: CopyOrigin) -> Finding:
    assert origin.original
    message, remedy = f"It is an edited copy of {original_label(origin)}.", ""
    if origin.original.removed_on:
        message, remedy = f"{message} That was removed on {origin.original.removed_on}.", _IF_REMOVED
    elif origin.behind:
        message += " That has changed since."
    elif not origin.original.versions:
        message = f"It differs from its original, {original_label(origin)}. With no history, it may only be old."
    return rules.DRIFTED_COPY.on(skill, message, skill.document.span_of("name"), remedy)
