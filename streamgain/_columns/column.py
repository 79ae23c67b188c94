"""Columns that stay in their own memory until their distinct values are known."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamgain._columns.keys import number_keys, number_objects
from streamgain._scalars import is_missing, shown

Array = NDArray[Any]


class Column(ABC):
    """One typed column. Its values come out as Python objects, with None for a null."""

    def __init__(self, values: Any) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Array) -> "Column":
        return type(self)(self.values[rows])

    @abstractmethod
    def to_list(self) -> list[Any]: ...

    @abstractmethod
    def keys(self) -> Array:
        """An integer a row, such that rows with one key hold one value."""

    @abstractmethod
    def numbers(self) -> Array | None:
        """The values as float64 with NaN for a null, if the column's type is a numeric one."""

    @abstractmethod
    def missing(self) -> Array:
        """Whether each row is null, NaN or NaT."""

    def micros(self) -> Array | None:
        """Like `numbers`, for dates, datetimes and durations, if there is a quick way."""
        return None

    def instants(self) -> Array | None:
        """A column of datetimes as int64 microseconds since 1970, if none is missing."""
        return None

    def datetimes(self) -> list[Any]:
        """Like `to_list`, but may take a quicker way to the instants of a time column."""
        return self.to_list()

    def group_natively(self, other: "Column | None") -> Any:
        """`(values, other's values, sizes)` of the distinct rows, if its library is quicker."""
        return None


class ArrayColumn(Column):
    """A NumPy array of any dtype, masked or not."""

    def simplest(self, few_rows: int) -> "Column | list[Any]":
        """A list where typed access would gain nothing or is not possible."""
        dtype = self.values.dtype
        typed = dtype.kind in "US" or (dtype.kind in "biufmM" and dtype.itemsize <= 8)
        return self if typed and len(self.values) > few_rows else self.to_list()

    def to_list(self) -> list[Any]:
        if self.values.dtype.kind in "mM":
            # tolist() would turn nanoseconds into plain integers.
            return [None if value is np.ma.masked else value for value in self.values]
        values: list[Any] = self.values.tolist()
        return values

    def keys(self) -> Array:
        data = np.asarray(self.values)
        if data.dtype.kind in "US":
            keys = _text_keys(data)
        elif data.dtype.kind in "iu":
            keys = data
        else:
            keys = data.view(f"i{data.itemsize}")
        return with_nulls(keys, self.values.mask) if np.ma.is_masked(self.values) else keys

    def numbers(self) -> Array | None:
        if self.values.dtype.kind not in "iuf":
            return None
        return np.ma.filled(self.values.astype(np.float64, copy=False), np.nan)

    def micros(self) -> Array | None:
        if self.values.dtype.kind not in "mM":
            return None
        counts = np.asarray(self.values).astype(f"{self.values.dtype.kind}8[us]").astype(np.int64)
        return np.where(self.missing(), np.nan, counts)

    def instants(self) -> Array | None:
        if self.values.dtype.kind != "M" or self.missing().any():
            return None
        return np.asarray(self.values).astype("M8[us]", copy=False).view(np.int64)

    def missing(self) -> Array:
        data = np.asarray(self.values)
        missing: Array = np.isnan(data) if data.dtype.kind in "fmM" else np.zeros(len(data), bool)
        if isinstance(self.values, np.ma.MaskedArray):
            missing |= self.values.mask
        return missing


def _text_keys(data: Array) -> Array:
    """Fixed-width text is a few machine words a row: number them one word at a time."""
    words = -(-data.itemsize // 8) or 1
    padded = data.astype(f"U{2 * words}" if data.dtype.kind == "U" else f"S{8 * words}", order="C")
    keys: Any = None
    for word in padded.view(np.int64).reshape(-1, words).T:
        keys = number_keys(keys, word)[0]
    return np.asarray(keys)


def with_nulls(keys: Array, nulls: Array) -> Array:
    """Keys in which the null rows have one of their own."""
    numbered: Array = number_keys(None, keys)[0]
    numbered[nulls] = -1
    return numbered


class TypedRow(dict[Any, Any]):
    """A row that knows some of its features to be nominal, whatever their values."""

    def __init__(self, row: dict[Any, Any], categorical: frozenset[Any]) -> None:
        super().__init__(row)
        self.categorical = categorical


@dataclass
class Frame:
    """Named columns of equal length, each a list or a `Column`."""

    columns: dict[Any, Any]
    categorical: frozenset[Any]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, rows: slice | Array) -> "Frame":
        columns = {name: take(column, rows) for name, column in self.columns.items()}
        return Frame(columns, self.categorical)

    def names(self) -> Collection[Any]:
        return self.columns.keys()

    def renamed(self, names: list[Any]) -> "Frame":
        new = dict(zip(self.columns, names, strict=True))
        columns = {new[name]: column for name, column in self.columns.items()}
        return Frame(columns, frozenset(new[name] for name in self.categorical))

    def values_per_row(self) -> int:
        return len(self.columns)

    def check_has(self, nominal: list[Any]) -> None:
        for name in nominal:
            if name not in self.names():
                columns = shown(list(self.names()))
                raise ValueError(f"nominal lists {name!r}, but the frame's columns are {columns}")

    def to_list(self) -> list[dict[Any, Any]]:
        rows = zip(*map(as_list, self.columns.values()), strict=True)
        dicts: list[Any] = list(map(dict, map(zip, repeat(self.columns), rows)))
        return [TypedRow(row, self.categorical) for row in dicts] if self.categorical else dicts


def as_list(column: Any) -> Any:
    return column if column is None or type(column) is list else column.to_list()


def take(column: Any, rows: slice | Array) -> Any:
    """Some rows of a list, a `Column` or a `Frame`."""
    if type(column) is list and not isinstance(rows, slice):
        return [column[row] for row in rows.tolist()]
    return column[rows]


def missing_of(column: Any) -> Array:
    if isinstance(column, Column):
        return column.missing()
    return np.fromiter(map(is_missing, column), bool, len(column))


def first_present(column: Any) -> Any:
    """The first value that is not missing, in a column that has one."""
    row = int(missing_of(column).argmin())
    return as_list(column[row : row + 1])[0]


def presence(column: Any) -> Column:
    """A column that keeps only which rows have a value."""
    return ArrayColumn(np.ma.array(np.zeros(len(column), np.int8), mask=missing_of(column)))


def keys_of(name: str, column: Any) -> Array:
    keys: Array = number_objects(name, column)[0] if type(column) is list else column.keys()
    return keys
