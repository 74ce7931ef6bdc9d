"""`check --fix` and `--diff`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import commit, git, needs_posix

from catalog_gen.model.fixes import Fix
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.frontmatter.facts import read_facts
from catalog_gen.parse.frontmatter.fixes import FIXABLE, fix_flaws
from catalog_gen.publish.fixes import write_fix

BROKEN, FIXED = (f"---\nname: a\ndescription: {text}\n---\nBody" for text in ("Use when: x", '"Use when: x"'))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file() and ".git" not in p.parts}


@pytest.mark.parametrize(
    ("typed", "fixed"),
    [
        ("description: Use when:  café ", 'description: "Use when:  café" '),
        ('description: Say: "it\'s" C:\\x', "description: 'Say: \"it''s\" C:\\x'"),
        ("description: Use: a\n  or b\n# kept", 'description: "Use: a\n  or b"\n# kept'),
        ("description:\n  Use when: a", 'description:\n  "Use when: a"'),
        ("description: [WIP] Ships", 'description: "[WIP] Ships"'),
        ("description: [town]", 'description: "[town]"'),
        ("description: Fix #4 # now", 'description: "Fix #4 # now"'),
        ("description: #1 tool", 'description: "#1 tool"'),
        ("argument-hint: [a] [b]  # kept", 'argument-hint: "[a] [b]"  # kept'),
        ("argument-hint: [a]", 'argument-hint: "[a]"'),
        ("ticket: see #4 # kept", 'ticket: "see #4" # kept'),
        ("triggers: [/go, @ops]", 'triggers: [/go, "@ops"]'),
        ("triggers:\n  - fix #4\n  - go # kept", 'triggers:\n  - "fix #4"\n  - go # kept'),
        ("metadata:\n  a: b: c\n  d: e", 'metadata:\n  a: "b: c"\n  d: e'),
        ("version: 1 # kept", None),
        ("allowed-tools: Read #Bash", None),
        ("deprecated: false #soon", None),
        ("tags: [a, b", None),
        ("description: x\n\t", None),
        ("description: Use: x\n\t\t\nother: y", 'description: "Use: x"\n\t\t\nother: y'),
        ("description: |\n  Use: a #4", None),
    ],
)
@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8"), ("\r\n", "cp1252")])
def test_only_quotes_are_added(typed, fixed, end, encoding):
    before, after = (
        f"---\nname: a\n{entry}\n---\nNote: a #4\n".replace("\n", end).encode(encoding)
        for entry in (typed, fixed or typed)
    )
    assert fix_flaws(before, FIXABLE)[0] == after
    assert fix_flaws(after, FIXABLE) == (after, ())


def test_the_frontmatter_comes_first_and_a_comment_is_kept():
    data = "\ufeff\r\n<!-- mine -->\r\n--- \r\nname: a\r\n---".encode()
    assert fix_flaws(data, FIXABLE)[0] == b"---\r\nname: a\r\n---\r\n<!-- mine -->\r\n"
    assert fix_flaws(data, ["bom"])[0] == data[3:]
    assert fix_flaws(BROKEN.encode("utf-16"), FIXABLE)[1] == ()


PIECES = ["a", "b c", ": ", ":", "[", "]", "{", "}", ", ", '"', "'", "\\", "é", "@", "*a", "&a ", " ", "\n  ", "\n  - "]
VALUES = st.lists(st.sampled_from([*PIECES, " #4", " # x", "\n\t", "\t"]), min_size=1, max_size=5).map("".join)
KEYS = st.sampled_from(["name", "description", "when_to_use", "argument-hint", "tags", "metadata", "other"])


@settings(max_examples=500)
@example({"name": "*a", "description": "&a : "}, "", "\n")
@given(
    st.dictionaries(KEYS, VALUES, min_size=1, max_size=4),
    st.sampled_from(["", "\ufeff", "\n", "\ufeff \n"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_the_catalog_reads_the_same_skill_afterwards(fields, above, end):
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    data = f"{above}---\n{header}---\nBody: #1\n".replace("\n", end).encode()
    fixed, gone = fix_flaws(data, FIXABLE)
    before, after = parse_document(data), parse_document(fixed)
    assert fix_flaws(fixed, FIXABLE) == (fixed, ())
    assert (fixed != data) == bool(gone)
    assert data.translate(None, b"\"'").endswith(fixed.translate(None, b"\"'"))
    assert after.body == before.body
    cut = {flaw.line for flaw in gone if flaw.kind == "comment"}
    whole = [key for key, field in before.fields.items() if cut.isdisjoint(range(field.line, field.last_line + 1))]
    facts = [
        read_facts(type(each)({key: each.fields[key] for key in whole}), None, "folder") for each in (before, after)
    ]
    assert facts[0] == facts[1]


@needs_posix("file modes")
def test_the_patch_and_the_fix_agree_and_the_second_run_does_nothing(space):
    files = {
        "skills/a/skill.md": "\ufeff" + BROKEN.replace("\n", "\r\n"),
        'skills/b "é"/SKILL.md': "<!-- c -->\n" + BROKEN,
        "skills/c/Skill.md": FIXED,
    }
    commit(space.project, files)
    (space.project / "skills/a/skill.md").chmod(0o750)
    copy = shutil.copytree(space.project, space.base / "copy")
    with open(space.base / "patch", "wb") as patch:
        assert space.start("check", "--diff", stdout=patch, stderr=None).wait() == 0
    assert contents(space.project) == contents(copy)
    git(copy, "apply", space.base / "patch")
    done = space.run("check", "--fix", "--fail-on", "warning", status=1)
    assert "Fixed 3 files." in done.stderr
    assert "name-mismatch" in done.stdout
    assert "invalid-yaml" not in done.stdout
    assert contents(space.project) == contents(copy)
    fixed = space.project / "skills/a/SKILL.md"
    assert (fixed.read_bytes(), fixed.stat().st_mode & 0o777) == (FIXED.replace("\n", "\r\n").encode(), 0o750)
    assert "Nothing to fix." in space.run("check", "--fix").stderr


def test_only_what_was_asked_for_is_touched(space):
    home, plugin = "~/.claude/skills/a/SKILL.md", "~/.claude/plugins/cache/m/p/1/skills/a/SKILL.md"
    kept = [home, plugin, "tests/fixtures/a/SKILL.md", "old/a/SKILL.md", "off/a/skill.md", "skills/two/skill.md"]
    space.write(dict.fromkeys([*kept, "../elsewhere/a/SKILL.md"], BROKEN) | {"skills/two/SKILL.md": FIXED})
    space.write({"pages/skill.md": "---\ntitle: About: skills\n---\n"})
    space.link(".claude/skills/a/SKILL.md", space.base / "elsewhere/a/SKILL.md")
    space.link(".claude/skills/mine", space.home / ".claude/skills/a")
    space.link(".claude/skills/plugins", space.home / ".claude/plugins/cache/m/p/1/skills/a")
    space.configure(exclude=["old"], path_rules=[{"paths": ["off"], "rules": {"all": "off"}}])
    before = contents(space.project), contents(space.home)
    assert "Fixed 1 file." in space.run("check", "--fix").stderr
    assert (space.base / "elsewhere/a/SKILL.md").read_text() == FIXED
    assert (space.project / ".claude/skills/a/SKILL.md").is_symlink()
    assert [str(p) for p, data in contents(space.project).items() if before[0][p] != data] == [
        ".claude/skills/a/SKILL.md"
    ]
    assert contents(space.home) == before[1]
    commit(space.base / "remote", {"skills/a/SKILL.md": BROKEN})
    done = space.run("check", "--fix", space.home / ".claude", (space.base / "remote").as_uri())
    assert "Fixed 1 file." in done.stderr
    assert (space.home / home[2:]).read_text() == FIXED


def test_a_write_never_loses_another_file_or_a_later_edit(tmp_path):
    for name in ("skill.md", "SKILL.md"):
        (tmp_path / name).write_text(name)
    file = str(tmp_path / "skill.md")
    for fix in Fix(file, "", renamed=True), Fix(file, "", BROKEN.encode(), *fix_flaws(BROKEN.encode(), FIXABLE)):
        with pytest.raises(OSError, match=r"another|meanwhile"):
            write_fix(fix)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {n: n for n in ("skill.md", "SKILL.md")}


def test_a_rename_that_the_file_system_ignores_is_not_claimed(tmp_path, monkeypatch):
    (tmp_path / "skill.md").write_text(FIXED)
    monkeypatch.setattr(Path, "rename", lambda file, target: target)
    with pytest.raises(OSError, match="kept its old name"):
        write_fix(Fix(str(tmp_path / "skill.md"), "", renamed=True))


def test_a_file_that_something_links_to_keeps_its_name(space):
    links = {
        "skills/beside/ref.md": "[Back](skill.md#use)",
        "skills/below/docs/ref.md": "[Back](skill.md)",
        "skills/variable/ref.md": "[Back](${CLAUDE_SKILL_DIR}/skill.md)",
        "skills/free/ref.md": "[Other](../other/skill.md), [mine](SKILL.md) and `skill.md`",
        "README.md": '<a href="/skills/readme/skill.md">Read</a>',
    }
    names = ["beside", "below", "variable", "other", "readme", "symlink", "free"]
    commit(space.project, links | {f"skills/{name}/skill.md": FIXED for name in names})
    space.link("skills/symlink/README.md", "skill.md")
    assert "Fixed 1 file." in space.run("check", "skills", "--fix").stderr
    assert [name for name in names if "SKILL.md" in os.listdir(space.project / "skills" / name)] == ["free"]


def test_what_a_killed_fix_leaves_is_never_shipped_and_the_next_run_removes_it(space):
    space.write({"skills/a/SKILL.md": BROKEN})
    space.configure(roots=["skills"])
    dying = "import os; os.fsync = os._exit; from catalog_gen.hosts.cli import main; main()"
    subprocess.run([sys.executable, "-c", dying, "check", "--fix"], cwd=space.project)
    assert len(os.listdir(space.project / "skills/a")) == 2
    space.run("export", "-d", "out")
    shipped = [path for path in contents(space.project / "out") if path.parent.name == "a"]
    assert [path.name for path in shipped] == ["SKILL.md"]
    space.run("check", "--fix")
    assert contents(space.project / "skills/a") == {Path("SKILL.md"): FIXED.encode()}
