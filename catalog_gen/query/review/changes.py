"""What a reviewer should know of a change, riskiest first."""

from collections.abc import Iterator

from msgspec.structs import replace

from catalog_gen.model.review import TOPICS, Change, ChangeKind, Comparison, Detail, Review, Topic
from catalog_gen.model.skills import Skill
from catalog_gen.query.review.copy_changes import Copies
from catalog_gen.query.review.details import change_of, itemise
from catalog_gen.query.review.export_changes import collection_changes, export_changes
from catalog_gen.query.review.manifest_changes import marketplace_changes
from catalog_gen.query.review.new_findings import new_findings
from catalog_gen.query.review.pairing import Pairing
from catalog_gen.query.review.patch import patch_of
from catalog_gen.query.review.plugin_changes import plugin_changes
from catalog_gen.query.review.skill_changes import added_files, own_changes
from catalog_gen.query.review.skill_effects import Dangling, Winners, loading
from catalog_gen.query.review.source_changes import source_changes

_LEAST_RISK: dict[ChangeKind, Topic] = {
    "removed": "stops-loading",
    "renamed": "name",
    "added": "starts-loading",
    "changed": "content",
}


def review(comparison: Comparison, with_patch: bool = False) -> Review:
    pairing = Pairing(comparison)
    edits = {(old, new): details for old, new, details in _edits(comparison, pairing)}
    changes = [
        *_skill_changes(comparison, pairing, edits),
        *plugin_changes(comparison, pairing),
        *marketplace_changes(comparison),
        *collection_changes(comparison, pairing),
        *export_changes(comparison, pairing),
    ]
    return Review(
        commits=comparison.commits,
        changes=tuple(sorted(changes, key=_risk)),
        findings=new_findings(comparison, pairing),
        changed_settings=comparison.changed_settings,
        sources=tuple(source_changes(comparison)),
        unread=comparison.unread,
        project_files=comparison.project_files,
        patch=patch_of(comparison, pairing) if with_patch else None,
    )


def _risk(change: Change) -> tuple[bool, bool, list[int], str, str]:
    """Changes to installed code arrived first. An external plugin ships nothing, and is last."""
    topics = {_LEAST_RISK[change.kind], *(detail.topic for detail in change.details)}
    changes_code = change.kind != "added" and "runs" in topics
    ranks = [*sorted(map(TOPICS.index, topics)), len(TOPICS)]
    return not change.fetched, not changes_code, ranks, change.qualified_name, change.path


def _edits(comparison: Comparison, pairing: Pairing) -> Iterator[tuple[Skill | None, Skill | None, list[Detail]]]:
    """Yields every skill under review, with what differs in its own files."""
    before, after = comparison.before, comparison.after
    for gone in before.skills.values():
        if gone.repository.key in comparison.reviewed and gone.id not in pairing.skills:
            yield gone, None, []
    for new in after.skills.values():
        if new.repository.key not in comparison.reviewed:
            continue
        if old := pairing.old_skills.get(new.id):
            details = own_changes(comparison, old, new)
            if old.name != new.name:
                details.append(Detail("name", "Was named", (old.name,)))
            if old.path != new.path:
                details.append(Detail("name", "Moved from", (old.path,)))
        else:
            details = added_files(comparison, new)
            details += itemise("starts-loading", "Description", filter(None, [new.facts.description]))
            details += itemise("starts-loading", "Triggers", new.facts.triggers)
            details += itemise("content", "Skipped", filter(None, [new.skipped]))
        yield old, new, details


def _skill_changes(
    comparison: Comparison, pairing: Pairing, edits: dict[tuple[Skill | None, Skill | None], list[Detail]]
) -> Iterator[Change]:
    winners, dangling = Winners(comparison, pairing), Dangling(comparison, pairing)
    copies = Copies(comparison, pairing)
    changed_names = {skill.name for pair, own in edits.items() if own or not all(pair) for skill in pair if skill}
    for (old, new), own in edits.items():
        if old and new and not own and new.name in changed_names:
            continue  # The effect on it is reported with the namesake that did change.
        details = [*own, *copies.of(old, new), *winners.of(old, new), *(dangling.of(old) if old else ())]
        if old and new:
            details += loading(comparison.before, old, comparison.after, new)
            if (old.name, old.path) != (new.name, new.path):
                yield replace(_change("renamed", new, details), old_name=old.name, old_path=old.path)
            elif details:
                yield _change("changed", new, details)
        elif skill := new or old:
            yield _change("added" if new else "removed", skill, details)


def _change(kind: ChangeKind, skill: Skill, details: list[Detail]) -> Change:
    change = change_of(kind, "skill", skill.name, details, skill.path, skill.repository.name)
    return replace(change, qualified_name=skill.qualified_name)
