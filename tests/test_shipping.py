"""What may not leave in an export, how a plugin is retired, and whether what arrives works."""

import json

import pytest
from sites import contents
from support import commit, marketplace, skill


def exported(space):
    space.run("export", "-d", "../out")
    return contents(space.base / "out")


def names_in(files):
    return [entry["name"] for entry in json.loads(files[".claude-plugin/marketplace.json"])["plugins"]]


@pytest.mark.parametrize(
    "raised",
    [{"rules": {"runs-on-load": "error"}}, {"path_rules": [{"paths": ["skills"], "rules": {"runs-on-load": "error"}}]}],
)
def test_a_rule_raised_to_error_stops_the_export(space, raised):
    space.configure(roots=["."], fail_on="never", **raised)
    commit(space.project, {"skills/pack/SKILL.md": skill("pack"), "skills/broken/SKILL.md": "---\nname: x\n"})
    before = exported(space)
    space.write({"skills/pack/SKILL.md": skill("pack", body="State: !`echo forbidden`")})
    assert "[runs-on-load]" in space.run("export", "-d", "../out", status=1).stderr
    assert contents(space.base / "out") == before


def test_a_retired_plugin_is_exported_empty(space):
    files = {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}
    commit(space.project, files | {"kit/skills/scan/SKILL.md": skill("scan")})
    settings = {"roots": ["."], "collections": [{"name": "crew", "skills": ["scan"]}]}
    space.configure(**settings, export={"retired": ["kit", "gone", "kit"]})
    files = exported(space)
    assert names_in(files) == ["crew", "catalog-lookup", "gone", "kit"]
    assert [path for path in files if path.startswith("plugins/kit/")] == ["plugins/kit/.claude-plugin/plugin.json"]
    space.configure(**settings, export={"only": "collections", "retired": ["kit"]})
    assert names_in(exported(space)) == ["crew", "kit"]
    space.configure(**settings, export={"retired": ["kit@acme"]})
    assert "`kit@acme`" in space.run("export", "-d", "../out", status=2).stderr
