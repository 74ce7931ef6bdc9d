"""What a source is called, holds and is locked at does not depend on chance."""

import subprocess
import sys

import pytest
from support import commit, git, marketplace, names, skill

from catalog_gen import CatalogError
from catalog_gen.config.lock import read_lock
from catalog_gen.config.project import open_project
from catalog_gen.hosts import updating

ONE, TWO = (f"https://git.example.invalid:{port}/team/skills" for port in (8501, 8502))
SSH = "ssh://git@git.example.invalid:2222/team/skills"


def add(folder, *paths):
    return commit(folder, {f"{path}/SKILL.md": skill(path.rpartition("/")[2], f"Use for {path}.") for path in paths})


def ids(space):
    return {each.name: each.id for each in space.index().skills}


def locked(space):
    return {entry.repository: entry.commit for entry in read_lock(space.project).entries}


@pytest.fixture
def servers(space, monkeypatch):
    """Git maps each address to a folder. The second server has the first one's commit too."""
    one, two = space.base / "one", space.base / "two"
    first = add(one, "skills/pack")
    git(space.base, "clone", "-q", str(one), str(two))
    monkeypatch.setenv("GIT_CONFIG_COUNT", "3")
    for number, (url, folder) in enumerate([(ONE, one), (TWO, two), (SSH, one)]):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", f"url.{folder.as_uri()}.insteadOf")
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", url)
    return first, add(two, "skills/wrap")


def test_a_lock_without_ports_opens_and_gains_them_for_a_second_server(space, servers):
    first, second = servers
    add(space.base / "one", "skills/later")
    lock = space.project / "catalog-gen.lock"
    lock.write_text(
        "# Written by `catalog-gen update`. Commit it.\nversion = 1\n\n[[git]]\n"
        f'repository = "git.example.invalid/team/skills"\ndefault_branch = "main"\ncommit = "{first}"\n'
    )
    space.configure(roots=[ONE])
    before = ids(space)
    assert list(before) == ["pack"]
    space.configure(roots=[SSH])
    assert ids(space) == before

    one, two = {"git": ONE, "name": "one"}, {"git": TWO, "name": "two"}
    space.configure(roots=[one, two])
    with pytest.raises(CatalogError, match="no commit for two"):
        space.index()
    space.run("update", "two")
    assert locked(space) == {ONE[8:]: first, TWO[8:]: second}
    space.configure(roots=[two, one])
    assert sorted(names(space.index().skills)) == ["pack", "pack", "wrap"]
    space.configure(roots=[one])
    assert ids(space) == before


def test_a_plugin_does_not_share_the_line_of_a_source_on_another_port(space, servers):
    entry = {"name": "kit", "source": {"source": "url", "url": TWO}}
    commit(market := space.base / "market", {".claude-plugin/marketplace.json": marketplace(entry)})
    space.configure(roots=[ONE], marketplaces=[{"path": str(market), "fetch_plugins": True}])
    space.run("update")
    assert set(locked(space).values()) == set(servers)
    assert "wrap" in ids(space)


@pytest.mark.parametrize("first", [{"ref": "stable"}, {"follow": True}])
def test_two_sources_at_one_commit_keep_their_ids_when_they_part(space, first):
    add(up := space.base / "up", "core/pack", "labs/wrap")
    git(up, "branch", "stable")
    second = {"git": up.as_uri(), "ref": "main", "include": ["wrap"]}
    space.configure(roots=[{"git": up.as_uri(), "include": ["pack"], **first}, second])
    space.run("update")
    before = ids(space)
    assert sorted(before) == ["pack", "wrap"]
    add(up, "other/more")
    assert ids(space) == before
    space.run("update")
    assert ids(space) == before


def test_the_default_branch_is_one_repository_named_or_not(space):
    add(up := space.base / "up", "core/pack", "labs/wrap")
    space.configure(roots=[up.as_uri()])
    whole = ids(space)
    core = {"git": up.as_uri(), "path": "core", "name": "core"}
    space.configure(roots=[core, {"git": up.as_uri(), "ref": "main", "path": "labs"}])
    space.run("update")
    add(up, "other/more")
    space.run("update", "core")
    assert ids(space) == whole


