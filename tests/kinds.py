"""What the laws need to know about each tracker. A new tracker joins them by adding a kind."""

import math

import oracle
import pytest
from hypothesis import strategies as st

import streamgain as sg

LABELS = st.sampled_from(["a", "b", "c", 1, "1", (1, 2), None, math.nan])
BRANCHES = st.sampled_from(["u", "v", 7, 7.0, -7, None, math.nan])
NUMBERS = st.sampled_from([-math.inf, -2, -0.0, 0.0, 0.5, 1, 3.25, 1e300, math.inf, None, math.nan])
WEIGHTS = st.one_of(
    st.just(1.0), st.sampled_from([0.0, 0.1, 0.2, 3, 1e-9, 1e12]), st.floats(1e-9, 1e12)
)


def read(tracker, name):
    score = getattr(tracker, name)
    return score() if callable(score) else score


def assert_close(actual, expected, tolerance=1e-12):
    assert actual >= 0
    assert actual == pytest.approx(float(expected), abs=tolerance, rel=0)


def assert_weights(tracker, actual, expected):
    # Under decay, what weighs under 2^-60 of the total is dropped.
    negligible = tracker.n * 2.0**-55 if tracker.half_life else 0
    assert negligible or actual.keys() == expected.keys()
    for key in actual.keys() | expected.keys():
        wanted = float(expected.get(key, 0))
        assert actual.get(key, 0) == pytest.approx(wanted, rel=1e-12, abs=negligible)


class Kind:
    def rows(self, max_size=25):
        return st.lists(self.row(), max_size=max_size)

    def row(self):
        return st.tuples(self.xs, LABELS, WEIGHTS)

    def arguments(self, x, y):
        return x, y

    def filled(self, rows, times=None, **settings):
        tracker = self.new(**settings)
        for index, row in enumerate(rows):
            self.update(tracker, row, times and times[index])
        return tracker

    def update(self, tracker, row, t=None):
        tracker.update(*self.arguments(*row[:2]), w=row[2], t=t)

    def revert(self, tracker, row):
        tracker.revert(*self.arguments(*row[:2]), w=row[2])

    def update_many(self, tracker, rows, t=None):
        xs, ys, weights = ([row[field] for row in rows] for field in range(3))
        tracker.update_many(*self.arguments(xs, ys), w=weights, t=t)

    def check(self, tracker, rows):
        """Assert that the tracker equals a batch recomputation on these weighted rows."""
        total = sum(oracle.weights_by(rows, lambda *_: 0).values())
        assert tracker.n == pytest.approx(float(total), rel=1e-12, abs=0)
        self.check_scores(tracker, rows)

    def __repr__(self):
        return self.new.__name__


class Entropy(Kind):
    new = sg.RunningEntropy
    xs = st.none()

    def arguments(self, x, y):
        return (y,)

    def check_scores(self, tracker, rows):
        for name, expected in oracle.entropy_scores(rows).items():
            if tracker.half_life is None or name in ("get", "perplexity"):
                assert_close(read(tracker, name), expected)
        assert_weights(tracker, tracker.counts, oracle.weights_by(rows, lambda _, y: y))


class SplitGain(Kind):
    new = sg.SplitGainTracker
    xs = BRANCHES

    def check_scores(self, tracker, rows):
        expected = oracle.split_scores(rows)
        for name in ("get", "parent_entropy", "conditional_entropy"):
            assert_close(read(tracker, name), expected[name])
        if tracker.half_life is None:  # else a ratio may rest on cells that have been dropped
            for name in ("gain_ratio", "symmetric_uncertainty"):
                assert_close(read(tracker, name), expected[name], 1e-9)
        cells = {(x, y): w for x, row in tracker.counts.items() for y, w in row.items()}
        assert_weights(tracker, cells, oracle.weights_by(rows, lambda x, y: (x, y)))
        assert tracker.adjusted_gain() <= tracker.parent_entropy + 1e-9
        assert math.isfinite(tracker.evidence())


class Threshold(Kind):
    new = sg.ThresholdGainTracker
    xs = NUMBERS

    def check_scores(self, tracker, rows):
        tolerance = 1e-12 if tracker.half_life is None else 1e-9
        cut = tracker.best()
        assert cut.exact
        assert cut.gain == tracker.get()
        assert_close(cut.gain, oracle.best_gain(rows), tolerance)
        threshold = math.inf if cut.threshold is None else cut.threshold
        assert_close(cut.gain, oracle.gain_at(rows, threshold), tolerance)
        sides = {True: cut.left, False: cut.right, None: cut.missing}
        cells = {(side, y): w for side, row in sides.items() for y, w in row.items()}
        if tracker.half_life is None:
            expected = oracle.weights_by(
                rows, lambda x, y: (None if x is None else x <= threshold, y)
            )
            assert_weights(tracker, cells, expected)


class Ranker(Kind):
    new = sg.FeatureRanker
    xs = st.fixed_dictionaries(
        {}, optional={"size": NUMBERS, "colour": st.sampled_from([*"rgb", None])}
    )

    def check_scores(self, tracker, rows):
        tolerance = 1e-12 if tracker.half_life is None else 1e-9
        gains = {score.feature: score.gain for score in tracker.ranking()}
        named = {name for x, y, w in rows if w and not oracle.is_missing(y) for name in x}
        assert gains.keys() == named or (tracker.half_life and gains.keys() < named)
        for name in named:
            column = [(x.get(name), y, w) for x, y, w in rows]
            gain = (
                oracle.best_gain(column) if name == "size" else oracle.split_scores(column)["get"]
            )
            assert_close(gains.get(name, 0), gain, tolerance)
        assert_close(tracker.hoeffding_check().gain, max(gains.values(), default=0), 1e-11)


KINDS = [Entropy(), SplitGain(), Threshold(), Ranker()]
every_kind = pytest.mark.parametrize("kind", KINDS, ids=repr)
