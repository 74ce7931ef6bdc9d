"""Patterns of paths: in CODEOWNERS, in settings and in .gitignore."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import git, names, skill, write

from catalog_gen.patterns import gitignore_matcher, path_matcher
from catalog_gen.sources.owners.codeowners import read_codeowners


def owner(files, host, path="skills/a/SKILL.md"):
    def read(name):
        if name not in files:
            raise FileNotFoundError
        return files[name]

    return read_codeowners(read, host).owner(path)


@pytest.mark.parametrize(
    ("text", "on_github", "on_gitlab"),
    [
        ("* @x", "@x", "@x"),
        ("/skills/**/* @x", "@x", "@x"),
        ("/skills/*/ @x", "@x", "@x"),
        ("/skills/* @x", "", ""),
        ("/skills/** @x", "@x", ""),
        ("/skills @x", "@x", ""),
        ("**/a @x", "@x", ""),
        ("a/ @x", "@x", "@x"),
        ("a/SKILL.md @x", "", "@x"),
        ("SKILL.md/ @x", "", ""),
        ("/Skills/ @x", "", ""),
        ("/skills/**/a/**/S?ILL.* @x", "@x", "@x"),
        ("*.md @x a@example.com # ask @y", "@x, a@example.com", "@x, a@example.com, @y"),
        ("* @x\n/skills/a/", "", ""),
        ("* @x\n/skills/ nobody @y", "@x", "@y"),
        ("* @x\n/skills/[a-c]/ @y", "@x", "@y"),
        ("* @x\n/app/[user-id]/ @y", "@x", "@x"),
        ("* @x\n!/skills/\n/skills/a/ @y", "@y", ""),
        ("* @x\n[One][2] @y\n*.md\n^[Two]\n/skills/ @z @x", "@z, @x", "@x, @y, @z"),
        ("[One] @x\n*\n[Two]\n* @y\n!a/\n[ONE] @z\n*.md", "", "@z"),
        ("* @x\n[Unclosed\n/skills/ @y", "@y", "@y"),
    ],
)
def test_each_hosts_rules(text, on_github, on_gitlab):
    assert [owner({"CODEOWNERS": text}, host) for host in ("github", "gitlab")] == [on_github, on_gitlab]


@pytest.mark.parametrize("host", ["github", "gitlab"])
def test_escapes(host):
    assert owner({"CODEOWNERS": r"/my\ app/\[id\]/ @x"}, host, "my app/[id]/SKILL.md") == "@x"


def test_each_hosts_places_and_an_unknown_host():
    files = {".github/CODEOWNERS": "* @hub", ".gitlab/CODEOWNERS": "* @lab"}
    assert [owner(files, host) for host in ("github", "gitlab", "")] == ["@hub", "@lab", "@hub"]
    assert owner(files | {"docs/CODEOWNERS": "* @docs"}, "gitlab") == "@docs"
    assert owner({"CODEOWNERS": "* @x\n[Docs] @y\n*.md"}, "") == "@x, @y"


@given(st.text("a-z[]!^*?/\\: @#\n", max_size=14))
def test_no_pattern_is_a_crash(text):
    for host in ("github", "gitlab"):
        assert isinstance(owner({"CODEOWNERS": text}, host), str)
    try:
        assert path_matcher([text])("a/z") in (True, False)
    except ValueError as error:
        assert str(error)


@pytest.mark.parametrize("pattern", ["[user-id]", "[!z-a]", "[[:digit:]]", "[[...slug]]", r"\[user-id]", "[a-e-]"])
def test_brackets_are_read_as_git_reads_them(space, pattern):
    files = ["u", "r", "i", "d", "z", "7", "-", "s]", "[user-id]"]
    lines = [f"/{pattern}", "!", "z\\"]
    write(space.project, {".gitignore": "\n".join(lines), **dict.fromkeys(files, "")})
    git(space.project, "init", "-q")
    ignored = git(space.project, "ls-files", "-oi", "--exclude-standard").split()
    assert sorted(filter(gitignore_matcher(lines), files)) == ignored


@pytest.mark.parametrize("folder", ["[user-id]", "[id]", "[[...slug]]"])
def test_a_folder_is_excluded_by_its_own_name(space, folder):
    space.write({f"app/{folder}/a/SKILL.md": skill("a"), "app/other/b/SKILL.md": skill("b")})
    space.configure(roots=["."], exclude=[f"app/{folder}/"])
    assert names(space.index().skills) == ["b"]
