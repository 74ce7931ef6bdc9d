"""Checks of how each copy stands to its original, or to the skills like it where there is no original."""

import posixpath
from collections.abc import Iterator

from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.origins import CopyOrigin
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Compared
from catalog_gen.model.sources import from_elsewhere

_COMMAND = "`catalog-gen status --catalog URL`, run in its repository, prints the command."
_IF_REMOVED = "Delete it, or keep it as your own and turn this rule off for its path under `path_rules`."
_IF_ALIKE = "Publish one version in a library for all to install, or rename this one if it is meant to differ."


def original_label(origin: CopyOrigin) -> str:
    return f"`{origin.name}` in {from_elsewhere(origin.repository) or 'the catalog'}"


def is_copy_of(snapshot: Compared, copy: str, other: str) -> bool:
    """Whether `other` is the copy's original, or a variant of that."""
    origin = snapshot.origins.get(copy)
    if not origin or origin.id not in snapshot.precedence or other not in snapshot.precedence:
        return False
    return snapshot.lead(snapshot.skills[origin.id]) is snapshot.lead(snapshot.skills[other])


def stale_copies(snapshot: Compared) -> Iterator[Finding]:
    folders = {entry.id: posixpath.dirname(entry.path) for entry in snapshot.elsewhere}
    folders |= {skill.id: skill.location.folder for skill in snapshot.listed}
    for skill in snapshot.listed:
        origin, span = snapshot.origins.get(skill.id), skill.document.span_of("name")
        if not origin or not origin.original:
            first = snapshot.skills.get(snapshot.copy_of.get(skill.id, ""))
            if first and not snapshot.are_identical(skill, first):
                message = f"It is much like {first.path} in {first.repository.name}, and differs. Nobody publishes it."
                yield rules.DRIFTED_COPY.on(skill, message, span, _IF_ALIKE)
        elif origin.status == "removed":
            message = f"It is a copy of {original_label(origin)}, which was removed on {origin.original.removed_on}."
            yield rules.OUTDATED_COPY.on(skill, message, span, _IF_REMOVED)
        elif origin.status == "outdated":
            message = f"It is {_version(origin)} of {original_label(origin)}, which has changed since."
            yield rules.OUTDATED_COPY.on(skill, message, span, _update(skill, origin, folders[origin.id]))
        elif origin.status == "edited":
            yield _edited(skill, origin)


def _version(origin: CopyOrigin) -> str:
    date = origin.version.date if origin.version else ""
    return f"the {date} version" if date else "an earlier version"


def _update(skill: Skill, origin: CopyOrigin, folder: str) -> str:
    if origin.record:
        remedy = f"Install `{origin.name}` again with {origin.record.program}, so that its record stays right."
    else:
        source = f"`{folder}`" if folder else "the top folder"
        remedy = f"Replace its folder with {source} of {from_elsewhere(origin.repository) or 'the catalog'}."
    if origin.name != skill.name:
        remedy += f" It is now named `{origin.name}`, so delete the old folder."
    return f"{remedy} {_COMMAND}"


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
