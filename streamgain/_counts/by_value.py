# cython: wraparound=False, nonecheck=False
"""The counts of one numeric value against a label."""

from collections.abc import Hashable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell
    from streamgain._counts.by_column import FrameCounts
    from streamgain._counts.counts import Counts
    from streamgain._counts.numeric import NumericFeature, is_plain_number
    from streamgain._scalars import is_missing

from streamgain._columns.column import Frame
from streamgain._columns.read import FEW_ROWS
from streamgain._counts.counts import Entry, Piece, Steps
from streamgain._counts.numeric import UNNAMED, as_saved

NEVER = 2**62  # as the number of a change


class ValueCounts(FrameCounts):
    """Rows `(number, label)`: one feature with no name, which is always there.

    An entry is `(label, found)`, with None for a missing value.
    """

    def __init__(self, max_bins: int, forgetting: str | None) -> None:
        FrameCounts.__init__(self, frozenset(), max_bins, 0, forgetting)
        self.feature = self.features[UNNAMED] = NumericFeature(
            UNNAMED, self.slots, self.max_bins, self.fades
        )
        self.feature.claim = NEVER

    def _feature(self, name: Any, numeric: bool, zero: Any) -> NumericFeature:
        """The one feature stays, but with no rows it takes the type of the next value."""
        self.feature.zero, self.feature.claim = zero, self.change
        return self.feature

    def reserve(self, entry: Entry) -> None:
        if entry[1] is not None:
            self.feature.claim = self.reservation

    def resolve(self, x: Any, y: Hashable) -> Entry:
        label: Any = self.label(y)
        if is_plain_number(x) and self.feature.rows and self.feature.zero is None:
            return label, x
        return label, None if is_missing(x) else self._feature_for(UNNAMED, x, None).resolve(
            x, label
        )

    def explain(self, x: Any, y: Any) -> None:
        Counts.explain(self, x, y)

    def count(self, entry: Entry, amount: Cell, sign: int) -> None:
        label, found = entry
        self.count_label(label, amount, sign)
        if found is not None:
            self.feature.count(found, label, amount, sign)

    def holds(self, entry: Entry, amount: Cell) -> bool:
        label, found = entry
        if found is None:
            return self.feature.absent_of(label).holds(amount)
        return self.feature.holds(found, label, amount)

    def sweep(self) -> int:
        size = FrameCounts.sweep(self)
        self.features[UNNAMED] = self.feature
        return size

    def resolve_columns(self, x: Any, y: Any, weights: Any) -> list[Piece]:
        frame = Frame({UNNAMED: x}, frozenset()) if len(y) > FEW_ROWS else x
        return FrameCounts.resolve_columns(self, frame, y, weights)

    def resolve_state(self, state: dict[str, Any]) -> Steps:
        whole = state | {"blanks": {}, "features": {UNNAMED: state["values"]}}
        return FrameCounts.resolve_state(self, whole)

    def state(self) -> dict[str, Any]:
        return Counts.state(self) | {"values": self.feature.state(self.keys())}

    def rows_of(self, entries: list[Entry]) -> dict[str, Any]:
        rows = Counts.rows_of(self, [entry and entry[0] for entry in entries])
        return rows | {"x": [entry and as_saved(entry[1], self.feature.zero) for entry in entries]}
