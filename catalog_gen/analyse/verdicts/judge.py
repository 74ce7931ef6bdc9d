"""The one resolver that runs every profile: scan, admit, then settle the clashes in each project."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from catalog_gen.agents.places import Places
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.state import AgentState
from catalog_gen.analyse.precedence import projects_of
from catalog_gen.analyse.verdicts.admit import Admission, Admitted
from catalog_gen.analyse.verdicts.clashes import settle
from catalog_gen.analyse.verdicts.routes import Route
from catalog_gen.analyse.verdicts.scan import Scanner
from catalog_gen.model.export import ExportedPlugin
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Repository
from catalog_gen.model.verdict import Verdict
from catalog_gen.text import series, slug


class _Found(Struct, frozen=True):
    here: list[Admitted | Verdict]
    if_installed: Admitted | Verdict  # For most skills that are not installed, it is one of `here`.


class Judge:
    """One agent's verdicts, for as long as the layout stays as it is.

    A verdict depends only on the skill and its namesakes, so after an edit only those are judged again. A remedy also
    avoids the names that are taken, so after a rename all are.
    """

    def __init__(self, profile: Profile, catalog: Catalog, state: AgentState, places: Places) -> None:
        self._scanner_for = partial(Scanner, profile, state=state, places=places)
        self._scanner, self._admission = self._scanner_for(catalog), Admission(profile, state)
        self._taken = _taken_names(catalog)
        self._here = next((s.repository for s in catalog.sources.values() if s.repository.key == "."), None)
        self._projects: list[Repository] = []
        # These are kept from the last round, by a skill's id.
        self._skills: Mapping[str, Skill] = {}
        self._verdicts: dict[str, Verdict] = {}
        self._names: dict[str, tuple[str, ...]] = {}  # The names by which a skill can clash with another.

    def verdicts(self, catalog: Catalog) -> Mapping[str, Verdict]:
        """Returns the verdicts in the catalog's order. A verdict that has not changed is the same object as before."""
        skills, projects = catalog.skills, projects_of(catalog.skills.values())
        before = self._skills if projects == self._projects and skills.keys() == self._skills.keys() else {}
        if (taken := _taken_names(catalog)) != self._taken:
            self._scanner, self._taken, before = self._scanner_for(catalog), taken, {}
        found = {id: self._admit(skill) for id, skill in skills.items() if before.get(id) is not skill}
        names = {id: _names_of(results) for id, results in found.items()}
        if before:
            touched = [name for id in found for name in (*self._names[id], *names[id])]
            found |= {id: self._admit(skills[id]) for id in self._namesakes(touched) - found.keys()}
            names = self._names | names
        verdicts = self._verdicts.copy()
        judged = [(skill, found[id]) for id, skill in skills.items() if id in found]
        here = self._decide(((skill, each.here) for skill, each in judged), projects)
        installed = self._decide_if_installed(judged, here)
        for skill, verdict in here.items():
            if installed.get(skill, verdict) != verdict:
                verdict = replace(verdict, in_empty_project=installed[skill])
            if skill.plugins or slug(skill.name) != skill.location.folder_name:
                verdict = replace(verdict, as_copy=self._as_copy(skill))
            if verdicts.get(skill.id) != verdict:
                verdicts[skill.id] = verdict
        self._skills, self._projects, self._names = skills, projects, names
        self._verdicts = {id: verdicts[id] for id in skills}
        return self._verdicts

    def in_export(self, catalog: Catalog, plugin: ExportedPlugin) -> dict[str, Verdict]:
        """Returns the verdicts on an exported plugin's skills, once it is installed in an empty project."""
        scanner, skills = self._scanner.plugins, catalog.each(plugin.skills)
        note = f"It loads once the plugin {plugin.name} is installed."
        if plugin.kind == "plugin":
            whole = catalog.plugins[plugin.subject]
            return self._settled([(skill, scanner.exported(skill, whole, plugin.name, note)) for skill in skills])
        if plugin.kind == "collection":
            note += " That brings the whole collection."
        elif plugin.kind == "library":
            note += f" That brings every library skill of {catalog.sources[plugin.subject].name}."
        return self._settled([(skill, scanner.gathered(skill, plugin.name, note)) for skill in skills])

    def _as_copy(self, skill: Skill) -> Verdict:
        return self._settled([(skill, self._scanner.by_installer(skill))])[skill.id]

    def _settled(self, routes: list[tuple[Skill, Route | Verdict]]) -> dict[str, Verdict]:
        """Judges skills that are installed together, and with nothing else."""
        results = [(skill, self._admitted(each)) for skill, each in routes]
        settled = settle(self._admission, [each for _, each in results if isinstance(each, Admitted)], None)
        refused = ((skill, each) for skill, each in results if isinstance(each, Verdict))
        return {skill.id: replace(each, once_installed=True, location=None) for skill, each in (*refused, *settled)}

    def _admit(self, skill: Skill) -> _Found:
        scanned = self._scanner.scan(skill)
        here = [self._admitted(each) for each in (scanned if isinstance(scanned, list) else [scanned])]
        if self._scanner.is_as_if_installed(skill, scanned):
            return _Found(here, here[0])
        return _Found(here, self._admitted(self._scanner.if_installed(skill)))

    def _admitted(self, result: Route | Verdict) -> Admitted | Verdict:
        return result if isinstance(result, Verdict) else self._admission.admit(result)

    def _decide_if_installed(
        self, judged: list[tuple[Skill, _Found]], here: Mapping[Skill, Verdict]
    ) -> dict[Skill, Verdict]:
        """In an empty project, a skill meets only the rest of its plugin. Verdicts that stay the same are left out."""
        verdicts, candidates, unsettled = {}, [], set()
        for skill, found in judged:
            if isinstance(result := found.if_installed, Verdict):
                verdicts[skill] = result
                continue
            candidates.append(result)
            if result is not found.here[0] or here[skill].status != "loaded":
                unsettled.add(result.key)
        return verdicts | dict(settle(self._admission, [each for each in candidates if each.key in unsettled], None))

    def _namesakes(self, names: list[str]) -> set[str]:
        """Returns the skills that had one of these names, and their namesakes in turn, since a skill has several."""
        named = defaultdict(list)
        for id, own in self._names.items() if names else ():
            for name in own:
                named[name].append(id)
        ids, waiting = set(), list(names)
        while waiting:
            for id in named.pop(waiting.pop(), ()):
                ids.add(id)
                waiting += self._names[id]
        return ids

    def _decide(
        self, found: Iterable[tuple[Skill, list[Admitted | Verdict]]], projects: list[Repository]
    ) -> dict[Skill, Verdict]:
        admission = self._admission
        verdicts: dict[Skill, Verdict] = {}
        by_project: dict[Repository | None, list[Admitted]] = defaultdict(list, {project: [] for project in projects})
        for skill, results in found:
            for result in results:
                if isinstance(result, Verdict):
                    verdicts.setdefault(skill, result)
                else:
                    by_project[result.route.project].append(result)

        shared = by_project.pop(None, [])
        if len(projects) == 1:
            return verdicts | dict(settle(admission, [*shared, *by_project[projects[0]]], projects[0]))
        verdicts |= dict(settle(admission, shared, None if projects else self._here))
        beaten_in = defaultdict(list)
        for project, own in by_project.items():
            keys = {candidate.key for candidate in own}
            meeting = [candidate for candidate in shared if candidate.key in keys]
            own_skills = {candidate.route.skill for candidate in own}
            for skill, verdict in settle(admission, [*meeting, *own], project):
                if skill in own_skills:
                    verdicts[skill] = verdict
                elif verdict.status != verdicts[skill].status and project:
                    beaten_in[skill].append(f"{verdict.status} in {project.name}")
        for skill, outcomes in beaten_in.items():
            verdicts[skill] = replace(verdicts[skill], reason=f"{verdicts[skill].reason} It is {series(outcomes)}.")
        return verdicts


def _taken_names(catalog: Catalog) -> list[tuple[str, str]]:
    return [(skill.id, skill.name) for skill in catalog.listed]


def _names_of(found: _Found) -> tuple[str, ...]:
    results = *found.here, found.if_installed
    candidates = (each for each in results if isinstance(each, Admitted))
    return tuple({name for each in candidates for name in (each.key, each.bare_name, each.route.skill.name)})
