"""A published catalog as an input: `--catalog`, and `status`."""

import gzip
import json
import shlex
import shutil
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import msgspec
import pytest
import yaml
from sites import index_of
from support import REPOSITORY, commit, git, skill

import catalog_gen
from catalog_gen import CatalogError, limits
from catalog_gen.query.install.updates import add_arguments
from catalog_gen.query.published import rank_published
from catalog_gen.sources.published.catalog import Published

EMPTY = b'{"schema_version": 1, "skills": []}'


@pytest.fixture
def serve(space):
    """Starts a server whose `answer` gives a status, headers and the body's chunks. Returns its URL and requests."""
    servers = []

    def start(answer):
        seen = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                seen.append((self.path, self.headers["Authorization"]))
                status, headers, chunks = answer(self.path)
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                with suppress(OSError):
                    self.end_headers()
                    for chunk in chunks:
                        self.wfile.write(chunk)

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}", seen

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def files_in(folder):
    return lambda path: (200, {}, [file.read_bytes()]) if (file := folder / path[1:]).is_file() else (404, {}, [])


def publish(space, index):
    (file := space.base / "index.json").write_bytes(msgspec.json.encode(index))
    return file


def test_every_way_to_name_a_catalog_gives_its_index(space, serve, example_site):
    url, _ = serve(files_in(example_site))
    expected = msgspec.convert(index_of(example_site), catalog_gen.Index)
    for typed in (url, f"{url}/", f"{url}/index.yaml", example_site, example_site / "index.yaml"):
        assert Published(str(typed)).index == expected
    assert yaml.safe_load(space.run("index", "--catalog", url).stdout) == index_of(example_site)
    block = ElementTree.fromstring(space.run("index", "--catalog", url, "--format", "prompt").stdout)
    copies = {id for entry in expected.skills for id in entry.copies}
    offered = [f"{url}/{e.raw_url}" for e in expected.skills if not e.manual_only and e.id not in copies]
    assert [each.text for each in block.iter("location")] == offered


def test_an_agents_index_holds_what_that_agent_loads(space):
    files = {".claude/skills/a/SKILL.md": skill("a"), ".agents/skills/b/SKILL.md": skill("b")}
    space.write(files | {"skills/c/SKILL.md": skill("c")})
    space.configure(roots=[{"path": ".", "repository": True}])
    space.run("build")
    for agent, name in (("claude-code", "a"), ("codex", "b")):
        options = "index", "--catalog", space.site, "--agent", agent, "--format"
        index = json.loads(space.run(*options, "json").stdout)
        assert ([entry["name"] for entry in index["skills"]], len(index["skipped"])) == ([name], 2)
        (location,) = ElementTree.fromstring(space.run(*options, "prompt").stdout).iter("location")
        assert (space.project / location.text).read_text() == skill(name)
    assert "`codex`" in space.run("index", "--catalog", space.site, "--agent", "codx", status=2).stderr
    catalog = publish(space, space.index("skills"))
    assert "loads none" in space.run("index", "--catalog", catalog, "--agent", "codex", "--format", "prompt").stderr


def test_the_catalogs_own_repository_is_not_called_this_one(space):
    space.write({".claude/skills/a/SKILL.md": skill("a")})
    index = msgspec.to_builtins(space.index("."))
    index["skills"][0].update(source="global", path="shared/a/SKILL.md", repository="this repository")
    commit(space.project, {".claude/skills/a/SKILL.md": skill("a", body="Ours.\n")})
    said = space.run("check", "--catalog", publish(space, index)).stdout
    assert "shared/a/SKILL.md in the catalog's repository" in said


@pytest.mark.parametrize("arguments", [["roll back a bad release"], ["deplyo"], ["revi", "--agent", "claude-code"]])
def test_match_ranks_as_the_sources_do(space, serve, example_site, arguments):
    url, _ = serve(files_in(example_site))
    local = space.run("match", *arguments, "-f", REPOSITORY / "mkdocs.yml")
    remote = space.run("match", *arguments, "--catalog", url)
    assert remote.stdout == local.stdout != ""
    assert "only what the index holds" not in remote.stderr


def test_an_index_alone_is_ranked_by_what_it_holds(space, example_site):
    published = Published(str(shutil.copy(example_site / "index.json", space.base)))
    wanted = published.index.skills[0]
    ranking = rank_published(published.index, published.read, wanted.description, 3, None)
    assert (ranking.found[0][0].name, ranking.is_sites_own) == (wanted.name, False)


