"""`catalog-gen update`."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import click
from filelock import FileLock, Timeout
from msgspec import structs

from catalog_gen.cache import cache_folder
from catalog_gen.comparing import compare_projects
from catalog_gen.config.lock import lock_text, read_lock
from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.hosts.update_report import update_as_json, update_as_markdown, update_as_text
from catalog_gen.model.lock import LOCK_FILE, LockKey
from catalog_gen.pipeline import Pipeline
from catalog_gen.publish.output import write_if_changed
from catalog_gen.query.review.changes import review
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.relock import Relock, Update
from catalog_gen.text import count


def run_update(project: Project, names: Sequence[str], output_format: str, dry_run: bool, patch: bool = False) -> None:
    if not project.config_file:
        raise CatalogError("The lock belongs beside catalog-gen's settings. Run `catalog-gen init`, or give `-f FILE`.")
    if project.settings.offline:
        raise CatalogError("`update` asks each source for its newest commit. Remove `offline` from the settings.")
    with _taking_turns(project):
        # The lock is read again, since the run before this one may have written it.
        _update(
            replace(project, lock=read_lock(project.base), skips_unreachable=True), names, output_format, dry_run, patch
        )


@contextmanager
def _taking_turns(project: Project) -> Iterator[None]:
    name = hashlib.sha256(os.fsencode(_lock_path(project))).hexdigest()[:24]
    turn = FileLock(cache_folder("updates", name))
    with suppress(OSError):  # Without a cache, `_write` still refuses to overwrite another run's work.
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        try:
            turn.acquire(timeout=0)
        except Timeout:
            click.echo(f"Waiting for another update of {LOCK_FILE} to end.", err=True)
            turn.acquire()
    try:
        yield
    finally:
        turn.release()


def _lock_path(project: Project) -> Path:
    return Path(os.path.realpath(os.path.join(project.base, LOCK_FILE)))


def _update(project: Project, names: Sequence[str], output_format: str, dry_run: bool, patch: bool) -> None:
    fetcher = Fetcher(timeout=project.settings.git_timeout)
    update = _next_lock(project, names, fetcher)
    before = replace(project, lock=update.before) if project.lock else None
    changes = review(compare_projects(before, replace(project, lock=update.lock), fetcher), patch)
    if unread := sum(move.outcome in ("unreachable", "lost") for move in update.moves):
        caveat = f"{count(unread, 'source')} could not be fetched. What is new there was not reviewed."
        changes = structs.replace(changes, unread=(caveat, *changes.unread))
    if rewritten := sum(move.outcome == "moved" and move.commits is None for move in update.moves):
        caveat = (
            f"The old commit of {count(rewritten, 'source')} cannot be had, as after a force-push, so this review"
            " cannot see removals there. Compare with the last export, and retire each plugin that is gone."
        )
        changes = structs.replace(changes, unread=(caveat, *changes.unread))
    if not before:
        click.echo("There is no lock yet, so all of the catalog is reviewed as new, your own skills too.", err=True)
    write = {"text": update_as_text, "markdown": update_as_markdown, "json": update_as_json}[output_format]
    # The review is printed first, so that no lock is written whose review was not delivered.
    click.echo(write(update.moves, changes), nl=False)
    if project.lock and project.lock.by_key == update.lock.by_key:
        click.echo(f"{LOCK_FILE} is unchanged.", err=True)
    elif dry_run:
        click.echo(f"{LOCK_FILE} would change. Nothing was written.", err=True)
    else:
        _write(project, lock_text(update.lock))
        click.echo(f"Wrote {LOCK_FILE}. Commit it to approve these commits.", err=True)


def _next_lock(project: Project, names: Sequence[str], fetcher: Fetcher) -> Update:
    relock = Relock(project.lock.entries if project.lock else (), fetcher=fetcher, names=frozenset(names))
    while True:
        sources = Pipeline(replace(project, lock=relock), fetcher=fetcher).reader.discover().configured
        if not relock.start_again():
            break
    expected = sum(bool(source.fetch_plugins) for source in project.settings.sources if not source.org)
    read = {source.key for source in sources if source.fetch_plugins and not source.discovered}
    commits = {entry.commit for entry in relock.entries}
    markets = (source.repository.checkout for source in sources if source.fetch_plugins and not source.follow)
    has_new_list = any(checkout and checkout.commit not in commits for checkout in markets)
    listed_by = _old_plugins(project, fetcher) if has_new_list and relock.entries else {}
    return relock.result(has_met_all=len(read) == expected, listed_by=listed_by)


def _old_plugins(project: Project, fetcher: Fetcher) -> dict[LockKey, str]:
    """Maps each fetched plugin to the marketplace that lists it, at the commits that are locked now."""
    unmoved = Relock(project.lock.entries if project.lock else (), fetcher=fetcher, names=frozenset([""]))
    with suppress(CatalogError):  # Today's settings may not fit the old commits. The review says so.
        Pipeline(replace(project, lock=unmoved), fetcher=fetcher).reader.discover()
    return unmoved.marketplaces()


def _write(project: Project, text: str) -> None:
    if read_lock(project.base) != project.lock:
        raise CatalogError(f"{LOCK_FILE} was changed during this update. Nothing was written: run it again.")
    try:
        write_if_changed(_lock_path(project), text.encode())
    except OSError as error:
        raise CatalogError(f"{LOCK_FILE} cannot be written, and is as it was: {error.strerror}.") from None
