"""The plugin's settings, and their validation."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.inspect import type_info

from catalog_gen.agents.profiles import PROFILES, known_agents
from catalog_gen.agents.reserved_names import can_add, is_reserved_plugin
from catalog_gen.config.mistakes import mistakes_in
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import redact
from catalog_gen.model.rules import RULES
from catalog_gen.model.settings import Pick, Settings, SourceSettings
from catalog_gen.paths import inner_path
from catalog_gen.patterns import path_matcher
from catalog_gen.text import slug, suggest


def parse_settings(options: object) -> Settings:
    spelled = _longhand(options or {})
    try:
        settings = msgspec.convert(spelled, Settings)
    except msgspec.ValidationError as error:
        raise _mistake(*next(mistakes_in(spelled, type_info(Settings)), ("", f"{error}."))) from None
    _check_sources(settings)
    _check_hosts(settings)
    _check_names(settings)
    _check_patterns(settings)
    _check_house_rules(settings)
    _check_export(settings)
    _check_collections(settings)
    _check_annotations(settings)
    return settings


def is_git_url(text: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+]*://|[\w.-]+@[\w.-]+:", text))


def _longhand(options: object) -> object:
    """Spells out the short forms: a source given as text, and the `off` that YAML reads as false."""
    if not isinstance(options, Mapping):
        return options
    spelled: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    for key in ("roots", "marketplaces"):
        if isinstance(spelled.get(key), list):
            spelled[key] = list(map(_source_longhand, spelled[key]))
    if isinstance(spelled.get("git_hosts"), Mapping):
        hosts = spelled["git_hosts"].items()
        spelled["git_hosts"] = {name: {"kind": host} if isinstance(host, str) else host for name, host in hosts}
    if isinstance(spelled.get("rules"), Mapping):
        spelled["rules"] = {rule: "off" if level is False else level for rule, level in spelled["rules"].items()}
    if isinstance(spelled.get("path_rules"), list):
        spelled["path_rules"] = [_longhand(item) for item in spelled["path_rules"]]
    if isinstance(spelled.get("allowed_values"), Mapping):
        spelled["allowed_values"] = {field: _as_texts(values) for field, values in spelled["allowed_values"].items()}
    return spelled


def _source_longhand(item: object) -> object:
    if isinstance(item, str):
        return {"git" if is_git_url(item) else "path": item}
    if isinstance(item, Mapping):
        lists = "former_urls", "repositories"
        return {key: [value] if key in lists and isinstance(value, str) else value for key, value in item.items()}
    return item


def _as_texts(values: object) -> object:
    """A skill's values are text. A fraction must be quoted, since YAML has already made 1.1 of `1.10`."""
    if not isinstance(values, list):
        return values
    return [str(value).lower() if isinstance(value, int) else value for value in values]


def _mistake(key: str, problem: str) -> CatalogError:
    return CatalogError(
        redact(f"catalog-gen setting `{key}`: {problem}" if key else f"catalog-gen settings: {problem}")
    )


def _check_sources(settings: Settings) -> None:
    follows: dict[tuple[str, str], bool] = {}
    for kind, sources in (("roots", settings.roots), ("marketplaces", settings.marketplaces)):
        for number, source in enumerate(sources or ()):
            key = f"{kind}[{number}]"
            _check_organisation(key, source)
            _check_fetching(key, source)
            if source.git and follows.setdefault((source.git, source.ref), source.follow) != source.follow:
                problem = "another source has this `git` and `ref`, and they are read at one commit"
                raise _mistake(f"{key}.follow", f"{problem}. Set it on both, or on neither.")
            if source.include is not None:
                _check_picks(f"{key}.include", source.include)
            _check_url_templates(key, source)


def _check_fetching(key: str, source: SourceSettings) -> None:
    is_fetched = source.git or source.org or source.fetch_plugins
    if not (source.path or source.git or source.org):
        raise _mistake(key, "give it a `path` or a `git` URL, or an `org`.")
    if source.ref and not source.git:
        raise _mistake(f"{key}.ref", "it applies to a `git` source only. Add `git`, or remove `ref`.")
    if not all(url.strip() for url in source.former_urls):
        raise _mistake(f"{key}.former_urls", "one is empty. Give the git URL that the repository had.")
    if source.submodules and not is_fetched:
        problem = "it applies to what is fetched. In a local folder, run `git submodule update --init`."
        raise _mistake(f"{key}.submodules", problem)
    if source.follow and not is_fetched:
        raise _mistake(f"{key}.follow", "it applies to what is fetched, and a folder is never locked. Remove it.")


