"""Chooses the files of a commit that the catalog reads. Only those are fetched and checked out."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from catalog_gen.agents.project_files import is_project_file
from catalog_gen.model.skills import LICENCE_NAME, SKILL_FILE_NAMES
from catalog_gen.parse.manifests.plugins import MANIFEST_FOLDERS, plugin_source_of
from catalog_gen.parse.manifests.read import ManifestError, list_of, mapping_of, parse_manifest, text_of
from catalog_gen.paths import inner_path, path_and_parents

LINK, SUBMODULE = "120000", "160000"
_MANIFESTS = ("plugin.json", "marketplace.json")
_MOST_LINKS_FOLLOWED = 40
# These paths may be a misnamed or misplaced skill, or a link that was committed as text.
_AMONG_SKILLS = re.compile(
    r"(?:^|/)(?:\.[^/]+/(?:skills?|capabilities)(?:/|$)|skills/[^/]+\.md$|(?i:skills?\.(?:md|mdx|markdown|txt)[^/]*)$"
    r"|(?:skills|plugins)/(?:[^/]+/)?[^/.]+$|\.[\w-]*plugin$|\.(?:agents|claude|codex|cursor|gemini|opencode)$)"
)
# These bear on a skill from outside its folder: ignore rules, owners, installers' records and agents' settings.
_BESIDE_SKILLS = re.compile(
    r"(?:^|/)(?:\.[^/.]+|CODEOWNERS|skills-lock\.json|agents\.(?:lock|toml)|pyvenv\.cfg|conda-meta/history"
    r"|\.[^/]+/(?:settings|config)[^/]*)$"
)


class Entry(NamedTuple):
    mode: str
    id: str


Tree = Mapping[str, Entry]  # The key is the path.
ReadBlobs = Callable[[Collection[str]], Mapping[str, bytes]]


def may_hold_skills(tree: Tree) -> bool:
    """Judges by the paths alone."""
    return any(_marks_a_folder(path) or _AMONG_SKILLS.search(path) for path in tree)


def files_read(tree: Tree, whole_folder: str | None, has_skills: bool, read: ReadBlobs) -> Tree:
    """Returns the files to fetch. `has_skills` counts past skills too, since their history needs the ignore rules."""
    submodules = {path for path, entry in tree.items() if entry.mode == SUBMODULE}
    if not has_skills and not submodules and whole_folder is None:
        return {path: entry for path, entry in tree.items() if is_project_file(path) and entry.mode != LINK}
    marked = list(filter(_marks_a_folder, tree))
    links, marketplaces = _links_and_marketplaces(tree, marked, read)
    folders = _whole_folders(marked, marketplaces, links)
    if whole_folder is not None:
        folders.add(whole_folder)

    wanted = {*submodules, *marked, *filter(is_project_file, tree)}
    wanted.update(filter(_AMONG_SKILLS.search, tree), filter(_BESIDE_SKILLS.search, tree))
    wanted |= _licences_above(folders | submodules, tree)
    wanted |= _real_paths(folders, links)
    wanted = _with_link_targets(wanted, links)
    return {path: entry for path, entry in tree.items() if path in links or _is_under(path, wanted)}


def _links_and_marketplaces(tree: Tree, marked: list[str], read: ReadBlobs) -> tuple[dict[str, str], dict[str, bytes]]:
    """Returns each link's target and each marketplace's manifest, by path. They are read together, to fetch once."""
    link_paths = [path for path, entry in tree.items() if entry.mode == LINK]
    manifest_paths = list(filter(_is_marketplace, marked))
    blobs = read([tree[path].id for path in (*link_paths, *manifest_paths)])
    links = {path: blobs[tree[path].id].decode(errors="surrogateescape") for path in link_paths}
    marketplaces = {}
    for path in manifest_paths:
        if entry := tree.get(_resolved(path, links) or ""):
            marketplaces[path] = blobs.get(entry.id) or read([entry.id])[entry.id]
    return links, marketplaces


def _whole_folders(marked: list[str], marketplaces: Mapping[str, bytes], links: Mapping[str, str]) -> set[str]:
    """The folders of skills and plugins are read with all that they hold."""
    folders = {_folder_of(path) for path in marked if not _is_marketplace(path)}
    for path, manifest in marketplaces.items():
        folders.update(_plugin_folders(_folder_of(path), manifest))
    # A linked folder of manifests makes a plugin or a marketplace of the folder that it is in.
    return folders | {_folder_of(f"{path}/plugin.json") for path in links if path.endswith(MANIFEST_FOLDERS)}


def _licences_above(folders: set[str], tree: Tree) -> set[str]:
    above = {parent for path in folders for parent in path_and_parents(path)}
    return {path for path in tree if _is_licence_in(path, above)}


def _with_link_targets(wanted: set[str], links: Mapping[str, str]) -> set[str]:
    """Adds what the wanted links lead to, which may hold further links."""
    unfollowed = set(links)
    while reached := {path for path in unfollowed if _is_under(path, wanted)}:
        unfollowed -= reached
        wanted = wanted | _real_paths(reached, links)
    return wanted


def _real_paths(paths: set[str], links: Mapping[str, str]) -> set[str]:
    return {real for path in paths if (real := _resolved(path, links)) is not None}


def _is_under(path: str, wanted: set[str]) -> bool:
    return not wanted.isdisjoint(path_and_parents(path))


def _is_marketplace(path: str) -> bool:
    return path.endswith("marketplace.json")


def _marks_a_folder(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.lower() in SKILL_FILE_NAMES or name in _MANIFESTS


def _folder_of(file: str) -> str:
    """Returns the folder that a skill's file or a manifest describes."""
    folder, _, name = file.rpartition("/")
    inner = next((each for each in MANIFEST_FOLDERS if name in _MANIFESTS and f"/{folder}".endswith(f"/{each}")), "")
    return folder.removesuffix(inner).rstrip("/")


def _plugin_folders(top: str, manifest: bytes) -> Iterator[str]:
    with suppress(ManifestError):
        data = parse_manifest(manifest).data
        root = text_of(mapping_of(data.get("metadata")).get("pluginRoot"))
        for entry in list_of(data.get("plugins")):
            source = plugin_source_of(mapping_of(entry).get("source"))
            for typed in (source.local, posixpath.join(root, source.local)) if source and source.local else ():
                if (path := inner_path(typed)) is not None:
                    yield posixpath.join(top, path).rstrip("/")


def _is_licence_in(path: str, folders: set[str]) -> bool:
    folder, _, name = path.rpartition("/")
    return folder in folders and bool(LICENCE_NAME.fullmatch(name))


def _resolved(path: str, links: Mapping[str, str]) -> str | None:
    """Returns where the path really leads, or None if it leaves the repository or goes round in a circle."""
    done: list[str] = []
    waiting, followed = path.split("/")[::-1], 0
    while waiting:
        name = waiting.pop()
        target = links.get("/".join([*done, name]))
        if target is not None:
            if target.startswith("/") or (followed := followed + 1) > _MOST_LINKS_FOLLOWED:
                return None
            waiting += target.split("/")[::-1]
        elif name == "..":
            if not done:
                return None
            done.pop()
        elif name not in ("", "."):
            done.append(name)
    return "/".join(done)
