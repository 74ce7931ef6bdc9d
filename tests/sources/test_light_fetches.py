"""A git source is fetched without the files that nothing reads, and gives the same site as a whole checkout."""

import json
import random
import shutil

import pytest
from git_server import git_server
from support import commit, git, marketplace, names, rules_of, skill

from catalog_gen.config.project import open_project
from catalog_gen.model.urls import Urls
from catalog_gen.pipeline import take_snapshot
from catalog_gen.render.bodies import Bodies
from catalog_gen.render.site import Site
from catalog_gen.sources.git import checkouts

CODE = "the service's own code"
LINKED = "[a](../../../src/app.py) [b](../../../src/gone.py) [c](/src/lib/) `../../../src/app.py` [d](notes.md#a)"
HOOKS = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/a.sh"}]}]}})
FEATURES = [
    ({".claude/skills/a/SKILL.md": skill("a", body=LINKED), ".claude/skills/a/notes.md": "# A"}, {}),
    ({"apps/web/.agents/skills/b/SKILL.md": skill("b"), "apps/LICENSE": "MIT License", "apps/.gitignore": "*.log"}, {}),
    ({"docs/CODEOWNERS": "* @team", "LICENSE.txt": "ISC License"}, {}),
    ({".claude/skills/loose.md": skill("loose"), ".claude/skills/near/skills.md": skill("near")}, {}),
    ({".claude/settings.json": '{"skillOverrides": {"a": "off"}}', "skills-lock.json": "{"}, {}),
    ({"lib/c/SKILL.md": skill("c"), "shared/guide.md": "# Guide"}, {"lib/c/guide.md": "../../shared/guide.md"}),
    ({"texts/d.md": skill("d"), "more/x/y.md": "Y"}, {"lib/d/SKILL.md": "../../texts/d.md", "lib/d/x": "../../more/x"}),
    ({"lib/e/SKILL.md": skill("e")}, {".codex/skills": "../lib", ".cursor/skills/code": "../../src/gone"}),
    ({"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/hooks/hooks.json": HOOKS, "kit/a.sh": "true"}, {}),
    ({".claude-plugin/marketplace.json": marketplace({"name": "bare", "source": "./p"}), "p/commands/go.md": "Go"}, {}),
    ({"env/pyvenv.cfg": "", "env/f/SKILL.md": skill("f"), ".gemini/skills": "../lib"}, {}),
]
TOP_PLUGIN = {".claude-plugin/plugin.json": '{"name": "top"}', "skills/g/SKILL.md": skill("g")}, {}


def service(folder, features):
    commit(folder, {"src/app.py": CODE, "src/lib/b.py": f"{CODE} too", "old/z/SKILL.md": skill("z")}, "2026-01-01")
    shutil.rmtree(folder / "old")
    for files, links in features:
        for path, target in links.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).symlink_to(target)
        commit(folder, files)
    for path in folder.rglob("SKILL.md"):
        path.write_text(f"{path.read_text()}One more step.\n")
    commit(folder, {}, "2026-03-09")


def site():
    built = Site(take_snapshot(open_project()), Urls(), "Skills", Bodies())
    pages = {page.route: built.content(page) for page in (*built.menu_pages, *built.pages)}
    return pages | {path: make() for path, make in (built.files() | built.index_files()).items()}


def has_code(space):
    blob = git(space.base / "service", "rev-parse", "HEAD:src/app.py")
    (bare,) = (space.base / "cache").glob("git/*/repository.git")
    return blob in git(bare, "cat-file", "--batch-all-objects", "--batch-check")


@pytest.mark.parametrize("seed", range(4))
def test_the_site_is_that_of_a_whole_checkout(space, monkeypatch, seed):
    features = [FEATURES, [*FEATURES[:5], TOP_PLUGIN], *[random.Random(seed).sample(FEATURES, 4)] * 2][seed]
    service(space.base / "service", features)
    settings = {"roots": [{"git": (space.base / "service").as_uri()}], "export": {"name": "acme"}}
    space.configure(**settings)
    light = site()
    assert has_code(space) == (TOP_PLUGIN in features)
    space.configure(**settings, offline=True)
    assert site() == light

    shutil.rmtree(space.base / "cache")
    space.configure(**settings)
    monkeypatch.setattr(checkouts, "files_read", lambda tree, *_: tree)
    whole = site()
    assert has_code(space)
    assert [path for path in whole | light if whole.get(path) != light.get(path)] == []


@pytest.mark.parametrize("allowed", [("allowFilter", "allowAnySHA1InWant"), ("allowFilter",), ()])
def test_any_server_works_and_an_unchanged_ref_is_not_fetched(space, allowed):
    service(space.base / "service", FEATURES[:2])
    for setting in allowed:
        git(space.base / "service", "config", f"uploadpack.{setting}", "true")
    heard = []
    with git_server(space.base, heard=heard) as address:
        cold = space.index(f"{address}/service.git")
        assert (names(cold.skills), [each.name for each in cold.removed]) == (["a", "b"], ["z"])
        assert has_code(space) == (len(allowed) < 2)
        assert len(allowed) == 1 or len(heard) <= 6  # A listing, the history, and all the files at once.
        heard.clear()
        assert space.index(f"{address}/service.git") == cold
        assert len(heard) == 1


def test_a_shallow_mirror_and_a_folder_that_holds_only_code(space):
    service(space.base / "service", FEATURES[:1])
    git(space.base, "clone", "-q", "--depth=1", (space.base / "service").as_uri(), "mirror")
    mirror = (space.base / "mirror").as_uri()
    assert [(entry.name, entry.last_change) for entry in space.index(mirror).skills] == [("a", None)]
    assert rules_of(space.index(f"{mirror}#main:src/lib")) == ["empty-source"]


def test_an_empty_repository_stops_nothing_and_can_be_locked(space):
    git(space.base, "init", "-q", "-b", "main", "fresh")
    commit(space.project, {"skills/a/SKILL.md": skill("a")})
    space.configure(roots=[".", {"git": (space.base / "fresh").as_uri()}])
    assert rules_of(space.index()) == rules_of(space.index(offline=True)) == ["empty-source"]
    space.run("update")
    commit(space.base / "fresh", {"skills/b/SKILL.md": skill("b")})
    assert names(space.index().skills) == ["a"]
    space.run("update")
    assert names(space.index().skills) == ["a", "b"]
