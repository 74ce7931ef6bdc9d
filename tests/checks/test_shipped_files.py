"""What is lost between a repository and the agent that installs from it."""

import json

import pytest
from support import commit, git, marketplace, needs_posix, skill

KIT = {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}


def reported(space, rule):
    return {finding.path: finding for finding in space.index(".").findings if finding.rule == rule}


def test_what_lies_outside_a_plugin_is_a_warning(space):
    hook = {"type": "command", "command": 'sh "$CLAUDE_PLUGIN_ROOT"/../shared/stop.sh'}
    lost = {
        "kit/skills/a/SKILL.md": skill("a", body="Follow [this](../../../shared/steps.md#top)."),
        "kit/skills/b/SKILL.md": skill("b", body="Run `${CLAUDE_SKILL_DIR}/../../../shared/stop.sh`."),
        "kit/skills/c/references/more.md": "See [the other](../../../../skills/other/SKILL.md).",
        "kit/commands/go.md": "Read @${CLAUDE_PLUGIN_ROOT}/../shared/steps.md",
        "kit/hooks/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}),
    }
    sound = {
        "kit/skills/c/SKILL.md": skill("c", body="Use [a](../a/SKILL.md), after `cd ../../..`."),
        "kit/skills/c/README.md": "See [the steps](../../../shared/steps.md).",
        "skills/other/SKILL.md": skill("other"),
    }
    space.write({**KIT, **lost, **sound, "shared/steps.md": "Steps.", "shared/stop.sh": "true"})
    assert set(reported(space, "outside-plugin")) == set(lost)
    assert "kit/skills/a/SKILL.md" not in reported(space, "unpublished-link")


def test_a_file_that_a_skill_names_and_lacks(space):
    lacking = [
        "Before you create the report, read references/style.md.",
        "```bash\npython scripts/generate.py --all\n```",
        "Run `${CLAUDE_SKILL_DIR}/check.sh`.",
    ]
    sound = [
        "Run `scripts/have.py`, then `scripts/script_name.py` or `scripts/type-*.py`.",
        "In the project, run `scripts/test.sh`.",
        "> ```python\n> open('references/style.md')\n> ```",
        "Save your notes to `references/notes.md`.",
        "Use the `other` skill's\n`references/style.md`.",
    ]
    space.write({"skills/other/SKILL.md": skill("other"), "skills/other/references/style.md": "Short."})
    for number, body in enumerate(lacking + sound):
        folder = f"skills/s{number}"
        space.write({f"{folder}/SKILL.md": skill(f"s{number}", body=body), f"{folder}/scripts/have.py": "pass"})
    assert set(reported(space, "missing-file")) == {f"skills/s{number}/SKILL.md" for number in range(len(lacking))}


@pytest.mark.parametrize(("top", "listed"), [("kit", "\n  - kit:style\n  - tone"), (".claude", "tone, style")])
def test_a_subagent_never_gets_a_manual_only_skill(space, top, listed):
    space.write(KIT if top == "kit" else {})
    space.write({f"{top}/skills/style/SKILL.md": skill("style", **{"disable-model-invocation": True})})
    space.write({f"{top}/skills/tone/SKILL.md": skill("tone")})
    space.write({f"{top}/agents/editor.md": f"---\nname: editor\ndescription: Edits.\nskills: {listed}\n---\nEdit."})
    [finding] = [each for each in space.index(".").findings if each.rule == "broken-reference"]
    assert finding.path == f"{top}/agents/editor.md"
    assert "style" in finding.message


@needs_posix("names that Windows refuses")
def test_any_committed_file_can_stop_a_clone_on_windows(space):
    refused = {"docs/aux.md": "a", "notes./a.md": "a", f"docs/{'long/' * 45}a.md": "a"}
    git(space.project, "init", "-q")
    commit(space.project, {**KIT, **refused, "kit/skills/a/SKILL.md": skill("a"), ".gitignore": "*.log"})
    space.write({"notes./b.md": "b", "12:00.log": "Ignored."})
    assert set(reported(space, "not-portable")) == set(refused)
