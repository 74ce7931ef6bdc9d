"""`catalog-gen export`, and the workflow that publishes it. tests/clients has the real agents install it."""

import json
import os
import subprocess
import sys

import pytest
import yaml
from sites import contents
from support import commit, git, marketplace, needs_posix, program, skill

from catalog_gen import limits

WORKFLOW = ".github/workflows/skill-catalog.yml"
HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/tools/stop.sh"}]}]}}


def entries(folder):
    listed = json.loads((folder / ".claude-plugin/marketplace.json").read_text())["plugins"]
    return {entry["name"]: entry for entry in listed}


def manifest(folder):
    return json.loads((folder / ".claude-plugin/plugin.json").read_text())


def test_collections_whole_plugins_and_libraries(space):
    space.write({"kit/scripts/run.sh": "#!/bin/sh\n", "common/shared.md": "Shared", "kit/.env": "KEY=1"})
    (space.project / "kit/scripts/run.sh").chmod(0o755)
    space.link("kit/notes.md", "../common/shared.md")
    space.link("kit/outside.md", space.home / "private.md")
    space.write({"~/private.md": "Private"})
    picked = {"name": "backend", "skills": ["kit:ship", "kit:spawn", "lint"]}
    space.configure(roots=[{"path": ".", "name": "tools"}], collections=[picked], exclude=["kit/drafts"])
    files = {
        "LICENSE": "Our terms",
        ".gitignore": "*.log\n.env\n",
        ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit", "version": "2"}),
        "kit/.claude-plugin/plugin.json": '{"name": "kit", "version": "1.0.0"}',
        "kit/skills/ship/SKILL.md": skill("ship", body="Run ${CLAUDE_PLUGIN_ROOT}/scripts/run.sh"),
        "kit/skills/spawn/SKILL.md": skill("spawn", body="Read ${CLAUDE_PLUGIN_ROOT}/agents/a.md"),
        "kit/skills/teach/SKILL.md": skill("teach", body="Write ${CLAUDE_PLUGIN_ROOT}/your-script.sh"),
        "kit/agents/a.md": skill("a"),
        "kit/drafts/plan.md": "Plans",
        "kit/debug.log": "Ignored",
        "skills/lint/SKILL.md": skill("lint", body="See [it](../../common/shared.md)."),
    }
    first = commit(space.project, files)
    said, out = space.run("export", "-d", "out").stderr, space.project / "out"
    assert list(entries(out)) == ["backend", "kit", "tools-skills", "catalog-lookup"]
    kit, backend = contents(out / "plugins/kit"), contents(out / "plugins/backend")
    assert {path for path in kit if not path.startswith("licenses/")} == {
        *(".claude-plugin/plugin.json", "PROVENANCE.json", "agents/a.md", "notes.md", "scripts/run.sh"),
        *("skills/ship/SKILL.md", "skills/spawn/SKILL.md", "skills/teach/SKILL.md"),
    }
    assert b"Our terms" in kit.values() and b"Our terms" in backend.values()
    assert "version" not in manifest(out / "plugins/kit") | entries(out)["kit"]
    assert json.loads(kit["PROVENANCE.json"])["origins"][0]["commit"] == first
    assert os.access(out / "plugins/backend/scripts/run.sh", os.X_OK) and "agents/a.md" not in backend
    for words in ("lacks `agents/a.md`", "lacks `../../common/shared.md`", "copies of `scripts/run.sh`", "`.env`"):
        assert words in said
    assert "your-script" not in said
    listed = json.loads((out / "plugins/catalog-lookup/skills/catalog-lookup/skills.json").read_text())
    assert {each["name"]: each["plugins"] for each in listed}["lint"] == ["tools-skills", "backend"]

    before = contents(out)
    commit(space.project, {"unrelated.txt": "Other work"})  # with the export, which must not become a source
    space.run("export", "-d", "out")
    assert contents(out) == before
    assert len(space.index().skills) == 4


