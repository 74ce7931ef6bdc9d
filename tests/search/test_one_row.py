"""A skill and its copies in other repositories are shown, ranked and judged once."""

import json

import pytest
from support import commit, skill

SHIP = "Deploys a service through the canary. Use when asked to ship a release."
SCHEMA = "Writes safe Postgres schema migrations. Use when adding a column, index or table."
SPREAD = "in 3 repositories, 1 outdated"


def deploy(version):
    return skill("deploy", SHIP, f"Watch the canary, then promote version {version}.\n", triggers=["/ship"])


def prepare_company(space):
    """Every service has `deploy`, so the catalog's order calls it shadowed. Nobody publishes `migrate`."""
    for version in (1, 2):
        commit(space.base / "hub", {"skills/deploy/SKILL.md": deploy(version)}, f"2026-03-0{version}")
    for name, version in (("billing", 1), ("ledger", 2), ("orders", 2)):
        files = {"deploy": deploy(version), "migrate": skill("migrate", SCHEMA, triggers=["/db"])}
        if name == "orders":
            files["alter"] = skill("alter", SCHEMA.replace(", index or table", " or an index"), triggers=["/db"])
        commit(space.base / name, {f".claude/skills/{folder}/SKILL.md": text for folder, text in files.items()})
    space.configure(roots=["../billing", "../ledger", "../orders", "../hub"])


@pytest.fixture
def site(built):
    return built("company-rows", prepare_company)


def matches(space, *arguments, **options):
    found = json.loads(space.run("match", "ship a release", *arguments, "--format", "json", **options).stdout)
    return [(entry["name"], entry["source"]) for entry in found]


def test_the_site_shows_each_skill_once_and_judges_between_originals(site):
    rows = json.loads(next(site.rglob("listing.json")).read_text())["skills"]
    assert [(row["name"], row.get("spread"), row.get("winner")) for row in rows] == [
        ("alter", None, None),
        ("deploy", SPREAD, None),
        ("migrate", "in 3 repositories", None),
    ]
    text = (site / "llms.txt").read_text()
    assert (text.count("- [deploy]"), text.count("- [migrate]"), text.count(SPREAD)) == (1, 1, 1)
    for report in ("compatibility", "health"):
        assert next(site.rglob(f"{report}/index.html")).read_text().count(">deploy</a>") == 1
    # `alter` meets only the copy of `migrate` in its own repository, which has no row.
    rules = [finding["rule"] for finding in json.loads((site / "index.json").read_text())["findings"]]
    assert (rules.count("overlap"), rules.count("trigger-clash")) == (1, 1)


@pytest.mark.parametrize("agent", [(), ("--agent", "claude-code")])
def test_a_published_catalog_answers_with_the_original(space, site, agent):
    space.write({"alone/index.json": (site / "index.json").read_bytes()})
    for catalog in (site, "alone/index.json"):
        assert matches(space, "--catalog", catalog, *agent) == [("deploy", "library")]
        assert SPREAD in space.run("match", "ship a release", "--catalog", catalog, *agent).stdout
    prompt = space.run("index", "--catalog", site, "--format", "prompt", *agent).stdout
    assert prompt.count("<name>deploy<") == prompt.count("<name>migrate<") == 1


def test_inside_a_project_the_answer_is_its_own_copy(space, site):
    prepare_company(space)
    assert matches(space) == [("deploy", "library")]
    assert space.run("index", "--format", "prompt").stdout.count("<name>deploy<") == 1
    inside = {"cwd": space.base / "orders"}
    assert matches(space, ".", "../hub", "../ledger", **inside) == [("deploy", "project")]
    assert matches(space, ".", "--catalog", site, **inside) == [("deploy", "project")]
    assert "hub" not in space.run("index", ".", "../hub", "--format", "prompt", **inside).stdout
