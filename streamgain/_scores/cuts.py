# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
"""The best cut among a feature's buckets.

A cut's *remainder* is the entropy of each side times its weight, summed; the least one wins.
Dropping rows from a side never raises it. So a first pass over blocks of buckets bounds the cuts
inside each block, and a second pass tries only the blocks that could hold the best.

Bounds checks are off: the indexes are made here, or are slots under `slots`.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import inf

    from streamgain._cell import term
    from streamgain._counts.buckets import GREATEST, LEAST, Buckets
    from streamgain._floats import Floats, floats

BLOCKS = 32
MOST_UNCERTAIN = 0.02  # of the total weight; a cut with more is not made


class Cuts:
    """An *edge* is the cut before the bucket of that number. `edge` is the best so far, or 0."""

    def __init__(self, buckets: Buckets, slots: int, total: float) -> None:
        self.buckets, self.slots = buckets, slots
        self.limit = total * MOST_UNCERTAIN
        # Remainders that differ by rounding alone are equal, whatever order the labels came in.
        self.tolerance = 1e-14 * (total + abs(term(total)))
        self.doubts: Any = _uncertain_weights(buckets).data if self.buckets.strays.groups else None
        used = self.buckets.used
        step = max(1, used // BLOCKS)
        edges = floats((used + step - 1) // step + 1)
        for index in range(edges.size):
            edges.at[index] = min(index * step, used)
        self._try(edges)

    def _try(self, edges: Floats) -> None:
        """Work out both sides of these edges, and choose the lowest of the best."""
        self.edges, ends = edges, floats(edges.size)
        cells = self.buckets.grid.weights_by_run(self.buckets.bins(), edges, ends)
        self.left, self.right = self._side(cells, ends, False), self._side(cells, ends, True)
        self.edge, self.remainder, self.least = 0, inf, inf
        for index in range(1, edges.size - 1):
            remainder = self.left.at[index] + self.right.at[index]
            self.least = min(self.least, remainder)
            better = remainder < self.remainder - self.tolerance
            if better and self.uncertain(int(edges.at[index])) <= self.limit:
                self.edge, self.remainder = int(edges.at[index]), remainder

    def _side(self, cells: Floats, ends: Floats, is_right: bool) -> Floats:
        """For each edge, the entropy of one side times its weight."""
        side, weights, own_terms = floats(ends.size), floats(self.slots), floats(self.slots)
        total = terms = 0.0
        for index in range(1, ends.size):
            run = ends.size - index if is_right else index
            first, stop = int(ends.at[run - 1]), int(ends.at[run])
            for cell in range(first, stop):
                slot, weight = int(cells.at[2 * cell]), cells.at[2 * cell + 1]
                total += weight
                weights.at[slot] += weight
                new_term = term(weights.at[slot])
                terms += new_term - own_terms.at[slot]
                own_terms.at[slot] = new_term
            side.at[run - is_right] = term(total) - terms
        return side

    def _bound(self, run: int) -> float:
        """On the remainder of the cuts between the edges `run - 1` and `run`."""
        if self.edges.at[run] - self.edges.at[run - 1] < 2:
            return inf
        return float(self.left.at[run - 1] + self.right.at[run])

    def least_remainder(self) -> float:
        """A bound on every cut, tried or not."""
        least = self.least
        for run in range(1, self.edges.size):
            least = min(least, self._bound(run))
        return least - self.tolerance

    def refine(self) -> None:
        """Try every cut that could be the best."""
        finer = floats(self.buckets.used + 1)
        size = 1
        for run in range(1, self.edges.size):
            hopeful = self._bound(run) <= self.remainder + 2 * self.tolerance
            before, last = int(self.edges.at[run - 1]), int(self.edges.at[run])
            for edge in range(before + 1 if hopeful else last, last + 1):
                finer.at[size] = edge
                size += 1
        if size > self.edges.size:
            finer.size = size
            self._try(finer)

    def uncertain(self, edge: int) -> float:
        return 0.0 if self.doubts is None else float(self.doubts[edge])

    def threshold(self, edge: int) -> float:
        """The middle of an edge's gap, past any strays that end in it."""
        low, high = self.buckets.ranges[GREATEST, edge - 1], self.buckets.ranges[LEAST, edge]
        for group in self.buckets.strays.groups:
            if low < group.reach < high:
                low = group.reach
        middle = low / 2 + high / 2
        return float(middle if low <= middle < high else low)


def _uncertain_weights(buckets: Buckets) -> Any:
    """For each edge, the weight of the strays that are left of it and may belong to its right."""
    weights = np.zeros(buckets.used + 1)
    for group in buckets.strays.groups:
        first, last = buckets.position(group.least), buckets.position(group.reach)
        weights[first + 1 : last + 1] += min(group.weight, buckets.weight_of(first))
    return weights
