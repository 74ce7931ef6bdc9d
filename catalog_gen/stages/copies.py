"""Traces the skills in agents' folders to their originals."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from catalog_gen.analyse.origins.originals import original_here, originals_elsewhere, removed_original
from catalog_gen.analyse.origins.tracer import Tracer
from catalog_gen.analyse.origins.unpublished import alike_skills
from catalog_gen.analyse.published import PublishedSkills
from catalog_gen.memo import Memo
from catalog_gen.model.index import RemovedEntry
from catalog_gen.model.origins import CopyOrigin, InstallRecord, Original
from catalog_gen.model.skills import SKILL_FILE, Skill
from catalog_gen.model.snapshot import Bundled, Compared, fields_of
from catalog_gen.parse.records import Records
from catalog_gen.sources.install_records import InstallRecords
from catalog_gen.sources.reader import Reader


def compare(
    bundled: Bundled, reader: Reader, records: Records, memo: Memo, removed_elsewhere: Sequence[RemovedEntry]
) -> Compared:
    publishing, installers = PublishedSkills(bundled), InstallRecords(reader.disk)
    published = [skill for skill in bundled.listed if skill in publishing and not skill.source.install]
    offered = {skill.id for skill in bundled.listed if skill.source.discovered and publishing.is_offered(skill)}
    installed = _possible_copies(bundled, publishing, published, offered)
    install_records = {skill.id: record for skill in installed if (record := installers.of(skill))}
    tracing = _Tracing(bundled, reader, records, memo, install_records)
    tracing.trace(installed, published, originals_elsewhere(bundled.elsewhere, removed_elsewhere))
    shared = tracing.trace_to_shared(installed, offered)
    copy_of = _copy_of(bundled, records, tracing.origins, installed, offered)
    return Compared(
        **fields_of(Bundled, bundled),
        published=tuple(skill.id for skill in (*published, *shared)),
        origins=tracing.origins,
        copy_of=copy_of,
        copies=_copies(bundled, copy_of),
        install_records=install_records,
        record_findings=tuple(installers.findings),
    )


def _possible_copies(
    bundled: Bundled, publishing: PublishedSkills, published: list[Skill], offered: set[str]
) -> list[Skill]:
    """A repository's own build of a skill that it publishes is a variant, and not a copy."""
    own = {(skill.repository, skill.name) for skill in (*published, *bundled.each(offered))}
    unpublished = (skill for skill in bundled.listed if skill not in publishing)
    return [skill for skill in unpublished if skill.id in offered or (skill.repository, skill.name) not in own]


@dataclass
class _Tracing:
    """Collects the origin of each copy, over several rounds of possible originals."""

    bundled: Bundled
    reader: Reader
    records: Records
    memo: Memo
    install_records: Mapping[str, InstallRecord]
    origins: dict[str, CopyOrigin] = field(default_factory=dict)

    def trace(self, skills: list[Skill], among: list[Skill], elsewhere: list[Original]) -> None:
        bundled = self.bundled
        is_needed = skills and len({skill.repository for skill in (*skills, *among)}) > 1  # Otherwise no log is read.
        here = originals_of(among, bundled, self.reader, self.records, self.memo) if is_needed else []
        tracer = Tracer(here + elsewhere, self.records)
        for skill in skills:
            origin = tracer.origin(skill, bundled.bundles[skill.id], self.install_records.get(skill.id))
            original = bundled.skills.get(origin.id) if origin else None
            if origin and not (original and original.repository == skill.repository):
                self.origins[skill.id] = origin

    def trace_to_shared(self, installed: list[Skill], offered: set[str]) -> list[Skill]:
        """A skill that is a copy of none may itself be meant for others. Traces the rest to those, and returns them."""
        shared: list[Skill] = []
        for is_discovered in (False, True):  # The skills of named sources have the first claim.
            own_work = (s for s in installed if s.id not in self.origins and s.source.discovered == is_discovered)
            more = [skill for skill in own_work if skill.id in offered or _is_shared(self.bundled, skill)]
            if not more:
                continue
            shared += more
            spared = {skill.id for skill in shared}
            if is_discovered:
                spared.update(self.bundled.collected)
            left = [skill for skill in installed if skill.id not in spared and not self._has_original(skill)]
            self.trace(left, more, [])
        return shared

    def _has_original(self, skill: Skill) -> bool:
        return skill.id in self.origins and bool(self.origins[skill.id].original)


def _copy_of(
    bundled: Bundled, records: Records, origins: Mapping[str, CopyOrigin], installed: list[Skill], offered: set[str]
) -> dict[str, str]:
    """Maps each copy's id to its original's. Similar skills with no known original are mapped to the first of them."""
    copy_of = {id: origin.id for id, origin in origins.items() if origin.id in bundled.precedence}
    traced = {*copy_of, *copy_of.values(), *offered}
    untraced = [skill for skill in installed if skill.id not in traced and bundled.primary(skill) is skill]
    for first, *others in alike_skills(untraced, bundled.bundles, records):
        copy_of |= {skill.id: first.id for skill in others}
    return copy_of


def _copies(bundled: Bundled, copy_of: dict[str, str]) -> dict[str, tuple[str, ...]]:
    copies = defaultdict(list)
    for id, original in copy_of.items():
        if bundled.primary(bundled.skills[id]).id == id:
            copies[original].append(id)
    return {original: tuple(ids) for original, ids in copies.items()}


def _is_shared(bundled: Bundled, skill: Skill) -> bool:
    """Returns whether a collection ships the skill, or an agent's folder only links to it in a library's layout."""
    in_library = any(each.tier == "library" and each.path.startswith("skills/") for each in skill.locations)
    return in_library or skill.id in bundled.collected


def version_texts(compared: Compared, records: Records) -> dict[str, bytes]:
    """Returns the texts of earlier versions, masked, since one may hold a credential that was later removed."""
    versions = {each.version.id: each.version.data for each in compared.origins.values() if each.version}
    return {id: records.masked(SKILL_FILE, data).data or data for id, data in versions.items() if data}


def originals_of(among: list[Skill], bundled: Bundled, reader: Reader, records: Records, memo: Memo) -> list[Original]:
    """Returns these skills as originals, primary copies first, then the skills that their repositories removed."""
    histories = reader.histories()
    published = sorted(among, key=lambda skill: (skill.source.third_party, bundled.primary(skill) is not skill))
    repositories = {skill.repository.key: skill.repository for skill in published}
    urls = {key: histories.hosts.web_url(histories.work_tree(each, "").url) for key, each in repositories.items()}
    skills = bundled.skills.values()
    pasts = histories.pasts(skills, bundled.bundles, reader.discovery, published) if bundled.settings.history else []
    versions = {id: each for past in pasts for id, each in past.versions.items()}

    def original(skill: Skill) -> Original:
        bundle, url = bundled.bundles[skill.id], urls[skill.repository.key]
        return memo(original_here, records, skill, bundle, versions.get(skill.id, ()), url)

    found = list(map(original, published))
    # A skill that a picked source has lost may never have been included.
    picked = {bundled.sources[id].repository.key for id in bundled.not_included}
    for former in (former for past in pasts for former in past.former):
        key, was_published = former.repository, not reader.disk.privacy.places.split(former.path)
        is_removed = not former.now and former.id in versions and former.id not in bundled.skills
        if is_removed and was_published and key in repositories and key not in picked:
            found.append(
                memo(removed_original, records, former, versions[former.id], repositories[key].name, urls[key])
            )
    return found
