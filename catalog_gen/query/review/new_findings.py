"""The findings that a change introduced."""

import re
from collections.abc import Callable, Hashable

from catalog_gen.analyse.checks.folding import one_for_each_file
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.review import Comparison
from catalog_gen.paths import join
from catalog_gen.query.review.pairing import Pairing, pair_off

_WORD = re.compile(r"`[^`]*`|(?<![\w./-])[\w./-]*\w")
_NUMBER = re.compile(r"[\d.]+")
_NUMBERS = re.compile(r"\0(?:[, ]+(?:and )?\0)+")
# These are reported on whichever of two skills sorts first, which a rename may change.
_MUTUAL = {rule.name for rule in (rules.OVERLAP, rules.TRIGGER_CLASH, rules.SHARED_KEYWORD)}


def new_findings(comparison: Comparison, pairing: Pairing) -> tuple[Finding, ...]:
    """Returns the findings that the change introduces.

    Each old finding accounts for one current one, so a second of its kind is new.
    """
    before, after, moves = comparison.before, comparison.after, _Moves(comparison, pairing)
    then, now = ([part for each in side.findings for part in each.parts or [each]] for side in (before, after))
    old = set(map(id, then))

    def place(finding: Finding) -> Hashable:
        key, file = finding.repository.key, finding.file
        return finding.rule, finding.severity, key, moves.path_now(key, file) if id(finding) in old else file

    def conflict(finding: Finding) -> Hashable:
        """An overlap is known by its skills, whatever phrases they share. A clash is known by its trigger too."""
        if finding.rule not in _MUTUAL or not finding.others:
            return None
        skills = {finding.skill, *finding.others}
        if id(finding) in old:
            skills = {pairing.skills[each].id if each in pairing.skills else each for each in skills}
        trigger = "" if finding.rule == rules.OVERLAP.name else _WORD.findall(finding.message)[0].casefold()
        return finding.rule, finding.severity, frozenset(skills), trigger

    keys: list[Callable[[Finding], Hashable]] = [
        lambda finding: (place(finding), finding.message, finding.line),
        lambda finding: (place(finding), finding.message),
        lambda finding: (place(finding), moves.normalised(finding.message)),
        conflict,
    ]
    known = {id(new) for _, new in pair_off(then, now, keys)}
    return tuple(one_for_each_file([finding for finding in now if id(finding) not in known], after.settings))


class _Moves:
    def __init__(self, comparison: Comparison, pairing: Pairing) -> None:
        before, after = comparison.before, comparison.after
        self._paths: dict[tuple[str, str], str] = {}
        self._names: set[str] = set()
        for id, plugin in pairing.plugins.items():
            was = before.plugins[id]
            if was.path is not None and plugin.path is not None and was.path != plugin.path:
                self._paths[was.source.repository.key, was.path] = plugin.path
            self._note((was.name, plugin.name), (was.path or "", plugin.path or ""))
        for id, new in pairing.skills.items():
            old = before.skills[id]
            key, then, now = old.repository.key, old.location, new.location
            self._paths[key, then.path] = now.path
            if then.folder:
                self._paths[key, then.folder] = now.folder
            self._note((old.name, new.name), (old.qualified_name, new.qualified_name), (old.path, new.path))
            self._note((then.folder, now.folder), (then.folder_name, now.folder_name))
            files = before.bundles[id].files, after.bundles[new.id].files
            for first, second in pair_off(*files, [lambda file: file.path, lambda file: file.digest]):
                if first.path != second.path or not then.folder:
                    self._paths[key, join(then.folder, first.path)] = join(now.folder, second.path)

    def _note(self, *pairs: tuple[str, str]) -> None:
        self._names.update(name for pair in pairs if pair[0] != pair[1] for name in pair)

    def path_now(self, repository: str, path: str) -> str:
        above = path
        while above:
            if (repository, above) in self._paths:
                return join(self._paths[repository, above], path[len(above) + 1 :])
            above = above.rpartition("/")[0]
        return path

    def normalised(self, message: str) -> str:
        """Strips a message of its numbers, and of the names and paths that the change moved. A quoted number stays."""

        def masked(word: re.Match[str]) -> str:
            return "_" if word[0].strip("`") in self._names else "\0" if _NUMBER.fullmatch(word[0]) else word[0]

        return _NUMBERS.sub("\0", _WORD.sub(masked, message))
