"""The law of the backfill: each value is what a live tracker for that key would have said."""

import math
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta

import duckdb
import numpy as np
import oracle
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kinds import BRANCHES, LABELS, WEIGHTS
from test_columns import COLUMNS

import streamgain as sg

SPAN = timedelta(seconds=5)
FORGETTING = [{}, {"window": 3}, {"half_life": 2}, {"window": SPAN}, {"half_life": SPAN / 50}]
KEYS = st.sampled_from(["ann", "bob", 0.0, -0.0, (1, 2), None, math.nan])
with_late_rows = pytest.mark.filterwarnings("ignore:.*too late to count")


def live(new, keys, *columns, w=None, t=None, **options):
    trackers, values = defaultdict(lambda: new(**options)), []
    for index, (key, *row) in enumerate(zip(keys, *columns, strict=True)):
        tracker = trackers[None if key is None or key != key else key]
        tracker.update(*row, w=1 if w is None else w[index], t=None if t is None else t[index])
        values.append(tracker.get())
    return values


@with_late_rows
@pytest.mark.parametrize("forgetting", FORGETTING, ids=repr)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(KEYS, BRANCHES, LABELS, WEIGHTS, st.floats(0, 20)), max_size=40))
def test_each_value_is_the_live_trackers(forgetting, rows):
    keys, branches, labels, w, t = ([row[field] for row in rows] for field in range(5))
    timed = timedelta in map(type, forgetting.values())
    options = {"w": w, "t": t if timed else None, "base": 3, **forgetting}
    entropies = sg.rolling_entropy(labels, by=keys, **options)
    gains = sg.rolling_gain(branches, labels, by=keys, **options)
    assert entropies.dtype == gains.dtype == np.float64
    assert entropies.tolist() == live(sg.RunningEntropy, keys, labels, **options)
    assert gains.tolist() == live(sg.SplitGainTracker, keys, branches, labels, **options)


def test_against_an_oracle_and_duckdb():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(6, size=(600, 3)), columns=["key", "x", "y"]).reset_index()
    query = "SELECT entropy(y) OVER (PARTITION BY key ORDER BY index ROWS 9 PRECEDING) FROM frame"
    theirs = [value for (value,) in duckdb.sql(f"{query} ORDER BY index").fetchall()]
    assert sg.rolling_entropy(frame.y, by=frame.key, window=10) == pytest.approx(theirs, abs=1e-12)
    rows = [(x, y, 1) for x, y in zip(frame.x[-20:], frame.y[-20:], strict=True)]
    last = sg.rolling_gain(frame.x, frame.y, window=20)[-1]
    assert last == pytest.approx(float(oracle.split_scores(rows)["get"]), abs=1e-12)


@pytest.mark.parametrize("name", COLUMNS)
def test_every_column_type_as_labels_and_as_keys(name):
    values, make = COLUMNS[name]
    values, plain = values * 50, [index * index % 11 % 3 for index in range(350)]
    as_keys = sg.rolling_entropy(plain, by=make(values), window=4)
    assert as_keys.tolist() == live(sg.RunningEntropy, values, plain, window=4)
    both = sg.rolling_gain(make(values), make(values[::-1]), by=plain, window=4)
    assert both.tolist() == live(sg.SplitGainTracker, plain, values, values[::-1], window=4)


@with_late_rows
@pytest.mark.parametrize("make", [list, np.array, pd.Series, pl.Series, pa.array])
@pytest.mark.parametrize(
    "start",
    [datetime(1969, 12, 31, 23, 59), datetime(2026, 1, 1, tzinfo=UTC), datetime(9000, 1, 1), 17],
)
@pytest.mark.parametrize("forgetting", FORGETTING[3:], ids=repr)
def test_time_columns_with_late_and_stray_rows(make, start, forgetting):
    seconds = [i // 4 - i * 7 % 9 + i % 2 / 10**6 + 10**6 * (i == 30) for i in range(700)]
    t = [start + (k if start == 17 else timedelta(seconds=k)) for k in seconds]
    keys, labels = [i % 2 for i in range(700)], [i * i % 7 for i in range(700)]
    values = sg.rolling_entropy(labels, by=keys, t=make(t), **forgetting)
    assert values.tolist() == live(sg.RunningEntropy, keys, labels, t=t, **forgetting)


def test_several_key_columns_in_any_form():
    columns = {"a": [1, 1, 2, 1, 1] * 60, "b": ["u", None, "u", "u", None] * 60}
    labels, pairs = [i % 4 for i in range(300)], list(zip(*columns.values(), strict=True))
    frame = pd.DataFrame(columns, index=range(300, 0, -1))
    for by in [
        columns,
        frame,
        pl.DataFrame(columns),
        [frame.a, frame.b],
        [*columns.values()],
        pairs,
    ]:
        values = sg.rolling_entropy(labels, by=by, window=3)
        assert values.tolist() == live(sg.RunningEntropy, pairs, labels, window=3)


def test_one_weight_or_time_serves_all_rows():
    assert sg.rolling_entropy("ab", w=2, t=5, window=SPAN).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": [1, 2]}, "differ in length"),
        ({"by": ["host", "port"]}, "if they are names"),
        ({"window": 3600, "t": range(300)}, "a number counts rows"),
        ({"window": "1h"}, "or a timedelta"),
        ({"by": pd.Series([1]).groupby([1])}, "one column"),
        ({"by": "key"}, "not its name"),
        ({"by": [0] * 299 + [[]]}, "by must be hashable"),
        ({"w": -1}, "w must be"),
        ({"window": 0}, "window must be"),
        ({"window": SPAN}, "needs t"),
        ({"window": SPAN, "t": pl.Series([datetime(2026, 1, 1)] * 299 + [None])}, "needs t"),
        ({"window": SPAN, "t": pl.Series([date(2026, 1, 1)] * 300)}, "needs t"),
        ({"window": SPAN, "t": pl.Series([SPAN] * 300)}, "needs t"),
        ({"window": SPAN, "t": np.full(300, 1.7e12)}, "epoch seconds"),
    ],
)
def test_refusals(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sg.rolling_entropy([0] * 300, **options)


def test_rows_that_come_too_late_are_reported():
    with pytest.warns(UserWarning, match="2 of 4 rows came too late"):
        sg.rolling_entropy("abab", by=[1, 1, 2, 2], t=[100, 0, 100, 0], window=SPAN)


def test_tuples_with_a_missing_part_are_one_key():
    keys = [(1, float("nan")), (1, float("nan")), (1, None)]
    assert sg.rolling_entropy("aba", by=keys).tolist() == sg.rolling_entropy("aba").tolist()


def test_a_time_column_counts_to_the_microsecond():
    t = np.datetime64("2026-01-01T00:00:00.000001") + np.arange(300) * np.timedelta64(
        4_999_999, "us"
    )
    assert sg.rolling_entropy([0, 1] * 150, t=t, window=SPAN)[1:].tolist() == [1] * 299
