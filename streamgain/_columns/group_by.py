"""The result of a GROUP BY, in the shapes that libraries give it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from streamgain._columns.read import is_table, read_frame
from streamgain._scalars import checked_count, shown


def read_groups(counts: Any, keys: int) -> tuple[list[Any] | None, list[Any], list[int]]:
    """The branches (None if there is one key), the labels and the number of rows of each group."""
    groups = group_tuples(counts, keys)
    sizes = [checked_count(f"the count of {shown(group[-2])}", group[-1]) for group in groups]
    branches = [group[0] for group in groups] if keys == 2 else None
    return branches, [group[-2] for group in groups], sizes


def group_tuples(counts: Any, keys: int) -> list[tuple[Any, ...]]:
    groups = []
    for group in _groups(counts, keys):
        if not isinstance(group, tuple) or len(group) != keys + 1:
            shape = "(label, rows)" if keys == 1 else "(branch, label, rows)"
            raise TypeError(f"counts must be a dict or hold {shape} tuples, got {shown(group)}")
        groups.append(group)
    return groups


def _groups(counts: Any, keys: int) -> Iterator[Any]:
    if is_table(counts):
        if hasattr(type(counts), "index") and any(counts.index.names):
            raise ValueError(
                "counts has keys in its index: call .stack() on a crosstab, or else .reset_index()"
            )
        yield from (tuple(row.values()) for row in read_frame(counts).to_list())
    elif hasattr(counts, "items"):
        for key, value in counts.items():
            if keys == 2 and isinstance(value, Mapping):
                yield from ((key, label, rows) for label, rows in value.items())
            else:
                yield (*key, value) if keys == 2 and isinstance(key, tuple) else (key, value)
    elif isinstance(counts, Iterable):
        yield from (tuple(group) if isinstance(group, list) else group for group in counts)
    else:
        yield counts
