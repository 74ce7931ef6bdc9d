"""The real agents, each in a home of its own, with no account and no telemetry."""

import html
import json
import os
import re
import shlex
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(os.environ.get("CATALOG_GEN_CLIENTS") or Path(__file__).parent) / "node_modules/.bin"
QUIET = {
    "DO_NOT_TRACK": "1",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "COPILOT_AUTO_UPDATE": "false",
    "COPILOT_OFFLINE": "true",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
}


@dataclass
class Client:
    """`loaded` gives the description of each skill that the agent loads besides its own, by its bare name."""

    base: Path

    def __post_init__(self):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run `make test-clients`: it has no network."
        self.home, self.project = self.base / "home", self.base / "project"
        self.home.mkdir(parents=True)
        self.project.mkdir()
        path = f"{PROGRAMS}:/usr/bin:/bin"
        environment = QUIET | {"HOME": str(self.home), "PATH": path, "LANG": "C.UTF-8", "TERM": "dumb"}
        self.place = {"cwd": self.project, "env": environment, "text": True}

    def loaded(self):
        return _described(self.listed())

    def run(self, line):
        with tempfile.TemporaryFile("w+") as output:  # Some cut piped output short.
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.PIPE}
            done = subprocess.run(shlex.split(line), timeout=180, **streams, **self.place)
            output.seek(0)
            assert done.returncode == 0, f"{line}\n{done.stderr}{output.read()}"
            return output.read()

    def follow(self, lines):
        """Runs a page's commands. `npx skills` is the pinned installer, and its questions are answered with yes."""
        for line in lines:
            self.run(f"{line.removeprefix('npx ')} --yes" if line.startswith("npx skills ") else line)

    def ask(self, line, messages, is_answer):
        """For a server that speaks in lines of JSON, and stops when its input ends."""
        command = ["timeout", "180", *shlex.split(line)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **self.place) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            answer = next(filter(is_answer, map(json.loads, server.stdout)))
            server.communicate()
        return answer


class ClaudeCode(Client):
    id = "claude-code"
    update = ("claude plugin marketplace update {market}", "claude plugin update {plugin}@{market}")

    def listed(self):
        answer = self.ask(
            "claude -p --input-format stream-json --output-format stream-json --verbose",
            [{"type": "control_request", "request_id": "1", "request": {"subtype": "initialize"}}],
            lambda message: message["type"] == "control_response",
        )
        return [each for each in answer["response"]["response"]["commands"] if not each.get("builtin")]


class Codex(Client):
    id = "codex"
    update = ("codex plugin marketplace upgrade",)

    def __post_init__(self):
        super().__post_init__()
        (self.home / ".codex").mkdir()
        (self.home / ".codex/config.toml").write_text("[analytics]\nenabled = false\n")

    def listed(self):
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "0"}}},
            {"method": "initialized"},
            {"id": 2, "method": "skills/list", "params": {"cwds": [str(self.project)], "forceReload": True}},
        ]
        found = self.ask("codex app-server", messages, lambda message: message.get("id") == 2)["result"]["data"][0]
        assert not found["errors"]
        return [each for each in found["skills"] if each["enabled"] and each["scope"] != "system"]


class Copilot(Client):
    id = "copilot"
    update = ("copilot plugin marketplace update {market}", "copilot plugin update {plugin}@{market}")

    def listed(self):
        found = json.loads(self.run("copilot skill list --json"))
        return [each for each in found if each["enabled"] and each["source"] != "builtin"]


class GeminiCli(Client):
    id = "gemini-cli"

    def listed(self):
        found = re.findall(r"^(\S+) \[Enabled\]\n\s+Description: (.*)", self.run("gemini skills list"), re.M)
        return [{"name": name, "description": description} for name, description in found]


class OpenCode(Client):
    id = "opencode"

    def listed(self):
        found = json.loads(self.run("opencode debug skill"))
        return [each for each in found if each["location"].startswith(str(self.base))]


def printed(site, pattern, client):
    """The commands that a page gives for this agent."""
    (page,) = site.glob(f"{pattern}/index.html")
    tab = re.search(rf'id="cg-for-{client.id}">.*?<code[^>]*>(.*?)</code>', page.read_text(), re.S)
    return html.unescape(re.sub("<.*?>", "", tab[1])).splitlines()


def _described(skills):
    pairs = [(each["name"].rpartition(":")[2], each["description"]) for each in skills]
    assert len(pairs) == len(dict(pairs)), pairs
    return dict(pairs)
