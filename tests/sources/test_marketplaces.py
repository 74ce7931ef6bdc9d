import json

import pytest
from support import marketplace, names, rules_of, skill

MANIFEST = ".claude-plugin/marketplace.json"
FOLDERS = (".claude-plugin", ".agents/plugins", ".cursor-plugin", ".github/plugin", ".plugin")


def skills_at(*folders):
    return {f"{folder}/SKILL.md": skill(folder.split("/")[-1]) for folder in folders}


@pytest.mark.parametrize("folders", [*([folder] for folder in FOLDERS), FOLDERS])
def test_each_place_for_a_manifest_and_all_at_once(space, folders):
    space.write({f"{folder}/marketplace.json": marketplace({"name": "p", "source": "./p"}) for folder in folders})
    space.write(skills_at("p/skills/a"))
    index = space.index()
    assert [(entry.qualified_name, entry.source, entry.marketplace) for entry in index.skills] == [
        ("p:a", "plugin", "market")
    ]
    assert (index.shadowed, index.skills[0].plugins) == ((), ())


@pytest.mark.parametrize("source", ["./plugins/p", "plugins/p", "p", {"source": "local", "path": "./plugins/p"}])
def test_each_way_to_name_a_local_plugin(space, source):
    manifest = marketplace({"name": "p", "source": source}, metadata={"pluginRoot": "./plugins"})
    space.write({MANIFEST: manifest, **skills_at("plugins/p/skills/a")})
    assert names(space.index().skills) == ["p:a"]


def test_plugins_that_share_the_top_folder_have_the_skills_that_they_list(space):
    one = {"name": "one", "source": "./", "strict": False, "skills": ["./skills/a", "./skills/both"]}
    two = {"name": "two", "source": "./", "strict": False, "skills": "./skills/both"}
    space.write({MANIFEST: marketplace(one, two), **skills_at("skills/a", "skills/both", "skills/loose")})
    skills = space.index().skills
    assert names(skills) == ["one:a", "one:both", "loose"]
    assert (skills[1].plugins, skills[2].source) == (("one", "two"), "library")


def test_a_skill_at_a_plugins_top(space):
    space.write({MANIFEST: marketplace({"name": "p", "source": "./a"}), **skills_at("a")})
    assert names(space.index().skills) == ["p:a"]


def test_plugins_never_shadow_each_other(space):
    space.write({MANIFEST: marketplace(*({"name": name, "source": f"./{name}"} for name in "pq"))})
    space.write(skills_at("p/skills/a", "q/skills/a"))
    assert names(space.index().skills) == ["p:a", "q:a"]


def test_the_plugins_own_manifest_gives_the_prefix(space):
    space.write({MANIFEST: marketplace({"name": "listed", "source": "./p"}), **skills_at("p/skills/a")})
    space.write({"p/.claude-plugin/plugin.json": json.dumps({"name": "own"})})
    assert names(space.index().skills) == ["own:a"]


@pytest.mark.parametrize(
    ("entry", "rule"),
    [
        ({"name": "bad"}, "invalid-manifest"),
        ("words", "invalid-manifest"),
        ({"name": "bad", "source": "./missing"}, "missing-plugin-path"),
        ({"name": "bad", "source": "../home"}, "missing-plugin-path"),
    ],
)
def test_a_bad_entry_costs_no_other(space, entry, rule):
    space.write({MANIFEST: marketplace(entry, {"name": "p", "source": "./p"}), **skills_at("p/skills/a", "~/skills/b")})
    index = space.index(".")
    assert names(index.skills) == ["p:a"]
    assert rule in rules_of(index)


def test_a_broken_manifest_loses_no_skill(space):
    space.write({MANIFEST: '{\n"plugins": [\n{', **skills_at("p/skills/a")})
    index = space.index()
    assert names(index.skills) == ["a"]
    assert [(finding.rule, finding.path, finding.line) for finding in index.findings] == [
        ("invalid-manifest", MANIFEST, 3)
    ]


def test_comments_and_trailing_commas_are_read_with_a_finding(space):
    manifest = '{// ours\n"name": "m", "plugins": [{"name": "p", "source": "./p",},]}'
    space.write({MANIFEST: manifest, **skills_at("p/skills/a")})
    index = space.index()
    assert names(index.skills) == ["p:a"]
    assert "manifest-syntax" in rules_of(index)


@pytest.mark.parametrize(("listed", "is_reported"), [("./skills/", False), ("./recipes/", True)])
def test_a_plugin_without_skills_may_still_name_the_usual_folder(space, listed, is_reported):
    space.write({MANIFEST: marketplace({"name": "p", "source": "./p"})})
    space.write({"p/.codex-plugin/plugin.json": json.dumps({"name": "p", "skills": listed})})
    assert ("missing-plugin-path" in [finding.rule for finding in space.index().findings]) is is_reported
