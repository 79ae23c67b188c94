"""A feature's best split, as a table that the scores can read."""

from array import array
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import add_cut_terms, term
    from streamgain._counts.branch import Branch
    from streamgain._counts.buckets import Buckets
    from streamgain._counts.counts import Counts, weights_of
    from streamgain._counts.feature import Feature
    from streamgain._counts.grid import COUNTS, GREATEST, LEAST, WEIGHT
    from streamgain._counts.numeric import NumericFeature
    from streamgain._counts.table import table_over


class Split:
    """A branch per value of a nominal feature, or the best cut of a numeric one.

    The rows in which the feature is missing are one more branch, keyed None. A split reads the
    live counts, so it is good only until they next change.
    """

    def __init__(self, counts: Counts, feature: Feature) -> None:
        self._score(counts, feature)

    def _score(self, counts: Counts, feature: Feature) -> None:
        self.name = feature.name
        self.threshold: float | None = None
        self.cuts = 1  # how many were tried
        self.numeric = isinstance(feature, NumericFeature)
        absent = feature.absent(counts)
        if self.numeric:
            branches = self._cut(feature)
        else:
            branches = _branches_of(feature)
            self.n_values = len(branches)
        if absent.rows:
            branches[None] = absent
            self.n_values += 1
        self.n_branches = len(branches)
        self.table = table_over(counts, branches)
        self.gain = self.table.gain()
        feature.least_remainder = self.table.conditional_entropy() * counts.total.weight()

    def _cut(self, feature: Any) -> dict[Any, Any]:
        numeric = feature
        self.n_values = (
            min(1, numeric.rows) if numeric.buckets is None else numeric.sorted_buckets().used
        )
        if self.n_values < 2:
            return {"left": numeric} if self.n_values else {}
        buckets = numeric.buckets
        self.cuts = buckets.used - 1
        size = best_left_size(numeric, buckets)
        self.threshold = _between(buckets.table[GREATEST, size - 1], buckets.table[LEAST, size])
        # Exact sums allow one side to be the rest of the other. Faded ones would lose a light side.
        if numeric.is_faded():
            return {"left": buckets.branch(0, size), "right": buckets.branch(size, buckets.used)}
        if 2 * size < buckets.used:
            left = buckets.branch(0, size)
            return {"left": left, "right": numeric.without(left)}
        right = buckets.branch(size, buckets.used)
        return {"left": numeric.without(right), "right": right}

    def weights(self, scale: float, floor: float) -> dict[Any, dict[Any, float]]:
        """`{branch: {label: weight}}`."""
        weights: dict[Any, dict[Any, float]] = weights_of(
            self.table.state(scale, floor)["branches"]
        )
        return weights


def _branches_of(feature: Any) -> dict[Any, Any]:
    nominal = feature
    return dict(nominal.branches.cells)


def best_left_size(feature: Feature, buckets: Buckets) -> int:
    """How many buckets the best cut leaves on its left. The lowest of equal cuts wins."""
    # Each cut's gain times the total weight, less a constant.
    scores = array("d", [0.0]) * buckets.used
    if buckets.branches is None:
        for row in range(COUNTS, buckets.table.shape[0]):
            add_cut_terms(buckets.array[row].data, 1.0, scores)
    else:
        _add_branch_terms(feature, buckets.branches, scores)
    add_cut_terms(buckets.array[WEIGHT].data, -1.0, scores)
    # Gains that differ by rounding alone are equal, whatever order the labels came in.
    tolerance = 1e-14 * (feature.weight() + abs(term(feature.weight())))
    best, to_beat = 0, scores[0] + tolerance
    for cut in range(1, buckets.used - 1):
        if scores[cut] > to_beat:
            best, to_beat = cut, scores[cut] + tolerance
    return best + 1


def _add_branch_terms(feature: Feature, branches: list[Branch], scores: Any) -> None:
    """`add_cut_terms` for all the labels, visiting only the cells that are not empty."""
    for pair in feature.pairs():
        label = pair.label
        label.left, label.right = 0.0, pair.weight()
        label.cut_terms = term(label.right)
    terms = 0.0
    for cut in range(len(branches)):
        for pair in branches[cut].pairs():
            label, weight = pair.label, pair.weight()
            label.left += weight
            label.right -= weight
            before, label.cut_terms = label.cut_terms, term(label.left) + term(label.right)
            terms += label.cut_terms - before
        scores[cut] = terms


def _between(low: float, high: float) -> float:
    """A threshold with `low <= threshold < high`: the midpoint, where a float can hold one."""
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low
