"""Time as a tracker sees it: row numbers, or the events' own times.

A moment is `(whole seconds, microseconds)`. One float could not hold both a datetime and a
float of epoch seconds exactly, and a row number fits too.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import floor

    from streamgain._scalars import is_quantity

from streamgain._scalars import shown

Moment = tuple[float, float]

EPOCH_ORDINAL = datetime(1970, 1, 1).toordinal()
NO_TIME = timedelta(0)
# About the year 9999. A larger number is surely milli- or nanoseconds.
MAX_SECONDS = 2.6e11


def micros_between(earlier: Moment, later: Moment) -> float:
    return (later[0] - earlier[0]) * 1e6 + (later[1] - earlier[1])


class Clock:
    """The latest moment seen, and the length of a window or half-life (`span`)."""

    def __init__(self, span: Any) -> None:
        self.timed = isinstance(span, timedelta)
        self.span = float(span // timedelta(microseconds=1) if self.timed else span * 1e6)
        self.now = (0.0, 0.0)
        self.started = not self.timed
        self.naive = False
        self.day, self.midnight = 0, 0.0  # the last date read, and its epoch seconds

    def read(self, t: Any) -> Moment:
        """The moment of the next row. The clock stays where it is."""
        if not self.timed:
            return (self.now[0] + 1, 0.0)
        if type(t) is float or type(t) is int:
            return self._read_seconds(t)
        if type(t) is datetime:
            return self._read_datetime(t)
        if isinstance(t, np.datetime64) and not np.isnat(t):
            t = t.astype("M8[us]").item()
        if isinstance(t, datetime) and t == t:
            return self._read_datetime(t)
        if is_quantity(t):
            return self._read_seconds(float(t))
        raise TypeError(
            f"a timedelta window or half-life needs t, a datetime or epoch seconds; got {shown(t)}"
        )

    def _read_seconds(self, t: Any) -> Moment:
        seconds = t if type(t) is float or abs(t) < MAX_SECONDS else MAX_SECONDS
        if not abs(seconds) < MAX_SECONDS:
            raise ValueError(f"t must be epoch seconds before the year 10000, got {shown(t)}")
        self._expect(False, t)
        whole = floor(seconds) + 0.0
        return (whole, (seconds - whole) * 1e6)

    def _read_datetime(self, t: datetime) -> Moment:
        # Reading the fields is several times quicker than subtracting two datetimes.
        moment = t
        zone = moment.tzinfo
        self._expect(zone is None, t)
        day = (moment.year * 16 + moment.month) * 32 + moment.day
        if day != self.day:
            self.day, self.midnight = day, (t.toordinal() - EPOCH_ORDINAL) * 86400.0
        seconds = self.midnight + (moment.hour * 3600 + moment.minute * 60 + moment.second)
        if zone is not None and zone is not UTC:
            seconds -= (t.utcoffset() or NO_TIME).total_seconds()
        return (seconds, float(moment.microsecond))

    def _expect(self, naive: bool, t: Any) -> None:
        if self.started and naive != self.naive:
            raise TypeError(
                f"t mixes naive datetimes with aware ones or epoch seconds, at {shown(t)}; "
                "their order would depend on a time zone"
            )
        self.naive = naive

    def read_many(self, times: Any, rows: int) -> list[Moment]:
        """The moments of a batch of rows. The clock stays where it is."""
        started = self.started
        moments = []
        try:
            for row in range(rows):
                moments.append(self.read(times[row] if type(times) is list else times))
                self.started = True
        finally:
            self.started = started
        return moments

    def reach(self, moment: Moment) -> None:
        """Move on to a moment, unless it is past."""
        if not self.started or micros_between(self.now, moment) > 0:
            self.now = moment
            self.started = True

    def spans_since(self, moment: Moment) -> float:
        """The age of a moment, in windows or half-lives."""
        return micros_between(moment, self.now) / self.span

    def saved(self, moment: Moment) -> list[float]:
        """A moment as part of saved state. Row numbers count back from now."""
        return [moment[0] - (0.0 if self.timed else self.now[0]), moment[1]]

    def state(self) -> Any:
        return {"now": self.saved(self.now), "naive": self.naive} if self.started else None

    def absorb(self, state: Any) -> None:
        """Move on to the time of a `state`."""
        if state is not None:
            moment = loaded(state["now"])
            self._expect(bool(state["naive"]), "the other tracker's clock")
            self.reach(moment)


def loaded(saved: Any) -> Moment:
    seconds, micros = saved
    if not (abs(seconds) <= 2**53 and 0 <= micros <= 1e6):
        raise ValueError("a time is out of range")
    return (float(seconds), float(micros))
