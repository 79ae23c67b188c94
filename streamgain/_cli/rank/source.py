"""What every kind of input gives: batches of Arrow columns, as often as they are asked for."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from streamgain._cli.rank.options import RankOptions
from streamgain._cli.text import GZIP_START, UserError

BATCH_FIELDS = 3_000_000
MAX_COLUMNS = 50_000
MAX_LINE = 4_000_000  # characters

Batch = dict[str, Any]


class StartAgain(Exception):
    """The rows so far were read in the wrong way, and now the right one is known."""


class Source:
    hint = ""  # for an unknown column
    is_typed = False  # whether text is declared to be text, and so not numbers

    def __init__(self, path: Path, options: RankOptions, scratch: Path) -> None:
        self.path, self.options, self.scratch = path, options, scratch
        self.names: list[str] = []
        self.nominal: set[str] = set()  # as the file declares them
        self.row_names: set[str] = set()  # an index that pandas or R wrote

    def batches(self, names: list[str], as_text: set[str]) -> Iterator[Batch]:
        """Each column is text, unless the file declares it to be numbers or times."""
        raise NotImplementedError

    def share_done(self) -> float | None:
        raise NotImplementedError


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(f"the table has {columns:,} columns; rank takes at most {MAX_COLUMNS:,}")


def starts_with(path: Path, magic: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(magic)) == magic


def tail_of(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - MAX_LINE))
        return file.read().rstrip()


def is_gzipped(path: Path) -> bool:
    return starts_with(path, GZIP_START)


def lines_of(path: Path, encoding: str | None) -> Iterator[str]:
    opener = gzip.open if is_gzipped(path) else open
    try:
        text = opener(path, "rt", encoding=encoding or "utf-8", errors="surrogateescape")
    except LookupError:
        raise UserError(f"--encoding: there is no encoding {encoding!r}") from None
    with text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise UserError(
                    f"line {number} has over {MAX_LINE:,} characters, which is the limit"
                )
            try:
                line.encode()
            except UnicodeError:
                raise UserError(f"line {number} {not_text(encoding)}") from None
            yield line.removeprefix("\ufeff") if number == 1 else line


def not_text(encoding: str | None) -> str:
    return (
        f"is not {encoding or 'UTF-8'} text; name its encoding, "
        "such as --encoding cp1252 or --encoding utf-16"
    )
