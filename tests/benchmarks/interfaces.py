"""Every class through every interface (ns a row; the last column is the slowest over the loop)"""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from measure import seconds

import streamgain as sg
from streamgain.river import Entropy, InfoGain, LabelDrift, SelectByGain

CONTAINERS = {
    "list": np.ndarray.tolist,
    "NumPy": np.asarray,
    "pandas": pd.Series,
    "Polars": pl.Series,
    "Arrow": pa.array,
}
SHAPES = {
    "2 classes": lambda rng, n: rng.integers(2, size=n),
    "100,000 classes": lambda rng, n: rng.integers(100_000, size=n),
    "Zipf strings": lambda rng, n: np.char.add("page ", (rng.zipf(1.5, n) % 5000).astype("U4")),
    "sorted runs": lambda rng, n: np.sort(rng.integers(10, size=n)),
    "wide IDs": lambda rng, n: rng.integers(2**62, size=10)[rng.integers(10, size=n)],
    "tuples": lambda rng, n: np.fromiter(
        ((k % 2, k) for k in rng.integers(10, size=n).tolist()), object
    ),
}
# Each class, its river adapter, and the arguments it takes, given a branch, a value and a label.
CLASSES = {
    "entropy": (sg.RunningEntropy, Entropy, lambda branch, value, label: [label]),
    "gain": (sg.SplitGainTracker, InfoGain, lambda branch, value, label: [branch, label]),
    "threshold": (sg.ThresholdGainTracker, None, lambda branch, value, label: [value, label]),
    "ranker": (
        partial(sg.FeatureRanker, ["b"]),
        partial(SelectByGain, 1, ["b"]),
        lambda branch, value, label: [{"b": branch, "v": value}, label],
    ),
    "monitor": (sg.LabelMonitor, LabelDrift, lambda branch, value, label: [label]),
}
MODES = {"plain": {}, "weights": {}, "window": {"window": 1000}, "decay": {"half_life": 1000}}
LOOP_ROWS = 200_000


def loop(new, rows):
    tracker = new()
    update = getattr(tracker, "learn_one", None) or tracker.update
    for row in rows:
        update(*row)


def batch(new, columns):
    new().update_many(*columns)


def measure_case(name, shape, mode, size):
    new, adapter, arguments = CLASSES[name]
    rng = np.random.default_rng(0)
    labels = SHAPES[shape](rng, size)
    values = np.arange(size) * 1.0 if shape == "sorted runs" else rng.normal(size=size)
    columns = [rng.integers(5, size=size), values, labels] + [rng.random(size)] * (
        mode == "weights"
    )
    head = zip(*(column[:LOOP_ROWS].tolist() for column in columns), strict=True)
    rows = [(*arguments(*row[:3]), *row[3:]) for row in head]
    budget = 0.5 if size == 100 else 0
    costs = {}
    for way, make in [("loop", new), ("river", adapter)]:
        # Ranking 100,000 classes again and again would take minutes.
        if make and (way, name, shape) != ("river", "ranker", "100,000 classes"):
            action = partial(loop, partial(make, **MODES[mode]), rows)
            costs[way] = seconds(action, budget=budget)[0] / len(rows)
    for way, make in CONTAINERS.items():
        if shape != "tuples" or way in ("list", "NumPy", "pandas"):
            made = [make(column) for column in columns]
            action = partial(batch, partial(new, **MODES[mode]), [*arguments(*made[:3]), *made[3:]])
            costs[way] = seconds(action, budget=budget)[0] / size
    cells = [
        f"{costs[way] * 1e9:7,.0f}" if way in costs else " " * 7
        for way in ("loop", "river", *CONTAINERS)
    ]
    worst = max(costs.get(way, 0) for way in CONTAINERS) / costs["loop"]
    print(f"{name:<10}{shape:<16}{mode:<8}{size:>10,} {' '.join(cells)} {worst:6.1f}", flush=True)


def run():
    print(" " * 45 + " ".join(f"{way:>7}" for way in ("loop", "river", *CONTAINERS)))
    for name in CLASSES:
        for mode in ["plain"] if name == "monitor" else MODES:
            measure_case(name, "2 classes", mode, 100)
            measure_case(name, "2 classes", mode, 10**7 if mode == "plain" else 200_000)
        for shape in list(SHAPES)[1:]:
            measure_case(name, shape, "plain", 200_000)
