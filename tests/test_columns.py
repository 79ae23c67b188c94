"""`update_many` gives the loop's result for every kind of column."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import streamgain as sg

INTS = [3, -7, 3, 100, 0, 3, 0]
WIDE = [2**63 - 1, -(2**63), 2**53 + 1, 2**53, 0, 0, -1]
TEXT = ["a", "bb", "a", "", "a\0b", "a longer label é", "a\0c"]
NULLED_INTS = [2**53 + 1, None, 2**53, 0, 0, None, 5]
NULLED_TEXT = ["a", None, "b", "", "a", None, "c"]
FLOATS = [0.0, -0.0, float("nan"), 1.5, float("inf"), 1.5, 2.0]
BOOLS = [True, False, None, True, True, False, True]
MOMENTS = [datetime(2024, 1, day) if day else None for day in (1, 2, 1, 0, 3, 3, 1)]


def numpy(dtype):
    return lambda values: np.array(values, dtype)


def read_only_strided(values):
    array = np.repeat(np.array(values[::-1]), 2)[::-2]
    array.flags.writeable = False
    return array


def unaligned(values):
    return np.array([(0, value) for value in values], [("pad", "i1"), ("value", "i8")])["value"]


def chunked_dictionary(values):
    halves = [values[:3], values[3:]]
    return pa.chunked_array([pa.array(half).dictionary_encode() for half in halves])


def padded_dictionary(values, prefix):
    """Two of these have more values together than their indexes can number."""
    known = [f"{prefix} {k}" for k in range(100)] + sorted(set(values) - {None})
    codes = pa.array([None if value is None else known.index(value) for value in values], pa.int8())
    return pa.DictionaryArray.from_arrays(codes, known)


def arrow_array(values, kind):
    if pa.types.is_dictionary(kind):
        plain = pa.array(values).dictionary_encode()
        return pa.DictionaryArray.from_arrays(plain.indices, plain.dictionary.cast(kind.value_type))
    return pa.array([v.bytes if isinstance(v, UUID) else v for v in values], kind)


def in_runs(array):
    return pa.RunEndEncodedArray.from_arrays(pa.array(range(1, len(array) + 1)), array)


def arrow_series(array):
    return pd.Series(pd.arrays.ArrowExtensionArray(array))


COLUMNS = {
    "tuple": (TEXT, tuple),
    "iterator": (NULLED_TEXT, iter),
    **{
        f"numpy {dtype}": (INTS, numpy(dtype))
        for dtype in ("i1", "i4", ">i8", "f2", "g", "c16", "O")
    },
    "numpy wide": (WIDE, numpy("i8")),
    "numpy top of the range": ([2**63 - 1 - (value % 3) for value in INTS], numpy("i8")),
    "numpy uint64": ([2**64 - 1, 0, 2**63, 1, 1, 0, 7], numpy("u8")),
    "numpy float": (FLOATS, numpy("f8")),
    "numpy bool": ([bool(value) for value in BOOLS], numpy("?")),
    "numpy text": (TEXT, numpy("U")),
    "numpy bytes": ([text.encode() for text in TEXT], numpy("S")),
    "numpy StringDType": (TEXT, numpy("T")),
    "numpy strided": (INTS, read_only_strided),
    "numpy unaligned": (INTS, unaligned),
    "numpy masked": (
        [1, None, 0, 1, None, 2, 2],
        lambda v: np.ma.masked_equal([-1 if x is None else x for x in v], -1),
    ),
    "numpy datetime": (list(np.array(MOMENTS, "M8[ns]")), numpy("M8[ns]")),
    "pandas int": (WIDE, pd.Series),
    "pandas Int64": (NULLED_INTS, lambda values: pd.Series(values, dtype="Int64")),
    "pandas Float64": (FLOATS, lambda values: pd.Series(values, dtype="Float64")),
    "pandas boolean": (BOOLS, lambda values: pd.array(values, dtype="boolean")),
    "pandas str": (TEXT, pd.Series),
    "pandas object": ([1, "1", True, None, (1, 2), 1.0, "a"], lambda v: pd.Series(v, dtype=object)),
    "pandas category": (NULLED_TEXT, lambda values: pd.Series(values, dtype="category")),
    "pandas Categorical": ([1, None, 2, 2, 1, 9, 9], pd.Categorical),
    "pandas Index": (NULLED_TEXT, pd.Index),
    "pandas arrow": (NULLED_INTS, lambda values: pd.Series(values, dtype="int64[pyarrow]")),
    "pandas datetime": (MOMENTS, pd.Series),
    "pandas reindexed": (INTS, lambda v: pd.Series(v, index=range(len(v), 0, -1), dtype="Int8")),
    "polars int": (NULLED_INTS, pl.Series),
    "polars Int128": (
        [2**100, 1, None, 1, 2**100 + 1, 0, 0],
        lambda v: pl.Series(v, dtype=pl.Int128),
    ),
    "polars float": ([*FLOATS[:6], None], pl.Series),
    "polars bool": (BOOLS, pl.Series),
    "polars text": (NULLED_TEXT, pl.Series),
    "polars Categorical": (NULLED_TEXT, lambda values: pl.Series(values, dtype=pl.Categorical)),
    "polars Enum": (
        NULLED_TEXT,
        lambda values: pl.Series(values, dtype=pl.Enum(["c", "", *"zba"])),
    ),
    "polars date": ([day and date(2024, 1, day.day) for day in MOMENTS], pl.Series),
    "polars null": ([None] * 7, pl.Series),
    "arrow int": (NULLED_INTS, pa.array),
    "arrow float": ([*FLOATS[:6], None], pa.array),
    "arrow bool": (BOOLS, pa.array),
    "arrow text": (NULLED_TEXT, pa.array),
    "arrow string view": (NULLED_TEXT, lambda values: pa.array(values, pa.string_view())),
    "arrow decimal": ([Decimal(value) / 4 for value in INTS], pa.array),
    "arrow dictionary": (NULLED_TEXT, chunked_dictionary),
    "arrow null in the dictionary": (
        NULLED_TEXT,
        lambda v: pa.array(v).dictionary_encode("encode"),
    ),
    "arrow narrow dictionaries": (
        NULLED_TEXT,
        lambda v: pa.chunked_array(
            [padded_dictionary(v[:3], "left"), padded_dictionary(v[3:], "right")]
        ),
    ),
    "arrow null in one dictionary": (
        NULLED_TEXT,
        lambda v: pa.chunked_array(
            [pa.array(p).dictionary_encode("encode") for p in (v[:3], v[3:])]
        ),
    ),
    "arrow float dictionary": ([*FLOATS[:6], None], chunked_dictionary),
    **{
        f"{library} {kind}": (values, lambda v, kind=kind, wrap=wrap: wrap(arrow_array(v, kind)))
        for library, wrap in {"arrow": lambda array: array, "pandas arrow": arrow_series}.items()
        for values, kind in [
            ([k and UUID(int=k) for k in NULLED_INTS if k != 0] + [None] * 2, pa.uuid()),
            ([k and f'"{k}"' for k in NULLED_TEXT if k != ""] + [None], pa.json_()),
            ([Decimal(k) / 4 for k in INTS], pa.decimal32(5, 2)),
            ([Decimal(k) / 4 for k in INTS], pa.decimal256(50, 2)),
            (NULLED_TEXT, pa.string_view()),
            (NULLED_TEXT, pa.dictionary(pa.int8(), pa.string_view())),
            ([(k and k.encode()) or None for k in NULLED_TEXT], pa.binary(1)),
            ([*FLOATS[:6], None], pa.float16()),
            ([k and time(k.day) for k in MOMENTS], pa.time32("s")),
            ([k and timedelta(k.day) for k in MOMENTS], pa.duration("s")),
            ([k and k.date() for k in MOMENTS], pa.date64()),
        ]
    },
    "arrow runs": (NULLED_TEXT, lambda v: in_runs(pa.array(v))),
    "arrow runs of views": (NULLED_TEXT, lambda v: in_runs(pa.array(v, pa.string_view()))),
    "arrow period": (INTS, lambda v: pa.array(pd.PeriodIndex.from_ordinals(v, freq="D"))),
    "pandas period": ([pd.Period(k, "D") for k in MOMENTS], pd.Series),
    "polars decimal": ([Decimal(k) / 4 for k in INTS], pl.Series),
    "polars time": ([k and time(k.day) for k in MOMENTS], pl.Series),
    "polars bytes": ([(k and k.encode()) or None for k in NULLED_TEXT], pl.Series),
    "narwhals": (NULLED_TEXT, lambda v: nw.from_native(pl.Series(v), series_only=True)),
    "arrow null": ([None] * 7, pa.array),
}


def looped(tracker, *columns, w=None, t=None):
    for index, row in enumerate(zip(*columns, strict=True)):
        tracker.update(*row, w=1 if w is None else w[index], t=t and t[index])
    return tracker


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize("repeats", [1, 50])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_column_type_gives_the_loops_result(name, repeats, weighted):
    values, make = COLUMNS[name]
    first, second = values * repeats, (values * repeats)[::-1]
    w = [index % 3 / 2 for index in range(len(first))] if weighted else None
    for new, columns in [
        (sg.RunningEntropy, [first]),
        (sg.SplitGainTracker, [first, second]),
        (lambda: sg.SplitGainTracker(window=5), [first, second]),
    ]:
        tracker = new()
        tracker.update_many(*map(make, columns), w=w)
        assert tracker == looped(new(), *columns, w=w)
    ranker = sg.FeatureRanker(nominal=["x"])
    ranker.update_many({"x": make(first)}, make(second), w=w)
    assert ranker == looped(sg.FeatureRanker(["x"]), [{"x": x} for x in first], second, w=w)


@pytest.mark.parametrize("make", [list, np.array, pd.Series, pl.Series, pa.array])
def test_numeric_columns_give_the_loops_result(make):
    values, labels = FLOATS * 100, (INTS * 100)[::-1]
    weights = [float(index % 3) for index in range(700)]
    for w in (None, weights):
        tracker = sg.ThresholdGainTracker()
        tracker.update_many(make(values), make(labels), w=w and make(w))
        assert tracker == looped(sg.ThresholdGainTracker(), values, labels, w=w)


def test_a_key_that_the_sample_misses_is_still_counted():
    labels = np.zeros(100_000, np.int64)
    labels[[1, 50_001, 99_999]] = [10**12, -5, 3]
    h = sg.RunningEntropy()
    h.update_many(labels)
    assert h.counts == {0: 99_997, 10**12: 1, -5: 1, 3: 1}


def test_many_distinct_pairs():
    rng = np.random.default_rng(0)
    x, y = rng.integers(3000, size=(2, 20_000)) * 2**40
    g = sg.SplitGainTracker()
    g.update_many(x, y)
    assert g == looped(sg.SplitGainTracker(), x.tolist(), y.tolist())


def test_one_weight_or_time_serves_all_rows():
    h = sg.RunningEntropy(window=timedelta(seconds=5))
    h.update_many("aab", w=2.5, t=10)
    assert h.counts == {"a": 5, "b": 2.5}


@pytest.mark.parametrize("make", [list, pd.Series, pd.DatetimeIndex, pl.Series, pa.array])
@pytest.mark.parametrize("zone", [None, UTC])
def test_time_columns_give_the_loops_result(make, zone):
    times = [
        datetime(2024, 1, 1, tzinfo=zone) + timedelta(milliseconds=i * 37 % 999) for i in range(400)
    ]
    labels = [i % 7 for i in range(400)]
    tracker = sg.RunningEntropy(window=timedelta(seconds=0.3))
    tracker.update_many(labels, t=make(times))
    assert tracker == looped(sg.RunningEntropy(window=timedelta(seconds=0.3)), labels, t=times)


@pytest.mark.parametrize("settings", [{}, {"window": 10}])
def test_a_long_iterator_is_all_or_nothing(settings):
    h = sg.RunningEntropy(**settings)
    h.update_many(i % 3 for i in range(70_000))
    assert h == looped(sg.RunningEntropy(**settings), [i % 3 for i in range(70_000)])
    before = h.to_dict()
    with pytest.raises(TypeError, match="hashable"):
        h.update_many(i % 5 if i < 66_000 else [] for i in range(70_000))
    assert h.to_dict() == before


def test_a_column_that_ends_with_a_whole_piece():
    monitor = sg.LabelMonitor()
    monitor.update_many(pa.array([None, "a"] * 65_536))
    assert monitor.n == 65_536


@pytest.mark.parametrize("settings", [{"window": 500}, {"half_life": 500}])
def test_a_long_frame_under_forgetting_is_the_loop_or_nothing(settings):
    rng = np.random.default_rng(4)
    sizes, y = rng.integers(9, size=66_000).tolist(), rng.integers(2, size=66_000).tolist()
    ranker, loop = sg.FeatureRanker(**settings), sg.FeatureRanker(**settings)
    ranker.update_many({"size": sizes}, y)
    for size, label in zip(sizes, y, strict=True):
        loop.update({"size": size}, label)
    assert ranker == loop
    with pytest.raises(TypeError):
        ranker.update_many({"size": sizes}, [*y[:-1], []])
    assert ranker == loop


def test_arrow_nulls_are_missing_in_a_loop():
    g = looped(sg.SplitGainTracker(), pa.array(["u", None, "v"]), pa.array([1.0, 2.0, None]))
    assert (g.skipped, [branch and branch.as_py() for branch in g.counts]) == (1, ["u", None])


def test_a_narwhals_frame_is_its_native_one():
    frame, y = pd.DataFrame({"k": pd.Categorical([1, 2, 3]), "v": [1, 2, 3]}), "aab"
    wrapped, native = sg.FeatureRanker(), sg.FeatureRanker()
    wrapped.update_many(nw.from_native(frame), y), native.update_many(frame, y)
    assert wrapped == native
