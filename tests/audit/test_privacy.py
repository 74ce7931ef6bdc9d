"""Nothing private is published by accident."""

import gzip
import io
import json
import textwrap
import zipfile

import pytest
from archives import zipped
from sites import contents, entry, index_of, skill_page
from support import commit, marketplace, names, rules_of, skill, write

from catalog_gen import CatalogError

SECRET = "hunter2classified"
KEY = f"-----BEGIN PRIVATE KEY-----\n{SECRET}{'A' * 64}\n"
PRIVATE = [".env", ".env.production", "deep/server.pem", "id_ed25519", "local.log", "notes.txt", "out", "outer.md"]


def everything_in(site):
    for name, data in contents(site).items():
        if name.endswith(".zip"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            data = b"".join(map(archive.read, archive.namelist()))
        yield name, gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def prepare(space):
    commit(space.project, {".gitignore": "*.log\n"})
    write(space.base, {"outside/private.md": SECRET, "linked/SKILL.md": skill("linked")})
    body = "[Env](.env) [Up](../../../outside/private.md) ![Logo](logo.svg) ![Far](https://example.com/far.png)"
    files = dict.fromkeys(PRIVATE[:5], SECRET) | {
        "notes.txt": KEY,
        ".env.example": "KEY=",
        "SKILL.md": skill("a", body=body),
        "page.html": "<script>go()</script>",
        "logo.svg": '<svg xmlns="http://www.w3.org/2000/svg"><script>go()</script></svg>',
    }
    write(space.project / "skills/a", files)
    space.link("skills/a/out", space.base / "outside")
    space.link("skills/a/outer.md", space.base / "outside/private.md")
    space.link("skills/linked", space.base / "linked")


@pytest.fixture
def site(built):
    return built("privacy", prepare)


def test_no_secret_and_no_absolute_path_is_in_any_file(site):
    base = str(site.parents[1]).encode()
    assert [name for name, data in everything_in(site) if SECRET.encode() in data or base in data] == []


def test_a_finding_names_each_file_that_was_left_out(site):
    named = [finding["path"] for finding in index_of(site)["findings"] if finding["rule"] == "private-file"]
    assert named == [f"skills/a/{path}" for path in PRIVATE]
    assert ".env.example" in skill_page(site, "a")


def test_a_skill_folder_linked_into_a_local_root_is_published(site):
    assert entry(site, "linked")["path"] == "skills/linked/SKILL.md"


def test_bundled_html_and_svg_cannot_run_on_the_sites_origin(site):
    assert [
        name for name, data in contents(site).items() if b"<script>go()" in data and not name.endswith((".zip", ".txt"))
    ] == []
    assert '<img src="data:image/svg+xml;base64,' in skill_page(site, "a")


def test_a_remote_image_is_a_link_unless_allowed(site, space):
    assert '<a class="cg-image-link" href="https://example.com/far.png"' in skill_page(site, "a")
    space.write({"a/SKILL.md": skill("a", body="![Far](https://example.com/far.png)")})
    space.configure(roots=["."], remote_images=True)
    space.run("build")
    assert '<img src="https://example.com/far.png"' in skill_page(space.site, "a")


def test_a_git_source_cannot_link_to_this_machine(space):
    write(space.base, {"private/SKILL.md": skill("private"), "remote/skills/a/SKILL.md": skill("a")})
    (space.base / "remote/skills/private").symlink_to(space.base / "private")
    commit(space.base / "remote", {})
    index = space.index((space.base / "remote").as_uri())
    assert [item.name for item in index.skills] == ["a"]
    assert [finding.rule for finding in index.findings] == ["outside-symlink"]


def test_a_removed_skill_leaves_no_file_behind(space):
    space.write({"skills/a/SKILL.md": skill("a"), f"skills/{SECRET}/SKILL.md": skill(SECRET)})
    space.configure(roots=["skills"])
    space.mkdocs("build")
    assert any(SECRET in name and name.startswith(".well-known/") for name in contents(space.site))
    (space.project / f"skills/{SECRET}/SKILL.md").unlink()
    space.mkdocs("build")
    assert [name for name, data in everything_in(space.site) if SECRET in name or SECRET.encode() in data] == []


def test_build_says_when_it_included_home_skills(space):
    space.write({"~/.claude/skills/mine/SKILL.md": skill("mine")})
    assert "1 skill from your home folder" in space.run("build").stderr


def leaks(space):
    return [name for name, data in everything_in(space.site) if SECRET.encode() in data]


@pytest.mark.parametrize("trouble", ["no git", "damaged index", "other owner"])
def test_nothing_is_read_when_git_cannot_say_what_it_ignores(space, monkeypatch, trouble):
    commit(space.project, {"skills/a/SKILL.md": skill("a"), ".gitignore": "local.txt", "skills/a/local.txt": SECRET})
    if trouble == "damaged index":
        space.write({".git/index": "junk"})
    else:
        monkeypatch.setenv(*("PATH", "") if trouble == "no git" else ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"))
    for sources in ((), ("skills",)):
        with pytest.raises(CatalogError, match=r"git cannot say which files it ignores \(.+\).*safe.directory"):
            space.index(*sources)


def test_a_clone_inside_answers_for_its_own_files_and_a_damaged_one_loses_nothing_else(space):
    commit(space.project, {"skills/a/SKILL.md": skill("a")})
    for clone in ("sound", "damaged"):
        files = {
            ".gitignore": "scratch/",
            "scratch/x/SKILL.md": skill("x"),
            f"{clone}/SKILL.md": skill(clone, "Use when vendoring."),
        }
        commit(space.project / "vendor" / clone, files)
    space.write({"vendor/damaged/.git/index": "junk"})
    index = space.index()
    assert names(index.skills) == ["a", "sound"]
    assert [(finding.rule, finding.path) for finding in index.findings] == [("unreadable", "vendor/damaged")]


def test_links_get_round_neither_exclude_nor_gitignore(space):
    manifest = json.dumps({"name": SECRET, "description": SECRET})
    commit(
        space.project, {".gitignore": "drafts/", "skills/a/SKILL.md": skill("a"), "kit/skills/k/SKILL.md": skill("k")}
    )
    for hidden in ("private", "drafts"):
        space.write({f"{hidden}/x/SKILL.md": skill("x", SECRET), f"{hidden}/plugin.json": manifest})
        for holder in ("skills", ".claude/skills", "skills/a"):
            space.link(f"{holder}/{hidden}", space.project / hidden / "x")
        space.link(f"skills/{hidden}-file/SKILL.md", space.project / hidden / "x/SKILL.md")
        space.link(f"skills/a/{hidden}.md", space.project / hidden / "x/SKILL.md")
    space.link("kit/.claude-plugin/plugin.json", space.project / "private/plugin.json")
    space.link("kit/.codex-plugin/plugin.json", space.project / "drafts/plugin.json")
    space.write({".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})})
    space.configure(roots=["."], exclude=["private/"])
    space.run("build")
    assert leaks(space) == []
    assert [item["name"] for item in index_of(space.site)["skills"]] == ["a", "k"]
    assert "skills/drafts" in [finding["path"] for finding in index_of(space.site)["findings"]]


def test_no_manifest_of_a_git_source_is_read_from_outside_it(space):
    listed = {"name": SECRET, "description": SECRET, "plugins": [{"name": SECRET, "source": "./"}]}
    write(
        space.base,
        {"private.json": json.dumps(listed), "remote/.agents/skills/b/SKILL.md": skill("b", "Use when alone.")},
    )
    for name in (".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", "plugin.json"):
        space.link(f"../remote/{name}", space.base / "private.json")
    commit(space.base / "remote", {"skills/a/SKILL.md": skill("a")})
    index = space.index((space.base / "remote").as_uri())
    assert SECRET not in repr(index)
    assert (names(index.skills), set(rules_of(index))) == (["a", "b"], {"outside-symlink"})


@pytest.mark.parametrize(
    ("plugins", "message"),
    [
        ("plugins:\n- catalog_gen:\n    roots: [skills]", "Did you mean `catalog-gen`"),
        ("plugins: [Catalog-Gen]", "Did you mean `catalog-gen`"),
        ("plugins:\n  skills:\n    roots: [skills]", "Did you mean `catalog-gen`"),
        ("plugin:\n- catalog-gen:\n    roots: [skills]", "Did you mean `plugins`"),
        ("plugins:\ncatalog-gen:\n  roots: [skills]", "outside `plugins`"),
        ("plugins:\n- catalog-gen:\n  roots: [skills]", "Indent it further"),
        ("roots: [skills]", "Put it under"),
        ("plugins: [catalog-gen]\nrules: {piped-download: error}", "`rules` is not read. Put it under"),
        ("plugins:\n- catalog-gen:\n    roots: [skills]\nexclude: [a]", "`exclude` is not read. Put it under"),
        ("plugins:\n- catalog-gen:\n    roots: [skills]\n  rules: {piped-download: error}", "Indent it further"),
    ],
)
def test_settings_that_would_go_unread_stop_the_run(space, plugins, message):
    space.write({"mkdocs.yml": f"site_name: x\n{plugins}\n", "skills/a/SKILL.md": skill("a")})
    with pytest.raises(CatalogError, match=message):
        space.index()


def test_a_site_that_does_not_use_the_plugin_gets_the_defaults(space):
    space.write({"mkdocs.yml": "site_name: catalog-gen\nplugins: [search, gen-files]\n", "a/SKILL.md": skill("a")})
    assert names(space.index().skills) == ["a"]


def test_secrets_are_told_from_their_harmless_namesakes(space):
    certificate = f"-----BEGIN CERTIFICATE-----\n{'A' * 64}\n-----END CERTIFICATE-----\n"
    secret_names = (
        ".env~ .env.bak .env.local.swp #.env# prod.env.old terraform.tfstate.backup x.tfstate.1700000000.backup "
        "secrets.json.bak secrets.old.yml .docker/config.json .hg/hgrc master.key server.key.orig id_rsa.old"
    )
    withheld = dict.fromkeys([*secret_names.split(), "credentials copy.json"], SECRET) | {
        "wide.txt": KEY.encode("utf-16"),
        "unmarked.txt": KEY.encode("utf-16-be"),
        "values.yaml": "key: |\n" + textwrap.indent(KEY, " " * 24),
        "account.json": json.dumps({"private_key": KEY.replace("\n", "\r\n")}),
        "key.der": bytes.fromhex("302e020100300506032b657004220420") + bytes(32),
        "both.pem": certificate + KEY,
    }
    harmless_names = "example.env .env.local.example env.sample id_rsa.pub .docker/Dockerfile secrets.md"
    harmless = dict.fromkeys(harmless_names.split(), "Text") | {"ca.pem": certificate, "talk.key": b"PK\3\4\0"}
    write(space.project / "a", {"SKILL.md": skill("a"), **withheld, **harmless})
    space.run("build", ".")
    assert zipped(space.site, "a") == sorted(["SKILL.md", *harmless])
    assert leaks(space) == []


def test_an_ignored_skill_in_an_agents_folder_is_whole_but_for_what_other_patterns_ignore(space):
    commit(space.project, {".gitignore": ".claude/\n*.log\n/.claude/skills/mine/notes.md"})
    files = {"SKILL.md": skill("mine"), "run.sh": "", "debug.log": SECRET, "notes.md": SECRET}
    write(space.project / ".claude/skills/mine", files)
    for source in (".", ".claude/skills", ".claude/skills/mine"):
        space.run("build", source)
        assert zipped(space.site, "mine") == ["SKILL.md", "run.sh"]


def test_mkdocs_copies_nothing_that_a_skill_in_the_docs_folder_leaves_out(space):
    hidden = dict.fromkeys(("prod.env", "a.log", "deep/plans.md"), SECRET)
    write(space.project / "docs/team/a", {"SKILL.md": skill("a"), "run.sh": "", **hidden})
    commit(space.project, {".gitignore": "*.log", "docs/guide.md": "# Guide"})
    space.configure(roots=["."], exclude=["plans.md"])
    space.run("build")
    assert leaks(space) == []
    assert {"guide/index.html", "team/a/run.sh"} <= contents(space.site).keys()
