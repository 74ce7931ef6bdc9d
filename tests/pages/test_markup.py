"""A skill's body is shown as GitHub would show it, and never runs."""

import re

import pytest
from sites import text

from catalog_gen.render.markup import Text, render


def html_of(markdown):
    return render(Text(markdown)).html


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("Steps:\n- one\n  - two", "<li>one\n<ul>\n<li>two</li>"),
        ("| a |\n|---|\n| b |", "<td>b</td>"),
        ("- [x] done", '<input type="checkbox" disabled aria-label="Task" checked'),
        ("> [!WARNING]\n> Hot.", '<p class="cg-alert__title">Warning</p><p>Hot.'),
        ("<details><summary>More</summary>\n\n**Bold**\n\n</details>", "<details><summary>More</summary>\n<p><strong>"),
        ("~~old~~ www.example.com", '<del>old</del> <a href="http://www.example.com">'),
        ("```python\nimport os\n```", '<span class="kn">import</span>'),
        ("```mermaid\na --> b\n```", "a --&gt; b"),
        ('<a name="x"/>\n\nSee <a href="y">y</a>', '<a name="s-x"></a>\n<p>See <a href="y">y</a>'),
        ("<div>\n**a**\n\nA <div>b</div>", "&lt;div&gt;\n<strong>a</strong></p>\n<p>A </p><div>b</div>"),
        ("<div>\n\nUse <div> here.\n\n</div>", "<div>\n<p>Use &lt;div&gt; here.</p>\n</div>"),
        ('<picture><source srcset="a.png"><img src="b.png"></picture>', '</span><img src="b.png"></picture>'),
        ("See https://example.com/__init__.py.", ">https://example.com/__init__.py</a>."),
        ("www.example.com/a*b*c/_d_/e **f**", ">www.example.com/a*b*c/_d_/e</a> <strong>f</strong>"),
        ("**https://example.com** *a*", ">https://example.com</a></strong> <em>a</em>"),
        ("- [ ] a\n\n- [ ] b", "<li>\n<p><input "),
        ("a<BR>b", "a<br>b"),
        ("a[^注]\n\n[^注]: b", '<li id="s-fn-注">'),
        ("# :warning: Hot\n`:warning:` 1:100:2", 'id="s-warning-hot">⚠️ Hot</h1>\n<p><code>:warning:</code> 1:100:2'),
        ("<GATE>\n**a**\n```\n\n<GATE>\n```\n</GATE>", "&lt;GATE&gt;\n<strong>a</strong></p>"),
        ("<GATE>\n```\n\n<GATE>\n```\n</GATE>", ">\n&lt;GATE&gt;\n</code>"),
        ("(https://a.example/b_(c)), a@b.example.", 'b_(c)</a>), <a href="mailto:a@b.example">a@b.example</a>.'),
        ("```\nnever closed\n# Not a heading", "# Not a heading"),
    ],
)
def test_githubs_dialect(markdown, expected):
    assert expected in html_of(markdown)


@pytest.mark.parametrize(
    "written",
    [
        "Run <name> now",
        "<HARD-GATE> Stop. </HARD-GATE>",
        "<script>alert(1)</script>",
        "<style>p {}</style>",
        '<iframe src="x"></iframe>',
        "Fill in <table> and <title>",
        "{{ 7 * 7 }} {% raw %} {# note #}",
        '--8<-- "secret.txt"',
        "List<String> and <path/to/file>",
    ],
)
def test_placeholders_scripts_and_templates_stay_visible_text(written):
    assert text(html_of(written)) == written


@pytest.mark.parametrize(
    "markdown",
    [
        '<img src="x.png" onerror="go()">',
        '<a href="javascript:go()">x</a>',
        "[x](javascript:go())",
        '<p style="go()">x</p>',
    ],
)
def test_what_could_run_is_removed_from_safe_tags(markdown):
    assert not re.search(r"<[^>]*go\(\)", html_of(markdown))
    assert "go()" in text(html_of(markdown))


def test_an_anchor_keeps_only_the_numbers_and_signs_that_github_keeps():
    assert render(Text("# R² of x₁ ½ ① Ⅳ ٣ Ⓐ‿é")).headings[0].anchor == "r-of-x---ⅳ-٣-ⓐ‿é"


def test_headings_get_githubs_anchors():
    rendered = render(Text("# Set *up*, `now`!\n## Use\n## Use\n## 中文 标题\n<!--\n# Hidden\n-->"))
    assert [heading.anchor for heading in rendered.headings] == ["set-up-now", "use", "use-1", "中文-标题"]
    assert 'id="s-use-1"' in rendered.html


@pytest.mark.parametrize("body", ["# Title\n" * 140_000, "> " * 3000 + "# Title"], ids=["long", "deep"])
def test_a_body_past_a_limit_is_shown_whole_as_code(body):
    rendered = render(Text(body))
    assert rendered.headings == []
    assert rendered.html.count("# Title") == body.count("# Title")
