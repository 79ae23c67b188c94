"""The monitor's promises, on seeded streams. tests/benchmarks/monitor.py has the long runs."""

import copy
import json
import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from benchmarks.streams import adwin_alarms, delay, scenario, shares, steady
from river import base, drift, dummy
from scipy.spatial.distance import jensenshannon

import streamgain as sg
from streamgain.river import LabelDrift

# Uncompiled, the long simulations would take minutes and test the same source.
compiled_only = pytest.mark.skipif(not sg.COMPILED, reason="slow uncompiled")


def segments(seed, *parts, size=3000):
    rng = np.random.default_rng(seed)
    return np.concatenate([steady(rng, part, size) for part in parts])


def test_a_swap_that_entropy_misses():
    labels = segments(0, [0.9, 0.1], [0.1, 0.9])
    monitor, alarms = sg.LabelMonitor(), []
    for position, label in enumerate(labels):
        monitor.update(label)
        alarms += [position] * monitor.drift_detected
    change = monitor.last_change
    assert alarms == [change.detected_at]
    assert 3000 <= change.detected_at < 3050
    assert abs(change.started_at - 3000) <= 16
    before, after = labels[: change.started_at], labels[change.started_at : change.detected_at + 1]
    expected = [np.bincount(part) / len(part) for part in (before, after)]
    assert [change.before, change.after] == [pytest.approx(dict(enumerate(p))) for p in expected]
    assert change.shift == pytest.approx(jensenshannon(*expected, base=2) ** 2)


def test_movers_are_the_labels_that_moved():
    labels = segments(11, [0.4, 0.2, 0.39, 0.01, 0], [0.4, 0.2, 0.01, 0.01, 0.38])
    [change] = sg.LabelMonitor().update_many(labels)
    assert set(change.movers[:2]) == {2, 4}
    assert 0 not in change.movers


@pytest.mark.parametrize("lead", range(1000, 1016, 3))
def test_one_change_gives_one_alarm_wherever_it_falls(lead):
    changes = sg.LabelMonitor().update_many("a" * lead + "b" * 1000 + "ab" * 500)
    assert len(changes) == 2
    assert [change.started_at for change in changes] == pytest.approx([lead, lead + 1000], abs=16)


def test_bursts_are_not_changes():
    labels = steady(np.random.default_rng(8), shares(2), 20_000, repeat=0.9)
    assert sg.LabelMonitor().update_many(labels) == []


def test_positions_count_missing_labels():
    monitor = sg.LabelMonitor()
    [change] = monitor.update_many(["a", None, math.nan] * 800 + ["b"] * 16)
    assert (change.started_at, change.detected_at) == (pytest.approx(2400, abs=2), 2415)
    assert (monitor.n, monitor.skipped, monitor.drift_detected) == (816, 1600, True)
    monitor.update(None)
    assert not monitor.drift_detected


def test_min_shift_silences_small_changes_only():
    labels = segments(2, [0.5, 0.5], [0.6, 0.4], [0.05, 0.95], size=8000)
    assert len(sg.LabelMonitor().update_many(labels)) == 2
    [change] = sg.LabelMonitor(min_shift=0.03).update_many(labels)
    assert change.detected_at > 16_000
    assert change.shift > 0.03


@pytest.mark.parametrize("make", [list, iter, np.array, pd.Categorical, pl.Series])
def test_batches_and_restores_find_the_loops_changes(make):
    labels = segments(3, [0.7, 0.3, 0], [0.3, 0.7, 0], [0, 0.5, 0.5], size=1001).tolist()
    loop, expected = sg.LabelMonitor(), []
    for label in labels:
        loop.update(label)
        expected += [loop.last_change] * loop.drift_detected
    monitor, found = sg.LabelMonitor(), []
    for start in range(0, len(labels), 333):
        found += monitor.update_many(make(labels[start : start + 333]))
        monitor = sg.LabelMonitor.from_dict(json.loads(json.dumps(monitor.to_dict())))
        monitor = pickle.loads(pickle.dumps(monitor))
    assert len(expected) == 2
    assert (found, monitor) == (expected, loop)


