"""The benchmark command still runs, and compares like with like. Nothing here is timed."""

import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("resource", reason="the benchmark needs getrusage, which Windows lacks")

from benchmarks.generate import generate
from benchmarks.measure import measure
from benchmarks.rivals import STOCK, write_project
from benchmarks.trials import skill_files


def test_the_command_prints_every_table():
    command = [sys.executable, "-m", "benchmarks", "--generate", "3", "--runs", "1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for expected in ("3 skills", "| MkDocs + Material |", "one skill changed |", "| `resolve` |", "`mkdocs serve`"):
        assert expected in done.stdout


def test_the_baseline_has_a_searchable_highlighted_page_per_skill_outside_the_menu(tmp_path):
    generate(tmp_path / "skills", 3)
    write_project(STOCK, skill_files(tmp_path / "skills"), tmp_path)
    measure(STOCK.command, tmp_path)
    pages = [path.read_text() for path in sorted((tmp_path / "site/skills").glob("*/index.html"))]
    assert len(pages) == 3
    assert any('<span class="k">' in page for page in pages)
    assert 'href="../1/"' not in pages[0]
    assert "skills/2/" in (tmp_path / "site/search/search_index.json").read_text()
