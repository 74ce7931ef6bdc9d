"""A skill's zip is whole, or its page says what it lacks."""

import re

import pytest
from archives import zipped
from sites import index_of, skill_page, text
from support import marketplace, skill

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'1' * 64}\nsize 12345\n"


def prepare(space):
    uses = "${CLAUDE_PLUGIN_ROOT}/code/lint. ../../docs/style.md, ../gone.md, ${CLAUDE_PLUGIN_ROOT}/skills/user/x."
    space.write(
        {
            "skills/linked/SKILL.md": skill("linked"),
            "skills/linked/scripts/run.py": "print(1)",
            "skills/partial/SKILL.md": skill("partial"),
            "skills/partial/model.png": POINTER,
            "skills/partial/.env": "KEY=1",
            "skills/partial/salaries.csv": "",
            ".gitmodules": '[submodule "v"]\n path = skills/partial/vendor\n',
            "skills/pointer/SKILL.md": POINTER,
            ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
            "kit/docs/style.md": "",
            "kit/code/lint": "",
            "kit/skills/user/SKILL.md": skill("user", body=uses),
        }
    )
    (space.project / "skills/partial/vendor").mkdir()
    space.link("skills/linked/bin", "scripts")
    space.link("skills/linked/scripts/up", "..")
    space.configure(roots=["."], exclude=["*.csv"])


@pytest.fixture
def site(built):
    return built("downloads", prepare)


def gaps(site, name):
    return list(map(text, re.findall(r'<p class="cg-install__gap">(.*?)</p>', skill_page(site, name))))


def test_a_folder_linked_inside_a_skill_is_in_its_zip(site):
    assert zipped(site, "linked") == ["SKILL.md", "bin/run.py", "scripts/run.py"]
    assert gaps(site, "linked") == []


def test_an_lfs_pointer_is_a_finding_and_is_not_shipped(site):
    assert zipped(site, "partial") == ["SKILL.md"]
    reported = [finding["path"] for finding in index_of(site)["findings"] if finding["rule"] == "lfs-pointer"]
    assert reported == ["skills/partial/model.png", "skills/pointer/SKILL.md"]


def test_the_page_names_what_was_left_out_and_only_counts_what_was_excluded(site):
    assert gaps(site, "partial") == [
        "Left out of the zip: 1 path that this catalog excludes, .env, model.png and vendor."
    ]


def test_the_page_names_the_plugins_files_that_the_zip_lacks(site):
    (gap,) = gaps(site, "user")
    assert "which the zip lacks: code/lint and docs/style.md." in gap
