"""Reads the counts in the file or folder that the `usage` setting names."""

import os
from collections.abc import Iterator

from catalog_gen import limits
from catalog_gen.agents.profiles import profiles_for
from catalog_gen.config.lines import SettingsFile
from catalog_gen.config.project import Project
from catalog_gen.memo import Memo
from catalog_gen.model.findings import Finding
from catalog_gen.model.rules import USAGE_DATA
from catalog_gen.model.texts import Span
from catalog_gen.model.usage import Count
from catalog_gen.parse.usage_csv import RejectedRow, read_counts
from catalog_gen.paths import relative
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.usage.strays import stray_days
from catalog_gen.text import count

_MOST_PROBLEMS = 20  # The limit is for one file.
_STRAY = "The row is not counted: its date is far from the rest, so it may be mistyped or come from a wrong clock."


def read_usage(project: Project, disk: Disk, memo: Memo) -> tuple[list[Count], list[Finding]]:
    if not project.usage or project.is_partial:
        return [], []
    settings, findings = SettingsFile(project), []
    read: dict[str, tuple[list[Count], list[RejectedRow]]] = {}
    agents = tuple((each.id, each.name) for each in profiles_for(project.settings).values())

    def report(message: str) -> None:
        remedy = f"Correct `usage`, which is relative to {settings.name}, or the file."
        findings.append(USAGE_DATA.at(settings.repository, settings.name, message, settings.span(("usage",)), remedy))

    if not (files := _files(project.usage, disk)):
        report("`usage` names no CSV file, so no use is shown.")
    for file in files:
        path = relative(file, project.base)
        try:
            read[path] = memo(read_counts, disk.read_content(file, limits.USAGE_FILE_BYTES)[0], agents)
        except OSError as error:
            report(f"`{path}` is not counted: {error.strerror}.")
    strays = stray_days(each for found, _ in read.values() for each in found)
    counts: list[Count] = []
    for path, (found, unread) in read.items():
        counts += (each for each in found if each.day not in strays)
        problems = sorted([*unread, *(RejectedRow(each.line, _STRAY) for each in found if each.day in strays)])
        findings += (USAGE_DATA.at(settings.repository, path, text, Span(line)) for line, text in _first(problems))
    return counts, findings


def _files(path: str, disk: Disk) -> list[str]:
    if not disk.is_folder(path):
        return [path] if disk.exists(path) else []
    names = (name for name in disk.names(path) if name.lower().endswith(".csv") and not name.startswith((".", "~$")))
    return [os.path.join(path, name) for name in names]


def _first(problems: list[RejectedRow]) -> Iterator[RejectedRow]:
    yield from problems[:_MOST_PROBLEMS]
    if rest := problems[_MOST_PROBLEMS:]:
        yield RejectedRow(rest[0].line, f"Not counted from here on: {count(len(rest), 'more row')}.")
