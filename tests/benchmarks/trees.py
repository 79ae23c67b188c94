"""Trees

Prequential: each row is predicted, then learned. river's models are at their defaults, and all are
told the nominal features. Set MOA_JAR to the moa.jar in CapyMOA's wheel to add MOA's trees.
"""

import csv
import gc
import os
import random
import subprocess
import tempfile
import time
import tracemalloc
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import tree_streams
from measure import race, report, seconds
from river import forest, tree
from river.datasets import synth

from streamgain.river import EvidenceTreeClassifier

MODELS = {
    "ours": EvidenceTreeClassifier,
    "no splits": partial(EvidenceTreeClassifier, max_depth=0),
    "river": tree.HoeffdingTreeClassifier,
    "adaptive": partial(tree.HoeffdingAdaptiveTreeClassifier, seed=1),
    "ARF": partial(forest.ARFClassifier, seed=1),
}
MOA_TREES = ["HoeffdingTree", "HoeffdingAdaptiveTree", "EFDT", "LAST", "PLASTIC", "PLASTICA"]
# The defaults were chosen on these, and on other seeds and settings of the generators.
TUNED_ON = ["adult", "nursery", "noaa-weather", "wisdm", "ImageSegments", "Bananas"]


class Outcome(NamedTuple):
    right: np.ndarray
    log_loss: float
    seconds: float


def prequential(model, rows):
    chances, start = [], time.perf_counter()
    for x, y in rows:
        chances.append(model.predict_proba_one(x))
        model.learn_one(x, y)
    elapsed = time.perf_counter() - start
    pairs = list(zip(chances, rows, strict=True))
    right = [bool(p) and max(p, key=p.get) == y for p, (_, y) in pairs]
    losses = -np.log([max(p.get(y, 0), 1e-15) for p, (_, y) in pairs])
    return Outcome(np.array(right), losses.mean(), elapsed)


def baselines(rows):
    counts, last, majority, repeats = Counter(), None, 0, 0
    for _, y in rows:
        majority += max(counts, key=counts.get, default=None) == y
        repeats += last == y
        counts[y] += 1
        last = y
    return {"majority": 100 * majority / len(rows), "last label": 100 * repeats / len(rows)}


