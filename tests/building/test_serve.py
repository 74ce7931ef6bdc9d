import json
import logging
import queue
import re
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
from sites import answer, eventually, fetch, previewing, text
from support import commit, skill

from catalog_gen.config.project import Project
from catalog_gen.config.settings import parse_settings
from catalog_gen.errors import CatalogError
from catalog_gen.publish import watch
from catalog_gen.publish.builder import Builder
from catalog_gen.publish.frame import CONTENT
from catalog_gen.publish.preview import Build, Preview
from catalog_gen.publish.publisher import Shell

KEPT = "The preview keeps the last good site."
SERVERS = pytest.mark.parametrize(("module", "prefix"), [("mkdocs", "/"), ("catalog_gen", "/team/sub/")])


def log_of(space):
    return (space.base / "serve.log").read_text()


def link(page, words):
    return urljoin(page, re.search(rf'<a[^>]* href="([^"]*)"[^>]*>{re.escape(words)}</a>', answer(page)[1])[1])


def urls(address):
    index = json.loads(eventually(lambda: fetch(f"{address}index.json")))
    return {entry["name"]: address + entry["url"] for entry in index["skills"]}


@pytest.mark.parametrize("module", ["mkdocs", "catalog_gen"])
def test_edited_added_half_typed_and_deleted_skills_show(space, module):
    space.write({"skills/a/SKILL.md": skill("a", body="First words")})
    if module == "mkdocs":
        space.configure({"site_url": "https://example.com/sub/"})
    with previewing(space, module, "/sub/" if module == "mkdocs" else "/") as address:
        page = urls(address)["a"]
        assert "First words" in fetch(page)
        space.write({"skills/a/SKILL.md": skill("a", body="Second words")})
        eventually(lambda: "Second words" in fetch(page))
        assert "livereload" in fetch(page)

        space.write({"~/.claude/skills/b/SKILL.md": '---\nname: b\ndescription: "Half'})
        eventually(lambda: "never closed" in fetch(f"{address}catalog/reports/findings/"))
        space.write({"~/.claude/skills/b/SKILL.md": skill("b")})
        eventually(lambda: "b" in urls(address))

        shutil.rmtree(space.project / "skills/a")
        eventually(lambda: list(urls(address)) == ["b"])
        assert fetch(page) == ""
    assert "Traceback" not in (space.base / "serve.log").read_text()


def test_a_rebuild_does_not_fetch_and_survives_a_missing_root(space):
    commit(space.base / "remote", {"skills/far/SKILL.md": skill("far")})
    space.write({"skills/a/SKILL.md": skill("a")})
    space.configure(roots=["skills", (space.base / "remote").as_uri()], index_file="docs/skills.yaml")
    with previewing(space) as address:
        commit(space.base / "remote", {"skills/later/SKILL.md": skill("later")})
        shutil.rmtree(space.project / "skills")
        eventually(lambda: KEPT in log_of(space))
        space.write({"skills/b/SKILL.md": skill("b")})
        eventually(lambda: "b" in urls(address))
        assert list(urls(address)) == ["b", "far"]


@SERVERS
def test_every_file_survives_rebuilds_and_is_there_during_them(space, module, prefix):
    space.write({"skills/a/SKILL.md": skill("a"), "skills/a/notes.md": "Notes", "skills/a/data.bin": b"\0"})
    space.configure({"site_url": f"https://example.com{prefix}"}, roots=["skills"])
    space.run("build")
    built = (path.relative_to(space.site).as_posix() for path in space.site.rglob("*") if path.is_file())
    paths = [
        path.removesuffix("index.html")
        for path in built
        if not path.startswith(("assets/catalog-gen/search/", "assets/java"))
    ]
    with previewing(space, module, prefix) as address, ThreadPoolExecutor(3) as pool:
        page = urls(address)["a"]
        for words in ("Second words", "Third words"):
            space.write({"skills/a/SKILL.md": skill("a", body=words)})
            is_rebuilt = False
            while not is_rebuilt:
                is_rebuilt = words in answer(page)[1]
                answers = pool.map(answer, [address + path for path in paths])
                assert [path for path, (status, _) in zip(paths, answers, strict=True) if status != 200] == []
        assert "Third words" in fetch(page.rstrip("/"))
        assert fetch(f"{address}assets/catalog-gen/search/manifest.json")
        status, missing = answer(f"{address}nothing/")
        assert status == 404 and "livereload" in missing


