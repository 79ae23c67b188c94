"""Adjusted gain and evidence against independent computations."""

import math
from itertools import product

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster._expected_mutual_info_fast import expected_mutual_information

import streamgain as sg

TABLES = st.integers(2, 4).flatmap(
    lambda classes: st.lists(
        st.lists(st.integers(1, 60), min_size=classes, max_size=classes), min_size=2, max_size=5
    )
)


def tracker_of(table, **settings):
    counts = {branch: dict(enumerate(row)) for branch, row in enumerate(table)}
    return sg.SplitGainTracker.from_counts(counts, **settings)


def scikit_learns_adjusted_gain(table):
    table = np.array(table)
    chance = expected_mutual_information(table, int(table.sum()))
    return (mutual_info_score(None, None, contingency=table) - chance) / math.log(2)


@given(TABLES)
def test_adjusted_gain_agrees_with_scikit_learn(table):
    expected = scikit_learns_adjusted_gain(table)
    assert tracker_of(table).adjusted_gain() == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize(
    "table",
    [
        [[9000, 1], [2, 0]],
        [[500_000, 499_000], [499_000, 500_000]],
        [[2500, 22_500], [22_000, 203_000]],
        np.random.default_rng(0).poisson(0.7, (300, 20)).tolist(),
    ],
    ids=["lopsided", "large", "just large", "sparse"],
)
def test_adjusted_gain_of_unusual_tables(table):
    expected = scikit_learns_adjusted_gain(table)
    assert tracker_of(table).adjusted_gain() == pytest.approx(expected, abs=2e-11)


def test_adjusted_gain_follows_the_base_and_evidence_does_not():
    bits, nats = (tracker_of([[30, 10], [10, 30]], base=base) for base in (2, math.e))
    assert nats.adjusted_gain() == pytest.approx(bits.adjusted_gain() * math.log(2))
    assert nats.evidence() == bits.evidence()


@given(TABLES)
def test_evidence_agrees_with_its_definition(table):
    assert tracker_of(table).evidence() == pytest.approx(oracle.evidence(table), abs=1e-9)


def test_known_evidence():
    assert tracker_of([[30, 10], [10, 30]]).evidence() == pytest.approx(5.814969, abs=1e-6)
    three = [[90, 5, 5], [5, 90, 5], [30, 30, 40]]
    assert tracker_of(three).evidence() == pytest.approx(104.825830, abs=1e-6)


def test_weights_count_as_the_fewest_rows_that_any_class_or_branch_allows():
    g = sg.SplitGainTracker()
    g.update_many("u" * 40 + "v" * 40, "a" * 30 + "b" * 10 + "a" * 10 + "b" * 30)
    g.update_many("uu", "cc", w=5)
    expected = oracle.evidence([[6, 2, 2], [2, 6, 0]])
    assert g.evidence() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("settings", [{}, {"half_life": 100}], ids=str)
@pytest.mark.parametrize("weighted", [False, True])
def test_an_id_is_no_better_than_chance(settings, weighted):
    rng = np.random.default_rng(0)
    g = sg.SplitGainTracker(**settings)
    g.update_many(
        range(500), rng.integers(3, size=500), w=rng.exponential(size=500) if weighted else None
    )
    assert g.get() > 1.5
    assert g.adjusted_gain() == pytest.approx(0, abs=1e-12)
    assert g.evidence() < 1e-6 or weighted or settings


def test_weighted_noise_has_no_adjusted_gain_on_average():
    rng = np.random.default_rng(1)
    gains = []
    for _ in range(60):
        g = sg.SplitGainTracker()
        g.update_many(rng.integers(20, size=400), rng.integers(2, size=400), w=rng.poisson(2, 400))
        gains.append((g.get(), g.adjusted_gain()))
    raw, adjusted = np.mean(gains, axis=0)
    assert abs(adjusted) < raw / 8


def test_the_series_for_large_cells_agrees_with_the_whole_sum():
    table = np.array([[2500, 22_500], [22_500, 202_500]])
    expected = 0
    for drawn, marked in product(table.sum(axis=1), table.sum(axis=0)):
        hits = np.arange(1, min(drawn, marked) + 1)
        chances = stats.hypergeom.pmf(hits, table.sum(), marked, drawn)
        ratio = hits * table.sum() / (drawn * marked)
        expected += chances @ (
            hits * np.log2(ratio) - (hits - drawn * marked / table.sum()) / math.log(2)
        )
    adjusted = tracker_of(table.tolist()).adjusted_gain()
    assert adjusted == pytest.approx(-expected / table.sum(), abs=1e-12)


def test_decay_scores_as_explicit_weights_do_just_after_a_rescale():
    branches, labels = np.random.default_rng(2).integers(2, size=(2, 330))
    faded, weighted = sg.SplitGainTracker(half_life=10), sg.SplitGainTracker()
    faded.update_many(branches, labels)
    weighted.update_many(branches, labels, w=2 ** (np.arange(-329, 1) / 10))
    assert faded.evidence() == pytest.approx(weighted.evidence(), abs=1e-9)
    assert faded.adjusted_gain() == pytest.approx(weighted.adjusted_gain(), abs=1e-9)
