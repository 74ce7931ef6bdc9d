"""Ranking skills for a request, in Python and in the browser."""

import dataclasses
import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from catalog_gen.parse.language.terms import read_terms
from catalog_gen.parse.language.triggers import derive
from catalog_gen.parse.language.wording import Wording
from catalog_gen.parse.language.words import WordCounter, terms
from catalog_gen.query.search import ranking, shards
from catalog_gen.query.search.sharded import ShardedIndex
from catalog_gen.query.search.word_index import Indexed, WordIndex

SCRIPTS = Path(__file__).parents[2] / "site_templates" / "assets"


def skill(name, description="", triggers=(), body="", priority=100):
    return Wording(name, description, "", triggers, derive(description, "", body), (), body, priority)


SKILLS = [
    skill(
        "bread", "Use when baking bread or feeding a starter. Do not use for wedding cakes.", body="Mind the banneton."
    ),
    skill("pastry", "Use when baking pies.", ("/pie", "blind bake")),
    skill("coffee", "Runs a café. Use when pulling espresso.", ("espresso",), priority=50),
    skill("barista", "Trains staff.", ("Espresso", "latte art for beginners"), priority=10),
    skill("noodles", "当用户需要制作手工面条时使用。不适用于蛋糕。", ("拉面",)),
    skill("objects", "Explains a constructor, __proto__ and toString in C++ or C#."),
]


FORMER_NAMES = {
    "pastry": ("pies", "Pastry"),
    "noodles": ("pies",),
    "ship-release": ("deploy", "jest", "impl", "slices-data"),
}


def index_of(skills, pages=()):
    def document(each):
        terms, former = read_terms(each, WordCounter()), FORMER_NAMES.get(each.name, ())
        return Indexed(terms, (each.name,), each.triggers, each.priority, each.priority == 3, former)

    return WordIndex(list(map(document, skills)), list(map(document, pages)))


def rank(request, skills, limit):
    return ranking.rank(request, index_of(skills), limit)[0]


def names(request, documents=SKILLS):
    return [documents[match.position].name for match in rank(request, documents, 10)]


@pytest.mark.parametrize(
    "family",
    [
        "fail fails failing failed",
        "debug debugging debugger debuggers",
        "format formatting formatter",
        "implement implementing implementation",
        "verify verified verification",
        "notify notifications",
        "optimize optimise optimization optimizer",
        "analyze analysis analyse",
        "Café cafe ＣＡＦＥ",
    ],
)
def test_forms_of_a_word_share_a_term(family):
    assert len(set(terms(family))) == 1


@pytest.mark.parametrize("pair", ["banner ban", "dagger dag", "feature feat", "specification specific"])
def test_unrelated_words_keep_their_own_terms(pair):
    assert len(set(terms(pair))) == 2


@pytest.mark.parametrize(
    ("request_text", "name", "words"),
    [
        ("I Baked some bread", "bread", ("Baked", "bread")),
        ("open a CAFÉ", "coffee", ("CAFÉ",)),
        ("我想做手工面条", "noodles", ("手工面条",)),
        ("a C++ constructor", "objects", ("C++", "constructor")),
        ("banneton", "bread", ("banneton",)),
        ("Baking Braed", "bread", ("Baking", "bread")),
    ],
)
def test_shows_the_words_that_matched(request_text, name, words):
    best = rank(request_text, SKILLS, 1)[0]
    assert (SKILLS[best.position].name, best.words) == (name, words)


@pytest.mark.parametrize("request_text", ["", "?!", "can you do this for me", "zeppelin", "wedding cakes"])
def test_no_match(request_text):
    assert names(request_text) == []


def test_one_passing_mention_in_a_body_is_no_match():
    assert names("mind the zeppelin hangar doors") == []


def test_no_skills_and_no_room():
    assert rank("bread", [], 5) == rank("bread", SKILLS, 0) == []


def test_not_for_counts_against():
    twins = [skill("one", "Use when baking bread. Not for weddings."), skill("two", "Use when baking bread.")]
    assert names("baking bread for a wedding", twins) == ["two"]
    # Among more skills the shared words are rarer, and outweigh the exclusion.
    twins += [skill("tea", "Use when brewing tea.")] * 20
    first, second = rank("baking bread for a wedding", twins, 5)
    assert (first.position, first.against) == (1, ())
    assert (second.position, second.words, second.against) == (0, ("baking", "bread"), ("wedding",))
    assert second.score < rank("baking bread", twins, 5)[1].score


