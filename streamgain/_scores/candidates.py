"""A ranker's features as candidates for a split: what the rules and the ranking read."""

from collections.abc import Iterator
from math import log, log2
from operator import itemgetter
from typing import Any

import cython

if not cython.compiled:
    from streamgain._counts.by_feature import FeatureCounts
    from streamgain._counts.feature import Feature
    from streamgain._counts.nominal import NominalFeature
    from streamgain._scores.splits import Split

from streamgain._scores import chance


class Candidates:
    """A view of live counts, good until they next change."""

    def __init__(self, counts: FeatureCounts, scale: float, floor: float) -> None:
        self.counts = counts
        self.scale, self.floor = scale, floor
        self.rows = self.counts.total.effective_rows()
        self.label_entropy = self.counts.label_entropy()
        self.n_labels = self.counts.labels.live
        features = self.counts.features
        self.blank = [name for name in self.counts.blanks.cells if name not in features]
        self.n_features = len(features) + len(self.blank)

    def overflowed(self) -> list[Any]:
        """The names of the features that have more values than `max_categories`."""
        return [name for name, feature in self.counts.features.items() if feature.overflowed()]

    def splits(self) -> Iterator[Split]:
        for _, feature in self.by_promise():
            yield self.split(feature)
        for name in self.blank:
            yield self.split(NominalFeature(name, 1, True))

    def by_promise(self) -> list[tuple[float, Any]]:
        """Each feature after the most gain that it can have, highest first.

        The bound costs nothing, so a search can stop without scoring the stragglers.
        """
        total = self.counts.total.weight()
        promises = []
        for feature in self.counts.features.values():
            if self.counts.shrunk:
                feature.least_remainder = 0.0
            if not feature.overflowed():
                promises.append((self.label_entropy - feature.least_remainder / total, feature))
        self.counts.shrunk = False
        return sorted(promises, key=itemgetter(0), reverse=True)

    def split(self, feature: Feature) -> Split:
        return Split(self.counts, feature)

    def branches(self, split: Split) -> dict[Any, dict[Any, float]]:
        return split.weights(self.scale, self.floor)

    def adjusted_gain(self, split: Split) -> float:
        """A searched threshold pays for the cuts that were tried."""
        if not split.table.can_gain():
            return 0.0
        return chance.adjusted_gain(split.table) - log2(split.cuts) / self.rows

    def evidence(self, split: Split) -> float:
        return chance.evidence(split.table) - log(split.cuts) if split.table.can_gain() else 0.0

    def most_evidence(self, gain: float) -> float:
        """A bound on the evidence of any split with this gain, with room for rounding."""
        return (gain + 1e-12) * log(2) * self.rows + 1e-6
