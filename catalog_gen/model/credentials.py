"""The credentials in a file, and the file without them."""

from msgspec import Struct


class Credential(Struct, frozen=True, cache_hash=True):
    line: int
    kind: str  # the scanner's name for a provider's token; empty for a secret in a server's or a hook's declaration


class Masked(Struct, frozen=True, cache_hash=True):
    data: bytes = b""  # what is shown in the file's place; empty if it has no credential
    credentials: tuple[Credential, ...] = ()
