"""Bytes from a file or from standard input, as soon as they come."""

import gzip
import hashlib
import os
import select
import sys
import zlib
from pathlib import Path
from typing import Any

from streamgain._cli.text import UserError
from streamgain._cli.watch.lines import READ_BYTES

WAIT_SECONDS = 0.2
FINGERPRINT_BYTES = 4096


class Feed:
    """A file that an earlier run has read is taken up where that run stopped."""

    def __init__(self, path: Path | None, bookmark: dict[str, Any] | None) -> None:
        self.path = None if path == Path("-") else path
        self.file: Any = open(self.path or sys.stdin.fileno(), "rb", 0, closefd=bool(self.path))  # noqa: SIM115
        self.raw = self.file
        self.size = self.path.stat().st_size if self.path and self.path.is_file() else None
        if self.path and self.path.suffix.lower() == ".gz":
            self.file = gzip.GzipFile(fileobj=self.raw)
        self.offset = 0
        self.resumed = bookmark is not None and bookmark == self.bookmark(bookmark["offset"])
        if bookmark and self.resumed:
            self.offset = self.file.seek(bookmark["offset"])

    def read(self) -> bytes | None:
        """Some bytes; none at the end; None if the input is only quiet."""
        if os.name == "posix" and not select.select([self.raw], [], [], WAIT_SECONDS)[0]:
            return None
        try:
            data: bytes | None = self.file.read(READ_BYTES)
        except (EOFError, zlib.error) as error:
            raise UserError(f"cannot read {self.path}: {error}") from error
        self.offset += len(data or b"")
        return data

    def bookmark(self, offset: int) -> dict[str, Any] | None:
        """A place in a file, with enough to tell if the file has since been replaced."""
        if self.path is None or self.size is None:
            return None
        place = self.raw.tell()
        # A gzipped file is not appended to, so its own last bytes will do.
        end = offset if self.file is self.raw else self.size
        digest = hashlib.sha256()
        for start in (0, max(0, end - FINGERPRINT_BYTES)):
            self.raw.seek(start)
            digest.update(self.raw.read(min(end, FINGERPRINT_BYTES)))
        self.raw.seek(place)
        return {
            "path": str(self.path.resolve()),
            "inode": os.fstat(self.raw.fileno()).st_ino,
            "offset": offset,
            "sha256": digest.hexdigest(),
        }

    def share_done(self) -> float | None:
        return self.raw.tell() / self.size if self.size else None
