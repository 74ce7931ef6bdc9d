"""A plugin that was not fetched is a row on its marketplace's page."""

import re

import pytest
from sites import contents, dead_links, index_of, page, text
from support import commit, marketplace

from catalog_gen.parse.manifests.plugins import plugin_source_of
from catalog_gen.sources.git.git_hosts import GitHosts


@pytest.mark.parametrize(
    ("source", "link"),
    [
        ({"source": "github", "repo": "example/far"}, "https://github.com/example/far"),
        (
            {"source": "git-subdir", "url": "example/far", "path": "./a b/", "ref": "v1"},
            "https://github.com/example/far/blob/v1/a%20b",
        ),
        ("https://me:hunter22@example.com/far.git?token=hunter22", "https://example.com/far"),
        ("git@example.com:team/far.git", "https://example.com/team/far"),
        ({"source": "archive", "url": "https://me:hunter22@example.com/far.zip"}, "https://example.com/far.zip"),
        ({"source": "url", "url": "javascript:alert(1)"}, ""),
        ({"source": "archive", "url": "javascript:alert(1)"}, ""),
        ({"source": "url", "url": "file:///srv/far"}, ""),
        ({"source": "npm", "package": "far"}, ""),
    ],
)
def test_the_link_is_a_web_address_without_credentials(source, link):
    assert GitHosts().folder_page(*plugin_source_of(source).address) == link


@pytest.mark.parametrize("folders", [True, False])
def test_every_way_to_it_leads_to_its_row(space, folders):
    far = {
        "name": "far",
        "description": "Goes <far>.",
        "source": {"source": "url", "url": "https://me:hunter22@example.com/far.git"},
        "mcpServers": {"probe": {"command": "run-probe"}},
    }
    commit(space.project, {".claude-plugin/marketplace.json": marketplace(far)})
    space.configure({"use_directory_urls": folders})
    space.run("build")
    [plugin] = index_of(space.site)["plugins"]
    market, anchor = plugin["url"].split("#")
    assert market.startswith("catalog/marketplaces/")
    row = page(space.site, market).partition(f'<tr id="{anchor}"')[2]
    assert 'href="https://example.com/far"' in row
    assert all(words in text(row) for words in ("Goes <far>.", "run-probe", "far@market"))

    files = contents(space.site)
    [redirect] = (data.decode() for name, data in files.items() if name.startswith("catalog/plugins/far-"))
    assert re.search(rf'url=(\.\./)+{plugin["url"]}"', redirect)
    assert any(plugin["url"].encode() in data for name, data in files.items() if "catalog-gen/search/" in name)
    assert b"catalog/plugins/" not in files["sitemap.xml"]
    assert not any(b"hunter22" in data for data in files.values())
    assert dead_links(space.site) == []
