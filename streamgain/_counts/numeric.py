# cython: wraparound=False, nonecheck=False
"""The counts of a numeric feature, in at most `max_bins` buckets."""

from functools import partial
from numbers import Integral
from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._cell import ONE_ROW, Cell
    from streamgain._counts.branch import Branch, Label
    from streamgain._counts.buckets import Buckets
    from streamgain._counts.feature import Feature
    from streamgain._scalars import is_missing

from streamgain._columns.column import as_list, first_present, take
from streamgain._columns.distinct import LabelledRows
from streamgain._counts.branch import Keys
from streamgain._counts.counts import Steps
from streamgain._counts.feature import Step
from streamgain._counts.series import add_numbers
from streamgain._temporal import like, position

EXACT_INTEGERS = 2.0**53
UNNAMED = object()


class NotANumberError(TypeError):
    """A numeric feature met another kind of value."""


class RoundedInteger(int):
    """One that a float may not tell from its neighbours."""


class NumericFeature(Feature):
    """A value resolves to a float, a small int or a `RoundedInteger`.

    While there is one value, `totals` are all the counts. After that there are `buckets`, and
    totals are kept only once a missing value has called for them.
    """

    def __init__(self, name: Any, labels: list[Label], max_bins: int, fades: bool) -> None:
        Feature.__init__(self, name)
        self.labels = labels  # by slot, shared with the other features
        self.max_bins, self.fades = max_bins, fades
        self.buckets: Buckets | None = None
        self.only_value = 0.0

    def resolve(self, value: Any, label: Label) -> Any:
        return value if self.zero is None and is_plain_number(value) else self._converted(value)

    def _converted(self, value: Any) -> float:
        number = as_number(self.name, value, self.zero)
        return RoundedInteger(value) if self.zero is None and _is_rounded(value) else number

    def count(self, found: Any, label: Label, amount: Cell, sign: int) -> None:
        value = _as_double(found)
        if self.buckets is not None and self.totals is None and sign > 0:  # the usual case
            self.buckets.add(value, label.slot, 1.0 if amount is ONE_ROW else amount.weight())
            self.rows = self.rows + 1
        else:
            self._count(value, label, amount, sign)
        if abs(value) >= EXACT_INTEGERS and type(found) is RoundedInteger:
            self.made_buckets().exact = False

    def follow(self, found: Any, label: Label) -> None:
        self.series.add_number(_as_double(found), label, label.seen)

    def _count(self, value: float, label: Label, amount: Cell, sign: int) -> None:
        if self.buckets is None and not self._stays_constant(value):
            self.made_buckets()
        if self.buckets is not None:
            if sign < 0 and self.buckets.strays.ever:
                value = self.buckets.take_back(value, label.slot, amount)
            self.buckets.add(value, label.slot, sign * amount.weight())
        self.count_total(label, amount, sign)

    def _stays_constant(self, value: float) -> bool:
        if not self.rows:
            self.only_value = value
        return value == self.only_value

    def made_buckets(self) -> Buckets:
        if self.buckets is None:
            buckets = Buckets(self.max_bins, self.fades)
            for pair in self.label_totals().pairs():
                buckets.append(self.only_value, self.only_value, {pair.label.slot: pair})
            self.buckets, self.totals = buckets, None
        return self.buckets

    def label_totals(self) -> Branch:
        if self.totals is None:
            self.totals = self.made_buckets().totals(self.labels)
        return self.totals

    def holds(self, found: Any, label: Label, amount: Cell) -> bool:
        if self.buckets is None:
            return float(found) == self.only_value and self.label_totals().open(label).holds(amount)
        return bool(self.buckets.holders(float(found), label.slot, amount))

    def size(self) -> int:
        return 1 if self.buckets is None else self.buckets.used

    def nbytes(self, labels: int, cell: int) -> int:
        size = 400 + cell * min(labels, self.rows)
        if self.buckets is not None:
            grid = self.buckets.grid
            floats = (
                grid.table.shape[0] * (grid.table.shape[1] + 1) + 3 * self.buckets.ranges.shape[1]
            )
            size += 3000 + 8 * floats + (cell + 100) * grid.sparse_cells
        return size

    def fade(self, factor: float, floor: float) -> None:
        faint = []
        if self.totals is not None:
            faint = [(pair.label, pair.copy()) for pair in self.totals.fade(factor, floor)]
        if self.buckets is not None:
            faint = self.buckets.fade(factor, floor, self.labels)
        for label, cell in faint:
            self.count_total(label, cell, -1)

    def resolve_column(
        self, column: Any, rows: LabelledRows, labels: list[Label], overflows: bool
    ) -> Steps:
        numbers = None if type(column) is list else self._typed_numbers(column)
        if numbers is None:
            values = as_list(column)
            numbers = np.full(len(values), np.nan)
            known: Any = numbers.data
            for row in range(len(values)):
                if not is_missing(values[row]):
                    known[row] = float(self.resolve(values[row], labels[0]))
        exact = True
        for extreme in (np.fmin.reduce(numbers), np.fmax.reduce(numbers)):
            if abs(extreme) >= EXACT_INTEGERS and self.zero is None:
                extremes = as_list(take(column, np.flatnonzero(numbers == extreme)))
                exact = exact and not any(map(_is_rounded, extremes))
        arrays = (np.require(numbers, requirements="A"), rows.codes, rows.weights)
        numbers_view, codes, weights = [None if array is None else array.data for array in arrays]
        amounts = rows.amounts_without(np.isnan(numbers))
        steps: Steps = [
            partial(self.count_column, numbers_view, codes, weights, labels, amounts, exact)
        ]
        if self.series is not None:
            steps.append(
                partial(add_numbers, self.series, numbers_view, labels, rows.followed.data)
            )
        return steps

    def _typed_numbers(self, column: Any) -> Any:
        if self.zero is None:
            return column.numbers()
        self._converted(first_present(column))  # which stands for the whole column
        return column.micros()

    def count_column(
        self, values: Any, codes: Any, weights: Any, labels: list[Label], amounts: Any, exact: bool
    ) -> None:
        """Count the values that are not NaN. Row `i` has the label `labels[codes[i]]`."""
        buckets = self.made_buckets()
        buckets.exact &= exact
        # Every 64th row goes first, so that the buckets fit the batch whatever its order.
        for step in (64, 1):
            row = 0
            while row < len(values):
                if values[row] == values[row] and (step > 1 or row & 63):
                    weight = 1.0 if weights is None else weights[row]
                    buckets.add(values[row] + 0.0, labels[codes[row]].slot, weight)
                row += step
        for code, amount in enumerate(amounts):
            if amount.rows:
                self.count_total(labels[code], amount, 1)

    def resolve_state(self, state: dict[str, Any], labels: dict[Any, Label]) -> Step:
        buckets = [
            (float(least), float(greatest), {labels[key]: cell for key, cell in cells.items()})
            for least, greatest, cells in state["buckets"]
        ]
        strays = state["strays"] and [list(map(float, stray)) for stray in state["strays"]]
        return partial(self.count_state, buckets, strays, bool(state["exact"]))

    def count_state(self, buckets: list[Any], strays: Any, exact: bool) -> None:
        lone = self.buckets is None and exact and len(buckets) == 1
        if buckets and not (lone and self._stays_constant(buckets[0][0])):
            own = self.made_buckets()
            own.flush()
            own.exact &= exact
            for least, greatest, cells in buckets:
                own.append(least, greatest, {label.slot: cell for label, cell in cells.items()})
            own.merge_appended(strays)
        for _, _, cells in buckets:
            for label, cell in cells.items():
                self.count_total(label, cell, 1)

    def constant_state(self, value: Any, cells: dict[Any, Any]) -> dict[str, Any]:
        return {"buckets": [[value, value, cells]] if cells else [], "strays": None, "exact": True}

    def state(self, keys: Keys) -> dict[str, Any]:
        if self.buckets is None:
            state = self.constant_state(self.only_value, self.label_totals().state(keys))
        else:
            state = self.buckets.state(keys, self.labels)
        return state | {"zero": self.zero if self.rows else None}


