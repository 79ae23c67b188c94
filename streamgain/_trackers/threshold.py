"""The best binary cut of one numeric feature."""

from collections.abc import Hashable, Iterable
from datetime import timedelta
from typing import Any, NamedTuple

import cython

if not cython.compiled:
    from streamgain._counts.by_value import ValueCounts
    from streamgain._counts.counts import Counts
    from streamgain._scores.splits import Search, Split
    from streamgain._trackers.tracker import Tracker

from streamgain._trackers.tracker import RowTimes, RowWeights, Time, bin_limit, forgetting


class Cut(NamedTuple):
    """A threshold, its gain in bits, and `{label: weight}` for each of its branches."""

    threshold: Any
    """Values up to this one go left. None while there are not two values to part."""
    gain: float
    left: dict[Any, float]
    right: dict[Any, float]
    missing: dict[Any, float]
    exact: bool
    """Whether every possible cut was tried. The gain is that of these branches either way."""
    uncertain: float = 0.0
    """The weight that may be in the wrong branch: none until a bucket reopens, and at most 2%."""


class ThresholdGainTracker(Tracker):
    """The threshold of a numeric feature that tells most about the label.

    The values are numbers, or else dates, times or durations. Rows with a missing value are
    a third branch.

    Parameters
    ----------
    max_bins
        Every cut is tried while there are at most this many distinct values. After that,
        neighbouring values share buckets. None, or a window, keeps every value.
    window
        Keep only this many rows, or the rows of this stretch of time.
    half_life
        Halve each row's weight after this many rows, or this much time.

    Examples
    --------
    >>> t = ThresholdGainTracker()
    >>> t.update_many([1.0, 2.0, 8.0, 9.0], "aabb")
    >>> cut = t.best()
    >>> cut.threshold, cut.gain, cut.left, cut.right
    (5.0, 1.0, {'a': 2.0}, {'b': 2.0})
    """

    _KIND = "ThresholdGainTracker"

    def __init__(
        self,
        max_bins: int | None = 1024,
        window: int | timedelta | None = None,
        half_life: float | timedelta | None = None,
    ) -> None:
        """Start with no rows."""
        self._start({"max_bins": max_bins, "window": window, "half_life": half_life})

    def _new_counts(self, settings: dict[str, Any]) -> Counts:
        return ValueCounts(bin_limit(settings), forgetting(settings))

    def update(self, value: Any, label: Hashable, w: float = 1.0, t: Time | None = None) -> None:
        """Add a row of weight `w`, at the time `t` if forgetting needs one. O(log buckets)."""
        self._update(value, label, w, t)

    def revert(self, value: Any, label: Hashable, w: float = 1.0, t: Time | None = None) -> None:
        """Undo an earlier `update` with the same arguments. O(log buckets)."""
        self._revert(value, label, w)

    def update_many(
        self, values: Iterable[Any], labels: Iterable[Any], w: RowWeights = None, t: RowTimes = None
    ) -> None:
        """`update` for each row of any iterables, arrays or columns; all or nothing."""
        self._update_many({"values": values, "labels": labels}, w, t)

    def get(self) -> float:
        """The gain of the best threshold, in bits. O(cells)."""
        with self._lock:
            return self._split().gain

    def best(self) -> Cut:
        """The best threshold, with its gain and its branches. O(cells)."""
        with self._lock:
            split = self._split()
            sides = self._history.weights(split.state())
            left, right, missing = [sides.get(side, {}) for side in ("left", "right", None)]
            uncertain = split.uncertain * self._history.scale()
            return Cut(split.threshold, split.gain, left, right, missing, split.exact, uncertain)

    def _split(self) -> Split:
        counts: Any = self._history.counts
        return Search(counts, counts.feature).best()

    def _summary(self) -> str:
        cut = self.best()
        return f"gain {cut.gain:.6g} at {cut.threshold}, n={self.n:g}"
