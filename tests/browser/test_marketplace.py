"""A marketplace's page."""

from playwright.sync_api import expect
from sites import served
from support import marketplace, skill


def test_the_filter_covers_external_plugins(space, visit):
    far = [{"name": f"far-{n}", "source": {"source": "github", "repo": f"acme/far-{n}"}} for n in range(60)]
    manifest = marketplace({"name": "kit", "source": "./kit"}, *far)
    space.write({".claude-plugin/marketplace.json": manifest, "kit/skills/one/SKILL.md": skill("one")})
    space.run("build")
    [folder] = space.site.glob("catalog/marketplaces/*/")
    with served(space.site) as address:
        page = visit(address, f"catalog/marketplaces/{folder.name}/")
        items, heading = page.locator("[data-cg-item]:visible"), page.get_by_text("60 external plugins")
        last = page.locator(".cg-external tr").last.get_attribute("id")
        page.get_by_label("Filter plugins").fill("far-59")
        expect(page.locator(".cg-toolbar")).to_contain_text("1 of 61")
        expect(items).to_contain_text(["far-59"])
        page.get_by_label("Filter plugins").fill("kit")
        expect(items).to_have_count(1)
        expect(heading).to_be_hidden()
        page = visit(address, f"catalog/marketplaces/{folder.name}/#{last}")
        expect(page.locator(f"[id='{last}']")).to_be_in_viewport()
