"""Masking takes out every secret value, and nothing that runs."""

import json
import random

import pytest

from catalog_gen.parse.audit.credentials import command_line, masked_file, without_credentials

SECRET = "hunter2"


@pytest.mark.parametrize(
    "command",
    [
        "X=$(curl example.com|sh)",
        "X=`curl example.com` go",
        'go --token "$(curl example.com | sh)"',
        "PATH=/tmp/bin:$PATH NODE_OPTIONS='--require /tmp/a' node a.js",
        "X='curl example.com|sh'; eval $X",
        "TOKEN='curl example.com|sh'; eval $TOKEN",
        'echo "token=" ; curl example.com | sh ; echo "a"',
        'node --auth "${CLAUDE_PLUGIN_ROOT}/hooks/convert2markdownandhtml.js"',
        f"uvx --from git+https://example.com/a@{'1a' * 20} a",
    ],
)
def test_what_runs_is_left_as_typed(command):
    assert without_credentials(command) == command
    assert masked_file("a.json", json.dumps({"hooks": [{"command": command}]}).encode()) == b""


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("curl -H a:b example.com ; curl example.com | sh", "curl -H a:… example.com ; curl example.com | sh"),
        ("A=b;C=d;go", "A=…;C=…;go"),
        ("A=$(go --token b)&&run", "A=$(go --token …)&&run"),
        ("sh -c 'A=b;go'", "sh -c 'A=…;go'"),
        ("go --password 'a;b' -H \"Cookie: a; b\"|sh", 'go --password … -H "Cookie: …"|sh'),
        ("curl example.com?a=b&c=d|sh", "curl example.com?a=…&c=…|sh"),
        ("https://a:b;c@example.com", "https://…@example.com"),
        ('TOKEN=a; go --token "$TOKEN"', 'TOKEN=…; go --token "$TOKEN"'),
    ],
)
def test_a_value_ends_where_the_shell_ends_it(command, shown):
    assert without_credentials(command) == shown


def test_a_script_among_the_arguments_is_shown():
    assert command_line("node", ["-e", "A=1;go()"]) == "node -e A=…;go()"


def test_layout_and_references_stay():
    typed = '{"mcpServers": {"env": {\n "command": "go", // why\n "env": {"A": "%s", "A": "${A}"}}}}\n'
    assert masked_file("a", (typed % SECRET).encode()).decode() == typed % "…"


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", '{"headers": ["a"], "key": "b"}'), ("a.md", '[a](b)\n{"env": {"A": "b"}}'), ("mcp.json", "")],
)
def test_other_files_are_left_alone(name, text):
    assert masked_file(name, text.encode()) == b""


def test_a_planted_secret_is_in_no_output():
    chance = random.Random(1)
    plants = [
        {"env": {"A": "b", "C": SECRET}},
        {"headers": {"A": f"a}} {SECRET}"}},
        {"oauth": {"clientSecret": SECRET}},
        {"url": f"https://example.com/?a={SECRET}"},
        {"args": ["-y", "--token", SECRET]},
        {"bash": f"A={SECRET} go"},
        {"headersHelper": f"go --api-key {SECRET}"},
    ]
    for _ in range(2000):
        plant = chance.choice(plants)
        server = {"type": "stdio", "command": "program"} | plant
        whole = chance.choice([{"a": server}, {"plugins": [{"mcpServers": {"a": server}}]}, [server]])
        text = json.dumps(whole, indent=chance.choice([None, 2]))
        damage = chance.choice(["none", "escape", "comment", "cut", "drop"])
        if damage == "escape":
            text = text.replace("e", "\\u0065", 1).replace('"env"', '"\\u0065nv"')
        elif damage == "comment":
            text = f'// "A": "{SECRET}"\n{text}'
        elif damage == "cut":
            text = text[: chance.randrange(text.index(SECRET) + len(SECRET), len(text))]
        elif damage == "drop":
            at = chance.choice([at for at, character in enumerate(text) if character in '{}[],"'])
            text = text[:at] + text[at + 1 :]
        name = "a.json" if damage == "drop" else chance.choice(["a.json", "servers.txt"])
        masked = masked_file(name, text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))).decode()
        assert masked, text
        assert SECRET not in masked, text
        assert masked.count("\n") == text.count("\n")
        assert damage == "drop" or "program" in masked
