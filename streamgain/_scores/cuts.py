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

BLOCKS = 32
MOST_UNCERTAIN = 0.02  # of the total weight; a cut with more is not made
LEFT = 0
RIGHT = 1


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
        edges = np.arange(0, used + step, step, dtype=np.int64)
        edges[len(edges) - 1] = used
        self._try(edges)

    def _try(self, edges: Any) -> None:
        """Work out both sides of these edges, and choose the lowest of the best."""
        self.edges: Any = edges.data
        count = len(self.edges)
        ends: Any = np.zeros(count, np.int64).data
        cells: Any = self.buckets.grid.weights_by_run(self.buckets.bins(), self.edges, ends).data
        labels: Any = np.zeros((2, self.slots, 2)).data  # on each side: a weight and its term
        sides: Any = np.zeros((2, count))
        self.sides = sides.data
        for side in range(2):
            total = terms = 0.0
            for index in range(1, count):
                run = count - index if side == RIGHT else index
                for cell in range(ends[run - 1], ends[run]):
                    slot = int(cells[cell, 0])
                    total += cells[cell, 1]
                    labels[side, slot, 0] += cells[cell, 1]
                    new_term = term(labels[side, slot, 0])
                    terms += new_term - labels[side, slot, 1]
                    labels[side, slot, 1] = new_term
                self.sides[side, run - side] = term(total) - terms
        self.edge, self.remainder, self.least = 0, inf, inf
        for index in range(1, count - 1):
            remainder = self.sides[LEFT, index] + self.sides[RIGHT, index]
            self.least = min(self.least, remainder)
            better = remainder < self.remainder - self.tolerance
            if better and self.uncertain(self.edges[index]) <= self.limit:
                self.edge, self.remainder = self.edges[index], remainder

    def _bound(self, run: int) -> float:
        """On the remainder of the cuts between the edges `run - 1` and `run`."""
        if self.edges[run] - self.edges[run - 1] < 2:
            return inf
        return float(self.sides[LEFT, run - 1] + self.sides[RIGHT, run])

    def least_remainder(self) -> float:
        """A bound on every cut, tried or not."""
        least = self.least
        for run in range(1, len(self.edges)):
            least = min(least, self._bound(run))
        return least - self.tolerance

    def refine(self) -> None:
        """Try every cut that could be the best."""
        edges = np.zeros(self.buckets.used + 1, np.int64)
        finer: Any = edges.data
        size = 1
        for run in range(1, len(self.edges)):
            hopeful = self._bound(run) <= self.remainder + 2 * self.tolerance
            first = self.edges[run - 1] + 1 if hopeful else self.edges[run]
            for edge in range(first, self.edges[run] + 1):
                finer[size] = edge
                size += 1
        if size > len(self.edges):
            self._try(edges[:size])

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
