"""Gemini CLI. Its plugins are called extensions."""

import fnmatch
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from catalog_gen.agents.commands import as_scp, is_argument
from catalog_gen.agents.dialects import ESSENTIAL, FIRST_LINE, Dialect, Fields, ParseError, parse_strictly
from catalog_gen.agents.plugin_scan import PluginRules
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.roots import in_home, in_project
from catalog_gen.agents.state import AgentState, SettingsFiles, Switch, make_install, versions_in
from catalog_gen.agents.telemetry import UseEvent
from catalog_gen.model.sources import Install
from catalog_gen.model.texts import Field
from catalog_gen.parse.manifests.read import list_of, mapping_of, text_of
from catalog_gen.text import printable

_ID = "gemini-cli"
_SETTINGS = SettingsFiles(".gemini/settings.json", (".gemini/settings.json",))


def _parse(header: str, text: str) -> Fields:
    try:
        fields = parse_strictly(header)
        if all(key in fields and fields[key].kind == "text" for key in ESSENTIAL):
            return fields
    except ParseError:
        pass
    fields = {}
    for line, row in enumerate(header.split("\n"), FIRST_LINE):
        if found := re.match(r"[ \t]*(name|description)[ \t]*:(.*)", row, re.I):
            value = re.sub(r"""^(["'])(.*)\1$""", r"\2", printable(found[2].strip()))
            fields[found[1].lower()] = Field(value, line, value)
    return fields


def _installs(state: AgentState, project: str | None) -> Iterator[Install]:
    store = os.path.join(state.home, ".gemini", "extensions") if state.home else None
    switches = state.read(store, "extension-enablement.json")
    # Of two extensions with one skill name, the later in the alphabet wins.
    for folder in sorted(versions_in(state, store), reverse=True) if store else ():
        link = state.read(folder, ".gemini-extension-install.json")
        real = text_of(link.get("source")) if link.get("type") == "link" else folder
        manifest = state.read(real or None, "gemini-extension.json")
        if (name := text_of(manifest.get("name"))) and manifest.get("version"):
            on = True
            for rule in map(text_of, list_of(mapping_of(switches.get(name)).get("overrides"))):
                if fnmatch.fnmatchcase(f"{project}/", rule.removeprefix("!")):
                    on = not rule.startswith("!")
            yield make_install(state, _ID, name, real, on)


def _switch(state: AgentState, project: str | None, names: Sequence[str], real_file: str) -> Switch | None:
    def lists_it(layer: Mapping[str, object]) -> bool:
        disabled = list_of(mapping_of(layer.get("skills")).get("disabled"))
        return any(text_of(name).lower() == names[0].lower() for name in disabled)

    files = state.files_where(_SETTINGS, project, lists_it)
    return Switch(f"Remove `{names[0]}` from `skills.disabled`", files) if files else None


def _skill_command(url: str, ref: str, folder: str) -> str:
    """Gemini CLI clones only the default branch, and takes any URL but SSH and HTTP for a folder."""
    url = as_scp(url)
    if ref or not url.startswith(("git@", "http://", "https://")):
        return ""
    return shlex.join(["gemini", "skills", "install", url, "--path", folder if is_argument(folder) else f"./{folder}"])


_PLUGINS = PluginRules(manifests=())


PROFILE = Profile(
    id=_ID,
    name="Gemini CLI",
    basis="checked against 0.72.0",
    roots=(
        in_project(".agents/skills"),
        in_project(".gemini/skills", own=True),
        in_home(".agents/skills"),
        in_home(".gemini/skills", own=True),
    ),
    climbs=False,
    root_file="loads",
    reserved=("node_modules",),
    unsafe_in_name=':\\/<>*?"|',
    dialect=Dialect(r"\ufeff{0,2}---[ \t]*\r?\n(.*?)\n---[ \t]*\r?$", _parse, wide=True),
    rejects=frozenset({"empty-frontmatter", "no-name", "no-description"}),
    plugins=_PLUGINS,
    plugin_store=".gemini/extensions",
    installs=_installs,
    switch=_switch,
    skill_command=_skill_command,
    installer_name=_ID,
    use_event=UseEvent("gemini_cli.tool_call", skill=("function_args",), tool="activate_skill", argument="name"),
)