def moa(rows, nominal):
    frame = pd.DataFrame([x for x, _ in rows]).assign(the_class=[y for _, y in rows])
    header = ["@relation r"]
    for place, name in enumerate(frame):
        kind = "numeric"
        if name in [*nominal, "the_class"]:
            codes, values = frame[name].factorize()
            frame[name] = pd.Series(codes, dtype="Int64").mask(codes < 0)
            kind = "{" + ",".join(map(str, range(len(values)))) + "}"
        header.append(f"@attribute a{place} {kind}")
    data = frame.to_csv(header=False, index=False, na_rep="?")
    accuracies = {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.arff").write_text("\n".join([*header, "@data", data]))
        for name in MOA_TREES:
            task = f"EvaluateInterleavedTestThenTrain -l trees.{name} -s (ArffFileStream -f a.arff)"
            command = ["java", "-cp", os.environ["MOA_JAR"], "moa.DoTask", task]
            lines = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
            results = list(csv.DictReader(lines.strip().splitlines()))
            score = results[-1].get("classifications correct (percent)") if results else None
            accuracies[f"MOA {name}"] = float(score or "nan")
    return accuracies


def compare(streams):
    outcomes, table = {}, {}
    for name, (rows, nominal) in streams.items():
        outcomes[name] = {
            model: prequential(new(nominal_attributes=nominal or None), rows)
            for model, new in MODELS.items()
        }
        table[name] = baselines(rows) | {k: 100 * o.right.mean() for k, o in outcomes[name].items()}
        table[name] |= moa(rows, nominal) if "MOA_JAR" in os.environ else {}
    table = pd.DataFrame(table).T
    means = {
        "mean": table.mean(),
        "mean, not tuned on": table.drop(TUNED_ON, errors="ignore").mean(),
    }
    print(pd.concat([table, pd.DataFrame(means).T]).round(1).to_string())
    return table, outcomes


def predict_and_learn(new, rows, nominal):
    model = new(nominal_attributes=nominal or None)
    for x, y in rows:
        model.predict_one(x)
        model.learn_one(x, y)


def on_the_seventeen(streams):
    table, outcomes = compare(streams)
    lead = table["ours"] - table["river"]
    report("mean accuracy", table["ours"].mean(), max(85, table["ARF"].mean()))
    report(f"of {len(table)} streams, wins over river's tree", sum(lead > 0), len(table) - 3)
    report("least lead over it", lead.min(), -2, note=lead.idxmin())
    better = sum(o["ours"].log_loss < o["river"].log_loss for o in outcomes.values())
    report("streams with a better log loss", better, len(table) - 3)
    for name, (rows, nominal) in streams.items():
        runs = [partial(predict_and_learn, MODELS[k], rows, nominal) for k in ("ours", "river")]
        ours, theirs = seconds(*runs, budget=4)
        note = f"{ours / len(rows) * 1e6:.1f} us; river {theirs / len(rows) * 1e6:.1f}"
        report(f"predict + learn, {name}", theirs / ours, 10 if nominal else 0.5, note=note)
        report("  against ARF", outcomes[name]["ARF"].seconds / ours, 100 if nominal else 15)


def under_drift():
    abrupt = tree_streams.abrupt()
    _, outcomes = compare(abrupt | tree_streams.gradual())
    for name in abrupt:
        for rows in (250, 1000, 5000):
            ours, theirs = (
                100 * outcomes[name][model].right.reshape(-1, 10_000)[1:, :rows].mean()
                for model in ("ours", "adaptive")
            )
            note = f"{ours:.1f}; adaptive {theirs:.1f}"
            report(f"lead in the {rows} rows after a change, {name}", ours - theirs, 0, note=note)


def on_noise(runs=60):
    splits = 0
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        columns = {k: rng.random(100_000) for k in "abc"}
        columns |= {
            k: rng.integers(n, size=100_000).astype(str) for k, n in {"d": 3, "e": 30}.items()
        }
        model = EvidenceTreeClassifier()
        model.learn_many(columns, rng.integers(2 + seed % 3, size=100_000))
        splits += model.n_nodes > 1
    report("share of runs that split on 100,000 rows of noise", splits / runs, at_most=model.delta)


def within_max_size():
    rng = random.Random(0)
    words = ({f"w{int(1e5 ** rng.random())}": 1 for _ in range(20)} for _ in range(20_000))
    streams = {
        "numbers": list(synth.RandomRBF(1, 1, 4, n_centroids=500).take(150_000)),
        "categories": [
            ({k: str(v) if "cat" in k else v for k, v in x.items()}, y)
            for x, y in synth.RandomTree(1, 1, 5, 2, 12, 8, 6).take(100_000)
        ],
        "words": [(x, ("w2" in x) + ("w3" in x and "w5" in x)) for x in words],
    }
    for name, rows in streams.items():
        for max_size in (1, 4):
            tracemalloc.start()
            model, most, right = EvidenceTreeClassifier(max_size=max_size), 0, 0
            for index, (x, y) in enumerate(rows):
                right += model.predict_one(x) == y
                model.learn_one(x, y)
                if index % 500 == 0:
                    most = max(most, tracemalloc.get_traced_memory()[0])
            tracemalloc.stop()
            note = f"accuracy {100 * right / len(rows):.1f}, {model.n_nodes} nodes"
            work = f"most memory over max_size={max_size}, {name}"
            report(work, most / max_size / 2**20, at_most=1, note=note)


def in_batches(rows, nominal):
    X, y = pd.DataFrame([x for x, _ in rows]), pd.Series([y for _, y in rows])

    def batches(size):
        model = EvidenceTreeClassifier(nominal_attributes=nominal)
        for start in range(0, len(y), size):
            model.predict_proba_many(X[start : start + size])
            model.learn_many(X[start : start + size], y[start : start + size])

    loop = partial(predict_and_learn, MODELS["river"], rows, nominal)
    for size in (100, 10_000):
        work = f"predict + learn, Agrawal in frames of {size}"
        race(work, partial(batches, size), "river's tree", loop, len(rows), 2)


def run(folder):
    streams = tree_streams.seventeen(folder)
    gc.freeze()  # or every collection walks all the streams' rows
    on_the_seventeen(streams)
    in_batches(*streams["Agrawal"])
    under_drift()
    on_noise()
    within_max_size()
    gc.unfreeze()
