"""Originals, which are published for others, and how each copy in an agent's folder compares with its original."""

from typing import Literal

from msgspec import Struct

from catalog_gen.model.history import Version

CopyStatus = Literal["current", "outdated", "edited", "removed", "unknown"]
Sketch = tuple[int, ...]  # The smallest hashes of a text's word pairs, in order.


class InstallRecord(Struct, frozen=True, cache_hash=True):
    """What an installer wrote down about a copy. It holds no credential and no local path, so it may be shown."""

    installer: Literal["skills", "gh", "dotagents"]
    name: str  # The original's name.
    repository: str = ""  # It is a name such as `acme/skills`, or empty for a folder or a site.

    @property
    def program(self) -> str:
        return {"skills": "`npx skills`", "gh": "`gh skill`"}.get(self.installer, f"`{self.installer}`")


class TextPrint(Struct, frozen=True):
    """A fingerprint that identifies one version of a skill file."""

    name: str
    content: str  # This digest survives the rewriting that installers and the export do.
    sketch: Sketch


class Original(Struct, frozen=True, cache_hash=True):
    """A skill that copies can be traced to: a current one, a removed one, or an entry of a published catalog."""

    name: str
    id: str = ""  # It is empty if the skill was removed.
    repository: str = ""  # The repository's name.
    url: str = ""  # The repository's address.
    removed_on: str = ""
    former_names: tuple[str, ...] = ()
    description: str = ""
    digests: tuple[str, ...] = ()  # The digests of today's files: all of them, and those that installers copy.
    content_digest: str = ""
    metadata_keys: tuple[str, ...] = ()
    versions: tuple[Version, ...] = ()  # The newest is first. A published catalog gives only their ids.
    # The first is today's, and the rest match `versions`. An unknown one is empty.
    content_versions: tuple[str, ...] = ()
    sketches: tuple[Sketch, ...] = ()  # Only versions whose texts differ much have one each.


class CopyOrigin(Struct, frozen=True):
    """Where a copy came from. An `unknown` one has only its installer's record to go by.

    A copy that was edited stays `edited` once its original is removed.
    """

    status: CopyStatus
    original: Original | None = None
    record: InstallRecord | None = None
    version: Version | None = None  # The earlier version that the copy equals or was edited from, if that is known.
    behind: int = 0  # How many versions have come since that one.

    @property
    def is_faithful(self) -> bool:
        """Returns whether the copy equals some version of an original that is still published."""
        return self.status in ("current", "outdated")

    @property
    def id(self) -> str:
        return self.original.id if self.original else ""

    @property
    def name(self) -> str:
        known = self.original or self.record
        return known.name if known else ""

    @property
    def repository(self) -> str:
        known = self.original or self.record
        return known.repository if known else ""
