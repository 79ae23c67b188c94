"""What a monitor reports."""

from math import fsum
from typing import Any, NamedTuple

from streamgain._monitor.comparison import shift_term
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
    """Each label's share. None stands for missing labels, and `OTHER` for pooled ones."""
    after: dict[Any, float]
    movers: list[Any]
    """Up to five labels that add most to `shift`, most first."""
    started_time: Any = None
    """The `t` of the label at `started_at`, as it was given."""
    detected_time: Any = None


def describe_change(
    started: tuple[int, Any],
    detected: tuple[int, Any],
    before: dict[Any, float],
    after: dict[Any, float],
) -> Change:
    """Each end is a position and a time. `before` and `after` are counts."""
    old, new = _shares(before), _shares(after)
    parts = _shift_terms(old, new)
    leaders = sorted(parts, key=parts.__getitem__, reverse=True)[:MOST_MOVERS]
    movers = [label for label in leaders if parts[label] >= parts[leaders[0]] / 10]
    shift = fsum(parts.values())
    return Change(started[0], detected[0], shift, old, new, movers, started[1], detected[1])


def divergence(before: dict[Any, float], after: dict[Any, float]) -> float:
    """Of two sets of counts, or 0 if one is empty."""
    old, new = _shares(before), _shares(after)
    return fsum(_shift_terms(old, new).values()) if old and new else 0.0


def _shift_terms(old: dict[Any, float], new: dict[Any, float]) -> dict[Any, float]:
    return {label: shift_term(old.get(label, 0.0), new.get(label, 0.0)) for label in old | new}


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


def _shares(counts: dict[Any, float]) -> dict[Any, float]:
    total = sum(counts.values())
    return {label: count / total for label, count in counts.items() if count}
