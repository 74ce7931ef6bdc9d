"""What differs in plugins, apart from their skills' own files."""

from collections.abc import Iterator

from msgspec.structs import replace

from catalog_gen.model import rules
from catalog_gen.model.components import Component
from catalog_gen.model.findings import Finding
from catalog_gen.model.review import Change, ChangeKind, Comparison, Contents, Detail, Fingerprint, Side
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.model.sources import Plugin
from catalog_gen.model.texts import Span
from catalog_gen.parse.manifests.read import parse_manifest
from catalog_gen.paths import below, join
from catalog_gen.query.review.details import change_of, itemise, was_and_now
from catalog_gen.query.review.file_changes import code_in, file_changes, fingerprints
from catalog_gen.query.review.manifest_changes import declared_changes
from catalog_gen.query.review.pairing import Pairing, pair_off
from catalog_gen.query.review.skill_changes import run_changes

_NOUNS = {
    "agent": "subagent",
    "mcp-server": "MCP server",
    "lsp-server": "language server",
    "status-line": "status line",
    "output-style": "output style",
}


def plugin_changes(comparison: Comparison, pairing: Pairing) -> Iterator[Change]:
    before, after = comparison.before, comparison.after
    old_plugins = {new.id: before.plugins[id] for id, new in pairing.plugins.items()}
    for old in before.plugins.values():
        if old.id not in pairing.plugins and old.source.repository.key in comparison.reviewed:
            yield _change("removed", old, [])
    for new in after.plugins.values():
        if new.source.repository.key not in comparison.reviewed:
            continue
        if new.id not in old_plugins:
            details = itemise("runs", "Comes from", filter(None, [new.external, *new.external_address[1:]]))
            details += brought_by(after, new)
            details += (each for each in _files(comparison, None, new, details) if each.topic == "runs")
            yield _change("added", new, details)
            continue
        old = old_plugins[new.id]
        if old.source.repository.key in comparison.absent:  # Only its entry is known on both sides.
            if details := declared_changes(replace(old, path=None, manifests=()), new):
                yield _change("changed", new, details)
            continue
        details = _edits(comparison, pairing, old, new)
        if (old.name, old.path) != (new.name, new.path):
            yield replace(_change("renamed", new, details), old_name=old.name, old_path=_path(old))
        elif details:
            yield _change("changed", new, details)


def _edits(comparison: Comparison, pairing: Pairing, old: Plugin, new: Plugin) -> list[Detail]:
    before, after = comparison.before, comparison.after
    details = list(_components(_others(before, old), _others(after, new)))
    if old.id in before.partial and new.id not in after.partial:
        details.append(Detail("runs", "Now included whole"))
    elif new.id in after.partial and old.id not in before.partial:
        details.append(Detail("content", "Now only its skills are included"))
    details += declared_changes(old, new)
    details += _files(comparison, old, new, details)
    if _is_stale(comparison, pairing, old, new):
        label = "Its contents changed, but its users get no update while its version stays"
        details.append(Detail("no-update", label, (new.version,)))
    details += was_and_now("content", "Version", old.version, new.version)
    details += was_and_now("content", "Description", old.description, new.description)
    details += was_and_now("runs", "Source", old.external, new.external)
    skills = _changed_skills(comparison, pairing, old, new)
    if details or any(skills.values()):
        details += itemise("content", "Skills added, removed or changed", (skill.name for skill in skills))
    return details


def brought_by(snapshot: Related, plugin: Plugin) -> list[Detail]:
    """Lists a plugin's hooks, servers and all its other components but skills."""
    return list(_components([], _others(snapshot, plugin)))


