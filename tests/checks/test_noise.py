"""One fault gives one finding, and following its remedy gives no other."""

import json

import pytest
from support import marketplace, rules_of, skill

from catalog_gen.analyse.checks.link_targets import OwnFiles
from catalog_gen.parse.credentials.literals import masked_secret

PLUGIN = {".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit", "description": "A kit."})}
A = "kit/skills/a/SKILL.md"


@pytest.mark.parametrize(
    ("inside", "severity", "urls"),
    [
        ("", None, "... … url {link} %3Cfile%3E.md $OUT/a.md path/to/a.md adr-NNNN.md /docs/auth#keys"),
        ("", None, "docs/plan.md ./CONTRIBUTING.md .github/CODEOWNERS src/main.py"),
        ("", "warning", "gone.md references/gone.md guides/gone.md docs/style.md ../b/SKILL.md {baseDir}/docs/a.md"),
        ("", "info", "billing/rates.md"),
        ("templates/adr.md", None, "../adr/0001.md gone.md"),
        ("templates/adr.md", "info", "../style.md"),
    ],
)
def test_only_a_file_that_the_skill_should_have_is_missing(inside, severity, urls):
    own = OwnFiles(["guides/style.md"])
    assert {url: own.severity_if_missing(url, inside) for url in urls.split()} == dict.fromkeys(urls.split(), severity)


def test_a_fault_is_told_once(space):
    links = "\n".join(f"[{number}](references/{number}.md)" for number in range(30))
    text = f"---\nname: My Skill\ndescription: Use when: baking\n---\n{links}\n"
    space.write({**PLUGIN, A: text, "kit/skills/a/dist/zip/SKILL.md": text})
    found = {each.rule: each for each in space.index().findings}
    assert sorted(rules_of(space.index())) == ["broken-link", "invalid-yaml", "name-mismatch"]
    assert {each.path for each in found.values()} == {A}
    assert "one of 30 in the file" in found["broken-link"].message
    assert "`npx skills`" in found["invalid-yaml"].message
    space.configure(roots=["."], rules={"name-mismatch": False, "invalid-yaml": False})
    assert sorted(rules_of(space.index())) == ["broken-link", "name-form", "not-installable"]


def test_only_an_inner_skill_that_its_parent_does_not_use_is_told_to_move(space):
    space.write({**PLUGIN, A: skill("a", body="See [one](parts/one/SKILL.md) and `parts/two/SKILL.md`.")})
    space.write({f"kit/skills/a/parts/{name}/SKILL.md": skill(name) for name in ("one", "two", "three")})
    told = [each.path for each in space.index().findings if each.rule == "never-loaded"]
    assert told == ["kit/skills/a/parts/three/SKILL.md"]
    space.write({".claude/skills/b/SKILL.md": skill("b", body="See [it](used/SKILL.md#top).")})
    space.write({f".claude/skills/b/{name}/SKILL.md": skill(name) for name in ("used", "unused")})
    for name in ("used", "unused"):
        assert ("Move it" in space.run("resolve", name, "--agent", "claude-code", status=1).stdout) == (
            name == "unused"
        )


def test_an_inner_skill_that_is_a_link_is_linked_again_and_not_moved(space):
    space.write({".claude/skills/b/SKILL.md": skill("b"), "shared/x/SKILL.md": skill("x")})
    space.link(".claude/skills/b/x", space.project / "shared/x")
    answer = space.run("resolve", "x", "--agent", "claude-code", status=1).stdout
    assert "Delete this link, and link the same folder from `.claude/skills/x`." in answer


def test_a_server_with_an_empty_url_is_a_placeholder(space):
    servers = {"later": {"type": "http", "url": ""}, "bare": {}}
    space.write({**PLUGIN, A: skill("a"), "kit/.mcp.json": json.dumps({"mcpServers": servers})})
    assert [each.message for each in space.index().findings] == ["The server `bare` has no `command` or `url`."]


def test_excluding_a_vendors_skill_raises_nothing(space):
    space.write({**PLUGIN, A: skill("a"), "kit/dev/b/SKILL.md": skill("b", "Use when baking.")})
    space.write({"vendor/a/SKILL.md": skill("a")})
    roots = [{"path": path, "third_party": True} for path in (".", "vendor")]
    space.configure(roots=roots, exclude=["a"])
    assert rules_of(space.index()) == []


@pytest.mark.parametrize(("value", "is_masked"), [("Bearer token", False), ("Bearer token9f3Kq", True)])
def test_the_word_token_is_a_placeholder(value, is_masked):
    assert (masked_secret(value) != value) == is_masked
