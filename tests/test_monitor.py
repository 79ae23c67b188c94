"""The monitor's promises, on seeded streams. tests/benchmarks/monitor.py has the long runs."""

import copy
import json
import math
import pickle
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from benchmarks.streams import TEXTURES, adwin_alarms, delay, incidents, scenario, shares, steady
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


@pytest.mark.parametrize("missing", [None, math.nan, pd.NA])
def test_a_stream_that_goes_null_raises_one_alarm(missing):
    monitor = sg.LabelMonitor()
    [change] = monitor.update_many([*"ab" * 500, *[missing] * 1000])
    assert (change.movers[0], change.detected_at) == (None, 1007)
    assert (monitor.n, monitor.skipped) == (1000, 1000)


@compiled_only
@pytest.mark.parametrize("name", TEXTURES)
def test_steady_textures_raise_few_alarms(name):
    most, draw = TEXTURES[name]
    changes = sg.LabelMonitor().update_many(draw(np.random.default_rng(9), 1_100_000))
    assert sum(change.detected_at >= 100_000 for change in changes) <= most
    assert sum(change.detected_at < 100_000 for change in changes) <= 5 or most > 5


@compiled_only
def test_incidents_every_few_thousand_labels_are_not_texture():
    labels = incidents(np.random.default_rng(10), 0.05, 50, 3000, 500)
    alarms = [change.detected_at for change in sg.LabelMonitor().update_many(labels)]
    assert max(delay(alarms, 3000 * number) for number in range(1, 51)) <= 200


@compiled_only
@pytest.mark.parametrize("usual", [0, 0.02])
def test_incidents_do_not_teach_it_to_sleep(usual):
    changes = sg.LabelMonitor().update_many(incidents(np.random.default_rng(10), usual))
    alarms = [change.detected_at for change in changes]
    assert max(delay(alarms, 20_000 * number) for number in range(1, 51)) <= 200


@compiled_only
@pytest.mark.parametrize("size", [200_000, 8_000_000])
@pytest.mark.parametrize(("min_shift", "counts"), [(0.02, [1, 2]), (0.05, [1]), (0.2, [0])])
def test_a_slow_drift_is_reported_each_time_it_has_gone_far_enough(size, min_shift, counts):
    # From 10% to 50% is 0.147 bit. Shifts grow as squares, so it is 2.7 steps of 0.02.
    labels = np.random.default_rng(12).random(size) < np.linspace(0.1, 0.5, size)
    changes = sg.LabelMonitor(min_shift=min_shift).update_many(labels)
    # A false alarm, about one in two million labels, rests on a short stretch.
    drifts = [change for change in changes if change.detected_at - change.started_at > 500]
    assert len(drifts) in counts
    assert all(change.shift >= min_shift for change in drifts)


@compiled_only
def test_short_incidents_do_not_hide_a_slow_drift():
    share = np.where(np.arange(10**6) % 50_000 < 49_800, np.linspace(0.1, 0.5, 10**6), 1)
    labels = np.random.default_rng(12).random(10**6) < share
    changes = sg.LabelMonitor(min_shift=0.05).update_many(labels)
    [drift] = [change for change in changes if change.detected_at - change.started_at > 500]
    assert drift.before[True] == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize(
    "reference",
    [
        {0: 0.9, 1: 0.1},
        {0: 9000, 1: 1000},
        pd.Series([0] * 900 + [1] * 100).value_counts(),
        pd.DataFrame({"y": [0] * 900 + [1] * 100}).value_counts(),
        pl.Series([0] * 900 + [1] * 100).value_counts(),
    ],
)
def test_a_stream_that_starts_off_wrong_is_reported(reference):
    labels = segments(13, [0.6, 0.4])
    monitor = sg.LabelMonitor(reference=reference)
    [change] = monitor.update_many(labels)
    assert (change.started_at, change.before) == (0, pytest.approx({0: 0.9, 1: 0.1}))
    assert change.detected_at < 200
    expected = jensenshannon([0.9, 0.1], np.bincount(labels), base=2) ** 2
    assert monitor.distance == copy.copy(monitor).distance == pytest.approx(expected)
    assert sg.LabelMonitor(reference=reference).update_many(segments(13, [0.9, 0.1])) == []


def test_counts_have_sampling_error_and_shares_have_none():
    labels = segments(14, [0.6, 0.4])
    assert sg.LabelMonitor(reference={0: 10, 1: 10}).update_many(labels) == []
    assert len(sg.LabelMonitor(reference={0: 0.5, 1: 0.5}).update_many(labels)) == 1


def test_distance_tells_the_reference_from_pooled_labels():
    monitor = sg.LabelMonitor(reference={"a": 1000, "b": 1000})
    monitor.update_many(range(5000))
    assert monitor.distance == pytest.approx(1)


def test_a_reference_of_many_labels_still_watches_the_missing_ones():
    reference = dict.fromkeys([*range(3000), None], 100)
    labels = np.array(list(reference))[np.random.default_rng(18).integers(3001, size=20_000)]
    monitor = sg.LabelMonitor(reference=reference)
    assert monitor.update_many(labels) == []
    assert monitor.update_many([None, 0] * 50)[0].before[None] == pytest.approx(1 / 3001, rel=0.1)


