"""Where a log was left off, and the files that hold what has come since."""

import gzip
import hashlib
import os
import re
import zlib
from io import BufferedIOBase
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

from streamgain._cli.text import note

FINGERPRINT_BYTES = 4096
REPETITIVE_BYTES = 128  # those, compressed


class Bookmark(NamedTuple):
    """A place in a file. Logs of labels often start alike, so content alone is not enough."""

    inode: int
    offset: int
    sha256: str | None  # of the first bytes and of those before the offset
    modified: int  # in nanoseconds
    older: list[list[int]]  # the `identity` of each sibling that has nothing new


class Stretch(NamedTuple):
    """An open file, from some offset on."""

    path: Path
    raw: Any
    file: Any  # which unzips
    status: os.stat_result
    offset: int = 0


def fingerprint(head: bytes, tail: bytes) -> str:
    return hashlib.sha256(head + tail).hexdigest()


def ends_at(file: BufferedIOBase, offset: int) -> tuple[bytes, bytes]:
    """A file's first bytes, and those before an offset, at which it is left."""
    size = min(offset, FINGERPRINT_BYTES)
    file.seek(0)
    head = file.read(size)
    file.seek(offset - size)
    return head, file.read(size)


def identity(status: os.stat_result) -> list[int]:
    return [status.st_ino, status.st_size, status.st_mtime_ns]


def opened(path: Path) -> Stretch:
    raw = path.open("rb")
    is_zipped = raw.peek(2).startswith(b"\x1f\x8b")
    return Stretch(
        path, raw, gzip.GzipFile(fileobj=raw) if is_zipped else raw, os.fstat(raw.fileno())
    )


def plan(path: Path, bookmark: Bookmark | None) -> tuple[list[Stretch], list[list[int]], bool]:
    """What to read, oldest first; the siblings with nothing new; whether the bookmark was found.

    All are opened now, so that a rotation in the meantime does no harm.
    """
    current = [opened(path)] if path.exists() or bookmark is None else []
    siblings = _siblings(path, bookmark)
    if bookmark is None:
        return current, [identity(status) for _, status in siblings], False
    fresh = [
        opened(sibling)
        for sibling, status in siblings
        if status.st_ino == bookmark.inode
        or (status.st_mtime_ns >= bookmark.modified and identity(status) not in bookmark.older)
    ]
    left = _left_off(bookmark, current, fresh)
    later = fresh[fresh.index(left) + 1 :] if left in fresh else [] if left else fresh
    stretches = [stretch for stretch in later if _number(path, stretch.path) is not None]
    if left is None:
        current = current or [opened(path)]  # which says that it is absent
        note(
            f"{path} is not the file that was read last, and that one is not beside it: "
            "any lines that it got after the last run are lost"
        )
    else:
        stretches.insert(0, left._replace(offset=bookmark.offset))
    stretches += [stretch for stretch in current if stretch is not left]
    reading = {stretch.status.st_ino for stretch in stretches}
    for stretch in fresh:
        if stretch.status.st_ino not in reading:
            stretch.raw.close()
    older = [identity(status) for _, status in siblings if status.st_ino not in reading]
    return stretches, older, left is not None


def _left_off(bookmark: Bookmark, current: list[Stretch], fresh: list[Stretch]) -> Stretch | None:
    copies = [stretch for stretch in fresh if _has(stretch, bookmark)]
    for stretch in copies:  # renamed
        if stretch.status.st_ino == bookmark.inode and stretch.file is stretch.raw:
            return stretch
    for stretch in current:
        # A log that was copied and truncated may have come to look the same. Its copy tells.
        is_same = stretch.status.st_ino == bookmark.inode and _has(stretch, bookmark)
        if is_same and all(_starts_with(stretch, copy) for copy in copies[:1]):
            return stretch
    return copies[0] if copies else None


def _has(stretch: Stretch, bookmark: Bookmark) -> bool:
    if bookmark.sha256 is None:
        return stretch.status.st_ino == bookmark.inode
    try:
        return fingerprint(*ends_at(stretch.file, bookmark.offset)) == bookmark.sha256
    except (OSError, EOFError, zlib.error):
        return False


def _starts_with(stretch: Stretch, copy: Stretch) -> bool:
    """Surely so: a few lines that repeat would look the same in any file."""
    size = copy.file.seek(0, os.SEEK_END)
    ends = ends_at(copy.file, size)
    return ends_at(stretch.file, size) == ends and len(zlib.compress(ends[1])) > REPETITIVE_BYTES


def _siblings(path: Path, bookmark: Bookmark | None) -> list[tuple[Path, os.stat_result]]:
    """Its rotated parts, and the file of the bookmark under any name; oldest first."""
    found = []
    for sibling in path.parent.iterdir() if os.access(path.parent, os.R_OK) else []:
        try:
            status = sibling.lstat()
        except FileNotFoundError:
            continue
        is_known = bookmark is not None and status.st_ino == bookmark.inode
        if S_ISREG(status.st_mode) and (is_known or _number(path, sibling) is not None):
            plain = sibling.with_suffix("")
            is_being_zipped = sibling.suffix == ".gz" and plain != path and plain.exists()
            if not is_being_zipped and sibling.resolve() != path.resolve():
                found.append((sibling, status))
    return sorted(found, key=lambda pair: (pair[1].st_mtime_ns, -(_number(path, pair[0]) or 0)))


def _number(path: Path, sibling: Path) -> int | None:
    """Of app.log.2.gz or app.2.log, 2; of app.log.old or a name with a date, 0; else None."""
    name, stem, suffix = map(re.escape, (path.name, path.stem, path.suffix))
    dated = r"[-._]\d{4}[-._\dT]{4,}"
    forms = rf"{name}(?:[-._](\d{{1,3}})|{dated}|\.old|)|{stem}(?:\.(\d{{1,3}})|{dated}){suffix}"
    match = re.fullmatch(rf"(?:{forms})(?:\.gz)?", sibling.name)
    return None if match is None else int(match[1] or match[2] or 0)
