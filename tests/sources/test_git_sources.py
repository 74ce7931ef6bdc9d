import os
import shutil
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from git_server import askpass, git_server
from sites import contents, page, text
from support import commit, git, marketplace, names, needs_posix, rules_of, skill

from catalog_gen import CatalogError

TOKEN = "t0ken-of-ours"


@pytest.fixture
def remote(space):
    """`a` at the tag v1, `b` added on main, and `c` on the branch next."""
    folder = space.base / "remotes" / "api"
    commit(folder, {"skills/a/SKILL.md": skill("a", "Use when first.")}, "2026-01-05")
    git(folder, "tag", "-a", "v1", "-m", "One")
    commit(folder, {"more/b/SKILL.md": skill("b", "Use when second.")}, "2026-02-06")
    git(folder, "switch", "-qc", "next")
    commit(folder, {"skills/c/SKILL.md": skill("c", "Use when third.")})
    git(folder, "switch", "-q", "main")
    return folder


@pytest.mark.parametrize(("suffix", "found"), [("", "ab"), ("#v1", "a"), ("#next", "abc"), ("#next:skills", "ac")])
def test_a_ref_and_a_sub_path(space, remote, suffix, found):
    assert names(space.index(remote.as_uri() + suffix).skills) == list(found)


@pytest.mark.parametrize("length", [10, 40])
def test_a_commit(space, remote, length):
    space.configure(roots=[{"git": remote.as_uri(), "ref": git(remote, "rev-parse", "main~")[:length]}])
    assert names(space.index().skills) == ["a"]


@pytest.mark.parametrize("suffix", ["#nope", "#main:nope", "#main:..", "#--upload-pack=x"])
def test_a_wrong_ref_or_path_names_the_source(space, remote, suffix):
    with pytest.raises(CatalogError, match=r"^api at"):
        space.index(remote.as_uri() + suffix)


def test_a_new_commit_is_picked_up_but_not_offline(space, remote):
    with pytest.raises(CatalogError, match="not in the cache"):
        space.index(remote.as_uri(), offline=True)
    before = space.index(remote.as_uri())
    git(remote, "merge", "-q", "next")
    assert space.index(remote.as_uri(), offline=True) == before
    assert names(space.index(remote.as_uri()).skills) == ["a", "b", "c"]


def test_an_unreachable_remote_falls_back_to_the_cache_or_fails_the_build(space, remote):
    with git_server(remote.parent) as address:
        url = f"{address}/api.git"
        assert not space.index(url).findings
    index = space.index(url)
    assert (names(index.skills), rules_of(index)) == (["a", "b"], ["stale-source"])
    shutil.rmtree(space.base / "cache")
    assert f"{url} cannot be fetched" in space.run("build", url, status=2).stderr
    assert not space.site.exists()


def test_a_password_is_never_asked_for_and_never_shown(space, remote):
    with git_server(remote.parent, TOKEN) as address:
        assert "credentials" in space.run("index", f"{address}/api.git", status=2).stderr
        wrong = space.run("index", address.replace("//", "//ci:wrong-one@") + "/api.git", status=2)
        assert "wrong-one" not in wrong.stderr
        done = space.run("build", address.replace("//", f"//ci:{TOKEN}@") + "/api.git")
    assert TOKEN not in done.stdout + done.stderr
    written = contents(space.site) | contents(space.base / "cache")
    assert "index.json" in written
    assert [name for name, data in written.items() if TOKEN.encode() in data] == []


def test_the_users_credential_helper_is_used(space, remote):
    git(
        space.home, "config", "--global", "credential.helper", f"!f() {{ echo username=ci; echo password={TOKEN}; }}; f"
    )
    with git_server(remote.parent, TOKEN) as address:
        assert names(space.index(f"{address}/api.git").skills) == ["a", "b"]


