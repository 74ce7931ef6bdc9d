"""The pages about copies, and the commands on them."""

import html
import json
import re
import shlex
import subprocess

import pytest
from sites import dead_links, entry, page, served, text
from support import REPOSITORY, commit, git, needs_posix, program, require, skill

from catalog_gen.model.origins import CopyOrigin, InstallRecord, Original
from catalog_gen.query.install.updates import update_of

STEPS = "".join(f"Check gauge {number} before step {number}.\n" for number in range(30))
TOKEN = "ghp_" + "Zq8Lw3Xv9Tn2Kb7Rm4Hd6Fs1Jc5Yp0GaUe3B"
HERE = ".claude/skills/deploy/SKILL.md"


def deploy(last, **fields):
    return skill("deploy", body=f"{STEPS}{last}\n", **fields)


def build(space, hub, **services):
    """`hub` has the files of each commit."""
    for month, files in enumerate(hub, 1):
        commit(space.base / "hub", files, f"2026-0{month}-01")
    for name, files in services.items():
        commit(space.base / name, files | {"CODEOWNERS": f"* @acme/{name}\n"})
    space.run("build", "../hub", *(f"../{name}" for name in services))


def page_of(space, repository, name="deploy"):
    return page(space.site, entry(space.site, name, repository=repository)["url"])


def rows(markup):
    return [text(row) for row in re.findall(r"<tbody data-cg-item.*?</tbody>", markup, re.S)]


def changed_lines(markup):
    """For each diff, by its title."""
    diffs = re.findall(r'id="cg-diff-\w+" open><summary>(.*?)</summary>.*?</div></div>(.*?)</details>', markup, re.S)
    changed = re.compile(r'data-line="(?:added|removed)">(.*?)</div>')
    return {title: [re.sub("<.*?>", "", line) for line in changed.findall(lines)] for title, lines in diffs}


def test_who_has_which_version(space):
    old, new = deploy("Wait ten minutes."), deploy("Wait an hour.")
    marked = deploy("Wait ten minutes.\nTell Ann.", metadata={"github-repo": "https://github.com/acme/hub"})
    lint = {".claude/skills/lint/SKILL.md": skill("lint", body="Run the linter on every file that changed.")}
    build(
        space,
        [{"skills/deploy/SKILL.md": old}, {"skills/deploy/SKILL.md": new}],
        api={HERE: new} | lint,
        billing={HERE: marked} | lint,
        cart={HERE: old},
        desk={HERE: old},
        stranger={HERE: skill("deploy", "Opens parachutes.", "Pull the red cord.")},
    )
    original, report = page_of(space, "hub"), page(space.site, "catalog/reports/copies")
    cart, _, billing, api = rows(original)
    assert re.search(r"@acme/cart outdated 2026-01-01 1 version behind .* --agent claude-code -y", cart)
    assert re.search(r"edited 2026-01-01 The original has changed since.*gh skill install.*loses the edits", billing)
    assert "current 2026-02-01" in api
    assert changed_lines(original) == {
        "What it is missing: cart, desk": ["Wait ten minutes.", "Wait an hour."],
        "Its edits: billing": ["Tell Ann."],
    }
    assert [row.partition("from hub ")[2] for row in rows(report)] == rows(original)
    assert re.search(r"Copied, and not published.* lint api commonest version billing same", text(report))
    copy = text(page_of(space, "cart"))
    assert "An outdated copy of deploy from hub" in copy
    assert "Overrides skills/" not in copy
    assert not re.search("Shadowed|Overridden", text(original))
    assert "cart" not in text(
        page(space.site, "catalog/reports/overrides") + page(space.site, "catalog/reports/shadowing")
    )
    assert not dead_links(space.site)

    printed = space.run("status", "--catalog", space.site, "--format", "json", cwd=space.base / "cart").stdout
    assert json.loads(printed)[0]["command"] in cart


