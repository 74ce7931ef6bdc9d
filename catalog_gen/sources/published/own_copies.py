"""Tells a published catalog's copies of the sources at hand from the skills of other repositories."""

import os
import re
from collections import defaultdict
from collections.abc import Collection

from catalog_gen.git_urls import repository_name, web_url
from catalog_gen.model.index import Index, SkillEntry
from catalog_gen.model.sources import THIS_REPOSITORY, Repository, WorkTree
from catalog_gen.sources.base.changes import commits_present
from catalog_gen.sources.reader import Reader


def skills_elsewhere(index: Index, reader: Reader) -> tuple[SkillEntry, ...]:
    groups = defaultdict(list)
    for entry in (*index.skills, *index.shadowed):
        groups[entry.repository or "", entry.repository_url or "", entry.commit or ""].append(entry)
    commits = {commit for _, _, commit in groups if re.fullmatch(r"[0-9a-f]{40,64}", commit)}
    for repository in dict.fromkeys(source.repository for source in reader.discovery.sources):
        tree = reader.histories().work_tree(repository, "")
        web = reader.histories().hosts.web_url(tree.url)
        # A fork, a mirror or a clone with no remote has another address, and the same commits.
        present = commits_present(repository, commits) if repository.kind == "local" and tree.commit else {tree.commit}
        here = {(skill.path, skill.name) for skill in reader.skills() if skill.repository == repository}
        for key, entries in list(groups.items()):
            if (key[2] and key[2] in present) or _is_same(repository, tree, web, here, entries):
                del groups[key]
    return tuple(entry for entries in groups.values() for entry in entries)


def _is_same(
    repository: Repository, tree: WorkTree, web: str, here: Collection[tuple[str, str]], entries: list[SkillEntry]
) -> bool:
    name, url = entries[0].repository or "", entries[0].repository_url or ""
    if web_url(url) and web:
        return _address(url) == _address(web)
    if name == THIS_REPOSITORY:  # Every catalog calls its own that.
        return 2 * sum((entry.path, entry.name) in here for entry in entries) > len(entries)
    known = repository.name, os.path.basename(repository.root), repository_name(tree.url).rpartition("/")[2]
    return bool(name) and (name in known or name.rpartition("/")[2] in known)


def _address(url: str) -> str:
    """Returns an address that is the same for a repository's SSH and HTTPS URLs."""
    return re.sub(r"^\w+://([^/:]*)(:\d+)?", r"\1", web_url(url)).lower()
