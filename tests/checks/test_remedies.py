"""Each remedy is applied as it is worded, and must cure what it was offered for."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import marketplace, skill

SHIP = skill("ship", body="Mine.")


def edit_json(file, change):
    data = json.loads(Path(file).read_text())
    change(data)
    Path(file).write_text(json.dumps(data))


def follow(remedy, file):
    """Does what a reader would, and refuses to overwrite anything."""
    if found := re.match(r"Move (it to|.* into) `(.+?)`(?:, and change its `name` to `(.+?)`)?\.", remedy):
        target = Path(found[2])
        assert not target.exists()
        target.parent.mkdir(parents=True, exist_ok=True)
        if found[1] == "it to":
            file.parent.rename(target)
        else:
            target.mkdir()
            shutil.move(file, target)
        if found[3]:
            moved = target / file.name
            moved.write_text(re.sub("name: .*", f"name: {found[3]}", moved.read_text()))
    elif found := re.fullmatch(r"Add `(.+)` to `skills` in `(.+)`\.", remedy):
        edit_json(found[2], lambda data: data["skills"].append(found[1]))
    elif found := re.fullmatch(r"Add `(.+)` to `skills` in the marketplace's entry for `kit`\.", remedy):
        edit_json(".claude-plugin/marketplace.json", lambda data: data["plugins"][0]["skills"].append(found[1]))
    elif found := re.fullmatch(r"Link its folder from `(.+)`\.", remedy):
        Path(found[1]).parent.mkdir(parents=True, exist_ok=True)
        Path(found[1]).symlink_to(file.parent.resolve())
    elif found := re.fullmatch(r"Rename it to `(.+)`\.", remedy):
        file.rename(file.with_name(found[1]))
    elif found := re.match(r'Write its `source` as "(.+)"', remedy):
        edit_json(".claude-plugin/marketplace.json", lambda data: data["plugins"][0].update(source=found[1]))
    elif found := re.match(r"`(.+)` is another copy. To have one, delete either and link", remedy):
        shutil.rmtree(found[1])
        Path(found[1]).symlink_to(file.parent.resolve())
    elif remedy == "Rename the folder.":
        file.parent.rename(file.parent.with_name("ship"))
    elif remedy == "Rename or delete the command.":
        Path("kit/commands/ship.md").unlink()
    elif remedy == "Use one name in both.":
        edit_json("kit/.claude-plugin/plugin.json", lambda data: data.update(name="kit"))
    else:
        assert remedy in ("Rename or delete one of the two.", "Rename or delete all but one.")
        file.unlink()


def kit(manifest=None, **entry):
    files = {
        ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit", "version": "1.0.0", **entry})
    }
    return files | ({"kit/.claude-plugin/plugin.json": json.dumps({"name": "kit", **manifest})} if manifest else {})


def others(*folders):
    return {f"{folder}/SKILL.md": skill(folder.rpartition("/")[2], body=folder) for folder in folders}


VERDICTS = {
    "too deep": ("claude-code", ".claude/skills/a/ship", {}),
    "its place is taken": ("claude-code", ".claude/skills/a/ship", others(".claude/skills/ship")),
    "both are taken": ("claude-code", ".claude/skills/a/ship", others(".claude/skills/ship", ".claude/skills/a-ship")),
    "inside a skill": ("claude-code", ".claude/skills/host/ship", others(".claude/skills/host")),
    "in the root": ("claude-code", ".claude/skills", {}),
    "hidden": ("codex", ".agents/skills/.ship", {}),
    "reserved": ("claude-code", ".claude/skills/synced", {}),
    "in a subproject": ("codex", "web/.agents/skills/ship", others(".agents/skills/ship")),
    "another's folder": ("codex", ".claude/skills/ship", {}),
    "no room for a link": ("codex", ".claude/skills/ship", others(".agents/skills/ship")),
    "shadowed": ("copilot", ".claude/skills/ship", others(".github/skills/ship")),
    "ambiguous": ("codex", ".codex/skills/ship", others(".agents/skills/ship")),
    "deep in a plugin": ("claude-code", "kit/skills/a/ship", kit()),
    "not in plugin.json": ("codex", "kit/skills/ship", kit({"skills": ["./more/a"]}) | others("kit/more/a")),
    "not in the entry": ("codex", "kit/skills/ship", kit(skills=["./more/a"]) | others("kit/more/a")),
    "only in the entry": ("copilot", "kit/more/ship", kit(skills=["./more"])),
    "a command wins": ("claude-code", "kit/skills/ship", kit() | {"kit/commands/ship.md": "Ship."}),
    "two names": ("codex", "kit/skills/ship", kit({"name": "other"})),
    "a bare source": ("codex", "kit/skills/ship", kit({"version": "1.0.0"}, source="kit")),
}


def entries(index):
    return {entry.path: entry for entry in (*index.skills, *index.shadowed)}


@pytest.mark.parametrize(("agent", "folder", "files"), VERDICTS.values(), ids=VERDICTS)
def test_a_verdicts_fix_cures_it(space, agent, folder, files):
    file = Path(folder, "SKILL.md")
    space.write(files | {str(file): SHIP})
    verdict = entries(space.index("."))[str(file)].agents[agent]
    assert verdict.status != "loaded"
    follow(verdict.fix, file)
    index = space.index(".")
    assert {entry.agents[agent].status for entry in entries(index).values()} == {"loaded"}
    assert not {finding.rule for finding in index.findings} & {"never-loaded", "agent-rejects", "shadowed"}


def test_namesakes_are_sent_to_different_folders(space):
    space.write(others(".claude/skills/a/ship", ".claude/skills/b/ship"))
    for finding in space.index(".").findings:
        if finding.rule == "never-loaded":
            follow(finding.remedy, Path(finding.path))
    assert [entry.agents["claude-code"].invoke for entry in space.index(".").skills] == ["/a-ship", "/b-ship"]


GOOD = "---\nname: ship\ndescription: Use when testing.\n---\nBody.\n"
# The rule, a phrase of its remedy, and what a reader then replaces with what.
EDITS = [
    ("invalid-yaml", "in quotes", '"Use when: testing."', "Use when: testing.", "Use when testing."),
    ("lost-to-comment", "in quotes", '"Use when #1 fails."', "Use when #1 fails.", "Use when testing."),
    ("invalid-yaml", "Keep one", "name: ship\n", "name: ship\nname: ship\n", "name: ship\n"),
    ("misplaced-frontmatter", "first line", "---\nname", "\n---\nname", "---\nname"),
    ("file-encoding", "byte order mark", "---\nname", "\ufeff---\nname", "---\nname"),
    ("malformed-skill", "Add a `---` line", "---\nBody.", "Body.", "---\nBody."),
    ("missing-name", "folder's name", "name: ship\ndescription", "description", "name: ship\ndescription"),
    ("name-mismatch", "Set `name`", "ship", "kit:ship", "ship"),
    ("name-mismatch", "Set `name`", "ship", "Ship", "ship"),
    ("name-mismatch", "so that they match", "ship", "boat", "ship"),
    ("invalid-field", "true or false", "ship\nuser-invocable: true", "ship\nuser-invocable: 'maybe'", "ship"),
    ("no-trigger", "Use when", "A shipping tool. Use when testing.", "A shipping tool.", "Use when testing."),
]


@pytest.mark.parametrize(("rule", "phrase", "cured", "flawed", "place"), EDITS)
def test_a_rules_remedy_cures_it(space, rule, phrase, cured, flawed, place):
    space.write({".claude/skills/ship/SKILL.md": GOOD.replace(place, flawed)})
    assert phrase in next(finding.remedy for finding in space.index(".").findings if finding.rule == rule)
    space.write({".claude/skills/ship/SKILL.md": GOOD.replace(place, cured)})
    assert space.index(".").findings == ()


def test_renaming_cures_a_misspelled_file(space):
    space.write({".claude/skills/ship/skill.md": SHIP})
    [finding] = [finding for finding in space.index(".").findings if finding.rule == "file-name"]
    follow(finding.remedy, Path(finding.path))
    assert space.index(".").findings == ()
