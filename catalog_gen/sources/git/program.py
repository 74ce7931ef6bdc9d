"""Runs the `git` program so that it never prompts, hangs or shows a secret."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError

from catalog_gen.git_urls import redact, secrets_of
from catalog_gen.text import one_line, printable

_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS": "",  # Git would otherwise fall back on this dialog.
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_ALLOW_PROTOCOL": "none",  # A partial clone would otherwise fetch what it lacks.
    "GIT_LFS_SKIP_SMUDGE": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
_PROTOCOLS = "file:git:http:https:ssh"  # `ext::` is left out, since it runs a command.
# A git hook sets these for its own repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX")
_SETTINGS = ("core.fsmonitor=false", "core.longpaths=true", "log.showSignature=false", "gc.autoDetach=false")
NO_REPOSITORY = "--git-dir", os.devnull  # With these options, git ignores the current repository's settings.
_GIT = ("git", *(word for setting in _SETTINGS for word in ("-c", setting)))


class GitError(Exception):
    pass


class GitTimeoutError(GitError):
    pass


def _environment(extra: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if key not in _INHERITED} | _ENVIRONMENT | extra


def git(*arguments: str, cwd: str | None = None, **environment: str) -> str:
    """Runs a local git command, which makes no network request."""
    return os.fsdecode(git_bytes(arguments, cwd, b"", **environment))


def git_bytes(arguments: Sequence[str], cwd: str | None, stdin: bytes, **environment: str) -> bytes:
    try:
        done = subprocess.run(
            [*_GIT, *arguments], cwd=cwd, env=_environment(environment), input=stdin, capture_output=True
        )
    except OSError as error:
        raise GitError(f"git cannot be run: {error.strerror}") from None
    if done.returncode and re.search(rb"transport '\w+' not allowed|lazy fetching disabled", done.stderr):
        raise GitError("the clone is partial, and lacks what is needed")
    if done.returncode:
        raise GitError(_error_message(done.stderr))
    return done.stdout


def ask_git(*arguments: str, cwd: str | None = None) -> str:
    """Returns git's output, or an empty string where git has no answer, as outside a repository."""
    try:
        return git(*arguments, cwd=cwd).rstrip("\n")
    except GitError:
        return ""


@contextlib.contextmanager
def exiting_in_order() -> Iterator[None]:
    """Makes SIGTERM and SIGHUP unwind as Ctrl-C does. Dying on the spot would leave git running in its own session."""

    def leave(number: int, frame: object) -> None:
        raise SystemExit(128 + number)

    with contextlib.ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for number in signal.Signals:
                if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
                    handlers.callback(signal.signal, number, signal.signal(number, leave))
        yield


def git_remote(
    arguments: Sequence[str],
    url: str,
    timeout: float,
    stop: threading.Event | None = None,
    askpass: bool = True,
    stdin: bytes = b"",
    **environment: str,
) -> str:
    """Runs git over the network. It gives up after `timeout` seconds of silence, so a large fetch may take long.

    Raises CancelledError once another thread sets `stop`.
    """
    # An empty GIT_ASKPASS overrides `core.askPass` too.
    environment |= {"GIT_ALLOW_PROTOCOL": _PROTOCOLS} | ({} if askpass else {"GIT_ASKPASS": ""})
    with (
        exiting_in_order(),
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        given.write(stdin)
        given.seek(0)
        try:
            # In a session of its own, neither git nor ssh can open the terminal to ask anything.
            process = subprocess.Popen(
                [*_GIT, *arguments],
                env=_environment(environment),
                stdin=given,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            raise GitError(f"git cannot be run: {error.strerror}") from None
        try:
            _wait(process, errors.fileno(), timeout, stop)
        finally:
            if process.poll() is None:
                _kill(process)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            message = _error_message(errors.read())
            for secret in secrets_of(url):
                message = message.replace(secret, "…")
            raise GitError(message)
        return os.fsdecode(output.read())


def _wait(process: "subprocess.Popen[bytes]", progress: int, timeout: float, stop: threading.Event | None) -> None:
    last_progress, size = time.monotonic(), 0
    while time.monotonic() - last_progress < timeout:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
            return
        if stop and stop.is_set():
            raise CancelledError
        if (now := os.fstat(progress).st_size) != size:
            last_progress, size = time.monotonic(), now
    raise GitTimeoutError(f"timed out, with no answer for {timeout:g} seconds")


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":  # Its helpers are killed too, or they would keep the cache's files open.
            subprocess.run(["taskkill", "/f", "/t", "/pid", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
    process.wait()


def _error_message(stderr: bytes) -> str:
    lines = stderr.decode(errors="replace").splitlines()
    fatal = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: ", "ssh: "))]
    return one_line(printable(redact(next(iter(fatal or lines[-1:]), "git failed")))).rstrip(".")


def git_top(folder: str) -> str | None:
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder
