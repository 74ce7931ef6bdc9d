"""Input past a limit costs that skill or file, and nothing else."""

import os
import re
import subprocess
import sys

import pytest
from sites import contents, dead_links, index_of, page, text
from support import REPOSITORY, needs_posix, program, skill, write

from catalog_gen import limits
from catalog_gen.text import byte_size

LAUGHS = "".join(f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]\n" for n in range(12))
REFUSED = {
    "huge": skill("huge", body="x" * limits.SKILL_FILE_BYTES),
    "wide": skill("wide", "x" * limits.FRONTMATTER_CHARS),
    "nested": f"---\nname: nested\nx: {'[' * 100}{']' * 100}\n---\n",
    "laughs": f"---\nname: laughs\nk0: &k0 lol\n{LAUGHS}---\n",
    "long-name": skill("n" * 300),
}
SLOW_TO_PARSE = {
    "quotes": "> " * 50_000,
    "brackets": "[" * 50_000,
    "tags": "<div>" * 20_000 + "</div>" * 20_000,
    "stars": "*a " * 50_000,
    "comments": "<!--" * 50_000,
    "ticks": "`a " * 50_000,
    "code": "```js\n" + "/* '" * 50_000,
    "headings": "# Same\n" * 10_000,
}
UNSAFE_NAMES = ["../../escape", "/etc/escape", "CON", "Case", "case", ".", "名前", "a\\b"]


def prepare(space):
    space.write({f"skills/{name}/SKILL.md": content for name, content in REFUSED.items()})
    space.write({f"skills/{name}/SKILL.md": skill(name, body=body) for name, body in SLOW_TO_PARSE.items()})
    space.write({f"skills/unsafe{n}/SKILL.md": skill(name, body=f"Body {n}") for n, name in enumerate(UNSAFE_NAMES)})
    if sys.platform != "linux":
        pytest.skip("needs named pipes and Linux's limit on memory")
    resource = pytest.importorskip("resource")
    space.write({f"skills/{name}/SKILL.md": skill(name) for name in ("crowded", "heavy", "f" * 255)})
    space.write({"d/" * (limits.FOLDER_DEPTH + 1) + "SKILL.md": skill("deep"), "skills/pipe/notes.md": ""})
    for root in (".claude/skills", ".agents/skills"):
        space.write({f"{root}/long/SKILL.md": skill("long", body=f"{root}\n\n" * limits.DIFF_INPUT_LINES)})
    write(space.project / "skills/crowded", {str(number): "" for number in range(limits.BUNDLE_FILES + 1)})
    write(space.project / "skills/heavy", {"big.bin": "", "Notes.md": "Upper", "notes.md": "Lower"})
    os.truncate(space.project / "skills/heavy/big.bin", 4096 * limits.MB)
    os.mkfifo(space.project / "skills/pipe/SKILL.md")
    os.mkfifo(space.project / "skills/heavy/pipe.md")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2048 * limits.MB, 2048 * limits.MB))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    space.run("build", preexec_fn=cap)


@pytest.fixture
def site(built):
    return built("limits", prepare)


def test_each_is_refused_with_a_finding(site):
    errors = {
        finding["path"]: finding["rule"] for finding in index_of(site)["findings"] if finding["severity"] == "error"
    }
    assert errors == {
        **{f"skills/{name}/SKILL.md": "over-limit" for name in (*REFUSED, "crowded")},
        "/".join("d" * (limits.FOLDER_DEPTH + 1)): "over-limit",
        "skills/heavy/big.bin": "over-limit",
        "skills/heavy/pipe.md": "unreadable",
        "skills/pipe/SKILL.md": "unreadable",
    }


def test_the_rest_builds(site):
    listed = {entry["name"] for entry in index_of(site)["skills"]}
    assert listed == {*SLOW_TO_PARSE, *UNSAFE_NAMES, "crowded", "heavy", "long", "f" * 255}
    assert "are not compared" in page(site, "catalog/reports/shadowing")
    assert dead_links(site) == []


def test_no_name_escapes_or_overwrites(site):
    urls = {entry["name"]: entry["url"] for entry in index_of(site)["skills"]}
    for number, name in enumerate(UNSAFE_NAMES):
        assert f"Body {number}" in text(page(site, urls[name]))
    paths = list(contents(site))
    assert len({path.lower() for path in paths}) == len(paths)
    assert list(site.parents[1].rglob("escape*")) == [site / "skills/escape"]  # its short address


@needs_posix("file modes")
def test_an_unreadable_file_or_folder_is_a_finding(space):
    space.write({f"skills/{name}/SKILL.md": skill(name) for name in "abc"})
    for path in ("skills/a/SKILL.md", "skills/b"):
        (space.project / path).chmod(0)
    # Root reads anything, unless it gives up the right to.
    wrapper = [program("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    done = subprocess.run([*wrapper, sys.executable, "-m", "catalog_gen", "check"], capture_output=True, text=True)
    (space.project / "skills/b").chmod(0o700)
    assert (done.returncode, done.stdout.count("[unreadable]")) == (1, 2)


def test_a_site_past_the_pages_limit_is_warned_of(space):
    space.write({"small.py": "from catalog_gen import limits\nlimits.PAGES_SITE_BYTES = 1000\n"})
    space.configure({"hooks": ["small.py"]}, roots=["."])
    assert "over GitHub Pages' 1 GB" in space.run("build").stderr


def test_the_manual_states_each_limit():
    manual = (REPOSITORY / "docs/limits.md").read_text("utf-8").replace("\n", " ")
    unstated = []
    for name, value in vars(limits).items():
        if name.isupper() and name not in ("KB", "MB"):
            forms = (f" {value:,} ", f" {byte_size(value)} ", f" {value // 10**9} GB ")
            # Each mention is used up, so that one limit cannot stand in for another of the same size.
            manual, found = re.subn("|".join(forms), " ", manual, count=1)
            if not found:
                unstated.append(name)
    assert unstated == []
