"""Finds the line of mkdocs.yml on which a setting is written."""

import os

import yaml

from catalog_gen.config.project import PLUGIN_NAME, Project
from catalog_gen.model.settings import SettingKey
from catalog_gen.model.sources import THIS_REPOSITORY, Repository
from catalog_gen.model.texts import Span
from catalog_gen.parse.decode import decode


class SettingsFile:
    def __init__(self, project: Project) -> None:
        self.repository = Repository(".", THIS_REPOSITORY, os.path.realpath(project.base))
        self.name = os.path.basename(project.config_file or "mkdocs.yml")
        self._plugin = _plugin_node(project.config_file) if project.config_file else None

    def span(self, key: SettingKey) -> Span:
        """Returns where a setting is written.

        An inherited or computed one gets the line of the nearest key around it.
        """
        node = self._plugin
        for step in key:
            node = (inner := _child(node, step)) or node
            if not inner:
                break
        return Span(node.start_mark.line + 1 if node else 1)


def _plugin_node(config_file: str) -> yaml.Node | None:
    try:
        with open(config_file, "rb") as file:
            plugins = _child(yaml.compose(decode(file.read())[0], yaml.SafeLoader), "plugins")
    except (OSError, yaml.YAMLError):  # It was edited after the settings were read.
        return None
    items = plugins.value if isinstance(plugins, yaml.SequenceNode) else [plugins]
    return next(filter(None, (_child(item, PLUGIN_NAME) for item in items)), None)


def _child(node: yaml.Node | None, step: str | int) -> yaml.Node | None:
    children: dict[object, yaml.Node] = {}
    if isinstance(node, yaml.SequenceNode):
        children = dict(enumerate(node.value))
    elif isinstance(node, yaml.MappingNode):
        children = {str(key.value): value for key, value in node.value}
    return children.get(step)
