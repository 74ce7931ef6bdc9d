"""`check --fix` and `check --diff`."""

import os
from collections.abc import Iterator

import click

from catalog_gen.config.project import Project
from catalog_gen.model import flaws
from catalog_gen.model.fixes import Fix
from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.skills import SKILL_FILE
from catalog_gen.paths import relative
from catalog_gen.pipeline import Pipeline
from catalog_gen.publish.fixes import as_patch, patch_folder, write_fix
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.text import count, one_line, printable


def apply_fixes(project: Project) -> tuple[Fetcher, bool]:
    """Returns the fetcher, which need not fetch again, and whether every fix could be written."""
    with Pipeline(project) as pipeline:
        fixes = _planned(pipeline)
    here, written = os.path.realpath(os.curdir), 0
    for fix in fixes:
        path = one_line(printable(relative(fix.file, here)))
        try:
            write_fix(fix)
        except OSError as error:
            click.echo(f"Error: {path} could not be fixed: {error.strerror}. Fix it by hand, or run again.", err=True)
            continue
        written += 1
        for change in _changes(fix):
            click.echo(f"Fixed {path}: {change}.", err=True)
    click.echo(f"Fixed {count(written, 'file')}." if fixes else "Nothing to fix.", err=True)
    return pipeline.fetcher, written == len(fixes)


def _planned(pipeline: Pipeline) -> tuple[Fix, ...]:
    plan, here = pipeline.fixes(pipeline.catalog()), os.path.realpath(os.curdir)
    for file, reason in plan.left_alone:
        click.echo(one_line(printable(f"Left {relative(file, here)} alone: {reason}.")), err=True)
    return plan.fixes


def _changes(fix: Fix) -> Iterator[str]:
    done: dict[FlawKind, str] = {
        "bom": "removed the byte order mark",
        "text-above": "put the frontmatter first",
        "space-after-dashes": "removed the space after `---`",
    }
    for flaw in fix.fixed:
        action = "corrected the spelling" if flaw.kind == "misspelt-key" else "added quotes"
        yield done.get(flaw.kind) or f"{action}, as {one_line(printable(flaws.problem(flaw)))} (line {flaw.line})"
    if fix.renamed:
        yield f"renamed it to {SKILL_FILE}"


def print_patch(project: Project) -> Fetcher:
    with Pipeline(project) as pipeline:
        fixes = _planned(pipeline)
    here = os.path.realpath(os.curdir)
    folders = {fix: patch_folder(fix, here) for fix in fixes}
    for fix, folder in folders.items():
        click.echo(as_patch(fix, folder), nl=False)
    click.echo(f"--fix would change {count(len(fixes), 'file')}.", err=True)
    for folder in sorted(set(folders.values()) - {here}):
        click.echo(f"The diff has paths from {printable(relative(folder, here))}; run `git apply` there.", err=True)
    return pipeline.fetcher
