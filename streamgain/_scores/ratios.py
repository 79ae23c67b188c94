"""The gain as a share of an entropy."""

from collections.abc import Callable
from math import fsum, log, log1p

from streamgain._scores.contingency import Contingency

Entropies = tuple[float, float, float]  # the gain, and the entropies of branches and of labels

# The running entropies are good to about 1e-14 bit, too coarse to divide by a smaller one.
SMALL_ENTROPY = 1e-4


def gain_ratio(entropies: Entropies, table: Callable[[], Contingency]) -> float:
    gain, of_branches, _ = entropies
    if of_branches < SMALL_ENTROPY:
        gain, of_branches, _ = _lopsided_entropies(table())
    return gain / of_branches if gain > 0 else 0.0


def symmetric_uncertainty(entropies: Entropies, table: Callable[[], Contingency]) -> float:
    gain, of_branches, of_labels = entropies
    if of_branches + of_labels < SMALL_ENTROPY:
        gain, of_branches, of_labels = _lopsided_entropies(table())
    return 2 * gain / (of_branches + of_labels) if gain > 0 else 0.0


def _lopsided_entropies(table: Contingency) -> Entropies:
    """In nats times the total weight, with errors that are small beside the branches' entropy."""
    if not table.can_gain:
        return 0.0, 0.0, 0.0
    columns = table.weights_by_label()
    of_branches = _lopsided_entropy(table.branch_weights())
    of_labels = _lopsided_entropy([fsum(column) for column in columns])
    gain = of_branches - fsum([_lopsided_entropy(column) for column in columns])
    return min(gain, of_labels), of_branches, of_labels


def _lopsided_entropy(weights: list[float]) -> float:
    *others, largest = sorted(weights)
    rest = fsum(others)
    small_terms = [weight * log((largest + rest) / weight) for weight in others]
    return largest * log1p(rest / largest) + fsum(small_terms)
