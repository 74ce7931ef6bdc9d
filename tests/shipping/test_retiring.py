"""What may not leave in an export, how a plugin is retired, and whether what arrives works."""

import json
import re
import shutil

import pytest
import yaml
from sites import contents
from support import commit, git, marketplace, skill

from catalog_gen.parse.frontmatter.document import parse_document

KIT = {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}


def exported(space):
    space.run("export", "-d", "../out")
    return contents(space.base / "out")


def names_in(files):
    return [entry["name"] for entry in json.loads(files[".claude-plugin/marketplace.json"])["plugins"]]


@pytest.mark.parametrize(
    "raised",
    [{"rules": {"runs-on-load": "error"}}, {"path_rules": [{"paths": ["skills"], "rules": {"runs-on-load": "error"}}]}],
)
def test_a_rule_raised_to_error_stops_the_export(space, raised):
    space.configure(roots=["."], fail_on="never", **raised)
    commit(space.project, {"skills/pack/SKILL.md": skill("pack"), "skills/broken/SKILL.md": "---\nname: x\n"})
    before = exported(space)
    space.write({"skills/pack/SKILL.md": skill("pack", body="State: !`echo forbidden`")})
    assert "[runs-on-load]" in space.run("export", "-d", "../out", status=1).stderr
    assert contents(space.base / "out") == before


def test_a_retired_plugin_is_exported_empty(space):
    commit(space.project, KIT | {"kit/skills/scan/SKILL.md": skill("scan")})
    settings = {"roots": ["."], "collections": [{"name": "crew", "skills": ["scan"]}]}
    space.configure(**settings, export={"retired": ["kit", "gone", "kit"]})
    files = exported(space)
    assert names_in(files) == ["crew", "catalog-lookup", "gone", "kit"]
    assert [path for path in files if path.startswith("plugins/kit/")] == ["plugins/kit/.claude-plugin/plugin.json"]
    space.configure(**settings, export={"only": "collections", "retired": ["kit"]})
    assert names_in(exported(space)) == ["crew", "kit"]
    space.configure(**settings, export={"retired": ["claude-kit"]})
    assert "`team-claude-kit`" in space.run("export", "-d", "../out", status=2).stderr


def test_a_deprecation_reaches_the_copy_however_it_was_saved(space):
    saved = {
        "plain": skill("plain", metadata={"version": "1.0"}, **{"user-invocable": False}).encode(),
        "long": skill("long", "😀 word " * 146).encode(),
        "windows": skill("windows", "Café").replace("\n", "\r\n").encode("cp1252"),
        "wide": skill("wide").encode("utf-16"),
        "marked": b"\xef\xbb\xbf<!-- a -->\n" + skill("marked").encode(),
        "colon": b"---\nname: colon\ndescription: Use when: a --- b\nuser-invocable: false\n---\nDo the thing.\n",
        "flow": b"---\n{name: flow, description: &d Flows., when_to_use: *d}\n---\nDo the thing.\n",
        "folded": b"---\nname: folded\ndescription: >\n  One\n  two.\nlicense:\n---\nDo the thing.\n",
    }
    commit(space.project, KIT | {f"kit/skills/{name}/SKILL.md": skill(name) for name in (*saved, "new")})
    for name, data in saved.items():
        (space.project / f"kit/skills/{name}/SKILL.md").write_bytes(data)
    annotation = {"skills": list(saved), "deprecated": 'Old: "slow" !`date` ' * 60, "replacement": "new"}
    space.configure(roots=["."], annotations=[annotation], collections=[{"name": "crew", "skills": list(saved)}])
    files = exported(space)
    for plugin in ("kit", "crew"):
        headers = {}
        for name in saved:
            data = files[f"plugins/{plugin}/skills/{name}/SKILL.md"]
            _, header, body = data.decode().split("---", 2)
            headers[name] = yaml.safe_load(header)
            assert headers[name]["name"] == name and not parse_document(data).flaws
            for text in (headers[name]["description"], body):
                assert "Deprecated" in text and "Use kit:new instead. It is in the plugin kit@" in text
            assert body.endswith("Do the thing.\n") and "!`" not in body
        assert headers["plain"]["metadata"] == {"version": "1.0"} and headers["flow"]["when_to_use"] == "Flows."
        assert headers["plain"]["user-invocable"] is headers["colon"]["user-invocable"] is False
    assert files["plugins/kit/skills/new/SKILL.md"] == skill("new").encode()


def test_what_a_skill_names_in_vain_and_what_a_collection_lacks(space):
    body = "```\nsubagent_type: kit:scanner\n```\nRun /tidy, `kit:pack` and the skill `pack`. A scanner runs /kit:scan."
    files = {f"kit/{path}.md": skill("scanner") for path in ("agents/scanner", "commands/tidy")}
    files |= {"kit/skills/scan/SKILL.md": skill("scan", body=body), "kit/skills/pack/SKILL.md": skill("pack")}
    files |= {"LICENSE": "Our terms, unlike the MIT License", "kit/LICENSE.txt": "MIT License\n"}
    files |= {"kit/skills/pack/COPYING": "  Apache License\n Version 2.0\n", "skills/lone/SKILL.md": skill("lone")}
    commit(space.project, KIT | files)
    git(space.project, "remote", "add", "origin", "https://github.com/acme/skills")
    space.configure(roots=["."], collections=[{"name": "crew", "skills": ["scan", "pack", "nothing"]}])
    lost = "the subagent `kit:scanner` and the command `tidy`, which"
    assert f"It names {lost} `crew`" in space.run("export", "-d", "../out").stderr
    space.run("build")

    def page(pattern):
        return next(space.site.glob(f"{pattern}/index.html")).read_text()

    assert "<code>nothing</code> matches no skill" in page("catalog/collections/crew")
    for pattern in ("catalog/collections/crew", "skills/scan-*"):
        assert "the subagent <code>kit:scanner</code>" in page(pattern)
    for name, kind, path in (
        ("scan", "MIT, in ", "kit/LICENSE.txt"),
        ("pack", "Apache License Version 2.0, in ", "COPYING"),
    ):
        url = re.search(f'<dd>{kind}<a href="([^"]+)">{path}<', page(f"skills/{name}-*"))[1]
        assert (next(space.site.glob(f"skills/{name}-*")) / url / "index.html").is_file()
    assert re.search(r'<dd><a href="https://github.com/acme/skills/blob/\w+/LICENSE">', page("skills/lone-*"))


