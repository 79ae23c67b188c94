"""The best cut: exact while values are few, and truthful once they share buckets."""

import copy
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

import streamgain as sg

ROWS = 20_000
SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "log-normal": lambda rng, n: rng.lognormal(0, 3, n),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "epoch seconds": lambda rng, n: 1.7e9 + rng.uniform(0, 3e7, n),
    "narrow cluster": lambda rng, n: np.where(
        rng.random(n) < 0.9, 1e6 + rng.random(n), rng.lognormal(size=n)
    ),
}


def filled(values, labels, w=None, **settings):
    tracker = sg.ThresholdGainTracker(**settings)
    tracker.update_many(values, labels, w)
    return tracker


def looped(values, labels, **settings):
    tracker = sg.ThresholdGainTracker(**settings)
    for value, label in zip(values.tolist(), labels.tolist(), strict=True):
        tracker.update(value, label)
    return tracker


def gain_at(values, labels, threshold):
    return mutual_info_score(values <= threshold, labels) / math.log(2)


def test_numeric_weather():
    humidity = [85, 90, 86, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 91]
    cut = filled(humidity, "nnyyynynyyyyyn").best()
    assert (cut.threshold, round(cut.gain, 4)) == (82.5, 0.1518)
    assert (cut.left, cut.right, cut.missing) == ({"y": 6, "n": 1}, {"y": 3, "n": 4}, {})


@pytest.mark.parametrize("classes", [2, 7, 40])
@pytest.mark.parametrize("weighted", [False, True])
def test_exact_cuts_agree_with_scikit_learns_stump(classes, weighted):
    rng = np.random.default_rng(classes)
    values = rng.integers(2000, size=3000).astype(float)
    labels = (values / 2000 * classes + rng.normal(size=3000)).astype(int) % classes
    w = rng.exponential(size=3000) if weighted else None
    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1)
    tree = stump.fit(values[:, None], labels, sample_weight=w).tree_
    sizes = tree.weighted_n_node_samples
    cut = filled(values, labels, w, max_bins=None).best()
    assert cut.exact
    assert cut.threshold == tree.threshold[0]
    assert cut.gain == pytest.approx(
        tree.impurity[0] - sizes[1:] @ tree.impurity[1:] / sizes[0], abs=1e-11
    )


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (1.0, math.nextafter(1.0, 2)),
        (math.nextafter(1.0, 0), 1.0),
        (-5e-324, 0.0),
        (3.0, math.inf),
        (-math.inf, 3.0),
        (-math.inf, math.inf),
        (1.7e308, 1.79e308),
    ],
)
def test_the_threshold_separates_any_two_floats(low, high):
    cut = filled([low, high], "ab").best()
    assert low <= cut.threshold < high
    assert cut.gain == 1.0


def test_one_value_has_no_cut():
    assert filled([0.0, -0.0], "ab").best() == (None, 0.0, {"a": 1, "b": 1}, {}, {}, True, 0)
    assert filled([1, None], "ab").best() == (None, 1.0, {"a": 1}, {}, {"b": 1}, True, 0)
    assert sg.ThresholdGainTracker().best() == (None, 0.0, {}, {}, {}, True, 0)


def test_the_lowest_of_equal_cuts_wins():
    assert filled([1, 2, 3], "aba").best().threshold == 1.5


def test_exact_ends_past_max_bins_but_never_in_a_window():
    assert filled(range(8), range(8), max_bins=8).best().exact
    assert not filled(range(9), range(9), max_bins=8).best().exact
    assert filled(range(99), range(99), max_bins=8, window=50).best().exact


@pytest.mark.parametrize("repeats", [1, 200])
def test_integers_past_two_to_the_53_are_not_exact(repeats):
    for top, exact in [(2**53, True), (2**53 + 1, False)]:
        assert filled(np.array([0, top] * repeats), "ab" * repeats).best().exact == exact
    assert filled(np.array([0, 1e300] * repeats), "ab" * repeats).best().exact


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", ["shuffled", "sorted", "batch", "shards"])
def test_coarse_buckets_lose_little_and_report_a_true_gain(shape, order):
    rng = np.random.default_rng(0)
    values = SHAPES[shape](rng, ROWS)
    if order == "sorted":
        values.sort()
    boundary = np.quantile(values, 0.37)
    labels = (values > boundary) ^ (rng.random(ROWS) < 0.1)
    if order == "shards":
        tracker = sum(filled(values[shard::8], labels[shard::8]) for shard in range(8))
    else:
        tracker = (filled if order == "batch" else looped)(values, labels)
    cut = tracker.best()
    assert len(tracker.to_dict()["counts"]["values"]["buckets"]) <= 1024
    assert cut.uncertain == 0
    assert cut.gain == pytest.approx(gain_at(values, labels, cut.threshold), abs=1e-12)
    assert cut.gain > gain_at(values, labels, boundary) - 0.01


@given(
    st.lists(
        st.tuples(st.floats(allow_nan=False), st.integers(0, 20), st.sampled_from([1, 1, 1, 2])),
        min_size=1,
        max_size=80,
    ),
    st.integers(2, 20),
    st.data(),
)
def test_few_bins_keep_true_counts_through_merges_and_reverts(rows, max_bins, data):
    halves = [rows[::2], rows[1::2]]
    tracker = sum(
        filled(*([row[i] for row in half] for i in range(3)), max_bins=max_bins) for half in halves
    )
    kept = data.draw(st.integers(0, len(rows)))
    for row in rows[kept:]:
        tracker.revert(*row)
    cut = tracker.best()
    threshold = math.inf if cut.threshold is None else cut.threshold
    left, right = {}, {}
    for value, label, w in rows[:kept]:
        side = left if value <= threshold else right
        side[label] = side.get(label, 0) + w
    assert (cut.left, cut.right) == (left, right)


def test_looking_at_a_coarsened_tracker_changes_nothing():
    rng = np.random.default_rng(0)
    values, labels = rng.normal(size=3000), rng.integers(3, size=3000)
    watched = sg.ThresholdGainTracker(max_bins=40)
    for index, row in enumerate(zip(values, labels, strict=True)):
        watched.update(*row)
        if index % 37 == 0:
            watched.best()
        if index % 500 == 0:
            watched = copy.copy(watched)
    assert watched == looped(values, labels, max_bins=40)


def test_buckets_stay_finer_where_labels_mix():
    rng = np.random.default_rng(0)
    values = 1 + rng.random(20_000)
    labels = (values > 1.5) & (rng.random(20_000) < 0.5)
    buckets = filled(values, labels, max_bins=256).to_dict()["counts"]["values"]["buckets"]
    assert sum(least > 1.5 for least, _, _ in buckets) > 2 * sum(
        least < 1.5 for least, _, _ in buckets
    )
