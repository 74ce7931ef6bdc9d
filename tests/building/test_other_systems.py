"""What macOS and Windows do differently, played on any system."""

import errno
import json
import ntpath
import os
import stat
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import commit, names, skill, write

from catalog_gen import paths
from catalog_gen.errors import CatalogError
from catalog_gen.publish import output
from catalog_gen.sources import file_system
from catalog_gen.sources.git import snapshots
from catalog_gen.sources.privacy import ignores


@pytest.mark.parametrize(
    ("path", "folder", "within", "way"),
    [
        (r"C:\Team\Skills\a", r"c:\team", True, "Skills/a"),
        (r"C:\team/skills/a", r"C:\team\skills", True, "a"),
        (r"C:\team", "C:\\", True, "team"),
        (r"c:\team", r"C:\team", True, ""),
        (r"C:\teams\a", r"C:\team", False, "../teams/a"),
        (r"D:\team\a", r"C:\team", False, "D:/team/a"),
        (r"\\server\share\a", r"C:\team", False, "//server/share/a"),
    ],
)
def test_windows_paths(monkeypatch, path, folder, within, way):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath, sep="\\"))
    assert (paths.is_within(path, folder), paths.relative(path, folder)) == (within, way)


def test_names_that_some_system_cannot_hold():
    bad = ["a/AUX.md", "con/a", "nul", "com1.tar.gz", "a:b", "why?", "dot./a", "x.md", "X.md", "\xe9", "e\u0301"]
    assert paths.not_portable([*bad, "console.md", "a/.aux", "icon/a b.md", "com10"]) == sorted(bad)


def test_a_site_and_an_export_have_no_reserved_name(space):
    space.write({"skills/a/SKILL.md": skill("aux"), "skills/b/SKILL.md": skill("nul")})
    space.configure(roots=["skills"], collections=[{"name": "con", "skills": ["aux"]}])
    space.run("export", "-d", "out")
    space.run("build")
    for folder in (space.site, space.project / "out"):
        assert paths.not_portable([path.relative_to(folder).as_posix() for path in folder.rglob("*")]) == []
    entry = json.loads((space.project / "out/.claude-plugin/marketplace.json").read_bytes())["plugins"][0]
    assert entry["name"] == "con" and list((space.project / "out" / entry["source"]).glob("skills/*/SKILL.md"))


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot make the file")
def test_an_export_warns_of_a_file_that_windows_refuses(space):
    space.write({"skills/a/SKILL.md": skill("a"), "skills/a/aux.md": "Notes"})
    space.configure(roots=["skills"])
    said = space.run("export", "-d", "out").stderr
    assert "export-not-portable" in said and "`aux.md`" in said


@pytest.mark.parametrize("encoding", ["cp437", "cp1252"])
def test_a_legacy_console_gets_utf_8(space, encoding):
    space.write({".claude/skills/部署/SKILL.md": skill("部署")})
    assert ".claude/skills/部署" in space.run("resolve", "部署", env={"PYTHONIOENCODING": encoding}).stdout


def test_read_only_files_leave_the_cache(tmp_path, monkeypatch):
    unlink = os.unlink

    def as_windows(path, *, dir_fd=None):
        if not os.stat(path, dir_fd=dir_fd).st_mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, "Access is denied")
        unlink(path, dir_fd=dir_fd)

    write(tmp_path, {"repository.git/objects/pack/a.pack": ""})
    (tmp_path / "repository.git/objects/pack/a.pack").chmod(0o444)
    monkeypatch.setattr(os, "unlink", as_windows)
    snapshots.discard(tmp_path / "repository.git")
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("held", [("new",), ("site", "open.html")])
def test_a_site_in_use_is_kept_whole(tmp_path, monkeypatch, held):
    def refusing(move):
        def refuse(path, target):
            if path.name in held:
                raise PermissionError(errno.EACCES, "It is being used by another process")
            return move(path, target)

        return refuse

    site, old = tmp_path / "site", {".catalog-gen": b"", "a.html": b"Old", "open.html": b"Old"}
    write(site, old)
    monkeypatch.setattr(output, "_exchange", lambda *folders: False)
    for name in ("rename", "replace"):
        monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))
    with pytest.raises(CatalogError, match="Close any program"), output.replacing(site, "site") as new:
        write(new, dict.fromkeys(old, "New"))
    assert {path.name: path.read_bytes() for path in site.iterdir()} == old


def test_a_junction_is_a_link(monkeypatch):
    def entry(name, tag):
        status = SimpleNamespace(st_reparse_tag=tag)
        return SimpleNamespace(name=name, stat=lambda **_: status, is_symlink=lambda: False, is_dir=lambda: True)

    entries = [entry("junction", 0xA0000003), entry("onedrive", 0x9000701A), entry("plain", 0)]
    with monkeypatch.context() as patch:
        patch.setattr(file_system, "sys", SimpleNamespace(platform="win32"))
        patch.setattr(stat, "IO_REPARSE_TAG_MOUNT_POINT", 0xA0000003, raising=False)
        patch.setattr(os, "scandir", lambda folder: nullcontext(entries))
        assert file_system.FileSystem().listing("skills") == (("onedrive", "plain"), (), ("junction",))


def test_an_ignored_name_stays_ignored_when_git_composes_it(space, monkeypatch):
    commit(space.project, {".gitignore": "priv*\n", "skills/a/SKILL.md": skill("a")})
    space.write({"skills/prive\u0301/SKILL.md": skill("private")})
    git = ignores.git
    monkeypatch.setattr(ignores, "git", lambda *words, **more: git(*words, **more).replace("e\u0301", "\xe9"))
    monkeypatch.setattr(ignores, "sys", SimpleNamespace(platform="darwin"))
    assert names(space.index().skills) == ["a"]


def test_a_project_behind_a_link_reads_the_same(space):
    """As all of /tmp and /var are on macOS."""
    commit(space.project, {".claude/skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b")})
    space.configure(roots=["."])
    space.link("../linked", space.project)
    direct = space.index()
    assert names(direct.skills) == ["a", "b"]
    assert space.index(config_file=space.base / "linked/mkdocs.yml") == direct
