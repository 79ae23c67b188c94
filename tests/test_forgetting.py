"""Windows and decay: their edges, their clocks and their memory."""

import copy
import gc
import tracemalloc
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import streamgain as sg

SECOND = timedelta(seconds=1)


def trace(tracker, labels):
    values = []
    for label in labels:
        tracker.update(label)
        values.append(tracker.get())
    return values


def test_a_window_of_rows():
    expected = [0, 0, 0.918296, 0.918296, 0]
    assert trace(sg.RunningEntropy(window=3), "aabbb") == pytest.approx(expected, abs=1e-6)


def test_a_window_that_turns_pure_is_exactly_zero():
    h = sg.RunningEntropy(window=9)
    assert (trace(h, "bbb" + "a" * 9)[-1], h.normalized, h.miller_madow) == (0.0, 0.0, 0.0)


def test_a_giant_weight_leaves_no_trace():
    h = sg.RunningEntropy(window=2)
    h.update("a", 1e18)
    assert trace(h, "ab")[-1] == 1.0


def test_a_window_holds_only_its_own_cells():
    g = sg.SplitGainTracker(window=5)
    for i in range(200):
        g.update(i, i)
    assert g.get() == pytest.approx(2.321928094887362, abs=1e-14)
    assert g.counts == {i: {i: 1} for i in range(195, 200)}


def test_a_long_window_agrees_with_scipy():
    labels = np.random.default_rng(0).zipf(1.5, 5000) % 30
    values = trace(sg.RunningEntropy(window=100), labels.tolist())
    for end in range(100, 5000, 97):
        expected = stats.entropy(np.bincount(labels[end - 100 : end]), base=2)
        assert values[end - 1] == pytest.approx(expected, abs=1e-12)


def test_skipped_rows_age_a_window():
    h = sg.RunningEntropy(window=2)
    h.update_many(["a", "b", None])
    assert (h.counts, h.skipped) == ({"b": 1}, 1)


def test_late_events_count_by_their_own_time():
    h = sg.RunningEntropy(window=10 * SECOND)
    h.update_many("ab", t=[100, 0])
    assert h.get() == 0.0
    h.update("c", t=95)
    assert h.counts == {"a": 1, "c": 1}
    h.advance(105)
    assert h.counts == {"a": 1}


@pytest.mark.parametrize(
    "start",
    [datetime(2024, 3, 1, 0, 0, 0, 123457), pd.Timestamp("2024-03-01 00:00:00.1", tz="Asia/Tokyo")],
)
def test_an_event_as_old_as_the_window_has_left_to_the_microsecond(start):
    h = sg.RunningEntropy(window=SECOND / 10)
    h.update("a", t=start)
    h.advance(start + timedelta(microseconds=99_999))
    assert h.n == 1
    h.advance(start + SECOND / 10)
    assert h.n == 0


def test_zones_and_epoch_seconds_share_a_clock():
    h = sg.RunningEntropy(half_life=SECOND)
    h.update("a", t=datetime(1970, 1, 1, 2, tzinfo=timezone(timedelta(hours=2))))
    h.update("b", t=1)
    h.update("c", t=datetime(1970, 1, 1, 0, 0, 2, tzinfo=UTC))
    assert h.counts == {"a": 0.25, "b": 0.5, "c": 1}


def test_a_steady_stream_keeps_its_entropy_under_decay():
    h = sg.RunningEntropy(half_life=np.log(0.5) / np.log(0.9))
    assert trace(h, "ab" * 500)[-1] == pytest.approx(0.9980008838722995, abs=1e-12)


def test_decay_by_time():
    h = sg.RunningEntropy(half_life=SECOND)
    h.update_many("ab", t=[0, 1])
    assert h.get() == pytest.approx(0.9182958340544896, abs=1e-14)
    h.advance(101)
    assert (h.get(), h.n) == (pytest.approx(0.9182958340544896), 1.5 * 2.0**-100)
    h.update_many("ab", t=1e6)
    assert (h.get(), h.counts) == (1.0, {"a": 1, "b": 1})
    h.advance(2e6)
    assert (h.get(), h.n, h.counts) == (0, 0, {})


def test_a_label_is_dropped_under_two_to_the_minus_sixty():
    h = sg.RunningEntropy(half_life=SECOND)
    h.update_many("ab", t=[0, 59])
    assert h.counts.keys() == {"a", "b"}
    h.update("b", t=61)
    assert h.counts.keys() == {"b"}


def test_a_missing_value_counts_until_it_has_faded():
    t = sg.ThresholdGainTracker(half_life=1)
    t.update_many([None] + [1.0] * 40, "b" + "a" * 40)
    assert t.get() == pytest.approx(stats.entropy([2.0**-40, 2], base=2), rel=1e-3, abs=0)
    t.update_many([1.0] * 21, "a" * 21)
    assert t.best().missing == {}


def test_faded_buckets_do_not_pass_for_missing_values():
    values = np.random.default_rng(0).random(2000)
    parts = [sg.ThresholdGainTracker(half_life=7 * SECOND) for _ in "ab"]
    for start, part in enumerate(parts):
        part.update_many(values, values > 0.5, t=np.arange(2000) + 0.3 * start)
    assert [copy.copy(t).best().missing for t in (*parts, sum(parts))] == [{}] * 3


def peak_bytes(action):
    gc.collect()
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("settings", [{"window": 10}, {"half_life": 2}], ids=str)
@pytest.mark.parametrize(
    ("new", "row"),
    [
        (sg.RunningEntropy, lambda i: (i,)),
        (sg.SplitGainTracker, lambda i: (i, i)),
        (sg.ThresholdGainTracker, lambda i: (i, i % 2)),
        (sg.FeatureRanker, lambda i: ({i: 1, "id": str(i), -i - 1: None}, i)),
    ],
)
def test_forgotten_rows_are_freed(new, row, settings):
    def stream(rows):
        tracker = new(**settings)
        for i in range(rows):
            tracker.update(*row(i))

    assert peak_bytes(lambda: stream(8000)) < 1.5 * peak_bytes(lambda: stream(2000))
