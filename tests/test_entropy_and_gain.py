"""Worked examples, rounding traps, and the rules for labels."""

import csv
import math
import random
import subprocess
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

import numpy as np
import oracle
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

import streamgain as sg

WEATHER = Path(__file__).parents[1] / "docs/examples/weather.csv"


def gain_of(table, scale=1):
    tracker = sg.SplitGainTracker()
    for branch, row in enumerate(table):
        for label, weight in enumerate(row):
            tracker.update(branch, label, weight * scale)
    return tracker


def test_information_gain_of_the_worked_examples():
    assert sg.information_gain([1, 1, 0, 0], [1, 1], [0, 0]) == 1.0
    assert sg.information_gain([1, 1, 0, 0], [1, 0], [1, 0]) == 0.0
    assert sg.information_gain([1, 1, 0, 0], [], [1, 0, 1, 0]) == 0.0
    assert sg.information_gain([], [], []) == 0.0
    assert sg.information_gain("abc", "a", "b", iter("c")) == 1.585
    assert sg.information_gain("abc", "a", "b", "c", ndigits=None) == pytest.approx(math.log2(3))


def test_quinlans_weather():
    rows = list(csv.DictReader(WEATHER.read_text().splitlines()))
    play = [row["play"] for row in rows]
    assert round(sg.entropy(play), 4) == 0.9403
    expected = {"outlook": 0.2467, "humidity": 0.1518, "windy": 0.0481, "temperature": 0.0292}
    for attribute, gain in expected.items():
        tracker = sg.SplitGainTracker()
        tracker.update_many([row[attribute] for row in rows], play)
        assert round(tracker.get(), 4) == gain


@pytest.mark.parametrize("classes", [2, 10, 1000])
def test_long_streams_agree_with_scipy_and_scikit_learn(classes):
    rng = np.random.default_rng(classes)
    labels = rng.zipf(1.3, 70_000) % classes
    branches = (labels + rng.integers(3, size=len(labels))) % 7
    h, g = sg.RunningEntropy(base=math.e), sg.SplitGainTracker(base=math.e)
    for index, (branch, label) in enumerate(zip(branches.tolist(), labels.tolist(), strict=True)):
        h.update(label)
        g.update(branch, label)
        if index % 5000 < 20:  # both a cache that is followed and one that lapses
            h.get(), g.get()
    assert h.get() == pytest.approx(stats.entropy(np.bincount(labels)), abs=1e-12)
    assert g.get() == pytest.approx(mutual_info_score(branches, labels), abs=1e-12)
    assert g.parent_entropy - g.conditional_entropy == pytest.approx(g.get(), abs=1e-14)


def test_one_label_or_branch_gives_positive_zero():
    one_branch = gain_of([[0.1, 0.7, 3]])
    scores = [sg.entropy("aaa"), one_branch.get(), one_branch.gain_ratio, gain_of([[3], [5]]).get()]
    assert [repr(score) for score in scores] == ["0.0"] * 4


def test_no_data_scores_zero():
    h, g = sg.RunningEntropy(), sg.SplitGainTracker()
    assert [h.get(), h.normalized, h.perplexity, h.miller_madow, h.n] == [0.0] * 5
    assert [g.get(), g.gain_ratio, g.symmetric_uncertainty, g.evidence()] == [0.0] * 4


def test_independent_branches_gain_nothing():
    assert 0 <= gain_of([[1, 2], [3, 6]]).get() < 1e-12


@pytest.mark.parametrize("scale", [1, 1e9, 1e-9, 0.5])
def test_weights_of_any_scale(scale):
    assert gain_of([[3, 1], [1, 3]], scale).get() == pytest.approx(0.18872187554086714, abs=1e-13)


def test_reverted_fractions_leave_nothing():
    h = sg.RunningEntropy()
    h.update("a", 0.1)
    h.update("a", 0.2)
    h.revert("a", 0.1)
    h.revert("a", 0.2)
    assert (h.counts, h.n) == ({}, 0)


