# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
"""Which neighbouring buckets to join when there are too many.

Buckets are joined only along the binary tree of the floats' leading bits. Joined ranges are
therefore nested or apart in any two trackers, and a merge never chains them into one.

Bounds checks are off: there is a height for each gap, and the other arrays are made here.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._counts.grid import WEIGHT, Grid

PURE_DISCOUNT = 1 / 4


def join_costs(grid: Grid, bins: Any, heights: Any) -> Any:
    """For each gap between buckets, the weight of the smallest tree node that spans it.

    `heights` has the bits in which the two ends of each gap differ. A gap's node reaches to the
    nearest higher gap on either side. A node of one label costs less, since no best cut lies in it.
    """
    gaps = len(bins) - 1
    result = np.zeros(len(bins))
    costs: Any = result.data
    # A stack of the gaps whose nodes reach further right, each with the sole label on its left.
    # Until it is closed, a gap's cost is the weight on its left.
    stack: Any = np.empty((len(bins), 2), np.uint64).data
    depth = 0
    for gap in range(len(bins)):
        bin = int(bins[gap])
        weight, label = grid.table[bin, WEIGHT], grid.sole_label(bin)
        while depth and (gap == gaps or heights[stack[depth - 1, 0]] < heights[gap]):
            depth -= 1
            weight += costs[stack[depth, 0]]
            label *= label == stack[depth, 1]
            costs[stack[depth, 0]] = weight * PURE_DISCOUNT if label else weight
        costs[gap] = weight
        stack[depth, 0], stack[depth, 1] = gap, label
        depth += 1
    return result[:gaps]
