"""The schema for editors is current, and agrees with the real reader of settings."""

import re

import pytest
import settings_schema
import yaml
from jsonschema import Draft7Validator
from support import REPOSITORY

from catalog_gen.config.settings import parse_settings
from catalog_gen.errors import CatalogError


@pytest.fixture(scope="module")
def validator():
    schema = settings_schema.schema()
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def test_the_published_schema_is_current(example_site):
    published = (example_site / "schema.json").read_text("utf-8")
    assert published == settings_schema.text(), "run: python tests/settings_schema.py"


def test_an_editor_marks_nothing_in_what_init_writes(space, validator):
    space.run("init", "https://example.com/a.git")
    # Like an editor, `safe_load` knows no tag of MkDocs' own, such as `!ENV`.
    validator.validate(yaml.safe_load((space.project / "mkdocs.yml").read_text()))


def test_the_examples_and_the_manuals_settings_are_valid(validator):
    validator.validate(yaml.safe_load((REPOSITORY / "mkdocs.yml").read_text("utf-8")))
    pages = "".join(page.read_text("utf-8") for page in settings_schema.DOCS.glob("*.md"))
    shown = [block for block in re.findall(r"```yaml\n(.*?)```", pages, re.S) if "- catalog-gen:" in block]
    assert shown
    for block in shown:
        validator.validate(yaml.safe_load(block))


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "{roots: [skills, {git: 'https://example.com/a.git', former_urls: 'https://example.com/b.git'}], intro: }",
        "{rules: {hidden-text: off}, path_rules: [{paths: [a], rules: {all: off}}]}",
        "{allowed_values: {level: [1, true, x]}, dismissed_overlaps: [[a, b]]}",
        "{git_hosts: {a.example.com: gitea, work: {url: 'https://example.com'}}}",
        "{agents: [codex, own], profiles: [{id: own, extends: codex}]}",
    ],
)
def test_short_forms_are_valid(validator, typed):
    options = yaml.safe_load(typed)
    parse_settings(options)
    validator.validate({"plugins": ["search", {"other": {"roots": 1}}, {"catalog-gen": options}]})


@pytest.mark.parametrize(
    "typed",
    [
        "root: [a]",
        "roots: [{path: a, tier: best}]",
        "rules: {hiden-text: error}",
        "rules: {all: error}",
        "rules: {hidden-text: true}",
        "git_timeout: 0",
        "dismissed_overlaps: [[a]]",
        "collections: [{name: a}]",
    ],
)
def test_mistakes_are_marked(validator, typed):
    entry = {"catalog-gen": yaml.safe_load(typed)}
    with pytest.raises(CatalogError):
        parse_settings(entry["catalog-gen"])
    assert not validator.is_valid({"plugins": [entry]}) and not validator.is_valid({"plugins": entry})
