"""Where a run gets its settings from: SOURCE arguments, mkdocs.yml, zensical.toml, or the defaults."""

import difflib
import os
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import yaml
from yaml_env_tag import construct_env_tag

from catalog_gen.config.lock import read_lock
from catalog_gen.config.settings import is_git_url, parse_settings
from catalog_gen.errors import CatalogError
from catalog_gen.model.audience import Audience
from catalog_gen.model.index import Index
from catalog_gen.model.lock import Lock
from catalog_gen.model.settings import Settings, SourceSettings
from catalog_gen.parse.decode import decode

PLUGIN_NAME = "catalog-gen"
ZENSICAL_FILE = "zensical.toml"
MKDOCS_FILES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml")
CONFIG_FILES = (ZENSICAL_FILE, *MKDOCS_FILES)  # Zensical tries them in this order.


@dataclass(frozen=True)
class Project:
    settings: Settings
    base: str  # Relative paths start here.
    config_file: str | None = None
    output: str | None = None  # This folder is never searched for skills.
    under_review: bool = False  # A review leaves out what only this machine has, and reads the base at the merge base.
    is_partial: bool = False  # SOURCE arguments replace the file's sources, so its settings may name absent skills.
    skips_unreachable: bool = False  # A review goes on without the git sources that cannot be fetched.
    lock: Lock | None = None
    published: Index | None = None  # The checks take the other repositories of this catalog into account.
    audience: Audience | None = None  # Who will read what this run writes, if the user has said so.

    @property
    def usage(self) -> str:
        """The absolute path of the counts of use, if the settings name any."""
        path = os.path.expanduser(self.settings.usage)
        return path and os.path.abspath(os.path.join(self.base, path))


def open_project(sources: Sequence[str] = (), config_file: str | None = None, offline: bool = False) -> Project:
    project = _find_project(sources, config_file)
    if project.config_file and not sources:
        project = replace(project, lock=read_lock(project.base))
    return replace(project, settings=msgspec.structs.replace(project.settings, offline=True)) if offline else project


def _find_project(sources: Sequence[str], config_file: str | None) -> Project:
    if sources and config_file:
        return _applied_to(sources, _find_project((), config_file))
    if sources:
        return Project(parse_settings({"roots": [source_options(text) for text in sources]}), os.getcwd())
    found = config_file or usual_config()
    if found:
        config = read_config(found)
        refuse_mistyped_plugin(config, found)
        options = plugin_options(config)
        if options is not None:
            try:
                settings = settings_in(found, options)
            except CatalogError as error:
                raise CatalogError(f"{found}: {error}") from None
            return Project(settings, os.path.dirname(os.path.abspath(found)), os.path.abspath(found))
        if config_file:
            raise CatalogError(f"{found} does not use catalog-gen. Add it under `plugins`.")
    return Project(Settings(), os.getcwd())


def usual_config() -> str | None:
    """Finds the current folder's configuration. A zensical.toml without our settings gives way to a mkdocs.yml."""
    found = list(filter(os.path.isfile, CONFIG_FILES))
    if len(found) > 1 and found[0] == ZENSICAL_FILE:
        config = read_config(ZENSICAL_FILE)
        refuse_mistyped_plugin(config, ZENSICAL_FILE)
        if plugin_options(config) is None:
            return found[1]
    return next(iter(found), None)


def is_toml(config_file: str) -> bool:
    return config_file.lower().endswith(".toml")


def settings_in(file: str, options: object) -> Settings:
    if not is_toml(file) or not isinstance(options, dict | None):
        return parse_settings(options)
    settings = parse_settings({"engine": "zensical"} | (options or {}))
    if settings.engine != "zensical":
        raise CatalogError('MkDocs cannot read this file. Set `engine = "zensical"`, or use a mkdocs.yml.')
    return settings


def _applied_to(sources: Sequence[str], central: Project) -> Project:
    """Puts these sources in place of the file's own. A source that the file lists too keeps its `owner`."""

    def place(source: SourceSettings, base: str) -> tuple[str, str]:
        if source.git:
            return source.git, source.path
        return "", os.path.abspath(os.path.join(base, os.path.expanduser(source.path)))

    owners = {place(source, central.base): source.owner for source in central.settings.sources if source.owner}
    roots = []
    for source in parse_settings({"roots": list(map(source_options, sources))}).roots or ():
        git, path = place(source, os.curdir)
        if not git and not os.path.exists(path):
            raise CatalogError(
                f"The source `{source.path}` does not exist. Correct the path, which is relative to the current folder."
            )
        roots.append(msgspec.structs.replace(source, path=path, owner=owners.get((git, path), "")))
    settings = msgspec.structs.replace(central.settings, roots=tuple(roots), marketplaces=None, collections=())
    return replace(central, settings=settings, is_partial=True)


def source_options(text: str) -> dict[str, object]:
    """Returns the `roots` item that a SOURCE argument stands for: `FOLDER`, `URL` or `URL#REF:PATH`."""
    if not is_git_url(text):
        return {"path": text, "repository": True}
    url, _, fragment = text.partition("#")
    ref, _, path = fragment.partition(":")
    return {key: value for key, value in (("git", url), ("ref", ref), ("path", path)) if value}


class _Loader(yaml.SafeLoader):
    """Reads mkdocs.yml without MkDocs, which is slow to import. Python tags mean nothing to our settings."""


