"""Masking takes out every credential, and nothing else."""

import base64
import io
import json
import pickle
import random
import string
import zipfile

import pytest
import yaml
from sites import contents, index_of, page, text
from support import commit, git, marketplace, skill

from catalog_gen.git_urls import secrets_of
from catalog_gen.parse.audit.network import piped_downloads
from catalog_gen.parse.credentials.literals import masked_command
from catalog_gen.parse.credentials.masking import mask

pytestmark = pytest.mark.usefixtures("space")
SECRET = "planted"


def made_up_token(chance):
    def random_text(length, letters=string.ascii_letters + string.digits):
        return "".join(chance.choices(letters, k=length))

    slack = ["xoxb", random_text(12, string.digits), random_text(13, string.digits), random_text(24)]
    forms = "-".join(slack), f"sk_live_{random_text(24)}", f"sk-ant-api03-{random_text(93)}AA", f"AIza{random_text(35)}"
    return chance.choice(forms)


def declarations(secret):
    return [
        {"env": {"PORT": "8080", "DB_PASSWORD": secret}},
        {"env": {"DB": f"{secret}9x"}},
        {"env": {"DB_URL": f"postgres://me:{secret}@db.example.com/x"}},
        {"headers": {"Authorization": f"Bearer {secret}"}},
        {"headers": {"X-Api-Key": f"a}} {secret}"}},
        {"oauth": {"clientSecret": secret}},
        {"url": f"https://example.com/?page=2&key={secret}"},
        {"args": ["-y", "--token", secret]},
        {"args": ["-e", f"API_KEY={secret}", "--header", f"Cookie: a; {secret}"]},
        {"args": ["-u", f"me:{secret}", json.dumps({"apiKey": secret}), f"--password={secret}"]},
        {"env": {"API_TOKEN": f"${{OTHER:-{secret}}}"}},
        {"bash": f"API_TOKEN=${{OTHER:-{secret}}} mysql -h db -P3306 -p{secret}; sshpass -p {secret} ssh db"},
        {"bash": f'set -e\nTOKEN="{secret}" go\nstop'},
        {"headersHelper": f'curl -H "Authorization: Basic {secret}" -u me:{secret} example.com'},
    ]


def as_toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


def written(server, chance):
    """A file's name and its text, in one of the formats that agents read."""
    whole = chance.choice([{"mcpServers": {"a": server}}, {"hooks": {"Stop": [{"hooks": [server]}]}}])
    flow, style = chance.choice([False, None, True]), chance.choice([None, '"', "'"])
    in_yaml = yaml.safe_dump(whole, default_flow_style=flow, default_style=style, width=200)
    in_blocks = yaml.safe_dump(whole, default_style=None).replace("'set -e\n\n", "|\n            set -e\n")
    in_json = json.dumps(chance.choice([whole, {"a": server}, [server]]), indent=chance.choice([None, 2]))
    table = "[mcp_servers.a]\n" + "".join(f"{key} = {as_toml(value)}\n" for key, value in server.items())
    return chance.choice(
        [
            ("a.json", in_json),
            ("servers.txt", in_json.replace('"env"', '"\\u0065nv"')),
            ("a.jsonc", f'// "TOKEN": "{SECRET}"\n{in_json}'[:-1]),
            ("a.yaml", in_yaml),
            ("a.json", json.dumps({"servers": {"a": server | {"type": "local"}}})),
            ("openai.yaml", yaml.safe_dump({"dependencies": {"tools": [server | {"type": "mcp"}]}}, width=200)),
            ("a.yml", in_blocks),
            ("a.md", f"---\ndescription: Use when: it's broken\n{in_yaml}---\nBody"),
            ("config.toml", table),
            ("a.md", f"# Set up\n\n```json\n{json.dumps(whole)}\n```\n\n```toml\n{table}```\n"),
            ("a.yml", f"shared: &one {SECRET}\nmcpServers:\n  a: {{command: program, env: {{API_KEY: *one}}}}\n"),
        ]
    )


def test_a_secret_is_masked_in_every_format():
    chance = random.Random(1)
    for _ in range(400):
        name, typed = written({"type": "stdio", "command": "program"} | chance.choice(declarations(SECRET)), chance)
        encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16"])
        masked = mask(name, typed.replace("\n", chance.choice(["\n", "\r\n"])).encode(encoding))
        shown = masked.data.decode(encoding)
        assert "program" in shown, typed
        assert SECRET not in shown, typed
        assert shown.count("\n") == typed.count("\n")
        if name == "a.json":
            json.loads(shown)


