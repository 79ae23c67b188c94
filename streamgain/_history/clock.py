# cython: nonecheck=False
"""Read the `t` of a row, whatever its type.

A moment is `(whole seconds, microseconds)`. One float could not hold both a datetime and a
float of epoch seconds exactly.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import floor

    from streamgain._scalars import is_quantity

from streamgain._scalars import shown
from streamgain._temporal import EPOCH

Moment = tuple[float, float]

EPOCH_ORDINAL = EPOCH.toordinal()
NO_TIME = timedelta(0)
# About the year 9999. A larger number is surely milli- or nanoseconds.
MAX_SECONDS = 2.6e11


class Instant:
    """A time from a column of datetimes, in microseconds since 1970, to spare making one."""

    micros: int


class Clock:
    """Reads times as moments, and refuses to mix those that have no common order."""

    def __init__(self) -> None:
        self.moment = (0.0, 0.0)  # the last one read
        self.naive = False
        self.day, self.midnight = 0, 0.0  # the last date read, and its epoch seconds

    def read(self, t: Any, settled: bool) -> None:
        """`settled`: whether an earlier time has settled `naive`."""
        if type(t) is float or type(t) is int:
            naive = self._read_seconds(t)
        else:
            naive = self._read_datetime(t) if type(t) is datetime else self._read_other(t)
        self.expect(naive, settled, t)

    def _read_other(self, t: Any) -> bool:
        if type(t) is Instant:
            instant = t
            whole, rest = instant.micros // 1_000_000, instant.micros % 1_000_000
            self.moment = (float(whole), float(rest))
            return False
        if isinstance(t, np.datetime64) and not np.isnat(t):
            t = t.astype("M8[us]").item()
        if isinstance(t, datetime) and t == t:
            return self._read_datetime(t)
        if is_quantity(t):
            return self._read_seconds(float(t))
        raise TypeError(
            f"a timedelta window or half-life needs t, a datetime or epoch seconds; got {shown(t)}"
        )

    def _read_seconds(self, t: Any) -> bool:
        seconds = float(t) if type(t) is float or t.bit_length() < 64 else MAX_SECONDS
        if not abs(seconds) < MAX_SECONDS:
            raise ValueError(f"t must be epoch seconds before the year 10000, got {shown(t)}")
        whole = floor(seconds) + 0.0
        self.moment = (whole, (seconds - whole) * 1e6)
        return False

    def _read_datetime(self, t: datetime) -> bool:
        # Reading the fields is several times quicker than subtracting two datetimes.
        moment = t
        zone = moment.tzinfo
        day = (moment.year * 16 + moment.month) * 32 + moment.day
        if day != self.day:
            self.day, self.midnight = day, (t.toordinal() - EPOCH_ORDINAL) * 86400.0
        seconds = self.midnight + (moment.hour * 3600 + moment.minute * 60 + moment.second)
        if zone is not None and zone is not UTC:
            seconds -= (t.utcoffset() or NO_TIME).total_seconds()
        self.moment = (seconds, float(moment.microsecond))
        return zone is None

    def expect(self, naive: bool, settled: bool, t: Any) -> None:
        if settled and naive != self.naive:
            raise TypeError(
                f"t mixes naive datetimes with aware ones or epoch seconds, at {shown(t)}; "
                "their order would depend on a time zone"
            )
        self.naive = naive
