import json

import pytest
from support import marketplace, rules_of, skill

A = ".claude/skills/a/SKILL.md"
PLUGIN = {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit", "description": "A kit."})}
STEPS = "First reads the diff, then runs the tests, then writes a summary, and finally posts it."


@pytest.mark.parametrize(
    ("rule", "line", "files"),
    [
        ("name-form", 2, {".claude/skills/A_b/SKILL.md": skill("A_b")}),
        ("name-colon", 2, {"SKILL.md": skill("kit:a")}),
        ("name-mismatch", 2, {A: skill("b")}),
        ("field-too-long", 2, {A: skill("a" * 65)}),
        ("field-too-long", 3, {A: skill("a", "x" * 1025)}),
        ("field-too-long", 4, {A: skill("a", compatibility="x" * 501)}),
        ("missing-description", 1, {A: "---\nname: a\n---\n"}),
        ("file-encoding", 1, {A: "\ufeff" + skill("a")}),
        ("never-loaded", 1, {".claude/skills/group/a/SKILL.md": skill("a")}),
        ("never-loaded", 1, {".claude/skills/a.md": skill("a")}),
        ("agent-rejects", 4, {A: "---\nname: a\ndescription: Use when testing.\nargument-hint: [file]\n---\n"}),
        ("shadowed", 2, {A: skill("a"), ".agents/skills/a/SKILL.md": skill("a", body="Other.")}),
        ("duplicate", 2, {A: skill("a"), "skills/a/SKILL.md": skill("a")}),
        ("trigger-clash", 4, {A: skill("a", triggers=["/go"]), "skills/b/SKILL.md": skill("b", triggers=["/Go"])}),
        ("broken-link", 6, {A: skill("a", body="Read\n[this](gone.md).")}),
        ("broken-anchor", 5, {A: skill("a", body="[Up](#gone)")}),
        ("unpublished-link", 5, {A: skill("a", body="[Notes](../../../notes.md)"), "notes.md": ""}),
        ("broken-reference", 5, {**PLUGIN, "kit/skills/a/SKILL.md": skill("a", body="Use kit:gone next.")}),
        ("no-trigger", 3, {A: skill("a", "A helper.")}),
        ("workflow-description", 3, {A: skill("a", STEPS)}),
        ("oversized-body", 5, {A: skill("a", body="Line.\n" * 501)}),
    ],
)
def test_each_fault_is_found_at_its_line_with_a_remedy(space, rule, line, files):
    space.write(files)
    (finding,) = [finding for finding in space.index().findings if finding.rule == rule]
    assert finding.line == line
    assert finding.path in files
    assert finding.remedy


def test_what_only_looks_like_a_fault_is_none(space):
    body = "Use kit:b, kit:run, other:thing and `docker:latest`.\n\n```\n[sample](gone.md)\n```\n[B](../b/SKILL.md#use)"
    space.write({**PLUGIN, "kit/commands/run.md": "", "kit/skills/a/SKILL.md": skill("a", body=body, triggers=["/go"])})
    space.write({"kit/skills/b/SKILL.md": skill("b", "Use when baking.", "## Use", triggers=["/go"], priority=1)})
    assert space.index().findings == ()


def test_an_overlap_can_be_dismissed(space):
    wording = 'Use when the user asks to "rotate signing keys" or "renew a certificate" for the {} gateway.'
    space.write({f"skills/{name}/SKILL.md": skill(name, wording.format(name)) for name in ("red", "blue")})
    assert rules_of(space.index()) == ["overlap"]
    space.configure(roots=["."], dismissed_overlaps=[["red", "blue"]])
    assert rules_of(space.index()) == []


def test_severity_is_set_by_rule_and_by_path(space):
    space.write({f"{folder}/x/SKILL.md": skill(folder, f"Use when {folder}.") for folder in ("ours", "vendor", "old")})
    scoped = [{"paths": ["vendor/**"], "rules": {"all": False}}, {"paths": ["old"], "rules": {"name-mismatch": "info"}}]
    space.configure(roots=["."], rules={"name-mismatch": "error"}, path_rules=scoped)
    found = [(finding.path, finding.severity) for finding in space.index().findings]
    assert found == [("ours/x/SKILL.md", "error"), ("old/x/SKILL.md", "info")]


@pytest.mark.parametrize(
    ("text", "settings", "status"),
    [(skill("b"), {}, 0), (skill("b"), {"fail_on": "warning"}, 1), ("", {}, 1), ("", {"fail_on": "never"}, 0)],
    ids=["warning", "warning that fails", "error", "error that passes"],
)
def test_a_strict_build_fails_exactly_when_check_does(space, text, settings, status):
    space.write({A: text})
    space.configure(roots=["."], **settings)
    assert f"{A}:" in space.run("check", status=status).stdout
    space.mkdocs("build", "--strict", "--quiet", status=status)


def test_many_findings_are_summed_up(space):
    space.write({f"skills/{number}/SKILL.md": skill(f"n{number}", f"Use when {number}.") for number in range(40)})
    assert "30 more of [name-mismatch]" in space.run("check").stdout
    assert space.run("check", "--all").stdout.count("[name-mismatch]") == 40
    assert len(json.loads(space.run("check", "--format", "json").stdout)) == 40
    space.configure(roots=["."], fail_on="warning")
    assert len(space.run("build", "--strict", status=1).stderr.splitlines()) < 15
    assert not space.site.exists()


def test_annotations_are_escaped(space):
    space.configure(rules={"not-portable": "off"})
    space.write({"skills/a,b:%\n::error::/SKILL.md": skill("a")})
    (line,) = space.run("check", "--format", "github").stdout.splitlines()
    assert line.startswith(
        "::warning file=skills/a%2Cb%3A%25%0A%3A%3Aerror%3A%3A/SKILL.md,"
        "line=2,endLine=2,col=1,endColumn=7,title=name-mismatch::"
    )
    assert line.endswith("%0A" + "Give the folder the skill's name.")
