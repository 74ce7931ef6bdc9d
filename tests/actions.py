"""Runs a workflow's own conditions and shell steps as GitHub would, with a mock `gh` and `pip`."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from support import git, write

GH = """
import json, os, sys
file, (_, verb, *rest) = os.environ["PULLS"], sys.argv[1:]
pulls, given = json.load(open(file)), dict(zip(rest, rest[1:]))
assert os.environ["GH_TOKEN"] == "may write pull requests"
if verb == "list":
    print(*(n for n, p in enumerate(pulls, 1) if p["open"] and p["head"] == given["--head"]), end="")
    sys.exit()
if verb == "create":
    pulls.append({"head": given["--head"], "base": given["--base"], "open": True})
pull = pulls[-1 if verb == "create" else int(rest[0]) - 1]
if verb == "close":
    pull["open"] = False
else:
    pull["body"] = open(given["--body-file"], encoding="utf-8").read()
    assert len(pull["body"]) <= 65536
json.dump(pulls, open(file, "w"))
"""
_TOKEN = re.compile(r"'[^']*'|cancelled\(\)|[\w.-]+|&&|\|\||[!=]=|!")
_OPERATORS = {"&&": "and", "||": "or", "!": "not ", "cancelled()": "False", "==": "==", "!=": "!="}


def evaluate(expression, context):
    def python(token):
        return token[0] if token[0][0] == "'" else _OPERATORS.get(token[0]) or repr(context.get(token[0], ""))

    return eval(_TOKEN.sub(python, expression.removeprefix("${{").removesuffix("}}").strip()))


def expand(text, context):
    def shown(found):
        value = evaluate(found[0], context)
        return json.dumps(value) if isinstance(value, bool) else value

    return re.sub(r"\$\{\{.*?\}\}", shown, str(text))


def _named(prefix, values):
    return {f"{prefix}.{name}": value for name, value in values.items()}


def _assignments(file):
    return dict(line.split("=", 1) for line in file.read_text().splitlines())


@dataclass
class Run:
    folder: Path
    results: dict = field(default_factory=dict)
    log: str = ""
    summary: str = ""


class GitHub:
    """`origin` is the bare repository, and `url` its address if it is served. `site` is what Pages serves."""

    def __init__(self, space, origin, url=None):
        self.base, self.origin, self.url = space.base / "github", origin, url or origin.as_uri()
        self.site = self.base / "site"
        write(self.base, {"pulls.json": "[]", "bin/gh": f"#!{sys.executable}{GH}", "bin/pip": "#!/bin/sh\n"})
        for tool in (self.base / "bin").iterdir():
            tool.chmod(0o755)
        git(space.base, "clone", "-q", "--bare", space.project, origin)
        git(space.project, "remote", "add", "origin", origin)

    @property
    def pulls(self):
        return json.loads((self.base / "pulls.json").read_text())

    def merge(self):
        pulls = self.pulls
        (pull,) = (each for each in pulls if each["open"])
        git(self.origin, "fetch", "-q", ".", f"{pull['head']}:{pull['base']}")
        pull["open"] = False
        write(self.base, {"pulls.json": json.dumps(pulls)})

    def run(self, event, branch="main", fork=False, workflow="skill-catalog", skip=()):
        """`skip` names steps that a test has no use for."""
        run = Run(Path(tempfile.mkdtemp(dir=self.base)))
        context = {
            "github.event_name": event,
            "github.ref_name": branch,
            "github.repository": "team/catalog",
            "github.event.repository.default_branch": "main",
        }
        if event == "pull_request":
            context["github.event.pull_request.head.repo.full_name"] = "else/catalog" if fork else "team/catalog"
        if not fork:
            context["vars.CATALOG_GEN_URL"] = "https://example.com/catalog-gen"
        jobs = yaml.safe_load(git(self.origin, "show", f"{branch}:.github/workflows/{workflow}.yml"))["jobs"]
        for name, job in jobs.items():
            condition = job.get("if", "'always'")
            may_start = "needs" not in job or run.results[job["needs"]] == "success" or "cancelled()" in condition
            run.results[name] = "skipped"
            if may_start and evaluate(condition, context):
                run.results[name], outputs = self._job(run, run.folder / name, job, dict(context), skip)
                context |= _named(f"needs.{name}.outputs", outputs)
            context[f"needs.{name}.result"] = run.results[name]
        return run

    def _job(self, run, folder, job, context, skip):
        write(folder, dict.fromkeys(["env", "summary", "temp/.keep", "home/.keep", "work/.keep"], ""))
        rights, result = job.get("permissions", {}), "success"
        context["runner.temp"] = str(folder / "temp")
        context["github.token"] = "may write pull requests" if rights.get("pull-requests") == "write" else "may not"
        variables = {name: expand(value, context) for name, value in job.get("env", {}).items()}
        machine = {
            "PATH": os.pathsep.join([str(self.base / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]]),
            "HOME": folder / "home",
            "CATALOG_GEN_CACHE": folder / "home/cache",
            "PULLS": self.base / "pulls.json",
            "RUNNER_TEMP": folder / "temp",
            "GITHUB_ENV": folder / "env",
            "GITHUB_OUTPUT": folder / "output",
            "GITHUB_STEP_SUMMARY": folder / "summary",
            "GITHUB_BASE_REF": "main",
            "GITHUB_REF_NAME": context["github.ref_name"],
            "GITHUB_SERVER_URL": "https://github.example.com",
        }
        inherited = {name: value for name, value in os.environ.items() if not re.match("GIT_(AUTHOR|COMMITTER)", name)}
        cwd = folder / "work" / job.get("defaults", {}).get("run", {}).get("working-directory", "")
        for step in job["steps"]:
            variables |= _assignments(folder / "env")
            context |= _named("env", variables)
            if step.get("name") in skip or not evaluate(step.get("if", "'always'"), context):
                continue
            if "uses" in step:
                given = {name: expand(value, context) for name, value in step.get("with", {}).items()}
                self._action(run, step["uses"].split("@")[0], given, folder / "work", context, rights)
                continue
            assert "${{" not in step["run"]  # so that no value becomes code
            write(folder, {"output": ""})
            own = {name: expand(value, context) for name, value in step.get("env", {}).items()}
            environment = inherited | machine | variables | own
            done = subprocess.run(["bash", "-ec", step["run"]], cwd=cwd, env=environment, capture_output=True)
            run.log += f"== {step['name']}\n{done.stdout.decode()}{done.stderr.decode()}"
            context |= _named(f"steps.{step.get('id')}.outputs", _assignments(folder / "output"))
            if done.returncode:
                result = "failure"
                break
        run.summary += (folder / "summary").read_text("utf-8")
        return result, {name: expand(value, context) for name, value in job.get("outputs", {}).items()}

    def _action(self, run, action, given, work, context, rights):
        artifact = run.folder / "artifacts" / given.get("name", "pages")
        if action == "actions/checkout":
            (work / ".keep").unlink()
            depth = [] if given.get("fetch-depth") == "0" else ["--depth=1"]
            git(work, "clone", "-q", *depth, "-b", context["github.ref_name"], self.origin.as_uri(), ".")
            git(work, "config", "remote.origin.url", self.url)
            may_write = rights.get("contents") == "write"
            git(work, "config", "remote.origin.pushurl", self.origin if may_write else work / "no right to write")
        elif action.startswith("actions/upload-") and os.path.isdir(given["path"]):
            shutil.copytree(given["path"], artifact)
        elif action == "actions/upload-artifact":
            artifact.mkdir(parents=True)
            shutil.copy(given["path"], artifact)
        elif action == "actions/download-artifact":
            shutil.copytree(artifact, given["path"], dirs_exist_ok=True)
        elif action == "actions/deploy-pages" and artifact.exists():
            shutil.rmtree(self.site, ignore_errors=True)
            shutil.copytree(artifact, self.site)