def test_a_plugin_at_the_top_leaves_the_rest_of_the_repository(space):
    listed = marketplace(
        {"name": "top", "source": "./", "strict": False, "skills": ["./skills/a", "./more/c"], "dependencies": ["b"]},
        {"name": "b", "source": "./", "skills": ["./skills/b"]},
        {"name": "claude-inner", "source": "./plugins/inner"},
    )
    files = {f"{folder}/SKILL.md": skill(folder[-1]) for folder in ("skills/a", "skills/b", "more/c", "more/e")}
    files |= {".claude-plugin/marketplace.json": listed, "plugins/inner/skills/d/SKILL.md": skill("d")}
    files |= {"hooks/hooks.json": json.dumps(HOOKS), "tools/stop.sh": ". ../shell/lib.sh", "shell/lib.sh": ""}
    commit(space.project, files | {"billing/customers.csv": "Ann"})
    assert "`billing`" in space.run("export", ".", "-d", "../out").stderr
    assert list(entries(space.base / "out")) == [
        "top",
        "b",
        "team-claude-inner",
        "skill-catalog-skills",
        "catalog-lookup",
    ]
    top = space.base / "out/plugins/top"
    assert set(contents(top)) == {
        *(".claude-plugin/plugin.json", "PROVENANCE.json", "hooks/hooks.json", "tools/stop.sh", "shell/lib.sh"),
        *("skills/a/SKILL.md", "more/c/SKILL.md"),
    }
    assert (manifest(top)["skills"], manifest(top)["dependencies"]) == (["./skills", "./more/c"], ["b"])


def test_names_that_collide_are_told_apart(space):
    for name in "abc":
        files = {
            ".claude-plugin/plugin.json": '{"name": "kit"}',
            "skills/deploy/SKILL.md": skill("deploy", body=name),
        }
        commit(space.base / name, files)
    space.write({"skills/x/SKILL.md": skill("de ploy", body="x"), "skills/y/SKILL.md": skill("de-ploy", body="y")})
    found = []
    for names in ("ab", "acb"):
        space.configure(roots=["skills", *(f"../{name}" for name in names)])
        assert "[export-renamed]" in space.run("export", "-d", "out").stderr
        plugins = space.project / "out/plugins"
        found.append({f.read_text()[-1]: manifest(f.parents[2])["name"] for f in plugins.glob("kit*/skills/*/*.md")})
    assert found[0]["a"] == "kit" and found[0].items() < found[1].items() and len(set(found[1].values())) == 3
    assert sorted(file.read_text()[-1] for file in plugins.glob("*skills/skills/*/SKILL.md")) == ["x", "y"]


def test_it_replaces_only_its_own_and_refuses_personal_skills(space):
    space.write({"skills/a/SKILL.md": skill("a"), "~/.claude/skills/mine/SKILL.md": skill("mine"), "ours/x": ""})
    assert "home folder" in space.run("export", "-d", "out", status=2).stderr
    assert "left alone" in space.run("export", ".", "-d", "ours", status=2).stderr
    assert "holds a source" in space.run("export", "skills", "-d", "skills", status=2).stderr
    git(space.project, "init", "-q", "out")
    space.run("export", ".", "-d", "out")
    assert git(space.project / "out", "rev-parse", "--git-dir") == ".git"
    before = contents(space.project / "out")
    space.write({"skills/a/SKILL.md": skill("a", body="See ../../ours/x")})
    space.configure(roots=["."], rules={"export-incomplete": "error"})
    space.run("export", "-d", "out", status=1)
    assert contents(space.project / "out") == before


def test_a_plugin_that_is_refused_is_not_offered(space):
    space.configure(roots=["."], export={"name": "acme"}, rules={"over-limit": "warning"})
    files = {".claude-plugin/marketplace.json": marketplace(*({"name": n, "source": f"./{n}"} for n in ("big", "fit")))}
    files |= {f"{name}/skills/{name}/SKILL.md": skill(name) for name in ("big", "fit")}
    files |= {f"big/data/{number}": "" for number in range(limits.BUNDLE_FILES + 1)}
    commit(space.project, files | {"skills/own/SKILL.md": skill("own")})
    git(space.project, "remote", "add", "origin", "https://git.example.com/team/catalog.git")
    assert "`big` is not exported" in space.run("export", "-d", "out").stderr
    commands = {entry.name: "\n".join(entry.install) for entry in space.index().skills}
    assert "fit@acme" in commands["fit"] and "acme-skills@acme" in commands["own"]
    assert "@acme" not in commands["big"] and "plugin install big@" in commands["big"]


