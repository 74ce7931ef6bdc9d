"""Input that is valid but unusual: wrong clocks, unclosed code, and other forms of requests, parameters and paths."""

import json

import pytest
from sites import entry
from support import skill

from catalog_gen.render.highlight import code_block
from catalog_gen.sources.history.clocks import in_order


@pytest.mark.parametrize(
    ("years", "corrected"),
    [
        ([20, 62, 22], [20, 22, 22]),
        ([20, 62, 63, 64, 22], [20, 22, 22, 22, 22]),
        ([62, 21, 22], [21, 21, 22]),
        ([20, 40, 62, 21, 22], [20, 21, 21, 21, 22]),
        ([20, 21, 1], [20, 21, 21]),
        ([20, 22, 24, 26, 21], [20, 22, 24, 26, 26]),
        ([20, 24, 21, 25], [20, 24, 24, 25]),
    ],
)
def test_a_wrong_clock_moves_no_other_commit(years, corrected):
    times, expected = ([(30 + year) * 365 * 86400 for year in each] for each in (years, corrected))
    assert in_order(times) == expected


@pytest.mark.parametrize(
    ("language", "opener", "closer"), [("go", "/*", "*/"), ("xml", "<!-- >", "-->"), ("bash", "cat <<END", "END")]
)
def test_code_with_much_left_unclosed_has_no_colour(language, opener, closer):
    assert "<span" in code_block(f"{opener}\n{closer}\n" * 200, language)
    assert "<span" not in code_block(f"{opener}\n" * 400, language)


def test_requests_are_read_under_any_key(space):
    forms = {
        "flat": {"evaluations": [{"prompt": "Yes"}, {"prompt": "No", "skill_should_trigger": False}]},
        "nested": {"suites": [{"cases": [{"query": "Yes"}, {"input": "No", "shouldNotTrigger": True}]}]},
        "lists": {"tags": ["x"], "should_trigger": ["Yes"], "should_not_trigger": [{"prompt": "No"}]},
    }
    for name, form in forms.items():
        space.write({f"skills/{name}/SKILL.md": skill(name), f"skills/{name}/evals/evals.json": json.dumps(form)})
    space.run("build")
    for name in forms:
        read = [(each["text"], each["should_trigger"]) for each in entry(space.site, name)["requests"]]
        assert read == [("Yes", True), ("No", False)]


def test_parameters_and_home_paths_of_project_skills(space):
    bodies = {
        "brace": 'Café\n\n```bash\nfunction log {\n  if x; then { y; }; fi\n  echo "it\'s $2"\n}\n```',
        "span": "Define `up() ( cd $1 )`.",
        "awk": "```sh\nf() { awk '{print $1}'; echo \"${1}\"; }\necho $1\n```",
        "quoted": 'Run `"$HOME"/.claude/skills/quoted/a.py`.',
        "folder": "Run `cd ~/.agents/skills/folder && ./a.py`.",
        "built": "Run `~/.claude/skills/built/a.py`.",
        "both": "Run `.claude/skills/both/a.py` or `~/.claude/skills/both/a.py`.",
    }
    for name, body in bodies.items():
        space.write({f".claude/skills/{name}/SKILL.md": skill(name, body=body), f".claude/skills/{name}/a.py": ""})
    space.write({"skills/built/SKILL.md": skill("built")})
    rules = ("overwritten-amount", "hardcoded-path")
    found = {each.path.split("/")[2]: each.rule for each in space.index().findings if each.rule in rules}
    assert found == {"brace": rules[0], "span": rules[0], "quoted": rules[1], "folder": rules[1]}
