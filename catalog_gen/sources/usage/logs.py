"""Counts the uses of skills in OpenTelemetry logs: OTLP/JSON, with one export on each line."""

import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import BufferedIOBase
from typing import Any, NamedTuple

import msgspec

from catalog_gen import limits
from catalog_gen.agents.profiles import PROFILES
from catalog_gen.text import one_line, printable

_EVENTS = {agent.use_event.name: (agent.id, agent.use_event) for agent in PROFILES.values() if agent.use_event}
_GZIP = b"\x1f\x8b"


class Use(NamedTuple):
    date: str  # in UTC
    agent: str
    skill: str


@dataclass
class Log:
    uses: Counter[Use] = field(default_factory=Counter)
    lines: int = 0
    exports: int = 0  # the lines that could be read
    faults: Counter[str] = field(default_factory=Counter)
    first_lines: dict[str, int] = field(default_factory=dict)  # of each fault
    cut_short: bool = False

    def note(self, fault: str) -> None:
        self.faults[fault] += 1
        self.first_lines.setdefault(fault, self.lines)


class _Value(msgspec.Struct, rename="camel"):
    string_value: Any = None


class _Attribute(msgspec.Struct):
    key: str = ""
    value: _Value | None = None


class _Record(msgspec.Struct):
    attributes: list[_Attribute] | None = None


class _Scope(msgspec.Struct, rename="camel"):
    log_records: list[_Record] | None = None


class _Resource(msgspec.Struct, rename="camel"):
    scope_logs: list[_Scope] | None = None


class _Export(msgspec.Struct, rename="camel"):
    """Metrics are left unread: they repeat the uses."""

    resource_logs: list[_Resource] | None = None


def read_log(path: str) -> Log:
    log = Log()
    with open(path, "rb") as file:
        try:
            for line in _lines(gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP) else file):
                log.lines += 1
                if line is None:
                    log.note(f"over {limits.LOG_LINE_BYTES // limits.MB} MB")
                elif not line.isspace():
                    _count_line(line, log)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            log.cut_short = True
    return log


def _lines(file: BufferedIOBase) -> Iterator[bytes | None]:
    """None stands for a line that is too long, which is never held whole."""
    while line := file.readline(limits.LOG_LINE_BYTES + 1):
        if len(line) <= limits.LOG_LINE_BYTES or line.endswith(b"\n"):
            yield line
            continue
        while line and not line.endswith(b"\n"):
            line = file.readline(limits.MB)
        yield None


def _count_line(line: bytes, log: Log) -> None:
    try:
        # msgspec's own parser would refuse the whole line for half a character in a prompt that was cut short.
        export = msgspec.convert(json.loads(line.decode("utf-8-sig", "replace")), _Export)
    except (ValueError, msgspec.ValidationError, RecursionError):
        log.note("not OTLP/JSON")
        return
    log.exports += 1
    for attributes in _records(export):
        if attributes.get("event.name") in _EVENTS:
            try:
                log.uses[_use(attributes)] += 1
            except (ValueError, OverflowError):
                log.note("a use with no valid name or time")


def _records(export: _Export) -> Iterator[dict[str, str]]:
    """The text attributes of each."""
    for resource in export.resource_logs or ():
        for scope in resource.scope_logs or ():
            for record in scope.log_records or ():
                given = record.attributes or ()
                yield {a.key: a.value.string_value for a in given if a.value and isinstance(a.value.string_value, str)}


def _use(attributes: dict[str, str]) -> Use:
    agent, event = _EVENTS[attributes["event.name"]]
    skill = printable(one_line(attributes.get(event.skill, "")))
    if not 0 < len(skill) <= limits.NAME_CHARS:
        raise ValueError(skill)
    time = datetime.fromisoformat(attributes.get(event.time, ""))
    day = time.astimezone(UTC).date() if time.tzinfo else time.date()
    return Use(day.isoformat(), agent, skill)
