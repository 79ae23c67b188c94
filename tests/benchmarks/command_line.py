"""The command line (whole process)"""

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
    peak = subprocess.check_output(
        [sys.executable, "-c", PEAK, *STREAMGAIN, "rank", large, "--target", "label"]
    )
    report("  peak MB on 50 million rows", int(peak) / 1024, at_most=600)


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
        rank(Path(folder))
