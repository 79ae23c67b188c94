"""Fill a tracker from Dask collections, in parallel."""

import copy
import inspect
from typing import Any, TypeVar

try:
    import dask.array
    import dask.dataframe
except ImportError as error:
    raise ImportError('streamgain.dask needs the extra: pip install "streamgain[dask]"') from error

from streamgain._columns.batch import is_column
from streamgain._trackers.tracker import Tracker

__all__ = ["accumulate"]

AnyTracker = TypeVar("AnyTracker", bound=Tracker)
FAN_IN = 8
ONE_FRAME = "Pass columns of one Dask data frame, such as frame.x and frame.y"

_dask: Any = dask
FRAMES = (_dask.dataframe.Series, _dask.dataframe.DataFrame)  # an index is a series


def accumulate(
    empty_tracker: AnyTracker, *columns: Any, w: Any = None, t: Any = None
) -> AnyTracker:
    """Run `update_many` on each partition, merge the results in a tree, and return the total.

    Parameters
    ----------
    empty_tracker
        Gives the settings, and is left as it is. It must be one that can merge.
    *columns
        The arguments of its `update_many`: Dask series or data frames, arrays, or bags,
        partitioned alike. Take them from one data frame, so that their rows line up.
    w, t
        Columns of weights and times, or one value for all the rows.
    """
    if not isinstance(empty_tracker, Tracker):
        raise TypeError(f"accumulate needs a tracker that can merge, got {empty_tracker!r}")
    if empty_tracker.n or empty_tracker.skipped:
        raise ValueError("the tracker must be empty, or each partition would count its rows again")
    empty_tracker + empty_tracker  # refuses settings that cannot merge before any work is done
    wanted = list(inspect.signature(empty_tracker.update_many).parameters)[:-2]  # type: ignore[attr-defined]
    if len(columns) != len(wanted):
        raise TypeError(f"this tracker needs the columns {', '.join(wanted)}; got {len(columns)}")
    keywords = {name: c for name, c in (("w", w), ("t", t)) if hasattr(c, "to_delayed")}
    constants = {name: c for name, c in (("w", w), ("t", t)) if name not in keywords}
    fill = _Filler(empty_tracker, list(keywords), constants)
    if any(map(is_column, constants.values())):
        raise TypeError("w and t must each be a Dask column or one value")
    columns = (*columns, *keywords.values())
    parts = _per_partition(fill, list(columns))
    _check_shuffled_together(fill, columns, parts)
    while len(parts) > 1:
        groups = [parts[start : start + FAN_IN] for start in range(0, len(parts), FAN_IN)]
        parts = [_dask.delayed(_merged)(*group) for group in groups]
    total: AnyTracker = parts[0].compute()
    return total


class _Filler:
    """Fills a new copy on each call, so a task that runs twice counts nothing twice."""

    def __init__(
        self, empty_tracker: Tracker, keywords: list[str], constants: dict[str, Any]
    ) -> None:
        self.empty_tracker, self.keywords, self.constants = empty_tracker, keywords, constants

    def __call__(self, *columns: Any) -> Any:
        indexes = [c.index if hasattr(c, "iloc") else c for c in columns if hasattr(c, "equals")]
        if not all(indexes[0].equals(other) for other in indexes[1:]):
            raise ValueError(f"the columns' indexes differ within a partition. {ONE_FRAME}")
        tracker: Any = copy.copy(self.empty_tracker)
        split = len(columns) - len(self.keywords)
        keywords = dict(zip(self.keywords, columns[split:], strict=True))
        tracker.update_many(*columns[:split], **keywords, **self.constants)
        return tracker


def _merged(first: Tracker, *others: Tracker) -> Tracker:
    total = copy.copy(first)
    for other in others:
        total.merge(other)
    return total


def _per_partition(fill: _Filler, columns: list[Any]) -> list[Any]:
    if not all(hasattr(column, "to_delayed") for column in columns):
        raise TypeError("accumulate needs Dask columns; for data in memory, call update_many")
    columns = [_whole_rows(column, columns[0]) for column in columns]
    counts = [column.npartitions for column in columns]
    if len(set(counts)) > 1:
        raise ValueError(f"the columns must be partitioned alike, but have {counts} partitions")
    if all(isinstance(column, FRAMES) for column in columns):
        # One expression: optimised apart, columns of one file can end up partitioned differently.
        filled = _dask.dataframe.map_partitions(
            fill, *columns, meta=(None, object), enforce_metadata=False, transform_divisions=False
        )
        return list(filled.to_delayed())
    partitions = [_partitions(column) for column in columns]
    return [_dask.delayed(fill)(*pieces) for pieces in zip(*partitions, strict=True)]


def _check_shuffled_together(fill: _Filler, columns: tuple[Any, ...], parts: list[Any]) -> None:
    """Each shuffle puts the rows in an order of its own, so all the columns must share theirs."""
    if all(isinstance(column, FRAMES) for column in columns):  # `fill` compares the indexes
        others = [c for c in columns if not isinstance(c, _dask.dataframe.Index)]
        if 1 < len(others) < len(columns):
            parts = _per_partition(fill, others)
        columns = tuple(others)
    shuffles = _shuffles(parts[0]) if len(columns) > 1 else 0
    if shuffles and any(_shuffles(_partitions(column)[0]) != shuffles for column in columns):
        raise ValueError(
            "Dask would shuffle these columns apart, as after set_index or merge, so their rows "
            f"would not line up. {ONE_FRAME}, or first persist that frame as a whole"
        )


def _shuffles(task: Any) -> int:
    """A shuffle on disk, or between workers, has one task for which all its parts wait."""
    names = map(_dask.utils.key_split, task.__dask_graph__())
    return sum(name in ("barrier", "shuffle-barrier") for name in names)


def _whole_rows(column: Any, first: Any) -> Any:
    """An array in chunks of whole rows, the same rows as in the `first` array's."""
    if not isinstance(column, _dask.array.Array):
        return column
    aligned = isinstance(first, _dask.array.Array) and first.shape[0] == column.shape[0]
    chunks = dict.fromkeys(range(1, column.ndim), -1)
    return column.rechunk(chunks | ({0: first.chunks[0]} if aligned else {}))


def _partitions(column: Any) -> list[Any]:
    if isinstance(column, _dask.array.Array):
        return list(column.to_delayed().ravel())
    return list(column.to_delayed(optimize_graph=False))
