"""The commands and archives that a skill's page offers."""

import hashlib
import html
import json
import os
import re
import shlex
import subprocess
import zipfile

import pytest
from git_server import git_server
from installer import run_installer
from sites import contents, entry, index_of, served, skill_page
from support import commit, git, marketplace, skill

from catalog_gen.agents.commands import PluginAddress
from catalog_gen.agents.installer import NAME_BY_ROOT
from catalog_gen.agents.profiles import DEFAULT_AGENTS, PROFILES
from catalog_gen.config.project import open_project
from catalog_gen.model.urls import Urls
from catalog_gen.pipeline import take_snapshot
from catalog_gen.query.install.panels import Installs
from catalog_gen.query.install.plugin_commands import plugin_command
from catalog_gen.query.outcomes import Outcomes

KIT = {"name": "kit", "source": "./kit"}
ODD = "it's $(odd); name"


def prepare(space):
    files = {
        ".claude-plugin/marketplace.json": marketplace(KIT, {"name": "broken", "source": "./broken"}),
        ".agents/plugins/marketplace.json": marketplace(KIT, name="own"),
        "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
        "broken/.claude-plugin/plugin.json": '{"name": "broken", "version": 1}',
        "broken/skills/inner/SKILL.md": skill("inner"),
        "kit/skills/tool/SKILL.md": skill("tool"),
        "skills/plain/SKILL.md": skill("plain"),
        "skills/plain/notes/a.md": "Notes",
        "skills/odd/SKILL.md": skill(ODD),
        "skills/dash/SKILL.md": skill("--all"),
        "skills/refused/SKILL.md": "---\nname: refused\ndescription: Use when: x\n---\n",
    }
    commit(space.project, files)
    git(space.project, "remote", "add", "origin", "https://github.com/team/kit.git")
    space.write({"skills/draft/SKILL.md": skill("draft"), "skills/draft/run.sh": "#!/bin/sh\n"})
    (space.project / "skills/draft/run.sh").chmod(0o755)
    return ["--site-url", "https://team.example.com/skills/"]


@pytest.fixture
def site(built):
    return built("install", prepare)


def tab(site, name, agent):
    """Its command's lines, and all its words."""
    markup = re.search(rf'id="cg-for-{agent}">(.*?)</div>\n(?!<p>)', skill_page(site, name), re.S)[1]
    code = re.search(r"<pre><code[^>]*>(.*?)</code>", markup, re.S)
    return html.unescape(code[1]).splitlines() if code else [], html.unescape(re.sub("<[^>]*>", "", markup))


def commands(site, name):
    return [shlex.split(line) for text in entry(site, name).get("install", []) for line in text.splitlines()]


def test_each_agent_has_its_own_command(site):
    folder = "https://github.com/team/kit/tree/main/kit/skills/tool"
    assert {agent: tab(site, "tool", agent)[0] for agent in DEFAULT_AGENTS} == {
        "claude-code": ["claude plugin marketplace add team/kit", "claude plugin install kit@market"],
        "codex": ["codex plugin marketplace add https://github.com/team/kit.git", "codex plugin add kit@own"],
        "copilot": [
            "copilot plugin marketplace add https://github.com/team/kit.git",
            "copilot plugin install kit@market",
        ],
        "gemini-cli": ["gemini skills install https://github.com/team/kit.git --path kit/skills/tool"],
        "opencode": [f"npx skills add {folder} --skill tool --agent opencode"],
    }


def test_a_copy_is_offered_where_the_plugin_is_refused(site):
    (command,), words = tab(site, "inner", "claude-code")
    assert command.endswith("/broken/skills/inner --skill inner --agent claude-code")
    assert "Claude Code refuses the plugin" in words
    assert "A copy of the skill alone does load" in words


def test_an_agent_that_drops_a_skill_gets_the_reason_and_no_command(site):
    lines, words = tab(site, ODD, "copilot")
    assert lines == []
    assert "rejected Copilot CLI drops it" in words


def test_an_uncommitted_skill_is_offered_from_the_site_alone(site):
    page = f"https://team.example.com/skills/{entry(site, 'draft')['url'][:-1]}"
    assert tab(site, "draft", "gemini-cli")[0] == [f"npx skills add {page} --skill draft --agent gemini-cli"]


def test_a_name_stays_one_argument_and_never_an_option(site):
    def selected(name):
        return [command[4:] for command in commands(site, name) if command[0] == "npx"]

    assert selected(ODD) == [["--skill", ODD], ["--skill", "it-s-odd-name"]]
    assert selected("--all") == [["--skill", "all"]]


