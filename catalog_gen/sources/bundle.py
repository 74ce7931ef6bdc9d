"""The files of a skill's folder that may be published."""

import hashlib
import os
import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from catalog_gen import limits, rules
from catalog_gen.model import CAPABILITY_FILES, Finding, Skill
from catalog_gen.read.decode import decode, wide_encoding
from catalog_gen.read.files import TooLargeError, is_within, join, path_matcher, read_bytes, relative
from catalog_gen.rules import Rule
from catalog_gen.sources.disk import PASSED_OVER, Disk
from catalog_gen.sources.locate import git_top
from catalog_gen.sources.walk import SAMPLE_FOLDERS
from catalog_gen.text import byte_size, printable

_SECRET_NAME = re.compile(
    r"(^|/)(\.(ssh|aws|gnupg|kube)(/|$)|\.env([._-](?!(example|sample|template|dist)$)[^/]*)?$"
    r"|(\.envrc|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|\.?credentials\.json|credentials"
    r"|secrets?\.(json|ya?ml|toml)|settings\.local\.json|id_(rsa|dsa|ecdsa|ed25519)(_[^/.]*)?)$)"
    r"|\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate)$",
    re.I,
)
_PRIVATE_KEY = re.compile(rb"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|[\w-]+:.*\n){1,20}[\w+/]{40}")
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class BundledFile:
    path: str  # inside the skill's folder
    real: str
    size: int
    digest: str
    is_text: bool
    executable: bool
    of_inner_skill: bool  # installed with this skill, but shown with its own

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def is_markdown(self) -> bool:
        return self.is_text and self.path.lower().endswith((".md", ".markdown", ".mdx"))

    def read(self) -> bytes:
        """Empty if the file has changed or gone since it was checked for secrets."""
        try:
            data = read_bytes(self.real, limits.BUNDLED_FILE_BYTES)
        except OSError:
            return b""
        return data if hashlib.sha256(data).hexdigest() == self.digest else b""

    def text(self) -> str:
        return decode(self.read())[0]


@dataclass(frozen=True)
class Bundle:
    files: tuple[BundledFile, ...]  # without the skill's own file
    digest: str  # equal for skills whose files are all the same
    findings: tuple[Finding, ...]
    refused: bool = False


class _OverLimitError(Exception):
    pass


def read_bundle(skill: Skill, disk: Disk, secrets: Sequence[str]) -> Bundle:
    reader = _Reader(skill, disk, secrets)
    refused = False
    try:
        files = sorted(reader.files(), key=lambda file: file.path)
    except _OverLimitError as error:
        files, refused = [], True
        reader.findings = [rules.OVER_LIMIT.on(skill, f"The skill's files are left out: {error}.")]
    # Line ends and encoding depend on the checkout, and make no copy a different skill.
    parts = [skill.document.text, *(f"{printable(file.path)}\0{file.digest}" for file in files)]
    digest = hashlib.sha256("\0".join(parts).encode()).hexdigest()
    return Bundle(tuple(files), f"sha256:{digest}", tuple(reader.findings), refused)


