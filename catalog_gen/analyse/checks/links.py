"""Checks of the links and names by which a skill points at other things."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import structs

from catalog_gen.analyse.checks.link_targets import OwnFiles
from catalog_gen.analyse.checks.scopes import Context
from catalog_gen.model import rules
from catalog_gen.model.files import Files
from catalog_gen.model.findings import Finding, Severity
from catalog_gen.model.skills import Skill
from catalog_gen.paths import join
from catalog_gen.text import shorten


def broken_links(skill: Skill, context: Context) -> Iterator[Finding]:
    links, files = context.links, context.files
    own = OwnFiles(links.files(skill))
    for path, outline in context.snapshot.outlines[skill.id].items():
        file = links.files(skill)[path] if path else None
        for link in outline.links:
            url, target = link.text, links.follow(skill, file, link.text)
            severity: Severity | None = "info"
            if target.lacks_anchor:
                rule, message = rules.BROKEN_ANCHOR, "The link to `{}` names no heading there."
            elif target.skill:
                continue
            elif any(map(files.exists, target.places)):
                rule, message = rules.UNPUBLISHED_LINK, "`{}` is not among the files of any skill."
            elif _is_in_project(skill, url, files):
                continue
            else:
                rule, message = rules.BROKEN_LINK, "The link to `{}` leads to no file."
                severity = own.severity_if_missing(url, path)
            if severity:
                place = join(skill.location.folder, path) if path else ""
                finding = rule.on(skill, message.format(shorten(unquote(url), 120)), link.span, file=place)
                yield structs.replace(finding, severity=severity)


def _is_in_project(skill: Skill, url: str, files: Files) -> bool:
    """An agent works at the top of the project, so it finds a path that is written from there."""
    path = posixpath.normpath(unquote(url.partition("#")[0]))
    return (
        skill.tier == "project" and not path.startswith(("..", "/")) and files.exists(skill.repository.absolute(path))
    )


def broken_references(skill: Skill, context: Context) -> Iterator[Finding]:
    outline = context.snapshot.outlines[skill.id][""]
    spans = {mention.text: mention.span for mention in outline.prefixed_names}
    if skill.facts.related:
        key = next((key for key in ("related-skills", "related_skills") if key in skill.document.fields), "metadata")
        spans |= dict.fromkeys(skill.facts.related, skill.document.span_of(key))
    for name, span in spans.items():
        if context.names.is_broken(name, context.files):
            plugin, _, missing = name.partition(":")
            yield rules.BROKEN_REFERENCE.on(skill, f"The plugin {plugin} has no skill `{missing}`.", span)
