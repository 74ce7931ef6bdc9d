"""What differs in one skill's own files."""

import json
from collections import Counter
from collections.abc import Iterator

from catalog_gen.model.review import Comparison, Contents, Detail, Side, Topic
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import SKILL_FILE, Facts, Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.paths import join
from catalog_gen.query.review.details import itemise, was_and_now
from catalog_gen.query.review.file_changes import code_in, file_changes
from catalog_gen.text import count, one_line

_RUNS = {"inline-command": "command, run on loading", "hook": "hook", "tool": "allowed tool"}


def what_runs(runs: Runs) -> dict[tuple[str, str], str]:
    """Maps the kind and text of each thing that runs to its file and line."""
    found = [("download piped to a shell", each.text, each.path, each.line) for each in runs.piped_downloads]
    found += [(_RUNS[run.kind], run.text, run.path, run.line) for run in runs.items if run.kind != "script"]
    found += [("host", each.text, each.path, each.line) for each in runs.hosts]
    return {(kind, text): f"{path}:{line}" for kind, text, path, line in found}


def run_changes(old: Runs, new: Runs) -> list[Detail]:
    """Lists the changes to what a skill runs. Scripts are left out, since they are reported with the files."""
    then, now = what_runs(old), what_runs(new)
    found = [Detail("runs", f"New {key[0]}", key[1:], place) for key, place in now.items() if key not in then]
    return found + itemise("content", "No longer runs or names", (key[1] for key in then if key not in now))


def added_files(comparison: Comparison, new: Skill) -> list[Detail]:
    after = comparison.after
    runs, contents = after.runs[new.id], own_contents(comparison.now, new)
    files = file_changes({}, contents, code_in(after.bundles[new.id], runs), (), runs.unsearched)
    return run_changes(Runs(), runs) + [detail for detail in files if detail.topic == "runs"]


def own_contents(side: Side, skill: Skill) -> Contents:
    """Returns a skill's contents, without the files that belong to a skill inside it."""
    contents, top = side.skills[skill.id], skill.location.folder
    names = (path for path in contents if path.endswith(f"/{SKILL_FILE}"))
    inner = {path.removesuffix(SKILL_FILE): side.by_path.get((skill.repository.key, join(top, path))) for path in names}
    reported = {folder + path for folder, id in inner.items() if id for path in side.skills[id]}
    return {path: file for path, file in contents.items() if path not in reported}


def own_changes(comparison: Comparison, old: Skill, new: Skill) -> list[Detail]:
    before, after = comparison.before, comparison.after
    then, now = own_contents(comparison.then, old), own_contents(comparison.now, new)
    details = run_changes(before.runs[old.id], after.runs[new.id])
    reported: set[str] = set()
    if old.document.text != new.document.text:
        details += _text_changes(comparison, old, new)
        reported.add(new.location.file_name)
    details += was_and_now("winner", "Tier", old.tier, new.tier)
    if before.settings.annotations != after.settings.annotations:
        details += _annotated(old.facts, new.facts)
    if then != now:
        runs = after.runs[new.id]
        details += file_changes(then, now, code_in(after.bundles[new.id], runs), reported, runs.unsearched)
    return details


def _annotated(old: Facts, new: Facts) -> list[Detail]:
    return [
        *was_and_now("trigger", "Deprecation", old.deprecated, new.deprecated),
        *was_and_now("content", "Owner", old.owner, new.owner),
        *itemise("content", "Tags added", (tag for tag in new.tags if tag not in old.tags)),
        *itemise("content", "Tags removed", (tag for tag in old.tags if tag not in new.tags)),
    ]


def _text_changes(comparison: Comparison, old: Skill, new: Skill) -> Iterator[Detail]:
    before, after = comparison.before, comparison.after
    yield from was_and_now("trigger", "Description", old.facts.description, new.facts.description)
    yield from was_and_now("trigger", "When to use", old.facts.when_to_use, new.facts.when_to_use)
    first, second = _triggers(before, old), _triggers(after, new)
    yield from itemise("trigger", "Triggers added", (each for each in second if each not in first))
    yield from itemise("trigger", "Triggers removed", (each for each in first if each not in second))
    fields = list(_fields(old, new))
    yield from fields
    if old.document.body != new.document.body:
        yield Detail("content", f"Instructions edited: {_extent(old.document.body, new.document.body)}")
    elif not fields and _compared_separately(old) == _compared_separately(new):
        yield Detail("content", "Frontmatter reformatted")


def _compared_separately(skill: Skill) -> tuple[object, ...]:
    facts = skill.facts
    return facts.name, one_line(facts.description), one_line(facts.when_to_use), frozenset(facts.triggers)


def _triggers(snapshot: Related, skill: Skill) -> list[str]:
    """Returns the triggers, except those derived from the description, which is compared as a whole."""
    derived_triggers = (derived for derived in snapshot.derived_triggers[skill.id] if derived.origin == "body")
    return [
        *skill.facts.triggers,
        *(f"not: {derived.text}" if derived.kind == "exclusion" else derived.text for derived in derived_triggers),
    ]


def _fields(old: Skill, new: Skill) -> Iterator[Detail]:
    def values(skill: Skill) -> dict[str, str]:
        fields = ((key, field.value) for key, field in skill.document.fields.items())
        return {key: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for key, v in fields}

    then, now = values(old), values(new)
    shown_apart = "name", "description", "when_to_use", "triggers"
    keys = [key for key in then | now if then.get(key) != now.get(key) and key not in shown_apart]
    facts = [(each.user_only, each.model_only, each.paths, each.priority) for each in (old.facts, new.facts)]
    topic: Topic = "content" if facts[0] == facts[1] else "trigger"
    if "hooks" in keys:  # Their commands are listed apart.
        keys.remove("hooks")
        yield Detail("runs", "Hooks edited")
    yield from itemise(topic, "Frontmatter is now", (f"{key}: {now[key]}" for key in keys if key in now))
    yield from itemise(topic, "Frontmatter removed", (key for key in keys if key not in now))


def _extent(old: str, new: str) -> str:
    then, now = Counter(old.splitlines()), Counter(new.splitlines())
    added, removed = (now - then).total(), (then - now).total()
    return f"{count(added, 'line')} added, {removed:,} removed" if added or removed else "no line's text changed"
