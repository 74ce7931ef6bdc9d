"""What makes a skill or a plugin fail without a word from the agent. Each case was seen in Claude Code."""

import json
import re

import pytest
from support import marketplace, rules_of, skill

from catalog_gen.agents.reserved_names import can_add
from catalog_gen.parse.frontmatter.fixes import FIXABLE, fix_flaws

MARKET, MANIFEST = ".claude-plugin/marketplace.json", "kit/.claude-plugin/plugin.json"
ENTRY = {"name": "kit", "description": "A kit.", "source": "./kit"}
KIT = {MARKET: marketplace(ENTRY), MANIFEST: '{"name": "kit"}'}
PACK = "kit/skills/pack/SKILL.md"


def found(space, rule):
    return [finding for finding in space.index().findings if finding.rule == rule]


@pytest.mark.parametrize("folder", ["skill", ".apm/skills", "src/skills"])
def test_an_empty_plugin_is_told_which_folder_to_list(space, folder):
    space.write({**KIT, f"kit/{folder}/pack/SKILL.md": skill("pack")})
    (finding,) = found(space, "empty-plugin")
    assert finding.remedy == f"Add `./{folder}` to `skills` in `{MANIFEST}`."
    space.write({MANIFEST: json.dumps({"name": "kit", "skills": [f"./{folder}"]})})
    assert not found(space, "empty-plugin")


@pytest.mark.parametrize(("folder", "count"), [(".claude/skills", 0), ("skill", 1)])
def test_a_plugin_of_commands_may_have_skills_for_its_developers(space, folder, count):
    space.write({**KIT, "kit/commands/go.md": "Go.", f"kit/{folder}/pack/SKILL.md": skill("pack")})
    assert len(found(space, "empty-plugin")) == count


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("user-invokable", "user-invocable"),
        ("disable_model_invocation", "disable-model-invocation"),
        ("disableModelInvocation", "disable-model-invocation"),
        ("user-invocabel", "user-invocable"),
    ],
)
def test_a_misspelt_key_is_named_and_fixed(space, typed, meant):
    space.write({PACK: skill("pack", **{typed: False})})
    (finding,) = found(space, "misspelt-key")
    assert (finding.line, finding.remedy) == (4, f"In `{PACK}`, rename `{typed}` to `{meant}`.")
    space.run("check", "--fix")
    assert (space.project / PACK).read_text() == skill("pack", **{meant: False})
    assert rules_of(space.index()) == []


@pytest.mark.parametrize(("value", "severity"), [(True, "info"), (False, "warning")])
def test_a_misspelt_key_that_asks_for_the_default_is_a_note(space, value, severity):
    space.write({PACK: skill("pack", **{"user-invokable": value})})
    assert [finding.severity for finding in found(space, "misspelt-key")] == [severity]


def test_a_key_of_ones_own_or_beside_the_right_one_is_no_slip(space):
    fields = {"description_zh": "x", "user-invocable": True, "user_invocable": True, "compatible": "y"}
    space.write({PACK: skill("pack", **fields)})
    assert not found(space, "misspelt-key")


@pytest.mark.parametrize(
    "fields", [{"allowed_tools": "Bash"}, {"user_invocable": "often"}, {"user_invocable": True, "userInvocable": False}]
)
def test_a_key_without_one_right_answer_is_left(fields):
    data = skill("pack", **fields).encode()
    assert fix_flaws(data, FIXABLE) == (data, ())


@pytest.mark.parametrize(
    ("body", "hint", "amounts"),
    [
        ("Café `$1` is $2.", "", ["$2"]),
        ("Debt >$0, or $1-5", "", ["$0", "$1"]),
        ("Ship $0 to $1 for $5", "[order] [the depot]", ["$5"]),
        ("Ship $0 to $1", "[order] [the depot]", []),
        ("$2,000, $0.40, $10, $1M, US$1, \\$1, PR #$1", "", []),
        ("Make $0 from $ARGUMENTS for $3", "", ["$3"]),
        ("```sh\necho $1\n```", "", []),
    ],
)
def test_amounts_that_arguments_overwrite(space, body, hint, amounts):
    space.write({PACK: skill("pack", body=body, **{"argument-hint": hint})})
    messages = " ".join(finding.message for finding in found(space, "overwritten-amount"))
    assert re.findall(r"\$\d", messages) == amounts


@pytest.mark.parametrize(
    ("path", "plugin", "count"),
    [
        ("~/.claude/skills/pack/notes/a.md", KIT, 1),
        ("$HOME/.claude/skills/pack/notes/", KIT, 1),
        ("~/.claude/skills/pack/notes/a.md", {}, 0),
        ("~/.claude/skills/other/notes/a.md", KIT, 0),
        ("~/.claude/skills/pack/", KIT, 0),
    ],
)
def test_a_plugins_own_file_is_never_in_the_home_folder(space, path, plugin, count):
    space.write({**plugin, PACK: skill("pack", body=f"Read {path}."), "kit/skills/pack/notes/a.md": "A"})
    assert len(found(space, "hardcoded-path")) == count


@pytest.mark.parametrize(
    ("top", "status"),
    [
        ('{"name": "kit", "agents": "./agents/"}', "rejected"),
        ('{"version": "1"}', "rejected"),
        ("{oops", "rejected"),
        ('{"name": "other", "skills": "./extra"}', "loaded"),
    ],
)
def test_a_manifest_at_the_top_is_validated_where_there_is_no_other(space, top, status):
    space.write({MARKET: marketplace(ENTRY), "kit/plugin.json": top, PACK: skill("pack")})
    assert space.index().skills[0].agents["claude-code"].status == status
    space.write(KIT)
    assert space.index().skills[0].agents["claude-code"].status == "loaded"


def test_names_that_sound_official_cannot_be_added(space):
    refused = ["claude-plugins-x", "unofficial-claude", "x-Claude_Official", "anthropicplugins", "café", "synced"]
    taken = ["my-claude-plugins", "claude-code-official", "official-tools", "claude-plugin", "anthropics-plugins"]
    assert [name for name in refused + taken if can_add(name, "acme/skills")] == taken
    assert can_add("claude-plugins-official", "anthropics/claude-plugins-official")
    space.write({**KIT, MARKET: marketplace(ENTRY, name="claude-plugins-x"), PACK: skill("pack")})
    (finding,) = found(space, "reserved-marketplace")
    assert MARKET in finding.remedy


@pytest.mark.parametrize(
    ("entry", "cure"),
    [
        ({"skills": ["./skills/pack/SKILL.md"]}, "write `./skills/pack` in"),
        ({"source": "github:acme/kit#v1"}, '{"source": "github", "repo": "acme/kit", "ref": "v1"}'),
        ({"source": "gitlab:acme/kit"}, '"url": "https://gitlab.com/acme/kit.git"'),
        ({"source": "npm:@acme/kit"}, '"package": "@acme/kit"'),
    ],
)
def test_a_path_that_is_no_folder_is_given_its_own_cure(space, entry, cure):
    space.write({MARKET: marketplace(ENTRY | entry), PACK: skill("pack")})
    (finding,) = found(space, "missing-plugin-path")
    assert cure in finding.remedy
    assert MARKET in finding.remedy
