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
        [best] = seconds(lambda: accumulate(sg.SplitGainTracker(), frame.x, frame.y), budget=15)
        peaks = client.run(peak_kilobytes)
    return best, max(peaks.values()) / 1024


def run():
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        for part in range(PARTS):
            table = pa.table(
                {"x": rng.integers(100, size=PART_ROWS), "y": rng.integers(10, size=PART_ROWS)}
            )
            pq.write_table(table, Path(folder, f"{part}.parquet"))
        (one, _), (two, peak) = timed(folder, 1), timed(folder, 2)
    report("two workers over one", one / two, 1.6, note=f"{two:.2f} s; one worker {one:.2f}")
    report("peak MB of a worker; the set is 1,600 in memory", peak)