def _check_url_templates(key: str, source: SourceSettings) -> None:
    known = {"path", "ref", "commit", "repository"} if source.org else {"path", "ref", "commit"}
    for name, template in (("view_url", source.view_url), ("edit_url", source.edit_url)):
        if template and not re.match(r"https?://", template):
            raise _mistake(f"{key}.{name}", "it must begin with https:// or http://.")
        for unknown in sorted(set(re.findall(r"\{(.*?)\}", template)) - known):
            raise _mistake(f"{key}.{name}", f"`{{{unknown}}}` is unknown. Use {{path}}, {{ref}} or {{commit}}.")


def _check_organisation(key: str, source: SourceSettings) -> None:
    if not source.org:
        if source.repositories is not None or source.topic:
            name = "topic" if source.topic else "repositories"
            raise _mistake(f"{key}.{name}", f"it applies to an `org` only. Add `org`, or remove `{name}`.")
        return
    if source.git:
        raise _mistake(key, "it has both `org` and `git`. Make them two sources.")
    address = r"https?://([^/\s]*@)?[\w.-]+(:(?P<port>\d{1,5}))?(/(?!\.\.?(/|$))[\w.+-]+)+/?"
    parts = re.fullmatch(address, source.org, re.ASCII)
    if not parts or int(parts["port"] or 0) > 65535:
        raise _mistake(f"{key}.org", "give the organisation's web address, such as `https://github.com/acme`.")
    if source.org.rstrip("/").endswith(".git") or re.search(r"[/@]github\.com/[^/]+/.", source.org):
        problem = "give only the organisation, such as `https://github.com/acme`. For one repository, use `git`."
        raise _mistake(f"{key}.org", problem)
    if source.ref:
        problem = "the repositories of an `org` follow their default branch. Name a repository with `git` to pin it."
        raise _mistake(f"{key}.ref", problem)
    if inner_path(source.path) is None:
        raise _mistake(f"{key}.path", "with `org`, give a folder inside each repository, such as `skills`.")
    if source.repositories == () or not all(each.removeprefix("!").strip() for each in source.repositories or ()):
        problem = 'it is empty, or has an empty pattern. Quote each, as in `["*", "!sandbox-*"]`.'
        raise _mistake(f"{key}.repositories", problem)
    if re.search(r"[\s,]", source.topic):
        raise _mistake(f"{key}.topic", "give one topic. For several, name the `org` once for each.")


def _check_hosts(settings: Settings) -> None:
    for name, host in settings.git_hosts.items():
        key = f"git_hosts.{name}"
        if not re.fullmatch(r"[\w.-]+", name):
            raise _mistake(key, "give only the domain or the SSH alias, such as `git.example.com`.")
        if not host.kind and not host.url:
            raise _mistake(key, "give it a `kind` or a `url`.")
        if host.url and not re.fullmatch(r"https?://[\w.-]+(:\d+)?(/[\w./~%-]*)?", host.url):
            raise _mistake(f"{key}.url", "give a web address without credentials, such as `https://git.example.com`.")


def _check_names(settings: Settings) -> None:
    def known(key: str, name: str, noun: str, names: list[str]) -> None:
        if name not in names:
            raise _mistake(key, f"there is no {noun} `{name}`. {suggest(name, names)}")

    for agent in settings.agents or ():
        known("agents", agent, "agent", known_agents(settings))
    for number, profile in enumerate(settings.profiles):
        key = f"profiles[{number}]"
        if known_agents(settings).count(profile.id) > 1:
            raise _mistake(f"{key}.id", f"`{profile.id}` is taken. Choose another id; `extends` copies a profile.")
        if profile.extends:
            known(f"{key}.extends", profile.extends, "agent", list(PROFILES))
        elif not profile.roots:
            raise _mistake(key, "add `roots`, or `extends`.")
        for root in profile.roots or ():
            if not re.fullmatch(r"(~/)?(?!\.\.?(/|$))[^/~\\][^\\]*", root) or "/../" in f"{root}/":
                raise _mistake(f"{key}.roots", f"`{root}` must be a folder inside the project, or begin with `~/`.")
    for rule in settings.rules:
        known("rules", rule, "rule", list(RULES))
    for number, scoped in enumerate(settings.path_rules):
        for rule in scoped.rules:
            known(f"path_rules[{number}].rules", rule, "rule", [*RULES, "all"])


