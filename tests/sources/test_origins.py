"""Each copy is traced to its original, the same way for the index and for `status`."""

import json
import random
import shutil

import pytest
from sites import contents
from support import commit, skill

WORDS = [f"word{letter}{other}" for letter in "abcdefghij" for other in "klmnopqrst"]


def prose(chance, lines=8):
    return "".join(" ".join(chance.choices(WORDS, k=10)) + ".\n" for _ in range(lines))


def origins(index, repository):
    entries = (entry for entry in (*index.skills, *index.shadowed) if entry.repository == repository)
    return {entry.path.split("/")[-2]: entry.origin for entry in entries}


def statuses(space, service, *options, status=0):
    (space.base / "index.json").write_text(space.run("index", "--format", "json").stdout)
    arguments = "status", "--catalog", space.base / "index.json", "--format", "json", *options
    rows = json.loads(space.run(*arguments, cwd=service, status=status).stdout)
    return {row["path"].split("/")[-2]: row["status"] for row in rows}


def as_gh_installs(text, source="github-repo: https://github.com/acme/library"):
    _, header, body = text.split("---\n", 2)
    name, description = header.splitlines()
    return f"---\n{description}\nmetadata:\n    {source}\n{name}\n---\n{body}"


@pytest.mark.parametrize("seed", [1, 2])
def test_every_kind_of_copy_is_traced_and_no_stranger(space, seed):
    chance, library, service = random.Random(seed), space.base / "library", space.base / "service"
    names = "same", "old", "edited", "renamed", "removed", "rewritten", "recorded", "stranger", "moved"
    first = {name: skill(name, f"Handles {name}.", prose(chance)) for name in names}
    commit(library, {f"skills/{name}/SKILL.md": text for name, text in first.items()})
    for name in ("renamed", "removed"):
        shutil.rmtree(library / "skills" / name)
    later = {name: first[name] + prose(chance, 2) for name in ("old", "edited", "rewritten")}
    later["new-name"] = first["renamed"].replace("name: renamed", "name: new-name")
    commit(library, {f"skills/{name}/SKILL.md": text for name, text in later.items()}, "2026-04-01")

    copies = first | {
        "same": first["same"].replace("\n", "\r\n"),
        "edited": first["edited"] + prose(chance, 3),
        "rewritten": as_gh_installs(first["rewritten"]),
        "recorded": skill("recorded", "Ours now.", prose(chance)),
        "stranger": skill("stranger", "Handles stranger.", prose(chance)),
        "moved": first["moved"].replace("name: moved", "name: our-name"),
        "foreign": skill("foreign"),
    }
    lock = {"recorded": {"source": "acme/library"}, "foreign": {"source": "https://me:pw@git.example/far/away.git"}}
    files = {f".agents/skills/{name}/SKILL.md": text for name, text in copies.items()}
    commit(service, files | {"skills-lock.json": json.dumps({"version": 1, "skills": lock})})
    space.configure(roots=[{"git": each.as_uri()} for each in (service, library)])

    expected = {"same": "current", "old": "outdated", "edited": "edited", "renamed": "outdated", "removed": "removed"}
    expected |= {"rewritten": "outdated", "recorded": "edited", "moved": "current", "foreign": "unknown"}
    found = origins(space.index(), "service")
    assert {name: origin.status for name, origin in found.items() if origin} == expected
    assert (found["renamed"].name, found["removed"].id, found["foreign"].repository) == ("new-name", None, "far/away")
    assert statuses(space, service) == expected | {"stranger": "unknown"}
    statuses(space, service, "--fail-on", "deprecated,removed", status=1)


def test_a_copy_from_the_export_is_current_though_the_export_rewrote_it(space):
    commit(space.project, {"skills/lint/SKILL.md": skill("lint", "Lints: all of it."), "skills/lint/a.sh": "true"})
    annotations = [{"skills": ["lint"], "deprecated": "It's `slow` --- very."}]
    space.configure(roots=["."], export={"name": "acme"}, annotations=annotations)
    space.run("export", "-d", space.base / "exported")
    (exported,) = (space.base / "exported").glob("plugins/*/skills/lint")
    shutil.copytree(exported, space.base / "service/.agents/skills/lint")
    space.configure(roots=[".", {"path": "../service", "repository": True}], annotations=annotations)
    assert origins(space.index(), "service")["lint"].status == "current"


def test_alike_skills_with_no_original_are_copies_of_each_other(space):
    chance = random.Random(1)
    text = skill("release", body=prose(chance))
    texts = {"a": text + prose(chance, 1), "b": text, "c": text, "d": skill("release", body=prose(chance))}
    for name, each in texts.items():
        commit(space.base / name, {".claude/skills/release/SKILL.md": each})
    entries = {entry.repository: entry for entry in space.index(*(space.base / name for name in texts)).skills}
    assert {name: set(entry.copies) for name, entry in entries.items() if entry.copies} == {
        "b": {entries["a"].id, entries["c"].id}
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [("skills-lock.json", '{"skills": ['), ("skills-lock.json", '{"skills": 1}'), ("agents.lock", "[")],
)
def test_a_broken_record_is_a_finding(space, name, text):
    space.write({".agents/skills/a/SKILL.md": skill("a"), name: text})
    assert [(each.rule, each.path) for each in space.index(".").findings if each.path == name] == [
        ("install-record", name)
    ]


def test_a_broken_entry_leaves_the_rest_of_the_record(space):
    lock = {"skills": {"b": 7, "a": {"source": "acme/skills"}}}
    space.write({".agents/skills/a/SKILL.md": skill("a"), "skills-lock.json": json.dumps(lock)})
    index = space.index(".")
    assert [entry.origin.repository for entry in index.skills] == ["acme/skills"]
    assert [each.rule for each in index.findings if each.path == "skills-lock.json"] == ["install-record"]


def test_no_login_or_local_path_in_a_record_is_published(space):
    sources = {"a": "/home/canary/skills", "b": "https://me:canary@git.example/team/skills.git"}
    lock = {name: {"source": source, "sourceUrl": source} for name, source in sources.items()}
    files = {f".agents/skills/{name}/SKILL.md": skill(name) for name in sources}
    files[".agents/skills/c/SKILL.md"] = as_gh_installs(skill("c"), "local-path: /home/canary/skills/c")
    space.write(
        files | {"skills-lock.json": json.dumps({"skills": lock}), ".claude-plugin/plugin.json": '{"name":"k"}'}
    )
    space.run("build", ".")
    assert [name for name, data in contents(space.site).items() if b"canary" in data] == []
    assert len(list(space.site.rglob("*.zip"))) == 2


def test_a_library_that_links_its_agents_folder_is_still_an_original(space):
    text = skill("lint", body=prose(random.Random(1)))
    space.write({"skills/lint/SKILL.md": text})
    space.link(".claude/skills", "../skills")
    commit(space.base / "service", {".claude/skills/lint/SKILL.md": text})
    space.configure(roots=[{"path": "../service", "repository": True}, "."])
    assert origins(space.index(), "service")["lint"].status == "current"
    assert statuses(space, space.project) == {"lint": "unknown"}
