"""The counts of a numeric feature, in at most `max_bins` buckets."""

from numbers import Integral
from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._cell import Cell
    from streamgain._counts.branch import Label
    from streamgain._counts.buckets import Buckets
    from streamgain._counts.feature import Feature
    from streamgain._counts.grid import GREATEST, LEAST
    from streamgain._counts.tally import Tally
    from streamgain._scalars import is_missing, is_number

from streamgain._columns.column import as_list, take
from streamgain._scalars import shown

EXACT_INTEGERS = 2.0**53
UNNAMED = object()


class NumericFeature(Feature):
    """Reads values as floats, and keeps them in `Buckets` once there are two."""

    def __init__(self, name: Any, slots: list[Label], max_bins: int) -> None:
        Feature.__init__(self, name)
        self.slots, self.max_bins = slots, max_bins
        self.buckets: Any = None
        self.only_value = self.staged = 0.0
        self.staged_exact = True

    def _made_buckets(self) -> Any:
        if self.buckets is None:
            buckets = Buckets(self.slots, self.max_bins)
            for pair in self.pairs():
                buckets.add_at_once(self.only_value, pair.label, pair)
            self.buckets = buckets
        return self.buckets

    def is_exact(self) -> bool:
        return self.buckets is None or bool(self.buckets.exact)

    def number(self, value: Any) -> float:
        """The value as a float."""
        if type(value) is float:
            return float(value) + 0.0  # the sum makes -0.0 the same as 0.0
        if type(value) is int and -1_000_000_000 < value < 1_000_000_000:
            whole = value  # a C integer converts without making a Python float
            return float(whole)
        if not is_number(value):
            raise TypeError(self._refusal(value, "a number"))
        try:
            return float(value) + 0.0
        except OverflowError:
            raise ValueError(self._refusal(value, "within the range of a float")) from None

    def _refusal(self, value: Any, wanted: str) -> str:
        if self.name is UNNAMED:
            return f"value must be {wanted}, got {shown(value)}"
        return (
            f"feature {self.name!r} is numeric, so its values must be {wanted}, got "
            f"{shown(value)}; list it in `nominal` to give each value a branch"
        )

    def stage(self, value: Any) -> None:
        self.staged = self.number(value)
        self.staged_exact = abs(self.staged) < EXACT_INTEGERS or not _is_rounded(value)

    def commit(self, label: Label, amount: Cell) -> None:
        if not self.staged_exact:
            self._made_buckets().exact = False
        if self.buckets is not None:
            self.buckets.add(self.staged, label, amount)
        elif self.staged == self.only_value or not self.rows:
            self.only_value = self.staged
        else:
            self._made_buckets().add(self.staged, label, amount)
        self.count(label, amount)

    def read_column(self, column: Any, rows: Any) -> Any:
        numbers = None if type(column) is list else column.numbers()
        if numbers is None:
            values = as_list(column)
            numbers = np.full(len(values), np.nan)
            known: Any = numbers.data
            for row in range(len(values)):
                if not is_missing(values[row]):
                    known[row] = self.number(values[row])
        return column, np.require(numbers, requirements="A")

    def add_column(self, content: Any, rows: Any, labels: list[Any]) -> None:
        column, numbers = content
        buckets = self._made_buckets()
        for extreme in (np.fmin.reduce(numbers), np.fmax.reduce(numbers)):
            if abs(extreme) >= EXACT_INTEGERS:
                values = as_list(take(column, np.flatnonzero(numbers == extreme)))
                buckets.exact &= not any(map(_is_rounded, values))
        weights = None if rows.weights is None else rows.weights.data
        buckets.add_many(numbers.data, rows.codes.data, labels, weights)
        for label, amount in zip(labels, rows.amounts_without(np.isnan(numbers)), strict=True):
            if amount.rows:
                self.count(label, amount)

    def _bucket_with(self, value: Any, label: Label, amount: Cell) -> int:
        """The bucket that holds this row, or -1."""
        number = self.number(value)
        self._made_buckets().flush()
        bucket = self.buckets.find(number, self.buckets.position(number))
        return bucket if bucket >= 0 and self.buckets.has(bucket, label, amount) else -1

    def has_value(self, value: Any, label: Label, amount: Cell) -> bool:
        return self._bucket_with(value, label, amount) >= 0

    def remove(self, value: Any, label: Label, amount: Cell) -> None:
        bucket = self._bucket_with(value, label, amount)
        if bucket < 0:
            raise KeyError(value)
        self.buckets.uncount(bucket, label, amount)
        self.uncount(label, amount)

    def sorted_buckets(self) -> Any:
        self._made_buckets().flush()
        self.buckets.sort()
        return self.buckets

    def feature_state(self, keys: dict[Any, Any], scale: float, floor: float) -> dict[str, Any]:
        if self.buckets is None:
            pairs = self.state(keys, scale, floor)
            return {
                "buckets": [[self.only_value, self.only_value, pairs]] * bool(pairs),
                "exact": True,
            }
        buckets = self.sorted_buckets()
        saved = []
        for bucket in range(buckets.used):
            pairs = buckets.branch(bucket, bucket + 1).state(keys, scale, floor)
            if pairs:
                saved.append([buckets.table[LEAST, bucket], buckets.table[GREATEST, bucket], pairs])
        return {"buckets": saved, "exact": buckets.exact}

    def absorb_state(self, state: dict[str, Any], labels: Tally) -> None:
        buckets = self.sorted_buckets()
        for least, greatest, pairs in state["buckets"]:
            if not (least == greatest or (least < greatest and not state["exact"])) or not pairs:
                raise ValueError("a bucket is empty or has an impossible range")
            bucket = buckets.append(least + 0.0, greatest + 0.0)
            for key, amount in pairs.items():
                buckets.count(bucket, labels.cells[key], amount)
            self.count_state(pairs, labels.cells)
        buckets.exact = buckets.exact and bool(state["exact"])
        buckets.join_overlaps()


def _is_rounded(value: Any) -> bool:
    return isinstance(value, Integral) and abs(int(value)) > 2**53
