"""Every visit also checks that the page logs no error and asks no other host for anything."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from sites import served
from support import ENGINES, marketplace, require, skill

expect.set_options(timeout=20_000)
RICH = (
    """# Rich

> [!TIP]
> An alert.

- [x] A finished task

| A | very | wide | table | that | cannot | fit | on | any | phone |
|---|---|---|---|---|---|---|---|---|---|
| 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 |

```python
print("a line that is far too long to fit on the screen of a phone without scrolling sideways")  # 1
```

```mermaid
a --> b
```

![Badge](https://images.example.com/badge.svg) ![Logo](logo.svg) <script>console.error("ran")</script>
https://example.com/anunbrokenaddressthatisfartoolongtofitonthescreenofaphonewithoutbeingwrapped
"""
    + "\nFiller.\n" * 60
    + "\n## 最后 section\n"
    + "\nFiller.\n" * 60
)


@pytest.fixture(scope="session")
def browser():
    # The shell opens a page for less than half the cost, since it has no window to set up.
    found = filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser")))
    chromium = require(next(found, None), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page of a built site, served under a sub-path, or of a site at a URL."""
    problems = []
    with ExitStack() as stack:

        def open_page(site, path="", width=1280, **options):
            address = site if isinstance(site, str) else stack.enter_context(served(site))
            context = stack.enter_context(browser.new_context(viewport={"width": width, "height": 800}, **options))
            page = context.new_page()
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
            page.on("request", lambda request: request.url.startswith(address[:16]) or problems.append(request.url))
            page.goto(address + path)
            page.site = address
            return page

        yield open_page
    assert problems == []


def prepare_busy(space):
    for n in range(500):
        fields = {"tags": ["even" if n % 2 == 0 else "odd"], "priority": 1 if n == 300 else 100}
        space.write(
            {f"skills/item-{n:03}/SKILL.md": skill(f"item-{n:03}", f"Use when n{n} comes.", "Rich text.", **fields)}
        )
    space.write(
        {
            ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit", "description": "A kit."}),
            ".claude/skills/rich/SKILL.md": skill("rich", "Use when showing off. " * 45, RICH),
            ".claude/skills/rich/logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
            ".claude/skills/rich/references/deep.md": "Only here is the word zymurgy.",
            ".claude/skills/rich/run.py": "import os",
            ".claude/skills/twin/SKILL.md": skill(
                "twin", "Use when winning.", "One marmalade. " + "Other words. " * 50
            ),
            "skills/twin/SKILL.md": skill("twin", "Use when marmalade sets.", "Marmalade, marmalade."),
            "kit/skills/chinese/SKILL.md": skill(
                "chinese", "Use when reading.", "在修改代码之前必须先进行头脑风暴并确认需求。"
            ),
        }
    )


@pytest.fixture
def busy_site(built):
    """Large enough for a search index in several parts, and a listing of several pages."""
    return built("busy", prepare_busy)


def prepare_busy_zensical(space):
    prepare_busy(space)
    space.configure(engine="zensical", roots=[{"path": ".", "repository": True}])


@pytest.fixture(params=ENGINES)
def each_busy_site(request, built):
    """`busy_site` under each engine."""
    return built("busy", prepare_busy) if request.param == "mkdocs" else built("busy-zensical", prepare_busy_zensical)
