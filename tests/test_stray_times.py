"""Rows that come too late, and events from the future."""

import copy
import json
from datetime import timedelta

import numpy as np
import pytest
from kinds import every_kind
from test_laws import weighted_as_of
from test_refusals import some_x

import streamgain as sg

NOW, HOUR = 1.7e9, 3600
every_setting = pytest.mark.parametrize(
    "settings", [{name: timedelta(minutes=5)} for name in ("window", "half_life")], ids=str
)


def filled(times, **settings):
    h = sg.RunningEntropy(**settings)
    h.update_many(np.arange(len(times)) % 3, t=times)
    return h


@every_kind
@every_setting
@pytest.mark.parametrize("ahead", [8 * HOUR, 365 * 24 * HOUR])
@pytest.mark.parametrize("earlier", [0, 30])
def test_a_tracker_starts_again_after_an_event_from_the_future(kind, settings, ahead, earlier):
    rows = [(some_x(kind), "abb"[i % 3], 1.0) for i in range(earlier + 131)]
    times = [NOW + 3 * i + ahead * (i == earlier) for i in range(len(rows))]
    loop, batch = kind.filled(rows, times, **settings), kind.new(**settings)
    for start in range(0, len(rows), 40):
        kind.update_many(batch, rows[start : start + 40], times[start : start + 40])
        batch = batch.from_dict(json.loads(json.dumps(batch.to_dict())))
    good = slice(earlier + 1, None)
    kind.check(loop, weighted_as_of(times[-1], rows[good], times[good], **settings))
    assert (loop.late, batch) == (0, loop)


@every_setting
@pytest.mark.parametrize(
    ("counted", "late", "restarts"), [(16, 100, True), (17, 100, False), (1, 99, False)]
)
def test_the_edges_of_the_rule(settings, counted, late, restarts):
    h = filled([NOW + 9 * HOUR] * counted + [NOW] * late, **settings)
    assert (h.n, h.late) == pytest.approx((late, 0) if restarts else (counted, late))


@every_setting
def test_a_row_that_counts_ends_the_doubt(settings):
    h = filled(([NOW + 9 * HOUR] + [NOW] * 60) * 3, **settings)
    assert (h.n, h.late) == pytest.approx((3, 180))


@every_setting
def test_shuffled_times_and_an_old_file_after_a_new_one_keep_the_latest_rows(settings):
    times = NOW + 60.0 * np.arange(3000)
    horizon = 5 if "window" in settings else 300
    expected = filled(times, **settings).n
    shuffled = filled(np.random.default_rng(0).permutation(times), **settings)
    swapped = filled(np.roll(times, 1500), **settings)
    assert [shuffled.n, swapped.n] == pytest.approx([expected] * 2)
    assert swapped.late == 1500
    assert 0 < shuffled.late <= 3000 - horizon


def test_late_rows_add_up_in_a_merge_and_need_a_label():
    h = filled([NOW + 9 * HOUR] * 20 + [NOW] * 5, half_life=timedelta(minutes=5))
    h.update(None, t=NOW)
    assert ((h + copy.copy(h)).late, h.skipped, sg.RunningEntropy().late) == (10, 1, 0)


def test_waiting_rows_keep_their_cells_and_their_features_kind():
    r = sg.FeatureRanker(window=timedelta(minutes=5))
    r.update({}, "stray", t=NOW + 9 * HOUR)
    for i in range(100):
        r.update({"code": i or "none", i: 1.0}, i, t=NOW)
    assert r.n == len(r.label_counts) == r.ranking(by="gain")[0].n_values == 100


@every_setting
@pytest.mark.parametrize("stray", [{}, {"other": 1}])
def test_a_feature_that_the_stray_row_lacks_loses_no_row_between_batches(settings, stray):
    rows = [{"x": "ab"[i % 2]} if i != 20 else stray for i in range(126)]
    labels, times = "ab" * 63, [NOW + i + 1e6 * (i == 20) for i in range(126)]
    r = sg.FeatureRanker(**settings)
    for part in (slice(10), slice(10, 110), slice(110, None)):
        r.update_many(rows[part], labels[part], t=times[part])
    assert r.ranking()[0][:2] == ("x", pytest.approx(r.parent_entropy))


def test_a_refused_row_decides_no_kind_while_others_wait():
    r = sg.FeatureRanker(window=timedelta(minutes=1))
    r.update_many([{"z": 1}] * 2, "ab", t=[1000, 0])
    with pytest.raises(TypeError, match="'z' is numeric"):
        r.update({"x": 1, "z": "text"}, "a", t=0)
    r.update({"x": "text"}, "a", t=1000)
    assert r.n == 2
