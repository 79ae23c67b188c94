"""The gain as a share of an entropy."""

from math import fsum, log, log1p
from typing import Any

import cython

if not cython.compiled:
    from streamgain._counts.table import Table

# The running entropies are good to about 1e-14 bit, too coarse to divide by a smaller one.
SMALL_ENTROPY = 1e-4


def gain_ratio(table: Table) -> float:
    gain, of_branches = table.gain(), table.branch_entropy()
    if of_branches < SMALL_ENTROPY and table.can_gain():
        gain, of_branches, _ = _lopsided_scores(table)
    return gain / of_branches if gain > 0 else 0.0


def symmetric_uncertainty(table: Table) -> float:
    gain, of_branches, of_labels = table.gain(), table.branch_entropy(), table.label_entropy()
    if of_branches + of_labels < SMALL_ENTROPY and table.can_gain():
        gain, of_branches, of_labels = _lopsided_scores(table)
    return 2 * gain / (of_branches + of_labels) if gain > 0 else 0.0


def _lopsided_scores(table: Table) -> tuple[float, float, float]:
    """The gain and the entropies of branches and labels, in nats times the total weight.

    Their errors are small beside the branches' entropy itself, however small that is.
    """
    columns = table.weights_by_label()
    of_branches = _lopsided_entropy(table.branch_weights())
    of_labels = _lopsided_entropy([fsum(column) for column in columns])
    gain = of_branches - fsum([_lopsided_entropy(column) for column in columns])
    return min(gain, of_labels), of_branches, of_labels


def _lopsided_entropy(weights: Any) -> float:
    *others, largest = sorted(weights)
    rest = fsum(others)
    small_terms = [weight * log((largest + rest) / weight) for weight in others]
    return float(largest * log1p(rest / largest) + fsum(small_terms))
