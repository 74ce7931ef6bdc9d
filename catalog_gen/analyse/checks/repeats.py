"""Reports a fault once, at the file to fix: a copy's at its original, and a generated mirror's at its source."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from urllib.parse import unquote

from msgspec.structs import replace

from catalog_gen.analyse.checks.folding import AND_MORE, INSTALLER_TOO, one_for_each_fault, one_for_each_file
from catalog_gen.analyse.inner_skills import packaging_copies
from catalog_gen.analyse.origins.originals import INSTALLED_TIERS
from catalog_gen.analyse.third_party import SourceFinder
from catalog_gen.model import rules
from catalog_gen.model.findings import SEVERITIES, Finding, Severity
from catalog_gen.model.index import FindingEntry
from catalog_gen.model.origins import CopyOrigin
from catalog_gen.model.remedies import Remedy, path_remedy
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.text import series


def _names(*listed: rules.Rule) -> frozenset[str]:
    return frozenset(rule.name for rule in listed)


# These follow from a skill's bytes, wherever it lies.
_OF_CONTENT = _names(
    *(rules.INVALID_YAML, rules.MISPLACED_FRONTMATTER, rules.FILE_ENCODING, rules.LOST_TO_COMMENT),
    *(rules.INVALID_FIELD, rules.MISSPELT_KEY, rules.MISSING_NAME, rules.MISSING_DESCRIPTION, rules.TOO_LONG),
    *(rules.AGENT_REJECTS, rules.NOT_INSTALLABLE, rules.NO_TRIGGER, rules.WORKFLOW_DESCRIPTION, rules.OVERSIZED_BODY),
    *(rules.OVERWRITTEN_AMOUNT, rules.BROKEN_ANCHOR, rules.HIDDEN_TEXT, rules.EXAMPLE_RUNS, rules.RUNS_ON_LOAD),
    *(rules.UNRESTRICTED_SHELL, rules.PIPED_DOWNLOAD),
)
_OF_NAME = _names(rules.NAME_FORM, rules.NAME_COLON)
_OF_FIELDS = _names(rules.MISSING_FIELD, rules.DISALLOWED_VALUE)
_OF_LINKS = _names(rules.BROKEN_LINK, rules.UNPUBLISHED_LINK)
# The others may also come from where it lies, so they are the original's only if the original has them too.
_INHERITED = _OF_CONTENT | _OF_NAME | _OF_FIELDS | _OF_LINKS
_INHERITED |= _names(rules.NAME_MISMATCH, rules.FILE_NAME, rules.BROKEN_REFERENCE, rules.MISSING_FILE)
# A credential has leaked anew in each repository that holds it, so only mirrors share one.
_MIRRORED = _INHERITED | _names(rules.CREDENTIAL, rules.MALFORMED_SKILL, rules.HARDCODED_PATH)
_MIRRORED |= _names(rules.OUTDATED_COPY, rules.DRIFTED_COPY)

_WHO_REFUSES = re.compile(r"(?:^|(?<=\.) )[^.]* will not load the skill[.:]")
_WRITTEN_BY_HAND = {".apm", ".rulesync", ".ruler", "src", "source"}
_GENERATED = {"dist", "build", "out", "generated"}

_Fault = tuple[str, str, str]  # The rule, the file inside the skill, and the message.


def without_repeats(
    snapshot: Related, graded: Sequence[Finding], ungraded: Sequence[Finding], published: Iterable[FindingEntry]
) -> tuple[Finding, ...]:
    """Drops the repeats of each fault. What the settings forbid stays everywhere, since each copy can be installed.

    `ungraded` also has what the settings silence at an original, and `published` the findings of `--catalog`.
    """
    originals = _Originals(snapshot, (*ungraded, *graded), published)
    kept = one_for_each_fault(graded, snapshot.settings)
    kept = list(_without_packaged(snapshot, kept, (*ungraded, *graded)))
    kept = list(_without_inherited(snapshot, kept, originals))
    return tuple(one_for_each_file(list(_once_among_mirrors(snapshot, kept)), snapshot.settings))


def _without_packaged(snapshot: Related, findings: Sequence[Finding], found: Iterable[Finding]) -> Iterator[Finding]:
    """A skill's copy inside itself is made from it for packaging, often with other files and in any folder."""
    outer_skills = packaging_copies(snapshot)
    packaged = {outer.id for outer in outer_skills.values()}
    known = {(each.skill, _fault_of(each, snapshot.skills[each.skill])) for each in found if each.skill in packaged}
    for finding in findings:
        outer = outer_skills.get(finding.skill)
        if outer and finding.rule in _INHERITED and not snapshot.settings.forbids(finding):
            is_of_place = finding.rule in _OF_LINKS or finding.rule == rules.NAME_MISMATCH.name
            if is_of_place or (outer.id, _fault_of(finding, snapshot.skills[finding.skill])) in known:
                continue
        yield finding


