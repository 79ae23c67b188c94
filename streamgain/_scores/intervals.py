# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
"""The best set of cuts among a feature's buckets, when each cut has a price.

A dynamic program finds the best among some edges. It starts with evenly spaced ones, which show
a band or a cycle that no single cut does, and then looks ever closer round those that it chose.

Bounds checks are off, as in `Cuts`.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import inf, sqrt

    from streamgain._cell import term
    from streamgain._floats import floats
    from streamgain._scores.cuts import Cuts

MOST_BLOCKS, LEAST_BLOCKS = 64, 24  # the work grows as their square, times the labels
MOST_BOUNDARIES = 128
ZOOM = 4


class Intervals:
    """Edges are as in `Cuts`, and the `price` is in the units of a remainder."""

    def __init__(self, cuts: Cuts, labels: int, price: float) -> None:
        self.cuts, self.labels, self.price = cuts, labels, price

    def best(self, most: int) -> list[int]:
        """At most so many edges, in order. 0 means any number."""
        used, step = self.cuts.buckets.used, 1
        edges = self._boundaries()
        if edges is None:
            blocks = max(LEAST_BLOCKS, int(MOST_BLOCKS * sqrt(2.0 / self.labels)))
            step = (used + blocks - 1) // blocks
            edges = [self.cuts.edge, *range(step, used, step)]
        chosen = self._choose(edges, 0)
        while step > 1 and chosen and chosen != [self.cuts.edge]:
            step = (step + ZOOM - 1) // ZOOM
            near = range(-(ZOOM - 1) * step, ZOOM * step, step)
            chosen = self._choose([edge + offset for edge in chosen for offset in near], 0)
        return self._choose([self.cuts.edge, *chosen], most) if 0 < most < len(chosen) else chosen

    def _boundaries(self) -> list[int] | None:
        """The edges at which the label changes, if they are few. No other can be worth a cut."""
        buckets, edges = self.cuts.buckets, []
        before, mixed = buckets.grid.sole_label(buckets.bin(0)), 0
        for edge in range(1, buckets.used):
            label = buckets.grid.sole_label(buckets.bin(edge))
            mixed += not label
            if label != before or not label:
                edges.append(edge)
                if len(edges) > MOST_BOUNDARIES or mixed > MOST_BLOCKS:
                    return None
            before = label
        return edges

    def _choose(self, wanted: list[int], most: int) -> list[int]:
        """The best of these edges. With a limit, layer `k` is for `k` intervals; else all are 1."""
        buckets, allowed = self.cuts.buckets, [0]
        for edge in sorted(wanted):
            is_new = allowed[len(allowed) - 1] < edge < buckets.used
            if is_new and self.cuts.uncertain(edge) <= self.cuts.limit:
                allowed.append(edge)
        allowed.append(buckets.used)
        count, layers = len(allowed), most + 2
        edges, ends = floats(count), floats(count)
        for index in range(count):
            edges.at[index] = allowed[index]
        cells = buckets.grid.weights_by_run(buckets.bins(), edges, ends)
        labels: Any = np.zeros((self.cuts.slots, 2)).data  # a weight and its term
        costs: Any = np.full((layers, count), inf).data  # of the rows before each edge
        starts: Any = np.zeros((layers, count), np.int64).data  # of the last interval there
        costs[0 if most else 1, 0] = 0
        earliest = 0
        for stop in range(1, count):
            total = terms = 0.0
            hopeful = stop
            for start in range(stop - 1, earliest - 1, -1):
                first, beyond = int(ends.at[start]), int(ends.at[start + 1])
                for cell in range(first, beyond):
                    slot = int(cells.at[2 * cell])
                    total += cells.at[2 * cell + 1]
                    labels[slot, 0] += cells.at[2 * cell + 1]
                    new_term = term(labels[slot, 0])
                    terms += new_term - labels[slot, 1]
                    labels[slot, 1] = new_term
                remainder = term(total) - terms
                for layer in range(1, layers):
                    cost = costs[layer - 1 if most else 1, start] + remainder + self.price
                    if cost < costs[layer, stop] + self.cuts.tolerance:
                        costs[layer, stop], starts[layer, stop] = cost, start
                # A start that loses by more than a cut's price can never win again.
                if most or costs[1, start] + remainder <= costs[1, stop] + self.cuts.tolerance:
                    hopeful = start
            first, beyond = int(ends.at[earliest]), int(ends.at[stop])
            for cell in range(first, beyond):
                slot = int(cells.at[2 * cell])
                labels[slot, 0] = labels[slot, 1] = 0
            earliest = hopeful
        layer = 1
        for other in range(2, layers):
            layer = other if costs[other, count - 1] < costs[layer, count - 1] else layer
        chosen, stop = [], starts[layer, count - 1]
        while stop:
            chosen.append(allowed[stop])
            layer = layer - 1 if most else 1
            stop = starts[layer, stop]
        return chosen[::-1]
