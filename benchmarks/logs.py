"""Makes up OpenTelemetry logs, in the shape and at about the density of an agent's own."""

import json
from itertools import cycle
from pathlib import Path


def _export(number: int) -> bytes:
    """Twenty records of twenty attributes. One record is a use."""
    shared = {f"attribute.{index}": f"value-{number:012}" for index in range(17)}
    shared |= {"event.timestamp": f"2026-03-{number % 28 + 1:02}T10:00:00.000Z", "skill.name": f"skill-{number}"}
    records = [
        {"attributes": [{"key": k, "value": {"stringValue": v}} for k, v in (shared | {"event.name": event}).items()]}
        for event in ["skill_activated", *["api_request"] * 19]
    ]
    export = {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}
    return json.dumps(export, separators=(",", ":")).encode() + b"\n"


def write_log(path: Path, size: int) -> None:
    lines = cycle(map(_export, range(500)))
    with path.open("wb") as file:
        while file.tell() < size:
            file.write(next(lines))
