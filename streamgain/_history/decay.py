# cython: nonecheck=False, cdivision=True
"""Counts in which each row's weight halves every half-life.

Old weights are never touched by a new row. Instead new rows weigh more: 2^(half-lives since a
landmark). Every so often the landmark moves up, and the cells are scaled down where they are.
"""

from datetime import timedelta
from functools import partial
from typing import Any

import cython

if not cython.compiled:
    from math import exp2

    from streamgain._counts.counts import Counts
    from streamgain._history.clocked import Clocked, micros_between
    from streamgain._history.history import Forgetting, History

from streamgain._counts.counts import Entry, Steps
from streamgain._history.clock import Moment

LANDMARK_HALF_LIVES = 32.0
FADED_HALF_LIVES = 60.0
# Nothing beside the lightest row allowed, and its square is still a normal float.
LEAST_WEIGHT = 1e-140


class RowDecay(Forgetting):
    """Stored weights are as of the row that came `rows` ago."""

    def __init__(self, counts: Counts, half_life: float) -> None:
        Forgetting.__init__(self, counts)
        self.half_life, self.rows = half_life, 0.0

    def take(self, entry: Entry, weight: float) -> None:
        self.rows += 1
        if entry is None:
            _drop_if_underflowing(self.counts, self.rows / self.half_life)
        elif _count(self, entry, weight, self.rows / self.half_life):
            self.rows = 0.0

    def scale(self) -> float:
        return exp2(-self.rows / self.half_life)

    def state(self) -> dict[str, Any]:
        landmark = [-self.rows, 0.0] if self.counts.total.rows else None
        return History.state(self) | {"landmark": landmark}

    def load(self, state: dict[str, Any]) -> None:
        History.load(self, state)
        self.rows = -state["landmark"][0] if self.counts.total.rows else 0.0
        if self.rows < 0:
            raise ValueError("the weights are dated after the clock")

    def resolve_merge(self, state: dict[str, Any], blank: Counts) -> Steps:
        raise ValueError(
            "trackers with a half_life in rows cannot merge: the order of their rows is "
            "unknown; a timedelta half_life can"
        )


class TimeDecay(Clocked):
    """Stored weights are as of `landmark`, the moment of one of the rows."""

    def __init__(self, counts: Counts, half_life: timedelta) -> None:
        Clocked.__init__(self, counts, half_life, FADED_HALF_LIVES)
        self.landmark = (0.0, 0.0)

    def _half_lives_to(self, moment: Moment) -> float:
        return micros_between(self.landmark, moment) / self.span

    def enter(self, entry: Entry, weight: float, age: float) -> None:
        if _count(self, entry, weight, self._half_lives_to(self.moment)):
            self.landmark = self.moment
            self.forget()

    def forget(self) -> None:
        _drop_if_underflowing(self.counts, self._half_lives_to(self.now))

    def clear(self) -> None:
        self.counts.fade(0.0, 0.0)

    def scale(self) -> float:
        return exp2(-max(0.0, self._half_lives_to(self.now)))

    def state(self) -> dict[str, Any]:
        landmark = list(self.landmark) if self.counts.total.rows else None
        return History.state(self) | {"landmark": landmark} | self.clock_state()

    def load(self, state: dict[str, Any]) -> None:
        History.load(self, state)
        self.load_clock(state)
        if self.counts.total.rows:
            self.landmark = (state["landmark"][0], state["landmark"][1])
            if self.age(self.landmark) < 0:
                raise ValueError("the weights are dated after the clock")

    def resolve_merge(self, state: dict[str, Any], blank: Counts) -> Steps:
        if state["clock"] is None:
            return []
        self.begin()
        self.read_clock(state["clock"])
        landmark = self.landmark
        if state["landmark"] is not None:
            theirs = (state["landmark"][0], state["landmark"][1])
            if self._half_lives_to(theirs) > LANDMARK_HALF_LIVES or not self.counts.total.rows:
                landmark = theirs
            History(blank).load(state)
            _fade(blank, micros_between(theirs, landmark) / self.span, 0.0)
        return [partial(self.merge, self.counts.resolve_state(blank.state()), landmark, state)]

    def merge(self, steps: Steps, landmark: Moment, state: dict[str, Any]) -> None:
        if self._half_lives_to(landmark):
            _fade(self.counts, self._half_lives_to(landmark), 0.0)
            self.landmark = landmark
        for step in steps:
            step()
        self.take(None, 0.0)  # moves on to the other's time
        self.forget()
        self.late += state["late"]
        if self.age(self.moment) < self.horizon:
            self.counted += state["counted"]
            self.waiting = None


def _count(history: History, entry: Entry, weight: float, half_lives: float) -> bool:
    """Count a row that comes so long after the landmark. Return whether it is the new landmark."""
    moves = half_lives > LANDMARK_HALF_LIVES or not history.counts.total.rows
    if moves:
        _fade(history.counts, half_lives, weight)
    else:
        weight *= exp2(half_lives)
    if weight > LEAST_WEIGHT:
        history.counts.count(entry, history.amount(weight, True), 1)
    return moves


def _fade(counts: Counts, half_lives: float, arriving: float) -> None:
    """Age the stored weights, and empty the cells that are nothing beside the total to come."""
    if counts.total.rows:
        factor = exp2(-half_lives)
        total = counts.total.weight() * factor + arriving
        counts.fade(factor, max(total * counts.least_share(), LEAST_WEIGHT))


def _drop_if_underflowing(counts: Counts, half_lives: float) -> None:
    """Scores ignore a common factor, so until then idle time changes nothing."""
    if (
        half_lives > 600
        and counts.total.rows
        and counts.total.weight() * exp2(-half_lives) < 1e-280
    ):
        counts.fade(0.0, 0.0)
