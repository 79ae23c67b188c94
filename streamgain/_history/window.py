# cython: wraparound=False, nonecheck=False
"""Counts of the latest rows, or of the latest stretch of time.

A window holds its rows' entries, so a row leaves without being looked up again. Its rows are all
of its state: loading counts them anew.
"""

from heapq import heappop, heappush
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import ONE_ROW
    from streamgain._counts.counts import Counts
    from streamgain._history.arrival import Arrival, arrival
    from streamgain._history.clocked import Clocked
    from streamgain._history.history import Forgetting

from streamgain._counts.counts import Entry
from streamgain._history.clock import Moment


class RowWindow(Forgetting):
    """A ring of the last `length` entries. One with a weight other than 1 is in an `Arrival`."""

    def __init__(self, counts: Counts, length: int) -> None:
        Forgetting.__init__(self, counts)
        self.length = length
        self.ring: list[Any] = []
        self.oldest = 0

    def take(self, entry: Entry, weight: float) -> None:
        if entry is not None:
            self.counts.count(entry, ONE_ROW if weight == 1 else self.amount(weight, False), 1)
            if weight != 1:
                entry = arrival(entry, weight, self.moment)
        leaving = None
        if len(self.ring) < self.length:
            self.ring.append(entry)
        else:
            leaving, self.ring[self.oldest] = self.ring[self.oldest], entry
            self.oldest = self.oldest + 1 if self.oldest + 1 < self.length else 0
        if type(leaving) is Arrival:
            row = leaving
            self.counts.count(row.entry, self.amount(row.weight, False), -1)
        elif leaving is not None:
            self.counts.count(leaving, ONE_ROW, -1)

    def size(self) -> int:
        return len(self.ring)

    def state(self) -> dict[str, Any]:
        entries: list[Entry] = []
        weights = []
        for held in self.ring[self.oldest :] + self.ring[: self.oldest]:
            row = held if type(held) is Arrival else None
            if entries or held is not None:
                entries.append(held if row is None else row.entry)
                weights.append(1.0 if row is None else row.weight)
        plain = weights.count(1.0) == len(weights)
        return {"rows": self.counts.rows_of(entries) | ({} if plain else {"w": weights})}

    def load(self, state: dict[str, Any]) -> None:
        if len(state["rows"]["y"]) > self.length:
            raise ValueError("a row lies outside the window")
        self.take_all(self.resolve_rows_state(state["rows"]))


class TimeWindow(Clocked):
    """Rows that come in time order wait in a queue to leave; the others wait in a heap."""

    def __init__(self, counts: Counts, span: Any) -> None:
        Clocked.__init__(self, counts, span, 1.0)
        self.queue: list[Arrival] = []
        self.head = 0
        self.heap: list[tuple[Moment, int, Arrival]] = []
        self.pushed = 0

    def enter(self, entry: Entry, weight: float, age: float) -> None:
        if age < self.horizon:
            self.counts.count(entry, self.amount(weight, False), 1)
            if age > 0:
                self.pushed += 1
                heappush(self.heap, (self.moment, self.pushed, arrival(entry, weight, self.moment)))
            else:
                self.queue.append(arrival(entry, weight, self.moment))

    def forget(self) -> None:
        while self.head < len(self.queue):
            row = self.queue[self.head]
            if self.age(row.moment) < self.horizon:
                break
            self.queue[self.head] = None  # type: ignore[call-overload]
            self.head += 1
            self._remove(row)
        if self.head > 32 and 2 * self.head >= len(self.queue):
            self.queue, self.head = self.queue[self.head :], 0
        while self.heap and self.age(_moment_of(self.heap[0][2])) >= self.horizon:
            self._remove(heappop(self.heap)[2])

    def _remove(self, row: Arrival) -> None:
        self.counts.count(row.entry, self.amount(row.weight, False), -1)

    def clear(self) -> None:
        for row in self._rows():
            self._remove(row)
        self.queue, self.head, self.heap = [], 0, []

    def _rows(self) -> list[Arrival]:
        rows = self.queue[self.head :]
        if self.heap:
            rows += [row for _, _, row in sorted(self.heap)]
            order = sorted([(_moment_of(row), index) for index, row in enumerate(rows)])
            rows = [rows[index] for _, index in order]
        return rows

    def size(self) -> int:
        return len(self.queue) + len(self.heap)

    def state(self) -> dict[str, Any]:
        return {"rows": self.rows_state(self._rows())} | self.clock_state()

    def load(self, state: dict[str, Any]) -> None:
        self.load_clock(state)
        last = self.horizon
        for row in self.resolve_rows_state(state["rows"]):
            age = self.age(row.moment)
            if row.entry is None or not 0 <= age <= last or age == self.horizon:
                raise ValueError("a row lies outside the window, or out of order")
            self.counts.count(row.entry, self.amount(row.weight, False), 1)
            self.queue.append(row)
            last = age


def _moment_of(row: Arrival) -> Moment:
    return row.moment