@pytest.mark.parametrize(
    ("url", "ref", "first"),
    [
        ("https://git.example.com/a/b", "", "claude plugin marketplace add https://git.example.com/a/b.git"),
        ("https://dev.example.com/a/_git/b", "", "claude plugin marketplace add https://dev.example.com/a/_git/b"),
        ("ssh://git@example.com/a/b.git", "v1", "claude plugin marketplace add 'git@example.com:/a/b.git#v1'"),
        ("ssh://git@example.com:2222/b.git", "", "git clone -- ssh://git@example.com:2222/b.git m-marketplace"),
        ("git://example.com/b.git", "v1", "git clone --branch v1 -- git://example.com/b.git m-marketplace"),
        ("https://github.com/a/b", "f" * 40, "git clone -- https://github.com/a/b m-marketplace"),
    ],
)
def test_claude_code_is_given_a_place_that_it_takes(url, ref, first):
    command = plugin_command(PROFILES["claude-code"], PluginAddress(url, ref, "p", "m"))
    assert command.text.splitlines()[0] == first


@pytest.mark.parametrize(("agent", "place"), [("codex", "./m-marketplace"), ("copilot", "././m-marketplace")])
def test_a_git_url_is_cloned_first(agent, place):
    command = plugin_command(PROFILES[agent], PluginAddress("git://example.com/b.git", "", "p", "m"))
    assert command.text.splitlines()[1] == f"{agent} plugin marketplace add {place}"


def test_the_command_from_the_site_outlives_a_move(space):
    commit(space.project, {"skills/a/SKILL.md": skill("a")})
    before = space.index(".").skills[0]
    git(space.project, "mv", "skills", "tools")
    commit(space.project, {})
    space.run("build", ".")
    folder = space.site / before.url / ".well-known/agent-skills"
    (item,) = json.loads((folder / "index.json").read_text())["skills"]
    assert entry(space.site, "a")["id"] != before.id
    assert zipfile.ZipFile(folder / item["url"]).read("SKILL.md").decode() == skill("a")


def test_the_installer_knows_every_agent_and_takes_a_whole_index(site, tmp_path):
    agents = {*(profile.installer_name for profile in PROFILES.values()), *NAME_BY_ROOT.values()} - {""}
    with served(site) as url:
        command = f"npx skills add {url}{entry(site, 'plain')['url']} --skill '*' --agent {' '.join(sorted(agents))}"
        target = run_installer(command, tmp_path / "user")
    assert [path.name for root in NAME_BY_ROOT for path in (target / root).iterdir()] == ["plain", "plain"]


def test_the_export_comes_first_where_the_agent_takes_plugins(space):
    prepare(space)
    space.configure(export={"name": "team"})
    snapshot = take_snapshot(open_project())
    tool = next(each for each in snapshot.listed if each.name == "tool")
    panel = Installs(snapshot, Outcomes(snapshot), Urls()).of_skill(tool)
    assert [each.agent_id for each in panel.tabs if "kit@team" in each.command.text] == [
        "claude-code",
        "codex",
        "copilot",
    ]
    assert "claude plugin install kit@market" in panel.others[0].text
    folder = "https://github.com/team/kit/tree/marketplace/plugins/kit/skills/tool"
    assert [each.command.text for each in panel.tabs if "kit@team" not in each.command.text] == [
        f"npx skills add {folder} --skill tool --agent {agent}" for agent in ("gemini-cli", "opencode", "cursor")
    ]


@pytest.mark.parametrize("twin", ["other", "deploy"])
def test_a_branch_that_no_folder_address_can_name_still_gives_the_right_skill(space, twin):
    remotes = space.base / "remotes"
    commit(remotes / "api", {"skills/x/SKILL.md": skill(twin, body="First.")})
    commit(remotes / "web", {"skills/deploy/SKILL.md": skill("deploy", body="Second.")})
    with git_server(remotes) as address:
        space.configure(
            roots=[f"{address}/api.git", f"{address}/web.git"],
            collections=[{"name": "web", "skills": [{"source": "web"}]}],
            export={"name": "team", "branch": "out/market"},
        )
        commit(space.project, {})
        git(space.project, "remote", "add", "origin", f"{address}/catalog.git")
        space.run("export", "-d", remotes / "catalog")
        commit(remotes / "catalog", {})
        git(remotes / "catalog", "branch", "out/market")
        (wanted,) = json.loads(space.run("index", "--collection", "web", "--format", "json").stdout)["skills"]
        command = next(text for text in wanted["install"] if "npx" in text)
        assert "catalog.git" in command
        before, _, add = command.rpartition(" && ")
        if before:
            script = f'{before} && printf %s "$clone"'
            environment = os.environ | {"TMPDIR": str(space.base)}
            add = add.replace("$clone", subprocess.check_output(["sh", "-c", script], env=environment, text=True))
        target = run_installer(f"{add} --agent codex", space.base / "user")
    assert contents(target / ".agents/skills") == {"deploy/SKILL.md": skill("deploy", body="Second.").encode()}


def test_a_tab_says_what_it_cannot_promise(site):
    (command,), words = tab(site, "plain", "cursor")
    assert command.endswith("--agent cursor") and "Cursor's documentation" in words
    for agent in ("claude-code", "opencode", "cursor"):
        lines, words = tab(site, "refused", agent)
        assert not lines and "There is no command, since npx skills" in words
    assert "executable bits" in skill_page(site, "draft")
    assert "executable bits" not in skill_page(site, "plain")


