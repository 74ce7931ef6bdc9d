"""Reads the files of a skill's or a plugin's folder that may be published."""

import hashlib
import os
import posixpath
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from catalog_gen import limits
from catalog_gen.errors import CatalogError
from catalog_gen.model import rules
from catalog_gen.model.credentials import LOCAL_PATH, Masked
from catalog_gen.model.files import TooLargeError
from catalog_gen.model.findings import Finding
from catalog_gen.model.fixes import DRAFT_FILE
from catalog_gen.model.rules import Rule
from catalog_gen.model.skills import CAPABILITY_FILES, Bundle, BundledFile, Skill, Unread
from catalog_gen.model.sources import Source
from catalog_gen.model.texts import Span
from catalog_gen.model.urls import SITE_MARKER
from catalog_gen.parse.decode import is_text
from catalog_gen.parse.frontmatter.document import is_lfs_pointer, unmasked
from catalog_gen.paths import is_within, join
from catalog_gen.sources.disk import PASSED_OVER, Disk, is_environment_or_site
from catalog_gen.sources.file_system import FileSystem, FolderEntries
from catalog_gen.sources.git.program import ask_git
from catalog_gen.sources.privacy.rules import FolderItem, Refusal
from catalog_gen.sources.privacy.secrets import holds_secret
from catalog_gen.sources.samples import holds_samples, main_git_folder
from catalog_gen.text import byte_size, printable

LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", DRAFT_FILE)
_HEAD_BYTES = 40


class _OverLimitError(Exception):
    pass


@dataclass(frozen=True)
class Folder:
    """This is the folder of a skill or a plugin."""

    source: Source
    path: str
    real: str
    skill: Skill | None = None
    wanted: Callable[[str], bool] = lambda _: True  # Each path inside must first pass this test.

    @property
    def own_file(self) -> str:
        """Returns the name of the skill file, or of the plugin's manifest."""
        return self.skill.location.file_name if self.skill else "plugin.json"

    def finding(self, rule: Rule, message: str, path: str = "", line: int = 1) -> Finding:
        file = join(self.path, path or (self.own_file if self.skill else ""))
        return rule.at(self.source.repository, file, message, Span(line), skill=self.skill.id if self.skill else "")


def read_folder(top: Folder, disk: Disk, secrets: Sequence[str], texts: dict[str, bytes]) -> tuple[Bundle, set[str]]:
    """Returns the bundle and the files that were read. Through `texts`, skills share the bytes of equal files."""
    reader = _Reader(top, disk, secrets, texts)
    refused = False
    try:
        files = sorted(reader.files(), key=lambda file: file.path)
    except _OverLimitError as error:
        files, refused = [], True
        message = f"The {'skill' if top.skill else 'plugin'}'s files are left out: {error}."
        reader.findings = [top.finding(rules.OVER_LIMIT, message)]
        reader.unread, reader.links = [Unread("", top.real, str(error))], []
    if top.skill:
        reader.report_credentials(top.own_file, top.skill.document.masked)
    digest = digest_of(top.skill, {file.path: file.digest for file in files}) if top.skill else ""
    bundle = Bundle(
        files=tuple(files),
        digest=digest,
        findings=tuple(reader.findings),
        refused=refused,
        left_out=tuple(reader.left_out),
        excluded=reader.excluded,
        unread=tuple(sorted(reader.unread, key=lambda each: each.path)),
        links=tuple(sorted(reader.links)),
        with_credentials=tuple(sorted(reader.with_credentials)),
    )
    return bundle, reader.read


def digest_of(skill: Skill, files: Mapping[str, str]) -> str:
    """Returns a skill's digest. `files` maps each bundled file's path to its own digest."""
    # Line ends and encoding depend on the checkout, and make no copy a different skill.
    parts = [unmasked(skill.document).text]
    parts += [f"{printable(path)}\0{digest}" for path, digest in sorted(files.items())]
    return "sha256:" + hashlib.sha256("\0".join(parts).encode()).hexdigest()


def content_of(file: BundledFile) -> bytes:
    """Raises CatalogError if a file that was not kept is no longer the one that passed the privacy rules."""
    if file.is_text:
        return file.data
    with suppress(OSError):
        data = FileSystem().read_bytes(file.real, limits.BUNDLED_FILE_BYTES)
        if hashlib.sha256(data).hexdigest() == file.digest:
            return data
    raise CatalogError(f"{printable(file.real)} changed while the site was being built. Build again.")


