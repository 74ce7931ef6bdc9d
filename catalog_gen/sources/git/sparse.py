"""Chooses the files of a commit that the catalog reads. Only those are fetched and checked out."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from catalog_gen.agents.project_files import is_project_file
from catalog_gen.model.skills import CAPABILITY_FILES, LICENCE_NAME
from catalog_gen.parse.manifests.plugins import MANIFEST_FOLDERS, plugin_source_of
from catalog_gen.parse.manifests.read import ManifestError, list_of, mapping_of, parse_manifest, text_of
from catalog_gen.paths import inner_path

LINK, SUBMODULE = "120000", "160000"
SKILL_FILES = ("skill.md", *CAPABILITY_FILES)  # in any case
_MANIFESTS = ("plugin.json", "marketplace.json")
_MOST_LINKS_FOLLOWED = 40
# What may be a misnamed or misplaced skill, or a link that was committed as text.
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


Tree = Mapping[str, Entry]  # by path
ReadBlobs = Callable[[Collection[str]], Mapping[str, bytes]]


def may_hold_skills(tree: Tree) -> bool:
    """By names alone."""
    return any(_marks_a_folder(path) or _AMONG_SKILLS.search(path) for path in tree)


def files_read(tree: Tree, whole_folder: str | None, has_skills: bool, read: ReadBlobs) -> Tree:
    """`has_skills` also counts those of the past, since their history needs the ignore rules."""
    submodules = {path for path, entry in tree.items() if entry.mode == SUBMODULE}
    if not has_skills and not submodules and whole_folder is None:
        return {path: entry for path, entry in tree.items() if is_project_file(path) and entry.mode != LINK}
    link_paths = [path for path, entry in tree.items() if entry.mode == LINK]
    marked = list(filter(_marks_a_folder, tree))
    markets = [path for path in marked if path.endswith("marketplace.json")]
    blobs = read([tree[path].id for path in (*link_paths, *markets)])
    links = {path: blobs[tree[path].id].decode(errors="surrogateescape") for path in link_paths}

    wanted = {*submodules, *filter(_AMONG_SKILLS.search, tree), *filter(_BESIDE_SKILLS.search, tree)}
    wanted |= {*filter(is_project_file, tree), *marked}
    folders = {_folder_of(path) for path in marked if path not in markets}
    for path in markets:
        if entry := tree.get(_resolved(path, links) or ""):
            data = blobs.get(entry.id) or read([entry.id])[entry.id]
            folders.update(_plugin_folders(_folder_of(path), data))
    if whole_folder is not None:
        folders.add(whole_folder)
    # A linked folder of manifests makes a plugin or a marketplace of the folder that it is in.
    folders |= {_folder_of(f"{path}/plugin.json") for path in links if path.endswith(MANIFEST_FOLDERS)}
    above = {parent for path in (*folders, *submodules) for parent in _path_and_parents(path)}
    wanted |= {path for path in tree if _is_licence_in(path, above)}
    wanted |= {real for folder in folders if (real := _resolved(folder, links)) is not None}

    unfollowed = set(links)
    while reached := {path for path in unfollowed if not wanted.isdisjoint(_path_and_parents(path))}:
        unfollowed -= reached
        wanted |= {real for path in reached if (real := _resolved(path, links)) is not None}
    return {p: entry for p, entry in tree.items() if p in links or not wanted.isdisjoint(_path_and_parents(p))}


def _marks_a_folder(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name.lower() in SKILL_FILES or name in _MANIFESTS


def _folder_of(file: str) -> str:
    """The folder that a skill's file or a manifest describes."""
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


def _path_and_parents(path: str) -> Iterator[str]:
    yield path
    while path:
        path = path.rpartition("/")[0]
        yield path


def _resolved(path: str, links: Mapping[str, str]) -> str | None:
    """Where the path really leads. None if that is out of the repository, or round in a circle."""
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
