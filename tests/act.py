"""Runs a workflow under the real `act`, with stand-ins for GitHub's API, its actions and `pip`."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml
from support import git, program, write

GH = """
import json, os, subprocess, sys
from pathlib import Path

file, words = Path(os.environ["API_STATE"]), sys.argv[1:]
state, given = json.loads(file.read_text()), dict(zip(words, words[1:]))
pulls = state["pulls"]
match words:
    case ["api", "-X", "PATCH", path, *_]:
        pulls[int(path.rpartition("/")[2]) - 1]["body"] = Path(given["-F"].removeprefix("body=@")).read_text("utf-8")
    case ["pr", "create", *_]:
        body = Path(given["--body-file"]).read_text("utf-8")
        pulls.append(dict(number=len(pulls) + 1, headRefName=given["--head"], body=body, open=True, reviews=[]))
    case ["pr", "close", number, *_]:
        pulls[int(number) - 1]["open"] = False
    case _:
        if words[0] == "api":
            answer = state["pages" if words[1].endswith("/pages") else "repository"] or sys.exit("HTTP 404")
        else:
            answer = [each for each in pulls if each["open"]] if words[1] == "list" else pulls[int(words[2]) - 1]
        sys.exit(subprocess.run(["jq", "-r", given.get("--jq", ".")], input=json.dumps(answer), text=True).returncode)
assert all(len(each["body"]) <= 65536 for each in pulls)
file.write_text(json.dumps(state))
"""
_UPLOAD = (
    'mkdir -p "$RUN/$NAME"; if [ -d "$PLACE" ]; then cp -R "$PLACE/." "$RUN/$NAME"; else cp "$PLACE" "$RUN/$NAME"; fi'
)
ACTIONS = {
    "actions/setup-python@v6": "true",
    "actions/cache@v5": 'touch "$RUN/cached"',
    "actions/create-github-app-token@v3": 'touch "$RUN/app"',
    "actions/upload-artifact@v6": _UPLOAD,
    "actions/upload-pages-artifact@v5": _UPLOAD,
    "actions/download-artifact@v7": 'mkdir -p "$PLACE"; cp -R "$RUN/$NAME/." "$PLACE"',
    "actions/deploy-pages@v5": 'rm -rf "$SITE"; cp -R "$RUN/pages" "$SITE"',
}


def _stand_in(script):
    variables = {"NAME": "${{ inputs.name }}", "PLACE": "${{ inputs.path }}"}
    step = {"shell": "bash", "env": variables, "run": script}
    inputs = {"name": {"default": "pages"}, "path": {"default": ""}}
    return yaml.safe_dump({"name": "Stand-in", "inputs": inputs, "runs": {"using": "composite", "steps": [step]}})


@dataclass
class Run:
    folder: Path  # holds each artifact under its name
    results: dict  # of the jobs that ran
    log: str  # with the jobs' summaries


class GitHub:
    """`origin` is the bare repository, and `url` its address if it is served. `site` is what Pages serves."""

    def __init__(self, space, origin, url=None):
        self.base, self.origin, self.url = space.base / "github", origin, url or origin.as_uri()
        self.site = self.base / "site"
        self.secrets, self.variables = {}, {"CATALOG_GEN_URL": "https://example.com/catalog-gen"}
        state = {"pulls": [], "repository": {"private": True}, "pages": {"public": False}}
        write(
            self.base, {"state.json": json.dumps(state), "bin/gh": f"#!{sys.executable}{GH}", "bin/pip": "#!/bin/sh\n"}
        )
        for tool in (self.base / "bin").iterdir():
            tool.chmod(0o755)
        for action, script in ACTIONS.items():
            write(self.base / action, dict.fromkeys(["action.yml", "restore/action.yml"], _stand_in(script)))
        git(space.base, "clone", "-q", "--bare", space.project, origin)
        git(space.project, "remote", "add", "origin", origin)

    @property
    def pulls(self):
        return json.loads((self.base / "state.json").read_text())["pulls"]

    def answer(self, **changes):
        """Sets what the API says of `pulls`, `repository` or `pages`. None is a 404."""
        file = self.base / "state.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | changes))

    def change_pull(self, number, **changes):
        self.answer(pulls=[each | changes if each["number"] == number else each for each in self.pulls])

    def merge(self):
        (pull,) = (each for each in self.pulls if each["open"])
        git(self.origin, "fetch", "-q", ".", f"{pull['headRefName']}:main")
        self.change_pull(pull["number"], open=False)

    def run(self, event, branch="main", at=None, fork=False, workflow="skill-catalog", variables=True):
        """`at` is an older commit of the branch, as in a re-run."""
        folder = Path(tempfile.mkdtemp(dir=self.base))
        work = folder / "work"
        git(folder, "clone", "-q", "-b", branch, self.origin, work)
        git(work, "reset", "-q", "--hard", at or "HEAD")
        git(work, "config", "remote.origin.url", self.url)
        git(work, "config", "remote.origin.pushurl", self.origin)
        repository = json.loads((self.base / "state.json").read_text())["repository"] or {}
        payload = {"ref": f"refs/heads/{branch}", "repository": {"default_branch": "main", **repository}}
        if event == "pull_request":
            head = {"ref": branch, "repo": {"full_name": "else/catalog" if fork else "team/catalog"}}
            payload |= {"number": 1, "pull_request": {"head": head, "base": {"ref": "main"}}}
        elif event == "merge_group":
            payload["merge_group"] = {"base_sha": git(self.origin, "rev-parse", "main")}
        write(folder, {"event.json": json.dumps(payload)})

        command = [program("act"), event, "--json", "-e", folder / "event.json"]
        command += ["-W", f".github/workflows/{workflow}.yml", "-P", "ubuntu-latest=-self-hosted"]
        command += ["--no-cache-server", "--action-offline-mode", "--container-daemon-socket=-"]
        command += ["--env=GITHUB_REPOSITORY=team/catalog", "--secret=GITHUB_TOKEN=stand-in"]
        command += [f"--local-repository={action}={self.base / action}" for action in ACTIONS]
        if not fork:
            command += [f"--secret={name}={value}" for name, value in self.secrets.items()]
        if variables:
            command += [f"--var={name}={value}" for name, value in self.variables.items()]
        program("jq")
        inherited = {
            name: value for name, value in os.environ.items() if not re.match("GIT_(AUTHOR|COMMITTER)|GITHUB_", name)
        }
        machine = {
            "PATH": os.pathsep.join([str(self.base / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]]),
            "ACT_DISABLE_VERSION_CHECK": "1",
            "API_STATE": self.base / "state.json",
            "GIT_CONFIG_GLOBAL": folder / "gitconfig",
            "CATALOG_GEN_CACHE": folder / "cache",
            "RUN": folder,
            "SITE": self.site,
        }
        done = subprocess.run(command, cwd=work, env=inherited | machine, capture_output=True, encoding="utf-8")
        shutil.rmtree(work)
        records = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        results = {
            each["jobID"]: each["jobResult"] for each in records if each.get("jobResult", "skipped") != "skipped"
        }
        log = "\n".join(each["msg"].rstrip() for each in records if "raw_output" in each or "command" in each)
        return Run(folder, results, log + done.stderr)