def published_content(file: BundledFile) -> bytes:
    """Returns the masked bytes for a file's raw view on the site. Zips and the export have the file itself."""
    return file.masked or content_of(file)


@dataclass
class _Reader:
    top: Folder
    disk: Disk
    secrets: Sequence[str]
    texts: dict[str, bytes]
    read: set[str] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    excluded: int = 0
    unread: list[Unread] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)
    with_credentials: list[str] = field(default_factory=list)

    def report_credentials(self, path: str, masked: Masked) -> None:
        if masked.credentials:
            self.with_credentials.append(path)
        for each in (each for each in masked.credentials if each.kind != LOCAL_PATH):
            what = f"a token (`{each.kind}`)" if each.kind else "a literal secret"
            self.findings.append(self.top.finding(rules.CREDENTIAL, f"`{path}` holds {what}.", path, each.line))

    def files(self) -> Iterator[BundledFile]:
        total = 0
        for path, entry, inner in list(self._candidates()):
            real = entry.real
            self.read.add(real)
            try:
                data, executable = self.disk.read_content(real, limits.BUNDLED_FILE_BYTES)
            except OSError as error:
                rule = rules.OVER_LIMIT if isinstance(error, TooLargeError) else rules.UNREADABLE
                self._leave_out(path, entry, str(error.strerror), rule)
                continue
            if (total := total + len(data)) > limits.BUNDLE_BYTES:
                raise _OverLimitError(f"they are over {byte_size(limits.BUNDLE_BYTES)} together")
            if any(
                holds_secret(name, data, self.secrets) for name in {posixpath.basename(path), os.path.basename(real)}
            ):
                self._leave_out(path, entry, "it looks like a private key, or holds a source's token")
                continue
            if is_lfs_pointer(data):
                self._leave_out(path, entry, "it is a Git LFS pointer, not the file", rules.LFS_POINTER)
                continue
            is_shown = len(data) <= limits.SHOWN_FILE_BYTES and is_text(data)
            digest = hashlib.sha256(data).hexdigest()
            kept = self.texts.setdefault(digest, data) if is_shown else b""
            masked = self.disk.scans.now_or_later(path, data, real)
            head = b"" if is_shown else data[:_HEAD_BYTES]
            self.report_credentials(path, masked)
            yield BundledFile(path, real, len(data), digest, is_shown, executable, inner, kept, masked.data, head)

    def _candidates(self) -> Iterator[tuple[str, FolderItem, bool]]:
        top, number = self.top, 0
        # With each folder come the real ones that were passed on the way to it, so that a link back is no cycle.
        folders: deque[tuple[str, tuple[str, ...], bool]] = deque([("", (top.real,), False)])
        while folders:
            folder, way, inner = folders.popleft()
            if not (listing := self._listing(folder, way[-1])):
                continue
            names = listing.folders + listing.files + listing.links
            inner = inner or self._is_inner_skill(folder, names)
            for name in names:
                path, entry = join(folder, name), self._item(folder, way[-1], name, listing)
                if name == ".git" or (top.skill and path == top.own_file) or not top.wanted(path):
                    continue
                if name in PASSED_OVER or name in LITTER:
                    self._pass_over(path, entry)
                    continue
                if (number := number + 1) > limits.BUNDLE_FILES:
                    raise _OverLimitError(f"there are over {limits.BUNDLE_FILES:,} of them")
                if not self._may_publish(path, entry):
                    continue
                if not entry.is_folder:
                    yield path, entry, inner
                elif self._may_enter(path, entry, way):
                    folders.append((path, (*way, entry.real), inner))

    def _is_inner_skill(self, folder: str, names: Sequence[str]) -> bool:
        if not self.top.skill or not folder or holds_samples(folder.partition("/")[0]):
            return False
        return any(name in ("SKILL.md", *CAPABILITY_FILES) for name in names)

    def _item(self, folder: str, real_folder: str, name: str, listing: FolderEntries) -> FolderItem:
        """Describes a name in a folder, and records it if it is a link that ships."""
        path, place, is_link = join(folder, name), os.path.join(real_folder, name), name in listing.links
        real = self.disk.real(place) if is_link else place
        is_folder = name in listing.folders or (is_link and self.disk.is_folder(real))
        entry = FolderItem(self.top.source, join(self.top.path, path), place, real, is_folder)
        if is_link and self._ships(entry) and not self._is_excluded(entry) and not self.disk.has_token(path):
            self.links.append((path, self.disk.shown_path(os.readlink(place))))
        return entry

    def _may_enter(self, path: str, entry: FolderItem, way: tuple[str, ...]) -> bool:
        """A link that leads back is not followed. It is reported if it also leads out of the bundle."""
        if not any(is_within(passed, entry.real) for passed in way):
            return True
        if not is_within(entry.real, self.top.real) and entry.real not in way:
            self._not_read(f"{path}/", entry, "it is a link to a folder above it")
        return False

    def _listing(self, folder: str, real: str) -> FolderEntries | None:
        """Lists a folder, or returns None if it is not to be entered."""
        entry = FolderItem(self.top.source, join(self.top.path, folder), real, real, is_folder=True)
        try:
            listing = self.disk.listing(real)
        except OSError:
            self._not_read(f"{folder}/", entry, "it cannot be read")  # The walk has reported it.
            return None
        if not folder:
            return listing
        if real == self.disk.output or (".git" in listing.files and main_git_folder(self.disk, real)):
            return None
        if SITE_MARKER in listing.files:
            if self.top.source.repository.kind == "git" or ask_git("ls-files", cwd=real):
                self._not_read(f"{folder}/", entry, "it is marked as made by catalog-gen")
        elif is_environment_or_site(listing):
            self._pass_over(folder, entry)
        elif folder.count("/") >= limits.FOLDER_DEPTH:
            self._not_read(f"{folder}/", entry, f"it is over {limits.FOLDER_DEPTH} folders deep")
        else:
            return listing
        return None

    def _pass_over(self, path: str, entry: FolderItem) -> None:
        """What programs leave behind is of no interest while git ignores it. Committed, it may be what runs."""
        if not self._ships(entry):
            return
        shown = f"{path}/" if entry.is_folder else path
        if self._is_excluded(entry):
            self._count_excluded(path, entry)
        elif posixpath.basename(path) in (*LITTER, "__pycache__"):
            self._not_read(shown, entry, "its name is that of a cache")
        else:
            self._leave_out(shown, entry, "installed packages are not read", rules.UNREAD_FOLDER)

    def _is_excluded(self, entry: FolderItem) -> bool:
        return self.disk.privacy.is_excluded(entry.source, entry.path, entry.is_folder)

    def _ships(self, entry: FolderItem) -> bool:
        if entry.source.repository.kind == "git":
            return True
        own_file = os.path.join(self.top.real, self.top.own_file)
        is_folder = entry.is_folder and entry.real == entry.place  # To git, a link is a file.
        with suppress(OSError):
            return not self.disk.privacy.ignores.is_ignored_beside(own_file, entry.place, self._tops[0], is_folder)
        return True

    @cached_property
    def _tops(self) -> list[str]:
        """Returns the source's folder, or the skill's own if that was linked in from elsewhere."""
        source = self.disk.real(self.top.source.folder)
        return [source if is_within(self.top.real, source) else self.top.real]

    def _may_publish(self, path: str, entry: FolderItem) -> bool:
        skill_file = os.path.join(self.top.real, self.top.own_file)
        try:
            refusal = self.disk.privacy.refusal(entry, self._tops, skill_file)
        except OSError:
            self._leave_out(path, entry, "git cannot say whether it ignores it", rules.UNREADABLE)
            return False
        if refusal is Refusal.EXCLUDED:
            self._count_excluded(path, entry)
        elif self.disk.has_token(path):
            self._leave_out(path, entry, "its name holds a token, which you should revoke")
        elif entry.real != entry.place and not self.disk.exists(entry.real):
            self._leave_out(path, entry, "it is a link to nothing", rules.DANGLING_SYMLINK)
        elif refusal:
            self._leave_out(path, entry, refusal.value)
        elif path != printable(path) or "\\" in path:
            self._leave_out(path, entry, "its name is not safe to unpack", rules.UNREADABLE)
        else:
            return True
        return False

    def _count_excluded(self, path: str, entry: FolderItem) -> None:
        self.excluded += 1
        if self._ships(entry):
            self.unread.append(Unread(path, entry.place, ""))

    def _not_read(self, path: str, entry: FolderItem, reason: str) -> None:
        self.left_out.append(printable(path))
        if self._ships(entry):
            self.unread.append(Unread(printable(path), entry.place, reason))

    def _leave_out(self, path: str, entry: FolderItem, reason: str, rule: Rule = rules.PRIVATE_FILE) -> None:
        path = self.disk.shown_path(path)
        self._not_read(path, entry, reason)
        self.findings.append(self.top.finding(rule, f"`{path}` is not published: {reason}.", path.rstrip("/")))
