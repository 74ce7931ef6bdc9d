"""Pages lets a browser keep every file for ten minutes. Playwright's routes would switch that cache off."""

import shutil

import pytest
from playwright.sync_api import expect
from sites import served
from support import skill
from test_search import BOXES, Box, every_box, prepare_wordy

from catalog_gen.render.assets import VERSION


def prepare_before(space):
    prepare_wordy(space)
    space.write({"skills/backup-db/SKILL.md": skill("backup-db", "Use for a backup.", "Ask the walrus first.")})


def prepare_after(space):
    """The new skill moves every other along by one."""
    prepare_wordy(space)
    space.write({"skills/backup-db/SKILL.md": skill("backup-db", "Use for a backup.", "Ask the walrus last.")})
    space.write({"skills/abacus/SKILL.md": skill("abacus", "Use for a walrus, or only131here.")})


@pytest.fixture
def pages(browser, built, tmp_path):
    """A tab, the site's address, and its folder. A file that is gone logs an error, which `visit` would refuse."""
    site = shutil.copytree(built("before-redeploy", prepare_before), tmp_path / "deployed")
    with served(site, max_age=600) as address, browser.new_context() as context:
        yield context.new_page(), address, site


@every_box
@pytest.mark.parametrize("then", ["reload", "stay"])
def test_a_warm_cache_never_mixes_two_builds(pages, built, kind, then):
    page, address, site = pages
    page.goto(address + BOXES[kind][0])
    box = Box(page, kind)
    expect(box.ask("backup")).to_contain_text("Use for a backup.")
    expect(box.ask("walrus")).to_contain_text("walrus first")
    shutil.rmtree(site)
    shutil.copytree(built("after-redeploy", prepare_after), site)
    if then == "reload":
        page.reload()
        box = Box(page, kind)
    expect(box.ask("backup").locator(".cg-name")).to_have_text("backup-db")
    expect(box.results.first).to_contain_text("Use for a backup.")
    box.ask("only131here")  # Its shard was never fetched, and is gone.
    expect(box.names).to_have_text(["abacus", "filler-131"])
    box.ask("walrus")
    expect(box.results.filter(has_text="backup-db")).to_contain_text("walrus last")


def upgrade(site):
    """As if a catalog-gen with other scripts had built it."""
    (site / "assets/catalog-gen" / VERSION).rename(site / "assets/catalog-gen/upgraded")
    for file in site.rglob("*"):
        if file.is_file() and VERSION.encode() in (content := file.read_bytes()):
            file.write_bytes(content.replace(VERSION.encode(), b"upgraded"))


@pytest.mark.parametrize("cached", [["catalog/try/?request=qpdf"], ["catalog/sources/"], []], ids=["all", "some", "no"])
def test_a_cached_page_renews_itself_whichever_of_its_scripts_are_cached(pages, cached):
    page, address, site = pages
    for path in ("llms.txt", *cached):
        page.goto(address + path, wait_until="networkidle")
    page.evaluate("url => fetch(url).then(response => response.text())", address + "catalog/try/?request=qpdf")
    page.goto("about:blank")
    upgrade(site)
    page.goto(address + "catalog/try/?request=qpdf")
    expect(page.locator(".cg-matches .cg-name")).to_have_text(["pdf"])
    expect(page.locator("script[src$='catalog.js?v=upgraded']")).to_be_attached()
