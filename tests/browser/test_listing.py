import json
import re

import pytest
from playwright.sync_api import expect
from support import commit, skill


def shown(page):
    return page.locator(".cg-row .cg-name")


def counted(page):
    return page.locator(".cg-chips [role=status]")


def test_the_first_screen_says_what_this_is_and_has_the_box_collections_and_skills(visit, example_site):
    page = visit(example_site)
    opening = page.locator(".cg-intro"), page.get_by_label("Filter skills"), page.locator(".cg-start").first
    tops = [part.bounding_box()["y"] for part in opening]
    assert tops == sorted(tops)
    for part in (page.get_by_text("16 skills"), page.get_by_text("Comes with its repository"), shown(page).nth(2)):
        expect(part).to_be_in_viewport()
    expect(page.locator(".cg-row", has_text="refund-audit")).to_contain_text(
        re.compile("Not in.*Copilot CLI.*Payments", re.S)
    )


def test_the_box_points_to_a_collection_or_plugin_that_is_named(visit, example_site):
    page = visit(example_site)
    name = page.locator(".cg-start .cg-name").first.text_content()
    plugin = page.locator("[name=plugin]").first.get_attribute("value")
    for query, wanted in ((name, name), (f"install {plugin}", plugin)):
        page.get_by_label("Filter skills").fill(query)
        expect(page.locator(".cg-named").get_by_role("link", name=wanted, exact=True)).to_be_in_viewport()
    page.get_by_label("Filter skills").fill("")
    expect(page.locator(".cg-named")).to_be_hidden()


@pytest.mark.parametrize("width", [375, 1280])
def test_a_tick_moves_no_facet(visit, example_site, width):
    page = visit(example_site, width=width)
    expect(counted(page)).to_have_text("16 of 16")
    page.locator(".cg-facets").evaluate("facets => facets.open = true")
    box = page.locator("[name=owner]").last
    box.scroll_into_view_if_needed()
    places = "all => Object.fromEntries(all.map(box => [box.name + box.value, box.getBoundingClientRect().y]))"
    before = page.locator(".cg-facets input").evaluate_all(places)
    box.check()
    expect(page.locator(".cg-chip")).to_have_count(1)
    assert page.locator(".cg-facets input").evaluate_all(places) == pytest.approx(before, abs=1)


def test_filters_facets_and_chips_live_in_the_address(visit, each_example_site):
    page = visit(each_example_site)
    expect(counted(page)).to_have_text("16 of 16")
    expect(page.locator("legend")).to_have_text(
        ["Collection", "Tier", "Loads now in", "Loads once installed in", "Runs", "Source", "Plugin", "Tag", "Owner"]
    )
    page.get_by_label("Filter skills").press_sequentially("review")
    expect(shown(page)).to_have_text(["code-review", "standup-notes"])
    expect(page.locator("label:has([name=tier])")).to_have_text(["project1", "global2"])
    page.locator("[name=tier][value=global]").check()
    expect(counted(page)).to_have_text("2 of 16")
    assert page.url.endswith("?q=review&tier=global")
    page.reload()
    page.get_by_role("button", name="Remove Tier: global").click()
    expect(counted(page)).to_have_text("2 of 16")
    page.go_back()
    expect(page.locator("[name=tier][value=global]")).to_be_checked()
    page.get_by_label("Filter skills").fill("nothing like it")
    expect(page.get_by_text("No skill matches.")).to_be_visible()


def prepare_copies(space):
    for version in ("One.", "Two."):
        commit(space.base / "hub", {"skills/brew/SKILL.md": skill("brew", body=version)})
    for service, version in (("cafe", "One."), ("diner", "Two.")):
        commit(space.base / service, {".claude/skills/brew/SKILL.md": skill("brew", body=version)})
    space.configure(roots=["../cafe", "../diner", "../hub"])


def test_copies_share_their_originals_row_until_a_filter_leaves_one(visit, built):
    page = visit(built("copied", prepare_copies), "?q=brew")
    expect(page.locator("label:has([name=tier])")).to_have_text(["project1", "library1"])
    expect(page.locator(".cg-row .cg-flag")).to_have_text(["in 2 repositories, 1 outdated"])
    page.locator("[name=source][value=cafe]").check()
    expect(page.locator(".cg-row .cg-flag")).to_have_text(["outdated copy"])
    shown(page).click()
    expect(page.locator(".cg").first).to_contain_text(".claude/skills/brew")


