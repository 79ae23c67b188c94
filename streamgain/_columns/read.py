"""Turn whatever holds a batch into lists and `Column`s."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from streamgain._columns.column import ArrayColumn, Column, Frame
from streamgain._columns.sparse import SparseFrame
from streamgain._scalars import shown

# Up to this many rows, a plain list beats the fixed cost of array calls.
FEW_ROWS = 256
CHUNK_ROWS = 65_536


def read_column(name: str, source: Any) -> Any:
    """A list, a `Column`, or, for what can only be iterated, an iterator."""
    kind = type(source)
    if kind is list or isinstance(source, Column):
        return source
    if kind is tuple:
        return list(source)
    if isinstance(source, np.ndarray):
        if source.ndim != 1:
            raise ValueError(f"{name} must be one column, got an array of shape {source.shape}")
        return ArrayColumn(source).simplest(FEW_ROWS)
    if _is_from_frame_library(source):
        from streamgain._columns.libraries import read_series

        return read_series(name, source, FEW_ROWS)
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        hint = "; from_counts takes counts" if isinstance(source, Mapping) else ""
        raise TypeError(f"{name} must be an iterable of values, got {shown(source)}{hint}")
    if getattr(source, "ndim", 1) != 1:  # a table would give its column names, or its rows
        raise TypeError(f"{name} must be one column in memory, got a {kind.__name__}")
    return iter(source)


def read_whole(name: str, source: Any) -> Any:
    """A list or a `Column`."""
    column = read_column(name, source)
    return list(column) if isinstance(column, Iterator) else column


def read_frame(source: Any) -> Any:
    """A `Frame` of named columns, or a list or iterator of rows."""
    categorical: list[Any] = []
    if isinstance(source, Frame):
        return source
    if hasattr(type(source), "tocsr"):
        return SparseFrame(source)
    if _is_from_frame_library(source):
        from streamgain._columns.libraries import frame_columns

        source = frame_columns(source)
    elif isinstance(source, np.ndarray) and source.dtype.names:
        source = {name: source[name] for name in source.dtype.names}
    elif isinstance(source, np.ndarray):
        if source.ndim != 2:
            raise ValueError(f"frame must have two dimensions, got shape {source.shape}")
        source = dict(enumerate((np.asarray(source) if type(source) is np.matrix else source).T))
    elif not isinstance(source, Mapping):
        return read_column("frame", source)
    columns = {}
    for name, values in source.items():
        if isinstance(values, (str, bytes)):
            raise TypeError(f"column {name!r} must hold a value per row, got {shown(values)}")
        columns[name] = read_whole(f"column {name!r}", values)
        if _is_from_frame_library(values):
            from streamgain._columns.libraries import is_categorical

            categorical += [name] if is_categorical(values) else []
    check_lengths({f"column {name!r}": len(column) for name, column in columns.items()})
    return Frame(columns, frozenset(categorical))


def is_table(source: Any) -> bool:
    return _is_from_frame_library(source) and len(getattr(source, "shape", ())) == 2


def _is_from_frame_library(source: object) -> bool:
    kind: Any = type(source)
    return _is_frame_library_type(kind)


@lru_cache(64)
def _is_frame_library_type(kind: type) -> bool:
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    return not packages.isdisjoint({"pandas", "polars", "pyarrow", "narwhals"})


def check_lengths(lengths: dict[str, int]) -> None:
    if len(set(lengths.values())) > 1:
        names = {length: name for name, length in reversed(lengths.items())}
        firsts = [name for name, length in lengths.items() if names[length] == name]
        found = ", ".join(f"{name} has {lengths[name]}" for name in firsts[:5])
        raise ValueError(f"columns differ in length: {found}")


def chunks(
    columns: dict[str, Any], next_size: Callable[[], int]
) -> Iterator[tuple[dict[str, Any], bool]]:
    """Aligned parts of the columns, each with whether another part may follow."""
    start = 0
    while True:
        size = next_size()
        parts = {name: _part(column, start, size) for name, column in columns.items()}
        check_lengths({name: start + len(part) for name, part in parts.items()})
        rows = len(next(iter(parts.values())))
        if rows:
            yield parts, rows == size
        if rows < size:
            return
        start += size


def _part(column: Any, start: int, size: int) -> Any:
    if isinstance(column, (list, Column, Frame)):
        return column[start : start + size]
    return list(islice(column, size))