def test_a_token_that_an_old_version_held_is_not_published(space):
    old = deploy(f"Use {TOKEN} to sign in.")
    versions = [{"skills/deploy/SKILL.md": each} for each in (old, deploy("Ask for a key.\nKeep it safe.\nSign in."))]
    build(space, versions, cart={HERE: old}, desk={HERE: deploy("Use nothing to sign in.")})
    diffs = changed_lines(page_of(space, "hub"))
    assert [lines[0] for lines in diffs.values()] == ["Use … to sign in."] * 2
    assert not [path for path in space.site.rglob("*") if path.is_file() and TOKEN[4:].encode() in path.read_bytes()]


def test_a_copy_says_that_its_original_is_removed_or_unknown(space):
    commit(space.base / "hub", {"skills/deploy/SKILL.md": deploy("Go."), "skills/a/SKILL.md": skill("a")}, "2025-12-01")
    git(space.base / "hub", "rm", "-rq", "skills/deploy")
    lock = json.dumps({"skills": {"far": {"source": "other/skills", "sourceType": "github"}}})
    files = {HERE: deploy("Go."), ".claude/skills/far/SKILL.md": skill("far"), "skills-lock.json": lock}
    build(space, [{}], cart=files, desk={HERE: deploy("Go now.")})
    assert "The original was removed on 2026-01-01" in text(page_of(space, "cart"))
    assert not re.search("An? \\w+ copy", text(page_of(space, "cart")))
    assert changed_lines(page_of(space, "desk")) == {"Its edits: desk": ["Go.", "Go now."]}
    assert "A copy of far from other/skills" in text(page_of(space, "cart", "far"))


@needs_posix("a POSIX shell")
def test_the_commands_replace_each_copy_in_place(space):
    installer = REPOSITORY / "tests/node/node_modules/skills/bin/cli.mjs"
    require(installer.exists(), "the skills installer")
    folders = [".claude/skills/deploy", ".agents/skills/ship", ".codex/skills/deploy", ".codex/skills/ship"]
    services = {f"s{at}": {f"{folder}/SKILL.md": deploy("Old.")} for at, folder in enumerate(folders)}
    build(space, [{"skills/deploy/SKILL.md": deploy(last)} for last in ("Old.", "New.")], **services)
    commands = re.findall(r"<code[^>]*>([^<]* -y\b[^<]*)</code>", page_of(space, "hub"))
    npx = f'npx() {{ shift; DO_NOT_TRACK=1 {shlex.join([program("node"), str(installer)])} "$@"; }}; '
    with served(space.site) as url:
        for name, command in zip(services, commands, strict=True):
            script = npx + html.unescape(command).replace("SITE_URL", url.rstrip("/"))
            subprocess.run(["sh", "-c", script], cwd=space.base / name, stdin=subprocess.DEVNULL, check=True)
    found = {path.relative_to(space.base).as_posix(): path.read_text() for path in space.base.glob("s?/**/SKILL.md")}
    roots = ("s0/.claude", "s1/.agents", "s2/.codex", "s3/.codex")
    assert found == {f"{root}/skills/deploy/SKILL.md": deploy("New.") for root in roots}


@pytest.mark.parametrize(
    ("installer", "folder", "command"),
    [
        ("dotagents", ".agents/skills/deploy", "npx @sentry/dotagents install"),
        ("dotagents", "my app/.agents/skills/deploy", "(cd 'my app' && npx @sentry/dotagents install)"),
        ("gh", ".github/skills/deploy", "gh skill install acme/hub deploy --dir .github/skills --force"),
        ("skills", ".agents/skills/deploy", "npx skills add acme/hub --skill deploy --agent universal -y"),
    ],
)
def test_the_command_is_that_of_the_copys_installer(installer, folder, command):
    origin = CopyOrigin("outdated", Original("deploy"), InstallRecord(installer, "deploy", "acme/hub"))
    add = ["npx", "skills", "add", "acme/hub", "--skill", "deploy"]
    assert update_of(origin, add, folder, "project").command == command


def test_a_copy_is_not_said_to_come_from_this_repository(space):
    space.write({"skills/deploy/SKILL.md": deploy("Wait an hour.")})
    commit(space.base / "cart", {HERE: deploy("Wait an hour.")})
    space.run("build", ".", "../cart")
    assert "A current copy of deploy from the catalog's repository" in text(page_of(space, "cart"))
