"""What `catalog-gen build` and `serve` do alike under every site engine."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from catalog_gen.config.project import PLUGIN_NAME, Project, read_config
from catalog_gen.errors import CatalogError
from catalog_gen.hosts.report import headline, tally
from catalog_gen.model.snapshot import Checked
from catalog_gen.publish.output import refuse_to_hold
from catalog_gen.text import count

log = logging.getLogger("mkdocs.plugins.catalog-gen")
SITE_NAME = "Skill catalog"
_FINDINGS_SHOWN = 10


class _Console(logging.StreamHandler):  # type: ignore[type-arg]
    """Prints our own lines and anyone's warnings. MkDocs' other lines name temporary folders."""

    def filter(self, record: logging.LogRecord) -> bool:
        is_serving = "Serving on" in record.getMessage()  # That line starts with the time of day.
        return record.levelno >= logging.WARNING or record.name == log.name or is_serving

    def format(self, record: logging.LogRecord) -> str:
        return record.getMessage().removeprefix(f"{PLUGIN_NAME}: ")


def log_to_console() -> None:
    logging.getLogger("mkdocs").addHandler(_Console())
    logging.getLogger("mkdocs").setLevel(logging.INFO)


def site_folder(project: Project, site_dir: str | None) -> tuple[Path, str]:
    """Returns the real path of the site's folder, and its name as it was typed."""
    typed = read_config(project.config_file).get("site_dir") if project.config_file else None
    shown = site_dir or str(typed or "site")
    path = Path(os.curdir if site_dir else project.base, shown)
    try:
        with suppress(FileNotFoundError):
            path.stat()
    except OSError as error:
        raise CatalogError(f"`{shown}` cannot hold the site: {error.strerror}. Choose another folder.") from None
    refuse_to_hold(str(path), [os.path.realpath(project.base)], shown)
    return Path(os.path.realpath(path)), shown


def refuse_inside_docs(site: Path, docs_dir: str, shown: str) -> None:
    if site.is_relative_to(Path(docs_dir).resolve()):
        raise CatalogError(f"`{shown}` is inside the docs folder. Choose another folder.")


@contextmanager
def starting_server() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CatalogError(f"The server cannot start: {error.strerror}. Choose another address with -a.") from None


def summarise(
    log: "logging.LoggerAdapter[logging.Logger]", snapshot: Checked, broken_links: Sequence[str], is_serving: bool
) -> str:
    """Returns why strict mode fails, if it does."""
    failing = [finding for finding in snapshot.failing if finding not in snapshot.contained]
    skipped = f", {len(snapshot.skipped):,} skipped" if snapshot.skipped else ""
    for finding in snapshot.source_findings:
        if finding.rule == "stale-source":  # It is printed whatever its severity is set to.
            log.info(f"The site is built from a stale copy. {finding.message}")
    for message in (*map(headline, failing[:_FINDINGS_SHOWN]), *broken_links):
        (log.info if is_serving else log.warning)(message)
    advice = " `catalog-gen check` lists them." if snapshot.findings else ""
    rows = len(snapshot.rows)
    grouped = f" ({len(snapshot.listed):,} with variants and copies)" if rows < len(snapshot.listed) else ""
    log.info(f"{count(rows, 'skill')}{grouped}{skipped}; {tally(snapshot.findings)}.{advice}")
    if failing:
        return f"strict mode fails on {tally(failing)}."
    if broken_links:
        return f"strict mode fails on {count(len(broken_links), 'link')} to skills. {broken_links[0]}"
    return ""