def stale_versions(comparison: Comparison) -> Iterator[Finding]:
    pairing = Pairing(comparison)
    for id, new in pairing.plugins.items():
        if _is_stale(comparison, pairing, comparison.before.plugins[id], new):
            repository, file, line = new.declared_at
            manifests = {join(each.folder, "plugin.json") for each in new.manifests if each.version == new.version}
            files = (each for each in comparison.after.folders[new.id].bundle.files if each.path in manifests)
            if (manifest := next(files, None)) and manifest.is_text:
                repository, file = new.source.repository, join(new.path or "", manifest.path)
                line = parse_manifest(manifest.data).line_at(("version",))
            message = f"The contents of plugin `{new.name}` changed, and its version is still `{new.version}`."
            yield rules.STALE_VERSION.at(repository, file, message, Span(line))


def _is_stale(comparison: Comparison, pairing: Pairing, old: Plugin, new: Plugin) -> bool:
    before, after = comparison.before, comparison.after
    if not new.version or (old.name, old.version) != (new.name, new.version):
        return False
    # The team cannot raise a third party's version, and a partly included plugin is not installed by its version.
    if new.declared_at[0].kind != "local" or old.id in before.partial or new.id in after.partial:
        return False
    if old.id not in comparison.then.plugins or new.id not in comparison.now.plugins:
        return False
    if before.settings.exclude != after.settings.exclude:
        # Skills that it brings into view, or hides, were in the plugin all along.
        return _every_file(before, comparison.then, old) != _every_file(after, comparison.now, new)
    then, now = _installed(before, comparison.then, old), _installed(after, comparison.now, new)
    return then != now or bool(_changed_skills(comparison, pairing, old, new))


def _every_file(snapshot: Related, side: Side, plugin: Plugin) -> dict[str, Fingerprint]:
    files = fingerprints(_contents(snapshot, side, plugin))
    for folder, id in snapshot.folders[plugin.id].skills:
        files |= {join(folder, path): each for path, each in fingerprints(side.skills.get(id, {})).items()}
    return files


def _installed(snapshot: Related, side: Side, plugin: Plugin) -> object:
    """Returns what an install gets: the plugin's files, and the components that its entry adds."""
    # At the top of a repository, or in a folder that plugins share, other skills are someone else's.
    folder = snapshot.folders[plugin.id]
    is_alone = plugin.path and sum(each.shown_with == folder.shown_with for each in snapshot.folders.values()) == 1
    inner = [(path, side.skills.get(id, {})) for path, id in folder.skills if is_alone]
    inner += [(path, side.plugins.get(id, {})) for path, id in folder.plugins if is_alone]
    files = {path: fingerprints(contents) for path, contents in inner}
    in_entry = [(each.kind, _text(each), each.digest) for each in _others(snapshot, plugin) if each.in_entry]
    return fingerprints(_contents(snapshot, side, plugin)), files, sorted(in_entry)


def _changed_skills(comparison: Comparison, pairing: Pairing, old: Plugin, new: Plugin) -> dict[Skill, bool]:
    """Maps each changed skill to whether it joined or left the plugin while staying in the catalog."""
    before, after = comparison.before, comparison.after
    then, now = set(before.members[old.id]), set(after.members[new.id])
    changed = {}
    for skill in after.each(after.members[new.id]):
        was = pairing.old_skills.get(skill.id)
        if not was or was.id not in then:
            changed[skill] = bool(was)
        elif _placed(comparison.then, old, was) != _placed(comparison.now, new, skill):
            changed[skill] = False
    for skill in before.each(before.members[old.id]):
        if skill.id not in pairing.skills or pairing.skills[skill.id].id not in now:
            changed[skill] = skill.id in pairing.skills
    return changed


def _placed(side: Side, plugin: Plugin, skill: Skill) -> object:
    return below(skill.location.path, plugin.path or ""), fingerprints(side.skills.get(skill.id, {}))


def _change(kind: ChangeKind, plugin: Plugin, details: list[Detail]) -> Change:
    change = change_of(kind, "plugin", plugin.name, details, _path(plugin), plugin.source.repository.name)
    return replace(change, fetched=plugin.path is not None)


def _path(plugin: Plugin) -> str:
    return plugin.source.repository.show(plugin.declared_at[1] if plugin.path is None else plugin.path)


