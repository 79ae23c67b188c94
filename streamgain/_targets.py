"""When a numeric target is a quantity, not a set of classes, and the bins that it then gets."""

import numpy as np

from streamgain._columns.column import Array
from streamgain._scalars import MOST_FRACTIONS

CLASS_ROWS = 20  # with fewer on average, whole numbers are not classes either
MOST_BINS = 10


def needs_bins(distinct: Array, rows: int) -> bool:
    """Of a target's distinct values, in so many rows."""
    has_fractions = bool((distinct != np.floor(distinct)).any())
    return len(distinct) > MOST_FRACTIONS and (has_fractions or rows < CLASS_ROWS * len(distinct))


def bin_edges(values: Array) -> Array:
    """The greatest value of each bin but the last. Bins are as equal in size as ties allow."""
    ordered = np.sort(values)
    bins = min(MOST_BINS, max(2, len(ordered) // CLASS_ROWS))
    edges = ordered[np.arange(1, bins) * len(ordered) // bins - 1]
    # A tie that fills a bin, such as all the zeros, is parted from the values below it too.
    distinct, repeats = np.unique(edges, return_counts=True)
    tied = distinct[(repeats > 1) | (distinct == ordered[-1])]
    edges = np.union1d(distinct, ordered[np.maximum(ordered.searchsorted(tied) - 1, 0)])
    return np.asarray(edges[edges < ordered[-1]])
