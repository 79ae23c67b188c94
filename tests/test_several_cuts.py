"""A numeric feature is ranked on its best set of cuts."""

import math
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

import streamgain as sg


def score(x, y, w=None, max_cuts=None, **settings):
    ranker = sg.FeatureRanker(**{"independent": True} | settings)
    ranker.update_many({"x": x}, y, w)
    return ranker.ranking(max_cuts=max_cuts)[0]


def gain_at(x, y, thresholds):
    return mutual_info_score(
        np.where(np.isnan(x), -1, np.searchsorted(thresholds, x)), y
    ) / math.log(2)


def test_a_band():
    dose = np.arange(1000) % 100
    ok = (dose >= 40) & (dose < 60)
    band, single = score(dose, ok), score(dose, ok, max_cuts=1)
    assert (band.gain, band.thresholds) == (pytest.approx(0.7219, abs=1e-4), [39.5, 59.5])
    assert band.adjusted_gain == pytest.approx(band.gain - 2 * math.log2(99) / 1000, abs=0.002)
    assert single.gain == pytest.approx(0.171, abs=1e-3)
    assert single.thresholds == [single.threshold] == [band.threshold]


@pytest.mark.parametrize("size", [300, 2000, 30_000])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_cycle_of_ten_periods(size, classes):
    x = np.random.default_rng(0).random(size * (classes - 1))
    y = (x * 10 * classes + 0.3).astype(int) % classes
    found = score(x, y)
    assert found.gain >= 0.9 * sg.entropy(y)
    assert found.gain == pytest.approx(gain_at(x, y, found.thresholds), abs=1e-9)


def test_a_noisy_cycle_with_missing_values():
    rng = np.random.default_rng(1)
    x = rng.random(10_000)
    y = (x * 20).astype(int) % 2 ^ (rng.random(10_000) < 0.2)
    x[::7] = np.nan
    found = score(x, y)
    assert found.thresholds == pytest.approx(np.arange(1, 20) / 20, abs=0.005)
    assert found.gain == pytest.approx(gain_at(x, y, found.thresholds), abs=1e-9)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("max_cuts", [None, 2])
def test_the_cuts_are_the_best_at_their_price(seed, max_cuts):
    rng = np.random.default_rng(seed)
    x = rng.integers(7, size=400).astype(float)
    y = rng.random(400) < rng.random(7)[x.astype(int)]
    price = (math.log(6) + 0.5) / math.log(2) / 400
    sets = [c for k in range(1, (max_cuts or 6) + 1) for c in combinations(np.arange(6) + 0.5, k)]
    merits = {cuts: gain_at(x, y, cuts) - price * len(cuts) for cuts in sets}
    assert tuple(score(x, y, max_cuts=max_cuts).thresholds) == max(merits, key=merits.get)


@pytest.mark.parametrize(
    ("classes", "weighted"), [(2, False), (2, True), (10, False), (100, False)]
)
def test_noise_seldom_gets_a_second_cut_and_never_beats_chance(classes, weighted):
    rng, scores = np.random.default_rng(2), []
    for _ in range(30):
        y = rng.random(1000) < 0.02 if weighted else rng.integers(classes, size=1000)
        scores.append(score(rng.random(1000), y, 1 + 49 * y if weighted else None))
    assert sum(len(found.thresholds) > 1 for found in scores) <= 1
    assert max(found.evidence for found in scores) < math.log(100)


def test_a_row_number_fits_any_runs_but_has_no_evidence():
    y = np.cumsum(np.random.default_rng(3).random(10_000) < 0.003) % 2
    found = score(np.arange(10_000), y, independent=False)
    assert found.gain > 0.8
    assert found.evidence < 3


def test_check_split_makes_one_cut():
    ranker = sg.FeatureRanker(independent=True)
    ranker.update_many({"x": np.arange(300)}, np.arange(300) // 100 % 2)
    assert list(ranker.check_split().branches) == ["left", "right"]
    with pytest.raises(ValueError, match="max_cuts"):
        ranker.ranking(max_cuts=0)
