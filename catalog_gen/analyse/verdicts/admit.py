"""Decides what an agent calls a skill that it has reached, or why it refuses it. Clashes are settled later."""

import json
import os
import re
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from catalog_gen.agents.dialects import UNREAD, YAML_FLAWS, read_as
from catalog_gen.agents.plugin_scan import own_manifest
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.state import AgentState, Switch
from catalog_gen.analyse.verdicts.routes import Route
from catalog_gen.model import flaws
from catalog_gen.model.remedies import Remedy
from catalog_gen.model.skills import Facts, Skill, prefixed
from catalog_gen.model.sources import Repository
from catalog_gen.model.texts import Document, Flaw
from catalog_gen.model.verdict import Verdict
from catalog_gen.parse.frontmatter.document import spelling_flaws
from catalog_gen.parse.frontmatter.facts import read_facts
from catalog_gen.paths import join
from catalog_gen.text import printable, series

_TYPEABLE = re.compile(r"[A-Za-z0-9_.:/-]+")


class Admitted(Struct, frozen=True):
    route: Route
    key: str  # Skills with equal keys clash.
    bare_name: str
    verdict: Verdict
    facts: Facts


@dataclass
class Admission:
    profile: Profile
    state: AgentState
    _prefixes: dict[str, str] = field(default_factory=dict)

    def admit(self, route: Route) -> Admitted | Verdict:
        profile, skill = self.profile, route.skill
        read = read_as(profile.dialect, skill.document)
        lost, document = (read, Document()) if isinstance(read, Flaw) else (None, read)
        facts = self._facts(route, document)
        bare, name, aliases = self._names(route, facts, document)
        verdict = self._loaded(route, name, aliases)
        if refusal := self._refusal(skill, read, facts, verdict) or self._barred_by_policy(route, verdict):
            return refusal
        if lost:
            reason = f"{verdict.reason} {profile.name} ignores its frontmatter, as {flaws.problem(lost)}."
            verdict = replace(verdict, reason=reason, fix=Remedy(flaws.remedy(lost)), flaw=lost)
        key = route.inner if profile.identity == "path" else name
        if profile.capability_root:
            key = f"{facts.capability_type or 'skill'}:{key}"
        return Admitted(route, key, bare, verdict, facts)

    def _facts(self, route: Route, document: Document) -> Facts:
        """The catalog's facts serve, unless the agent reads other input or goes by another folder name."""
        profile, skill = self.profile, route.skill
        folder = route.location.folder_name
        if profile.manifest_prefix:
            folder = printable(os.path.basename(os.path.dirname(skill.real_file))) or folder
        capability = skill.capability if profile.capability_root else None
        if document is skill.document and capability is skill.capability and folder == skill.location.folder_name:
            return skill.facts
        return read_facts(document, capability, folder)

    def _loaded(self, route: Route, name: str, aliases: tuple[str, ...]) -> Verdict:
        place = "the managed folder" if route.root.kind == "managed" else route.root.label
        if route.root.kind == "home":
            place = self.state.shown(self.profile.home_variable, route.root.label)
        return Verdict(
            status="loaded",
            reason=route.note or f"It is in {place}.",
            name=name,
            aliases=aliases,
            once_installed=not route.installed,
            location=route.location,
            root=route.root.label,
            path_in_root=route.inner,
            rank=route.rank,
            plugin=route.plugin_id,
            premise="" if route.installed or route.plugin_folder or route.plugin else route.note,
        )

    def _barred_by_policy(self, route: Route, verdict: Verdict) -> Verdict | None:
        """The skill's own policy or the managed settings may keep the agent from a valid skill."""
        profile, skill = self.profile, route.skill
        if profile.excludes and (reason := profile.excludes(self.state.files, skill)):
            policy = skill.repository.show(join(skill.location.folder, "agents/openai.yaml"))
            fix = f"Remove `products` from `policy` in `{policy}`."
            return replace(verdict, status="not-scanned", reason=reason, fix=Remedy(fix), cause="disabled")
        is_loose = route.installed and route.root.kind in ("project", "home")
        if is_loose and profile.plugins_only and (block := profile.plugins_only(self.state)):
            reason = f"{profile.name}'s managed settings allow only managed skills and those of plugins."
            files = series(f"`{file}`" for file in block.files)
            fix = f"Ship it in a plugin, or ask your administrator to {block.undo} in {files}."
            return replace(verdict, status="not-scanned", reason=reason, fix=Remedy(fix, "settings"), cause="disabled")
        return None

    def _refusal(self, skill: Skill, read: Document | Flaw, facts: Facts, verdict: Verdict) -> Verdict | None:
        profile = self.profile

        def refused(problem: str, fix: str, flaw: Flaw | None = None) -> Verdict:
            opening = "Not known, and taken as refused" if flaw and flaw.kind in UNREAD else f"{profile.name} drops it"
            rejected = replace(verdict, status="rejected", cause="file", reason=f"{opening}: {problem}.")
            return replace(rejected, problem=problem, fix=Remedy(fix), flaw=flaw)

        if isinstance(read, Flaw):
            found = [read] if profile.needs_frontmatter else []
        else:
            rejects = profile.rejects - profile.excused_if_user_only if facts.user_only else profile.rejects
            found = [flaw for flaw in read.flaws if flaw.kind in rejects or flaw.kind in UNREAD]
        if profile.capability_root and skill.capability:
            found += [flaw for flaw in skill.capability.flaws if flaw.kind in YAML_FLAWS]
        if found:
            return refused(flaws.problem(found[0]), flaws.remedy(found[0]), found[0])
        if any(profile.refuses(flaw.kind) for flaw in spelling_flaws(facts.name)):
            return refused("there is no `name`, and the folder's is not valid as one", "Add a `name`.")
        if profile.max_bytes and len(skill.document.data) > profile.max_bytes:
            return refused(
                f"the file is over {profile.max_bytes:,} bytes", "Move detail into files under `references/`."
            )
        return None

    def _names(self, route: Route, facts: Facts, document: Document) -> tuple[str, str, tuple[str, ...]]:
        """Returns the skill's name without a prefix, its full name, and its aliases."""
        profile, rules = self.profile, self.profile.plugins
        is_unnamed = profile.refuses("no-name") and any(flaw.kind == "empty-name" for flaw in document.flaws)
        declared = "" if is_unnamed else facts.name
        bare = route.location.folder_name if profile.identity == "folder" else declared
        bare = bare.translate(dict.fromkeys(map(ord, profile.unsafe_in_name), "-"))
        if route.plugin:
            if not rules:
                return bare, f"{route.plugin}:{bare}", (bare,)
            if rules.naming == "name":
                return bare, f"{route.plugin}:{bare}", ()
            if rules.naming == "folder":
                bare = re.sub(r"[^A-Za-z0-9_-]", "-", bare if route.inner else declared)
                return bare, f"{route.plugin}:{bare}", (prefixed(route.plugin, declared), declared)
        return bare, *self._names_outside_plugin(route, bare, declared)

    def _names_outside_plugin(self, route: Route, bare: str, declared: str) -> tuple[str, tuple[str, ...]]:
        profile, folder = self.profile, os.path.dirname(route.skill.real_file)
        if profile.manifest_prefix and route.installed and (prefix := self._prefix_above(folder, route)):
            return f"{prefix}:{bare}", ()
        if profile.identity == "path":
            return bare, (route.inner,)
        is_alias = profile.identity == "folder" and profile.plugins and declared != bare and " " not in declared
        return bare, (declared,) if is_alias else ()

    def _prefix_above(self, folder: str, route: Route) -> str:
        if folder not in self._prefixes:
            manifest = own_manifest(self.state.files, folder, self.profile.manifest_prefix)
            parent = os.path.dirname(folder)
            if manifest and not manifest.broken:
                self._prefixes[folder] = manifest.name or printable(os.path.basename(folder))
            else:
                at_top = folder in (parent, route.location.source.repository.root)
                self._prefixes[folder] = "" if at_top else self._prefix_above(parent, route)
        return self._prefixes[folder]

    def finish(self, candidate: Admitted, verdict: Verdict, project: Repository | None) -> Verdict:
        """Adds to a winner's verdict the settings and frontmatter that limit it, and how to invoke it."""
        profile, route, facts = self.profile, candidate.route, candidate.facts
        switch = self._switch(candidate, verdict.name, project)
        if switch and not switch.is_user_only:
            files = series(f"`{self.state.shown(profile.home_variable, file)}`" for file in switch.files)
            reason, fix = f"It is switched off in {profile.name}'s settings.", f"{switch.undo} in {files}."
            return replace(verdict, status="not-scanned", reason=reason, fix=Remedy(fix, "settings"), cause="disabled")
        withheld = self._why_not_offered(candidate, switch)
        note, template = withheld, profile.invoke
        if facts.model_only and profile.obeys("model-only"):
            if withheld:
                note, template = "Neither a person nor the model can invoke it.", ""
            else:
                note, template = "Only the model can invoke it.", profile.model_invoke
        conditions, status, reason = self._conditions(candidate), verdict.status, verdict.reason
        if conditions and status == "loaded":
            status = "conditional"
            if route.installed:
                reason = ""  # The conditions say where it is.
        invoke = _invocation(template, self._name_to_type(candidate, verdict, template), facts)
        if status == "ambiguous" and profile.clash == "all":
            invoke = ""
        reason = " ".join(filter(None, [reason, *conditions, note]))
        return replace(verdict, status=status, reason=reason, invoke=invoke, offered=not withheld)

    def _switch(self, candidate: Admitted, name: str, project: Repository | None) -> Switch | None:
        route = candidate.route
        if not self.profile.switch or not route.installed:
            return None
        names = [name, f"{route.plugin}:{candidate.bare_name}"] if route.plugin else [name]
        folder = project.absolute(project.start) if project else None
        return self.profile.switch(self.state, folder, names, route.skill.real_file)

    def _conditions(self, candidate: Admitted) -> list[str]:
        conditions = []
        if candidate.route.nested_in:
            conditions.append(f"It loads once a file under {candidate.route.nested_in} is read.")
        if candidate.facts.paths and self.profile.obeys("paths"):
            patterns = series((f"`{path}`" for path in candidate.facts.paths), joint="or")
            conditions.append(f"It loads once a file matching {patterns} is touched.")
        return conditions

    def _why_not_offered(self, candidate: Admitted, switch: Switch | None) -> str:
        profile, route, facts = self.profile, candidate.route, candidate.facts
        is_user_only = switch or (facts.user_only and profile.obeys("user-only"))
        if is_user_only or (profile.hides_from_model and profile.hides_from_model(self.state.files, route.skill)):
            return "Only a person can invoke it: the model is not offered it."
        is_hidden = profile.hides_undescribed == "all" or (route.plugin and profile.hides_undescribed == "in-plugins")
        return "With no description, it is not offered to the model." if is_hidden and not facts.description else ""

    def _name_to_type(self, candidate: Admitted, verdict: Verdict, template: str) -> str:
        profile = self.profile
        if profile.identity == "path":
            return candidate.route.inner
        if profile.identity == "folder" and template == profile.invoke and not _TYPEABLE.fullmatch(verdict.name):
            return next(iter(verdict.aliases), verdict.name)
        return verdict.name


def _invocation(template: str, name: str, facts: Facts) -> str:
    def fill(found: re.Match[str]) -> str:
        if found[1] == "inputs":
            return json.dumps({item.name: f"<{item.type or 'value'}>" for item in facts.inputs}, ensure_ascii=False)
        return name if found[1] == "name" else json.dumps(name, ensure_ascii=False)

    return re.sub(r"\{(name|quoted|inputs)\}", fill, template)
