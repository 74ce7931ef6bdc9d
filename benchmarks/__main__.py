"""Runs the trials, and prints their figures as Markdown tables."""

import json
import os
import shutil
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks import trials
from benchmarks.company import write_company, write_services
from benchmarks.generate import generate
from benchmarks.keystrokes import typing_costs
from benchmarks.logs import write_log
from benchmarks.measure import Cost, environment, measure, median
from benchmarks.rivals import RIVALS, STOCK, write_project

_COLD, _AGAIN, _IN_CI = "catalog-gen", "catalog-gen, one skill changed", "catalog-gen, warm cache and no site"
_QUERIES = {
    "--help": ("--help",),
    "index --format prompt": ("index", "skills", "--format", "prompt"),
    "resolve": ("resolve", "{name}", "skills"),
    "match": ("match", "This test keeps failing", "skills"),
    "check": ("check", "skills", "--fail-on", "never"),
}


def _print_table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (heads, *rows)]
    click.echo("\n".join(["", lines[0], "|---" + "|--:" * (len(heads) - 1) + "|", *lines[1:]]))


def _print_costs(costs: dict[str, Cost], base: Cost) -> None:
    rows = [
        (
            name,
            f"{cost.wall:.1f} s ({cost.wall / base.wall:.2f})",
            f"{cost.cpu:.1f} s ({cost.cpu / base.cpu:.2f})",
            f"{cost.memory / 1e6:,.0f} MB ({cost.memory / base.memory:.2f})",
            f"{cost.size / 1e6:,.0f} MB ({cost.size / base.size:.2f})",
        )
        for name, cost in costs.items()
    ]
    _print_table(("Build", "Wall", "CPU", "Peak memory", "Site"), rows)


def builds(folder: Path, runs: int) -> None:
    """The builders take turns, so that a slow minute on the machine falls on all of them."""
    skills, taken = trials.skill_files(folder / "skills"), defaultdict(list)
    rivals = [rival for rival in RIVALS if shutil.which(rival.command[0], path=environment(folder)["PATH"])]
    for run in range(runs):
        click.echo(f"Run {run + 1} of {runs}", err=True)
        for rival in rivals:
            with tempfile.TemporaryDirectory(dir=folder) as project:
                write_project(rival, skills, Path(project))
                taken[rival.name].append(measure(rival.command, Path(project)))
        taken[_COLD].append(trials.cold_build(folder))
        taken[_IN_CI].append(trials.build_from_cache(folder))
        taken[_AGAIN].append(trials.rebuild(folder))
    costs = {name: median(each) for name, each in taken.items()}
    _print_costs(costs, costs[STOCK.name])
    click.echo()
    for name in (_COLD, _IN_CI, _AGAIN):
        click.echo(f"{name}: {costs[STOCK.name].wall / costs[name].wall:.2f} times as fast as {STOCK.name}.")
    if not trials.matches_cold_build(folder):
        raise click.ClickException("Building again gave other bytes than a cold build.")


def commands(folder: Path, runs: int) -> None:
    rows, skill = [], trials.some_skill(folder)["qualified_name"]
    for name, arguments in _QUERIES.items():
        command = ["catalog-gen", *(argument.format(name=skill) for argument in arguments)]
        rows.append((f"`{name}`", f"{median([measure(command, folder) for _ in range(runs)]).wall:.2f} s"))
    _print_table(("Command", "Wall"), rows)


def serve(folder: Path, runs: int) -> None:
    delay = statistics.median(trials.serve_delays(folder, runs))
    click.echo(f"\n`mkdocs serve` shows a saved skill after {delay:.2f} s.")


def scale(folder: Path, runs: int) -> None:
    """Always on generated skills."""
    costs = {}
    for amount in (1_000, 10_000):
        generate(folder / str(amount) / "skills", amount)
        costs[f"{amount:,} skills"] = median([trials.cold_build(folder / str(amount)) for _ in range(runs)])
    _print_costs(costs, costs["1,000 skills"])
    site = folder / "10000" / "site"
    # The skills' words are made up, so the request is taken from one of them.
    request = " ".join(json.loads((site / "index.json").read_bytes())["skills"][0]["description"].split()[:6])
    rows = [
        (box, f"{cost.fetched / 1e3:,.0f} KB", *(f"{of(cost.delays) * 1000:.0f} ms" for of in (statistics.median, max)))
        for box, cost in typing_costs(site, request).items()
    ]
    if rows:
        _print_table(("At 10,000 skills", "First search", "A keystroke", "At worst"), rows)


def usage(folder: Path, runs: int) -> None:
    write_log(folder / "log.jsonl", 10**9)
    cost = median([measure(("catalog-gen", "usage", "log.jsonl"), folder) for _ in range(runs)])
    click.echo(f"\n`usage` reads 1 GB in {cost.wall:.1f} s ({cost.cpu:.1f} s of CPU), with {cost.memory / 1e6:.0f} MB.")


def copies(folder: Path, runs: int) -> None:
    costs = {}
    for services in (30, 300):
        company = folder / f"company-{services}"
        write_company(company, services)
        build = [trials.cold_build(company, ("catalog-gen", "build")) for _ in range(runs)]
        costs[f"{services} services with 20 copies each"] = median(build)
    _print_costs(costs, next(iter(costs.values())))


def fetches(folder: Path, runs: int) -> None:
    """Set BESIDE to another release's `catalog-gen` to measure that too."""
    rows, programs = [], ["catalog-gen", *filter(None, [os.environ.get("BESIDE")])]
    for amount, code_files in ((100, 2000), (200, 1), (2000, 1)):
        company = folder / f"services-{amount}"
        write_services(company, amount, code_files)
        for program in programs if code_files > 1 else programs[:1]:
            index = program, "index"
            cold = median([trials.cold_build(company, index) for _ in range(runs)])
            warm = median([measure(index, company) for _ in range(runs)])
            cached = sum(path.stat().st_size for path in (company / "cache" / "git").rglob("*") if path.is_file())
            label = f"{amount:,} with {code_files * 10:,} KB of code" + (", beside" if program != programs[0] else "")
            rows.append((label, f"{cold.wall:.1f} s", f"{warm.wall:.1f} s", f"{cached / 1e6:,.0f} MB"))
    _print_table(("Git sources", "A cold `index`", "A warm one", "Cache"), rows)


_PARTS = {part.__name__: part for part in (builds, commands, serve, scale, usage, copies, fetches)}


@click.command()
@click.argument("skills", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--generate", "amount", default=1000, type=click.IntRange(1), help="With no SKILLS, make up this many.")
@click.option("--runs", default=3, type=click.IntRange(1), help="Each figure is the median of this many.")
@click.option("--only", multiple=True, type=click.Choice(list(_PARTS)), help="[default: builds, commands and serve]")
def main(skills: Path | None, amount: int, runs: int, only: tuple[str, ...]) -> None:
    """Measure catalog-gen on a copy of the folder SKILLS."""
    with tempfile.TemporaryDirectory(prefix="catalog-gen-benchmark-") as scratch:
        copy = Path(scratch, "skills")
        if skills:
            shutil.copytree(skills, copy, symlinks=True)
        else:
            generate(copy, amount)
        if not (found := trials.skill_files(copy)):
            raise click.ClickException(f"{skills} holds no SKILL.md.")
        click.echo(f"{len(found):,} skills, {sum(path.stat().st_size for path in found) / 1e6:.1f} MB of SKILL.md")
        for name in only or ("builds", "commands", "serve"):
            _PARTS[name](Path(scratch), runs)


if __name__ == "__main__":
    main()
