"""The sources whose commit moved, and how much is new there that the catalog does not include."""

from collections.abc import Iterator

from catalog_gen.model.review import Comparison, SourceChange
from catalog_gen.model.snapshot import NotIncluded
from catalog_gen.model.sources import Source


def source_changes(comparison: Comparison) -> Iterator[SourceChange]:
    before, after = comparison.before, comparison.after
    # They are compared by name, so that what upstream has only moved is not counted.
    left_out = before.not_included.values()
    skills = [*before.skills.values(), *(skill for each in left_out for skill in each.skills)]
    plugins = [*before.plugins.values(), *(plugin for each in left_out for plugin in each.plugins)]
    known_skills = {(skill.repository.key, skill.qualified_name) for skill in skills}
    known_plugins = {(plugin.declared_at[0].key, plugin.name) for plugin in plugins}
    olds, news = ({(s.repository.key, s.path): s for s in side.sources.values()} for side in (before, after))
    for key, source in (olds | news).items():
        if source.repository.key in comparison.absent:
            continue
        new = news.get(key)
        left = after.not_included.get(new.id if new else "", NotIncluded((), ()))
        new_skills = sum((skill.repository.key, skill.qualified_name) not in known_skills for skill in left.skills)
        new_plugins = sum((plugin.declared_at[0].key, plugin.name) not in known_plugins for plugin in left.plugins)
        # The base's copy of a local source has a commit too.
        is_fetched = new.repository.kind == "git" if new else _commit(source) not in comparison.commits
        then, now = (_commit(olds.get(key)), _commit(new)) if is_fetched else ("", "")
        if then != now or new_skills or new_plugins:
            yield SourceChange(source.name, then, now, new_skills, new_plugins)


def _commit(source: Source | None) -> str:
    return source.repository.checkout.commit if source and source.repository.checkout else ""
