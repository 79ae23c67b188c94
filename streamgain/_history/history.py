# cython: wraparound=False, nonecheck=False
"""Counts that keep every row, and the base of those that forget."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import ONE_ROW, Cell
    from streamgain._counts.counts import Counts, as_cell
    from streamgain._history.arrival import Arrival, arrival
    from streamgain._scalars import is_missing

from streamgain._columns.column import TypedRow, as_list
from streamgain._counts.counts import Entry, Piece, Steps
from streamgain._counts.numeric import NotANumberError
from streamgain._scalars import RealLabelError, shown


class DependsOnOrderError(Exception):
    """The rows of a batch cannot be resolved ahead of each other."""


class History:
    """Owns a tracker's counts and decides what each row adds to them. This one forgets nothing.

    As in `Counts`, `begin`, `read_time` and the `resolve` methods may fail and count nothing.
    `take`, and the steps that those return, cannot fail.
    """

    def __init__(self, counts: Counts) -> None:
        self.counts = counts
        self.scratch: Cell | None = None
        self.timed = False
        self.moment = (0.0, 0.0)
        self.late = 0

    def amount(self, weight: float, faded: bool) -> Cell:
        """One row of this weight. Good until the next call."""
        if weight == 1 and not faded:
            return ONE_ROW
        if self.scratch is None:
            self.scratch = Cell()
        return self.scratch.one_row(weight, faded)

    def begin(self) -> None:
        """Start a change. This may free empty cells, so it voids entries that were not counted."""
        self.counts.change = self.counts.change + 1
        if self.counts.litter > self.counts.litter_limit:
            self.counts.litter_limit = self.counts.sweep() + 64
            self.counts.litter = 0

    def read_time(self, t: Any, follows: bool) -> None:
        """If `timed`, set the `moment` of the next row. In a batch, it may follow others."""

    def take(self, entry: Entry, weight: float) -> None:
        if entry is not None:
            self.counts.count(entry, ONE_ROW if weight == 1 else self.amount(weight, False), 1)

    def resolve_many(self, x: Any, y: Any, weights: Any, t: Any) -> list[Piece]:
        self.begin()
        return self.counts.resolve_columns(x, y, weights)

    def resolve_revert(self, x: Any, y: Hashable, weight: float) -> Entry:
        """The entry of a row that is held."""
        self.begin()
        entry = self.counts.resolve(x, y) if weight else None
        if weight and not self.counts.holds(entry, self.amount(weight, False)):
            row = f"label {shown(y)}" if x is None else f"{shown(x)} with label {shown(y)}"
            raise ValueError(f"cannot revert {row} and w={weight}: no such update is held")
        return entry

    def resolve_merge(self, state: dict[str, Any], blank: Counts) -> Steps:
        """`state` is that of a history with the same settings, and `blank` empty counts."""
        self.begin()
        return self.counts.resolve_state(state["counts"])

    def size(self) -> int:
        """Roughly how many cells and rows a copy would hold."""
        return self.counts.litter_limit

    def scale(self) -> float:
        """What the stored weights are multiplied by to give their weight now."""
        return 1.0

    def weights(self, cells: dict[Any, Any]) -> dict[Any, Any]:
        """Cells by key, nested or not, as they weigh now."""
        weights: dict[Any, Any] = {}
        scale, floor = self.scale(), self.counts.faded_weight()
        for key, part in cells.items():
            if type(part) is dict:
                if nested := self.weights(part):
                    weights[key] = nested
            elif as_cell(part).weight() > floor:
                weights[key] = as_cell(part).weight() * scale
        return weights

    def state(self) -> dict[str, Any]:
        return {"counts": self.counts.state()}

    def load(self, state: dict[str, Any]) -> None:
        """Fill this new history from a `state` whose form has been checked."""
        for step in self.counts.resolve_state(state["counts"]):
            step()
        self.counts.verify()


class Forgetting(History):
    """A history in which the order of the rows matters, so that a batch goes row by row."""

    def resolve_many(self, x: Any, y: Any, weights: Any, t: Any) -> list[Piece]:
        xs, ys = as_list(x), as_list(y)
        weight_list = None if weights is None else weights.tolist()
        entries, rows = [], []
        skipped = 0
        self.begin()
        for row in range(len(ys)):
            x, y = None if xs is None else xs[row], ys[row]
            if self.timed:
                self.read_time(t[row] if type(t) is list else t, row > 0)
            weight = 1.0 if weight_list is None else weight_list[row]
            entry = None
            if is_missing(y):
                skipped += 1
            elif weight:
                try:
                    entry = self.counts.resolve(x, y)
                except (NotANumberError, RealLabelError):
                    raise DependsOnOrderError from None
                except TypeError:
                    self.counts.explain(x, y)
                    raise
            entries.append(entry)
            rows.append(arrival(entry, weight, self.moment))
        if self.counts.depends_on_order(entries):
            raise DependsOnOrderError
        return [(skipped, [partial(self.take_all, rows)])]

    def take_all(self, rows: list[Arrival]) -> None:
        for row in rows:
            self.moment = row.moment
            self.take(row.entry, row.weight)

    def resolve_revert(self, x: Any, y: Hashable, weight: float) -> Entry:
        raise ValueError("a tracker with a window or half_life forgets by itself and cannot revert")

    def resolve_merge(self, state: dict[str, Any], blank: Counts) -> Steps:
        raise ValueError(
            "trackers with a window cannot merge: each has already dropped rows by its own clock"
        )

    def rows_state(self, rows: list[Arrival]) -> dict[str, Any]:
        """Resolved rows as the columns that they came from."""
        state = self.counts.rows_of([row.entry for row in rows])
        state["w"] = [row.weight for row in rows]
        state["t"] = [[row.moment[0], row.moment[1]] for row in rows]
        return state

    def resolve_rows_state(self, state: dict[str, Any]) -> list[Arrival]:
        xs, weights, times = state.get("x"), state.get("w"), state.get("t")
        nominal = frozenset(state.get("nominal", ()))
        rows = []
        for row, y in enumerate(state["y"]):
            x: Any = None if xs is None else xs[row]
            entry = None
            if y is not None:
                entry = self.counts.resolve(TypedRow(x, nominal) if nominal else x, y)
            weight = 1.0 if weights is None else weights[row]
            moment = (0.0, 0.0) if times is None else (times[row][0], times[row][1])
            rows.append(arrival(entry, weight, moment))
        return rows