def test_a_token_goes_only_to_the_catalogs_host(serve, monkeypatch):
    monkeypatch.setenv("CATALOG_GEN_TOKEN", "sesame-123\n")
    other, seen_there = serve(lambda _: (200, {}, [EMPTY]))
    url, seen = serve(lambda path: (302, {"Location": "/next" if path == "/index.json" else other}, []))
    assert Published(url).index.skills == ()
    assert seen == [("/index.json", "Bearer sesame-123"), ("/next", "Bearer sesame-123")]
    assert seen_there == [("/", None)]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, {}, [b"\n<!doctype html><form>"]), "login page"),
        ((401, {}, []), "HTTP 401"),
        ((403, {}, []), "HTTP 403"),
        ((404, {}, []), "HTTP 404"),
        ((302, {"Location": "/?token=sesame-123"}, []), "redirects without end"),
        ((200, {}, [b'{"schema_version": 1, "skills": [3]}']), r"\$.skills\[0\]"),
        ((200, {}, [b'{"schema_version": 2}']), "later catalog-gen"),
        ((200, {}, [b'{"schema_']), "not valid JSON"),
        ((200, {}, [b"a: &a [1]\nb: *a"]), "aliases"),
        ((200, {"Content-Encoding": "gzip"}, [gzip.compress(b" " * 2 * limits.MB)]), "over the limit"),
    ],
)
def test_a_bad_answer_gets_a_clear_message_without_the_token(serve, monkeypatch, answer, message):
    monkeypatch.setenv("CATALOG_GEN_TOKEN", "sesame-123")
    monkeypatch.setattr(limits, "CATALOG_BYTES", limits.MB)
    url, _ = serve(lambda _: answer)
    with pytest.raises(CatalogError, match=message) as raised:
        Published(f"{url}/index.json?key=sesame-123")
    assert "sesame" not in str(raised.value)


def test_an_answer_that_trickles_times_out(serve, monkeypatch):
    monkeypatch.setattr(limits, "CATALOG_SECONDS", 0.3)
    over = threading.Event()
    url, _ = serve(lambda _: (200, {}, (b" " for _ in iter(lambda: over.wait(0.02), True))))
    with pytest.raises(CatalogError, match="timed out"):
        Published(url)
    over.set()


def test_an_indexs_text_stays_text(space, serve, example_site):
    index = index_of(example_site) | {"later": 1}
    commands = ["echo unwanted", "npx skills add x --skill y; echo z"]
    index["skills"][0] |= {"description": "a\x1b[2Jb", "url": "//other.invalid/../x/", "install": commands, "new": 1}
    url, _ = serve(lambda _: (200, {}, [json.dumps(index).encode()]))
    published = Published(url)
    entry = published.index.skills[0]
    assert (entry.description, published.page(entry)) == ("a\ufffd[2Jb", f"{url}/other.invalid/x/")
    assert add_arguments(entry.install, url) == []
    assert shlex.join(add_arguments(["npx skills add x$(y) --skill z"], url)) == "npx skills add 'x$(y)' --skill z"


def test_status_tells_each_state(space, serve):
    shared, rival = space.base / "shared", space.base / "rival"
    first = {f"{name}/SKILL.md": skill(name) for name in ("same", "old", "mine", "dated", "gone")}
    first |= {"same/run.sh": "a\nb\n", "same/run.bat": "a\r\n", "old/notes.md": "One.\n"}
    commit(shared, {f"skills/{path}": text for path, text in first.items()} | {"skills/same/metadata.json": "{}"})
    shutil.rmtree(shared / "skills/gone")
    changes = {"skills/old/notes.md": "Two.\n", "skills/dated/SKILL.md": skill("dated", deprecated="Use same.")}
    commit(shared, changes, "2026-03-09")
    commit(rival, {"skills/same/SKILL.md": skill("same", "Another.", deprecated="No.")})
    commit(rival, {".claude/skills/old/SKILL.md": skill("old"), ".claude/skills/old/notes.md": "One.\n"})
    index = space.index(rival, shared)
    url, _ = serve(files_in(publish(space, index).parent))

    commit(space.project, {".gitignore": ".claude/\n", "skills/library/SKILL.md": skill("library"), "src/a": ""})
    copies = first | {"mine/SKILL.md": skill("mine", body="Mine.\n"), "new/SKILL.md": skill("new")}
    copies |= {"same/.openskills.json": "{}", "old/._notes.md": "x"}
    for path, text in copies.items():
        folder = "~/.agents" if path.startswith("mine") else ".claude"
        space.write({f"{folder}/skills/{path}": text.replace("\r", "").replace("\n", "\r\n")})
    before = {path: path.stat().st_mtime_ns for top in (space.project, space.home) for path in top.rglob("*")}
    done = space.run("status", "--catalog", url, "--format", "json", cwd=space.project / "src")
    rows = {row["name"]: row for row in json.loads(done.stdout)}
    assert {name: row["status"] for name, row in rows.items()} == {
        "same": "current",
        "old": "outdated",
        "mine": "edited",
        "dated": "deprecated",
        "gone": "removed",
        "new": "unknown",
    }
    assert shlex.split(rows["mine"]["command"]) == [
        "npx",
        "skills",
        "add",
        rows["mine"]["page"].rstrip("/"),
        "--skill",
        "mine",
        "-g",
    ]
    assert before == {path: path.stat().st_mtime_ns for top in (space.project, space.home) for path in top.rglob("*")}


