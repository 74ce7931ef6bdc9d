"""Counts the uses of skills in OpenTelemetry logs and traces: OTLP/JSON, with one export on each line."""

import gzip
import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from io import BufferedIOBase
from typing import Any, NamedTuple

import msgspec

from catalog_gen import limits
from catalog_gen.agents.profiles import PROFILES
from catalog_gen.agents.telemetry import UseEvent
from catalog_gen.text import one_line, printable

_EVENTS = {agent.use_event.name: (agent.id, agent.use_event) for agent in PROFILES.values() if agent.use_event}
_SESSION_KEYS = ("session.id", "conversation.id")
_GZIP = b"\x1f\x8b"


class Use(NamedTuple):
    date: str  # The date is in UTC.
    agent: str
    skill: str


@dataclass
class Log:
    events: Counter[tuple[Use, bytes]] = field(default_factory=Counter)  # Each use has a digest of its record.
    lines: int = 0
    exports: int = 0  # This many lines could be read.
    faults: Counter[str] = field(default_factory=Counter)
    first_lines: dict[str, int] = field(default_factory=dict)  # Each fault has the line where it first occurs.
    cut_short: bool = False

    def note(self, fault: str) -> None:
        self.faults[fault] += 1
        self.first_lines.setdefault(fault, self.lines)


class _Value(msgspec.Struct, rename="camel"):
    string_value: Any = None
    int_value: Any = None
    bool_value: Any = None


class _Attribute(msgspec.Struct):
    key: str = ""
    value: _Value | None = None


class _Record(msgspec.Struct, rename="camel"):
    """This is a log record, or a span's event."""

    attributes: list[_Attribute] | None = None
    name: Any = None
    time_unix_nano: Any = None


class _Span(msgspec.Struct, rename="camel"):
    span_id: Any = None
    events: list[_Record] | None = None


class _Scope(msgspec.Struct, rename="camel"):
    log_records: list[_Record] | None = None
    spans: list[_Span] | None = None


class _Resource(msgspec.Struct, rename="camel"):
    scope_logs: list[_Scope] | None = None
    scope_spans: list[_Scope] | None = None


class _Export(msgspec.Struct, rename="camel"):
    """Metrics are left unread: they repeat the uses."""

    resource_logs: list[_Resource] | None = None
    resource_spans: list[_Resource] | None = None


class _Event(NamedTuple):
    name: str
    attributes: dict[str, str]
    nanoseconds: str
    session: str  # It is the session's id or else the span's, and may be empty.


def uses_in(logs: Iterable[Log]) -> Counter[Use]:
    """An event that is in several logs counts once."""
    events = Counter[tuple[Use, bytes]]()
    for log in logs:
        for key, times in log.events.items():
            events[key] = max(events[key], times)
    uses = Counter[Use]()
    for (use, _), times in events.items():
        uses[use] += times
    return uses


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
    for event in filter(_is_use, _events(export)):
        try:
            key = _use(event), _digest(event)
        except (ValueError, OverflowError, OSError, RecursionError):
            log.note("a use with no valid name or time")
            continue
        # Within one session, equal records are one event that was sent again. Without one, they may be two people's.
        log.events[key] = 1 if event.session else log.events[key] + 1


def _events(export: _Export) -> Iterator[_Event]:
    for resource in (*(export.resource_logs or ()), *(export.resource_spans or ())):
        for scope in (*(resource.scope_logs or ()), *(resource.scope_spans or ())):
            yield from map(_event, scope.log_records or ())
            for span in scope.spans or ():
                yield from (_event(record, str(span.span_id or "")) for record in span.events or ())


def _event(record: _Record, span: str = "") -> _Event:
    attributes = {each.key: _text(each.value) for each in record.attributes or () if each.value}
    session = next((attributes[key] for key in _SESSION_KEYS if key in attributes), span)
    return _Event(attributes.get("event.name") or str(record.name), attributes, str(record.time_unix_nano), session)


def _text(value: _Value) -> str:
    """A Collector writes as text the numbers that an agent sent bare."""
    if isinstance(value.string_value, str):
        return value.string_value
    if isinstance(value.bool_value, bool):
        return str(value.bool_value).lower()
    return "" if value.int_value is None else str(value.int_value)


def _is_use(event: _Event) -> bool:
    if event.name not in _EVENTS:
        return False
    tool = _EVENTS[event.name][1].tool
    return not tool or (event.attributes.get("function_name") == tool and event.attributes.get("success") != "false")


def _digest(event: _Event) -> bytes:
    identity = json.dumps([event.attributes, event.session, _time(event).isoformat()], sort_keys=True)
    return hashlib.blake2b(identity.encode(), digest_size=12).digest()


def _use(event: _Event) -> Use:
    agent, event_format = _EVENTS[event.name]
    skill = printable(one_line(_skill(event, event_format)))
    if not 0 < len(skill) <= limits.NAME_CHARS:
        raise ValueError(skill)
    return Use(_time(event).date().isoformat(), agent, skill)


def _skill(event: _Event, event_format: UseEvent) -> str:
    text = next((event.attributes[key] for key in event_format.skill if key in event.attributes), "")
    if not event_format.argument:
        return text
    arguments = json.loads(text)
    name = arguments.get(event_format.argument) if isinstance(arguments, dict) else None
    return name if isinstance(name, str) else ""


def _time(event: _Event) -> datetime:
    if stamp := event.attributes.get("event.timestamp"):
        time = datetime.fromisoformat(stamp)
        return time.astimezone(UTC) if time.tzinfo else time
    if (nanoseconds := int(event.nanoseconds)) <= 0:
        raise ValueError(nanoseconds)
    return datetime.fromtimestamp(nanoseconds / 10**9, UTC)
