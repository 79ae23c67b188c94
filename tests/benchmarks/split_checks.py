"""Split checks, by simulation"""

import numpy as np
from measure import report
from river import tree
from scipy import optimize, stats

import streamgain as sg

RUNS, ROWS, STEP = 200, 20_000, 50


def noise(rng, case):
    """Three features, a label that ignores them, and weights."""
    rare = case in ("rare class", "class weights")
    y = (rng.random(ROWS) < 0.001) if rare else rng.integers(2, size=ROWS)
    values = 200 if case == "many-valued" else 3
    frame = {
        k: rng.normal(size=ROWS) if case == "numeric" else rng.integers(values, size=ROWS)
        for k in "abc"
    }
    if case not in ("numeric", "nominal", "many-valued"):
        frame["c"] = rng.normal(size=ROWS)
    weights = {
        "bagging weights": rng.poisson(6, ROWS),
        "class weights": 1 + 49 * y,
        "branch weights": 1 + 19 * (frame["a"] == 0),
    }
    return frame, y, weights.get(case)


def first_split(frame, y, w=None, delta=1e-7):
    """The number of rows at the first decision to split, and that decision."""
    ranker = sg.FeatureRanker([name for name, column in frame.items() if column.dtype.kind == "i"])
    for start in range(0, len(y), STEP):
        rows = slice(start, start + STEP)
        part = {name: column[rows] for name, column in frame.items()}
        ranker.update_many(part, y[rows], None if w is None else w[rows])
        if decision := ranker.check_split(delta):
            return start + STEP, decision
    return None, None


def signal(rng, classes, rows):
    """A two-valued feature worth 0.1 bit about an even label."""
    flip = optimize.brentq(lambda p: 0.9 - stats.entropy([p, 1 - p], base=2), 0.01, 0.5)
    y = rng.integers(classes, size=rows)
    return (y % 2) ^ (rng.random(rows) < flip), y


def rivers_first_split(frame, y):
    model = tree.HoeffdingTreeClassifier(grace_period=STEP, nominal_attributes=list(frame))
    for row, label in enumerate(y.tolist()):
        model.learn_one({name: int(column[row]) for name, column in frame.items()}, label)
        if model.n_nodes > 1:
            return row + 1
    return len(y)


def run():
    rng = np.random.default_rng(41)
    for case in (
        "nominal",
        "numeric",
        "many-valued",
        "rare class",
        "bagging weights",
        "class weights",
        "branch weights",
    ):
        splits = sum(first_split(*noise(rng, case), delta=0.05)[0] is not None for _ in range(RUNS))
        report(
            f"share of {RUNS} runs of noise that split at delta 0.05: {case}",
            splits / RUNS,
            at_most=0.05,
        )
    wins = 0
    for _ in range(RUNS):
        real, y = signal(rng, 2, 5000)
        junk = {
            "hundred": rng.integers(100, size=5000),
            "users": rng.zipf(1.2, 5000),
            "id": np.arange(5000),
        }
        wins += first_split(junk | {"real": real}, y)[1].feature != "real"
    report(f"runs of {RUNS} in which junk wins from a 0.1-bit feature", wins, at_most=0)
    for classes, target in [(2, 0.5), (10, 0.1)]:
        rows = []
        for _ in range(25):
            real, y = signal(rng, classes, ROWS)
            frame = {"real": real} | {k: rng.integers(2, size=ROWS) for k in range(9)}
            rows.append((first_split(frame, y)[0], rivers_first_split(frame, y)))
        ours, theirs = np.median(rows, axis=0)
        note = f"median {ours:.0f}; river {theirs:.0f}"
        report(
            f"rows to split on 0.1 bit over river's, {classes} classes",
            ours / theirs,
            at_most=target,
            note=note,
        )
