"""Real repositories over HTTP on loopback, through git's own backend."""

import base64
import os
import subprocess
from http.server import BaseHTTPRequestHandler

from sites import running


def git_server(folder, password=None, heard=None):
    return running(git_handler(folder, password, heard))


def git_handler(folder, password=None, heard=None):
    """`heard` collects the Authorization header of each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if heard is not None:
                heard.append(self.headers["Authorization"])
            if (
                password
                and self.headers["Authorization"] != "Basic " + base64.b64encode(f"ci:{password}".encode()).decode()
            ):
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="git"')
                self.end_headers()
                return
            path, _, query = self.path.partition("?")
            environment = os.environ | {
                "GIT_PROJECT_ROOT": str(folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "PATH_INFO": path.replace(".git/", "/", 1),
                "QUERY_STRING": query,
                "REQUEST_METHOD": self.command,
                "CONTENT_TYPE": self.headers["Content-Type"] or "",
                "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
            }
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            answer = subprocess.run(["git", "http-backend"], input=body, env=environment, capture_output=True).stdout
            self.wfile.write(b"HTTP/1.0 404 Not Found\r\n" if answer.startswith(b"Status") else b"HTTP/1.0 200 OK\r\n")
            self.wfile.write(answer)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    return Handler


def askpass(folder, password):
    """A program that gives every host the same answer."""
    program = folder / "askpass"
    program.write_text(f'#!/bin/sh\ncase "$1" in Username*) echo ci;; *) echo {password};; esac\n')
    program.chmod(0o700)
    return program
