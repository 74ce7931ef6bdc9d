"""Numbered source is drawn from the raw file, and a file's neighbours from its skill's page."""

from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect
from sites import entry, served
from support import skill

LINES = ["# Café", "", "<script>console.error('ran')</script>", "se\u200bcret", *["filler"] * 200, "the quokka line"]
TEXT = "\n".join(LINES) + "\n"
SAVED = {
    "plain.md": TEXT.encode(),
    "windows.md": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "wide.md": TEXT.encode("utf-16"),
    "notes.txt": TEXT.encode(),
}


def prepare(space):
    space.write({"skills/kit/SKILL.md": skill("kit"), **{f"skills/kit/{name}": data for name, data in SAVED.items()}})


def open_file(visit, site, name, **options):
    page = visit(site, entry(site, "kit")["url"], **options)
    return page, page.locator("#cg-files a", has_text=name).evaluate("(link) => link.href")


@pytest.mark.parametrize("name", SAVED)
def test_a_line_shows_as_typed_however_the_file_was_saved(visit, built, name):
    page, address = open_file(visit, built("sources", prepare), name)
    page.goto(f"{address}#L205")
    expect(page.locator("[data-chosen]")).to_have_text("the quokka line")
    expect(page.locator("[data-chosen]")).to_be_in_viewport()
    expect(page.locator(".cg-source code > [id]")).to_have_text([line.replace("\u200b", "[U+200B]") for line in LINES])
    expect(page.locator(".cg-side .cg-files a")).to_have_count(len(SAVED) + 1)
    expect(page.locator(".cg-side [aria-current]")).to_have_text(name)


@pytest.mark.parametrize("name", list(SAVED)[:1])
def test_a_range_of_lines_is_marked(visit, built, name):
    page, address = open_file(visit, built("sources", prepare), name)
    page.goto(f"{address}#L203-L205")
    expect(page.locator("[data-chosen]")).to_have_count(3)
    expect(page.locator("#L205[data-chosen]")).to_be_in_viewport()


@pytest.mark.parametrize(("fragment", "chosen"), [("", []), ("#L2", ["name: kit"])])
def test_the_address_of_a_skills_own_file_opens_its_source_tab(visit, built, fragment, chosen):
    site = built("sources", prepare)
    (old,) = site.glob("skills/kit-*/skill-md-*/")
    page = visit(site, entry(site, "kit")["url"])
    expect(page.locator("#L2")).to_have_count(0)
    page.goto(f"{page.url}{old.name}/{fragment}")
    expect(page.locator("#L2")).to_be_visible()
    expect(page.locator("[data-chosen]")).to_have_text(chosen)


def test_without_scripts_the_view_links_to_the_raw_file(visit, built):
    page, address = open_file(visit, built("sources", prepare), "notes.txt", java_script_enabled=False)
    assert "quokka" not in page.goto(address).text()
    raw = page.get_by_role("link", name="Open the raw file").get_attribute("href")
    assert page.request.get(urljoin(address, raw)).body() == SAVED["notes.txt"]


def test_an_old_page_never_shows_a_newer_file_without_its_labels(visit, space):
    space.write({"skills/kit/SKILL.md": skill("kit"), "skills/kit/notes.txt": "harmless\n"})
    space.run("build", ".")
    with served(space.site) as address:
        page = visit(address, entry(space.site, "kit")["url"])
        view = page.locator("#cg-files a", has_text="notes.txt").evaluate("(link) => link.href")
        old = page.request.get(view).text()
        space.write({"skills/kit/notes.txt": "harm\u200bful\n"})
        space.run("build", ".")
        page.route(view, lambda route: route.fulfill(body=old, content_type="text/html"), times=1)
        page.goto(view, wait_until="commit")
        expect(page.locator("#L1")).to_have_text("harm[U+200B]ful")