def _inside(file: str, own_file: str) -> str:
    """Returns the file's path inside the skill, which is empty for the skill file."""
    folder = posixpath.dirname(own_file)
    return "" if file == own_file else file.removeprefix(f"{folder}/")


def _fault(rule: str, file: str, own_file: str, message: str) -> _Fault:
    """Which agents refuse a file depends on the folder that it is in, and the fault does not."""
    text = "" if AND_MORE.search(message) else _WHO_REFUSES.sub("", message.removesuffix(INSTALLER_TOO))
    return rule, _inside(file, own_file), text


def _fault_of(finding: Finding, skill: Skill) -> _Fault:
    return _fault(finding.rule, finding.file, skill.location.path, finding.message)


class _Originals:
    """The faults that each original has today."""

    def __init__(self, snapshot: Related, found: Iterable[Finding], published: Iterable[FindingEntry]) -> None:
        self._snapshot = snapshot
        self._faults: dict[tuple[str, _Fault], Severity] = {}
        copied = {origin.id for origin in snapshot.origins.values() if origin.id}
        for finding in found:
            if finding.skill in copied:
                self._faults[finding.skill, _fault_of(finding, snapshot.skills[finding.skill])] = finding.severity
        entries = {(each.repository, posixpath.dirname(each.path)): each for each in snapshot.elsewhere}
        for reported in published:
            folder = posixpath.dirname(reported.path)
            while folder.strip("/") and (reported.repository, folder) not in entries:
                folder = posixpath.dirname(folder)
            if entry := entries.get((reported.repository, folder)):
                self._faults[entry.id, _fault(reported.rule, reported.path, entry.path, reported.message)] = (
                    reported.severity
                )

    def severity(self, origin: CopyOrigin, skill: Skill, finding: Finding) -> Severity | None:
        """Returns the severity of the same fault in the original, or None if the original does not have it."""
        rule, file, text = _fault_of(finding, skill)
        # Another catalog gives only the count of a file's many findings.
        return self._faults.get((origin.id, (rule, file, text))) or self._faults.get((origin.id, (rule, file, "")))

    def has_fixed(self, origin: CopyOrigin, skill: Skill, finding: Finding) -> bool:
        """Returns whether an update would fix a fault that the original does not have."""
        original = self._snapshot.skills.get(origin.id)
        if finding.rule in _OF_NAME:
            return bool(origin.original and skill.name in origin.original.former_names)
        if finding.rule in _OF_FIELDS:  # An owner may come from CODEOWNERS, and another catalog has other rules.
            return bool(original) and finding.field != "owner"
        if finding.rule not in _OF_LINKS:
            return finding.rule in _OF_CONTENT
        file = _inside(finding.file, skill.location.path)
        url = next(link.text for link in self._snapshot.outlines[skill.id][file].links if link.span == finding.span)
        target = posixpath.normpath(posixpath.join(posixpath.dirname(file), unquote(url.partition("#")[0])))
        if not original:  # All that is known is whether the link stays inside the skill.
            return finding.rule == rules.BROKEN_LINK.name and not target.startswith(("../", "/"))
        outline = self._snapshot.outlines[original.id].get(file)
        is_bundled = any(each.path == target for each in self._snapshot.bundles[original.id].files)
        return is_bundled or not outline or all(link.text != url for link in outline.links)


def _without_inherited(snapshot: Related, findings: Sequence[Finding], originals: _Originals) -> Iterator[Finding]:
    """Drops a copy's finding if its original has it too, or if updating the copy fixes it."""
    outdated = {finding.skill for finding in findings if finding.rule == rules.OUTDATED_COPY.name}
    fixed_by_update: dict[str, set[str]] = defaultdict(set)
    kept = []
    for finding in findings:
        origin = snapshot.origins.get(finding.skill)
        if not origin or finding.rule not in _INHERITED or finding.severity == "error":
            kept.append(finding)
            continue
        skill = snapshot.skills[finding.skill]
        if origin.is_faithful and (severity := originals.severity(origin, skill, finding)):
            if SEVERITIES.index(severity) > SEVERITIES.index(finding.severity):
                kept.append(finding)
        elif origin.status == "outdated" and skill.id in outdated and originals.has_fixed(origin, skill, finding):
            fixed_by_update[skill.id].add(finding.rule)
        else:
            kept.append(_for_its_authors(finding, origin))
    return (_with_fixes(finding, fixed_by_update.get(finding.skill)) for finding in kept)


