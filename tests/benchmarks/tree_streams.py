"""The streams on which trees are compared, each as `(rows, names of the nominal features)`."""

import json
import random
from itertools import islice

from real_data import load
from river import datasets
from river.datasets import synth

SHUFFLED = ["nursery", "mushroom", "covertype"]  # their files are sorted
REAL = [*SHUFFLED, "adult", "bank", "noaa-weather", "sea", "wisdm", "airlines", "elec2"]
AGRAWAL_NOMINAL = ["elevel", "car", "zipcode"]


def real(folder, name):
    nominal = list(json.loads((folder / "reference.json").read_text())[name]["nominal"])
    frame, y = load(folder, name, nominal)
    records = ({k: v for k, v in row.items() if v == v} for row in frame.to_dict("records"))
    rows = list(zip(records, y.tolist(), strict=True))
    if name in SHUFFLED:
        random.Random(1).shuffle(rows)
    return rows, nominal


def drawn(source, rows=None, nominal=()):
    return list(islice(source, rows)), list(nominal)


def seventeen(folder):
    """Ten sets from the data folder, if there is one, and seven of river's."""
    streams = {name: real(folder, name) for name in REAL} if folder else {}
    return streams | {
        "ImageSegments": drawn(datasets.ImageSegments()),
        "Phishing": drawn(datasets.Phishing()),
        "Bananas": drawn(datasets.Bananas()),
        "Agrawal": drawn(synth.Agrawal(4, seed=1, perturbation=0.05), 50_000, AGRAWAL_NOMINAL),
        "RandomRBF": drawn(synth.RandomRBF(1, 1, n_classes=4), 30_000),
        "Hyperplane": drawn(synth.Hyperplane(1, 10, 5, mag_change=0.001), 30_000),
        "LED": drawn(synth.LED(1, 0.1, True), 20_000, range(24)),
    }


def in_turn(sources, rows, nominal=()):
    """Abrupt changes: so many rows of each source."""
    return [row for source in sources for row in islice(source, rows)], list(nominal)


def abrupt():
    """The concept changes every 10,000 rows."""
    rows = 10_000
    trees = [synth.RandomTree(k, k, n_classes=3) for k in (1, 2, 3)]
    categories = [f"x_cat_{k}" for k in range(5)]
    return {
        "Agrawal, abrupt": in_turn(
            [synth.Agrawal(k, seed=k, perturbation=0.05) for k in (1, 2, 3, 6)],
            rows,
            AGRAWAL_NOMINAL,
        ),
        "Sine, abrupt": in_turn([synth.Sine(k, seed=k) for k in range(4)], rows),
        "STAGGER, abrupt": in_turn(
            [synth.STAGGER(k, seed=k) for k in range(3)], rows, ["size", "color", "shape"]
        ),
        "Mixed, abrupt": in_turn([synth.Mixed(k % 2, seed=k) for k in range(3)], rows, [0, 1]),
        "SEA, abrupt": in_turn([synth.SEA(k, 0.1, seed=k) for k in (0, 3, 2, 1)], rows),
        "RandomTree, abrupt": in_turn(trees, rows, categories),
        "RandomRBF, abrupt": in_turn([synth.RandomRBF(k, k, 4) for k in (2, 3, 4)], rows),
        "LED, abrupt": in_turn(
            [synth.LEDDrift(k, 0.1, True, n_drift_features=k) for k in (0, 3, 7)], rows, range(24)
        ),
    }


def gradual():
    before, after = (synth.Agrawal(k, seed=k) for k in (0, 2))
    blend = synth.ConceptDriftStream(before, after, position=15_000, width=5000, seed=1)
    return {
        "Agrawal, gradual": drawn(blend, 30_000, AGRAWAL_NOMINAL),
        "RandomRBF, moving": drawn(synth.RandomRBFDrift(5, 5, 4, change_speed=0.0001), 30_000),
        "Hyperplane, quick": drawn(synth.Hyperplane(2, 10, 10, mag_change=0.01), 30_000),
    }