def test_exact_triggers_come_first_by_priority():
    matches = rank("espresso!", SKILLS, 5)
    assert [(match.position, match.trigger) for match in matches] == [(3, "Espresso"), (2, "espresso")]
    assert matches[0].score >= matches[1].score > 0


@pytest.mark.parametrize(
    ("request_text", "trigger"),
    [
        ("/pie while baking bread and feeding the starter its rye flour", "/pie"),
        ("How do I blind  bake bread?", "blind bake"),
        (
            "baking bread, feeding starters, selling rye, oats, spelt, jam, butter and honey; latte art for beginners",
            "latte art for beginners",
        ),
        ("做拉面", "拉面"),
        ("an espresso, please", "Espresso"),
        ("espresso with bread", None),
        ("/pie-chart", None),
        ("recipes/pie", None),
        ("baking bread and feeding a starter over an espresso", None),
    ],
)
def test_what_counts_as_an_exact_trigger(request_text, trigger):
    assert rank(request_text, SKILLS, 1)[0].trigger == trigger


SEARCHED = [
    skill("systematic-debugging", "Finds the cause of a bug."),
    skill("brainstorming", "Explores ideas.", body="Filler. " * 900 + "Then qpdf, orchestrated."),
    skill("orchestration", "Orchestrates algorithmic jobs at example.net."),
    skill("gopher", "Writes Go."),
    skill("windows", "Writes C# for ASP.NET."),
]


@pytest.mark.parametrize(
    ("typed", "found", "corrections"),
    [
        ("brainstroming", ["brainstorming"], [("brainstroming", "brainstorming")]),
        ("systematic-deb", ["systematic-debugging"], []),
        ("qpdf", ["brainstorming"], []),
        ("orchestrated", ["brainstorming", "orchestration"], []),
        ("go", ["gopher"], []),
        (".net", ["windows"], []),
        ("c#", ["windows"], []),
        ("testcontainers", [], []),
        ("find the cause of this bug in brainstroming sessions today", ["systematic-debugging"], []),
    ],
)
def test_searches(typed, found, corrections):
    matches, corrected = ranking.rank(typed, index_of(SEARCHED), 10)
    assert ([SEARCHED[match.position].name for match in matches], [each[:2] for each in corrected]) == (
        found,
        corrections,
    )


NAMED = [
    skill("implement", "Builds it.", body="See impl."),
    skill("scikit-learn", "Fits models."),
    skill("scikit-bio", "A lean scikit. Use to rebase, or to deploy and deploy again."),
    skill("ship-release", "Ships."),
    skill("to-spec", "Writes it down."),
    skill("neurokit2", "Reads signals."),
    skill("jest", "Runs in Node."),
    skill("cube", "Slices data."),
    skill("cluster", "Use to test Kubernetes, as getting started."),
    skill("pdf", "Reads forms."),
]


@pytest.mark.parametrize(
    ("typed", "first", "said"),
    [
        ("implment", "implement", "implement"),
        ("scikit-lean", "scikit-learn", "scikit-learn"),
        ("scikitlaern", "scikit-learn", "scikit-learn"),
        ("Ship relase", "ship-release", "ship-release"),
        ("to-pec", "to-spec", "to-spec"),
        ("neurkit2", "neurokit2", "neurokit2"),
        ("pfd", "pdf", "pdf"),
        ("test", "cluster", None),
        ("kube", "cluster", None),
        ("lean scikit", "scikit-bio", None),
        ("getting started", "Getting started", None),
        ("PDF", "pdf", None),
    ],
)
def test_what_was_named_comes_first(typed, first, said):
    pages = [skill("Getting started"), skill("PDF")]
    matches, corrections = ranking.rank(typed, index_of(NAMED, pages), 10)
    assert [*NAMED, *pages][matches[0].position].name == first
    assert corrections == ([(typed, said, False)] if said else [])


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("deploy", ["scikit-bio", "ship-release"]),
        ("jest", ["jest", "ship-release"]),
        ("impl", ["ship-release", "implement"]),
        ("slices data", ["cube", "ship-release"]),
        ("slices-data", ["ship-release", "cube"]),
    ],
)
def test_a_former_name_of_ordinary_words_leads_only_if_nothing_else_fits(typed, found):
    index = index_of(NAMED)
    matches, corrections = ranking.rank(typed, index, 10)
    assert ([NAMED[match.position].name for match in matches], corrections) == (found, [(typed, "ship-release", True)])
    assert ranking.rank(typed, index, 10, among={2, 6})[1] == []
    matches, corrections = ranking.rank(typed, index, 10, former_names=False)
    assert ([NAMED[match.position].name for match in matches], corrections) == (sorted({*found} - {"ship-release"}), [])


