"""A ranker's features as candidates for a split: what the rules and the ranking read."""

from collections.abc import Callable, Iterator
from heapq import heapify, heappop, heappush
from typing import Any

import cython

if not cython.compiled:
    from streamgain._counts.by_feature import FeatureCounts
    from streamgain._counts.feature import Feature
    from streamgain._counts.nominal import NominalFeature
    from streamgain._history.history import History
    from streamgain._scores.allowance import Allowance
    from streamgain._scores.chance import LN2, adjusted_gain, evidence
    from streamgain._scores.splits import Search, Split


class Bounds:
    """Each feature's least remainder when it was last searched. New rows can only raise it."""

    def __init__(self) -> None:
        self.counts: FeatureCounts | None = None
        self.losses = 0
        self.remainders: dict[Feature, float] = {}


def _still_valid(bounds: Bounds, counts: FeatureCounts) -> dict[Feature, float]:
    if counts is not bounds.counts or counts.losses != bounds.losses:
        bounds.counts, bounds.losses, bounds.remainders = counts, counts.losses, {}
    return bounds.remainders


class Candidates:
    """A view of live counts, good until they next change."""

    def __init__(self, history: History, bounds: Bounds) -> None:
        self.history = history
        self.counts: FeatureCounts = self.history.counts  # type: ignore[assignment]
        self.remainders = _still_valid(bounds, self.counts)
        self.rows = self.counts.total.effective_rows()
        self.label_entropy = self.counts.label_entropy()
        self.n_labels = self.counts.live
        self.features = [feature for feature in self.counts.features.values() if feature.rows]
        self.blank = [name for name, cell in self.counts.blanks.items() if cell.rows]
        if self.blank:
            valued = {feature.name for feature in self.features}
            self.blank = [name for name in self.blank if name not in valued]
        self.n_features = len(self.features) + len(self.blank)
        forgets = self.counts.windowed or self.counts.fades
        # How often the rows have turned over, each time with a new chance to split on noise.
        self.span = 1 + int((self.counts.ever - 1) / self.rows) if forgets and self.rows else 0
        self.known_allowance: Allowance | None = None

    def allowance(self) -> Allowance | None:
        """None if the rows are declared independent. It is worked out when first needed."""
        if self.known_allowance is None and self.counts.order is not None:
            rows = 2 * self.rows if self.counts.fades else self.counts.total.rows
            rows = min(rows, self.counts.ever)
            self.known_allowance = Allowance(self.counts.order, rows, self.n_labels)
        return self.known_allowance

    def overflowed(self) -> list[Any]:
        """The names of the features that have more values than `max_categories`."""
        return [feature.name for feature in self.features if feature.overflowed()]

    def splits(self, max_cuts: int) -> Iterator[tuple[Split, Split]]:
        """Each feature's best split with so many cuts at most (0 for any), and with one."""
        features = [feature for feature in self.features if not feature.overflowed()]
        for feature in features + [NominalFeature(name, 1, True) for name in self.blank]:
            search = Search(self.counts, feature)
            single = search.best()
            several = None if max_cuts == 1 else search.with_more_cuts(single, max_cuts)
            yield single if several is None else several, single

    def by_promise(self, worthwhile: Callable[[float], bool]) -> Iterator[Split]:
        """Best splits, the most promising first, until the most gain left is not `worthwhile`.

        A feature's last search bounds its gain for nothing, and a first pass for little.
        """
        total = self.counts.total.weight()
        heap: list[tuple[float, int, Any]] = []
        for feature in self.features:
            if not feature.overflowed():
                heap.append((self.remainders.get(feature, 0.0), len(heap), feature))
        heapify(heap)
        while heap and worthwhile(self.label_entropy - heap[0][0] / total):
            bound, order, item = heappop(heap)
            if type(item) is Search:
                yield self._best(item)
            else:
                item = Search(self.counts, item)
                heappush(heap, (max(bound, self._note(item)), order, item))

    def _best(self, search: Search) -> Split:
        split = search.best()
        self._note(search)
        return split

    def _note(self, search: Search) -> float:
        bound = max(search.least_remainder(), self.remainders.get(search.feature, 0.0))
        self.remainders[search.feature] = bound
        return bound

    def branches(self, split: Split) -> dict[Any, dict[Any, float]]:
        return self.history.weights(split.state())

    def adjusted_gain(self, split: Split) -> float:
        """A searched threshold pays for the cuts that were tried."""
        return adjusted_gain(split) - split.toll / LN2 / self.rows if split.can_gain else 0.0

    def evidence(self, split: Split, independent: bool = False) -> float:
        if not split.can_gain:
            return 0.0
        allowance = None if independent else self.allowance()
        rows_worth_one = 1.0 if allowance is None else allowance.of(split, split.feature.series)
        return evidence(split, rows_worth_one) - split.toll

    def moves_slowly(self, split: Split) -> bool:
        """Whether both the feature and the label surely come in runs or trends."""
        allowance = self.allowance()
        return allowance is not None and allowance.is_sure_of(split.feature.series)

    def may_be_dependent(self) -> bool:
        allowance = self.allowance()
        return allowance is not None and bool(allowance.labels)

    def most_evidence(self, gain: float) -> float:
        """A bound on the evidence of any split with this gain, with room for rounding."""
        return (gain + 1e-12) * LN2 * self.rows + 1e-6
