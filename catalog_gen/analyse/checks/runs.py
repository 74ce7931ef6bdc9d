"""Checks on what a skill or a plugin runs."""

from collections.abc import Iterable, Iterator

from catalog_gen.analyse.checks.scopes import Context
from catalog_gen.analyse.runs import declared_runs
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.rules import Rule
from catalog_gen.model.runs import Hidden, Run, Runs
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.model.texts import Span
from catalog_gen.parse.audit.shell import is_unrestricted_shell
from catalog_gen.paths import join
from catalog_gen.text import shorten

_PIPED = "This line runs a download."


def what_a_skill_runs(skill: Skill, context: Context) -> Iterator[Finding]:
    return what_it_runs(skill, context.snapshot.runs[skill.id], context.snapshot.hidden[skill.id])


def what_it_runs(skill: Skill, runs: Runs, hidden: Iterable[Hidden]) -> Iterator[Finding]:
    for run in runs.items:
        for rule, message in notes_on(run, "skill"):
            yield rule.on(skill, message, Span(run.line))
    for rule, message, path, span in in_files(runs, hidden):
        yield rule.on(skill, message, span, file=join(skill.location.folder, path))


def what_plugins_run(snapshot: Related) -> Iterator[Finding]:
    """Applies the same rules to a plugin's files, and to what its marketplace entry declares."""
    for id, components in snapshot.components.items():
        plugin = snapshot.plugins[id]
        for component in components:
            notes = [(*note, run.line) for run in component.when_invoked for note in notes_on(run, component.kind)]
            if declared_runs(component).piped_downloads and not component.when_invoked:
                notes.append((rules.PIPED_DOWNLOAD, _PIPED, component.line))
            repository = plugin.declared_at[0] if component.in_entry else plugin.source.repository
            yield from (rule.at(repository, component.file, message, Span(line)) for rule, message, line in notes)
    for id, folder in snapshot.folders.items():
        plugin = snapshot.plugins[id]
        # A skill answers for its own scripts, whoever runs them.
        of_skills = (folder.runs.named | folder.runs.reached) - {file.path for file in folder.bundle.files}
        for rule, message, path, span in in_files(folder.runs, snapshot.hidden[id]):
            if path not in of_skills:
                yield rule.at(plugin.source.repository, join(plugin.path or "", path), message, span)
        # What else is left out is named on its page, and matters to `export`, which reports it.
        reported = rules.UNREAD_FOLDER.name, rules.CREDENTIAL.name
        yield from (finding for finding in folder.bundle.findings if finding.rule in reported)
    for bundle in snapshot.manifests.values():
        yield from (finding for finding in bundle.findings if finding.rule == rules.CREDENTIAL.name)


def in_files(runs: Runs, hidden: Iterable[Hidden]) -> Iterator[tuple[Rule, str, str, Span]]:
    yield from ((rules.PIPED_DOWNLOAD, _PIPED, each.path, Span(each.line)) for each in runs.piped_downloads)
    yield from ((rules.HIDDEN_TEXT, each.text, each.path, each.span) for each in hidden if each.is_invisible)


def notes_on(run: Run, noun: str) -> Iterator[tuple[Rule, str]]:
    if run.kind == "inline-command":
        command = _quoted(run.subject)
        yield rules.RUNS_ON_LOAD, f"Claude Code runs {command} when it loads the {noun}."
        if run.is_example:
            message = f"{command} stands in a code block or span, but Claude Code takes it for a command."
            yield rules.EXAMPLE_RUNS, message
    elif run.kind == "tool" and is_unrestricted_shell(run.subject):
        yield rules.UNRESTRICTED_SHELL, f"`{run.subject}` pre-approves any command."


def _quoted(command: str) -> str:
    return f"`{shorten('; '.join(command.strip().splitlines()), 80)}`"
