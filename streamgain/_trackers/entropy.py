# cython: always_allow_keywords=False
"""The entropy of a stream of labels."""

from collections.abc import Hashable, Iterable, Mapping
from datetime import timedelta
from math import log, log2
from typing import Any, Self

import cython

if not cython.compiled:
    from streamgain._counts.counts import Counts
    from streamgain._trackers.tracker import Tracker

from streamgain._scalars import bits_per_unit
from streamgain._trackers.tracker import RowTimes, RowWeights, Time


class RunningEntropy(Tracker):
    """The Shannon entropy of the labels seen so far, always equal to a batch recomputation.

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
    >>> h = RunningEntropy()
    >>> for label in "aabb":
    ...     h.update(label)
    >>> h.get()
    1.0
    >>> h.counts
    {'a': 2.0, 'b': 2.0}
    """

    _KIND = "RunningEntropy"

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
        return Counts()

    def _value(self) -> float:
        return self._history.counts.label_entropy() * self._per_bit

    @classmethod
    def from_counts(cls, counts: Mapping[Any, int] | Iterable[Any], *, base: float = 2) -> Self:
        """Start from `{label: rows}`, or from `(label, rows)` pairs as a GROUP BY gives them."""
        tracker = cls(base=base)
        tracker._add_counts(counts, 1)
        return tracker

    def update(self, label: Hashable, w: float = 1.0, t: Time | None = None) -> None:
        """Add a label of weight `w`, at the time `t` if forgetting needs one. Amortized O(1)."""
        self._update(None, label, w, t)

    def revert(self, label: Hashable, w: float = 1.0, t: Time | None = None) -> None:
        """Undo an earlier `update` with the same arguments. Amortized O(1)."""
        self._revert(None, label, w)

    def update_many(self, labels: Iterable[Any], w: RowWeights = None, t: RowTimes = None) -> None:
        """`update` for each row of any iterable, array or column; all or nothing. O(rows)."""
        self._update_many({"labels": labels}, w, t)

    def get(self) -> float:
        """The entropy. Amortized O(1)."""
        if cython.compiled and not self._owner:  # nothing can come between, so it needs no lock
            return RunningEntropy._value(self)
        with self._lock:
            return RunningEntropy._value(self)

    @property
    def counts(self) -> dict[Any, float]:
        """A new dict of each live label's weight. O(labels)."""
        with self._lock:
            return self._history.weights(self._history.counts.labels)

    @property
    def perplexity(self) -> float:
        """How many equally likely labels would have this entropy. Amortized O(1)."""
        with self._lock:
            counts = self._history.counts
            return 2.0 ** counts.label_entropy() if counts.total.rows else 0.0

    @property
    def normalized(self) -> float:
        """The entropy as a share of the most that the live labels allow. Amortized O(1)."""
        bits, labels, _ = self._with_label_count("normalized")
        return min(1.0, bits / log2(labels)) if labels > 1 else 0.0

    @property
    def miller_madow(self) -> float:
        """The entropy plus Miller and Madow's correction for small samples. Amortized O(1)."""
        bits, labels, rows = self._with_label_count("miller_madow")
        return (bits + (labels - 1) / (2 * rows * log(2))) * self._per_bit if labels else 0.0

    def _with_label_count(self, score: str) -> tuple[float, int, float]:
        with self._lock:
            if self.half_life is not None:
                raise ValueError(f"{score} counts live labels, which a half_life leaves undefined")
            counts = self._history.counts
            bits = counts.label_entropy()
            return bits, counts.live, counts.total.effective_rows()

    def _summary(self) -> str:
        return f"entropy {self.get():.6g}, n={self.n:g}"
