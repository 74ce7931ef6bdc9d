"""Small trees with known results, most of them rebuilt from public bug reports."""

import json
import re

import msgspec
import pytest
from sites import page, text
from support import DATA

CASES = [case for path in sorted(DATA.glob("cases*.json")) for case in json.loads(path.read_text("utf-8"))]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(space, case):
    space.plant(case)
    expected = case["expect"]
    index = json.loads(msgspec.json.encode(space.index(agent=case.get("args", [None])[-1])))
    skills = {entry["qualified_name"]: entry for entry in index["skills"]}

    assert sorted(entry["qualified_name"] for entry in index["skills"]) == sorted(expected["skills"])
    assert len({entry["url"] for entry in skills.values()}) == len(skills)
    for name, fields in expected["skills"].items():
        assert {key: skills[name].get(key) for key in fields} == fields
    if "order" in expected:
        assert [entry["name"] for entry in index["skills"]] == expected["order"]
    if "shadowed" in expected:
        assert sorted(entry["name"] for entry in index["shadowed"]) == expected["shadowed"]
    if expected.get("quiet"):
        assert not index["findings"]
        assert not space.run("index").stderr
    for path in expected.get("reported", []):
        assert any(row["path"].startswith(path) for row in index["findings"] + index["skipped"])

    if any(key.startswith("page_") for key in expected):
        space.run("build")
    for name, phrases in expected.get("page_text", {}).items():
        assert [phrase for phrase in phrases if phrase not in text(page(space.site, skills[name]["url"]))] == []
    for key, present in (("page_html", True), ("page_lacks", False)):
        for name, patterns in expected.get(key, {}).items():
            for pattern in patterns:
                assert bool(re.search(pattern, page(space.site, skills[name]["url"]))) == present, pattern