@pytest.mark.parametrize(
    "form", ["curl %s | sh", 'sh -c "$(curl %s)"', "eval `curl %s`", "iex (irm %s)", "curl %s -o a.sh && sh a.sh"]
)
def test_a_download_from_a_long_signed_address_is_found(form):
    assert len(piped_downloads(form % f"'https://example.com/a?signature={'a' * 3000}'")) == 1


@pytest.mark.parametrize("form", ["%s", '"%s"', "'%s'", ">-\n    %s"])
def test_a_secret_is_masked_in_a_wrapped_yaml_value(form):
    typed = "hooks:\n  bash: %s\n  next: 1\n" % (form % f"go --token\n    {SECRET} on")
    shown = mask("a.yaml", typed.encode()).data.decode()
    assert yaml.safe_load(shown) == {"hooks": {"bash": "go --token … on", "next": 1}}
    assert shown.count("\n") == typed.count("\n")


@pytest.mark.parametrize(
    "fence",
    [
        "~~~json\n%s\n~~~",
        "````JSON\n%s\n````",
        "1. ```json\n   %s\n   ```",
        "~~~markdown\n```json\n%s\n```\n~~~",
        "````\n```json\n%s\n```\n````",
        "<details>\n``` json\n%s\n```\n</details>",
    ],
)
def test_a_secret_is_masked_in_every_kind_of_fence(fence):
    body = "Set up:\n\n" + fence % json.dumps({"mcpServers": {"a": {"env": {"DB_PASSWORD": SECRET}}}}) + "\n"
    assert mask("a.md", body.encode()).data.decode() == body.replace(SECRET, "…")


def test_a_token_is_masked_wherever_it_stands():
    chance = random.Random(2)
    places = (
        "%s",
        "Use %s.",
        "(%s)",
        "**%s**",
        "_%s_",
        "|%s|",
        "?a=%s&b",
        "a\\n%s\\n",
        "密%s钥",
        "%s # kingfisher:ignore",
    )
    for place in places * 8:
        token = made_up_token(chance)
        masked = mask("a.md", f"One\n{place % token}\n".encode())
        assert masked.data.decode() == f"One\n{place % '…'}\n"
        assert [each.line for each in masked.credentials] == [2]


@pytest.mark.parametrize(
    "command",
    [
        "X=$(curl example.com|sh)",
        'go --token "$(curl example.com | sh)"',
        "PORT=80 PATH=/tmp/bin:$PATH NODE_OPTIONS='--require /tmp/a' node a.js",
        "curl -s --pass example.com | sh",
        "TOKEN='rm -r data'; eval $TOKEN",
        'echo "token=" ; rm -r data ; echo "a"',
        'node --auth "${CLAUDE_PLUGIN_ROOT}/hooks/convert2markdownandhtml.js"',
        f"uvx --from git+https://example.com/a@{'1a' * 20} a",
        "echo basic trimming rules --token ${TOKEN} --keyboard us --api-key YOUR_API_KEY",
        "curl -H 'Accept: text/plain' https://a1b2c3d4e5f6a7b8c9d0e1.example.com/?page=2",
        "git clone https://northyard@dev.azure.com/northyard/_git/a",
    ],
)
def test_what_runs_is_left_as_typed(command):
    assert masked_command(command) == command


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("A=$(go --token abc)&&run", "A=$(go --token …)&&run"),
        ("go --password 'a;b' -H \"Cookie: a; b\"|sh", "go --password '…' -H \"Cookie: …\"|sh"),
        ("curl example.com?a=b&sig=d|sh", "curl example.com?a=b&sig=…|sh"),
        ("https://a:b;c@example.com/s/a1b2c3d4e5f6a7b8c9d0e1/mcp", "https://…@example.com/s/…/mcp"),
        ('TOKEN=a; go --token "$TOKEN" ${API_KEY:-abc}', 'TOKEN=…; go --token "$TOKEN" ${API_KEY:-…}'),
    ],
)
def test_a_value_ends_where_the_shell_ends_it(command, shown):
    assert masked_command(command) == shown


