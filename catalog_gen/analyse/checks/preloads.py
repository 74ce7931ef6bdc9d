"""Finds the skills that a subagent asks to have preloaded, and never gets."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from catalog_gen import limits
from catalog_gen.analyse.checks.scopes import Context
from catalog_gen.model import rules
from catalog_gen.model.files import Files
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import Skill, prefixed
from catalog_gen.model.snapshot import Related
from catalog_gen.model.sources import Plugin, Repository
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.frontmatter.facts import flatten
from catalog_gen.paths import join

_DEEPEST = 4


def lost_preloads(context: Context) -> Iterator[Finding]:
    snapshot, files = context.snapshot, context.files
    if not any(skill.facts.user_only for skill in snapshot.listed):
        return
    if not (subagents := list(_subagents(snapshot, files))):
        return
    named: dict[tuple[Plugin | Repository, str], list[Skill]] = defaultdict(list)
    for skill in snapshot.listed:
        for name in {skill.name, skill.location.folder_name}:
            named[skill.repository, name].append(skill)
            for plugin_of_skill in skill.plugins:
                named[plugin_of_skill, name].append(skill)
                named[skill.repository, prefixed(plugin_of_skill.name, name)].append(skill)
    for repository, file, plugin in subagents:
        try:
            document = parse_document(files.read_found(repository.absolute(file), limits.SKILL_FILE_BYTES))
        except OSError:
            continue
        if "skills" not in document.fields:
            continue
        for name in flatten(document.fields["skills"].value).replace(",", " ").split():
            meant = named.get((plugin or repository, name)) or named.get((repository, name))
            if meant and all(skill.facts.user_only for skill in meant):
                message = f"The subagent never gets `{name}`: Claude Code preloads no skill that is manual-only."
                remedy = f"Remove `disable-model-invocation` from `{meant[0].path}`, or take the skill out of `skills`."
                yield rules.BROKEN_REFERENCE.at(repository, file, message, document.span_of("skills"), remedy)


def _subagents(snapshot: Related, files: Files) -> Iterator[tuple[Repository, str, Plugin | None]]:
    """Yields the subagents of plugins, and those in the `.claude` folder of a project or a person."""
    for id, components in snapshot.components.items():
        plugin = snapshot.plugins[id]
        yield from ((plugin.source.repository, each.file, plugin) for each in components if each.kind == "agent")
    folders = set()
    for location in (location for skill in snapshot.listed for location in skill.locations):
        above, found, _ = f"/{location.path}".partition("/.claude/skills/")
        folders.add((location.source.repository, join(above[1:] if found else "", ".claude/agents")))
    for repository, folder in folders:
        yield from ((repository, file, None) for file in _markdown_in(repository, folder, files, _DEEPEST))


def _markdown_in(repository: Repository, folder: str, files: Files, depth: int) -> Iterator[str]:
    if depth and files.is_folder(repository.absolute(folder)):
        for name in files.names(repository.absolute(folder)):
            path = posixpath.join(folder, name)
            yield from [path] if name.endswith(".md") else _markdown_in(repository, path, files, depth - 1)
