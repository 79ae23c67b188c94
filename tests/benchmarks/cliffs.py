"""Cliffs (the cost of an input over that of its neighbour)"""

import time
from datetime import timedelta
from functools import partial

import numpy as np
from measure import draw, report, seconds
from rows import update_loop

import streamgain as sg

ROWS = 100_000


def cliff(work, usual, odd, units=1, odd_units=None):
    usual_time, odd_time = seconds(usual, odd)
    usual_ns, odd_ns = usual_time / units * 1e9, odd_time / (odd_units or units) * 1e9
    report(work, odd_ns / usual_ns, at_most=3, note=f"{odd_ns:,.0f} ns; {usual_ns:,.0f}")


def one_more_label(rng):
    values = rng.normal(size=ROWS).tolist()
    for few in (16, 32, 64):
        columns = [draw(classes, ROWS) for classes in (few, few + 1)]
        loops = [partial(update_loop, sg.ThresholdGainTracker, values, ys) for ys in columns]
        cliff(f"threshold update, {few + 1} labels over {few}", *loops, ROWS)
        trackers = [sg.ThresholdGainTracker() for _ in columns]
        for tracker, labels in zip(trackers, columns, strict=True):
            tracker.update_many(values, labels)
        cliff(f"threshold best(), {few + 1} labels over {few}", *(t.best for t in trackers))


def weighted_loop(window, labels, weights):
    h = sg.RunningEntropy(window)
    for label, w in zip(labels, weights, strict=True):
        h.update(label, w)
        h.get()


def lopsided_weights(rng):
    even, lopsided = rng.random(ROWS).tolist(), (rng.beta(0.2, 1, ROWS) + 1e-100).tolist()
    for window in (None, 1000):
        loop = partial(weighted_loop, window, draw(10, ROWS))
        work = f"entropy, Beta(0.2, 1) weights over uniform ones, window {window}"
        cliff(work, partial(loop, even), partial(loop, lopsided), ROWS)


def decay_pauses(rng):
    """The rows that move the landmark are known by their place, so noise cannot pass for them."""
    rows = [dict(enumerate(row)) for row in rng.normal(size=(40_000, 20)).tolist()]
    ranker, times = sg.FeatureRanker(half_life=200), []
    for x, y in zip(rows, draw(2, len(rows)), strict=True):
        start = time.perf_counter()
        ranker.update(x, y)
        times.append(time.perf_counter() - start)
    pauses = times[32 * 200 + 1 :: 32 * 200 + 1]
    note = f"{np.median(pauses) * 1e3:.1f} ms each; a row {np.mean(times) * 1e6:.1f} us"
    share = sum(pauses) / (sum(times) - sum(pauses))
    report("what decay's pauses add, 20 features, half-life 200", share, at_most=0.1, note=note)


def full_window(rng):
    labels = rng.integers(10, size=10**6)
    h = sg.RunningEntropy(window=len(labels))
    h.update_many(labels)
    for name, make in [("an array", np.array), ("an iterator", lambda part: iter(part.tolist()))]:
        feeds = [lambda n=n, make=make: h.update_many(make(labels[:n])) for n in (65_536, 65_537)]
        cliff(f"65,537 rows of {name} over 65,536, into a window of 10^6", *feeds, 65_536)


def merge_all(parts):
    total = sg.RunningEntropy(half_life=timedelta(hours=1))
    for part in parts:
        total.merge(part)


def many_parts():
    parts = [sg.RunningEntropy(half_life=timedelta(hours=1)) for _ in range(2000)]
    for number, part in enumerate(parts):
        part.update_many([(number, k) for k in range(10)], t=1.7e9 + number)
    merges = partial(merge_all, parts[:200]), partial(merge_all, parts)
    cliff("a merge of a fading part with its own labels, 2,000 over 200", *merges, 200, 2000)


def run():
    rng = np.random.default_rng(0)
    one_more_label(rng)
    lopsided_weights(rng)
    decay_pauses(rng)
    full_window(rng)
    many_parts()
