"""What is private is not written for a destination that may be public."""

import base64

import pytest
from git_server import askpass, git_server
from support import commit, git, marketplace, needs_posix, skill

PASSWORD = "s3cret-token"
BASIC = base64.b64encode(f"ci:{PASSWORD}".encode()).decode()
FILES = {"skills/a/SKILL.md": skill("a")}
PUBLIC = "--to", "public", "--repository", "public"


def export(space, *flags, **options):
    return space.run("export", "-d", space.base / "out", *flags, **options).stderr


@pytest.mark.parametrize("command", ["build", "export"])
def test_only_a_public_repository_or_the_setting_publishes_to_everyone(space, command):
    space.configure(roots=["."])
    commit(space.project, FILES)
    out = space.base / "out"
    for flags in (("--to", "public", "--repository", "internal"), ("--to", "", "--repository", ""), ("--to", "public")):
        assert "`public: true`" in space.run(command, "-d", out, *flags, status=2).stderr
        assert not out.exists()
    space.run(command, "-d", out, *PUBLIC)
    space.run(command, "-d", out, "--to", "internal", "--repository", "private")
    space.configure(roots=["."], public=True)
    space.run(command, "-d", out, "--to", "public", "--repository", "private")


@needs_posix("a POSIX shell")
@pytest.mark.parametrize("way", ["url", "insteadOf", "header", "helper", "netrc", "askpass"])
def test_a_source_that_needs_a_token_is_refused_however_git_gets_it(space, way):
    commit(space.base / "remotes/api", FILES)
    with git_server(space.base / "remotes", PASSWORD) as address:
        with_token = address.replace("://", f"://ci:{PASSWORD}@")
        settings = {
            "insteadOf": (f"url.{with_token}/.insteadOf", f"{address}/"),
            "header": (
                "http.extraHeader",
                f"Authorization: Basic {BASIC}",
            ),
            "helper": ("credential.helper", f"!printf 'username=ci\\npassword={PASSWORD}\\n' #"),
        }
        env = {"GIT_ASKPASS": str(askpass(space.base, PASSWORD))} if way == "askpass" else {}
        if way in settings:
            env = {
                "GIT_CONFIG_COUNT": "1",
                "GIT_CONFIG_KEY_0": settings[way][0],
                "GIT_CONFIG_VALUE_0": settings[way][1],
            }
        if way == "netrc":
            space.write({"~/.netrc": f"machine 127.0.0.1 login ci password {PASSWORD}\n"})
        space.configure(roots=[f"{with_token if way == 'url' else address}/api.git"])
        said = export(space, *PUBLIC, status=2, env=env)
    assert f"{address}/api.git needs a token" in said
    assert PASSWORD not in said


def test_submodules_and_remote_plugins_count_and_public_ones_pass(space):
    remotes = space.base / "remotes"
    commit(remotes / "inner", FILES)
    with git_server(remotes) as open_, git_server(remotes, PASSWORD) as closed:
        git(
            space.base,
            "config",
            "--global",
            f"url.{closed.replace('://', f'://ci:{PASSWORD}@')}/.insteadOf",
            f"{closed}/",
        )
        plugin = {"name": "kit", "source": {"source": "url", "url": f"{closed}/inner.git"}}
        commit(remotes / "market", {".claude-plugin/marketplace.json": marketplace(plugin)})
        commit(remotes / "outer", {"skills/b/SKILL.md": skill("b")})
        git(remotes / "outer", "submodule", "add", "-q", f"{closed}/inner.git", "inner")
        commit(remotes / "outer", {})
        for source in (
            {"git": f"{open_}/outer.git", "submodules": True},
            {"git": f"{open_}/market.git", "fetch_plugins": True},
        ):
            space.configure(roots=[source])
            assert f"{closed}/inner.git needs a token" in export(space, *PUBLIC, status=2)
        space.configure(roots=[f"{open_}/outer.git"])
        export(space, *PUBLIC)
        assert "`offline`" in export(space, *PUBLIC, "--offline", status=2)
    assert "could not be read without credentials" in export(space, *PUBLIC, status=2)


def test_local_folders_that_the_repository_does_not_hold(space):
    commit(space.project, {"README.md": "Ours"})
    commit(space.base / "remotes/api", FILES)
    space.write({"../loose/b/SKILL.md": skill("b"), "downloaded/c/SKILL.md": skill("c")})
    with git_server(space.base / "remotes") as open_, git_server(space.base / "remotes", PASSWORD) as closed:
        git(space.project, "clone", "-q", f"{open_}/api.git")
        space.configure(roots=["api"])
        export(space, *PUBLIC)
        git(space.project / "api", "remote", "set-url", "origin", f"{closed}/api.git")
        space.configure(roots=["api", "../loose", "downloaded"])
        said = export(space, *PUBLIC, status=2)
    assert "The clone `api` needs a token" in said
    assert "`b` is outside" in said
    assert "`downloaded/c` is not tracked" in said


def test_gh_deploy_to_github_asks_whether_the_repository_is_public(space):
    settings = {"roots": ["."], "git_hosts": {"127.0.0.1": "github"}}
    space.configure(**settings)
    commit(space.project, FILES)
    origin = space.base / "remotes/site"
    git(space.base, "clone", "-q", "--bare", space.project, origin)
    with git_server(origin.parent) as open_, git_server(origin.parent, PASSWORD) as closed:
        git(space.project, "remote", "add", "origin", f"{closed}/site.git")
        git(space.project, "config", "remote.origin.pushurl", origin)
        assert "The catalog's repository needs a token" in space.mkdocs("gh-deploy", status=1).stderr
        assert "gh-pages" not in git(origin, "branch")
        git(space.project, "config", "remote.origin.url", f"{open_}/site.git")
        space.mkdocs("gh-deploy")
    assert "gh-pages" in git(origin, "branch")
