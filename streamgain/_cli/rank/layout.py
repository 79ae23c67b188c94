"""Where the table in a CSV file begins, and how its cells are parted."""

import csv
from collections import Counter
from statistics import median
from typing import NamedTuple

from streamgain._cli.rank.options import RankOptions, same_name
from streamgain._cli.text import UserError

COMMON_DELIMITERS = (",", ";", "\t", "|")


class Layout(NamedTuple):
    delimiter: str
    names: list[str]
    lines_before_data: int
    title_lines: int


class _Row(NamedTuple):
    cells: list[str]
    filled: int
    first_line: int
    last_line: int


def find_layout(head: list[str], sniffed_delimiter: str, options: RankOptions) -> Layout:
    """Judge by the file's first lines. The target's name marks the header, below any title."""
    delimiters = [sniffed_delimiter, *COMMON_DELIMITERS]
    if options.delimiter is not None:
        delimiters = ["\t" if options.delimiter in ("tab", "\\t") else options.delimiter]
        if len(delimiters[0]) != 1 or delimiters[0] in '"\r\n':
            raise UserError(f"--delimiter must be one character, got {options.delimiter!r}")
    readings = {d: _rows(head, d) for d in delimiters if len(d) == 1}
    if not all(readings.values()):
        raise UserError(f"{options.file} has no rows")
    headers = [
        (row, delimiter)
        for delimiter, rows in readings.items()
        if options.header and (row := _header_with(options.target, rows))
    ]
    if headers:
        first, delimiter = max(headers, key=lambda found: found[0].filled)
    else:
        delimiter = max(readings, key=lambda d: median(len(row.cells) for row in readings[d]))
        usual = median(row.filled for row in readings[delimiter]) if options.header else 0
        first = next(row for row in readings[delimiter] if row.filled >= usual - 1)
    rows = readings[delimiter]
    names = _names(first, rows[rows.index(first) :], options.header)
    before_data = first.last_line if options.header else first.first_line - 1
    return Layout(delimiter, names, before_data, rows.index(first))


def _rows(head: list[str], delimiter: str) -> list[_Row]:
    """Those that are not empty."""
    csv.field_size_limit(sum(map(len, head)) + 1)
    reader = csv.reader(head, delimiter=delimiter, skipinitialspace=delimiter != " ")
    rows, last_line = [], 0
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        if any(cells):
            rows.append(_Row(cells, sum(map(bool, cells)), last_line + 1, reader.line_num))
        last_line = reader.line_num
    return rows


def _header_with(target: str, rows: list[_Row]) -> _Row | None:
    """The fullest row that names the target, if only narrower rows, titles, come before it."""
    naming = [row for row in rows if any(same_name(target, cell) for cell in row.cells)]
    header = max(naming, key=lambda row: row.filled, default=None)
    if header is None or any(row.filled >= header.filled for row in rows[: rows.index(header)]):
        return None
    return header


def _names(first: _Row, rows: list[_Row], header: bool) -> list[str]:
    cells = list(first.cells)
    # A trailing separator makes a last column with no name and no values.
    while not any(len(row.cells) >= len(cells) and row.cells[len(cells) - 1] for row in rows):
        cells.pop()
    names = [cell if cell and header else f"column{index}" for index, cell in enumerate(cells)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(
            f"line {first.first_line} names more than one column {repeated[0]!r}: "
            "rename one, or pass --no-header if that line is data"
        )
    return names
