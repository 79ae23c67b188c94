"""The form of a tracker's saved state. The compiled code that loads it relies on these checks."""

from datetime import timedelta
from math import inf
from typing import Any

from streamgain._cell import MAX_ROWS, Snapshot
from streamgain._scalars import checked_count, checked_number, checked_weight, is_missing
from streamgain._temporal import family

State = dict[str, Any]


def check_tracker(state: State) -> None:
    window, half_life = state["settings"]["window"], state["settings"]["half_life"]
    timed = isinstance(window or half_life, timedelta)
    checked_count("skipped", state["skipped"])
    if window is None:
        _check_counts(state["counts"], faded=half_life is not None)
    else:
        _check_rows(state["rows"], timed)
    if half_life is not None and state["landmark"] is not None:
        _check_moment(state["landmark"])
    if timed:
        checked_count("late", state["late"])
        checked_count("counted", state["counted"])
        if state["clock"] is not None:
            _check_moment(state["clock"]["now"])
        if state["waiting"] is not None:
            _check_rows(state["waiting"], timed)


def _check_counts(counts: State, faded: bool) -> None:
    _check_cells([counts.get("labels", {})], faded)
    _check_cells(list(counts.get("branches", {}).values()), faded)
    _check_amounts(list(counts.get("blanks", {}).values()), faded)
    features = [counts["values"]] if "values" in counts else []
    for feature in features + list(counts.get("features", {}).values()):
        if "buckets" in feature:
            _check_buckets(feature)
            _check_cells([cells for _, _, cells in feature["buckets"]], faded)
        else:
            _check_cells([feature["overflowed"], *feature["branches"].values()], faded)
            if any(map(is_missing, feature["branches"])):
                raise ValueError("a missing value has a count")


def _check_buckets(feature: State) -> None:
    for least, greatest, cells in feature["buckets"]:
        ordered = least == greatest or (least < greatest and not feature["exact"])
        if not (ordered and cells and {type(least), type(greatest)} <= {int, float}):
            raise ValueError("a bucket is empty or has an impossible range")
    if feature["zero"] is not None and (
        family(feature["zero"]) is None or is_missing(feature["zero"])
    ):
        raise ValueError("a feature's values are of an unknown type")
    if not isinstance(feature["strays"], (list, type(None))):
        raise ValueError("a feature's strays are not a list")
    for least, reach, weight in feature["strays"] or ():
        checked_number("the weight of a bucket's strays", weight, 0, 1e150)
        if feature["exact"] or not -inf <= least < reach:
            raise ValueError("a bucket's strays have an impossible range")


def _check_cells(tables: list[dict[Any, Any]], faded: bool) -> None:
    """Each table has a cell for some labels."""
    _check_amounts([cell for table in tables for cell in table.values()], faded)
    if sum(cell.rows for table in tables for cell in table.values()) > MAX_ROWS:
        raise ValueError("a tracker holds at most 2**53 rows")
    if any(any(map(is_missing, table)) for table in tables):
        raise ValueError("a missing label has a count")


def _check_amounts(cells: list[Any], faded: bool) -> None:
    for cell in cells:
        if type(cell) is not Snapshot or not cell.rows:
            raise ValueError("a count is empty")
        if cell.is_faded() != faded:
            raise ValueError("the counts do not fit the half_life setting")


def _check_rows(rows: State, timed: bool) -> None:
    if timed and "t" not in rows:
        raise ValueError("the rows held have no times")
    for name in ("x", "y", "w", "t"):
        if name in rows and (type(rows[name]) is not list or len(rows[name]) != len(rows["y"])):
            raise ValueError("the columns of the rows held differ in length")
    if any(y is not None for y in filter(is_missing, rows["y"])):
        raise ValueError("a missing label has a count")
    if not all(map(checked_weight, rows.get("w", ()))):
        raise ValueError("a row that is held has no weight")
    for moment in rows.get("t", ()):
        _check_moment(moment)


def _check_moment(moment: Any) -> None:
    seconds, micros = moment
    if not (abs(seconds) <= 2**53 and 0 <= micros <= 1e6):
        raise ValueError("a time is out of range")
