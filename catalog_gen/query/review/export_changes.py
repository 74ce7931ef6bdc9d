"""What a change does to the collections and to the export."""

from collections.abc import Iterator, Sequence

from catalog_gen.model.export import ExportedPlugin
from catalog_gen.model.review import Change, Comparison, Detail, Planned
from catalog_gen.query.review.details import change_of, itemise, was_and_now
from catalog_gen.query.review.pairing import Pairing
from catalog_gen.query.review.plugin_changes import brought_by


def collection_changes(comparison: Comparison, pairing: Pairing) -> Iterator[Change]:
    then, now = comparison.before.collections, comparison.after.collections
    for name in {**then, **now}:
        old, new = then.get(name), now.get(name)
        details = _members(comparison, pairing, old.skills if old else (), new.skills if new else ())
        if old and new:
            details += was_and_now("content", "Description", old.description, new.description)
        if not (old and new):
            yield change_of("added" if new else "removed", "collection", name, details)
        elif details:
            yield change_of("changed", "collection", name, details)


def export_changes(comparison: Comparison, pairing: Pairing) -> Iterator[Change]:
    before, after = comparison.before, comparison.after
    then, now, retired = _exported(before), _exported(after), _retired(after)
    for name in _leaving(comparison):
        outcome = "Retired: an empty plugin takes its place" if name in retired else "Not retired"
        yield change_of("removed", "exported plugin", name, [Detail("stops-loading", outcome)])
    for name, new in now.items():
        old = then.get(name)
        is_other = not old or (old.kind, _subject(pairing, old)) != (new.kind, new.subject)
        # A collection's skills are reported with the collection.
        is_reported = new.kind == "collection" and not is_other
        details = [] if is_reported else _members(comparison, pairing, old.skills if old else (), new.skills)
        if is_other and new.kind == "plugin" and new.subject in {each.id for each in pairing.plugins.values()}:
            details += brought_by(after, after.plugins[new.subject])  # A new plugin has its own report.
        details += _licences(comparison, old, new)
        if details or not old:
            yield change_of("changed" if old else "added", "exported plugin", name, details)
    if before.export and after.export:
        details = was_and_now("name", "The marketplace's name", before.export.name, after.export.name)
        details += was_and_now("name", "The marketplace's branch", before.export.branch, after.export.branch)
        details += itemise("content", "No longer retired", sorted(_retired(before) - retired))
        details += itemise("content", "Now retired", sorted(retired - _retired(before) - then.keys()))
        if details:
            yield change_of("changed", "marketplace", after.export.name, details)


def not_retired(comparison: Comparison) -> list[str]:
    after = comparison.after
    return [name for name in _leaving(comparison) if name not in _retired(after)] if after.export else []


def _retired(snapshot: Planned) -> set[str]:
    return set(snapshot.settings.export.retired if snapshot.settings.export else ())


def _exported(snapshot: Planned) -> dict[str, ExportedPlugin]:
    return {plugin.name: plugin for plugin in snapshot.export.plugins} if snapshot.export else {}


def _leaving(comparison: Comparison) -> list[str]:
    before, now = comparison.before, _exported(comparison.after)
    unread = {id for id, plugin in before.plugins.items() if plugin.source.repository.key in comparison.absent}
    return [name for name, plugin in _exported(before).items() if name not in now and plugin.subject not in unread]


def _subject(pairing: Pairing, old: ExportedPlugin) -> str:
    return pairing.plugins[old.subject].id if old.subject in pairing.plugins else old.subject


def _members(comparison: Comparison, pairing: Pairing, then: Sequence[str], now: Sequence[str]) -> list[Detail]:
    before, after = comparison.before, comparison.after
    became, members = {pairing.skills[id].id: id for id in then if id in pairing.skills}, set(now)
    stayed = {old for new, old in became.items() if new in members}
    joined = after.each(id for id in now if id not in became)
    left = [s for s in before.each(then) if s.id not in stayed and s.repository.key not in comparison.absent]
    details = itemise("starts-loading", "Skills that join", (skill.qualified_name for skill in joined))
    details += itemise("stops-loading", "Skills that leave", (skill.qualified_name for skill in left))
    # A skill that is new to the catalog has its own report.
    known = (skill for skill in joined if skill.id in pairing.old_skills)
    running = (s for s in known if not after.runs[s.id].is_instructions_only)
    return details + itemise("runs", "Of those, with something that runs", (skill.qualified_name for skill in running))


def _licences(comparison: Comparison, old: ExportedPlugin | None, new: ExportedPlugin) -> list[Detail]:
    then = comparison.before.licence_files.get(new.name, {}) if old else {}
    now = comparison.after.licence_files.get(new.name, {})
    were = {skill.facts.license for skill in comparison.before.each(old.skills if old else ())}
    are = {skill.facts.license for skill in comparison.after.each(new.skills)}
    return [
        *itemise("content", "New licences", sorted(are - were - {""})),
        *itemise("content", "Licence files added", (path for path in now if path not in then)),
        *itemise("content", "Licence files edited", (path for path in now if then.get(path, now[path]) != now[path])),
        *itemise("content", "Licence files removed", (path for path in then if path not in now)),
    ]
