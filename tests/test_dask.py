"""`accumulate` on threads, which are Dask's default, and on a cluster of two processes."""

from datetime import timedelta

import dask
import dask.array as da
import dask.bag as db
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from scipy import sparse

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


@pytest.fixture(scope="module", autouse=True, params=["threads", "cluster"])
def scheduler(request):
    if request.param == "threads":
        yield
        return
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster),
    ):
        yield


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
    with pytest.raises(TypeError, match="one column"):
        sg.entropy(frame)
    with pytest.raises(TypeError, match="Dask column or one value"):
        accumulate(sg.RunningEntropy(), frame.y, w=FRAME.w)


def test_one_weight_for_all_rows():
    labels = dd.from_pandas(FRAME, npartitions=3).y
    assert accumulate(sg.RunningEntropy(), labels, w=2.0).n == 6000


def test_sparse_blocks():
    table = FRAME[["y"]].to_numpy()
    blocks = da.from_array(table, 1000).map_blocks(sparse.csr_array)
    total = accumulate(sg.FeatureRanker(), blocks, da.from_array(table[:, 0], 1000))
    assert total.ranking()[0].gain == pytest.approx(sg.entropy(FRAME.y))


def test_rows_are_paired_rightly_or_not_at_all():
    twins = FRAME.assign(x=FRAME.y, key=FRAME.index % 50)
    frame, whole = dd.from_pandas(twins, npartitions=4), pytest.approx(sg.entropy(FRAME.y))
    shuffled = frame.set_index("key")
    kept, table = shuffled.persist(), shuffled[["x", "y"]].values
    for x, y in [
        (shuffled.x, shuffled.y),
        (kept.x.values, kept.y.values),
        (table[:, 0], table[:, 1]),
    ]:
        assert accumulate(sg.SplitGainTracker(), x, y).get() == whole
    for x, y in [
        (shuffled.x.values, shuffled.y.values),
        (shuffled.x, shuffled.y.values),
        (shuffled.x.to_bag(), shuffled.y.to_bag()),
        (shuffled.x, frame[["key", "y"]].set_index("key").y),
        (frame.x, frame.y.map_partitions(lambda part: part[::-1])),
        (frame.x, dd.from_pandas(twins.y.set_axis(twins.index + 7), npartitions=4)),
    ]:
        with pytest.raises(ValueError, match="one Dask data frame"):
            accumulate(sg.SplitGainTracker(), x, y)


def test_the_index_may_be_the_time():
    frame = dd.from_pandas(FRAME.assign(t=FRAME.t // 1)[::-1], npartitions=4).set_index("t")
    fading = sg.SplitGainTracker(half_life=timedelta(seconds=20))
    total = accumulate(fading, frame.x, frame.y, t=frame.index)
    assert total.get() == pytest.approx(filled(fading, FRAME.x, FRAME.y, t=FRAME.t // 1).get())
