"""Counts that keep every row, and the base of those that forget."""

from collections.abc import Hashable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell, unit_rows
    from streamgain._counts.counts import Counts, weights_of
    from streamgain._history.clock import Clock
    from streamgain._scalars import is_missing

from streamgain._columns.column import as_list
from streamgain._scalars import shown

ONE_ROW = unit_rows(1)


class History:
    """Owns a tracker's counts and decides what each row adds to them. This one forgets nothing."""

    def __init__(self, counts: Counts) -> None:
        self.counts = counts
        self.scratch = Cell()

    def amount(self, weight: float) -> Cell:
        """One row of this weight. Good until the next call."""
        return ONE_ROW if weight == 1 else self.scratch.set_row(weight, False)

    def record(self, x: Any, y: Hashable, weight: float, t: Any) -> None:
        """Take a row. One with a missing label comes with the weight 0."""
        if weight > 0:
            self.counts.add(x, y, self.amount(weight))

    def record_many(self, x: Any, y: Any, weights: Any, t: Any) -> int:
        """Take a batch, all or nothing. Return the number of rows with a missing label."""
        return self.counts.add_columns(x, y, weights)

    def check_revertible(self) -> None:
        """Raise unless rows can be taken back."""

    def revert(self, x: Any, y: Hashable, weight: float) -> None:
        amount = self.amount(weight)
        if not self.counts.holds(x, y, amount):
            row = f"label {shown(y)}" if x is None else f"{shown(x)} with label {shown(y)}"
            raise ValueError(f"cannot revert {row} and w={weight}: no such update is held")
        self.counts.remove(x, y, amount)

    def advance(self, t: Any) -> None:
        raise ValueError("advance needs a window or half_life that is a timedelta")

    def scale(self) -> float:
        """What the stored weights are multiplied by to give their weight now."""
        return 1.0

    def floor(self) -> float:
        """The weight now at or under which a cell has faded to nothing."""
        return 0.0

    def weights(self) -> dict[str, Any]:
        """The counts as they weigh now, in the shape of their state."""
        return weights_of(self.counts.state(self.scale(), self.floor()))

    def is_timed(self) -> bool:
        return False

    def state(self) -> dict[str, Any]:
        return {"counts": self.counts.state(), "total": self.counts.total.weight()}

    def load(self, state: dict[str, Any]) -> None:
        """Fill this new history from a `state` that may be damaged."""
        self.counts.absorb(state["counts"])
        self.counts.verify()
        total = self.counts.total
        if not abs(total.weight() - state["total"]) <= total.weight() * 1e-14:
            raise ValueError("the counts do not add up to the total")
        if total.rows and total.is_faded() != self.fades():
            raise ValueError("the counts do not fit the half_life setting")

    def fades(self) -> bool:
        return False

    def merge(self, state: dict[str, Any]) -> None:
        """Add the `state` of a history with the same settings."""
        self.counts.absorb(state["counts"])

    def repair(self) -> None:
        """Rebuild every total and cache, after a change was cut off half way."""
        self.counts = self.rebuilt(self.counts.state())

    def rebuilt(self, counts_state: dict[str, Any]) -> Counts:
        counts = self.counts.fresh()
        counts.absorb(counts_state)
        return counts


class Forgetting(History):
    """A history with a clock. Subclasses say what a row adds and what time takes away."""

    def __init__(self, counts: Counts, span: Any) -> None:
        History.__init__(self, counts)
        self.clock = Clock(span)

    def enter(self, x: Any, y: Hashable, weight: float, moment: tuple[float, float]) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        raise NotImplementedError

    def record(self, x: Any, y: Hashable, weight: float, t: Any) -> None:
        self._record_at(x, y, weight, self.clock.read(t))

    def _record_at(self, x: Any, y: Hashable, weight: float, moment: tuple[float, float]) -> None:
        if weight > 0:
            self.enter(x, y, weight, moment)
        self.clock.reach(moment)
        self.forget()

    def record_many(self, x: Any, y: Any, weights: Any, t: Any) -> int:
        xs, ys = as_list(x), as_list(y)
        weight_list = None if weights is None else weights.tolist()
        self.counts.check_batch(xs, ys, weight_list)
        xs = self.counts.pinned(xs)
        moments = self.clock.read_many(t, len(ys)) if self.clock.timed else None
        first_kept = len(ys) - self.rows_kept(len(ys))
        skipped = 0
        for row in range(len(ys)):
            weight = 1.0 if weight_list is None else weight_list[row]
            missing = is_missing(ys[row])
            skipped += missing
            if row >= first_kept:
                x = None if xs is None else xs[row]
                if moments is None:
                    self.record(x, ys[row], 0.0 if missing else weight, None)
                else:
                    self._record_at(x, ys[row], 0.0 if missing else weight, moments[row])
        return skipped

    def is_timed(self) -> bool:
        return self.clock.timed

    def rows_kept(self, rows: int) -> int:
        """How many of the last rows of a batch can still count after it."""
        return rows

    def check_revertible(self) -> None:
        raise ValueError("a tracker with a window or half_life forgets by itself and cannot revert")

    def advance(self, t: Any) -> None:
        if not self.clock.timed:
            History.advance(self, t)
        self._record_at(None, None, 0.0, self.clock.read(t))

    def state(self) -> dict[str, Any]:
        state = History.state(self)
        state["clock"] = self.clock.state()
        return state

    def load(self, state: dict[str, Any]) -> None:
        History.load(self, state)
        self.clock.absorb(state["clock"])
        if self.counts.total.rows and not self.clock.started:
            raise ValueError("there are counts but no clock")
