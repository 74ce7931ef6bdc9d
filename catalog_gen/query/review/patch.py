"""The changed lines of every file that ships."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from catalog_gen.model.review import (
    ChangeKind,
    Comparison,
    Contents,
    FilePatch,
    Fingerprint,
    HostComparison,
    Patch,
    Planned,
    Shipped,
    Side,
)
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import Bundle
from catalog_gen.model.sources import Repository
from catalog_gen.parse.audit.invisible import label, visible
from catalog_gen.parse.credentials.masking import mask
from catalog_gen.parse.decode import encoding_of, is_text
from catalog_gen.paths import join
from catalog_gen.query.review.file_changes import code_in
from catalog_gen.query.review.pairing import Pairing, pair_off
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.git.text_diffs import unified_diffs

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]+")

_Place = tuple[str, str]  # It is a repository's key or a skill's id, and a path in that.


@dataclass(frozen=True)
class _File:
    """This is a file on one side of the comparison."""

    place: _Place
    repository: str
    path: str  # This is the path that is printed.
    shipped: Shipped
    shown: bytes | None  # Credentials are masked. It is None unless the file is read as text.
    is_masked: bool = False
    runs: bool = False
    in_skill: _Place | None = None  # It uses the id that the skill has after the change.


def patch_of(comparison: Comparison, pairing: Pairing) -> Patch:
    ids = {old: new.id for old, new in pairing.skills.items()}
    olds = _files(comparison.before, comparison.then, ids)
    news = _files(comparison.after, comparison.now, {})
    # An excluded file is never named. One that is no longer excluded is new to those who get it.
    then = [file for place, file in olds.items() if file.shipped.name and news.get(place, file).shipped.name]
    now = [file for file in news.values() if file.shipped.name]
    kept = pair_off(then, now, [lambda file: file.place, lambda file: file.in_skill, _content])
    paired = {id(file) for pair in kept for file in pair}
    pairs: list[tuple[_File | None, _File | None]] = [
        *((old, new) for old, new in kept if (old.place, old.shipped) != (new.place, new.shipped)),
        *((old, None) for old in then if id(old) not in paired),
        *((None, new) for new in now if id(new) not in paired),
    ]
    diffs = unified_diffs([_texts(old, new) for old, new in pairs])
    # A folder that is not read is named once for all that is in it.
    files = {_file_patch(old, new, diff) for (old, new), diff in zip(pairs, diffs, strict=True)}
    ordered = sorted(files, key=lambda file: (not file.runs, file.repository, file.path, file.kind, file.notes))
    return Patch(tuple(ordered), tuple(dict.fromkeys(_host_comparisons(comparison))))


def _content(file: _File) -> tuple[str, str] | None:
    found = file.shipped.fingerprint
    return (file.place[0], found.digest) if found.digest and not found.link and file.shipped.is_read else None


def _files(snapshot: Planned, side: Side, ids: Mapping[str, str]) -> dict[_Place, _File]:
    found: dict[_Place, _File] = {}

    def add(repository: Repository, top: str, contents: Contents, bundle: Bundle, code: set[str], id: str = "") -> None:
        texts = {file.path: (file.shown, bool(file.masked)) for file in bundle.files if file.is_text}
        if skill := snapshot.skills.get(id):
            texts[skill.location.file_name] = skill.document.shown, bool(skill.document.masked.data)
        for path, shipped in contents.items():
            place = repository.key, posixpath.normpath(join(top, path))
            name = repository.show(top if shipped.name == "." else join(top, shipped.name))
            shown, is_masked = texts.get(path, (None, False))
            runs = path in code or name in declaring or shipped.fingerprint.executable
            in_skill = (ids.get(id, id), path) if id else None
            if place not in found or found[place].shown is None:
                found[place] = _File(place, repository.prefix, name, shipped, shown, is_masked, runs, in_skill)

    components = (each for plugin in side.plugins for each in snapshot.components[plugin])
    declaring = {each.path for each in components if each.runs or each.when_invoked}
    # A skill inside another answers for its own files.
    for skill in sorted(snapshot.each(side.skills), key=lambda skill: -len(skill.location.folder)):
        bundle = snapshot.bundles[skill.id]
        code = _running(bundle, snapshot.runs[skill.id])
        add(skill.repository, skill.location.folder, side.skills[skill.id], bundle, code, skill.id)
    for id, contents in side.plugins.items():
        plugin, folder = snapshot.plugins[id], snapshot.folders[id]
        add(plugin.source.repository, plugin.path or "", contents, folder.bundle, _running(folder.bundle, folder.runs))
    for id, contents in side.marketplaces.items():
        marketplace = snapshot.marketplaces[id]
        add(marketplace.source.repository, marketplace.path, contents, snapshot.manifests[id], set())
    listed = {join(file.repository, file.path) for file in found.values()}
    return found | {file.place: file for file in _licences(snapshot) if file.path not in listed}


def _running(bundle: Bundle, runs: Runs) -> set[str]:
    return code_in(bundle, runs) | {run.path for run in runs.items} | {each.path for each in runs.piped_downloads}


def _licences(snapshot: Planned) -> Iterator[_File]:
    """Yields the licence files. Each path begins with its repository's name."""
    texts = {path: data for files in snapshot.licence_files.values() for path, data in files.items()}
    for path, data in texts.items():
        masked = mask(posixpath.basename(path), data).data
        shipped = Shipped(Fingerprint(hashlib.sha256(data).hexdigest()), path)
        yield _File(("", path), "", path, shipped, (masked or data) if is_text(data) else None, bool(masked))


