"""`catalog-gen build` and `serve` for `engine: zensical`."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from mkdocs.livereload import LiveReloadServer

from catalog_gen.config.project import ZENSICAL_FILE, Project, is_toml
from catalog_gen.errors import CatalogError
from catalog_gen.hosts.building import log, log_to_console, refuse_inside_docs, site_folder, starting_server
from catalog_gen.hosts.preview_server import PreviewServer
from catalog_gen.hosts.zensical.site import ZensicalSite, read_site_config
from catalog_gen.publish.output import replacing


class _StrictFailure(CatalogError):
    pass


def _prepare(project: Project) -> None:
    if not find_spec("zensical"):
        raise CatalogError(
            "`engine: zensical` needs the `zensical` extra. In your clone of catalog-gen, run "
            '`pip install ".[zensical]"`; or, with its git URL, `pip install "catalog-gen[zensical] @ git+URL"`. '
            "If you installed with pipx, use `pipx install --force` in place of `pip install`."
        )
    log_to_console()
    name = os.path.basename(project.config_file or "")
    if not is_toml(name) and os.path.isfile(os.path.join(project.base, ZENSICAL_FILE)):
        log.info(f"The site is built from {name}. To use {ZENSICAL_FILE}, move the catalog-gen settings there.")


def build_site(project: Project, site_dir: str | None, site_url: str | None, strict: bool) -> bool:
    """Returns false if `strict` is set and a finding is at the failing level. The previous site then stays."""
    _prepare(project)
    folder, shown = site_folder(project, site_dir)
    config, site = read_site_config(project), ZensicalSite()
    config |= {"strict": strict or bool(config.get("strict")), "site_url": site_url or config.get("site_url")}
    refuse_inside_docs(folder, os.path.join(project.base, config["docs_dir"]), shown)
    try:
        with replacing(folder, shown) as scratch:
            site.build(replace(project, output=str(folder)), config, scratch, str(folder))
            if config["strict"] and site.strict_failure:
                raise _StrictFailure(site.strict_failure)
    except _StrictFailure as failure:
        log.error(failure)
        return False
    log.info(f"The site is in {shown}")
    return True


def serve_site(find_project: Callable[[], Project], address: str | None, looks_for_config: bool) -> None:
    project, site = find_project(), ZensicalSite(is_serving=True)
    _prepare(project)
    first = read_site_config(project)
    address = address or str(first.get("dev_addr") or "127.0.0.1:8000")
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise CatalogError(f"`{address}` is no address to listen on. Write it as HOST:PORT.")

    def build() -> None:
        now = find_project()
        if now.settings.engine != "zensical":
            raise CatalogError("The settings no longer have `engine: zensical`. Start `catalog-gen serve` again.")
        config = read_site_config(now) | {"strict": False, "site_url": server.url}
        site.build(replace(now, output=folder), config, Path(folder))

    with tempfile.TemporaryDirectory(prefix="catalog-gen-") as folder:
        prefix = urlsplit(str(first.get("site_url") or "/")).path
        server = LiveReloadServer(build, host.strip("[]"), int(port), folder, prefix)
        build()
        site.builder.is_previewing = True
        preview = PreviewServer(server, site.builder, build, filter(None, [project.config_file])).preview
        try:
            with starting_server(), suppress(KeyboardInterrupt):
                server.serve()  # type: ignore[no-untyped-call]
        finally:
            server.shutdown()
            preview.close()
            site.builder.close()
