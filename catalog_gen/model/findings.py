"""Findings: the errors, warnings and notes that `check` reports."""

from typing import Literal, get_args

from msgspec import Struct

from catalog_gen.model.remedies import Remedy
from catalog_gen.model.sources import Repository
from catalog_gen.model.texts import Span

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
# Gravest first: a skill does not load, the wrong copy runs, it runs something, it misleads, it is untidy.
Consequence = Literal["load", "copy", "runs", "misleads", "tidy"]
CONSEQUENCES: tuple[Consequence, ...] = get_args(Consequence)


class Finding(Struct, frozen=True, cache_hash=True):
    rule: str
    severity: Severity
    repository: Repository
    file: str  # It is relative to the repository.
    span: Span
    message: str
    remedy: Remedy
    skill: str = ""  # The skill's id.
    consequence: Consequence = "tidy"
    is_rejection: bool = False  # An agent finds the skill or plugin and refuses it.
    field: str = ""  # The frontmatter field that a house rule is about.
    caused_by: str = ""  # The id of another skill, without which there would be no finding.
    others: tuple[str, ...] = ()  # The ids of the other skills that have this problem too.
    plugin: str = ""  # The plugin's name, since one file may declare several.
    agent: str = ""  # The agent's id, if the finding holds for one agent only.
    parts: tuple["Finding", ...] = ()  # If this finding sums up many in one file, these are all of them.

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def path(self) -> str:
        return self.repository.show(self.file)
