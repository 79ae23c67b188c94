"""The command line (whole process)"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pandas as pd
from measure import report
from streams import shares, steady

ROWS = 5_000_000
STREAMGAIN = [sys.executable, "-m", "streamgain"]
PARSE = """
import duckdb, sys
duckdb.execute("SELECT max(COLUMNS(*)) FROM read_csv(?)", sys.argv[1:]).fetchall()
"""
PANDAS = """
import sys, pandas as pd
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier
frame = pd.read_csv(sys.argv[1])
y = frame.pop("label").factorize()[0]
for name, column in frame.items():
    if column.dtype.kind in "if":
        DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(frame[[name]], y)
    else:
        mutual_info_score(column.factorize()[0], y)
"""
ADWIN = """
import json, sys
from datetime import datetime
from river.drift import ADWIN
segments = {}
for line in open(sys.argv[1]):
    row = json.loads(line)
    time, label = datetime.fromisoformat(row["ts"]), row["prediction"]["label"]
    detectors = segments.setdefault((row["model"], row["region"]), {})
    if label not in detectors:
        detectors[label] = ADWIN()
    for own, detector in detectors.items():
        detector.update(label == own)
        if detector.drift_detected:
            print(time, own)
"""
# A child's peak would include this process's memory, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def wall_time(command, repeats=3, **options):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
        times.append(time.perf_counter() - start)
    return min(times)


def write_table(path):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=ROWS)
    columns = {f"real{k}": (rng.normal(size=ROWS) + y * k / 10).round(4) for k in range(4)}
    columns |= {f"whole{k}": rng.integers(k, size=ROWS) for k in (10, 100, 1000)}
    for k in (2, 3, 5, 10, 30, 100, 1000):
        columns[f"text{k}"] = pd.Categorical.from_codes(
            rng.integers(k, size=ROWS), [f"value {v}" for v in range(k)]
        )
    columns["label"] = pd.Categorical.from_codes(y, ["yes", "no", "maybe"])
    duckdb.from_df(pd.DataFrame(columns)).write_csv(str(path))


def rank(folder):
    path, large = folder / "table.csv", folder / "large.csv"
    write_table(path)
    ours = wall_time([*STREAMGAIN, "rank", path, "--target", "label"])
    parse, peer = (
        wall_time([sys.executable, "-c", PARSE, path]),
        wall_time([sys.executable, "-c", PANDAS, path], 1),
    )
    report(
        "rank, 5 million x 15: times faster than pandas + scikit-learn",
        peer / ours,
        10,
        note=f"{ours:.1f} s; theirs {peer:.1f}",
    )
    report(
        "  its time over DuckDB's to parse the file",
        ours / parse,
        at_most=2,
        note=f"DuckDB {parse:.1f} s",
    )
    with large.open("wb") as out:
        for copy in range(10):
            with path.open("rb") as source:
                source.readline(-1 if copy else 0)
                shutil.copyfileobj(source, out)
    peak = peak_mb([*STREAMGAIN, "rank", large, "--target", "label"])
    report("  peak MB on 50 million rows", peak, at_most=600)


def peak_mb(command):
    return int(subprocess.check_output([sys.executable, "-c", PEAK, *command])) / 1024


def write_predictions(path, lines, regions, classes):
    rng = np.random.default_rng(0)
    times = np.datetime64("2026-01-01") + np.arange(lines) * np.timedelta64(37, "ms")
    columns = (
        times,
        steady(rng, shares(classes), lines),
        *rng.integers([[2], [regions]], size=(2, lines)),
    )
    with path.open("w") as file:
        for number, (at, label, model, region) in enumerate(zip(*columns, strict=True)):
            row = {"ts": f"{at}Z", "id": number, "model": f"v{model}", "region": f"region {region}"}
            print(
                json.dumps(row | {"prediction": {"label": f"class {label}", "ms": 12.5}}), file=file
            )


def watch_segments(folder, lines=2_000_000):
    path = folder / "predictions"
    options = ["--field", "prediction.label", "--by", "model,region", "--time", "ts"]
    command = [*STREAMGAIN, "watch", path, *options]
    for classes in (2, 5, 10):
        write_predictions(path, lines, 10, classes)
        ours, peer = wall_time(command), wall_time([sys.executable, "-c", ADWIN, path], 1)
        report(
            f"watch, thousand JSON lines a second, 20 segments, {classes} classes",
            lines / ours / 1e3,
            500,
        )
        report("  times faster than json.loads and an ADWIN a segment and class", peer / ours, 3)
    timed = wall_time([*command, "--window", "5m"], 1)
    report("  thousand lines a second with --window 5m", lines / timed / 1e3, 500)
    for lines in (500_000, 10_000_000):
        write_predictions(path, lines, 5000, 5)
        saving = [*command, "--state", folder / f"{lines}.state", "--prometheus", folder / "a.prom"]
        start = time.perf_counter()
        peak, speed = peak_mb(saving), lines / (time.perf_counter() - start)
        note = f"{speed:,.0f} lines a second; {peak_mb(saving):.0f} MB on resuming"
        report(
            f"peak MB of 10,000 segments with state, {lines:,} lines", peak, at_most=200, note=note
        )


def watch(folder, lines=20_000_000):
    for classes in (5, 50):
        labels = steady(np.random.default_rng(0), shares(classes), lines)
        names = np.array([f"label {k}{os.linesep}" for k in range(classes)], object)
        (folder / "labels").write_text("".join(names[labels]))
        time_taken = wall_time(
            ["sh", "-c", 'cat labels | "$@" watch', "sh", *STREAMGAIN], 2, cwd=folder
        )
        report(
            f"watch, million labels a second from a pipe, {classes} classes",
            lines / time_taken / 1e6,
            3,
        )


def run():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an install has its bytecode
    report("--help, seconds", wall_time([*STREAMGAIN, "--help"], 5), at_most=0.3)
    with TemporaryDirectory() as folder:
        watch(Path(folder))
        watch_segments(Path(folder))
        rank(Path(folder))
