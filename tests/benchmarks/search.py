"""A search for cliffs (ns a row, as one thing varies at a time; ! marks a step over 3 times dearer)

Each job reads its value too: after every row or batch if that is O(1), and else every 2,000 rows.
"""

import gc
from datetime import timedelta
from functools import partial

import numpy as np
from measure import report, seconds

import streamgain as sg
from streamgain.river import EvidenceTreeClassifier

ROWS, READ_EVERY = 60_000, 2000
USUAL = {"classes": 4, "weights": None, "forgetting": {}, "order": None, "batch": 1, "keys": 1}
SPAN = timedelta(seconds=1000)
# Along these, each step is from the one before. Along the others, it is from the usual.
LADDERS = {
    "classes": [2, 4, 8, 16, 32, 64, 128, 256, 512],
    "batch": [16, 64, 256, 257, 1024, 4096, ROWS],
    "keys": [1, 10, 100, 1000],
}
CHOICES = {
    "weights": ["equal", "uniform", "lopsided"],
    "forgetting": [{k: v} for k in ("window", "half_life") for v in (100, 10_000, SPAN)],
    "order": ["label", "value"],
}
# What makes one, its arguments from a branch, a value and a label, its read, and what it lacks.
JOBS = {
    "entropy": (sg.RunningEntropy, lambda b, v, y: [y], "get", ""),
    "gain": (sg.SplitGainTracker, lambda b, v, y: [b, y], "get", ""),
    "threshold": (sg.ThresholdGainTracker, lambda b, v, y: [v, y], "best", ""),
    "ranker": (
        partial(sg.FeatureRanker, ["b"]),
        lambda b, v, y: [{"b": b, "v": v}, y],
        "check_split",
        "",
    ),
    "monitor": (sg.LabelMonitor, lambda b, v, y: [y], None, "weights forgetting"),
    "tree": (
        partial(EvidenceTreeClassifier, nominal_attributes=["b"]),
        lambda b, v, y: [{"b": b, "v": v}, y],
        None,
        "forgetting",
    ),
    "rolling_entropy": (sg.rolling_entropy, lambda b, v, y: [y], None, "batch"),
    "rolling_gain": (sg.rolling_gain, lambda b, v, y: [b, y], None, "batch"),
}


def columns(case):
    rng = np.random.default_rng(5)
    values = rng.random(ROWS)
    labels = ((values + rng.random(ROWS)) / 2 * case["classes"]).astype(int)
    order = {None: np.arange(ROWS), "label": labels.argsort(), "value": values.argsort()}
    values, labels = values[order[case["order"]]], labels[order[case["order"]]]
    weights = {"equal": np.full(ROWS, 2.0), "uniform": rng.random(ROWS)}
    weights["lopsided"] = rng.beta(0.2, 1, ROWS) + 1e-100
    options = {"w": weights[case["weights"]]} if case["weights"] else {}
    if SPAN in case["forgetting"].values():
        options |= {"w": np.ones(ROWS), "t": np.arange(ROWS) + 1.7e9}
    return (
        [rng.integers(5, size=ROWS), values, labels],
        options,
        rng.integers(case["keys"], size=ROWS),
    )


def cost(job, case):
    new, arguments, read, _ = JOBS[job]
    data, options, keys = columns(case)
    if job.startswith("rolling"):
        by = keys if case["keys"] > 1 else None
        action = partial(new, *arguments(*data), by=by, **options, **case["forgetting"])
        return seconds(action, budget=0.1)[0] / ROWS * 1e9
    size, every = case["batch"], [*data, *options.values()]
    if size == 1:
        parts = zip(*[column.tolist() for column in every], strict=True)
    else:
        parts = ([column[at : at + size] for column in every] for at in range(0, ROWS, size))
    calls = [(*arguments(*part[:3]), *part[3:]) for part in parts]
    verb = ("learn_one", "learn_many") if job == "tree" else ("update", "update_many")
    period = 1 if read == "get" else max(1, READ_EVERY // size)

    def action():
        models = [new(**case["forgetting"]) for _ in range(case["keys"])]
        updates = [getattr(model, verb[size > 1]) for model in models]
        reads = [getattr(model, read) for model in models] if read else None
        for index, (key, call) in enumerate(zip(places, calls, strict=False)):
            updates[key](*call)
            if reads and not index % period:
                reads[key]()

    places = keys.tolist()
    return seconds(action, budget=0.1)[0] / ROWS * 1e9


def run():
    flagged = 0
    gc.collect()
    gc.freeze()  # or a full collection of what earlier sections left would pass for a cliff
    for job, (*_, lacks) in JOBS.items():
        usual = cost(job, USUAL)
        for axis, steps in (LADDERS | CHOICES).items():
            if axis not in lacks:
                costs = [cost(job, USUAL | {axis: step}) for step in steps]
                before = [costs[0], *costs[:-1]] if axis in LADDERS else [usual] * len(steps)
                steep = [now > 3 * then for now, then in zip(costs, before, strict=True)]
                shown = [
                    f"{'='.join(map(str, *step.items())) if axis == 'forgetting' else step}: "
                    f"{ns:,.0f}{'!' * is_steep}"
                    for step, ns, is_steep in zip(steps, costs, steep, strict=True)
                ]
                print(f"{job} ({usual:,.0f}), {axis:<11}", "  ".join(shown), flush=True)
                flagged += sum(steep)
    gc.unfreeze()
    report("steps that make a row over 3 times dearer", flagged, at_most=0)
