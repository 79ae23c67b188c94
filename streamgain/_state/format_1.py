"""From format 1 to format 2.

In format 1 a window saved its counts beside its rows, each row was a list with a time, buckets
had no strays, and a feature had either branches or an overflow.
"""

from datetime import timedelta
from operator import itemgetter
from typing import Any

State = dict[str, Any]

MOST_ROWS = 1 << 27  # so that a damaged row number cannot ask for a vast ring


def upgrade_tracker(old: State) -> State:
    counts = dict(old["counts"])
    if "values" in counts:
        counts["values"] = _upgrade_feature(counts["values"])
    if "features" in counts:
        counts["features"] = {k: _upgrade_feature(v) for k, v in counts["features"].items()}
    # A tracker that a stray time has silenced holds few rows, so it can still start again.
    tables = counts["branches"].values() if "branches" in counts else [counts["labels"]]
    counted = sum(cell.rows for table in tables for cell in table.values())
    state = old | {"counts": counts, "late": 0, "counted": counted, "waiting": None}
    if old["settings"]["window"] is not None:
        state["rows"] = _upgrade_rows(old, counts.get("features", {}))
    return state


def _upgrade_feature(feature: State) -> State:
    return (
        {"strays": []} if "buckets" in feature else {"branches": {}, "overflowed": {}}
    ) | feature


def _upgrade_rows(old: State, features: State) -> State:
    rows = sorted(old["rows"], key=itemgetter(0))
    nominal = [name for name, feature in features.items() if "branches" in feature]
    if not isinstance(old["settings"]["window"], timedelta):
        by_age = {-int(row[0][0]): row for row in rows}
        if len(by_age) < len(rows) or not all(0 <= age < MOST_ROWS for age in by_age):
            raise ValueError("a row lies outside the window")
        ages = range(min(max(by_age, default=-1), old["settings"]["window"]), -1, -1)
        rows = [by_age.get(age, ((0, 0), None, None, 1.0)) for age in ages]
    return {name: [row[field] for row in rows] for field, name in enumerate("txyw")} | {
        "nominal": nominal
    }


def check_window_counts(tracker: Any, old: State) -> None:
    """Raise unless the counts made from a window's rows are those that were saved with them."""
    if old["settings"]["window"] is not None:
        counts = tracker._counts_state()
        name = "branches" if "branches" in counts else "labels"
        if counts[name] != old["counts"][name]:
            raise ValueError("the rows of the window do not match its counts")
