"""Nothing private is published by accident."""

import gzip
import io
import zipfile

import pytest
from sites import contents, entry, index_of, skill_page
from support import commit, skill, write

SECRET = "hunter2classified"
KEY = f"-----BEGIN PRIVATE KEY-----\n{SECRET}{'A' * 64}\n"
PRIVATE = [".env", ".env.production", "deep/server.pem", "id_ed25519", "local.log", "notes.txt", "out", "outer.md"]


def everything_in(site):
    for name, data in contents(site).items():
        if name.endswith(".zip"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            data = b"".join(map(archive.read, archive.namelist()))
        yield name, gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def prepare(space):
    commit(space.project, {".gitignore": "*.log\n"})
    write(space.base, {"outside/private.md": SECRET, "linked/SKILL.md": skill("linked")})
    body = "[Env](.env) [Up](../../../outside/private.md) ![Logo](logo.svg) ![Far](https://example.com/far.png)"
    files = dict.fromkeys(PRIVATE[:5], SECRET) | {
        "notes.txt": KEY,
        ".env.example": "KEY=",
        "SKILL.md": skill("a", body=body),
        "page.html": "<script>go()</script>",
        "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg"><script>go()</script></svg>',
    }
    write(space.project / "skills/a", files)
    space.link("skills/a/out", space.base / "outside")
    space.link("skills/a/outer.md", space.base / "outside/private.md")
    space.link("skills/linked", space.base / "linked")


@pytest.fixture
def site(built):
    return built("privacy", prepare)


def test_no_secret_and_no_absolute_path_is_in_any_file(site):
    base = str(site.parents[1]).encode()
    assert [name for name, data in everything_in(site) if SECRET.encode() in data or base in data] == []


def test_a_finding_names_each_file_that_was_left_out(site):
    named = [finding["path"] for finding in index_of(site)["findings"] if finding["rule"] == "private-file"]
    assert named == [f"skills/a/{path}" for path in PRIVATE]
    assert ".env.example" in skill_page(site, "a")


def test_a_skill_folder_linked_into_a_local_root_is_published(site):
    assert entry(site, "linked")["path"] == "skills/linked/SKILL.md"


def test_bundled_html_and_svg_cannot_run_on_the_sites_origin(site):
    assert [
        name for name, data in contents(site).items() if b"<script>go()" in data and not name.endswith(".zip")
    ] == []
    assert '<img src="data:image/svg+xml;base64,' in skill_page(site, "a")


def test_a_remote_image_is_a_link_unless_allowed(site, space):
    assert '<a class="cg-image-link" href="https://example.com/far.png"' in skill_page(site, "a")
    space.write({"a/SKILL.md": skill("a", body="![Far](https://example.com/far.png)")})
    space.configure(roots=["."], remote_images=True)
    space.run("build")
    assert '<img src="https://example.com/far.png"' in skill_page(space.site, "a")


def test_a_git_source_cannot_link_to_this_machine(space):
    write(space.base, {"private/SKILL.md": skill("private"), "remote/skills/a/SKILL.md": skill("a")})
    (space.base / "remote/skills/private").symlink_to(space.base / "private")
    commit(space.base / "remote", {})
    index = space.index((space.base / "remote").as_uri())
    assert [item.name for item in index.skills] == ["a"]
    assert [finding.rule for finding in index.findings] == ["outside-symlink"]


def test_a_removed_skill_leaves_no_file_behind(space):
    space.write({"skills/a/SKILL.md": skill("a"), f"skills/{SECRET}/SKILL.md": skill(SECRET)})
    space.configure(roots=["skills"])
    space.mkdocs("build")
    assert any(SECRET in name and name.startswith(".well-known/") for name in contents(space.site))
    (space.project / f"skills/{SECRET}/SKILL.md").unlink()
    space.mkdocs("build")
    assert [name for name, data in everything_in(space.site) if SECRET in name or SECRET.encode() in data] == []


def test_build_says_when_it_included_home_skills(space):
    space.write({"~/.claude/skills/mine/SKILL.md": skill("mine")})
    assert "1 skill from your home folder" in space.run("build").stderr
