"""A value for every row, and a tracker for every key"""

import gc
import pickle
import time
import tracemalloc
from collections import deque
from datetime import timedelta
from functools import partial
from math import log2

import duckdb
import numpy as np
import pandas as pd
import polars as pl
from measure import draw, race, report, seconds
from memory import held

import streamgain as sg

ROWS, KEYS, WINDOW, LABELS = 5_000_000, 20_000, 100, 50
TERMS = [count * log2(count) if count else 0.0 for count in range(WINDOW + 2)]


class ByHand:
    """What a user would write: a deque, a dict of counts and a running sum."""

    __slots__ = ("counts", "rows", "terms")

    def __init__(self):
        self.rows, self.counts, self.terms = deque(), {}, 0.0

    def update(self, label):
        rows, counts = self.rows, self.counts
        rows.append(label)
        count = counts[label] = counts.get(label, 0) + 1
        self.terms += TERMS[count] - TERMS[count - 1]
        if len(rows) > WINDOW:
            old = rows.popleft()
            count = counts.pop(old) - 1
            self.terms += TERMS[count] - TERMS[count + 1]
            if count:
                counts[old] = count

    def get(self):
        return (TERMS[len(self.rows)] - self.terms) / len(self.rows)


def ours():
    return sg.RunningEntropy(window=WINDOW)


def serve(trackers, new, keys, labels):
    for key, label in zip(keys, labels, strict=True):
        tracker = trackers.get(key)
        if tracker is None:
            tracker = trackers[key] = new()
        tracker.update(label)
        tracker.get()
    return trackers


def live(count):
    """Return our seconds a row and bytes a key."""
    keys, labels = draw(count, 150 * count), draw(LABELS, 150 * count, str, seed=1)
    sizes, fills, filled = [], [], []
    for new in (ours, ByHand):
        sizes.append(held(partial(serve, {}, new, keys, labels)) / count)
        start = time.perf_counter()
        filled.append(serve({}, new, keys, labels))
        fills.append((time.perf_counter() - start) / len(keys))
    more = keys[:1_000_000], labels[-1_000_000:]
    steady = [partial(serve, trackers, None, *more) for trackers in filled]
    race(
        f"update + get, {count:,} full windows",
        steady[0],
        "by hand",
        steady[1],
        10**6,
        1.5,
        budget=5,
    )
    report("  while they fill", fills[1] / fills[0], 1.5, note=f"{fills[0] * 1e9:.0f} ns")
    report("  memory over by hand", sizes[0] / sizes[1], at_most=1.5, note=f"{sizes[0]:,.0f} bytes")
    saves = seconds(*[lambda t=t: pickle.loads(pickle.dumps(t)) for t in filled], budget=3)
    note = f"{saves[0] / count * 1e6:.1f} us a key"
    report("  pickle + load over by hand", saves[0] / saves[1], at_most=4, note=note)
    return fills[0], sizes[0]


def backfill():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "i": np.arange(ROWS),
            "key": rng.integers(KEYS, size=ROWS),
            "x": rng.integers(LABELS, size=ROWS),
            "t": np.datetime64("2026-01-01", "us")
            + np.sort(rng.integers(86_400 * 10**6, size=ROWS)).astype("m8[us]"),
        }
    )
    # Over a day a key's hour holds 10 rows. The same rows in a tenth of the time fill it with 100.
    frame = frame.with_columns(busy=pl.col("t").min() + (pl.col("t") - pl.col("t").min()) / 10)
    database = duckdb.connect()
    database.execute("SET enable_progress_bar = false")
    database.register("frame", frame)
    database.execute("CREATE TABLE events AS FROM frame")
    x, key, t, hour = frame["x"], frame["key"], frame["t"], timedelta(hours=1)
    for name, settings, over, target in [
        ("by key", {"window": 100, "by": key}, "PARTITION BY key ORDER BY i ROWS 99 PRECEDING", 8),
        ("no key", {"window": 100}, "ORDER BY i ROWS 99 PRECEDING", 20),
        *[
            (
                f"an hour of {rows} rows by key",
                {"window": hour, "by": key, "t": frame[times]},
                f"PARTITION BY key ORDER BY {times} RANGE INTERVAL 1 HOUR PRECEDING",
                5,
            )
            for rows, times in [(10, "t"), (100, "busy")]
        ],
    ]:
        query = f"SELECT entropy(x) OVER ({over}) FROM events"
        theirs = lambda query=query: database.sql(query).fetchnumpy()  # noqa: E731
        mine = partial(sg.rolling_entropy, x, **settings)
        race(f"rolling_entropy, {name}", mine, "DuckDB", theirs, ROWS, target, budget=10)
    short, long = seconds(*[partial(sg.rolling_entropy, x, window=k) for k in (10, 10**6)])
    report("a window of 10^6 over one of 10", long / short, at_most=1.5)
    tracemalloc.start()
    sg.rolling_entropy(x, window=hour, by=key, t=t)
    report(
        "peak memory, in arrays of the input's length",
        tracemalloc.get_traced_memory()[1] / 8 / ROWS,
        at_most=8,
    )
    tracemalloc.stop()
    other_inputs(frame[:1_000_000].to_pandas(), hour)


def other_inputs(frame, hour):
    text = ("page " + frame.x.astype(str), "user " + frame.key.astype(str))
    weights = frame.x / 7
    for name, call in {
        "pandas text": partial(sg.rolling_entropy, text[0], by=text[1], window=100),
        "lists": partial(sg.rolling_entropy, list(text[0]), by=list(text[1]), window=100),
        "two key columns": partial(sg.rolling_entropy, frame.x, by=[frame.key, frame.i % 3]),
        "a key for each row": partial(sg.rolling_entropy, frame.x, by=frame.i, window=100),
        "a label for each row": partial(sg.rolling_entropy, frame.i, by=frame.key, window=100),
        "weights": partial(sg.rolling_entropy, frame.x, by=frame.key, window=100, w=weights),
        "a half-life in time": partial(
            sg.rolling_entropy, frame.x, by=frame.key, half_life=hour, t=frame.t
        ),
        "gain": partial(sg.rolling_gain, frame.i % 5, frame.x, by=frame.key, window=100),
    }.items():
        report(f"ns a row, {name}", seconds(call)[0] / len(frame) * 1e9)
    few = pd.DataFrame({"x": draw(5, 100), "key": draw(5, 100, seed=1)})
    [small] = seconds(partial(sg.rolling_entropy, few.x, by=few.key, window=10))
    report("microseconds for 100 rows of pandas", small * 1e6)


def run():
    assert gc.isenabled()
    [making] = seconds(lambda: [ours() for _ in range(10_000)])
    report("microseconds to make a tracker", making * 100, at_most=1.25)
    few, many = live(KEYS), live(10 * KEYS)
    report("time a row at 200,000 keys over 20,000", many[0] / few[0], at_most=1.5)
    report("memory a key at 200,000 keys over 20,000", many[1] / few[1], at_most=1.05)
    backfill()