def _check_house_rules(settings: Settings) -> None:
    for field, values in settings.allowed_values.items():
        if not values:
            raise _mistake(f"allowed_values.{field}", "list at least one value.")


def _check_collections(settings: Settings) -> None:
    taken = set()
    for number, collection in enumerate(settings.collections):
        key, name = f"collections[{number}]", collection.name
        if not name or name != slug(name):
            problem = "it becomes a plugin's name, so use up to 64 lowercase letters, digits and single hyphens"
            raise _mistake(f"{key}.name", f"{problem}, as in `{slug(name) or 'backend'}`.")
        if is_reserved_plugin(name):
            problem = f"it becomes a plugin's name, and Claude Code reserves `{name}`"
            raise _mistake(f"{key}.name", f"{problem}. Choose another, such as `{slug(f'team-{name}')}`.")
        if name in taken:
            raise _mistake(f"{key}.name", f"there is already a collection `{name}`. Rename one, or merge them.")
        taken.add(name)
        _check_picks(f"{key}.skills", collection.skills)


def _check_annotations(settings: Settings) -> None:
    for number, annotation in enumerate(settings.annotations):
        key = f"annotations[{number}]"
        _check_picks(f"{key}.skills", annotation.skills)
        if not (annotation.tags or annotation.owner or annotation.deprecated or annotation.replacement):
            raise _mistake(key, "add `tags`, `owner`, `deprecated` or `replacement`.")
        if not all(map(str.strip, annotation.tags)):
            raise _mistake(f"{key}.tags", "one is empty. Remove it.")


def _check_picks(key: str, items: tuple[str | Pick, ...]) -> None:
    remedy = "Give a name, a pattern, `{source: NAME}` or `{tag: TAG}`."
    if not items:
        raise _mistake(key, f"it is empty. {remedy}")
    for number, item in enumerate(items):
        if item in ("", Pick()):
            raise _mistake(f"{key}[{number}]", f"it is empty. {remedy}")


def _check_export(settings: Settings) -> None:
    if not (export := settings.export):
        return
    if not export.name or export.name != slug(export.name):
        example = slug(export.name) or "our-skills"
        raise _mistake("export.name", f"use up to 64 lowercase letters, digits and single hyphens, as in `{example}`.")
    if not can_add(export.name, ""):
        raise _mistake("export.name", f"Claude Code reserves `{export.name}`. Choose another name.")
    if not re.fullmatch(r"\w+([./-]\w+)*", export.branch, re.ASCII) or export.branch.endswith(".lock"):
        raise _mistake("export.branch", "give a branch's name of letters, digits and hyphens, as in `marketplace`.")
    if export.only and not settings.collections and not export.retired:
        raise _mistake("export.only", "there are no `collections`, so nothing would ship. Add one, or remove `only`.")
    for number, name in enumerate(export.retired):
        key = f"export.retired[{number}]"
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise _mistake(key, "give the name that the plugin had in the export, without `@` and the marketplace.")
        if any(name == collection.name for collection in settings.collections):
            raise _mistake(key, f"`{name}` is still a collection. Remove it from `collections`, or from `retired`.")


def _check_patterns(settings: Settings) -> None:
    scoped = {f"path_rules[{number}].paths": item.paths for number, item in enumerate(settings.path_rules)}
    for key, patterns in {"exclude": settings.exclude, **scoped}.items():
        try:
            path_matcher(patterns)
        except ValueError as error:
            raise _mistake(key, f"{error}. Write patterns as in .gitignore.") from None
