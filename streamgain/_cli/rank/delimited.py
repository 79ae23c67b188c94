"""Tables of text. Arrow reads them; one that it cannot take as it is gets a tidy copy first."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from streamgain._cli.rank.layout import find_layout, read_rows
from streamgain._cli.rank.options import RankOptions
from streamgain._cli.rank.source import (
    BATCH_FIELDS,
    MAX_LINE,
    Batch,
    Source,
    StartAgain,
    check_width,
    is_gzipped,
    lines_of,
    tail_of,
)
from streamgain._cli.text import UserError, note


class Delimited(Source):
    """After `skip` lines, each row has `width` fields, of which the first are `names`."""

    delimiter, skip, width, is_tidy, done = ",", 0, 0, False, 0.0

    def batches(self, names: list[str], as_text: set[str]) -> Iterator[Batch]:
        try:
            for batch in self._read():
                # Arrow lets a quote that is never closed swallow the rows after it.
                extra = batch.columns[len(self.names) :]
                if not self.is_tidy and (
                    any(map(_has_newline, batch.columns))
                    or not all(pc.all(_blank(c)).as_py() for c in extra)
                ):
                    raise pa.ArrowInvalid
                columns = dict(zip(self.names, _without_empty_rows(batch).columns, strict=False))
                yield {name: columns[name] for name in names}
        except pa.ArrowInvalid:
            if self.is_tidy:
                raise UserError(f"a row has over {MAX_LINE:,} bytes, which is the limit") from None
            self._use_copy(self._checked_rows())
            raise StartAgain from None

    def _checked_rows(self) -> Iterator[list[str]]:
        raise NotImplementedError

    def _use_copy(self, rows: Iterable[Iterable[Any]]) -> None:
        copy = self.scratch / "tidy"
        with copy.open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows(chain([["header"]], rows))
        self.path, self.is_tidy = copy, True
        self.delimiter, self.skip, self.width = ",", 1, len(self.names)

    def _read(self) -> Iterator[Any]:
        numbers = list(map(str, range(self.width)))
        reading = pa.csv.ReadOptions(column_names=numbers, skip_rows=self.skip, block_size=MAX_LINE)
        parsing = pa.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True)
        converting = pa.csv.ConvertOptions(
            column_types=dict.fromkeys(numbers, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        )
        file, size = pa.OSFile(bytes(self.path)), self.path.stat().st_size
        stream = pa.input_stream(file, compression="gzip" if is_gzipped(self.path) else None)
        parts, rows = [], 0
        for part in pa.csv.open_csv(stream, reading, parsing, converting):
            parts.append(part)
            rows += len(part)
            if rows * self.width >= BATCH_FIELDS:
                self.done = file.tell() / size
                yield pa.concat_batches(parts)
                parts, rows = [], 0
        if rows:
            yield pa.concat_batches(parts)

    def share_done(self) -> float | None:
        return self.done or None


class Csv(Delimited):
    hint = ". If the first row is data, pass --no-header; for another separator, --delimiter"

    def __init__(self, path: Path, options: RankOptions, scratch: Path, head: list[str]) -> None:
        super().__init__(path, options, scratch)
        self.layout = layout = find_layout(head, options)
        check_width(len(layout.names))
        if layout.title_lines:
            note(f"took the header to end on line {layout.lines_before_data}, below a title")
        self.names, self.row_names = layout.names, set(layout.names[: layout.has_row_names])
        self.delimiter, self.skip = layout.dialect.delimiter, layout.lines_before_data
        self.width = layout.width
        spaced_quote = re.search(f'{re.escape(self.delimiter)} +"', "".join(head))
        is_odd = spaced_quote or not layout.dialect.is_plain() or _may_end_in_a_quote(path)
        if options.encoding or is_odd:
            self._use_copy(self._checked_rows())

    def _checked_rows(self) -> Iterator[list[str]]:
        lines = islice(lines_of(self.path, self.options.encoding), self.skip, None)
        width = len(self.names)
        for fields, first, _ in read_rows(lines, self.layout.dialect, self.skip, strict=True):
            if len(fields) < width or any(fields[width:]):
                fault = f"fewer fields than the header's {width}; mend or remove it"
                if len(fields) > width:
                    fault = f"more fields than the header's {width}; quote those with a separator"
                raise UserError(f"line {first} has {fault}: {self.delimiter.join(fields)[:80]!r}")
            yield fields[:width]


class Arff(Delimited):
    def __init__(self, path: Path, options: RankOptions, scratch: Path) -> None:
        from river.stream import iter_arff

        super().__init__(path, options, scratch)
        self.line = 0
        lines, header = self._counted(lines_of(path, options.encoding)), []
        for line in lines:
            header.append(line.strip() + "\n")
            if line.strip().lower() == "@data":
                break
        else:
            raise UserError(f"{options.file} has no @data line")
        kinds = [line for line in header if line.lower().startswith("@attribute")]
        check_width(len(kinds))
        # A row lacks its missing values, so a made-up first one gives all the names.
        arff: Any = chain(header, [",".join("0" * len(kinds))], lines)
        rows: Any = (row for row, _ in iter_arff(arff))
        try:
            self.names = list(next(rows))
            declared = dict(
                zip(self.names, (kind.partition("{")[2] for kind in kinds), strict=True)
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise UserError(
                f"cannot read the ARFF header, up to line {self.line}: {error}"
            ) from None
        self.nominal = {name for name, values in declared.items() if values}
        try:
            self._use_copy(self._fields(row, declared) for row in rows)
        except ValueError:
            raise UserError(
                f"line {self.line} is not a value for each of the {len(kinds)} attributes; "
                "mend it, or if the rows are sparse save them in full"
            ) from None

    def _fields(self, row: dict[str, Any], declared: dict[str, str]) -> list[Any]:
        for name in self.nominal:
            if row.get(name, "") not in declared[name] and "\\" not in declared[name]:
                raise UserError(
                    f"line {self.line} has {row[name]!r}, which is no value of {name!r}"
                )
        return list(map(row.get, self.names))

    def _counted(self, lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            self.line += 1
            yield line


def _may_end_in_a_quote(path: Path) -> bool:
    """As a file does that was cut short. A gzip file has its own check."""
    return not is_gzipped(path) and tail_of(path).rpartition(b"\n")[2].count(b'"') % 2 == 1


def _has_newline(column: Any) -> bool:
    text = np.frombuffer(column.buffers()[2] or b"", np.uint8)
    return bool(text.min(initial=255) <= 13 and ((text == 10) | (text == 13)).any())


def _blank(column: Any) -> Any:
    return pc.ascii_is_space(column).fill_null(True)


def _without_empty_rows(batch: Any) -> Any:
    empty = True
    for column in batch.columns:
        empty = pc.and_(_blank(column), empty)
        if not pc.any(empty).as_py():
            return batch
    return batch.filter(pc.invert(empty))