def test_distance_is_of_the_labels_since_the_last_change():
    assert sg.LabelMonitor().distance is None
    labels = segments(15, [0.5, 0.5, 0], [0.2, 0.2, 0.6], size=1001)
    monitor = sg.LabelMonitor(reference={0: 0.5, 1: 0.5})
    assert monitor.distance == 0
    [change] = monitor.update_many(labels)
    since = np.bincount(labels[change.started_at :])
    assert monitor.distance == pytest.approx(jensenshannon([1, 1, 0], since, base=2) ** 2)


@pytest.mark.parametrize(
    "reference",
    [
        [0.5, 0.5],
        {},
        {"a": 0.3},
        {"a": -1, "b": 5},
        {"a": "1"},
        {"a": 0.95, "b": 0.2},
        pd.Series([0, 1] * 50),
        pl.Series([0, 1]),
    ],
)
def test_a_bad_reference_is_refused(reference):
    with pytest.raises((TypeError, ValueError), match="reference"):
        sg.LabelMonitor(reference=reference)


@pytest.mark.parametrize(
    "time",
    [
        float,
        str,
        date.fromordinal,
        lambda i: datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=i),
        lambda i: pd.Timestamp(i, tz="UTC"),
        lambda i: np.datetime64(i, "s"),
        pd.Timedelta,
    ],
)
def test_changes_carry_their_times_as_given(time):
    labels, times = "a" * 1000 + "b" * 100, [time(i) for i in range(1, 1101)]
    loop, batch = sg.LabelMonitor(), sg.LabelMonitor()
    for label, t in zip(labels, times, strict=True):
        loop.update(label, t)
    batch.update_many(labels[:1002], times[:1002])
    batch = sg.LabelMonitor.from_dict(json.loads(json.dumps(batch.to_dict())))
    [change] = batch.update_many(labels[1002:], times[1002:])
    assert change == loop.last_change
    assert repr(change.started_time) == repr(times[change.started_at])
    assert change.detected_time == times[change.detected_at]
    assert sg.LabelMonitor().update_many(labels)[0].started_time is None


def test_a_warning_comes_before_the_alarm_and_seldom_otherwise():
    monitor, warnings = sg.LabelMonitor(), []
    for position, label in enumerate(segments(16, [0.8, 0.2], [0.68, 0.32]).tolist()):
        monitor.update(label)
        warnings += [position] * monitor.warning_detected
        if monitor.drift_detected:
            break
    assert not monitor.warning_detected
    assert sum(at >= 3000 for at in warnings) >= 16
    assert sum(at < 3000 for at in warnings) < 30


@pytest.mark.parametrize("whole", [100.0, 3000.0])
def test_real_numbers_are_refused_at_the_65th(whole):
    monitor = sg.LabelMonitor()
    monitor.update_many([*np.arange(whole), *np.arange(64) + 0.5, "0.25"])
    before = copy.copy(monitor)
    for action in (lambda: monitor.update(0.25), lambda: monitor.update_many(np.full(999, 0.25))):
        with pytest.raises(ValueError, match=r"real numbers are not labels.*bins.*text"):
            action()
    assert monitor == before


@pytest.mark.parametrize("name", ["nulls", "crowded", "turning"])
def test_a_monitor_of_format_1_carries_on(name):
    saved = Path(__file__).with_name("fixtures") / f"format-1/monitor-{name}.json"
    monitor = sg.LabelMonitor.from_dict(json.loads(saved.read_text()))
    if name == "crowded":  # after range(3000), and then "bot" among new numbers
        assert sg.OTHER in monitor.last_change.before
        assert None not in monitor.last_change.before
    elif name == "turning":  # after ["ok", "ok", None] * 8000 + ["error"] * 15
        assert (monitor.n, monitor.skipped) == (16_015, 8000)
        assert monitor.update_many(["error"] * 17)[0].movers[0] == "error"
    else:  # after 5,000 of "a", "b" and None, drawn 5 : 2 : 3
        labels = np.array(["a", "b", None])[segments(17, [0.5, 0.2, 0.3])].tolist()
        assert monitor.update_many(labels) == []
        [change] = monitor.update_many("aaaaabb" * 30)
        assert change.before[None] == pytest.approx(0.3, abs=0.02)


@compiled_only
def test_min_shift_above_a_daily_cycle_leaves_only_the_incident():
    share = 0.065 + 0.035 * np.sin(np.arange(700_000) * 2 * np.pi / 100_000)
    share[600_000:602_000] = 0.4
    labels = np.random.default_rng(19).random(700_000) < share
    assert len(sg.LabelMonitor().update_many(labels)) > 20
    found = [change.started_at for change in sg.LabelMonitor(min_shift=0.023).update_many(labels)]
    assert found == pytest.approx([600_000, 602_000], abs=100)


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
    assert sg.OTHER in copy.copy(monitor).last_change.before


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


@pytest.mark.parametrize("in_background", [False, True])
def test_label_drift_is_a_river_drift_detector(in_background):
    detector = LabelDrift(min_shift=0.01)
    assert isinstance(detector, base.DriftAndWarningDetector)
    detector.update_many("ab" * 100)
    assert detector.clone() == LabelDrift(min_shift=0.01)
    assert pickle.loads(pickle.dumps(detector)) == copy.deepcopy(detector) == detector
    model = drift.DriftRetrainingClassifier(
        dummy.PriorClassifier(), detector.clone(), train_in_background=in_background
    )
    for y in [True] * 1000 + [False] * 100:
        model.learn_one({}, y)
    assert model.predict_one({}) is False
