"""Runs a command in a fork of a Python that has done the imports, which take longer than most commands do.

Each command still has a process, an environment and streams of its own, and leaves nothing behind for the next.
"""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from functools import cache
from glob import glob
from importlib import import_module
from pathlib import Path

import jinja2

PATIENCE = 300  # seconds
_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ")
_LIBRARIES = ("jinja2.ext", "markdown.extensions.toc", "mkdocs.commands.build", "pygments.lexers", "requests")
_LANGUAGES = ("bash", "json", "markdown", "python", "yaml")


def hasten_templates(folder):
    """Half of a small build is compiling them, and listing Material's 14,000 icons, which MkDocs then passes over.

    The product's own cache of templates stays in use. It is empty in each test, so the compiler has one behind it.
    """
    compile_anew, shared = jinja2.Environment.compile, jinja2.FileSystemBytecodeCache(str(folder))

    def compile_once(environment, source, name=None, filename=None, **options):
        if name is None or options:
            return compile_anew(environment, source, name, filename, **options)
        bucket = shared.get_bucket(environment, name, filename, source)
        if bucket.code is None:
            bucket.code = compile_anew(environment, source, name, filename)
            shared.set_bucket(bucket)
        return bucket.code

    def without_dot_folders(loader):
        found = ((top, name) for top in loader.searchpath for name in glob("**", root_dir=top, recursive=True))
        return sorted({Path(name).as_posix() for top, name in found if Path(top, name).is_file()})

    jinja2.Environment.compile = compile_once
    jinja2.FileSystemLoader.list_templates = without_dot_folders


def run(module, arguments, cwd, environment):
    """Like `python -m`. Gives the status, the output and the errors."""
    server = _server(frozenset(item for item in environment.items() if item[0].startswith(_READ_AT_START)))
    with tempfile.TemporaryDirectory() as folder:
        streams = [os.path.join(folder, name) for name in ("stdout", "stderr")]
        request = {"module": module, "arguments": arguments, "cwd": str(cwd), "env": environment, "streams": streams}
        print(json.dumps(request), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        return status, *(Path(stream).read_text("utf-8") for stream in streams)


@cache
def _server(start_variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_READ_AT_START)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    templates = tempfile.mkdtemp(prefix="templates-")
    atexit.register(shutil.rmtree, templates)
    command = [sys.executable, __file__, templates]
    server = subprocess.Popen(command, env=environment | dict(start_variables), text=True, **pipes)
    atexit.register(server.communicate)
    return server


def _import_everything():
    was_off, sys.dont_write_bytecode = sys.dont_write_bytecode, False  # Fresh processes gain from the bytecode, too.
    for module in pkgutil.walk_packages(import_module("catalog_gen").__path__, "catalog_gen."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    for name in _LIBRARIES:
        import_module(name)
    _load_tables()
    sys.dont_write_bytecode = was_off


def _load_tables():
    """Only what is the same for every input is loaded, so each command still starts with an empty cache."""
    import_module("catalog_gen.cache").code_version()
    import_module("catalog_gen.parse.credentials.tokens")._scanner()
    import_module("catalog_gen.parse.decode")._detect("Grüße".encode("cp1252"))
    for language in _LANGUAGES:
        import_module("catalog_gen.render.highlight")._lexer(language)


def _become(module, arguments, cwd, env, streams):
    signal.alarm(PATIENCE)
    for number, path in enumerate([os.devnull, *streams]):
        with open(path, "wb" if number else "rb") as file:
            os.dup2(file.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.path[0], sys.argv[1:] = cwd, arguments
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        if not isinstance(stop.code, int):
            raise
        _leave(stop.code)


def _leave(status):
    """Ends as Python does, but does not free each object, which would copy all the memory of the warm process."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _serve():
    _import_everything()
    hasten_templates(sys.argv[1])
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            _become(**json.loads(line))
            sys.exit()
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
