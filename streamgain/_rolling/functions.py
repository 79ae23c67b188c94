"""`rolling_entropy` and `rolling_gain`: read the columns, and replay each key's rows."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamgain._columns.batch import checked_weight_column, is_column
from streamgain._columns.column import Array, Column, as_list
from streamgain._columns.distinct import numbered
from streamgain._columns.keys import number_keys, number_objects
from streamgain._columns.read import check_lengths, is_table, read_frame, read_whole
from streamgain._rolling.replay import Replay, grouped_order
from streamgain._scalars import is_missing
from streamgain._trackers.entropy import RunningEntropy
from streamgain._trackers.split_gain import SplitGainTracker
from streamgain._trackers.tracker import RowTimes, RowWeights


def rolling_entropy(
    labels: Iterable[Any],
    *,
    window: int | timedelta | None = None,
    half_life: float | timedelta | None = None,
    by: Any = None,
    t: RowTimes = None,
    w: RowWeights = None,
    base: float = 2,
) -> NDArray[np.float64]:
    """What a `RunningEntropy` for each row's key would give just after that row.

    Rows are taken in the order given, and columns are paired by position. O(rows).

    Parameters
    ----------
    labels
        Any iterable, array or column.
    window, half_life, base
        As for `RunningEntropy`. With no window or half-life, all the key's rows so far count.
    by
        A column of keys; or several, as a list of columns or a data frame. Missing is one key.
    t, w
        Columns of times and weights, or one value for all the rows. Rows that come too late to
        count are reported in a warning.

    Examples
    --------
    >>> rolling_entropy(["a", "a", "b", "a", "b"], by=["u", "v", "u", "v", "u"], window=2)
    array([0., 0., 1., 0., 0.])
    """
    new = partial(RunningEntropy, window, half_life, base)
    return _replayed(new, {"labels": labels}, by, t, w)


def rolling_gain(
    branches: Iterable[Any],
    labels: Iterable[Any],
    *,
    window: int | timedelta | None = None,
    half_life: float | timedelta | None = None,
    by: Any = None,
    t: RowTimes = None,
    w: RowWeights = None,
    base: float = 2,
) -> NDArray[np.float64]:
    """What a `SplitGainTracker` for each row's key would give just after that row.

    The parameters are those of `rolling_entropy`.

    Examples
    --------
    >>> rolling_gain(["sun", "rain", "sun"], ["play", "stay", "stay"], window=2)
    array([0., 1., 0.])
    """
    new = partial(SplitGainTracker, window, half_life, base)
    return _replayed(new, {"branches": branches, "labels": labels}, by, t, w)


def _replayed(new: Callable[[], Any], sources: dict[str, Any], by: Any, t: Any, w: Any) -> Array:
    blank = new()
    timed = isinstance(blank.window or blank.half_life, timedelta)
    if t is not None and not timed:
        raise TypeError("t needs a window or half_life that is a timedelta; a number counts rows")
    keys = _key_columns(by)
    columns = {name: read_whole(name, source) for name, source in sources.items()}
    columns |= {"t": read_whole("t", t)} if is_column(t) else {}
    columns |= {"w": read_whole("w", w)} if is_column(w) else {}
    rows = len(columns["labels"])
    if type(by) is list and 0 < len(by) != rows and all(type(key) is str for key in by):
        raise ValueError(
            f"by has {len(by)} keys for {rows} rows; if they are names, pass frame[by]"
        )
    check_lengths({name: len(column) for name, column in (columns | keys).items()})
    if not rows:
        return np.zeros(0)
    order, ends = _grouped(keys, rows)

    def in_order(array: Any) -> Any:
        return (np.ascontiguousarray(array) if order is None else array[order]).data

    table: dict[str, Any] = {}
    for name, one in {"labels": "label", "branches": "branch"}.items():
        if name in columns:
            codes, values = numbered(columns[name], one)
            table[name] = in_order(codes), values
    if w is not None:
        table["weights"] = in_order(checked_weight_column(columns.get("w", w), rows))
    if timed:
        table |= _times(columns["t"] if "t" in columns else [t] * rows, in_order)
    replay = Replay(new, table)
    result: Array = replay.run(ends.data)
    if replay.late:
        warnings.warn(
            f"{replay.late:,} of {rows:,} rows came too late to count. "
            "Sort the rows by time, and look for times in the future",
            stacklevel=3,
        )
    if order is not None:
        result[order] = result.copy()
    return result


def _times(column: Any, in_order: Callable[[Any], Any]) -> dict[str, Any]:
    if isinstance(column, Column) and (seconds := column.numbers()) is not None:
        return {"seconds": in_order(seconds)}
    if isinstance(column, Column) and (micros := column.instants()) is not None:
        return {"micros": in_order(micros)}
    return {"times": (in_order(np.arange(len(column))), as_list(column))}


def _key_columns(by: Any) -> dict[str, Any]:
    """A list of tuples is one column of keys."""
    if by is None:
        return {}
    if isinstance(by, (str, bytes)):
        raise TypeError(f"by must be a column, not its name: pass frame[{by!r}]")
    if is_table(by) or isinstance(by, Mapping) or (isinstance(by, np.ndarray) and by.ndim == 2):
        return {f"by[{name!r}]": column for name, column in read_frame(by).columns.items()}
    if (
        isinstance(by, (list, tuple))
        and by
        and is_column(by[0])
        and not isinstance(by[0], (tuple, bytes, frozenset))
    ):
        return {f"by[{at}]": read_whole(f"by[{at}]", column) for at, column in enumerate(by)}
    return {"by": read_whole("by", by)}


def _grouped(keys: dict[str, Any], rows: int) -> tuple[Array | None, Array]:
    """The rows with each key's together, or None if they are so, and where each key's end."""
    codes = None
    for column in keys.values():
        more, values = numbered(column, "by")
        # Keys that a dict takes for one, such as 0.0 and -0.0, and all that are missing.
        same, distinct = number_objects("by", list(map(_with_none, values)))
        more = more if len(distinct) == len(values) else same[more]
        codes = more if codes is None else number_keys(codes, more)[0]
    if codes is None:
        return None, np.array([rows], np.int64)
    ends = np.bincount(codes).cumsum()
    return grouped_order(codes.data, ends), ends


def _with_none(key: Any) -> Any:
    if type(key) is tuple:
        return tuple(map(_with_none, key))
    return None if is_missing(key) else key
