"""Runs MkDocs for `catalog-gen build` and `serve`, with or without a configuration file."""

import io
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from mkdocs.commands.build import build
from mkdocs.commands.serve import serve
from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import Abort, MkDocsException

from catalog_gen.config.project import MKDOCS_FILES, PLUGIN_NAME, Project, read_config
from catalog_gen.errors import CatalogError
from catalog_gen.hosts.building import SITE_NAME, log, log_to_console, refuse_inside_docs, site_folder, starting_server
from catalog_gen.hosts.mkdocs_plugin import CatalogPlugin
from catalog_gen.publish.output import replacing


@contextmanager
def _running_mkdocs(project: Project) -> Iterator[str]:
    """Yields an empty folder, for a site that has no docs."""
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
    log_to_console()
    CatalogPlugin.offline = project.settings.offline
    with tempfile.TemporaryDirectory(prefix="catalog-gen-") as no_docs:
        try:
            yield no_docs
        except MkDocsException as error:
            raise CatalogError("The site was not built." if isinstance(error, Abort) else error.message) from None


def _mkdocs_options(project: Project, no_docs: str) -> dict[str, Any]:
    config = read_config(project.config_file) if project.config_file else {}
    options: dict[str, Any] = {"site_name": config.get("site_name") or SITE_NAME}
    if "docs_dir" not in config and not (config and Path(project.base, "docs").is_dir()):
        options["docs_dir"] = no_docs
    if project.config_file:
        return options | {"config_file": project.config_file}
    settings = msgspec.json.decode(msgspec.json.encode(project.settings))
    return options | {
        "config_file": io.BytesIO(),
        "plugins": {PLUGIN_NAME: settings},
        # No such file is read: relative paths start from its folder.
        "config_file_path": os.path.join(project.base, ".catalog-gen.yml"),
    }


def build_site(project: Project, site_dir: str | None, site_url: str | None, strict: bool) -> bool:
    """Returns false if `strict` is set and a finding is at the failing level. The previous site then stays."""
    site, shown = site_folder(project, site_dir)
    plugin = None
    try:
        with _running_mkdocs(project) as no_docs, replacing(site, shown) as scratch:
            options = _mkdocs_options(project, no_docs)
            config = load_config(site_dir=str(scratch), site_url=site_url, strict=strict or None, **options)
            plugin = config.plugins.get(PLUGIN_NAME)
            if not isinstance(plugin, CatalogPlugin):
                raise CatalogError("catalog-gen is switched off in mkdocs.yml. Remove `enabled: false`.")
            refuse_inside_docs(site, config.docs_dir, shown)
            plugin.final_site_dir = str(site)
            plugin.audience = project.audience
            config.plugins.on_startup(command="build", dirty=False)
            try:
                build(config)
            finally:
                config.plugins.on_shutdown()
    except CatalogError:
        if isinstance(plugin, CatalogPlugin) and plugin.failed_on_findings:
            return False
        raise
    log.info(f"The site is in {shown}")
    return True


def serve_site(find_project: Callable[[], Project], address: str | None, looks_for_config: bool) -> None:
    project = find_project()
    usual = tuple(map(os.path.abspath, MKDOCS_FILES))

    def load(site_dir: str, site_url: str) -> MkDocsConfig:
        config = load_config(site_dir=site_dir, dev_addr=address, **_mkdocs_options(find_project(), no_docs))
        config.site_url = site_url
        return config

    CatalogPlugin.config_files = usual if looks_for_config else ()
    CatalogPlugin.config_loader = load
    with _running_mkdocs(project) as no_docs, starting_server():
        serve(dev_addr=address, **_mkdocs_options(project, no_docs))