def test_the_agent_facet_keeps_what_loads_there(visit, example_site):
    expect(shown(visit(example_site, "?source=payments&agent=Copilot+CLI"))).to_have_text(["db-migration"])


def test_a_facet_that_every_skill_has_is_hidden(visit, busy_site):
    expect(visit(busy_site).locator("legend")).to_have_text(["Tier", "Loads now in", "Runs", "Tag", "Owner"])


def test_ten_thousand_skills_sort_and_draw_only_what_is_seen(visit, example_site):
    listing = json.loads((example_site / "assets/catalog-gen/listing.json").read_text())
    rows = [listing["skills"][0] | {"name": f"s{n:04}", "changed": "2026-01-01"} for n in range(10_000)]
    rows[70]["priority"], rows[80]["changed"] = 1, "2026-02-01"
    page = visit(example_site)
    page.route("**/listing.json", lambda route: route.fulfill(json=listing | {"skills": rows}))
    page.reload()
    expect(counted(page)).to_have_text("10,000 of 10,000")
    page.keyboard.press("End")
    expect(shown(page).last).to_have_text("s9999")
    assert shown(page).count() < 50
    for order, first in (("priority", "s0070"), ("changed", "s0080"), ("name", "s0000")):
        page.evaluate("scrollTo(0, 0)")
        page.get_by_label("Sort by").select_option(order)
        expect(shown(page).first).to_have_text(first)


def test_the_keyboard_walks_past_the_drawn_rows_and_back_returns_there(visit, busy_site):
    page = visit(busy_site, "?q=item")
    expect(counted(page)).to_have_text("500 of 503")
    shown(page).first.focus()
    for _ in range(60):
        page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text("item-060")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("item-060")
    page.go_back()
    expect(page.get_by_role("link", name="item-060")).to_be_in_viewport()


def test_without_javascript_every_skill_and_section_is_reachable(visit, busy_site):
    page = visit(busy_site, java_script_enabled=False)
    found = shown(page).all_text_contents()
    for number in "23":
        page.locator(".cg-pager").get_by_role("link", name=number).click()
        page.wait_for_url(f"**/page/{number}/")
        found += shown(page).all_text_contents()
    assert len(found) == 503
    page.get_by_role("link", name="rich", exact=True).click()
    expect(page.locator("#cg-works-in")).to_be_visible()
    page.goto(f"{page.site}catalog/reports/compatibility/")
    expect(page.locator("[data-cg-item]").nth(502)).to_be_visible()


def test_the_first_stop_for_tab_skips_the_header(visit, each_example_site):
    page = visit(each_example_site)
    skill = shown(page).first.evaluate("link => link.href").removeprefix(page.site)
    for path, target in (("", "cg-filter"), (skill, "cg-instructions"), ("catalog/changes/", "cg-content")):
        page.goto(page.site + path)
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator(f"#{target}")).to_be_focused()


def test_the_box_takes_the_arrows_and_enter(visit, busy_site):
    page = visit(busy_site)
    expect(counted(page)).to_have_text("503 of 503")
    box = page.get_by_label("Filter skills")
    box.fill("item")
    for key, name in (("ArrowDown", "item-000"), ("ArrowDown", "item-001"), ("ArrowUp", "item-000")):
        page.keyboard.press(key)
        expect(page.locator(":focus")).to_have_text(name)
    page.keyboard.press("ArrowUp")
    expect(box).to_be_focused()
    box.fill("zymurgy")
    box.press("Enter")
    expect(page.locator(".cg-title h1")).to_have_text("rich")


def test_a_facet_shows_its_results_from_the_start_and_a_reload_stays_put(visit, busy_site):
    page = visit(busy_site, "?q=item&tier=library")
    expect(counted(page)).to_have_text("500 of 503")
    page.evaluate("scrollTo(0, 3000)")
    page.get_by_role("link", name="item-042").click()
    page.go_back()
    page.wait_for_function("scrollY === 3000")
    page.locator("[name=tag][value=odd]").check()
    expect(page.get_by_role("link", name="item-001")).to_be_in_viewport()
    expect(page.locator("[name=tag][value=odd]")).to_be_in_viewport()
    page.wait_for_function("history.state.y === scrollY")
    page.reload()
    page.wait_for_selector(".cg-browse[data-ready]")
    expect(page.get_by_role("link", name="item-001")).to_be_in_viewport()
    page.get_by_role("button", name="Clear all").click()
    expect(counted(page)).to_have_text("500 of 503")
    expect(page.get_by_role("button", name="Clear all")).to_be_hidden()
    assert page.url.endswith("/?q=item")


