# cython: wraparound=False, nonecheck=False
"""Histories with a clock: rows that come too late, and times that were a mistake."""

from datetime import timedelta
from typing import Any

import cython

if not cython.compiled:
    from math import inf

    from streamgain._counts.counts import Counts
    from streamgain._history.arrival import Arrival, arrival
    from streamgain._history.clock import Clock
    from streamgain._history.history import Forgetting, History

from streamgain._counts.counts import Entry
from streamgain._history.clock import Moment

TRUSTED_AFTER = 16  # rows that count after a jump of the clock; one more, and the jump stands
DOUBTED_AFTER = 100  # rows in a row that are too late for it, but not for each other


def micros_between(earlier: Moment, later: Moment) -> float:
    return (later[0] - earlier[0]) * 1e6 + (later[1] - earlier[1])


class Clocked(Forgetting):
    """Subclasses say what a row adds and what time takes away.

    A row as old as the `horizon` is too late. One event from the future would make every later
    row so. While a jump is in doubt, such rows wait; if enough do, they start the tracker again.
    """

    def __init__(self, counts: Counts, span: timedelta, spans_to_horizon: float) -> None:
        Forgetting.__init__(self, counts)
        self.timed, self.clock = True, Clock()
        self.span = float(span // timedelta(microseconds=1))
        self.horizon = self.span * spans_to_horizon
        self.now = (-inf, 0.0)  # the latest moment seen
        self.counted = 0  # rows since the clock last jumped a whole horizon
        self.waiting: list[Arrival] | None = None
        self.waiting_now = (0.0, 0.0)

    def enter(self, entry: Entry, weight: float, age: float) -> None:
        """Count the row of this `moment`, which is `age` microseconds before `now`."""
        raise NotImplementedError

    def forget(self) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        raise NotImplementedError

    def begin(self) -> None:
        if self.waiting is None:
            History.begin(self)
            self.counts.reservation = -self.counts.change
        else:  # no sweep, so that their entries stay good
            self.counts.change += 1

    def read_time(self, t: Any, follows: bool) -> None:
        self.clock.read(t, follows or self.now[0] > -inf)
        self.moment = self.clock.moment

    def age(self, moment: Moment) -> float:
        return micros_between(moment, self.now)

    def take(self, entry: Entry, weight: float) -> None:
        age = self.age(self.moment)
        if age < 0:
            if -age >= self.horizon:
                self.counted = 0
            self.now, age = self.moment, 0.0
            self.forget()
        if entry is not None:
            self.enter(entry, weight, age)
            if age < self.horizon:
                self.counted += 1
                self.waiting = None
            else:
                self.late += 1
                if self.counted <= TRUSTED_AFTER:
                    self._wait(arrival(entry, weight, self.moment))

    def _wait(self, row: Arrival) -> None:
        if self.waiting is None:
            self.waiting, self.waiting_now = [], row.moment
        age = micros_between(row.moment, self.waiting_now)
        if age < 0:
            self.waiting_now = row.moment
        self.waiting.append(row)
        self.counts.reserve(row.entry)
        if age >= self.horizon:
            self.waiting = None
        elif len(self.waiting) == DOUBTED_AFTER:
            rows, self.waiting = self.waiting, None
            self.clear()
            self.now = (-inf, 0.0)
            self.late -= len(rows)
            self.take_all(rows)

    def clock_state(self) -> dict[str, Any]:
        clock = {"now": list(self.now), "naive": self.clock.naive}
        return {
            "clock": clock if self.now[0] > -inf else None,
            "counted": min(self.counted, TRUSTED_AFTER + 1),
            "late": self.late,
            "waiting": self.waiting and self.rows_state(self.waiting),
        }

    def read_clock(self, clock: dict[str, Any]) -> None:
        """Set `moment` to the time of a saved clock."""
        self.clock.expect(bool(clock["naive"]), self.now[0] > -inf, "the other tracker's clock")
        self.moment = (clock["now"][0], clock["now"][1])

    def load_clock(self, state: dict[str, Any]) -> None:
        if state["clock"] is not None:
            self.read_clock(state["clock"])
            self.now = self.moment
        self.counted, self.late = state["counted"], state["late"]
        rows = self.resolve_rows_state(state["waiting"] or {"y": []})
        if len(rows) > min(self.late, DOUBTED_AFTER - 1):
            raise ValueError("more rows wait than were late")
        for row in rows:
            if row.entry is None or self.age(row.moment) < self.horizon:
                raise ValueError("a row waits that was not late")
            self._wait(row)
