"""Decides what `check --fix` does to each skill."""

from collections.abc import Callable, Collection, Iterator

from catalog_gen.analyse.checks.copies import original_label
from catalog_gen.analyse.checks.run import MatcherFor, graded
from catalog_gen.analyse.origins.originals import INSTALLED_TIERS
from catalog_gen.model import flaws, rules
from catalog_gen.model.fixes import Fix, FixPlan, Permissions
from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.origins import InstallRecord
from catalog_gen.model.skills import CAPABILITY_FILES, Skill
from catalog_gen.model.snapshot import Catalog, Compared
from catalog_gen.parse.frontmatter.fixes import FIXABLE, fix_flaws
from catalog_gen.parse.frontmatter.keys import near_misses

_RULES = {kind: flaws.KINDS[kind].rule or rules.AGENT_REJECTS for kind in FIXABLE}


def plan_fixes(
    catalog: Compared,
    rejected: Collection[FlawKind],
    editable: Permissions,
    matcher_for: MatcherFor,
    record_of: Callable[[Skill], InstallRecord | None],
) -> FixPlan:
    """A fix would make an edited copy of a faithful one, unless its original gets the same fix."""
    possible = list(_possible_fixes(catalog, rejected, editable, matcher_for))
    fixable, fixes, left_alone = {skill.id for skill, _ in possible}, [], {}
    for skill, fix in possible:
        origin = catalog.origins.get(skill.id)
        if skill.tier in INSTALLED_TIERS and (record := record_of(skill)):
            source = record.repository or "its source"
            left_alone[fix.file] = f"{record.program} installed it, and would undo the fix. Fix it in {source}"
        elif origin and origin.is_faithful and not (origin.status == "current" and origin.id in fixable):
            left_alone[fix.file] = f"it is a copy of {original_label(origin)}. Fix that, and update the copy"
        else:
            fixes.append(fix)
    return FixPlan(tuple(fixes), tuple(left_alone.items()))


def _possible_fixes(
    catalog: Catalog, rejected: Collection[FlawKind], editable: Permissions, matcher_for: MatcherFor
) -> Iterator[tuple[Skill, Fix]]:
    """A flaw with no rule of its own is fixed only if it is in `rejected`, the kinds that a shown agent refuses."""
    reported = [kind for kind in FIXABLE if flaws.KINDS[kind].rule or kind in rejected]
    skills = [skill for skill in catalog.listed if _may_need_fix(skill, editable)]
    possible = [rule.on(skill, "") for skill in skills for rule in {rules.FILE_NAME, *_RULES.values()}]
    enabled = {(finding.skill, finding.rule) for finding in graded(possible, catalog.settings, matcher_for)}
    for skill in sorted(skills, key=lambda skill: skill.real_file):
        kinds = [kind for kind in reported if (skill.id, _RULES[kind].name) in enabled]
        misnamed = editable.misnamed(skill) if (skill.id, rules.FILE_NAME.name) in enabled else []
        root, before = skill.repository.root, skill.document.data
        after, fixed = fix_flaws(before, kinds) if editable.content(skill) else (before, ())
        if fixed:
            yield skill, Fix(skill.real_file, root, before, after, fixed, skill.real_file in misnamed)
        for file in misnamed:
            if not fixed or file != skill.real_file:
                yield skill, Fix(file, root, renamed=True)


def _may_need_fix(skill: Skill, editable: Permissions) -> bool:
    if skill.location.file_name in CAPABILITY_FILES:
        return False
    return bool(skill.document.flaws or any(near_misses(skill.document.fields)) or editable.misnamed(skill))
