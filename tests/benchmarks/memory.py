"""Memory (bytes, the labels themselves aside)"""

import gc
import tracemalloc
from functools import partial

from measure import draw, report
from thresholds import feed, sparse_rows

import streamgain as sg

SIZE = 100_000


def held(build):
    gc.collect()
    tracemalloc.start()
    kept = build()  # noqa: F841 - alive while it is measured
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return size


def filled(new, *columns, w=None):
    tracker = new()
    tracker.update_many(*columns, w=w)
    tracker.get()
    return tracker


def sparse_ranker(rows, labels):
    feed(ranker := sg.FeatureRanker(), rows, labels)
    ranker.check_split()
    return ranker


def leaves(count=10_000):
    rankers = [sg.FeatureRanker() for _ in range(count)]
    for ranker in rankers:
        ranker.update(dict.fromkeys(range(9), 0.5), True)
    return rankers


def peak_growth(settings):
    """The peak over all of 10^7 unique labels, over the peak of the first million."""
    tracker, peaks = sg.RunningEntropy(**settings), []
    tracemalloc.start()
    for million in range(10):
        for label in range(million * 10**6, (million + 1) * 10**6):
            tracker.update(label)
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    return peaks[-1] / peaks[0], peaks[-1]


def run():
    ids = list(range(SIZE))
    for name, w in [("", None), (", weighted", 0.3)]:
        report(
            f"a live label{name}",
            held(partial(filled, sg.RunningEntropy, ids, w=w)) / SIZE,
            at_most=150,
        )
    for name, branches, labels, limit in [
        ("a full table", [i // 100 for i in ids], [i % 100 for i in ids], 300),
        ("an ID column", ids, draw(2, SIZE), 300),
        ("its own branch and label", ids, ids, 450),
    ]:
        report(
            f"a cell of {name}",
            held(partial(filled, sg.SplitGainTracker, branches, labels)) / SIZE,
            at_most=limit,
        )
    rows = sparse_rows(SIZE)
    features = len({name for row in rows for name in row})
    report(
        "a sparse feature",
        held(partial(sparse_ranker, rows, draw(2, len(rows)))) / features,
        at_most=2000,
    )
    report("a ranker that has seen one row of 9 numbers", held(leaves) / 10_000)
    for settings in ({"window": 1000}, {"half_life": 1000}):
        growth, peak = peak_growth(settings)
        report(
            f"peak at 10^7 unique labels over 10^6, {settings}",
            growth,
            at_most=1.05,
            note=f"{peak / 1e6:.1f} MB",
        )
