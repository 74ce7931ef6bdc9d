import json

import pytest
from playwright.sync_api import expect
from sites import entry, previewing
from support import REPOSITORY, skill


def search(page, query):
    expect(page.locator(".cg-search[data-ready]")).to_be_attached()
    page.keyboard.press("/")
    page.keyboard.insert_text(query)
    expect(page.locator(".cg-search [role=status]")).to_contain_text("result")
    return page.locator(".cg-search li")


def test_an_exact_name_comes_first_and_enter_opens_it(visit, busy_site):
    page = visit(busy_site, "catalog/reports/findings/")
    expect(search(page, "Rich").first.locator("b")).to_have_text("rich")
    page.keyboard.press("Enter")
    expect(page).to_have_url(page.site + entry(busy_site, "rich")["url"])


def test_a_word_only_in_a_bundled_reference(visit, busy_site):
    page = visit(busy_site, entry(busy_site, "item-001")["url"])
    expect(search(page, "zymurgy")).to_contain_text(["references/deep.mdprojectin rich"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("references/deep.md")


@pytest.mark.parametrize("word", ["头脑风暴", "代码"])
def test_a_chinese_word_inside_a_sentence(visit, busy_site, word):
    results = search(visit(busy_site), word)
    expect(results).to_contain_text(["在修改代码之前必须先进行头脑风暴"])
    expect(results.locator("mark")).to_have_text(word)


def test_a_winner_ranks_above_its_shadowed_copy(visit, busy_site):
    expect(search(visit(busy_site), "marmalade").locator(".cg-badge")).to_have_text(["project", "library"])


def test_every_part_of_the_index_is_searched(visit, busy_site):
    assert json.loads((busy_site / "pagefind/parts.json").read_text())
    page = visit(busy_site)
    results = search(page, "Rich text")
    expect(page.locator(".cg-search [role=status]")).to_have_text("500 results")
    page.get_by_role("button", name="More results").click()
    expect(results).to_have_count(20)
    page.keyboard.press("Escape")
    expect(results.first).to_be_hidden()


def test_the_sites_own_pages_are_found(visit, example_site):
    expect(search(visit(example_site), "lexical").filter(has_text="Triggers").first).to_be_visible()


def test_search_and_live_reload_under_serve(visit, space):
    space.write({"skills/a/SKILL.md": skill("a", body="Gooseberry")})
    space.configure({"site_url": "https://example.com/sub/", "use_directory_urls": False}, roots=["skills"])
    with previewing(space, prefix="/sub/") as address:
        page = visit(address)
        search(page, "gooseberry").first.click()
        expect(page.locator(".cg-body")).to_have_text("Gooseberry")
        space.write({"skills/a/SKILL.md": skill("a", body="Damson")})
        expect(page.locator(".cg-body")).to_have_text("Damson")
        expect(search(page, "damson")).to_have_count(1)
        page.close()


@pytest.mark.parametrize("asked", ["The site is down and customers report errors", "/ship", "deploy database changes"])
def test_the_try_box_ranks_as_the_command_does(visit, space, example_site, asked):
    expected = json.loads(space.run("match", asked, "-f", REPOSITORY / "mkdocs.yml", "--format", "json").stdout)
    page = visit(example_site, "catalog/try/")
    page.get_by_role("textbox", name="Request").fill(asked)
    expect(page.locator(".cg-matches .cg-name")).to_have_text([match["qualified_name"] for match in expected])
    expect(page.locator(".cg-matches li").first.locator("mark").first).to_be_visible()


def test_a_query_typed_before_the_search_module_arrives_is_answered(visit, busy_site):
    page = visit(busy_site)
    page.route("**/search.js", lambda route: None)
    page.reload(wait_until="domcontentloaded")
    page.keyboard.press("/")
    page.keyboard.insert_text("zymurgy")
    expect(page.get_by_label("Search the site")).to_have_value("zymurgy")
    page.unroute("**/search.js")
    expect(page.locator(".cg-search li")).to_have_count(1)