@pytest.mark.parametrize("setting", ["GIT_ASKPASS", "core.askPass"])
@needs_posix("a POSIX shell")
def test_the_users_askpass_program_is_used(space, remote, monkeypatch, setting):
    program = askpass(space.home, TOKEN)
    if setting == "GIT_ASKPASS":
        monkeypatch.setenv(setting, str(program))
    else:
        monkeypatch.delenv("GIT_ASKPASS", raising=False)
        git(space.home, "config", "--global", setting, program)
    with git_server(remote.parent, TOKEN) as address:
        assert names(space.index(f"{address}/api.git").skills) == ["a", "b"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("module", ["catalog_gen", "mkdocs"])
def test_a_signal_ends_a_stalled_fetch_and_its_git(space, module, number):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/x.git"
        space.configure(roots=[url, {"git": url, "ref": "waits-for-the-lock"}], git_timeout=600)
        silent.settimeout(30)
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        with space.start("build", module=module, preexec_fn=heed) as process, silent.accept()[0] as connection:
            connection.settimeout(30)
            assert connection.recv(9999)
            process.send_signal(number)
            assert "Traceback" not in process.communicate(timeout=30)[1]
            assert process.returncode
            if (module, number) == ("catalog_gen", signal.SIGINT):
                assert process.returncode == 130
            assert connection.recv(9999) == b""


@needs_posix("signals to a thread")
def test_an_interrupt_that_does_not_wake_the_main_thread_ends_a_fetch(space):
    def interrupt():
        with silent.accept()[0] as connection:
            connection.recv(9999)
            signal.pthread_kill(threading.get_ident(), signal.SIGINT)
            connection.settimeout(20)
            while connection.recv(9999):  # Git sends its request in pieces. This times out unless git is ended.
                pass

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor() as pool:
            listening = pool.submit(interrupt)
            with pytest.raises(KeyboardInterrupt):
                space.index(f"git://127.0.0.1:{silent.getsockname()[1]}/x.git")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert listening.exception() is None


def test_a_relative_cache_works_and_is_no_source(space, remote, monkeypatch):
    monkeypatch.setenv("CATALOG_GEN_CACHE", "kept")
    space.write({"own/SKILL.md": skill("own")})
    index = space.index(".", remote.as_uri())
    assert (names(index.skills), index.shadowed) == (["a", "b", "own"], ())
    assert (space.project / "kept" / "git").is_dir()


def test_a_sha256_repository(space):
    git(space.project, "init", "-q", "--object-format=sha256")
    head = commit(space.project, {"a/SKILL.md": skill("a")})
    with git_server(space.base) as address:
        for source in (".", space.project.as_uri(), f"{address}/project.git", f"{space.project.as_uri()}#{head}"):
            shutil.rmtree(space.base / "cache", ignore_errors=True)
            assert [(entry.commit, entry.last_change) for entry in space.index(source).skills] == [(head, "2026-03-01")]


def test_a_partial_clone_makes_no_request_offline(space, remote):
    git(remote, "config", "uploadpack.allowFilter", "true")
    git(remote, "config", "uploadpack.allowAnySHA1InWant", "true")
    heard = []
    with git_server(remote.parent, heard=heard) as address:
        git(space.project, "clone", "-q", "--filter=tree:0", f"{address}/api.git", ".")
        heard.clear()
        assert names(space.index(offline=True).skills) == ["a", "b"]
        assert heard == []
        assert [entry.last_change for entry in space.index().skills] == ["2026-01-05", "2026-02-06"]


def test_the_cache_of_a_dropped_source_is_pruned(space, remote):
    commit(space.base / "dropped", {"d/SKILL.md": skill("d")})
    space.index(remote.as_uri(), (space.base / "dropped").as_uri())
    cache = space.base / "cache" / "git"
    (cache / "not-ours").mkdir()
    space.index(remote.as_uri())
    assert len(list(cache.iterdir())) == 3
    for path in [*cache.glob("*"), *cache.glob("*/*")]:
        os.utime(path, (0, 0))
    assert names(space.index(remote.as_uri(), offline=True).skills) == ["a", "b"]
    assert len(list(cache.iterdir())) == 2
    assert (cache / "not-ours").exists()


def test_every_answer_from_a_stale_copy_says_so(space, remote):
    space.configure(roots=[{"git": remote.as_uri(), "ref": "next"}], rules={"stale-source": "off"})
    assert "stale" not in space.run("check").stderr
    git(remote, "branch", "-D", "next")
    for command in ("index --format prompt", "resolve a", "match first", "check"):
        assert "stale copy" in space.run(*command.split()).stderr


def test_a_hung_remote_times_out(space):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        space.configure(roots=[f"http://127.0.0.1:{silent.getsockname()[1]}/x.git"], git_timeout=0.5)
        with pytest.raises(CatalogError, match="timed out"):
            space.index()


def test_simultaneous_and_killed_runs_leave_the_cache_whole(space, remote):
    for pause in (0, 0.01, 0.03, 0.06):
        with space.start("index", remote.as_uri()) as victim:
            victim.stderr.readline()  # It has begun to fetch.
            time.sleep(pause)
            victim.kill()
    together = [space.start("index", remote.as_uri()) for _ in range(3)]
    (output,) = {process.communicate()[0] for process in together}
    assert [process.returncode for process in together] == [0, 0, 0]
    assert "name: b" in output
    assert "findings: []" in output


def test_a_damaged_cache_changes_nothing(space, remote):
    before = space.index(remote.as_uri())
    for path in (space.base / "cache").rglob("*"):
        if path.is_file():
            path.chmod(0o600)
            path.write_text("damage")
    assert space.index(remote.as_uri()) == before


@pytest.mark.parametrize(
    ("wanted", "found"), [(False, []), (["part"], ["part:c"]), (True, ["hub:a", "pinned:a", "part:c"])]
)
def test_remote_plugins_are_fetched_only_on_request(space, remote, wanted, found):
    commit(remote.parent / "hub.git", {"skills/a/SKILL.md": skill("a")})
    git(space.home, "config", "--global", f"url.{remote.parent.as_uri()}/.insteadOf", "https://github.com/team/")
    git(remote, "switch", "-q", "next")
    commit(remote, {"part/skills/c/SKILL.md": skill("c")})
    sources = {
        "hub": {"source": "github", "repo": "team/hub"},
        "pinned": {"source": "url", "url": remote.as_uri(), "sha": git(remote, "rev-parse", "v1^{}")},
        "part": {"source": "git-subdir", "url": remote.as_uri(), "path": "part", "ref": "next"},
        "packaged": {"source": "npm", "package": "x"},
        "program": {"source": "command", "command": "touch ran"},
    }
    entries = ({"name": name, "source": source} for name, source in sources.items())
    space.write({".claude-plugin/marketplace.json": marketplace(*entries)})
    space.configure(marketplaces=[{"path": ".", "fetch_plugins": wanted}])
    assert names(space.index().skills) == found
    assert not (space.project / "ran").exists()


def test_last_change_is_each_skills_own_and_absent_in_a_shallow_clone(space, remote):
    assert [entry.last_change for entry in space.index(remote.as_uri()).skills] == ["2026-01-05", "2026-02-06"]
    git(space.base, "clone", "-q", "--depth", "1", remote.as_uri(), "shallow")
    assert [entry.last_change for entry in space.index("../shallow").skills] == [None, None]


@pytest.mark.parametrize(
    ("origin", "view", "edit"),
    [
        (
            "git@github.com:t/r.git",
            "https://github.com/t/r/blob/{}/a%20b/SKILL.md",
            "https://github.com/t/r/edit/main/",
        ),
        ("https://x:secret@gitlab.com/t/g/r", "https://gitlab.com/t/g/r/-/blob/{}/a%20b/SKILL.md", "/-/edit/main/"),
        ("https://bitbucket.org/t/r.git", "https://bitbucket.org/t/r/src/{}/a%20b/SKILL.md", "mode=edit"),
    ],
)
def test_links_to_each_host(space, origin, view, edit):
    head = commit(space.project, {"a b/SKILL.md": skill("a")})
    git(space.project, "remote", "add", "origin", origin)
    (entry,) = space.index().skills
    assert (entry.commit, entry.view_url) == (head, view.format(head))
    assert edit in entry.edit_url
    assert "secret" not in repr(entry)


def test_links_from_a_template_reach_the_page(space, remote):
    space.configure(roots=[{"git": remote.as_uri(), "view_url": "https://code.example.com/{ref}/{path}"}])
    space.run("build")
    shown = page(space.site, space.index().skills[0].url)
    assert 'href="https://code.example.com/main/skills/a/SKILL.md"' in shown
    assert git(remote, "rev-parse", "HEAD")[:10] in text(shown)
    assert "2026-01-05" in text(shown)


def test_the_owner_is_from_frontmatter_else_codeowners_else_the_source(space):
    files = {"s/a/SKILL.md": skill("a", owner="Ann"), "s/b/SKILL.md": skill("b"), "t/c/SKILL.md": skill("c")}
    commit(space.project, {**files, ".github/CODEOWNERS": "s/ @old\n/s/ @team/x @bo # the last match wins\n"})
    space.configure(roots=[{"path": ".", "owner": "Everyone"}])
    assert [entry.owner for entry in space.index().skills] == ["Ann", "@team/x, @bo", "Everyone"]