def _for_its_authors(finding: Finding, origin: CopyOrigin) -> Finding:
    if origin.status != "unknown" or not origin.record or finding.rule not in _OF_CONTENT:
        return finding
    opening = f"Ask the authors of {origin.repository}, since an update undoes an edit here: “"
    return replace(finding, remedy=finding.remedy.within(opening, "”"))


def _with_fixes(finding: Finding, fixed: set[str] | None) -> Finding:
    if not fixed or finding.rule != rules.OUTDATED_COPY.name:
        return finding
    names = series(f"`{rule}`" for rule in sorted(fixed))
    return replace(finding, remedy=finding.remedy.then(f"The update also fixes {names}."))


def _once_among_mirrors(snapshot: Related, findings: list[Finding]) -> Iterator[Finding]:
    groups: dict[Hashable, dict[Skill, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    at_fault = snapshot.skills.keys() & {finding.skill for finding in findings}
    families = {id: _family(snapshot, snapshot.skills[id]) for id in at_fault}
    sizes = Counter(families.values())
    for finding in findings:
        has_mirror = sizes[families.get(finding.skill)] > 1
        if has_mirror and finding.rule in _MIRRORED and not snapshot.settings.forbids(finding):
            skill = snapshot.skills[finding.skill]
            groups[families[skill.id], _fault_of(finding, skill), finding.severity][skill].append(finding)
    changed: dict[Finding, Finding | None] = {}
    finder = SourceFinder(snapshot)
    for group in groups.values():
        if len(group) > 1:
            changed |= _merged_at_source(group, finder)
    return filter(None, (changed.get(finding, finding) for finding in findings))


def _merged_at_source(group: dict[Skill, list[Finding]], finder: SourceFinder) -> dict[Finding, Finding | None]:
    """Maps the findings of one fault to their replacements: None for a mirror's, and a merged one for the source's."""
    source = min(group, key=_how_derived)
    # A hand-edited mirror may have the fault in more places than its source.
    mirrors = [skill for skill in group if skill is not source and len(group[skill]) <= len(group[source])]
    repeats = [finding for skill in mirrors for finding in group[skill]]
    editable = [skill for skill in mirrors if not finder.vendor_of(skill)]
    others = tuple(skill.id for skill in mirrors)
    changed: dict[Finding, Finding | None] = dict.fromkeys(repeats)
    for own in group[source] if mirrors else ():
        gravest = next((each for each in (own, *repeats) if each.is_rejection), own)
        remedy = own.remedy.then(_in_step(source, editable)) if editable else own.remedy
        changed[own] = replace(gravest, file=own.file, span=own.span, skill=source.id, remedy=remedy, others=others)
    return changed


def _in_step(source: Skill, mirrors: list[Skill]) -> Remedy:
    folders = [
        path_remedy(posixpath.dirname(skill.path), source.location.folder_name, "`{}`".format) for skill in mirrors
    ]
    own, general = series(map(str, folders), 4), series((str(each.for_any_skill) for each in folders), 4)
    return Remedy(own, general=general).within("Then bring ", " in step with it.")


def _family(snapshot: Related, skill: Skill) -> Hashable:
    """Mirrors are identical, or builds of one skill with one description. A translation is fixed apart."""
    if skill.skipped:
        return skill.repository, skill.location.folder_name, skill.document.data
    return skill.repository, skill.name, snapshot.bundles[snapshot.primary(skill).id].digest, skill.facts.description


def _how_derived(skill: Skill) -> tuple[object, ...]:
    """Returns a sort key that puts first the skill that the others are most likely generated from."""
    folders = skill.location.folder.split("/")[:-1]
    return (
        _WRITTEN_BY_HAND.isdisjoint(folders),
        not _GENERATED.isdisjoint(folders),
        skill.tier in INSTALLED_TIERS,
        any(folder.startswith(".") and folder != ".agents" for folder in folders),
        len(folders),
    )
