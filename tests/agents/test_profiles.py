"""Profiles that no client can be run for: those from documentation, the historical one, and a team's own."""

import pytest
from support import marketplace, skill

from catalog_gen import CatalogError

CAPABILITY = """\
name: review
type: skill
description: Reviews a change.
inputs:
  - {name: branch, type: string, required: true}
  - {name: depth, type: number}
"""


def statuses(space, agent):
    index = space.index(agent=agent)
    found = {entry.path: entry.status for entry in (*index.skills, *index.shadowed)}
    return {path.removesuffix("/SKILL.md"): status for path, status in found.items()}


def reasons(space, agent):
    return {entry.path.removesuffix("/SKILL.md"): entry.reason for entry in space.index(agent=agent).skipped}


def skills(*folders):
    return {f"{folder}/SKILL.md": skill(folder.rpartition("/")[2]) for folder in folders}


def test_cursor_searches_deeply_but_not_in_build_or_dot_folders(space):
    loading = (".cursor/skills/a/b/deep", ".claude/skills/host", ".claude/skills/host/inner", "~/.codex/skills/mine")
    space.write(skills(*loading, ".cursor/skills/dist/built", ".cursor/skills/.old/hidden", ".github/skills/other"))
    assert statuses(space, "cursor") == dict.fromkeys(loading, "loaded")


def test_cursor_names_by_folder_and_claims_no_winner(space):
    space.write({".cursor/skills/ship/SKILL.md": skill("one"), "~/.cursor/skills/ship/SKILL.md": skill("two")})
    first, second = space.index(agent="cursor").skills
    assert (first.name, first.status, second.name, second.status) == ("ship", "ambiguous") * 2
    assert "is not known" in first.agents["cursor"].reason


def test_cursor_needs_a_description_only_if_the_model_may_invoke_the_skill(space):
    space.write(
        {
            ".cursor/skills/mute/SKILL.md": "---\nname: mute\n---\n",
            ".cursor/skills/typed/SKILL.md": "---\nname: typed\ndisable-model-invocation: true\n---\n",
        }
    )
    assert statuses(space, "cursor") == {".cursor/skills/typed": "loaded"}


def test_cursor_applies_a_nested_root_to_the_files_there(space):
    space.write(skills("web/.cursor/skills/style", "web/.claude/skills/lint"))
    assert statuses(space, "cursor") == {"web/.cursor/skills/style": "conditional"}


def test_codebolt_prefers_capabilities_and_passes_their_inputs(space):
    own = ".codebolt/capabilities/skill/review/capability.yaml"
    space.write({own: CAPABILITY, f"~/{own}": CAPABILITY, **skills(".claude/skills/review")})
    assert statuses(space, "codebolt") == {own: "loaded", f"~/{own}": "shadowed", ".claude/skills/review": "shadowed"}
    invoke = space.index(agent="codebolt").skills[0].agents["codebolt"].invoke
    assert invoke == 'codebolt.capability.startSkill("review", {"branch": "<string>", "depth": "<number>"})'
    assert statuses(space, "claude-code") == {".claude/skills/review": "loaded"}


def test_codebolt_keeps_types_apart_and_does_not_rank_foreign_folders(space):
    space.write(
        {
            ".codebolt/capabilities/skill/review/capability.yaml": CAPABILITY,
            ".codebolt/capabilities/power/review/capability.yaml": CAPABILITY.replace("skill", "power"),
            **skills(".claude/skills/ship", ".agents/skills/ship"),
        }
    )
    assert sorted(statuses(space, "codebolt").values()) == ["ambiguous", "ambiguous", "loaded", "loaded"]


def test_codebolt_drops_a_capability_that_is_not_yaml(space):
    path = ".codebolt/capabilities/skill/review/capability.yaml"
    space.write({path: "name: review\ntype: skill\ndescription: Use when: asked\n"})
    assert "Codebolt drops it" in reasons(space, "codebolt")[path]


def test_superpowers_prefers_project_to_personal_to_library(space):
    library = "~/.config/opencode/superpowers/skills"
    space.write(skills(".opencode/skills/a", "~/.config/opencode/skills/a", "~/.config/opencode/skills/b"))
    space.write(skills(f"{library}/a", f"{library}/b", f"{library}/c"))
    loaded = {path for path, status in statuses(space, "superpowers").items() if status == "loaded"}
    assert loaded == {".opencode/skills/a", "~/.config/opencode/skills/b", f"{library}/c"}


