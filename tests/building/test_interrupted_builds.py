"""A build that is cut short, repeated or cached."""

import shutil
import signal

import pytest
from sites import contents, eventually
from support import Workspace, skill

# Enough for the worker processes and the caches to be used.
MANY = {
    f"skills/s{n}/SKILL.md": skill(
        f"s{n}", f"Use when café {n % 7} opens.", f"# T{n}\n`s{n + 1}` skill\n```py\nx={n}\n```", tags=["a", "B"]
    )
    for n in range(120)
}


def test_the_bytes_do_not_depend_on_seed_locale_zone_folder_or_cache(space):
    space.write(MANY | {"skills/café/SKILL.md": skill("café"), "skills/café/menú.md": "Soup"})
    space.run("build", env={"PYTHONHASHSEED": "1", "TZ": "Pacific/Kiritimati"})
    space.write({"skills/s7/SKILL.md": skill("s7", body="Changed.")})
    cached = sorted(path for path in (space.base / "cache").rglob("*") if path.is_file())
    assert len(cached) > 20
    for emptied, damaged, copied, replaced in zip(*(cached[start::4] for start in range(4)), strict=False):
        emptied.write_bytes(b"")
        damaged.write_bytes(damaged.read_bytes()[:-1] + b"?")
        shutil.copy(copied, replaced)
    space.run("build", env={"PYTHONHASHSEED": "2"})

    other = Workspace(space.base / "elsewhere é")
    shutil.copytree(space.project / "skills", other.project / "skills")
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    other.run("build", env={"PYTHONHASHSEED": "3", "TZ": "Etc/GMT+12", "SOURCE_DATE_EPOCH": "86400", **plain})
    first, second = contents(space.site), contents(other.site)
    assert [name for name in first | second if first.get(name) != second.get(name)] == []


def test_a_killed_build_and_a_full_disk_leave_the_previous_site_whole(space):
    space.write({"skills/a/SKILL.md": skill("a")})
    space.run("build")
    before = contents(space.site)
    space.write(MANY)
    with space.start("build") as build:
        eventually(lambda: list(space.project.glob(".site.*/new/.well-known")))
        build.kill()
    assert contents(space.site) == before

    resource = pytest.importorskip("resource")

    def fill_up():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "too large" in space.run("build", status=2, preexec_fn=fill_up).stderr
    assert contents(space.site) == before
    assert sorted(path.name for path in space.project.iterdir()) == ["site", "skills"]
