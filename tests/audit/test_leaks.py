"""A marker is planted in everything private, and is found in no output of any command."""

import gzip
import io
import json
import zipfile

import pytest
from sites import contents, index_of
from support import ENGINES, commit, git, marketplace, names, skill, write

MARKER = "canary"
SECRET_NAMES = (
    *(".env", "prod.env", "token.json", "prod.tfvars", "prod.tfvars.json", "store.jks", ".aws/config"),
    *("license.env", "LICENSE.p12", "notice.keystore", "license.key", "licence.tfvars"),
)
KEY = f"-----BEGIN PRIVATE KEY-----\n{MARKER}{'A' * 64}\n"
SKILLS = ("skills/open", "plugins/kit/skills/tool", "docs/skills/guide")
PLUGINS = ("plugins/kit", "docs/plugins/shown")
PRIVATE_PLUGINS = ("plugins/held", "plugins/draft")  # The marketplace names them, so only their contents are marked.
SHELVES = ("skills", "plugins/kit/skills", "docs/skills", "elsewhere", "skills/open/inner")
EXCLUDE = [f"{MARKER}-excluded*/", f"{MARKER}-plugin/", "plugins/held/", "*.plan"]
IGNORE = f"{MARKER}-ignored*/\n*.log\nplugins/draft/\n"


def hidden_skill(shelf, kind):
    name = f"{MARKER}-{kind}-{SHELVES.index(shelf)}"
    return {f"{shelf}/{name}/SKILL.md": skill(name, f"Use for {MARKER}.", MARKER), f"{shelf}/{name}/more.md": MARKER}


def private_files(version):
    """A finding names a file that is left out, so only what these hold is marked. Each would be read as a server."""
    text = json.dumps({"mcpServers": {MARKER: {"command": f"{MARKER}{version}"}}})
    files = dict.fromkeys((*SECRET_NAMES, "notice.plan", "notice.log"), text) | {"NOTICE.txt": f"{KEY}{version}"}
    folders = ("", "skills/", *(f"{folder}/" for folder in (*SKILLS, *PLUGINS)))
    return {folder + name: text for folder in folders for name, text in files.items()}


def public_files(version):
    files = {f"{folder}/SKILL.md": skill(folder.split("/")[-1], body=f"Step {version}.") for folder in SKILLS}
    for folder in PLUGINS:
        manifest = {"name": folder.split("/")[-1], "mcpServers": ["./token.json", "./notice.plan", "./notice.log"]}
        hook = {"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/prod.env"}
        files[f"{folder}/.claude-plugin/plugin.json"] = json.dumps(manifest)
        files[f"{folder}/hooks/hooks.json"] = json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}})
        files[f"{folder}/run.sh"] = f"echo {version}"
    listed = ({"name": folder.split("/")[-1], "source": f"./{folder}"} for folder in (*PLUGINS, *PRIVATE_PLUGINS))
    return files | {"LICENSE": "MIT", "docs/own.md": "# Own", ".claude-plugin/marketplace.json": marketplace(*listed)}


def plant(top):
    """Leaves a history that speaks of private skills, and a change to every file that is not yet committed."""

    def record(subject, files):
        write(top, files)
        git(top, "add", "-A")
        git(top, "commit", "-qm", subject)

    write(top, {f"plugins/{MARKER}-plugin/.claude-plugin/plugin.json": "{}"})
    commit(top, public_files(0) | private_files(0) | {"skills/open/.secrets/inner/SKILL.md": skill(MARKER)})
    for number, shelf in enumerate(SHELVES):
        for kind in ("excluded", "ignored", "excluded-gone"):
            record(f"Touch a {MARKER}", hidden_skill(shelf, kind) | {"skills/open/step.md": f"{shelf} {kind}"})
        git(top, "rm", "-rq", f"{shelf}/{MARKER}-excluded-gone-{number}")
        git(top, "rm", "-rq", "--cached", f"{shelf}/{MARKER}-ignored-{number}")
        git(top, "commit", "-qm", f"Drop a {MARKER}")
        write(top, {".git/info/exclude": f"{MARKER}-ignored-[0-{number}]/"})
        for kind in ("excluded", "ignored", "excluded-gone"):
            record(f"Borrow from {MARKER}-{kind}-{number}", {"skills/open/step.md": f"{kind} {shelf}"})
    write(top, {".git/info/exclude": ""})
    git(top, "rm", "-q", "--cached", "--", *(name for name in private_files(0) if name.endswith(".log")))
    (top / "docs/linked").symlink_to(f"../elsewhere/{MARKER}-excluded-3")
    (top / "docs/linked.md").symlink_to(f"../elsewhere/{MARKER}-excluded-3/more.md")
    record("Polish the steps", public_files(1) | {".gitignore": IGNORE})
    write(top, public_files(2) | private_files(2))
    for folder in PRIVATE_PLUGINS:
        write(top / folder, {"README.md": MARKER, "commands/go.md": MARKER, f"skills/{MARKER}/SKILL.md": skill(MARKER)})
    for shelf in SHELVES:
        write(top, dict.fromkeys(hidden_skill(shelf, "excluded"), skill(MARKER)))


