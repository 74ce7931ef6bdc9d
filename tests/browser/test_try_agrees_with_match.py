"""With an agent chosen, "Try a request" names the same variant or copy as `match`."""

import json

from playwright.sync_api import expect
from support import commit, skill


def prepare(space):
    """The project copies one skill of a library, has a variant of another for each agent, and two namesakes."""
    notes = skill("notes", "Writes the notes of a release.", "List what changed, newest first.")
    commit(space.base / "hub", {"skills/notes/SKILL.md": notes})
    files = {".agents/skills/notes/SKILL.md": notes}
    for folder in (".claude", ".agents", ".cursor"):
        files[f"{folder}/skills/tag/SKILL.md"] = skill("tag", "Tags a release.", f"Run {folder}/tag.sh, then push it.")
    files[".claude/skills/deploy/SKILL.md"] = skill("deploy", "Ships a release by canary.", "Watch the graphs.")
    files[".agents/skills/deploy/SKILL.md"] = skill("deploy", "Uploads a release to the store.", "Sign the bundle.")
    commit(space.project, files)
    space.configure(roots=[".", "../hub"])


def test_both_name_the_skills_that_the_agent_loads(space, built, visit):
    site = built("variants-and-copies", prepare)
    index = json.loads((site / "index.json").read_text())
    ids = {each["url"]: each["id"] for each in (*index["skills"], *index["shadowed"])}
    prepare(space)
    answers = set()
    for agent in ("claude-code", "codex"):
        page = visit(site, f"catalog/try/?request=release&agent={agent}")
        links = page.locator(".cg-matches .cg-name")
        expect(links.first).to_be_visible()
        shown = [ids[url.removeprefix(page.site)] for url in links.evaluate_all("all => all.map(link => link.href)")]
        for source in ((), ("--catalog", site)):
            printed = space.run("match", "release", "--agent", agent, "--format", "json", *source).stdout
            assert shown == [each["id"] for each in json.loads(printed)], (agent, source)
        answers.add(frozenset(shown))
    assert len(answers) > 1
