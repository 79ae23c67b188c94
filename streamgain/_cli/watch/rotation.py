"""Where a log was left off, and the files that hold what has come since."""

import gzip
import hashlib
import os
import re
from io import BufferedIOBase
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

from streamgain._cli.text import DAMAGE, GZIP_START, note

FINGERPRINT_BYTES = 4096
COMPARED_BYTES = 1 << 20  # at a time


class Spot(NamedTuple):
    """A place in a file. Logs of labels often start alike, so content alone is not enough."""

    inode: int
    offset: int
    sha256: str | None  # of the first bytes and of those before the offset
    modified: int  # in nanoseconds; 0 if that is not known


class Bookmark(NamedTuple):
    latest: Spot
    previous: Spot | None  # the end of the file before, to which a slow writer may still add
    older: list[list[int]]  # the `identity` of each sibling that has nothing new


class Stretch(NamedTuple):
    """An open file, from some offset on."""

    path: Path
    raw: Any
    file: Any  # which unzips
    status: os.stat_result
    offset: int = 0
    is_previous: bool = False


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
    is_zipped = raw.peek(2).startswith(GZIP_START)
    return Stretch(
        path, raw, gzip.GzipFile(fileobj=raw) if is_zipped else raw, os.fstat(raw.fileno())
    )


class Plan:
    """What to read, oldest first. All is opened now, so that a rotation later does no harm."""

    def __init__(self, path: Path, bookmark: Bookmark | None) -> None:
        self.path, self.resumed, self.keeps_previous = path, False, False
        current = [opened(path)] if path.exists() or bookmark is None else []
        siblings = _siblings(path, bookmark)
        self.stretches = current
        if bookmark is not None:
            latest, previous, older = bookmark
            plain = [status.st_ino for sibling, status in siblings if sibling.suffix != ".gz"]
            self.keeps_previous = previous is not None and previous.inode in plain
            fresh = [
                opened(sibling)
                for sibling, status in siblings
                if status.st_ino == latest.inode
                or (status.st_mtime_ns >= latest.modified and identity(status) not in older)
            ]
            self.stretches = self._since(latest, previous, current, fresh) or [opened(path)]
        reading = {stretch.status.st_ino for stretch in self.stretches}
        self.older = [identity(status) for _, status in siblings if status.st_ino not in reading]

    def _since(
        self, latest: Spot, previous: Spot | None, current: list[Stretch], fresh: list[Stretch]
    ) -> list[Stretch]:
        late = [s for s in fresh if previous and _is_file_of(s, previous)]
        if previous and not (late or self.keeps_previous):  # it may have been zipped since
            late = [s for s in fresh[:1] if s.file is not s.raw and _has(s, previous)]
        fresh = [stretch for stretch in fresh if stretch not in late]
        # At the very start of a log there is no place to find: all that is fresh is new.
        left = _left_off(latest, current, fresh) if latest.offset else None
        at = fresh.index(left) if left in fresh else len(fresh) if left else -1
        later = [s for s in fresh[at + 1 :] if _number(self.path, s.path) is not None]
        self.resumed = left is not None or not latest.offset
        if not self.resumed:
            later = later if latest.modified else []
            note(
                f"{self.path} is read from its start: the file last read is not beside it. "
                "Any lines that it got after the last run are lost"
            )
        stretches = [s._replace(offset=previous.offset, is_previous=True) for s in late if previous]
        stretches += [left._replace(offset=latest.offset)] if left else []
        taken = {stretch.status.st_ino for stretch in stretches + later}
        return stretches + later + [s for s in current if s.status.st_ino not in taken]


def _left_off(spot: Spot, current: list[Stretch], fresh: list[Stretch]) -> Stretch | None:
    for stretch in fresh:
        if _is_file_of(stretch, spot):  # renamed
            return stretch
    copy = next((stretch for stretch in fresh if _has(stretch, spot)), None)
    for stretch in current:
        # A log that was copied and truncated may have come to look the same. Its copy tells.
        is_untouched = spot.modified in (0, stretch.status.st_mtime_ns)
        is_same = stretch.status.st_ino == spot.inode and _has(stretch, spot)
        if is_same and (copy is None or is_untouched or _goes_on_from(stretch, copy)):
            return stretch
    return copy


def _is_file_of(stretch: Stretch, spot: Spot) -> bool:
    """A zipped copy may have been given the inode of its original."""
    return (
        stretch.status.st_ino == spot.inode and stretch.file is stretch.raw and _has(stretch, spot)
    )


def _has(stretch: Stretch, spot: Spot) -> bool:
    if spot.sha256 is None:
        return stretch.status.st_ino == spot.inode
    try:
        return fingerprint(*ends_at(stretch.file, spot.offset)) == spot.sha256
    except DAMAGE:
        return False


def _goes_on_from(stretch: Stretch, copy: Stretch) -> bool:
    """Whether a file starts with all of a copy, and that is more than a few lines over and over."""
    varies = False
    stretch.file.seek(0), copy.file.seek(0)
    try:
        while data := copy.file.read(COMPARED_BYTES):
            if stretch.file.read(len(data)) != data:
                return False
            period = data.find(data[: len(data) // 2], 1)
            varies = varies or period < 0 or data[period:] != data[:-period]
    except DAMAGE:
        return False
    return varies


def _siblings(path: Path, bookmark: Bookmark | None) -> list[tuple[Path, os.stat_result]]:
    """Its rotated parts, and the file of the bookmark under any name; oldest first."""
    found = []
    for sibling in path.parent.iterdir() if os.access(path.parent, os.R_OK) else []:
        try:
            status = sibling.lstat()
        except FileNotFoundError:
            continue
        is_known = bookmark is not None and status.st_ino == bookmark.latest.inode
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