def unpacked(name, data):
    yield name, name.encode() + data
    if data.startswith(b"PK\3\4"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        for inner in archive.namelist():
            yield from unpacked(f"{name}/{inner}", archive.read(inner))
    elif data.startswith(b"\x1f\x8b"):
        yield from unpacked(name, gzip.decompress(data))


def leaks(outputs):
    """Each with the text around the marker."""
    found = {}
    for name, data in (inner for output in outputs.items() for inner in unpacked(*output)):
        if (at := data.lower().find(MARKER.encode())) >= 0:
            found[name] = data[max(at - 80, 0) : at + 80]
    return found


def printed(space, *arguments):
    done = space.run(*arguments, status=(0, 1))
    assert "Traceback" not in done.stdout
    return {" ".join(map(str, arguments)): (done.stdout + done.stderr).encode()}


def configure(space, kind, **settings):
    top = space.base / "remote" if kind == "git" else space.project
    plant(top)
    roots = {"whole": ["."], "parts": ["skills", "plugins", "docs/skills", "docs/plugins"], "git": [top.as_uri()]}
    space.configure(roots=roots[kind], exclude=EXCLUDE, **settings)


@pytest.mark.parametrize(
    ("kind", "engine"), [("whole", "mkdocs"), ("git", "mkdocs"), *(("parts", engine) for engine in ENGINES)]
)
def test_the_site_holds_nothing_private(space, kind, engine):
    configure(space, kind, engine=engine)
    assert leaks(printed(space, "build") | contents(space.site)) == {}
    assert {entry["name"] for entry in index_of(space.site)["skills"]} == {"open", "tool", "guide"}
    assert "Polish the steps" in (space.site / "changes.xml").read_text("utf-8")
    assert kind == "git" or (space.site / "own/index.html").exists()


@pytest.mark.parametrize("kind", ["whole", "parts", "git"])
def test_no_other_command_gives_anything_private(space, kind):
    configure(space, kind)
    exported = space.base / "exported"
    commands = [("export", "-d", exported), ("index",), ("check", "--format", "json")]
    commands += [("resolve", "open"), ("match", "use when testing")]
    commands += [("diff", "--base", "HEAD", "--format", form) for form in ("markdown", "json") if kind != "git"]
    outputs = {}
    for command in commands:
        outputs |= printed(space, *command)
    assert leaks(outputs | contents(exported)) == {}
    assert all(b"open" in text for command, text in outputs.items() if not command.startswith("export"))
    assert b"MIT" in b"".join(contents(exported).values())


def test_excluding_the_docs_folder_keeps_the_sites_own_pages(space):
    space.write({"a/SKILL.md": skill("a"), "docs/terms/skill.md": "# Skill", "docs/hr/SKILL.md": skill(MARKER)})
    space.configure(roots=["."], exclude=["docs/"])
    assert "without 1 skill" in space.run("build").stderr
    assert leaks(contents(space.site)) == {}
    assert (space.site / "terms/skill/index.html").exists()


def test_a_subject_does_not_name_an_ignored_skill_that_was_never_committed(space):
    files = {"skills/a/SKILL.md": skill("a"), f"drafts/{MARKER}/SKILL.md": skill(MARKER), ".gitignore": "drafts/"}
    commit(space.project, files)
    git(space.project, "commit", "--amend", "-qm", f"Split a from {MARKER}")
    space.run("build", ".")
    assert leaks(contents(space.site)) == {}


def test_a_skill_among_secrets_is_named_as_left_out(space):
    space.write({"a/SKILL.md": skill("a"), ".secrets/b/SKILL.md": skill("b")})
    index = space.index(".")
    assert names(index.skills) == ["a"]
    assert [(finding.rule, finding.path) for finding in index.findings] == [("private-file", ".secrets/b/SKILL.md")]