def test_bad_input_changes_nothing():
    monitor = sg.LabelMonitor()
    monitor.update_many("abc")
    before = copy.copy(monitor)
    for action in (lambda: monitor.update([]), lambda: monitor.update_many(["d", {}])):
        with pytest.raises(TypeError, match="label must be hashable"):
            action()
    assert monitor == before
    for settings in ({"false_alarm_every": 5}, {"min_shift": -1}, {"min_shift": "1"}):
        with pytest.raises((TypeError, ValueError), match=next(iter(settings))):
            sg.LabelMonitor(**settings)


def test_labels_that_never_repeat_stay_bounded_and_a_newcomer_is_still_found():
    monitor = sg.LabelMonitor()
    assert monitor.update_many(range(12_000)) == []
    state = monitor.to_dict()["slots"]
    assert len(state["labels"]) <= 2048
    assert len(state["trial"]["pairs"]) <= 4096
    monitor = copy.copy(monitor)
    [change] = monitor.update_many(i if i % 10 else "bot" for i in range(12_000, 14_000))
    assert change.movers[0] == "bot"


def test_a_trickle_of_unique_labels_is_a_change():
    labels = [*"ab" * 2000, *(i if i % 25 == 0 else "ab"[i % 2] for i in range(600))]
    assert len(sg.LabelMonitor().update_many(labels)) == 1


@compiled_only
def test_the_window_is_capped_and_frees_its_old_labels():
    monitor = sg.LabelMonitor()
    monitor.update("once")
    assert monitor.update_many(np.arange(3_200_000) % 2) == []
    assert monitor.to_dict()["slots"]["labels"] == [0, 1]
    assert len(copy.copy(monitor).update_many([2] * 32)) == 1


@compiled_only
@pytest.mark.parametrize("classes", [2, 50, "rare"])
@pytest.mark.parametrize("repeat", [0, 0.9])
def test_false_alarms_are_rare(classes, repeat):
    labels = steady(np.random.default_rng(4), shares(classes), 1_000_000, repeat)
    assert len(sg.LabelMonitor().update_many(labels)) <= (5 if repeat else 2)


@compiled_only
def test_false_alarm_every_means_what_it_says():
    labels = steady(np.random.default_rng(5), shares(5), 3_000_000)
    assert 300 / 4 < len(sg.LabelMonitor(false_alarm_every=10_000).update_many(labels)) <= 300


@compiled_only
def test_a_steady_long_tail_raises_no_alarm():
    labels = np.random.default_rng(6).zipf(1.2, 200_000)
    assert sg.LabelMonitor().update_many(labels) == []


@compiled_only
@pytest.mark.parametrize("change", ["0.2 bit", "new label"])
def test_changes_are_found_sooner_than_by_adwin(change):
    rng = np.random.default_rng(7)
    ours = theirs = 0
    for _ in range(20):
        labels, start = scenario(rng, 5, change)
        ours += delay((found.detected_at for found in sg.LabelMonitor().update_many(labels)), start)
        theirs += delay(adwin_alarms(labels.tolist()), start)
    assert ours < 0.9 * theirs


def test_label_drift_is_a_river_drift_detector():
    detector = LabelDrift(min_shift=0.01)
    assert isinstance(detector, base.DriftDetector)
    detector.update_many("ab" * 100)
    assert detector.clone() == LabelDrift(min_shift=0.01)
    assert pickle.loads(pickle.dumps(detector)) == copy.deepcopy(detector) == detector
    model = drift.DriftRetrainingClassifier(
        dummy.PriorClassifier(), detector.clone(), train_in_background=False
    )
    for y in [True] * 1000 + [False] * 100:
        model.learn_one({}, y)
    assert model.predict_one({}) is False
