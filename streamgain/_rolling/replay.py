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
    """Each column is codes into a list of values, or numbers. A key's rows are together."""

    def __init__(self, new: Callable[[], Tracker], rows: int) -> None:
        self.new, self.rows = new, rows
        self.branches: list[Any] | None = None
        self.times: list[Any] | None = None
        self.weights: Any = None
        self.seconds: Any = None
        self.instant: Instant | None = None

    def set_labels(self, codes: Any, labels: list[Any]) -> None:
        self.label_codes, self.labels = codes, labels

    def set_branches(self, codes: Any, branches: list[Any]) -> None:
        self.branch_codes, self.branches = codes, branches

    def set_weights(self, weights: Any) -> None:
        self.weights = weights

    def set_times(self, codes: Any, times: list[Any]) -> None:
        self.time_codes, self.times = codes, times

    def set_seconds(self, seconds: Any, are_micros: bool) -> None:
        self.seconds, self.instant = seconds, Instant() if are_micros else None

    def run(self, ends: Any) -> Any:
        """The value after each row. `ends` has where each key's rows stop."""
        result = np.empty(self.rows)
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
            start = ends[key]
        return result

    def _time(self, row: int) -> Any:
        if self.instant is not None:
            self.instant.micros = int(self.seconds[row])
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
