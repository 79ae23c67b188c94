"""A feature's best split, as a table that the scores can read."""

from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import term
    from streamgain._counts.branch import Branch
    from streamgain._counts.buckets import Buckets
    from streamgain._counts.by_feature import FeatureCounts
    from streamgain._counts.feature import Feature
    from streamgain._counts.numeric import NumericFeature
    from streamgain._scores.contingency import Contingency
    from streamgain._scores.cuts import Cuts


class Split(Contingency):
    """A branch per value of a nominal feature, or the two sides of a numeric one's best cut.

    The rows in which the feature is missing are one more branch, keyed None.
    """

    def __init__(self, feature: Feature) -> None:
        self.feature = feature
        self.name, self.numeric = feature.name, type(feature) is NumericFeature
        self.threshold: float | None = None
        self.cuts = 1  # how many there were to choose from
        self.n_values = self.n_branches = 0
        self.exact, self.uncertain = True, 0.0


class Search:
    """Bounds a feature's splits cheaply, and finds the best when asked."""

    def __init__(self, counts: FeatureCounts, feature: Feature) -> None:
        self.counts, self.feature = counts, feature
        self.absent = self.feature.absent(counts)
        self.remainder = 0.0
        self.cuts: Cuts | None = None
        buckets = self._buckets()
        if buckets is not None and buckets.used > 1:
            self.cuts = Cuts(buckets, len(self.counts.slots), self.counts.total.weight())

    def _buckets(self) -> Buckets | None:
        numeric = self.feature if isinstance(self.feature, NumericFeature) else None
        if numeric is None or numeric.buckets is None:
            return None
        numeric.buckets.flush()
        return numeric.buckets

    def least_remainder(self) -> float:
        """A bound on the total weight times the conditional entropy, closer after `best`."""
        if self.cuts is None:
            return self.remainder
        remainder = self.cuts.least_remainder() + term(self.absent.total.weight())
        for pair in self.absent.pairs():
            remainder -= pair.own_term()
        return remainder

    def best(self) -> Split:
        split = Split(self.feature)
        if split.numeric:
            branches = self._sides(split)
        else:
            nominal: Any = self.feature
            branches = nominal.branches.live_branches()
            split.n_values = len(branches)
        if self.absent.total.rows:
            branches[None] = self.absent
            split.n_values += 1
        split.n_branches = len(branches)
        split._measure(self.counts, branches)
        self.remainder = (split.label_entropy - split.gain) * self.counts.total.weight()
        return split

    def _sides(self, split: Split) -> dict[Any, Branch]:
        buckets, cuts = self._buckets(), self.cuts
        split.n_values = min(1, self.feature.rows) if buckets is None else buckets.used
        split.exact = buckets is None or buckets.exact
        if cuts is not None:
            cuts.refine()
        if buckets is None or cuts is None or not cuts.edge:
            whole = Branch()
            for pair in self.feature.label_totals().pairs():
                whole.count(pair.label, pair)
            return {"left": whole} if whole.total.rows else {}
        split.threshold, split.uncertain = cuts.threshold(), cuts.uncertain(cuts.edge)
        split.cuts = buckets.used - 1
        bins, labels = buckets.bins(), self.counts.slots
        return {
            "left": buckets.grid.branch(bins[: cuts.edge], labels),
            "right": buckets.grid.branch(bins[cuts.edge :], labels),
        }
