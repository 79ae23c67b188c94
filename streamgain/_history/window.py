"""Counts of the latest rows, or of the latest stretch of time."""

from collections.abc import Hashable
from heapq import heappop, heappush
from operator import itemgetter
from typing import Any

import cython

if not cython.compiled:
    from streamgain._counts.counts import Counts
    from streamgain._history.clock import loaded, micros_between
    from streamgain._history.history import Forgetting
    from streamgain._scalars import checked_weight, is_missing


class Row:
    """A row that a window holds."""

    def fill(self, x: Any, y: Hashable, weight: float, moment: tuple[float, float]) -> "Row":
        self.x, self.y, self.weight, self.moment = x, y, weight, moment
        return self


class Window(Forgetting):
    """Holds its rows, to remove each when it is as old as the window.

    Rows that come in time order wait in a queue; late ones wait in a heap.
    """

    def __init__(self, counts: Counts, span: Any) -> None:
        Forgetting.__init__(self, counts, span)
        self.queue: list[Any] = []
        self.head = 0
        self.late: list[tuple[tuple[float, float], int, Row]] = []
        self.late_arrivals = 0
        self.spare: Row | None = None

    def _has_left(self, moment: tuple[float, float]) -> bool:
        return micros_between(moment, self.clock.now) >= self.clock.span

    def enter(self, x: Any, y: Hashable, weight: float, moment: tuple[float, float]) -> None:
        age = micros_between(moment, self.clock.now) if self.clock.started else 0.0
        if age >= self.clock.span:
            self.counts.check([x], [y])
        else:
            # The last row to leave is used again, which saves making one for each update.
            row = (Row() if self.spare is None else self.spare).fill(
                self.counts.keep(x), y, weight, moment
            )
            self.spare = None
            self.counts.add(x, y, self.amount(weight))
            if age > 0:
                self.late_arrivals += 1
                heappush(self.late, (moment, self.late_arrivals, row))
            else:
                self.queue.append(row)

    def forget(self) -> None:
        while self.head < len(self.queue):
            row = self.queue[self.head]
            if not self._has_left(row.moment):
                break
            self.head += 1
            self.queue[self.head - 1] = None
            self._remove(row)
            self.spare = row
        if self.head > 32 and 2 * self.head >= len(self.queue):
            self.queue, self.head = self.queue[self.head :], 0
        while self.late and self._has_left(self.late[0][0]):
            self._remove(heappop(self.late)[2])

    def _remove(self, row: Row) -> None:
        try:
            self.counts.remove(row.x, row.y, self.amount(row.weight))
        except Exception:
            # A value no longer hashes as it did. The rows that remain still say what is right.
            self.repair()

    def rows_kept(self, rows: int) -> int:
        return rows if self.clock.timed else int(min(rows, self.clock.span / 1e6))

    def _rows(self) -> list[Any]:
        return self.queue[self.head :] + [entry[2] for entry in sorted(self.late)]

    def repair(self) -> None:
        counts = self.counts.fresh()
        for row in self._rows():
            counts.add(row.x, row.y, self.amount(row.weight))
            self.clock.reach(row.moment)
        self.counts = counts
        self.forget()

    def state(self) -> dict[str, Any]:
        rows = []
        for row in self._rows():
            rows.append([self.clock.saved(row.moment), _saved(row.x), row.y, row.weight])
        state = Forgetting.state(self)
        state["rows"] = sorted(rows, key=itemgetter(0))
        return state

    def load(self, state: dict[str, Any]) -> None:
        Forgetting.load(self, state)
        for saved, x, y, weight in sorted(state["rows"], key=itemgetter(0)):
            row = Row().fill(self.counts.keep(x), y, checked_weight(weight), loaded(saved))
            if not 0 <= micros_between(row.moment, self.clock.now) < self.clock.span:
                raise ValueError("a row lies outside the window")
            self.queue.append(row)
        if not self._explains(self.rebuilt(state["counts"])):
            raise ValueError("the rows of the window do not match its counts")

    def _explains(self, counts: Counts) -> bool:
        """Whether removing every row leaves the counts empty."""
        try:
            for row in self.queue:
                counts.remove(row.x, row.y, self.amount(row.weight))
        except (KeyError, AttributeError):
            return False
        return counts.is_empty()

    def merge(self, state: dict[str, Any]) -> None:
        raise ValueError(
            "trackers with a window cannot merge: each has already dropped rows by its own clock"
        )


def _saved(x: Any) -> Any:
    """With None for whatever is missing, since NaN would not compare equal to itself."""
    if type(x) is dict:
        return {name: _saved(value) for name, value in x.items()}
    return None if is_missing(x) else x