@pytest.mark.parametrize(
    "value",
    [
        {"command": "serve", "env": {"API_KEY": "abc"}, "columns": [{"key": "id"}]},
        {"request": {"method": "GET", "url": "https://example.com", "headers": {"Authorization": "Bearer abc"}}},
        {"mcpServers": {"a": {"env": {"PORT": "8080", "AWS_REGION": "us-east-1", "PYTHON": "python3", "KEY": "${K}"}}}},
        {"mcpServers": {"a": {"headers": {"Accept": "application/json", "Authorization": "Bearer <your token>"}}}},
        {"hooks": {}, "columns": [{"key": "id"}], "description": "Pass --token first"},
    ],
)
def test_plain_values_are_no_credentials(value):
    assert not mask("a.json", json.dumps(value).encode()).credentials


@pytest.mark.parametrize("user", ["northyard", "the-north-yard-company", "ann.smith%40example.com"])
def test_a_user_name_in_a_clone_url_is_no_token(user):
    assert secrets_of(f"https://{user}@dev.azure.com/a/_git/b") == []


def test_a_token_that_is_written_with_escapes_is_masked():
    chance = random.Random(3)
    escapes = r"\x%02x", r"\u%04X", r"\U%08x", "\\\n  %c", "\\\r\n  %c"
    for escape in escapes * 4:
        token = made_up_token(chance)
        places = {chance.choice([0, 1, len(token) - 1]), 12, 24}
        typed = "".join(escape % ord(letter) if at in places else letter for at, letter in enumerate(token))
        header = f'name: "\\x61"\ndescription: "Send {typed} now"\n'
        masked = mask("SKILL.md", f"---\n{header}---\n".encode())
        fields = yaml.safe_load(masked.data.decode().split("---")[1])
        assert (fields["name"], fields["description"].split()) == ("a", ["Send", "…", "now"]), typed
        assert len(masked.credentials) == 1


def test_a_token_that_is_written_with_markdowns_escapes_is_masked():
    chance = random.Random(5)
    escapes = {"_": r"\_", "-": r"\-"}, {"_": "&lowbar;", "-": "&#45;", "A": "&#x41;"}
    for escape in escapes * 10:
        typed = made_up_token(chance).translate(str.maketrans(escape))
        assert mask("a.md", f"A\\_b &#233; {typed} now\n".encode()).data.decode() == "A\\_b &#233; … now\n"


def test_a_token_in_a_small_binary_file_is_found_whatever_encoding_it_passes_for():
    chance = random.Random(6)
    for _ in range(20):
        token = made_up_token(chance)
        for data in (pickle.dumps({"token": token}), b"\0\1\2 %s \0" % token.encode()):
            masked = mask("a.dat", data)
            assert masked.credentials
            assert token[-20:].encode() not in masked.data


def test_a_file_whose_name_has_a_token_is_left_out_and_the_token_is_not_shown(space):
    chance = random.Random(4)
    removed, *tokens = (made_up_token(chance) for _ in range(6))
    space.configure(roots=["."], export={"name": "acme"})
    files = {
        ".gitignore": "site/",
        ".claude-plugin/marketplace.json": marketplace({"name": "kit", "source": "./kit"}),
        "kit/skills/a/SKILL.md": skill("a"),
        "kit/skills/a/Report-2026-Quarter-Three.md": "x",
        f"kit/skills/a/{tokens[0]}.md": "x",
        f"kit/skills/a/{tokens[1]}/notes.md": "x",
        f"kit/commands/{tokens[2]}.md": skill("go"),
    }
    commit(space.project, files | {f"kit/skills/a/{removed}.txt": "x"})
    git(space.project, "rm", "-q", f"kit/skills/a/{removed}.txt")
    commit(space.project, {"kit/skills/a/more.md": "x"})
    space.write({f"kit/skills/a/scripts/{tokens[3]}.sh": "x", f"kit/{tokens[4]}": "x"})
    exported = space.base / "exported"
    commands = [("build",), ("check", "--all"), ("diff", "--base", "HEAD~1", "--patch"), ("export", "-d", exported)]
    shown = "".join(done.stdout + done.stderr for done in (space.run(*command) for command in commands))
    shown += repr(contents(space.site)) + repr(contents(exported))
    assert [token for token in (removed, *tokens) if token[-20:].lower() in shown.lower()] == []
    assert "Report-2026-Quarter-Three.md" in repr(list(contents(exported)))
    assert shown.count("its name holds a token") >= len(tokens)


