"""Lists the files that somebody who clones a source's repository would check out."""

import os

from catalog_gen.model.sources import Source
from catalog_gen.sources.git.program import ask_git


def paths_in_clone(source: Source) -> list[str]:
    """Lists the paths in a clone, with those that are about to be committed. The list is empty outside git."""
    root, checkout = source.repository.root, source.repository.checkout
    if checkout:
        listed = ask_git("--git-dir", checkout.git_dir, "ls-tree", "-rz", "--name-only", "--full-tree", checkout.commit)
    elif os.path.lexists(os.path.join(root, ".git")):
        listed = ask_git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=root)
    else:
        return []
    return [path.rstrip("/") for path in listed.split("\0") if path]