RAMBLING = "Make a plan to migrate the cluster, then roll the logs. See the invoice and the budget. " * 20
SHORT_AND_LONG = [
    skill("migrate", "Moves a service."),
    skill("undo", "Does a rollback of a release."),
    skill("sums", "Fills in a spreadsheet."),
    skill("make-plan", "Plans a project."),
    skill("handbook", "Explains how we handle a release.", body=RAMBLING),
    *(skill(f"other-{letter}", "Explains a budget.", body="Nothing of note here. " * 80) for letter in "bcfhjk"),
]


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("migrate the cluster", "migrate"),
        ("roll back the release", "undo"),
        ("make a spreadsheet", "sums"),
        ("/sums plan a project", "sums"),
        ("$Make-Plan fill in a spreadsheet and move a service for the release", "make-plan"),
        ("/sums/old plan a project", "make-plan"),
    ],
)
def test_a_short_skill_beats_passing_mentions_and_a_command_beats_everything(typed, first):
    assert names(typed, SHORT_AND_LONG)[0] == first


def test_a_passing_mention_is_weak_even_when_it_is_the_best():
    assert rank("qpdf", SEARCHED, 1)[0].strength < 0.2 < 0.6 < rank("bug", SEARCHED, 1)[0].strength


def test_match_flags_skills_searches_their_files_and_knows_what_an_agent_is_offered(space):
    space.write(
        {
            "skills/auto/SKILL.md": "---\nname: auto\ndescription: Bakes bread.\n---\n",
            "skills/auto/notes.md": "Use a banneton.",
            "skills/auto/LICENSE.txt": "No warranty.",
            "skills/manual/SKILL.md": "---\nname: manual\ndescription: Bread.\ndisable-model-invocation: true\n---\n",
        }
    )

    def listed(*arguments):
        lines = space.run("match", *arguments).stdout.splitlines()
        return {line.split()[1]: "(manual only)" in line for line in lines if line[:1].isdigit()}

    assert listed("bread") == {"auto": False, "manual": True}
    assert listed("bread", "--agent", "claude-code") == listed("banneton") == {"auto": False}
    assert listed("warranty") == {}


def load(folder):
    documents = []
    for path in sorted(folder.rglob("SKILL.md")):
        _, frontmatter, body = path.read_text(encoding="utf-8").split("---", 2)
        documents.append(skill(path.parent.name, yaml.safe_load(frontmatter)["description"], body=body))
    return documents


@pytest.mark.parametrize(
    ("request_text", "name"),
    [
        ("Let's build a new feature", "brainstorming"),
        ("This test keeps failing", "systematic-debugging"),
        ("I want to implement this plan", "executing-plans"),
        ("Can we review this code?", "requesting-code-review"),
    ],
)
def test_superpowers(corpus, request_text, name):
    assert name in names(request_text, load(corpus("superpowers")))[:3]


def test_a_few_stems_have_the_entries_that_they_have_among_all():
    index = index_of([*SKILLS, skill("odd", body="dying dies lying ties skis sky yelled Ærø ugly verification хлеб")])
    for stem, entry in index.entries().items():
        assert index.entries([stem]) == {stem: entry}


def test_names_that_begin_alike_are_fetched_only_as_far_as_they_match(monkeypatch):
    monkeypatch.setattr(shards, "_SHARD_BYTES", 300)
    files, fetched = shards.index_files(index_of([skill(f"acme-{n:03}") for n in range(500)]), {}, {}), []
    index = ShardedIndex(lambda path: fetched.append(path) or files[path])
    assert index.named("acme123", True) == {"acme123": [123]}
    assert len(fetched) == 2  # the manifest and one shard
    assert index.named("acme1", False) == {}
    assert index.named("acme1", True) == {f"acme{n}": [n] for n in range(100, 200)}
    assert sum(files[path].count(b'"=acme') for path in fetched[1:]) < 160  # of 500