def as_number(name: Any, value: Any, zero: Any) -> float:
    """The `position` of a feature's value, or an error that names the feature."""
    try:
        return position(value, zero)
    except (TypeError, ValueError) as error:
        message = f"value {error}"
        if name is not UNNAMED:
            kind = "numeric" if zero is None else "ordered in time"
            message = (
                f"feature {name!r} is {kind}, so each {message}; "
                "list it as nominal to give each value a branch"
            )
        raise (NotANumberError if type(error) is TypeError else ValueError)(message) from None


def _as_double(found: Any) -> float:
    if type(found) is int:
        whole = found  # a C integer converts without making a Python float
        return float(whole)
    return float(found) + 0.0


def is_plain_number(value: Any) -> bool:
    """Whether a value resolves to itself. The test is for speed, and may miss some."""
    if type(value) is float:
        number: float = value
        return number == number
    return type(value) is int and -1_000_000_000 < value < 1_000_000_000


def as_saved(found: Any, zero: Any) -> Any:
    """What a value resolved to, as a value that saved state can hold."""
    return (
        int(found)
        if type(found) is RoundedInteger
        else found
        if found is None
        else like(zero, found)
    )


def _is_rounded(value: Any) -> bool:
    return isinstance(value, Integral) and abs(int(value)) > 2**53
