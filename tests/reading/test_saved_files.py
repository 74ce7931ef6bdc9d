"""Files as people really write and save them."""

import codecs
import unicodedata

import pytest
from support import marketplace, names, rules_of, skill

CLEAN = "---\nname: cafe\ndescription: Use when the café’s menu changes.\ntags: [food, menü]\n---\n# Menu\n"
CAPABILITY = "name: cafe\ntype: skill\ndescription: Use when the café’s menu changes.\ntags: [food, menü]\n"
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "doubled cr": lambda text: text.replace("\n", "\r\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "blank lines above": lambda text: f"\n\n{text}".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "end-of-file mark": lambda text: f"{text}\x1a".encode(),
}
each_way_of_saving = pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)


def only(space, text, path=".claude/skills/cafe/SKILL.md"):
    space.write({path: text})
    index = space.index()
    (entry,) = index.skills
    return entry, index


@each_way_of_saving
@pytest.mark.parametrize(
    ("path", "text"),
    [(".claude/skills/cafe/SKILL.md", CLEAN), (".codebolt/capabilities/skill/cafe/capability.yaml", CAPABILITY)],
    ids=["skill", "capability"],
)
def test_a_skill_reads_the_same_however_it_was_saved(space, save, path, text):
    entry, _ = only(space, save(text), path)
    assert (entry.name, entry.description, entry.tags) == (
        "cafe",
        "Use when the café’s menu changes.",
        ("food", "menü"),
    )


@each_way_of_saving
def test_a_marketplace_reads_the_same_however_it_was_saved(space, save):
    text = marketplace({"name": "NAME", "source": "./p"}).replace("NAME", "café") + "\n"
    space.write({".claude-plugin/marketplace.json": save(text), "p/skills/a/SKILL.md": skill("a")})
    assert names(space.index().skills) == ["café:a"]


@each_way_of_saving
def test_the_configuration_reads_the_same_however_it_was_saved(space, save):
    config = "site_name: Skills\nplugins:\n  - catalog-gen:\n      roots: [{path: café, owner: Zoë}]\n"
    space.write({"mkdocs.yml": save(config), "café/a/SKILL.md": skill("a"), "other/b/SKILL.md": skill("b")})
    assert [(entry.name, entry.owner) for entry in space.index().skills] == [("a", "Zoë")]


@pytest.mark.parametrize(
    ("line", "description", "rule"),
    [
        ("description: Use when: it rains", "Use when: it rains", "invalid-yaml"),
        ("description: Use when: it\n  rains", "Use when: it rains", "invalid-yaml"),
        ("description: `ls` is slow", "`ls` is slow", "invalid-yaml"),
        ("description: @ops asks", "@ops asks", "invalid-yaml"),
        ('description: "Go" or "stop"', '"Go" or "stop"', "invalid-yaml"),
        ("description: 'It's here'", "It's here", "invalid-yaml"),
        ("description:no space", "no space", "invalid-yaml"),
        ("description：全角", "全角", "invalid-yaml"),
        (" description: One space in", "One space in", "invalid-yaml"),
        ("description: [draft]", "[draft]", "invalid-field"),
        ("description: 1.10", "1.10", "invalid-field"),
        ("Description: Capital", "Capital", "invalid-field"),
        ("description: Fixes bug #4 too", "Fixes bug", "lost-to-comment"),
    ],
)
def test_what_was_plainly_meant_is_recovered_with_a_finding(space, line, description, rule):
    entry, index = only(space, f"---\nname: cafe\n{line}\nversion: 1.10\n---\n")
    assert (entry.name, entry.description, entry.version) == ("cafe", description, "1.10")
    assert (rule, 3) in [(finding.rule, finding.line) for finding in index.findings]


def test_values_stay_the_text_that_was_typed_after_wide_characters(space):
    entry, _ = only(space, "---\nname: cafe\ndescription: 中文😀\nargument-hint: [a] \nversion: 2026-01-02\n---\n")
    assert (entry.argument_hint, entry.version) == ("[a]", "2026-01-02")


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("allowed-tools: Read, Bash(git add:*)", "allowed_tools", ("Read", "Bash(git add:*)")),
        ("allowed-tools: Read Bash(git add:*)", "allowed_tools", ("Read", "Bash(git add:*)")),
        ("allowed-tools: [Read, 'Bash(a, b)']", "allowed_tools", ("Read", "Bash(a, b)")),
        ("tags: a, b", "tags", ("a", "b")),
        ("triggers: [/go, @ops]", "triggers", ("/go", "@ops")),
        ("triggers:\n  - @ops\n  - no", "triggers", ("@ops", "no")),
        ("metadata:\n  triggers: one, two words", "triggers", ("one", "two words")),
        ("priority: '7'", "priority", 7),
        ("priority: high", "priority", 100),
        ("author: Ann <ann@example.com>", "author", "Ann <ann@example.com>"),
        ("deprecated: true", "deprecated", "This skill is deprecated."),
        ("deprecated: false", "deprecated", None),
    ],
)
def test_fields_in_each_shape(space, line, field, value):
    entry, _ = only(space, f"---\nname: cafe\ndescription: Use when hungry.\n{line}\n---\n")
    assert getattr(entry, field) == value


def test_a_missing_name_is_the_folders(space):
    entry, index = only(space, "<!-- note -->\n---\ndescription: Use when hungry.\n---\n", "skills/tea/skill.md")
    assert entry.name == "tea"
    assert {"missing-name", "misplaced-frontmatter", "file-name"} <= set(rules_of(index))


def test_accents_match_however_they_are_composed(space):
    decomposed = unicodedata.normalize("NFD", "café")
    space.write({".claude/skills/a/SKILL.md": skill("café"), "skills/b/SKILL.md": skill(decomposed)})
    assert names(space.index().shadowed) == ["café"]


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("# Only a body\n", 1, "no frontmatter"),
        ("", 1, "no frontmatter"),
        ("---\nname: a\n", 1, "never closed"),
        ("---\njust words\n---\n", 2, "no `key: value`"),
        ('---\nname: a\ndescription: "open\n---\n', 3, "never closes"),
    ],
)
def test_a_malformed_skill_is_skipped_with_file_line_and_reason(space, text, line, reason):
    space.write({"skills/bad/SKILL.md": text, "skills/good/SKILL.md": skill("good")})
    index = space.index()
    assert names(index.skills) == ["good"]
    assert [(row.path, row.line) for row in index.skipped] == [("skills/bad/SKILL.md", line)]
    assert reason in index.skipped[0].reason
    assert [(finding.rule, finding.severity) for finding in index.findings] == [("malformed-skill", "error")]


def test_a_codebolt_capability(space):
    parameters = "author: Ann\ninputs:\n  - {name: day, type: string, required: true}\noutputs:\n  total: A sum\n"
    entry, _ = only(space, CAPABILITY + parameters, ".codebolt/capabilities/skill/cafe/capability.yaml")
    assert (entry.source, entry.author) == ("project", "Ann")
    assert [(item.name, item.type, item.required) for item in entry.inputs] == [("day", "string", True)]
    assert [(item.name, item.description) for item in entry.outputs] == [("total", "A sum")]


@pytest.mark.parametrize("lines", ["? risk: safe", "? [a]: b", "&a risk: safe\n&a added: today"])
def test_valid_yaml_that_a_loader_would_refuse_costs_no_field(space, lines):
    """Fuzzing found these: a collection as a key, and an anchor defined twice."""
    entry, _ = only(space, f"---\nname: cafe\n{lines}\ndescription: Use when hungry.\n---\n")
    assert (entry.name, entry.description) == ("cafe", "Use when hungry.")
