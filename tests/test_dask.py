"""`accumulate` on a real cluster of two worker processes."""

from datetime import timedelta

import dask
import dask.array as da
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import streamgain as sg
from streamgain.dask import accumulate

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "x": rng.choice(["u", "v", None], 3000),
        "value": rng.integers(100, size=3000) / 4,
        "y": rng.integers(4, size=3000),
        "w": rng.random(3000),
        "t": np.arange(3000) / 10,
    }
)


@pytest.fixture(scope="module", autouse=True)
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def filled(tracker, *columns, **keywords):
    tracker.update_many(*columns, **keywords)
    return tracker


@pytest.mark.parametrize(
    ("new", "columns"),
    [
        (sg.RunningEntropy, ["x"]),
        (sg.SplitGainTracker, ["x", "y"]),
        (sg.ThresholdGainTracker, ["value", "y"]),
        (sg.FeatureRanker, [["x", "value"], "y"]),
    ],
)
def test_equals_one_process_even_with_empty_partitions(new, columns):
    frame = dd.from_pandas(FRAME, npartitions=20)
    frame, local = frame[frame.t > 50], FRAME[FRAME.t > 50]
    empty = new()
    total = accumulate(empty, *(frame[name] for name in columns), w=frame.w)
    assert total == filled(new(), *(local[name] for name in columns), w=local.w)
    assert empty == new()


def test_parquet_and_decay_by_time(tmp_path):
    dd.from_pandas(FRAME, npartitions=9).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    fading = sg.SplitGainTracker(half_life=timedelta(seconds=20))
    total = accumulate(fading, frame.x, frame.y, t=frame.t)
    expected = filled(fading, FRAME.x, FRAME.y, t=FRAME.t)
    assert (total.get(), total.n) == pytest.approx((expected.get(), expected.n), abs=1e-11)


def test_arrays_and_bags():
    table, y = FRAME[["value", "y"]].to_numpy(), FRAME.y.to_numpy()
    total = accumulate(sg.FeatureRanker(), da.from_array(table, (700, 1)), da.from_array(y, 1000))
    assert total == filled(sg.FeatureRanker(), table, y)
    assert accumulate(sg.RunningEntropy(), db.from_sequence("aabb", npartitions=3)).get() == 1


def test_every_task_may_run_twice():
    def run_twice(graph, keys, **options):
        tasks = dict(graph.__dask_graph__())
        results = {}

        def result(key):
            if key not in results:
                inputs = {needed: result(needed) for needed in tasks[key].dependencies}
                tasks[key](inputs)
                results[key] = tasks[key](inputs)
            return results[key]

        return [result(key) for key in dask.core.flatten(keys)]

    labels = dd.from_pandas(FRAME, npartitions=20).y
    with dask.config.set(scheduler=run_twice):
        assert accumulate(sg.RunningEntropy(), labels) == filled(sg.RunningEntropy(), FRAME.y)


def test_refusals():
    frame = dd.from_pandas(FRAME, npartitions=3)
    with pytest.raises(ValueError, match="must be empty"):
        accumulate(sg.RunningEntropy.from_counts({"a": 1}), frame.y)
    with pytest.raises(ValueError, match="cannot merge"):
        accumulate(sg.RunningEntropy(window=5), frame.y)
    with pytest.raises(ValueError, match="partitioned alike"):
        accumulate(sg.SplitGainTracker(), frame.x, frame.y.repartition(npartitions=2))
    with pytest.raises(TypeError, match="update_many"):
        accumulate(sg.RunningEntropy(), FRAME.y)
