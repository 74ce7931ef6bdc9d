"""What a skill or a plugin runs, and where that is written. Paths are inside its folder."""

from typing import Literal

from msgspec import Struct

from catalog_gen.model.texts import HiddenKind, Span

RunKind = Literal["inline-command", "hook", "tool", "script"]


class Run(Struct, frozen=True, cache_hash=True):
    kind: RunKind
    subject: str  # The command, the tool, or the script's path.
    path: str
    line: int
    event: str = ""  # A hook's event, with its matcher.
    is_example: bool = False  # It is an inline command that Markdown shows inside a code block or span.

    @property
    def text(self) -> str:
        return f"{self.event}: {self.subject}" if self.event else self.subject


class Occurrence(Struct, frozen=True, cache_hash=True):
    text: str
    path: str
    line: int
    in_comment: bool = False


class Hidden(Struct, frozen=True, cache_hash=True):
    text: str  # The text that rendering leaves out, or a sentence about the invisible characters.
    path: str
    span: Span
    kind: HiddenKind

    @property
    def is_invisible(self) -> bool:
        return self.kind == "invisible"


class Runs(Struct, frozen=True, cache_hash=True):
    items: tuple[Run, ...] = ()
    hosts: tuple[Occurrence, ...] = ()  # Each host is listed once, where it is likeliest to be contacted.
    piped_downloads: tuple[Occurrence, ...] = ()
    unknown: tuple[str, ...] = ()  # The files that are neither code, nor prose, pictures, fonts or plain data.
    unsearched: tuple[str, ...] = ()  # Binary code, and binary files of unknown kind.
    is_partial: bool = False  # Some of the folder was not read.
    named: frozenset[str] = frozenset()  # The files that a hook, a server or an inline command names.
    reached: frozenset[str] = frozenset()  # The other code that those files name in turn.

    @property
    def is_instructions_only(self) -> bool:
        return not (self.items or self.piped_downloads or self.unknown or self.is_partial)

    @property
    def host_names(self) -> tuple[str, ...]:
        return tuple(host.text for host in self.hosts)
