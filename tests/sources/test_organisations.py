import base64

import pytest
import requests
import yaml
from git_host import TOKEN, git_host
from git_server import askpass, git_server
from gitea import gitea
from sites import contents, index_of, page, text
from support import commit, git, marketplace, names, rules_of, skill

from catalog_gen import CatalogError
from catalog_gen.config.settings import parse_settings
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.organisations.apis import endpoint
from catalog_gen.sources.organisations.credentials import login_for


def add(space, host, name, files=None, **fields):
    own = name.rpartition("/")[2]
    commit(space.base / "remotes" / host.org / name, files or {f"skills/{own}/SKILL.md": skill(own)})
    host.add(name, **fields)


@pytest.fixture
def host(space, monkeypatch, request):
    """An organisation of `api`, `web` and `plain`, which has no skill, on two pages."""
    monkeypatch.setenv("GIT_ASKPASS", str(askpass(space.base, TOKEN)))
    with git_host(space.base / "remotes", *getattr(request, "param", ())) as host:
        add(space, host, "api", topics=["agents"])
        add(space, host, "plain", {"tests/fixtures/x/SKILL.md": skill("x"), "plugin.json": "{}"})
        add(space, host, "web")
        host.address = f"{host.url}/{host.org}"
        space.configure(roots=[{"org": host.address}])
        yield host


@pytest.mark.parametrize("host", [("github", "acme"), ("gitlab", "acme/platform")], indirect=True)
def test_an_organisation_is_listed_counted_and_narrowed(space, host):
    add(space, host, "team/deep" if host.kind == "gitlab" else "deep")
    for name, fields in {"old": {"archived": True}, "forked": {"fork": True}, "sandbox-1": {}}.items():
        host.add(name, **fields)
    host.add("gone")
    space.configure(roots=[{"org": host.address, "repositories": ["*", "!sandbox-*"], "owner": "@all"}])
    assert "8 repositories seen." in space.run("build").stderr
    index = space.index(offline=True)
    assert {(each.name, each.owner) for each in index.skills} == {(name, "@all") for name in ("api", "web", "deep")}
    assert [rule for rule in rules_of(index) if "source" in rule or "repository" in rule] == ["unreachable-repository"]
    listed = text(page(space.site, "catalog/sources/").replace("<td>", " <td>"))
    assert f"{host.org} 8 3 1 0 3 1" in listed
    assert "plain" not in listed
    assert "api discovered" in listed
    assert not any(TOKEN.encode() in data for data in contents(space.site).values())
    space.configure(roots=[{"org": host.address, "topic": "Agents"}])
    assert names(space.index().skills) == ["api"]


def test_a_repository_that_is_also_named_is_read_once_and_keeps_its_ids(space, host):
    ids = {each.name: each.id for each in space.index().skills}
    space.configure(roots=[{"org": host.address, "owner": "@all"}, {"git": f"{host.address}/api", "owner": "@api"}])
    found = sorted((each.name, each.id, each.owner) for each in space.index().skills)
    assert found == [("api", ids["api"], "@api"), ("web", ids["web"], "@all")]
    commit(space.project, {"skills/web/SKILL.md": skill("web")})
    git(space.project, "remote", "add", "origin", "git@127.0.0.1:acme/web.git")
    space.configure(roots=[".", {"org": host.address}, {"org": host.address}])
    assert sorted(names(space.index().skills)) == ["api", "web"]


def test_the_host_gives_the_capitals_and_its_kind(space, host):
    before = space.index().skills
    space.configure(roots=[{"org": host.address.replace("acme", "ACME")}])
    assert space.index().skills == before
    assert all("/blob/" in each.view_url for each in before)


def test_include_and_fetch_plugins_apply_to_each_repository(space, host):
    lost = {"name": "lost", "source": {"source": "url", "url": f"{host.address}/lost.git"}}
    add(space, host, "market", {".claude-plugin/marketplace.json": marketplace(lost)})
    space.configure(roots=[{"org": host.address, "fetch_plugins": ["lost"]}])
    assert "unreachable-repository" in rules_of(space.index())
    space.configure(roots=[{"org": host.address, "path": "skills", "include": ["api", "nothing"]}])
    index = space.index()
    assert names(index.skills) == ["api"]
    assert rules_of(index).count("unknown-skill") == 1


def test_it_stays_outside_the_lock_and_the_review(space, host):
    space.configure(roots=[{"org": host.address}, {"git": f"{host.address}/api"}])
    space.run("update")
    assert "web" not in (space.project / "catalog-gen.lock").read_text()
    commit(space.project, {})
    add(space, host, "new")
    assert "is unchanged" in space.run("update").stderr
    review = space.run("diff", "--base", "HEAD")
    assert "acme/new" not in review.stdout
    assert review.stderr.count("repositories seen") == 1
    assert "new" in names(space.index().skills)


