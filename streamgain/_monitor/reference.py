"""The shares that a stream is expected to have."""

from math import fsum, inf
from typing import Any

from streamgain._columns.group_by import group_tuples
from streamgain._scalars import checked_number, is_missing, shown

EXACT = 1e9  # shares count as this many labels, whose sampling error is nothing


def checked_reference(reference: Any) -> dict[Any, float] | None:
    """Counts or shares by label, with None for all that is missing."""
    if reference is None:
        return None
    checked: dict[Any, float] = {}
    for label, amount in _pairs(reference):
        key = None if is_missing(label) else label
        amount = checked_number(f"the reference's {shown(label)}", amount, 0, inf, closed=True)
        checked[key] = checked.get(key, 0.0) + amount
    total = fsum(checked.values())
    are_counts = total >= 10 or not any(amount % 1 for amount in checked.values())
    if not 0.9 <= total <= (1e15 if are_counts else 1.1):
        raise ValueError("reference must be shares that add up to 1, or counts of up to 1e15")
    return checked


def _pairs(reference: Any) -> list[tuple[Any, ...]]:
    refusal = TypeError(
        "reference must be counts or shares by label, not the labels themselves: "
        "pass their collections.Counter, or their value_counts with the missing ones kept"
    )
    if hasattr(reference, "value_counts") and hasattr(reference, "name"):  # a column
        if not hasattr(reference, "index") or (
            reference.name not in ("count", "proportion")
            and len(reference) > 20 + 2 * reference.nunique()
        ):
            raise refusal
        reference = reference.rename("amount").reset_index()
    try:
        return group_tuples(reference, 1)
    except TypeError:
        raise refusal from None


def reference_counts(reference: dict[Any, float] | None) -> dict[Any, int]:
    """As the labels of a history, commonest first."""
    if reference is None:
        return {}
    total = fsum(reference.values())
    factor = EXACT / total if total <= 1.1 or total > EXACT else 1.0
    labels = sorted(reference, key=reference.__getitem__, reverse=True)
    return {label: max(1, round(reference[label] * factor)) for label in labels if reference[label]}
