"""Findings, rows and pages say what the agents do, and say it alike."""

import json

import pytest
from support import commit, marketplace, skill

KIT = {
    ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./"}),
    ".claude-plugin/plugin.json": '{"name": "kit"}',
}
GERMAN = "Packt die Dateien für eine Lieferung. Wird verwendet, wenn der Benutzer danach fragt."


def found(index, rule):
    return [finding for finding in index.findings if finding.rule == rule]


@pytest.mark.parametrize(
    ("first", "second", "outcome", "are_builds"),
    [
        (".agents", ".codex", "Codex lists that one and this one, and prefers none.", True),
        (".claude", ".opencode", "OpenCode keeps whichever it happens to read last of", True),
        (".claude", ".github", "Copilot CLI uses this one.", True),
        (".agents", ".gemini", "Gemini CLI uses that one.", True),
        (".claude", "~/.claude", "Claude Code uses this one.", False),
    ],
)
def test_shadowed_says_what_the_agent_does(space, first, second, outcome, are_builds):
    space.write({f"{top}/skills/pack/SKILL.md": skill("pack", body=top) for top in (first, second)})
    [finding] = found(space.index(".", *([] if are_builds else ["~/.claude/skills"])), "shadowed")
    assert outcome in finding.message and "wins" not in finding.message
    assert ("builds for different agents" in finding.remedy) == are_builds


@pytest.mark.parametrize(
    ("name", "description", "severity"),
    [
        ("pack-de", GERMAN, "info"),
        ("pack", GERMAN, "info"),
        ("pack-zh-cn", "把文件打包以便交付。当用户要求打包时使用。", "info"),
        ("pack-es", "Use when packing an Elasticsearch index.", "warning"),
        ("liefern", GERMAN, "warning"),
    ],
)
def test_a_translation_out_of_the_scan_is_a_note(space, name, description, severity):
    space.write(KIT | {"skills/pack/SKILL.md": skill("pack"), f"skills/more/{name}/SKILL.md": skill(name, description)})
    assert [finding.severity for finding in found(space.index("."), "never-loaded")] == [severity]


def test_a_row_has_the_verdicts_of_the_copy_that_its_page_offers(space):
    flawed = "---\nname: pack\ndescription: Use when: testing\n---\n"
    space.write(KIT | {".claude/skills/pack/SKILL.md": flawed, "skills/pack/SKILL.md": skill("pack")})
    assert [finding.severity for finding in found(space.index("."), "shadowed")] == ["info"]
    space.run("build", ".", "-d", space.site)
    [row] = json.loads(next(space.site.rglob("listing.json")).read_text())["skills"]
    assert row["tier"] == "project" and "refused" not in row
    assert "rule=shadowed" not in (space.site / "index.html").read_text()


def test_a_second_entry_of_one_name_is_not_installed(space):
    entries = ({"name": "kit", "source": f"./{top}"} for top in ("one", "two"))
    space.write({".claude-plugin/marketplace.json": marketplace(*entries)})
    for top in ("one", "two"):
        space.write(
            {f"{top}/.claude-plugin/plugin.json": '{"name": "kit"}', f"{top}/skills/{top}/SKILL.md": skill(top)}
        )
    index = space.index(".")
    assert {e.name: e.agents["claude-code"].if_installed for e in index.skills} == {"one": "loaded", "two": "rejected"}
    assert [finding.rule for finding in index.findings if finding.severity == "warning"] == ["duplicate-plugin"]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [("this repository/skills/lint", ["other"]), ("other/skills/lint", ["this repository"]), ("skills/lint", [])],
)
def test_a_repositorys_name_confines_an_exclusion(space, pattern, left):
    for top in (space.project, space.base / "other"):
        commit(top, {"skills/lint/SKILL.md": skill("lint", top.name), "skills/kept/SKILL.md": skill("kept")})
    space.configure(roots=[".", "../other"], exclude=[pattern])
    names = {"project": "this repository", "other": "other"}
    assert [names[entry.description] for entry in space.index().skills if entry.name == "lint"] == left


def test_the_reports_on_builds_for_different_agents(space):
    tops = (".claude/", ".agents/", ".codex/", "")
    space.write(KIT | {f"{top}skills/pack/SKILL.md": skill("pack", body=top) for top in tops})
    space.run("build", ".", "-d", space.site)
    reports = space.site / "catalog/reports"
    assert "loads it as" not in (reports / "shadowing/index.html").read_text()  # Codex lists two
    assert "does not read" not in (reports / "never-loaded/index.html").read_text()  # each agent has a build
