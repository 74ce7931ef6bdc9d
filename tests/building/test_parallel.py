"""Children make the same site as one process does, and a child's failure is the build's."""

import os
import subprocess
import sys

import pytest
from sites import contents
from support import isolated_environment, skill

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")

# The script has no main guard, and sets the number of cores so that one core tests the children too.
BUILD = """
import os, sys
from catalog_gen import workers
from catalog_gen.hosts.cli import main
from catalog_gen.publish.output import Writer

cores, fate, parent, write = int(sys.argv[1]), sys.argv[2], os.getpid(), Writer.write
workers.cores = lambda: cores

def faulty(self, path, data):
    if os.getpid() != parent and path == "index.yaml":
        print("In a child", flush=True)
        if fate == "killed":
            os.kill(os.getpid(), 9)
        if fate == "full":
            os.symlink("/dev/full", os.path.join(self.folder, path))
    write(self, path, data)

Writer.write = faulty
print("Started", flush=True)
sys.argv[1:] = ["build", "skills"]
main()
"""


def test_the_bytes_are_the_same_and_a_failed_child_leaves_the_old_site(space):
    def build(cores, fate):
        command = [sys.executable, "-c", BUILD, str(cores), fate]
        environment = os.environ | isolated_environment(space.base)
        return subprocess.run(command, cwd=space.project, env=environment, capture_output=True, text=True)

    space.write({f"skills/s{n}/SKILL.md": skill(f"s{n}", body=f"Body {n}") for n in range(210)})
    assert build(3, "lives").stdout == "Started\nIn a child\n"
    site = contents(space.site)
    assert build(1, "lives").stdout == "Started\n"
    assert contents(space.site) == site

    space.write({"skills/new/SKILL.md": skill("new")})
    for fate, said in (("killed", "was killed"), ("full", "no room")):
        done = build(3, fate)
        assert done.returncode == 2 and said in done.stderr, done.stderr
        assert contents(space.site) == site
