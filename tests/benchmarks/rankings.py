"""Rankings: several cuts, sparse matrices, dates and the scikit-learn selector"""

import time
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from measure import report, seconds
from scipy import sparse
from sklearn.feature_selection import SelectKBest, mutual_info_classif

import streamgain as sg
from streamgain.sklearn import SelectByGain

SHAPES = {
    "noise": lambda rng, x: rng.random(len(x)),
    "a slope": lambda rng, x: (x + rng.random(len(x))) / 2,
    "a cycle": lambda rng, x: (10 * x + rng.random(len(x)) / 4) % 1,
}


def several_cuts(rng):
    for shape, classes, rows in product(SHAPES, (2, 10, 100), (200, 100_000)):
        x, ranker = rng.random(rows), sg.FeatureRanker()
        ranker.update_many(np.tile(x, (10, 1)).T, (SHAPES[shape](rng, x) * classes).astype(int))
        ours, single = seconds(ranker.ranking, partial(ranker.ranking, max_cuts=1), budget=0.3)
        work = f"ranking() over max_cuts=1: {shape}, {classes} classes, {rows:,} rows"
        note = f"{ours * 1e5:,.0f} us a feature, {len(ranker.ranking()[0].thresholds)} cuts"
        report(work, ours / single, at_most=3, note=note)


def selector(rng):
    X = rng.normal(size=(100_000, 100))
    y = X[:, :5].sum(axis=1) + rng.normal(size=len(X)) > 0
    start = time.perf_counter()
    SelectKBest(mutual_info_classif).fit(X, y)
    peer = time.perf_counter() - start
    for name, table in {"an array": X, "a frame": pd.DataFrame(X)}.items():
        [ours] = seconds(partial(SelectByGain().fit, table, y))
        note = f"{ours:.2f} s; theirs {peer:.1f}"
        report(
            f"SelectByGain over SelectKBest, {name} of 100,000 x 100", peer / ours, 20, note=note
        )


def fill(frame, y):
    sg.FeatureRanker().update_many(frame, y)


def column_types(rng):
    for rows, columns in [(10**4, 1000), (10**6, 1000), (10**6, 10**5)]:
        matrix = sparse.random_array((rows, columns), density=1e6 / rows / columns, rng=rng).tocsr()
        [taken] = seconds(partial(fill, matrix, rng.integers(2, size=rows)))
        report(f"seconds for 10^6 non-zeros in {rows:,} x {columns:,}", taken)
    numbers, y = rng.integers(10**9, size=10**6), rng.integers(2, size=10**6)
    dates = pd.to_datetime(numbers, unit="s", utc=True).to_series()
    ours, plain = seconds(partial(fill, {"x": dates}, y), partial(fill, {"x": numbers}, y))
    report("time for a column of datetimes over one of integers", ours / plain)


def run():
    for part in (several_cuts, selector, column_types):
        part(np.random.default_rng(0))
