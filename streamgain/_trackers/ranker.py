"""Many features against one label: which tells most, and whether that is enough to split."""

from collections.abc import Hashable, Iterable, Mapping
from datetime import timedelta
from typing import Any

import cython

if not cython.compiled:
    from streamgain._counts.by_column import FrameCounts
    from streamgain._counts.counts import Counts
    from streamgain._counts.order import Order
    from streamgain._history.history import History
    from streamgain._trackers.tracker import Tracker

from streamgain._columns.column import Frame
from streamgain._columns.read import read_frame, read_whole
from streamgain._counts.counts import Steps
from streamgain._scalars import checked_count, checked_names, shown
from streamgain._scores.candidates import Bounds, Candidates
from streamgain._scores.decision import (
    SplitDecision,
    by_evidence,
    by_hoeffding_bound,
    evidence_needed,
)
from streamgain._scores.ranking import FeatureScore, Score, rank
from streamgain._trackers.tracker import RowTimes, RowWeights, Time, bin_limit, forgetting


class FeatureRanker(Tracker):
    """Scores nominal and numeric features against a label, and says when to split.

    Real numbers, dates, times and durations get thresholds. Bools, other values, categorical
    columns and the features in `nominal` get a branch per value. A feature's first value decides.
    The rows in which a feature is missing or absent are one more branch, so all are scored on the
    same rows. The labels must be classes: the 65th live one with a fraction is refused.

    Parameters
    ----------
    nominal
        The names of features whose numbers are categories.
    max_bins
        The most buckets a numeric feature keeps; see `ThresholdGainTracker`.
    max_categories
        A nominal feature with more values frees its memory and is listed last, with no scores.
    window
        Keep only this many rows, or the rows of this stretch of time.
    half_life
        Halve each row's weight after this many rows, or this much time.
    independent
        Whether the rows are a random sample, whatever their order. If not, evidence allows for
        features and labels that both come in runs or trends.

    Examples
    --------
    >>> r = FeatureRanker()
    >>> for i in range(100):
    ...     r.update({"size": i % 10, "colour": "rgb"[i % 3]}, i % 10 > 6)
    >>> [score.feature for score in r.ranking()]
    ['size', 'colour']
    >>> decision = r.check_split()
    >>> decision.should_split, decision.feature, decision.threshold
    (True, 'size', 6.5)
    """

    _KIND = "FeatureRanker"

    def __init__(
        self,
        nominal: Iterable[Hashable] | None = None,
        max_bins: int | None = 1024,
        max_categories: int = 100_000,
        window: int | timedelta | None = None,
        half_life: float | timedelta | None = None,
        independent: bool = False,
    ) -> None:
        """Start with no rows."""
        limits = {"nominal": nominal, "max_bins": max_bins, "max_categories": max_categories}
        self._start(limits | {"window": window, "half_life": half_life, "independent": independent})

    def _new_counts(self, settings: dict[str, Any]) -> Counts:
        settings["nominal"] = checked_names("nominal", settings["nominal"])
        nominal = frozenset(settings["nominal"] or ())
        settings["max_categories"] = checked_count("max_categories", settings["max_categories"], 1)
        self._bounds = Bounds()
        limits = bin_limit(settings), settings["max_categories"]
        counts = FrameCounts(nominal, *limits, forgetting(settings))
        if settings["independent"] not in (True, False):
            raise TypeError(
                f"independent must be True or False, got {shown(settings['independent'])}"
            )
        settings["independent"] = bool(settings["independent"])
        counts.fractions = {}
        counts.order = None if settings["independent"] else Order()
        return counts

    def _content(self) -> dict[str, Any]:
        counts: Any = self._history.counts
        return Tracker._content(self) | {"ever": counts.ever, "order": counts.order_state()}

    def _compared(self) -> dict[str, Any]:
        # What is known of the rows' order would tell a merge from the loop.
        return super()._compared() | {"order": None, "ever": None}

    def _loaded(self, content: dict[str, Any]) -> History:
        history = Tracker._loaded(self, content)
        counts: Any = history.counts
        counts.ever = max(counts.ever, checked_count("ever", content["ever"]))
        for step in counts.resolve_order(content["order"], False):
            step()
        return history

    def _resolve_merge(self, state: dict[str, Any]) -> Steps:
        counts: Any = self._history.counts
        steps = Tracker._resolve_merge(self, state)
        return [*steps, *counts.resolve_order(state["order"], True)]

    def update(
        self, x: Mapping[Any, Any], y: Hashable, w: float = 1.0, t: Time | None = None
    ) -> None:
        """Add a row of weight `w`, at the time `t` if forgetting needs one. O(features in x)."""
        self._update(x, y, w, t)

    def revert(
        self, x: Mapping[Any, Any], y: Hashable, w: float = 1.0, t: Time | None = None
    ) -> None:
        """Undo an earlier `update` with the same arguments. O(all features), to check it."""
        self._revert(x, y, w)

    def update_many(
        self, frame: Any, y: Iterable[Any], w: RowWeights = None, t: RowTimes = None
    ) -> None:
        """`update` for each row; all or nothing.

        `frame` is a data frame, a dict of columns, an iterable of dicts, or a 2-D array or
        SciPy sparse matrix, whose features are named 0, 1, ...
        """
        rows = read_frame(frame)
        if isinstance(rows, Frame) and len(rows) and self._is_new():
            rows.check_has(self._settings["nominal"] or [])
        if type(rows) is Frame and not rows.columns:  # it has no length of its own
            y = column = read_whole("y", y)
            rows = [{}] * len(column)
        self._update_many({"frame": rows, "y": y}, w, t)

    def _is_new(self) -> bool:
        counts: Any = self._history.counts
        return not counts.ever

    def _bytes(self) -> int:
        counts: Any = self._history.counts
        return int(counts.nbytes())

    def ranking(
        self, by: Score = "adjusted_gain", max_cuts: int | None = None
    ) -> list[FeatureScore]:
        """Every feature's scores, best first. Walks all the counts.

        A numeric feature is scored on its best set of cuts, of at most `max_cuts`. By adjusted gain
        or evidence, the features no better than chance come last, fewest branches first.
        """
        return self._ranking(by, max_cuts, False)

    def _ranking(self, by: Score, max_cuts: int | None, independent: bool) -> list[FeatureScore]:
        with self._lock:
            return rank(self._candidates(), by, max_cuts, independent)

    def check_split(self, delta: float = 1e-7, min_gain: float = 0.0) -> SplitDecision:
        """Split on the feature with the most evidence once that reaches `evidence_needed`.

        On noise the chance of ever splitting is at most `delta`, however often this is called.
        Features whose adjusted gain is under `min_gain` bits never split. At worst O(cells).
        """
        with self._lock:
            return by_evidence(self._candidates(), delta, min_gain)

    def evidence_needed(self, delta: float = 1e-7) -> float:
        """The evidence at which a feature beats chance: ln(features / delta).

        With a window or decay, it grows a little each time the rows turn over.
        """
        with self._lock:
            return evidence_needed(self._candidates(), delta)

    def hoeffding_check(self, delta: float = 1e-7, tau: float = 0.05) -> SplitDecision:
        """The classic rule, which in time splits on noise too. At worst O(cells).

        Split once the best gain leads the second by the Hoeffding bound, or that is under `tau`.
        """
        with self._lock:
            return by_hoeffding_bound(self._candidates(), delta, tau)

    @property
    def parent_entropy(self) -> float:
        """The entropy of the labels, in bits. Amortized O(1)."""
        with self._lock:
            return self._history.counts.label_entropy()

    @property
    def label_counts(self) -> dict[Any, float]:
        """A new dict of each live label's weight. O(labels)."""
        with self._lock:
            return self._history.weights(self._history.counts.labels)

    def _candidates(self) -> Candidates:
        return Candidates(self._history, self._bounds)

    def _summary(self) -> str:
        with self._lock:
            features = self._candidates().n_features
        return f"{features} features, n={self.n:g}"
