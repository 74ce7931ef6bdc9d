"""The index in each format, and the Python API."""

import json
from xml.etree import ElementTree

import jsonschema
import msgspec
import pytest
import yaml
from sites import index_of
from support import REPOSITORY, skill

import catalog_gen


def test_the_site_the_command_and_the_api_give_one_index(space, example_site):
    config = REPOSITORY / "mkdocs.yml"
    published = index_of(example_site)
    assert yaml.safe_load((example_site / "index.yaml").read_text("utf-8")) == published
    assert yaml.safe_load(space.run("index", "-f", config).stdout) == published
    assert msgspec.convert(published, catalog_gen.Index) == catalog_gen.load_index(config_file=config)


def test_the_published_schema_accepts_the_index_and_not_a_wrong_one(example_site):
    index, schema = index_of(example_site), json.loads((example_site / "index.schema.json").read_text())
    jsonschema.validate(index, schema)
    index["skills"][0]["source"] = "elsewhere"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(index, schema)


def test_an_entry_has_the_promised_fields_in_order_of_priority_then_name(space):
    space.write({f"skills/{name}/SKILL.md": skill(name) for name in "ba"})
    space.write({".claude/skills/z/SKILL.md": skill("z", "Ships.", priority=5, triggers=["/z", "@ops"])})
    index = json.loads(space.run("index", "--format", "json").stdout)
    assert list(index) == ["schema_version", "skills", "shadowed", "skipped", "findings"]
    assert [(entry["name"], entry["priority"]) for entry in index["skills"]] == [("z", 5), ("a", 100), ("b", 100)]
    # Links to a page outlive a release, so how an id is made must never change.
    assert dict(list(index["skills"][0].items())[:10]) == {
        "name": "z",
        "description": "Ships.",
        "triggers": ["/z", "@ops"],
        "priority": 5,
        "path": ".claude/skills/z/SKILL.md",
        "source": "project",
        "id": "z-8fe2f1d33d",
        "qualified_name": "z",
        "url": "skills/z-8fe2f1d33d/",
        "overrides": [],
    }


def test_the_prompt_block_lists_the_winners(space):
    space.write({".claude/skills/a/SKILL.md": skill("a", "Wins </skill> & more."), "skills/a/SKILL.md": skill("a")})
    block = ElementTree.fromstring(space.run("index", "--format", "prompt").stdout)
    assert block.tag == "available_skills"
    assert [[child.text for child in item] for item in block] == [
        ["a", "Wins </skill> & more.", str(space.project.resolve() / ".claude/skills/a/SKILL.md")]
    ]


def test_match_as_json_is_index_entries_with_scores(space):
    space.write(
        {"skills/pie/SKILL.md": skill("pie", "Use when baking pies."), "skills/b/SKILL.md": skill("b", "Bakes.")}
    )
    matches = json.loads(space.run("match", "bake a pie", "--format", "json").stdout)
    assert [match["name"] for match in matches] == ["pie", "b"]
    assert matches[0]["score"] > matches[1]["score"]
    assert "lexical estimate" in space.run("match", "bake a pie").stdout


def test_every_public_name_exists_and_is_in_the_manual():
    manual = (REPOSITORY / "docs" / "data.md").read_text("utf-8")
    for name in catalog_gen.__all__:
        assert getattr(catalog_gen, name)
        assert f"`{name}" in manual
    assert [field for field in catalog_gen.SkillEntry.__struct_fields__ if f"`{field}`" not in manual] == []


def test_every_type_in_the_index_is_public():
    _, types = msgspec.json.schema_components([catalog_gen.Index])
    assert set(types) <= set(catalog_gen.__all__)