@dataclass
class _Reader:
    skill: Skill
    disk: Disk
    secrets: Sequence[str]
    findings: list[Finding] = field(default_factory=list)
    _own_ignores: list[tuple[str, Callable[[str], bool]]] = field(default_factory=list)

    def files(self) -> Iterator[BundledFile]:
        total = 0
        for path, real, inner in list(self._candidates()):
            try:
                data = read_bytes(real, limits.BUNDLED_FILE_BYTES)
                executable = bool(os.stat(real).st_mode & 0o100)
            except OSError as error:
                rule = rules.OVER_LIMIT if isinstance(error, TooLargeError) else rules.UNREADABLE
                self._leave_out(path, str(error.strerror), rule)
                continue
            if (total := total + len(data)) > limits.BUNDLE_BYTES:
                raise _OverLimitError(f"they are over {byte_size(limits.BUNDLE_BYTES)} together")
            if _PRIVATE_KEY.search(data) or any(secret.encode() in data for secret in self.secrets):
                self._leave_out(path, "it holds a private key or a source's token")
                continue
            is_text = len(data) <= limits.SHOWN_FILE_BYTES and (b"\0" not in data or bool(wide_encoding(data)))
            is_text = is_text and not data.startswith(b"%PDF")
            yield BundledFile(path, real, len(data), hashlib.sha256(data).hexdigest(), is_text, executable, inner)

    def _candidates(self) -> Iterator[tuple[str, str, bool]]:
        skill, seen, number = self.skill, set(), 0
        folders = deque([("", skill.real_folder, False)])
        while folders:
            folder, real_folder, inner = folders.popleft()
            if real_folder in seen or real_folder == self.disk.output:
                continue
            seen.add(real_folder)
            try:
                listing = self.disk.listing(real_folder)
            except OSError:
                continue  # The walk has reported it.
            if folder and (listing.is_environment_or_site or folder.count("/") >= limits.FOLDER_DEPTH):
                continue
            names = listing.folders + listing.files + listing.links
            if folder and folder.partition("/")[0] not in SAMPLE_FOLDERS:
                inner = inner or any(name in ("SKILL.md", *CAPABILITY_FILES) for name in names)
            if ".gitignore" in names:
                self._note_ignore_file(real_folder)
            for name in names:
                path = join(folder, name)
                if name in PASSED_OVER or name in _LITTER or path == skill.location.file_name:
                    continue
                if (number := number + 1) > limits.BUNDLE_FILES:
                    raise _OverLimitError(f"there are over {limits.BUNDLE_FILES:,} of them")
                real = os.path.join(real_folder, name)
                real = os.path.realpath(real) if name in listing.links else real
                is_folder = name in listing.folders or (name in listing.links and os.path.isdir(real))
                if not self._may_publish(path, real, is_folder, name in listing.links):
                    continue
                if not is_folder:
                    self.disk.watched.add(real)
                    yield path, real, inner
                elif name in listing.folders:
                    folders.appendleft((path, real, inner))
                elif not is_within(skill.real_folder, real):
                    folders.append((path, real, inner))

    def _may_publish(self, path: str, real: str, is_folder: bool, linked: bool) -> bool:
        skill = self.skill
        if self.disk.is_excluded(skill.source, join(skill.location.folder, path), is_folder):
            return False
        target = relative(real, self._top(real)) if linked else path
        if linked and not os.path.exists(real):
            self._leave_out(path, "it is a link to nothing", rules.DANGLING_SYMLINK)
        elif linked and (target.startswith("..") or ".git" in target.split("/")):
            self._leave_out(path, "it is a link that leaves the source")
        elif any(_SECRET_NAME.search(name + "/" * is_folder) for name in (path, target)):
            self._leave_out(path, "its name suggests a secret")
        elif self._is_ignored(real, is_folder):
            self._leave_out(path, "git ignores it")
        elif linked and self.disk.is_excluded(skill.source, relative(real, skill.repository.root), is_folder):
            self._leave_out(path, "it is a link to an excluded path")
        elif path != printable(path) or "\\" in path:
            self._leave_out(path, "its name is not safe to unpack", rules.UNREADABLE)
        else:
            return True
        return False

    def _top(self, real: str) -> str:
        """The source's folder, or the skill's own where that was linked in from elsewhere."""
        source = os.path.realpath(self.skill.source.folder)
        return (
            source if is_within(real, source) and is_within(self.skill.real_folder, source) else self.skill.real_folder
        )

    def _is_ignored(self, real: str, is_folder: bool) -> bool:
        if any(
            matches(relative(real, top) + "/" * is_folder) for top, matches in self._own_ignores if is_within(real, top)
        ):
            return True
        if self.skill.repository.kind == "git":
            return False
        # A skill may be a clone of its own inside the source.
        top = max(self._top(real), git_top(os.path.dirname(real)) or "", key=len)
        ignored, path = self.disk.ignored_in(top), relative(real, top)
        while path and ignored and path not in ignored:
            path = posixpath.dirname(path)
        return path in ignored

    def _note_ignore_file(self, folder: str) -> None:
        """Outside a repository git cannot be asked, but the author's meaning is the same."""
        if self.skill.repository.kind == "git" or (
            git_top(folder) and "." not in self.disk.ignored_in(self._top(folder))
        ):
            return
        try:
            lines = decode(read_bytes(os.path.join(folder, ".gitignore"), limits.SHOWN_FILE_BYTES))[0].splitlines()
            self._own_ignores.append((folder, path_matcher(lines)))
        except (OSError, ValueError):
            self._own_ignores.append((folder, lambda path: True))

    def _leave_out(self, path: str, reason: str, rule: Rule = rules.PRIVATE_FILE) -> None:
        file = join(self.skill.location.folder, path)
        self.findings.append(rule.on(self.skill, f"`{path}` is not published: {reason}.", file=file))
