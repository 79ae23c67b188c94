"""What both commands know about text: what they read, and what they say to the user."""

import os
import sys
import zlib

DELIMITERS = (",", ";", "\t", "|")
GZIP_START = b"\x1f\x8b"
DAMAGE = (OSError, EOFError, zlib.error)  # what reading a file raises, gzipped or not


class UserError(Exception):
    """A mistake that the user can mend. It is shown as one line, with no traceback."""


def printable(text: str, longest: int = 2000) -> str:
    """Text with its control characters spelled out, so that it cannot steer a terminal."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:longest])
    return shown if len(text) <= longest else shown + "..."


def note(message: str) -> None:
    print(f"streamgain: {printable(message)}", file=sys.stderr)


def discard_output() -> None:
    """If it was the output that failed, flushing it at exit would fail again."""
    if sys.stdout is not None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
