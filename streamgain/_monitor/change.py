"""What a monitor reports."""

from math import fsum
from typing import Any, NamedTuple

from streamgain._monitor.edge import shift_term
from streamgain._scalars import checked_count

MOST_MOVERS = 5


class Change(NamedTuple):
    """A change in the shares of the labels. Positions count from 0, missing labels included."""

    started_at: int
    """An estimate of the first label of the new kind."""
    detected_at: int
    shift: float
    """The Jensen-Shannon divergence of `before` and `after`, in bits."""
    before: dict[Any, float]
    """Each label's share. On a crowded stream, None stands for the labels that are pooled."""
    after: dict[Any, float]
    movers: list[Any]
    """Up to five labels that add most to `shift`, most first."""


def describe_change(
    started_at: int, detected_at: int, labels: list[Any], before: list[float], after: list[float]
) -> Change:
    """`before` and `after` are the counts of each label."""
    old, new = _shares(labels, before), _shares(labels, after)
    parts = {label: shift_term(old.get(label, 0.0), new.get(label, 0.0)) for label in old | new}
    shift = fsum(parts.values())
    leaders = sorted(parts, key=parts.__getitem__, reverse=True)[:MOST_MOVERS]
    movers = [label for label in leaders if parts[label] >= parts[leaders[0]] / 10]
    return Change(started_at, detected_at, shift, old, new, movers)


def load_change(saved: dict[str, Any], position: int) -> Change:
    """Rebuild a change found before `position`, refusing one that contradicts itself."""
    change = Change(**saved)
    start, end = (checked_count("a position", saved[k]) for k in ("started_at", "detected_at"))
    totals = [fsum(change.before.values()), fsum(change.after.values())]
    shares_fit = all(abs(total - 1) < 1e-9 for total in totals) and 0 <= change.shift < 1.001
    movers_fit = change.movers and set(change.movers) <= {*change.before, *change.after}
    if not (start <= end < position and shares_fit and movers_fit):
        raise ValueError("the last change contradicts itself")
    return change


def _shares(labels: list[Any], counts: list[float]) -> dict[Any, float]:
    total = sum(counts)
    return {label: count / total for label, count in zip(labels, counts, strict=True) if count}
