"""Counts in which each row's weight halves every half-life.

Old weights are never touched by a new row. Instead new rows weigh more: 2^(half-lives since a
landmark). Every so often the landmark moves up, which is when faded cells are freed.
"""

from collections.abc import Hashable
from typing import Any

import cython

if not cython.compiled:
    from math import exp2

    from streamgain._counts.counts import Counts
    from streamgain._history.clock import loaded, micros_between
    from streamgain._history.history import Forgetting

LANDMARK_HALF_LIVES = 32.0
FADED_SHARE = 2.0**-60
# Nothing beside the lightest row allowed, and its square is still a normal float.
LEAST_WEIGHT = 1e-140


class Decay(Forgetting):
    """Stored weights are as of `landmark`, the moment of one of the rows."""

    def __init__(self, counts: Counts, span: Any) -> None:
        Forgetting.__init__(self, counts, span)
        self.landmark = (0.0, 0.0)

    def fades(self) -> bool:
        return True

    def enter(self, x: Any, y: Hashable, weight: float, moment: tuple[float, float]) -> None:
        half_lives = micros_between(self.landmark, moment) / self.clock.span
        if half_lives > LANDMARK_HALF_LIVES or not self.counts.total.rows:
            counts = self.rebuilt(faded(self.counts, half_lives, weight))
            counts.add(x, y, self.scratch.set_row(weight, True))
            self.counts, self.landmark = counts, moment
        elif (grown := weight * exp2(half_lives)) > LEAST_WEIGHT:
            self.counts.add(x, y, self.scratch.set_row(grown, True))
        else:
            self.counts.check([x], [y])

    def forget(self) -> None:
        # Scores ignore a common factor, so idle time changes nothing until the total underflows.
        idle = micros_between(self.landmark, self.clock.now) > 600 * self.clock.span
        if idle and self.counts.total.rows and self.counts.total.weight() * self.scale() < 1e-280:
            self.counts = self.counts.fresh()

    def repair(self) -> None:
        Forgetting.repair(self)
        if self.counts.total.rows:
            self.clock.reach(self.landmark)

    def scale(self) -> float:
        return exp2(-max(0.0, self.clock.spans_since(self.landmark)))

    def floor(self) -> float:
        return self.counts.total.weight() * self.scale() * FADED_SHARE

    def state(self) -> dict[str, Any]:
        state = Forgetting.state(self)
        state["landmark"] = self.clock.saved(self.landmark) if self.counts.total.rows else None
        return state

    def load(self, state: dict[str, Any]) -> None:
        Forgetting.load(self, state)
        if self.counts.total.rows:
            self.landmark = loaded(state["landmark"])
            if self.clock.spans_since(self.landmark) < 0:
                raise ValueError("the weights are dated after the clock")

    def merge(self, state: dict[str, Any]) -> None:
        if not self.clock.timed:
            raise ValueError(
                "trackers with a half_life in rows cannot merge: the order of their rows is "
                "unknown; a timedelta half_life can"
            )
        if state["landmark"] is not None:
            theirs = loaded(state["landmark"])
            lead = micros_between(self.landmark, theirs) / self.clock.span
            if not self.counts.total.rows:
                lead = 0.0
            counts = self.rebuilt(faded(self.counts, lead, 0.0))
            counts.absorb(faded(self.rebuilt(state["counts"]), -lead, 0.0))
            self.clock.absorb(state["clock"])
            self.counts = counts
            if lead >= 0:
                self.landmark = theirs
        self.clock.absorb(state["clock"])
        self.forget()


def faded(counts: Counts, half_lives: float, arriving: float) -> dict[str, Any]:
    """The state of some counts after that many half-lives, if any, less what has faded away."""
    scale = exp2(-max(0.0, half_lives))
    total = counts.total.weight() * scale + arriving
    return counts.state(scale, max(total * FADED_SHARE, LEAST_WEIGHT))
