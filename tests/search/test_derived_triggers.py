"""Triggers derived from a skill's prose."""

import pytest
from support import skill

from catalog_gen.model.texts import DerivedTrigger
from catalog_gen.parse.language.triggers import derive, retells_workflow


def rows(description="", when_to_use="", body=""):
    return [(derived.kind, derived.text) for derived in derive(description, when_to_use, body)]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Bakes bread. Use when the dough has risen.", ["When the dough has risen"]),
        ("You MUST use this before any oven work - it preheats.", ["Before any oven work"]),
        ("This skill should be used when editing loaf.yaml, e.g. for rye.", ["When editing loaf.yaml, e.g. for rye"]),
        ("Use PROACTIVELY for stale loaves. Invoke to slice them.", ["For stale loaves", "To slice them"]),
        ("Use when kneading, when proofing, or when baking.", ["When kneading", "When proofing", "When baking"]),
        ("Use when **rye** meets [the `oven`](oven.md).", ["When rye meets the oven"]),
        ("Use when editing **/*.rye or *.oat files.", ["When editing **/*.rye or *.oat files"]),
        ("Use when:\n- Kneading dough\n- Shaping long\n  loaves\n", ["Kneading dough", "Shaping long loaves"]),
        ("Use when kneading dough, shaping loaves, or scor...", ["When kneading dough, shaping loaves"]),
        ("烘焙助手。当用户需要烤面包时使用。", ["当用户需要烤面包时"]),
        ("在揉面之前使用——先称重", ["在揉面之前"]),
        ("Bakes bread, and explains what yeast to use for rye.", []),
        ("Lists the database triggers on a table.", []),
        ('Makes "rustic" loaves.', []),
        ("Use when", []),
    ],
)
def test_conditions(description, expected):
    assert rows(description) == [("condition", text) for text in expected]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        (
            'Use when the user asks to "bake a loaf", "proof dough" or "score it".',
            ["bake a loaf", "proof dough", "score it"],
        ),
        ("Use when the user says 'it won't rise,' 'flat loaf,' or 'dense.'", ["it won't rise", "flat loaf", "dense"]),
        ("Triggers on: rye, sourdough starter, or spelt.", ["rye", "sourdough starter", "spelt"]),
        ('Trigger with "Why flat? Help", "do not use for cake".', ["Why flat? Help", "do not use for cake"]),
        ("触发词：面包、酵母", ["面包", "酵母"]),
    ],
)
def test_phrases(description, expected):
    assert rows(description) == [("phrase", text) for text in expected]


def test_a_condition_after_quoted_phrases_keeps_its_subject():
    assert rows('Use when the user asks to "bake", or needs advice on flour.') == [
        ("phrase", "bake"),
        ("condition", "When the user needs advice on flour"),
    ]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Do NOT use for cakes or pies.", "Cakes or pies"),
        ("Don't use this skill when the oven is off.", "When the oven is off"),
        ("DO NOT TRIGGER when: the oven is off.", "When the oven is off"),
        ("Bakes bread, but not for pastry.", "Pastry"),
        ("For wedding cakes, see cake-maker.", "Wedding cakes"),
        ('Do not use when the user says "cake".', 'When the user says "cake"'),
        ("不适用于蛋糕制作。", "蛋糕制作"),
    ],
)
def test_exclusions(description, expected):
    assert rows(description) == [("exclusion", expected)]


def test_one_sentence_can_hold_a_condition_and_an_exclusion():
    assert rows("Use when baking bread; do not use for cakes.") == [
        ("condition", "When baking bread"),
        ("exclusion", "Cakes"),
    ]


def test_when_to_use_needs_no_lead_in():
    assert derive("Bakes.", "The dough has risen", "") == (
        DerivedTrigger("The dough has risen", "condition", "when_to_use"),
    )