def test_giants_come_and_go_without_disturbing_tiny_weights():
    rng = random.Random(0)
    tiny = [("u", "a", 1e-90), ("u", "b", 3e-90), ("v", "b", 7e-90)]
    giants = [(rng.choice("uv"), rng.choice("ab"), 10 ** rng.uniform(-80, 90)) for _ in range(300)]
    h, g = sg.RunningEntropy(), sg.SplitGainTracker()
    for x, y, w in tiny + giants:
        h.update(y, w), g.update(x, y, w), h.get(), g.get()
    rng.shuffle(giants)
    for x, y, w in giants:
        h.revert(y, w), g.revert(x, y, w), h.get(), g.get()
    assert h.counts == {"a": 1e-90, "b": 3e-90 + 7e-90}
    assert h.miller_madow == pytest.approx(oracle.entropy_scores(tiny)["miller_madow"], abs=1e-12)
    assert g.get() == pytest.approx(oracle.split_scores(tiny)["get"], abs=1e-12)


def test_ratios_hold_when_one_branch_is_vanishingly_light():
    rows = [("u", "a", 1e12), ("v", "b", 1e-9), ("v", "a", 2e-9)]
    g = sg.SplitGainTracker()
    for row in rows:
        g.update(*row)
    for name in ("gain_ratio", "symmetric_uncertainty"):
        assert getattr(g, name) == pytest.approx(oracle.split_scores(rows)[name], abs=1e-12)


def test_labels_are_compared_as_dict_keys():
    assert sg.entropy([7, 7, 7, 2]) == pytest.approx(0.8112781244591328, abs=1e-15)
    assert sg.entropy([1, 1.0, True, np.int64(1)]) == 0.0
    assert sg.entropy([np.False_, np.True_]) == sg.entropy([1, "1"]) == 1.0


@pytest.mark.parametrize(
    ("branches", "labels", "gain"),
    [
        ([1, "1", 1, "1"], [0, 1, 0, 1], 1.0),
        ([-7, -7, 40, 40, 10**12, 10**12], "aabbab", 2 / 3),
        (["u", "v", None, math.nan], "abab", 0.5),
    ],
)
@pytest.mark.parametrize("repeats", [1, 200])
def test_branches_are_never_coerced(branches, labels, gain, repeats):
    loop, batch = sg.SplitGainTracker(), sg.SplitGainTracker()
    for branch, label in zip(branches * repeats, labels * repeats, strict=True):
        loop.update(branch, label)
    batch.update_many(branches * repeats, labels * repeats)
    assert loop == batch
    assert batch.get() == pytest.approx(gain, abs=1e-14)


@pytest.mark.parametrize(
    "missing",
    [None, math.nan, np.float32("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "s"), Decimal("NaN")],
    ids=repr,
)
def test_missing_labels_are_skipped_and_missing_branches_are_one(missing):
    g = sg.SplitGainTracker()
    g.update("u", missing)
    g.update(missing, "a")
    assert (g.skipped, g.counts) == (1, {None: {"a": 1}})
    g.revert("u", missing)
    g.revert(None, "a")
    assert g == sg.SplitGainTracker()


def test_nan_in_an_array_is_skipped():
    h = sg.RunningEntropy()
    h.update_many(np.array([1, 1, np.nan, np.nan]))
    assert (h.get(), h.skipped) == (0.0, 2)


def test_counts_are_rows_not_weights():
    seen = sg.RunningEntropy()
    seen.update_many(["a", "a", "a", "b", None])
    counts = {"a": 3, "b": 1.0, "c": 0, None: np.int64(1)}
    for source in (
        counts,
        Counter(counts),
        list(counts.items()),
        pd.Series([3, 1, 1], [*"ab", None]),
    ):
        assert sg.RunningEntropy.from_counts(source) == seen


def test_a_table_starts_from_any_shape_of_group_by():
    frame = pd.DataFrame({"x": list("uuvv"), "y": list("abbb")})
    seen = sg.SplitGainTracker()
    seen.update_many(frame.x, frame.y)
    for source in (
        {"u": {"a": 1, "b": 1}, "v": {"b": 2}},
        [("u", "a", 1), ("u", "b", 1), ("v", "b", 2)],
        frame.groupby(["x", "y"]).size(),
        pl.from_pandas(frame).group_by("x", "y").len(),
    ):
        assert sg.SplitGainTracker.from_counts(source) == seen


def test_importing_loads_no_heavy_library():
    code = "import sys, streamgain; streamgain.entropy(range(999)); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"river", "scipy", "pandas", "polars", "pyarrow", "narwhals"} & set(loaded)