@pytest.mark.parametrize(
    ("roots", "marketplaces", "exported"),
    [
        ([{"name": "a", "include": ["weigh"]}], [{"include": ["kit:*"]}], {"a/weigh", "kit/pack"}),
        ([{"name": "a", "include": ["weigh"]}, {"name": "b", "include": ["label"]}], [], {"a/weigh", "b/label"}),
        (
            [{"include": ["weigh"]}, {"include": ["kit:*"]}, {"include": ["other:*"]}],
            [],
            {"up/weigh", "kit/pack", "other/wrap"},
        ),
        (
            [{"name": "a", "include": ["kit:*"]}, {"name": "b", "path": "skills"}],
            [],
            {"kit/pack", "b/weigh", "b/label"},
        ),
    ],
)
def test_each_include_of_one_repository_counts(space, roots, marketplaces, exported):
    add(up := space.base / "up", "plugins/kit/skills/pack", "plugins/other/skills/wrap", "skills/weigh", "skills/label")
    entries = ({"name": name, "source": f"./plugins/{name}"} for name in ("kit", "other"))
    commit(up, {".claude-plugin/marketplace.json": marketplace(*entries)})
    space.configure(roots=[up.as_uri()])
    whole = ids(space)
    roots, marketplaces = ([{"git": up.as_uri(), **item} for item in items] for items in (roots, marketplaces))
    space.configure(roots=roots, marketplaces=marketplaces, export={"name": "acme"})
    space.run("export", "-d", str(out := space.base / "out"))
    folders = (folder for folder in out.glob("plugins/*/skills/*") if folder.name != "catalog-lookup")
    assert {f"{folder.parts[-3].removesuffix('-skills')}/{folder.name}" for folder in folders} == exported
    assert ids(space) == {name: whole[name] for name in (each.partition("/")[2] for each in exported)}


def test_two_sources_each_fetch_their_plugins_of_one_marketplace(space):
    for name in ("a", "b", "c"):
        add(space.base / name, f"skills/{name}")
    entries = ({"name": name, "source": {"source": "url", "url": (space.base / name).as_uri()}} for name in "abc")
    commit(market := space.base / "market", {".claude-plugin/marketplace.json": marketplace(*entries)})
    items = [{"git": market.as_uri(), "fetch_plugins": [name], "include": [f"{name}:*"]} for name in "ab"]
    space.configure(marketplaces=items)
    space.run("update")
    assert (sorted(ids(space)), sorted(locked(space))) == (["a", "b"], ["a", "b", "market"])


def test_two_updates_at_once_both_move_the_lock(space):
    folders = [space.base / "north", space.base / "south"]
    for folder in folders:
        add(folder, "skills/old")
    space.configure(roots=[folder.as_uri() for folder in folders])
    space.run("update")
    newest = {folder.name: add(folder, "skills/new") for folder in folders}
    command = [sys.executable, "-m", "catalog_gen", "update"]
    runs = [subprocess.Popen([*command, name], cwd=space.project, stdout=subprocess.DEVNULL) for name in newest]
    assert [run.wait() for run in runs] == [0, 0]
    assert locked(space) == newest


def test_update_keeps_a_lock_that_was_written_while_it_ran(space, monkeypatch):
    add(up := space.base / "up", "skills/pack")
    space.configure(roots=[up.as_uri()])
    lock, review = space.project / "catalog-gen.lock", updating.review

    def meanwhile(*arguments):
        lock.write_text("version = 1\n")
        return review(*arguments)

    monkeypatch.setattr(updating, "review", meanwhile)
    with pytest.raises(CatalogError, match="was changed during this update"):
        updating.run_update(open_project(), [], "text", dry_run=False)
    assert lock.read_text() == "version = 1\n"