def _others(snapshot: Related, plugin: Plugin) -> list[Component]:
    return [component for component in snapshot.components[plugin.id] if component.kind != "skill"]


def _text(component: Component) -> str:
    when = ", ".join(filter(None, (component.matcher, component.condition)))
    name = f"{component.name} ({when})" if when else component.name
    return f"{name}: {component.runs}" if component.runs else name


def _components(then: list[Component], now: list[Component]) -> Iterator[Detail]:
    pairs = pair_off(then, now, [lambda component: (component.kind, _text(component))])
    was, kept = {id(new): old for old, new in pairs}, {id(old) for old, _ in pairs}
    for new in now:
        old = was.get(id(new))
        yield from _edited_component(old, new) if old else _new_component(new)
    for old in then:
        if id(old) not in kept:
            yield Detail("content", f"Removed {_noun(old)}", (_text(old),))


def _noun(component: Component) -> str:
    return _NOUNS.get(component.kind, component.kind)


def _new_component(new: Component) -> Iterator[Detail]:
    place = f"{new.path}:{new.line}"
    yield Detail("runs", f"New {_noun(new)}", (_text(new),), place)
    yield from _new_commands(new, place, old_helper="", known=set())


def _edited_component(old: Component, new: Component) -> Iterator[Detail]:
    noun, place = _noun(new), f"{new.path}:{new.line}"
    if (old.digest, old.variables, old.headers) != (new.digest, new.variables, new.headers):
        if new.runs:
            yield Detail("runs", f"Edited {noun}, in another setting", (_text(new),), place)
        else:
            yield Detail("content", f"Edited {noun}", (_text(new),), place)
    yield from _new_commands(new, place, old.helper, {run.text for run in old.when_invoked})
    if old.tools != new.tools:
        yield Detail("runs", f"A {noun}'s tools are now", new.tools or ("all",), place)
    if agents := tuple(agent for agent in new.agents if agent not in old.agents):
        yield Detail("runs", f"A {noun} is now loaded by", agents, place)


def _new_commands(new: Component, place: str, old_helper: str, known: set[str]) -> Iterator[Detail]:
    yield from was_and_now("runs", f"Headers helper of {_noun(new)}", old_helper, new.helper)
    if runs := tuple(run.text for run in new.when_invoked if run.text not in known):
        yield Detail("runs", f"Newly run or allowed by a {_noun(new)}", runs, place)


def _contents(snapshot: Related, side: Side, plugin: Plugin) -> Contents:
    """Returns a plugin's files, without the manifests of a marketplace in the same folder."""
    marketplace, contents = plugin.marketplace, side.plugins.get(plugin.id, {})
    if not marketplace or (marketplace.source.repository, marketplace.path) != (plugin.source.repository, plugin.path):
        return contents
    apart = side.marketplaces.get(marketplace.id, {})
    return {path: file for path, file in contents.items() if path not in apart}


def _files(comparison: Comparison, old: Plugin | None, new: Plugin, reported: list[Detail]) -> list[Detail]:
    """Compares the files that belong to no skill. An edit that `reported` explains is not listed again."""
    before, after = comparison.before, comparison.after
    if not (folder := after.folders.get(new.id)):
        return []
    then = _contents(before, comparison.then, old) if old else {}
    now = _contents(after, comparison.now, new)
    ran = before.folders[old.id].runs if old and old.id in before.folders else Runs()
    if then == now:  # A hook may run a script that lies in a skill.
        return run_changes(ran, folder.runs)
    if folder.shown_with != new.id:
        return [Detail("content", "Its files are listed with", (after.plugins[folder.shown_with].name,))]
    commands = " ".join(f"{each.runs} {each.helper}" for each in _others(after, new))
    code = code_in(folder.bundle, folder.runs) | {path for path in now if f"/{path}" in commands}
    places = {detail.place.rpartition(":")[0] for detail in reported}
    explained = {path for path in now if new.source.repository.show(join(new.path or "", path)) in places}
    return run_changes(ran, folder.runs) + file_changes(then, now, code, explained, folder.runs.unsearched)
