"""What a skill or a plugin runs: the panel on its page, which the report repeats."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from catalog_gen.analyse.runs import declared_runs, path_in
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.sources import Plugin
from catalog_gen.model.texts import HIDDEN_KINDS
from catalog_gen.parse.audit.paths_used import paths_from_plugin
from catalog_gen.parse.audit.shell import is_unrestricted_shell
from catalog_gen.paths import join
from catalog_gen.render.pages.views import SkillView, Views
from catalog_gen.text import count, one_line, shorten

# Each value of the report's filter has a heading, and a noun for counting.
KINDS = {
    "inline-command": ("Runs on load", "inline command"),
    "hook": ("Hooks", "hook"),
    "server": ("Servers and other programs that an agent starts", ""),
    "tool": ("Pre-approved tools", "pre-approved tool"),
    "unrestricted-shell": ("Unrestricted shell", ""),
    "piped-download": ("Downloads that are run", "piped download"),
    "hidden": ("Hidden text", "hidden text"),
    "script": ("Scripts and other code", "script"),
    "unknown": ("Files of unknown kind", "unknown file"),
    "unread": ("Left out, and not read", "unread path"),
    "masked": ("Files with a credential", "masked file"),
    "host": ("Hosts named", "host"),
}
_OPEN_ROWS, _OPEN_CHARS = 4, 300  # A longer panel is folded, to keep the body on the first screen.
_HIDDEN_CHARS = 160
_HIDDEN_NOTES = {"fence-label": "a code block's label", "surplus-cells": "surplus table cells"}


class RunRow(Struct, frozen=True):
    text: str
    place: str = ""
    url: str = ""
    event: str = ""
    flag: str = ""
    note: str = ""
    rank: int = 0  # Rows of one kind are sorted by it, lowest first.


RowsByKind = dict[str, list[RunRow]]


class RunsView(Struct, frozen=True):
    rows: RowsByKind  # Kinds that have no rows are left out.
    is_instructions_only: bool

    @property
    def groups(self) -> list[tuple[str, list[RunRow]]]:
        return [(KINDS[kind][0], rows) for kind, rows in self.rows.items()]

    @property
    def counts(self) -> list[str]:
        return [count(len(rows), KINDS[kind][1]) for kind, rows in self.rows.items()]

    @property
    def has_unrestricted_shell(self) -> bool:
        return any(is_unrestricted_shell(row.text) for row in self.rows.get("tool", ()))

    @property
    def is_open(self) -> bool:
        texts = [row.text for rows in self.rows.values() for row in rows]
        return len(texts) <= _OPEN_ROWS and sum(map(len, texts)) <= _OPEN_CHARS

    @property
    def title(self) -> str:
        if self.is_instructions_only:
            return "Instructions only"
        return "Not fully read" if self.rows.keys() <= {"unread", "unknown", "masked", "hidden", "host"} else "Runs"


def runs_view(views: Views, skill: Skill) -> RunsView:
    runs = views.snapshot.runs[skill.id]
    rows = _rows(
        views, skill, skill.location.folder, runs, views.snapshot.bundles[skill.id], {skill.location.file_name}
    )
    return _view(rows, runs.is_instructions_only)


def running_skills(views: Views, skills: Iterable[Skill]) -> list[tuple[SkillView, RunsView]]:
    return [(views.skill(skill), view) for skill in skills if (view := runs_view(views, skill)).rows]


def plugin_runs_view(views: Views, plugin: Plugin) -> RunsView:
    """Describes what a plugin runs apart from its skills and components, which are shown separately."""
    components, folder = views.snapshot.components[plugin.id], views.snapshot.folders.get(plugin.id)
    rows: RowsByKind = {kind: [] for kind in KINDS}
    if folder:
        declaring = {path_in(plugin, each) for each in components}
        rows = _rows(views, plugin, plugin.path or "", folder.runs, folder.bundle, declaring)
        invoked = {path for each in components for run in each.when_invoked for path in paths_from_plugin(run.subject)}
        rows["script"] = [_explained(row, folder.runs, invoked) for row in rows["script"] if row.text not in declaring]
    for component in (each for each in components if each.in_entry):
        declared, line = declared_runs(component), component.line
        place = f"{component.path}:{line}", views.places.of_component(plugin, component, line)
        rows["piped-download"] += [RunRow(one_line(each.text), *place) for each in declared.piped_downloads]
        known = {row.text for row in rows["host"]}
        rows["host"] += [RunRow(host, *place) for host in dict.fromkeys(declared.host_names) if host not in known]
    return _view(rows, is_instructions_only=False)


def _explained(script: RunRow, runs: Runs, invoked: set[str]) -> RunRow:
    if script.text in runs.named:
        return replace(script, note="a hook or server names it")
    if script.text in runs.reached:
        return replace(script, note="the code of a hook or server names it", rank=1)
    if script.text in invoked:
        return replace(script, note="a command names it", rank=1)
    return replace(script, note="unexplained: other code may load it", rank=2)


def _view(rows: RowsByKind, is_instructions_only: bool) -> RunsView:
    ranked = {kind: sorted(found, key=lambda row: row.rank) for kind, found in rows.items() if found}
    return RunsView(ranked, is_instructions_only)


def _rows(
    views: Views, package: Skill | Plugin, folder: str, runs: Runs, bundle: Bundle, declaring: set[str]
) -> RowsByKind:
    def url(path: str, line: int = 0) -> str:
        return views.places.url(package.source.repository, join(folder, path), line)

    def at(text: str, path: str, line: int, event: str = "", flag: str = "") -> RunRow:
        return RunRow(text, f"{path}:{line}", url(path, line), event, flag)

    def whole_file(path: str) -> RunRow:
        return RunRow(path, url=url(path), flag="binary: not searched" if path in runs.unsearched else "")

    rows: RowsByKind = {kind: [] for kind in KINDS}
    for run in runs.items:
        if run.kind == "script":
            rows["script"].append(whole_file(run.path))
        else:
            is_shell = run.kind == "tool" and is_unrestricted_shell(run.subject)
            flag = "any command" if is_shell else "inside code" if run.is_example else ""
            rows[run.kind].append(at(run.subject, run.path, run.line, run.event, flag))
    rows["piped-download"] = [at(one_line(each.text), each.path, each.line) for each in runs.piped_downloads]
    running = declaring | runs.named | runs.reached
    for host in runs.hosts:
        rank = 2 if host.in_comment else 0 if host.path in running else 1
        rows["host"].append(replace(at(host.text, host.path, host.line), rank=rank))
    for each in views.snapshot.hidden[package.id]:
        flag = "invisible" if each.is_invisible else ""
        row = at(shorten(each.text, _HIDDEN_CHARS), each.path, each.span.line, flag=flag)
        rows["hidden"].append(replace(row, note=_HIDDEN_NOTES.get(each.kind, ""), rank=HIDDEN_KINDS.index(each.kind)))
    rows["unknown"] = list(map(whole_file, runs.unknown))
    rows["masked"] = [
        RunRow(path, url=url(path), note="the value is not published here") for path in bundle.with_credentials
    ]
    rows["unread"] = list(_unread(bundle))
    absent = views.missing_submodules(package.source.repository, folder)
    rows["unread"] += [RunRow(f"{path}/", note="it is a submodule that was not fetched") for path in absent]
    return rows


def _unread(bundle: Bundle) -> Iterator[RunRow]:
    yield from (RunRow(each.path or "all its files", note=each.reason) for each in bundle.unread if each.reason)
    if excluded := sum(not each.reason for each in bundle.unread):
        yield RunRow(count(excluded, "path"), note="this catalog excludes them")
