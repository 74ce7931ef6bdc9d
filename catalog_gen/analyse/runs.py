"""What a skill or a plugin runs, from the records of its files."""

import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from catalog_gen.analyse.searching import search
from catalog_gen.analyse.started import named_by, reached_from
from catalog_gen.model.components import Component
from catalog_gen.model.runs import Occurrence, Run, Runs
from catalog_gen.model.skills import Bundle, BundledFile, Skill
from catalog_gen.model.sources import Plugin
from catalog_gen.parse.audit.file_kinds import kind_of
from catalog_gen.parse.audit.network import hosts_in, piped_downloads
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.records import Records
from catalog_gen.paths import below, join

_Read = list[tuple[str, Runs]]  # Each file's path, with what it runs.
_TEST = re.compile(r"(?:^|[/_.-])(?:tests?|spec|examples?|fixtures?)[/_.-]")


def runs_of(records: Records, skill: Skill, bundle: Bundle) -> Runs:
    name, own = skill.location.file_name, records.document_runs(skill.document)
    files = {file.path: file for file in bundle.files}
    named = named_by(((name, run.subject) for run in own.items if run.kind != "tool"), files)
    runs = _with_code(records, bundle, [(name, own)], files, named)
    return replace(runs, items=(*(replace(run, path=name) for run in own.items), *runs.items))


def runs_of_plugin(
    records: Records,
    plugin: Plugin,
    bundle: Bundle,
    components: Sequence[Component],
    skills: Iterable[tuple[str, Bundle]],
) -> Runs:
    """Finds a plugin's code, including the scripts of `skills` that its hooks and servers run.

    What its hooks, servers and commands run themselves is in those components.
    """
    files = {file.path: file for file in bundle.files}
    read: _Read = []
    for component in components:
        if not (file := files.get(path_in(plugin, component))):
            continue
        if file.is_markdown:
            read.append((file.path, records.document_runs(parse_document(file.shown))))
        else:
            read.append((file.path, declared_runs(component)))
    files = {join(folder, file.path): file for folder, inner in skills for file in inner.files} | files
    commands = [(path_in(plugin, each), f"{each.runs} {each.helper}") for each in components if each.type != "prompt"]
    commands += [("", run.subject) for each in components for run in each.when_invoked if run.kind == "hook"]
    named = named_by(commands, files)
    named |= files.keys() & {path_in(plugin, each) for each in components if each.kind == "module"}
    return _with_code(records, bundle, read, files, named)


def runs_in_files(records: Records, bundle: Bundle) -> Runs:
    """Finds what is run by files that belong to no skill or plugin of the catalog."""
    return _with_code(records, bundle, [], {}, set())


def path_in(plugin: Plugin, component: Component) -> str:
    """Returns the path of the file that declares a component, relative to the plugin's folder.

    It is empty if the file lies elsewhere.
    """
    return "" if component.in_entry else below(component.file, plugin.path or "") or ""


def declared_runs(component: Component) -> Runs:
    """Finds what a manifest's parsed values run, which JSON's escapes may hide from a search of its text."""
    commands = component.runs, component.helper, *component.values, *(run.subject for run in component.when_invoked)
    hosts = (Occurrence(host, "", component.line) for text in commands for _, host in hosts_in(text))
    piped = (Occurrence(download, "", component.line) for text in commands for _, download in piped_downloads(text))
    return Runs(hosts=tuple(hosts), piped_downloads=tuple(piped))


def _with_code(
    records: Records, bundle: Bundle, read: _Read, files: Mapping[str, BundledFile], named: set[str]
) -> Runs:
    """Every file is accounted for: what is not plainly harmless is code, or is listed as unknown."""
    reached = reached_from(named, files) if named else set()
    started = named | reached
    inner = [replace(files[path], path=path) for path in sorted(started - {file.path for file in bundle.files})]
    kinds = [(file, "code" if file.path in started else kind_of(file)) for file in (*bundle.files, *inner)]
    code = [file for file, kind in kinds if kind == "code"]
    unknown = [file for file, kind in kinds if kind == "unknown"]
    # A model follows prose, and a shell runs a file of any name, so every file is searched for downloads.
    found = {file.path: search(records, file) for file, _ in kinds}
    searched = [(file.path, found[file.path].runs) for file in (*code, *unknown)]
    searched.sort(key=lambda each: (each[0] not in named, each[0] not in reached, bool(_TEST.search(each[0]))))
    return Runs(
        items=tuple(Run("script", file.path, file.path, 1) for file in code),
        hosts=_hosts([*read, *searched]),
        piped_downloads=_piped_downloads(read, [(path, each.runs) for path, each in found.items()]),
        unknown=tuple(file.path for file in unknown),
        unsearched=tuple(file.path for file in (*code, *unknown) if found[file.path].is_binary),
        is_partial=bool(bundle.unread),
        named=frozenset(named),
        reached=frozenset(reached),
    )


def _hosts(files: _Read) -> tuple[Occurrence, ...]:
    """Returns each host's first occurrence, and prefers one outside a comment."""
    occurrences = [host for path, runs in files for host in _at(path, runs.hosts)]
    first: dict[str, Occurrence] = {}
    for host in sorted(occurrences, key=lambda each: each.in_comment):
        first.setdefault(host.text, host)
    return tuple(first[name] for name in sorted(first))


def _piped_downloads(read: _Read, searched: _Read) -> tuple[Occurrence, ...]:
    """A file's downloads come from a search of its text only if parsing it gave none."""
    piped = [each for path, runs in read for each in _at(path, runs.piped_downloads)]
    reported = {each.path for each in piped}
    for path, runs in searched:
        if path not in reported:
            piped += _at(path, runs.piped_downloads)
    return tuple(dict.fromkeys(piped))


def _at(path: str, occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    return [replace(each, path=path) for each in occurrences]
