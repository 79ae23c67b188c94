"""Batches (times faster than the peer)"""

from collections import Counter
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from measure import draw, race, report, seconds

import streamgain as sg

GROUP_BYS = {
    "pandas": (pd.DataFrame, lambda frame, keys: frame.groupby(keys).size()),
    "Polars": (pl.DataFrame, lambda frame, keys: frame.group_by(keys).len()),
    "Arrow": (pa.table, lambda frame, keys: frame.group_by(keys).aggregate([([], "count_all")])),
}


def batch(*columns):
    tracker = sg.RunningEntropy() if len(columns) == 1 else sg.SplitGainTracker()
    tracker.update_many(*columns)
    return tracker.get()


def integer_columns(classes, rows=10**7):
    rng = np.random.default_rng(0)
    x, y = rng.integers(min(classes, 10), size=rows), rng.integers(classes, size=rows)
    work, ours = f"two int64 columns of 10^7, {classes} classes", partial(batch, x, y)
    frame = pl.DataFrame({"x": x, "y": y})
    race(work, ours, "np.bincount", lambda: np.bincount(x * classes + y), rows, 2)
    race(work, ours, "Polars group-by", lambda: frame.group_by("x", "y").len(), rows, 4)
    counting, reading = seconds(ours, lambda: (x.sum(), y.sum()))
    report("  its time over that of summing both columns", counting / reading, at_most=1.5)


def string_columns(classes, rows=2 * 10**6):
    columns = {"x": draw(min(classes, 10), rows, str, 1), "y": draw(classes, rows, str)}
    for origin, labels in [("shared", columns["y"]), ("parsed", ",".join(columns["y"]).split(","))]:
        work = f"a list of {origin} strings, {classes} classes"
        race(work, partial(batch, labels), "Counter", partial(Counter, labels), rows, 2)
    for (library, (make, group_by)), keys in product(GROUP_BYS.items(), (["y"], ["x", "y"])):
        frame = make(columns)
        ours, peer = partial(batch, *(frame[key] for key in keys)), partial(group_by, frame, keys)
        work = f"{len(keys)} {library} string columns, {classes} classes"
        race(work, ours, "its group-by", peer, rows, 0.8, budget=0.5)


def hundred_rows(classes, kind, make):
    x, y = make(draw(10, 100, kind, 1)), make(draw(classes, 100, kind))
    h, g = sg.RunningEntropy(), sg.SplitGainTracker()

    def batches():
        for _ in range(100):
            h.update_many(y)
            g.update_many(x, y)

    def loops():
        for _ in range(100):
            for label in y:
                h.update(label)
            for branch, label in zip(x, y, strict=True):
                g.update(branch, label)

    work = f"100 rows in a {make.__name__}, {classes} {kind.__name__}"
    race(work, batches, "our loop", loops, 20_000, 1, budget=0.2)


def run():
    for classes in (2, 10, 1000):
        integer_columns(classes)
        string_columns(classes)
        for kind, make in product((str, int), (list, np.array)):
            hundred_rows(classes, kind, make)
