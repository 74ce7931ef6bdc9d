"""Applies the rules about what runs to all else that ships, and names what could not be checked against them."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from catalog_gen import limits
from catalog_gen.analyse.checks.runs import in_files, notes_on, what_it_runs
from catalog_gen.analyse.hidden import invisible_in
from catalog_gen.analyse.searching import search_bytes
from catalog_gen.memo import Memo
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.rules import Rule
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import SKILL_FILE, Bundle, BundledFile, Skill, Unread, is_sample
from catalog_gen.model.snapshot import Related
from catalog_gen.model.sources import Repository
from catalog_gen.model.texts import Document, Span
from catalog_gen.parse.audit.runs import document_runs
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.records import Records
from catalog_gen.paths import join
from catalog_gen.sources.bundle import LITTER, published_content
from catalog_gen.sources.disk import PASSED_OVER

_OF_ANY_FILE = rules.PIPED_DOWNLOAD, rules.HIDDEN_TEXT
_OF_A_SKILL = *_OF_ANY_FILE, rules.RUNS_ON_LOAD, rules.EXAMPLE_RUNS, rules.UNRESTRICTED_SHELL
_REMEDY = "Remove it, or add it to `exclude`. If you trust it, lower this rule for its path under `path_rules`."
_UNREAD: tuple[FlawKind, ...] = ("over-limit", "unreadable", "lfs-pointer")


@dataclass(frozen=True)
class Shipment:
    """The files of a skill's or a plugin's folder."""

    repository: Repository
    folder: str
    bundle: Bundle
    runs: Runs
    skill: Skill | None = None
    prompts: frozenset[str] = frozenset()  # The repository paths of a plugin's command files.
    broken: tuple[str, ...] = ()  # The files that declare what a plugin runs, and are too large to be parsed.

    def finding(self, rule: Rule, path: str, message: str, span: Span, remedy: str = "") -> Finding:
        file = join(self.folder, path.rstrip("/"))
        return rule.at(self.repository, file, message, span, remedy, self.skill.id if self.skill else "")


def shipments_of(snapshot: Related) -> list[Shipment]:
    """A sample, or a stray `skill.md`, ships only as a file of some skill or plugin."""
    loaded = (skill for skill in snapshot.skipped if skill.location.file_name == SKILL_FILE and not is_sample(skill))
    found = [
        Shipment(skill.repository, skill.location.folder, snapshot.bundles[skill.id], snapshot.runs[skill.id], skill)
        for skill in (*snapshot.listed, *loaded)
    ]
    refused = {(each.repository, each.file) for each in snapshot.component_findings}
    for id, folder in snapshot.folders.items():
        plugin = snapshot.plugins[id]
        commands = frozenset(each.file for each in snapshot.components[id] if each.kind == "command")
        repository, top = plugin.source.repository, plugin.path or ""
        large = (file.path for file in folder.bundle.files if file.size > limits.SKILL_FILE_BYTES)
        broken = tuple(path for path in large if (repository, join(top, path)) in refused)
        found.append(Shipment(repository, top, folder.bundle, folder.runs, None, commands, broken))
    return found


def in_unlisted_files(shipped: list[Shipment], records: Records, memo: Memo) -> Iterator[Finding]:
    """Checks the files that the checks on listed skills and on plugins' components do not reach."""
    checked = {each.skill.real_file for each in shipped if each.skill and each.skill.document.data}
    shown = checked | {file.real for each in shipped for file in each.bundle.files if not file.of_inner_skill}
    for each in shipped:
        if each.skill and each.skill.skipped:
            yield from what_it_runs(each.skill, each.runs, memo(invisible_in, each.bundle, each.skill))
            yield from (finding for finding in each.bundle.findings if finding.rule == rules.UNREAD_FOLDER.name)
        yield from _in_bundle(each, checked, shown, records, memo)


def _in_bundle(each: Shipment, checked: set[str], shown: set[str], records: Records, memo: Memo) -> Iterator[Finding]:
    # An inner skill that the catalog leaves out still ships with the skill around it.
    if inner := [replace(file, of_inner_skill=False) for file in each.bundle.files if file.real not in shown]:
        for hidden in memo(invisible_in, Bundle(tuple(inner), "", ())):
            yield each.finding(rules.HIDDEN_TEXT, hidden.path, hidden.text, hidden.span)
    for file in each.bundle.files:
        if _is_skill_file(file) and file.real not in checked:
            for run in memo(_runs_in, file).items:
                for rule, message in notes_on(run, "skill"):
                    yield each.finding(rule, file.path, message, Span(run.line))
        if not file.is_text and (invisible := memo(search_bytes, records, file).invisible):
            yield each.finding(rules.HIDDEN_TEXT, file.path, *invisible)


def in_added_files(added: Shipment) -> Iterator[Finding]:
    """Checks the files that only the export gathers, which no other check has seen."""
    for rule, message, path, span in in_files(added.runs, invisible_in(added.bundle)):
        yield added.finding(rule, path, message, span)
    yield from in_unlisted_files([added], Records(), Memo())


def not_checked(each: Shipment, memo: Memo) -> Iterator[Finding]:
    """Yields a finding for each rule that an unread file might break. It counts only if the rule is forbidden."""
    gaps: list[tuple[str, str, tuple[Rule, ...]]] = []
    gaps += [(path, "it is binary", (rules.PIPED_DOWNLOAD,)) for path in each.runs.unsearched]
    gaps += [(unread.path, unread.reason, _rules_for(unread)) for unread in each.bundle.unread]
    if each.skill:
        gaps += [(each.skill.location.file_name, why, _OF_A_SKILL) for why in _unparsed(each.skill.document)]
    for file in each.bundle.files:
        if _is_skill_file(file) or join(each.folder, file.path) in each.prompts:
            gaps += [(file.path, why, _OF_A_SKILL) for why in _unparsed(memo(_document_of, file))]
    gaps += [(path, "it is too large to be parsed", _OF_A_SKILL) for path in each.broken]
    for path, reason, unmet in gaps:
        for rule in unmet:
            yield each.finding(rule, path, f"It cannot be checked against this rule: {reason}.", Span(), _REMEDY)


def _rules_for(unread: Unread) -> tuple[Rule, ...]:
    """Returns the rules that an unread path might break. An excluded path is the team's own choice, so it has none."""
    name = posixpath.basename(unread.path.rstrip("/"))
    if not unread.reason or name in LITTER:
        return ()
    may_hold_skills = (unread.path.endswith("/") or "." not in name) and name not in PASSED_OVER
    return _OF_A_SKILL if may_hold_skills or name.lower().endswith(".md") else _OF_ANY_FILE


def _unparsed(document: Document) -> list[str]:
    unread = (flaw for flaw in document.flaws if flaw.kind in _UNREAD)
    return [flaw.detail or "it is a Git LFS pointer" for flaw in unread]


def _is_skill_file(file: BundledFile) -> bool:
    """On macOS and Windows, an agent finds the file whatever its case."""
    return file.name.lower() == SKILL_FILE.lower()


def _document_of(file: BundledFile) -> Document:
    return parse_document(published_content(file))


def _runs_in(file: BundledFile) -> Runs:
    return document_runs(_document_of(file))
