"""Dates, times and durations; sparse matrices; and targets that are not classes."""

import copy
import json
import pickle
from datetime import UTC, date, datetime, time, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import streamgain as sg
from streamgain.river import InfoGain, SelectByGain

START = datetime(2026, 1, 1)
HOUR = timedelta(hours=1)
VALUES = {
    "date": lambda i: START.date() + timedelta(days=i),
    "datetime": lambda i: START + i * HOUR,
    "aware": lambda i: START.replace(tzinfo=timezone(2 * HOUR)) + i * HOUR,
    "time": lambda i: time(i // 60, i % 60),
    "timedelta": lambda i: (i - 500) * HOUR,
    "Timestamp": lambda i: pd.Timestamp(START + i * HOUR, tz="UTC"),
    "Timedelta": lambda i: pd.Timedelta(i, "s"),
    "days": lambda i: np.datetime64("1969-01-01") + np.timedelta64(i, "D"),
    "nanoseconds": lambda i: np.datetime64(START + i * HOUR, "ns"),
    "timedelta64": lambda i: np.timedelta64(i, "m"),
}
LABELS = [i < 200 for i in range(400)]


def restored(tracker):
    return pickle.loads(pickle.dumps(tracker.from_dict(json.loads(json.dumps(tracker.to_dict())))))


@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.parametrize("settings", [{}, {"window": 400}, {"half_life": 1e9}])
def test_thresholds_come_in_the_values_own_type(kind, settings):
    values = [None, *map(VALUES[kind], range(1, 400))]
    tracker, ranker = (
        sg.ThresholdGainTracker(**settings),
        sg.FeatureRanker(**settings, independent=True),
    )
    for value, label in zip(values, LABELS, strict=True):
        tracker.update(value, label)
        ranker.update({"x": value}, label)
    assert (restored(tracker), restored(ranker)) == (tracker, ranker)
    cut, decision = restored(tracker).best(), restored(ranker).check_split()
    assert cut.gain == pytest.approx(1)
    for threshold in (cut.threshold, decision.threshold, *ranker.ranking()[0].thresholds):
        assert type(threshold) is type(values[1])
        assert values[199] <= threshold < values[200]
    assert [decision.branch_of({"x": values[i]}) for i in (0, 199, 200)] == [None, "left", "right"]


@pytest.mark.parametrize("make", [list, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize("kind", ["date", "datetime", "aware", "time", "timedelta"])
def test_columns_give_the_loops_result(make, kind):
    values = [None, *map(VALUES[kind], range(1, 400))]
    loop, batch = sg.ThresholdGainTracker(), sg.ThresholdGainTracker()
    for row in zip(values, LABELS, strict=True):
        loop.update(*row)
    batch.update_many(make(values), LABELS)
    assert batch.best() == loop.best()
    assert (batch + loop).best().threshold == loop.best().threshold


def test_an_hourly_range_is_ranked_first():
    frame = pd.DataFrame(
        {"at": pd.date_range("2026-01-01", periods=400, freq="h"), "hint": range(400)}
    )
    ranker = sg.FeatureRanker()
    ranker.update_many(frame.assign(hint=frame.hint % 7), LABELS)
    best = ranker.ranking()[0]
    assert (best.feature, best.threshold) == ("at", pd.Timestamp("2026-01-09 07:30"))


def test_the_ends_of_the_calendar():
    for ends in (
        [date.min, date.max],
        [datetime.min, datetime.max],
        [timedelta.min, timedelta.max],
    ):
        tracker = sg.ThresholdGainTracker(window=2)
        tracker.update_many(ends, "ab")
        assert ends[0] < restored(tracker).best().threshold < ends[1]


@pytest.mark.parametrize("other", [5, START, START.replace(tzinfo=UTC), "2026-01-01"])
def test_one_feature_holds_one_family(other):
    tracker, ranker = sg.ThresholdGainTracker(), sg.FeatureRanker()
    tracker.update(START.date(), "a")
    ranker.update({"x": START.date()}, "a")
    before = copy.copy(tracker), copy.copy(ranker)
    for action in (
        lambda: tracker.update(other, "a"),
        lambda: tracker.update_many(pd.Series([other] * 400), LABELS),
        lambda: ranker.update({"x": other}, "a"),
        lambda: sg.ThresholdGainTracker().update_many([START.date(), other], "ab"),
    ):
        with pytest.raises(TypeError, match="must be a date"):
            action()
    numbers = sg.ThresholdGainTracker()
    numbers.update(1, "a")
    with pytest.raises(ValueError, match="a date in one tracker and a number in the other"):
        tracker.merge(numbers)
    assert (tracker, ranker) == before
    tracker.revert(START.date(), "a")
    tracker.update_many([1, 2], "ab")
    assert tracker.best().threshold == 1.5


def test_dates_may_be_categories():
    ranker = sg.FeatureRanker(nominal=["x"])
    ranker.update_many({"x": [date(2026, 1, day) for day in (1, 2, 3)]}, "aba")
    assert ranker.ranking()[0][5:] == (None, 3, [])


@pytest.mark.parametrize("make", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
@pytest.mark.parametrize("settings", [{}, {"nominal": [1]}, {"window": 300}])
@pytest.mark.parametrize("dtype", [float, int, bool])
def test_a_sparse_matrix_gives_its_dense_result(make, settings, dtype):
    rng = np.random.default_rng(0)
    dense = (
        rng.integers(-3, 4, (600, 5)) * (rng.random((600, 5)) < [0.1, 0.3, 0, 1, 0.01])
    ).astype(dtype)
    dense[::50, 1] = np.nan if dtype is float else 1
    y = np.where(rng.random(600) < 0.05, None, dense[:, 0] > 0)
    w = rng.choice([0, 0.5, 1], 600)
    expected, ranker = (sg.FeatureRanker(**settings) for _ in range(2))
    expected.update_many(dense, y, w)
    for rows in (slice(10), slice(10, 400), slice(400, 600)):
        ranker.update_many(make(dense[rows]), y[rows], w[rows])
    assert ranker == expected
    assert ranker.ranking()[0].feature == 0


def test_a_sparse_matrix_is_never_made_dense():
    rows = np.arange(0, 2_000_000, 10_000)
    matrix = sparse.coo_array((np.ones(200), (rows, rows % 3)), shape=(2_000_000, 3000))
    ranker = sg.FeatureRanker(independent=True)
    ranker.update_many(matrix, np.arange(2_000_000) % 30_000 == 0)
    assert ranker.ranking()[0].gain == pytest.approx(ranker.parent_entropy)


def test_runs_of_zeros_are_allowed_for():
    rng = np.random.default_rng(5)
    x, y = np.cumsum(rng.random((2, 5000)) < 0.002, axis=1) % 2
    for independent in (True, False):
        ranker = sg.FeatureRanker(independent=independent)
        ranker.update_many(sparse.csr_array(x[:, None]), y)
        assert ranker.check_split().should_split == independent


def test_a_frame_of_no_columns_still_counts_its_labels():
    ranker = sg.FeatureRanker()
    ranker.update_many({}, pa.array(["a", None] * 200))
    assert (ranker.label_counts, ranker.skipped) == ({"a": 200}, 200)


def test_a_misspelt_nominal_name_is_refused():
    with pytest.raises(ValueError, match=r"'zipcode'.*'zip'"):
        sg.FeatureRanker(["zipcode"]).update_many(pd.DataFrame({"zip": [1, 2]}), "ab")


def test_a_continuous_target_is_refused_at_its_65th_value():
    ranker, select, gain = sg.FeatureRanker(), SelectByGain(), InfoGain()
    for learn in (
        lambda y: ranker.update({"x": 1}, y),
        lambda y: select.learn_one({"x": 1}, y),
        lambda y: gain.update("a", y),
    ):
        for y in [*range(100), *np.arange(64) + 0.5, 0.5]:
            learn(y)
        for _ in range(2):
            with pytest.raises(ValueError, match=r"real numbers are not labels.*bins"):
                learn(0.25)
    ranker.revert({"x": 1}, 1.5)
    ranker.update({"x": 1}, 0.25)
    with pytest.raises(ValueError, match="real numbers"):
        copy.copy(ranker).update({"x": 1}, 0.75)


@pytest.mark.parametrize("size", [65, 1000])
def test_a_batch_of_real_labels_is_refused_however_often_it_is_tried(size):
    ranker, y = sg.FeatureRanker(), np.arange(size) + 0.5
    for _ in range(3):
        with pytest.raises(ValueError, match="real numbers"):
            ranker.update_many({"x": y}, y)
    assert ranker.n == 0
    windowed = sg.FeatureRanker(window=10)
    windowed.update_many({"x": y}, y)
    assert windowed.n == 10
