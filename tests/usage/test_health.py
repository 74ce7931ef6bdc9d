"""The Health report: what to retire, whose it is, and what it costs."""

import re
from datetime import date, timedelta

from sites import entry, page, text
from support import commit, skill

from catalog_gen.config.project import open_project
from catalog_gen.pipeline import take_snapshot


def at(name, description="Use when testing.", **fields):
    return {f".claude/skills/{name}/SKILL.md": skill(name, description, **{"owner": "@ops", **fields})}


def daily(name, days=30, agent="claude-code"):
    return "".join(f"{date(2026, 3, 2) - timedelta(ago)},{agent},{name},1\n" for ago in range(days))


def concerns(site):
    rows = re.findall(
        r'<tr data-cg-item="([^"]*)".*?class="cg-name"[^>]*>([^<]*)', page(site, "catalog/reports/health")
    )
    return [(name, keys) for keys, name in rows]


def test_each_concern_is_found_and_the_heaviest_come_first(space):
    commit(space.project, at("ancient"), "2025-01-01")
    files = at("light") | at("heavy", "Use when it is heavy. " * 20) | at("busy") | at("orphan", owner="")
    commit(space.project, files | at("old", deprecated="Use busy."), "2026-01-01")
    commit(
        space.project,
        at("fresh") | {".agents/skills/codex-only/SKILL.md": skill("codex-only", owner="@a")},
        "2026-01-02",
    )
    commit(space.project, at("newest"), "2026-03-01")
    used = "".join(f"2026-03-02,claude-code,{name},3\n" for name in ("ancient", "busy", "orphan", "old", "fresh"))
    used += daily("busy") + "2026-03-02,claude-code,mine,7\n"
    space.write({"usage.csv": f"date,agent,skill,count\n2026-01-01,claude-code,light,9\n{used}", **at("draft")})
    both = [{"name": name, "skills": ["busy"]} for name in ("one", "two")]
    space.configure(roots=[{"path": ".", "repository": True}], usage="usage.csv", collections=both)
    space.run("build")
    assert concerns(space.site) == [
        ("old", "deprecated"),
        ("heavy", "unused"),
        ("light", "unused"),
        ("busy", "twice"),
        ("ancient", "unchanged"),
        ("orphan", "unowned"),
    ]
    assert "No use in Claude Code in the 30 days to 2026-03-02" in text(page(space.site, "catalog/reports"))
    assert "2 unused skills" in text(page(space.site, "catalog/reports"))
    assert entry(space.site, "heavy")["context_tokens"] == 110
    assert "7 uses in the 30 days to 2026-03-02 matched no skill" in text(page(space.site, "catalog/reports/health"))


def test_only_thirty_days_from_an_agent_that_loads_it_show_that_a_skill_is_unused(space):
    space.write(at("idle"))
    space.configure(roots=["."], usage="usage.csv")
    for rows, expected in {
        daily("mine"): True,
        daily("mine", 29): False,
        daily("mine", 3) + "2026-01-10,claude-code,mine,1\n": False,
        daily("mine", 3) + daily("mine", 60, "codex"): False,
        daily("mine") + daily("custom_skill"): False,
        daily("mine") + daily("gone:idle", 1): False,
    }.items():
        space.write({"usage.csv": f"date,agent,skill,count\n{rows}"})
        snapshot = take_snapshot(open_project())
        assert snapshot.usage.shows_no_use(snapshot.listed[0].id) == expected


def test_without_data_nothing_is_unused_and_each_agent_has_its_total(space):
    space.write(at("ship", "x" * 394) | at("manual", **{"disable-model-invocation": True}))
    space.configure(roots=[{"path": ".", "repository": True}], agents=["claude-code", "codex"])
    space.run("build")
    shown = text(page(space.site, "catalog/reports/health"))
    assert concerns(space.site) == []
    assert "no skill is called unused" in shown
    assert "~100 tokens1 skill ~0 tokens0 skills" in shown


def test_a_third_partys_skill_needs_no_owner(space):
    space.write({"ours/a/SKILL.md": skill("a"), "theirs/b/SKILL.md": skill("b")})
    space.configure(roots=["ours", {"path": "theirs", "third_party": True}])
    space.run("build")
    assert concerns(space.site) == [("a", "unowned")]
