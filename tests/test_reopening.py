"""Thresholds on a feature whose values settle inside an old bucket."""

import copy
import json
import math

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score
from test_threshold import filled, looped

import streamgain as sg

SCALE = 1 if sg.COMPILED else 5  # uncompiled, the same streams are shorter, in fewer buckets
BINS = 1024 // SCALE


def settling(seed, wide=5000, narrow=95_000):
    rng = np.random.default_rng(seed)
    wide, narrow = wide // SCALE, narrow // SCALE
    values = np.append(rng.normal(20, 30, wide), rng.normal(21.3, 0.02, narrow))
    later = (values[wide:] > 21.3) ^ (rng.random(narrow) < 0.05)
    return values, np.append(rng.random(wide) < 0.5, later)


def assert_truthful(cut, values, labels, w=None, slack=1e-9):
    """No more than `uncertain` is in the wrong branch, and that is at most 2% of the total."""
    w = np.ones(len(values)) if w is None else w
    left = values <= (math.inf if cut.threshold is None else cut.threshold)
    wrong = sum(abs(cut.left.get(y, 0) - w[left & (labels == y)].sum()) for y in set(labels))
    assert wrong <= cut.uncertain + slack * w.sum()
    assert cut.uncertain <= 0.02 * w.sum() * (1 + 1e-9)
    assert sum(cut.left.values()) + sum(cut.right.values()) == pytest.approx(w.sum())


@pytest.mark.parametrize("seed", range(12 if sg.COMPILED else 1))
@pytest.mark.parametrize("way", ["loop", "batch", "merge"])
def test_the_new_threshold_is_found(seed, way):
    values, labels = settling(seed)
    if way == "merge":
        parts = zip(np.split(values, 20), np.split(labels, 20), strict=True)
        tracker = sum(filled(*part, max_bins=BINS) for part in parts)
    else:
        tracker = (looped if way == "loop" else filled)(values, labels, max_bins=BINS)
    cut, exact = tracker.best(), mutual_info_score(values <= 21.3, labels) / math.log(2)
    assert cut.gain == pytest.approx(exact, abs=0.01 * SCALE)
    assert len(tracker.to_dict()["counts"]["values"]["buckets"]) <= BINS
    assert_truthful(cut, values, labels)


def test_under_decay_old_buckets_fade_with_their_rows():
    values, labels = settling(0, narrow=25_000)
    few, settings = np.round(values, 2), {"half_life": 50 / SCALE, "max_bins": 64}
    few[: 5000 // SCALE] = values[: 5000 // SCALE]
    old = looped(few, labels, **settings).best()
    new = looped(few[-10_000 // SCALE :], labels[-10_000 // SCALE :], **settings).best()
    assert (old.threshold, old.exact, old.uncertain) == (new.threshold, True, 0)
    assert old.gain == pytest.approx(new.gain, abs=1e-12)


def test_a_cut_that_is_too_uncertain_is_not_made():
    values, labels = settling(1, narrow=1000)
    assert_truthful(looped(values, labels, max_bins=64).best(), values, labels)


@pytest.mark.parametrize("seed", range(6 if sg.COMPILED else 1))
@pytest.mark.parametrize("weights", [[1.0], [1.0, 2.0], np.linspace(0.5, 2, 997)])
def test_a_wandering_feature_stays_truthful_through_saves_merges_and_reverts(seed, weights):
    rng, rows = np.random.default_rng(seed), 12_000 // SCALE
    spreads = np.repeat([30, 1, 0.03, 1e-3, 5, 0.01], rows // 6)
    values = 21.3 + spreads * rng.normal(size=rows)
    labels, w = (values > 21.3) ^ (rng.random(rows) < 0.1), rng.choice(weights, rows)
    halves = [sg.ThresholdGainTracker(max_bins=400) for _ in "ab"]
    for row in range(rows):
        halves[row // 500 % 2].update(values[row], labels[row], w[row])
    tracker = sum(half.from_dict(json.loads(json.dumps(half.to_dict()))) for half in halves)
    assert tracker.to_dict()["counts"]["values"]["strays"]
    order = rng.permutation(rows) if seed % 2 else np.arange(rows)
    for done, row in enumerate(order):
        if done % (rows // 12) == 0:
            held = order[done:]
            slack = 0.02 if done and len(weights) > 2 else 1e-9  # it is then an estimate
            assert_truthful(copy.copy(tracker).best(), values[held], labels[held], w[held], slack)
        tracker.revert(values[row], labels[row], w[row])
    assert (tracker.n, tracker.to_dict()["counts"]["values"]["strays"]) == (0, [])