def test_it_says_what_a_collection_did_not_get(space):
    space.write({"skills/deploy/SKILL.md": skill("deploy")})
    space.configure(roots=["."], collections=[{"name": "backend", "skills": ["deploy", "depoly"]}])
    assert "[unknown-skill]" in space.run("export", "-d", "out").stderr


def test_the_lookup_tells_which_of_two_skills_is_the_replacement(space):
    commit(space.base / "pay", {f"skills/{name}/SKILL.md": skill(name) for name in ("deploy", "ship")})
    commit(space.base / "web", {"skills/deploy/SKILL.md": skill("deploy", body="Web")})
    annotation = {"skills": ["ship"], "replacement": {"name": "deploy", "source": "web"}}
    space.configure(roots=["../pay", "../web"], annotations=[annotation])
    space.run("export", "-d", "out")
    listed = json.loads((space.project / "out/plugins/catalog-lookup/skills/catalog-lookup/skills.json").read_text())
    (old,) = (each for each in listed if each["name"] == "ship")
    assert old["deprecated"] == "Use deploy from web instead."
    assert [each["plugins"] for each in listed if each["id"] == old["replacement"]] == [["web-skills"]]


def test_init_says_when_the_workflow_lacks_the_export(space):
    space.configure(roots=["."], export={"name": "acme"})
    for text, lacks in (("run: catalog-gen build", True), ("run: catalog-gen export -d out", False)):
        space.write({WORKFLOW: text})
        assert ("has no `export` job" in space.run("init").stderr) == lacks


@pytest.mark.parametrize("export", [{"name": "Our Skills"}, {"name": "agent-skills"}, {"branch": "a b"}])
def test_a_name_that_agents_would_refuse(space, export):
    space.configure(roots=["."], export=export)
    assert f"`export.{next(iter(export))}`" in space.run("export", "-d", "out", status=2).stderr


@needs_posix("a POSIX shell")
def test_the_workflow_commits_the_export_only_when_it_changed(space):
    origin = space.base / "origin.git"
    git(space.base, "init", "-q", "--bare", origin)
    space.configure(roots=["."], export={"name": "acme"})
    space.write({"skills/a/run.sh": ""})
    (space.project / "skills/a/run.sh").chmod(0o755)
    commit(space.project, {"skills/a/SKILL.md": skill("a")})
    git(space.project, "remote", "add", "origin", origin)
    git(space.project, "push", "-q", "origin", "main")
    space.run("init")
    jobs = yaml.safe_load((space.project / WORKFLOW).read_text())["jobs"]
    assert [name for name, job in jobs.items() if job["permissions"].get("contents") == "write"] == [
        "export",
        "propose",
    ]
    (exporting,) = (step for step in jobs["build"]["steps"] if step.get("name") == "Export")
    script = exporting["run"] + jobs["export"]["steps"][-1]["run"]
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])

    def publish(branch, attempt="1"):
        values = {"RUNNER_TEMP": str(space.base), "BRANCH": branch, "PATH": path, "BUILT_IN": "1"}
        values |= {"GITHUB_REF": "main", "GITHUB_SHA": git(origin, "rev-parse", "main"), "GITHUB_RUN_ATTEMPT": attempt}
        status = subprocess.run(["bash", "-ec", script], env=os.environ | values).returncode
        return status, git(origin, "rev-list", "--count", branch)

    assert [publish("marketplace"), publish("marketplace"), publish("main")] == [(0, "1"), (0, "1"), (1, "1")]
    space.write({"skills/a/SKILL.md": skill("a", body="New")})
    assert publish("marketplace", attempt="2") == (1, "1")  # Only this job was run again, with an old artifact.
    assert publish("marketplace") == (0, "2")
    assert git(origin, "ls-tree", "-r", "marketplace").count("100755") == 1
    assert subprocess.run([program("actionlint"), WORKFLOW]).returncode == 0
