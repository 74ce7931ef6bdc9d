"""Samples, other checkouts, links as text, printed paths, languages, mentions and the block for a prompt."""

import os
from xml.etree import ElementTree

import pytest
from support import checked, commit, git, marketplace, names, rules_of, skill, write

from catalog_gen.config.project import open_project
from catalog_gen.hosts.queries import print_index
from catalog_gen.hosts.report import place_from
from catalog_gen.parse.language.recognise import is_readable
from catalog_gen.pipeline import take_snapshot


def skills_at(*folders, **fields):
    return {f"{folder}/SKILL.md": skill(folder.rpartition("/")[2], **fields) for folder in folders}


def test_samples_are_skipped_without_findings(space):
    real = ("skills/test", "skills/evals/judge", "skills/test/inner", "evals", ".claude/skills/tests", "testing/unit")
    samples = ("tests/fixtures/kit/skills/a", "src/__tests__/b", "skills/test/evals/c", "pkg/testdata/d")
    space.write(skills_at(*real) | {f"{folder}/SKILL.md": "Broken" for folder in samples})
    space.write({"tests/fixtures/kit/.claude-plugin/plugin.json": "{"})
    space.link("tests/fixtures/kit/skills/gone", "nowhere")
    index = space.index(".")
    assert sorted(names(index.skills)) == sorted(folder.rpartition("/")[2] for folder in real)
    assert ["sample" in entry.reason for entry in index.skipped] == [True] * len(samples)
    assert rules_of(index) == []


def test_a_root_or_a_plugin_makes_a_sample_a_skill(space):
    space.write(skills_at("tests/named/a", "tests/kit/skills/b", "evals/c", "tests/d"))
    plugins = {"name": "kit", "source": "./tests/kit"}, {"name": "top", "source": "./", "skills": ["./evals/c"]}
    space.write({".claude-plugin/marketplace.json": marketplace(*plugins)})
    space.configure(roots=[".", "tests/named"])
    assert names(space.index().skills) == ["a", "kit:b", "top:c"]


def test_a_linked_worktree_is_read_only_as_the_source(space):
    commit(space.project, skills_at("skills/pack"))
    git(space.project, "worktree", "add", "-q", "trees/try")
    space.write(skills_at("trees/try/skills/draft"))
    index = space.index(".")
    assert (names(index.skills), index.shadowed) == (["pack"], ())
    assert names(space.index("trees/try").skills) == ["draft", "pack"]


def test_links_checked_out_as_text_and_their_remedy(space):
    links = {
        ".agents/skills/trim": "../../skills/trim",
        ".claude/skills": "../skills",
        ".gemini/skills/trim/SKILL.md": "../../../skills/trim/SKILL.md",
        ".claude-plugin/plugin.json": "../plugin.json",
    }
    for link, target in links.items():
        space.link(link, target)
    commit(space.project, skills_at("skills/trim") | {"plugin.json": '{"name": "kit"}', "skills/VERSION": "1.0"})
    for setting, expected in (("false", dict.fromkeys(links, "link-as-text")), ("true", {})):
        git(space.project, "config", "core.symlinks", setting)
        for link in links:
            (space.project / link).unlink()
        git(space.project, "restore", *links)
        findings = take_snapshot(open_project(["."])).findings
        assert {f.file: f.rule for f in findings if f.severity != "info"} == expected


@pytest.mark.parametrize("folder", ["project", "project/docs", "."])
def test_printed_paths_work_in_settings(space, monkeypatch, folder):
    for place in ("project/own", "sibling/skills", "a/one/skills", "b/one/skills", "home/.claude/skills"):
        write(space.base / place, skills_at("lint", body=f"[gone](gone.md) {place}"))
    for repository in ("project", "sibling", "a/one", "b/one"):
        commit(space.base / repository, {})
    roots = [".", "../sibling", "~/.claude/skills", {"git": "../a/one"}, {"git": "../b/one"}]

    def printed(**settings):
        space.configure(roots=roots, **settings)
        monkeypatch.chdir(space.base / folder)
        findings = checked(open_project(config_file=str(space.project / "mkdocs.yml"))).findings
        return {place_from(os.getcwd(), finding) for finding in findings if finding.rule == "broken-link"}

    paths = printed()
    assert len(paths) == len(roots)
    for path in paths:
        assert printed(exclude=[path.replace("SKILL.md", "**")]) == paths - {path}
        assert printed(path_rules=[{"paths": [path], "rules": {"all": "off"}}]) == paths - {path}


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        ("Formats PDF files.", True),
        ("Writes a résumé for the café, with a cover letter.", True),
        ("Translates the docs into 日本語 and Русский for the team.", True),
        ("生成 PDF 报告并整理表格。", True),
        ("PDFファイルを整形するときに使用します。", False),
        ("PDF 파일을 정리할 때 사용합니다.", False),
        ("Используйте для code review и testing.", False),
        ("استخدمه عند تنسيق ملفات PDF.", False),
        ("Verwenden, wenn Tabellen zu formatieren sind.", False),
        ("Usar cuando el usuario pide un informe.", False),
        ("À utiliser pour formater des rapports.", False),
        ("Tumia wakati mtumiaji anaomba ripoti ya mauzo kwa mwezi.", False),
    ],
)
def test_no_trigger_needs_a_language_that_is_read(space, text, readable):
    space.write(skills_at("skills/a", description=text))
    assert is_readable(text) == ("no-trigger" in rules_of(space.index("."))) == readable


def test_only_a_qualified_mention_leaves_its_repository(space):
    space.write(
        skills_at("one/skills/a", body="Run `/code-review`, `/near-by` and `kit:ship`.")
        | skills_at("one/skills/near-by")
    )
    space.write(
        skills_at("two/skills/code-review", "two/skills/ship") | {"two/.claude-plugin/plugin.json": '{"name":"kit"}'}
    )
    snapshot = take_snapshot(open_project(["one", "two"]))
    used = [snapshot.skills[id].name for references in snapshot.references.values() for id in references.uses]
    assert sorted(used) == ["near-by", "ship"]


def prompt(capsys, *sources, agent=None):
    print_index(open_project(sources), "prompt", agent, None)
    return {item.findtext("name"): item for item in ElementTree.fromstring(capsys.readouterr().out)}


@pytest.mark.parametrize("agent", [None, "claude-code"])
def test_the_prompt_has_what_a_model_is_offered(space, capsys, agent):
    space.write(skills_at(".claude/skills/wipe", **{"disable-model-invocation": True}))
    space.write(skills_at(".claude/skills/read") | skills_at(".claude/skills/old", deprecated="Use read."))
    marks = {name: item.findtext("deprecated") for name, item in prompt(capsys, ".", agent=agent).items()}
    assert marks == {"old": "Use read.", "read": None}


def test_every_location_in_the_prompt_opens(space, capsys):
    for name in ("project", "sibling", "remote"):
        commit(space.base / name, {"skills/lint/SKILL.md": skill(name)})
    entries = prompt(capsys, ".", "../sibling", (space.base / "remote").as_uri())
    opened = {name: (space.project / item.findtext("location")).read_text() for name, item in entries.items()}
    assert opened == {name: skill(name) for name in ("project", "sibling", "remote")}
