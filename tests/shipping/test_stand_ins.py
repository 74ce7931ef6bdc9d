"""A project's skill never takes the place of a published one."""

import json

import pytest
from support import commit, skill

COLLECTIONS = [
    {"name": "named", "skills": ["vault", "kit:pack"]},
    {"name": "swept", "skills": [{"source": "api"}, "va*", "kit:*"]},
    {"name": "tagged", "skills": [{"tag": "safety"}]},
]
VAULT = skill("vault", "Use for keys.", tags=["safety"])


def company(space, collections=COLLECTIONS):
    space.configure(
        roots=[{"path": f"../{name}", "repository": True, "name": name} for name in ("api", "hub")],
        collections=collections,
        annotations=[{"skills": ["old"], "replacement": "vault"}],
        export={"name": "acme"},
    )
    commit(space.base / "api", {".claude/skills/own/SKILL.md": skill("own")})
    published = {"skills/vault/SKILL.md": VAULT, "skills/old/SKILL.md": skill("old")}
    kit = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/skills/pack/SKILL.md": skill("pack")}
    commit(space.base / "hub", published | kit)


def exported(space, status=0):
    said = space.run("export", "-d", "../market", status=status).stderr
    files = (path for path in (space.base / "market").rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files}, said


@pytest.mark.parametrize(
    ("repository", "folder", "text"),
    [
        ("api", ".claude/skills/vault", VAULT),
        ("api", ".claude/skills/vault", skill("vault", "Our own way.")),
        ("api", ".claude/skill/vault", skill("vault", "Misplaced.")),
        ("api", ".windsurf/skills/vault", skill("vault", "For another agent.")),
        ("api", ".agents/skills/pack", skill("pack", "Tags itself.", tags=["safety"])),
        ("hub", ".claude/skills/vault", skill("vault", "Use for keys, here.")),
        ("hub", ".claude/skills/x", skill("kit:pack")),
        ("hub", ".claude/skills/x", skill("kit:*")),
    ],
)
def test_a_project_skill_changes_no_byte_of_the_export(space, repository, folder, text):
    company(space)
    before, _ = exported(space)
    commit(space.base / repository, {f"{folder}/SKILL.md": text}, "2026-04-01")
    assert exported(space)[0] == before


@pytest.mark.parametrize("item", ["own", "ow*"])
def test_an_ambiguous_item_leaves_the_previous_export(space, item):
    company(space, [{"name": "team", "skills": [item]}])
    before, _ = exported(space)
    commit(space.base / "hub", {".claude/skills/own/SKILL.md": skill("own", "Another.")})
    after, said = exported(space, status=1)
    assert after == before
    assert "{name: own, source: api}" in said


def test_a_copy_does_not_replace_an_original_that_is_broken(space):
    company(space, [{"name": "team", "skills": ["vault", "old"]}])
    commit(space.base / "api", {".claude/skills/vault/SKILL.md": skill("vault", "Our own way.")})
    commit(space.base / "hub", {"skills/vault/SKILL.md": "---\nname: vault\n"})
    files, said = exported(space)
    assert not any(b"Our own way." in content for content in files.values())
    assert "skills/vault/SKILL.md, which is skipped" in said


def test_a_copy_does_not_replace_an_original_that_is_removed(space):
    company(space, COLLECTIONS[:1])
    commit(space.base / "api", {".claude/skills/vault/SKILL.md": VAULT})
    before, _ = exported(space)
    (space.base / "hub/skills/vault/SKILL.md").unlink()
    commit(space.base / "hub", {})
    after, said = exported(space, status=1)
    assert after == before
    assert "which was removed" in said


def test_a_source_still_picks_the_copy(space):
    company(space, [{"name": "team", "skills": [{"name": "vault", "source": "api"}]}])
    commit(space.base / "api", {".claude/skills/vault/SKILL.md": skill("vault", "Our own way.")})
    assert b"Our own way." in exported(space)[0][space.base / "market/plugins/team/skills/vault/SKILL.md"]


def test_the_site_leads_to_the_published_skill_that_a_copy_shadows(space):
    company(space)
    commit(space.base / "api", {".claude/skills/vault/SKILL.md": skill("vault", "Our own way.")})
    space.write({"docs/guide.md": "[Keys](skill:vault)"})
    space.run("build", "-d", space.site)
    [original] = space.index().shadowed
    assert original.path == "skills/vault/SKILL.md"
    assert f'{original.id}/">Keys' in (space.site / "guide/index.html").read_text()
    assert original.id in (space.site / "skills/vault/index.html").read_text()
    offered = json.loads((space.site / ".well-known/agent-skills/index.json").read_text())["skills"]
    assert {entry["name"]: entry["url"] for entry in offered}["vault"] == f"{original.id}.zip"


@pytest.mark.parametrize(
    ("folder", "link", "tier"),
    [
        ("kit/skills", "", "plugin"),
        ("kit/skills", "/pack", "plugin"),
        ("lib", "", "library"),
        ("skills", "", "project"),
    ],
)
def test_a_link_from_an_agents_folder_leaves_a_skill_published(space, folder, link, tier):
    space.write({f"{folder}/pack/SKILL.md": skill("pack"), "kit/.claude-plugin/plugin.json": '{"name": "kit"}'})
    space.configure(roots=[".", {"path": folder, "tier": "library"}] if tier == "library" else ["."])
    [before] = space.index().skills
    space.link(f".agents/skills{link}", f"../{'../' if link else ''}{folder}{link}")
    [entry] = space.index().skills
    codex = entry.agents["codex"]
    assert (entry.id, entry.source, codex.status, codex.once_installed) == (before.id, tier, "loaded", False)
    space.run("export", "-d", "../market")
    assert bool(list(space.base.glob("market/plugins/*/skills/pack/SKILL.md"))) == (tier != "project")
