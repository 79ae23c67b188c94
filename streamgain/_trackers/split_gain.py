# cython: always_allow_keywords=False
"""The information gain of one nominal split."""

from collections.abc import Hashable, Iterable, Mapping
from datetime import timedelta
from typing import Any, Self

import cython

if not cython.compiled:
    from streamgain._counts.counts import Counts
    from streamgain._counts.table import Table
    from streamgain._trackers.tracker import Tracker

from streamgain._scalars import bits_per_unit
from streamgain._scores.chance import adjusted_gain, evidence
from streamgain._scores.contingency import Contingency
from streamgain._scores.ratios import gain_ratio, symmetric_uncertainty
from streamgain._trackers.tracker import RowTimes, RowWeights, Time


class SplitGainTracker(Tracker):
    """How much a branch tells about the label, for any number of branches.

    A missing branch value is one more branch, keyed None.

    Parameters
    ----------
    window
        Keep only this many rows, or the rows of this stretch of time.
    half_life
        Halve each row's weight after this many rows, or this much time.
    base
        Of the logarithm: 2 gives bits, `math.e` nats.

    Examples
    --------
    >>> g = SplitGainTracker()
    >>> g.update_many(["sun", "sun", "rain", "rain"], ["play", "play", "stay", "stay"])
    >>> g.get()
    1.0
    >>> g.counts
    {'sun': {'play': 2.0}, 'rain': {'stay': 2.0}}
    """

    _KIND = "SplitGainTracker"

    def __init__(
        self,
        window: int | timedelta | None = None,
        half_life: float | timedelta | None = None,
        base: float = 2,
    ) -> None:
        """Start with no rows."""
        self._start({"window": window, "half_life": half_life, "base": base})

    def _new_counts(self, settings: dict[str, Any]) -> Counts:
        self._per_bit = 1 / bits_per_unit(settings["base"])
        return Table(getattr(self, "_vet_branch", None))

    def _table(self) -> Table:
        return self._history.counts  # type: ignore[return-value]

    def _gain(self) -> float:
        table = self._table()
        return table.gain(table.branches, table.joint)

    def _value(self) -> float:
        return self._gain() * self._per_bit

    def _entropies(self) -> tuple[float, float, float]:
        table = self._table()
        return self._gain(), table.branches.entropy(table.total), table.label_entropy()

    def _contingency(self) -> Contingency:
        return Contingency(self._table(), self._table().branches.live_branches())

    @classmethod
    def from_counts(cls, counts: Mapping[Any, Any] | Iterable[Any], *, base: float = 2) -> Self:
        """Start from `{branch: {label: rows}}`, or from a GROUP BY's `(branch, label, rows)`."""
        tracker = cls(base=base)
        tracker._add_counts(counts, 2)
        return tracker

    def update(
        self, branch: Hashable, label: Hashable, w: float = 1.0, t: Time | None = None
    ) -> None:
        """Add a row of weight `w`, at the time `t` if forgetting needs one. Amortized O(1)."""
        self._update(branch, label, w, t)

    def revert(
        self, branch: Hashable, label: Hashable, w: float = 1.0, t: Time | None = None
    ) -> None:
        """Undo an earlier `update` with the same arguments. Amortized O(1)."""
        self._revert(branch, label, w)

    def update_many(
        self,
        branches: Iterable[Any],
        labels: Iterable[Any],
        w: RowWeights = None,
        t: RowTimes = None,
    ) -> None:
        """`update` for each row of any iterables, arrays or columns; all or nothing. O(rows)."""
        self._update_many({"branches": branches, "labels": labels}, w, t)

    def get(self) -> float:
        """The information gain. Amortized O(1)."""
        if cython.compiled and not self._owner:  # nothing can come between, so it needs no lock
            return SplitGainTracker._value(self)
        with self._lock:
            return SplitGainTracker._value(self)

    @property
    def counts(self) -> dict[Any, dict[Any, float]]:
        """A new `{branch: {label: weight}}` of the non-empty cells. O(cells)."""
        with self._lock:
            return self._history.weights(self._table().state()["branches"])

    @property
    def parent_entropy(self) -> float:
        """The entropy of the labels before the split. Amortized O(1)."""
        with self._lock:
            return self._history.counts.label_entropy() * self._per_bit

    @property
    def conditional_entropy(self) -> float:
        """The entropy of the labels that remains after the split. Amortized O(1)."""
        with self._lock:
            return (self._table().label_entropy() - self._gain()) * self._per_bit

    @property
    def gain_ratio(self) -> float:
        """The gain over the entropy of the branch sizes.

        Amortized O(1), or O(cells) while that entropy is under 0.0001 bit.
        """
        with self._lock:
            return gain_ratio(self._entropies(), self._contingency)

    @property
    def symmetric_uncertainty(self) -> float:
        """The gain over the mean of the labels' and the branch sizes' entropies.

        Amortized O(1), or O(cells) while their sum is under 0.0001 bit.
        """
        with self._lock:
            return symmetric_uncertainty(self._entropies(), self._contingency)

    def adjusted_gain(self) -> float:
        """The gain less its mean when the labels are shuffled. Near 0 for noise and for an ID.

        Walks the table.
        """
        with self._lock:
            return adjusted_gain(self._contingency()) * self._per_bit

    def evidence(self) -> float:
        """ln E, an e-value against "the label is independent of the branch". O(cells).

        On independent rows of noise, the chance that it ever reaches ln(1/delta) is at most delta.
        """
        with self._lock:
            return evidence(self._contingency())

    def _summary(self) -> str:
        return f"gain {self.get():.6g}, n={self.n:g}"
