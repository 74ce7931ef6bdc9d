"""Names a state of a skill's files, so that an installed copy can be compared with what git once held."""

import hashlib
from collections.abc import Mapping


def version_of(blobs: Mapping[str, str]) -> str:
    """Makes a version id from git's id for each published file, keyed by its path in the skill's folder.

    The skill file counts too.
    """
    listing = "\0".join(f"{path}\0{blob}" for path, blob in sorted(blobs.items()))
    return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()[:12]