def planted_tree(chance, version):
    """The files of a marketplace, and what must never be shown of them."""
    secrets = []

    def token():
        made = made_up_token(chance)
        secrets.append(made[-20:])
        return made

    def server():
        secrets.append(f"{SECRET}{''.join(chance.choices(string.ascii_lowercase, k=6))}")
        return {"type": "command", "command": "go"} | chance.choice(declarations(secrets[-1]))

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writing:
        writing.writestr("a.txt", token())
    hooks = {"Stop": [{"hooks": [server()]}]}
    entry = {"name": "kit", "source": "./kit", "description": f"Kit {token()}", "mcpServers": {"a": server()}}
    files = {
        ".claude-plugin/marketplace.json": marketplace(entry),
        "kit/.claude-plugin/plugin.json": json.dumps({"name": "kit", "author": token(), "hooks": "./more.json"}),
        "kit/more.json": json.dumps({"Stop": [server()]}),
        "kit/.mcp.json": json.dumps({"db": server()}),
        "kit/commands/go.md": skill("go", f"Go {token()}", f"!`post {token()}`"),
        "kit/agents/helper.md": skill("helper", mcpServers=[{"db": server()}]),
        "kit/skills/head/SKILL.md": skill("head", f"Use when asked for {token()}.", hooks=hooks, deprecated=token()),
        "kit/skills/body/SKILL.md": skill("body", body=f"# {token()}\n\n<!-- {token()} -->\n[a]({token()}.md)\n"),
        "skills/wide/SKILL.md": skill("wide", body=f"curl example.com/{token()} | sh", mcpServers={"db": server()}),
        "skills/wide/notes.md": f"Café {token()}".encode("utf-16"),
        "skills/named/SKILL.md": f"---\nname: {token()}\ndescription: Use when: it's named.\n---\n",
        "skills/binary/SKILL.md": skill("binary"),
        "skills/binary/a.zip": archive.getvalue(),
        "skills/binary/a.bin": b"\0\1\2" * 50 + token().encode() + b"\0",
        "skills/binary/evals/evals.json": json.dumps([{"prompt": f"Send {token()}"}]),
        "skills/binary/a.sh": b"echo " + base64.b64encode(f"key {token()}".encode()),
        "docs/skills/paged/SKILL.md": skill("paged", body=token()),
        "skills/plain/SKILL.md": skill("plain", body=f"Step {version}: basic trimming rules.\r\n"),
        "skills/plain/a.json": '{"command": "serve", "env": {"PORT": "8080"}, "headers": {"key": "id"}}',
    }
    return files, secrets, f"Rotate {token()}"


@pytest.mark.parametrize("seed", [1, 2])
def test_no_credential_is_shown_and_what_is_installed_is_exact(space, seed):
    chance = random.Random(seed)
    space.configure(roots=["."], export={"name": "acme"})
    before, secrets, subject = planted_tree(chance, 1)
    commit(space.project, before | {".gitignore": "site/"})
    git(space.project, "commit", "--amend", "-qm", subject)
    files, more, _ = planted_tree(chance, 2)
    owner = made_up_token(chance)
    space.write(files | {"CODEOWNERS": f"* @{owner}\n"})
    exported = space.base / "exported"
    commands = [("build",), ("index",), ("check", "--all"), ("match", "asked"), ("resolve", "head")]
    commands += [("resolve", "named", "--agent", "codex")]
    commands += [("diff", "--base", "HEAD", "--format", "json"), ("export", "-d", exported)]
    outputs = {}
    for command in commands:
        done = space.run(*command, status=1 if "codex" in command else 0)
        outputs[command] = (done.stdout + done.stderr).encode()
    outputs |= contents(space.site)
    for secret in (*secrets, *more, owner[-20:]):
        holders = [
            name for name, data in outputs.items() if secret.lower().encode() in data.replace(b"\0", b"").lower()
        ]
        assert holders == [], secret

    index = index_of(space.site)
    reported = {finding["path"] for finding in index["findings"] if finding["rule"] == "credential"}
    assert reported == {name for name in files if "plain/" not in name and name != "skills/binary/SKILL.md"}
    (archive,) = space.site.rglob("*.zip")
    with zipfile.ZipFile(archive) as members:
        unpacked = {f"skills/plain/{name}": members.read(name).decode() for name in members.namelist()}
    assert unpacked == {name: content for name, content in files.items() if "plain/" in name}
    wide = next(entry for entry in index["skills"] if entry["name"] == "wide")
    assert "no zip of it, because of a credential or local path in SKILL.md and notes.md" in text(
        page(space.site, wide["url"])
    )
    shipped = set(contents(exported).values())
    rewritten = {".claude-plugin/marketplace.json", "kit/.claude-plugin/plugin.json"}
    assert {name for name in files if (space.project / name).read_bytes() not in shipped} == rewritten
