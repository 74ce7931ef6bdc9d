"""A real Gitea on loopback, with one user."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import requests
from support import program

_SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
DISABLE_GIT_HOOKS = true
[api]
MAX_RESPONSE_ITEMS = {page}
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""


@contextmanager
def gitea(page):
    """Yields its address and the token of its user `ci`. Its API lists `page` repositories at a time."""
    installed = program("gitea")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        settings, url = Path(folder, "app.ini"), f"http://127.0.0.1:{port}"
        settings.write_text(_SETTINGS.format(port=port, page=page))
        user = "nobody" if os.getuid() == 0 else None  # Gitea refuses to run as root.
        if user:
            installed = shutil.copy(installed, folder)  # That user may not reach the original.
            for path in (folder, settings):
                shutil.chown(path, user)
        command = [installed, "--work-path", folder, "--config", settings]
        options = {
            "user": user,
            "cwd": folder,
            "env": {"HOME": folder, "PATH": os.environ["PATH"], "USER": user or "ci"},
        }
        subprocess.run([*command, "migrate"], check=True, capture_output=True, **options)
        account = "--username ci --random-password --email ci@example.com --must-change-password=false --access-token"
        said = subprocess.check_output([*command, "admin", "user", "create", *account.split()], text=True, **options)
        with subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options) as server:
            try:
                _wait_for(url, server)
                yield url, re.search(r"\b[0-9a-f]{40}\b", said)[0]
            finally:
                server.kill()


def _wait_for(url, server):
    for _ in range(600):
        assert server.poll() is None, "Gitea stopped"
        with suppress(requests.ConnectionError):
            requests.get(f"{url}/api/healthz", timeout=30)
            return
        time.sleep(0.1)
    raise AssertionError("Gitea did not start")