def _texts(old: _File | None, new: _File | None) -> tuple[str, str]:
    """A file that has become text is shown whole. One that is text no longer would only seem to be emptied."""
    if new and new.shown is None:
        return "", ""
    if old and new and old.shown is not None and old.shipped.fingerprint.digest == new.shipped.fingerprint.digest:
        return "", ""
    return _text(old), _text(new)


def _text(file: _File | None) -> str:
    data = file.shown if file and file.shown else b""
    return data.decode(encoding_of(data) or "utf-8", "replace").replace("\r\n", "\n")


def _file_patch(old: _File | None, new: _File | None, diff: str) -> FilePatch:
    file = new or old
    assert file
    kind: ChangeKind = "added" if new else "removed"
    if old and new:
        kind = "changed" if old.place == new.place else "renamed"
    return FilePatch(
        kind=kind,
        repository=file.repository,
        path=file.path,
        old_path=old.path if old and kind == "renamed" else "",
        runs=any(each.runs for each in (old, new) if each),
        notes=tuple(_notes(old, file, diff, is_removed=not new)),
        diff=_CONTROLS.sub(lambda found: label(found[0]), visible(diff)),
    )


def _notes(old: _File | None, file: _File, diff: str, is_removed: bool) -> Iterator[str]:
    """Says what the diff does not show. A link's target is never given, since it may name a private place."""
    then, now = old.shipped.fingerprint if old else Fingerprint(), file.shipped.fingerprint
    if now.link:
        yield "a link" if then.link == now.link or not old else "a link to a new target"
    elif then.link:
        yield "no longer a link"
    if then.executable != now.executable:
        yield "made executable" if now.executable else "no longer executable"
    if not file.shipped.is_read:
        yield "not read"
    elif file.shown is None and now.digest:
        yield "binary or too large, so not shown"
    elif diff and file.is_masked:
        yield "credentials are masked"
    elif old and not is_removed and not diff and then.digest != now.digest:
        yield "only a masked credential, line ends or the encoding changed"


def _host_comparisons(comparison: Comparison) -> Iterator[HostComparison]:
    hosts = GitHosts(comparison.after.settings.git_hosts)
    olds = {source.repository.key: source.repository.checkout for source in comparison.before.sources.values()}
    for source in comparison.after.sources.values():
        old, new = olds.get(source.repository.key), source.repository.checkout
        if source.repository.kind != "git" or not old or not new or old.commit in ("", new.commit):
            continue
        is_same_repository = hosts.web_url(old.url) == hosts.web_url(new.url)
        if is_same_repository and (url := hosts.comparison_page(new.url, old.commit, new.commit)):
            yield HostComparison(source.repository.name, url)
