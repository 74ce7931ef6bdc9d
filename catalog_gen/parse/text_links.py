"""Recognises symbolic links that were checked out as text files, as git does without `core.symlinks`."""

import re

LONGEST_LINK = 1024
# Without a leading `./` or `../`, words with spaces are more likely a sentence than a path.
_PATH = re.compile(r"\.\.?/[^\x00-\x1f]*|[\w.@/-]+")


def link_target(data: bytes, suffix: str = "") -> str:
    """Returns the file's content if it is just a relative path that ends in `suffix`, and otherwise ""."""
    text = data.decode(errors="replace").strip() if len(data) <= LONGEST_LINK else ""
    return text if _PATH.fullmatch(text) and not text.startswith("/") and text.lower().endswith(suffix) else ""


def link_problem(target: str) -> str:
    return f"It is a symlink to `{target}` that was checked out as a text file, so no agent follows it."
