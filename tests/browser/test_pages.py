import pytest
from playwright.sync_api import expect
from sites import entry, served
from support import REPOSITORY, require, skill

AXE = REPOSITORY / "tests/node/node_modules/axe-core/axe.min.js"
AUDIT = """async () => {
  document.querySelectorAll(".cg-panel").forEach((panel) => (panel.hidden = false));
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 150)} ${nodes[0].failureSummary}`);
}"""


def faults(page):
    expect(page.locator("[data-cg-module]:not([data-ready])")).to_have_count(0)
    page.add_script_tag(path=AXE)
    found = page.evaluate(AUDIT) + ["scrolls sideways"] * page.evaluate(
        "document.documentElement.scrollWidth > innerWidth"
    )
    return [f"{page.url}: {fault}" for fault in found]


@pytest.mark.parametrize(("width", "scheme"), [(1280, "dark"), (390, "light")])
def test_every_kind_of_page_is_accessible_and_fits(visit, example_site, busy_site, width, scheme):
    require(AXE.exists(), "axe-core")
    folders = ["catalog/reports/*", "catalog/plugins/release-*", "catalog/marketplaces/*", "catalog/sources/payments-*"]
    folders += ["skills/deploy-*/rollback*", "skills/code-review-*", "skills/reconcile-*", "triggers"]
    folders += ["catalog/collections/new-*", "catalog/changes"]
    pages = (path for pattern in folders for path in example_site.glob(f"{pattern}/index.html"))
    paths = [
        f"{path.parent.relative_to(example_site)}/" for path in pages if "http-equiv" not in path.read_text("utf-8")
    ]
    assert len(paths) > len(folders)
    page, found = visit(example_site, width=width, color_scheme=scheme), []
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate" if scheme == "dark" else "default")
    for path in ["?tier=project", "catalog/sources/", "catalog/try/?request=deploy", *paths]:
        page.goto(page.site + path)
        found += faults(page)
    page = visit(busy_site, entry(busy_site, "rich")["url"], width, color_scheme=scheme)
    page.get_by_role("searchbox").fill("twin")
    expect(page.locator(".cg-search li").first).to_be_visible()
    assert found + faults(page) == []


@pytest.mark.parametrize("width", [1280, 390])
def test_name_description_command_and_body_are_on_the_first_screen(visit, busy_site, width):
    page = visit(busy_site, entry(busy_site, "rich")["url"], width)
    for part in ("h1.cg-name", ".cg-lead", ".cg-install .cg-panel code", ".cg-body h1"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="More", exact=True).click()
    assert page.locator(".cg-lead").evaluate("text => text.scrollHeight === text.clientHeight")


def test_copy_buttons(visit, each_busy_site):
    page = visit(
        each_busy_site, entry(each_busy_site, "rich")["url"], permissions=["clipboard-read", "clipboard-write"]
    )
    page.get_by_text("Other ways to install").click()
    for block, copied in ((".cg-install", f"npx skills add {page.url[:-1]} --skill rich"), (".cg-body", "a --> b\n")):
        page.locator(f"{block} .cg-copy").last.click()
        expect(page.locator(f"{block} .cg-copy").last).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == copied


def test_tabs_follow_the_keyboard_the_address_and_the_contents(visit, each_busy_site):
    page = visit(each_busy_site, entry(each_busy_site, "rich")["url"] + "#cg-works-in")
    expect(page.locator("#cg-works-in")).to_be_visible()
    expect(page.locator(".cg-body")).to_be_hidden()
    page.get_by_role("tab", name="Works in").press("ArrowRight")
    expect(page.locator("#cg-triggers")).to_be_visible()
    page.locator(".cg-toc").get_by_text("最后 section").click()
    expect(page.locator(".cg-body h2")).to_be_in_viewport()


def test_the_file_browser_shows_code_and_pictures(visit, busy_site):
    page = visit(busy_site, entry(busy_site, "rich")["url"] + "#cg-files")
    page.get_by_role("tabpanel").get_by_role("link", name="run.py").click()
    expect(page.locator(".cg-code .kn")).to_have_text("import")
    page.get_by_role("link", name="logo.svg").click()
    expect(page.locator(".cg-picture")).to_have_js_property("naturalWidth", 9)


def test_a_long_report_filters_and_pages(visit, busy_site):
    page = visit(busy_site, "catalog/reports/compatibility/")
    rows = page.locator("[data-cg-item]:visible")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("Page 2 of 11")).to_be_visible()
    expect(rows).to_have_count(50)
    page.get_by_label("Filter skills").fill("twin")
    expect(rows).to_have_count(2)


def test_instant_navigation(visit, space):
    space.write({f"skills/{name}/SKILL.md": skill(name, f"Use when {name}.", "```\nx\n```") for name in ("ant", "bee")})
    with served(space.site) as address:
        theme = {"name": "material", "features": ["navigation.instant", "navigation.tabs"]}
        space.configure(
            {"site_url": address, "theme": theme, "repo_url": "https://github.com/team/x"}, roots=["skills"]
        )
        space.run("build")
        page = visit(address)
        page.wait_for_load_state("networkidle")
        page.evaluate("window.neverReloaded = true")
        page.get_by_label("Filter skills").fill("bee")
        page.get_by_role("link", name="bee").click()
        expect(page.locator(".cg-body .cg-copy")).to_have_count(1)
        page.locator(".cg-verdicts").get_by_text("Codex").click()
        expect(page.locator("#cg-works-in")).to_be_visible()
        page.go_back()
        page.go_back()
        expect(page.locator(".cg-chips [role=status]")).to_have_text("1 of 2")
        page.keyboard.press("/")
        page.keyboard.insert_text("ant")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("ant")
        expect(page.get_by_label("Search the site")).not_to_be_focused()
        expect(page.locator(".md-skip")).to_have_text(["Skip to the instructions", "Skip to content"])
        assert page.evaluate("window.neverReloaded")
        page.close()


def test_back_returns_to_the_same_tab(visit, each_busy_site):
    page = visit(each_busy_site, entry(each_busy_site, "rich")["url"])
    page.locator(".cg-verdicts a").first.click()
    expect(page.locator("#cg-works-in")).to_be_visible()
    page.go_back()
    expect(page.locator(".cg-body")).to_be_visible()
    page.locator(".cg-install [role=tab]").last.click()
    page.get_by_role("tab", name="Files").click()
    page.locator("#cg-files").get_by_role("link", name="run.py").click()
    expect(page.locator(".cg-title--file")).to_be_visible()
    page.go_back()
    expect(page.locator("#cg-files")).to_be_visible()
    expect(page.locator(".cg-install .cg-panel").last).to_be_visible()


def test_on_a_phone_the_contents_come_first_and_copy_covers_no_code(visit, busy_site):
    page = visit(busy_site, entry(busy_site, "rich")["url"], width=390)
    copy, code = (page.locator(f".cg-body {part}").first.bounding_box() for part in (".cg-copy", "pre > code"))
    assert page.locator(".cg-toc").bounding_box()["y"] < page.locator(".cg-body").bounding_box()["y"]
    assert copy["y"] + copy["height"] <= code["y"]
    page.get_by_role("link", name="Skip to the instructions").press("Enter")
    expect(page.locator("#cg-instructions")).to_be_focused()
