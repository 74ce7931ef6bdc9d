"""Findings: the errors, warnings and notes that `check` reports."""

from typing import Literal, get_args

from msgspec import Struct

from catalog_gen.model.remedies import Remedy
from catalog_gen.model.sources import Repository
from catalog_gen.model.texts import Span

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
# The gravest first: it does not load, the wrong copy runs, it runs something, it misleads the model, it is untidy.
Consequence = Literal["load", "copy", "runs", "misleads", "tidy"]
CONSEQUENCES: tuple[Consequence, ...] = get_args(Consequence)


class Finding(Struct, frozen=True, cache_hash=True):
    rule: str
    severity: Severity
    repository: Repository
    file: str  # relative to the repository
    span: Span
    message: str
    remedy: Remedy
    skill: str = ""  # its id
    consequence: Consequence = "tidy"
    is_rejection: bool = False  # an agent finds the skill or plugin and refuses it, whichever rule says so
    field: str = ""  # the one that a house rule is about
    caused_by: str = ""  # the id of another skill, without which there would be no finding
    others: tuple[str, ...] = ()  # the ids of the other skills that have this problem too, and whose owners it concerns
    plugin: str = ""  # the name of the plugin that it is about, where the file may declare several
    parts: tuple["Finding", ...] = ()  # the findings of one file that it stands for, where it gives their count

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def path(self) -> str:
        return self.repository.show(self.file)
