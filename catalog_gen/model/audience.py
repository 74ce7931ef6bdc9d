"""Who can read what is about to be published, and who can read the repository that it comes from."""

from dataclasses import dataclass
from typing import Literal

Visibility = Literal["public", "private", "unknown"]


@dataclass(frozen=True)
class Audience:
    to: Visibility
    repository: Visibility = "unknown"
    repository_url: str = ""  # Its host is asked if nobody has said whether the repository is public.
