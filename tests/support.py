"""Small trees of skills, and ways to run catalog-gen on them."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import warm
import yaml

import catalog_gen
from catalog_gen.pipeline import Pipeline

REPOSITORY = Path(__file__).parents[1]
ENGINES = ("mkdocs", "zensical")
DATA = Path(__file__).parent / "data"
# Names that a system's usual file system refuses.
_IMPOSSIBLE = {"win32": r'[<>:"|?*\\\0-\x1f\udc80-\udcff]|[^./][. ](/|$)', "darwin": r"[\udc80-\udcff]"}


def checked(project, ref=""):
    """The stage that `check` goes to."""
    with Pipeline(project, ref=ref) as pipeline:
        return pipeline.checked(pipeline.catalog())


def needs_posix(what):
    return pytest.mark.skipif(os.name != "posix", reason=f"needs {what}, which Windows lacks")


def skill(name, description="Use when testing.", body="Do the thing.\n", **fields):
    """The text of a SKILL.md. An underscore in a field's name stays as it is."""
    header = yaml.safe_dump({"name": name, "description": description, **fields}, sort_keys=False, allow_unicode=True)
    return f"---\n{header}---\n{body}"


def marketplace(*plugins, name="market", **fields):
    return json.dumps({"name": name, "owner": {"name": "Team"}, "plugins": plugins, **fields}, indent=1)


def write(folder, files):
    for name, content in files.items():
        if sys.platform in _IMPOSSIBLE and re.search(_IMPOSSIBLE[sys.platform], str(name)):
            pytest.skip(f"this system allows no file named {name!a}")
        path = Path(folder, name)
        if path.exists() and path.name not in os.listdir(path.parent):
            pytest.skip("needs a file system that tells names apart by case")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def git(folder, *arguments, **environment):
    command = ["git", "-c", "maintenance.auto=false", *map(str, arguments)]  # Each commit would start a second git.
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


def commit(folder, files, date="2026-03-01"):
    """Makes `folder` a repository if it is none yet. Returns the commit."""
    write(folder, files)
    if not Path(folder, ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    moment = f"{date}T12:00:00Z"
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change", "--allow-empty", GIT_AUTHOR_DATE=moment, GIT_COMMITTER_DATE=moment)
    return git(folder, "rev-parse", "HEAD")


def require(found, what):
    """Skips for want of a tool, except under .ci/run, which installs them all."""
    if not found:
        (pytest.fail if os.environ.get("CATALOG_GEN_NO_SKIPS") else pytest.skip)(f"{what} is not installed")
    return found


def program(name):
    return require(shutil.which(name), name)


def isolated_environment(base):
    identity = {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        for part, value in (("NAME", "Tester"), ("EMAIL", "tester@example.com"))
    }
    return identity | {
        "HOME": str(base / "home"),
        "USERPROFILE": str(base / "home"),
        "PYTHONUTF8": "",  # as users have it
        "XDG_CONFIG_HOME": str(base / "home" / ".config"),
        "CATALOG_GEN_CACHE": str(base / "cache"),
        "CLAUDE_CONFIG_DIR": "",
        "CODEX_HOME": "",
        "GIT_CONFIG_NOSYSTEM": "1",
        "NO_MKDOCS_2_WARNING": "1",
        "no_proxy": "127.0.0.1,localhost",
    }


@dataclass
class Workspace:
    """A project folder, with a home folder and a cache of its own beside it."""

    base: Path

    def __post_init__(self):
        self.project, self.home, self.site = self.base / "project", self.base / "home", self.base / "project" / "site"
        self.project.mkdir(parents=True, exist_ok=True)
        self.home.mkdir(exist_ok=True)

    def write(self, files):
        """Paths are in the project, or begin with `~/`."""
        write(self.project, {name.replace("~/", "../home/", 1): content for name, content in files.items()})

    def link(self, name, target):
        path = self.project / name.replace("~/", "../home/", 1)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)

    def plant(self, tree):
        """A tree from tests/data, whose paths begin with `project/` or `home/`."""
        git(self.project, "init", "-q")
        for name, body in tree["files"].items():
            text, encoding = (body, "utf-8") if isinstance(body, str) else (body["text"], body["encoding"])
            write(self.base, {name: text.replace("{base}", str(self.base)).encode(encoding)})
        for name, target in tree.get("links", {}).items():
            self.link(f"../{name}", target.replace("{base}", str(self.base)))

    def configure(self, mkdocs=None, **settings):
        config = {"site_name": "Skills", "plugins": [{"catalog-gen": settings}], **(mkdocs or {})}
        self.write({"mkdocs.yml": yaml.safe_dump(config), "docs/.gitkeep": ""})

    def index(self, *sources, **options):
        """In this process, so it needs the `space` fixture."""
        return catalog_gen.load_index(*sources, **options)

    def start(self, *arguments, module="catalog_gen", env=None, **options):
        environment = os.environ | isolated_environment(self.base) | (env or {})
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.project, **options}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, encoding="utf-8", **options)

    def run(self, *arguments, status=0, module="catalog_gen", cwd=None, **options):
        """In a fork of a warm Python, unless given `env` or another option of `start`. `status` may be a tuple."""
        cwd = cwd or self.project
        if options or sys.platform != "linux":
            returned, stdout, stderr = _finish(self.start(*arguments, module=module, cwd=cwd, **options))
        else:
            environment = os.environ | isolated_environment(self.base)
            returned, stdout, stderr = warm.run(module, list(map(str, arguments)), os.path.abspath(cwd), environment)
        assert "Traceback" not in stderr, stderr
        assert returned in (status if isinstance(status, tuple) else [status]), stdout + stderr
        return subprocess.CompletedProcess(arguments, returned, stdout, stderr)

    def mkdocs(self, *arguments, **options):
        return self.run(*arguments, module="mkdocs", **options)


def _finish(process):
    with process:
        try:
            stdout, stderr = process.communicate(timeout=warm.PATIENCE)
        finally:
            process.kill()
    return process.returncode, stdout, stderr


def names(entries):
    return [entry.qualified_name for entry in entries]


def rules_of(index):
    return [finding.rule for finding in index.findings]
