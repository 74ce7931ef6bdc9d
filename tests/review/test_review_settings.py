"""A review reads each side with its own settings, lock and submodules."""

import dataclasses
import json
import shutil

import pytest
from support import commit, git, marketplace, skill

from catalog_gen.comparing import compare, compare_projects
from catalog_gen.config.project import open_project
from catalog_gen.hosts.review_report import review_as_json, review_as_markdown, review_as_text
from catalog_gen.query.review.changes import review

PACK, SHIP = "skills/pack/SKILL.md", "skills/ship/SKILL.md"
RUNNING = skill("pack", body="State: !`echo new`\n")
HOOKS = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]}})


def reviewed(**changes):
    return review(compare(dataclasses.replace(open_project(), **changes), "main"))


def kinds(result):
    return {(change.kind, change.subject, change.name) for change in result.changes}


def said(result, subject, name):
    changes = (change for change in result.changes if (change.subject, change.name) == (subject, name))
    return {detail.label: detail.values for change in changes for detail in change.details}


def rules_of(result):
    return [finding.rule for finding in result.findings]


@pytest.fixture
def vendor(space):
    """After `v1`, one skill gains a command, one goes and one comes."""
    folder = space.base / "vendor"
    commit(folder, {PACK: skill("pack"), SHIP: skill("ship", "Use to send."), "LICENSE": "Free.\n"})
    git(folder, "tag", "v1")
    shutil.rmtree(folder / "skills/ship")
    commit(folder, {PACK: RUNNING, "skills/sort/SKILL.md": skill("sort", "To order.", "Up.\n"), "LICENSE": "Paid.\n"})
    return folder


@pytest.mark.parametrize("form", ["mkdocs", "inherited", "zensical"])
def test_a_new_ref_is_reviewed_as_what_it_does(space, vendor, form):
    def configure(ref):
        crew = {"name": "crew", "skills": ["pack", "ship"]}
        space.configure(roots=[{"git": vendor.as_uri(), "ref": ref}], collections=[crew], export={})
        if form == "inherited":
            space.write({"all.yml": (space.project / "mkdocs.yml").read_text(), "mkdocs.yml": "INHERIT: all.yml\n"})
        if form == "zensical":
            (space.project / "mkdocs.yml").unlink()
            lines = [
                "[project.plugins.catalog-gen]",
                f'roots = [{{git = "{vendor.as_uri()}", ref = "{ref}"}}]',
                'collections = [{name = "crew", skills = ["pack", "ship"]}]',
                "export = {}",
            ]
            space.write({"zensical.toml": "\n".join(lines)})

    configure("v1")
    commit(space.project, {})
    unchanged = reviewed()
    assert (unchanged.changes, unchanged.findings, unchanged.sources, unchanged.unread) == ((), (), (), ())
    configure("main")
    result = reviewed()
    assert result.changes[0].details[0].values == ("echo new",)
    assert said(result, "collection", "crew") == {"Skills that leave": ("ship",)}
    assert said(result, "exported plugin", "crew") == {"Licence files edited": ("vendor/LICENSE",)}
    assert "unknown-skill" in rules_of(result)
    assert f"to {git(vendor, 'rev-parse', 'main')[:10]}" in review_as_text(result)


def test_a_new_lock_line_is_reviewed_for_what_is_included(space, vendor):
    space.configure(roots=[{"git": vendor.as_uri(), "include": ["pack"]}])
    old, new = (git(vendor, "rev-parse", ref) for ref in ("v1", "main"))
    space.run("update")
    lock = (space.project / "catalog-gen.lock").read_text()
    commit(space.project, {"catalog-gen.lock": lock.replace(new, old)})
    before = open_project()
    space.write({"catalog-gen.lock": lock})
    for result in (reviewed(), review(compare_projects(before, open_project()))):
        assert kinds(result) == {("changed", "skill", "pack")}
        assert "has 1 new skill that the catalog does not include" in review_as_markdown(result)
    assert kinds(review(compare_projects(None, before))) == {("added", "skill", "pack")}


