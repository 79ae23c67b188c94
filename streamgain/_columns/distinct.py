"""Reduce a batch to its distinct rows, so that each is counted once."""

from typing import Any, NamedTuple

import numpy as np

from streamgain._cell import unit_rows
from streamgain._columns.column import Array, ArrayColumn, as_list, keys_of, missing_of, take
from streamgain._columns.keys import count_keys, number_keys, number_objects
from streamgain._columns.read import FEW_ROWS
from streamgain._columns.weights import amounts_by_code


def distinct_rows(x: Any, y: Any, weights: Any) -> Any:
    """Lists of `x` and `y` values, the amount of each pair, and how many rows it stands for.

    `x` may be None. A short batch comes back row by row, with its weights for amounts.
    """
    if len(y) <= FEW_ROWS:
        return as_list(x), as_list(y), None if weights is None else weights.tolist(), None
    if weights is None and type(y) is not list and type(x) is not list:
        groups = y.group_natively(x)
        if groups is not None:
            ys, xs, sizes = groups
            return xs, ys, list(map(unit_rows, sizes)), sizes
    return _grouped(x, None if x is None else keys_of("branch", x), y, weights, 0)[:4]


def _grouped(x: Any, x_keys: Any, y: Any, weights: Any, most: int) -> Any:
    """`distinct_rows`, and the first row of each; or None if `x` has over `most` values."""
    codes = None
    if weights is None:
        first_rows, sizes = count_keys(x_keys, keys_of("label", y))
    else:
        codes, first_rows, sizes = number_keys(x_keys, keys_of("label", y))
    xs = None if x is None else take(x, first_rows)
    if x_keys is not None and 0 < most < len(first_rows):
        present = x_keys[first_rows][~missing_of(xs)]
        if len(present) and len(count_keys(None, present)[0]) > most + 1:  # -0.0 has its own key
            return None
    amounts = _amounts(codes, sizes, weights)
    return as_list(xs), as_list(take(y, first_rows)), amounts, sizes.tolist(), first_rows


def _amounts(codes: Any, sizes: Array, weights: Any) -> list[Any]:
    if weights is None:
        return list(map(unit_rows, sizes.tolist()))
    return amounts_by_code(codes.data, len(sizes), weights.data)


def numbered(column: Any, name: str = "label") -> tuple[Array, list[Any]]:
    """A code for each row, and the label of each code."""
    if type(column) is list:
        return number_objects(name, column)
    codes, first_rows, _ = number_keys(None, column.keys())
    return codes, column[first_rows].to_list()


class LabelledRows(NamedTuple):
    """The rows of a batch that have a label and some weight."""

    x: Any
    codes: Array  # each row's place in `labels`
    weights: Any
    labels: list[Any]
    amounts: list[Any]  # of each label
    skipped: int
    followed: Array  # for `Order.add_column` to fill in

    def grouped(self, column: Any, keys: Array, most: int = 0) -> Any:
        """`_grouped` of a column against the label codes."""
        return _grouped(column, keys, ArrayColumn(self.codes), self.weights, most)

    def only(self, rows: Array) -> "LabelledRows":
        """Some of the rows, with the same labels. `select_followed` fills in their `followed`."""
        codes, weights = self.codes[rows], None if self.weights is None else self.weights[rows]
        amounts = _amounts(codes, np.bincount(codes, minlength=len(self.labels)), weights)
        return LabelledRows(None, codes, weights, self.labels, amounts, 0, _followed(len(rows)))

    def amounts_without(self, mask: Array) -> list[Any]:
        """The amount of each label, in the rows that a mask does not select."""
        return self.only(np.flatnonzero(~mask)).amounts if mask.any() else self.amounts

    def amount_where(self, mask: Array) -> Any:
        """The amount of the rows that a mask selects."""
        count = int(np.count_nonzero(mask))
        if self.weights is None:
            return unit_rows(count)
        return amounts_by_code(np.zeros(count, np.int64).data, 1, self.weights[mask].data)[0]


def labelled_rows(x: Any, y: Any, weights: Any) -> LabelledRows:
    missing = missing_of(y)
    dropped = missing if weights is None else missing | (weights == 0)
    if dropped.any():
        rows = np.flatnonzero(~dropped)
        x, y, weights = take(x, rows), take(y, rows), None if weights is None else weights[rows]
    codes, first_rows, sizes = number_keys(None, keys_of("label", y) if len(y) else missing[:0])
    labels, amounts = as_list(take(y, first_rows)), _amounts(codes, sizes, weights)
    skipped = int(np.count_nonzero(missing))
    return LabelledRows(x, codes, weights, labels, amounts, skipped, _followed(len(codes)))


def _followed(rows: int) -> Array:
    return np.empty((rows + 1, 3), np.int64)
