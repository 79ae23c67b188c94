"""From format 1 to format 2.

In format 1 a window saved its counts beside its rows, each row was a list with a time, buckets
had no strays, and a feature had either branches or an overflow. A monitor passed over missing
labels, and called its pooled ones None.
"""

from datetime import timedelta
from operator import itemgetter
from typing import Any

from streamgain._other import OTHER
from streamgain._scalars import as_float, is_missing, is_quantity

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
    counted = _effective_rows([cell.plain() for table in tables for cell in table.values()])
    state = old | {"counts": counts, "late": 0, "counted": counted, "waiting": None}
    if "features" in counts:
        state |= {"settings": old["settings"] | {"independent": False}, "ever": 0, "order": None}
    if old["settings"]["window"] is not None:
        state["rows"] = _upgrade_rows(old, counts.get("features", {}))
    return state


def _effective_rows(cells: list[Any]) -> int:
    """Under decay, cells also hold rows that have faded to nothing."""
    if not cells or type(cells[0]) is int or not cells[0][4]:
        return sum(cell if type(cell) is int else cell[0] for cell in cells)
    weight, square = (sum(sum(cell[field]) for cell in cells) for field in (2, 3))
    return int(weight**2 / square + 0.5)


def _upgrade_feature(feature: State) -> State:
    added: State = (
        {"strays": None, "zero": None}
        if "buckets" in feature
        else {"branches": {}, "overflowed": {}}
    )
    return added | feature


def _upgrade_rows(old: State, features: State) -> State:
    rows = sorted(old["rows"], key=itemgetter(0))
    nominal = [name for name, feature in features.items() if "branches" in feature]
    if features:  # the first value held must still say that a feature is numeric
        rows = [
            (t, {k: _typed(v, k in nominal) for k, v in x.items()}, *rest) for t, x, *rest in rows
        ]
    if not isinstance(old["settings"]["window"], timedelta):
        by_age = {-int(row[0][0]): row for row in rows}
        if len(by_age) < len(rows) or not all(0 <= age < MOST_ROWS for age in by_age):
            raise ValueError("a row lies outside the window")
        ages = range(min(max(by_age, default=-1), old["settings"]["window"]), -1, -1)
        rows = [by_age.get(age, ((0, 0), None, None, 1.0)) for age in ages]
    return {name: [row[field] for row in rows] for field, name in enumerate("txyw")} | {
        "nominal": nominal
    }


def _typed(value: Any, nominal: bool) -> Any:
    return value if nominal or is_quantity(value) or is_missing(value) else as_float(value)


def check_window_counts(tracker: Any, old: State) -> None:
    """Raise unless the counts made from a window's rows are those that were saved with them."""
    if old["settings"]["window"] is not None:
        counts = tracker._counts_state()
        name = "branches" if "branches" in counts else "labels"
        if counts[name] != old["counts"][name]:
            raise ValueError("the rows of the window do not match its counts")


def upgrade_monitor(old: State) -> State:
    """Give the missing labels a slot, with the counts that the marks' positions imply."""
    timeline = old["timeline"]
    # A row is `[blocks, position, switches, pooled labels, each label...]`, and the last is now.
    *marks, now = timeline["rows"]
    position, size = timeline["position"], sum(now[3:])
    skipped = position - 16 * timeline["start"] - size
    used = sorted([row for row in marks if row is not None])
    # Where a window began is not saved. Before its first mark, take the share that came after.
    first, first_size = (used[0][1], sum(used[0][3:])) if used else (0, -16 * timeline["start"])
    share = (position - first) / max(1, size - first_size)
    start = max(0, round(first - share * first_size)) if timeline["start"] else 0
    start = min(start, first - first_size, position - size) if used else min(start, position - size)

    # As many more switches a label as independent missing ones would make.
    more = _switches([*now[3:], position - start - size]) - _switches(now[3:])
    rate = max(0.0, more) / max(1, position - start)

    def with_missing(row: list[int], at: int) -> list[int]:
        return [*row[:2], row[2] + int(rate * (at - start)), *row[3:], at - start - sum(row[3:])]

    rows = [row and with_missing(row, row[1]) for row in marks] + [with_missing(now, position)]
    labels = old["slots"]["labels"] + [None] * (position - start > size)
    rows = [row and row[: 4 + len(labels)] for row in rows] + [[0] * (4 + len(labels))] * 2
    change = old["last_change"] and old["last_change"] | _with_other(old["last_change"])
    return old | {
        "settings": old["settings"] | {"reference": None},
        "skipped": skipped,
        "slots": old["slots"] | {"labels": labels},
        "last_change": change,
        "timeline": timeline
        | {
            "rows": rows,
            "times": [None] * len(marks),
            "history": 0,
            "filled": size - 16 * (now[0] - timeline["start"]),
            "bursts": {"blocks": 0, "levels": []},
        },
    }


def _switches(counts: list[int]) -> float:
    return sum(counts) - sum(count * count for count in counts) / max(1, sum(counts))


def _with_other(change: State) -> State:
    def renamed(label: Any) -> Any:
        return OTHER if label is None else label

    sides = {side: {renamed(k): v for k, v in change[side].items()} for side in ("before", "after")}
    return sides | {"movers": list(map(renamed, change["movers"]))}
