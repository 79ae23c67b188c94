"""Accuracy (bits of error against 60-digit arithmetic, or of gain lost)"""

import sys
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from measure import report

import streamgain as sg

sys.path.append(str(Path(__file__).parents[1]))
import oracle
from test_threshold import SHAPES, filled, looped

STEPS = 10**8
BLOCK = 100_000


def error(h, g, rows):
    exact = oracle.split_scores(rows)
    return float(max(abs(h.get() - exact["parent_entropy"]), abs(g.get() - exact["get"])))


def block(rng, weighted):
    x = rng.integers(5, size=BLOCK)
    y = (x + rng.zipf(2, BLOCK)) % 10
    w = 10 ** rng.uniform(-9, 12, BLOCK) if weighted else np.ones(BLOCK)
    return list(zip(x.tolist(), y.tolist(), w.tolist(), strict=True))


def updates_and_reverts(steps, weighted):
    """Blocks of rows come and go over a few light ones that stay, with a read at each step."""
    rng, h, g = np.random.default_rng(0), sg.RunningEntropy(), sg.SplitGainTracker()
    staying = [(x, y, 1e-9 if weighted else 1.0) for x, y, _ in block(rng, False)[:50]]
    rows = staying + block(rng, weighted)
    for _ in range(steps // (2 * BLOCK) + 1):
        for x, y, w in rows:
            h.update(y, w), g.update(x, y, w), h.get(), g.get()
        rows = rows[-BLOCK:]
        for x, y, w in rows:
            h.revert(y, w), g.revert(x, y, w), h.get(), g.get()
        rows = block(rng, weighted)
    return error(h, g, staying)


def forgetting(setting):
    rng = np.random.default_rng(0)
    h, g = sg.RunningEntropy(**{setting: 1000}), sg.SplitGainTracker(**{setting: 1000})
    for _ in range(STEPS // BLOCK):
        rows = block(rng, False)
        for x, y, _ in rows:
            h.update(y), g.update(x, y), h.get(), g.get()
    weights = Counter()
    for age, (x, y, _) in enumerate(reversed(rows)):
        weights[x, y] += (
            age < 1000 if setting == "window" else 2 ** (-oracle.mpmath.mpf(age) / 1000)
        )
    return error(h, g, [(x, y, w) for (x, y), w in weights.items()])


def gain_lost(shape, order, noise, rows=200_000):
    rng = np.random.default_rng(31)
    values = SHAPES[shape](rng, rows)
    if order != "shuffled":
        values.sort()
    labels = (values > np.quantile(values, rng.uniform(0.2, 0.8))) ^ (rng.random(rows) < noise)
    if order == "8 shards":
        mixed = np.array_split(rng.permutation(rows), 8)
        tracker = sum(looped(values[shard], labels[shard]) for shard in mixed)
    else:
        tracker = looped(values, labels)
    return filled(values, labels, max_bins=None).get() - tracker.get()


def run():
    for order, noise in product(("shuffled", "sorted", "8 shards"), (0.1, 0)):
        worst = max(gain_lost(shape, order, noise) for shape in SHAPES)
        report(
            f"lost to buckets, worst of 5 shapes, {order}, {noise:.0%} noise", worst, at_most=0.01
        )
    report("after 10^8 updates and reverts", updates_and_reverts(STEPS, False), at_most=1e-12)
    report(
        "after 10^6 with weights from 1e-9 to 1e12", updates_and_reverts(10**6, True), at_most=1e-9
    )
    for setting in ("window", "half_life"):
        report(f"after 10^8 rows through a {setting} of 1,000", forgetting(setting), at_most=1e-12)
