"""A file as batches of Arrow columns, read by DuckDB."""

import glob
import gzip
import re
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import duckdb

from streamgain._cli.rank.layout import find_layout
from streamgain._cli.rank.options import RankOptions
from streamgain._cli.text import UserError, note

BATCH_CELLS = 3_000_000
HEAD_CHARACTERS = 1 << 15
MAX_REJECTS = 100_000
NUMERIC_TYPES = {
    "tinyint",
    "smallint",
    "integer",
    "bigint",
    "hugeint",
    "float",
    "double",
    "decimal",
}


def open_source(options: RankOptions, scratch: Path) -> "Source":
    if not options.file.is_file():
        problem = "is not a regular file" if options.file.exists() else "does not exist"
        raise UserError(f"{options.file} {problem}; rank reads a file on disk")
    suffix = Path(options.file.name.lower().removesuffix(".gz")).suffix
    if suffix in (".xls", ".xlsx", ".ods", ".zip"):
        raise UserError(f"cannot read a {suffix} file: save its table as CSV")
    kinds = {".parquet": Parquet, ".pq": Parquet, ".jsonl": Json, ".ndjson": Json, ".json": Json}
    return kinds.get(suffix, Csv)(options, scratch)


class Source:
    """Subclasses set `names` and `table`, the query's FROM clause, whose path is a parameter."""

    hint = ""  # for an unknown column

    def __init__(self, options: RankOptions, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.names: list[str] = []
        self.table = ""
        self.database = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "enable_external_file_cache": False,
                "temp_directory": str(scratch),
            }
        )
        self.database.execute(
            "SET enable_progress_bar = true; SET enable_progress_bar_print = false"
        )
        self.parameters: dict[str, Any] = {}
        self._read_from(options.file)

    def _read_from(self, path: Path) -> None:
        # Absolute and escaped, so that it is neither a URL nor a pattern.
        self.path, self.parameters["path"] = path, glob.escape(str(path.absolute()))
        self.compression = "gzip" if path.suffix.lower() == ".gz" else "none"

    def expression(self, index: int) -> str:
        """A column as text, or as a float if the file declares it a number."""
        return f"#{index + 1}"

    def is_typed(self) -> bool:
        """Whether text in this file is declared to be text."""
        return False

    def batches(self, names: list[str], as_text: set[str]) -> Iterator[dict[str, Any]]:
        places = {name: index for index, name in enumerate(self.names)}
        selected = [
            f"#{places[name] + 1}::VARCHAR" if name in as_text else self.expression(places[name])
            for name in names
        ]
        query = self.database.sql(
            f"SELECT {', '.join(selected)} FROM {self.table}", params=self.parameters
        )
        for batch in query.to_arrow_reader(min(1 << 18, max(2048, BATCH_CELLS // len(names)))):
            yield dict(zip(names, batch.columns, strict=True))

    def share_done(self) -> float | None:
        percent = self.database.query_progress()
        return percent / 100 if percent > 0 else None

    def _describe(self, table: str) -> dict[str, str]:
        described = self.database.execute(f"DESCRIBE FROM {table}", self.parameters).fetchall()
        return {name: kind for name, kind, *_ in described}

    def _open_text(self) -> IO[str]:
        opener = gzip.open if self.compression == "gzip" else open
        try:
            return opener(self.path, "rt", encoding=self.options.encoding or "utf-8-sig")
        except LookupError:
            raise UserError(f"--encoding: there is no encoding {self.options.encoding!r}") from None

    def _rewrite_as_utf8(self) -> None:
        """With one kind of line ending, too. DuckDB knows few encodings without an extension."""
        copy = self.scratch / "utf-8"
        with self._open_text() as text, copy.open("w", encoding="utf-8", newline="\n") as out:
            shutil.copyfileobj(text, out)
        self._read_from(copy)


class Parquet(Source):
    def __init__(self, options: RankOptions, scratch: Path) -> None:
        super().__init__(options, scratch)
        self.table = "read_parquet($path, hive_partitioning = false)"
        kinds = self._describe(self.table)
        self.names, self.kinds = list(kinds), list(kinds.values())

    def expression(self, index: int) -> str:
        kind = self.kinds[index].lower().removeprefix("u").partition("(")[0]
        return f"#{index + 1}::{'DOUBLE' if kind in NUMERIC_TYPES else 'VARCHAR'}"

    def is_typed(self) -> bool:
        return True


class Json(Source):
    def __init__(self, options: RankOptions, scratch: Path) -> None:
        super().__init__(options, scratch)
        if options.encoding:
            self._rewrite_as_utf8()
        common = f"$path, compression = '{self.compression}', hive_partitioning = false"
        # Every line is searched for keys, since one may first appear anywhere.
        self.names = list(
            self._describe(
                f"read_json({common}, records = true, sample_size = -1, maximum_depth = 1, "
                "map_inference_threshold = -1, field_appearance_threshold = 0)"
            )
        )
        for name in self.names:
            # DuckDB gives such a key a suffix, and then finds it in no line.
            twin = name.removesuffix("_1")
            if twin not in self.names and twin.lower() in map(str.lower, self.names):
                raise UserError(
                    f"the key {twin!r} is spelled in more than one letter case: use one"
                )
        self.parameters["columns"] = dict.fromkeys(self.names, "VARCHAR")
        self.table = f"read_json({common}, records = true, columns = $columns)"


class Csv(Source):
    hint = ". If the first row is data, pass --no-header; for another separator, --delimiter"

    def __init__(self, options: RankOptions, scratch: Path) -> None:
        super().__init__(options, scratch)
        with self._open_text() as text:
            head = [line.lstrip("\ufeff") for line in text.readlines(HEAD_CHARACTERS)]
            mixed_endings = isinstance(getattr(text, "newlines", None), tuple)
        if any("\0" in line for line in head):
            raise UserError(
                f"{options.file} is binary, or UTF-16: for that, pass --encoding utf-16"
            )
        if "".join(head).lstrip().startswith('{"'):
            raise UserError(
                f"{options.file} looks like JSON Lines: give it a name ending in .jsonl"
            )
        if options.encoding or mixed_endings:
            self._rewrite_as_utf8()
        delimiter, escape = self._sniff()
        layout = find_layout(head, delimiter, options)
        if layout.title_lines:
            note(f"took the header to end on line {layout.lines_before_data}, below a title")
        self.names, self.delimiter = layout.names, layout.delimiter
        self.parameters |= {
            "delimiter": layout.delimiter,
            "escape": escape,
            "columns": {f"c{index}": "VARCHAR" for index in range(len(layout.names))},
        }
        self.table = (
            f"read_csv($path, compression = '{self.compression}', hive_partitioning = false, "
            f"auto_detect = false, header = false, skip = {layout.lines_before_data}, "
            "delim = $delimiter, quote = '\"', escape = $escape, columns = $columns, "
            f"store_rejects = true, rejects_limit = {MAX_REJECTS})"
        )

    def _sniff(self) -> tuple[str, str]:
        """The likeliest delimiter, and what escapes a quote."""
        query = (
            f"SELECT Delimiter, Escape FROM sniff_csv($path, compression = '{self.compression}', "
            "ignore_errors = true, all_varchar = true, sample_size = 2048)"
        )
        try:
            [(delimiter, escape)] = self.database.execute(query, self.parameters).fetchall()
        except duckdb.Error:
            return ",", '"'  # reading the file will say what is wrong with it, and on which line
        return delimiter, "\\" if escape == "\\" else '"'

    def batches(self, names: list[str], as_text: set[str]) -> Iterator[dict[str, Any]]:
        yield from super().batches(names, as_text)
        rejects = self.database.execute(
            "SELECT line, error_type, csv_line FROM reject_errors ORDER BY line"
        ).fetchall()
        for count, (line, kind, text) in enumerate(rejects, 1):
            if text.replace(self.delimiter, "").strip() or count == MAX_REJECTS:
                raise UserError(f"line {line} {self._fault(kind)}: {text.strip()[:80]!r}")

    def _fault(self, kind: str) -> str:
        cells = f"cells than the header's {len(self.names)}"
        return {
            "MISSING COLUMNS": f"has fewer {cells}; mend or remove it",
            "TOO MANY COLUMNS": f"has more {cells}; quote cells that hold {self.delimiter!r}",
            "UNQUOTED VALUE": "has a quote that is not closed where its cell ends; mend it",
            "INVALID ENCODING": "is not UTF-8; name its encoding, such as --encoding cp1252",
        }.get(kind, f"cannot be read ({kind.lower()})")


READ_ERRORS = (duckdb.Error, OSError, EOFError, UnicodeError, zlib.error)


def explain(error: Exception, options: RankOptions) -> UserError:
    """One of the `READ_ERRORS` as one line."""
    reason = str(error).strip().partition("\n")[0]
    if isinstance(error, UnicodeError):
        reason = (
            f"it is not {options.encoding or 'UTF-8'} text; name its encoding, "
            "such as --encoding cp1252 or --encoding utf-16"
        )
    elif line := re.search(r"JSON.* in (line|record/value) (\d+)", reason):
        reason = (
            f"{line[1]} {line[2]}, or the one before it, is not a JSON object; mend or remove it"
        )
    elif "json_read expected records" in reason:
        reason = "it does not hold one JSON object a line"
    elif "state machine reached an invalid state" in reason:
        reason = (
            "its line endings are mixed, or a quote is misplaced; --encoding utf-8 evens endings"
        )
    return UserError(f"cannot read {options.file}: {reason}")
