"""What a collection's or a plugin's page says is installed, and where a plugin's links lead."""

import html
import re
from urllib.parse import urljoin

import pytest
from support import commit, git, marketplace, skill

LINKS = "[a](../../README.md#use) [b](../../scripts/) [c](#L3) [d](notes.txt#L1-L2) [e](../scan/SKILL.md#L2)"
USES = "Use `kit:scan` and `kit:other`. Run ${CLAUDE_PLUGIN_ROOT}/scripts/run.sh or ${CLAUDE_PLUGIN_ROOT}/example.sh."
FILES = {
    ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./"}),
    "README.md": "# Kit\n\n## Use\n\n[f](skills/scan) [g](skills/) [h](scripts/run.sh#L1-L2)\n",
    "scripts/run.sh": "echo one\necho two\n",
    "website/page.txt": "No part of the plugin.\n",
    "skills/fix/SKILL.md": skill("fix", body=f"{USES}\n\n{LINKS}\n"),
    "skills/fix/notes.txt": "one\ntwo\n",
    "skills/scan/SKILL.md": skill("scan"),
    "skills/other/SKILL.md": skill("other"),
}


def prepare(space):
    space.write({f"m/{path}": text for path, text in FILES.items()} | {"docs/own.md": "[i](skill:fix#L2-L4)"})
    team = {"name": "team", "skills": ["kit:fix", "kit:scan"]}
    space.configure(roots=[], marketplaces=["m"], collections=[team], export={"name": "acme"})
    commit(space.project, {})
    git(space.project, "remote", "add", "origin", "https://github.com/acme/skills.git")


@pytest.fixture
def site(built):
    return built("install-pages", prepare)


def page(site, pattern):
    (file,) = site.glob(f"{pattern}/index.html")
    return file.read_text("utf-8")


def words(markup):
    return html.unescape(re.sub("<[^>]+>", "", markup))


def test_a_collection_warns_below_its_command_of_only_what_is_missing(site):
    above, _, below = page(site, "catalog/collections/team").partition('id="cg-warnings"')
    warnings = words(below.partition("</details>")[0])
    assert "claude plugin install team@acme" in above
    assert "names the skill kit:other, which" in warnings
    assert "uses README.md and scripts/run.sh of its plugin, which only a copy by npx skills lacks" in warnings
    assert "kit:scan" not in warnings
    assert "example.sh" not in warnings


def test_a_plugin_says_what_each_command_installs(site):
    markup = page(site, "catalog/plugins/kit-*")
    left = markup.partition('id="cg-not-installed"')[2].partition("</details>")[0]
    assert re.findall(r"<a [^>]*>(.*?)</a>", left) == ["marketplace.json", "page.txt"]
    assert "installs 6 of its 8 files" in words(markup)
    for agent in ("gemini-cli", "opencode"):
        assert f"/tree/marketplace/plugins/kit --skill '*' --agent {agent}" in words(markup)


@pytest.mark.parametrize(
    ("pattern", "label", "end"),
    [
        ("skills/fix-*", "a", r"readme-md-\w+/#.*use"),
        ("skills/fix-*", "b", r"plugins/kit-\w+/#cg-files"),
        ("skills/fix-*", "c", r"fix-\w+/(index.html)?#L3"),
        ("skills/fix-*", "d", r"notes-txt-\w+/#L1-L2"),
        ("skills/fix-*", "e", r"scan-\w+/#L2"),
        ("catalog/plugins/kit-*/readme-md-*", "f", r"skills/scan-\w+/"),
        ("catalog/plugins/kit-*/readme-md-*", "g", r"plugins/kit-\w+/#cg-files"),
        ("catalog/plugins/kit-*/readme-md-*", "h", r"run-sh-\w+/#L1-L2"),
        ("own", "i", r"fix-\w+/#L2-L4"),
    ],
)
def test_links_lead_to_published_files_folders_and_lines(site, pattern, label, end):
    (file,) = site.glob(f"{pattern}/index.html")
    href = re.search(f'<a href="([^"]*)">{label}</a>', file.read_text("utf-8"))[1]
    address = urljoin(file.relative_to(site).as_posix(), href)
    assert re.search(f"{end}$", address)
    assert (site / address.partition("#")[0].removesuffix("index.html") / "index.html").is_file()
