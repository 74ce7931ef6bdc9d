"""An agent is one file, and a judge that outlives edits agrees with a new one."""

import ast
import random
from pathlib import Path

from support import marketplace, skill

import catalog_gen
from catalog_gen.agents.profiles import PROFILES
from catalog_gen.config.project import open_project
from catalog_gen.pipeline import Pipeline

PACKAGE = Path(catalog_gen.__file__).parent


def test_an_agents_id_appears_only_in_its_own_file_and_the_list():
    own = {agent: PACKAGE / "agents" / agent.replace("-", "_") for agent in PROFILES}
    assert all(path.is_dir() or path.with_suffix(".py").is_file() for path in own.values())
    strays = [
        f"{file.relative_to(PACKAGE)}:{node.lineno}"
        for file in PACKAGE.rglob("*.py")
        if file != PACKAGE / "agents" / "profiles.py"
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if own.get(node.value.partition("/")[0], file.parent) not in (file.with_suffix(""), file.parent)
    ]
    assert strays == []


def all_verdicts(pipeline):
    catalog = pipeline.catalog()
    return {agent: dict(pipeline.verdicts(catalog, agent)) for agent in PROFILES}


def test_after_any_edits_the_verdicts_are_a_new_judges(space):
    roots = ["one/.claude/skills", "one/.agents/skills", "two/.agents/skills", "~/.agents/skills", "kit/skills", "lib"]
    files = [f"{root}/{folder}/SKILL.md" for root in roots for folder in "ab"]
    space.write({file: skill(f"s{number}") for number, file in enumerate(files)})
    space.write({".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit", "version": "1"})})
    space.configure(roots=[*({"path": name, "repository": True} for name in ("one", "two")), "~/.agents/skills", "."])
    pipeline, chance = Pipeline(open_project(())), random.Random(1)
    before, statuses = all_verdicts(pipeline), set()
    for turn in range(30):
        texts = [*(skill(name, body="x" * turn) for name in ("a", "b", "c", "kit:a")), "x" * turn]
        space.write({chance.choice(files): chance.choice(texts)})
        after = all_verdicts(pipeline)
        assert after == all_verdicts(Pipeline(open_project(())))
        for agent in PROFILES.keys() - {"codex"}:  # Its listing is laid over every verdict afresh.
            old = before[agent]
            assert all(verdict is old[id] for id, verdict in after[agent].items() if verdict == old[id])
            statuses |= {verdict.status for verdict in old.values()}
        before = after
    assert statuses >= {"loaded", "shadowed", "ambiguous", "rejected"}


def test_an_edit_to_a_policy_beside_a_skill_changes_its_verdict(space):
    policy = ".agents/skills/ship/agents/openai.yaml"
    space.write({".agents/skills/ship/SKILL.md": skill("ship"), policy: "policy: {}\n"})
    pipeline = Pipeline(open_project(()))
    for allowed in ("true", "false", "true"):
        space.write({policy: f"policy:\n  allow_implicit_invocation: {allowed}\n"})
        (verdict,) = pipeline.snapshot(pipeline.catalog()).verdicts["codex"].values()
        assert ("Only a person" in verdict.reason) == (allowed == "false")
