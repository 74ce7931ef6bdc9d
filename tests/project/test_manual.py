"""The manual keeps up with the code."""

import re
import shlex
import shutil
import tomllib

import pytest
import rule_reference
import yaml
from support import REPOSITORY

from catalog_gen.config.settings import parse_settings
from catalog_gen.hosts.cli import commands
from catalog_gen.model.settings import Settings, SourceSettings


def page(name):
    return (REPOSITORY / "docs" / name).read_text("utf-8")


def test_the_rule_reference_is_current():
    assert page("rules.md") == rule_reference.reference(), "run: python tests/rule_reference.py"


def test_every_setting_is_described():
    names = Settings.__struct_fields__ + SourceSettings.__struct_fields__
    assert [name for name in names if f"`{name}`" not in page("configuration.md")] == []


def test_every_command_and_flag_is_described():
    flags = {flag for command in commands.commands.values() for param in command.params for flag in param.opts}
    wanted = [*(f"catalog-gen {name}" for name in commands.commands), *(flag for flag in flags if flag[0] == "-")]
    assert [text for text in wanted if not re.search(rf"`{text}\b", page("commands.md"))] == []


@pytest.mark.parametrize(
    "name", ["agents.md", "check.md", "configuration.md", "customising.md", "sources.md", "team.md", "triggers.md"]
)
def test_the_settings_shown_are_valid(name):
    blocks = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", page(name), re.S))
    shown = [b["plugins"][0]["catalog-gen"] if "plugins" in b else b for b in blocks if not {"repos", "nav"} & {*b}]
    assert shown
    assert all(parse_settings(options) != Settings() for options in shown)


@pytest.mark.parametrize("name", ["agents.md", "check.md", "team.md", "triggers.md"])
def test_the_output_shown_is_what_the_examples_give(space, name):
    for folder in ("docs", "examples"):
        shutil.copytree(REPOSITORY / folder, space.project / folder)
    shutil.copy(REPOSITORY / "mkdocs.yml", space.project)
    command, shown = re.search(r"```console\n\$ catalog-gen (.*?)\n(.*?)```", page(name), re.S).groups()
    done = space.run(*shlex.split(command))
    printed = (done.stdout + done.stderr).splitlines()
    assert [line for line in shown.splitlines() if line != "…" and line not in printed] == []


def test_the_template_blocks_promised_exist():
    rows = re.findall(r"^\| `(\w+\.html)` \| (.*) \|$", page("customising.md"), re.M)
    assert rows
    for template, promised in rows:
        blocks = re.findall(r"{% block (\w+)", (REPOSITORY / "site_templates" / template).read_text("utf-8"))
        assert set(re.findall(r"\w+", promised)) <= set(blocks)


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = (file.parent.relative_to(REPOSITORY) for file in (REPOSITORY / "catalog_gen").rglob("__init__.py"))
    assert {".".join(folder.parts) for folder in found} <= set(listed)