@SERVERS
def test_a_broken_configuration_costs_one_line_and_not_the_site(space, module, prefix):
    good = f"site_name: Good\nsite_url: https://example.com{prefix}\n"
    good += "theme: {name: material, custom_dir: theme}\nplugins:\n- catalog-gen:\n    templates_dir: ours\n"
    good += "    roots: [skills]\n"
    space.write({"mkdocs.yml": good, "skills/a/SKILL.md": skill("a"), "docs/.keep": "", "theme/x": "", "ours/x": ""})
    faults = [
        ("mkdocs.yml", good + "    rulez: {}\n", "rulez"),
        ("mkdocs.yml", good + 'extra: "token\n', "Check the quotes"),
        ("mkdocs.yml", good.replace("material", "materal"), "materal"),
        ("mkdocs.yml", good.replace("[skills]", "[skills, absent]"), "absent"),
        ("mkdocs.yml", good + "INHERIT: lost.yml\n", "lost.yml"),
        ("ours/skill.html", "{% if %}", "skill.html, line 1"),
        ("ours/skill.html", '{% include "skill.html" %}', "without end"),
        ("theme/main.html", "{{ 1 / 0 }}", "division by zero"),
    ]
    if module == "mkdocs":
        faults.append(("mkdocs.yml", None, "cannot be read"))
    with previewing(space, module, prefix) as address:
        page = urls(address)["a"]
        for number, (name, content, cause) in enumerate(faults):
            path, draft = space.project / name, space.base / "draft"
            if content:
                draft.write_text(content)
                draft.replace(path)
            else:
                path.unlink()
            eventually(lambda: log_of(space).count(KEPT) > number)  # noqa: B023
            problems = [line for line in log_of(space).splitlines() if KEPT in line or "ERROR" in line]
            assert len(problems) == number + 1 and cause in problems[-1]
            assert "Do the thing" in fetch(page) and fetch(address) and fetch(f"{address}sitemap.xml")
            if name != "mkdocs.yml":
                path.unlink()
            draft.write_text(good.replace("Good", f"Fixed {number}"))
            draft.replace(space.project / "mkdocs.yml")
            eventually(lambda: f"Fixed {number}" in fetch(f"{address}llms.txt"))  # noqa: B023
    assert "Traceback" not in log_of(space) and "token" not in log_of(space)


def test_a_configuration_may_come_change_and_go(space):
    space.write({"skills/a/SKILL.md": skill("a"), "more/b/SKILL.md": skill("b")})
    parent = "plugins:\n  catalog-gen:\n    roots: [{}]\n"
    with previewing(space, "catalog_gen") as address:
        assert address in log_of(space)
        space.write({"../base.yml": parent.format("more"), "mkdocs.yml": "INHERIT: ../base.yml\n"})
        eventually(lambda: list(urls(address)) == ["b"])
        space.write({"../base.yml": parent.format("skills")})
        eventually(lambda: list(urls(address)) == ["a"])
        space.write({"docs/guide.md": "First guide"})
        eventually(lambda: "First guide" in fetch(f"{address}guide/"))
        space.write({"docs/guide.md": "Second guide"})
        eventually(lambda: "Second guide" in fetch(f"{address}guide/"))
        (space.project / "mkdocs.yml").unlink()
        eventually(lambda: list(urls(address)) == ["a", "b"])


@pytest.mark.parametrize("directory_urls", [True, False])
def test_the_address_of_a_skill_says_what_became_of_it(space, directory_urls):
    space.write({"skills/a/SKILL.md": skill("a"), "skills/a/notes.md": "Notes", "skills/twin/SKILL.md": skill("a")})
    space.configure({"use_directory_urls": directory_urls}, roots=["skills"])
    with previewing(space) as address:
        page = urls(address)["a"]
        notes = link(page, "notes.md")
        space.write({"skills/a/SKILL.md": '---\nname: a\ndescription: "<b>Half'})
        eventually(lambda: "never closed" in fetch(page) and "never closed" in fetch(notes))

        space.write({"skills/a/SKILL.md": skill("a")})
        eventually(lambda: "Do the thing" in fetch(page))
        (space.project / "skills/a").rename(space.project / "skills/new")
        eventually(lambda: "has moved from skills/a/SKILL.md to skills/new/SKILL.md" in text(answer(page)[1]))
        new_page, new_notes = link(page, "a"), link(notes, "notes.md")
        assert "skills/new/SKILL.md" in fetch(new_page) and "Notes" in fetch(new_notes)

        (space.project / "skills/new/notes.md").unlink()
        eventually(lambda: "not among those of a" in text(answer(new_notes)[1]))
        shutil.rmtree(space.project / "skills/new")
        eventually(lambda: "no longer at skills/new/SKILL.md" in text(answer(new_page)[1]))
        assert answer(page)[0] == 404 and "no longer at" in answer(page)[1]


