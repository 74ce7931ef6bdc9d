"""Links to a site, followed after its repositories have changed."""

import shutil

from git_server import git_server
from playwright.sync_api import expect
from sites import contents, dead_links, entry, served
from support import commit, git, marketplace, skill


def body(topic):
    return "".join(f"Step {n} of {topic}.\n" for n in range(20))


def test_old_links_outlive_a_rename_an_edit_a_deletion_and_a_move(space, visit):
    hosted = space.base / "hosted"
    old, new = hosted / "team/skills", hosted / "platform/tools"
    names = "deploy", "review", "legacy"
    files = {f"kit/skills/{name}/SKILL.md": skill(name, f"Use for {name} work.", body(name)) for name in names}
    plugins = {"name": "kit", "source": "./kit"}, {"name": "far", "source": {"source": "url", "url": "URL"}}
    commit(hosted / "far", {"skills/remote/SKILL.md": skill("remote")})
    with git_server(hosted) as host:
        manifest = marketplace(*plugins).replace("URL", f"{host}/far.git")
        commit(old, files | {"kit/skills/deploy/notes.md": "Notes.", ".claude-plugin/marketplace.json": manifest})
        space.configure(marketplaces=[{"git": f"{host}/team/skills.git", "fetch_plugins": True}])
        space.run("build")
        before = {name: entry(space.site, name)["url"] for name in (*names, "remote")}
        published = {path for path in contents(space.site) if path.endswith(".html")}
        [notes] = (path for path in published if "/notes-md-" in path)

        git(old, "mv", "kit/skills/deploy", "kit/skills/ship")
        commit(old, {"kit/skills/ship/SKILL.md": skill("ship", "Use for deploy work.", body("deploy"))}, "2026-03-02")
        commit(old, {"kit/skills/review/SKILL.md": skill("review", "Use for review work.", "Edited.")}, "2026-03-03")
        shutil.rmtree(old / "kit/skills/legacy")
        commit(old, {}, "2026-03-04")
        new.parent.mkdir()
        old.rename(new)
        source = {"git": f"{host}/platform/tools.git", "former_urls": f"{host}/team/skills", "fetch_plugins": True}
        space.configure(marketplaces=[source])
        space.write({"docs/guide.md": "[Our review](skill:kit:review)"})
        with served(space.site) as address:
            space.run("build", "--strict", "--site-url", address)
            lost = published - contents(space.site).keys()
            assert all(path.startswith(before["legacy"]) for path in lost)  # the pages of a removed skill's files
            assert dead_links(space.site, "/team/skills/") == []
            now = {name: address + entry(space.site, name)["url"] for name in ("ship", "review", "remote")}

            page = visit(address, before["deploy"] + "#cg-instructions")
            expect(page).to_have_url(now["ship"] + "#cg-instructions")
            leads = {before["review"]: "review", before["remote"]: "remote", "skills/ship/": "ship"}
            for path, name in (leads | {"skills/deploy/": "ship"}).items():
                page.goto(address + path)
                expect(page).to_have_url(now[name])
            page.goto(address + notes)
            expect(page.locator("article")).to_contain_text("Notes.")
            for path in (before["legacy"], "skills/legacy/"):
                page.goto(address + path)
                expect(page.locator("article")).to_contain_text("removed on 2026-03-04")
                expect(page.locator("article [role=status]")).to_have_text("No skill is near its name.")
            assert not any(b"of legacy" in data or b"legacy work" in data for data in contents(space.site).values())
            assert before["deploy"] not in (space.site / "sitemap.xml").read_text()
            page.goto(address + "guide/")
            page.get_by_text("Our review").click()
            expect(page.locator("article")).to_contain_text("Edited.")

            # As a host does, but with a status that the browser does not log.
            missing = address + "skills/reveiw-0123456789/gone/"
            page.route(missing, lambda route: route.fulfill(path=space.site / "404.html"))
            page.goto(missing)
            page.locator(".cg-matches a").first.click()
            expect(page).to_have_url(now["review"])
            page.close()  # before the server stops


def test_a_former_name_is_found_and_a_removed_skill_names_its_namesake(space, visit):
    files = {
        f"skills/{name}/SKILL.md": skill(name, "Use for work.", body(name)) for name in ("deploy", "audit", "tidy")
    }
    commit(space.project, files)
    space.run("build")
    removed = entry(space.site, "audit")["url"]
    git(space.project, "mv", "skills/deploy", "skills/ship")
    shutil.rmtree(space.project / "skills/audit")
    renamed = {"deploy": ("ship", "ship"), "tidy": ("tidy", "sweep")}  # with its folder, and within it
    files = {f"skills/{at}/SKILL.md": skill(new, "Use for work.", body(old)) for old, (at, new) in renamed.items()}
    commit(space.project, files, "2026-03-02")
    commit(space.project, {"more/skills/books/SKILL.md": skill("audit", "Use for books.", "Other.")}, "2026-03-03")
    space.run("build")
    with served(space.site) as address:
        page = visit(address, removed)
        expect(page.locator("article")).to_contain_text("Its name is now that of audit")
        expect(page.locator("article .cg-matches a").first).to_have_text("audit")
        for old, (_, new) in renamed.items():
            matched = space.run("match", old)
            assert matched.stdout.startswith(f"1. {new} ")
            assert f"`{old}` was renamed to `{new}`." in matched.stderr
            page.locator(".cg-search input").fill(old)
            expect(page.locator(".cg-search__panel")).to_contain_text(f"“{old}” was renamed to “{new}”")
            expect(page.locator(".cg-search__panel a").first).to_have_text(new)
        page.close()  # before the server stops
