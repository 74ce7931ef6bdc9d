"""Writes fixes to the skills' own files, or as a patch."""

import difflib
import errno
import io
import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from catalog_gen.model.fixes import DRAFT_FILE, Fix
from catalog_gen.model.skills import SKILL_FILE
from catalog_gen.paths import is_within, relative
from catalog_gen.sources.git.program import git_top


def write_fix(fix: Fix) -> None:
    """Raises OSError."""
    if fix.fixed:
        _replace(Path(fix.file), fix.before, fix.after)
    if fix.renamed:
        _rename(Path(fix.file))


def _replace(file: Path, before: bytes, after: bytes) -> None:
    draft = file.with_name(DRAFT_FILE)
    draft.unlink(missing_ok=True)  # A killed run leaves it.
    try:
        with draft.open("xb") as stream:
            shutil.copymode(file, draft)
            stream.write(after)
            stream.flush()
            os.fsync(stream.fileno())
        if sys.platform != "win32":
            with suppress(OSError):  # Few may give a file away.
                os.chown(draft, file.stat().st_uid, file.stat().st_gid)
        if file.read_bytes() != before:
            raise OSError(errno.EBUSY, "it was edited meanwhile")
        os.replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)


def _rename(file: Path) -> None:
    """Renames in one step, so that a kill loses nothing. Where case is ignored, only a listing tells names apart."""
    if SKILL_FILE in os.listdir(file.parent):
        raise FileExistsError(errno.EEXIST, f"there is another {SKILL_FILE} beside it")
    file.rename(file.with_name(SKILL_FILE))
    if SKILL_FILE not in os.listdir(file.parent):
        raise OSError(errno.ENOTSUP, "the file system kept its old name")


def patch_folder(fix: Fix, here: str) -> str:
    """Returns the folder that a patch's paths start from. In a work tree, `git apply` reads them from the top."""
    folder = next((each for each in (here, fix.root) if is_within(fix.file, each)), os.path.dirname(fix.file))
    return git_top(folder) or folder


def as_patch(fix: Fix, folder: str) -> bytes:
    old = relative(fix.file, folder)
    new = old.removesuffix(os.path.basename(fix.file)) + SKILL_FILE if fix.renamed else old
    left, right = _name(f"a/{old}"), _name(f"b/{new}")
    lines = [b"diff --git %s %s\n" % (left, right)]
    if fix.renamed:
        lines += [b"rename from %s\n" % _name(old), b"rename to %s\n" % _name(new)]
    before, after = io.BytesIO(fix.before).readlines(), io.BytesIO(fix.after).readlines()
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, left, right):
        lines.append(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
    return b"".join(lines)


def _name(path: str) -> bytes:
    """Quotes a path as git does."""
    name = os.fsencode(path)
    escaped = re.sub(rb'[\0-\x1f"\\\x7f]', lambda found: b"\\%03o" % found[0][0], name)
    return b'"%s"' % escaped if escaped != name or b" " in name else name
