"""Which repositories of an `org` source were read, and which were left out."""

from msgspec import Struct

from catalog_gen.model.settings import HostKind


class Organisation(Struct, frozen=True):
    name: str
    url: str  # It has no credentials.
    seen: int  # How many repositories the host listed.
    named: int  # How many were chosen, but read under another source.
    read: int = 0
    unreachable: int = 0
    with_skills: int = 0  # How many of those that were read have a skill or a plugin.
    kind: HostKind | None = None

    @property
    def without_skills(self) -> int:
        return self.read - self.with_skills

    @property
    def left_out(self) -> int:
        """Counts the repositories that are archived, forked or empty, or not chosen by `repositories` and `topic`."""
        return self.seen - self.named - self.read - self.unreachable