RUNNER = """
import { readFileSync } from "node:fs";
import { search } from "./scripts/ranking.js";
globalThis.fetch = async (url) => new Response(readFileSync(url));
const answers = [];
for (const [text, typing, agent] of JSON.parse(readFileSync(0, "utf8"))) {
  answers.push(await search(text, { limit: 20, typing, agent, formerNames: !agent }));
}
console.log(JSON.stringify(answers));
"""
VOCABULARY = (  # noqa: SIM905
    "bake Baking bread pies wedding cakes espresso /pie blind the for café CAFE cafe\u0301 İstanbul Straße ΟΔΟΣ хлеб "
    "手工面条 拉面 蛋糕 面 パン 빵 रोटी ｂｒｅａｄ 𝐛read 🍞 constructor __proto__ toString hasOwnProperty C++ c# x² 42 "
    "make to string construct or $bread /noodles "
    "analysis .NET asp.net 2024 bred espreso wedings librar ba constrcutro verified flies copies libraries it's — , \n"
).split(" ")


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize("extra", [0, 30, 300], ids=["few", "some", "many"])
def test_the_browser_ranks_the_same(tmp_path, monkeypatch, extra):
    chance = random.Random(extra)

    def text(most):
        return " ".join(chance.choices(VOCABULARY, k=chance.randint(1, most)))

    documents = SKILLS + [
        skill(text(2), f"Use when {text(8)}. Not for {text(3)}.", (text(3),) * (n % 9 == 0), text(30), n % 4)
        for n in range(extra)
    ]
    requests = ["", "\ud83d bread", "🍞" * 9_990 + " bread and pies", *VOCABULARY, *(text(n) for n in [3, 12] * 20)]
    asked = [(request, chance.random() < 0.5, chance.choice([None, None, "odd"])) for request in requests]
    asked += [(start, True, None) for start in ("b", "ba", "c", "𝐛", "手")]  # Their names lie in several shards.
    for name in (each.name for each in chance.choices(documents, k=40)):
        at = chance.randrange(len(name))
        mistyped = name[:at] + chance.choice(["", "x", "x" + name[at]]) + name[at + 1 :]
        asked.append((mistyped.replace(" ", chance.choice(" -")), chance.random() < 0.5, chance.choice([None, "odd"])))
    asked += [("about bread", False, None), (" Pies ", False, None), ("pies", True, "odd")]
    commands = ("/bread pies", " $Coffee\nbread", "/pastry/x pies", "make to string", "construct or bread", "pi-es")
    asked += [(request, False, agent) for request in commands for agent in (None, "odd")]
    index = index_of(documents, [skill("About bread", body=text(30))])
    monkeypatch.setattr(shards, "_SHARD_BYTES", 300)
    shutil.copytree(SCRIPTS, tmp_path / "scripts")
    (tmp_path / "search").mkdir()
    for name, data in shards.index_files(
        index, {"@odd": "01" * (index.size // 2)}, {"plugins": 0, "scripts": "scripts"}
    ).items():
        (tmp_path / "search" / name.rpartition("/")[2]).write_bytes(data)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "run.js").write_text(RUNNER)
    ran = subprocess.run(["node", tmp_path / "run.js"], input=json.dumps(asked), capture_output=True, encoding="utf-8")
    assert ran.stderr == ""

    for (request, typing, agent), in_browser in zip(asked, json.loads(ran.stdout), strict=True):
        among = range(1, index.size, 2) if agent else range(len(index.documents))
        matches, corrections = ranking.rank(request, index, 20, among, typing, not agent)
        results = [{"kind": "skill" if m.position < index.size else "page"} | dataclasses.asdict(m) for m in matches]
        said = [dict(zip(("typed", "used", "isRenamed"), each, strict=True)) for each in corrections]
        expected = {"results": results, "corrections": said}
        assert in_browser == json.loads(json.dumps(expected)), request
        scores = [match.score for match in matches if match.position < index.size]
        assert scores == sorted(scores, reverse=True)
