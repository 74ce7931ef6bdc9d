"""A stand-in for GitHub Enterprise or GitLab on loopback: its API's list of repositories, and real git beside it."""

import json
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import parse_qs, quote, urlencode

from git_server import git_handler
from sites import running

TOKEN = "t0ken-of-ours"
PAGE = 2


@dataclass
class Host:
    kind: str
    org: str
    url: str = ""
    listed: list = field(default_factory=list)
    link_origin: str = ""  # where its links and clone URLs lead, if not to itself
    answers: dict = field(default_factory=dict)  # by page: the status, headers and body to give instead

    def add(self, name, **fields):
        self.listed.append({"name": name, **fields})

    def entry(self, name, fork=False, **fields):
        clone = f"{self.link_origin or self.url}/{self.org}/{name}.git"
        if self.kind == "github":
            return {"name": name, "full_name": f"{self.org}/{name}", "clone_url": clone, "fork": fork, **fields}
        fields |= {"forked_from_project": {"id": 1}} if fork else {}
        return {"name": "A title", "path_with_namespace": f"{self.org}/{name}", "http_url_to_repo": clone, **fields}

    def answer(self, path, query, authorization):
        paths = {"github": f"/api/v3/orgs/{self.org}/repos", "gitlab": f"/api/v4/groups/{quote(self.org, '')}/projects"}
        if path.lower() != paths[self.kind].lower():
            return 404, {}, "{}"
        if authorization != f"Bearer {TOKEN}":
            return 401, {}, "{}"
        page = int(query.get("page", ["1"])[0])
        if page in self.answers:
            return self.answers[page]
        listed = [each for each in self.listed if "/" not in each["name"] or query.get("include_subgroups") == ["true"]]
        headers = {"X-Total": str(len(listed))} if self.kind == "gitlab" else {}
        if page * PAGE < len(listed):
            following = urlencode(query | {"page": page + 1}, doseq=True)
            headers["Link"] = f'<{self.link_origin or self.url}{path}?{following}>; rel="next"'
        return 200, headers, json.dumps([self.entry(**each) for each in listed[(page - 1) * PAGE : page * PAGE]])


@contextmanager
def git_host(folder, kind="github", org="acme"):
    host = Host(kind, org)

    class Handler(git_handler(folder, TOKEN)):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            if not path.startswith("/api/"):
                return super().do_GET()
            status, headers, body = host.answer(path, parse_qs(query), self.headers["Authorization"])
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            return self.wfile.write(body.encode())

    with running(Handler) as host.url:
        yield host
