"""The interface through which the analysis reads files. `sources/` implements it, and records each request."""

from typing import Protocol


class Files(Protocol):
    """Gives read-only access to files and folders, by their absolute paths."""

    def real(self, path: str) -> str: ...

    def exists(self, path: str) -> bool: ...

    def is_folder(self, path: str) -> bool: ...

    def is_file(self, path: str) -> bool: ...

    def names(self, folder: str) -> list[str]:
        """Returns the names in a folder, sorted. A folder that cannot be read has none."""

    def read_found(self, file: str, limit: int) -> bytes:
        """Reads a file whose content may be shown, such as a manifest. Raises OSError, also if it is private."""

    def read_setting(self, file: str, limit: int) -> bytes:
        """Reads an agent's settings file, which may be git-ignored or linked and is never shown. Raises OSError."""


class TooLargeError(OSError):
    pass


class WithheldError(OSError):
    """The privacy rules refuse the path."""
