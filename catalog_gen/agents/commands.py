"""Builds the commands with which an agent installs a plugin."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from catalog_gen.git_urls import is_commit, with_git_suffix
from catalog_gen.text import slug


@dataclass(frozen=True)
class PluginAddress:
    url: str  # The marketplace's repository. It is empty if the reader already has a clone.
    ref: str  # A branch, a tag or a full commit. It is empty for the default branch.
    plugin: str
    marketplace: str
    folder: str = ""  # The marketplace's folder in that repository.


def _http_or_ssh(url: str) -> str:
    return with_git_suffix(url) if url.startswith(("http://", "https://", "ssh://", "git@")) else ""


@dataclass(frozen=True)
class PluginCommands:
    program: str
    verb: str = "install"
    # This spells a URL for `plugin marketplace add`, and returns "" for a kind that the agent refuses.
    spell: Callable[[str], str] = _http_or_ssh
    here: str = "./"  # This prefix makes the agent take a path for a relative one.
    can_add: Callable[[str, str], bool] = lambda marketplace, place: True
    installs_unlisted: bool = False  # It can install a plugin that is in no marketplace, from a URL or a folder.

    def install(self, address: PluginAddress) -> str:
        return shlex.join([self.program, "plugin", self.verb, f"{address.plugin}@{address.marketplace}"])

    def lines(self, address: PluginAddress) -> list[str]:
        """Returns the commands that add the marketplace and install the plugin, or none if the agent cannot."""
        place, before = self._remote(address), list[str]()
        if not place and address.url:
            place, before = self._cloned(address, f"{slug(address.marketplace) or 'plugin'}-marketplace")
        place = place or self.here + address.folder
        if not is_argument(address.plugin) or not self.can_add(address.marketplace, place):
            return []
        return [*before, shlex.join([self.program, "plugin", "marketplace", "add", place]), self.install(address)]

    def unlisted_lines(self, address: PluginAddress) -> list[str]:
        """Returns the commands for a plugin in no marketplace, whose own folder is `address.folder`."""
        place, before = "" if address.ref else self._remote(address), list[str]()
        if not place and address.url:
            place, before = self._cloned(address, f"{slug(address.plugin) or 'agent'}-plugin")
        return [*before, shlex.join([self.program, "plugin", self.verb, place or self.here + address.folder])]

    def needs_clone(self, address: PluginAddress) -> bool:
        return not self._remote(address)

    def _remote(self, address: PluginAddress) -> str:
        url, ref = address.url, address.ref
        if not url or address.folder or is_commit(ref) or re.search("[#@]", ref):
            return ""
        place = self.spell(url)
        return f"{place}#{ref}" if place and ref else place

    def _cloned(self, address: PluginAddress, folder: str) -> tuple[str, list[str]]:
        """Returns the address's path in a clone, and the commands that make the clone."""
        branch = ["--branch", address.ref] if address.ref and not is_commit(address.ref) else []
        lines = [["git", "clone", *branch, "--", address.url, folder]]
        if is_commit(address.ref):
            lines.append(["git", "-C", folder, "checkout", address.ref])
        return f"{self.here}{folder}/{address.folder}".rstrip("/"), list(map(shlex.join, lines))


def is_argument(text: str) -> bool:
    """Quoting cannot stop a name from being read as an option or a wildcard."""
    return bool(re.match(r"\w", text))


def as_scp(url: str) -> str:
    """Respells `ssh://user@host/path` as `user@host:/path`, unless it has an unusual port."""
    return re.sub(r"^ssh://([\w.-]+@[\w.-]+)(?::22)?(?=/[^~%][^%]*$)", r"\1:", url)
