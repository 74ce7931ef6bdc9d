import json
import shutil

import pytest
from sites import eventually, fetch, previewing
from support import commit, skill


def urls(address):
    index = json.loads(eventually(lambda: fetch(f"{address}index.json")))
    return {entry["name"]: address + entry["url"] for entry in index["skills"]}


@pytest.mark.parametrize("module", ["mkdocs", "catalog_gen"])
def test_edited_added_half_typed_and_deleted_skills_show(space, module):
    space.write({"skills/a/SKILL.md": skill("a", body="First words")})
    if module == "mkdocs":
        space.configure({"site_url": "https://example.com/sub/"})
    with previewing(space, module, "/sub/" if module == "mkdocs" else "/") as address:
        page = urls(address)["a"]
        assert "First words" in fetch(page)
        space.write({"skills/a/SKILL.md": skill("a", body="Second words")})
        eventually(lambda: "Second words" in fetch(page))
        assert "livereload" in fetch(page)

        space.write({"~/.claude/skills/b/SKILL.md": '---\nname: b\ndescription: "Half'})
        eventually(lambda: "never closed" in fetch(f"{address}catalog/reports/findings/"))
        space.write({"~/.claude/skills/b/SKILL.md": skill("b")})
        eventually(lambda: "b" in urls(address))

        shutil.rmtree(space.project / "skills/a")
        eventually(lambda: list(urls(address)) == ["b"])
        assert fetch(page) == ""
    assert "Traceback" not in (space.base / "serve.log").read_text()


def test_a_rebuild_does_not_fetch_and_survives_a_missing_root(space):
    commit(space.base / "remote", {"skills/far/SKILL.md": skill("far")})
    space.write({"skills/a/SKILL.md": skill("a")})
    space.configure(roots=["skills", (space.base / "remote").as_uri()], index_file="docs/skills.yaml")
    with previewing(space) as address:
        commit(space.base / "remote", {"skills/later/SKILL.md": skill("later")})
        shutil.rmtree(space.project / "skills")
        eventually(lambda: "keeps the last catalog" in (space.base / "serve.log").read_text())
        space.write({"skills/b/SKILL.md": skill("b")})
        eventually(lambda: "b" in urls(address))
        assert list(urls(address)) == ["b", "far"]
