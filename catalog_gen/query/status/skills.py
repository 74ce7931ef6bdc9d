"""How an installed copy of a skill stands to a published catalog."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from catalog_gen.model.index import Index, SkillEntry
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.sources import from_elsewhere
from catalog_gen.query.install.copy_commands import SITE_PLACEHOLDER
from catalog_gen.query.status.fingerprints import content_digest, fingerprints, metadata_of
from catalog_gen.text import series, slug

State = Literal["current", "outdated", "edited", "deprecated", "removed", "unknown"]
# Over words that are joined by NUL, which none can hold.
_INSTALL = re.compile(
    r"npx\0skills\0add\0\w[^\0]*\0--skill\0\w[^\0]*(\0--full-depth)?|claude\0plugin\0(marketplace\0add|install)\0[\w.][^\0]*"
)


class Standing(NamedTuple):
    status: State
    reason: str = ""
    entry: SkillEntry | None = None  # what it is a copy of, where that can be told


class Standings:
    def __init__(self, index: Index) -> None:
        self._removed = {entry.name: entry.date for entry in index.removed}
        self._named: dict[str, list[SkillEntry]] = defaultdict(list)
        self._once: dict[str, list[SkillEntry]] = defaultdict(list)  # by version
        # What is published for others comes before a copy that some project or person has installed.
        for entry in sorted((*index.skills, *index.shadowed), key=_is_installed):
            self._named[entry.name].append(entry)
            for version in entry.versions:
                self._once[version].append(entry)

    def of(self, skill: Skill, bundle: Bundle) -> Standing:
        standing = self._compare(skill, bundle)
        if standing.entry and standing.entry.deprecated:
            return Standing("deprecated", f"{standing.entry.deprecated} {standing.reason}".strip(), standing.entry)
        return standing

    def _compare(self, skill: Skill, bundle: Bundle) -> Standing:
        prints, named = fingerprints(skill, bundle), self._named.get(skill.name, [])
        same = next((e for e in named if {e.digest, e.copy_digest} & prints.digests), None)
        once = (entry for version in sorted(prints.versions) for entry in self._once.get(version, ()))
        earlier = min(once, key=lambda e: (_is_installed(e), e.name != skill.name, bool(e.shadowed_by)), default=None)
        # A stale copy that the catalog lists too does not make this one current.
        if same and not (earlier and _is_installed(same) and not _is_installed(earlier)):
            return Standing("current", "", same)
        if earlier:
            return _outdated(skill, earlier)
        if marked := next((entry for entry in named if _only_adds_metadata(skill, bundle, entry)), None):
            return Standing("current", "", marked)
        if named:
            return _edited(skill, named)
        if skill.name in self._removed:
            return Standing("removed", f"It was removed from the catalog on {self._removed[skill.name]}.")
        return Standing("unknown", "The catalog has no skill of this name.")


def _added_metadata(skill: Skill, entry: SkillEntry) -> set[str]:
    return metadata_of(skill).keys() - set(entry.metadata_keys)


def _only_adds_metadata(skill: Skill, bundle: Bundle, entry: SkillEntry) -> bool:
    is_marked = bool(_added_metadata(skill, entry))
    return is_marked and content_digest(skill, bundle, entry.metadata_keys) == entry.content_digest


def _is_installed(entry: SkillEntry) -> bool:
    return entry.source in ("project", "global")


def _outdated(skill: Skill, entry: SkillEntry) -> Standing:
    reason = "It equals an earlier version."
    if entry.name != skill.name:
        reason += f" It is now named `{entry.name}`."
        if slug(entry.name) != posixpath.basename(skill.location.folder):
            reason += " An update goes in a new folder, so delete this one afterwards."
    return Standing("outdated", reason, entry)


def _edited(skill: Skill, named: Sequence[SkillEntry]) -> Standing:
    likely = [entry for entry in named if entry.description == skill.facts.description] or named
    likely = [entry for entry in likely if not _is_installed(entry)] or likely
    likely = [entry for entry in likely if not entry.shadowed_by] or likely
    if len({entry.digest for entry in likely}) > 1:
        places = series(dict.fromkeys(from_elsewhere(entry.repository) or entry.path for entry in likely))
        return Standing("edited", f"It equals none of the skills of this name, which are in {places}.")
    if likely[0].content_digest and _added_metadata(skill, likely[0]):
        reason = "It differs. With `metadata` added, no earlier version can be recognised, so it may only be old."
        return Standing("edited", reason, likely[0])
    if not likely[0].versions:
        return Standing("edited", "It differs. The catalog has no earlier versions, so it may only be old.", likely[0])
    return Standing("edited", "It equals no version in the catalog. Updating it loses the edits.", likely[0])


def update_command(entry: SkillEntry, site: str, in_home: bool) -> str:
    """One of its page's commands. The index is not trusted, so each is taken apart, checked and quoted again."""
    commands = [lines for text in entry.install if (lines := _checked(text))]
    if not commands:
        return ""
    # A plugin would be installed beside the copy, and not replace it.
    lines = min(commands, key=lambda lines: lines[0][0] != "npx")
    for words in lines:
        if words[0] == "npx":
            start, slash, folder = words[3].partition("/")
            words[3] = site.rstrip("/") + slash + folder if site and start == SITE_PLACEHOLDER else words[3]
            words += ["-g"] if in_home else []
    return " && ".join(map(shlex.join, lines))


def _checked(text: str) -> list[list[str]]:
    try:
        lines = [shlex.split(line) for line in text.splitlines() if len(line) < 4096]
    except ValueError:
        return []
    return lines if all(_INSTALL.fullmatch("\0".join(words)) for words in lines) else []