@pytest.mark.parametrize("root", ["lib/up", "lib/up/skills", "."])
def test_a_submodule_is_compared_with_the_commit_that_was_pinned(space, vendor, root):
    commit(space.project, {})
    git(space.project, "-c", "protocol.file.allow=always", "submodule", "add", "-q", vendor.as_uri(), "lib/up")
    git(space.project / "lib/up", "checkout", "-q", "v1")
    space.configure(roots=[root], export={})
    commit(space.project, {})
    assert (reviewed().changes, reviewed().findings) == ((), ())
    git(space.project / "lib/up", "checkout", "-q", "main")
    result = reviewed()
    assert said(result, "skill", "pack")["New command, run on loading"] == ("echo new",)
    assert ("removed", "skill", "ship") in kinds(result)


@pytest.mark.parametrize("place", ["", "site"])
def test_a_deleted_source_leaves_the_export_and_needs_retiring(space, monkeypatch, place):
    def configure(*roots, **export):
        options = {"roots": [f"../{root}" if place else root for root in roots], "export": export}
        space.write({f"{place or '.'}/mkdocs.yml": json.dumps({"plugins": [{"catalog-gen": options}]})})

    configure("a", "kit")
    files = {f"a/{PACK}": skill("pack"), f"kit/{SHIP}": skill("ship"), "LICENSE": "Ours.\n"}
    commit(space.project, files | {"kit/.claude-plugin/plugin.json": '{"name": "kit"}'})
    monkeypatch.chdir(space.project / place)
    shutil.rmtree(space.project / "kit")
    configure("a")
    result = reviewed()
    removed = {("skill", "ship"), ("plugin", "kit"), ("exported plugin", "kit")}
    assert kinds(result) == {("removed", *each) for each in removed}
    assert (rules_of(result), result.unread, result.sources) == (["not-retired"], (), ())
    configure("a", retired=["kit"])
    assert rules_of(reviewed()) == []


def test_exclude_and_annotations_are_changes_and_a_stricter_rule_is_none(space):
    space.configure(roots=["kit"], exclude=["go.sh", "kit/skills/ship"], rules={"broken-link": "off"})
    files = {
        PACK: skill("pack", body="[x](gone.md)\n"),
        "skills/pack/go.sh": "echo\n",
        SHIP: skill("ship", "Use to send."),
    }
    files[".claude-plugin/plugin.json"] = '{"name": "kit", "version": "1"}'
    commit(space.project, {f"kit/{path}": text for path, text in files.items()})
    note = {"skills": ["pack"], "deprecated": "Too slow."}
    space.configure(roots=["kit"], rules={"broken-link": "error"}, annotations=[note])
    result = reviewed()
    assert ("added", "skill", "ship") in kinds(result)
    assert said(result, "skill", "pack") == {
        "Scripts no longer excluded": ("go.sh",),
        "Deprecation added": ("Too slow.",),
    }
    assert not {"broken-link", "stale-version"} & set(rules_of(result))


def test_including_a_plugin_whole_shows_its_hooks(space):
    files = {f"kit/{PACK}": skill("pack"), f"kit/{SHIP}": skill("ship"), "kit/hooks/hooks.json": HOOKS}
    commit(
        space.base / "up", files | {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})}
    )
    source = {"git": (space.base / "up").as_uri()}
    space.configure(marketplaces=[source | {"include": ["pack"]}], export={})
    commit(space.project, {})
    space.configure(marketplaces=[source], export={})
    assert said(reviewed(), "plugin", "kit")["New hook"] == ("Stop: make",)


@pytest.mark.parametrize(
    ("base", "sentence"),
    [
        ({}, "The base has no settings"),
        ({"mkdocs.yml": "plugins: [{catalog-gen: {rots: []}}]"}, "settings cannot be read"),
        ({"mkdocs.yml": "plugins: [{catalog-gen: {roots: [own, {git: ../nowhere}]}}]"}, "cannot be read as it was"),
        ({"mkdocs.yml": "plugins: [{catalog-gen: {roots: [own, missing]}}]"}, "cannot be read as it was"),
    ],
)
def test_a_base_that_cannot_be_read_is_said_and_is_no_all_clear(space, vendor, base, sentence):
    commit(space.project, base | {"own/skills/mine/SKILL.md": skill("mine")})
    space.configure(roots=["own", {"git": vendor.as_uri()}])
    result = reviewed()
    assert kinds(result) == {("added", "skill", "pack"), ("added", "skill", "sort")}
    for write in (review_as_text, review_as_markdown, review_as_json):
        assert sentence in write(result)
        assert str(space.base) not in write(result)


