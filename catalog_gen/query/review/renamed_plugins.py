"""Plugins whose name leaves a marketplace with nothing to tell Claude Code what became of them."""

from collections.abc import Container, Iterator, Mapping

from msgspec.structs import replace

from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.review import Comparison
from catalog_gen.paths import join
from catalog_gen.query.review.pairing import Pairing

_FOLDER = ".claude-plugin"


def missing_renames(comparison: Comparison) -> Iterator[Finding]:
    before, after = comparison.before, comparison.after
    earlier = {(each.source.repository.key, each.path): each for each in before.marketplaces.values()}
    successors = {}
    for id, plugin in Pairing(comparison).plugins.items():
        was = before.plugins[id]
        if was.marketplace and (first := was.entry_for((_FOLDER,))) and (second := plugin.entry_for((_FOLDER,))):
            successors[was.marketplace.id, first.name] = second.name
    for new in after.marketplaces.values():
        repository = new.source.repository
        old = earlier.get((repository.key, new.path))
        if not old or repository.kind != "local" or _FOLDER not in new.manifests:
            continue
        then, now = set(old.entry_names), set(new.entry_names)
        old_renames, renames = dict(old.renames), dict(new.renames)
        arrived = now - then
        for name in sorted((then | old_renames.keys()) - {""}):
            if _resolves(name, now, renames) or not _resolves(name, then, old_renames):
                continue
            if name in old_renames and old_renames[name] == renames.get(name):
                continue  # The name that it leads to has the finding.
            successor = successors.get((old.id, name)) or old_renames.get(name)
            if successor in now:
                what, remedy = f"is now `{successor}`", f'Add `"renames": {{"{name}": "{successor}"}}`.'
            else:
                what = "is no longer listed"
                remedy = f"Under `renames`, map `{name}` to the plugin that replaces it, or to `null`."
            message = f"Plugin `{name}` {what}, with no working `renames` entry. Its users get “not found”."
            finding = rules.MISSING_RENAME.at(
                repository, join(new.path, _FOLDER, "marketplace.json"), message, remedy=remedy
            )
            # With nothing in its place, its users were meant to lose it.
            is_removal = successor not in now and not arrived and name not in renames
            yield replace(finding, severity="info", consequence="tidy") if is_removal else finding


def _resolves(name: str, listed: Container[str], renames: Mapping[str, str]) -> bool:
    """Whether the name leads to an entry, or is declared to be removed."""
    seen = set()
    while name not in listed and name in renames and name not in seen:
        seen.add(name)
        name = renames[name]
    return not name or name in listed
