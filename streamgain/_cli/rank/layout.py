"""Where the table in a text file begins, and how its fields are parted."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from streamgain._cli.rank.options import RankOptions, same_name
from streamgain._cli.rank.source import MAX_LINE
from streamgain._cli.text import DELIMITERS, UserError


class Dialect(NamedTuple):
    delimiter: str
    aligned: bool  # any run of spaces is one delimiter
    backslash: bool  # escapes a quote

    def is_plain(self) -> bool:
        return self.delimiter.isascii() and not (self.aligned or self.backslash)


class Layout(NamedTuple):
    dialect: Dialect
    names: list[str]
    width: int  # of the first row of data, which may end in empty fields
    has_row_names: bool
    lines_before_data: int
    title_lines: int


class Row(NamedTuple):
    fields: list[str]
    first_line: int
    last_line: int

    def filled(self) -> int:
        return sum(map(bool, self.fields))


def read_rows(
    lines: Iterable[str], dialect: Dialect, skipped: int = 0, strict: bool = False
) -> Iterator[Row]:
    """Those that are not empty, with their fields trimmed."""
    csv.field_size_limit(MAX_LINE)
    if dialect.aligned:
        lines = (line.expandtabs(1).strip() + "\n" for line in lines)
    elif strict:  # which refuses a space after a closing quote
        spaces = re.compile(f'" +(?={re.escape(dialect.delimiter)}|$)')
        lines = (spaces.sub('"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(
        lines,
        delimiter=dialect.delimiter,
        escapechar="\\" if dialect.backslash else None,
        skipinitialspace=dialect.aligned or dialect.delimiter != " ",
        strict=strict,
    )
    last = skipped
    try:
        for raw in reader:
            first, last = last + 1, skipped + reader.line_num
            if any(fields := list(map(str.strip, raw))):
                yield Row(fields, first, last)
    except csv.Error:
        raise UserError(
            f"line {last + 1} has a quote that is not closed where its field ends; mend it"
        ) from None


def find_layout(head: list[str], options: RankOptions) -> Layout:
    """Judge by the file's first lines. The target's name marks the header, below any title."""
    readings = _readings(head, options)
    headers = [
        (row, dialect)
        for dialect, rows in readings.items()
        if options.header and (row := _header_with(options.target, rows))
    ]
    if headers:
        first, dialect = max(headers, key=lambda found: found[0].filled())
    else:
        dialect = max(readings, key=lambda d: _usual_width(readings[d]))
        usual = median(row.filled() for row in readings[dialect]) if options.header else 0
        first = next(row for row in readings[dialect] if row.filled() >= usual - 1)
    rows = readings[dialect]
    titles = rows.index(first)
    data = rows[titles + options.header :]
    fields = [""] * (options.header and _lacks_first_name(first, data)) + first.fields
    names = _names(fields, first.first_line, data, options.header)
    width = max(len(names), len(data[0].fields) if data else 0)
    before_data = first.last_line if options.header else first.first_line - 1
    return Layout(dialect, names, width, options.header and not fields[0], before_data, titles)


def _readings(head: list[str], options: RankOptions) -> dict[Dialect, list[Row]]:
    backslash = bool(re.search(r'\\"[^",;|\t\n]', "".join(head))) and '""' not in "".join(
        head
    ).replace('\\"', "x")
    delimiters = list(DELIMITERS)
    if options.delimiter is not None:
        delimiters = ["\t" if options.delimiter in ("tab", "\\t") else options.delimiter]
        if len(delimiters[0]) != 1 or delimiters[0] in '"\r\n':
            raise UserError(f"--delimiter must be one character, got {options.delimiter!r}")
    dialects = [Dialect(delimiter, False, backslash) for delimiter in delimiters]
    readings = {dialect: list(read_rows(head, dialect)) for dialect in dialects}
    if not all(readings.values()):
        raise UserError(f"{options.file} has no rows")
    # Spaces part the fields only where nothing else does.
    if options.delimiter is None and max(map(_usual_width, readings.values())) < 2:
        spaces = Dialect(" ", True, backslash)
        readings[spaces] = list(read_rows(head, spaces))
    return readings


def _usual_width(rows: list[Row]) -> float:
    return median(len(row.fields) for row in rows)


def _header_with(target: str, rows: list[Row]) -> Row | None:
    """The fullest row that names the target, if only narrower rows, titles, come before it."""
    naming = [row for row in rows if any(same_name(target, field) for field in row.fields)]
    header = max(naming, key=Row.filled, default=None)
    if header is None or any(row.filled() >= header.filled() for row in rows[: rows.index(header)]):
        return None
    return header


def _lacks_first_name(header: Row, data: list[Row]) -> bool:
    """R writes each row's name, and no heading for those."""
    data = data[:-1] or data  # the last may have been cut short
    if not all(len(row.fields) == len(header.fields) + 1 for row in data):
        return False
    return any(row.fields[-1] for row in data) and len({row.fields[0] for row in data}) == len(data)


def _names(fields: list[str], line: int, data: list[Row], header: bool) -> list[str]:
    fields = list(fields)
    # A trailing separator makes a last column with no name and no values.
    while not (fields[-1] or any(row.fields[len(fields) - 1 : len(fields)] > [""] for row in data)):
        fields.pop()
    names = [field if field and header else f"column{index}" for index, field in enumerate(fields)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(
            f"line {line} names more than one column {repeated[0]!r}: "
            "rename one, or pass --no-header if that line is data"
        )
    return names
