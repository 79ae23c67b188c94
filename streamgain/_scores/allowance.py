"""How many dependent rows tell as much about a split as one independent row.

Between unrelated series, a table's association varies more than among independent rows by the
sum, over the scales, of the product of their two profiles. So it takes both to be dependent.
docs/mathematics.md gives the rule.
"""

from typing import Any

import cython

if not cython.compiled:
    from math import inf, log, sqrt

    from streamgain._counts.branch import Branch
    from streamgain._counts.order import Order
    from streamgain._counts.series import Series
    from streamgain._counts.spectrum import SHORTEST, Spectrum, relative, scales_within, share_of
    from streamgain._scores.splits import Split

# A feature's two numbers are not quite its branch, so what they show is taken with a margin.
MARGIN = 2.0  # on the excess variance
SLOW_MARGIN = 2.5  # on the correlation that the slow scales could make
DOUBT = 0.4  # added to the share of a feature that is dependent, unless the rows may be sorted
UNSORTED = 1.25  # the sureness that a feature needs while the rows may be sorted by class
MOST_CORRELATION = 0.75  # with more, the runs are long enough for the scales to see
LEAST_ROWS = 48  # fewer cannot show that a feature is independent, so each run counts as one row


class Shape:
    """How one series depends on its past."""

    def __init__(self, profile: list[float], correlation: float, sureness: float) -> None:
        self.profile, self.correlation, self.sureness = profile, correlation, sureness


def _shape(spectrum: Spectrum, column: int, rows: float, sureness: float) -> Shape:
    return Shape(spectrum.profile(column, rows), spectrum.correlation(column), sureness)


class Allowance:
    """Good until the counts next change."""

    def __init__(self, order: Order, rows: float, labels: int) -> None:
        self.order = order
        self.may_be_sorted = self.order.runs <= labels
        self.sample = min(1.0, (self.order.followed + 1.0) / (self.order.rows + 1.0))
        self.rows = rows * self.sample
        self.labels: dict[int, Shape] = {}  # by column, of those that surely come in runs
        for column in range(self.order.spectrum.width):
            if self.order.spectrum.sureness(column, rows) >= 1:
                self.labels[column] = _shape(self.order.spectrum, column, rows, 1.0)

    def is_sure_of(self, series: Series) -> bool:
        spectrum = series.spectrum
        if not self.labels or spectrum is None:
            return False
        return max(spectrum.sureness(0, self.rows), spectrum.sureness(1, self.rows)) >= UNSORTED

    def of(self, split: Split, series: Series) -> float:
        """The mean over the labels' parts of the gain, and the missing branch's part of each."""
        if not self.labels or split.gain <= 0:
            return 1.0
        if self.rows < LEAST_ROWS:
            return max(1.0, self.order.rows / max(1.0, self.order.runs))
        total, absent = split.total.weight(), split.branches.get(None)
        present = min(1.0, series.rows() / max(1.0, self.order.followed))
        explained = split.gain / max(split.gain, min(split.label_entropy, split.branch_entropy))
        values: list[Shape] = []
        if series.spectrum is not None:
            for column in range(2):
                sureness = series.spectrum.sureness(column, self.rows)
                values.append(_shape(series.spectrum, column, self.rows * present, sureness))
        of_missing = {} if absent is None else _deviances([absent, _others(split, absent)], total)
        gaps = _shape_of_gaps(series, scales_within(self.rows))
        if absent is None:  # any gaps are a sparse matrix's zeros
            values.append(gaps)
        excess = whole = 0.0
        for label, part in _deviances(list(split.branches.values()), total).items():
            whole += part
            if label.column in self.labels:
                missing, most = min(max(of_missing.get(label, 0.0), 0.0), part), 0.0
                for own in values:
                    most = max(most, self._excess(own, self.labels[label.column], explained))
                excess += (part - missing) * most
                if missing:
                    excess += missing * self._excess(gaps, self.labels[label.column], explained)
        return 1 + max(0.0, excess / whole) if whole > 0 else 1.0

    def _excess(self, of_feature: Shape, of_label: Shape, explained: float) -> float:
        """The allowance less 1, for one series of a feature and one of a label."""
        if self.may_be_sorted and of_feature.sureness < UNSORTED:
            return 0.0
        feature = of_feature.profile
        # The class means took out of the feature a part that follows the label. If the two are
        # unrelated that part is dependent too, as far as the rest of the feature is.
        dependent = max(0.0, 1 - feature[0]) + (0.0 if self.may_be_sorted else DOUBT)
        hidden = explained * min(1.0, dependent) ** 2
        variance, slow, labels = 0.0, [], _thinned(of_label.profile, len(feature))
        for scale, own in enumerate(feature):
            label = labels[scale]
            slow.append(share_of(scale) * sqrt((own + hidden * label) * label))
        # The scales from some length on can make only so much correlation. What is beyond
        # that needs an allowance for the shorter ones alone.
        least, trust = inf, min(1.0, of_feature.sureness) ** 2
        for scale, own in enumerate(feature):
            label = labels[scale]
            variance += share_of(scale) * (MARGIN * own + hidden * max(0.0, label - 1)) * label
            beyond = 1 - SLOW_MARGIN * sum(slow[scale + 1 :]) / sqrt(explained)
            if beyond > 0:
                least = min(
                    least,
                    (1 + trust * max(0.0, variance - MARGIN) / self.sample) / (beyond * beyond),
                )
        # Runs that are shorter than a block show only between neighbours.
        both = min(of_feature.correlation * of_label.correlation, MOST_CORRELATION)
        return max(least - 1, trust * MARGIN * 2 * both / (1 - both))


def _others(split: Split, absent: Branch) -> Branch:
    others = Branch()
    for branch in split.branches.values():
        for pair in branch.pairs() if branch is not absent else []:
            others.count(pair.label, pair)
    return others


def _deviances(branches: list[Branch], total: float) -> dict[Any, float]:
    """Each label's part of the gain, in nats times the total weight."""
    parts: dict[Any, float] = {}
    for branch in branches:
        for pair in branch.pairs():
            if pair.rows and pair.weight() > 0:
                ratio = pair.weight() / pair.label.weight() * (total / branch.total.weight())
                parts[pair.label] = parts.get(pair.label, 0.0) + pair.weight() * log(ratio)
    return parts


def _thinned(profile: list[float], scales: int) -> list[float]:
    """A label's profile in the fewer rows of a feature, whose longest scale spans the same time."""
    shift = len(profile) - scales
    return [1 + (ratio - 1) / (1 << shift) for ratio in profile[shift:]]


def _shape_of_gaps(series: Series, scales: int) -> Shape:
    """As if the feature came and went at random, with gaps that vary as much as its own."""
    dispersion, sureness = series.gap_dispersion()
    variances = []
    for scale in range(scales):
        size = SHORTEST << (scale - 1) if scale else sqrt(SHORTEST / 2)
        variances.append(size * size / (size * size + 0.75 * dispersion * dispersion))
    return Shape(relative(variances), (dispersion - 1) / (dispersion + 1), sureness)
