"""A zip of each skill, and the `.well-known/agent-skills` indexes that installers read."""

import hashlib
import io
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from catalog_gen.analyse.published import PublishedSkills, part_of
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Bundled
from catalog_gen.model.urls import WELL_KNOWN
from catalog_gen.query.install.copy_commands import installer_names, is_served
from catalog_gen.render.formats import to_json
from catalog_gen.sources.bundle import content_of
from catalog_gen.text import shorten, slug

_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"


@dataclass(frozen=True)
class Archives:
    snapshot: Bundled
    _digests: dict[Skill, str] = field(default_factory=dict)

    def has_zip(self, skill: Skill) -> bool:
        return self.snapshot.bundles[skill.id].has_zip and skill.id not in self.snapshot.withheld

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
        """Returns the index that lets `npx skills add SITE/FOLDER` install these skills, and download no others."""
        names = self._names(skills)
        to_zips = f"{'../' * (folder.count('/') + 3)}{WELL_KNOWN}/"
        return {f"{folder}/{WELL_KNOWN}/index.json": partial(self._index, names, to_zips)} if names else {}

    def site_index(self) -> bytes:
        """Returns the installer's index for the whole site.

        Published skills choose their names first, and discovered ones last.
        """
        named = part_of(self.snapshot, discovered=False)
        published = PublishedSkills(named)
        own = [
            skill
            for skill in named.active
            if skill not in published and not _is_variant_of_published(named, skill, published)
        ]
        names = self._names(published.active)
        taken = set(names.values())
        among_all = self._names([*published.active, *own])
        names |= {skill: name for skill, name in among_all.items() if skill not in names and name not in taken}
        # The name of a skill that is broken or withheld is not free either.
        taken = {*names.values(), *(slug(skill.name) for skill in named.skills.values())}
        found = part_of(self.snapshot, discovered=True).active
        others = self._names(skill for skill in found if slug(skill.name) not in taken)
        names |= {skill: name for skill, name in others.items() if name not in taken}
        return self._index(dict(sorted(names.items(), key=lambda pair: (pair[0].facts.priority, pair[0].name))), "")

    def _names(self, skills: Iterable[Skill]) -> dict[Skill, str]:
        return installer_names([skill for skill in skills if is_served(self.snapshot, skill)])

    def _index(self, names: dict[Skill, str], to_zips: str) -> bytes:
        entries = []
        for skill, name in names.items():
            if skill not in self._digests:
                self.zip(skill)
            description = skill.facts.description
            if len(description.encode("utf-16-le")) > 2048:  # The installer counts as JavaScript does.
                description = shorten(description, 1024 if description.isascii() else 512)
            entry = {"name": name, "description": description, "type": "archive", "url": f"{to_zips}{skill.id}.zip"}
            entries.append(entry | {"digest": f"sha256:{self._digests[skill]}"})
        return to_json({"$schema": _SCHEMA, "skills": entries}).encode()


def _is_variant_of_published(catalog: Bundled, skill: Skill, published: PublishedSkills) -> bool:
    """Returns whether the skill is only a variant of one that its repository publishes."""
    overridden = catalog.each(catalog.precedence[skill.id].overrides)
    return any(other in published and catalog.precedence[other.id].variant_of == skill.id for other in overridden)
