"""Real data

The folder holds NAME.csv.gz for each set, with a header and the class last, and reference.json:
for each set its `target`, Weka's scores of its `nominal` columns and scikit-learn's of its
`numeric` ones.
"""

import json
import re
import subprocess
import tempfile
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from measure import report, seconds
from scipy import stats
from streams import adwin_alarms

import streamgain as sg

IN_TIME_ORDER = ["elec2", "noaa-weather", "airlines", "wisdm"]
WEKA = Path("/usr/share/java/weka.jar")  # where Debian puts it


def load(folder, name, nominal=()):
    options = {"keep_default_na": False, "na_values": [""], "float_precision": "round_trip"}
    frame = pd.read_csv(folder / f"{name}.csv.gz", dtype=dict.fromkeys(nominal, str), **options)
    return frame, frame.pop(frame.columns[-1])


def against_references(folder, references):
    nominal, exact, lost = [], [], []
    for name, known in references.items():
        frame, y = load(folder, name, known["nominal"])
        for column, scores in known["nominal"].items():
            g = sg.SplitGainTracker()
            g.update_many(frame[column], y)
            ours = {
                "info_gain": g.get(),
                "gain_ratio": g.gain_ratio,
                "symmetrical_uncertainty": g.symmetric_uncertainty,
            }
            nominal += [abs(ours[score] - value) for score, value in scores.items()]
        for column, scores in known["numeric"].items():
            # scikit-learn drops missing values, and its float32 misses the best cut of sea's f3.
            if not scores["n_missing_dropped"] and (name, column) != ("sea", "f3"):
                whole, batch, loop = (sg.ThresholdGainTracker(bins) for bins in (None, 1024, 1024))
                whole.update_many(frame[column], y), batch.update_many(frame[column], y)
                for row in zip(frame[column].tolist(), y.tolist(), strict=True):
                    loop.update(*row)
                exact.append(abs(whole.get() - scores["gain_bits"]))
                lost.append(whole.get() - min(batch.get(), loop.get()))
    report(
        f"worst error in {len(nominal)} nominal scores, against Weka", max(nominal), at_most=1e-10
    )
    report(
        f"worst error in {len(exact)} exact cuts, against scikit-learn", max(exact), at_most=1e-9
    )
    report("most gain lost to buckets on those columns", max(lost), at_most=0.002)


def wekas_gains(frame, y):
    """InfoGainAttributeEval of numeric columns, with missing as a value."""
    codes, classes = y.factorize()
    header = ["@relation r", *(f"@attribute a{k} numeric" for k in range(frame.shape[1]))]
    header += [f"@attribute y {{{','.join(map(str, range(len(classes))))}}}", "@data\n"]
    rows = frame.assign(label=codes).to_csv(header=False, index=False, na_rep="?")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.arff")
        path.write_text("\n".join(header) + rows)
        command = ["java", "-cp", WEKA, "weka.attributeSelection.InfoGainAttributeEval", "-M"]
        output = subprocess.check_output([*command, "-i", path], text=True)
    gains = {
        int(k): float(gain) for gain, k in re.findall(r"^ *([\d.]+) +\d+ a(\d+)", output, re.M)
    }
    return [gains[k] for k in range(frame.shape[1])]


def against_weka(folder, references):
    gains = []
    for name, known in references.items():
        frame, y = load(folder, name, known["nominal"])
        if known["numeric"] and len(y) > 100:
            frame, ranker = frame[list(known["numeric"])], sg.FeatureRanker(independent=True)
            ranker.update_many(frame, y)
            ours = [{s.feature: s.gain for s in ranker.ranking(max_cuts=k)} for k in (None, 1)]
            weka = wekas_gains(frame, y)
            gains += [(w, ours[0][k], ours[1][k]) for k, w in zip(frame, weka, strict=True)]
    weka, several, single = np.transpose(gains)
    for name, ours in {"several cuts": several, "one cut": single}.items():
        note = (
            f"from {min(ours - weka):.3f} to {max(ours - weka):.3f}; "
            f"rank correlation {stats.spearmanr(ours, weka)[0]:.3f}"
        )
        work = f"mean gap to Weka's gain on {len(weka)} numeric columns, {name}"
        report(work, np.mean(abs(ours - weka)), note=note)


def cost_of_cuts(folder, references):
    for name, known in references.items():
        frame, y = load(folder, name, known["nominal"])
        if known["numeric"] and len(y) > 100:
            ranker = sg.FeatureRanker()
            ranker.update_many(frame, y)
            ours, single = seconds(ranker.ranking, partial(ranker.ranking, max_cuts=1), budget=0.3)
            report(
                f"ranking() over max_cuts=1, {name}",
                ours / single,
                at_most=3,
                note=f"{ours * 1e3:.2f} ms",
            )


def window_against_scipy(labels):
    h, errors = sg.RunningEntropy(window=1000), []
    for end, label in enumerate(labels, 1):
        h.update(label)
        if (value := h.get()) >= 0 and end % 1000 == 0:
            errors.append(abs(value - stats.entropy(np.bincount(labels[end - 1000 : end]), base=2)))
    report(
        f"worst of {len(errors)} windows of covertype's labels, against SciPy",
        max(errors),
        at_most=1e-12,
    )


def ever_splits(frame, y, **settings):
    ranker = sg.FeatureRanker(**settings)
    for start in range(0, min(len(frame), len(y)) - 199, 200):
        ranker.update_many(frame[start : start + 200], y[start : start + 200])
        if ranker.check_split():
            return True
    return False


def unrelated_sets(folder, references):
    """The features of one set against the labels of another, and against its own."""
    sets = {name: load(folder, name, references[name]["nominal"]) for name in IN_TIME_ORDER}
    pairs = [(frame, y) for (frame, _), (_, y) in permutations(sets.values(), 2)]
    ours, plain = (sum(ever_splits(*p, independent=free) for p in pairs) for free in (False, True))
    report(
        "of 12 unrelated pairs, those that ever split",
        ours,
        at_most=1,
        note=f"independent=True {plain}",
    )
    for name, (frame, y) in sets.items():
        passing = []
        for ranker in (sg.FeatureRanker(), sg.FeatureRanker(independent=True)):
            ranker.update_many(frame, y)
            passing.append(sum(s.evidence >= ranker.evidence_needed() for s in ranker.ranking()))
        report(
            f"features of {name} that beat chance",
            passing[0],
            note=f"independent=True {passing[1]}",
        )


def monitors(folder):
    for name in ("sea", "elec2", "wisdm", "covertype-labels"):
        labels = load(folder, name)[1].tolist()
        ours, theirs = sg.LabelMonitor().update_many(labels), list(adwin_alarms(labels))
        note = f"of {len(labels):,} labels; ADWIN {len(theirs)}"
        if name == "sea":
            note += f"; at {[change.detected_at for change in ours]}, ADWIN {theirs}"
        report(f"alarms on {name}", len(ours), note=note)


def run(folder):
    if folder is None:
        print("skipped: pass --data")
        return
    references = json.loads((folder / "reference.json").read_text())
    against_references(folder, references)
    cost_of_cuts(folder, references)
    if WEKA.exists():
        against_weka(folder, references)
    window_against_scipy(load(folder, "covertype-labels")[1].tolist())
    unrelated_sets(folder, references)
    monitors(folder)
