"""The arguments of `update_many`, read and checked as one batch."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from streamgain._columns.column import Column, Frame, as_list
from streamgain._columns.read import (
    CHUNK_ROWS,
    FEW_ROWS,
    check_lengths,
    chunks,
    read_column,
)
from streamgain._columns.weights import checked_weights
from streamgain._scalars import checked_weight


def read_batch(
    sources: dict[str, Any], w: Any, t: Any, row_by_row: bool, held: Callable[[], int]
) -> Any:
    """`(x, y, weights, times)`, or an iterator of `(such a part, whether more may follow)`.

    Parts bound the memory of iterators, and of columns that will be walked `row_by_row`. Only a
    batch that is long beside the rows and cells `held` is parted, so a copy of those costs little.
    `w` and `t` may each be one value for all the rows.
    """
    columns = {}
    for name, source in sources.items():
        columns[name] = source if isinstance(source, Frame) else read_column(name, source)
    if is_column(w):
        columns["w"] = read_column("w", w)
    elif w is not None:
        w = _one_weight(w)  # even if no row comes
    if is_column(t):
        columns["t"] = read_column("t", t)
    lengths = {len(column) if hasattr(column, "__len__") else -1 for column in columns.values()}
    size = max(CHUNK_ROWS, 4 * held())

    def part_size() -> int:
        # A row of features is several containers. Many of them alive at once make the garbage
        # collector walk the whole heap again and again.
        return max(FEW_ROWS, held() // 4) if "frame" in columns and -1 not in lengths else size

    if -1 in lengths or (row_by_row and max(lengths) > size):
        return ((_assemble(part, w, t), more) for part, more in chunks(columns, part_size))
    if len(lengths) > 1:
        check_lengths({name: len(column) for name, column in columns.items()})
    return _assemble(columns, w, t)


def is_column(value: Any) -> bool:
    """Whether `w` or `t` has a value for each row, not one for all."""
    if value is None or isinstance(value, str):
        return False
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0


def checked_weight_column(w: Any, rows: int) -> Any:
    """A list, a `Column` or one weight for all the rows, as a float array."""
    if not isinstance(w, (list, Column)):
        return np.broadcast_to(_one_weight(w), rows)
    numbers = w.numbers() if isinstance(w, Column) else None
    return checked_weights(as_list(w) if numbers is None else numbers)


def _one_weight(w: Any) -> float:
    return checked_weight(w[()] if isinstance(w, np.ndarray) else w)


def _assemble(columns: dict[str, Any], w: Any, t: Any) -> tuple[Any, Any, Any, Any]:
    weights, times = columns.pop("w", None), columns.pop("t", t)
    y = columns.popitem()[1]
    x = columns.popitem()[1] if columns else None
    if weights is not None or w is not None:
        weights = checked_weight_column(w if weights is None else weights, len(y))
    return x, y, weights, times.datetimes() if isinstance(times, Column) else times
