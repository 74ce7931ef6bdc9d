"""Skills from the home folder, and git-ignored ones, are built with a word of warning and never deployed unasked."""

from support import commit, git, skill


def test_each_kind_is_counted_and_each_remedy_works(space):
    commit(space.project, {".gitignore": ".claude/skills/mine/\nsite/\n", "skills/a/SKILL.md": skill("a")})
    git(space.base, "init", "-q", "--bare", "origin")
    git(space.project, "remote", "add", "origin", space.base / "origin")
    space.write({".claude/skills/mine/SKILL.md": skill("mine")})
    space.write({f"~/.claude/skills/{name}/SKILL.md": skill(name) for name in ("b", "c")})
    space.configure()
    for said in (space.run("build").stderr, space.mkdocs("gh-deploy", status=1).stderr):
        assert "2 skills from your home folder" in said
        assert "1 skill that git ignores: .claude/skills/mine/SKILL.md" in said
    space.configure(roots=["."])
    said = space.mkdocs("gh-deploy", status=1).stderr
    assert "git ignores" in said and "home folder" not in said

    space.configure(roots=["."], exclude=[".claude/skills/mine"])
    space.mkdocs("gh-deploy")
    assert '"mine"' not in git(space.base / "origin", "show", "gh-pages:index.json")
    space.configure(roots=[".", ".claude/skills/mine"])
    space.mkdocs("gh-deploy")
    assert '"mine"' in git(space.base / "origin", "show", "gh-pages:index.json")
