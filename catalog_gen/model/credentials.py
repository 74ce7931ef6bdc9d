"""The credentials that were found in a file, and the file with them masked."""

from msgspec import Struct

LOCAL_PATH = "local-path"  # It is masked like a credential, but is nobody's fault.


class Credential(Struct, frozen=True, cache_hash=True):
    line: int
    kind: str  # The scanner's name for a provider's token. It is empty for a literal secret.


class Masked(Struct, frozen=True, cache_hash=True):
    data: bytes = b""  # The text to show in the file's place. It is empty if the file has no credential.
    credentials: tuple[Credential, ...] = ()