_Loader.add_constructor("!ENV", construct_env_tag)
_Loader.add_multi_constructor("", lambda *_: None)


class _TagKeeper(_Loader):
    """Leaves a value with a Python tag as its node, to be written out again."""


_TagKeeper.add_multi_constructor("", lambda _loader, _tag, node: node)


def _read_toml(path: str, text: str) -> dict[str, Any]:
    try:
        config = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise CatalogError(f"{path} is not valid TOML: {error}. Correct that line.") from None
    if not isinstance(project := config.get("project"), dict):
        return config
    if PLUGIN_NAME in config or PLUGIN_NAME in project or plugin_options(config) is not None:
        raise CatalogError(f"{path}: `{PLUGIN_NAME}` is not read there. Use `[project.plugins.{PLUGIN_NAME}]`.")
    return project


def parse_config(path: str, data: bytes, keep_tags: bool = False) -> dict[str, Any]:
    """Parses one file's own settings, without those that it inherits."""
    try:
        text = decode(data)[0]
        if is_toml(path):
            return _read_toml(path, text)
        config = yaml.load(text, _TagKeeper if keep_tags else _Loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        # The parser's own message quotes the line, which may hold a token.
        mark = getattr(error, "problem_mark", None)
        place, problem = f"{path}:{mark.line + 1}" if mark else path, getattr(error, "problem", None)
        raise CatalogError(
            f"{place}: {problem or 'not valid YAML'}. Check the quotes, and indent with spaces."
        ) from None
    return config if isinstance(config, dict) else {}


def parent_config(path: str, config: dict[str, Any]) -> str:
    """Returns the file that this one inherits from, if any."""
    parent = None if is_toml(path) else config.get("INHERIT")
    return os.path.normpath(os.path.join(os.path.dirname(path), str(parent))) if parent else ""


def read_config(path: str, children: tuple[str, ...] = (), keep_tags: bool = False) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            config = parse_config(path, file.read(), keep_tags)
    except OSError as error:
        raise CatalogError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    parent = parent_config(path, config)
    config.pop("INHERIT", None)
    if parent:
        if parent in children:
            raise CatalogError(f"{path}: `INHERIT` goes round in a circle. Remove one of them.")
        return _merge(read_config(parent, (*children, path), keep_tags), config)
    return config


def _merge(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    merged = dict(parent)
    for key, value in child.items():
        both = isinstance(value, dict) and isinstance(parent.get(key), dict)
        merged[key] = _merge(parent[key], value) if both else value
    return merged


def refuse_mistyped_plugin(config: dict[str, Any], file: str) -> None:
    """Settings that went unread would publish what they exclude, and the home folder too."""
    own = plugin_options(config)
    in_use = own is not None
    for key, value in config.items():
        if _resembles(key, PLUGIN_NAME):
            raise CatalogError(f"{file}: `{key}` is outside `plugins`. Put it there, as `- {PLUGIN_NAME}:`.")
        if _resembles(key, "plugins"):
            for plugin in value if isinstance(value, list) else [value]:
                named = plugin if isinstance(plugin, dict) else {str(plugin): None}
                if in_use:
                    _refuse_unindented(named, file, is_in_list=isinstance(value, list))
                else:
                    _refuse_misspelt(named, file, key)
    stray = config.keys() & (Settings.__struct_fields__ if in_use else ("roots", "marketplaces"))
    if isinstance(own, dict):
        stray = {key for key in stray if own.get(key) != config[key]}  # A YAML anchor may be kept at the top.
    if stray:
        raise CatalogError(f"{file}: `{min(stray)}` is not read. Put it under `- {PLUGIN_NAME}:` in `plugins`.")


def _refuse_misspelt(plugins: dict[str, Any], file: str, key: str) -> None:
    for name, options in plugins.items():
        has_sources = isinstance(options, dict) and {"roots", "marketplaces"} & options.keys()
        if _resembles(name, PLUGIN_NAME) or has_sources:
            typed, meant = (name, PLUGIN_NAME) if key == "plugins" else (key, "plugins")
            raise CatalogError(f"{file}: `{typed}` is not read. Did you mean `{meant}`?")


def _refuse_unindented(plugins: dict[str, Any], file: str, is_in_list: bool) -> None:
    for name, options in plugins.items():
        # In a mapping of plugins, a name that holds a mapping may be another plugin.
        is_plugin = isinstance(options, dict | None) and not (is_in_list and PLUGIN_NAME in plugins)
        if name in Settings.__struct_fields__ and not is_plugin:
            raise CatalogError(f"{file}: `{name}` is not read. Indent it further than `{PLUGIN_NAME}`.")


def _resembles(typed: object, name: str) -> bool:
    return bool(difflib.get_close_matches(str(typed).lower(), [name], cutoff=0.78))


def plugin_options(config: dict[str, Any]) -> object | None:
    plugins = config.get("plugins")
    for plugin in plugins if isinstance(plugins, list) else [plugins]:
        if plugin == PLUGIN_NAME:
            return {}
        if isinstance(plugin, dict) and PLUGIN_NAME in plugin:
            options = plugin[PLUGIN_NAME] or {}
            # `enabled` is MkDocs' own switch for any plugin.
            return {k: v for k, v in options.items() if k != "enabled"} if isinstance(options, dict) else options
    return None
