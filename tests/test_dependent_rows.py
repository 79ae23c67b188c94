"""The split check on rows that come in runs. tests/benchmarks/dependent_rows.py has long runs."""

import copy
import json
import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from benchmarks.streams import MORE_UNRELATED, UNRELATED, rows_to_split, steady, walk

import streamgain as sg

compiled_only = pytest.mark.skipif(not sg.COMPILED, reason="slow uncompiled")


def ranked(frame, y, **settings):
    ranker = sg.FeatureRanker(**settings)
    ranker.update_many(frame, y)
    return ranker


def evidence(ranker):
    return {score.feature: score.evidence for score in ranker.ranking()}


def slow_table(seed, size=3000):
    """Features of each kind, and a label, all slow and all unrelated."""
    rng = np.random.default_rng(seed)
    frame = {
        "level": walk(rng, size),
        "state": np.array([*"abc"])[steady(rng, [1 / 3] * 3, size, 0.997)],
        "sensor": np.where(steady(rng, [0.5, 0.5], size, 0.997), np.nan, rng.random(size)),
    }
    return pd.DataFrame(frame), steady(rng, [0.5, 0.5], size, 0.997)


def real_table(seed, size):
    """Independent rows, whose label depends on the features."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=size)
    frame = {
        "level": y + rng.normal(size=size),
        "state": np.where(rng.random(size) < 0.3, y, rng.integers(3, size=size)).astype(str),
        "sensor": np.where(rng.random(size) < y / 4, np.nan, rng.random(size)),
    }
    return pd.DataFrame(frame), y


def test_unrelated_series_do_not_split_and_the_reason_names_the_setting():
    frame, y = slow_table(0)
    ranker, plain = ranked(frame, y), ranked(frame, y, independent=True)
    assert min(evidence(plain).values()) > 15
    assert max(evidence(ranker).values()) < 3
    assert plain.check_split()
    assert not ranker.check_split()
    assert "independent=True" in ranker.check_split().reason
    assert [s.gain for s in ranker.ranking()] == [s.gain for s in plain.ranking()]


def test_rows_that_are_logged_twice_count_once():
    x, y = MORE_UNRELATED["each row logged twice"](np.random.default_rng(0), 4000)
    assert rows_to_split(x, y, independent=True)
    assert not rows_to_split(x, y)


def test_the_reason_blames_the_order_only_when_that_holds_the_split_back():
    y = np.arange(400) // 50 % 2
    assert "independent" not in ranked({"x": np.arange(400) // 27 % 2}, y).check_split().reason


@compiled_only
@pytest.mark.parametrize(
    "name", [*UNRELATED, "a sensor with outages", "a walk with stray -9999s", "session IDs"]
)
def test_about_delta_of_unrelated_pairs_ever_split(name):
    rng, draw = np.random.default_rng(1), (UNRELATED | MORE_UNRELATED)[name]
    # A rate of 0.05 passes 7 of 60 once in a hundred.
    assert sum(rows_to_split(*draw(rng, 4000), 0.05) is not None for _ in range(60)) <= 7


@pytest.mark.parametrize("size", [60, 500, 6000])
@pytest.mark.parametrize("by_class", [False, True])
def test_independent_rows_keep_the_tables_own_evidence(size, by_class):
    frame, y = real_table(2, size)
    order = np.argsort(y, kind="stable") if by_class else np.arange(size)
    frame, y = frame.iloc[order], y[order]
    table = sg.SplitGainTracker()
    table.update_many(frame["state"], y)
    found = evidence(ranked(frame, y))
    assert found == evidence(ranked(frame, y, independent=True))
    assert found["state"] == pytest.approx(table.evidence())


@compiled_only
@pytest.mark.parametrize(("classes", "size"), [(2, 2000), (20, 2000), (5, 50_000)])
def test_sorting_by_class_seldom_costs_a_split(classes, size):
    rng, lost = np.random.default_rng(8), 0
    for _ in range(100):
        y = np.sort(rng.integers(classes, size=size))
        lost += not ranked({"x": rng.normal(size=size) + 2 * y / classes}, y).check_split()
    assert lost <= 2


def test_a_split_names_the_stronger_feature_that_the_order_held_back():
    rng = np.random.default_rng(9)
    trend = np.arange(2000)
    y = trend + rng.normal(scale=100, size=2000) > 1000
    decision = ranked({"trend": trend, "hint": y + rng.normal(size=2000)}, y).check_split()
    assert (decision.should_split, decision.feature) == (True, "hint")
    assert "independent=True 'trend' would lead" in decision.reason


def test_a_real_feature_still_splits_when_the_label_comes_in_runs():
    rng = np.random.default_rng(3)
    y = steady(rng, [0.5, 0.5], 5000, 0.98)
    x = y + rng.normal(size=5000)
    assert rows_to_split(x, y) <= 1.5 * rows_to_split(x, y, independent=True)


@pytest.mark.parametrize("table", [slow_table, real_table])
@pytest.mark.parametrize("settings", [{}, {"window": 700}, {"half_life": 300}])
def test_batches_and_restores_give_the_loops_evidence(table, settings):
    frame, y = table(4, 1500)
    loop, parted = (sg.FeatureRanker(max_bins=None, **settings) for _ in range(2))
    for x, label in zip(frame.to_dict("records"), y.tolist(), strict=True):
        loop.update(x, label)
    for start in range(0, len(y), 333):
        parted.update_many(frame[start : start + 333], y[start : start + 333])
        parted = sg.FeatureRanker.from_dict(json.loads(json.dumps(parted.to_dict())))
        parted = pickle.loads(pickle.dumps(parted))
    assert parted.to_dict()["order"]["counters"] == loop.to_dict()["order"]["counters"]
    assert evidence(parted) == pytest.approx(evidence(loop), abs=1e-6)


@compiled_only
def test_a_late_change_in_a_long_calm_stream_is_allowed_for():
    rng = np.random.default_rng(5)
    y = np.append(rng.random(60_000) < 0.5, rng.random(20_000) < 0.9)
    frame = {"level": np.arange(80_000) / 40_000 + rng.normal(size=80_000)}
    loop = sg.FeatureRanker()
    for value, label in zip(frame["level"].tolist(), y.tolist(), strict=True):
        loop.update({"level": value}, label)
    assert ranked(frame, y, independent=True).check_split()
    assert not loop.check_split()
    assert not ranked(frame, y).check_split()


@pytest.mark.parametrize("parts", [2, 10])
def test_merged_parts_keep_their_allowance(parts):
    def merged(frame, y):
        cuts = np.array_split(np.arange(len(y)), parts)
        return sum(ranked(frame.iloc[rows], y[rows], max_bins=None) for rows in cuts)

    frame, y = slow_table(0)
    assert merged(frame, y) == ranked(frame, y, max_bins=None)
    assert not merged(frame, y).check_split(0.01)
    frame, y = real_table(6, 3000)
    plain = ranked(frame, y, max_bins=None, independent=True)
    assert evidence(merged(frame, y)) == pytest.approx(evidence(plain))


def test_a_revert_leaves_the_allowance():
    frame, y = slow_table(0)
    ranker = ranked(frame, y)
    before = copy.copy(ranker)
    ranker.revert(frame.iloc[-1].to_dict(), y[-1])
    assert ranker.to_dict()["order"] == before.to_dict()["order"]
    assert not ranker.check_split()


@pytest.mark.parametrize("settings", [{"window": 300}, {"half_life": 100}])
def test_forgetting_fades_the_allowance(settings):
    old, new = slow_table(0, 1000), real_table(7, 5000)
    frame, y = pd.concat([old[0], new[0]]), np.append(old[1], new[1])
    plain = ranked(frame, y, independent=True, **settings)
    assert evidence(ranked(frame, y, **settings)) == evidence(plain)


def test_a_window_spends_delta_over_the_whole_stream():
    ranker, spent = sg.FeatureRanker(window=50), 0.0
    for _ in range(40):
        ranker.update_many({"x": np.arange(50)}, np.arange(50) % 2)
        spent += math.exp(-ranker.evidence_needed(0.05))
    assert 0.048 < spent <= 0.05
    assert copy.copy(ranker).evidence_needed() == ranker.evidence_needed()


def test_a_ranker_of_format_1_starts_to_allow_for_order():
    saved = Path(__file__).with_name("fixtures") / "format-1/ranker-cumulative.json"
    ranker = sg.FeatureRanker.from_dict(json.loads(saved.read_text()))
    frame, y = slow_table(0)
    ranker.update_many({"size": frame["level"]}, y, w=1e9)
    assert evidence(ranker)["size"] < 5


def test_independent_is_a_truth_value():
    with pytest.raises(TypeError, match="independent must be True or False"):
        sg.FeatureRanker(independent="yes")


@pytest.mark.skipif(not sg.COMPILED, reason="too slow uncompiled")
def test_fewer_rows_are_followed_only_while_the_labels_look_independent():
    labels, samples = np.random.default_rng(0).integers(2, size=500_000), []
    for y in (labels, labels[:250_000].repeat(2)):
        ranker = sg.FeatureRanker()
        ranker.update_many({"x": labels}, y)
        samples.append(ranker.to_dict()["order"]["sample"])
    assert samples[0] < 0.01 < samples[1]