def test_status_deletes_the_old_folder_of_a_renamed_skill(space):
    shared, body = space.base / "shared", "".join(f"Step {number}.\n" for number in range(20))
    commit(shared, {"skills/ship/SKILL.md": skill("ship", "Ships.", body)})
    shutil.rmtree(shared / "skills/ship")
    commit(shared, {"skills/deploy/SKILL.md": skill("deploy", "Ships.", body)}, "2026-03-09")
    index = publish(space, space.index(shared))
    space.write({f".claude/skills/{folder}/SKILL.md": skill("ship", "Ships.", body) for folder in ("ship", "deploy")})
    rows = json.loads(space.run("status", "--catalog", index, "--format", "json").stdout)
    assert [row["status"] for row in rows] == ["outdated"] * 2
    assert [row["path"].split("/")[-2] for row in rows if "&& rm -r " in row.get("command", "")] == ["ship"]


def test_status_says_what_an_index_of_the_first_release_cannot_tell(space):
    commit(space.base / "shared", {f"skills/{name}/SKILL.md": skill(name) for name in "ab"})
    space.write({f".claude/skills/{name}/SKILL.md": skill(name) for name in "ab"})
    index = msgspec.to_builtins(space.index(space.base / "shared"))
    for entry in index["skills"]:
        for key in ("install", "agents", "versions", "content_versions", "sketches"):
            entry.pop(key, None)
    space.write({".claude/skills/b/more.md": "More."})
    done = space.run("status", "--catalog", publish(space, index))
    assert [line.split()[:2] for line in done.stdout.splitlines()[:2]] == [["current", "a"], ["edited", "b"]]
    assert "earlier release" in done.stderr


def test_check_and_diff_see_other_repositories_and_not_their_own_copies(space):
    shared = space.base / "shared"
    plugin = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'}
    commit(shared, {f"skills/{name}/SKILL.md": skill(name) for name in ("deploy", "lint")})
    commit(shared, plugin | {"kit/skills/far/SKILL.md": skill("far")})
    own = {".claude/skills/user/SKILL.md": skill("user", body="Use `lint`, then `kit:far`.\n")}
    own |= {".claude/skills/lint/SKILL.md": skill("lint"), "skills/mine/SKILL.md": skill("mine")}
    commit(space.project, own | plugin | {"kit/skills/near/SKILL.md": skill("near")})
    git(space.base, "clone", "-q", space.project, "named-otherwise")
    catalog = publish(space, space.index(shared, space.base / "named-otherwise"))
    for folder in (".claude/skills/lint", "skills/mine"):
        shutil.rmtree(space.project / folder)
    for name in ("deploy", "mine"):
        space.write({f".claude/skills/{name}/SKILL.md": skill(name, f"Runs our own {name}.", f"Our {name}.\n")})

    assert "broken-reference" in [finding.rule for finding in space.index(".").findings]
    findings = json.loads(space.run("check", "--catalog", catalog, "--format", "json").stdout)
    about_names = ("shadowed", "duplicate", "drifted-copy", "broken-reference")
    assert [finding["message"] for finding in findings if finding["rule"] in about_names] == [
        "This overrides the shared `deploy`, skills/deploy/SKILL.md in shared."
    ]
    review = space.run("diff", "--base", "HEAD", "--catalog", catalog).stdout
    assert "Now overrides the shared: deploy" in review
    assert "dangling" not in review
