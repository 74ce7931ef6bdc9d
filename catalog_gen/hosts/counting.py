"""`usage`: daily counts from the agents' logs, as CSV."""

import csv
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence

from catalog_gen.agents.profiles import PROFILES
from catalog_gen.errors import CatalogError
from catalog_gen.model.usage import COLUMNS
from catalog_gen.progress import warn
from catalog_gen.sources.usage.logs import Log, Use, read_log, uses_in
from catalog_gen.text import count, printable, series

# A spreadsheet would take these for a formula, a number, a truth value or a date.
_NOT_TEXT = re.compile(r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-\d /]+$", re.I)


def print_usage(paths: Sequence[str]) -> None:
    logs = []
    for path in {os.path.realpath(path): path for path in paths}.values():
        logs.append(read_log(path))
        _report_faults(path, logs[-1])
    if any(log.cut_short or log.faults for log in logs) and not any(log.exports for log in logs):
        raise CatalogError(
            "No line could be read. Give OTLP/JSON with one export on each line, plain or gzipped, "
            "as the Collector's `file` exporter writes it without `format` and `compression`."
        )
    uses = uses_in(logs)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(COLUMNS)
    for use, times in sorted(uses.items()):
        writer.writerow((use.date, use.agent, f"'{use.skill}" if _NOT_TEXT.match(use.skill) else use.skill, times))
    _report_gaps(uses)


def _report_faults(path: str, log: Log) -> None:
    for fault, times in log.faults.items():
        _warn(f"{path}:{log.first_lines[fault]}: {fault}. Skipped {times:,} like this, and read the rest.")
    if log.cut_short:
        _warn(f"{path}: the gzip data is damaged or cut short. Read {count(log.lines, 'line')}; copy the file again.")


def _report_gaps(uses: Counter[Use]) -> None:
    events = [(agent, agent.use_event) for agent in PROFILES.values() if agent.use_event]
    if not uses:
        known = series((f"`{event.name}` from {agent.name}" for agent, event in events), joint="or")
        _warn(f"These files record no use of a skill. Export logs and traces, not only metrics: a use is {known}.")
    for agent, event in events:
        hidden = sum(times for use, times in uses.items() if (use.agent, use.skill) == (agent.id, event.hidden_name))
        if hidden:
            _warn(
                f"{agent.name} hid the skill's name in {count(hidden, 'use')}, counted as `{event.hidden_name}`. "
                f"Set `{event.shows_names}` where it runs; its logs then hold tools' inputs too."
            )


def _warn(message: str) -> None:
    warn(printable(message))
