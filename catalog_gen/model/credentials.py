"""The credentials that were found in a file, and the file with them masked."""

from msgspec import Struct

LOCAL_PATH = "local-path"  # It is masked like a credential, but is nobody's fault.


class Credential(Struct, frozen=True, cache_hash=True):
    line: int
    kind: str  # the scanner's name for a provider's token; empty for a literal secret


class Masked(Struct, frozen=True, cache_hash=True):
    data: bytes = b""  # what is shown in the file's place; empty if it has no credential
    credentials: tuple[Credential, ...] = ()
