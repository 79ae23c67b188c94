"""`rolling_entropy` and `rolling_gain`: read the columns, and replay each key's rows."""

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
from streamgain._trackers.tracker import Times, Weights


def rolling_entropy(
    labels: Iterable[Any],
    *,
    window: int | timedelta | None = None,
    half_life: float | timedelta | None = None,
    by: Any = None,
    t: Times = None,
    w: Weights = None,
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
        Columns of times and weights, or one value for all the rows.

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
    t: Times = None,
    w: Weights = None,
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
    keys = _key_columns(by)
    columns = {name: read_whole(name, source) for name, source in sources.items()}
    columns |= {"t": read_whole("t", t)} if timed and is_column(t) else {}
    columns |= {"w": read_whole("w", w)} if is_column(w) else {}
    check_lengths({name: len(column) for name, column in (columns | keys).items()})
    rows = len(columns["labels"])
    if not rows:
        return np.zeros(0)
    order, ends = _grouped(keys, rows)

    def in_order(array: Any) -> Any:
        return (np.ascontiguousarray(array) if order is None else array[order]).data

    replay = Replay(new, rows)
    codes, values = numbered(columns["labels"])
    replay.set_labels(in_order(codes), values)
    if "branches" in columns:
        codes, values = numbered(columns["branches"], "branch")
        replay.set_branches(in_order(codes), values)
    del codes
    if w is not None:
        replay.set_weights(in_order(checked_weight_column(columns.get("w", w), rows)))
    if timed:
        _set_times(replay, columns.get("t"), t, in_order)
    result: Array = replay.run(ends.data)
    if order is not None:
        result[order] = result.copy()
    return result


def _set_times(replay: Replay, column: Any, one: Any, in_order: Callable[[Any], Any]) -> None:
    if column is None:
        replay.set_times(in_order(np.zeros(replay.rows, np.int64)), [one])
    elif isinstance(column, Column) and (seconds := column.numbers()) is not None:
        replay.set_seconds(in_order(seconds), False)
    elif isinstance(column, Column) and (micros := column.instants()) is not None:
        replay.set_seconds(in_order(micros), True)
    else:
        replay.set_times(in_order(np.arange(replay.rows)), as_list(column))


def _key_columns(by: Any) -> dict[str, Any]:
    """A list of tuples is one column of keys."""
    if by is None:
        return {}
    if isinstance(by, (str, bytes)):
        raise TypeError(f"by must be a column, not its name: pass frame[{by!r}]")
    if is_table(by) or isinstance(by, Mapping) or getattr(by, "ndim", 1) == 2:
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
        same, distinct = number_objects("by", [None if is_missing(v) else v for v in values])
        more = more if len(distinct) == len(values) else same[more]
        codes = more if codes is None else number_keys(codes, more)[0]
    if codes is None:
        return None, np.array([rows], np.int64)
    ends = np.bincount(codes).cumsum()
    return grouped_order(codes.data, ends), ends
