# cython: wraparound=False, nonecheck=False, initializedcheck=False
"""Feed rows to one new tracker after another, through the very calls that live code makes."""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._history.clock import Instant
    from streamgain._trackers.tracker import Tracker


class Replay:
    """The columns of a table, with each key's rows together. Those that it lacks are None.

    Labels and branches are codes into a list of values. Times are epoch `seconds`, `micros` of
    datetimes, or codes into a list.
    """

    def __init__(self, new: Callable[[], Tracker], columns: dict[str, Any]) -> None:
        self.new, self.late = new, 0
        self.label_codes, self.labels = columns["labels"]
        self.branch_codes, self.branches = columns.get("branches", (None, None))
        self.time_codes, self.times = columns.get("times", (None, None))
        self.weights, self.seconds = columns.get("weights"), columns.get("seconds")
        self.micros, self.instant = columns.get("micros"), Instant()

    def run(self, ends: Any) -> Any:
        """The value after each row. `ends` has where each key's rows stop."""
        result = np.empty(len(self.label_codes))
        values: Any = result.data
        start, one = 0, 1.0
        for key in range(len(ends)):
            tracker = self.new()
            for row in range(start, ends[key]):
                x = None if self.branches is None else self.branches[self.branch_codes[row]]
                w = one
                if self.weights is not None:
                    w = self.weights[row]
                tracker._update(x, self.labels[self.label_codes[row]], w, self._time(row))
                values[row] = tracker._value()
                if not row & 0xFFFF:
                    tracker._let_signals_in()
            start, self.late = ends[key], self.late + tracker._history.late
        return result

    def _time(self, row: int) -> Any:
        if self.micros is not None:
            self.instant.micros = self.micros[row]
            return self.instant
        if self.seconds is not None:
            return self.seconds[row]
        return None if self.times is None else self.times[self.time_codes[row]]


def grouped_order(codes: Any, ends: Any) -> Any:
    """A stable counting sort, several times quicker than NumPy's."""
    result = np.empty(len(codes), np.int64)
    order: Any = result.data
    places: Any = ends.copy().data
    for row in range(len(codes) - 1, -1, -1):
        places[codes[row]] -= 1
        order[places[codes[row]]] = row
    return result
