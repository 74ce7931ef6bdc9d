"""Decides what `check --fix` does to each skill."""

from collections.abc import Collection, Iterator

from catalog_gen.analyse.checks.run import MatcherFor, graded
from catalog_gen.model import flaws, rules
from catalog_gen.model.fixes import Fix, Permissions
from catalog_gen.model.skills import CAPABILITY_FILES
from catalog_gen.model.snapshot import Catalog
from catalog_gen.parse.frontmatter.keys import near_misses
from catalog_gen.parse.frontmatter.mend import MENDABLE, mend

_RULES = {kind: flaws.KINDS[kind].rule or rules.AGENT_REJECTS for kind in MENDABLE}


def plan_fixes(
    catalog: Catalog, rejected: Collection[str], editable: Permissions, matcher_for: MatcherFor
) -> Iterator[Fix]:
    """`rejected` holds the kinds of flaw that a shown agent refuses. One with no rule of its own counts only then."""
    reported = [kind for kind in MENDABLE if flaws.KINDS[kind].rule or kind in rejected]
    skills = [
        skill
        for skill in catalog.listed
        if skill.location.file_name not in CAPABILITY_FILES
        and (skill.document.flaws or any(near_misses(skill.document.fields)) or editable.misnamed(skill))
    ]
    possible = [rule.on(skill, "") for skill in skills for rule in {rules.FILE_NAME, *_RULES.values()}]
    on = {(finding.skill, finding.rule) for finding in graded(possible, catalog.settings, matcher_for)}
    for skill in sorted(skills, key=lambda skill: skill.real_file):
        kinds = [kind for kind in reported if (skill.id, _RULES[kind].name) in on]
        misnamed = editable.misnamed(skill) if (skill.id, rules.FILE_NAME.name) in on else []
        root, before = skill.repository.root, skill.document.data
        after, mended = mend(before, kinds) if editable.content(skill) else (before, ())
        if mended:
            yield Fix(skill.real_file, root, before, after, mended, skill.real_file in misnamed)
        for file in misnamed:
            if not mended or file != skill.real_file:
                yield Fix(file, root, renamed=True)