def test_an_unreachable_source_is_named_and_is_no_removal(space, vendor):
    space.configure(roots=["own", {"git": vendor.as_uri(), "ref": "v1"}], export={})
    commit(space.project, {"own/skills/mine/SKILL.md": skill("mine")})
    note = {"skills": ["pack"], "tags": ["x"]}
    space.configure(roots=["own", {"git": vendor.as_uri(), "ref": "private"}], export={}, annotations=[note])
    result = reviewed(skips_unreachable=True)
    assert (result.changes, result.findings, result.sources) == ((), (), ())
    for write in (review_as_text, review_as_markdown, review_as_json):
        assert "Not reviewed: " in write(result)
    assert "Not reviewed: vendor" in space.run("check", "--base", "main", "--skip-unreachable").stderr


def test_the_size_limit_cuts_repins_before_code_that_ships(space):
    def entries(sha):
        source = {"source": "url", "url": "https://example.com/far.git", "sha": sha * 40}
        far = ({"name": f"far-{n}", "source": source, "description": sha * 250} for n in range(120))
        return {".claude-plugin/marketplace.json": marketplace(*far, {"name": "kit", "source": "./kit"})}

    space.configure(marketplaces=["."])
    commit(space.project, entries("a") | {"kit/hooks/hooks.json": HOOKS, "kit/hooks/go.py": "print(1)\n"})
    space.write(entries("b") | {"kit/hooks/go.py": "print(2)\n"})
    result = reviewed()
    markdown = review_as_markdown(result)
    assert result.changes[0].name == "kit"
    assert "`hooks/go.py`" in markdown
    assert "Left out, to fit" in markdown


def test_entries_that_are_not_included_are_only_counted(space):
    def entries(*names, about):
        others = ({"name": name, "source": f"./{name}", "description": about} for name in names)
        files = {f"{name}/skills/{name}/SKILL.md": skill(name) for name in ("kit", *names)}
        return files | {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}, *others)}

    def configure(ref):
        space.configure(marketplaces=[{"git": (space.base / "up").as_uri(), "ref": ref, "include": ["kit:kit"]}])

    configure(commit(space.base / "up", entries("old", about="One")))
    commit(space.project, {})
    configure(commit(space.base / "up", entries("old", "new", about="Two")))
    result = reviewed()
    assert result.changes == ()
    assert "has 1 new skill and 1 new plugin that" in review_as_text(result)


def test_a_fetched_plugin_that_is_unreachable_is_no_removal(space, vendor):
    def entry(ref):
        source = {"source": "url", "url": vendor.as_uri(), "ref": ref}
        return {".claude-plugin/marketplace.json": marketplace({"name": "far", "source": source})}

    space.configure(marketplaces=[{"path": ".", "fetch_plugins": True}], export={})
    commit(space.project, entry("v1"))
    space.write(entry("private"))
    result = reviewed(skips_unreachable=True)
    assert kinds(result) == {("changed", "plugin", "far")}
    assert (rules_of(result), result.sources, len(result.unread)) == ([], (), 1)


def test_settings_inherited_from_outside_the_repository_make_nothing_new(space):
    commit(space.base / "vendor", {"skills/a/SKILL.md": "No frontmatter."})
    space.write(
        {"../parent.yml": f"plugins:\n  catalog-gen:\n    roots: [{{git: '{(space.base / 'vendor').as_uri()}'}}]\n"}
    )
    commit(space.project, {"mkdocs.yml": "INHERIT: ../parent.yml\nsite_name: Skills\n"})
    space.run("check", "--base", "main")
    assert "inherits is not in the base" in space.run("diff", "--base", "main").stdout
