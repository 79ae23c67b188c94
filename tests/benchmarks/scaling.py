"""Dask on a Parquet set of 10^8 rows"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.dataframe as dd
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client, LocalCluster
from measure import report, seconds

import streamgain as sg
from streamgain.dask import accumulate

PARTS, PART_ROWS = 40, 2_500_000


def peak_kilobytes():
    """Linux only. getrusage would count the memory of the process that started this one."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def timed(folder, workers):
    """Seconds, and the most memory that a worker used, in MB."""
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        ) as cluster,
        Client(cluster) as client,
    ):
        client.run(pa.set_cpu_count, 1)  # or one worker's reader would use both cores
        frame = dd.read_parquet(folder)
        jobs = [
            lambda: accumulate(sg.SplitGainTracker(), frame.x, frame.y),
            lambda: accumulate(sg.FeatureRanker(), frame[["x", "u", "v"]], frame.y),
        ]
        best = seconds(*jobs, budget=30)
        peaks = client.run(peak_kilobytes)
    return best, max(peaks.values()) / 1024


def run():
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        for part in range(PARTS):
            sizes = {"x": 100, "y": 10, "u": 10_000, "v": 1000}
            table = pa.table({k: rng.integers(n, size=PART_ROWS) for k, n in sizes.items()})
            pq.write_table(table, Path(folder, f"{part}.parquet"))
        (one, _), (two, peak) = timed(folder, 1), timed(folder, 2)
    for job, name in enumerate(["one gain", "a ranker of three features"]):
        note = f"{two[job]:.2f} s; one worker {one[job]:.2f}"
        report(
            f"two workers over one, {name}", one[job] / two[job], 1.7 if job else None, note=note
        )
    report("peak MB of a worker; the set is 3,200 in memory", peak)