@pytest.mark.parametrize("mode", ["events", "polling", "no watches left", "by tree"])
def test_the_watcher_follows_links_new_folders_and_replaced_ones(tmp_path, monkeypatch, mode):
    real_watch, watched, said, seen = watch.watch, set(), [], queue.Queue()

    def limited(*folders, force_polling, **options):
        watched.update(folders)
        if mode == "no watches left" and not force_polling:
            raise OSError("OS file watch limit reached")
        return real_watch(*folders, force_polling=force_polling, **options)

    def save(words):
        (tmp_path / "not/yet").mkdir(parents=True, exist_ok=True)
        (tmp_path / "not/yet/file").write_text(words)
        while seen.get(timeout=60) != words:
            pass

    def wake(_):
        with suppress(OSError):
            seen.put((tmp_path / "link").read_text())

    monkeypatch.setattr(watch, "watch", limited)
    if mode == "by tree":
        monkeypatch.setattr(watch, "sys", SimpleNamespace(platform="darwin"))
    tmp_path /= "project"
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1" if mode == "polling" else "")
    (tmp_path / "node_modules/deep").mkdir(parents=True)
    (tmp_path / "link").symlink_to("not/yet/file")
    (tmp_path / "loop").symlink_to("loop")
    watcher = watch.Watcher({str(tmp_path), str(tmp_path / "link"), str(tmp_path / "loop")}, wake, said.append)
    watcher.start()
    try:
        eventually(lambda: watched)
        save("First")
        save("Second")
        shutil.rmtree(tmp_path / "not")
        save("Third")
        save("Fourth")
    finally:
        watcher.stop()
    assert len(said) == (mode == "no watches left")
    assert not [folder for folder in watched if "node_modules" in folder]
    assert mode != "by tree" or watched == {str(tmp_path.parent)}


class Engine:
    """The least that can drive a preview. `during` runs once the sources are read."""

    def __init__(self, space):
        self.project = Project(parse_settings({"roots": ["skills"]}), str(space.project), None, str(space.site))
        self.builder = Builder(logging.getLogger("test"), lambda snapshot: None)
        self.asked, self.runs, self.during = threading.Event(), 0, lambda: None
        self.ask_for_rebuild, self.say = self.asked.set, print

    def build(self, build):
        self.builder.build, self.runs = build, self.runs + 1
        self.builder.read(self.project, f"{self.project.base}/docs")
        self.during()
        self.builder.withheld([])
        self.site = self.builder.lay_out(Shell(self.project.output, frozenset(), False), [], "Site", None, True)
        self.builder.themed(CONTENT, is_frame=True)
        self.builder.finish("")

    def refresh(self, build):
        return self.builder.refresh(build)


def test_an_edit_during_a_build_is_followed_and_an_idle_event_is_not(space):
    files = {"skills/a/SKILL.md": skill("a"), "skills/a/notes.md": "Notes", "skills/a/data.bin": b"\0old"}
    space.write({**files, "docs/guide.md": "Guide"})
    space.site.mkdir()
    engine, first = Engine(space), Build()
    engine.builder.is_previewing = True
    engine.during = lambda: space.write({"skills/a/notes.md": "", "skills/a/data.bin": b""})
    engine.build(first)
    [a], urls = engine.site.snapshot.listed, engine.site.urls
    preview = Preview(engine, space.site, first, [])
    assert b"Notes" in preview.find(urls.output(urls.file(a, "notes.md")))[1]
    with pytest.raises(CatalogError, match="changed while"):
        preview.find(urls.raw(a, "data.bin"))
    preview.start()
    try:
        assert engine.asked.wait(60)
        space.write({"skills/a/data.bin": b"\0new"})
        engine.asked.clear()
        preview.rebuild()
        assert preview.find(urls.raw(a, "data.bin"))[1] == b"\0new"
        assert engine.runs == 1

        (space.project / "skills/a/SKILL.md").touch()
        space.write({"docs/.guide.md.swp": "", "unread.txt": ""})
        assert not engine.asked.wait(0.5)
        space.write({"docs/guide.md": "Longer guide"})
        assert engine.asked.wait(60)
        preview.rebuild()
        assert engine.runs == 2
    finally:
        preview.close()


