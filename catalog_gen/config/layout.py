"""Fits the catalog's addresses around the pages that a site already has."""

import os
from collections.abc import Iterable

from catalog_gen.config.project import Project, read_config
from catalog_gen.model.urls import Urls


def urls_beside(own_files: Iterable[str], directory_urls: bool, site_url: str | None = None) -> Urls:
    """`own_files` are the paths in the site's docs folder."""
    tops = {path.partition("/")[0].removesuffix(".md") for path in own_files}
    return Urls(
        directory_urls=directory_urls,
        listing_is_home=not tops & {"index", "README", "index.html"},
        section="skill-catalog" if "catalog" in tops else "catalog",
        site_url=f"{site_url.rstrip('/')}/" if site_url else "",
    )


def urls_of(project: Project) -> Urls:
    """Returns the addresses that a build would use, for commands that build no site."""
    if not project.config_file:
        return Urls()
    config = read_config(project.config_file)
    docs = os.path.join(project.base, str(config.get("docs_dir") or "docs"))
    own_files = os.listdir(docs) if os.path.isdir(docs) else ()
    return urls_beside(own_files, config.get("use_directory_urls") is not False, str(config.get("site_url") or ""))
