"""What a build may replace, and what it keeps."""

import errno
import os
import stat
from pathlib import Path

import pytest
from sites import contents
from support import needs_posix, skill, write

from catalog_gen.errors import CatalogError
from catalog_gen.publish.output import Writer, refuse_to_empty, replacing, write_index_file
from catalog_gen.render.formats import to_json, to_yaml

OLD_SITE = {".catalog-gen": b"Marker", "index.html": b"Old", "gone/index.html": b"Old", ".git/HEAD": b"Kept"}


@needs_posix("file modes")
def test_an_index_is_replaced_however_it_was_saved(space):
    space.write({"skills/a/SKILL.md": skill("a")})
    text, path = to_yaml(space.index("skills")), space.project / "index.yaml"
    edited = f"# Generated\n---\n{text}<<<<<<< ours\n=======\n>>>>>>> theirs\n".replace("\n", "\r\n")
    for old in (b"", text.encode(), edited.encode("utf-8-sig"), to_json(space.index("skills")).encode()):
        path.write_bytes(old)
        path.chmod(0o640)
        write_index_file(path, b"New")
        assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"New", 0o640)
    path.write_text(text, "utf-8")
    space.link("link.yaml", "index.yaml")
    write_index_file(space.project / "link.yaml", b"Through")
    assert path.read_bytes() == b"Through"


@pytest.mark.parametrize("name", ["notes.md", "other.yaml", "folder", "link", "dangling", "notes.md/index.yaml"])
def test_nothing_else_is_replaced_by_an_index(tmp_path, name):
    files = {"notes.md": b"Notes", "other.yaml": b"schema_version: 1\nskills: []\n", "folder/a": b""}
    write(tmp_path, files)
    (tmp_path / "link").symlink_to("notes.md")
    (tmp_path / "dangling").symlink_to("nowhere")
    with pytest.raises(CatalogError, match="Name another file"):
        write_index_file(tmp_path / name, b"New")
    assert {name: (tmp_path / name).read_bytes() for name in files} == files


def test_mkdocs_may_empty_a_site_but_not_skills(tmp_path):
    names = "deep/a/b/skill.md one/SKILL.md one/docs/a.md site/sitemap.xml.gz site/a/SKILL.md dots/.a/SKILL.md dots/b"
    write(tmp_path, dict.fromkeys(names.split(), ""))
    for folder in ("site", "dots", "absent", "one/absent"):
        refuse_to_empty(tmp_path / folder, folder)
    for folder in ("deep", "one", "one/docs", ".git"):
        with pytest.raises(CatalogError, match="Set `site_dir` to another"):
            refuse_to_empty(tmp_path / folder, folder)


@pytest.fixture(params=["folder", "mount", "bind mount"])
def site(request, tmp_path, monkeypatch):
    """Mounting needs root, so a mount is played by a folder that cannot be renamed."""
    site, rename = tmp_path / "site", Path.rename
    write(site, OLD_SITE)
    site.chmod(0o750)

    def refuse(path, target):
        if path == site:
            raise OSError(errno.EBUSY, "Busy")
        return rename(path, target)

    if request.param != "folder":
        monkeypatch.setattr(os.path, "ismount", lambda path: request.param == "mount")
        monkeypatch.setattr("catalog_gen.publish.output._exchange", lambda *folders: False)
        monkeypatch.setattr(Path, "rename", refuse)
    return site


@needs_posix("owners and modes")
def test_a_replaced_site_keeps_its_mode_owner_and_checkout(site):
    if os.getuid() == 0:
        os.chown(site, 1234, 1234)
    before = site.stat()
    with replacing(site, "site") as new:
        write(new, {".catalog-gen": "Marker", "a/index.html": "New"})
    assert sorted(os.listdir(site)) == [".catalog-gen", ".git", "a"]
    assert (site / "a/index.html").read_text() == "New"
    assert (site.stat().st_mode, site.stat().st_uid) == (before.st_mode, before.st_uid)
    assert os.listdir(site.parent) == ["site"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_keeps_the_old_site(site):
    before = contents(site)
    with pytest.raises(CatalogError, match="no room"), replacing(site, "site") as new:
        (new / "index.html").symlink_to("/dev/full")
        Writer(str(new)).write("index.html", b"New")
    assert contents(site) == before


def test_both_commands_leave_a_skill_alone(space):
    space.write({"skills/a/SKILL.md": skill("a"), "other/b/SKILL.md": skill("b")})
    before = contents(space.project / "other")
    space.configure(roots=["skills"], index_file="other/b/SKILL.md")
    assert "Name another file" in space.run("build", status=2).stderr
    space.configure({"site_dir": "other"}, roots=["skills"])
    assert "holds a skill" in space.run("build", module="mkdocs", status=1).stderr
    assert contents(space.project / "other") == before


def test_an_earlier_output_gives_way_only_to_its_own_kind_and_keeps_a_skill_put_there(space):
    space.write({"skills/a/SKILL.md": skill("a"), "docs/capability.yaml": "name: copied"})
    space.configure(roots=["skills"])
    space.mkdocs("build")
    space.run("build")
    space.run("export", "-d", "out")
    assert "holds the site" in space.run("export", "-d", "site", status=2).stderr
    assert "holds the export" in space.run("build", "-d", "out", status=2).stderr
    beside_ours = next((space.project / "out").glob("plugins/*/skills")) / "mine"
    for folder in (space.site / "mine", beside_ours):
        write(folder, {"SKILL.md": skill("mine")})
    before = contents(space.project)
    assert "mine/SKILL.md" in space.run("build", status=2).stderr
    assert "mine/SKILL.md" in space.run("build", module="mkdocs", status=1).stderr
    assert "mine/SKILL.md" in space.run("export", "-d", "out", status=2).stderr
    assert contents(space.project) == before


def test_a_marker_that_lists_no_skills_vouches_for_all(tmp_path):
    write(tmp_path / "site", OLD_SITE | {"a/SKILL.md": b"Copy"})
    with replacing(tmp_path / "site", "site") as new:
        write(new, {"index.html": "New"})
    assert not (tmp_path / "site/a").exists()


def test_a_file_that_has_not_changed_is_linked_and_the_last_site_is_never_written_to(tmp_path):
    last = Writer(str(tmp_path / "last"))
    for name in ("same", "changed"):
        last.write(name, b"old")
    writer = Writer(str(tmp_path / "new"), last.folder)
    for name, data in (("same", b"old"), ("changed", b"new")):
        writer.write(name, data)
    assert (tmp_path / "new/same").samefile(tmp_path / "last/same")
    assert (tmp_path / "new/changed").read_bytes() == b"new"
    assert {file.read_bytes() for file in (tmp_path / "last").iterdir()} == {b"old"}


@needs_posix("links")
@pytest.mark.parametrize("link", ["skills", "skills/linked"])
def test_deleting_the_old_site_follows_no_link(tmp_path, link):
    write(tmp_path, {"mine/a/notes.md": b"Mine"})
    write(tmp_path / "site", OLD_SITE)
    (tmp_path / "site" / link).parent.mkdir(exist_ok=True)
    (tmp_path / "site" / link).symlink_to(tmp_path / "mine")
    with replacing(tmp_path / "site", "site") as new:
        write(new, {"index.html": b"New"})
    assert contents(tmp_path / "mine") == {"a/notes.md": b"Mine"}
