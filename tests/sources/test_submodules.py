import shutil

import pytest
from git_server import askpass, git_server
from sites import contents
from support import commit, git, marketplace, names, needs_posix, rules_of, skill

from catalog_gen.git_urls import resolve_url
from catalog_gen.sources.git.snapshots import delete

TOKEN = "t0ken-of-ours"


def add_submodule(folder, path, url, pin):
    (folder / path).mkdir(parents=True, exist_ok=True)
    git(folder, "config", "-f", ".gitmodules", f"submodule.{path}.path", path)
    git(folder, "config", "-f", ".gitmodules", f"submodule.{path}.url", url)
    git(folder, "update-index", "--add", "--cacheinfo", f"160000,{pin},{path}")
    return commit(folder, {})


@pytest.fixture
def top(space):
    """`top` holds `lent` at vendor/lent, which holds `deep` and has moved on since."""
    top, lent, deep = (space.base / "remotes" / name for name in ("top", "lent", "deep"))
    commit(lent, {"b/SKILL.md": skill("b", "Use when baking bread."), "CODEOWNERS": "/b/ @lender"}, "2026-01-05")
    pin = add_submodule(lent, "c", "../deep", commit(deep, {"SKILL.md": skill("c", "Use when counting coins.")}))
    commit(lent, {"later/SKILL.md": skill("later")})
    commit(top, {"skills/a/SKILL.md": skill("a"), "CODEOWNERS": "* @top"})
    add_submodule(top, "vendor/lent", "../lent", pin)
    return top


def missing(index):
    return [finding.path for finding in index.findings if finding.rule == "missing-submodule"]


def test_one_that_was_not_fetched_is_a_finding_where_it_matters(space, top):
    assert missing(space.index(top.as_uri())) == ["vendor/lent"]
    assert missing(space.index(f"{top.as_uri()}#main:skills")) == []
    space.configure(roots=[{"git": top.as_uri(), "submodules": True}], exclude=["vendor/"])
    assert rules_of(space.index()) == []
    assert len(list((space.base / "cache" / "git").iterdir())) == 1


def test_one_that_is_not_initialised_is_a_finding(space, top):
    git(space.project, "clone", "-q", top, ".")
    assert missing(space.index()) == ["vendor/lent"]
    assert missing(space.index("skills")) == []
    git(space.project, "-c", "protocol.file.allow=always", "submodule", "update", "--init")
    assert missing(space.index()) == ["vendor/lent/c"]
    git(space.project, "-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive")
    assert missing(space.index()) == []


def test_an_archive_tells_by_its_empty_folder(space, top):
    shutil.copytree(top, space.project, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
    assert missing(space.index()) == ["vendor/lent"]


def test_they_are_fetched_as_pinned_and_work_offline_and_stale(space, top):
    with git_server(top.parent, TOKEN) as address:
        url = address.replace("//", f"//ci:{TOKEN}@") + "/top.git"
        space.configure(roots=[{"git": url, "submodules": True, "view_url": "https://example.com/{path}"}])
        index = space.index()
    a, b, c = index.skills
    assert (names(index.skills), rules_of(index)) == (["a", "b", "c"], [])
    assert (a.owner, a.view_url) == ("@top", "https://example.com/skills/a/SKILL.md")
    assert (b.owner, b.view_url, b.last_change) == ("@lender", None, "2026-01-05")
    assert b.commit == git(top.parent / "lent", "rev-parse", "HEAD~")
    assert (c.path, c.commit) == ("vendor/lent/c/SKILL.md", git(top.parent / "deep", "rev-parse", "HEAD"))
    assert space.index(offline=True) == index
    stale = space.index()
    assert (names(stale.skills), rules_of(stale)) == (["a", "b", "c"], ["stale-source"])
    space.run("build")
    written = contents(space.site) | contents(space.base / "cache")
    assert [name for name, data in written.items() if TOKEN.encode() in data] == []


@pytest.mark.parametrize("is_locked", [False, True])
def test_whichever_pack_of_the_cache_is_damaged_the_index_is_the_same(space, top, is_locked):
    space.configure(roots=[{"git": top.as_uri(), "submodules": True}])
    for version in ("One", "Two"):
        commit(top, {"skills/a/SKILL.md": skill("a", body=version)})
        space.run("update" if is_locked else "index")
    before, cache, intact = space.index(), space.base / "cache", space.base / "intact"
    shutil.rmtree(cache / "records")
    shutil.copytree(cache, intact)
    packs = list(cache.rglob("*.pack"))
    assert len(packs) > 3
    for number, pack in enumerate(packs):
        delete(cache)
        shutil.copytree(intact, cache)
        pack.chmod(0o600)
        if number % 2:
            pack.unlink()
        else:
            pack.write_bytes(pack.read_bytes()[:-1])
        assert space.index() == before


def test_an_export_names_one_that_is_missing(space, top):
    assert "[missing-submodule]" in space.run("export", top.as_uri(), "-d", space.base / "exported").stderr


def test_a_path_inside_one_and_a_fetched_plugin(space, top):
    space.configure(roots=[{"git": top.as_uri(), "path": "vendor/lent/b", "submodules": True}])
    assert (names(space.index().skills), missing(space.index())) == (["b"], [])
    entry = {"name": "p", "source": {"source": "url", "url": top.as_uri()}, "skills": ["./vendor/lent/b"]}
    space.write({".claude-plugin/marketplace.json": marketplace(entry)})
    space.configure(marketplaces=[{"path": ".", "fetch_plugins": True, "submodules": True}])
    assert "p:b" in names(space.index().skills)


@needs_posix("a POSIX shell")
def test_a_remote_names_no_local_path_and_sends_no_token_elsewhere(space, top, monkeypatch):
    monkeypatch.setenv("GIT_ASKPASS", str(askpass(space.home, TOKEN)))
    deep, heard = top.parent / "deep", []
    with git_server(top.parent, TOKEN) as address, git_server(top.parent, TOKEN, heard) as other:
        urls = {"disk": str(deep), "file": deep.as_uri(), "other": f"{other}/deep.git", "up": "../../x/deep.git"}
        for path, url in urls.items():
            add_submodule(top, path, url, git(deep, "rev-parse", "HEAD"))
        space.configure(roots=[{"git": f"{address}/top.git", "submodules": True}])
        index = space.index()
    assert (names(index.skills), missing(index)) == (["a", "b", "c"], list(urls))
    assert set(heard) == {None}
    assert str(space.base) not in repr(index)


@pytest.mark.parametrize(
    ("base", "url", "resolved"),
    [
        ("https://example.com/t/a.git/", "../b.git", "https://example.com/t/b.git"),
        ("https://example.com/t/a", "./b", "https://example.com/t/a/b"),
        ("git@example.com:t/a.git", "../../u/b.git", "git@example.com:u/b.git"),
        ("ssh://git@example.com:22/t/a", "../b", "ssh://git@example.com:22/t/b"),
        ("https://me:pw@example.com/a", "../../example.org/b", ""),
        ("/srv/a", "../b", "/srv/b"),
    ],
)
def test_a_relative_url_stays_on_its_host(base, url, resolved):
    assert resolve_url(base, url) == resolved
