"""What differs in marketplaces' and plugins' manifests, field by field."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from catalog_gen.model.review import Change, ChangeKind, Comparison, Detail, Topic
from catalog_gen.model.snapshot import Related
from catalog_gen.model.sources import ManifestField, Marketplace, Plugin
from catalog_gen.parse.manifests.plugins import fields_of
from catalog_gen.parse.manifests.read import ManifestError, mapping_of, parse_manifest, text_of
from catalog_gen.query.review.details import change_of, itemise
from catalog_gen.query.review.file_changes import file_changes
from catalog_gen.query.review.pairing import pair_off

# Any other field may decide what runs.
_DESCRIPTIVE = (
    *("$schema", "author", "category", "description", "displayName", "homepage", "interface", "keywords", "license"),
    *("name", "owner", "repository", "skills", "tags", "version"),
)


def declared_changes(old: Plugin, new: Plugin) -> list[Detail]:
    """Lists the changes to a plugin's marketplace entries.

    The same field in several agents' manifests is reported once.
    """
    reported = {key for key in ("name", "version", "description") if getattr(old, key) != getattr(new, key)}
    if old.path != new.path:
        reported.add("source")
    details = []
    for what, olds, news in (("Entry", old.entries, new.entries), ("Manifest", old.manifests, new.manifests)):
        then, now = ({each.folder: each.fields for each in side} for side in (olds, news))
        for folder in now:
            details += _field_changes(what, then.get(folder, ()), now[folder], reported)
        details += itemise("content", f"{what} removed from", (folder or "." for folder in then if folder not in now))
        details += itemise("content", f"{what} added to", (folder or "." for folder in now if folder not in then))
    return list(dict.fromkeys(details))


def _field_changes(
    what: str, old: Iterable[ManifestField], new: Iterable[ManifestField], reported: set[str]
) -> list[Detail]:
    then, now = ({field.key: field for field in side} for side in (old, new))
    values: dict[Topic, list[str]] = {"runs": [], "content": []}
    for key in then | now:
        if then.get(key) != now.get(key) and key not in reported:
            values["content" if key in _DESCRIPTIVE else "runs"].append(_difference(key, then.get(key), now.get(key)))
    return [detail for topic, found in values.items() for detail in itemise(topic, f"{what} changed", found)]


def _difference(key: str, old: ManifestField | None, new: ManifestField | None) -> str:
    was, now = (field.shown if field else "none" for field in (old, new))
    if was and now and was != now:
        return f"{key}: {was} → {now}"
    return key if old and new else f"{key} ({'added' if new else 'removed'})"


def marketplace_changes(comparison: Comparison) -> Iterator[Change]:
    olds = [comparison.before.marketplaces[id] for id in comparison.then.marketplaces]
    news = [comparison.after.marketplaces[id] for id in comparison.now.marketplaces]
    pairs = pair_off(
        olds, news, [lambda m: (m.source.repository.key, m.path), lambda m: (m.source.repository.key, m.name)]
    )
    yield from (_change("removed", each) for each in olds if not any(each is old for old, _ in pairs))
    yield from (_change("added", each) for each in news if not any(each is new for _, new in pairs))
    for old, new in pairs:
        details = _own_changes(comparison, old, new)
        if (old.name, old.path) != (new.name, new.path):
            old_path = old.source.repository.show(old.path)
            yield replace(_change("renamed", new, details), old_name=old.name, old_path=old_path)
        elif details:
            yield _change("changed", new, details)


def _own_changes(comparison: Comparison, old: Marketplace, new: Marketplace) -> list[Detail]:
    files = comparison.then.marketplaces[old.id], comparison.now.marketplaces[new.id]
    if files[0] == files[1]:
        return []
    then, now = _manifests(comparison.before, old), _manifests(comparison.after, new)
    details, reported = [], set()
    for path in (path for path in now if path in then):
        (own, entries), (new_own, new_entries) = then[path], now[path]
        details += _field_changes("Manifest", fields_of(own), fields_of(new_own), set())
        if (own, entries) != (new_own, new_entries):
            reported.add(path)
    return list(dict.fromkeys(details + file_changes(*files, (), reported)))


def _manifests(snapshot: Related, marketplace: Marketplace) -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
    """Returns each manifest's own fields and its plugins' entries, by its path.

    An entry that makes no plugin counts as a field.
    """
    plugins = (plugin for plugin in snapshot.plugins.values() if plugin.marketplace == marketplace)
    declared = {entry.fields for plugin in plugins for entry in plugin.entries}
    left_out = (plugin for each in snapshot.not_included.values() for plugin in each.plugins)
    declared |= {entry.fields for plugin in left_out if plugin.marketplace == marketplace for entry in plugin.entries}
    found = {}
    for file in snapshot.manifests[marketplace.id].files:
        with suppress(ManifestError):  # It has a finding, and is compared as a file.
            own, entries = parse_manifest(file.shown).data, {}
            seen: Counter[str] = Counter()
            for entry in own.pop("plugins") if isinstance(own.get("plugins"), list) else ():
                seen[name := text_of(entry)] += 1
                if seen[name] == 1 and fields_of(mapping_of(entry)) in declared:
                    entries[name] = entry
                else:
                    own[f"plugins: {name or 'unnamed'}" + (f" ({seen[name]})" if seen[name] > 1 else "")] = entry
            found[file.path] = own, entries
    return found


def _change(kind: ChangeKind, marketplace: Marketplace, details: Iterable[Detail] = ()) -> Change:
    repository = marketplace.source.repository
    return change_of(kind, "marketplace", marketplace.name, details, repository.show(marketplace.path), repository.name)
