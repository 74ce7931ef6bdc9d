"""Math, diagrams, owners, links and files on a skill's page."""

import base64
import re

import pytest
from sites import entry, skill_page, text
from support import commit, git, marketplace, require, skill

from catalog_gen import limits
from catalog_gen.render import diagrams
from catalog_gen.render.markup import Text, render

FLOW = "```mermaid\nflowchart LR\n  a[Start] --> b[End]\n```\n"


def html_of(markdown):
    return render(Text(markdown)).html


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (r"So $a_1 * b_2 * \{c\}$.", "<msub><mi>b</mi><mn>2</mn></msub>"),
        ("So $`a<b`$.", "<mo>&lt;</mo>"),
        (r"$$\frac{a}{b}$$", '<math display="block"><mfrac>'),
        ("- In a list\n  $$\n  a^2\n  - b\n  =\n  c\n  $$\n", "<msup>"),
        ("> $$\n> \\begin{matrix} a \\\\ b \\end{matrix}\n> $$", "</mtr><mtr>"),
        ("```math\n\\sqrt{2}\n```", "<msqrt>"),
        ("<RULE>\né $x^2$\n</RULE>", "<msup>"),
        (r"$\text{<img src=x>}$", "&lt;img"),
        (r"$\nosuch\{a\}$", r"<code>\nosuch\{a\}</code>"),
        (r"$a\phantom{obey}$", "phantom{obey}"),
        ("$$\na % obey\n$$", "obey"),
    ],
)
def test_math_is_mathml_or_else_code(markdown, expected):
    assert expected in html_of(markdown)


@pytest.mark.parametrize(
    "written",
    ["$5 and $10", "$5-$10", "$HOME/$USER", "$A/${B}", "$A/$(pwd)", "US$5 or 6$", "Use $$ or $$ here", "($/$$/$$$)"],
)
def test_prices_and_variables_stay_text(written):
    assert html_of(written) == f"<p>{written}</p>\n"


@pytest.mark.parametrize("markdown", ["`a $x$ b`", "```\n$$\nx\n$$\n```", "    $$\n    x\n    $$", r"\$x\$"])
def test_code_holds_no_math(markdown):
    assert "math" not in html_of(markdown)
    assert "`" not in html_of(markdown)


@pytest.mark.parametrize("opening", ["{", r"\sqrt", "a^{"])
def test_a_formula_nested_to_the_limit_is_survived(opening):
    assert "x" in html_of(f"```math\n{opening * (limits.FORMULA_CHARS // len(opening) - 3)} x\n```")


def test_a_diagram_is_the_same_image_each_time_with_its_source():
    require(diagrams.can_draw(), "merman")
    page = html_of(FLOW)
    assert b"Start" in base64.b64decode(re.search('base64,([^"]*)', page)[1])
    assert "<svg" not in page
    assert "a[Start] --> b[End]" in text(page)
    assert page == html_of(FLOW)
    assert html_of(FLOW * (limits.DIAGRAMS + 1)).count("<img") == limits.DIAGRAMS


def test_a_diagram_that_is_not_drawn_says_so():
    require(diagrams.can_draw(), "merman")
    for fences, reason in [
        ("```mermaid\nno such kind\n```\n", "it could not be drawn"),
        (FLOW.replace("Start", "a" * limits.DIAGRAM_CHARS), "it is too long"),
        (FLOW * (limits.DIAGRAMS + 1), "only the first"),
    ]:
        assert text(html_of(fences)).count(f"This diagram is shown as code: {reason}") == 1


def test_a_diagram_is_code_without_the_library(monkeypatch):
    monkeypatch.setattr(diagrams, "can_draw", lambda: False)
    assert text(html_of(FLOW)) == "flowchart LR a[Start] --> b[End]"


def prepare(space):
    body = "[a](../../../docs/a%20b.md#top) [b](gone.md) [c](../../../../out.md) [d](/docs/auth)"
    plugins = {"name": "kit", "source": "./kit", "author": {"name": "Ada"}}, {"name": "bare", "source": "./bare"}
    files = {
        ".claude-plugin/marketplace.json": marketplace(*plugins),
        "kit/skills/outer/SKILL.md": skill("outer", body=body),
        "kit/skills/outer/inner/SKILL.md": skill("inner"),
        "kit/skills/outer/inner/notes.md": "Notes.",
        "kit/skills/owned/SKILL.md": skill("owned", owner="Grace"),
        "bare/skills/plain/SKILL.md": skill("plain"),
    }
    commit(space.project, files)
    git(space.project, "remote", "add", "origin", "https://github.com/team/skills.git")


def test_an_owner_who_stands_in_is_labelled_and_not_in_the_index(built):
    site = built("page", prepare)
    for name, shown in ("outer", "Ada (plugin author)"), ("plain", "Team (marketplace owner)"), ("owned", "Grace "):
        assert f"Owner{shown}" in text(skill_page(site, name))
        assert entry(site, name).get("owner") == ("Grace" if name == "owned" else None)


def test_a_link_out_of_the_skill_goes_to_the_host(built):
    page = skill_page(built("page", prepare), "outer")
    assert re.search(r'href="https://github.com/team/skills/blob/\w{40}/docs/a%20b.md#top"', page)
    assert re.findall(r'class="cg-broken"[^>]*>(\w)', page) == ["b", "c", "d"]


def test_a_parent_lists_the_files_of_the_skills_inside_it(built):
    site = built("page", prepare)
    files = skill_page(site, "outer").partition('id="cg-files"')[2].partition("</section>")[0]
    assert re.findall(r">([\w.]+)</a>", files) == ["SKILL.md", "SKILL.md", "notes.md"]
    assert entry(site, "inner")["id"] in files
