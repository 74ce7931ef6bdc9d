"""A zip of each skill, and the `.well-known/agent-skills` indexes that installers read."""

import hashlib
import io
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Bundled
from catalog_gen.model.urls import WELL_KNOWN
from catalog_gen.query.install.copy_commands import installer_names, is_served
from catalog_gen.render.formats import to_json
from catalog_gen.sources.bundle import content_of
from catalog_gen.text import shorten

_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"


@dataclass(frozen=True)
class Archives:
    snapshot: Bundled
    _digests: dict[Skill, str] = field(default_factory=dict)

    def has_zip(self, skill: Skill) -> bool:
        return self.snapshot.bundles[skill.id].has_zip and skill.id not in self.snapshot.retired

    def zip(self, skill: Skill) -> bytes:
        members = [(skill.location.file_name, skill.document.data, False)]
        members += [(file.path, content_of(file), file.executable) for file in self.snapshot.bundles[skill.id].files]
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, data, executable in members:
                member = zipfile.ZipInfo(path)  # dated 1980, whenever it is built
                member.create_system, member.external_attr = 3, (0o100755 if executable else 0o100644) << 16
                archive.writestr(member, data, zipfile.ZIP_DEFLATED, 3)
        self._digests[skill] = hashlib.sha256(buffer.getvalue()).hexdigest()
        return buffer.getvalue()

    def index_files(self, folder: str, skills: Iterable[Skill]) -> dict[str, Callable[[], bytes]]:
        """What lets `npx skills add SITE/FOLDER` install these skills, and download no others."""
        served = [skill for skill in skills if is_served(self.snapshot, skill)]
        to_zips = f"{'../' * (folder.count('/') + 3)}{WELL_KNOWN}/" if folder else ""
        path = f"{folder}/{WELL_KNOWN}/index.json".lstrip("/")
        return {path: partial(self._index, served, to_zips)} if served or not folder else {}

    def _index(self, skills: list[Skill], to_zips: str) -> bytes:
        entries = []
        for skill, name in installer_names(skills).items():
            if skill not in self._digests:
                self.zip(skill)
            description = skill.facts.description
            if len(description.encode("utf-16-le")) > 2048:  # The installer counts as JavaScript does.
                description = shorten(description, 1024 if description.isascii() else 512)
            entry = {"name": name, "description": description, "type": "archive", "url": f"{to_zips}{skill.id}.zip"}
            entries.append(entry | {"digest": f"sha256:{self._digests[skill]}"})
        return to_json({"$schema": _SCHEMA, "skills": entries}).encode()
