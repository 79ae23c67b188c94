"""Which kind of input a file is, by what it holds."""

import re
import shutil
import sys
from pathlib import Path

from streamgain._cli.rank.delimited import Arff, Csv
from streamgain._cli.rank.options import RankOptions
from streamgain._cli.rank.source import Source, lines_of, starts_with
from streamgain._cli.text import UserError

HEAD_CHARACTERS, HEAD_LINES = 1 << 15, 5


def open_source(options: RankOptions, scratch: Path) -> Source:
    path = _on_disk(options.file, scratch)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".xls", ".xlsx", ".ods", ".zip"):
        raise UserError(f"cannot read a {suffix} file: save its table as CSV")
    if path.is_dir() or suffix in (".parquet", ".pq") or starts_with(path, b"PAR1"):
        from streamgain._cli.rank.database import Parquet

        return Parquet(path, options, scratch)
    head = _head(path, options)
    text = "".join(head)
    if "\0" in text:
        raise UserError(f"{options.file} is binary, or UTF-16: for that, pass --encoding utf-16")
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*"', text):
        from streamgain._cli.rank.database import Json

        return Json(path, options, scratch)
    if suffix == ".arff" or re.search(r"(?im)^@relation\s", text):
        return Arff(path, options, scratch)
    return Csv(path, options, scratch, head)


def _on_disk(file: Path, scratch: Path) -> Path:
    """A pipe is copied, since the rows may be needed twice."""
    is_input = str(file) == "-"
    if not is_input and (file.is_file() or file.is_dir()):
        return file
    if not is_input and not file.exists():
        raise UserError(f"{file} does not exist")
    if is_input and (sys.stdin is None or sys.stdin.isatty()):
        raise UserError("- stands for standard input, but nothing is piped into it")
    if not is_input and not file.is_fifo():
        raise UserError(f"{file} is not a file, a folder or a pipe")
    pipe = sys.stdin.buffer if is_input else file.open("rb")
    with pipe, (scratch / "piped").open("wb") as copy:
        shutil.copyfileobj(pipe, copy)
    return scratch / "piped"


def _head(path: Path, options: RankOptions) -> list[str]:
    head, size = [], 0
    for line in lines_of(path, options.encoding):
        head.append(line)
        size += len(line)
        if size > HEAD_CHARACTERS and len(head) >= HEAD_LINES:
            break
    return head