BODY = """\
## When to Use

Use this skill when:
- Shaping **loaves**
- User mentions: rye

```sh
- not a derived trigger
```

## When NOT to use
1. Icing cakes

## Steps
- Weigh the flour
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_body_is_the_fallback(newline):
    assert derive("Bakes.", "", BODY.replace("\n", newline)) == (
        DerivedTrigger("Shaping loaves", "condition", "body"),
        DerivedTrigger("rye", "phrase", "body"),
        DerivedTrigger("Icing cakes", "exclusion", "body"),
    )


def test_the_body_supplies_only_what_the_description_lacks():
    assert rows("Use when baking.", body=BODY) == [("condition", "When baking"), ("exclusion", "Icing cakes")]
    assert rows("Use when baking. Not for pies.", body=BODY) == [("condition", "When baking"), ("exclusion", "Pies")]


def test_a_negative_lead_in_turns_a_list_into_exclusions():
    body = "## When to use\n- Baking\n\n**Don't use when:**\n- Frying\n"
    assert rows(body=body) == [("condition", "Baking"), ("exclusion", "Frying")]


@pytest.mark.parametrize("lead", ["**Don't skip when:**", "Never skip it for:", "**以下情况也不要跳过：**"])
def test_reasons_not_to_skip_are_no_exclusions(lead):
    assert rows(body=f"## When to use\n- Baking\n\n{lead}\n- Hurrying\n") == [("condition", "Baking")]


@pytest.mark.parametrize(
    "body",
    [
        "````md\n```\n## When to use\n- An example\n```\n````\n",
        "~~~\n## When to use\n- In an unclosed fence\n",
        "## When to use rye flour\n- About flour, not the skill\n",
    ],
)
def test_bodies_without_a_cue(body):
    assert rows(body=body) == []


@pytest.mark.parametrize(
    "unit",
    [
        "use when ",
        '"',
        " 'a",
        "[a](",
        "*a ",
        " ",
        "(",
        "当",
        "不要",
        "not for ",
        "also ",
        "For a ",
        "1. ",
        "\n- a",
        "\n```",
        "\n#",
    ],
)
def test_a_megabyte_of_one_token_gives_a_bounded_list(unit):
    text = unit * (1_000_000 // len(unit))
    derived_triggers = derive(text, "Use when " + text, f"{text}\n## When not to use\n{text}")
    assert not retells_workflow(text)
    assert len(derived_triggers) <= 80


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("First weighs the flour, then kneads, and finally bakes.", True),
        ("1. Weigh the flour 2. Knead it 3. Bake it", True),
        ("首先称重，然后揉面，最后烘烤。", True),
        ("First weighs, then kneads. Use when baking bread.", False),
        ("Weighs the flour, then bakes.", False),
        ("Mobile-first and touch-first recipes.", False),
    ],
)
def test_retells_workflow(description, expected):
    assert retells_workflow(description) is expected


@pytest.mark.parametrize(("skills", "is_boilerplate"), [(5, False), (6, True)])
def test_what_many_bodies_repeat_is_no_trigger(space, skills, is_boilerplate):
    for n in range(skills):
        rows = [f"Wanting advice on topic {n}", f"Pruning roses in bed {n}", f"It suits the job: sowing row {n}"]
        body = "## When to use\n\n" + "".join(f"- {row}\n" for row in rows)
        space.write({f"skills/topic-{n}/SKILL.md": skill(f"topic-{n}", "A tool.", body)})
    expected = [rows[1], f"sowing row {n}"] if is_boilerplate else rows
    assert list(space.index("skills").skills[-1].derived_triggers) == expected


def test_boilerplate_exclusions_do_not_count_against_a_request(space):
    body = "## When not to use\n\n- The hedge is too tall\n"
    space.write({f"skills/s{n}/SKILL.md": skill(f"s{n}", f"Use when pruning bush {n}.", body) for n in range(6)})
    printed = space.run("match", "pruning a tall hedge", "skills").stdout
    assert "matched: pruning" in printed
    assert "not for" not in printed
