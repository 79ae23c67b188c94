"""Ranking features, and deciding when to split."""

import copy
import math
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from test_entropy_and_gain import WEATHER

import streamgain as sg


def filled(frame, y, w=None, **settings):
    ranker = sg.FeatureRanker(**settings)
    ranker.update_many(frame, y, w)
    return ranker


def names(ranking):
    return [score.feature for score in ranking]


def mixed(rows, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    frame = {
        "signal": np.where(rng.random(rows) < 0.2, 1 - y, y).astype(str),
        "size": np.round(y + rng.normal(size=rows), 1),
        "noise": rng.integers(5, size=rows),
        "flag": rng.random(rows) < 0.5,
    }
    return frame, y


def test_outlook_ranks_first_with_or_without_an_id():
    frame = pd.read_csv(WEATHER)
    play = frame.pop("play")
    assert names(filled(frame, play).ranking())[:2] == ["outlook", "humidity"]
    ranker = filled(frame.assign(id=range(14)), play, nominal=["id"])
    by_gain = ranker.ranking(by="gain")[0]
    assert (by_gain.feature, round(by_gain.gain, 4), by_gain.n_values) == ("id", 0.9403, 14)
    assert by_gain.adjusted_gain == pytest.approx(0, abs=1e-12)
    assert names(ranker.ranking())[0] == "outlook"
    assert names(ranker.ranking())[-1] == names(ranker.ranking(by="evidence"))[-1] == "id"


def test_scores_are_those_of_the_single_trackers_less_the_cut_penalty():
    frame, y = mixed(500)
    scores = {score.feature: score for score in filled(frame, y).ranking(max_cuts=1)}
    size, signal = scores["size"], scores["signal"]
    nominal, cut = sg.SplitGainTracker(), sg.SplitGainTracker()
    nominal.update_many(frame["signal"], y)
    cut.update_many(frame["size"] <= size.threshold, y)
    expected = (nominal.get(), nominal.adjusted_gain(), nominal.gain_ratio, nominal.evidence())
    assert signal[1:7] == pytest.approx((*expected, None, 2))
    cuts = len(set(frame["size"])) - 1
    assert size.adjusted_gain == pytest.approx(cut.adjusted_gain() - math.log2(cuts) / 500)
    assert size.evidence == pytest.approx(cut.evidence() - math.log(cuts))
    assert (scores["flag"].threshold, scores["noise"].n_values) == (None, 5)


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
@pytest.mark.parametrize("settings", [{}, {"window": 100}], ids=str)
def test_frames_and_batches_give_the_loops_result(make, settings):
    frame, y = mixed(600)
    loop, batches = sg.FeatureRanker(**settings), sg.FeatureRanker(**settings)
    for x, label in zip(pd.DataFrame(frame).to_dict("records"), y, strict=True):
        loop.update(x, label)
    for start in range(0, 600, 30):
        part = {name: column[start : start + 30] for name, column in frame.items()}
        batches.update_many(make(part), y[start : start + 30])
    assert filled(make(frame), y, **settings) == batches == loop
    assert batches.check_split() == loop.check_split()


def test_a_2d_array_names_its_features_by_position():
    ranking = filled(np.array([[5.0, 1], [5, 2]]), "ab").ranking(by="gain")
    assert [(score.feature, score.threshold) for score in ranking] == [(1, 1.5), (0, None)]


@pytest.mark.parametrize("settings", [{}, {"window": 4}], ids=str)
def test_categorical_numbers_get_a_branch_each(settings):
    frame = pd.DataFrame({"zip": pd.Categorical([1, 2, 3, 2])})
    ranker = copy.copy(filled(frame, "abab", **settings))
    assert (ranker.ranking()[0].threshold, ranker.ranking()[0].gain) == (None, 1.0)


def test_an_absent_feature_is_a_branch():
    ranker = filled([{"w": 1}, {"w": 1}, {}, {}] * 20, [1, 1, 0, 0] * 20)
    decision = ranker.check_split()
    assert (decision.feature, decision.gain, decision.threshold) == ("w", pytest.approx(1), None)
    assert decision.branches == {"left": {1: 40}, None: {0: 40}}
    assert [decision.branch_of(x) for x in ({"w": 1}, {})] == ["left", None]


def test_constant_and_always_missing_features_never_split():
    ranker = filled({"same": [1] * 9000, "gone": [None] * 9000}, [0, 1] * 4500)
    assert [score.gain for score in ranker.ranking()] == [0.0, 0.0]
    assert not ranker.check_split(delta=0.99).should_split
    assert not ranker.hoeffding_check(tau=10).should_split
    assert (
        sg.FeatureRanker().check_split().feature
        is sg.FeatureRanker().hoeffding_check().feature
        is None
    )


def test_ties_do_not_depend_on_the_order_of_keys():
    column, y = list("uv" * 50), list("ab" * 50)
    for keys in (["b", 1, "a"], ["a", "b", 1], [1, "a", "b"]):
        ranker = filled(dict.fromkeys(keys, column), y)
        assert names(ranker.ranking()) == ["a", "b", 1]
        assert ranker.check_split().feature == ranker.hoeffding_check().feature == "a"


@pytest.mark.parametrize("rows", [20, 1000])
def test_a_feature_past_max_categories_is_listed_last_with_no_scores(rows):
    frame = {"id": [str(i) for i in range(rows)], "ten": [str(i % 10) for i in range(rows)]}
    ranker = filled(frame, [i % 2 for i in range(rows)], max_categories=10)
    ranker.update({"id": "x", "ten": "0"}, 0)
    ranker.revert({"id": "x", "ten": "0"}, 0)
    ranker = ranker + sg.FeatureRanker(max_categories=10)
    assert ranker.ranking()[0].n_values == 10
    assert ranker.ranking()[1] == ("id", None, None, None, None, None, None, [])
    assert ranker.hoeffding_check().feature == "ten"
    assert "'11'" not in str(ranker.to_dict())


def test_the_evidence_rule_splits_at_features_over_delta():
    ranker = filled(*mixed(100))
    evidence = ranker.ranking(by="evidence")[0].evidence
    assert ranker.check_split(delta=4.01 * math.exp(-evidence)).should_split
    waiting = ranker.check_split(delta=3.99 * math.exp(-evidence))
    assert not waiting.should_split
    assert f"evidence {evidence:.2f}" in waiting.reason


def test_min_gain_is_in_adjusted_gain():
    ranker = filled(*mixed(2000))
    best = ranker.ranking()[0]
    assert ranker.check_split(min_gain=best.adjusted_gain - 1e-6).feature == best.feature
    decision = ranker.check_split(min_gain=best.adjusted_gain + 1e-6)
    assert not decision.should_split
    assert "min_gain" in decision.reason


def test_the_classic_rule():
    ranker = filled(*mixed(2000))
    first, second = (score.gain for score in ranker.ranking("gain", max_cuts=1)[:2])
    delta = math.exp(-2 * 2000 * (first - second) ** 2)
    assert ranker.hoeffding_check(delta * 1.01, tau=0).should_split
    assert not ranker.hoeffding_check(delta * 0.99, tau=0).should_split
    assert ranker.hoeffding_check(delta * 0.99, tau=1.01 * (first - second)).should_split


@pytest.mark.parametrize("settings", [{}, {"window": 150}, {"half_life": 10}], ids=str)
def test_skipping_stragglers_never_changes_a_decision(settings):
    rng = np.random.default_rng(0)
    ranker = sg.FeatureRanker(**settings)
    for step in range(60):
        y = rng.integers(2, size=20)
        frame = {name: rng.normal(size=20) + 3 * y * (name == step // 15) for name in range(4)}
        ranker.update_many(frame, y)
        fresh = copy.copy(ranker)
        assert ranker.hoeffding_check().feature == fresh.ranking("gain", max_cuts=1)[0].feature
        most = max(fresh.ranking(), key=lambda score: score.evidence)
        assert ranker.check_split().feature == most.feature


@pytest.mark.parametrize("weights", [None, "bagging", "class"])
def test_noise_rarely_splits_however_often_it_is_checked(weights):
    rng = np.random.default_rng(0)
    splits = 0
    for _ in range(20):
        ranker = sg.FeatureRanker(nominal=["few", "many"], max_bins=64)
        for _ in range(12):
            y = rng.random(100) < 0.1
            frame = {
                "few": rng.integers(3, size=100),
                "many": rng.integers(50, size=100),
                "real": rng.random(100),
            }
            w = {None: None, "bagging": rng.poisson(6, 100), "class": 1 + 49 * y}[weights]
            ranker.update_many(frame, y, w)
            if ranker.check_split(delta=0.05):
                splits += 1
                break
    assert splits <= 1


def test_junk_never_wins_the_split_from_a_real_feature():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1500)
    real = np.where(rng.random(1500) < 0.316, 1 - y, y)
    frame = {
        "real": real,
        "junk": rng.integers(100, size=1500),
        "user": rng.zipf(1.2, 1500),
        "id": np.arange(1500),
    }
    ranker = filled(frame, y, nominal=frame)
    assert ranker.ranking(by="gain")[0].feature == "id"
    assert ranker.check_split().should_split
    assert ranker.check_split().feature == "real"


def test_a_window_keeps_its_own_copy_of_each_row():
    ranker, x = sg.FeatureRanker(window=2), {}
    for value in "uvw":
        x["f"] = value
        ranker.update(x, value)
    assert ranker.hoeffding_check().branches == {"v": {"v": 1}, "w": {"w": 1}}


def test_a_cut_with_one_long_faded_side():
    ranker = sg.FeatureRanker(half_life=timedelta(minutes=1))
    for value, label, t in [(2.0, 1, 9000), (2.0, 1, 9042), (1.0, 0, 0)]:
        ranker.update({"a": value}, label, t=t)
    [score] = ranker.ranking()
    assert (score.threshold, score.gain_ratio) == (1.5, pytest.approx(1))


@pytest.mark.parametrize("values", [["x", 1, 2, "y"], ["x", 1, 2, 3]])
def test_a_feature_keeps_its_kind_through_a_windowed_batch(values):
    rows = [{"a": value} for value in values]
    loop = sg.FeatureRanker(window=3)
    for x, y in zip(rows, "abab", strict=True):
        loop.update(x, y)
    assert filled(rows, "abab", window=3) == loop


def test_a_windowed_feature_is_scored_again_once_its_values_are_few():
    ranker = sg.FeatureRanker(window=6, max_categories=5)
    for values, n_values in [("uvwxyz", None), ("ababab", 2)]:
        for value in values:
            ranker.update({"a": value}, value)
        assert ranker.ranking()[0].n_values == n_values


def test_features_may_have_any_name():
    frame = pd.DataFrame({"column_names": ["categorical"] * 2, "categorical": [1.0, 2.0]})
    ranker = filled(frame, "ab")
    ranker.update(frame.iloc[0], "a")
    assert names(ranker.ranking(by="gain")) == ["categorical", "column_names"]


def test_a_revert_can_bring_a_straggler_to_the_front():
    ranker = filled(
        {"steady": list("uuuvvvvu" * 10), "late": list("uuuuvvvv" * 10)}, "aaaabbbb" * 10
    )
    spoilers = [({"steady": "uv"[y == "b"], "late": "uv"[y == "a"]}, y) for y in "ab" * 40]
    for row in spoilers:
        ranker.update(*row)
    assert ranker.ranking()[0].feature == "steady"
    for row in spoilers:
        ranker.revert(*row)
    assert ranker.check_split().feature == "late"


def test_the_hoeffding_bound_widens_with_the_classes():
    ranker = filled({"x": list("uuvv" * 25)}, "abcd" * 25)
    bound = 2 * math.sqrt(math.log(1e7) / 200)
    assert f"bound {bound:.4g}" in ranker.hoeffding_check().reason


@pytest.mark.parametrize(
    "values", [("n/a", 1.0, 2.0, 3.0, 4.0), (0.0, "u", "v", "w", "x"), (0.0, True, 2.0, 3.0, 4.0)]
)
@pytest.mark.parametrize("forgetting", [{"window": 4}, {"window": timedelta(seconds=4)}], ids=str)
def test_a_feature_that_leaves_the_window_amid_a_batch_comes_back_as_another_kind(
    values, forgetting
):
    rows = [{"x": values[0]}, {}, {}, {}, {}] + [{"x": value} for value in values[1:]]
    loop, batch = sg.FeatureRanker(**forgetting), sg.FeatureRanker(**forgetting)
    for t, (x, y) in enumerate(zip(rows, "aaaaaabab", strict=True)):
        loop.update(x, y, t=t)
    batch.update_many(rows, "aaaaaabab", t=range(9))
    assert batch == loop
    assert batch.ranking()[0].gain == pytest.approx(0.311 if values[0] else 1, abs=1e-3)


def test_a_row_goes_to_the_branch_that_counted_it():
    values = np.array([16777218, 16777220], np.float32)
    decision = filled({"x": values}, "ab").hoeffding_check()
    assert [decision.branch_of({"x": value}) for value in values] == ["left", "right"]


def test_an_overflow_fades_with_its_rows():
    settings = {"half_life": 2, "max_categories": 5}
    ranker = filled({"x": list("abcdefgh")}, "abababab", **settings)
    assert ranker.ranking()[0].gain is None
    later = {"x": list("uvv" * 200)}, "abb" * 200
    ranker = copy.copy(ranker)
    ranker.update_many(*later)
    [score], [expected] = ranker.ranking(), filled(*later, **settings).ranking()
    assert score[:7] == pytest.approx(expected[:7])


def test_a_new_label_inherits_nothing_from_the_one_whose_slot_it_takes():
    ranker = filled([{}] * 602, [*range(200)] * 3 + ["a", "b"])
    ranker.ranking()
    for label in [*range(200)] * 3:
        ranker.revert({}, label)
    for _ in range(1000):  # until a sweep
        ranker.update({}, 0), ranker.revert({}, 0)
    for labels in range(3, 300):
        assert ranker.parent_entropy == pytest.approx(math.log2(labels - 1))
        ranker.update({}, -labels)


def test_a_missing_value_may_be_reverted_as_an_absent_one():
    ranker = filled([{"x": None}], "a")
    ranker.revert({}, "a")
    assert copy.copy(ranker).n == 0
