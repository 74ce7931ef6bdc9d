import json
import shutil

import pytest
from click.testing import CliRunner
from git_server import git_server
from support import ENGINES, commit, git, marketplace, names, skill

from catalog_gen import CatalogError
from catalog_gen.analyse.catalog import unlocked_sources
from catalog_gen.config.lock import read_lock
from catalog_gen.config.project import open_project
from catalog_gen.hosts.cli import commands
from catalog_gen.pipeline import Pipeline
from catalog_gen.publish.inputs import Inputs, config_paths

LOCK = "catalog-gen.lock"


def add(folder, name, **fields):
    return commit(folder, {f"skills/{name}/SKILL.md": skill(name, f"Use when {name} is needed.", **fields)})


def printed(*arguments):
    result = CliRunner().invoke(commands, ["update", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def update(*arguments):
    return json.loads(printed("--format", "json", *arguments))


def outcomes(report):
    return {source["name"]: source["outcome"] for source in report["lock"]}


def changes(report):
    return {(change["kind"], change["name"]) for change in report["changes"] if change["subject"] == "skill"}


def locked(space):
    return {entry.repository: entry.commit for entry in read_lock(space.project).entries}


def listed(space):
    return sorted(names(space.index().skills))


def forget(space):
    shutil.rmtree(space.base / "cache")


@pytest.fixture
def api(space):
    add(folder := space.base / "remotes" / "api", "a")
    space.configure(roots=[folder.as_uri()])
    return folder


@pytest.fixture
def web(space, api):
    add(folder := api.parent / "web", "w")
    space.configure(roots=[folder.as_uri(), api.as_uri()])
    return folder


@pytest.fixture
def market(space, api):
    """Lists `api` as the plugin `kit`."""
    entry = {"name": "kit", "source": {"source": "url", "url": api.as_uri()}}
    commit(folder := api.parent / "market", {".claude-plugin/marketplace.json": marketplace(entry)})
    space.configure(marketplaces=[{"git": folder.as_uri(), "fetch_plugins": True}])
    return folder


def test_nothing_moves_until_update_which_reviews_the_move(space, api):
    assert changes(update()) == {("added", "a")}
    first, before = locked(space)["api"], space.index()
    add(api, "b")
    last = add(api, "c")
    assert space.index() == before
    forget(space)
    assert space.index() == before
    assert f"api: {first[:10]} -> {last[:10]}, 2 commits" in printed("--dry-run")
    assert locked(space) == {"api": first}
    assert changes(update()) == {("added", "b"), ("added", "c")}
    assert listed(space) == ["a", "b", "c"]
    again = update()
    assert (outcomes(again), changes(again)) == ({"api": "current"}, set())


def test_sources_given_as_arguments_are_not_locked(space, api):
    update()
    add(api, "b")
    (space.project / LOCK).write_text("damaged")
    assert names(space.index(api.as_uri(), config_file="mkdocs.yml").skills) == ["a", "b"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_site_is_built_from_the_locked_commit(space, api, engine):
    space.configure(roots=[api.as_uri()], engine=engine)
    update()
    add(api, "b")
    space.mkdocs("build") if engine == "mkdocs" else space.run("build")
    assert [entry["name"] for entry in json.loads((space.site / "index.json").read_bytes())["skills"]] == ["a"]


def test_the_preview_watches_the_lock(space, api):
    inputs = Inputs()
    inputs.add_files(config_paths(str(space.project / "mkdocs.yml")))
    assert not inputs.have_changed()
    update()
    assert inputs.have_changed()


def test_the_lock_has_no_credential_or_path_and_a_cached_commit_needs_no_request(space, api, web):
    heard = []
    with git_server(api.parent, "t0ken-of-ours", heard) as address:
        space.configure(roots=[address.replace("://", "://ci:t0ken-of-ours@") + "/api.git", {"git": str(web)}])
        said = printed()
        heard.clear()
        assert listed(space) == ["a", "w"]
        assert not heard
    written = (space.project / LOCK).read_text()
    assert "t0ken" not in written + said
    assert str(space.base) not in written
    assert list(locked(space)) == ["127.0.0.1/api", "web"]


def test_namesakes_on_disk_have_a_line_each(space, api):
    add(other := space.base / "others" / "api", "o")
    space.configure(roots=[{"git": str(api)}, other.as_uri()])
    update()
    assert list(locked(space)) == ["others/api", "remotes/api"]
    assert listed(space) == ["a", "o"]


def test_updates_of_different_sources_merge(space, api, web):
    update()
    commit(space.project, {})
    newest = {"api": add(api, "b"), "web": add(web, "x")}
    git(space.project, "switch", "-qc", "one")
    assert outcomes(update("api")) == {"api": "moved", "web": "kept"}
    commit(space.project, {})
    git(space.project, "switch", "-q", "main")
    assert changes(update("web")) == {("added", "x")}
    commit(space.project, {})
    git(space.project, "merge", "--no-edit", "one")
    assert locked(space) == newest


def test_an_unknown_name_writes_nothing(space, api):
    with pytest.raises(CatalogError, match=r"no git source or fetched plugin `apu`.*api"):
        update("apu")
    assert not (space.project / LOCK).exists()


def test_a_source_that_the_lock_lacks_stops_the_run_and_one_that_is_gone_is_dropped(space, api, web):
    space.configure(roots=[api.as_uri()])
    update()
    space.configure(roots=[web.as_uri()])
    with pytest.raises(CatalogError, match=r"no commit for web\. Run `catalog-gen update`"):
        space.index()
    report = update()
    assert (outcomes(report), changes(report)) == ({"web": "added", "api": "dropped"}, {("added", "w")})
    assert list(locked(space)) == ["web"]


@pytest.mark.parametrize("by_commit", [False, True])
def test_a_changed_ref_stops_the_run_and_is_reviewed_from_the_old_commit(space, api, by_commit):
    update()
    git(api, "switch", "-qc", "next")
    newest = add(api, "b")
    space.configure(roots=[{"git": api.as_uri(), "ref": newest if by_commit else "next"}])
    with pytest.raises(CatalogError, match="has it at the default branch"):
        space.index()
    assert changes(update()) == {("added", "b")}
    assert locked(space) == {"api": newest}


@pytest.mark.parametrize("length", [10, 40])
def test_a_commit_that_is_not_the_refs_stops_the_run(space, api, length):
    pinned, other = git(api, "rev-parse", "HEAD"), add(api, "b")
    space.configure(roots=[{"git": api.as_uri(), "ref": pinned[:length]}])
    update()
    lock = space.project / LOCK
    lock.write_text(lock.read_text().replace(f'commit = "{pinned}', f'commit = "{other}'))
    with pytest.raises(CatalogError, match="but its ref is"):
        space.index()
    assert changes(update()) == {("removed", "b")}


def test_a_lost_commit_stops_the_run_and_update_fixes_it(space, api, web):
    update()
    shutil.rmtree(api)
    add(api, "z")
    forget(space)
    with pytest.raises(CatalogError, match=r"api no longer has the commit .* Run `catalog-gen update`"):
        space.index()
    assert outcomes(update("web")) == {"api": "lost", "web": "current"}
    report = update()
    assert (report["lock"][0]["commits"], changes(report)) == (None, {("added", "z")})
    assert "cannot see removals" in report["unread"][0]
    assert listed(space) == ["w", "z"]


@pytest.mark.parametrize("is_cached", [True, False])
def test_an_unreachable_source_keeps_its_line_and_is_reported(space, api, web, is_cached):
    update()
    expected = locked(space) | {"web": add(web, "x")}
    shutil.rmtree(api)
    if not is_cached:
        forget(space)
    for form in ("text", "markdown"):
        said = printed("--dry-run", "--format", form)
        assert "unreachable, and stays at" in said
        assert "in what could be read" in said
    report = update()
    assert (outcomes(report), changes(report)) == ({"api": "unreachable", "web": "moved"}, {("added", "x")})
    assert locked(space) == expected


def test_a_source_that_follows_is_exempt(space, api, web):
    def unlocked():
        return unlocked_sources(Pipeline(open_project()).catalog())

    space.configure(roots=[api.as_uri(), {"git": web.as_uri(), "follow": True}])
    assert unlocked() == ["api"]
    assert outcomes(update()) == {"api": "added", "web": "follows"}
    add(api, "b")
    add(web, "x")
    assert (listed(space), unlocked()) == (["a", "w", "x"], [])


def test_fetched_plugins_are_locked_unless_their_marketplace_follows(space, api, market):
    update()
    add(api, "b")
    assert listed(space) == ["kit:a"]
    assert outcomes(update("kit")) == {"kit": "moved", "market": "kept"}
    add(api, "c")
    assert changes(update("market")) == {("added", "c")}
    space.configure(marketplaces=[{"git": market.as_uri(), "fetch_plugins": True, "follow": True}])
    add(api, "d")
    assert "kit:d" in listed(space)


def test_a_plugin_whose_pin_moves_is_reviewed_from_its_old_commit(space, api, market):
    for name in "bc":
        entry = {"name": "kit", "source": {"source": "url", "url": api.as_uri(), "sha": add(api, name)}}
        commit(market, {".claude-plugin/marketplace.json": marketplace(entry)})
        report = update()
    assert (outcomes(report), changes(report)) == ({"kit": "moved", "market": "moved"}, {("added", "c")})
    assert len(read_lock(space.project).entries) == 2


def test_naming_a_plugin_moves_the_source_that_shares_its_line(space, api, market):
    space.configure(roots=[api.as_uri()], marketplaces=[{"git": market.as_uri(), "fetch_plugins": True}])
    update()
    newest = add(api, "b")
    assert outcomes(update("kit")) == {"api and kit": "moved", "market": "kept"}
    assert locked(space)["api"] == newest


def test_a_server_that_hands_out_no_commit_by_its_id_is_read_at_the_lock(space, api):
    space.write({"~/.gitconfig": "[protocol]\nversion = 0\n"})
    update()
    add(api, "b")
    forget(space)
    assert listed(space) == ["a"]


def test_the_plugins_of_an_unreadable_marketplace_keep_their_lines(space, market):
    update()
    before = locked(space)
    shutil.rmtree(market)
    forget(space)
    assert outcomes(update()) == {"market": "unreachable"}
    assert locked(space) == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace("commit =", "<<<<<<< ours\ncommit ="), r"lock:\d+ has a merge conflict"),
        (lambda text: "version = 2\n{", "Upgrade catalog-gen"),
        (lambda text: "", "is damaged"),
        (lambda text: text[:-12], "is damaged"),
        (lambda text: text[:-12] + '"', "not a full commit"),
        (lambda text: text + text[text.index("[[") :], "twice"),
    ],
)
def test_a_damaged_lock_stops_every_command(space, api, spoil, message):
    update()
    lock = space.project / LOCK
    lock.write_text(spoilt := spoil(lock.read_text()))
    for command in (space.index, update):
        with pytest.raises(CatalogError, match=message):
            command()
    assert lock.read_text() == spoilt


def test_a_lock_that_windows_has_saved_is_read_and_left_alone(space, api):
    update()
    lock = space.project / LOCK
    lock.write_bytes(saved := b"\xef\xbb\xbf" + lock.read_bytes().replace(b"\n", b"\r\n"))
    assert outcomes(update()) == {"api": "current"}
    assert lock.read_bytes() == saved


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"roots": [{"path": ".", "follow": True}]}, r"roots\[0\].follow"),
        ({"roots": [{"git": "a"}, {"git": "a", "path": "b", "follow": True}]}, r"roots\[1\].follow"),
        ({"roots": [{"path": ".", "include": []}]}, r"roots\[0\].include"),
        ({"export": {"only": "collections"}}, "export.only"),
        ({"export": {"retired": ["../kit"]}}, r"export.retired\[0\]"),
        ({"export": {"retired": ["kit"]}, "collections": [{"name": "kit", "skills": ["a"]}]}, r"export.retired\[0\]"),
    ],
)
def test_settings_that_cannot_work_are_refused(space, settings, key):
    space.configure(**settings)
    with pytest.raises(CatalogError, match=f"setting `{key}`"):
        open_project()
