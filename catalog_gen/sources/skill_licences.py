"""Finds the licence file that covers a skill."""

import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from catalog_gen.model.skills import LICENCE_NAME, Bundle, Licence, Skill
from catalog_gen.model.sources import Source
from catalog_gen.parse.decode import decode
from catalog_gen.sources.export import ExportReader
from catalog_gen.text import one_line

# Only a title counts: any licence may mention another further down.
_TITLE = re.compile(
    r"(?:The )?(?:(MIT|ISC|BSD \d-Clause) Licen[cs]e\b(?! with| \+| and| Modified)"
    r"|((?:Apache|Mozilla Public|GNU (?:Affero |Lesser )?General Public) License,? (?:Version )?\d(?:\.\d)?))",
    re.I,
)


@dataclass
class Licences:
    reader: ExportReader
    _above: dict[tuple[Source, str], Licence | None] = field(default_factory=dict)

    def of(self, skill: Skill, bundle: Bundle) -> Licence | None:
        """Returns the nearest licence. The one above a folder is cached, since its siblings share it."""
        if own := _first((file.path, file.data) for file in bundle.files if not file.folder):
            return Licence(own[0], _kind(own[1]))
        key = skill.source, os.path.dirname(skill.real_folder)
        if key not in self._above:
            self._above[key] = self._from_above(skill)
        return self._above[key]

    def _from_above(self, skill: Skill) -> Licence | None:
        if not (found := _first(self.reader.licences_above(skill.source, skill.real_folder))):
            return None
        real = os.path.join(self.reader.top(skill.source, skill.real_folder), found[0])
        return Licence(found[0], _kind(found[1]), real, self.reader.histories.view_url(skill.source, real))


def _first(files: Iterable[tuple[str, bytes]]) -> tuple[str, bytes] | None:
    for path, data in files:
        name = posixpath.basename(path)
        if LICENCE_NAME.fullmatch(name) and not name.lower().startswith("notice"):
            return path, data
    return None


def _kind(data: bytes) -> str:
    title = _TITLE.match(one_line(decode(data)[0][:500]).lstrip("#* "))
    return title[1] or title[2] if title else ""
