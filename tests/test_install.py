"""The commands and archives that a skill's page offers."""

import hashlib
import html
import json
import re
import shlex
import zipfile

import pytest
from sites import entry, index_of, skill_page
from support import commit, git, marketplace, skill

ODD = "it's $(odd); name"


def prepare(space):
    files = {
        ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
        "kit/skills/tool/SKILL.md": skill("tool"),
        "skills/plain/SKILL.md": skill("plain"),
        "skills/plain/notes/a.md": "Notes",
        "skills/odd/SKILL.md": skill(ODD),
        "skills/dash/SKILL.md": skill("--all"),
        "skills/refused/SKILL.md": "---\nname: refused\ndescription: Use when: x\n---\n",
    }
    commit(space.project, files)
    git(space.project, "remote", "add", "origin", "https://github.com/team/kit.git")
    space.write({"skills/draft/SKILL.md": skill("draft")})
    return ["--site-url", "https://team.example.com/skills/"]


@pytest.fixture
def site(built):
    return built("install", prepare)


def commands(site, name):
    blocks = re.findall(r'id="cg-way-\d+">.*?<code[^>]*>(.*?)</code>', skill_page(site, name), re.S)
    return [shlex.split(line) for block in blocks for line in html.unescape(block).splitlines()]


def test_a_plugins_skill_has_every_way_with_the_repository_before_the_site(site):
    assert list(map(" ".join, commands(site, "tool"))) == [
        "claude plugin marketplace add team/kit",
        "claude plugin install kit@market",
        "npx skills add https://github.com/team/kit.git --skill tool --full-depth",
        "npx skills add https://team.example.com/skills --skill tool",
    ]


def test_an_uncommitted_skill_is_offered_from_the_site_alone(site):
    assert [command[3] for command in commands(site, "draft")] == ["https://team.example.com/skills"]


def test_a_name_stays_one_argument_and_never_an_option(site):
    assert [command[4:] for command in commands(site, ODD)] == [["--skill", ODD], ["--skill", "it-s-odd-name"]]
    assert [command[4:] for command in commands(site, "--all")] == [["--skill", "all"]]


def test_what_the_installer_would_refuse_gets_a_finding_and_a_zip(site):
    assert commands(site, "refused") == []
    assert "download=" in skill_page(site, "refused")
    found = [finding["path"] for finding in index_of(site)["findings"] if finding["rule"] == "not-installable"]
    assert found == ["skills/refused/SKILL.md"]


def test_the_well_known_index_has_the_digest_of_each_zip(site):
    folder = site / ".well-known/agent-skills"
    index = json.loads((folder / "index.json").read_text())
    assert index["$schema"] == "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
    offered = {item["name"]: item for item in index["skills"]}
    assert sorted(offered) == ["all", "draft", "it-s-odd-name", "plain", "tool"]
    for item in offered.values():
        assert item["digest"] == "sha256:" + hashlib.sha256((folder / item["url"]).read_bytes()).hexdigest()
    assert zipfile.ZipFile(folder / offered["plain"]["url"]).namelist() == ["SKILL.md", "notes/a.md"]


def test_llms_txt_links_each_skill(site):
    link = f"- [plain](https://team.example.com/skills/{entry(site, 'plain')['url']}): Use when testing."
    assert link in (site / "llms.txt").read_text().splitlines()
