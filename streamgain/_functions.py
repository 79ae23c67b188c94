"""Entropy and information gain of labels that are all at hand."""

from collections.abc import Iterable
from typing import Any

from streamgain._scalars import shown
from streamgain._trackers.entropy import RunningEntropy
from streamgain._trackers.split_gain import SplitGainTracker


def entropy(labels: Iterable[Any], *, base: float = 2) -> float:
    """The Shannon entropy of some labels (not of counts). Missing labels are skipped.

    Examples
    --------
    >>> entropy(["yes", "no", "no", "yes"])
    1.0
    """
    tracker = RunningEntropy(base=base)
    tracker.update_many(labels)
    return tracker.get()


def information_gain(
    parent: Iterable[Any],
    left: Iterable[Any],
    right: Iterable[Any],
    *more: Iterable[Any],
    ndigits: int | None = 4,
) -> float:
    """The gain, in bits, of dividing the parent's labels among the children.

    The children must hold exactly the parent's labels. `ndigits=None` does not round.

    Examples
    --------
    >>> information_gain([1, 1, 0, 0], [1, 1, 0], [0])
    0.3113
    """
    whole = _counts(parent)
    children = dict(enumerate(map(_counts, (left, right, *more))))
    divided = dict.fromkeys(whole, 0)
    for child in children.values():
        for label, rows in child.items():
            divided[label] = divided.get(label, 0) + rows
    for label, rows in divided.items():
        if rows != whole.get(label, 0):
            raise ValueError(
                f"the children do not add up to the parent: they hold {rows} of the label "
                f"{shown(label)}, and the parent {whole.get(label, 0)}"
            )
    gain = SplitGainTracker.from_counts(children).get()
    return gain if ndigits is None else round(gain, ndigits)


def _counts(labels: Iterable[Any]) -> dict[Any, int]:
    tracker = RunningEntropy()
    tracker.update_many(labels)
    return {label: int(rows) for label, rows in tracker.counts.items()}
