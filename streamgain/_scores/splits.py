"""A feature's best split, as a table that the scores can read."""

from typing import Any

import cython

if not cython.compiled:
    from math import log, sqrt

    from streamgain._cell import term
    from streamgain._counts.branch import Branch
    from streamgain._counts.buckets import Buckets
    from streamgain._counts.by_feature import FeatureCounts
    from streamgain._counts.feature import Feature
    from streamgain._counts.numeric import NumericFeature, is_plain_number
    from streamgain._scalars import is_missing
    from streamgain._scores.chance import LN2, row_scale
    from streamgain._scores.contingency import Contingency
    from streamgain._scores.cuts import Cuts
    from streamgain._scores.intervals import Intervals

from streamgain._temporal import like, position


class Split(Contingency):
    """A branch per value of a nominal feature, or the intervals between a numeric one's cuts.

    The rows in which the feature is missing are one more branch, keyed None.
    """

    def __init__(self, feature: Feature) -> None:
        self.feature = feature
        self.name, self.numeric = feature.name, type(feature) is NumericFeature
        self.threshold: Any = None  # of the best single cut
        self.thresholds: list[Any] = []
        self.toll = 0.0  # ln of the cuts that there were to choose from, for each that was made
        self.n_values = self.n_branches = 0
        self.exact, self.uncertain = True, 0.0


def branch_of(value: Any, numeric: bool, threshold: Any) -> Any:
    """The key of a value's branch, in a split with one cut at most."""
    if type(threshold) is float and is_plain_number(value):
        return "left" if float(value) <= threshold else "right"
    if is_missing(value):
        return None
    if not numeric:
        return value
    is_left = threshold is None or position(value, threshold) <= position(threshold, threshold)
    return "left" if is_left else "right"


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
        split.n_values += self.absent.total.rows > 0
        self._fill(split, branches)
        self.remainder = (split.label_entropy - split.gain) * self.counts.total.weight()
        return split

    def _fill(self, split: Split, branches: dict[Any, Branch]) -> None:
        if self.absent.total.rows:
            branches[None] = self.absent
        split.n_branches = len(branches)
        split._measure(self.counts, branches)

    def with_more_cuts(self, single: Split, most: int) -> Split | None:
        """The best split of two to `most` cuts (0 for any), if they are worth their price."""
        cuts = self.cuts
        if cuts is None or not cuts.edge or cuts.buckets.used < 3 or not single.can_gain:
            return None
        # In nats: the search, and a bound on what chance gives one more branch.
        freedom = self.counts.live - 1.0
        price = single.toll + freedom / 2 + sqrt((freedom - 1) * single.toll)
        edges = Intervals(cuts, self.counts.live, price / LN2 / row_scale(single)).best(most)
        if len(edges) < 2:
            return None
        split = Split(self.feature)
        split.threshold, split.n_values = single.threshold, single.n_values
        self._fill(split, dict(enumerate(self._cut(split, cuts, edges))))
        return split

    def _cut(self, split: Split, cuts: Cuts, edges: list[int]) -> list[Branch]:
        """Give the split these edges, and return the intervals between them."""
        buckets, intervals, start = cuts.buckets, [], 0
        split.thresholds = [like(self.feature.zero, cuts.threshold(edge)) for edge in edges]
        split.toll = len(edges) * log(buckets.used - 1)
        for stop in [*edges, buckets.used]:
            intervals.append(buckets.grid.branch(buckets.bins(), start, stop, self.counts.slots))
            start = stop
        return intervals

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
        left, right = self._cut(split, cuts, [cuts.edge])
        split.threshold, split.uncertain = split.thresholds[0], cuts.uncertain(cuts.edge)
        return {"left": left, "right": right}