def test_the_published_index_names_the_site(site):
    assert commands(site, "draft")[0][3].startswith("https://team.example.com/skills/")
    assert "SITE_URL" not in (site / "index.json").read_text()


def test_an_index_of_one_collection(space):
    space.write({f"skills/{name}/SKILL.md": skill(name, body="[gone](gone.md)") for name in ("in", "out")})
    space.configure(roots=["skills"], collections=[{"name": "team", "skills": ["in"]}])
    space.run("build")
    with served(space.site) as url:
        for source in ([], ["--catalog", url]):
            index = json.loads(space.run("index", *source, "--collection", "team", "--format", "json").stdout)
            assert [each["name"] for each in index["skills"]] == ["in"]
            assert {each["path"] for each in index["findings"]} == {index["skills"][0]["path"]}
            block = space.run("index", *source, "--collection", "team", "--format", "prompt").stdout
            assert re.findall(r"<name>\s*(\w+)", block) == ["in"]
            assert "team" in space.run("index", *source, "--collection", "taem", status=2).stderr


def test_commands_keep_their_meaning_when_namesakes_come(space):
    remotes = space.base / "remotes"
    commit(remotes / "api", {"tools/ops/deploy/SKILL.md": skill("deploy", body="First.")})
    commit(remotes / "web", {"skills/deploy/SKILL.md": skill("deploy", body="Second.")})
    with git_server(remotes) as address, served(space.site) as url:
        space.run("build", f"{address}/api", "--site-url", url)
        before = entry(space.site, "deploy")
        commit(remotes / "api", {"skills/deploy/SKILL.md": skill("deploy", body="Third.")})
        space.run("build", f"{address}/api", f"{address}/web", "--site-url", url)
        for other in space.site.glob(".well-known/agent-skills/*.zip"):
            if other.stem != before["id"]:
                other.unlink()
        own = json.loads((space.site / before["url"] / ".well-known/agent-skills/index.json").read_text())
        assert len(own["skills"]) == 1
        copies = [text.replace("SITE_URL/", url) for text in before["install"] if text.startswith("npx")]
        assert len(copies) == 2
        for number, command in enumerate(copies):
            target = run_installer(f"{command} --agent codex", space.base / f"user{number}")
            assert contents(target / ".agents/skills") == {"deploy/SKILL.md": skill("deploy", body="First.").encode()}


@pytest.mark.parametrize("way", ["refs/tags/v1", "commit", "local branch", "local tag"])
def test_a_command_installs_the_ref_that_was_catalogued(space, way):
    remote, files = space.base / "remotes/api", {"SKILL.md": skill("a", body="Wanted.").encode()}
    commit(
        remote,
        {
            "skills/a/SKILL.md": skill("a"),
            ".claude-plugin/marketplace.json": marketplace({"name": "p", "source": "./"}),
        },
    )
    git(remote, "checkout", "-qb", "next/one")
    wanted = commit(remote, {"skills/a/SKILL.md": files["SKILL.md"]})
    git(remote, "tag", "v1")
    git(remote, "checkout", "-q", "main")
    with git_server(remote.parent) as address:
        if way.startswith("local"):
            git(space.project, "clone", "-qb", "v1" if way == "local tag" else "next/one", f"{address}/api", ".")
        source = "." if way.startswith("local") else f"{address}/api.git#{wanted[:9] if way == 'commit' else way}"
        plugin, *_, copy, _ = space.index(source).skills[0].install
        assert {"commit": f"checkout {wanted}", "local branch": "api.git#next/one"}.get(way, "api.git#v1") in plugin
        assert contents(run_installer(f"{copy} --agent codex", space.base / "user") / ".agents/skills/a") == files


def test_what_the_installer_would_refuse_gets_a_finding_and_a_zip(site):
    assert "npx skills add" not in skill_page(site, "refused")
    assert "download=" in skill_page(site, "refused")
    found = [finding["path"] for finding in index_of(site)["findings"] if "`npx skills`" in finding["message"]]
    assert found == ["skills/refused/SKILL.md"]


def test_the_well_known_index_has_the_digest_of_each_zip(site):
    folder = site / ".well-known/agent-skills"
    index = json.loads((folder / "index.json").read_text())
    assert index["$schema"] == "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
    offered = {item["name"]: item for item in index["skills"]}
    assert sorted(offered) == ["all", "draft", "inner", "it-s-odd-name", "plain", "tool"]
    for item in offered.values():
        assert item["digest"] == "sha256:" + hashlib.sha256((folder / item["url"]).read_bytes()).hexdigest()
    assert zipfile.ZipFile(folder / offered["plain"]["url"]).namelist() == ["SKILL.md", "notes/a.md"]


def test_llms_txt_and_the_index_link_each_skills_page_and_raw_file(site):
    plain, url = entry(site, "plain"), "https://team.example.com/skills/"
    line = f"- [plain]({url}{plain['url']}): Use when testing. ([SKILL.md]({url}{plain['raw_url']}))"
    assert line in (site / "llms.txt").read_text().splitlines()
    assert plain["raw_url"].endswith(".txt")
    assert (site / plain["raw_url"]).read_text() == skill("plain")