def test_superpowers_has_a_depth_limit_and_falls_back_on_the_folder(space):
    space.write({".opencode/skills/a/b/c/plain/SKILL.md": "# Plain\n", **skills(".opencode/skills/a/b/c/d/deep")})
    (entry,) = space.index(agent="superpowers").skills
    assert (entry.name, entry.agents["superpowers"].invoke) == ("plain", "use_skill(a/b/c/plain)")
    assert "4 folders deep" in reasons(space, "superpowers")[".opencode/skills/a/b/c/d/deep"]


def test_registry_reads_exactly_four_places_in_order(space):
    store = "~/.claude/plugins/marketplaces/market/kit/skills"
    places = (".claude/skills", ".agents/skills", "~/.claude/skills", store)
    for number, place in enumerate(places):
        space.write(skills(*(f"{place}/s{name}" for name in range(number + 1))))
    space.write(skills("~/.agents/skills/other", ".codex/skills/other"))
    loaded = {path for path, status in statuses(space, "registry").items() if status == "loaded"}
    assert loaded == {f"{place}/s{number}" for number, place in enumerate(places)}


def test_registry_follows_links_to_any_depth_and_needs_both_fields(space):
    space.write(skills("~/shelf/a/b/c/d/e/f/g/deep"))
    space.link(".claude/skills/shelf", space.home / "shelf")
    space.write({".claude/skills/x/SKILL.md": "---\nname: x\n---\n"})
    space.write({".claude/skills/y/SKILL.md": "---\ndescription: Nameless.\n---\n"})
    assert statuses(space, "registry") == {".claude/skills/shelf/a/b/c/d/e/f/g/deep": "loaded"}


def test_a_site_shows_the_checked_agents_unless_it_chooses(space):
    space.write(skills(".claude/skills/ship"))
    assert list(space.index().skills[0].agents) == ["claude-code", "codex", "gemini-cli", "opencode", "copilot"]
    space.configure(agents=["cursor", "claude-code"])
    assert list(space.index().skills[0].agents) == ["cursor", "claude-code"]


def test_a_team_adds_a_profile(space):
    own = {"id": "acme", "name": "Acme", "roots": ["~/.acme/skills", ".acme/skills/"], "depth": 2}
    space.configure(profiles=[{**own, "invoke": "!run {name}"}])
    space.write(skills(".acme/skills/ship", "~/.acme/skills/ship", ".acme/skills/a/two", ".acme/skills/a/b/three"))
    assert statuses(space, "acme") == {
        "~/.acme/skills/ship": "loaded",
        ".acme/skills/a/two": "loaded",
        ".acme/skills/ship": "shadowed",
    }
    two = next(entry for entry in space.index().skills if entry.name == "two")
    assert (two.source, two.agents["acme"].invoke) == ("project", "!run two")


@pytest.mark.parametrize(("clash", "expected"), [("first", {"loaded", "shadowed"}), ("race", {"ambiguous"})])
def test_a_profile_sets_identity_and_clash(space, clash, expected):
    space.configure(profiles=[{"id": "acme", "roots": [".a", ".b"], "identity": "folder", "clash": clash}])
    space.write({".a/ship/SKILL.md": skill("one"), ".b/ship/SKILL.md": skill("two")})
    assert set(statuses(space, "acme").values()) == expected


def test_a_profile_that_extends_another_keeps_its_parser_and_plugins(space):
    space.configure(profiles=[{"id": "fork", "extends": "copilot", "roots": [".fork/skills"]}])
    space.write({".fork/skills/colon/SKILL.md": "---\nname: colon\ndescription: Use when: x\n---\n"})
    space.write({".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"})})
    space.write(skills(".fork/skills/good", "kit/skills/packed"))
    assert statuses(space, "fork") == {".fork/skills/good": "loaded"}
    assert "once the plugin kit is installed" in reasons(space, "fork")["kit/skills/packed"]


def test_an_unknown_agent_is_an_error_that_suggests_one(space):
    with pytest.raises(CatalogError, match="claude-code"):
        space.index(agent="claude")
