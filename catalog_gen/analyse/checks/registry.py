"""The checks, listed by what each one needs to see. A new check is a function in one of these lists."""

from collections.abc import Callable, Iterable

from catalog_gen.analyse.checks import (
    across,
    as_read,
    elsewhere,
    empty_plugins,
    house_rules,
    links,
    listing,
    loading,
    manifests,
    named_files,
    outside_plugin,
    portability,
    preloads,
    runs,
    single,
)
from catalog_gen.analyse.checks.scopes import Context, Subject
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Related

# These see one skill and nothing else, so the preview runs them again only for a skill that has changed.
SKILL_CHECKS: tuple[Callable[[Subject], Iterable[Finding]], ...] = (
    loading.file_flaws,
    loading.reachability,
    single.naming,
    single.description,
    single.body_size,
    single.publishing,
    as_read.misspelt_keys,
)

# These run for each skill, and may look at the settings, at other skills and at the disk.
SKILL_IN_CONTEXT_CHECKS: tuple[Callable[[Skill, Context], Iterable[Finding]], ...] = (
    house_rules.house_rules,
    runs.what_a_skill_runs,
    links.broken_links,
    named_files.missing_files,
    as_read.overwritten_amounts,
    links.broken_references,
)

# These run once, on the whole catalog.
CATALOG_CHECKS: tuple[Callable[[Related], Iterable[Finding]], ...] = (
    manifests.omitted_plugins,
    across.shadowing,
    across.hidden_skills,
    across.trigger_clashes,
    across.overlaps,
    elsewhere.namesakes_elsewhere,
    elsewhere.overlapping_elsewhere,
    loading.refused_plugins,
    runs.what_plugins_run,
    manifests.refused_marketplaces,
    manifests.entries_against_manifests,
    as_read.hardcoded_paths,
    listing.listing_budget,
    listing.replaced_built_ins,
)

# These run once too, and may look at the disk.
CATALOG_IN_CONTEXT_CHECKS: tuple[Callable[[Context], Iterable[Finding]], ...] = (
    empty_plugins.empty_plugins,
    preloads.lost_preloads,
    portability.unclonable_paths,
    outside_plugin.outside_plugins,
)
