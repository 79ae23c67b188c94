"""Bytes from a pipe as soon as they come, or from a log and its rotated parts."""

import os
import select
import sys
from pathlib import Path

from streamgain._cli.text import DAMAGE, UserError, note
from streamgain._cli.watch.lines import READ_BYTES
from streamgain._cli.watch.rotation import (
    FINGERPRINT_BYTES,
    Bookmark,
    Plan,
    Spot,
    ends_at,
    fingerprint,
    identity,
)

WAIT_SECONDS = 0.2


def open_feed(path: Path | None, bookmark: Bookmark | None) -> "Pipe | Log":
    if path is None or path == Path("-"):
        if sys.stdin is None:
            raise UserError("standard input is closed, and no file was named")
        return Pipe(sys.stdin.fileno())
    if path.is_file() or path.is_dir() or not path.exists():
        return Log(path, bookmark)
    # Opening would otherwise wait for a writer, deaf to signals.
    return Pipe(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)))


class Pipe:
    def __init__(self, descriptor: int) -> None:
        self.descriptor, self.has_ended = descriptor, False

    def read(self) -> bytes | None:
        """Some bytes; none at the end; None if the input is only quiet."""
        if os.name == "posix" and not select.select([self.descriptor], [], [], WAIT_SECONDS)[0]:
            return None
        data = os.read(self.descriptor, READ_BYTES)
        self.has_ended = not data
        return data

    def share_done(self) -> None:
        return None


class Log:
    """Taken up where an earlier run stopped, in whichever file that is now."""

    def __init__(self, path: Path, bookmark: Bookmark | None) -> None:
        plan = Plan(path, bookmark)
        self.stretches, self.older, self.resumed = plan.stretches, plan.older, plan.resumed
        self.latest = bookmark and bookmark.latest
        self.previous = bookmark.previous if bookmark and plan.keeps_previous else None
        self.has_ended = self.must_move_on = False
        self._begin()

    def _begin(self) -> None:
        self.stretch = self.stretches.pop(0)
        self.offset = self.stretch.offset
        # Kept as they go by, since the file may be truncated at any moment.
        self.head, self.tail = ends_at(self.stretch.file, self.offset)
        self._note_spot()

    def read(self) -> bytes | None:
        """Some bytes; none at the end of a rotated file; None at the end, whose line may go on."""
        if self.must_move_on:
            self.older.append(identity(self.stretch.status))
            finished = self.previous if self.stretch.is_previous else self.latest
            self.previous = finished if self.stretch.file is self.stretch.raw else None
            self.stretch.raw.close()
            self._begin()
        try:
            data: bytes = self.stretch.file.read1(READ_BYTES)
        except DAMAGE as error:
            if not self.stretches:
                raise UserError(f"cannot read {self.stretch.path}: {error}") from error
            note(f"the rest of {self.stretch.path} is lost: {error}")
            data = b""
        # A bookmark is at the end of a line, or of a rotated file.
        line_end = data.rfind(b"\n") + 1
        self._pass(data[:line_end])
        if line_end or (not data and self.stretches):
            self._note_spot()
        self._pass(data[line_end:])
        self.must_move_on = not data and bool(self.stretches)
        self.has_ended = not data and not self.stretches
        return None if self.has_ended else data

    def _pass(self, data: bytes) -> None:
        self.offset += len(data)
        self.head += data[: FINGERPRINT_BYTES - len(self.head)]
        self.tail = (self.tail + data[-FINGERPRINT_BYTES:])[-FINGERPRINT_BYTES:]

    def _note_spot(self) -> None:
        status, digest = self.stretch.status, fingerprint(self.head, self.tail)
        spot = Spot(status.st_ino, self.offset, digest, status.st_mtime_ns)
        if self.stretch.is_previous:
            self.previous = spot
        else:
            self.latest = spot

    def bookmark(self) -> Bookmark:
        assert self.latest
        return Bookmark(self.latest, self.previous, list(self.older))

    def share_done(self) -> float | None:
        size = self.stretch.status.st_size
        return min(1.0, self.stretch.raw.tell() / size) if size else None
