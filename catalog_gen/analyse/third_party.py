"""Sources that the team cannot edit: which findings matter there, and what the team can do about them."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from catalog_gen.model import rules
from catalog_gen.model.findings import Consequence, Finding
from catalog_gen.model.remedies import Remedy
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog, Related
from catalog_gen.model.sources import Repository, Source
from catalog_gen.paths import folders_above

_LEAVE_OUT = "leave it out with `exclude`, or with the source's `include`"


class SourceFinder:
    def __init__(self, catalog: Catalog) -> None:
        self._skills = catalog.skills
        self._at: dict[tuple[Repository, str], Source] = {}
        for source in sorted(catalog.sources.values(), key=lambda source: not source.third_party):
            self._at.setdefault((source.repository, source.path), source)

    def holding(self, repository: Repository, path: str) -> Source | None:
        """Returns the innermost source that holds a path."""
        folders = path, *folders_above(path)
        return next((self._at[repository, each] for each in folders if (repository, each) in self._at), None)

    def of(self, finding: Finding) -> Source | None:
        skill = self._skills.get(finding.skill)
        return skill.source if skill else self.holding(finding.repository, finding.file)

    def vendor_of(self, subject: Skill | Finding) -> Source | None:
        """Returns the third-party source that a skill or finding is in, even if another source reaches it too."""
        skill = subject if isinstance(subject, Skill) else self._skills.get(subject.skill)
        if skill:
            sources = [self.holding(each.source.repository, each.path) for each in skill.locations]
        else:
            assert isinstance(subject, Finding)
            sources = [self.of(subject)]
        return next((source for source in sources if source and source.third_party), None)


def team_remedy(remedy: Remedy, consequence: Consequence, vendor: Source) -> Remedy:
    if consequence == "copy":
        advice = f"Keep only one: {_LEAVE_OUT}, or pick the other for a collection. `{vendor.name}` is third-party."
        return Remedy(advice, "settings")
    if consequence == "runs":
        advice = f"Read what it does. If you do not accept that, {_LEAVE_OUT}, and tell the vendor of `{vendor.name}`."
        return Remedy(advice, "settings")
    return remedy.within(f"Ask the vendor of `{vendor.name}`: “", f"” Until then you can {_LEAVE_OUT}.")


def for_the_team(snapshot: Related, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Drops advice on a third party's style, and gives the other findings remedies that need no edit of its files."""
    finder = SourceFinder(snapshot)
    overlapping_ours = {pair.first for pair in snapshot.overlaps if not finder.vendor_of(snapshot.skills[pair.second])}
    for finding in findings:
        rule, vendor = rules.RULES[finding.rule], finder.vendor_of(finding)
        if not vendor or rule.concerns == "settings" or finding.remedy.kind == "settings":
            yield finding
        elif rule in (rules.MISSING_FIELD, rules.DISALLOWED_VALUE):
            yield replace(finding, remedy=Remedy(_house_remedy(finding, vendor), "settings"))
        elif rule is rules.EXPORT_INCOMPLETE and finding.skill:
            advice = f"Ship all that it uses, or {_LEAVE_OUT}. `{vendor.name}` is third-party."
            yield replace(finding, remedy=Remedy(advice, "settings"))
        elif rule is rules.OVERLAP and finding.skill in overlapping_ours:
            advice = "Say in your own skill what sets it apart, or use `dismissed_overlaps`."
            yield replace(finding, remedy=Remedy(advice))
        elif rule.concerns != "style" or finding.is_rejection:
            yield replace(finding, remedy=team_remedy(finding.remedy, finding.consequence, vendor))


def _house_remedy(finding: Finding, vendor: Source) -> str:
    if finding.field == "owner":
        return f"Name one of your own as its `owner` under `annotations`, for `source: {vendor.name}`."
    if finding.field == "tags" and finding.rule == rules.MISSING_FIELD.name:
        return f"Give it `tags` under `annotations`, for `source: {vendor.name}`."
    return f"Turn `{finding.rule}` off for `{vendor.name}` under `path_rules`, or ask its vendor for `{finding.field}`."
