"""`catalog-gen usage` turns the agents' logs into daily counts."""

import csv
import gzip
import io
import json
import subprocess
import sys
import tracemalloc

import pytest

from catalog_gen import limits
from catalog_gen.sources.usage.logs import read_log

HEADER = "date,agent,skill,count\n"
CODEX = "codex.skill_invocation"


def record(skill, event="skill_activated", time="2026-03-02T10:00:00.000Z", prompt="A secret"):
    said = {"event.name": event, "event.timestamp": time, "skill.name": skill, "prompt": prompt, "user.id": "ada"}
    attributes = [{"key": key, "value": {"stringValue": value}} for key, value in said.items()]
    return {"timeUnixNano": "0", "body": None, "attributes": [*attributes, {"key": "n", "value": {"intValue": "1"}}]}


def export(*records):
    return json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": records}, {}]}]}).encode() + b"\n"


@pytest.fixture
def usage(tmp_path):
    def run(files, *again):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        command = [sys.executable, "-m", "catalog_gen", "usage", *files, *again]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


def test_each_use_counts_once_on_its_day_in_utc(usage):
    point = {"attributes": record("deploy", CODEX)["attributes"], "asInt": "1"}
    metric = {"name": "codex.skill.injected", "sum": {"dataPoints": [point]}}
    metrics = json.dumps({"resourceMetrics": [{"scopeMetrics": [{"metrics": [metric]}]}]}).encode()
    late = record("deploy", time="2026-03-02T23:30:00-05:00")
    claude = export(late, record("kit:notes"), record("kit:notes", "api_request"), record("kit:notes", prompt="\ud83d"))
    files = {"a": b"\xef\xbb\xbf" + claude + b"\r\n", "b": gzip.compress(export(record("deploy", CODEX)) + metrics)}
    done = usage(files, "./a")
    rows = "2026-03-02,claude-code,kit:notes,2\n2026-03-02,codex,deploy,1\n2026-03-03,claude-code,deploy,1\n"
    assert (done.returncode, done.stdout, done.stderr) == (0, HEADER + rows, "")


def attributes(said):
    return [{"key": key, "value": {"stringValue": value}} for key, value in said.items()]


def test_an_event_counts_once_however_logs_overlap(usage):
    first, second = record("deploy"), record("deploy")
    first["attributes"] += attributes({"session.id": "a"})
    second["attributes"] += attributes({"session.id": "b"})
    reordered = {"attributes": first["attributes"][::-1]}
    done = usage({"a": export(first) * 2 + export(record("x")), "b": export(record("x"), second, reordered)})
    assert done.stdout == HEADER + "2026-03-02,claude-code,deploy,2\n2026-03-02,claude-code,x,1\n"


def test_copilots_spans_and_geminis_tool_calls_count(usage):
    def call(tool, success=True):
        said = attributes({"function_name": tool, "function_args": '{"name": "deploy"}'})
        said.append({"key": "success", "value": {"boolValue": success}})
        return {"attributes": record("", "gemini_cli.tool_call")["attributes"] + said}

    event = {"name": "github.copilot.skill.invoked", "timeUnixNano": "1772445600000000000"}
    keys = "gen_ai.skill.name", "github.copilot.skill.name"
    spans = [{"spanId": key, "events": [{**event, "attributes": attributes({key: "deploy"})}]} for key in keys]
    traces = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode()
    done = usage({"a": export(call("activate_skill"), call("activate_skill", False), call("read_file")) + traces})
    assert (done.stdout, done.stderr) == (HEADER + "2026-03-02,copilot,deploy,2\n2026-03-02,gemini-cli,deploy,1\n", "")


def test_what_is_broken_is_reported_unquoted_and_loses_nothing_else(usage):
    good = export(record("deploy"))
    broken = [good[:-9] + b"\n", b"\xff\0\n", b"[" * 100_000 + b"\n", b'{"resourceLogs": 1}\n', b"null\n"]
    mixed = export(record(""), record(7), record("x" * 300), record("x", time="soon"), record("deploy"))
    done = usage(
        {
            "a": b"".join([good, *broken, mixed]),
            "b.gz": gzip.compress(export(record("deploy", prompt="Other")) * 2)[:-4],
        }
    )
    assert (done.returncode, done.stdout) == (0, HEADER + "2026-03-02,claude-code,deploy,4\n")
    assert "a:2: not OTLP/JSON. Skipped 5 " in done.stderr
    assert "a:7: a use with no valid name or time. Skipped 4 " in done.stderr
    assert "b.gz: the gzip data is damaged or cut short. Read 2 lines" in done.stderr
    assert "secret" not in done.stderr


def test_memory_grows_with_neither_the_file_nor_a_line(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LOG_LINE_BYTES", limits.MB)
    good = export(record("deploy", prompt="x" * 20_000))
    (tmp_path / "log").write_bytes(gzip.compress(b"x" * 20 * limits.MB + b"\n" + good * 1000, 1))
    tracemalloc.start()
    log = read_log(str(tmp_path / "log"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (log.events.total(), log.faults) == (1000, {"over 1 MB": 1})
    assert peak < 8 * limits.MB


def test_hidden_names_come_with_the_setting_that_shows_them(usage):
    done = usage({"a": export(record("custom_skill"), record("custom_skill"), record("custom_skill", CODEX))})
    assert "claude-code,custom_skill,2\n" in done.stdout
    assert "in 2 uses" in done.stderr
    assert "OTEL_LOG_TOOL_DETAILS=1" in done.stderr


def test_names_stay_text_in_a_spreadsheet(usage):
    marked, plain = ["=1+1", "+a", "-a", "@a", "'a", "007", "TRUE", "mar-1"], ['a,"b"', "marketing", "résumé"]
    done = usage({"a": export(*map(record, [*marked, *plain, "\t=a\r\n=b\x1b"]))})
    written = {row["skill"] for row in csv.DictReader(io.StringIO(done.stdout))}
    assert written == {*(f"'{name}" for name in marked), *plain, "'=a =b\ufffd"}


def test_no_uses_is_an_answer_but_another_format_is_an_error(usage):
    empty, other = usage({"a": b""}), usage({"b": b"\0\0\0\5proto"})
    assert (empty.returncode, empty.stdout) == (0, HEADER)
    assert "no use of a skill" in empty.stderr
    assert (other.returncode, other.stdout) == (2, "")
    assert "`file` exporter" in other.stderr
