import os
import shutil
import tarfile
from functools import cache

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from support import ENGINES, REPOSITORY, Workspace, isolated_environment
from warm import hasten_templates

settings.register_profile("quick", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("quick")
# Compiling the scanner's rules takes seconds, so every process that a test starts shares them.
os.environ["KF_RULE_CACHE_DIR"] = str(REPOSITORY / ".pytest_cache" / "scanner")


@pytest.fixture(scope="session", autouse=True)
def quick_templates(tmp_path_factory):
    hasten_templates(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def space(tmp_path, monkeypatch):
    """A workspace that this process is inside of, too."""
    workspace = Workspace(tmp_path.resolve())
    for name, value in isolated_environment(workspace.base).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(workspace.project)
    return workspace


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Unpacks an archive of real skills. They are other people's work, so they are not in this repository."""

    @cache
    def unpack(name):
        archive = REPOSITORY.parent / "shared" / "corpus" / f"{name}.tar.gz"
        if not archive.exists():
            pytest.skip("the corpus of real skills is not beside this checkout")
        folder = tmp_path_factory.mktemp("corpus")
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="tar")
        return folder / name

    return unpack


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Builds a site once for all the processes of a run. `prepare` fills a workspace, and may return arguments."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared

    def build(name, prepare):
        with FileLock(shared / f"{name}.lock"):
            workspace = Workspace(shared.resolve() / name)
            if not workspace.site.exists():
                workspace.run("build", "-d", workspace.site, *prepare(workspace) or ())
        return workspace.site

    return build


@pytest.fixture(scope="session")
def example_site(built):
    return built("examples", lambda _: ["--strict", "-f", REPOSITORY / "mkdocs.yml"])


def _prepare_zensical_examples(space):
    for folder in ("docs", "examples"):
        shutil.copytree(REPOSITORY / folder, space.project / folder, symlinks=True)
    config = (REPOSITORY / "mkdocs.yml").read_text("utf-8")
    space.write({"mkdocs.yml": config.replace("- catalog-gen:\n", "- catalog-gen:\n      engine: zensical\n")})
    return ["--strict"]


@pytest.fixture(scope="session", params=ENGINES)
def each_example_site(request, built):
    """`example_site` under each engine."""
    if request.param == "mkdocs":
        return request.getfixturevalue("example_site")
    return built("examples-zensical", _prepare_zensical_examples)
