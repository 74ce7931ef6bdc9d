"""What `check`, `--fix` and `diff` say of copies."""

import json
import shutil

import msgspec
import pytest
from support import commit, skill

OURS, COPY = "skills/deploy/SKILL.md", ".claude/skills/deploy/SKILL.md"
STEPS = "".join(f"Step {number} comes after step {number - 1}.\n" for number in range(30))
OLD = skill("deploy", body=f"{STEPS}See [the plan](plan.md) and [the chart](chart.md).\n")
NEW = skill("deploy", body=f"{STEPS}See [the chart](chart.md) and [lint](../lint/SKILL.md). Then !`date`\n")
SERVICES = {
    "current": NEW,
    "behind": OLD,
    "edited": skill("deploy", body=f"{STEPS}Wait.\n"),
    "stranger": skill("deploy", "Use when moving troops.", "March at dawn."),
}


@pytest.fixture
def hub(space):
    folder = space.base / "hub"
    commit(
        folder,
        {
            OURS: OLD,
            "skills/lint/SKILL.md": skill("lint", "Use when linting."),
            "skills/gone/SKILL.md": skill("gone", "Use when leaving."),
        },
    )
    shutil.rmtree(folder / "skills/gone")
    commit(folder, {OURS: NEW}, "2026-03-09")
    return folder


def services(space):
    for name, text in SERVICES.items():
        commit(space.base / name, {COPY: text})
    return [f"../{name}" for name in SERVICES]


def publish(space, *roots):
    space.write({"../index.json": msgspec.json.encode(space.index(*roots)).decode()})
    return space.base / "index.json"


def test_a_fault_is_told_once_and_each_copy_by_its_status(space, hub):
    roots = services(space)
    commit(space.base / "stranger", {".claude/skills/gone/SKILL.md": skill("gone", "Use when leaving.")})
    findings = space.index(hub, *roots).findings
    assert sorted((finding.repository, finding.rule) for finding in findings) == [
        ("behind", "outdated-copy"),
        ("current", "broken-link"),  # `lint` was not copied with it.
        ("edited", "drifted-copy"),
        ("hub", "broken-link"),
        ("hub", "runs-on-load"),
        ("stranger", "outdated-copy"),
    ]
    [remedy] = [finding.remedy for finding in findings if finding.repository == "behind"]
    assert "`skills/deploy` of hub" in remedy
    assert "also fixes `broken-link`" in remedy

    space.configure(roots=["../hub", *roots], rules={"runs-on-load": "error", "outdated-copy": False})
    found = [(finding.repository, finding.rule) for finding in space.index().findings]
    assert {("current", "runs-on-load"), ("hub", "runs-on-load"), ("behind", "broken-link")} <= set(found)


@pytest.mark.parametrize(
    ("name", "expected", "told"),
    [
        ("current", ["broken-link"], "Updates a copy of: deploy in hub"),
        ("behind", ["outdated-copy"], "Adds an outdated copy of: deploy in hub"),
        ("edited", ["drifted-copy"], "Edits a copy of: deploy in hub"),
        ("stranger", ["shadowed"], "No longer a copy of: deploy in hub"),
    ],
)
def test_a_service_is_checked_against_the_published_catalog(space, hub, name, expected, told):
    catalog = publish(space, hub)
    commit(space.project, {"README.md": ""} if name == "behind" else {COPY: OLD})
    space.write({COPY: SERVICES[name]})
    findings = json.loads(space.run("check", "--catalog", catalog, "--format", "json").stdout)
    assert [finding["rule"] for finding in findings] == expected
    review = space.run("diff", "--base", "HEAD", "--catalog", catalog).stdout
    assert told in review
    assert ("overrides" in review) == (name == "stranger")


def test_a_faithful_copy_does_not_answer_for_another_publishers_namesake(space, hub):
    commit(space.base / "rival", {OURS: SERVICES["stranger"]})
    (space.base / "index.json").write_bytes(msgspec.json.encode(space.index(hub, space.base / "rival")))
    commit(space.project, {COPY: NEW})
    findings = json.loads(space.run("check", "--catalog", space.base / "index.json", "--format", "json").stdout)
    assert [finding["rule"] for finding in findings] == ["broken-link"]  # Its link to `../lint` breaks only here.


def test_a_change_to_an_original_names_the_copies_that_it_leaves_behind(space):
    commit(space.project, {OURS: NEW})
    commit(space.base / "api", {COPY: NEW})
    catalog = publish(space, ".", "../api")
    space.write({OURS: NEW + "Wait.\n"})
    for arguments in (("--catalog", catalog), (".", "../api")):
        review = space.run("diff", "--base", "HEAD", *arguments).stdout
        assert f"Leaves 1 copy behind: api/{COPY}" in review
        assert "[shadowed]" not in review


def test_skills_that_nobody_publishes_drift_only_if_they_are_alike(space):
    roots = services(space)[1:]
    commit(space.base / "same", {COPY: OLD})
    drifted = [each.repository for each in space.index(*roots, "../same").findings if each.rule == "drifted-copy"]
    assert drifted == ["edited"]
    catalog = publish(space, *roots, "../same")
    for text, has_drifted in ((OLD, False), (NEW, True), (skill("deploy", body="Fly south."), False)):
        space.write({COPY: text})
        assert ("[drifted-copy]" in space.run("check", "--all", "--catalog", catalog).stdout) == has_drifted


def test_generated_mirrors_give_one_warning_at_their_source(space):
    text = "---\nname: a\ndescription: Use when: x\n---\nSee [this](gone.md).\n"
    space.write({f"{top}/skills/a/SKILL.md": text for top in (".agents", ".apm", ".claude", ".cursor")})
    warnings = [finding for finding in space.index(".").findings if finding.severity == "warning"]
    assert sorted(finding.rule for finding in warnings) == ["broken-link", "invalid-yaml"]
    assert {finding.path for finding in warnings} == {".apm/skills/a/SKILL.md"}
    assert all("`.claude/skills/a`" in finding.remedy for finding in warnings)


def test_fix_leaves_alone_what_an_installer_pins(space):
    files = {f".agents/skills/{name}/SKILL.md": skill(name, user_invocable=True) for name in ("ours", "pinned")}
    space.write(files | {"skills-lock.json": json.dumps({"skills": {"pinned": {"source": "acme/skills"}}})})
    done = space.run("check", ".", "--fix")
    assert [(space.project / path).read_text() == text for path, text in files.items()] == [False, True]
    assert "Left .agents/skills/pinned/SKILL.md alone" in done.stderr
    assert "Ask the authors of acme/skills" in done.stdout