@pytest.mark.parametrize("name", ["notes.md", "data.bin"])
def test_a_file_emptied_in_mid_build_is_not_published_as_empty(space, name):
    space.write({"skills/a/SKILL.md": skill("a"), "skills/a/notes.md": "Notes", "skills/a/data.bin": b"\0old"})
    file = space.project / "skills/a" / name
    space.write({"hook.py": f"def on_env(env, **_):\n    open({str(file)!r}, 'w').close()"})
    space.configure({"hooks": ["hook.py"]}, roots=["skills"])
    if name == "data.bin":
        assert "data.bin changed while the site was being built" in space.run("build", status=2).stderr
        assert not space.site.exists()
    else:
        space.run("build")
        with zipfile.ZipFile(next(space.site.rglob("*.zip"))) as archive:
            assert archive.read(name) == b"Notes"
    assert file.read_bytes() == b""


def test_the_themes_search_and_the_sitemap_follow_the_skills(space):
    space.write({"skills/a/SKILL.md": skill("a"), "docs/guide.md": "Guide"})
    space.write({"mkdocs.yml": "site_name: S\ntheme: material\nplugins: [search, catalog-gen: {roots: [skills]}]\n"})
    with previewing(space) as address:
        old = urls(address)["a"]
        (space.project / "skills/a").rename(space.project / "skills/b")
        space.write({"skills/b/SKILL.md": skill("b", body="Newer words")})
        eventually(lambda: "Newer words" in fetch(f"{address}search/search_index.json"))
        sitemap = fetch(f"{address}sitemap.xml")
        assert urls(address)["b"] in sitemap and f"{address}guide/" in sitemap and old not in sitemap


def test_a_looping_link_as_the_site_folder_and_a_failing_template_get_a_plain_message(space):
    space.write({"skills/a/SKILL.md": skill("a"), "ours/skill.html": "{{ catalog.bundle(none) }}"})
    space.link("loop", "loop")
    assert "`loop` cannot hold the site" in space.run("build", "skills", "-d", "loop", status=2).stderr
    space.configure(roots=["skills"], templates_dir="ours")
    assert "Template skill.html" in space.run("build", status=2).stderr


@SERVERS
def test_whatever_the_build_read_is_followed(space, module, prefix):
    files = {
        "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
        "kit/hooks/hooks.json": '{"hooks": {"SessionStart": [{"command": "hooks/start.sh"}]}}',
        "kit/hooks/start.sh": "true",
        "kit/skills/a/SKILL.md": skill("a"),
        ".gitignore": "",
    }
    commit(space.project, files)
    space.write({"kit/skills/a/draft.md": "Draft"})
    space.configure({"site_url": f"https://example.com{prefix}"}, roots=["kit"])
    with previewing(space, module, prefix) as address:
        page = urls(address)["a"]
        assert ">draft.md</a>" in fetch(page)
        space.write({".gitignore": "draft.md\n"})
        eventually(lambda: ">draft.md</a>" not in answer(page)[1])

        plugin = link(page, "kit")
        assert "It runs a command" in fetch(plugin)
        space.write({"kit/hooks/start.sh": "cat $ROOT/skills/a/SKILL.md"})
        eventually(lambda: "It injects kit:a " in text(fetch(plugin)))

        space.configure({"site_url": f"https://example.com{prefix}"}, roots=["kit", "../not/there/yet"])
        eventually(lambda: KEPT in log_of(space))
        space.write({"../not/there/yet/b/SKILL.md": skill("b")})
        eventually(lambda: "b" in urls(address))


def test_owners_are_followed_from_the_day_the_file_is_made(space):
    commit(space.project, {"skills/a/SKILL.md": skill("a"), ".github/other": ""})
    with previewing(space, "catalog_gen") as address:
        page = urls(address)["a"]
        for owner in ("@first-team", "@second-team", "@third-team"):  # A rebuild reads it only once a page needs it.
            space.write({".github/CODEOWNERS": f"* {owner}\n"})
            eventually(lambda: owner in fetch(page))  # noqa: B023