def test_a_slow_search_says_so_and_the_next_one_is_ranked_again(visit, busy_site):
    page = visit(busy_site)
    expect(counted(page)).to_have_text("503 of 503")
    held = []
    page.route("**/*", lambda route: held.append(route))
    box = page.get_by_label("Filter skills")
    box.fill("rich")
    expect(counted(page)).to_have_text("Searching…")
    page.route("**/*", lambda route: route.continue_())
    for route in held:
        route.continue_()
    page.get_by_label("Sort by").select_option("name")
    expect(shown(page).first).to_have_text("item-000")
    box.fill("")
    box.fill("rich")
    expect(shown(page).first).to_have_text("rich")


def test_a_phone_shows_whole_dates_and_that_there_are_more_filters(visit, example_site):
    page = visit(example_site, width=320)
    expect(counted(page)).to_have_text("16 of 16")
    page.get_by_text("Filters", exact=True).click()
    is_whole = "box => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight"
    assert page.locator(".cg-facets > div").evaluate(is_whole)
    sizes = page.locator("input[type=search], select").evaluate_all("all => all.map(x => getComputedStyle(x).fontSize)")
    assert set(sizes) == {"16px"}
    side = page.locator(".cg-row__side").first
    side.locator("span").evaluate_all(
        "all => all.forEach((x, at) => x.textContent = at < 2 ? 'w'.repeat(60) : '2026-01-01')"
    )
    assert side.locator("span").last.evaluate("date => date.scrollWidth <= date.clientWidth")


def test_the_listing_sorts_by_use_only_where_there_are_counts(visit, space, example_site):
    counts = "date,agent,skill,count\n2026-03-01,claude-code,b,1\n2026-03-01,claude-code,c,1200\n"
    space.write({"usage.csv": counts} | {f".claude/skills/{name}/SKILL.md": skill(name) for name in "abc"})
    space.configure(roots=["."], usage="usage.csv")
    space.mkdocs("build")
    page = visit(space.site)
    expect(counted(page)).to_have_text("3 of 3")
    page.get_by_label("Sort by").select_option("uses")
    expect(shown(page)).to_have_text(["c", "b", "a"])
    expect(page.locator(".cg-row .cg-flag")).to_have_text(["1,200 uses", "1 use"])
    page.get_by_label("Filter skills").fill("a")
    expect(page.get_by_label("Sort by")).to_have_value("relevance")
    page = visit(example_site, "?sort=uses")
    expect(counted(page)).to_have_text("16 of 16")
    expect(page.get_by_label("Sort by")).to_have_value("suggested")
    expect(page.get_by_label("Sort by")).not_to_contain_text("By use")


def test_skills_come_by_use_then_collection_then_the_teams_own(visit, space):
    counts = "date,agent,skill,count\n2026-03-01,claude-code,used,2\n2026-03-01,claude-code,dropped,9\n"
    own = {f"own/skills/{name}/SKILL.md": skill(name) for name in ("dropped", "own")}
    bought = {f"vendor/skills/{name}/SKILL.md": skill(name) for name in ("bought", "picked", "used")}
    space.write({"usage.csv": counts} | own | bought)
    space.configure(
        roots=["own", {"path": "vendor", "third_party": True}],
        usage="usage.csv",
        collections=[{"name": "start", "skills": ["picked"]}],
        annotations=[{"skills": ["dropped"], "deprecated": "Too slow."}],
    )
    space.mkdocs("build")
    order = ["used", "picked", "own", "bought", "dropped"]
    expect(shown(visit(space.site, java_script_enabled=False))).to_have_text(order)
    page = visit(space.site)
    expect(counted(page)).to_have_text("5 of 5")
    expect(page.locator(".cg-intro")).to_contain_text("Skills teach your coding agent")
    expect(shown(page)).to_have_text(order)