@pytest.mark.parametrize(
    ("number", "answer", "message"),
    [
        (1, (401, {}, "{}"), "refused git's credentials"),
        (1, (200, {}, "[]"), "shows no repository"),
        (2, (403, {"X-RateLimit-Remaining": "0"}, "{}"), "rate limit"),
        (2, (200, {}, '[{"name": "we'), "broke off at page 2"),
        (2, (200, {"X-Total": "3"}, "[]"), "broke off after 2 of 3"),
        (2, (200, {}, '[{"name": "../other/x"}]'), "no repository of it"),
        (2, (200, {"Link": '<?page=2>; rel="next"'}, '[{"name": "web"}]'), "repeats"),
    ],
)
def test_a_failed_listing_is_an_error_or_uses_the_cached_list(space, host, number, answer, message):
    host.answers = {number: answer}
    with pytest.raises(CatalogError, match=message):
        space.index()
    with pytest.raises(CatalogError, match="without `offline`"):
        space.index(offline=True)
    host.answers = {}
    space.index()
    host.answers = {number: answer}
    index = space.index()
    assert sorted(names(index.skills)) == ["api", "web"]
    assert "stale-source" in rules_of(index)


def test_no_link_clone_url_or_redirect_leads_to_another_origin(space, host):
    heard = []
    with git_server(space.base / "remotes", TOKEN, heard) as other:
        host.link_origin = other
        assert sorted(names(space.index().skills)) == ["api", "web"]
        host.answers = {2: (302, {"Location": f"{other}/api/v3/orgs/acme/repos?page=2"}, "")}
        assert "stale-source" in rules_of(space.index())
    assert not heard


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("url.https://x-access-token:a%2Fb@git.example.com/.insteadOf", "https://git.example.com/"),
        ("http.https://git.example.com/.extraHeader", f"AUTHORIZATION: basic {base64.b64encode(b'x:a/b').decode()}"),
        ("credential.https://git.example.com.helper", "!printf 'username=x\\npassword=a/b\\n' #"),
    ],
)
def test_the_token_is_the_one_that_git_has_for_that_host(space, monkeypatch, key, value):
    monkeypatch.delenv("GIT_ASKPASS", raising=False)
    git(space.project, "config", "--global", key, value)
    assert login_for("https://git.example.com/acme").as_bearer() == "Bearer a/b"
    assert login_for("https://other.example.com/acme") is None


def test_githubs_own_hosts_have_their_api_beside_them():
    for host in ("github.com", "corp.ghe.com"):
        assert endpoint("github", f"https://{host}/acme", GitHosts())[0].startswith(f"https://api.{host}/orgs/acme/")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"org": "acme"}, "web address"),
        ({"org": "https://github.com/acme/api"}, "use `git`"),
        ({"org": "https://github.com/acme", "ref": "main"}, "default branch"),
        ({"org": "https://github.com/acme", "repositories": []}, "Quote each"),
        ({"path": ".", "topic": "agents"}, "`org` only"),
    ],
)
def test_a_mistake_has_its_remedy(source, message):
    with pytest.raises(CatalogError, match=message):
        parse_settings({"roots": [source]})


def test_members_that_need_a_token_are_not_published_in_public(space, host):
    said = space.run("build", "--to", "public", "--repository", "public", status=2).stderr
    assert f"{host.address}/api.git needs a token" in said
    assert not space.site.exists()


def test_init_takes_an_organisation(space):
    space.run("init", "https://gitlab.com/acme")
    settings = yaml.safe_load((space.project / "mkdocs.yml").read_text().partition("roots:")[2].strip().splitlines()[0])
    assert settings == [{"org": "https://gitlab.com/acme"}]
    assert "${TOKEN:+oauth2:" in (space.project / ".github/workflows/skill-catalog.yml").read_text()


def test_a_private_organisation_on_a_real_gitea(space):
    with gitea(page=2) as (url, token):
        (space.home / ".git-credentials").write_text(url.replace("://", f"://ci:{token}@") + "\n")
        git(space.project, "config", "--global", "credential.helper", "store")

        def post(path, **fields):
            requests.post(f"{url}/api/v1/{path}", json=fields, auth=("ci", token), timeout=30).raise_for_status()

        def push(name, files):
            post("orgs/acme/repos", name=name, private=True)
            commit(space.base / name, files)
            git(space.base / name, "push", "-q", f"{url}/acme/{name}.git", "main")

        def built():
            said = space.run("build").stderr
            return said, sorted(each["name"] for each in index_of(space.site)["skills"])

        post("orgs", username="acme", visibility="private")
        post("orgs/acme/repos", name="empty", private=True)
        push("plain", {"README.md": "No skill."})
        for name in ("sandbox-1", "web"):
            push(name, {f"skills/{name}/SKILL.md": skill(name)})
        space.configure(roots=[{"org": f"{url}/acme", "repositories": ["*", "!sandbox-*"]}])
        said, found = built()
        assert "4 repositories seen." in said
        assert found == ["web"]
        push("later", {"skills/later/SKILL.md": skill("later")})
        assert built()[1] == ["later", "web"]
