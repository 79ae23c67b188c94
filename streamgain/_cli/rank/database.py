"""Parquet and JSON, read by DuckDB. A nested field is a column with a dotted name."""

import glob
import re
from codecs import BOM_UTF8
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet

from streamgain._cli.rank.options import RankOptions
from streamgain._cli.rank.source import (
    BATCH_FIELDS,
    MAX_LINE,
    Batch,
    Source,
    check_width,
    is_gzipped,
    lines_of,
    starts_with,
    tail_of,
)
from streamgain._cli.text import UserError, note

NUMBER = re.compile(r"u?(tiny|small|big|huge)int|u?integer|float|double|decimal")
TEMPORAL = re.compile(r"date|time|timestamp.*")


def connect(scratch: Path | None = None) -> duckdb.DuckDBPyConnection:
    """One that never fetches an extension, and so no URL."""
    off = [
        "autoinstall_known_extensions",
        "autoload_known_extensions",
        "enable_external_file_cache",
    ]
    config: dict[str, Any] = dict.fromkeys(off, False) | {"temp_directory": str(scratch or "")}
    return duckdb.connect(config=config)


class Database(Source):
    """Subclasses set `table`, the query's FROM clause, and call `_find_fields`."""

    def __init__(self, path: Path, options: RankOptions, scratch: Path) -> None:
        super().__init__(path, options, scratch)
        self.database = connect(scratch)
        self.database.execute(
            "SET enable_progress_bar = true; SET enable_progress_bar_print = false"
        )
        self.table = ""
        self.parameters: dict[str, Any] = {}
        self.fields: dict[str, tuple[str, str]] = {}  # by name, an expression and its type

    def _find_fields(self, table: str) -> list[tuple[str, Any]]:
        """Also return the top-level names and types."""
        with self._explained():
            description = self.database.execute(
                f"FROM {table} LIMIT 0", self.parameters
            ).description
        columns = [(name, kind) for name, kind, *_ in description]
        leaves = [
            leaf for at, column in enumerate(columns, 1) for leaf in _leaves(f"#{at}", *column)
        ]
        check_width(len(leaves))
        self.names, self.fields = [name for name, _ in leaves], dict(leaves)
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise UserError(f"more than one field is named {repeated[0]!r}: rename one")
        return columns

    def _expression(self, name: str, as_text: bool) -> str:
        expression, kind = self.fields[name]
        if as_text or not self.is_typed:
            return f"{expression}::VARCHAR"
        if TEMPORAL.fullmatch(kind):
            return expression
        return f"{expression}::{'DOUBLE' if NUMBER.fullmatch(kind) else 'VARCHAR'}"

    def batches(self, names: list[str], as_text: set[str]) -> Iterator[Batch]:
        selected = ", ".join(self._expression(name, name in as_text) for name in names)
        with self._explained():
            query = self.database.sql(
                f"SELECT {selected} FROM {self.table}", params=self.parameters
            )
            for batch in query.to_arrow_reader(min(1 << 18, max(2048, BATCH_FIELDS // len(names)))):
                yield dict(zip(names, batch.columns, strict=True))

    def share_done(self) -> float | None:
        percent = self.database.query_progress()
        return percent / 100 if percent > 0 else None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            reason = str(error).strip().partition("\n")[0]
            if line := re.search(r"JSON.* in (line|record/value) (\d+)", reason):
                place = f"{line[1]} {line[2]}, or the one before it,"
                reason = f"{place} is not a JSON object; mend or remove it"
            elif "json_read expected records" in reason:
                reason = "it does not hold one JSON object a line"
            elif "maximum_object_size" in reason:
                reason = f"an object has over {MAX_LINE:,} bytes, which is the limit"
            raise UserError(f"cannot read {self.options.file}: {reason}") from error


class Parquet(Database):
    is_typed = True

    def __init__(self, path: Path, options: RankOptions, scratch: Path) -> None:
        super().__init__(path, options, scratch)
        files = _data_files(path) if path.is_dir() else [path]
        self.parameters["files"] = list(map(_pattern, files))
        self.table = (
            f"read_parquet($files, union_by_name = true, hive_partitioning = {path.is_dir()})"
        )
        self._find_fields(self.table)
        with self._explained():
            for file in files:  # DuckDB does not check the pages' sums
                pages = pa.parquet.ParquetFile(
                    file, page_checksum_verification=True, pre_buffer=False
                )
                deque(pages.iter_batches(), maxlen=0)
            schema = pa.parquet.read_schema(files[0])
            written = schema.pandas_metadata or {"columns": []}
        categorical = [
            c["field_name"] for c in written["columns"] if c["pandas_type"] == "categorical"
        ]
        self.nominal = set(categorical) & set(self.names)
        self.row_names = set(
            filter(re.compile(r"__index_level_\d+__|__null_dask_index__").fullmatch, self.names)
        )
        # DuckDB also takes columns from the folders above the one that was named.
        above = {part.partition("=")[0] for part in path.absolute().parts if "=" in part}
        stored = schema.names
        self.names = [name for name in self.names if name not in above or name in stored]


class Json(Database):
    def __init__(self, path: Path, options: RankOptions, scratch: Path) -> None:
        super().__init__(path, options, scratch)
        # DuckDB reads only plain UTF-8, and does not check a gzip file's sum.
        if options.encoding or is_gzipped(path) or starts_with(path, BOM_UTF8):
            with (scratch / "json").open("w", encoding="utf-8") as copy:
                copy.writelines(lines_of(path, options.encoding))
            path = scratch / "json"
        tail = tail_of(path)
        if tail.endswith(b",") or (starts_with(path, b"[") and not tail.endswith(b"]")):
            raise UserError(f"{options.file} ends before its array does: it has been cut short")
        self.parameters["path"] = _pattern(path)
        common = "$path, compression = 'none', hive_partitioning = false, records = true"
        # Every line is searched for keys, since one may first appear anywhere.
        columns = self._find_fields(
            f"read_json({common}, sample_size = -1, map_inference_threshold = -1, "
            "field_appearance_threshold = 0)"
        )
        lowered = set(map(str.lower, self.names))
        for name in self.names:
            # DuckDB gives such a key a suffix, and then finds it in no line.
            twin = name.removesuffix("_1")
            if twin not in self.fields and twin.lower() in lowered:
                raise UserError(
                    f"the key {twin!r} is spelled in more than one letter case: use one"
                )
        self.parameters["columns"] = {name: str(_as_text(kind)) for name, kind in columns}
        self.table = f"read_json({common}, columns = $columns)"


def _leaves(expression: str, name: str, kind: Any) -> Iterator[tuple[str, tuple[str, str]]]:
    """Fields go by position, so that no name gets into a query."""
    if kind.id != "struct":
        yield name, (expression, kind.id)
    for at, (child, inner) in enumerate(kind.children if kind.id == "struct" else [], 1):
        yield from _leaves(f"struct_extract_at({expression}, {at})", f"{name}.{child}", inner)


def _as_text(kind: Any) -> Any:
    if kind.id != "struct":
        return duckdb.string_type()
    return duckdb.struct_type({name: _as_text(inner) for name, inner in kind.children})


def _data_files(folder: Path) -> list[Path]:
    """As Spark and Arrow have it, a name that starts with . or _ is no data."""
    files = [
        file
        for file in sorted(folder.rglob("*"), key=_natural_order)
        if file.is_file() and not any(part[0] in "._" for part in file.relative_to(folder).parts)
    ]
    parquet = [f for f in files if f.suffix in (".parquet", ".pq") or starts_with(f, b"PAR1")]
    if not parquet:
        raise UserError(f"{folder} is a folder with no Parquet file in it")
    if others := sorted(set(files) - set(parquet)):
        note(f"left out what is not Parquet: {', '.join(file.name for file in others[:5])}")
    return parquet


def _natural_order(path: Path) -> str:
    """Part 2 comes before part 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))


def _pattern(path: Path) -> str:
    """Absolute and escaped, so that it is neither a URL nor a pattern."""
    return glob.escape(str(path.absolute()))