def test_what_is_not_included_stays_out_of_a_whole_plugin(space):
    listed = marketplace({"name": "kit", "source": "./kit"}, {"name": "inner", "source": "./kit/inner"})
    files = {".claude-plugin/marketplace.json": listed, "kit/skills/scan/SKILL.md": skill("scan", body="Use kit:pack.")}
    files |= {"kit/skills/pack/SKILL.md": skill("pack"), "kit/inner/skills/far/SKILL.md": skill("far")}
    commit(space.base / "vendor", files)
    space.configure(roots=[{"path": "../vendor", "include": ["kit:*"]}])
    assert not [path for path in exported(space) if "inner" in path]
    space.configure(roots=[{"path": "../vendor", "include": ["scan"]}])
    assert "It names the skill `kit:pack`" in space.run("export", "-d", "../out").stderr


def statuses(space):
    (space.base / "index.json").write_text(space.run("index", "--format", "json").stdout)
    (space.base / "user").mkdir(exist_ok=True)
    done = space.run("status", "--catalog", space.base / "index.json", "--format", "json", cwd=space.base / "user")
    return {row["name"]: row["status"] for row in json.loads(done.stdout)}


def test_status_of_plugins_from_the_export(space):
    names = "same", "dated", "gone", "lost"
    files = {f"skills/{name}/SKILL.md": skill(name) for name in names} | {"LICENSE": "Ours"}
    commit(space.project, KIT | files | {"kit/skills/scan/SKILL.md": skill("scan"), "kit/agents/a.md": skill("a")})
    collections = [{"name": name, "skills": [name]} for name in names]
    space.configure(roots=["."], collections=collections, export={"name": "acme"})
    installed = names_in(exported(space))
    for name in installed:
        shutil.copytree(space.base / "out/plugins" / name, space.home / f".codex/plugins/cache/acme/{name}/local")
    space.write({"~/.codex/config.toml": "".join(f'[plugins."{name}@acme"]\nenabled = true\n' for name in installed)})
    assert statuses(space) == {f"{name}@acme": "current" for name in installed}
    commit(space.project, {"kit/agents/a.md": skill("a", body="Changed.")})
    annotations = [{"skills": ["dated"], "deprecated": True}]
    export = {"name": "acme", "retired": ["gone"]}
    space.configure(roots=["."], collections=collections[:2], annotations=annotations, export=export)
    expected = {"same": "current", "kit": "outdated", "dated": "deprecated", "gone": "retired", "lost": "removed"}
    assert statuses(space).items() >= {f"{name}@acme": status for name, status in expected.items()}.items()


def test_status_sees_past_metadata_that_an_installer_added(space):
    edits = {"same": ("", ""), "body": ("Do", "Undo"), "field": ("testing", "resting"), "own": ("ours", "theirs")}
    space.configure(roots=["skills"])
    for name, edit in edits.items():
        header = f"name: {name}\nversion: 1.10 # soon\ndescription: 'Use when testing.'\nmetadata: {{team: ours}}\n"
        space.write({f"skills/{name}/SKILL.md": f"---\n{header}---\n\nDo it."})
        fields = yaml.safe_load(header)
        fields["metadata"] |= {"github-path": f"skills/{name}", "installed-by": "another"}
        copy = f"---\n{yaml.safe_dump(fields, indent=4)}---\nDo it.\n"
        space.write({f"~/.agents/skills/{name}/SKILL.md": copy.replace(*edit)})
    assert statuses(space) == {"same": "current", "body": "edited", "field": "edited", "own": "edited"}


def test_a_retired_plugin_is_offered_nowhere(space):
    commit(space.project, KIT | {f"kit/skills/{name}/SKILL.md": skill(name) for name in ("scan", "gone")})
    git(space.project, "remote", "add", "origin", "https://github.com/acme/skills.git")
    space.write({"docs/index.md": "# Home\n"})
    space.configure(roots=["."], collections=[{"name": "crew", "skills": ["scan"]}], export={"retired": ["kit"]})
    space.run("build")
    site = contents(space.project / "site")
    entries = {entry["name"]: entry for entry in json.loads(site["index.json"])["skills"]}
    assert entries["scan"]["install"]
    assert not entries["gone"].get("install")
    assert b"It is retired" in site[f"{entries['gone']['url']}index.html"]
    offers = {path: data for path, data in site.items() if ".well-known" in path or path == "llms.txt"}
    assert not [path for path, data in offers.items() if "gone" in path or b"gone" in data]
    assert not [path for path, data in site.items() if b"install kit@" in data or b"--skill gone" in data]


def test_a_misplaced_project_skill_is_not_exported(space):
    folders = ".claude/skill/payroll", "apps/web/.agents/pension", "skills/pack"
    commit(space.project, {f"{folder}/SKILL.md": skill(folder.rpartition("/")[2]) for folder in folders})
    space.configure(roots=["."])
    assert {path.split("/")[-2] for path in exported(space) if path.endswith("/SKILL.md")} == {"pack", "catalog-lookup"}
