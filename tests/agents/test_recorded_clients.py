"""Verdicts against what the real clients loaded from the same trees."""

import json
from collections import defaultdict

import pytest
from support import DATA

from catalog_gen.agents.profiles import PROFILES
from catalog_gen.config.project import open_project
from catalog_gen.paths import relative
from catalog_gen.pipeline import Pipeline
from catalog_gen.query.index import loaded_by

RECORDINGS = {path.stem: json.loads(path.read_text("utf-8")) for path in sorted(DATA.glob("recorded-*.json"))}
TREES = [pytest.param(tree, id=f"{name}-{tree['id']}") for name, data in RECORDINGS.items() for tree in data["trees"]]


def predicted(space, agent):
    """What `index --agent` lists, by real path. The rest of an index would double the time that these tests take."""
    pipeline = Pipeline(open_project(), agent)
    catalog = pipeline.catalog()
    loaded = loaded_by(catalog, pipeline.verdicts(catalog, agent))
    return {relative(skill.real_file, str(space.base)): verdict for skill, verdict in loaded}


def disagreements(agent, verdicts, loaded, names):
    yield from (f"misses {path}" for path in sorted(loaded - verdicts.keys()))
    clashes = defaultdict(set)
    for path, verdict in verdicts.items():
        if verdict.status == "ambiguous":
            clashes[verdict.name].add(path)
        elif path not in loaded:
            yield f"wrongly loads {path}"
        if names.get(path, verdict.name) != verdict.name:
            yield f"calls {path} {verdict.name}, not {names[path]}"
    # `ambiguous` is no way out: it needs rivals, one of which loaded. Codex keeps all; Claude Code has a fixed order.
    for name, rivals in clashes.items():
        kept = rivals <= loaded if agent == "codex" else rivals & loaded
        if agent == "claude-code" or len(rivals) < 2 or not kept:
            yield f"wrongly calls {name} ambiguous"


@pytest.mark.parametrize("tree", TREES)
def test_verdicts_match_the_real_clients(space, tree):
    space.plant(tree)
    found = [
        f"{agent} {fault}"
        for agent, loaded in tree["loads"].items()
        for fault in disagreements(agent, predicted(space, agent), set(loaded), tree.get("names", {}).get(agent, {}))
    ]
    assert not found, "\n".join([tree.get("about", ""), *found])


@pytest.mark.parametrize("name", RECORDINGS)
def test_profiles_name_the_versions_that_were_recorded(name):
    for agent, version in RECORDINGS[name]["clients"].items():
        assert PROFILES[agent].basis == f"checked against {version}"
