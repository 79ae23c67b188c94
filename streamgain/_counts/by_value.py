"""The counts of one numeric value against a label."""

from collections.abc import Hashable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell
    from streamgain._counts.branch import Label
    from streamgain._counts.counts import Counts
    from streamgain._counts.numeric import NumericFeature
    from streamgain._scalars import is_missing

from streamgain._columns.distinct import labelled_rows
from streamgain._columns.read import FEW_ROWS
from streamgain._counts.numeric import UNNAMED


class ValueCounts(Counts):
    """Rows `(number, label)`."""

    def __init__(self, max_bins: int) -> None:
        Counts.__init__(self, Label)
        self.feature = NumericFeature(UNNAMED, [], max_bins)

    def fresh(self) -> Counts:
        return ValueCounts(self.feature.max_bins)

    def add(self, x: Any, y: Hashable, amount: Cell) -> None:
        if is_missing(x):
            self.add_label(y, amount)
        else:
            self.feature.stage(x)
            label = self.add_label(y, amount)
            self.feature.commit(label, amount)

    def holds(self, x: Any, y: Hashable, amount: Cell) -> bool:
        label = self.labels.cells.get(y)
        return label is not None and self.feature.holds_row(x, label, amount)

    def remove(self, x: Any, y: Hashable, amount: Cell) -> None:
        label = self.labels.cells[y]
        if not is_missing(x):
            self.feature.remove(x, label, amount)
        self.remove_label(y, label, amount)

    def check(self, xs: list[Any], ys: list[Any]) -> None:
        Counts.check(self, xs, ys)
        for x in xs:
            if not is_missing(x):
                self.feature.stage(x)

    def add_columns(self, x: Any, y: Any, weights: Any) -> int:
        if len(y) <= FEW_ROWS:
            return self.add_checked_rows(x, y, weights)
        rows = labelled_rows(x, y, weights)
        if rows.labels:
            content = self.feature.read_column(rows.x, rows)
            self.feature.add_column(content, rows, self.add_labels(rows.labels, rows.amounts))
        return int(rows.skipped)

    def state(self, scale: float = 1.0, floor: float = 0.0) -> dict[str, Any]:
        state = Counts.state(self, scale, floor)
        state["values"] = self.feature.feature_state(self.label_keys(scale, floor), scale, floor)
        return state

    def absorb(self, state: dict[str, Any]) -> None:
        Counts.absorb(self, state)
        self.feature.absorb_state(state["values"], self.labels)

    def is_empty(self) -> bool:
        return not self.labels.cells and not self.feature.rows

    def verify(self) -> None:
        self.feature.check_within(self)
